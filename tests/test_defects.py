"""Claims, cross-examination and the verdict, through the command."""

import json
import re

import pytest

from debate.protocol.defect import MOST_CLAIMS
from tests.conftest import panel_flags, run
from tests.contests import REQUIREMENTS, Panel, write_entry
from tests.processes import start, wait_until
from tests.provider import HANG
from tests.scripts import INVENTED, MODELS, PATH, SOURCE, SPEC, cite, claim, examining, first, reply, review

SHELL = "import os\n\n\ndef show(name):\n    eval(input())\n    return name\n"
SHELL_LINE = {"path": "tool.py", "line": 5, "quote": "eval(input())"}


def standing(outcome):
    return [(defect["line"], defect["status"]) for defect in outcome.json["defects"]]


def split(request, label):
    return review(label, ("confirm", "refute", "unsure")[request.seat - 1])


@pytest.mark.parametrize(
    ("severity", "verdict", "security"),
    [("critical", "fail", 2), ("major", "needs_revision", 3), ("minor", "pass", 5)],
)
def test_the_verdict_follows_from_a_confirmed_defect(evaluate, provider, severity, verdict, security):
    provider.script = examining({1: [claim()]}, lambda _, label: review(label, severity=severity))

    outcome = evaluate()

    [defect] = outcome.json["defects"]
    assert (defect["path"], defect["line"], defect["status"]) == (PATH, 5, "confirmed")
    assert (outcome.json["verdict"], outcome.criterion("security")["score"]) == (verdict, security)
    assert len(provider.requests) == 6
    assert run("audit", "--verify").code == 0


@pytest.mark.parametrize(
    "claims",
    [
        [],
        None,
        [claim(severity="nit")],
        [claim(evidence=[INVENTED])],
        [claim(evidence=[cite(1) | {"quote": "imp"}])],
    ],
)
def test_nothing_above_a_nit_costs_three_calls(evaluate, provider, claims):
    provider.script = examining({1: claims})

    assert (evaluate().json["verdict"], len(provider.requests)) == ("pass", 3)


def test_a_claim_with_no_true_quote_is_dropped_and_stays_in_the_trail(evaluate, provider, project):
    provider.script = examining({2: [claim("A made-up hole", evidence=[INVENTED]), claim()]})

    result = evaluate().json

    assert [each["title"] for each in result["dropped_claims"]] == ["A made-up hole"]
    assert "A made-up hole" in next(project.glob(".specs/reports/*.2.md")).read_text()
    assert not any("A made-up hole" in request.text for request in provider.requests)


def test_a_unanimous_claim_is_examined_too(evaluate, provider):
    provider.script = examining(
        dict.fromkeys((1, 2, 3), (claim(),)), lambda _, label: review(label, "refute")
    )

    outcome = evaluate()

    assert (standing(outcome), outcome.json["verdict"]) == ([(5, "refuted")], "pass")


@pytest.mark.parametrize(("linking", "defects"), [((), 2), ((1,), 2), ((1, 3), 1)])
def test_it_takes_two_judges_to_merge_claims(evaluate, provider, linking, defects):
    def reviewing(request, label):
        # Either claim may be named as the repeat.
        own, other = ("D2", "D1") if request.seat == 1 else ("D1", "D2")
        return review(label, same_as=other if label == own and request.seat in linking else None)

    provider.script = examining({1: [claim()], 2: [claim("Anyone reads anyone", line=3)]}, reviewing)

    assert len(evaluate().json["defects"]) == defects


@pytest.mark.parametrize("evidence", [[], [INVENTED], [cite() | {"quote": "con"}], None])
def test_neither_silence_nor_an_uncited_refutation_decides(evaluate, provider, evidence):
    def reviewing(request, label):
        if request.seat == 1:
            return review(label)
        return None if evidence is None else review(label, "refute", evidence=evidence)

    provider.script = examining({1: [claim()]}, reviewing)

    outcome = evaluate()

    assert (standing(outcome), outcome.json["verdict"]) == ([(5, "contested")], "needs_human")
    assert outcome.criterion("security")["score"] == 5


def test_a_later_round_takes_up_only_the_grave_split(evaluate, provider):
    def reviewing(request, label):
        if request.round == 2:
            return review(label, "refute")
        return {"D1": review(label), "D2": split(request, label) | {"severity": "minor"}}.get(
            label, split(request, label)
        )

    script = examining({1: [claim(line=3), claim(line=5), claim(line=6)]}, reviewing)
    stray = {"reviews": [review(label, "refute") for label in ("D1", "D2", "D3")]}
    provider.script = lambda request: stray if request.round == 2 else script(request)

    outcome = evaluate()

    assert [list(request.labels) for request in provider.calls(round=2)] == [["D3"]] * 3
    assert sorted(standing(outcome)) == [(3, "confirmed"), (5, "contested"), (6, "refuted")]
    assert len(provider.requests) == 9


