"""Whole debates, through the command, litellm and HTTP."""

import json
import threading
from datetime import date

import pytest

import debate
from tests.conftest import panel_flags, run
from tests.provider import Fault
from tests.scripts import (
    INVENTED,
    MODELS,
    PATH,
    SOURCE,
    SPEC,
    agreeing,
    by_round,
    cite,
    first,
    reply,
    with_meta_judge,
)

routes = pytest.mark.parametrize("route", MODELS)
ESSENTIAL = (
    SPEC + "checklist:\n  - {id: safe, criterion: security, importance: essential, question: Is it safe}\n"
)


@routes
def test_an_agreeing_panel_costs_three_calls_and_no_round(evaluate, provider, project, route):
    outcome = evaluate(model=MODELS[route])

    result = outcome.json
    assert (outcome.code, result["status"], result["verdict"], result["rounds"]) == (
        0,
        "consensus",
        "pass",
        0,
    )
    assert [request.route for request in provider.requests] == [route] * 3
    assert result["usage"]["calls"] == 3
    assert result["usage"]["cost"] == 0 if route == "ollama" else result["usage"]["cost"] > 0
    name = f"users-api-{date.today()}"
    reports = {path.name for path in (project / ".specs/reports").iterdir()}
    assert reports == {f"{name}.md", f"{name}.1.md", f"{name}.2.md", f"{name}.3.md"}
    assert json.loads((project / ".specs/runs" / name / "result.json").read_text()) == result


@routes
def test_a_gap_that_closes_takes_one_round_on_that_criterion_alone(evaluate, provider, project, route):
    provider.script = by_round((2, 4, 4), (3, 4, 4))

    outcome = evaluate(model=MODELS[route])

    assert (outcome.json["status"], outcome.json["rounds"], len(provider.requests)) == ("consensus", 1, 6)
    assert [request.open_items for request in provider.calls(round=1)] == [["security"]] * 3
    security = outcome.criterion("security")
    assert (security["scores"], security["score"], security["vote"]) == ([3, 4, 4], 3.67, 3.33)
    assert (outcome.json["score"], outcome.json["vote"]) == (3.87, 3.73)
    assert "## Debate Round 1" in next(project.glob(".specs/reports/*.1.md")).read_text()


@routes
def test_a_panel_that_keeps_arguing_stops_after_three_rounds(evaluate, provider, route):
    provider.script = by_round(*[(1, 4, 5)] * 4)

    outcome = evaluate(model=MODELS[route])

    result = outcome.json
    assert (result["status"], result["verdict"], result["rounds"]) == ("unresolved", "needs_human", 3)
    assert len(provider.requests) == 12
    assert (outcome.criterion("security")["score"], outcome.criterion("security")["resolved"]) == (4, False)
    assert outcome.criterion("clarity")["resolved"]


@routes
def test_a_move_on_an_invented_quote_is_refused(evaluate, provider, project, route):
    opening = by_round((2, 4, 4))
    provider.script = lambda r: (
        reply(INVENTED if r.seat == 1 else cite(), security=4) if r.round else opening(r)
    )

    outcome = evaluate(model=MODELS[route])

    assert (outcome.json["status"], outcome.json["rounds"]) == ("unresolved", 1)
    assert outcome.criterion("security")["scores"] == [2, 4, 4]
    [move] = outcome.json["disputes"][0]["moves"]
    assert (move["seat"], move["after"], move["accepted"]) == (1, 4, False)
    assert "is refused" in next(project.glob(".specs/reports/*.1.md")).read_text()


@routes
def test_a_dead_judge_leaves_the_run_incomplete_until_it_is_resumed(evaluate, provider, route):
    provider.script = lambda request: Fault(503) if request.seat == 3 else agreeing(request)

    outcome = evaluate(model=MODELS[route])

    assert (outcome.code, outcome.json["status"], outcome.json["verdict"]) == (4, "incomplete", "needs_human")
    assert (outcome.criterion("security")["scores"], outcome.json["score"]) == ([4, 4, None], 4)
    assert "Judge 3" in outcome.stderr
    assert len(provider.calls(seat=3)) == 4

    provider.script = agreeing
    provider.requests.clear()
    assert evaluate(model=MODELS[route]).json["status"] == "consensus"
    assert [request.seat for request in provider.requests] == [3]


