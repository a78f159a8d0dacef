"""A judge's turn, for a model that can read a whole brief and write a whole review."""

from collections.abc import Callable
from functools import partial

from debate.core.call import Prompt
from debate.core.position import Position
from debate.core.snapshot import without
from debate.models.model import ContextOverflowError
from debate.panel.brief import brief, findings_of, listing, quoted
from debate.panel.case import Case
from debate.panel.conversation import Conversation, followed_by
from debate.panel.investigation import Investigation
from debate.panel.prompts import render
from debate.panel.reply import Reply
from debate.panel.validation import position_from, read_reply, shortfalls
from debate.subject.reading import BYTES_PER_TOKEN, Reading, choose, reading_tokens

LEAST_READING_TOKENS = 300


def deliberate(
    case: Case, conversation: Conversation, investigate: Callable[[int], Investigation]
) -> Position:
    context, tokens = conversation.context_tokens, reading_tokens(conversation.context_tokens)
    while True:
        # By all criteria, open or not, so that every round shares one cacheable prefix.
        reading = choose(case.snapshot, case.spec.criteria, tokens)
        try:
            return _assess(case, reading, conversation, investigate(context))
        except ContextOverflowError:
            tokens = min(tokens, len(listing(case, reading.shown)) // BYTES_PER_TOKEN) // 2
            context = 2 * tokens
            if tokens < LEAST_READING_TOKENS:
                raise


def _assess(
    case: Case, reading: Reading, conversation: Conversation, investigation: Investigation
) -> Position:
    def settle(prompt: Prompt) -> tuple[Position, Prompt, str]:
        """Answer the judge's lookups until it takes a position."""
        while True:
            read: Callable[[str], Reply] = partial(read_reply, case=case, may_look=investigation.left > 0)
            reply, text = conversation.obtain(prompt, read)
            if not (reply.lookups and investigation.left):
                seen = [span for lookup in investigation.lookups for span in lookup.shown]
                return (
                    position_from(reply, case, without(reading.unread, seen), investigation.lookups),
                    prompt,
                    text,
                )
            found = investigation.answer(reply.lookups)
            prompt = followed_by(prompt, text, findings_of(found, case, investigation.left))

    position, prompt, text = settle(brief(case, reading, investigation.actions, conversation.reply_room))
    if lacking := shortfalls(position, case):
        again = followed_by(prompt, text, render("unsupported.md", lacking=lacking, quoted=quoted))
        withdrawn = [piece for piece in position.evidence if not piece.verified]
        position = settle(again)[0].model_copy(update={"withdrawn": withdrawn})
    return position
