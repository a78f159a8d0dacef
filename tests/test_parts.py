"""A subject that is too large for one reading is read in parts."""

import json
import re
import threading
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from debate.protocol.snapshot import Document, Snapshot, without
from debate.subject import reading
from debate.subject.parts import divide
from tests.conftest import run
from tests.provider import Fault
from tests.scripts import claim, reply, review

SMALL = ("--context-tokens", "8000")
UNPRICED = "openai/unlisted"


def text_of(name, lines=200):
    return "".join(f"{name}_value_{number} = compute({number})\n" for number in range(1, lines + 1))


def write(project, **lines):
    for name, count in lines.items():
        (project / "big").mkdir(exist_ok=True)
        (project / "big" / f"{name}.py").write_text(text_of(name, count))


def shown(request):
    """The files of this call's part."""
    return sorted(set(re.findall(r'<file-\w+ path="big/(\w+)\.py"', request.text.partition(request.turn)[0])))


def line(name, number=1):
    return {"path": f"big/{name}.py", "line": number, "quote": f"{name}_value_{number} = compute({number})"}


def scoring(request, security=5):
    name, number = re.search(r"^\d+\| (\w+)_value_(\d+)", request.text, re.M).groups()
    return reply(line(name, int(number)), security=security, clarity=5)


@pytest.fixture
def judge(evaluate, project, provider):
    write(project, a=200, b=200, c=200)
    provider.script = scoring
    return lambda *flags, **more: evaluate(*SMALL, *flags, paths=["big"], **more)


def test_every_line_reaches_every_judge(judge, provider):
    outcome = judge("--fail-on", "major")

    assert (outcome.code, outcome.json["coverage"], outcome.json["parts"]) == (0, 1, 3)
    assert "Coverage: every line, in 3 parts." in outcome.stderr
    for seat in (1, 2, 3):
        read = "".join(request.text for request in provider.calls(seat))
        assert all(f"| {row}\n" in read for name in "abc" for row in text_of(name).splitlines())
    assert len(provider.requests) == 9
    assert run("audit", "--verify").code == 0


def test_a_seats_scores_are_averaged_by_lines(judge, project, provider):
    write(project, a=300, b=300, c=150)
    provider.script = lambda request: scoring(request, 1 if shown(request) == ["c"] else 5)

    assert judge().criterion("security")["scores"] == [4.2, 4.2, 4.2]


def test_only_the_part_with_a_claim_is_examined_and_it_keeps_its_prefix(judge, provider):
    def script(request):
        if request.round:
            return {"reviews": [review(label) for label in request.labels]}
        return scoring(request) | {"defects": [claim(evidence=[line("c", 9)])] * (shown(request) == ["c"])}

    provider.script = script

    outcome = judge("--fail-on", "major")

    [defect] = outcome.json["defects"]
    assert (outcome.code, defect["path"], outcome.criterion("security")["score"]) == (1, "big/c.py", 3)
    assert [shown(request) for request in provider.calls(round=1)] == [["c"]] * 3
    assert len({r.text.partition(r.turn)[0] for r in provider.requests if shown(r) == ["c"]}) == 1


def test_claims_from_two_parts_can_be_merged(judge, provider):
    def script(request):
        [name] = shown(request)
        if request.round:
            assert "D1 at big/a.py:1" in request.turn
            return {"reviews": [review(label, same_as="D1") for label in request.labels]}
        made = name != "b" and request.seat == 1
        return scoring(request) | {"defects": [claim(f"Wrong in {name}", evidence=[line(name)])] * made}

    provider.script = script

    [defect] = judge().json["defects"]

    assert [(each["path"], each["part"]) for each in defect["claims"]] == [("big/a.py", 1), ("big/c.py", 3)]


def test_a_dispute_goes_to_the_part_on_which_the_judges_differ(judge, provider):
    def script(request):
        harsh = (request.seat, request.round, shown(request)) == (2, 0, ["b"])
        return scoring(request, 1 if harsh else 5)

    provider.script = script

    outcome = judge()

    security = outcome.criterion("security")
    assert (security["first_scores"], security["scores"]) == ([5, 3.67, 5], [5, 5, 5])
    assert [shown(request) for request in provider.calls(round=1)] == [["b"]] * 3
    assert "You now hold 1." in provider.calls(2, 1)[0].turn
    assert run("audit", "--verify").code == 0


