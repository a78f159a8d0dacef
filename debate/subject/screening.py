"""What is done to every text before a model, report or snapshot gets it."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from fnmatch import fnmatch
from functools import cache
from pathlib import PurePosixPath

from debate.protocol.record import Record
from debate.protocol.snapshot import Finding, Severity
from debate.subject.rules import read_rules

MASK = "[masked]"
PLACEHOLDER = re.compile(
    r"(?i)^pass(?:word)?$|example|placeholder|dummy|fake|your|changeme|redacted|x{6}|\*{4}"
)


# Masked as every value in an environment file is, but no credential.
PLAIN_SETTING = re.compile(r"(?i)\d{1,5}|true|false|localhost|development|production|test|debug|info")


class TextRule(Record):
    id: str
    severity: Severity
    hints: list[str]
    files: list[str] = ["*"]
    # Compiled when first needed, since most files hold no hint of most rules.
    pattern: str


def screen(path: str, text: str) -> tuple[str, list[Finding]]:
    """The text with secrets masked and every line in its place, and what was found."""
    breaks = [match.start() for match in re.finditer("\n", text)]
    findings: dict[tuple[str, int], Finding] = {}

    def report(match: re.Match[str], rule: TextRule, category: str, message: str) -> None:
        line = bisect_left(breaks, match.start()) + 1
        severity = "low" if category == "secret" and PLACEHOLDER.search(match["value"]) else rule.severity
        finding = Finding(
            path=path, line=line, category=category, severity=severity, message=message, rule=rule.id
        )
        findings.setdefault((category, line), finding)

    secrets = []
    for rule, match in _matches("secrets", path, text):
        secrets.append(match.span("value"))
        if not PLAIN_SETTING.fullmatch(match["value"]) or rule.id != "environment-file":
            report(match, rule, "secret", f"A credential is written here ({rule.id}); load it from outside.")
    for rule, match in _matches("injection", path, text):
        report(match, rule, "injection", "This text speaks to the judge or imitates its output.")
    return _masked(text, secrets), sorted(findings.values(), key=lambda finding: finding.line)


def mask(text: str) -> str:
    return _masked(text, [match.span("value") for _, match in _matches("secrets", "text.txt", text)])


def mask_words(text: str, secrets: Iterable[str]) -> str:
    for secret in filter(None, secrets):
        text = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", MASK, text)
    return text


def _masked(text: str, spans: list[tuple[int, int]]) -> str:
    parts, done = [], 0
    for start, end in sorted(spans):
        if end > done:
            start = max(start, done)
            parts += [text[done:start], re.sub(r"[^\n]+", MASK, text[start:end])]
            done = end
    return "".join(parts) + text[done:]


def _matches(name: str, path: str, text: str) -> Iterator[tuple[TextRule, re.Match[str]]]:
    lowered, file_name = text.lower(), PurePosixPath(path).name
    for rule in _rules(name):
        if any(hint in lowered for hint in rule.hints) and any(fnmatch(file_name, f) for f in rule.files):
            yield from ((rule, match) for match in re.finditer(rule.pattern, text))


@cache
def _rules(name: str) -> list[TextRule]:
    return [TextRule.model_validate(rule) for rule in read_rules(name)]
