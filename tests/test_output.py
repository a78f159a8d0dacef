"""Text from code and models stays text wherever it is shown."""

import pytest
from markdown_it import MarkdownIt

from tests.conftest import panel_flags, run_process
from tests.provider import Fault
from tests.scripts import PATH, SOURCE, SPEC, cite, reply

HOSTILE = {
    "html": "<script>alert(1)</script><!--",
    "links": "![a](http://example.invalid/a) [b](http://example.invalid/b)",
    "table": "a | b `c | d`",
    "escapes": "\x1b[2J\x1b]0;title\x07\x9b\u202e text",
    "rich": "[bold red]loud[/nothing] :smile:",
    "formula": "=SUM(A1)",
    "heading": "## Scores",
    "list": "12. twelve",
    "fence": "```json debate-judge",
}


def judged_with(text, evaluate, provider, project):
    """The text as a line of code, a note, a reason and the task, in a debate that stays open."""
    (project / PATH).write_text(f"{SOURCE}{text}\n")
    (project / "spec.yaml").write_text(SPEC + "checklist: [{id: safe, question: a | b}]")
    evidence = cite() | {"line": 11, "quote": text, "shows": "weakness", "note": text}
    checks = {"checks": [{"check": "safe", "answer": True, "reason": text}]}
    provider.script = lambda r: reply(evidence, text, security=(1, 4, 5)[r.seat - 1], clarity=4) | checks
    return evaluate("--rounds", 1, "--task", text, json=False)


def structure(path):
    tokens = MarkdownIt().enable("table").parse(path.read_text())
    inner = {child.type for token in tokens for child in token.children or ()}
    links = [c.attrs["href"] for token in tokens for c in token.children or () if c.type == "link_open"]
    assert not inner & {"html_inline", "image"}
    assert not any("example" in link for link in links)
    return [token.type for token in tokens]


@pytest.mark.parametrize("kind", HOSTILE)
def test_hostile_text_changes_neither_a_report_nor_the_terminal(evaluate, provider, project, kind):
    judged_with("harmless words", evaluate, provider, project)
    clean = sorted(project.glob(".specs/reports/*"))

    outcome = judged_with(HOSTILE[kind], evaluate, provider, project)

    hostile = sorted(set(project.glob(".specs/reports/*")) - set(clean))
    shown = outcome.stdout + outcome.stderr + "".join(path.read_text() for path in hostile)
    assert not set(shown) & set("\x1b\x07\x9b\u202e")
    assert kind == "escapes" or HOSTILE[kind] in outcome.stdout
    if kind != "fence":
        # Its notice, that it imitates a report, is one more section.
        assert list(map(structure, hostile)) == list(map(structure, clean))
    assert list(map(structure, hostile[:3])) == list(map(structure, clean[:3]))


@pytest.mark.parametrize("json", [False, True])
def test_escapes_in_names_and_errors_do_not_reach_the_terminal(evaluate, provider, project, json):
    name = "\x1b[2J[bold]\udcff.ts"
    (project / name).write_text(SOURCE)
    provider.script = lambda _: Fault(400, HOSTILE["escapes"] + HOSTILE["rich"])

    for path, code in ((name, 4), ("missing" + name, 2)):
        outcome = evaluate(paths=[path], json=json)
        assert (outcome.code, "\x1b" in outcome.stdout + outcome.stderr) == (code, False)


def test_a_console_that_is_not_utf8_gets_the_same_result(evaluate, provider, project):
    (project / PATH).write_text(SOURCE + "// café 日本語\n")
    provider.script = lambda _: reply(cite() | {"shows": "weakness", "note": "日本語"}, security=4, clarity=4)
    evaluate()

    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "PYTHONIOENCODING": "ascii"}
    outcome = run_process("evaluate", PATH, "--spec", "spec.yaml", *panel_flags(provider), **ascii_only)

    assert (outcome.code, "4 of 5" in outcome.stdout, len(provider.requests)) == (0, True, 3)