def test_a_check_that_fails_in_one_part_fails(judge, project, provider):
    with (project / "spec.yaml").open("a") as spec:
        spec.write("checklist: [{id: safe, question: Is it safe, importance: essential}]\n")

    def script(request):
        [name] = shown(request)
        answer = {"check": "safe", "answer": "no" if name == "b" else "yes", "evidence": [line(name)]}
        return scoring(request) | {"checks": [answer]}

    provider.script = script

    assert [check["passed"] for check in judge().json["checks"]] == [False]


def test_what_the_budget_leaves_unread_is_said_beforehand_and_cannot_pass(judge, project, provider):
    write(project, **dict.fromkeys("defgh", 200))
    tight = ("--max-tokens", "60000", "--fail-on", "major")

    plan = judge(*tight, "--dry-run", model=UNPRICED).json
    outcome = judge(*tight, model=UNPRICED)

    assert 0.2 < plan["coverage"] == outcome.json["coverage"] < 0.6
    assert (outcome.code, outcome.json["verdict"]) == (3, "needs_human")
    assert "--max-tokens" in outcome.json["recommendation"]
    assert judge(*tight, model=UNPRICED).json["run"] == outcome.json["run"]
    richer = judge("--fail-on", "major", model=UNPRICED)
    assert (richer.code, richer.json["coverage"]) == (0, 1)


def test_one_enormous_line_is_all_that_goes_unread(judge, project):
    (project / "big/b.py").write_text(text_of("b") + f"DATA = [{'1, ' * 9000}]\n" + text_of("more"))

    result = judge().json

    assert result["unread"] == [{"path": "big/b.py", "first": 201, "last": 201}]
    assert result["verdict"] == "needs_human"


def test_a_part_that_fails_is_the_only_one_paid_for_again(judge, provider):
    provider.script = lambda r: Fault(400) if (r.seat, shown(r)) == (1, ["c"]) else scoring(r)
    assert judge().code == 4
    provider.requests.clear()
    provider.script = scoring

    assert judge().code == 0
    assert [(request.seat, shown(request)) for request in provider.requests] == [(1, ["c"])]


def test_parts_run_side_by_side_within_jobs(judge, provider):
    together, lock, flying = threading.Barrier(4), threading.Lock(), [0, 0]

    def script(request):
        with lock:
            flying[:] = flying[0] + 1, max(flying[1], flying[0] + 1)
        if request in provider.requests[:4]:
            together.wait(20)
            time.sleep(0.1)
        with lock:
            flying[0] -= 1
        return scoring(request)

    provider.script = script

    assert (judge("--jobs", "4").code, flying[1]) == (0, 4)


def test_an_external_seat_answers_part_by_part(judge):
    external = (
        "evaluate",
        "big",
        "--spec",
        "spec.yaml",
        "--model",
        "external",
        "--no-wait",
        "--json",
        *SMALL,
    )
    assert run(*external).code == 4

    for seat in "123":
        for number, name in enumerate("abc", 1):
            assert f"part {number} of 3" in run("seat", "brief", "--seat", seat).stdout
            sent = json.dumps(reply(line(name), security=5, clarity=4))
            assert run("seat", "answer", "latest", "--seat", seat, input=sent).code == 0

    assert run(*external).json["verdict"] == "pass"


def snapshot_of(sizes):
    return Snapshot(
        documents=[Document(path=path, text=text_of("x", n)) for path, n in sorted(sizes.items())]
    )


def test_a_folder_stays_together_and_a_test_goes_with_its_source():
    sizes = {
        "api/a.py": 100,
        "db/cart.py": 100,
        "db/rows.py": 100,
        "tests/test_cart.py": 100,
        "web/z.py": 100,
    }

    parts = divide(snapshot_of(sizes), [], tokens=3800, readings=9)

    assert ["db/cart.py", "db/rows.py", "tests/test_cart.py"] in [[span.path for span in p] for p in parts]


@given(
    st.dictionaries(
        st.from_regex(r"([ab]/){0,3}(test_)?[xyz]\.py", fullmatch=True), st.integers(1, 150), min_size=1
    ),
    st.integers(300, 3000),
)
def test_parts_fit_and_hold_each_line_once(sizes, tokens):
    snapshot = snapshot_of(sizes)

    parts = divide(snapshot, [], tokens, readings=10_000)

    spans = [span for part in parts for span in part]
    assert not without(reading.to_judge(snapshot), spans)
    assert sum(span.last - span.first + 1 for span in spans) == sum(sizes.values())
    assert all(0 < reading.size_of(snapshot, part) <= tokens * reading.BYTES_PER_TOKEN for part in parts)
