"""From the many stored copies of each session to one account of it."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from datetime import UTC, datetime
from typing import BinaryIO

from debate.hackathon.history.copies import SessionCopy, Stored
from debate.hackathon.history.model import AgentSession
from debate.hackathon.transcripts.reader import read_transcript
from debate.hackathon.transcripts.transcript import Transcript, Utterance
from debate.hackathon.transcripts.values import as_count, as_object, as_text, as_texts
from debate.protocol.text import one_line

NEVER = datetime.min.replace(tzinfo=UTC)
# Early versions of Entire filed unrelated conversations under one such id.
REUSED_ID = re.compile(r"\d{4}-\d\d-\d\d-")
PROMPT_SEPARATOR = "\n\n---\n\n"
MOST_FALLBACK_PROMPTS = 200
MOST_PROMPT_CHARACTERS = 1_000


def read_sessions(copies: list[SessionCopy], warnings: list[str]) -> list[AgentSession]:
    groups: dict[str, list[SessionCopy]] = {}
    for copy in sorted(copies, key=lambda copy: copy.created_at or NEVER, reverse=True):
        groups.setdefault(copy.session_id, []).append(copy)
    seen: set[str] = set()
    sessions: list[AgentSession] = []
    # Oldest first, so that records which recur under a second id stay with the first.
    for group in sorted(groups.values(), key=lambda group: group[-1].created_at or NEVER):
        transcripts, is_whole = _transcripts(group, seen)
        session = _session(group, transcripts, is_whole)
        is_repeat = any(t.repeated_records for t in transcripts) and not any(
            t.human_prompts or t.assistant_turns for t in transcripts
        )
        if is_repeat and sessions:
            sessions[-1].files_touched |= session.files_touched
            continue
        sessions.append(session)
        name = f"Session {one_line(session.id, 80)}"
        if not transcripts:
            warnings.append(
                f"{name}: its transcript is missing or in an unknown dialect, so its figures come from"
                " the checkpoints' metadata."
            )
        elif not is_whole:
            warnings.append(
                f"{name}: its newest transcript is missing or unreadable, so an older one was read."
            )
        if bad_lines := sum(transcript.bad_lines for transcript in transcripts):
            warnings.append(f"{name}: {bad_lines:,} of its transcript's lines could not be parsed.")
    return sorted(sessions, key=lambda session: (session.started_at or NEVER, session.id))


def _transcripts(newest_first: list[SessionCopy], seen: set[str]) -> tuple[list[Transcript], bool]:
    """The fewest transcripts that cover a session, oldest first, and whether the newest is among them."""
    found: list[Transcript] = []
    tried: set[str] = set()
    read: set[str] = set()
    for copy in newest_first:
        for stored in copy.transcripts:
            if stored.name in tried or (stored.is_share and copy.checkpoint in read):
                continue
            tried.add(stored.name)
            if transcript := _read(stored, seen):
                found.insert(0, transcript)
                read.add(copy.checkpoint)
                may_hide_more = REUSED_ID.match(copy.session_id) and transcript.dialect == "claude-code"
                if not stored.is_share and not may_hide_more:
                    return found, newest_first[0].checkpoint in read
                break
    return found, newest_first[0].checkpoint in read


def _read(stored: Stored, seen: set[str]) -> Transcript | None:
    if not stored.chunks:
        return None
    # A read that fails half-way must not mark records as seen, or the next copy would lose them.
    trial = set(seen)

    def chunks() -> Iterator[BinaryIO]:
        for open_chunk in stored.chunks:
            with open_chunk() as chunk:
                yield chunk

    try:
        transcript = read_transcript(chunks(), trial)
    except OSError:
        return None
    if transcript.dialect == "unknown":
        return None
    seen |= trial
    return transcript


def _session(newest_first: list[SessionCopy], transcripts: list[Transcript], is_whole: bool) -> AgentSession:
    agents = (as_text(copy.metadata.get("agent")) for copy in newest_first)
    dialect = transcripts[-1].dialect if transcripts else "unknown"
    agent = one_line(next((name for name in agents if name not in ("", "Agent")), dialect), 60)
    session = AgentSession(newest_first[0].session_id, agent, None, None, [])
    times = []
    for transcript in transcripts:
        times += [at for at in (transcript.started_at, transcript.ended_at) if at]
        session.utterances += transcript.utterances
        session.is_subagent |= transcript.is_subagent
        session.human_prompts += transcript.human_prompts
        session.active_minutes |= transcript.active_minutes
        session.models += [model for model in transcript.models if model not in session.models]
        session.tokens.update(asdict(transcript.tokens))
        session.tool_calls.update({str(kind): calls for kind, calls in transcript.tool_calls.items()})
        session.signals += [(signal.kind, signal.family, signal.line) for signal in transcript.signals]
    for copy in newest_first:
        session.files_touched.update(as_texts(copy.metadata.get("files_touched")))
    # A checkpoint's time is that of a commit, so it stands in only for what the transcript cannot tell.
    if not times or not is_whole:
        written = [copy.created_at for copy in newest_first if copy.created_at]
        times += written
        session.active_minutes.update(int(at.timestamp() // 60) for at in written)
    session.started_at, session.ended_at = min(times, default=None), max(times, default=None)
    if not transcripts:
        _add_listed_prompts(session, newest_first)
    once_each = list({copy.checkpoint: copy for copy in reversed(newest_first)}.values())
    steps = sum(as_count(copy.metadata.get("checkpoints_count")) or 1 for copy in once_each)
    session.turns = session.human_prompts if is_whole else max(session.human_prompts, steps)
    if not session.tokens.total():
        session.tokens = _listed_tokens(once_each)
    return session


def _add_listed_prompts(session: AgentSession, newest_first: list[SessionCopy]) -> None:
    """prompt.txt is a last resort: it may hold the whole session, or one checkpoint's share."""
    prompts: Counter[str] = Counter()
    for copy in reversed(newest_first):
        listed = copy.prompts().decode(errors="replace").split(PROMPT_SEPARATOR)
        prompts |= Counter(prompt.strip()[:MOST_PROMPT_CHARACTERS] for prompt in listed if prompt.strip())
    session.human_prompts = prompts.total()
    utterances = [Utterance("human", prompt, None, line) for line, prompt in enumerate(prompts, 1)]
    session.utterances = utterances[-MOST_FALLBACK_PROMPTS:]


def _listed_tokens(oldest_first: list[SessionCopy]) -> Counter[str]:
    tokens: Counter[str] = Counter()
    for copy in oldest_first:
        usage = as_object(copy.metadata.get("token_usage"))
        # Counted from the transcript's beginning, the figure is a running total.
        if usage and not any(
            map(copy.metadata.get, ("checkpoint_transcript_start", "transcript_lines_at_start"))
        ):
            tokens.clear()
        for kind in ("input", "output", "cache_read", "cache_creation"):
            tokens[kind] += as_count(usage.get(f"{kind}_tokens"))
    return tokens
