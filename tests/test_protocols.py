"""A run or a ranking is resumed and verified by the protocol that it began under."""

import json
from dataclasses import replace

import pytest

from debate.engine import runs
from debate.protocol.rules import LATEST, PROTOCOLS
from tests.conftest import run
from tests.scripts import by_round


def test_runs_and_rankings_record_their_protocol(project, compare):
    ranking = compare({"a": 5, "b": 3}).json

    stored = [*project.glob(".specs/runs/*/request.json"), *project.glob(".specs/rankings/*/contest.json")]
    assert [json.loads(path.read_text())["protocol"] for path in stored] == [LATEST] * 3
    assert ranking["protocol"] == LATEST


def test_a_later_protocol_changes_no_stored_run(evaluate, provider, monkeypatch):
    provider.script = by_round((1, 4, 4), (4, 4, 4))
    first = evaluate().json
    monkeypatch.setitem(PROTOCOLS, LATEST + 1, replace(PROTOCOLS[LATEST], next_turns=never_rebutting))
    monkeypatch.setattr(runs, "LATEST", LATEST + 1)

    later = evaluate("--fresh").json

    assert (later["protocol"], later["rounds"]) == (LATEST + 1, 0)
    assert (first["protocol"], first["rounds"]) == (LATEST, 1)
    assert run("audit", first["run"], "--digest", first["digest"]).code == 0


def never_rebutting(request, snapshot, debate):
    return [turn for turn in PROTOCOLS[LATEST].next_turns(request, snapshot, debate) if turn.round == 0]


@pytest.mark.parametrize("pattern", ["runs/*/request.json", "rankings/*/contest.json"])
def test_a_protocol_from_a_later_release_is_refused_by_name(project, compare, pattern):
    name = compare({"a": 5, "b": 3}).json["run"]
    for path in project.glob(f".specs/{pattern}"):
        path.write_text(json.dumps(json.loads(path.read_text()) | {"protocol": 99}))

    outcome = run("audit", name)

    assert outcome.code == 2
    assert "protocol 99" in outcome.stderr
