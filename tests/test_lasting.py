"""Defects, and the rulings on them, from one run to the next."""

import pytest

from tests.conftest import git, run
from tests.provider import Fault
from tests.scripts import DRAFT, PATH, SOURCE, SPEC, cite, claim, examining, review

QUERY = cite()["quote"]
MENDED = "const rows = await db.query(sql, [ownId(id)]);"
GUARD = "requireOwner(id);"
TITLE = claim()["title"]


def shifted(lines, source=SOURCE):
    return "// A note.\n" * lines + source


def quoting(text, line=5, path=PATH):
    return [{"path": path, "line": line, "quote": text}]


def confirming(request, label):
    return review(label)


def refuting(text, path=PATH):
    return lambda request, label: review(label, "refute", evidence=quoting(text, path=path))


def silent(request, label):
    return None


@pytest.fixture
def judge(evaluate, provider, project):
    """Writes the file and judges it. Judge 1 makes the claims, and all review alike."""

    def call(source, *flags, claims=(), reviewing=confirming, **options):
        (project / PATH).write_text(source)
        provider.requests.clear()
        provider.script = examining({1: list(claims)}, reviewing, line=3)
        return evaluate(*flags, **options).json

    return call


def state(result):
    return [(defect["id"], defect["status"], defect["since"]) for defect in result["defects"]]


def raised(judge, *flags, source=SOURCE, **options):
    """The id of the defect that a first run confirms."""
    [(name, status, since)] = state(judge(source, *flags, claims=[claim()], **options))
    assert (status, since) == ("confirmed", "new")
    return name


def rule(name, word):
    outcome = run("arbitrate", "--criterion", name, "--score", word, "--reason", "I checked.", "--json")
    assert outcome.code == 0, outcome.stderr
    return outcome.json


def test_an_id_is_the_same_whatever_is_quoted_and_wherever_the_line_lies(judge):
    cases = [
        (SOURCE, QUERY),
        (shifted(3), "db.query(sql, [id])"),
        (SOURCE.replace("  ", "\t"), "rows = await"),
    ]

    names = {
        state(
            judge(source, "--specs-dir", f"store{n}", claims=[claim(f"Title {n}", evidence=quoting(text))])
        )[0]
        for n, (source, text) in enumerate(cases)
    }

    assert len(names) == 1


def test_an_earlier_defect_is_unseen_in_round_0_and_examined_in_round_1(judge, provider):
    name = raised(judge)

    result = judge(shifted(2), claims=[claim("It takes the first row", line=9)])

    assert not any(TITLE in request.text for request in provider.calls(round=0))
    assert [TITLE in request.turn for request in provider.calls(round=1)] == [True] * 3
    old, new = sorted(result["defects"], key=lambda defect: defect["line"])
    assert (old["id"], old["line"], old["since"], new["since"]) == (name, 7, "still_there", "new")


def test_a_defect_claimed_again_in_other_words_keeps_its_id(judge):
    name = raised(judge)

    result = judge(
        shifted(1),
        claims=[claim("Anyone reads anyone", line=3)],
        reviewing=lambda request, label: review(label, same_as="D1"),
    )

    assert state(result) == [(name, "confirmed", "still_there")]


def test_defects_last_when_the_meta_judge_writes_the_spec(judge, evaluate, provider, project):
    def with_a_spec(claims):
        script = examining({1: claims})
        provider.script = lambda request: DRAFT if request.kind == "spec" else script(request)
        return state(evaluate(spec=None).json)

    [(name, _, _)] = with_a_spec([claim()])
    (project / PATH).write_text(shifted(1))

    assert with_a_spec([]) == [(name, "confirmed", "still_there")]


GUARDED = SOURCE.replace("  const sql", f"  {GUARD}\n  const sql")
OTHER_FUNCTION = f"export function dropUser(id: string) {{\n  {GUARD}\n}}\n"
GUARD_TOO_LATE = SOURCE.replace("  return rows", f"  {GUARD}\n  return rows")


