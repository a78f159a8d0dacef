"""What a developer is shown of the defects, in every view."""

import html
import io
import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from rich.console import Console

from debate.account.defects import MOST_OUTPUT_LINES
from debate.account.run import read_run
from debate.account.trail import read_trail
from debate.auditing.target import find
from debate.bus.store import Store
from debate.protocol.defect import MOST_CLAIMS
from debate.protocol.result import Result
from debate.views.audit import show_trail
from debate.views.page.render import page
from debate.views.presenter import QuietPresenter
from debate.views.pull_request import WORD_JOINER, pull_request_summary
from debate.views.result import show_result, show_results
from debate.views.sarif import sarif
from tests.conftest import git, needs_sandbox, panel_flags, run
from tests.contests import REQUIREMENTS, Panel, write_entry
from tests.scripts import INVENTED, PATH, SOURCE, by_round, cite, claim, examining, reply, review

SUMMARIES = ("terminal", "report", "pull request", "page")
QUERY = cite()["quote"]
MENDED = "const rows = await db.query(sql, [ownId(id)]);"
CLAIMS = {
    1: [
        claim("Anyone reads anyone", scenario="Ann asks for Bob.", fix="Compare the ids."),
        claim("It takes the first row", line=9),
    ],
    2: [claim("It compares loosely", line=6), claim("The name is vague", line=3)],
    3: [claim("The statement is stale", line=4), claim("A made-up hole", evidence=[INVENTED])],
}


def line_of(request, label):
    return int(re.search(r":(\d+)", request.labels[label])[1])


def mixed(request, label):
    """By line: critical, contested, worth fixing, not worth fixing and refuted."""
    return {
        5: review(label, severity="critical", evidence=[cite()]),
        9: review(label, ("confirm", "refute", "unsure")[request.seat - 1]),
        6: review(label, severity="minor", would_fix=50),
        3: review(label, severity="minor", would_fix=49),
        4: review(label, "refute", reason="It is rebuilt at start."),
    }[line_of(request, label)]


def words(text):
    """Without wrapping or Markdown's escapes."""
    return " ".join(text.replace(WORD_JOINER, "").replace("\\", "").split())


def page_words(text):
    """What shows before anything is unfolded."""
    shown = re.sub(r"<head>.*</head>|<details.*?</details>", "", text, flags=re.S)
    return words(html.unescape(re.sub(r"<[^>]+>", "", shown)))


def views(outcome):
    """Of the latest run, given the command that printed its result."""
    name = re.search(r"reports/(\S+)\.md", outcome.stdout)[1]
    assert run("audit", name, "--html", "a.html", "--markdown", "a.md", "--sarif", "a.sarif").code == 0
    return {
        "terminal": words(outcome.stdout),
        "report": words(Path(f".specs/reports/{name}.md").read_text(encoding="utf-8")),
        "pull request": words(Path("a.md").read_text(encoding="utf-8")),
        "page": page_words(Path("a.html").read_text(encoding="utf-8")),
        "audit": words(run("audit", name).stdout),
        "sarif": words(Path("a.sarif").read_text(encoding="utf-8")),
    }


def printed(show, *arguments, width=120):
    out = Console(file=io.StringIO(), width=width)
    show(out, *arguments)
    return out.file.getvalue()


def views_of(record):
    """Of the latest run, had it ended in this result."""
    stored = find(Store(Path(".specs")), record.run)
    trail = replace(read_trail(stored), outcome=record, runs=[read_run(stored, record, record.subject)])
    return {
        "terminal": words(printed(show_result, record, Path())),
        "several": words(printed(show_results, [record, record], Path())),
        "report": words(QuietPresenter().run_summary(stored, record)),
        "pull request": words(pull_request_summary([record])),
        "page": page_words(page(trail)),
        "audit": words(printed(show_trail, trail)),
        "sarif": words(json.dumps(sarif([record]))),
    }


def lacking(shown, *parts, among=SUMMARIES):
    """The views that do not have these parts in this order."""
    return [view for view in among if not re.search(".*".join(map(re.escape, parts)), shown[view])]


def having(shown, part, among=SUMMARIES):
    return [view for view in among if part in shown[view]]


def ids():
    return {defect["line"]: defect["id"] for defect in run("audit", "latest", "--json").json["defects"]}


def alerts():
    return json.loads(Path("a.sarif").read_text())["runs"][0]["results"]


@pytest.fixture
def committed(project):
    """The files that `views` writes are no part of a change."""
    (project / ".gitignore").write_text("a.*\n")
    git(project, "init")
    git(project, "add", ".")
    git(project, "commit", "-m", "Start")


