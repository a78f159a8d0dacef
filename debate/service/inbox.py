"""The inbox: requests wait in it until they are answered or set aside."""

import time
import uuid
from pathlib import Path

from pydantic import ConfigDict, Field, ValidationError

from debate.bus import files
from debate.core.errors import InputError, explain
from debate.core.record import Stored

LARGEST_BYTES = 2_000_000


class Order(Stored):
    """What to judge. It has no key for a model, an endpoint or a command: those are the service's own."""

    model_config = ConfigDict(extra="forbid")

    paths: list[str] = Field(default=[], max_length=20_000)
    task: str | None = None
    spec: str | None = None
    rubric: str | None = None
    diff: str | None = None
    each: bool = False
    fresh: bool = False


class Answer(Stored):
    runs: list[str] = []
    # Why there are none. The same request may succeed later.
    error: str = ""


class Inbox:
    def __init__(self, specs_dir: Path) -> None:
        self.folder = specs_dir / "inbox"

    def path(self, name: str) -> Path:
        return self.folder / f"{name}.json"

    def answer_path(self, name: str) -> Path:
        return self.folder / "done" / f"{name}.json"

    def reason_path(self, name: str) -> Path:
        return self.folder / "rejected" / f"{name}.reason.txt"

    def lock_path(self, name: str) -> Path:
        return self.folder / "locks" / name

    def presence_path(self) -> Path:
        """A lock that a service holds for as long as it lives."""
        return self.folder / "services" / uuid.uuid4().hex

    def is_served(self) -> bool:
        return any(map(files.is_locked, self.folder.glob("services/*")))

    def put(self, order: Order) -> str:
        name = f"{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:8]}"
        files.save(self.path(name), order)
        return name

    def waiting(self) -> list[str]:
        return sorted(path.stem for path in self.folder.glob("*.json") if not path.name.startswith("."))

    def read(self, name: str) -> Order:
        path = self.path(name)
        if path.is_symlink() or not path.is_file() or path.stat().st_size > LARGEST_BYTES:
            raise InputError(f"A request must be a regular file of at most {LARGEST_BYTES:,} bytes.")
        try:
            return Order.model_validate_json(path.read_text(encoding="utf-8-sig"))
        except (OSError, UnicodeDecodeError) as error:
            raise InputError("The request cannot be read as UTF-8 text.") from error
        except ValidationError as error:
            raise InputError(f"The request is not valid: {explain(error)}.") from error

    def answer(self, name: str, answer: Answer) -> None:
        files.save(self.answer_path(name), answer)
        with files.writing(self.path(name)):
            self.path(name).unlink(missing_ok=True)

    def reject(self, name: str, reason: str) -> None:
        files.publish(self.reason_path(name), reason + "\n")
        with files.writing(self.path(name)):
            self.path(name).replace(self.reason_path(name).with_name(f"{name}.json"))
