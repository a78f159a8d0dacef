"""A judge's turn, for a model that can read a whole brief and write a whole review."""

import json
from collections.abc import Mapping, Sequence
from functools import partial

from debate.core.call import Message, Prompt
from debate.core.position import Position
from debate.core.record import digest
from debate.core.snapshot import Document, Span
from debate.core.spec import Spec
from debate.core.text import figure, one_line
from debate.models.model import ContextOverflowError
from debate.panel.case import STANCES, Case
from debate.panel.conversation import Conversation, followed_by
from debate.panel.prompts import render
from debate.panel.reply import Reply
from debate.panel.schema import strict_schema
from debate.panel.validation import position_from, read_reply, shortfalls
from debate.subject.reading import BYTES_PER_TOKEN, Reading, choose

# Past this, a longer prompt costs more than it tells.
MOST_READING_TOKENS = 100_000
LEAST_READING_TOKENS = 300
MOST_UNREAD_LISTED = 60


def reading_tokens(context_tokens: int) -> int:
    """The rest is left for the spec, the other judges' positions and the reply."""
    return min(context_tokens // 2, MOST_READING_TOKENS)


def deliberate(case: Case, conversation: Conversation) -> Position:
    tokens = reading_tokens(conversation.context_tokens)
    while True:
        # By all criteria, open or not, so that every round shares one cacheable prefix.
        reading = choose(case.snapshot, case.spec.criteria, tokens)
        try:
            return _assess(case, reading, conversation)
        except ContextOverflowError:
            tokens = (
                min(tokens, len(listing(case.snapshot.by_path, reading.shown, "")) // BYTES_PER_TOKEN) // 2
            )
            if tokens < LEAST_READING_TOKENS:
                raise


def _assess(case: Case, reading: Reading, conversation: Conversation) -> Position:
    prompt, read = _brief(case, reading, conversation.reply_room), partial(read_reply, case=case)
    reply, text = conversation.obtain(prompt, read)
    position = position_from(reply, case, reading.unread)
    if lacking := shortfalls(position, case):
        once_more = followed_by(prompt, text, render("unsupported.md", lacking=lacking, quoted=quoted))
        position = position_from(conversation.obtain(once_more, read)[0], case, reading.unread)
    return position


def _brief(case: Case, reading: Reading, room: int) -> Prompt:
    # No text can hold its own digest, so the subject cannot close its fence early.
    fence = digest(case.request.snapshot_digest)[:8]
    material = render(
        "material.md",
        task=case.request.task,
        spec=case.spec,
        listing=listing(case.snapshot.by_path, reading.shown, fence),
        fence=fence,
        is_diff=any(document.changed for document in case.snapshot.documents),
        unread=reading.unread,
        most_listed=MOST_UNREAD_LISTED,
        findings=case.snapshot.findings[:MOST_UNREAD_LISTED],
    )
    turn = render(
        "rebuttal.md" if case.turn.round else "opening.md",
        case=case,
        stance=STANCES[case.stance],
        figure=figure,
        quoted=quoted,
    )
    return Prompt(
        messages=[
            Message(role="system", content=render("judge.md")),
            Message(role="user", content=material, ends_prefix=True),
            Message(role="user", content=turn),
        ],
        json_schema=_schema(case.spec),
        max_tokens=room,
    )


def listing(documents: Mapping[str, Document], spans: Sequence[Span], fence: str) -> str:
    """Every line starts with its number, so none can pass for a part of the prompt."""
    rows = []
    for span in spans:
        document = documents[span.path]
        changed = set(document.changed)
        extent = f"lines {span.first}-{span.last} of {len(document.lines)}"
        rows.append(f"<file-{fence} path={quoted(span.path)} {extent}>")
        for number in range(span.first, span.last + 1):
            rows.append(f"{number}{'+' if number in changed else ''}| {document.lines[number - 1]}")
        rows.append(f"</file-{fence}>")
    return "\n".join(rows)


def quoted(text: str) -> str:
    """Another judge's words, or a name, as one string that cannot break out of its place."""
    return json.dumps(one_line(text, 2000), ensure_ascii=False)


def _schema(spec: Spec) -> dict[str, object]:
    scores = [] if spec.scale.fractions else range(spec.scale.min, spec.scale.max + 1)
    return strict_schema(
        Reply,
        {
            "criterion": list(spec.shares),
            "check": [c.id for c in spec.checklist],
            "item": spec.items,
            "score": scores,
        },
    )
