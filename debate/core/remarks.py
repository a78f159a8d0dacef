"""Strengths and weaknesses, gathered from the evidence that the judges still stand on."""

from statistics import fmean

from debate.core.debate import Debate, Stand
from debate.core.evidence import Evidence, Shows
from debate.core.position import SEATS
from debate.core.result import Remark
from debate.core.scoring import lead_results
from debate.core.snapshot import Snapshot


def weaknesses(debate: Debate, snapshot: Snapshot, embedded: bool) -> list[Remark]:
    """Findings that cap a score, then what the judges cite, then other findings that still stand."""
    # An embedded model only repeats the findings, which is no agreement with them.
    cited = {} if embedded else {(r.path, r.line): r for r in remarks(debate, "weakness")}
    capping: dict[tuple[str, int], Remark] = {}
    others: dict[tuple[str, int], Remark] = {}
    for lead in lead_results(debate):
        if lead.dismissed or not lead.criterion:
            continue
        place, lines = (lead.path, lead.line), snapshot.by_path[lead.path].lines
        found = Remark(
            criterion=lead.criterion,
            path=lead.path,
            line=lead.line,
            quote="".join(lines[lead.line - 1 : lead.line]).strip()[:200],
            note=lead.message,
            seats=[seat for seat, answer in zip(SEATS, lead.answers, strict=True) if answer],
        )
        remark = cited.get(place, found).model_copy(update={"rule": lead.rule})
        (capping if lead.holds_cap else cited if place in cited else others).update({place: remark})
    return list((capping | cited | others | capping).values())


def remarks(debate: Debate, kind: Shows) -> list[Remark]:
    """One for each cited line, ordered by how much it moved the total and how many judges cite it."""
    spec = debate.spec
    cited: dict[str, list[tuple[float, str, Stand, Evidence]]] = {}
    for item, share in spec.shares.items():
        for stand in debate.last.stands[item].values():
            mean = fmean(debate.counted(item))
            distance = mean - spec.scale.min if kind == "strength" else spec.scale.max - mean
            implied = "strength" if stand.value >= spec.pass_mark else "weakness"
            labelled = any(piece.shows != "context" for piece in stand.evidence)
            for rank, piece in enumerate(stand.evidence):
                if (piece.shows if labelled else implied) == kind:
                    # Judges put their main point first.
                    effect = share * (distance + spec.scale.point / 2) / (1 + rank / 2)
                    cited.setdefault(piece.place, []).append((effect, item, stand, piece))

    ordered = sorted(cited.items(), key=lambda entry: (-round(sum(c[0] for c in entry[1]), 9), entry[0]))
    found = []
    for _, citations in ordered:
        _, item, stand, piece = max(citations, key=lambda citation: citation[0])
        found.append(
            Remark(
                criterion=item,
                path=piece.path,
                line=piece.line,
                quote=piece.quote,
                note=piece.note or stand.reason,
                seats=sorted({citation[2].seat for citation in citations}),
            )
        )
    return found
