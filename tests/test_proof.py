"""Exhibits: what they can import, what counts as proof, and how a claim carries one."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from debate.judges.exhibits import MOST_PROOFS
from debate.sandbox import exhibit as sandbox
from debate.sandbox.limits import Limits
from debate.sandbox.reproduction import reproduction_of
from debate.sandbox.workspace import Workspace
from tests.changes import write
from tests.conftest import git, needs_sandbox, run
from tests.scripts import PATH, claim, examining
from tests.test_sandbox import needs_node

pytestmark = needs_sandbox

SITE = f".venv/lib/python3.{sys.version_info.minor}/site-packages"
PACKAGES = {
    # Node cannot find these names without running the file.
    "node_modules/common/index.js": "module.exports = Object.assign(() => 'ok', {['si'+'gn']: () => 'ok'})",
    "node_modules/compiled/index.js": "exports.__esModule = true; exports.default = () => 'ok'",
    "node_modules/modern/package.json": '{"type": "module", "exports": "./index.js"}',
    "node_modules/modern/index.js": "export default () => 'ok'; export const sign = () => 'ok'",
}
CALC = {
    "calc.py": "def add(a, b):\n    return a - b\n\n\ndef guard():\n    assert False\n",
    "calc.js": "exports.add = (a, b) => a - b; exports.guard = () => require('assert').ok(false)",
}
NODE = "const assert = require('node:assert'); const { add, guard } = require('./calc.js');\n"
NODE_TEST = NODE + "const { test } = require('node:test');\n"
UNITTEST = "import unittest\nclass T(unittest.TestCase):\n    def test(self): "


def trial(folder, language, program, files, installed=PACKAGES, limits=None):
    write(folder, installed)
    workspace = Workspace(files, folder)
    done = sandbox.run_exhibit(reproduction_of(language, program, workspace), workspace, limits)
    if "needs esbuild" in done.ended.detail:
        pytest.skip(done.ended.detail)
    return done


@needs_node
@pytest.mark.parametrize("kind", ["commonjs", "module"])
@pytest.mark.parametrize(
    "load", ["import { all } from './src/a.js'", "const { all } = await import('./src/a')"]
)
def test_typescript_imports_packages_as_it_does_in_its_project(tmp_path, kind, load):
    source = """import * as star from "common";
        import whole, { sign } from "common";
        import compiled from "compiled";
        import modern, * as names from "modern";
        import { aliased } from "@/b";
        import { linked } from "linked";
        import { nested } from "../tools/c";
        const calls = [star.sign, star, whole, whole.sign, sign, compiled, modern, names.sign];
        export const all: string[] = [...calls.map((call) => call()), aliased, linked, nested];"""
    files = {
        "package.json": json.dumps({"type": kind}),
        "tsconfig.json": '{"extends": "./base"}',
        "base.json": '// Shared.\n{"compilerOptions": {"paths": {"@/*": ["./src/*"],}}}',
        "src/a.ts": source,
        "src/b.ts": "export const aliased: string = 'ok'",
        "packages/linked/package.json": '{"main": "index.ts"}',
        "packages/linked/index.ts": "export { linked } from 'built'",
        "packages/built/package.json": '{"main": "dist/index.js"}',
        "tools/package.json": "{}",
        "tools/c.ts": "export { nested } from 'common'",
    }
    installed = PACKAGES | {
        "tools/node_modules/common/index.js": "exports.nested = 'ok'",
        "packages/built/dist/index.js": "exports.linked = 'ok'",
    }
    write(tmp_path, installed)
    (tmp_path / "node_modules/linked").symlink_to("../packages/linked")
    (tmp_path / "node_modules/built").symlink_to(tmp_path / "packages/built")

    done = trial(tmp_path, "typescript", f"{load}\nconsole.log(...all)", files)

    assert (done.ended.output.split(), done.outcome) == (["ok"] * 11, "passed"), done.ended.output


@pytest.mark.parametrize(
    ("program", "outcome"),
    [
        ("assert add(2, 3) == 5", "assertion_failed"),
        ("def test(five): assert add(2, 3) == five", "assertion_failed"),
        ("import pytest\ndef test():\n    with pytest.raises(KeyError): add(1, 1)", "assertion_failed"),
        (UNITTEST + "self.assertEqual(add(2, 3), 5)", "assertion_failed"),
        (UNITTEST + "self.assertEqual(add(2, 3), 5)\nunittest.main()", "assertion_failed"),
        (UNITTEST + "self.assertEqual(add(2, 3), 5)\nunittest.main(exit=False)", "assertion_failed"),
        (UNITTEST + "self.assertEqual(add(2, 0), 2)", "passed"),
        ("import pytest\ndef test(): assert 0\nif __name__ == '__main__': pytest.main()", "assertion_failed"),
        ("assert add(2, 0) == 2", "passed"),
        ("def test(): assert add(2, 0) == 2", "passed"),
        ("guard()", "error"),
        ("def test(): guard()", "error"),
        (UNITTEST + "guard()", "error"),
        ("import missing", "error"),
        ("assert (", "error"),
        ("print('AssertionError'); add(1, None)", "error"),
        ("class Other:\n    def test(self): assert False", "error"),
        ("import pytest\ndef test(): pytest.skip()", "error"),
    ],
)
def test_only_a_python_exhibits_own_assertion_counts(tmp_path, program, outcome):
    files = dict(CALC)
    if "five" in program:
        files["tests/conftest.py"] = "import pytest\n@pytest.fixture\ndef five(): return 5"
    done = trial(tmp_path, "python", f"from calc import add, guard\n{program}", files)
    assert done.outcome == outcome, done.ended.output


@needs_node
@pytest.mark.parametrize("language", ["javascript", "typescript"])
@pytest.mark.parametrize(
    ("program", "outcome"),
    [
        (NODE + "assert.equal(add(2, 3), 5)", "assertion_failed"),
        (NODE + "await assert.rejects(async () => add(2, 3))", "assertion_failed"),
        (NODE + "try {\n  await 1\n} finally {}\nassert.equal(add(2, 3), 5)", "assertion_failed"),
        (NODE_TEST + "test('a', () => assert.equal(add(2, 3), 5))", "assertion_failed"),
        (NODE_TEST + "test('a', () => assert.equal(add(2, 0), 2))", "passed"),
        (NODE + "guard()", "error"),
        (NODE_TEST + "test('a', () => guard())", "error"),
        (NODE_TEST, "error"),
        (NODE + "require('missing')", "error"),
        (NODE + "assert(", "error"),
    ],
)
def test_only_a_node_exhibits_own_assertion_counts(tmp_path, language, program, outcome):
    done = trial(tmp_path, language, program, CALC)
    assert done.outcome == outcome, done.ended.output


@pytest.mark.parametrize(
    ("language", "program", "missing"),
    [
        ("python", "import absent", True),
        ("python", "from calc import absent\ndef test(): pass", True),
        ("python", f"from calc import absent\n{UNITTEST}pass", True),
        ("python", f"import calc\n{UNITTEST}calc.absent()", True),
        ("python", "import calc\ndef test(): calc.add(1, 2, absent=3)", True),
        ("python", "import broken", False),
        ("python", "import broken\ndef test(): pass", False),
        ("python", "import calc\ncalc.add(1, None)", False),
        ("python", "print().total", False),
        *(
            pytest.param("typescript", program, missing, marks=needs_node)
            for program, missing in [
                ("import './absent'", True),
                ("await import('./absent.js')", True),
                ("import { absent } from './calc'\nabsent()", True),
                ("import { absent } from './modern.mjs'\nawait absent()", True),
                (NODE_TEST + "test('a', () => add.absent())", True),
                ("import './broken'", False),
                (NODE + "guard()", False),
            ]
        ),
    ],
)
def test_code_that_does_not_exist_is_told_from_code_that_cannot_start(tmp_path, language, program, missing):
    more = {"broken.py": "import absent", "broken.js": "require('absent')", "modern.mjs": "export {}"}
    done = trial(tmp_path, language, program, CALC | more)
    assert (done.outcome, done.code_missing) == ("error", missing), done.ended.output


@pytest.mark.parametrize(
    ("named", "path"),
    [
        ("checks/new.py", "checks/new.py"),
        ("calc.py", "calc_.py"),
        ("ignored.py", "ignored_.py"),
        ("../up.py", "exhibit.py"),
        ("link/new.py", "exhibit.py"),
        ("calc.py/new.py", "exhibit.py"),
    ],
)
def test_a_reproduction_replaces_nothing_and_stays_in_the_project(tmp_path, named, path):
    write(tmp_path, {"project/ignored.py": "", "other/a.py": ""})
    (tmp_path / "project/link").symlink_to(tmp_path / "other")
    workspace = Workspace(CALC, tmp_path / "project")
    assert reproduction_of("python", f"# path: {named}\nassert 0", workspace).path == path


@pytest.mark.parametrize(
    ("kind", "program", "command"),
    [
        ("commonjs", "import './a'", "npx tsx exhibit.ts"),
        ("commonjs", "require('./a')", "npx tsx exhibit.ts"),
        ("commonjs", "await import('./a')", "npx tsx exhibit.mts"),
        ("module", "require('./a')", "npx tsx exhibit.mts"),
        ("module", "import { test } from 'vitest'", "npx vitest run exhibit.test.ts"),
        ("module", "test('a', () => {})", "npx vitest run --globals=true exhibit.test.ts"),
        ("commonjs", "import { test } from '@jest/globals'", "npx jest --runTestsByPath exhibit.test.ts"),
    ],
)
def test_a_typescript_reproduction_suits_its_package(tmp_path, kind, program, command):
    (tmp_path / "node_modules/.bin").mkdir(parents=True)
    (tmp_path / "node_modules/.bin/vitest").symlink_to("../vitest/vitest.mjs")
    workspace = Workspace({"package.json": json.dumps({"type": kind})}, tmp_path)
    assert reproduction_of("typescript", program, workspace).command(workspace) == command


@needs_node
@pytest.mark.parametrize("kind", ["commonjs", "module"])
@pytest.mark.parametrize(
    "program",
    [NODE + "assert.equal(add(2, 3), 5)", NODE_TEST + "test('a', () => assert.equal(add(2, 3), 5))"],
)
def test_a_failure_shows_the_exhibits_frames_and_not_nodes(tmp_path, kind, program):
    files = {"package.json": json.dumps({"type": kind}), "calc.cjs": CALC["calc.js"]}
    done = trial(tmp_path, "typescript", program.replace("calc.js", "calc.cjs"), files)
    frames = [line for line in done.ended.output.splitlines() if line.strip().startswith("at ")]
    assert done.outcome == "assertion_failed", done.ended.output
    assert frames
    assert all("/copy/exhibit." in frame for frame in frames), done.ended.output


def test_a_timeout_proves_nothing(tmp_path):
    program = "import time\ntime.sleep(8)\nassert False"
    assert trial(tmp_path, "python", program, {}, limits=Limits(seconds=0.3)).outcome == "error"


def test_the_projects_virtual_environment_is_used_read_only(tmp_path):
    installed = {f"{SITE}/dep.py": "value = 1", f"{SITE}/editable.pth": str(tmp_path / "code")}
    program = "import dep, own\nprint(dep.value, own.value)\nopen(dep.__file__, 'w')"
    output = trial(tmp_path, "python", program, {"code/own.py": "value = 2"}, installed).ended.output
    assert output.startswith("1 2\n")
    assert "Read-only" in output


@pytest.mark.parametrize("link", ["node_modules", "tools/node_modules", ".venv", SITE])
def test_a_link_gets_no_other_folder_mounted(tmp_path, link):
    write(tmp_path / "other", {"dep.py": "", f"{SITE.removeprefix('.venv/')}/dep.py": ""})
    (tmp_path / "project" / link).parent.mkdir(parents=True)
    (tmp_path / "project" / link).symlink_to(tmp_path / "other")
    workspace = Workspace({"tools/package.json": "{}"}, tmp_path / "project")
    assert (workspace.node_folders, workspace.site_packages(".")) == ({}, None)


def proof(program, language="python", **more):
    return claim(exhibit={"language": language, "program": program}, **more)


@pytest.mark.parametrize(
    ("language", "program"),
    [
        ("python", "from calc import add\nassert add(2, 3) == 5, 'wrong sum'"),
        (
            "python",
            "# path: checks/test_sum.py\nfrom calc import add\ndef test(): assert add(2, 3)==5, 'wrong sum'",
        ),
        ("python", f"from calc import add\n{UNITTEST}self.assertEqual(add(2, 3), 5, 'wrong sum')"),
        pytest.param("javascript", NODE + "await 1; assert(add(2, 3) === 5, 'wrong sum')", marks=needs_node),
    ],
)
def test_a_proved_defect_fails_when_pasted_into_the_project(evaluate, provider, project, language, program):
    write(project, CALC | {"pyproject.toml": ""})
    provider.script = examining({1: [proof(program, language)]})

    [defect] = evaluate("--run-code").json["defects"]

    assert defect["proved"]
    exhibit = defect["exhibit"]
    assert "its own assertion failed" in provider.requests[-1].text
    assert program.split("\n")[-1] in provider.requests[-1].text
    assert "its own assertion failed" in next(project.glob(".specs/reports/*.1.md")).read_text()
    assert run("audit", "--verify").code == 0
    write(project, {exhibit["path"]: exhibit["program"]})
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    pasted = subprocess.run(exhibit["command"], shell=True, capture_output=True, text=True, env=environment)
    assert pasted.returncode == 1
    assert "AssertionError" in pasted.stdout + pasted.stderr
    assert "wrong sum" in pasted.stdout + pasted.stderr


def test_a_long_output_keeps_its_failed_assertion(evaluate, provider, project):
    write(project, CALC | {"pyproject.toml": ""})
    noise = "import atexit, sys\nnoise = lambda: print('noise\\n' * 400, file=sys.stderr)\n"
    program = f"{noise}noise(); atexit.register(noise)\nfrom calc import add\nassert add(2, 3) == 5, 'sum'"
    provider.script = examining({1: [proof(program, "python")]})

    [defect] = evaluate("--run-code").json["defects"]

    output = defect["exhibit"]["on_subject"]["output"]
    assert "[...]\nAssertionError: sum" in output
    assert output.endswith("[exit code 1]")


@pytest.mark.parametrize(
    ("before", "on_base", "proved"),
    [
        ("def add(a, b): return a + b", "passed", True),
        ("def add(a, b): return a * b", "assertion_failed", False),
        ("def add(a, b): return a / 0", "error", False),
        ("import uninstalled", "error", False),
        ("def other(): pass", "error", True),
    ],
)
def test_a_change_is_proved_wrong_only_if_the_base_was_right_or_lacked_the_code(
    evaluate, provider, project, before, on_base, proved
):
    source = (project / PATH).read_text()
    write(project, {PATH: "", "calc.py": f"import gone\n{before}", "gone.py": "x = 1"})
    git(project, "init")
    git(project, "add", ".")
    git(project, "commit", "-m", "Start")
    (project / "gone.py").unlink()
    write(project, {PATH: source, "calc.py": CALC["calc.py"], "new.py": "x = 1"})
    program = "import os\nprint(os.path.exists('new.py'))\nimport calc\nassert calc.add(2, 3) == 5"
    provider.script = examining({1: [proof(program)]})

    [defect] = evaluate("--run-code", "--diff", "HEAD", paths=[]).json["defects"]

    exhibit = defect["exhibit"]
    assert (exhibit["on_base"]["outcome"], defect["proved"]) == (on_base, proved)
    assert [exhibit[side]["output"].split()[0] for side in ("on_base", "on_subject")] == ["False", "True"]
    assert "Before the change" in provider.requests[-1].text


@needs_node
@pytest.mark.parametrize(
    ("imports", "command"),
    [("* as common", """npx tsx -e 'require("./exhibit.mts")'"""), ("common", "npx tsx exhibit.mts")],
)
def test_a_module_is_reproduced_as_commonjs_only_if_node_would_hide_a_name(
    evaluate, provider, project, imports, command
):
    source = f"import {imports} from 'common'\nexport const sign = (): string => common.sign()"
    write(project, PACKAGES | {"package.json": '{"type": "module"}', "sign.ts": source})
    program = "import assert from 'node:assert'\nimport { sign } from './sign'\nassert.equal(sign(), 'other')"
    provider.script = examining({1: [proof(program, "typescript")]})

    [defect] = evaluate("--run-code").json["defects"]

    if "needs esbuild" in defect["exhibit"]["on_subject"]["output"]:
        pytest.skip("esbuild is not installed.")
    assert (defect["proved"], defect["exhibit"]["command"]) == (True, command)


@needs_node
def test_a_package_uses_its_workspace_above(evaluate, provider, project):
    above = {"package.json": '{"workspaces": ["*"]}', "sibling/index.js": "exports.x = require('common')()"}
    write(project.parent, PACKAGES | above | {"project/package.json": "{}"})
    (project.parent / "node_modules/sibling").symlink_to("../sibling")
    provider.script = examining(
        {1: [proof("require('assert').equal(require('sibling').x, 1)", "javascript")]}
    )
    assert evaluate("--run-code").json["defects"][0]["proved"]


@pytest.fixture
def ran(monkeypatch):
    programs, real = [], sandbox.run_exhibit

    def counted(exhibit, workspace):
        programs.append(exhibit.program)
        return real(exhibit, workspace)

    monkeypatch.setattr(sandbox, "run_exhibit", counted)
    return programs


def test_a_claim_carries_the_experiment_that_it_cites(evaluate, provider, ran):
    program = "print('it is wrong')\nassert 1 == 2"

    def script(request):
        output = next((word for word in request.text.split('"') if word.endswith(".out")), None)
        if request.seat == 1 and not request.round and not output:
            return {"lookups": [{"action": "run_python", "argument": program}]}
        cited = claim(exhibit={"language": "", "program": ""})
        cited["evidence"].append({"path": output, "line": 1, "quote": "it is wrong"})
        return examining({1: [cited]})(request)

    provider.script = script
    [defect] = evaluate("--run-code").json["defects"]
    assert (defect["proved"], defect["exhibit"]["program"], ran) == (True, program, [program])


def test_a_turn_runs_a_bounded_number_and_none_again_when_resumed(evaluate, provider, project, ran):
    provider.script = examining({1: [proof(f"assert {n} < 0", title=f"Fault {n}") for n in range(7)]})
    evaluate("--run-code", "--rounds", "0")
    report = next(project.glob(".specs/reports/*.1.md"))
    written = report.read_text()
    report.unlink()

    evaluate("--run-code", "--rounds", "0")

    assert len(ran) == MOST_PROOFS
    assert report.read_text() == written
    assert f"at most {MOST_PROOFS} claims" in written


def test_without_consent_an_exhibit_is_neither_offered_nor_run(evaluate, provider, ran):
    provider.script = examining({1: [proof("assert False")]})
    [defect] = evaluate().json["defects"]
    assert (defect["exhibit"], ran) == (None, [])
    assert '"exhibit"' not in json.dumps(provider.requests[0].body)
    evaluate("--run-code")
    assert '"exhibit"' in json.dumps(provider.requests[-1].body)