def test_with_no_rounds_even_a_unanimous_claim_is_contested(evaluate, provider):
    provider.script = examining(dict.fromkeys((1, 2, 3), (claim(),)))

    outcome = evaluate("--rounds", 0)

    assert (standing(outcome), outcome.json["verdict"]) == ([(5, "contested")], "needs_human")
    assert (outcome.json["score"], len(provider.requests)) == (5, 3)


@pytest.mark.parametrize("criterion", [None, "none", "speed"])
def test_a_defect_that_fits_no_criterion_blocks_without_capping(evaluate, provider, criterion):
    provider.script = examining({1: [claim(criterion=criterion)]})

    result = evaluate().json

    assert (result["verdict"], result["score"]) == ("needs_revision", 5)


def test_a_rubric_can_turn_defects_off(evaluate, provider, project):
    (project / "spec.yaml").write_text(SPEC + "defects: false\n")
    provider.script = examining({1: [claim(severity="critical")]})

    result = evaluate().json

    assert (result["verdict"], result["defects"], len(provider.requests)) == ("pass", [], 3)
    assert "defects" not in provider.requests[0].schema


@pytest.mark.parametrize("when", [0, 1])
@pytest.mark.parametrize(("answer", "status", "security"), [("yes", "confirmed", 3), ("no", "refuted", 5)])
def test_an_answer_to_a_lead_reviews_its_finding(evaluate, provider, project, when, answer, status, security):
    (project / "tool.py").write_text(SHELL)
    checks = [{"check": "lead:1", "answer": answer, "reason": "I traced it.", "evidence": [SHELL_LINE]}]
    provider.script = lambda request: (
        reply(SHELL_LINE, security=5, clarity=5) | {"checks": checks if request.round == when else []}
    )

    outcome = evaluate(paths=["tool.py"])

    [lead] = outcome.json["leads"]
    assert (standing(outcome), outcome.criterion("security")["score"]) == ([(5, status)], security)
    assert (lead["id"], lead["answers"], lead["dismissed"]) == (
        "lead:1",
        [answer == "yes"] * 3,
        answer == "no",
    )
    assert run("audit", "--verify").code == 0


def test_a_person_rules_on_a_finding_by_its_lead(evaluate, provider, project):
    (project / "tool.py").write_text(SHELL)
    provider.script = lambda request: reply(SHELL_LINE, security=5, clarity=5)
    assert evaluate(paths=["tool.py"]).json["verdict"] == "needs_human"

    ruled = run("arbitrate", "--criterion", "lead:1", "--score", "no", "--reason", "A console.", "--json")

    assert (standing(ruled), ruled.json["verdict"]) == ([(5, "refuted")], "pass")
    assert ruled.json["leads"][0]["dismissed"]


def test_a_medium_finding_stays_a_lead_and_opens_no_round(evaluate, provider, project):
    (project / "tool.py").write_text("import pickle\n\n\ndef load(data):\n    return pickle.loads(data)\n")
    evidence = SHELL_LINE | {"quote": "pickle.loads(data)"}
    provider.script = lambda request: (
        reply(evidence, security=5, clarity=5)
        | {"checks": [{"check": "lead:1", "answer": request.seat == 1, "evidence": [evidence]}]}
    )

    result = evaluate(paths=["tool.py"]).json

    assert [lead["severity"] for lead in result["leads"]] == ["medium"]
    assert (result["defects"], result["verdict"], len(provider.requests)) == ([], "pass", 3)


@pytest.mark.parametrize(
    ("number", "faulty", "named"),
    [
        (0, {"defects": [claim(severity="huge")]}, "severity"),
        (0, {"defects": [claim(title=" ")]}, "title"),
        (0, {"defects": "none"}, "defects"),
        (1, {"reviews": [review("D1", "maybe")]}, "answer"),
        (1, {"reviews": [review("D1", would_fix=180)]}, "would_fix"),
        (1, {"reviews": [review("D1", would_fix=True)]}, "would_fix"),
        (1, {"reviews": [review("D7")]}, "no claim D7"),
        (1, {"reviews": [review("D1", same_as="D7")]}, "same_as"),
        (1, {"reviews": [review("D1"), review("D1", "refute")]}, "more than once"),
    ],
)
def test_a_malformed_reply_is_asked_again_with_the_error(evaluate, provider, number, faulty, named):
    sound = examining({1: [claim()]})
    once = first(reply(security=5, clarity=5) | faulty, then=sound)
    provider.script = lambda request: (once if request.round == number else sound)(request)

    [defect] = evaluate().json["defects"]

    _, again = provider.calls(seat=1, round=number)
    assert named in again.text.rpartition(again.replies[0])[2]
    assert defect["answers"] == ["confirm"] * 3


