"""Choosing and shortening, in one pass and bounded memory, the utterances that stand for a session."""

import string
from collections import deque
from dataclasses import dataclass
from typing import Generic, TypeVar

from debate.hackathon.transcripts.transcript import Utterance

SAMPLE_SIZE = 1000
# With a prompt on either side, this many still leave room for the rest of the session.
MOST_WARNINGS = 280
KEPT_AT_EACH_END = 5

Item = TypeVar("Item")
Numbered = tuple[int, Utterance]

TEXT_LIMIT = 1500
# ASCII only: keys are written in it, and scripts without spaces can then be cut anywhere.
TOKEN_CHARACTERS = string.ascii_letters + string.digits + string.punctuation


class EvenSample(Generic[Item]):
    """Every nth item of a stream of unknown length, where n doubles whenever too many are held."""

    def __init__(self) -> None:
        self.items: list[Item] = []
        self.offered = 0
        self.stride = 1

    def add(self, item: Item) -> None:
        if self.offered % self.stride == 0:
            self.items.append(item)
            if len(self.items) > 2 * SAMPLE_SIZE:
                self.items = self.items[::2]
                self.stride *= 2
        self.offered += 1


def spread(items: list[Item], most: int) -> list[Item]:
    """An even sample that keeps both ends, so that a long history does not lose its latest part."""
    if len(items) <= most:
        return items
    return [items[round(step * (len(items) - 1) / max(1, most - 1))] for step in range(most)]


@dataclass
class WarningInContext:
    turn: Numbered
    before: Numbered | None
    after: Numbered | None = None


class UtteranceSample:
    def __init__(self) -> None:
        self.count = 0
        self.prompts = EvenSample[Numbered]()
        self.turns = EvenSample[Numbered]()
        self.warnings = EvenSample[WarningInContext]()
        self.first_prompts: list[Numbered] = []
        self.last_prompts: deque[Numbered] = deque(maxlen=KEPT_AT_EACH_END)
        self.last_turn: Numbered | None = None

    def add_prompt(self, prompt: Utterance) -> None:
        numbered = self._number(prompt)
        self.prompts.add(numbered)
        self.last_prompts.append(numbered)
        if len(self.first_prompts) < KEPT_AT_EACH_END:
            self.first_prompts.append(numbered)
        for warning in reversed(self.warnings.items):
            if warning.after:
                break
            warning.after = numbered

    def add_turn(self, turn: Utterance, warns: bool) -> None:
        self.last_turn = self._number(turn)
        self.turns.add(self.last_turn)
        if warns:
            before = self.last_prompts[-1] if self.last_prompts else None
            self.warnings.add(WarningInContext(self.last_turn, before))

    def forget_prompts(self) -> None:
        self.prompts = EvenSample()
        self.first_prompts.clear()
        self.last_prompts.clear()
        for warning in self.warnings.items:
            warning.before = warning.after = None

    def chosen(self) -> list[Utterance]:
        pinned = [*self.first_prompts, *self.last_prompts, self.last_turn]
        for warning in spread(self.warnings.items, MOST_WARNINGS):
            pinned += [warning.before, warning.turn, warning.after]
        kept = dict(filter(None, pinned))
        prompts = [prompt for prompt in self.prompts.items if prompt[0] not in kept]
        turns = [turn for turn in self.turns.items if turn[0] not in kept]
        # Prompts are the team's own words, so they get at least two thirds of the room if they need it.
        room = SAMPLE_SIZE - len(kept)
        kept.update(spread(prompts, max(room * 2 // 3, room - len(turns))))
        kept.update(spread(turns, SAMPLE_SIZE - len(kept)))
        return [kept[number] for number in sorted(kept)]

    def _number(self, utterance: Utterance) -> Numbered:
        self.count += 1
        return self.count, utterance


def clip(text: str, around: int = 0, limit: int = TEXT_LIMIT) -> str:
    """About `limit` characters near `around`. A token at a cut is dropped: half a key cannot be masked."""
    if len(text) <= limit:
        return text
    start = max(0, min(around - limit // 2, len(text) - limit))
    end = start + limit
    kept = text[start:end]
    if start and text[start - 1] in TOKEN_CHARACTERS:
        kept = kept.lstrip(TOKEN_CHARACTERS)
    if end < len(text) and text[end] in TOKEN_CHARACTERS:
        kept = kept.rstrip(TOKEN_CHARACTERS)
    return f"{'… ' if start else ''}{kept.strip()}{' …' if end < len(text) else ''}".strip()
