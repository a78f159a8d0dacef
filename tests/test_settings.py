"""Where settings come from, and what a stranger's project may not set."""

import pytest
from platformdirs import user_config_path

from debate.engine.configuration import FILE_NAME, load_settings
from tests.conftest import git


@pytest.fixture
def own_file():
    return user_config_path("debate-judge", ensure_exists=True) / FILE_NAME


def test_flags_beat_variables_beat_the_project_beats_the_user(evaluate, project, own_file, monkeypatch):
    def limit(*flags):
        return evaluate("--dry-run", *flags).json["max_cost"]

    assert limit() == 5
    own_file.write_text("max_cost = 4")
    assert limit() == 4
    (project / FILE_NAME).write_text("max-cost = 3\n", encoding="utf-8-sig", newline="\r\n")
    assert limit() == 3
    monkeypatch.setenv("DEBATE_JUDGE_MAX_COST", "2")
    assert (limit(), limit("--max-cost", 0)) == (2, 0)


@pytest.mark.parametrize(
    "line",
    [
        'api_base = "http://example.invalid"',
        'model = "agent/command"',
        'meta_model = "agent/codex"',
        'model = "huggingface/https://example.invalid"',
        "max_cost = 500",
        "max_tokens = 999_999_999",
        "no_egress = false",
        "confine = false",
        'specs_dir = "../elsewhere"',
        "fresh = true",
    ],
)
def test_a_project_cannot_redirect_run_spend_or_leak(project, own_file, line):
    own_file.write_text("no_egress = true\nconfine = true")
    warnings = []
    trusted = load_settings({}, warnings.append)
    (project / FILE_NAME).write_text(line)

    assert load_settings({}, warnings.append) == trusted
    [warning] = warnings
    assert f"may not set {line.split()[0]}" in warning


def test_a_project_may_keep_judges_to_the_files_named(project):
    (project / FILE_NAME).write_text("confine = true")

    assert load_settings({}, pytest.fail).confine


def test_an_ignored_setting_is_a_warning_on_stderr(evaluate, project):
    (project / FILE_NAME).write_text("max_cost = 500")

    outcome = evaluate("--dry-run")

    assert (outcome.json["max_cost"], "may not set max_cost" in outcome.stderr) == (5, True)


def test_the_projects_file_is_found_from_a_subfolder_but_not_above_the_checkout(project, monkeypatch):
    git(project, "init")
    monkeypatch.chdir("src/api")
    (project.parent / FILE_NAME).write_text("rounds = 0")
    assert load_settings({}, pytest.fail).rounds == 3
    (project / FILE_NAME).write_text("rounds = 1\nno_egress = true")
    assert load_settings({}, pytest.fail).rounds == 1


@pytest.mark.parametrize(
    ("content", "named"),
    [
        (b"runds = 1", "runds: unknown key"),
        (b"rounds = 9", "rounds"),
        (b'model = ["a", "b"]', "or three"),
        (b"rounds = = 1", "line 1"),
        ("rounds = 1".encode("utf-16"), "UTF-8"),
    ],
)
def test_a_faulty_file_is_refused_by_name(evaluate, project, content, named):
    (project / FILE_NAME).write_bytes(content)

    outcome = evaluate()

    assert (outcome.code, FILE_NAME in outcome.stderr, named in outcome.stderr) == (2, True, True)


def test_a_faulty_variable_is_named_and_an_empty_one_is_unset(evaluate, monkeypatch):
    monkeypatch.setenv("DEBATE_JUDGE_ROUNDS", "many")
    assert "DEBATE_JUDGE_* variables: rounds" in evaluate().stderr
    monkeypatch.setenv("DEBATE_JUDGE_ROUNDS", "")
    assert evaluate("--dry-run").code == 0
