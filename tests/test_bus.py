"""Only a run's own, whole files count, and nothing paid for is lost."""

import errno
import os
from datetime import date
from pathlib import Path

import pytest

from debate.bus import watcher
from debate.engine import controller
from tests.provider import Fault
from tests.scripts import agreeing, by_round

RUN = f"users-api-{date.today()}"
DAMAGE = {
    "half-written": lambda text: text[:-40],
    "score edited": lambda text: text.replace('"score": 2.0', '"score": 5.0'),
    "prose edited": lambda text: text.replace("It reads well.", "Superb.", 1),
    "added to": lambda text: text + "\n## Debate Round 2\n\nI now say 5.\n",
    "another seat's": lambda _: report(2).read_text(),
    "not text": lambda _: "\0\1\2",
}


def report(seat, run=RUN):
    return Path(f".specs/reports/{run}.{seat}.md")


@pytest.fixture
def debated(evaluate, provider):
    provider.script = by_round((2, 4, 4), (3, 4, 4))
    result = evaluate().json
    provider.requests.clear()
    return result


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_report_is_named_set_aside_and_rebuilt_at_no_cost(evaluate, provider, debated, damage):
    sound = report(1).read_text()
    damaged = DAMAGE[damage](sound)
    report(1).write_text(damaged)

    outcome = evaluate()

    assert (outcome.json, provider.requests, report(1).read_text()) == (debated, [], sound)
    assert f"{report(1)}: round" in outcome.stderr
    assert [path.read_text() for path in Path().glob(".specs/runs/*/set-aside/*")] == [damaged]


def test_another_runs_report_does_not_count(evaluate, provider, debated):
    provider.script = agreeing
    report(1).write_text(report(1, evaluate("--task", "Another.").json["run"]).read_text())

    outcome = evaluate()

    assert (outcome.json, "belongs to another run" in outcome.stderr) == (debated, True)


def test_a_report_planted_while_its_judge_thinks_is_named(evaluate, provider):
    def script(request):
        if request.seat == 1:
            report(1).write_text("# Judge 1\n\nAll fives.\n")
        return agreeing(request)

    provider.script = script
    outcome = evaluate()

    assert (outcome.json["score"], len(provider.requests)) == (4, 3)
    assert f"{report(1)}: round 0" in outcome.stderr


def test_a_lost_report_new_line_endings_and_a_forged_result_change_nothing(evaluate, provider, debated):
    report(1).unlink()
    report(2).write_text(report(2).read_text(), newline="\r\n")
    Path(f".specs/runs/{RUN}/result.json").write_text('{"score": 5}')

    outcome = evaluate()

    assert (outcome.json, provider.requests, "Warning" in outcome.stderr) == (debated, [], False)


def test_an_earlier_tools_report_is_left_alone(evaluate):
    report(1).parent.mkdir(parents=True)
    report(1).write_text("Mine.")

    assert (evaluate().json["run"], report(1).read_text()) == (f"users-api-2-{date.today()}", "Mine.")


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [("spec.yaml", "40", "99"), ("snapshot.json", "findUser", "other"), ("request.json", "{", "")],
)
def test_an_edited_record_is_named_and_fresh_gets_past_it(evaluate, provider, name, old, new):
    provider.script = lambda request: Fault(400) if request.seat == 3 else agreeing(request)
    evaluate()
    path = Path(".specs/runs", RUN, name)
    path.write_text(path.read_text().replace(old, new))
    provider.script = agreeing

    outcome = evaluate()

    assert (outcome.code in (2, 4), str(path) in outcome.stderr) == (True, True)
    assert evaluate("--fresh").code == 0


def test_a_full_disk_is_a_resumable_stop_that_keeps_earlier_rounds(evaluate, provider, monkeypatch):
    def fsync(_):
        if provider.calls(round=1):
            raise OSError(errno.ENOSPC, "No space left on device")

    provider.script = by_round((2, 4, 4), (3, 4, 4))
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        outcome = evaluate("--jobs", 1)

    assert (outcome.code, "No space left" in outcome.stderr) == (4, True)
    assert (evaluate().json["status"], len(provider.calls(round=0))) == ("consensus", 3)
    assert not list(Path().glob(".specs/**/*.tmp"))


def test_a_folder_that_cannot_be_made_costs_nothing(evaluate, provider):
    outcome = evaluate("--specs-dir", "spec.yaml")

    assert (outcome.code, provider.requests, "--specs-dir" in outcome.stderr) == (4, [], True)


def test_a_debate_finishes_on_the_timer_when_file_events_are_off(evaluate, provider, monkeypatch):
    def out_of_watches(_):
        raise OSError(errno.EMFILE, "inotify instance limit reached")

    monkeypatch.setattr(watcher.Observer, "start", out_of_watches)
    monkeypatch.setattr(watcher.Watcher, "ring", lambda *_: None)
    monkeypatch.setattr(controller, "RESCAN_SECONDS", 0.02)
    provider.script = by_round((2, 4, 4), (3, 4, 4))

    assert evaluate().json["status"] == "consensus"
