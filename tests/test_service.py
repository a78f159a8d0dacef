"""The service and its inbox."""

import json
import os
import signal
import threading
import time
from contextlib import contextmanager

import pytest

from debate.core.settings import Settings
from debate.service.service import Service
from tests.conftest import panel_flags, run
from tests.processes import needs_redis, start, start_redis, wait_until
from tests.provider import Fault
from tests.scripts import MODELS, PATH, SOURCE, agreeing, by_round, first
from tests.test_debate import with_meta_judge
from tests.test_investigation import look

SUBMIT = ["submit", PATH, "--spec", "spec.yaml", "--json"]


@contextmanager
def serving(provider, **settings):
    service = Service(
        Settings(**{"model": MODELS["openai"], "api_base": provider.url} | settings), lambda text: None
    )
    thread = threading.Thread(target=service.serve)
    thread.start()
    try:
        yield
    finally:
        service.stop()
        thread.join()


def test_a_submitted_file_gets_evaluates_result_and_exit_code(evaluate, provider, project):
    provider.script = with_meta_judge
    (project / "TASK.md").write_text("Find a user.")

    with serving(provider):
        outcome = run("submit", PATH, "--task", "TASK.md", "--wait", "--json", "--fail-under", 4.5)
        again = run("submit", PATH, "--task", "TASK.md", "--wait", "--json", "--fresh")

    assert (outcome.code, outcome.json["score"], outcome.json["subject"]) == (1, 4, PATH)
    assert "Find a user." in provider.requests[0].text
    assert evaluate("--task", "TASK.md", spec=None).json == again.json != outcome.json
    assert len(provider.requests) == 8


def test_any_program_can_drop_a_request_even_slowly(provider, project):
    request = project / ".specs/inbox/mine.json"
    request.parent.mkdir(parents=True)
    text = json.dumps({"format": 1, "paths": [PATH], "spec": "spec.yaml"})

    with serving(provider):
        wait_until(lambda: any(project.glob(".specs/inbox/services/*")))
        request.write_text(text[:10])
        time.sleep(0.6)
        request.write_text(text)
        wait_until(lambda: not request.exists())

    [name] = json.loads((project / ".specs/inbox/done/mine.json").read_text())["runs"]
    assert json.loads((project / ".specs/runs" / name / "result.json").read_text())["status"] == "consensus"


BAD = {
    "garbage": ("{not json", "not valid"),
    "endpoint": ({"paths": [PATH], "api_base": "http://127.0.0.1:1"}, "api_base: unknown key"),
    "command": ({"paths": [PATH], "agent_command": "true"}, "agent_command: unknown key"),
    "future": ({"format": 2, "paths": [PATH]}, "format"),
    "above": ({"paths": ["../outside.txt"]}, "outside the service's root"),
    "link": ({"paths": ["link.txt"]}, "outside the service's root"),
    "task": ({"paths": [PATH], "task": "../outside.txt"}, "outside the service's root"),
    "spec": ({"paths": [PATH], "spec": "../outside.txt"}, "outside the service's root"),
    "absent": ({"paths": ["nowhere.ts"]}, "does not exist"),
}


def test_bad_requests_are_set_aside_with_their_reasons_and_stop_nothing(provider, project):
    (project.parent / "outside.txt").write_text("private words")
    (project / "link.txt").symlink_to(project.parent / "outside.txt")
    inbox = project / ".specs/inbox"
    inbox.mkdir(parents=True)
    for name, (request, _) in BAD.items():
        (inbox / f"{name}.json").write_text(request if isinstance(request, str) else json.dumps(request))
        os.utime(inbox / f"{name}.json", (0, 0))

    with serving(provider):
        refused = run("submit", project.parent / "outside.txt", "--wait")
        assert run(*SUBMIT, "--wait").code == 0
        wait_until(lambda: not any(inbox.glob("*.json")))

    assert (refused.code, "outside the service's root" in refused.stderr) == (2, True)
    for name, (_, reason) in BAD.items():
        assert reason in (inbox / f"rejected/{name}.reason.txt").read_text()
        assert (inbox / f"rejected/{name}.json").exists()
    assert len(provider.requests) == 3


