"""The rules of protocol 2, with no files: properties over any debate, and tables of cases."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from debate.protocol.debate import replay
from debate.protocol.defect import DEFECT_SEVERITIES, Claim, Review
from debate.protocol.evidence import Evidence
from debate.protocol.position import SEATS, Answer, Assessment, Position
from debate.protocol.request import Seat, StoredRequest
from debate.protocol.rules import PROTOCOLS
from debate.protocol.snapshot import Document, Finding, Snapshot
from debate.protocol.spec import Spec

RULES = PROTOCOLS[2]
LINES = [f"step_{number}(value)" for number in range(1, 31)]
CRITERIA = [{"id": name, "weight": 1, "description": name, "facts": [name]} for name in ("security", "tests")]
SPEC = Spec(name="test", criteria=CRITERIA)
FINDING = Finding(path="f", line=9, category="security", severity="high", message="A shell.", rule="shell")
INVENTED = Evidence(path="f", line=1, quote="invented", verified=False)
GRAVE = ("critical", "major")


@dataclass(frozen=True)
class Game:
    spec: Spec = SPEC
    rounds: int = 3
    findings: tuple = ()
    model: str = "strong"
    positions: tuple = ()

    @property
    def state(self):
        request = StoredRequest(
            protocol=2,
            subject="s",
            task="",
            seats=[Seat(number=seat, model=self.model, stance="user") for seat in SEATS],
            rounds=self.rounds,
            run="r",
            fingerprint="f",
            created_at=datetime(2026, 1, 1, tzinfo=UTC),
            snapshot_digest="",
        )
        snapshot = Snapshot(documents=[Document(path="f", text="\n".join(LINES))], findings=self.findings)
        return request, snapshot, replay(RULES.with_leads(request, snapshot, self.spec), self.positions)

    @property
    def owed(self):
        return RULES.next_turns(*self.state)

    @property
    def result(self):
        return RULES.conclude(*self.state, ())

    def played(self, take):
        """To its end. `take` gives the position for a turn."""
        game = self
        while turns := game.owed:
            assert turns[0].round <= self.rounds, "a debate must end within its rounds"
            game = replace(game, positions=(*game.positions, *map(take, turns)))
        return game

    def edited(self, edit):
        return replace(self, positions=tuple(map(edit, self.positions)))

    def after(self, number):
        return replace(self, positions=tuple(each for each in self.positions if each.round <= number))


def quote(line=1):
    return Evidence(path="f", line=line, quote=LINES[line - 1], verified=True)


def claim(seat, line=5, severity="major", criterion="security", title="It breaks"):
    described = {"title": title, "criterion": criterion, "severity": severity, "evidence": [quote(line)]}
    return Claim(**described, path="f", line=line, code=LINES[line - 1], seat=seat)


def scoring(turn, score):
    items = [item for item in turn.items if item in SPEC.shares]
    return [Assessment(criterion=item, evidence=[quote()], reason="", score=score(item)) for item in items]


def outcome(game):
    result = game.result
    defects = [
        (d.id, d.title, d.place, d.criterion, d.status, d.severity, d.would_fix, d.cap)
        for d in result.defects
    ]
    scores = [criterion.score for criterion in result.criteria]
    return defects, scores, result.score, result.lowest, result.highest, result.status, result.verdict


def course(game):
    """What each round led to."""
    owed = (game.after(number).owed for number in range(game.result.rounds + 1))
    return [[(turn.round, turn.items, turn.examine) for turn in turns] for turns in owed]


@st.composite
def games(draw):
    """A debate in which judges say anything at all."""
    chance = draw(st.randoms(use_true_random=True))
    pick = chance.choice

    def cited():
        return pick([[], [INVENTED], *[[quote(chance.randint(1, 30))]] * 4])

    def any_claim(seat):
        criterion, title = pick(["security", "tests", None]), pick(["It breaks", "It leaks", "It hangs"])
        return claim(seat, pick([5, 6, 9]), pick(DEFECT_SEVERITIES), criterion, title)

    def any_review(turn, label):
        return Review(
            round=turn.round,
            seat=turn.seat,
            defect=label,
            answer=pick(["confirm", "confirm", "refute", "refute", "unsure"]),
            same_as=pick([None, None, None, turn.examine[0], pick(turn.examine)]),
            severity=pick([None, *DEFECT_SEVERITIES]),
            would_fix=pick([None, 10, 55, 90]),
            evidence=cited(),
        )

    def take(turn):
        return Position(
            **dict(turn),
            assessments=scoring(turn, lambda _: pick([5] * 12 + [4, 4, 2])),
            checks=[Answer(check="lead:1", evidence=cited(), reason="", answer=pick([True, False, None]))],
            claims=[] if turn.round else [any_claim(turn.seat) for _ in range(chance.randint(0, 3))],
            reviews=[any_review(turn, label) for label in turn.examine if chance.random() < 0.9],
        )

    return Game(rounds=pick([0, 1, 2, 3, 3, 3]), findings=pick([(), (FINDING,)])).played(take)


quickly = settings(max_examples=60)


@quickly
@given(games(), st.permutations(SEATS))
def test_the_order_of_seats_claims_and_reviews_changes_nothing(game, order):
    def reseated(position):
        seat = {"seat": order[position.seat - 1]}
        claims, reviews = (
            [each.model_copy(update=seat) for each in reversed(said)]
            for said in (position.claims, position.reviews)
        )
        return position.model_copy(update=seat | {"claims": claims, "reviews": reviews})

    other = game.edited(reseated)

    assert (outcome(other), course(other)) == (outcome(game), course(game))


@quickly
@given(games())
def test_no_unverified_citation_changes_anything(game):
    def padded(position):
        claims, reviews, checks = (
            [each.model_copy(update={"evidence": [INVENTED, *each.evidence]}) for each in said]
            for said in (position.claims, position.reviews, position.checks)
        )
        claims.append(Claim(title="A hole", criterion="security", severity="critical", evidence=[INVENTED]))
        silent_on = set(position.examine) - {review.defect for review in reviews}
        # A review of a finding stands in for the answer to its lead.
        for label in () if game.findings else silent_on:
            where = {"round": position.round, "seat": position.seat, "defect": label}
            reviews.append(Review(**where, answer="refute", severity="nit", would_fix=0, evidence=[INVENTED]))
        return position.model_copy(update={"claims": claims, "reviews": reviews, "checks": checks})

    other = game.edited(padded)

    assert (outcome(other), course(other)) == (outcome(game), course(game))


@quickly
@given(games())
def test_no_round_erases_or_changes_a_defect_that_it_did_not_reopen(game):
    def meddling(position):
        labels = {claim.label for defect in game.result.defects for claim in defect.claims}
        where = {"round": position.round, "seat": position.seat}
        stray = [
            Review(**where, defect=label, answer="refute", same_as="D1", evidence=[quote()])
            for label in sorted(labels - set(position.examine))
        ]
        return position.model_copy(update={"reviews": [*position.reviews, *stray]})

    meddled = game.edited(meddling)

    for number in range(2, game.result.rounds + 1):
        reopened = game.after(number - 1).owed[0].examine
        now = {defect.id: defect for defect in meddled.after(number).result.defects}
        before = game.after(number - 1).result.defects
        assert now.keys() == {defect.id for defect in before}
        assert all(now[d.id] == d for d in before if d.claims[0].label not in reopened)


@quickly
@given(games())
def test_every_debate_ends_with_each_claim_in_one_defect(game):
    result = game.result

    made = sum(len(position.claims) for position in game.positions) + len(game.findings)
    assert sum(len(defect.claims) for defect in result.defects) == made
    assert len({defect.id for defect in result.defects}) == len(result.defects)
    assert result.rounds <= game.rounds
    assert result.lowest <= result.score <= result.highest


@quickly
@given(games())
def test_nothing_passes_with_a_grave_defect_standing(game):
    result = game.result

    scores = {criterion.id: criterion.score for criterion in result.criteria}
    for defect in result.defects:
        if defect.severity in GRAVE and defect.status != "refuted":
            assert result.verdict != "pass"
        if defect.severity in GRAVE and defect.status == "confirmed":
            assert scores.get(defect.criterion, 0) <= {"critical": 2, "major": 3}[defect.severity]
        if (defect.severity, defect.status) == ("critical", "confirmed"):
            assert result.verdict == "fail"


def debated(*answers, claims=None, scores=None, leads=(None,) * 3, **terms):
    """Each seat's answer to every claim, such as "confirm minor 80", in every round.

    "doubt" is a refutation with an invented quote, and "" is silence. `scores` are for security.
    """
    game = Game(**terms)
    top = game.spec.scale.max

    def review(turn, label):
        word, severity, chance = [*answers[turn.seat - 1].split(), None, None][:3]
        return Review(
            round=turn.round,
            seat=turn.seat,
            defect=label,
            answer="refute" if word == "doubt" else word,
            severity=severity,
            would_fix=chance,
            evidence=[INVENTED if word == "doubt" else quote()],
        )

    def take(turn):
        own = [each for each in ([claim(1)] if claims is None else claims) if each.seat == turn.seat]
        lead = Answer(check="lead:1", evidence=[quote()], reason="", answer=leads[turn.seat - 1])
        return Position(
            **dict(turn),
            assessments=scoring(
                turn, lambda item: scores[turn.seat - 1] if scores and item == "security" else top
            ),
            checks=[] if turn.round else [lead],
            claims=[] if turn.round else own,
            reviews=[review(turn, label) for label in turn.examine if answers[turn.seat - 1]],
        )

    return game.played(take)


@pytest.mark.parametrize(
    ("answers", "status", "verdict"),
    [
        (("confirm", "confirm", "refute"), "confirmed", "needs_revision"),
        (("confirm", "confirm", ""), "confirmed", "needs_revision"),
        (("confirm", "refute", "refute"), "refuted", "pass"),
        (("confirm", "refute", "unsure"), "contested", "needs_human"),
        (("confirm", "refute", "doubt"), "contested", "needs_human"),
        (("doubt", "doubt", "doubt"), "contested", "needs_human"),
        (("confirm", "", ""), "contested", "needs_human"),
        (("", "", ""), "contested", "needs_human"),
        (("confirm minor", "refute minor", "unsure minor"), "contested", "pass"),
    ],
)
def test_two_judges_decide(answers, status, verdict):
    result = debated(*answers).result

    assert ([defect.status for defect in result.defects], result.verdict) == ([status], verdict)


@pytest.mark.parametrize(
    ("answers", "severity", "chance"),
    [
        (("confirm critical 100", "confirm major 20", "confirm nit 0"), "major", 20),
        (("confirm critical 90", "confirm minor 80", "confirm minor 5"), "minor", 80),
        (("confirm critical 90", "confirm major 50", ""), "major", 70),
        (("confirm major 90", "confirm major 50", "doubt nit 0"), "major", 70),
        (("confirm", "confirm", "confirm"), "major", None),
    ],
)
def test_severity_and_chance_are_medians(answers, severity, chance):
    [defect] = debated(*answers).result.defects

    assert (defect.severity, defect.would_fix) == (severity, chance)


@pytest.mark.parametrize(
    ("answers", "rounds"),
    [
        (("confirm", "confirm", "confirm"), 1),
        (("refute", "refute", "refute"), 1),
        (("confirm minor", "refute minor", "unsure nit"), 1),
        (("confirm", "refute", "unsure"), 2),
        (("confirm", "confirm", "refute"), 2),
        (("confirm critical", "refute minor", "refute minor"), 2),
        (("confirm major", "confirm minor", "confirm minor"), 2),
    ],
)
def test_only_a_split_on_what_may_be_major_is_reopened_and_only_while_it_brings_news(answers, rounds):
    assert debated(*answers).result.rounds == rounds


@pytest.mark.parametrize(
    ("scale", "severity", "cap"),
    [("0-10", "critical", 4), ("0-10", "major", 6), ("0-100", "major", 60), ("3-5", "critical", 3)],
)
def test_caps_stretch_with_the_scale(scale, severity, cap):
    spec = Spec(name="test", criteria=CRITERIA, scale=scale)

    result = debated(*[f"confirm {severity}"] * 3, spec=spec).result

    assert [criterion.score for criterion in result.criteria] == [cap, spec.scale.max]


def test_a_cap_never_raises_a_score():
    assert debated(*["confirm"] * 3, scores=(1, 1, 1)).result.criteria[0].score == 1


@pytest.mark.parametrize(
    ("answer", "scores", "verdict"),
    [
        ("refute", (3, 5, 5), "pass"),
        ("refute", (1, 5, 5), "needs_human"),
        ("confirm", (1, 5, 5), "needs_revision"),
        ("confirm critical", (1, 5, 5), "fail"),
        ("unsure", (2, 2, 2), "needs_revision"),
        ("unsure", (3, 5, 5), "needs_human"),
    ],
)
def test_a_person_is_asked_only_when_what_is_open_could_change_the_outcome(answer, scores, verdict):
    assert debated(*[answer] * 3, scores=scores).result.verdict == verdict


@pytest.mark.parametrize(
    ("terms", "leads", "status", "security"),
    [
        ({}, (None, None, None), "contested", 5),
        ({}, (True, True, None), "confirmed", 3),
        ({}, (False, False, True), "refuted", 5),
        ({"rounds": 0}, (None, None, None), "contested", 2),
        ({"rounds": 0}, (True, True, True), "confirmed", 2),
        ({"rounds": 0}, (False, False, None), "refuted", 5),
        ({"model": "local/small"}, (None, None, None), "contested", 2),
    ],
)
def test_a_high_finding_caps_at_two_only_if_the_panel_cannot_examine_it(terms, leads, status, security):
    result = debated("", "", "", claims=[], findings=(FINDING,), leads=leads, **terms).result

    assert ([defect.status for defect in result.defects], result.criteria[0].score) == ([status], security)
    assert result.leads[0].dismissed == (status == "refuted")


def test_an_unexamined_finding_that_protocol_1_would_not_cap_for_caps_nothing():
    finding = FINDING.model_copy(update={"category": "tests"})

    result = debated(claims=[], findings=(finding,), rounds=0).result

    assert (result.score, result.verdict) == (5, "needs_human")


def test_until_its_debate_is_over_an_entry_may_yet_be_rid_of_a_cap():
    game = debated(*["refute"] * 3, claims=[], findings=(FINDING,), leads=(True, True, True))
    opening = game.after(0).result

    low, high = RULES.reach(opening.criteria[0], opening, True)

    assert low <= opening.criteria[0].score < game.result.criteria[0].score <= high
