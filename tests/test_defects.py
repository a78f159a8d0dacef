"""Claims, cross-examination and the verdict, through the command."""

import pytest

from tests.conftest import run
from tests.scripts import PATH, claim, examining, review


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
