"""Static analysis. The analysers are imported on first use, which keeps start-up short."""

from collections.abc import Collection, Sequence
from functools import cache
from pathlib import Path

from debate.core.facts import Facts
from debate.core.record import digest
from debate.core.snapshot import Snapshot
from debate.subject.facts.paths import is_test

__all__ = ["analyse", "is_test", "survey", "version"]

RULES = Path(__file__).parent.parent / "rules"


def analyse(snapshot: Snapshot) -> Facts:
    from debate.subject.facts.analysis import Analysis

    return Analysis(snapshot).run()


def survey(paths: Sequence[str | Path], left_out: Collection[Path] = ()) -> Facts:
    """The facts of files and folders, with paths relative to the working directory."""
    from debate.subject.capture import capture, given_path

    return analyse(capture([given_path(path) for path in paths], Path.cwd(), left_out).snapshot)


@cache
def version() -> str:
    """Changes when a rule does."""
    return digest([path.read_text(encoding="utf-8") for path in sorted(RULES.glob("*.yaml"))])[:16]
