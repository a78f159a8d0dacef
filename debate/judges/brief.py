"""All that a judge is given in one turn, and the messages that tell it."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

from debate.bus.run import Run
from debate.judges import exhibits, lookups
from debate.judges.listing import numbered, quoted
from debate.judges.prompts import render
from debate.protocol.call import Message
from debate.protocol.debate import Debate, Stand
from debate.protocol.defect import MOST_CLAIMS, Claim, Defect, Review
from debate.protocol.evidence import Citation, Evidence, verified
from debate.protocol.lookup import Lookup
from debate.protocol.position import ARBITER_SEAT, Mark, Turn
from debate.protocol.request import STANCES, StoredRequest
from debate.protocol.rules import rules_of
from debate.protocol.snapshot import Document, Finding, Snapshot, Span, merged, without
from debate.protocol.spec import Check, Criterion, Lead, Spec, leads_of, own_checks
from debate.protocol.text import figure
from debate.protocol.v1.disputes import disputes
from debate.protocol.v2.examination import defects_of, standing_reviews
from debate.protocol.v2.parts import debate_of_part, part_at
from debate.subject.reading import Reading

MOST_LISTED = 40
MOST_OF_A_CATEGORY = 8
LINES_AROUND_A_QUOTE = 4
MOST_CITED_PASSAGES = 20
LONGEST_LINE_FOUND = 400


@dataclass(frozen=True)
class Brief:
    request: StoredRequest
    snapshot: Snapshot
    turn: Turn
    # Holds the earlier rounds only, so no judge sees what another says in this one.
    debate: Debate
    # What can be cited: the snapshot, what was read or run in earlier rounds, and this judge's own lookups.
    documents: dict[str, Document] = field(default_factory=dict)
    requirements: Sequence[Mark] = ()

    @classmethod
    def of(cls, run: Run, turn: Turn, debate: Debate) -> Self:
        return cls(run.request, run.snapshot, turn, debate, run.documents(debate), run.survey())

    @property
    def spec(self) -> Spec:
        return self.debate.spec

    @property
    def stance(self) -> str:
        return self.request.seats[self.turn.seat - 1].stance

    @property
    def criteria(self) -> list[Criterion]:
        return [criterion for criterion in self.spec.criteria if criterion.id in self.turn.items]

    @property
    def checks(self) -> list[Check]:
        return [check for check in self.spec.checklist if check.id in self.turn.items]

    @property
    def leads(self) -> list[Lead]:
        return [lead for lead in leads_of(self.spec) if self._is_here(lead.finding)][:MOST_LISTED]

    @cached_property
    def scoring(self) -> Debate:
        """The debate whose scores this turn is about: of its part, or of the whole subject."""
        return debate_of_part(self.debate, self.turn.part) if self.turn.part else self.debate

    def for_part(self, turn: Turn) -> Self:
        """With documents of its own, since a part can cite only what it was shown or looked up."""
        return replace(self, turn=turn, documents=dict(self.documents))

    @property
    def seeks_defects(self) -> bool:
        return self.request.protocol > 1 and self.spec.defects

    @cached_property
    def defects(self) -> list[Defect]:
        return defects_of(self.request, self.snapshot, self.debate) if self.turn.examine else []

    @cached_property
    def open_claims(self) -> list[tuple[Claim, Defect]]:
        """In round 1 every claim. Later, when they are merged, one account of each open defect."""
        shown = []
        for defect in self.defects:
            own = [claim for claim in defect.claims if claim.label in self.turn.examine]
            best = [claim for claim in own if claim.title == defect.title] or own
            shown += [(claim, defect) for claim in (own if self._is_first_examination else best[:1])]
        return sorted(shown, key=lambda pair: self.turn.examine.index(pair[0].label))

    @property
    def open_labels(self) -> list[str]:
        return [claim.label for claim, _ in self.open_claims]

    @property
    def claims_elsewhere(self) -> list[Claim]:
        """Those of other parts, which one here may repeat. First those that cite the same files."""
        if not (self.turn.part and self._is_first_examination):
            return []
        here = {piece.path for claim, _ in self.open_claims for piece in claim.evidence}
        others = [c for defect in self.defects for c in defect.claims if c.label not in self.turn.examine]
        others.sort(key=lambda claim: here.isdisjoint(piece.path for piece in claim.evidence))
        return others[:MOST_LISTED]

    @property
    def answerable(self) -> list[Check]:
        """The open checks, and the lead of each finding under examination, whose answer is a review."""
        open_leads = {c.lead for d in self.defects for c in d.claims if c.label in self.turn.examine}
        return [check for check in self.spec.checklist if check.id in {*self.turn.items, *open_leads}]

    def shuffled_reviews(self, defect: Defect) -> list[Review]:
        reviews = [] if self._is_first_examination else standing_reviews(defect)
        random.Random(f"{self.request.fingerprint} {self.turn.key} {defect.id}").shuffle(reviews)
        return reviews

    def refutation_failed(self, defect: Defect) -> bool:
        last = self.turn.round - 1, self.turn.seat
        return any((review.round, review.seat) == last and not review.counts for review in defect.reviews)

    @property
    def _is_first_examination(self) -> bool:
        return self.turn.round == 1 and self.turn.seat != ARBITER_SEAT

    def check(self, citation: Citation) -> Evidence:
        return rules_of(self.request.protocol).check_quote(citation, self.documents)

    def own_stand(self, item: str) -> Stand | None:
        return self.scoring.last.stands[item].get(self.turn.seat)

    def cause(self, item: str) -> str:
        """Without the rulings, which may have come since, so that a turn taken again has the same prompt."""
        return disputes(replace(self.debate, rulings=[])).get(item, "reopened")

    def objections(self, item: str) -> list[str]:
        return sorted(raised.reason for raised in self.scoring.last.objections if raised.item == item)

    def shuffled_stands(self, item: str) -> list[Stand]:
        """In an order that differs by turn but repeats on resuming, so recorded replies still apply."""
        stands = list(self.scoring.last.stands[item].values())
        random.Random(f"{self.request.fingerprint} {self.turn.key} {item}").shuffle(stands)
        return stands

    def messages(self, reading: Reading) -> list[Message]:
        return [
            Message(
                role="system",
                content=render("judge.md", seeks_defects=self.seeks_defects, most_claims=MOST_CLAIMS),
            ),
            Message(role="user", content=self._material(reading), ends_prefix=True),
            Message(role="user", content=self._instructions(reading)),
        ]

    def answers_to(self, found: Sequence[Lookup], left: int) -> str:
        answers = [(lookup, self.listing(merged(lookup.shown), LONGEST_LINE_FOUND)) for lookup in found]
        return render("lookups.md", answers=answers, left=left, quoted=quoted)

    def listing(self, spans: Sequence[Span], longest: int | None = None) -> str:
        return numbered(self.request, self.documents, spans, longest)

    def _material(self, reading: Reading) -> str:
        """The same for every seat and round."""
        documents = self.snapshot.by_path
        context = [s for s in reading.shown if self.snapshot.is_diff and documents[s.path].role == "context"]
        return render(
            "material.md",
            request=self.request,
            spec=self.spec,
            checks=own_checks(self.spec),
            leads=self.leads,
            requirements=[mark for mark in self.requirements if mark.status != "unknown"],
            facts=self.snapshot.facts,
            notices=self._other_findings(),
            listing=self.listing([span for span in reading.shown if span not in context]),
            context=self.listing(context),
            commits=self.snapshot.commits,
            skipped=self.snapshot.skipped,
            part=self.turn.part,
            elsewhere=self._files_elsewhere(reading),
            is_diff=self.snapshot.is_diff,
            unread=reading.unread,
            most_listed=MOST_LISTED,
            limits=lookups,
            exhibits=exhibits,
            proves=self.request.run_code and self.seeks_defects,
            guide=_exhibit_guide() if self.request.run_code else "",
            quoted=quoted,
        )

    def _instructions(self, reading: Reading) -> str:
        template = "opening.md"
        if self.turn.round:
            template = "examination.md" if self.turn.examine else "rebuttal.md"
        return render(
            "arbiter.md" if self.turn.seat == ARBITER_SEAT else template,
            brief=self,
            stances=STANCES,
            beyond=self.listing(self._cited_beyond(reading), LONGEST_LINE_FOUND),
            figure=figure,
            outcomes=exhibits.OUTCOMES,
            quoted=quoted,
        )

    def _other_findings(self) -> list[Finding]:
        """The first few of each category that are not leads, so that every criterion has its facts."""
        leads = {lead.finding for lead in leads_of(self.spec)}
        by_category: dict[str, list[Finding]] = {}
        for finding in self.snapshot.findings:
            if finding not in leads and self._is_here(finding):
                by_category.setdefault(finding.category, []).append(finding)
        return [finding for found in by_category.values() for finding in found[:MOST_OF_A_CATEGORY]]

    def _is_here(self, finding: Finding) -> bool:
        return not self.turn.part or part_at(self.request.parts, finding.path, finding.line) == self.turn.part

    def _files_elsewhere(self, reading: Reading) -> list[str]:
        here = {span.path for span in reading.shown}
        return sorted({span.path for part in self.request.parts for span in part} - here)

    def _cited_beyond(self, reading: Reading) -> list[Span]:
        """Every exhibit so far, and the lines around each quote that this judge has not been shown."""
        exhibits = [span for lookup in self.debate.lookups if lookup.is_experiment for span in lookup.shown]
        stands = [stand for item in self.turn.items for stand in self.scoring.last.stands[item].values()]
        around = [self._around(piece.path, piece.line) for stand in stands for piece in stand.evidence]
        for claim, defect in self.open_claims:
            cited = [*claim.evidence, *(p for review in defect.reviews for p in verified(review.evidence))]
            places = [(claim.path, claim.line), *((piece.path, piece.line) for piece in cited)]
            around += [self._around(path, line) for path, line in places if path in self.documents]
        most = MOST_CITED_PASSAGES + len(self.open_claims)
        return merged(exhibits) + without(around, [*reading.shown, *exhibits])[:most]

    def _around(self, path: str, line: int) -> Span:
        last = min(line + LINES_AROUND_A_QUOTE, len(self.documents[path].lines))
        return Span(path=path, first=max(line - LINES_AROUND_A_QUOTE, 1), last=last)


def _exhibit_guide() -> str:
    from debate.sandbox.exhibit import GUIDE

    return GUIDE