@pytest.fixture
def faulty(evaluate, provider):
    provider.script = examining(CLAIMS, mixed)
    return views(evaluate(json=False))


def test_the_verdict_comes_first_then_what_matters_then_the_scores_then_a_count(faulty):
    order = (
        *("1 confirmed critical defect", "2 defects to fix and 1 to check", "Anyone reads anyone"),
        *(
            f"{PATH}:5",
            ids()[5],
            "confirmed by 3 of 3 judges",
            QUERY,
            "Ann asks for Bob.",
            "Compare the ids.",
        ),
        *("It takes the first row", "contested: 1 for, 1 against, 1 unsure", "It compares loosely"),
        *("Judge 1", "capped by", "1 other confirmed, 1 refuted, 1 dropped for lack of a quote"),
    )

    assert lacking(faulty, *order) == []
    for title in ("The name is vague", "The statement is stale", "A made-up hole"):
        assert having(faulty, title) == []


def test_a_line_is_quoted_once(evaluate, provider):
    provider.script = examining({1: [claim()], 2: [claim("It is slow", criterion="clarity")]})

    shown = views(evaluate(json=False))

    assert lacking(shown, "2 defects to fix") == []
    # The page ends with a listing of the source, to which each place links.
    shown["page"] = shown["page"].partition("The cited")[0]
    assert [shown[view].count(QUERY) for view in SUMMARIES] == [1] * 4


def test_audit_has_everything_and_can_be_narrowed(faulty):
    parts = (
        *("Anyone reads anyone", "Judge 2 refutes it", "Other confirmed defects", "The name is vague"),
        *("Refuted claims", "The statement is stale", "It is rebuilt at start."),
        *("dropped for lack of a quote", "A made-up hole", "not verified"),
    )
    document = run("audit", "latest", "--json").json

    def lines(*flags):
        return [defect["line"] for defect in run("audit", "latest", "--json", *flags).json["defects"]]

    assert lacking(faulty, *parts, among=["audit"]) == []
    assert lacking({"page": Path("a.html").read_text(encoding="utf-8")}, parts[-2], among=["page"]) == []
    assert sorted(lines()) == [3, 4, 5, 6, 9]
    assert [each["title"] for each in document["dropped_claims"]] == ["A made-up hole"]
    assert (lines("--unresolved"), lines("--criterion", ids()[4])) == ([9], [4])


def test_audit_tells_a_judges_like_answers_to_merged_claims_once(evaluate, provider):
    provider.script = examining(
        {seat: [claim(f"Fault {seat}")] for seat in (1, 2, 3)},
        lambda request, label: review(
            label, same_as="D1", reason=f"Seat {request.seat} traced it.", evidence=[cite()]
        ),
    )
    evaluate()

    text = words(run("audit", "latest").stdout)

    assert "Judge 2 confirms claims 1, 2, 3 (major" in text
    assert (text.count("Seat 2 traced it."), text.count(QUERY)) == (1, 1)


def test_arbitrate_lists_what_needs_a_ruling_and_then_what_can_take_one(faulty):
    named, listed, text = ids(), run("arbitrate", "--json").json, words(run("arbitrate", "--list").stdout)

    assert [each["item"] for each in listed["contested"]] == [named[9]]
    assert [each["id"] for each in listed["defects"]] == [named[5], named[6], named[3]]
    assert re.search(f"{named[9]}.*Ruling accept gives.*{named[5]}.*rule no to refute it.*To rule:", text)
    assert named[4] not in text


@pytest.mark.parametrize(
    ("word", "status"), [("no", "refuted"), ("accept", "accepted"), ("nit", "confirmed")]
)
def test_a_defect_that_a_person_set_aside_is_named_with_that_person(evaluate, provider, word, status):
    provider.script = examining({1: [claim()]}, lambda _, label: review(label, would_fix=20))
    [defect] = evaluate().json["defects"]

    shown = views(
        run("arbitrate", "--criterion", defect["id"], "--score", word, "--reason", "So.", "--by", "Al")
    )

    assert lacking(shown, "Set aside by a ruling", defect["title"], f"ruled {status} by Al") == []
    assert lacking(shown, f"ruled {status} by Al", among=["audit", "sarif"]) == []


