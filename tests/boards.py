"""Invented boards."""

from debate.hackathon.board import DISCLAIMER, FAIRNESS_NOTES, Board, Deterministic

HOSTILE = "=1+1 [bold]x[/nope] [@click=app.quit]y \x1b[2J <script>z</script> | ``` é漢"
RUN = {"agent": "panel", "prompt_fingerprint": "0" * 16, "llm_status": "ok"}
COMMON = {
    "schema_version": 1,
    "advisory": True,
    "disclaimer": DISCLAIMER,
    "generated_at": "2026-03-01T18:00:00Z",
    "run": RUN,
}
ADDED_KEYS = {"format", "built", "findings", "debate", "vote", "unresolved", "standing"}
ADDED_KEYS |= {"provisional", "caveats", "close_calls"}
PROJECTS = ["tide-tables", "pantry", "bus-stop-radar", "seed-swap", "lecture-notes-search", "rota"]


def lens(name, score, words, **more):
    said = {"verdict": f"Verdict: {words}", "bullets": [words], "evidence": [f"app.py:12 {words}"]}
    return {"lens": name, "score": score, "supported": True} | said | more


def argument(words):
    cited = [{"path": "app.py", "line": 12, "quote": words, "verified": True}]
    case = {"reason": words, "evidence": cited}
    remark = {"criterion": "execution", "path": "app.py", "quote": words, "note": words, "seats": [1, 2]}
    move = {"round": 1, "seat": 1, "item": "execution", "before": 2, "after": 3, "accepted": True}
    dispute = {
        "item": "execution",
        "cause": "The judges read different files.",
        "resolved": False,
        "outcome": "unresolved",
        "history": [[2, 4.5, None], [3, 4.5, 4]],
        "moves": [move | case],
        "stands": [{"seat": 2, "value": 4.5} | case],
        "objections": [],
    }
    return {
        "run": "run-1",
        "standing": "unresolved after 1 round",
        "disputes": [dispute],
        "rulings": [{"item": "idea", "value": 4, "by": "jury", "at": COMMON["generated_at"]} | case],
        "strengths": [remark | {"line": 40}],
        "weaknesses": [remark | {"line": 12}],
    }


def report(name, score, words="The importer retries forever; give it a limit.", flagged=False):
    zeros = {key: 0 for key, field in Deterministic.model_fields.items() if field.is_required()}
    timeline = {"timeline_category": "clean_start", "timeline_reason": "Every session began after the start."}
    parts = [{"name": part, "score": score} for part in ("idea", "plan", "execution")]
    return COMMON | {
        "kind": "entire_judge_submission",
        "format": 1,
        "submission_id": name,
        "repo_dir": "repo",
        "brain_path": "",
        "deterministic": zeros | timeline | {"sessions": 3, "human_prompts": 41, "total_commits": 12},
        "grade_process": score,
        "grade_solution": score,
        "composite": score,
        "integrity_flag": flagged,
        "integrity_reason": words if flagged else "",
        "summary": words,
        "lenses": [
            lens("authenticity", 4.5, words),
            lens("prompting_skill", 3.25, words, supported=False),
            lens("effort_consistency", 3, words),
            lens("cli_awareness", 0, words),
            lens("integrity", 1.5 if flagged else 5, words),
            lens("idea_plan_execution", score, words, components=parts, vote=3, unresolved=True),
            lens("agent_leverage", None, words),
        ],
        "built": ["A Python web service in 14 files"],
        "findings": [f"db.py:7 {words}"],
        "debate": argument(words),
    }


def board(teams=4, names=None, **wording):
    """The second and third teams share a place, the second is flagged, and one more is excluded."""
    names = names or [f"gh/team{at}/{PROJECTS[at % len(PROJECTS)]}" for at in range(teams)]
    rows = []
    for at, name in enumerate(names):
        rank = 2 if at == 2 else at + 1
        score = 4.7 - 4 * rank / len(names)
        standing = {"place": rank, "label": name, "total": score, "vote": score - 0.1, "place_by_vote": rank}
        standing |= {"low": score - 0.2, "high": score, "best": rank, "worst": rank + 2 * (rank == 2)}
        row = {"rank": rank, "submission_id": name, "brain_path": "", "composite": score}
        rows.append(row | {"standing": standing, "report": report(name, score, flagged=at == 1, **wording)})
    early = {"submission_id": "gh/early/bird", "brain_path": "", "reason": "predates_event"}
    calls = [{"upper": names[1], "lower": names[2], "gap": 0, "outcome": "tie"}] if len(names) > 2 else []
    return empty_board(
        format=1,
        submissions=rows,
        excluded=[early | {"report": report("gh/early/bird", 1.5, **wording)}],
        provisional=True,
        caveats=[f"An open dispute could move {names[-1]}."],
        close_calls=calls,
        warnings=["One clone lacks some blobs."],
        fairness_notes=FAIRNESS_NOTES,
    )


def empty_board(**keys):
    return Board.model_validate(COMMON | {"kind": "entire_judge_ranking", "submissions": None} | keys)


def hostile_board():
    return board(names=[f"{HOSTILE} team", "[/]", "@x"], words=HOSTILE)


def foreign_board():
    """As entire-judge would have saved it."""

    def stripped(data):
        if isinstance(data, dict):
            return {key: stripped(value) for key, value in data.items() if key not in ADDED_KEYS}
        return [stripped(item) for item in data] if isinstance(data, list) else data

    return Board.model_validate(stripped(board().model_dump(mode="json")))
