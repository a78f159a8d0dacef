"""A comparison as Markdown."""

from collections.abc import Iterator

from debate.comparison.result import Comparison, Repo
from debate.judges.report import listed
from debate.protocol.text import figure, inline, prose, table


def summary(comparison: Comparison) -> str:
    return "\n\n".join(_parts(comparison)) + "\n"


def _parts(comparison: Comparison) -> Iterator[str]:
    yield f"# Implementations of {inline(comparison.spec_file)}"
    yield inline(comparison.verdict)
    weights = [f"{inline(name)} ({figure(weight)})" for name, weight in comparison.weights.items()]
    yield table(
        ["Place", "Entry", *weights, "Vote", "Total", "Could be"],
        [
            [
                str(place.place),
                inline(place.label),
                *(dimension.shown for dimension in comparison.dimensions(place.label).values()),
                figure(place.vote),
                f"**{figure(place.total)}**",
                place.possible,
            ]
            for place in comparison.places
        ],
    )
    yield "Weights are in brackets, and ? marks a score that is not settled."
    yield from (f"Not ranked: **{inline(each.label)}**. {inline(each.reason)}" for each in comparison.broken)
    yield from map(inline, comparison.problems)

    order = {label: at for at, label in enumerate(comparison.ranking)}
    repos = sorted(comparison.repos, key=lambda repo: order.get(repo.label, len(order)))
    yield "## Requirements"
    yield table(
        ["Requirement", *(inline(repo.label) for repo in repos)],
        [
            [
                prose(marks[0].requirement),
                *(" ".join([m.status, *(inline(e.place) for e in m.evidence[:1])]) for m in marks),
            ]
            for marks in zip(*(repo.requirements for repo in repos), strict=False)
        ],
    )
    for repo in repos:
        yield from _entry(comparison, repo)
    yield f"{comparison.usage}. Digest: `{comparison.digest}`."


def _entry(comparison: Comparison, repo: Repo) -> Iterator[str]:
    yield f"## {inline(repo.label)}"
    yield f"From {inline(repo.path)}. [The panel's report]({repo.run}.md) has the quotes and the disputes."
    yield "\n".join(
        f"- **{inline(name)}: {figure(given.score)}**{f' ({inline(given.note)})' * bool(given.note)}. "
        f"{prose(given.justification)}"
        for name, given in comparison.dimensions(repo.label).items()
    )
    yield inline(" ".join(repo.facts))
    if repo.unread:
        yield f"Not read, and not scored as absent: {listed(repo.unread)}."
