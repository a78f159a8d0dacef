"""The hidden first line by which a later post knows a comment.

Only that line is read, and only in the posting account's comments: the rest may quote judged code.
"""

import base64
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

from pydantic import TypeAdapter

from debate.github.client import Comment
from debate.views.pull_request import Raised

# Each comment on a defect, after the defect's id. Two share one if their defects were merged.
Threads = list[tuple[str, Comment]]

DEFECT = re.compile(r"<!-- debate-judge defect (\w+) -->")
SUMMARY = re.compile(r"<!-- debate-judge summary ([\w=-]*) -->")
RAISED = TypeAdapter(list[Raised])


def defect_marker(name: str) -> str:
    return f"<!-- debate-judge defect {name} -->\n"


def summary_marker(raised: Sequence[Raised]) -> str:
    """It holds the open defects, since the next job may have none of this one's files."""
    return (
        f"<!-- debate-judge summary {base64.urlsafe_b64encode(RAISED.dump_json(list(raised))).decode()} -->\n"
    )


def threads_among(comments: Iterable[Comment], account: str) -> Threads:
    marked = ((DEFECT.match(comment.body), comment) for comment in comments if comment.is_by(account))
    return [(found[1], comment) for found, comment in marked if found]


def summary_among(comments: Iterable[Comment], account: str) -> Comment | None:
    return next((each for each in comments if each.is_by(account) and SUMMARY.match(each.body)), None)


def raised_in(summary: Comment | None) -> list[Raised]:
    if found := summary and SUMMARY.match(summary.body):
        # Anyone who may write to the repository can edit the comment.
        with suppress(ValueError):
            return RAISED.validate_json(base64.urlsafe_b64decode(found[1]))
    return []
