"""What .gitattributes files say about a path."""

import re
from collections.abc import Callable, Set
from pathlib import PurePosixPath

from debate.subject.patterns import pattern_from

LINE = re.compile(r'\s*(?:"([^"]+)"|([^\s#!]\S*))\s+(\S.*)')

# True if set or given a value, False if unset or "false", None if put back to unspecified.
States = dict[str, bool | None]


class Attributes:
    def __init__(self, read: Callable[[str], str | None], wanted: Set[str]) -> None:
        """Lines that name none of the `wanted` attributes are passed over."""
        self._read, self._wanted = read, wanted
        self._lines: dict[PurePosixPath, list[tuple[re.Pattern[str], States]]] = {}

    def of(self, name: str) -> States:
        """Deeper files and later lines win."""
        path = PurePosixPath(name)
        states: States = {}
        for folder in reversed(path.parents):
            for pattern, said in self._in(folder):
                match = pattern.search(path.relative_to(folder).as_posix())
                # Unlike in .gitignore, matching a folder says nothing of the files in it.
                if match and not match.groupdict().get("ps_d"):
                    states |= said
        return states

    def _in(self, folder: PurePosixPath) -> list[tuple[re.Pattern[str], States]]:
        if folder not in self._lines:
            name, lines = str(folder / ".gitattributes"), []
            for line in filter(None, map(LINE.match, (self._read(name) or "").split("\n"))):
                glob, said = line[1] or line[2], dict(map(_state, line[3].split()))
                matters = said.keys() & self._wanted and not glob.startswith("[attr]")
                pattern = pattern_from(glob, name) if matters else None
                if pattern and isinstance(pattern.regex, re.Pattern):
                    lines.append((pattern.regex, said))
            self._lines[folder] = lines
        return self._lines[folder]


def _state(word: str) -> tuple[str, bool | None]:
    if word == "binary":
        return "diff", False
    name, _, value = word.lstrip("-!").partition("=")
    return name, None if word.startswith("!") else not (word.startswith("-") or value == "false")
