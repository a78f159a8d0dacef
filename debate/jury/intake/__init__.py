"""Getting the submissions."""

from debate.jury.intake.ledger import not_added

__all__ = ["not_added"]