@pytest.mark.parametrize(
    ("before", "after", "cited"),
    [
        (SOURCE, SOURCE.replace(QUERY, MENDED), MENDED),
        (SOURCE, GUARDED, GUARD),
        (SOURCE + OTHER_FUNCTION, GUARDED + OTHER_FUNCTION, GUARD),
        (GUARD_TOO_LATE, GUARDED, GUARD),
    ],
    ids=["line changed", "guard added", "guard copied", "guard moved"],
)
def test_a_defect_is_fixed_when_its_code_changed_and_two_judges_say_so(judge, provider, before, after, cited):
    name = raised(judge, source=before)

    result = judge(after, reviewing=refuting(cited))

    assert (state(result), result["verdict"]) == ([(name, "refuted", "fixed")], "pass")
    assert run("audit", "--verify").code == 0
    assert (state(judge(shifted(1, after))), len(provider.requests)) == ([], 3)


def test_a_defect_refuted_on_unchanged_code_was_not_fixed(judge):
    name = raised(judge)

    assert state(judge(shifted(1), reviewing=refuting(QUERY))) == [(name, "refuted", "still_there")]


@pytest.mark.parametrize("flags", [(), ("--rounds", 0)])
def test_a_defect_is_never_fixed_because_nobody_looked(judge, flags):
    name, mended = raised(judge), SOURCE.replace(QUERY, MENDED)

    result = judge(mended, *flags, reviewing=silent)

    assert (state(result), result["verdict"]) == ([(name, "contested", "still_there")], "needs_human")
    assert state(judge(shifted(1, mended), reviewing=refuting(MENDED))) == [(name, "refuted", "fixed")]


def test_a_defect_that_a_person_upholds_is_not_called_fixed(judge):
    name = raised(judge)
    judge(GUARDED, reviewing=refuting(GUARD))

    assert state(rule(name, "yes")) == [(name, "confirmed", "still_there")]


RULINGS = [
    ("yes", "confirmed", "major", "needs_revision"),
    ("no", "refuted", "major", "pass"),
    ("critical", "confirmed", "critical", "fail"),
    ("minor", "confirmed", "minor", "pass"),
    ("accept", "accepted", "major", "pass"),
]


@pytest.mark.parametrize(("word", "status", "severity", "verdict"), RULINGS)
def test_a_ruling_holds_while_its_line_stands(judge, provider, word, status, severity, verdict):
    name = raised(judge)
    results = [rule(name, word), judge(shifted(1)), judge(shifted(2), claims=[claim()])]
    assert len(provider.requests) == 3

    # It is claimed in other words, and the judges hold the opposite of the ruling.
    answer = "refute" if status == "confirmed" else "confirm"
    results.append(
        judge(
            shifted(3),
            claims=[claim("Anyone reads anyone")],
            reviewing=lambda request, label: review(label, answer, same_as="D1"),
        )
    )

    for result in results:
        [defect] = result["defects"]
        assert (defect["id"], defect["status"], defect["severity"]) == (name, status, severity)
        assert (defect["ruling"]["run"], result["verdict"]) == (results[0]["run"], verdict)
    assert run("audit", "--verify").code == 0


def test_later_reviews_cannot_talk_an_upheld_defect_down(judge):
    rule(raised(judge), "yes")

    result = judge(
        shifted(1),
        claims=[claim("It takes the first row", line=9, severity="minor")],
        reviewing=lambda request, label: review(label, "refute", "nit"),
    )

    upheld = result["defects"][0]
    assert (upheld["title"], upheld["severity"], result["verdict"]) == (TITLE, "major", "needs_revision")


def test_a_ruling_holds_when_the_code_returns_to_an_earlier_state(judge, provider):
    name = raised(judge)
    judge(shifted(1))
    rule(name, "accept")

    assert state(judge(SOURCE)) == [(name, "accepted", "still_there")]
    assert (state(judge(shifted(1))), provider.requests) == ([(name, "accepted", "still_there")], [])


@pytest.mark.parametrize("word", ["no", "minor", "accept"])
def test_a_ruling_lapses_when_its_line_changes(judge, word):
    rule(raised(judge), word)

    result = judge(
        SOURCE.replace(QUERY, MENDED),
        claims=[claim(evidence=quoting(MENDED))],
    )

    [defect] = result["defects"]
    assert (defect["status"], defect["severity"], defect["ruling"]) == ("confirmed", "major", None)


