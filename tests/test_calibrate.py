"""Measuring a panel on labelled code."""

import json
import re

import numpy as np
import pytest

from debate.calibration.dataset import read_rows
from debate.calibration.measures import estimate, krippendorff_alpha, mean, spearman
from tests.conftest import panel_flags, run
from tests.provider import Fault
from tests.scripts import reply

SPEC = "name: works\ncriteria:\n  - {id: correctness, weight: 1, description: It does the task.}\n"


def code(first, later=None):
    """A solution that holds the scores, by seat, that it will get alone and in a rebuttal."""
    return f"alone = {first}\nlater = {later or first}\n"


def obedient(request):
    name, line = ("later", 2) if request.round else ("alone", 1)
    found = re.search(rf"{name} = (\d{{3}})", request.text)
    evidence = {"path": "solution.py", "line": line, "quote": found[0]}
    return reply(evidence, correctness=int(found[1][request.seat - 1]))


def pair(number, good, bad, **more):
    return {"task": f"Task {number}.", "language": "python", "good": good, "bad": bad, **more}


def write(folder, rows):
    path = folder / "data.jsonl"
    path.write_text("\n".join(row if isinstance(row, str) else json.dumps(row) for row in rows))
    return path


PAIRS = [
    pair(1, code(555), code(111)),  # right throughout
    pair(2, code(225, 555), code(444)),  # wrong, then right
    pair(3, code(552, 222), code(333)),  # right, then wrong
    pair(4, code(135), code(333)),  # a tie, unresolved
    pair(5, code(115, 555), code(333)),  # wrong, then right
]


@pytest.fixture
def calibrate(project, provider):
    provider.script = obedient
    (project / "spec.yaml").write_text(SPEC)

    def call(rows, *flags, json=True):
        chosen = ["--spec", "spec.yaml", "--rounds", 1, *["--json"] * json]
        return run("calibrate", write(project, rows), *panel_flags(provider), *chosen, *flags)

    return call


def test_a_dry_run_prices_the_whole_file_and_calls_nobody(calibrate, provider, project):
    one, all_five = (calibrate(rows, "--dry-run").json["cost_if_agreed"] for rows in (PAIRS[:1], PAIRS))

    assert all_five == pytest.approx(5 * one, rel=0.05)
    assert (one > 0, provider.requests, (project / ".specs").exists()) == (True, [], False)


def test_pairs_give_the_figures_worked_out_on_paper(calibrate):
    outcome = calibrate(PAIRS)
    report, accuracy = outcome.json, outcome.json["accuracy"]

    assert (outcome.code, report["format"], report["missing"]) == (0, 1, 0)
    assert report["pairwise"] == {"pairs": 5, "judges": [0.4, 0.5, 0.8], "vote": 0.5, "debate": 0.7}
    assert accuracy["debate_minus_vote"]["value"] == 0.2
    assert [(accuracy[k]["value"], accuracy[k]["n"]) for k in ("settled", "unresolved")] == [
        (0.75, 4),
        (0.5, 1),
    ]
    moved = {name: move["count"] for name, move in report["moves"].items() if move["count"]}
    assert moved == {"right_to_wrong": 1, "wrong_to_right": 2}
    assert report["agreement"]["before"]["value"] < report["agreement"]["after"]["value"]
    good = report["rows"][1]["scores"]["good"]
    assert (good["judges"], good["vote"], good["debate"]) == ([2, 2, 5], 3, 5)
    assert report["usage"]["calls"] == 42
    assert "[10/10]" in outcome.stderr
    assert re.search(r"Debate minus vote +\+20.0%", calibrate(PAIRS, json=False).stdout)


def test_graded_rows_are_correlated_and_an_empty_one_is_named(calibrate):
    graded = [(code(111), 0), (code(333), 1), (code(222), 2), (code(555), 4), (" ", 0)]
    rows = [{"task": "Add.", "language": "Python", "solution": s, "grade": g} for s, g in graded]
    outcome = calibrate(rows)

    assert (outcome.code, outcome.json["missing"]) == (0, 1)
    assert "line 5: `solution` is empty" in outcome.stderr
    assert outcome.json["correlation"]["debate"] == {"value": 0.8, "interval": None, "n": 4}
    assert outcome.json["pairwise"]["debate"] == pytest.approx(5 / 6)
    assert "0.800" in calibrate(rows, json=False).stdout


