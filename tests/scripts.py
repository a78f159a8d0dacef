"""The small project that most tests judge, and ways to script a panel on it."""

PATH = "src/api/users.ts"
SOURCE = """\
import { db } from "../db";

export async function findUser(id: string) {
  const sql = statements.userById;
  const rows = await db.query(sql, [id]);
  if (rows.length == 0) {
    return null;
  }
  return rows[0];
}
"""
SPEC = """\
name: api-review
criteria:
  - {id: security, weight: 40, description: Untrusted input cannot reach a query or a shell.}
  - {id: clarity, weight: 60, description: A newcomer can change it safely.}
"""
MODELS = {
    "openai": "openai/gpt-6.2-sol",
    "anthropic": "anthropic/claude-sonnet-5-5",
    "gemini": "gemini/gemini-3.8-flash",
    "ollama": "ollama_chat/coder",
}
DRAFT = {
    "criteria": [
        {"id": "security", "weight": 3, "description": "Only the owner reads a user.", "levels": []},
        {
            "id": "clarity",
            "weight": 1,
            "description": "Plain.",
            "levels": [{"score": 5, "description": "Very."}],
        },
    ],
    "checklist": [],
}
INVENTED = {"path": PATH, "line": 5, "quote": "sanitize(id)"}


def cite(line=5):
    return {"path": PATH, "line": line, "quote": SOURCE.split("\n")[line - 1].strip()}


def reply(evidence=None, reason="It reads well.", accepts=True, **scores):
    """The least that a judge may send."""
    assessments = [
        {"criterion": criterion, "evidence": [evidence or cite()], "reason": reason, "score": score}
        for criterion, score in scores.items()
    ]
    return {"assessments": assessments, "accepts": accepts}


def agreeing(request):
    return reply(security=4, clarity=4)


def with_meta_judge(request):
    return DRAFT if request.kind == "spec" else agreeing(request)


def by_round(*rounds):
    """Each argument is a round's security scores by seat. Every round cites a new line."""

    def script(request):
        line = (5, 3, 4, 6)[request.round]
        return reply(cite(line), security=rounds[request.round][request.seat - 1], clarity=4)

    return script


def first(*answers, seat=1, then=agreeing):
    """One seat gives these answers in turn, and afterwards follows the others."""
    waiting = list(answers)
    return lambda request: waiting.pop(0) if waiting and request.seat == seat else then(request)


def claim(title="The id is not checked", line=5, severity="major", criterion="security", **more):
    return {
        "title": title,
        "criterion": criterion,
        "severity": severity,
        "scenario": "Any caller reads any user.",
        "fix": "Compare it with the caller's.",
        "evidence": [cite(line)],
    } | more


def review(label, answer="confirm", severity="major", would_fix=80, **more):
    """A refutation comes with a true quote, unless `evidence` says otherwise."""
    return {
        "defect": label,
        "answer": answer,
        "same_as": None,
        "severity": severity,
        "would_fix": would_fix,
        "reason": "I traced it.",
        "evidence": [cite(4)] if answer == "refute" else [],
    } | more


def examining(claims, reviewing=lambda request, label: review(label), score=5, line=5):
    """`claims` is by seat. `reviewing` gives a judge's review of one claim, or None for silence."""

    def script(request):
        if not request.round:
            return reply(cite(line), security=score, clarity=score) | {
                "defects": claims.get(request.seat, [])
            }
        return {"reviews": list(filter(None, (reviewing(request, label) for label in request.labels)))}

    return script
