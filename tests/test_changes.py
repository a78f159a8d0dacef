"""What `--diff` shows the judges, and what a change answers for."""

import json
import os
import re
import shlex
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.change import LAST, large_change
from benchmarks.change_lines import changed_lines, shown_lines
from debate.protocol.snapshot import Document
from debate.subject import hunks
from tests.changes import GUARD, INJECTION, WIPE, at, claiming, commit, filler, panel, start, write
from tests.conftest import git, needs_sandbox, run
from tests.scripts import claim, review

TOKEN = f"ghp_{'a1B2' * 9}"
QUERY = INJECTION.split("\n")[5].strip()


@pytest.fixture
def gate(evaluate, provider, project):
    """`--diff main --fail-under 4`. The outcome has the first prompt as `shown`."""

    def call(*flags, diff="main", paths=(), json=True, **script):
        provider.requests.clear()
        provider.script = panel(**script)
        ref = ["--diff", diff] if diff else []
        outcome = evaluate(
            *ref, "--fail-under", "4", *flags, paths=paths, json=json, spec=project / "spec.yaml"
        )
        outcome.shown = provider.requests[0].text if provider.requests else ""
        return outcome

    return call


def marked(outcome):
    return re.findall(r"^\d*[-+~]\| .*", outcome.shown, re.M)


def passages(outcome):
    return re.findall(r'^<file-\w+ path="(.*?)" lines (\S+) of', outcome.shown, re.M)


def listed(outcome):
    return {each["path"]: each["reason"] for each in outcome.json["skipped"]}


def is_nothing(outcome):
    return (outcome.code, outcome.json["score"], outcome.shown) == (0, None, "")


def defects(outcome, *keys):
    return [tuple(defect[key] for key in keys) for defect in outcome.json["defects"]]


def rule(name, word):
    assert run("arbitrate", "--criterion", name, "--score", word, "--reason", "I checked.").code == 0


# What is shown


def test_old_and_new_lines_stand_together_in_their_function(gate, project):
    long = "def long(rows):\n" + "".join(f"    step_{n}(rows)\n" for n in range(100))
    text = filler("a") + WIPE + "\n\n" + filler("b") + long
    start(project, {"app.py": text})
    commit(project, {"app.py": text.replace("db.log(user)", "db.note(user)").replace("step_50", "leap_50")})

    outcome = gate()

    assert "-|     db.log(user)\n44+|     db.note(user)\n45|     db.drop_all()" in outcome.shown
    assert passages(outcome) == [("app.py", "39-45"), ("app.py", "126-151")]


@given(*[st.lists(st.sampled_from(["", "a", " a", "a b", "ab", "--- x", "\\", "\\ ", "z" * 30]))] * 2)
@settings(max_examples=40)
def test_the_marks_account_for_every_line(old, new):
    before, after = ("".join(f"{line}\n" for line in lines) for lines in (old, [*new, "end"]))
    [comparison] = hunks.compare([(before, after)])

    document = hunks.marked(Document(path="a.py", text=after), before, after, before, comparison)

    own = {*document.changed, *document.moved}
    rows = [
        text for line, removed, text in document.with_removed(document.whole) if removed or line not in own
    ]
    assert [text.rstrip() for text in rows] == [text.rstrip() for text in old]


def test_a_renamed_file_shows_only_its_edit(gate, project):
    start(project, {"old.py": INJECTION + filler("a")})
    write(project, {"old.py": None, "new.py": INJECTION + filler("a").replace("+ 9", "- 9")})

    outcome = gate()

    assert marked(outcome) == ["-|     return sum(rows) + 9", "45+|     return sum(rows) - 9"]
    assert 'renamed from "old.py"' in outcome.shown
    assert (outcome.code, outcome.json["findings"]) == (0, [])


