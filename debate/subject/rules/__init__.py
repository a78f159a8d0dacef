"""Detection rules, as data."""