@routes
def test_every_round_shares_one_schema_and_one_prefix(evaluate, provider, route):
    provider.script = by_round((2, 4, 4), (3, 4, 4))

    evaluate(model=MODELS[route])

    assert len({request.text.partition(request.turn)[0] for request in provider.requests}) == 1
    rest = [{k: v for k, v in r.body.items() if k not in ("messages", "contents")} for r in provider.requests]
    assert rest == rest[:1] * 6
    assert '"assessments"' in json.dumps(
        {key: value for key, value in rest[0].items() if "system" not in key}
    )
    assert ("cache_control" in json.dumps(provider.requests[0].body)) == (route == "anthropic")


def test_judges_work_at_once_and_without_sight_of_each_other(evaluate, provider):
    together = threading.Barrier(3, timeout=20)

    def script(request):
        together.wait()
        return reply(
            reason=f"thought-{request.seat}-{request.round}", security=(2, 4, 4)[request.seat - 1], clarity=4
        )

    provider.script = script
    evaluate()

    assert not any("thought-" in request.text for request in provider.calls(round=0))
    for request in provider.calls(round=1):
        assert all(f"thought-{seat}-0" in request.text for seat in (1, 2, 3))
        assert "Judge 1" not in request.text
        assert "gpt" not in request.text
    assert len(provider.calls(round=1)) == 3


def test_an_objection_keeps_close_scores_open(evaluate, provider):
    closing = by_round((2, 4, 4), (3, 4, 4), (3, 4, 4))
    provider.script = lambda r: closing(r) | {"accepts": (r.round, r.seat) != (1, 2)}

    result = evaluate().json

    assert (result["status"], result["rounds"]) == ("consensus", 2)


def test_totals_that_are_too_far_apart_reopen_the_criterion_that_drives_them(evaluate, provider):
    provider.script = lambda r: reply(security=3, clarity=3) if (r.seat, r.round) == (1, 0) else agreeing(r)

    outcome = evaluate()

    assert [request.open_items for request in provider.calls(round=1)] == [["clarity"]] * 3
    assert outcome.criterion("security")["scores"] == [3, 4, 4]
    assert outcome.json["status"] == "consensus"


def test_a_score_without_evidence_is_asked_for_once_more_and_then_not_counted(evaluate, provider):
    provider.script = lambda r: reply(INVENTED, security=1, clarity=1) if r.seat == 2 else agreeing(r)

    outcome = evaluate()

    assert len(provider.calls(seat=2)) == 2
    assert "does not contain this quote" in provider.calls(seat=2)[1].text
    assert (outcome.criterion("security")["scores"], outcome.json["score"]) == ([4, None, 4], 4)
    assert (outcome.json["status"], outcome.json["verdict"]) == ("unresolved", "needs_human")


def test_a_failed_essential_check_caps_its_criterion_and_forbids_a_pass(evaluate, provider, project):
    (project / "spec.yaml").write_text(ESSENTIAL.replace("weight: 40", "weight: 1"))
    failed = {"checks": [{"check": "safe", "answer": False, "evidence": [cite()], "reason": "No."}]}
    provider.script = lambda request: reply(security=5, clarity=5) | failed

    outcome = evaluate()

    assert (outcome.criterion("security")["score"], outcome.criterion("clarity")["score"]) == (2, 5)
    assert (outcome.json["score"], outcome.json["verdict"]) == (4.95, "needs_revision")
    gated = evaluate("--fail-under", 4)
    assert (gated.code, f"looks at the score alone, and {PATH} fails safe" in gated.stderr) == (0, True)


def test_an_essential_check_that_nobody_can_answer_asks_for_a_person(evaluate, provider, project):
    (project / "spec.yaml").write_text(ESSENTIAL)
    provider.script = lambda request: agreeing(request) | {"checks": [{"check": "safe", "answer": "unknown"}]}

    result = evaluate().json

    assert (result["score"], result["verdict"], result["checks"][0]["passed"]) == (4, "needs_human", None)
    assert len(provider.requests) == 3


def test_a_split_on_an_essential_check_is_debated(evaluate, provider, project):
    (project / "spec.yaml").write_text(ESSENTIAL)

    def script(request):
        answer = (request.seat, request.round) != (1, 0)
        return agreeing(request) | {"checks": [{"check": "safe", "answer": answer, "evidence": [cite()]}]}

    provider.script = script
    result = evaluate().json

    assert provider.calls(round=1)[0].open_items == ["safe"]
    assert (result["verdict"], result["checks"][0]["answers"]) == ("pass", [True, True, True])


