"""A short summary for a pull request's comment or a CI job's page."""

import re
from collections import Counter
from collections.abc import Sequence

from debate.account.result import ResultAccount, read_result
from debate.protocol.result import Result
from debate.protocol.text import count, one_line, prose
from debate.views.markdown import code_span, render

# GitHub takes 65,536 characters. The rest is room for the last line, and for a workflow's own.
LARGEST_BYTES = 60_000
LONGEST_TEXT = 300
LONGEST_NAME = 120
LONGEST_DESCRIPTION = 800
# Of the comment, for one of several solutions.
SMALLEST_SHARE = 6_000
# How many defects are described in full: the first of these that fits. The others get a line each.
MOST_DESCRIBED = (50, 20, 10, 5, 2, 1, 0)
WORST_FIRST = ("fail", "needs_revision", "needs_human", "pass")

# GitHub finds mentions, references, addresses, commits and emoji after it has undone Markdown's escapes.
# Only a character in the middle stops it, and this one cannot be seen.
WORD_JOINER = "\u2060"
CODE_OR_TRIGGER = re.compile(
    r"(?P<code>(?<!`)`[^`|<]+`(?!`))|[@#:](?=\S)|www(?=\.)|gh(?=-\d)|[\da-f]{6}(?=[\da-f])", re.I
)


def pull_request_summary(records: Sequence[Result]) -> str:
    results = sorted(map(read_result, records), key=lambda result: WORST_FIRST.index(result.verdict))
    if len(results) == 1:
        return _section(results[0], "## debate-judge:", LARGEST_BYTES)
    verdicts = Counter(result.verdict_text for result in results)
    tally = ", ".join(f"{number} {verdict}" for verdict, number in verdicts.items())
    parts, room = [f"## debate-judge: {tally or 'nothing judged'}\n"], LARGEST_BYTES
    for shown, result in enumerate(results):
        section = _section(result, "###", max(LARGEST_BYTES // (len(results) + 1), SMALLEST_SHARE))
        room -= len(section.encode()) + 1
        if room < 0 and shown:
            parts.append(f"Left out to fit in one comment: {count(len(results) - shown, 'solution')}.\n")
            break
        parts.append(section)
    return "\n".join(parts)


def _section(result: ResultAccount, heading: str, room: int) -> str:
    helpers = {"text": _text, "description": _description, "name": _name, "code": _code, "place": _place}
    for most in MOST_DESCRIBED:
        section = render("pull_request.md", result=result, heading=heading, most=most, **helpers)
        if len(section.encode()) <= room:
            break
    return section


def _description(text: str) -> str:
    return _text(text, LONGEST_DESCRIPTION)


def _name(name: str) -> str:
    return _text(name, LONGEST_NAME)


def _place(path: str, line: int) -> str:
    return _code(f"{one_line(path, LONGEST_NAME)}:{line}")


def _code(text: str) -> str:
    return code_span(text, LONGEST_TEXT)


def _text(text: str, most: int = LONGEST_TEXT) -> str:
    line = CODE_OR_TRIGGER.sub(lambda found: found["code"] or found[0] + WORD_JOINER, one_line(text, most))
    # Outside code, a pair of dollar signs would make a formula.
    return re.sub(r"(\\.|`[^`]+`)|\$", lambda found: found[1] or r"\$", prose(line))
