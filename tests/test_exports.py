"""SARIF, the pull request summary and shell completion."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from debate.protocol.result import Result
from debate.protocol.snapshot import Finding
from debate.views import sarif as sarif_view
from debate.views.pull_request import WORD_JOINER, pull_request_summary
from debate.views.sarif import findings_sarif, sarif
from tests.conftest import run
from tests.provider import Fault
from tests.scripts import PATH, SOURCE, cite, reply

INJECTABLE = SOURCE + "export const byName = (req) => db.query(`SELECT a FROM b WHERE c = ${req.query.c}`);\n"
HOSTILE = [
    *("@octocat", "#12", "GH-3", "https://example.com/a", "www.example.com", "a@example.com", ":shipit:"),
    *("![x](//example.com/x.png)", "[x](y)", "<img src=x>", "<!--", "&commat;a", "**b**", "$x$", "deadbeef1"),
    *("`", "``", "```", "\\", "|", " ", "\n\n# ", "- ", "\x1b[31m"),
]


def alerts(log):
    return log["runs"][0]["results"]


def place(alert):
    location = alert["locations"][0]["physicalLocation"]
    return location["artifactLocation"]["uri"], location["region"]["startLine"]


def finding(path="a.py", line=1, severity="low", message="Odd."):
    return Finding(path=path, line=line, category="security", severity=severity, message=message, rule="odd")


def changed(record, **fields):
    return record.model_copy(update=fields)


@pytest.fixture
def judged(evaluate, project, provider):
    (project / PATH).write_text(INJECTABLE)
    provider.script = lambda request: reply(cite(6), "It compares loosely.", security=2, clarity=2)
    return evaluate("--sarif", "out/a.sarif", "--markdown", "out/a.md", "--fail-under", 4)


@pytest.fixture
def result(judged):
    return Result.model_validate(judged.json)


def test_a_failing_gate_still_writes_both_files(judged):
    log, summary = json.loads(Path("out/a.sarif").read_text()), Path("out/a.md").read_text()

    assert judged.code == 1
    found = {alert["ruleId"]: (alert["level"], *place(alert)) for alert in alerts(log)}
    assert found["sql-injection"] == ("error", PATH, 11)
    assert found["judges/clarity"] == ("warning", PATH, 6)
    assert [rule["id"] for rule in log["runs"][0]["tool"]["driver"]["rules"]] == sorted(found)
    assert summary.startswith("## debate-judge: fail, 2 of 5\n")
    assert f"`{PATH}:6` It compares loosely. (3 of 3 judges)" in summary


def test_an_incomplete_run_says_so_in_both(evaluate, provider):
    provider.script = lambda request: Fault(401)

    assert evaluate("--sarif", "a.sarif", "--markdown", "a.md").code == 4
    assert not json.loads(Path("a.sarif").read_text())["runs"][0]["invocations"][0]["executionSuccessful"]
    assert "Why it stopped" in Path("a.md").read_text(encoding="utf-8")


def test_dismissed_findings_and_virtual_files_are_left_out(result):
    cited = next(each for each in result.weaknesses if not each.rule)
    virtual = [changed(cited, path=path) for path in ("(exhibits)/a.py", "removed-lines.diff")]
    leads = [changed(lead, dismissed=True) for lead in result.leads]
    defects = [changed(defect, status="refuted") for defect in result.defects]

    log = sarif([changed(result, leads=leads, defects=defects, weaknesses=[cited, *virtual])] * 2)

    assert [place(alert) for alert in alerts(log) if alert["level"] != "note"] == [(PATH, 6)]


def test_fingerprints_are_distinct_and_survive_moved_lines_and_new_wording(result):
    def fingerprints(shift, note):
        findings = [finding(line=line + shift, message=f"As at line {shift}.") for line in (1, 2)]
        cited = [changed(each, line=each.line + shift, note=note) for each in result.weaknesses]
        defects = [changed(each, line=each.line + shift, title=note) for each in result.defects]
        log = sarif([changed(result, findings=findings, weaknesses=cited, defects=defects)])
        return [str(alert["partialFingerprints"]) for alert in alerts(log)]

    assert fingerprints(0, "One way.") == fingerprints(30, "Another.")
    assert len(set(fingerprints(0, ""))) == 4


def test_paths_are_uris_and_messages_hold_no_link_or_placeholder():
    (alert,) = alerts(findings_sarif([finding("c: é/a#1%.py", message="[a](1) {0}")]))

    assert place(alert) == ("c%3A%20%C3%A9/a%231%25.py", 1)
    assert alert["message"]["text"] == r"\[a\](1) {{0}}"


def test_past_the_limit_the_gravest_are_kept(monkeypatch):
    monkeypatch.setattr(sarif_view, "MOST_ALERTS", 1)

    log = findings_sarif([finding(), finding(line=2, severity="high")])

    assert [alert["level"] for alert in alerts(log)] == ["error"]
    assert "1 of 2 alerts" in json.dumps(log)


def test_facts_writes_sarif_and_names_a_path_that_cannot_be_written(project):
    (project / PATH).write_text(INJECTABLE)

    assert run("facts", PATH, "--sarif", "a.sarif").code == 0
    assert "sql-injection" in Path("a.sarif").read_text()
    for path in ("src", "a.sarif/below"):
        refused = run("facts", PATH, "--sarif", path)
        assert (refused.code, "--sarif" in refused.stderr) == (2, True)


def test_untrusted_text_adds_nothing_to_the_summary(result):
    def parsed(text):
        remark = changed(result.weaknesses[0], path=text, note=text)
        criteria = [changed(result.criteria[0], id=text, capped_by=[text])]
        fields = {"subject": text, "recommendation": text, "problems": [text], "weaknesses": [remark]}
        summary = pull_request_summary([changed(result, criteria=criteria, **fields)])
        blocks = MarkdownIt().enable(["table", "strikethrough"]).parse(summary)
        return blocks + [child for block in blocks for child in block.children or []]

    def structure(tokens):
        return [token.type for token in tokens if token.type not in ("text", "code_inline")]

    @given(st.lists(st.sampled_from(HOSTILE), min_size=1, max_size=6).map("".join).filter(str.strip))
    def check(text):
        tokens = parsed(text)
        assert structure(tokens) == structure(parsed("plain"))
        shown = " ".join(token.content for token in tokens if token.type == "text")
        assert not re.search(rf"[@#:][^\s.{WORD_JOINER}]|www\.|GH-\d|[\da-f]{{7}}|\x1b", shown)

    check()


def test_many_results_fit_a_comment_with_the_worst_first(result):
    long = changed(result, verdict="pass", problems=["\U0001f600" * 5000] * 50)

    summary = pull_request_summary([*[long] * 200, result])

    assert len(summary.encode()) < 65_536
    assert summary.startswith("## debate-judge: 1 fail, 200 pass\n\n### fail")
    assert "Left out to fit in one comment" in summary


@pytest.mark.parametrize(
    ("shell", "script"),
    [
        (
            "bash",
            'eval "$(_DEBATE_JUDGE_COMPLETE=bash_source debate-judge)"; COMP_CWORD=2;'
            "COMP_WORDS=(debate-judge facts --sar); _debate_judge_completion debate-judge; echo $COMPREPLY",
        ),
        (
            "fish",
            "_DEBATE_JUDGE_COMPLETE=fish_source debate-judge | source;complete -C 'debate-judge facts --sar'",
        ),
    ],
    ids=["bash", "fish"],
)
def test_a_real_shell_completes_a_flag(shell, script):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    if not (shutil.which(shell) and shutil.which("debate-judge", path=path)):
        pytest.skip(f"needs {shell} and the installed command")

    done = subprocess.run([shell, "-c", script], capture_output=True, env=os.environ | {"PATH": path})

    assert done.stdout.split()[:1] == [b"--sarif"]
