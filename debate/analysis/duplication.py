"""Blocks of lines that are written more than once, ignoring spacing and comments."""

import re

from debate.analysis.facts import Duplication
from debate.analysis.rulebook import Notice
from debate.analysis.syntax import Source
from debate.protocol.snapshot import Finding

WINDOW = 8
# Imports, lone brackets and lists of names repeat without any logic being copied.
BOILERPLATE = re.compile(r"""(?:import|from|use|package)\s|[\w."']*+\W*+$""")
REPEATED = Notice(
    id="repeated-block",
    category="duplication",
    severity="low",
    message="These {} lines repeat those at {}:{}; keep one copy and share it.",
)


class Copies:
    def __init__(self) -> None:
        self.findings: list[Finding] = []
        self._first_seen: dict[int, tuple[str, int]] = {}
        self._compared = self._repeated = 0

    def add(self, source: Source) -> None:
        numbers, texts, offset = [], [], 0
        for number, line in enumerate(source.lines, 1):
            if not BOILERPLATE.match(line.strip()) and not source.in_string(offset):
                numbers.append(number)
                texts.append("".join(line.split()))
            offset += len(line) + 1
        self._compared += len(texts)
        blocks: list[tuple[int, int, tuple[str, int]]] = []
        for start in range(len(texts) - WINDOW + 1):
            window, here = tuple(texts[start : start + WINDOW]), (source.path, numbers[start])
            original = self._first_seen.setdefault(hash(window), here)
            if original == here or len(set(window)) < WINDOW // 2:
                continue
            if blocks and start <= blocks[-1][1]:
                blocks[-1] = (blocks[-1][0], start + WINDOW, blocks[-1][2])
            else:
                blocks.append((start, start + WINDOW, original))
        for start, end, original in blocks:
            self._repeated += end - start
            length = numbers[end - 1] - numbers[start] + 1
            self.findings.append(REPEATED.at(source.path, numbers[start], length, *original))

    def total(self) -> Duplication:
        share = round(self._repeated / max(1, self._compared), 3)
        return Duplication(blocks=len(self.findings), lines=self._repeated, share=share)