def test_judges_cannot_look_above_the_root(provider, project):
    (project.parent / "package.json").write_text('{"name": "private words"}')
    provider.script = first(look("read", "../package.json"))

    with serving(provider):
        result = run(*SUBMIT, "--wait").json

    assert result["lookups"][0]["outcome"] == "no such file is within reach"


def test_calls_are_limited_for_each_provider_across_requests(provider, project):
    flying, most, lock = {"openai": 0, "gemini": 0}, {}, threading.Lock()

    def script(request):
        with lock:
            flying[request.route] += 1
            most[request.route] = max(most.get(request.route, 0), flying[request.route])
            most["all"] = max(most.get("all", 0), sum(flying.values()))
        time.sleep(0.3)
        with lock:
            flying[request.route] -= 1
        return agreeing(request)

    provider.script = script
    with serving(provider, model=[MODELS["openai"], MODELS["openai"], MODELS["gemini"]], jobs=2):
        for number in range(4):
            run(*SUBMIT, "--task", f"Task {number}")
        wait_until(lambda: len(list(project.glob(".specs/inbox/done/*.json"))) == 4)

    assert (most["openai"], most["gemini"] <= 2, most["all"] > 2) == (2, True, True)


def test_two_services_never_drive_the_same_run(provider, project):
    provider.script = by_round((2, 4, 4), (4, 4, 4))

    with serving(provider), serving(provider):
        for _ in range(4):
            run(*SUBMIT)
        wait_until(lambda: len(list(project.glob(".specs/inbox/done/*.json"))) == 4)

    assert (len(provider.requests), len(list(project.glob(".specs/runs/*")))) == (6, 1)


def test_a_failed_meta_judge_is_reported_to_whoever_waits(provider, project):
    provider.script = lambda request: Fault(401)

    with serving(provider):
        outcome = run("submit", PATH, "--wait")

    assert (outcome.code, "OPENAI_API_KEY" in outcome.stderr) == (4, True)


def test_sigterm_keeps_the_calls_in_flight_and_a_restart_resumes(provider, project, tmp_path):
    release, scripted = threading.Event(), by_round((2, 4, 4), (4, 4, 4))
    provider.script = lambda request: release.wait(60) and scripted(request)
    run(*SUBMIT, "--fresh")

    with start(tmp_path / "log", "serve", *panel_flags(provider)) as service:
        wait_until(lambda: len(provider.requests) == 3)
        service.running.send_signal(signal.SIGTERM)
        time.sleep(1.5)
        release.set()
        assert service.running.wait(60) == 0
    assert (len(provider.requests), "Traceback" in service.log.read_text()) == (3, False)

    with serving(provider):
        wait_until(lambda: any(project.glob(".specs/inbox/done/*.json")))
    assert [request.round for request in provider.requests] == [0, 0, 0, 1, 1, 1]


def test_one_judge_fills_the_cache_before_the_others_read_a_large_subject(evaluate, provider, project):
    (project / PATH).write_text(
        SOURCE + "".join(f"export const value{n} = {n} * 1000;\n" for n in range(500))
    )
    alone = []

    def script(request):
        if len(provider.requests) == 1:
            time.sleep(0.5)
            alone.append(len(provider.requests) == 1)
        return agreeing(request)

    provider.script = script

    assert evaluate(model=MODELS["anthropic"]).json["status"] == "consensus"
    assert alone == [True]


@needs_redis
@pytest.mark.parametrize("reachable", [True, False])
def test_the_controller_keeps_its_own_deadline(evaluate, provider, tmp_path, reachable):
    with start_redis(tmp_path) as redis:
        if not reachable:
            redis.kill()
        outcome = evaluate("--broker", redis.url, "--deadline", 1)

    assert (outcome.code, "no worker answered" in outcome.stderr, provider.requests) == (4, True, [])