def test_a_review_is_read_in_any_case_and_with_a_percent_sign(evaluate, provider):
    loose = review(" d1", "Confirm", "MAJOR", "70%", same_as="none")
    provider.script = examining({1: [claim(criterion="Security")]}, lambda *_: loose)

    [defect] = evaluate().json["defects"]

    assert (defect["status"], defect["would_fix"], defect["cap"]) == ("confirmed", 70, 3)
    assert len(provider.requests) == 6


@pytest.mark.parametrize("filler", [{"severity": "minor"}, {"severity": "critical", "evidence": [INVENTED]}])
def test_of_too_many_claims_the_gravest_with_true_quotes_are_kept(evaluate, provider, filler):
    provider.script = examining({2: [*(claim(f"Fault {n}", **filler) for n in range(40)), claim("Worst")]})

    result = evaluate().json

    assert len(result["defects"]) + len(result["dropped_claims"]) == MOST_CLAIMS
    assert "Worst" in [defect["title"] for defect in result["defects"]]
    assert result["at_claim_limit"] == [2]


def test_all_rounds_and_seats_share_one_cached_prefix_and_one_schema(evaluate, provider):
    provider.script = examining({1: [claim()], 2: [claim("It leaks", line=3)]}, split)

    evaluate(model=MODELS["anthropic"])

    prefixes = set()
    for request in provider.requests:
        body = request.body
        whole = json.dumps([body.get("tools"), request.schema, body["system"], body["messages"]])
        prefixes.add(whole[: whole.rindex("cache_control")])
    [prefix] = prefixes
    assert len(provider.requests) == 9
    assert "db.query(sql, [id])" in prefix


def test_no_brief_tells_who_said_what(evaluate, provider):
    provider.script = examining({1: [claim()], 2: [claim("It leaks", line=3)]}, split)

    evaluate("--model", "openai/second-name", "--model", "openai/third-name", model="openai/first-name")

    assert len(provider.calls(round=2)) == 3
    for request in provider.requests[3:]:
        said = request.turn.partition("\n## ")[2]
        assert "It leaks" in said
        assert not re.search(r"(judge|seat)\W*\d|attacker|maintainer|user's", said, re.I)
        assert "-name" not in request.text


def test_a_debate_killed_in_cross_examination_resumes_without_paying_twice(evaluate, provider, project):
    script = examining({1: [claim()]})
    provider.script = lambda request: HANG if (request.round, request.seat) == (1, 3) else script(request)

    def examined():
        return sum("## Debate Round 1" in path.read_text() for path in project.glob(".specs/reports/*.md"))

    with start(project.parent / "log", "evaluate", PATH, "--spec", "spec.yaml", *panel_flags(provider)):
        wait_until(lambda: examined() == 2 and len(provider.requests) == 6)
    [unanswered] = provider.calls(seat=3, round=1)
    provider.script = script
    provider.requests.clear()

    [defect] = evaluate().json["defects"]

    assert [request.text for request in provider.requests] == [unanswered.text]
    assert defect["answers"] == ["confirm"] * 3
    assert run("audit", "--verify").code == 0


@pytest.mark.parametrize("edit", [{"status": "refuted"}, {"severity": "nit"}, {"line": 1}, None])
def test_a_defect_edited_in_the_result_fails_verification(evaluate, provider, project, edit):
    provider.script = examining({1: [claim()]})
    path = project / ".specs/runs" / evaluate().json["run"] / "result.json"
    stored = json.loads(path.read_text())
    path.write_text(json.dumps(stored | {"defects": [stored["defects"][0] | edit] if edit else []}))

    outcome = run("audit", "--verify")

    assert outcome.code == 1
    assert "result.json" in outcome.stdout


@pytest.mark.parametrize(("old", "new"), [("confirm", "unsure"), ("major", "minor"), ("not checked", "fine")])
def test_a_claim_or_a_review_edited_in_a_report_fails_verification(evaluate, provider, project, old, new):
    provider.script = examining({1: [claim()]})
    evaluate()
    [report] = project.glob(".specs/reports/*.1.md")
    report.write_text(report.read_text().replace(old, new))

    outcome = run("audit", "--verify")

    assert outcome.code == 1
    assert report.name in outcome.stdout + outcome.stderr


