"""The review benchmark, on invented repositories."""

import json
import re

import pytest
from click.testing import CliRunner

from benchmarks import reviews
from benchmarks.review_changes import Change, check_out, ordinary_changes
from tests.conftest import CHECKOUT, git, panel_flags
from tests.scripts import PATH, SOURCE, SPEC, claim, examining, review

URL = "https://github.com/calcom/cal.com/pull/8087"


def commit(folder, message, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    git(folder, "init")
    git(folder, "add", ".")
    git(folder, "commit", "-m", message)
    return git(folder, "rev-parse", "HEAD")


def benchmark(*arguments):
    return CliRunner().invoke(reviews.main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def code(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(CHECKOUT))
    folder = tmp_path / "code"
    commit(folder, "Begin", {"large.txt": "large\n"})
    git(folder, "update-ref", "refs/pull/2/head", commit(folder, "Find a user", {PATH: SOURCE}))
    return folder


@pytest.mark.parametrize(
    ("reported", "matches", "counts"),
    [
        ("ab", ["ab", ""], (2, 1)),
        ("ab", ["a", "a"], (3, 2)),
        ("b", ["ab", "a"], (1, 1)),
        ("", ["a", ""], (0, 0)),
    ],
    ids=["a duplicate counts against", "one item finds two", "the best match is another's", "no items"],
)
def test_counting(reported, matches, counts):
    tally = reviews.tally(list(reported), list(map(list, matches)))

    assert (tally["reported"], tally["found"], tally["known"]) == (*counts, 2)


def test_a_checkout_leaves_out_files_whose_content_is_missing(code, tmp_path):
    blob = git(code, "rev-parse", "HEAD:large.txt")
    (code / ".git/objects" / blob[:2] / blob[2:]).unlink()

    folder = check_out(code, Change("one", git(code, "rev-parse", "HEAD")), tmp_path / "work")

    assert git(folder, "diff", "--name-only", "HEAD^") == git(folder, "ls-files") == PATH
    assert git(folder, "status", "--short", "--branch") == "## one"


def test_ordinary_changes_follow_the_rule(code):
    kept = commit(code, "Kept (#1)", {"a.ts": "a\n" * 20})
    commit(code, "Short (#2)", {"b.ts": "b\n" * 19, "b.md": "b\n"})
    commit(code, "Long (#3)", {"c.tsx": "c\n" * 201})
    commit(code, "Wide (#4)", {f"d{n}.ts": "d\n" * 3 for n in range(9)})
    commit(code, "Named (#5)", {"e.ts": "e\n" * 20})
    commit(code, "Undone (#6)", {"f.ts": "f\n" * 20})
    commit(code, "Faulty (#8087)", {"g.ts": "g\n" * 20})
    commit(code, 'Recent (#10)\n\nMends #5. Revert "Undone"', {"h.ts": "h\n" * 20})

    assert ordinary_changes(code, "HEAD", too_recent=1) == [Change("ordinary-1", kept)]


def test_waiting_turns_and_their_sizes_are_shown(code, tmp_path):
    chosen = (code, tmp_path / "work", "--changes", "2")

    waiting = benchmark("judge", *chosen, "--model", "external", "--no-wait", "--spec", "code")
    _, parts, brief, diff, _, lines, unshown = (
        benchmark("sizes", *chosen).stdout.splitlines()[1].replace(",", "").split()
    )

    assert (waiting.exit_code, waiting.stdout.count("Round 0: debate-judge seat brief")) == (4, 3)
    assert int(brief) > int(diff) == len(git(code, "diff", "HEAD^")) + 1
    assert (parts, int(lines) > 0, unshown) == ("1", True, "0")


def test_from_judging_to_the_score(code, provider, tmp_path):
    work, sheets, known = tmp_path / "work", tmp_path / "sheets", tmp_path / "known"
    golden = [{"url": URL, "comments": [{"comment": "Anyone reads a user."}, {"comment": "No limit."}]}]
    theirs = {"true_positives": [{"matched_candidate": "x"}] * 2, "false_positives": [{"candidate": "y"}]}
    published = {URL: dict.fromkeys(reviews.PRODUCTS, theirs | {"false_negatives": []})}
    commit(known, "Add", {reviews.GOLDEN: json.dumps(golden), reviews.PUBLISHED: json.dumps(published)})
    (tmp_path / "spec.yaml").write_text(SPEC)

    def reviewing(request, label):
        if "Loose" in request.labels[label]:
            return review(label, severity="minor", would_fix=10)
        return review(label, "refute" if "Wrong" in request.labels[label] else "confirm")

    claims = {1: [claim("Wrong row", 9)], 2: [claim("Unchecked id")], 3: [claim("Loose test", 6)]}
    provider.script = examining(claims, reviewing)
    flags = (*panel_flags(provider), "--spec", tmp_path / "spec.yaml")
    chosen = (known, work, sheets, "--changes", "2")

    assert "0 not blocked, 1 blocked" in benchmark("judge", code, work, "--changes", "2", *flags).stdout
    assert benchmark("sheet", known, work, work / "sheets").exit_code == 2
    benchmark("sheet", *chosen)
    text = (sheets / "change-2.md").read_text()
    ids = {title: key for key, title in re.findall(r"### (\w{8})\n\n(\w+)", text)}
    assert set(ids) == {"Wrong", "Unchecked", "Loose"}
    assert not re.search("confirmed|refuted|major|minor|seat|judge", text, re.I)

    def score(**answer):
        blank = json.loads(re.search(r'\{"sheet".*', text)[0])
        (sheets / "change-2.json").write_text(json.dumps(blank | answer))
        return benchmark("score", *chosen)

    rows = score(matches={"G1": [ids["Unchecked"]], "G2": []}).stdout.splitlines()[2:7]
    assert [" ".join(row.split()) for row in rows] == [
        "Shown first 1 1/2 1.00 0.50 0.67",
        "Confirmed 2 1/2 0.50 0.50 0.50",
        "Confirmed, major or critical 1 1/2 1.00 0.50 0.67",
        "Judge 1 alone 1 0/2 0.00 0.00 0.00",
        "Published: augment 3 2/2 0.67 1.00 0.80",
    ]
    assert "another sheet" in score(sheet="older").stderr
    assert "does not answer" in score(matches={"G1": []}).stderr
    assert "not on its sheet" in score(matches={"G1": ["none"], "G2": []}).stderr