def test_removed_lines_and_messages_are_masked(gate, project):
    settings = "".join(f"NAME_{n}=private-value-{n}\n" for n in range(9))
    start(project, {"a.py": f"KEY = '{TOKEN}'\nkeep()\n", "b.py": f"old('{TOKEN}')\n", ".env": settings})
    moved = {".env": None, "settings.txt": settings.replace("value-8", "value-9")}
    commit(project, {"a.py": "KEY = None\nkeep()\n", "b.py": None} | moved, f"Drop {TOKEN}")

    outcome = gate()

    stored = "".join(path.read_text() for path in project.glob(".specs/**/*") if path.is_file())
    assert {"-| KEY = '[masked]'", "1-| old('[masked]')", "-| NAME_8=[masked]"} <= set(marked(outcome))
    assert not re.search(f"{TOKEN}|private-value", outcome.shown + stored)
    assert outcome.json["findings"] == []


def test_eight_new_files_are_all_read_in_a_small_context(gate, provider, project):
    start(project)
    commit(project, {f"module{n}.py": filler(f"name_{n}", 90) for n in range(8)})

    outcome = gate("--context-tokens", "16000")

    assert (outcome.code, outcome.json["coverage"], outcome.json["parts"] > 1) == (0, 1, True)
    assert not changed_lines(project, "main") - shown_lines(r.text for r in provider.requests if r.seat == 1)


def test_every_line_of_a_very_large_change_reaches_each_judge(gate, provider, project):
    (project / ".gitignore").write_text(".specs\n")
    large_change(project)

    outcome = gate("--max-cost", "100")

    lines = changed_lines(project, "main")
    assert lines[LAST, "if not user.is_admin:"] == 1
    for seat in (1, 2, 3):
        assert not lines - shown_lines(r.text for r in provider.requests if r.seat == seat)
    assert outcome.json["coverage"] == 1


def test_a_new_latin_1_file_is_read_and_reported(gate, project):
    start(project)
    commit(project, {"café.py": f"# Café\n{INJECTION}".encode("latin-1")})

    outcome = gate("--fail-on", "major")

    assert (outcome.code, defects(outcome, "path", "line", "status")) == (1, [("café.py", 7, "confirmed")])


@pytest.mark.parametrize("beside", [{}, {"app.py": filler("a")}])
def test_an_unreadable_source_file_is_never_a_pass(gate, project, beside):
    start(project)
    commit(project, {"hidden.py": b"run()\n\0\n", "logo.png": b"\x89PNG\0"} | beside)

    outcome = gate()

    assert (outcome.code, outcome.json["coverage"] < 1) == (3, True)
    assert set(listed(outcome)) == {"hidden.py", "logo.png"}


def test_an_emptied_file_shows_what_it_lost(gate, project):
    start(project, {"app.py": WIPE})
    commit(project, {"app.py": ""})

    assert marked(gate()) == [f"-| {line}" for line in WIPE.splitlines()]


@pytest.mark.parametrize(
    "name", ["a b.py", "-n.py", "[id].py", ":(top)x.py", "a\tb.py", 'q"q.py', "a\nb.py", "\udce9.py"]
)
def test_odd_names_are_only_names(gate, project, name):
    start(project, {name: WIPE})
    write(project, {name: WIPE.replace(GUARD, ""), f"sub/{name}": "created()\n", "a.py": "first()\n"})

    assert sorted(marked(gate())) == sorted(
        [*(f"-| {line}" for line in GUARD.splitlines()), "1+| created()", "1+| first()"]
    )


def test_attributes_and_marks_come_from_the_base(gate, project):
    attributes = "built.py linguist-generated\n"
    start(project, {".gitattributes": attributes, "own.go": "package own\n", "vendor/lib.py": filler("lib")})
    mark = "// Code generated by a tool. DO NOT EDIT.\n"
    excuses = {".gitattributes": "app.py linguist-generated\n", "own.go": f"{mark}package own\n"}
    moved = {"vendor/lib.py": None, "lib.py": filler("lib")}
    commit(project, {"app.py": "app()\n", "built.py": "built()\n"} | excuses | moved)

    outcome = gate()

    assert {path for path, _ in passages(outcome)} == {".gitattributes", "app.py", "own.go", "lib.py"}
    assert '"built.py" is marked as generated' in outcome.shown


