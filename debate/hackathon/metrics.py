"""entire-judge's deterministic figures, counted from whole sessions."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime
from itertools import pairwise

from debate.hackathon.board import MOST_ANCHORS, Deterministic
from debate.hackathon.history.model import AgentSession, Commit, History

# A longer silence is a break; a shorter one is reading, thinking or trying the result.
LONGEST_PAUSE_MINUTES = 15
# A session that reaches none of these is trivial.
LEAST_TURNS, LEAST_MINUTES, LEAST_EDITS = 3, 5, 3


def minutes_at_work(active: Iterable[int], longest_pause: int = LONGEST_PAUSE_MINUTES) -> int:
    gaps = (later - earlier for earlier, later in pairwise(sorted(set(active))))
    return sum(gap for gap in gaps if gap <= longest_pause)


def time_on_task(sessions: Iterable[AgentSession]) -> int:
    """Sessions that run side by side count once."""
    return minutes_at_work(minute for session in sessions for minute in session.active_minutes)


def is_substantial(session: AgentSession) -> bool:
    return not session.is_subagent and (
        session.turns >= LEAST_TURNS
        or session.tool_calls["edit"] >= LEAST_EDITS
        or time_on_task([session]) >= LEAST_MINUTES
    )


def files_touched(sessions: Iterable[AgentSession]) -> set[str]:
    return {path for session in sessions for path in session.files_touched}


def commit_class(commit: Commit, first_session_at: datetime | None) -> str:
    if not first_session_at:
        return "no_session_history"
    if commit.at < first_session_at:
        return "pre_session"
    return "covered" if commit.checkpoints else "missing_session"


def metrics_of(history: History, category: str, reason: str) -> Deterministic:
    sessions = history.sessions
    led = [session for session in sessions if not session.is_subagent]
    first = min((session.started_at for session in sessions if session.started_at), default=None)
    classes = Counter(commit_class(commit, first) for commit in history.commits)
    first_commit = min((commit.at for commit in history.commits), default=None)
    lead = (first - first_commit).total_seconds() / 60 if first and first_commit else None
    tokens: Counter[str] = sum((session.tokens for session in sessions), Counter())
    agents = Counter(sorted(session.agent for session in led))
    signals = [(session.id, *signal) for session in sessions for signal in session.signals]
    kinds = Counter(kind for _, kind, _, _ in signals)
    signal_sessions = sum(bool(session.signals) and is_substantial(session) for session in sessions)
    anchors = dict.fromkeys(f"{session}:L{line}" for session, _, _, line in signals)
    return Deterministic(
        timeline_category=category,
        timeline_reason=reason,
        sessions=len(led),
        human_prompts=sum(session.human_prompts for session in led),
        turns=sum(session.turns for session in led),
        files_touched=len(files_touched(sessions)),
        facts=len(history.facts),
        exported_checkpoints=len(history.checkpoints),
        input_tokens=tokens["input"],
        output_tokens=tokens["output"],
        cache_read_tokens=tokens["cache_read"],
        cache_creation_tokens=tokens["cache_creation"],
        total_commits=len(history.commits),
        pre_session_commits=classes["pre_session"],
        covered_commits=classes["covered"],
        missing_session_commits=classes["missing_session"],
        no_session_history_commits=classes["no_session_history"],
        merge_commits=sum(commit.is_merge for commit in history.commits),
        oldest_session_at=first,
        first_session_at=first,
        last_session_at=max((session.ended_at for session in sessions if session.ended_at), default=None),
        time_on_task_minutes=time_on_task(sessions),
        first_commit_at=first_commit,
        first_commit_to_first_session_minutes=lead,
        first_commit_before_first_session=lead is not None and lead > 0,
        agent_histogram=dict(agents),
        primary_agent=max(agents, key=agents.__getitem__, default=""),
        semantic_symbols=history.semantic_totals.symbols,
        semantic_relations=history.semantic_totals.relations,
        semantic_files=history.semantic_totals.files,
        semantic_capabilities=list(history.semantic_totals.capabilities),
        entire_skill_invocations=kinds["skill"],
        entire_cli_invocations=kinds["cli"],
        entire_mcp_invocations=kinds["mcp"],
        entire_signal_sessions=max(signal_sessions, 1) if signals else 0,
        distinct_entire_capabilities=len({family for _, _, family, _ in signals}),
        entire_signal_histogram=dict(Counter(f"{kind}:{family}" for _, kind, family, _ in signals)),
        entire_signal_evidence=list(anchors)[:MOST_ANCHORS],
    )
