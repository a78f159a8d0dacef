"""Two runs of one subject side by side, to see what a fix changed."""

from debate.bus.run import Run
from debate.protocol.evidence import occurs, squeeze
from debate.protocol.record import Record, Stored
from debate.protocol.result import Remark, Result


class Pair(Record):
    id: str
    before: float | None
    after: float | None


class Change(Stored):
    before: str
    after: str
    verdicts: tuple[str, str]
    total: Pair
    criteria: list[Pair]
    # Weaknesses whose quoted code is no longer there, and those that were not cited before.
    gone: list[Remark]
    new: list[Remark]
    # Differences other than the subject's, which may account for a change in score.
    caveats: list[str]


def change(one: Run, other: Run) -> Change:
    earlier, later = sorted((one, other), key=lambda run: run.request.created_at)
    before, after = earlier.result(), later.result()
    scores = [{criterion.id: criterion.score for criterion in result.criteria} for result in (before, after)]
    differences = {
        "The specs differ; pass the earlier spec.yaml as --spec to compare like with like.": earlier.spec
        != later.spec,
        "The panels differ.": before.panel != after.panel,
        "The tasks differ.": earlier.request.task != later.request.task,
        "The subjects have different names.": before.subject != after.subject,
    }
    now = later.documents(later.debate())
    return Change(
        before=earlier.name,
        after=later.name,
        verdicts=(before.verdict, after.verdict),
        total=Pair(id="total", before=before.score, after=after.score),
        criteria=[
            Pair(id=item, before=scores[0].get(item), after=scores[1].get(item))
            for item in scores[0] | scores[1]
        ],
        gone=[remark for remark in before.weaknesses if not occurs(remark.quote, now.values())],
        new=[remark for remark in after.weaknesses if not _cited_in(remark, before)],
        caveats=[caveat for caveat, holds in differences.items() if holds],
    )


def _cited_in(remark: Remark, result: Result) -> bool:
    """By its words, since lines shift as code is edited."""
    own = squeeze(remark.quote)
    quotes = (squeeze(other.quote) for other in result.weaknesses if other.path == remark.path)
    return any(own in quote or quote in own for quote in quotes)
