"""Real Celery workers, with a real Redis between them and the controller."""

import json
import threading
from contextlib import ExitStack

import pytest

from debate.engine.cluster import take_delivery
from debate.protocol.settings import Settings
from tests.conftest import panel_flags, run
from tests.processes import needs_redis, start, start_redis, wait_until
from tests.scripts import PATH, by_round

pytestmark = needs_redis


@pytest.fixture
def redis(tmp_path):
    with start_redis(tmp_path) as server:
        yield server


@pytest.fixture
def launch(project, redis, tmp_path):
    with ExitStack() as stack:
        yield lambda name, *words: stack.enter_context(start(tmp_path / name, *words, "--broker", redis.url))


def test_a_turn_whose_worker_is_killed_in_mid_call_passes_to_the_other(launch, provider, project, redis):
    killed, scripted = threading.Event(), by_round((2, 4, 4), (4, 4, 4))

    def script(request):
        if (request.round, request.seat) == (1, 2):
            killed.wait(120)
        return scripted(request)

    provider.script = script
    doomed = launch("doomed", "worker", "--api-base", provider.url)
    controller = launch("controller", "evaluate", PATH, "--spec", "spec.yaml", *panel_flags(provider))

    def rebuttals():
        return sum("## Debate Round 1" in path.read_text() for path in project.glob(".specs/reports/*.?.md"))

    wait_until(lambda: provider.calls(seat=2, round=1) and rebuttals() == 2)
    launch("heir", "worker", "--api-base", provider.url)
    doomed.kill()
    redis.restart()
    killed.set()

    assert controller.running.wait(180) == 0
    assert "consensus after 1 round" in controller.log.read_text()
    assert (len(provider.requests), len(provider.calls(seat=2, round=1))) == (7, 2)
    assert run("audit", "latest", "--verify").code == 0


@pytest.mark.parametrize(("reachable", "cause"), [(True, "start a worker"), (False, "broker cannot be used")])
def test_the_controller_keeps_its_own_deadline(evaluate, provider, redis, reachable, cause):
    if not reachable:
        redis.kill()

    outcome = evaluate("--broker", redis.url, "--deadline", 1)

    assert (outcome.code, provider.requests) == (4, [])
    assert "no worker answered" in outcome.json["problems"][0]
    assert cause in outcome.json["problems"][0]
    assert ("Turns wait" in outcome.stderr) != reachable


def test_a_worker_on_another_folder_says_so_and_so_does_the_controller(launch, provider):
    worker = launch("worker", "worker", "--api-base", provider.url, "--specs-dir", "typo")
    controller = launch("controller", "evaluate", PATH, "--spec", "spec.yaml", *panel_flags(provider))

    wait_until(lambda: "holds no such run" in worker.log.read_text())
    wait_until(lambda: "No worker has taken a turn" in controller.log.read_text())

    assert provider.requests == []


def test_the_controllers_budget_binds_the_workers(launch, evaluate, provider, redis):
    worker = launch("worker", "worker", "--api-base", provider.url)

    stopped = evaluate("--broker", redis.url, "--max-cost", 0.001)
    assert (stopped.code, provider.requests) == (4, [])
    assert "on the worker at" in stopped.json["problems"][0]
    wait_until(lambda: "raise --max-cost" in worker.log.read_text())

    assert evaluate("--broker", redis.url).json["status"] == "consensus"


def test_the_controllers_no_egress_binds_the_workers(launch, provider, project):
    launch("controller", "evaluate", PATH, "--spec", "spec.yaml", *panel_flags(provider), "--no-egress")
    wait_until(lambda: any(project.glob(".specs/runs/*/limits.json")))
    [folder] = project.glob(".specs/runs/*")

    # With no endpoint and no key, this worker could reach nothing even if the limit were lost.
    trouble = take_delivery(Settings(), folder.name, "0.1")

    assert trouble.startswith("no_egress")
    assert json.loads((folder / "limits.json").read_text())["no_egress"]
