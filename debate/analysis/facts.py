"""What is known about a subject with no model."""

from collections import Counter

from debate.protocol.record import Record, Stored
from debate.protocol.snapshot import SEVERITIES, Finding, Skipped
from debate.protocol.text import count


class LanguageShare(Record):
    name: str
    files: int
    lines: int


class Function(Record):
    path: str
    line: int
    name: str
    lines: int
    # Cyclomatic: one, plus one for each branch. A nested function counts for itself.
    complexity: int


class Structure(Record):
    files: int = 0
    lines: int = 0
    functions: int = 0
    types: int = 0
    # Files in each folder directly below the subject's root.
    folders: dict[str, int] = {}


class Complexity(Record):
    mean: float = 0
    worst: list[Function] = []


class Testing(Record):
    files: list[str] = []
    cases: int = 0


class Duplication(Record):
    blocks: int = 0
    lines: int = 0
    # Of the lines that were compared.
    share: float = 0


class Facts(Stored):
    languages: list[LanguageShare] = []
    structure: Structure = Structure()
    complexity: Complexity = Complexity()
    tests: Testing = Testing()
    duplication: Duplication = Duplication()
    findings: list[Finding] = []
    not_analysed: list[Skipped] = []

    def summary(self) -> list[str]:
        """Figures only: no name or other text from the subject, so they are safe in a prompt."""
        size, copies = self.structure, self.duplication
        lines = [f"Size: {count(size.files, 'file')}, {count(size.lines, 'line')}."]
        if self.languages:
            shares = ", ".join(f"{share.name} ({count(share.lines, 'line')})" for share in self.languages)
            lines += [
                f"Code: {shares}; {count(size.functions, 'function')}, {count(size.types, 'type')}.",
                f"Tests among these files: {count(self.tests.cases, 'case')}, "
                f"{count(len(self.tests.files), 'test file')}.",
                f"Duplication: {count(copies.blocks, 'repeated block')}, {copies.share:.0%} of the code.",
            ]
        if worst := self.complexity.worst:
            lines.append(f"Cyclomatic complexity: mean {self.complexity.mean}, most {worst[0].complexity}.")
        tally: Counter[str] = Counter(finding.severity for finding in self.findings)
        lines.append(f"Findings: {', '.join(f'{tally[level]} {level}' for level in SEVERITIES)}.")
        if self.not_analysed:
            lines.append(f"Not analysed as code, wholly or in part: {count(len(self.not_analysed), 'file')}.")
        return lines
