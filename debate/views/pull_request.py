"""What is said in a pull request or on a CI job's page: a short summary, and a comment for a defect."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from debate.account.defects import DefectAccount
from debate.account.result import ResultAccount, read_result
from debate.protocol.record import Record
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
# By a defect's group, the word that its comment then begins with.
CLOSED = {"fixed": "Fixed", "refuted": "Withdrawn", "accepted": "Accepted", "older": "Older than this change"}
CUT = "\n\nThe rest is left out to fit in one comment; `debate-judge audit` shows it.\n"

# GitHub finds mentions, references, addresses, commits and emoji after it has undone Markdown's escapes.
# Only a character in the middle stops it, and this one cannot be seen.
WORD_JOINER = "\u2060"
CODE_OR_TRIGGER = re.compile(
    r"(?P<code>(?<!`)`[^`|<]+`(?!`))|[@#:](?=\S)|www(?=\.)|gh(?=-\d)|[\da-f]{6}(?=[\da-f])", re.I
)


class Raised(Record):
    """A defect that an earlier post left open."""

    id: str
    title: str


@dataclass(frozen=True)
class Conversation:
    """What a posted summary knows of the pull request."""

    commit: str | None = None
    # By a defect's id, the address of its comment.
    links: Mapping[str, str] = field(default_factory=dict)
    # Those that the run does not speak of.
    unexamined: Sequence[Raised] = ()


def posted_summary(result: ResultAccount, conversation: Conversation, preface: str) -> str:
    """A defect that has a comment of its own gets only a line. Room is left for `preface`."""
    commented, headline = [], ""
    if result.defects:
        commented = [defect for defect in result.defects.first if defect.id in conversation.links]
        others = [defect for defect in result.defects.first if defect.id not in conversation.links]
        # The headline counts both kinds, so it goes above whichever comes first.
        headline = result.defects.headline
        rest = replace(result.defects, first=others, headline="" if commented else headline)
        result = replace(result, defects=rest)
    posted = {"conversation": conversation, "commented": commented, "headline": headline}
    return _section(result, "## debate-judge:", LARGEST_BYTES - len(preface), posted)


def defect_comment(defect: DefectAccount) -> str:
    for reproduction in (defect.reproduction, None):
        text = _render("defect_comment.md", defect=defect, reproduction=reproduction, CLOSED=CLOSED)
        if len(text.encode()) <= LARGEST_BYTES:
            break
    return text


def review_text(comments: int) -> str:
    return f"debate-judge has comments on {count(comments, 'defect')}. Its summary is in the conversation."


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


def _section(result: ResultAccount, heading: str, room: int, posted: Mapping[str, object] = {}) -> str:
    posted = {"conversation": Conversation(), "commented": [], **posted}
    for most in MOST_DESCRIBED:
        section = _render("pull_request.md", result=result, heading=heading, most=most, **posted)
        if len(section.encode()) <= room:
            return section
    # No code block is left by now, so it can end after any line.
    return section.encode()[: room - len(CUT)].rpartition(b"\n")[0].decode() + CUT


def _render(template: str, **values: object) -> str:
    helpers = {"text": _text, "description": _description, "name": _name, "code": _code, "place": _place}
    return render(template, **values, **helpers)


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
