"""Finding the repositories that a piece of free text names."""

import re
from contextlib import suppress
from pathlib import Path

from debate.hackathon.intake.source import BARE_LINK, Source, local_path, source_of
from debate.protocol.errors import InputError
from debate.subject.git import is_bare

LINK = re.compile(
    rf"(?:(?<![\w+.-])[a-z]+://|(?<![\w./@-])(?:{BARE_LINK}|git@[\w.-]+:))[^\s,;|<>\"'`()\[\]]+", re.I
)
# Teams also link to demos and videos.
REPOSITORY_LINK = re.compile(
    rf"^(?:ssh://|file://|git@)|^(?:https?://(?:[^/]*@)?)?(?:{BARE_LINK}|git(?:lab|ea|hub)?\.)|\.git/?$", re.I
)
PLAINLY_A_PATH = re.compile(r"(?:\.{0,2}|~|[A-Za-z]:)[/\\]")


def sources_in(cell: str, base: Path, expected: bool) -> list[Source]:
    """Where a repository is `expected`, a path counts even if it is missing, so that its team is reported."""
    found = []
    for line in map(str.strip, cell.splitlines()):
        if _is_path(line, base, expected) or (line.startswith("file://") and _is_path(line[7:], base, False)):
            names = [line]
        else:
            links = [link.rstrip(".:!?*") for link in LINK.findall(line)]
            names = [link for link in links if REPOSITORY_LINK.search(link)]
        for name in names:
            with suppress(InputError):
                found.append(source_of(name, base))
    return found


def _is_path(text: str, base: Path, expected: bool) -> bool:
    if not re.search(r"\w", text) or LINK.search(text):
        return False
    # Prose can be too long to be a file's name.
    with suppress(OSError, ValueError):
        path = local_path(text, base)
        if (path / ".git").exists() or is_bare(path):
            return True
        in_a_real_folder = bool(re.search(r"[/\\]", text)) and path.parent.is_dir()
        return expected and (path.is_dir() or in_a_real_folder or bool(PLAINLY_A_PATH.match(text)))
    return False