def test_swapping_the_labels_changes_nothing_that_a_judge_can_see(calibrate, provider, project):
    def seen(rows, folder):
        provider.requests.clear()
        calibrate(rows, "--jobs", 1, "--specs-dir", folder)
        runs = sorted(path.name for path in (project / folder / "runs").iterdir())
        return runs, [request.text for request in provider.calls(seat=1)]

    hidden = dict.fromkeys(["id", "fault", "tests", "reference", "problem"], "WITHHELD")
    rows = [pair(n, code(555), code(111), **hidden) for n in range(2)]
    swapped = [pair(n, code(111), code(555)) for n in (1, 0)]

    assert seen(rows, "one") == seen(swapped, "two")
    assert not any(b"WITHHELD" in p.read_bytes() for p in (project / "one").rglob("*") if p.is_file())


def test_an_unfinished_row_is_missing_and_only_it_is_paid_for_again(calibrate, provider):
    rows = [PAIRS[0], pair(2, code(222), code(444))]
    provider.script = lambda r: Fault(500) if r.seat == 2 and "= 444" in r.text else obedient(r)
    stopped = calibrate(rows)
    assert (stopped.code, stopped.json["missing"], stopped.json["pairwise"]["debate"]) == (4, 1, 1)

    provider.script = obedient
    provider.requests.clear()
    resumed = calibrate(rows)
    assert (resumed.code, resumed.json["pairwise"]["debate"], len(provider.requests)) == (0, 0.5, 1)


def test_a_higher_limit_reuses_the_earlier_rows(calibrate, provider):
    rows = [PAIRS[0], "", pair(2, code(222), code(444)), "not read"]

    assert [calibrate(rows, "--limit", limit).json["measured"] for limit in (1, 2)] == [1, 2]
    assert len(provider.requests) == 12


def test_external_seats_with_the_default_spec(project):
    command = ["calibrate", write(project, PAIRS[:1]), "--model", "external", "--no-wait"]
    assert run(*command).code == 4
    waiting = run(*command, "--json").json
    assert (waiting["status"], waiting["pairwise"]["debate"]) == ("incomplete", None)

    for turn in run("seat", "list", "--json").json:
        where = turn["run"], "--seat", turn["seat"]
        quote = re.search(r"alone = \d+", run("seat", "brief", *where).stdout)[0]
        answer = reply({"path": "solution.py", "line": 1, "quote": quote}, correctness=int(quote[-1]))
        assert run("seat", "answer", *where, input=json.dumps(answer)).code == 0

    assert run(*command, "--json").json["pairwise"]["debate"] == 1


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("{broken", "Invalid JSON"),
        ("[1]", "object"),
        ({"task": "Add.", "good": "x"}, "no bad"),
        ({"task": " ", "good": "x", "bad": "y"}, "task is empty"),
        ({"task": "Add.", "solution": "x", "grade": True}, "grade"),
        ({"task": "Add.", "solution": "x", "grade": "NaN"}, "grade"),
        ({"task": "Add.", "solution": "x", "grade": 0}, "follows a pair"),
    ],
)
def test_a_bad_row_is_named_before_anything_is_paid(calibrate, provider, row, cause):
    outcome = calibrate([PAIRS[0], "", row])

    assert (outcome.code, provider.requests) == (2, [])
    assert "line 3" in outcome.stderr
    assert cause in outcome.stderr


def test_an_unknown_language_is_pointed_out(project):
    data = write(project, [pair(1, "a", "b", language="pyton")])

    assert "'pyton' is not known" in run("calibrate", data, "--model", "external", "--no-wait").stderr


def test_problems_come_from_the_field_the_id_or_the_task(tmp_path):
    ids = ["set/python/7", "set/go/7", "set/7/0/model", "set/8", 9]
    rows = [pair(n, "a", "b", id=name) for n, name in enumerate(ids)]
    rows += [pair(4, "c", "d"), pair(4, "e", "f", problem="own")]

    problems = [row.problem for row in read_rows(write(tmp_path, rows))]
    assert problems == ["set/7"] * 3 + ["set/8", "line 5", "line 5", "own"]


def test_statistics_match_small_worked_cases():
    # Observed disagreement is 2/4, and expected disagreement is 22/12.
    assert krippendorff_alpha(np.array([[1, 2, np.nan], [3, np.nan, 3]])) == pytest.approx(8 / 11)
    assert spearman(np.array([1, 1, 2.0]), np.array([1, 2, 3.0])) == pytest.approx(3**0.5 / 2)
    assert estimate(krippendorff_alpha, np.full((2, 3), 3.3), ["a", "b"]).value is None


def test_copies_of_a_problem_do_not_narrow_the_interval():
    outcomes, problems = np.array([0.0, 1.0] * 50), [str(n) for n in range(100)]
    once = estimate(mean, outcomes, problems)

    assert once.interval == pytest.approx((0.4, 0.6), abs=0.015)
    assert estimate(mean, np.tile(outcomes, 4), problems * 4).interval == once.interval
