"""The small files in a run's folder."""

from functools import cached_property

from debate.core.lookup import Lookup
from debate.core.record import Stored, digest
from debate.core.snapshot import Document


class Failure(Stored):
    """Why a turn could not be taken. It lasts until the turn is handed out again."""

    message: str


class Seal(Stored):
    """Digests of what the judges were given. Every report's chain starts from these."""

    request: str
    spec: str
    survey: str | None = None

    @cached_property
    def start(self) -> str:
        return digest(self.request, self.spec, self.survey)


class Limits(Stored):
    """What the controller was told, which binds workers on other machines too."""

    max_cost: float | None = None
    max_tokens: int | None = None
    no_egress: bool = False


class StoredLookup(Stored):
    lookup: Lookup


class StoredDocument(Stored):
    document: Document
