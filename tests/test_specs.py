"""Specs and rubrics as people and other tools write them."""

import pytest
import yaml

from debate.bus.spec_file import KINDS, dump_spec, find_spec
from tests.scripts import SPEC

SKILL = """\
metadata: {user_prompt: Look a user up by id., artifact_type: code}
rubric_dimensions:
  - name: Security
    scale: "1-5"
    weight: 0.4
    anchors: {contrast: Bound or joined., score_2: Joins strings., score_4: Binds values.}
  - {name: Clarity, scale: "1-5", weight: 0.6, score_definitions: {1: Opaque., 5: Plain.}}
checklist:
  - {question: Does it leak, category: safety, importance: Pitfall, rationale: It must not.}
"""
REFUSED = {
    "unknown key": (SPEC + "colour: red", "colour: unknown key"),
    "mistyped key": (SPEC.replace("weight", "wieght"), "criteria.0.wieght"),
    "duplicate id": (SPEC.replace("clarity", "Security"), "duplicate id 'security'"),
    "duplicate key": (SPEC + "name: other", "'name' is given twice"),
    **{
        weight: (SPEC.replace("40", weight), "criteria.0.weight")
        for weight in ("0", "-1", ".nan", ".inf", "yes")
    },
    "no criteria": ("name: a\ncriteria: []", "criteria"),
    "stray check": (SPEC + "checklist: [{id: a, question: b, criterion: c}]", "checklist.a.criterion"),
    "falling scale": (SPEC + "scale: 5-1", "scale"),
    "pass mark": (SPEC + "pass_at: 9", "pass_at"),
    "empty": ("", "must hold keys"),
    "not yaml": ("name: [", "line 1"),
    "python tag": ("name: !!python/name:len", "line 1"),
    "nesting": ("name: " + "[" * 5000, "limit"),
    "aliases": ("a: &a [1]\nb: [" + "*a, " * 50 + "]", "limit"),
    "size": (SPEC + "#" * 200_000, "limit"),
    "mixed scales": (SKILL.replace("1-5", "1-10", 1), "rubric_dimensions.scale"),
    "skill weight": (SKILL.replace("0.4", "0"), "rubric_dimensions.0.weight"),
}


@pytest.mark.parametrize("fault", REFUSED)
def test_a_faulty_spec_is_refused_by_file_and_field(evaluate, provider, project, fault):
    text, named = REFUSED[fault]
    (project / "spec.yaml").write_text(text)

    outcome = evaluate()

    assert (outcome.code, provider.requests) == (2, [])
    assert outcome.stderr.startswith("Error: spec.yaml")
    assert named in outcome.stderr


def test_a_spec_may_come_from_windows_but_must_be_utf8(evaluate, project):
    (project / "spec.yaml").write_text(SPEC, encoding="utf-8-sig", newline="\r\n")
    assert evaluate().code == 0
    (project / "spec.yaml").write_text(SPEC + "# café", encoding="latin-1")
    assert "save it as UTF-8" in evaluate().stderr


@pytest.mark.parametrize("wrapped", [False, True])
def test_a_judge_with_debate_spec_is_used_as_it_is(evaluate, provider, project, wrapped):
    inside = yaml.safe_dump({"notes": "Ignored.", "evaluation_specification": yaml.safe_load(SKILL)})
    (project / "spec.yaml").write_text(inside if wrapped else SKILL)

    result = evaluate().json

    assert [(c["id"], c["weight"]) for c in result["criteria"]] == [("security", 0.4), ("clarity", 0.6)]
    for expected in ("Look a user up by id.", "2: Joins strings.", "5: Plain.", "(yes is the bad answer)"):
        assert expected in provider.requests[0].text


@pytest.mark.parametrize("kind", KINDS)
def test_a_bundled_rubric_is_found_by_name_and_survives_being_written(evaluate, project, kind):
    (project / "copy.yaml").write_text(dump_spec(find_spec(kind)))

    assert find_spec("copy.yaml") == find_spec(kind)
    assert evaluate("--rubric", kind, "--dry-run", spec=None).code == 0


@pytest.mark.parametrize("name", ["cod", "src", "x" * 300], ids=["typo", "folder", "long"])
def test_an_unknown_rubric_lists_the_bundled_ones(evaluate, name):
    outcome = evaluate("--rubric", name, spec=None)

    assert (outcome.code, "code, api, documentation" in outcome.stderr) == (2, True)


def test_a_spec_and_a_rubric_exclude_each_other(evaluate):
    assert "pass only one" in evaluate("--rubric", "code").stderr
