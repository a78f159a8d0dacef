"""Properties of the rules, over debates in which judges say anything at all."""

from datetime import UTC, datetime

from hypothesis import given
from hypothesis import strategies as st

from debate.protocol.debate import replay
from debate.protocol.evidence import Citation, Evidence, check
from debate.protocol.position import Answer, Assessment, Objection, Position
from debate.protocol.request import StoredRequest
from debate.protocol.snapshot import Document, Snapshot
from debate.protocol.spec import Spec
from debate.protocol.v1.disputes import next_turns
from debate.protocol.v1.verdict import conclude

CRITERIA = ("a", "b", "c")
REQUEST = StoredRequest(
    subject="s",
    task="",
    seats=[],
    rounds=3,
    run="r",
    fingerprint="f",
    created_at=datetime.now(UTC),
    snapshot_digest="",
)

specs = st.lists(st.integers(1, 9), min_size=3, max_size=3).map(
    lambda weights: Spec(
        name="test",
        criteria=[
            {"id": id, "weight": w, "description": id} for id, w in zip(CRITERIA, weights, strict=True)
        ],
        checklist=[{"id": "must", "question": "?", "criterion": "a", "importance": "essential"}],
    )
)
evidence = st.builds(
    lambda line, luck: [Evidence(path="f", line=line, quote="text", verified=luck > 0)],
    st.integers(1, 30),
    st.sampled_from([1, 1, 1, 1, 1, 1, 1, 0]),
)
scores = st.sampled_from([3, 4, 3, 4, 3.5, 1, 2, 5])


@st.composite
def debates(draw):
    """A spec and the positions of a debate played to its end."""
    spec, positions = draw(specs), []
    while turns := next_turns(replay(spec, positions), 3):
        assert len(positions) < 12, "a debate must end"
        for turn in turns:
            objects = draw(st.integers(0, 9)) == 9
            positions.append(
                Position(
                    **dict(turn),
                    assessments=[
                        Assessment(criterion=id, evidence=draw(evidence), reason="", score=draw(scores))
                        for id in CRITERIA
                    ],
                    checks=[
                        Answer(
                            check="must",
                            evidence=draw(evidence),
                            reason="",
                            answer=draw(st.integers(0, 5)) < 5,
                        )
                    ],
                    objections=[Objection(item=turn.items[0], reason="")] * objects,
                )
            )
    return spec, positions


def result_of(spec, positions):
    return conclude(REQUEST, Snapshot(documents=[]), replay(spec, positions))


@given(debates())
def test_every_debate_ends_within_three_rounds(debate):
    result = result_of(*debate)

    assert result.rounds <= 3
    assert result.status != "incomplete"


@given(debates(), st.permutations([1, 2, 3]))
def test_the_order_of_seats_never_changes_a_result(debate, order):
    spec, positions = debate
    reseated = [position.model_copy(update={"seat": order[position.seat - 1]}) for position in positions]

    def essence(result):
        criteria = [(c.score, c.vote, c.resolved) for c in result.criteria]
        disputes = [(d.item, d.outcome) for d in result.disputes]
        return result.status, result.verdict, result.score, result.vote, result.rounds, criteria, disputes

    assert essence(result_of(spec, reseated)) == essence(result_of(spec, positions))
    for count in range(3, len(positions) + 1, 3):
        assert next_turns(replay(spec, reseated[:count]), 3) == next_turns(replay(spec, positions[:count]), 3)


@given(debates())
def test_consensus_means_three_close_scores_and_close_totals(debate):
    result = result_of(*debate)

    if result.status == "consensus":
        assert all(None not in c.scores and max(c.scores) - min(c.scores) <= 1 for c in result.criteria)
        totals = [sum(c.weight * c.scores[seat] for c in result.criteria) for seat in range(3)]
        assert max(totals) - min(totals) <= 0.501
    else:
        assert result.verdict == "needs_human"


@given(debates())
def test_a_score_changes_only_when_open_and_with_verified_evidence(debate):
    spec, positions = debate
    state = replay(spec, positions)

    for position in positions[3:]:
        for given_score in position.assessments:
            item, seat = given_score.criterion, position.seat - 1
            counts = item in position.items and given_score.evidence[0].verified
            before, after = (
                state.values(item, position.round - 1)[seat],
                state.values(item, position.round)[seat],
            )
            assert after == (given_score.score if counts else before)


lines = st.lists(st.text("ab =(){}\t", max_size=12), min_size=1, max_size=8)


@given(lines, st.data())
def test_a_true_quote_is_found_from_any_line_and_however_it_is_spaced(others, data):
    at = data.draw(st.integers(0, len(others)))
    document = Document(path="f", text="\n".join([*others[:at], "  if (x == 1) go()", *others[at:]]) + "\n")
    claimed = data.draw(st.integers(1, len(document.lines)))

    found = check(Citation(path="./f", line=claimed, quote="if(x ==  1)\tgo()"), {"f": document})

    assert (found.verified, found.path, found.line, bool(found.remark)) == (
        True,
        "f",
        at + 1,
        claimed != at + 1,
    )


@given(lines, st.text("ab =(){}", max_size=8))
def test_a_verified_quote_really_starts_on_its_line(rows, quote):
    document = Document(path="f", text="\n".join(rows))

    found = check(Citation(path="f", line=1, quote=quote), {"f": document})

    if found.verified:
        rest = "".join("".join(rows[found.line - 1 :]).split())
        assert 0 <= rest.find("".join(quote.split())) < len("".join(rows[found.line - 1].split()))