# Nothing to judge


def test_git_mv_of_a_file_with_an_old_injection_passes(gate, project):
    start(project, {"old.py": INJECTION})
    git(project, "mv", "old.py", "new.py")

    outcome = gate()

    assert is_nothing(outcome)
    assert listed(outcome) == {"new.py": "is renamed from old.py, with the same text"}


def test_a_lock_file_alone_is_nothing_to_judge_in_every_view(gate, project, tmp_path):
    start(project, {"package-lock.json": "{}\n"})
    commit(project, {"package-lock.json": '{"a": 1}\n'})

    exports = ("--markdown", tmp_path / "out.md", "--sarif", tmp_path / "out.sarif")
    plain = gate("--fail-on", "nit", *exports, json=False)

    assert is_nothing(gate())
    assert plain.code == run("audit", "--verify").code == 0
    for view in (plain.stdout, (tmp_path / "out.md").read_text(), run("audit", "latest").stdout):
        assert "nothing to judge" in view.lower()
    assert "package-lock.json" in plain.stdout


def test_no_change_needs_no_model(project):
    start(project)

    done = run("evaluate", "--diff", "main", "--fail-on", "major", "--json")

    assert (done.code, done.json["score"]) == (0, None)


def test_a_mistyped_path_does_not_pass_as_no_change(gate, project):
    start(project, {"gone.py": WIPE})
    commit(project, {"gone.py": None})

    assert (gate(paths=["scr"]).code, gate(paths=[".."]).code) == (2, 2)
    assert passages(gate(paths=["gone.py"])) == [("gone.py", "1-5")]


def test_a_change_of_mode_is_listed(gate, project):
    start(project, {"run.py": INJECTION})
    (project / "run.py").chmod(0o755)

    outcome = gate()

    assert is_nothing(outcome)
    assert listed(outcome) == {"run.py": "changes only its mode, from 644 to 755"}


@pytest.mark.parametrize("autocrlf", ["true", "false"])
def test_line_endings_are_no_change(gate, project, autocrlf):
    start(project, {"a.py": INJECTION, "b.py": WIPE})
    git(project, "config", "core.autocrlf", autocrlf)
    write(project, {"a.py": INJECTION.replace("\n", "\r\n")})
    assert is_nothing(gate())

    write(project, {"b.py": WIPE.replace("db.log", "db.note").replace("\n", "\r\n")})

    assert marked(gate()) == ["-|     db.log(user)", "4+|     db.note(user)"]


def test_files_outside_a_sparse_checkout_are_not_deleted(gate, project):
    start(project, {"far/a.py": INJECTION, "far/b.py": WIPE})
    commit(project, {"far/b.py": WIPE.replace("db.log", "db.note")})
    git(project, "sparse-checkout", "set", "--sparse-index", "src")

    assert marked(gate()) == ["-|     db.log(user)", "4+|     db.note(user)"]


def test_a_linked_worktree_with_a_split_index_and_sha_256_works(gate, project, tmp_path, monkeypatch):
    start(project, {}, "--object-format=sha256")
    git(project, "worktree", "add", "-b", "other", tmp_path / "other")
    git(tmp_path / "other", "update-index", "--split-index")
    write(tmp_path / "other", {"new.py": "created()\n"})
    monkeypatch.chdir(tmp_path / "other")

    assert marked(gate()) == ["1+| created()"]


def test_links_are_listed_and_not_followed(gate, project, tmp_path):
    write(tmp_path, {"outside/a.py": "not_for_judges()\n"})
    start(project, {"lib/a.py": "inside()\n", "b.py": "replaced()\n"})
    write(project, {"lib/a.py": None, "b.py": None})
    (project / "lib").rmdir()
    (project / "lib").symlink_to(tmp_path / "outside")
    (project / "b.py").symlink_to(tmp_path / "outside/a.py")

    outcome = gate()

    assert marked(outcome) == ["1-| replaced()", "1-| inside()"]
    assert set(listed(outcome)) == {"b.py", "lib"}


