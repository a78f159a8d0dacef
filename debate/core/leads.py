"""Findings as items of a debate: checks that ask whether a finding is real."""

from collections.abc import Sequence

from debate.core.snapshot import Finding
from debate.core.spec import Check, Importance, Spec

MOST_MINOR_LEADS = 12


class Lead(Check):
    # It holds a colon, which no spec's own id can.
    id: str
    importance: Importance = "pitfall"
    finding: Finding
    caps: bool

    @property
    def presumed(self) -> bool:
        """A finding stands unless it is dismissed with evidence."""
        return True

    @property
    def binding(self) -> bool:
        return self.caps


def with_leads(spec: Spec, findings: Sequence[Finding]) -> Spec:
    """Findings come gravest first. All that can cap become leads, and so do a few others."""
    leads, minor = [], 0
    for number, finding in enumerate(findings, 1):
        criterion = next((criterion.id for criterion in spec.criteria if criterion.concerns(finding)), None)
        caps = finding.caps and criterion is not None
        if caps or (criterion and finding.severity != "low" and minor < MOST_MINOR_LEADS):
            minor += not caps
            question = f"Is this finding at {finding.path}:{finding.line} real? {finding.message}"
            leads.append(
                Lead(id=f"lead:{number}", question=question, criterion=criterion, finding=finding, caps=caps)
            )
    return spec.model_copy(update={"checklist": [*spec.checklist, *leads]})


def leads_of(spec: Spec) -> list[Lead]:
    return [check for check in spec.checklist if isinstance(check, Lead)]


def own_checks(spec: Spec) -> list[Check]:
    return [check for check in spec.checklist if not isinstance(check, Lead)]
