"""The lenses that the panel debated, and whether an assistant really warned the team."""

from debate.hackathon.board import MOST_ANCHORS, Component, Lens
from debate.hackathon.grades import debated_scores
from debate.hackathon.rubric import INTEGRITY, EventRubric, LensRule
from debate.hackathon.subject import anchor, assistant_turn
from debate.hackathon.transcripts.warnings import sounds_like_a_warning
from debate.protocol.debate import Debate
from debate.protocol.evidence import Evidence
from debate.protocol.result import Result
from debate.protocol.snapshot import Snapshot
from debate.protocol.text import one_line
from debate.protocol.v1.scoring import MAJORITY

WARNING_CHECK = "assistant_warning"
MOST_BULLETS = 4


def debated_lens(
    rubric: EventRubric, rule: LensRule, result: Result, debate: Debate, snapshot: Snapshot
) -> Lens:
    own = [criterion for criterion in result.criteria if criterion.id in {c.id for c in rule.criteria}]
    scores = {criterion.id: criterion.score for criterion in own if criterion.score is not None}
    if not scores:
        answered = any(past.positions for past in debate.rounds)
        why = "No judge gave an anchor that could be verified" if answered else "No judge answered"
        return Lens(lens=rule.id, supported=False, warnings=[f"{why}, so this lens is left out."])
    evidence = [
        piece for item in scores for stand in debate.last.stands[item].values() for piece in stand.evidence
    ]
    several = len(rule.criteria) > 1
    return Lens(
        lens=rule.id,
        score=debated_scores(rubric, scores)[rule.id],
        vote=debated_scores(rubric, {c.id: c.vote for c in own if c.vote is not None}).get(rule.id),
        components=[Component(name=name, score=score) for name, score in scores.items()] * several,
        verdict=" ".join(
            f"{c.id.capitalize()}: " * several + one_line(c.reason, 500) for c in own if c.reason
        ),
        bullets=list({piece.place: one_line(piece.note, 300) for piece in evidence if piece.note}.values())[
            :MOST_BULLETS
        ],
        evidence=list(dict.fromkeys(anchor(piece, snapshot) for piece in evidence))[:MOST_ANCHORS],
        supported=True,
        unresolved=not all(criterion.resolved for criterion in own),
    )


def cited_warning(result: Result, debate: Debate, snapshot: Snapshot) -> Evidence | None:
    """An assistant's turn that the panel cites as a warning.

    Either a majority says that it is one, in whatever language, or it is cited for the integrity score, is
    worded like one, and no majority denies it. An embedded model's word is never enough.
    """
    stands = debate.last.stands
    answers = list(stands.get(WARNING_CHECK, {}).values())
    if ruling := debate.ruled.get(WARNING_CHECK):
        offered = ruling.evidence + [
            p for s in (*answers, *stands.get(INTEGRITY, {}).values()) for p in s.evidence
        ]
        return (
            next((piece for piece in offered if assistant_turn(piece, snapshot)), None)
            if ruling.value
            else None
        )
    if result.embedded or sum(not stand.value for stand in answers) >= MAJORITY:
        return None
    affirmed = [
        piece
        for stand in answers
        if stand.value and (piece := next((p for p in stand.evidence if assistant_turn(p, snapshot)), None))
    ]
    if len(affirmed) >= MAJORITY:
        return affirmed[0]
    cited = (piece for stand in stands.get(INTEGRITY, {}).values() for piece in stand.evidence)
    return next(
        (piece for piece in cited if sounds_like_a_warning(assistant_turn(piece, snapshot) or "")), None
    )
