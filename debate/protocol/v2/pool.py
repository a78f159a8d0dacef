"""The claims that are cross-examined, and which of them are one defect."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

from debate.protocol.debate import Debate
from debate.protocol.defect import Claim, Review
from debate.protocol.evidence import Evidence, squeeze, verified
from debate.protocol.position import SEATS
from debate.protocol.request import StoredRequest
from debate.protocol.snapshot import Snapshot
from debate.protocol.spec import Spec, leads_of
from debate.protocol.v1.scoring import MAJORITY

LONGEST_CODE = 1000


def pool(request: StoredRequest, snapshot: Snapshot, debate: Debate) -> list[Claim]:
    """Labelled in order of place and then of wording, which tells nothing of who made a claim."""
    if not debate.spec.defects:
        return []
    made = (claim for position in debate.rounds[0].positions for claim in position.claims if claim.path)
    claims = [
        *(claim.model_copy(update={"evidence": verified(claim.evidence)}) for claim in made),
        *_findings(snapshot, debate.spec),
        *_earlier(request, debate.spec),
    ]
    claims.sort(key=lambda c: (c.path, c.line, c.title, c.model_dump_json(exclude={"seat"}), c.seat or 0))
    return [claim.model_copy(update={"label": f"D{number}"}) for number, claim in enumerate(claims, 1)]


def merged(claims: Sequence[Claim], reviews: Sequence[Review]) -> list[list[Claim]]:
    """Claims are one defect if two judges link them, even through others, or if one repeats another."""
    by_label, linked = {claim.label: claim for claim in claims}, Counter[tuple[str, str]]()
    for seat in SEATS:
        links = [(r.defect, r.same_as) for r in reviews if r.seat == seat and r.same_as in by_label]
        for group in _groups(by_label, [(one, other) for one, other in links if other]):
            linked.update(combinations(group, 2))
    agreed = [pair for pair, judges in linked.items() if judges >= MAJORITY]
    return [[by_label[label] for label in group] for group in _groups(by_label, [*agreed, *_repeats(claims)])]


def code_at(lines: Sequence[str], number: int) -> str:
    return "".join(lines[number - 1 : number]).strip()[:LONGEST_CODE]


def _findings(snapshot: Snapshot, spec: Spec) -> Iterator[Claim]:
    leads = {lead.finding: lead for lead in leads_of(spec)}
    for finding in dict.fromkeys(found for found in snapshot.findings if found.severity == "high"):
        code, lead = code_at(snapshot.by_path[finding.path].lines, finding.line), leads.get(finding)
        yield Claim(
            title=finding.message,
            criterion=lead.criterion if lead else None,
            severity="major",
            evidence=[Evidence(path=finding.path, line=finding.line, quote=code, verified=True)],
            path=finding.path,
            line=finding.line,
            code=code,
            rule=finding.rule,
            lead=lead.id if lead else None,
        )


def _earlier(request: StoredRequest, spec: Spec) -> Iterator[Claim]:
    for defect in request.earlier_defects:
        # The meta-judge may have named this run's criteria otherwise.
        criterion = defect.criterion if defect.criterion in spec.shares else None
        described = defect.model_dump(exclude={"id", "criterion", "line_stands", "ruling"})
        yield Claim(**described, criterion=criterion, earlier=defect.id)


def _repeats(claims: Sequence[Claim]) -> Iterator[tuple[str, str]]:
    """On one line: the same title, or the same rule of the program's."""
    first: dict[tuple[str, int, str], str] = {}
    for claim in claims:
        for mark in filter(None, (squeeze(claim.title).casefold(), claim.rule)):
            yield first.setdefault((claim.path, claim.line, mark), claim.label), claim.label


def _groups(labels: Iterable[str], links: Iterable[tuple[str, str]]) -> list[list[str]]:
    """The labels that the links connect, all in their given order."""
    leader = {label: label for label in labels}

    def root(label: str) -> str:
        while leader[label] != label:
            label = leader[label]
        return label

    for one, other in links:
        leader[root(other)] = root(one)
    groups: dict[str, list[str]] = {}
    for label in leader:
        groups.setdefault(root(label), []).append(label)
    return list(groups.values())
