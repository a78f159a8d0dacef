"""What is measured about an entry before anyone judges it."""

from typing import Literal

from debate.core.record import Record
from debate.core.text import count


class GitFigures(Record):
    """The committed work since the `base` branch, or the whole history if there is no base."""

    branch: str | None = None
    head: str | None = None
    base: str | None = None
    commits: int = 0
    files_changed: int = 0
    lines_added: int = 0
    lines_removed: int = 0

    def summary(self) -> str:
        """Judges read this, so it names no branch."""
        return (
            f"{count(self.commits, 'commit')}, {count(self.files_changed, 'file')} changed, "
            f"{count(self.lines_added, 'line')} added, {self.lines_removed:,} removed"
        )


class SuiteRun(Record):
    status: Literal["passed", "failed", "not_run"]
    command: str = ""
    # None when the runner printed no counts that could be read.
    passed: int | None = None
    failed: int | None = None
    skipped: int | None = None
    detail: str = ""

    def summary(self) -> str:
        counts = {"passed": self.passed, "failed": self.failed, "skipped": self.skipped}
        figures = ", ".join(f"{number:,} {word}" for word, number in counts.items() if number)
        outcome = self.status.replace("_", " ")
        if figures:
            unexplained = self.status == "failed" and not self.failed
            outcome = f"failed, after {figures}" if unexplained else figures
        return f"{outcome}: {self.detail}" if self.detail else outcome
