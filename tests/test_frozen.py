"""What each release stored still opens, verifies and resumes.

Nothing in `frozen/` is ever made again. `projects/` holds whole project folders as a release left them.
`projects.json` gives the command for each, its digest, and what that release gave on running it again.
The scripts here are the ones that it was answered by. `examined` and `change` use protocol 2.
"""

import json
import os
import shutil
from pathlib import Path

import pytest

from tests.changes import panel
from tests.conftest import run
from tests.provider import Fault

FROZEN = Path(__file__).parent / "frozen"
DIGESTS = json.loads((FROZEN / "digests.json").read_text())
PROJECTS = json.loads((FROZEN / "projects.json").read_text())
BEFORE_ANY_RUN = 1_600_000_000
QUERY = {"path": "src/api/users.ts", "line": 5, "quote": "const rows = await db.query(sql, [id]);"}
NO_ROW = {"path": "src/api/users.ts", "line": 7, "quote": "return null;"}
GUARD = {"path": "src/middleware/auth.ts", "line": 2, "quote": "if (!user.isAdmin) throw forbidden();"}
ROUTE = {"path": "src/routes.ts", "line": 1, "quote": 'app.get("/users/:id", requireAdmin, findUser);'}


def scoring(evidence, **scores):
    return {
        "assessments": [
            {"criterion": criterion, "evidence": [evidence], "reason": "The line shows it.", "score": score}
            for criterion, score in scores.items()
        ]
    }


EXTERNAL_ANSWERS = (scoring(QUERY, security=1, clarity=4), scoring(NO_ROW, security=3))


def rest_of_the_rebuttal(request):
    """Judge 2 cites what it looked up before the stop. Judge 3 starts its turn, and reads another file."""
    if request.seat == 2:
        return scoring(GUARD, security=4)
    if request.replies:
        return scoring(ROUTE, security=5)
    return {"lookups": [{"action": "read", "argument": ROUTE["path"], "line": 1}]}


def holding(request):
    return scoring(QUERY, security=4)


def outcome_of(document):
    """The scores and the verdict of a run, a comparison or a board."""
    if "submissions" in document:
        rows = [[row["submission_id"], row["rank"], row["composite"]] for row in document["submissions"]]
        return {"ranking": document["ranking"], "provisional": document["provisional"], "rows": rows}
    if "places" in document:
        return {key: document[key] for key in ("run", "status", "winner", "provisional")} | {
            "places": [[place["label"], place["place"], place["total"]] for place in document["places"]],
            "close_calls": [call["outcome"] for call in document["close_calls"]],
        }
    return {key: document[key] for key in ("run", "status", "verdict", "score", "rounds")} | {
        "criteria": {each["id"]: [each["score"], each["scores"]] for each in document["criteria"]},
        "calls": document["usage"]["calls"],
    }


@pytest.fixture
def unpack(tmp_path, monkeypatch, provider):
    # `--api-base` is part of a run's fingerprint, and this port is not the one that the runs were made on.
    monkeypatch.setenv("OPENAI_API_BASE", provider.url)
    monkeypatch.setenv("OPENAI_API_KEY", "unused")
    provider.script = lambda request: Fault(400, "no call was expected")

    def into_the_working_folder(name):
        folder = tmp_path / "project"
        shutil.unpack_archive(FROZEN / "projects" / f"{name}.zip", folder)
        # A file that is newer than a run is out of its judges' reach.
        for path in folder.rglob("*"):
            os.utime(path, (BEFORE_ANY_RUN, BEFORE_ANY_RUN))
        monkeypatch.chdir(folder)
        return PROJECTS[name]

    return into_the_working_folder


def stored(pattern):
    return {path: path.read_bytes() for path in Path(".specs").glob(pattern)}


def names():
    return {*Path(".specs").glob("runs/*"), *Path(".specs").glob("rankings/*")}


def turns_called(provider):
    return sorted((request.round, request.seat) for request in provider.requests)


def resume(frozen):
    """Runs the same command again, and checks that it added to the same runs and changed no record."""
    runs, calls, reports = names(), stored("runs/*/calls/*.json"), stored("reports/*.[123].md")

    outcome = run(*frozen["command"])

    assert names() == runs
    assert calls.items() <= stored("runs/*/calls/*.json").items()
    assert all(path.read_bytes().startswith(earlier) for path, earlier in reports.items())
    return outcome


