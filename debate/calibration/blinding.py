"""What a judge may know of a solution: its task, its language and its text."""

from dataclasses import dataclass
from pathlib import Path

from debate.calibration.dataset import Row
from debate.protocol.record import digest
from debate.subject.capture import Collector, Subject

SUFFIXES = {
    "bash": "sh",
    "c#": "cs",
    "c++": "cpp",
    "csharp": "cs",
    "golang": "go",
    "javascript": "js",
    "kotlin": "kt",
    "python": "py",
    "ruby": "rb",
    "rust": "rs",
    "shell": "sh",
    "typescript": "ts",
}
SUFFIXES |= {name: name for name in ("c", "java", "lua", "php", "scala", "sql", "swift", *SUFFIXES.values())}


@dataclass(frozen=True)
class Sample:
    task: str
    file_name: str
    text: str

    @property
    def name(self) -> str:
        """From the content alone, so that it says nothing of the label and survives edits to other rows."""
        return f"sample-{digest(self.task, self.file_name, self.text)[:12]}"

    def subject(self) -> Subject:
        collector = Collector(Path.cwd())
        collector.add(self.file_name, self.text)
        return collector.subject(self.name, self.name)


def samples_of(row: Row) -> dict[str, Sample]:
    suffix = SUFFIXES.get(row.language, "txt")
    return {field: Sample(row.task, f"solution.{suffix}", text) for field, text in row.solutions.items()}


def in_blind_order(rows: list[Row]) -> list[Sample]:
    """Each distinct solution once. In the file's order, every other turn would be a good one."""
    return sorted({sample for row in rows for sample in samples_of(row).values()}, key=lambda s: s.name)
