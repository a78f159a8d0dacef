"""What a judge is told in a turn."""

import json
from collections.abc import Mapping, Sequence

from debate.core.call import Message, Prompt
from debate.core.leads import leads_of, own_checks
from debate.core.lookup import EXHIBITS, Lookup
from debate.core.position import ARBITER_SEAT
from debate.core.record import digest
from debate.core.request import Request
from debate.core.snapshot import Document, Finding, Span, merged, without
from debate.core.text import figure, one_line
from debate.panel import investigation
from debate.panel.case import STANCES, Case
from debate.panel.prompts import render
from debate.panel.reply import Reply
from debate.panel.schema import strict_schema
from debate.subject.reading import Reading

MOST_LISTED = 40
MOST_OF_A_CATEGORY = 8
LINES_AROUND_A_QUOTE = 4
MOST_CITED_PASSAGES = 20
LONGEST_LINE_FOUND = 400


def brief(case: Case, reading: Reading, actions: Sequence[str], room: int) -> Prompt:
    leads = leads_of(case.spec)[:MOST_LISTED]
    material = render(
        "material.md",
        request=case.request,
        spec=case.spec,
        checks=own_checks(case.spec),
        leads=leads,
        requirements=[mark for mark in case.requirements if mark.status != "unknown"],
        facts=case.snapshot.facts,
        notices=_other_findings(case),
        listing=listing(case, reading.shown),
        is_diff=case.snapshot.is_diff,
        unread=reading.unread,
        most_listed=MOST_LISTED,
        limits=investigation,
        guide=_exhibit_guide() if case.request.run_code else "",
        quoted=quoted,
    )
    turn = render(
        "arbiter.md"
        if case.turn.seat == ARBITER_SEAT
        else "rebuttal.md"
        if case.turn.round
        else "opening.md",
        case=case,
        stances=STANCES,
        beyond=listing(case, _cited_beyond(case, reading), LONGEST_LINE_FOUND),
        figure=figure,
        quoted=quoted,
    )
    scale, checks = case.spec.scale, [check.id for check in (*own_checks(case.spec), *leads)]
    choices: dict[str, Sequence[str | int]] = {
        "criterion": list(case.spec.shares),
        "check": checks,
        "item": [*case.spec.shares, *checks],
        "action": actions,
        "score": [] if scale.fractions else range(scale.min, scale.max + 1),
    }
    return Prompt(
        messages=[
            Message(role="system", content=render("judge.md")),
            Message(role="user", content=material, ends_prefix=True),
            Message(role="user", content=turn),
        ],
        json_schema=strict_schema(Reply, choices),
        max_tokens=room,
    )


def findings_of(lookups: Sequence[Lookup], case: Case, left: int) -> str:
    answers = [(lookup, listing(case, merged(lookup.shown), LONGEST_LINE_FOUND)) for lookup in lookups]
    return render("lookups.md", answers=answers, left=left, quoted=quoted)


def listing(case: Case, spans: Sequence[Span], longest: int | None = None) -> str:
    return numbered(case.request, case.documents, spans, longest)


def numbered(
    request: Request, documents: Mapping[str, Document], spans: Sequence[Span], longest: int | None = None
) -> str:
    """Every line starts with its number, so none can pass for a part of the prompt."""
    # No text can hold its own digest, so the subject cannot close its fence early.
    fence = digest(request.snapshot_digest)[:8]
    rows = []
    for span in spans:
        document = documents[span.path]
        changed = set(document.changed)
        rows.append(
            f"<file-{fence} path={quoted(span.path)} lines {span.first}-{span.last} of {len(document.lines)}>"
        )
        for number in range(span.first, span.last + 1):
            line = document.lines[number - 1]
            # An exhibit is short already, and must be seen whole to be checked.
            if longest and len(line) > longest and not span.path.startswith(EXHIBITS):
                line = line[:longest] + " [line cut short]"
            rows.append(f"{number}{'+' if number in changed else ''}| {line}")
        rows.append(f"</file-{fence}>")
    return "\n".join(rows)


def quoted(text: str) -> str:
    """Another judge's words, or a name, as one string that cannot break out of its place."""
    return json.dumps(one_line(text, 2000), ensure_ascii=False)


def _other_findings(case: Case) -> list[Finding]:
    """The first few of each category that are not leads, so that every criterion has its facts."""
    leads = {lead.finding for lead in leads_of(case.spec)}
    by_category: dict[str, list[Finding]] = {}
    for finding in case.snapshot.findings:
        if finding not in leads:
            by_category.setdefault(finding.category, []).append(finding)
    return [finding for found in by_category.values() for finding in found[:MOST_OF_A_CATEGORY]]


def _cited_beyond(case: Case, reading: Reading) -> list[Span]:
    """Every exhibit so far, and the lines around each quote that this judge has not been shown."""
    exhibits = [span for lookup in case.debate.lookups if lookup.is_experiment for span in lookup.shown]
    stands = [stand for item in case.turn.items for stand in case.debate.last.stands[item].values()]
    around = [_around(case.documents, piece.path, piece.line) for stand in stands for piece in stand.evidence]
    return merged(exhibits) + without(around, [*reading.shown, *exhibits])[:MOST_CITED_PASSAGES]


def _around(documents: Mapping[str, Document], path: str, line: int) -> Span:
    last = min(line + LINES_AROUND_A_QUOTE, len(documents[path].lines))
    return Span(path=path, first=max(line - LINES_AROUND_A_QUOTE, 1), last=last)


def _exhibit_guide() -> str:
    from debate.subject.sandbox.exhibit import GUIDE

    return GUIDE
