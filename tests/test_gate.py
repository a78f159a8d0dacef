"""The exit codes of `--fail-on` and `--fail-under`."""

import pytest

from debate.cli.gate import exit_code
from debate.engine import controller
from tests.conftest import run
from tests.provider import Fault
from tests.scripts import DRAFT, agreeing, claim, examining, reply, review
from tests.test_defect_rules import Game, debated
from tests.test_frozen import unpack  # noqa: F401
from tests.test_service import SUBMIT, serving


def judged(answer, **terms):
    return debated(*[answer] * 3, **terms).result


RESULTS = {
    "clean": judged("refute"),
    "critical": judged("confirm critical"),
    "major": judged("confirm major"),
    "minor": judged("confirm minor"),
    "contested major": judged("unsure major"),
    "contested minor": judged("unsure minor"),
    "low": judged("refute", scores=(1, 1, 1)),
    "low and contested": judged("unsure major", scores=(1, 1, 1)),
    "split scores": judged("refute", scores=(1, 1, 3)),
    "split scores and major": judged("confirm major", scores=(1, 5, 5)),
    "partly unread": judged("refute").model_copy(update={"coverage": 0.99}),
    "provisional": judged("", claims=[], scores=(1, 1, 1), model="local/small"),
    "incomplete": Game().result,
}


@pytest.mark.parametrize(
    ("name", "fail_under", "fail_on", "code"),
    [
        ("critical", None, None, 0),
        ("incomplete", None, None, 4),
        ("clean", None, "nit", 0),
        ("critical", None, "critical", 1),
        ("critical", None, "minor", 1),
        ("major", None, "critical", 0),
        ("major", None, "major", 1),
        ("minor", None, "major", 0),
        ("minor", None, "minor", 1),
        ("contested major", None, "critical", 0),
        ("contested major", None, "major", 3),
        ("contested minor", None, "major", 0),
        ("contested minor", None, "minor", 3),
        ("low", None, "major", 0),
        ("split scores", None, "major", 0),
        ("partly unread", None, "major", 3),
        ("provisional", None, "major", 3),
        ("incomplete", None, "major", 4),
        ("clean", 5, None, 0),
        ("low", 3, None, 0),
        ("low", 3.01, None, 1),
        ("major", 4, None, 0),
        ("major", 4.5, None, 1),
        ("contested major", 4, None, 3),
        ("split scores", 4.5, None, 1),
        ("split scores", 3.5, None, 3),
        ("provisional", 4, None, 3),
        ("incomplete", 4, None, 4),
        ("clean", 4, "major", 0),
        ("major", 4, "major", 1),
        ("low", 4, "major", 1),
        ("low and contested", 4, "major", 1),
        ("split scores and major", 3.5, None, 3),
        ("split scores and major", 3.5, "major", 1),
        ("incomplete", 4, "major", 4),
    ],
)
def test_exit_codes(name, fail_under, fail_on, code):
    assert exit_code([RESULTS[name]], fail_under, fail_on) == code


@pytest.mark.parametrize(
    ("each", "code"),
    [(["clean", "contested major"], 3), (["contested major", "major"], 1), (["major", "incomplete"], 4)],
)
def test_of_several_results_the_worst_decides(each, code):
    assert exit_code([RESULTS[name] for name in each], None, "major") == code


@pytest.mark.parametrize(
    ("script", "flags", "code"),
    [
        (agreeing, ["--fail-on", "major", "--fail-under", 4], 0),
        (examining({1: [claim()]}), ["--fail-on", "MAJOR"], 1),
        (examining({1: [claim()]}, lambda _, label: review(label, "unsure")), ["--fail-on", "major"], 3),
        (examining({1: [claim()]}, lambda *_: None, score=3), ["--fail-on", "major", "--fail-under", 4], 1),
        (lambda request: Fault(400), ["--fail-on", "major"], 4),
    ],
)
def test_evaluate_and_submit_exit_alike(evaluate, provider, script, flags, code):
    provider.script = script

    with serving(provider):
        submitted = run(*SUBMIT, "--wait", *flags)

    assert (submitted.code, evaluate(*flags).code) == (code, code)


def test_a_crash_exits_4_and_loses_nothing_paid_for(evaluate, provider, monkeypatch):
    with monkeypatch.context() as broken:
        broken.setattr(controller, "publish_result", lambda *_: 1 / 0)
        outcome = evaluate("--fail-on", "major")

    assert (outcome.code, "ZeroDivisionError" in outcome.stderr) == (4, True)
    assert "Traceback" not in outcome.stderr
    assert (evaluate("--fail-on", "major").code, len(provider.requests)) == (0, 3)


def test_a_gate_on_submit_needs_wait(project):
    outcome = run(*SUBMIT, "--fail-on", "major")

    assert (outcome.code, "--wait" in outcome.stderr) == (2, True)


def test_judges_at_1_1_and_3_fail_without_a_person(evaluate, provider):
    provider.script = lambda request: reply(
        **dict.fromkeys(("security", "clarity"), (1, 1, 3)[request.seat - 1])
    )

    outcome = evaluate("--fail-under", 4)

    assert (outcome.code, outcome.json["status"]) == (1, "unresolved")


def test_fail_under_alone_warns_of_a_blocking_defect_until_it_is_accepted(evaluate, provider):
    provider.script = examining({1: [claim()]})

    outcome = evaluate("--fail-under", 4)
    name = outcome.json["defects"][0]["id"]
    run("arbitrate", "--criterion", name, "--score", "accept", "--reason", "It ships behind a flag.")

    assert (outcome.code, "1 blocking defect" in outcome.stderr) == (0, True)
    assert "blocking" not in evaluate("--fail-under", 4).stderr
    assert evaluate("--fail-on", "nit").code == 0


def test_fail_on_never_passes_when_no_defects_were_sought(evaluate, project):
    with (project / "spec.yaml").open("a") as spec:
        spec.write("defects: false\n")

    outcome = evaluate("--fail-on", "major")

    assert (outcome.code, "turns defects off" in outcome.stderr) == (3, True)


def test_fail_on_judges_again_what_protocol_1_began(unpack, provider):  # noqa: F811
    frozen = unpack("unfinished")
    script = examining({1: [claim()]})
    provider.script = lambda request: DRAFT if request.kind == "spec" else script(request)

    outcome = run(*frozen["command"], "--fail-on", "major")

    assert (outcome.code, outcome.json["protocol"]) == (1, 2)
    assert outcome.json["run"] != frozen["name"]
