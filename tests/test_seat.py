"""People and agents in the seats."""

import json
import subprocess

from tests.conftest import COMMAND, run
from tests.processes import start, wait_until
from tests.scripts import DRAFT, INVENTED, PATH, cite, reply

EVALUATE = ["evaluate", PATH, "--model", "external", "--json"]


def answer(seat, document):
    return run("seat", "answer", "latest", "--seat", seat, input=json.dumps(document))


def open_turns():
    return [(turn["round"], turn["seat"]) for turn in run("seat", "list", "--json").json]


def test_a_whole_debate_from_outside_while_the_controller_watches(project):
    with subprocess.Popen([*COMMAND, *EVALUATE], stdout=subprocess.PIPE, text=True) as controller:
        try:
            wait_until(lambda: open_turns() == [(0, 0)])
            assert "Base rubric" in run("seat", "brief").stdout
            assert answer("meta", DRAFT).code == 0

            wait_until(lambda: len(open_turns()) == 3)
            brief = run("seat", "brief", "--seat", 2).stdout
            for part in ("maintainer", "5|   const rows", "Only the owner", '"assessments"', "seat answer"):
                assert part in brief
            for seat, score in ((1, 2), (2, 4), (3, 4)):
                assert answer(seat, reply(reason=f"view {score}", security=score, clarity=4)).code == 0

            wait_until(lambda: open_turns() == [(1, 1), (1, 2), (1, 3)])
            assert "view 2" in run("seat", "brief", "--seat", 3).stdout
            for seat in (1, 2, 3):
                answer(seat, reply(cite(4), security=4))
            result = json.loads(controller.communicate(timeout=60)[0])
        finally:
            controller.kill()

    assert (result["status"], result["rounds"], result["score"]) == ("consensus", 1, 4)


def test_a_faulty_reply_is_explained_and_the_turn_stays_open(project):
    assert run(*EVALUATE, "--spec", "spec.yaml", "--no-wait").code == 4

    for _ in range(4):
        refused = answer(1, reply(security=7, clarity=4))
        assert (refused.code, "off the scale" in refused.stderr) == (2, True)
    unsupported = answer(1, reply(INVENTED, security=4, clarity=4))
    assert (unsupported.code, "does not contain this quote" in unsupported.stderr) == (2, True)
    assert (0, 1) in open_turns()

    assert answer(1, reply(security=4, clarity=4)).code == 0
    assert open_turns() == [(0, 2), (0, 3)]


def test_the_first_answer_stands(project):
    run(*EVALUATE, "--spec", "spec.yaml", "--no-wait")
    for seat in (1, 2, 3):
        answer(seat, reply(security=4, clarity=4))

    late = answer(1, reply(security=1, clarity=1))

    assert (late.code, "no open turn" in late.stderr) == (2, True)
    assert run(*EVALUATE, "--spec", "spec.yaml").json["score"] == 4


def test_a_seat_must_be_named_when_several_are_open(project):
    run(*EVALUATE, "--spec", "spec.yaml", "--no-wait")

    outcome = run("seat", "brief")

    assert (outcome.code, "pass --seat" in outcome.stderr) == (2, True)


def test_waiting_for_a_brief_ends_when_nothing_drives_the_debate(project):
    run(*EVALUATE, "--spec", "spec.yaml", "--no-wait")
    for seat, score in ((1, 1), (2, 5), (3, 5)):
        answer(seat, reply(security=score, clarity=4))

    outcome = run("seat", "brief", "--seat", 1, "--wait")

    assert (outcome.code, "Nothing is driving" in outcome.stderr) == (2, True)


def test_waiting_for_other_seats_says_that_nothing_drives_the_debate(project, tmp_path):
    run(*EVALUATE, "--spec", "spec.yaml", "--no-wait")
    answer(1, reply(security=4, clarity=4))

    with start(tmp_path / "log", "seat", "brief", "--seat", 1, "--wait") as waiting:
        wait_until(lambda: "This waits for the other seats" in waiting.log.read_text())
        for seat in (2, 3):
            answer(seat, reply(security=4, clarity=4))

        assert waiting.running.wait(60) == 0


def test_waiting_for_a_brief_ends_when_the_debate_does(project):
    run(*EVALUATE, "--spec", "spec.yaml", "--no-wait")
    assert "Your turn" in run("seat", "brief", "--seat", 1, "--wait").stdout
    for seat in (1, 2, 3):
        assert "2 of 2 quotes verified" in answer(seat, reply(security=4, clarity=4)).stdout

    assert run("seat", "brief", "--seat", 1, "--wait").stdout.startswith("The debate is over")