def assert_ends_as_released(frozen, outcome):
    assert (outcome.code, outcome_of(outcome.json)) == (frozen["code"], frozen["outcome"]), outcome.stderr
    verified = run("audit", frozen["name"], "--verify", "--digest", outcome.json["digest"])
    assert verified.code == 0, verified.stdout


@pytest.mark.parametrize("name", DIGESTS)
def test_an_exported_archive_opens_and_verifies(name, project):
    verified = run("audit", FROZEN / name, "--digest", DIGESTS[name])

    assert verified.code == 0, verified.stdout
    assert run("audit", FROZEN / name, "--json", "--html", "page.html").json["digest"] == DIGESTS[name]
    assert DIGESTS[name] in (project / "page.html").read_text()


@pytest.mark.parametrize("name", ["board.json", "projects/hackathon-board.json"])
def test_a_saved_board_opens_whole(name):
    saved = json.loads((FROZEN / name).read_text())

    assert run("jury", "watch", FROZEN / name, "--json").json == saved


@pytest.mark.parametrize("name", PROJECTS)
def test_a_stored_project_opens_and_verifies(name, unpack, provider):
    frozen = unpack(name)

    verified = run("audit", frozen["name"], "--verify", "--digest", frozen["digest"])
    told = run("audit", frozen["name"])

    assert verified.code == 0, verified.stdout
    assert run("audit", frozen["name"], "--verify", "--digest", "0" * 64).code == 1
    assert (told.code, frozen["name"] in told.stdout) == (0, True)
    assert [listed["run"] for listed in run("audit", "--json").json] == [frozen["name"]]
    assert run("audit", frozen["name"], "--json", "--html", "page.html").json["digest"] == frozen["digest"]
    assert frozen["digest"] in Path("page.html").read_text()
    assert provider.requests == []


@pytest.mark.parametrize("name", ["debated", "lead", "comparison", "hackathon", "examined"])
def test_the_same_command_reuses_a_finished_run_with_its_rulings(name, unpack, provider):
    frozen = unpack(name)

    outcome = resume(frozen)

    assert_ends_as_released(frozen, outcome)
    assert (outcome.json["digest"], provider.requests) == (frozen["digest"], [])


@pytest.mark.parametrize(
    ("name", "pattern"),
    [
        ("debated", "*.2.md"),
        ("debated", "*.md"),
        ("lead", "*.2.md"),
        ("comparison", "meeting-*.2.md"),
        ("comparison", "entry-ec2bd0-*.2.md"),
        ("hackathon", "submission-ce1419-*.2.md"),
    ],
)
def test_a_deleted_report_is_restored_from_the_recorded_calls(name, pattern, unpack, provider):
    frozen = unpack(name)
    reports = stored(f"reports/{pattern}")
    for path in reports:
        path.unlink()

    outcome = resume(frozen)

    assert_ends_as_released(frozen, outcome)
    assert stored(f"reports/{pattern}").keys() == reports.keys() != set()
    assert provider.requests == []


def test_a_run_that_stopped_in_a_rebuttal_pays_only_for_what_is_left(unpack, provider):
    frozen = unpack("unfinished")
    provider.script = rest_of_the_rebuttal

    outcome = resume(frozen)

    assert_ends_as_released(frozen, outcome)
    assert turns_called(provider) == [(1, 2), (1, 3), (1, 3)]
    assert GUARD["quote"] in provider.calls(seat=2)[0].text


def test_a_change_that_stopped_in_cross_examination_pays_only_for_what_is_left(unpack, provider):
    frozen = unpack("change")
    provider.script = panel()

    assert_ends_as_released(frozen, resume(frozen))
    assert turns_called(provider) == [(1, 3)]


def test_an_external_seat_is_briefed_and_answered_to_the_end(unpack, provider):
    frozen = unpack("external")
    provider.script = holding
    seat = [frozen["name"], "--seat", 3]

    for number, answer in enumerate(EXTERNAL_ANSWERS):
        assert resume(frozen).code == 4
        assert [(turn["round"], turn["seat"]) for turn in run("seat", "list", "--json").json] == [(number, 3)]
        assert QUERY["quote"] in run("seat", "brief", *seat).stdout
        answered = run("seat", "answer", *seat, input=json.dumps(answer))
        assert answered.code == 0, answered.stderr

    assert_ends_as_released(frozen, resume(frozen))
    assert turns_called(provider) == [(1, 1), (1, 2)]