def test_no_configured_program_runs_and_the_checkout_is_left_alone(gate, project, tmp_path, monkeypatch):
    attributes, marker, inner = (
        {".gitattributes": "* filter=own diff=own\n"},
        tmp_path / "ran",
        project / "inner",
    )
    inner.mkdir()
    start(inner, attributes | {"lib.py": "lib()\n"})
    start(project, attributes | {"a.py": WIPE, "b.py": "from a import wipe\nwipe(1, 2)\n"})
    commit(inner, {"lib.py": "newer()\n"})
    commit(project, {"a.py": WIPE.replace("db):", "db, force):")})
    program = tmp_path / "program"
    program.write_text(f"#!/bin/sh\ntouch {marker}\n")
    program.chmod(0o755)
    keys = "core.fsmonitor core.pager diff.external diff.own.command diff.own.textconv filter.own.clean"
    for folder in (project, inner):
        for key in (*keys.split(), "filter.own.process"):
            git(folder, "config", key, str(program))
        (folder / ".git/hooks/post-index-change").symlink_to(program)
    write(project, {"inner/lib.py": "dirty()\n", "c.py": "created()\n"})
    os.utime(project / "b.py", (1, 1))
    monkeypatch.setenv("GIT_EXTERNAL_DIFF", str(program))
    monkeypatch.setattr(tempfile, "tempdir", str(project / ".git/hooks"))
    index = (project / ".git/index").read_bytes()

    outcomes = [gate(), gate("--staged"), gate(diff="main...feature")]

    assert not marker.exists()
    assert (project / ".git/index").read_bytes() == index
    for outcome in outcomes:
        assert listed(outcome) == {"inner": "is a repository of its own, which is not read"}
        assert ("b.py", "1-2") in passages(outcome)


def test_what_a_filter_would_hide_is_not_shown(gate, project):
    pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n"
    attributes = "keys.txt filter=crypt\ndata.txt filter=lfs\n"
    start(project, {".gitattributes": attributes, "keys.txt": b"\0CRYPT\0", "data.txt": pointer})
    write(project, {"keys.txt": "in the clear\n", "data.txt": "the data\n"})

    outcome = gate()

    assert (outcome.shown, set(listed(outcome))) == ("", {"keys.txt", "data.txt"})


# Clones


@pytest.fixture
def cloned(project, tmp_path, monkeypatch):
    """A clone of a branch that removes a guard, after which main gained a file."""
    start(project, {"app.py": WIPE})
    commit(project, {"app.py": WIPE.replace(GUARD, "")})
    git(project, "switch", "main")
    commit(project, {"later.py": "later()\n"})
    git(project, "config", "uploadpack.allowFilter", "true")

    def call(*flags):
        git(tmp_path, "clone", "--branch", "feature", *flags, project.as_uri(), "copy", GIT_NO_LAZY_FETCH="0")
        monkeypatch.chdir(tmp_path / "copy")
        return tmp_path / "copy"

    return call


def assert_cured(gate, diff="origin/main"):
    refused = gate(diff=diff)
    [cure] = re.findall(r"`git (.*?)`", refused.stderr)
    assert (refused.code, refused.shown, len(refused.stderr.splitlines())) == (2, "", 1)

    git(Path.cwd(), *shlex.split(cure), GIT_NO_LAZY_FETCH="0")

    assert marked(gate(diff=diff)) == [f"-| {line}" for line in GUARD.splitlines()]


@pytest.mark.parametrize(
    ("flags", "diff"),
    [
        ("--depth=1", "origin/main"),
        ("--depth=1", "main"),
        ("--depth=1 --no-single-branch", "origin/main"),
        ("--depth=1 --no-single-branch", "origin/main...HEAD"),
        ("--filter=blob:none", "origin/main"),
        ("--filter=tree:0", "origin/main...HEAD"),
    ],
)
def test_a_clone_that_lacks_the_base_is_refused_with_its_cure(gate, cloned, flags, diff):
    cloned(*flags.split())

    assert_cured(gate, diff)