def test_sarif_has_the_defects_that_stand_under_fingerprints_that_last(faulty, evaluate, provider, project):
    def marks():
        return {a["partialFingerprints"]["debateJudgeDefect/v1"]: a["partialFingerprints"] for a in alerts()}

    named, before = ids(), marks()
    levels = {a["partialFingerprints"]["debateJudgeDefect/v1"]: a["level"] for a in alerts()}
    (project / PATH).write_text("// A note.\n" + SOURCE)
    part = {"path": PATH, "line": 6, "quote": "db.query(sql, [id])"}
    provider.script = examining({3: [claim("Other words", criterion="clarity", evidence=[part])]})
    evaluate("--specs-dir", "fresh", "--sarif", "a.sarif")

    assert levels == {named[5]: "error", named[9]: "warning", named[6]: "warning", named[3]: "note"}
    assert marks() == {named[5]: before[named[5]]}


def test_a_later_run_tells_new_from_still_there_from_fixed(evaluate, provider, project):
    provider.script = examining({1: [claim("Mended"), claim("Left", line=9)]})
    earlier = evaluate().json["run"]
    (project / PATH).write_text(SOURCE.replace(QUERY, MENDED))
    mended = review("", "refute", evidence=[cite() | {"quote": MENDED}])
    provider.script = lambda request: (
        examining(
            {1: [claim("Fresh", line=3, severity="critical")]},
            lambda _, label: mended | {"defect": label} if line_of(request, label) == 5 else review(label),
        )(request)
        | ({} if request.round else reply(cite(3), security=5, clarity=5))
    )

    shown = views(evaluate(json=False))
    against = run("audit", "latest", "--against", earlier)

    assert lacking(shown, "Fresh", "judges; new") == lacking(shown, "Left", "judges; still there") == []
    assert lacking(shown, "Fixed since the last run", "Mended") == []
    assert "Mended" not in shown["sarif"]
    assert re.search("New defects.*Fresh.*Still there.*Left.*Fixed.*Mended", words(against.stdout))


def test_against_never_calls_a_defect_gone_when_nobody_looked(evaluate, provider, project):
    provider.script = examining({1: [claim()]})
    earlier = evaluate().json
    (project / "other.ts").write_text(SOURCE)
    provider.script = lambda request: reply(cite() | {"path": "other.ts"}, security=5, clarity=5)
    evaluate(paths=["other.ts"])

    changes = run("audit", "latest", "--against", earlier["run"], "--json").json["defects"]

    assert {kind: [each["id"] for each in listed] for kind, listed in changes.items() if listed} == {
        "not_looked_at": [earlier["defects"][0]["id"]]
    }
    assert "Not looked at" in run("audit", "latest", "--against", earlier["run"]).stdout


@needs_sandbox
def test_a_proved_defect_comes_with_its_reproduction(evaluate, provider, project):
    (project / "calc.py").write_text("def add(a, b):\n    return a - b\n")
    evidence = {"path": "calc.py", "line": 2, "quote": "return a - b"}
    program = "from calc import add\nif True:\n    assert add(2, 3) == 5, 'wrong sum'"
    script = examining({1: [claim(evidence=[evidence], exhibit={"language": "python", "program": program})]})
    provider.script = lambda r: script(r) | ({} if r.round else reply(evidence, security=5, clarity=5))

    outcome = evaluate("--run-code", paths=["calc.py"], json=False)

    parts = (
        "proved by running",
        "exhibit.py",
        words(program),
        "python3 exhibit.py",
        "AssertionError: wrong sum",
    )
    assert lacking(views(outcome), *parts, among=[*SUMMARIES, "audit"]) == []
    assert f"\n{program}\n" in outcome.stdout


PYTHON_CHATTER = "    for n in range(40): print(n)\n"
PYTHON_FAILURE = "    assert add(2, 3) == 5, 'wrong sum' + '\\nmore' * 40\n"
LONG_FAILURES = {
    "script": ("python", f"from calc import add\nif True:\n{PYTHON_CHATTER}{PYTHON_FAILURE}"),
    "pytest": ("python", f"from calc import add\ndef test_sum():\n{PYTHON_CHATTER}{PYTHON_FAILURE}"),
    "node": (
        "javascript",
        "for (let n = 0; n < 40; n++) console.log(n);\n"
        "require('node:assert').equal(2 - 3, 5, 'wrong sum' + '\\nmore'.repeat(40));",
    ),
}


@needs_sandbox
@pytest.mark.parametrize("runner", LONG_FAILURES)
def test_a_long_output_is_shown_from_the_failed_assertion(evaluate, provider, project, runner):
    language, program = LONG_FAILURES[runner]
    if language == "javascript" and not shutil.which("node"):
        pytest.skip("Node is not installed.")
    (project / "calc.py").write_text("def add(a, b):\n    return a - b\n")
    provider.script = examining({1: [claim(exhibit={"language": language, "program": program})]})

    text = evaluate("--run-code", paths=[PATH, "calc.py"], json=False).stdout

    shown = re.search(r"earlier lines left out]\n(.*)\n\[\d+ later lines", text, re.S)[1].split("\n")
    assert len(shown) == MOST_OUTPUT_LINES
    assert re.search("AssertionError.*: wrong sum", shown[3])


