"""A short summary for a pull request's comment or a CI job's page."""

import re
from collections.abc import Iterator, Sequence

from debate.protocol.position import SEATS
from debate.protocol.result import Result
from debate.protocol.text import count, figure, one_line, prose, table

# GitHub takes 65,536 characters. The rest is room for the last line, and for a workflow's own.
LARGEST_BYTES = 60_000
MOST_LISTED = 5
MOST_CRITERIA = 20
LONGEST_TEXT = 300
LONGEST_NAME = 120
WORST_FIRST = ("fail", "needs_revision", "needs_human", "pass")

# GitHub finds mentions, references, addresses, commits and emoji after it has undone Markdown's escapes.
# Only a character in the middle stops it, and this one cannot be seen.
WORD_JOINER = "\u2060"
CODE_OR_TRIGGER = re.compile(
    r"(?P<code>(?<!`)`[^`|<]+`(?!`))|[@#:](?=\S)|www(?=\.)|gh(?=-\d)|[\da-f]{6}(?=[\da-f])", re.I
)


def pull_request_summary(results: Sequence[Result]) -> str:
    ordered = sorted(results, key=lambda result: WORST_FIRST.index(result.verdict))
    parts = [] if len(results) == 1 else [f"## debate-judge: {_tally(ordered)}"]
    room = LARGEST_BYTES
    for shown, result in enumerate(ordered):
        heading = "## debate-judge:" if len(results) == 1 else "###"
        section = "\n\n".join(part for part in _section(result, heading) if part)
        room -= len(section.encode()) + 2
        if room < 0 and shown:
            parts.append(f"Left out for want of room: {count(len(results) - shown, 'solution')}.")
            break
        parts.append(section)
    return "\n\n".join(parts) + "\n"


def _tally(results: Sequence[Result]) -> str:
    verdicts = [result.verdict.replace("_", " ") for result in results]
    return ", ".join(f"{verdicts.count(each)} {each}" for each in dict.fromkeys(verdicts)) or "nothing judged"


def _section(result: Result, heading: str) -> Iterator[str]:
    score = "no score" if result.score is None else f"{figure(result.score)} of {result.scale.max}"
    yield f"{heading} {result.verdict.replace('_', ' ')}, {score}{' (provisional)' * result.provisional}"
    yield f"{_code(result.subject)}: {result.standing}. {_text(result.recommendation)}"
    yield _scores(result)
    yield _listed("Why it stopped", [_text(problem) for problem in result.problems])
    failed = [check for check in result.checks if check.passed is False]
    yield _listed("Failed checks", [f"{_text(check.question)} ({check.importance})" for check in failed])
    yield _listed(
        "Weaknesses",
        [f"{_place(each.path, each.line)} {_text(each.note)} ({each.source})" for each in result.weaknesses],
    )
    yield _listed(
        "Still disputed", [f"{_code(each.item)}: {_text(each.cause)}" for each in result.open_disputes]
    )
    yield _listed(
        "Notices", [f"{_place(each.path, each.line)} {_text(each.message)}" for each in result.notices]
    )
    if unread := {span.path for span in result.unread}:
        yield f"Not every judge had room to read all of {count(len(unread), 'file')}."
    yield f"Run {_code(result.run)}: {result.usage}."


def _scores(result: Result) -> str:
    rows = [
        [_text(each.id, LONGEST_NAME), *each.journeys, f"**{figure(each.score)}**", _text(each.note)]
        for each in result.criteria[:MOST_CRITERIA]
    ]
    more = len(result.criteria) - len(rows)
    heads = ["Criterion", *(f"Judge {seat}" for seat in SEATS), "Final", "Note"]
    return table(heads, rows) + f"\n\nAnd {more} more." * bool(more)


def _listed(title: str, items: Sequence[str]) -> str:
    more = [f"and {len(items) - MOST_LISTED:,} more"] * (len(items) > MOST_LISTED)
    lines = "\n".join(f"- {item}" for item in [*items[:MOST_LISTED], *more])
    return lines and f"**{title}**\n\n{lines}"


def _place(path: str, line: int) -> str:
    return _code(f"{one_line(path, LONGEST_NAME)}:{line}")


def _code(text: str) -> str:
    line = one_line(text, LONGEST_TEXT).replace("`", "'")
    return f"`{line}`"


def _text(text: str, most: int = LONGEST_TEXT) -> str:
    line = CODE_OR_TRIGGER.sub(lambda found: found["code"] or found[0] + WORD_JOINER, one_line(text, most))
    # Outside code, a pair of dollar signs would make a formula.
    return re.sub(r"(\\.|`[^`]+`)|\$", lambda found: found[1] or r"\$", prose(line))