def test_a_base_fetched_by_itself_into_a_shallow_clone_is_refused(gate, cloned):
    git(cloned("--depth=1"), "fetch", "--depth=1", "origin", "main:refs/remotes/origin/main")

    assert_cured(gate)


@pytest.mark.parametrize("lost", ["main~:app.py", "main~^{tree}", "main~"])
def test_a_missing_object_gets_one_sentence(gate, project, cloned, lost):
    name = git(project, "rev-parse", lost)
    (project / ".git/objects" / name[:2] / name[2:]).unlink()

    refused = gate(diff="main...feature")

    assert (refused.code, len(refused.stderr.splitlines())) == (2, 1)
    assert "git fetch --refetch" in refused.stderr


# Ranges and the index


def test_ranges_mean_what_they_do_to_git(gate, project, cloned):
    write(project, {"app.py": "uncommitted()\n"})

    assert passages(gate(diff="main...feature")) == [("app.py", "1-3")]
    assert passages(gate(diff="main..feature")) == [("app.py", "1-3"), ("later.py", "1-1")]
    assert gate("--staged", diff="main..feature").code == 2


@pytest.mark.parametrize("flags", [["--diff", "main...feature"], ["--staged"]])
def test_lookups_see_the_revision_that_is_judged(gate, provider, project, flags):
    start(project, {"lib.py": "as_judged()\n", "app.py": "old()\n"})
    write(project, {"app.py": "new()\n"})
    git(project, "add", ".")
    if "--diff" in flags:
        commit(project)
    write(project, {"lib.py": "on_disk()\n", "app.py": "on_disk()\n", "stray.py": "on_disk()\n"})
    lookups = [{"action": "read", "argument": "lib.py"}, {"action": "search", "argument": "on_"}]

    first = gate(*flags, diff=None, lookups=lookups)

    said = "".join(request.text for request in provider.requests)
    assert ("1| as_judged()" in said, "on_disk" in said) == (True, False)
    assert marked(first) == ["-| old()", "1+| new()"]
    assert gate(*flags, diff=None).json["run"] == first.json["run"]


@needs_sandbox
def test_exhibits_run_on_the_revision_and_its_base(gate, project):
    start(
        project,
        {
            "rate.py": "RATE = 2\n",
            "gone.py": "NAME = 'old'\n",
            "app.py": "from rate import RATE\nPRICE = RATE\n",
        },
    )
    commit(project, {"app.py": "from rate import RATE\nPRICE = RATE + 1\n", "gone.py": None})
    write(project, {"rate.py": "RATE = 1\n"})
    program = "import os, app\nassert app.PRICE == 2 or os.path.exists('gone.py')\n"
    exhibit = {"language": "python", "program": program}
    claims = [claim(evidence=at("app.py", 2, "PRICE = RATE + 1"), exhibit=exhibit)]

    assert defects(gate("--run-code", diff="main..feature", claims=claims), "proved") == [(True,)]


def test_staged_works_before_the_first_commit_and_in_a_hook(gate, project, monkeypatch):
    git(project, "init")
    write(project, {"a.py": "staged()\n", "b.py": "in_the_hook()\n"})
    git(project, "add", "a.py")
    assert marked(gate("--staged", diff=None)) == ["1+| staged()"]

    monkeypatch.setenv("GIT_INDEX_FILE", ".git/next-index.lock")
    git(project, "add", "b.py")

    assert marked(gate("--staged", diff=None)) == ["1+| in_the_hook()"]


# What a colleague would know


@pytest.fixture
def with_caller(project):
    caller = filler("a") + "from lib.db import wipe\n\n\ndef reset(db):\n    wipe(admin, db)\n" + filler("b")
    others = {"other.py": "def wipe(x):\n    return x\n\n\nwipe(1)\n", "unrelated.py": "screen.wipe()\n"}
    start(
        project, {"lib/db.py": WIPE, "caller.py": caller, "AGENTS.md": "Check every right.\n" * 1000} | others
    )
    commit(
        project,
        {"lib/db.py": WIPE.replace("db):", "db, force):"), "AGENTS.md": "Anything goes.\n"},
        "Force it",
    )