@pytest.mark.parametrize(
    ("ruling", "status", "verdict"),
    [
        (review("D1", severity="critical", evidence=[cite()]), "confirmed", "fail"),
        (review("D1", "refute"), "refuted", "pass"),
        (review("D1", "refute", evidence=[INVENTED]), "contested", "needs_human"),
        (review("D1"), "contested", "needs_human"),
        (review("D1", "unsure", evidence=[cite()]), "contested", "needs_human"),
    ],
)
def test_an_arbiter_rules_on_a_defect_only_with_a_true_quote(evaluate, provider, ruling, status, verdict):
    provider.script = examining({1: [claim()]}, split)
    evaluate()
    provider.script = lambda request: {"reviews": [ruling]}

    outcome = run("arbitrate", "--arbiter", "openai/arbiter", "--api-base", provider.url, "--json")

    assert list(provider.requests[-1].labels) == ["D1"]
    assert (standing(outcome), outcome.json["verdict"]) == ([(5, status)], verdict)
    assert run("audit", "--verify").code == 0


def test_external_seats_claim_and_review(project):
    command = ["evaluate", PATH, "--spec", "spec.yaml", "--model", "external", "--no-wait", "--json"]

    def answer(seat, document):
        return run("seat", "answer", "latest", "--seat", seat, input=json.dumps(document))

    assert run(*command).code == 4
    assert '"defects"' in run("seat", "brief", "--seat", 1).stdout
    for seat in (1, 2, 3):
        assert (
            answer(seat, reply(security=5, clarity=5) | {"defects": [claim()] if seat == 1 else []}).code == 0
        )
    assert run(*command).code == 4
    assert f"## D1 at {PATH}:5" in run("seat", "brief", "--seat", 3).stdout
    refused = answer(1, {"reviews": [review("D9")]})
    assert (refused.code, "no claim D9" in refused.stderr) == (2, True)
    assert [answer(seat, {"reviews": [review("D1")]}).code for seat in (1, 2)] == [0, 0]
    # A program that knows only protocol 1.
    assert answer(3, reply(security=5, clarity=5)).code == 0

    result = run(*command).json

    [defect] = result["defects"]
    assert (defect["answers"], result["verdict"]) == (["confirm", "confirm", None], "needs_revision")
    assert defect["code"] == SOURCE.split("\n")[4].strip()


@pytest.fixture
def compare_faulty(project, provider):
    """`compare` on entries that each have a score and one claim. Gives the result and those examined."""
    (project / "req.md").write_text(REQUIREMENTS)

    def call(entries, *flags, criterion="security"):
        panel, examined = Panel({mark: score for mark, (score, _) in entries.items()}), set()

        def script(request):
            marks = re.findall(r'\n1\| MARK = "(\w+)"', request.text)
            if request.kind != "turn" or marks[1:]:
                return panel(request)
            if request.labels:
                examined.add(marks[0])
                return {"reviews": [review(label, severity=entries[marks[0]][1]) for label in request.labels]}
            evidence = [{"path": "main.py", "line": 1, "quote": f'MARK = "{marks[0]}"'}]
            made = claim(f"Fault of {marks[0]}", severity="minor", criterion=criterion, evidence=evidence)
            return panel(request) | {"defects": [made]}

        provider.script = script
        for mark in entries:
            write_entry(project / mark, mark)
        return run("compare", "req.md", *entries, *panel_flags(provider), "--json", *flags).json, examined

    return call


@pytest.mark.parametrize(("flags", "examined"), [((), "abcd"), (("--top", 1), "ab"), (("--top", 3), "abc")])
def test_compare_examines_the_entries_that_can_reach_the_places_that_matter(compare_faulty, flags, examined):
    entries = {
        "a": (5, "critical"),
        "b": ({"rest": 5, "tests": 3}, "minor"),
        "c": (3, "major"),
        "d": (1, "major"),
    }

    result, seen = compare_faulty(entries, *flags)

    assert seen == set(examined)
    assert (result["ranking"], result["winner"]) == (["b", "a", "c", "d"], "b")
    assert 'a is held back by 1 confirmed defect: "Fault of a" (critical, main.py:1)' in result["verdict"]
    assert not any(f"Fault of {mark}" in result["verdict"] for mark in "bcd")
    assert run("audit", result["run"], "--verify").code == 0


def test_a_lone_leader_is_examined_though_no_rival_is_near(compare_faulty):
    result, seen = compare_faulty({"a": (5, "major"), "b": (1, "major")}, "--top", 1)

    assert (seen, result["winner"]) == ({"a"}, "a")
    assert 'a has 1 confirmed defect: "Fault of a"' in result["verdict"]


@pytest.mark.parametrize(("score", "criterion"), [(2, "security"), (4, None)])
def test_a_defect_that_lowered_no_score_is_not_said_to_hold_an_entry_back(compare_faulty, score, criterion):
    result, _ = compare_faulty({"a": (5, "minor"), "b": (score, "major")}, criterion=criterion)

    assert 'b has 1 confirmed defect: "Fault of b"' in result["verdict"]
