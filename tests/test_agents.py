"""Agent seats, taken by stand-in programs."""

import json
import shutil
import sys
from pathlib import Path

import pytest
from filelock import FileLock

from tests.conftest import run
from tests.scripts import PATH, reply

RECORDING = """\
import json, os, sys
call = {{"argv": sys.argv[1:], "stdin": sys.stdin.read(), "cwd": os.getcwd(), "files": os.listdir()}}
json.dump(call, open(os.path.join({calls!r}, str(os.getpid())), "w"))
"""
AGREE = f"print({json.dumps(reply(security=4, clarity=4))!r})"


@pytest.fixture(autouse=True)
def install(project, tmp_path, monkeypatch):
    """PATH holds only git and the stand-ins, so a real agent cannot be reached."""
    programs, calls = tmp_path / "bin", tmp_path / "calls"
    programs.mkdir()
    calls.mkdir()
    (programs / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(programs))

    def write(name, body=AGREE):
        (programs / name).write_text(f"#!{sys.executable} -S\n{RECORDING.format(calls=str(calls))}{body}\n")
        (programs / name).chmod(0o755)
        return lambda: [json.loads(path.read_text()) for path in calls.iterdir()]

    return write


def judge(*flags):
    return run("evaluate", PATH, "--spec", "spec.yaml", "--json", *flags)


def command(text="mine"):
    return ["--agent", "command", "--agent-command", text]


def stored():
    return "".join(path.read_text() for path in Path(".specs").rglob("*") if path.is_file())


@pytest.mark.parametrize(
    ("agent", "program", "start", "tools_off"),
    [
        ("claude-code", "claude", "--effort high --model big --print", "--tools  --system-prompt"),
        ("codex", "codex", "exec --config model_reasoning_effort=high --model big", "shell_tool=false"),
    ],
)
def test_an_agent_judges_without_tools_in_an_empty_folder(install, agent, program, start, tools_off):
    calls = install(program)

    result = judge("--agent", agent, "--model", "big", "--effort", "high").json

    assert (result["score"], result["usage"]["cost"], len(calls())) == (4, None, 3)
    assert result["panel"][0]["model"] == f"agent/{agent}/big+effort=high"
    for call in calls():
        line = " ".join(call["argv"])
        assert line.startswith(start)
        assert tools_off in line
        assert "findUser" not in line
        assert "findUser" in call["stdin"]
        assert '"assessments"' in call["stdin"]
        assert call["files"] == []
        assert not Path(call["cwd"]).exists()


def test_model_effort_and_command_identify_a_run_but_the_command_is_not_stored(install):
    calls = install("mine")
    first = command("mine --pass 'open sesame'")

    for flags in (first, first, [*first, "--model", "m"], [*first, "--effort", "low"], command()):
        assert judge(*flags).code == 0

    assert len(calls()) == 4 * 3
    assert {tuple(call["argv"]) for call in calls()} == {("--pass", "open sesame"), ()}
    assert "sesame" not in stored()


def test_agents_share_a_panel_by_model_id(install):
    install("claude")
    install("codex")
    models = ["agent/claude-code", "agent/codex", "agent/codex/small"]

    assert [seat["model"] for seat in judge(*(f"--model={m}" for m in models)).json["panel"]] == models


@pytest.mark.parametrize(
    ("body", "flags", "said"),
    [
        ("sys.exit('log in, ' + sys.argv[1])", [], "exited with 1 (log in,"),
        ("print('x' * 300_000)", [], "256 KiB"),
        (AGREE, ["--max-tokens", 10], "--max-tokens"),
    ],
)
def test_a_failing_agent_is_a_resumable_stop(install, body, flags, said):
    install("mine", body)

    outcome = judge(*command("mine sesame"), *flags)

    assert outcome.code == 4
    assert said in outcome.stderr
    assert "sesame" not in stored()


def test_a_timeout_kills_the_children_too(install, tmp_path):
    lock = tmp_path / "held"
    hold = f"held = open({str(lock)!r}, 'w'); fcntl.flock(held, fcntl.LOCK_SH)"
    install("mine", f"import fcntl, time; {hold}; os.fork(); time.sleep(120)")

    outcome = judge(*command(), "--timeout", 1)

    assert "raise --timeout" in outcome.stderr
    with FileLock(lock, timeout=30):
        pass


@pytest.mark.parametrize(
    ("flags", "code", "said"),
    [
        (["--agent", "codex"], 4, "'codex', which was not found"),
        (["--agent", "none"], 2, "needs judges"),
        (["--agent", "command"], 2, "--agent-command"),
        (command("'open"), 2, "closing quotation"),
        (["--agent", "ollama"], 2, "--model"),
        (["--model", "agent/other"], 2, "not a valid agent id"),
        (["--agent", "codex", "--model=--yolo"], 2, "not a valid agent id"),
    ],
)
def test_a_panel_that_cannot_sit_is_refused_before_anything_starts(flags, code, said):
    outcome = judge(*flags)

    assert (outcome.code, Path(".specs/runs").exists()) == (code, False)
    assert said in outcome.stderr
    assert run("doctor", *flags).code == code


@pytest.mark.parametrize("variable", ["ENTIRE_BRAIN_NO_EGRESS", "ENTIRE_BRAIN_LOCAL_ONLY"])
def test_entires_variables_refuse_agent_programs(install, monkeypatch, variable):
    calls = install("claude")
    monkeypatch.setenv(variable, "Yes")

    assert judge("--agent", "claude-code").stderr.startswith("Error: no_egress:")
    assert calls() == []


def test_ollama_is_reached_on_loopback_only(provider, monkeypatch):
    flags = ["--agent", "ollama", "--model", "coder"]
    monkeypatch.setenv("ENTIRE_BRAIN_OLLAMA_URL", f"{provider.url}/api/generate")
    result = judge(*flags, "--no-egress").json
    assert (result["score"], result["panel"][0]["model"]) == (4, "ollama_chat/coder")

    monkeypatch.setenv("ENTIRE_BRAIN_OLLAMA_URL", "http://example.invalid/api/generate")
    assert "loopback URL" in run("doctor", *flags).stderr


def test_a_project_sets_nothing_about_agents(project):
    settings = 'agent = "command"\nagent_command = "mine"\neffort = "max"\nmodel = "openai/other"'
    (project / "debate-judge.toml").write_text(settings)

    outcome = run("doctor", "--json", "--agent", "codex")

    assert outcome.json["panel"][0]["model"] == "agent/codex"
    assert outcome.stderr.count("may not set") == 3
