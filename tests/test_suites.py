import json
import shutil
from dataclasses import replace

import pytest

from debate.sandbox import bubblewrap, suite
from debate.sandbox.suite import read_counts, run_suite
from tests.conftest import CHECKOUT, needs_sandbox

PYTEST = """import pytest
def test_fixture(): assert open('data.bin', 'rb').read() == bytes([0, 255]) and open('a.lock').read()
def test_wrong(): assert 1 == 2
def test_later(): pytest.skip()"""
NODE = """const { test } = require('node:test');
test('a', () => {}); test('b', () => { throw new Error('no') }); test.skip('c', () => {});"""
GO = """package a
import "testing"
func TestA(t *testing.T) { t.Run("a", func(t *testing.T) {}); t.Run("b", func(t *testing.T) { t.Fail() }) }
func TestC(t *testing.T) { t.Skip() }"""
RUST = "#[test] fn a() {}\n#[test] fn b() { panic!() }\n#[test] #[ignore] fn c() {}"
CRATE = '[package]\nname = "a"\nversion = "0.1.0"\n'


def package(script):
    return {"package.json": json.dumps({"scripts": {"test": script}})}


def figures(run):
    return run.status, run.passed, run.failed, run.skipped


@pytest.fixture
def ran(tmp_path):
    def call(files, command=None, tool="sh"):
        if not shutil.which(tool):
            pytest.skip(f"{tool} is not installed.")
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(text.encode("latin-1"))
        return run_suite(tmp_path, command)

    return call


@needs_sandbox
@pytest.mark.parametrize(
    ("tool", "files"),
    [
        ("sh", {"test_a.py": PYTEST, "data.bin": "\0\xff", "a.lock": "1"}),
        ("npm", package("node --test") | {"a.test.js": NODE}),
        ("go", {"go.mod": "module a\n", "a_test.go": GO}),
        ("cargo", {"Cargo.toml": CRATE, "src/lib.rs": RUST}),
    ],
)
def test_real_runners_are_detected_and_counted(ran, tool, files):
    run, output = ran(files, tool=tool)
    assert figures(run) == ("failed", 1, 1, 1), output
    assert run.summary() == "1 passed, 1 failed, 1 skipped"


@needs_sandbox
@pytest.mark.parametrize(
    ("tool", "files"),
    [
        ("sh", {"test_a.py": "import absent_package"}),
        ("npm", package("absent-runner")),
        ("npm", package("node --test") | {"a.test.js": "require('absent-package')"}),
        ("go", {"go.mod": "module a\n", "a_test.go": 'package a\nimport _ "example.invalid/absent"'}),
        ("cargo", {"Cargo.toml": CRATE + '[dependencies]\nabsent = "1"', "src/lib.rs": RUST}),
    ],
)
def test_a_missing_dependency_is_not_a_failure(ran, tool, files):
    run, output = ran(files, tool=tool)
    assert figures(run) == ("not_run", None, None, None), output
    assert "is missing" in run.detail


@needs_sandbox
@pytest.mark.parametrize("files", [{"a.py": "a = 1"}, {"test_a.py": "a = 1"}, {"package.json": "[1"}])
def test_no_tests_is_not_a_failure(ran, files):
    assert ran(files)[0].summary().startswith("not run: No tests were found")


@needs_sandbox
def test_a_hole_in_the_entrys_own_package_is_a_failure(ran):
    assert ran({"shop/__init__.py": "", "test_a.py": "import shop.cart"})[0].status == "failed"


@needs_sandbox
def test_several_runners_add_up(ran):
    files = package("node --test") | {"a.test.js": NODE, "test_a.py": "def test_a(): pass"}
    assert figures(ran(files, tool="npm")[0]) == ("failed", 2, 1, 1)


@needs_sandbox
def test_a_given_command_runs_on_a_copy_and_its_output_is_masked(ran, tmp_path):
    token = "ghp_" + "a1B2" * 9
    code = f"import unittest\nclass A(unittest.TestCase):\n def test_a(self): print('{token}')"
    run, output = ran({"test_a.py": code}, "python -m unittest && seq 9000 && rm test_a.py")
    assert figures(run) == ("passed", 1, 0, 0)
    assert "[masked]" in output
    assert "bytes left out" in output
    assert (tmp_path / "test_a.py").exists()


@needs_sandbox
def test_links_bring_nothing_of_the_host_in(tmp_path):
    (tmp_path / "entry").mkdir()
    (tmp_path / "marker").write_text("private")
    (tmp_path / "entry/link").symlink_to(tmp_path / "marker")
    (tmp_path / "entry/node_modules").symlink_to(tmp_path)
    assert "private" not in run_suite(tmp_path / "entry", "cat link /tmp/node_modules/marker")[1]


@needs_sandbox
def test_a_stopped_suite_names_the_limit(ran, monkeypatch):
    monkeypatch.setattr(suite, "LIMITS", replace(suite.LIMITS, seconds=0.2))
    assert ran({}, "sleep 8")[0].summary() == "not run: Stopped at the time limit of 0.2 seconds."


def test_without_a_sandbox_nothing_runs(ran, tmp_path, monkeypatch):
    monkeypatch.setattr(bubblewrap, "unavailable", lambda: "There is no sandbox.")
    assert ran({}, f"touch {tmp_path}/marker")[0].summary() == "not run: There is no sandbox."
    assert not (tmp_path / "marker").exists()


@needs_sandbox
@pytest.mark.parametrize(
    ("name", "summary"), [("atlas", "2 passed"), ("birch", "8 passed"), ("cobalt", "2 passed, 1 failed")]
)
def test_the_example_entries(name, summary):
    assert run_suite(CHECKOUT / "examples/link-shortener" / name, None)[0].summary() == summary


@pytest.mark.parametrize(
    "output",
    [
        "=== 1 failed, 4 passed, 2 skipped, 3 warnings, 1 error in 61.20s (0:01:01) ===",
        "Ran 8 tests in 0.002s\n\nFAILED (failures=1, errors=1, skipped=1, expected failures=1)",
        "\u2139 tests 8\n\u2139 pass 4\n\u2139 fail 2\n\u2139 skipped 1\n\u2139 todo 1",
        "Test Suites: 1 failed, 1 total\nTests:       2 failed, 2 skipped, 4 passed, 8 total",
        " Test Files  1 failed (1)\n      Tests  2 failed | 4 passed | 2 skipped (8)",
        "  4 passing (9ms)\n  2 pending\n  2 failing",
    ],
    ids=["pytest", "unittest", "node", "jest", "vitest", "mocha"],
)
def test_summaries_are_read(output):
    assert read_counts(output) == {"passed": 4, "failed": 2, "skipped": 2}
