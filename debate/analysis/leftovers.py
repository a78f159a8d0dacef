"""Unused names, commented-out code and notes of unfinished work."""

import re
from collections import Counter
from collections.abc import Iterator

from debate.analysis.rulebook import Notice
from debate.analysis.syntax import Source
from debate.protocol.snapshot import Document, Finding

UNUSED = Notice(
    id="unused-name", category="dead_code", severity="low", message="The {} `{}` is never used; remove it."
)
DISABLED = Notice(
    id="commented-out-code", category="dead_code", severity="low", message="Code is commented out; delete it."
)
TODO = Notice(
    id="todo", category="todo", severity="low", message="A {} marks unfinished work; do it or track it."
)
MARKER = re.compile(r"\b(?:TODO|FIXME|XXX|HACK)\b")
STATEMENT = re.compile(
    r"(?:#|//) {0,12}(?:(?:(?:const|let|var|await|return) )?[\w.\[\]]++(?:\(.*\);?| [:+]?= \S+(?:.*[;)\]}])?)"
    r"|(?:if|for|while|def|func|fn|function) .*(?:\):|\{)|import [\w.]+;?|from [\w.]+ import .+)"
)
WORD = re.compile(r"\w+")
IS_MODULE = re.compile(r"(?m)^(?:import|export)\b|\brequire\(|\bmodule\.exports\b")


def read_comments(source: Source) -> Iterator[Finding]:
    last_disabled = -1
    for start, end, _, _ in source.comments:
        text, line = source.text[start:end].rstrip(), source.line(start)
        if marker := MARKER.search(text):
            yield TODO.at(source.path, source.line(start + marker.start()), marker[0])
        elif len(text) < 200 and STATEMENT.fullmatch(text) and not source.lines[line - 1].strip():
            if line > last_disabled + 3 or last_disabled < 0:
                yield DISABLED.at(source.path, line)
            last_disabled = line


class UnusedNames:
    """A private name is unused if it is written only once, which errs on the side of silence."""

    def __init__(self, documents: list[Document]) -> None:
        self._has_go_module = any(document.path.endswith("go.mod") for document in documents)
        self._words: Counter[str] = Counter()
        self._in_file: list[Finding] = []
        self._if_nowhere_else: list[tuple[str, Finding]] = []

    def add(self, source: Source) -> None:
        words, language = Counter(WORD.findall(source.code)), source.language.id
        self._words.update(words.keys())
        if source.gap or source.path.endswith(".d.ts"):
            return
        # Go's unexported names belong to the package, of which this may be only a part.
        if language == "go" and not self._has_go_module and "func main()" not in source.code:
            return
        # A script's top-level names are global, so a page may use them.
        is_script = language == "javascript" and not IS_MODULE.search(source.code)
        for noun, rule in source.language.private.items():
            for place in source.select(rule):
                name, line = place.node.text(), source.line(place.start)
                if words[name] != 1 or name in ("main", "init") or (name[0] == "_" and language != "python"):
                    continue
                if is_script and not source.lines[line - 1][:1].isspace():
                    continue
                finding = UNUSED.at(source.path, line, noun, name[:60])
                if noun == "function" and language != "javascript":
                    self._if_nowhere_else.append((name, finding))
                else:
                    self._in_file.append(finding)

    def findings(self) -> list[Finding]:
        return self._in_file + [finding for name, finding in self._if_nowhere_else if self._words[name] == 1]
