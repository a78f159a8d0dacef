"""Nothing is lost when processes die, providers fail and disks fill."""

import shlex
import subprocess

import pytest

from tests.chaos import Storm
from tests.conftest import COMMAND, panel_flags
from tests.processes import needs_redis
from tests.scripts import PATH, by_round
from tests.test_sandbox import needs_sandbox


@pytest.mark.parametrize(
    "weather",
    [
        pytest.param({"kills": 3}, id="threads"),
        pytest.param(
            {"kills": 4, "celery": True, "poll": True}, id="celery-without-events", marks=needs_redis
        ),
    ],
)
def test_every_debate_ends_as_if_undisturbed(tmp_path, weather):
    tally = Storm(tmp_path, debates=12, seed=1, **weather).run()

    assert (tally["differing"], tally["unverified"], tally["paid_again"], tally["runs"]) == (0, 0, 0, 12)
    assert tally["kills"] == weather["kills"]
    assert min(tally["faults"], tally["delivered_twice"]) > 0


def within(mounts, script):
    """bubblewrap gives a real read-only or tiny file system, which is gone when the script ends."""
    return subprocess.run(
        ["bwrap", "--dev-bind", "/", "/", *map(str, mounts), "sh", "-c", script],
        capture_output=True,
        text=True,
        timeout=120,
    )


def command(provider):
    return shlex.join([*COMMAND, "evaluate", PATH, "--spec", "spec.yaml", *panel_flags(provider)])


@needs_sandbox
def test_a_read_only_folder_is_named_and_the_run_resumes_once_it_is_mended(evaluate, project, provider):
    provider.script = by_round((2, 4, 4), (4, 4, 4))
    (project / ".specs").mkdir()

    refused = within(["--ro-bind", project / ".specs", project / ".specs"], command(provider))

    assert (refused.returncode, "Read-only file system" in refused.stderr, provider.requests) == (4, True, [])
    assert "Traceback" not in refused.stderr
    assert evaluate().json["status"] == "consensus"


@needs_sandbox
def test_a_disk_that_fills_in_mid_debate_is_named_and_the_run_resumes(project, provider):
    provider.script = by_round((2, 4, 4), (4, 4, 4))
    (project / ".specs").mkdir()
    # Of its 256 KiB, enough is left for the independent round but not for the rebuttal.
    judge = command(provider)
    script = f"head -c 175000 /dev/zero > .specs/filler; {judge}; echo exit $?; rm .specs/filler; {judge}"

    done = within(["--size", 256 * 1024, "--tmpfs", project / ".specs"], script)

    assert ("exit 4" in done.stdout, "No space left on device" in done.stderr) == (True, True)
    assert "Traceback" not in done.stderr
    assert (done.returncode, "consensus after 1 round" in done.stdout) == (0, True)
    assert len(provider.calls(round=0)) == 3
