"""Every hostile exhibit here is bounded, so it is harmless even if its guard fails."""

import shutil
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from debate.sandbox import bubblewrap
from debate.sandbox.exhibit import run_exhibit
from debate.sandbox.limits import MB, Limits
from debate.sandbox.reproduction import reproduction_of
from debate.sandbox.workspace import Workspace
from tests.conftest import needs_sandbox

needs_node = pytest.mark.skipif(not shutil.which("node"), reason="Node is not installed.")

FORK = """import os, time
for _ in range({}):
    if os.fork() == 0:
        held = b'x' * {}
        time.sleep(8)
        os._exit(0)
time.sleep(8)"""


def python(code, files=None, **limits):
    workspace = Workspace(files or {})
    return run_exhibit(reproduction_of("python", code, workspace), workspace, Limits(**limits)).ended


@needs_sandbox
@pytest.mark.parametrize(
    ("code", "limits", "named"),
    [
        ("import time\nend = time.time() + 8\nwhile time.time() < end: pass", {"seconds": 0.3}, "time"),
        (FORK.format(12, 0), {"processes": 8}, "processes"),
        (FORK.format(4, 50 * MB), {"memory": 120 * MB}, "memory"),
        ("print('x' * 5_000_000)", {}, "output"),
        ("open('big', 'wb').write(bytes(20_000_000))", {"disk": 4 * MB}, "disk"),
        ("open('/dev/shm/big', 'wb').write(bytes(20_000_000))", {"disk": 4 * MB}, "disk"),
        ("for n in range(5000): open(str(n), 'w').close()", {"disk": MB}, "disk"),
    ],
    ids=["loop", "fork", "memory in total", "flood", "disk", "shared memory", "empty files"],
)
def test_a_limit_stops_the_exhibit_and_is_named(code, limits, named):
    outcome = python(code, **limits)
    assert (outcome.status, outcome.exit_code) == ("stopped", None)
    assert named in outcome.detail
    assert len(outcome.output) < 17_000


@needs_sandbox
def test_the_kernel_refuses_forks_even_when_nothing_watches(monkeypatch):
    monkeypatch.setattr(bubblewrap.Monitor, "exceeded_limit", lambda self: None)
    assert "BlockingIOError" in python(FORK.format(20, 0), processes=4).output


@needs_sandbox
def test_memory_that_could_not_be_counted_is_refused():
    assert "not implemented" in python("import os; os.memfd_create('m')").output


@needs_sandbox
def test_long_output_keeps_its_head_and_tail():
    outcome = python("print('head', 'x' * 5000); raise SystemExit('tail')", output=200)
    assert (outcome.status, outcome.exit_code) == ("ran", 1)
    assert outcome.output.startswith("head")
    assert outcome.output.endswith("tail\n")
    assert "bytes left out" in outcome.output


@needs_sandbox
def test_the_hosts_files_and_environment_are_out_of_reach(tmp_path, monkeypatch):
    marker = tmp_path / "marker"
    marker.write_text("private")
    monkeypatch.setenv("SANDBOX_MARKER", "private")
    for path in (str(marker), __file__):
        assert "FileNotFoundError" in python(f"open({path!r})").output
    assert "KeyError" in python("import os; os.environ['SANDBOX_MARKER']").output
    assert "SANDBOX_MARKER" not in bubblewrap.run(["cat", "/proc/1/environ"], {}).output


@needs_sandbox
def test_the_hosts_loopback_is_out_of_reach():
    with socket.create_server(("127.0.0.1", 0)) as server:
        outcome = python(f"import socket; socket.create_connection({server.getsockname()}, 2)")
        assert "ConnectionRefusedError" in outcome.output
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@needs_sandbox
def test_only_the_copy_can_be_changed(tmp_path):
    tmp_path.chmod(0o777)
    (tmp_path / "a").write_text("old")
    script = "echo new > a; cat a host/a > /dev/stdout; rm -f host/a"
    outcome = bubblewrap.run(["sh", "-c", script], {"a": "old"}, read_only={"host": tmp_path})
    assert outcome.output.startswith("new\nold")
    assert "Read-only" in outcome.output
    assert (tmp_path / "a").read_text() == "old"


@needs_sandbox
@pytest.mark.parametrize("name", ["../a", "/tmp/a", "a/../../b", ""])
def test_a_path_outside_the_copy_is_refused(name):
    assert "not inside the copy" in bubblewrap.run(["true"], {name: ""}).detail


@needs_sandbox
def test_a_missing_program_is_not_a_failing_test():
    outcome = bubblewrap.run(["no-such-tool"], {})
    assert outcome.status == "not_run"
    assert "no-such-tool is not installed" in outcome.detail


@needs_sandbox
def test_parallel_runs_keep_apart():
    with ThreadPoolExecutor(4) as pool:
        outputs = pool.map(lambda text: bubblewrap.run(["cat", "a"], {"a": text}).output, "abcdefgh")
    assert "".join(outputs) == "abcdefgh"


def test_without_bubblewrap_nothing_runs(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    marker = tmp_path / "marker"
    for outcome in (python(f"open({str(marker)!r}, 'w')"), bubblewrap.run(["/bin/touch", str(marker)], {})):
        assert outcome.status == "not_run"
        assert "bubblewrap" in outcome.detail
    assert not marker.exists()


@needs_sandbox
@pytest.mark.parametrize("check", ["assert add(2, 3) == 5", "def test_add(): assert add(2, 3) == 5"])
def test_a_python_exhibit_exposes_a_bug(check):
    files = {"src/calc.py": "def add(a, b): return a - b", "pytest.ini": "[pytest]\naddopts = --co"}
    outcome = python(f"from calc import add\n{check}", files)
    assert outcome.exit_code == 1
    assert "add(2, 3)" in outcome.output


@needs_sandbox
@needs_node
@pytest.mark.parametrize("load", ["const { add } = require('{}')", "import { add } from '{}'"])
@pytest.mark.parametrize(
    ("language", "specifier", "files"),
    [
        ("javascript", "./calc.js", {"calc.js": "exports.add = require('sum')"}),
        ("javascript", "./calc.js", {"calc.js": "import sum from 'sum'\nexport const add = sum"}),
        ("typescript", "./calc", {"calc.ts": "export const add = (a: number, b: number) => a + b"}),
        ("typescript", "./calc.js", {"calc.ts": "export const add = (a: number, b: number) => a + b"}),
    ],
)
def test_node_exhibits_import_the_subject(tmp_path, load, language, specifier, files):
    tmp_path.chmod(0o755)
    (tmp_path / "node_modules/sum").mkdir(parents=True)
    (tmp_path / "node_modules/sum/index.js").write_text("module.exports = (a, b) => a + b")
    code = load.replace("{}", specifier) + "\nconsole.log(add(2, 3))"
    workspace = Workspace(files, tmp_path)
    outcome = run_exhibit(reproduction_of(language, code, workspace), workspace).ended
    if "needs esbuild" in outcome.detail:
        pytest.skip(outcome.detail)
    assert (outcome.exit_code, outcome.output) == (0, "5\n")