def test_a_ruling_made_after_the_line_changed_holds_on_the_new_line(judge):
    name, changed = raised(judge), SOURCE.replace(QUERY, MENDED)
    judge(changed)
    rule(name, "accept")

    assert state(judge(shifted(1, changed))) == [(name, "accepted", "still_there")]
    assert state(judge(shifted(2, changed))) == [(name, "accepted", "still_there")]


def test_a_ruling_does_not_pass_to_an_equal_line_elsewhere(judge):
    twin = f"export async function other(id: string) {{\n  {QUERY}\n  return rows.length;\n}}\n"
    name = raised(judge, source=SOURCE + twin)
    rule(name, "accept")

    assert state(judge(SOURCE.replace(QUERY, MENDED) + twin)) == [(name, "confirmed", "still_there")]


@pytest.mark.parametrize(("text", "status"), [(SOURCE, "accepted"), (f"drop();\n{QUERY}\n", "contested")])
def test_a_ruling_follows_a_renamed_file_but_not_one_line_of_it(
    judge, evaluate, provider, project, text, status
):
    (project / "src/kept.ts").write_text("export const kept = 1;\n")
    name = raised(judge, paths=["src"])
    rule(name, "accept")
    (project / PATH).unlink()
    (project / "src/people.ts").write_text(text)
    evidence = quoting("export const kept", 1, "src/kept.ts")
    scores = [{"criterion": item, "score": 5, "evidence": evidence} for item in ("security", "clarity")]
    provider.script = lambda request: {"assessments": scores}

    assert state(evaluate(paths=["src"]).json) == [(name, status, "still_there")]


def test_a_word_that_is_no_ruling_on_a_defect_is_refused(judge):
    outcome = run("arbitrate", "--criterion", raised(judge), "--score", "4", "--reason", "Why not.")

    assert outcome.code == 2
    assert "yes, no, a severity, or accept" in outcome.stderr


def test_a_ruling_outlasts_a_run_that_failed(judge, evaluate, provider, project):
    name = raised(judge)
    rule(name, "accept")
    (project / PATH).write_text(shifted(1))
    provider.script = lambda request: Fault(400)
    assert evaluate().code == 4

    assert state(judge(shifted(2))) == [(name, "accepted", "still_there")]


def test_a_ruling_outlasts_a_run_that_sought_no_defects(judge, project):
    name = raised(judge)
    rule(name, "accept")
    (project / "scores.yaml").write_text(SPEC + "defects: false\n")
    assert state(judge(shifted(1), spec="scores.yaml")) == []

    assert state(judge(shifted(2))) == [(name, "accepted", "still_there")]


def test_a_change_keeps_its_defects_and_rulings_by_branch(judge, project):
    (project / PATH).write_text("export {};\n")
    (project / ".gitignore").write_text(".specs\n")
    git(project, "init")
    git(project, "add", ".")
    git(project, "commit", "-m", "Start")
    git(project, "switch", "-c", "feature")
    name = raised(judge, "--diff", "main", paths=())
    rule(name, "accept")

    git(project, "switch", "-c", "another")
    assert state(judge(shifted(1), "--diff", "main", paths=())) == []
    git(project, "switch", "feature")
    assert state(judge(shifted(2), "--diff", "main", paths=())) == [(name, "accepted", "still_there")]
    mended = judge(SOURCE.replace(QUERY, MENDED), "--diff", "main", paths=(), reviewing=refuting(MENDED))
    assert state(mended) == [(name, "refuted", "fixed")]


def test_other_paths_inherit_nothing(judge):
    raised(judge)

    assert state(judge(shifted(1), paths=["src"])) == []


def test_an_earlier_run_that_git_tracks_is_not_trusted(judge, evaluate, project):
    name = raised(judge)
    rule(name, "no")
    git(project, "init")
    git(project, "add", "--force", ".")
    (project / PATH).write_text(shifted(1))

    outcome = evaluate()

    assert (state(outcome.json), outcome.json["follows"]) == ([(name, "confirmed", "new")], None)
    assert "could be forged" in outcome.stderr


def test_an_unchanged_subject_reuses_its_run(judge, provider):
    raised(judge)
    second = judge(shifted(1))

    assert (judge(shifted(1)), provider.requests) == (second, [])