def test_the_meta_judge_runs_once_and_sees_none_of_the_solution(evaluate, provider, project):
    provider.script = with_meta_judge
    (project / "TASK.md").write_text("Look a user up by id.")

    outcome = evaluate("--task", "TASK.md", spec=None)

    [meta] = provider.calls(seat=0)
    assert "Look a user up by id." in meta.text
    assert "findUser" not in meta.text
    assert all("Only the owner reads a user." in request.text for request in provider.requests[1:])
    assert (outcome.criterion("security")["weight"], outcome.json["usage"]["calls"]) == (0.75, 4)
    written = next(project.glob(".specs/runs/*/spec.yaml"))
    assert evaluate(spec=written).criterion("security")["weight"] == 0.75


def test_the_meta_judge_cannot_rename_away_the_criterion_that_findings_cap(evaluate, provider):
    renamed = {"criteria": [{"id": "input_safety", "weight": 1, "description": "Safe."}]}
    provider.script = first(renamed, seat=0, then=with_meta_judge)

    assert evaluate(spec=None).criterion("security")["score"] == 4
    assert "must keep a criterion with the id 'security'" in provider.calls(seat=0)[1].text


def test_each_judges_every_path_under_one_spec(evaluate, provider, project):
    (project / "other.ts").write_text(SOURCE)
    other = reply(cite() | {"path": "other.ts"}, security=2, clarity=2)
    provider.script = lambda r: other if 'path="other.ts"' in r.text else with_meta_judge(r)

    outcome = evaluate("--each", paths=[PATH, "other.ts"], spec=None)

    assert [(result["subject"], result["verdict"]) for result in outcome.json] == [
        (PATH, "pass"),
        ("other.ts", "fail"),
    ]
    assert len(provider.calls(seat=0)) == 1
    assert len({path.read_text() for path in project.glob(".specs/runs/*/spec.yaml")}) == 1


@pytest.mark.parametrize(
    ("scores", "flags", "code"),
    [
        ((2, 2, 2), [], 0),
        ((4, 4, 4), ["--fail-under", 4], 0),
        ((2, 2, 2), ["--fail-under", 4], 1),
        ((1, 5, 5), ["--fail-under", 1, "--rounds", 0], 3),
    ],
)
def test_exit_codes(evaluate, provider, scores, flags, code):
    provider.script = by_round(scores)

    assert evaluate(*flags).code == code


@pytest.mark.parametrize(("gate", "warned"), [(5, False), (80, True)])
def test_a_gate_above_the_scale_is_pointed_out(evaluate, gate, warned):
    outcome = evaluate("--fail-under", gate)

    assert (outcome.code, "can never be met" in outcome.stderr) == (1, warned)


def test_a_dry_run_names_the_panel_and_the_cost_and_touches_nothing(evaluate, provider, project):
    plan = evaluate("--dry-run").json

    assert 0 < plan["cost_if_agreed"] < plan["cost_if_disputed"]
    assert "Panel: openai/gpt-6.2-sol" in evaluate("--dry-run", json=False).stdout
    assert not provider.requests
    assert not (project / ".specs").exists()


def test_the_terminal_and_the_report_tell_the_story(evaluate, provider, project):
    flaw = cite(6) | {"shows": "weakness", "note": "Use a strict comparison."}
    provider.script = first(reply(flaw, security=2, clarity=4), reply(flaw, "I misread it.", security=3))

    outcome = evaluate(json=False)

    for expected in ("2 -> 3", "consensus after 1 round", f"{PATH}:6", "Use a strict comparison.", "6 calls"):
        assert expected in outcome.stdout
    assert "Judge 1, round 1: security 3" in outcome.stderr
    report = (project / f".specs/reports/users-api-{date.today()}.md").read_text()
    for expected in (
        "## Weaknesses",
        "## Strengths",
        "Judge 1 moved from 2 to 3",
        "I misread it.",
        "Recommendation",
    ):
        assert expected in report


def test_three_models_take_a_seat_each(project, provider):
    models = [flag for route in ("anthropic", "gemini") for flag in ("--model", MODELS[route])]

    run("evaluate", PATH, "--spec", "spec.yaml", *panel_flags(provider), *models)

    assert {r.seat: r.route for r in provider.requests} == {1: "openai", 2: "anthropic", 3: "gemini"}


def test_python_gets_a_typed_result(project, provider):
    result = debate.evaluate(PATH, spec="spec.yaml", model=MODELS["openai"], api_base=provider.url)

    assert isinstance(result, debate.Result)
    assert (result.score, result.criteria[0].scores) == (4, [4, 4, 4])
    with pytest.raises(debate.InputError, match="does not exist"):
        debate.evaluate("nowhere.ts", model="external")
    assert [path.name for path in project.glob(".specs/runs/*")] == [result.run]
