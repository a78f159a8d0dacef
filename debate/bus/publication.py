"""Publishing a result, with a note of exactly what was published."""

from collections.abc import Mapping
from pathlib import Path

from debate.bus import files
from debate.protocol.record import Record, Stored

NAME = "published.json"


class Extent(Record):
    """How far a run had got. A ranking is checked against that, as its runs may since have gone on."""

    sections: list[int]
    rulings: int
    # What had stopped it, if anything.
    problems: list[str] = []


class Publication(Stored):
    result: str
    summary: str
    extents: dict[str, Extent]


def publish(
    folder: Path, result: Record, summary_path: Path, summary: str, extents: Mapping[str, Extent]
) -> None:
    text = files.as_text(result)
    note = Publication(
        result=files.text_digest(text), summary=files.text_digest(summary), extents=dict(extents)
    )
    files.publish(summary_path, summary)
    files.save(folder / NAME, note)
    # Last, so that whoever waits for it finds the rest.
    files.publish(folder / "result.json", text)


def published(folder: Path) -> Publication:
    return files.load(folder / NAME, Publication)