def test_the_claim_limit_is_said_when_it_is_met(evaluate, provider):
    provider.script = examining({2: [claim(f"Fault {n}", severity="nit") for n in range(MOST_CLAIMS)]})

    shown = views(evaluate(json=False))

    assert lacking(shown, f"Judge 2 met the limit of {MOST_CLAIMS} claims", among=shown) == []


def test_a_score_that_moved_with_no_new_evidence_is_marked(evaluate, provider):
    scripted = by_round((1, 4, 4), (4, 4, 4))
    old = reply(cite(5), security=4, clarity=4)
    provider.script = lambda request: old if (request.seat, request.round) == (1, 1) else scripted(request)
    marked = views(evaluate(json=False))
    provider.script = scripted
    Path(PATH).write_text(SOURCE + "\n// A note.\n")
    unmarked = views(evaluate(json=False))

    trails, mark = ("audit", "report", "page"), "with no evidence new to that judge"
    assert lacking(marked, f"moved from 1 to 4, {mark}", among=trails) == []
    assert lacking(unmarked, "moved from 1 to 4", among=trails) == having(unmarked, mark, trails) == []


def add_unreadable_files(folder):
    (folder / "long.py").write_text(f"import os\nDATA = [{'1, ' * 9000}]\n")
    (folder / "old.py").write_bytes(b"\0\0")
    (folder / "package-lock.json").write_text("{}")


GAPS = ("Unread, as", "long.py:2", "Not read in full", "old.py is binary", "Listed, not read", "lock.json is")


def test_the_coverage_and_what_was_not_read_show_in_every_view(evaluate, project):
    earlier = evaluate(paths=["src"]).json["run"]
    add_unreadable_files(project / "src")

    outcome = evaluate("--context-tokens", 8000, paths=["src"], json=False)

    shown = views(outcome)
    shown["against"] = words(run("audit", "latest", "--against", earlier).stdout)
    shown["each"] = words(evaluate("--context-tokens", 8000, "--each", paths=["src"], json=False).stdout)
    # 11 of 13 lines.
    assert lacking(shown, "was shown 84% of", *GAPS, among=shown) == []
    assert lacking(shown, "was shown 84%", "No defect to fix in the lines that were read") == []
    assert [view for view in shown if shown[view].count("old.py") != 1] == []
    assert ["84% read" in row for row in run("audit").stdout.splitlines()[1:]] == [True, False]
    assert run("audit", "latest", "--json").json["skipped"]["src"][0]["path"] == "src/old.py"


@pytest.mark.parametrize(("share", "said"), [(0.9999, "99%"), (0.29, "29%")])
def test_the_coverage_is_rounded_down(evaluate, share, said):
    record = Result.model_validate(evaluate().json)

    shown = views_of(record.model_copy(update={"coverage": share}))

    assert lacking(shown, f"was shown {said} of", among=shown) == []


def test_many_skipped_files_are_counted_and_audit_names_them_all(evaluate, project):
    for number in range(8):
        (project / f"src/old{number}.py").write_bytes(b"\0\0")

    shown = views(evaluate(paths=["src"], json=False))

    assert lacking(shown, "old4.py is binary; and 3 more", among=shown) == []
    assert having(shown, "old7.py", shown) == ["audit"]
    assert "old7.py" in Path("a.html").read_text(encoding="utf-8")


def test_an_older_defect_is_listed_apart(committed, evaluate, provider, project):
    earlier = evaluate().json["run"]
    (project / PATH).write_text(SOURCE.replace(QUERY, MENDED))
    new = claim("Brought in", evidence=[cite() | {"quote": MENDED}])
    provider.script = examining(
        {1: [new, claim("Long there", line=9)]},
        lambda request, label: review(label, introduced=line_of(request, label) == 5),
        line=3,
    )

    shown = views(evaluate("--diff", "HEAD", paths=[], json=False))
    shown["against"] = words(run("audit", "latest", "--against", earlier).stdout)
    shown["arbitrate"] = words(run("arbitrate", "--list").stdout)

    assert lacking(shown, "1 defect to fix", "Brought in", "Older than this change", "Long there") == []
    assert lacking(shown, "Brought in", "Older", "Long there", among=["audit", "against", "arbitrate"]) == []
    assert lacking(shown, '"note"', "Long there (major, older than this change", among=["sarif"]) == []


