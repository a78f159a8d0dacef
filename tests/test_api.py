"""Ruling and auditing from Python."""

import pytest

import debate
from tests.contests import CONTESTED
from tests.scripts import by_round, reply


@pytest.fixture
def contested(evaluate, provider):
    provider.script = by_round(*[(1, 5, 5)] * 4)
    return evaluate().json["run"]


def test_arbitrate_lists_what_is_contested_and_then_rules_on_it(contested):
    assert [each.item for each in debate.arbitrate(contested).contested] == ["security"]

    result = debate.arbitrate(contested, criterion="security", score=2, reason="It is unsafe.", by="lead")

    assert (result.status, result.score, result.rulings[0].by) == ("ruled", 3.2, "lead")
    assert debate.arbitrate().contested == []


def test_an_arbiter_rules_from_python(contested, provider):
    provider.script = lambda request: reply(security=3)

    result = debate.arbitrate(arbiter="openai/gpt-6.2-sol", api_base=provider.url)

    assert [(ruling.value, ruling.by_model) for ruling in result.rulings] == [(3, True)]


def test_a_ruling_from_python_changes_a_ranking(compare):
    compare(CONTESTED)

    ranking = debate.arbitrate(entry="team-a", criterion="security", score=1, reason="It is unsafe.")

    assert ranking.winner == "team-b"


@pytest.mark.parametrize("given", [{"score": 2}, {"criterion": "security", "score": 9, "reason": "Why not."}])
def test_a_faulty_ruling_raises_and_stores_nothing(contested, given):
    with pytest.raises(debate.InputError):
        debate.arbitrate(**given)

    assert debate.arbitrate().rulings == []


def test_audit_explains_and_verifies(contested, project):
    explained = debate.audit(contested, judge=1)

    assert {argument.seat for argument in explained.disputes[0].arguments} == {1}
    assert debate.audit(contested, digest=explained.digest).ok
    (project / f".specs/reports/{contested}.2.md").write_text("# Emptied\n")
    assert not debate.audit(verify=True).ok