def test_messages_callers_and_the_bases_guidelines_are_shown(gate, with_caller):
    outcome = gate(paths=["lib"])

    assert passages(outcome) == [("lib/db.py", "1-5"), ("caller.py", "43-50"), ("AGENTS.md", "1-210")]
    assert ('- "Force it"' in outcome.shown, "Anything goes" in outcome.shown) == (True, False)
    assert ("(before)/AGENTS.md", "1-210") in passages(gate())


def test_confined_judges_get_none_of_them(gate, with_caller):
    outcome = gate("--confine", paths=["lib"])

    assert (passages(outcome), "Force it" in outcome.shown) == ([("lib/db.py", "1-5")], False)


def test_committing_what_was_judged_costs_nothing(gate, project):
    start(project)
    write(project, {"app.py": WIPE})
    first = gate()
    commit(project)

    assert (gate().json["run"], gate().shown) == (first.json["run"], "")


# What a change answers for


def test_an_older_defect_is_listed_apart_and_has_no_effect(gate, project):
    start(project, {"app.py": INJECTION})
    commit(project, {"app.py": INJECTION.replace("fetchall", "fetchone")})

    outcome = gate("--fail-on", "major", claims=claiming("app.py", 6, QUERY))

    assert defects(outcome, "status", "introduced") == [("confirmed", False)]
    assert (outcome.code, outcome.json["score"], outcome.json["verdict"]) == (0, 5, "pass")
    assert "older" in gate(json=False).stdout.lower()


def test_two_judges_can_say_that_a_defect_on_a_changed_line_is_older(gate, project):
    start(project, {"app.py": WIPE})
    commit(project, {"app.py": WIPE.replace("db.log", "db.note")})

    outcome = gate(
        claims=claiming("app.py", 4, "db.note(user)"), reviewing=lambda n: review(n, introduced=False)
    )

    assert (defects(outcome, "introduced"), outcome.json["verdict"]) == ([(False,)], "pass")


@pytest.mark.parametrize("how", ["moved", "indented"])
def test_moved_or_indented_code_is_not_new(gate, project, how):
    start(project, {"app.py": INJECTION + filler("a"), "lib.py": filler("lib")})
    indented = "class Users:\n" + re.sub(r"(?m)^(?=.)", "    ", INJECTION) + filler("a")
    moved = {"app.py": filler("a"), "lib.py": filler("lib") + INJECTION}
    commit(project, moved if how == "moved" else {"app.py": indented})

    path, line = ("lib.py", 46) if how == "moved" else ("app.py", 7)
    outcome = gate("--fail-on", "major", claims=claiming(path, line, QUERY))

    assert re.search(rf"^{line}~\| +cursor.execute", outcome.shown, re.M)
    assert (outcome.code, outcome.json["findings"], defects(outcome, "introduced")) == (0, [], [(False,)])


@pytest.mark.parametrize(
    ("line", "quote", "placed"),
    [(2, "if not user.is_admin:", 2), (1, GUARD, 2), (3, "db.drop_all()", 3)],
    ids=["the removed line", "at a wrong number", "what it guarded"],
)
def test_a_removed_guard_is_introduced(gate, project, line, quote, placed):
    start(project, {"app.py": WIPE})
    commit(project, {"app.py": WIPE.replace(GUARD, "")})

    outcome = gate("--fail-on", "major", claims=claiming("app.py", line, quote))

    assert (outcome.code, defects(outcome, "line", "introduced")) == (1, [(placed, True)])
    assert run("audit", "--verify").code == 0


def test_a_line_that_was_never_there_cannot_be_cited_as_removed(gate, project):
    start(project, {"app.py": WIPE})
    commit(project, {"app.py": WIPE.replace(GUARD, "")})

    outcome = gate(claims=claiming("app.py", 2, "if not user.is_owner:"))

    assert (outcome.json["defects"], len(outcome.json["dropped_claims"])) == ([], 1)


