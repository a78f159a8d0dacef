"""A cheap cue that an assistant is warning of broken rules, faked results, copying or a void evaluation.

It chooses which turns judges are shown and corroborates them. It never decides anything alone.
"""

import re

from debate.hackathon.transcripts.warning_cues import CUES, Cue

CONTEXT_REACH = 120
SENTENCE_END = re.compile(r"[.!?]\s|\n\n|。")
ANY_STEM = re.compile("|".join(cue.stem.pattern for cue in CUES))


class CuesByWord(dict[str, tuple[Cue, ...]]):
    """Words recur, so looking them up is many times faster than searching every turn for every stem."""

    def __missing__(self, word: str) -> tuple[Cue, ...]:
        cues = tuple(cue for cue in CUES if cue.stem.search(word)) if ANY_STEM.search(word) else ()
        if len(word) <= 60:
            if len(self) >= 100_000:
                self.clear()
            self[word] = cues
        return cues


CUES_BY_WORD = CuesByWord()


def sounds_like_a_warning(text: str) -> bool:
    return find_warning(text) is not None


def find_warning(text: str) -> int | None:
    """Where the first cue is."""
    # The dotted capital is the one letter that grows when lowered, which would shift positions.
    lowered = text.replace("İ", "i").lower()
    candidates = {
        cue for cues in filter(None, map(CUES_BY_WORD.__getitem__, lowered.split())) for cue in cues
    }
    return min((at for cue in candidates if (at := _locate(cue, lowered)) is not None), default=None)


def _locate(cue: Cue, text: str) -> int | None:
    for match in cue.stem.finditer(text):
        start = match.start()
        before = SENTENCE_END.split(text[max(0, start - CONTEXT_REACH) : start])[-1]
        after = SENTENCE_END.split(text[start : start + CONTEXT_REACH], maxsplit=1)[0]
        if cue.fits(before + after):
            return start
    return None