@pytest.mark.parametrize(
    ("name", "content", "why"), [("package-lock.json", "{}", "is a lock file"), ("old.py", "\0", "is binary")]
)
def test_a_change_with_nothing_to_judge_says_so_in_every_view(
    committed, evaluate, project, name, content, why
):
    earlier = evaluate().json["run"]
    (project / name).write_text(content)

    outcome = evaluate("--diff", "HEAD", paths=[], json=False)

    shown = views(outcome)
    assert lacking(shown, f"{name} {why}", among=shown) == []
    assert having(shown, "was shown 0% of", shown) == (list(shown) if name == "old.py" else [])
    others = {
        "plan": evaluate("--diff", "HEAD", "--dry-run", paths=[], json=False).stdout,
        "list": run("audit").stdout,
        "against": run("audit", "latest", "--against", earlier).stdout,
        "each": evaluate("--diff", "HEAD", "--each", paths=["src", name], json=False).stdout,
    }
    everywhere = {view: text.lower() for view, text in (shown | others).items()}
    assert lacking(everywhere, "nothing to judge", among=everywhere) == []
    for untrue in ("judges agree", "judge 1", "already judged", "no defect"):
        assert having(everywhere, untrue, everywhere) == []
    assert run("audit", "latest", "--verify").code == run("audit", "--stats").code == 0
    assert "Nothing is contested" in run("arbitrate").stdout
    ruled = run("arbitrate", "--criterion", "security", "--score", 5, "--reason", "So.")
    assert (ruled.code, "nothing to judge" in ruled.stderr) == (2, True)


def test_a_result_with_no_score_is_shown_in_every_view(evaluate):
    record = Result.model_validate(evaluate().json)
    unscored = {"score": None, "vote": None, "scores": [None] * 3, "first_scores": [None] * 3}
    criteria = [each.model_copy(update=unscored) for each in record.criteria]
    empty = dict.fromkeys(("score", "vote", "lowest", "highest")) | {"recommendation": "Nobody scored."}

    shown = views_of(record.model_copy(update=empty | {"criteria": criteria}))

    assert lacking(shown, "Nobody scored.", among=[*SUMMARIES, "audit"]) == []
    assert having(shown, "None", shown) == having(shown, "No defect") == lacking(shown, "Criterion") == []


def test_a_low_score_is_explained_by_weaknesses_unless_a_confirmed_defect_blocks(evaluate, provider):
    script = examining({1: [claim()]}, lambda _, label: review(label, severity="minor"))
    low = reply(cite(6), "It compares loosely.", security=2, clarity=2)
    provider.script = lambda request: script(request) | ({} if request.round else low)

    assert lacking(views(evaluate(json=False)), "1 defect to fix", "It compares loosely.") == []


def test_at_80_columns_neither_a_standing_nor_a_cap_is_broken(evaluate, provider):
    provider.script = examining(CLAIMS, mixed)
    record = Result.model_validate(evaluate().json).model_copy(update={"follows": "earlier"})
    defects = [each.model_copy(update={"path": f"packages/server/{PATH}"}) for each in record.defects]

    text = printed(show_result, record.model_copy(update={"defects": defects}), Path(), width=80)

    assert "\n  contested: 1 for, 1 against, 1 unsure; new\n" in text
    assert re.search(rf"^security: capped by {PATH}:5$", text, re.M)
    assert re.search(rf"^security .* 2 +capped by {PATH}:5", printed(show_result, record, Path()), re.M)


def test_a_comparison_names_the_deciding_defect_and_the_skipped_files(project, provider):
    panel = Panel({"a": 5, "b": 4})
    made = claim("It leaks", evidence=[{"path": "main.py", "line": 1, "quote": 'MARK = "a"'}])

    def script(request):
        if request.kind != "turn" or re.findall(r'\n1\| MARK = "(\w+)"', request.text) != ["a"]:
            return panel(request)
        if request.labels:
            return {"reviews": [review(label, severity="critical") for label in request.labels]}
        return panel(request) | {"defects": [made]}

    provider.script = script
    (project / "req.md").write_text(REQUIREMENTS)
    for mark in "ab":
        write_entry(project / mark, mark)
    add_unreadable_files(project / "a")

    shown = views(run("compare", "req.md", "a", "b", "--context-tokens", 8000, *panel_flags(provider)))

    assert lacking(shown, "It leaks", "confirmed by 3 of 3 judges", among=shown) == []
    assert lacking(shown, "was shown 50% of", *GAPS, among=shown) == []
    assert "50% read" in run("audit").stdout
    assert "It leaks" in run("arbitrate", "--list").stdout