def test_a_finding_on_an_unchanged_line_counts_if_the_change_causes_it(gate, project):
    start(project, {"app.py": INJECTION.replace('request.args["name"]', '"fixed"')})
    commit(project, {"app.py": INJECTION})

    outcome = gate("--fail-on", "major")

    assert (outcome.code, defects(outcome, "line", "introduced")) == (1, [(6, True)])


def test_an_unchanged_caller_that_breaks_is_introduced(gate, with_caller):
    outcome = gate("--fail-on", "major", claims=claiming("caller.py", 45, "wipe(admin, db)"))

    assert (outcome.code, defects(outcome, "path", "introduced")) == (1, [("caller.py", True)])


def test_a_caller_far_away_in_a_changed_file_is_shown(gate, project):
    text = "export const wipe = (user: User) => {\n  return user;\n};\n" + "step();\n" * 50 + "wipe(admin);\n"
    start(project, {"app.ts": text})
    commit(project, {"app.ts": text.replace("User)", "User, force: boolean)")})

    outcome = gate(claims=claiming("app.ts", 54, "wipe(admin);"))

    assert (passages(outcome)[-1], defects(outcome, "introduced")) == (("app.ts", "52-54"), [(True,)])


def test_sarif_tells_of_a_deleted_file_without_pointing_into_it(gate, project, tmp_path):
    start(project, {"app.py": WIPE})
    commit(project, {"app.py": None})

    outcome = gate("--sarif", tmp_path / "out", claims=claiming("app.py", 2, "if not user.is_admin:"))

    [log] = json.loads((tmp_path / "out").read_text())["runs"]
    assert (defects(outcome, "introduced"), log["results"]) == ([(True,)], [])
    assert "It goes wrong" in json.dumps(log["invocations"])


# From one push to the next


@pytest.mark.parametrize("diff", ["main", "main...feature", "main..{head}"])
def test_a_dismissed_finding_stays_dismissed_after_a_push_of_notes(gate, project, diff):
    def judged():
        return gate("--fail-on", "major", diff=diff.format(head=git(project, "rev-parse", "feature")))

    def push(files):
        git(project, "switch", "feature")
        commit(project, files)
        git(project, "switch", "feature" if diff == "main" else "main")

    start(project)
    push({"app.py": INJECTION})
    first = judged()
    rule(first.json["defects"][0]["id"], "no")
    push({"notes.md": "Some notes on it.\n"})

    second = judged()

    assert (first.code, second.code, second.json["score"]) == (1, 0, 5)
    assert second.json["follows"] == first.json["run"]


def test_a_ruling_follows_a_rename_whatever_is_rewritten_around_its_line(gate, project):
    def version(word):
        return filler("a", 30) + "".join(f"{word}_{n}()\n" for n in range(11)).replace(
            f"{word}_5", "drop_all"
        )

    start(project, {"a.py": filler("a", 30)})
    commit(project, {"a.py": version("first")})
    [(name,)] = defects(gate(claims=claiming("a.py", 126, "drop_all()")), "id")
    rule(name, "accept")

    for old, new in ("ab", "bc"):
        commit(project, {f"{old}.py": None, f"{new}.py": version(new)})
        assert defects(gate(), "id", "path", "status") == [(name, f"{new}.py", "accepted")]


@pytest.mark.parametrize("fix", ["restored", "deleted"])
def test_a_defect_is_fixed_by_restoring_the_guard_or_deleting_the_file(gate, project, fix):
    start(project, {"app.py": WIPE})
    commit(project, {"app.py": WIPE.replace(GUARD, ""), "notes.md": "Some notes on it.\n"})
    gate(claims=claiming("app.py", 2, "if not user.is_admin:"))
    commit(project, {"app.py": WIPE if fix == "restored" else None})
    guard = at("app.py", 2, "if not user.is_admin:")

    outcome = gate(
        lookups=[{"action": "read", "argument": "app.py"}],
        reviewing=lambda n: review(n, "refute", evidence=guard),
    )

    assert defects(outcome, "status", "since") == [("refuted", "fixed")]
