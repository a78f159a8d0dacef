"""A submission's history as documents, so that its anchors are checked as any quote is."""

import re
from datetime import UTC, datetime

from debate.hackathon.history.model import History
from debate.hackathon.transcripts.sample import spread
from debate.hackathon.transcripts.transcript import Utterance
from debate.hackathon.transcripts.warnings import sounds_like_a_warning
from debate.protocol.evidence import Evidence, squeeze
from debate.protocol.snapshot import Snapshot
from debate.protocol.text import one_line
from debate.subject.screening import mask

SESSIONS = "(sessions)/"
COMMITS = "(history)/commits.txt"
FACTS = "(history)/facts.txt"
MOST_PROMPTS = 120
MOST_WARNINGS = 20
MOST_OTHER_REPLIES = 20
MOST_LINES = 150
LONGEST_PROMPT = 500
LONGEST_REPLY = 300
# The role comes from the start of the line, where no text of the team's can stand.
TURN = re.compile(r"\[(?P<at>[^\]]*)\] (?P<role>HUMAN|ASSISTANT): ")


def history_documents(history: History) -> dict[str, str]:
    documents = {}
    chosen = _telling(history)
    for number, session in enumerate(history.sessions):
        lines = [_line(said) for at, said in enumerate(session.utterances) if (number, at) in chosen]
        name = re.sub(r"[^\w.-]", "_", session.id)[:80]
        if lines:
            documents[f"{SESSIONS}{name}.log"] = "\n".join(lines)
    commits = [
        f"{c.sha[:12]} {_time(c.at)} {one_line(c.subject, 160)}" for c in spread(history.commits, MOST_LINES)
    ]
    facts = [one_line(mask(fact), 600) for fact in spread(history.facts, MOST_LINES // 3) + history.semantic]
    return documents | {
        path: "\n".join(lines) for path, lines in ((COMMITS, commits), (FACTS, facts)) if lines
    }


def assistant_turn(piece: Evidence, snapshot: Snapshot) -> str | None:
    """The assistant's words, if that is where the whole quote stands."""
    line = _cited_line(piece, snapshot)
    turn = TURN.match(line) if piece.path.startswith(SESSIONS) else None
    within = squeeze(piece.quote) in squeeze(line)
    return line[turn.end() :] if turn and turn["role"] == "ASSISTANT" and within else None


def anchor(piece: Evidence, snapshot: Snapshot) -> str:
    """A session and a time, a commit, or a file and a line; then the quote."""
    line, place = _cited_line(piece, snapshot), piece.place
    if piece.path.startswith(SESSIONS) and (turn := TURN.match(line)):
        place = f"{piece.path.removeprefix(SESSIONS).removesuffix('.log')} {turn['at']}".strip()
    elif piece.path == COMMITS:
        place = line.partition(" ")[0]
    return f'{place} "{one_line(piece.quote, 200)}"'


def _cited_line(piece: Evidence, snapshot: Snapshot) -> str:
    document = snapshot.by_path.get(piece.path)
    return document.lines[piece.line - 1] if document else ""


def _telling(history: History) -> set[tuple[int, int]]:
    """By session and position: a sample of each side's turns, and warnings with the turns around them."""
    turns = [
        ((n, at), said)
        for n, session in enumerate(history.sessions)
        for at, said in enumerate(session.utterances)
    ]
    prompts = [place for place, said in turns if said.role == "human"]
    replies = [place for place, said in turns if said.role == "assistant"]
    warnings = [
        place for place, said in turns if said.role == "assistant" and sounds_like_a_warning(said.text)
    ]
    around = {(n, at + step) for n, at in spread(warnings, MOST_WARNINGS) for step in (-1, 0, 1, 2)}
    return {*spread(prompts, MOST_PROMPTS), *spread(replies, MOST_OTHER_REPLIES), *around}


def _line(said: Utterance) -> str:
    longest = (
        LONGEST_PROMPT
        if said.role == "human"
        else None
        if sounds_like_a_warning(said.text)
        else LONGEST_REPLY
    )
    # Masked before it is cut, since half a key no longer looks like one.
    return f"[{_time(said.at)}] {said.role.upper()}: {one_line(mask(said.text), longest)}"


def _time(at: datetime | None) -> str:
    return f"{at.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}" if at else ""
