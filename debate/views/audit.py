"""The audit trail in the terminal."""

from collections.abc import Sequence
from itertools import groupby

from rich.console import Console
from rich.text import Text

from debate.auditing.disputes import Argument, Audit, Told
from debate.auditing.raw import Exchange
from debate.auditing.story import Story
from debate.auditing.verify import Verification
from debate.protocol.evidence import Evidence
from debate.protocol.position import SEATS
from debate.protocol.result import Result
from debate.protocol.text import count, figure, printable, sentence
from debate.views.console import grid, heading, indented, plain, say

MOST_QUOTES = 4
STEPS = {
    "opens": "gives {}",
    "holds": "holds {}",
    "moves": "moves to {}",
    "refused": "is refused a move to {}, having no verified quote",
    "unsupported": "gives {}, not counted for want of a verified quote",
}


def show_audit(out: Console, audit: Audit, story: Story, criterion: str | None) -> None:
    say(out, f"{story.name}, {story.created_at:%Y-%m-%d %H:%M}", "bold")
    outcome = story.outcome
    if isinstance(outcome, Result):
        score = f"{figure(outcome.score)} ({outcome.verdict.replace('_', ' ')})"
        say(out, f"{outcome.subject}: {score}, {outcome.standing}; the vote was {figure(outcome.vote)}.")
    for place in story.standings.places if story.standings else []:
        indented(
            out,
            plain(f"{place.place}. {place.label}: {figure(place.total)} (vote: #{place.place_by_vote})"),
        )
    for call in story.standings.close_calls if story.standings else []:
        indented(out, plain(str(call), "dim"))
    for told in audit.disputes:
        _show_dispute(out, told, named=story.standings is not None)
    if not audit.disputes:
        heading(out, "No dispute to show.")
    for ruling in audit.other_rulings:
        say(out, str(ruling), "green")
    if isinstance(outcome, Result):
        _show_agreed(out, story, criterion)
    out.print()
    say(out, f"Digest: {story.digest}", "dim")


def show_exchanges(out: Console, exchanges: Sequence[Exchange]) -> None:
    for exchange in exchanges:
        heading(out, f"Round {exchange.round}, seat {exchange.seat}: {exchange.model}")
        parts = [(message.role, message.content) for message in exchange.prompt.messages]
        odds = f" {exchange.completion.odds}" * bool(exchange.completion.odds)
        for role, text in (
            *parts,
            (f"reply ({exchange.completion.finish})", exchange.completion.text + odds),
        ):
            say(out, f"--- {role}", "cyan")
            out.print(Text(printable(text)), soft_wrap=True)


def show_verification(out: Console, found: Verification) -> None:
    if not found.ok:
        say(out, f"{found.run} does not verify:", "bold red")
        for problem in found.problems:
            say(out, f"- {problem}")
        return
    say(
        out,
        f"{found.run} verifies: {count(found.runs, 'run')}, {count(found.quotes, 'quote')}.",
        "bold green",
    )
    say(out, f"Digest: {found.digest}")
    out.print(
        "The scores follow from the record, and its quotes are in its snapshot. That does not show who wrote "
        "it or that the judges were right. Only a digest published at the time shows that it is unchanged."
    )


def _show_dispute(out: Console, told: Told, named: bool) -> None:
    final = "" if told.score is None else f", final score {figure(told.score)}"
    heading(out, f"{f'{told.entry}: ' * named}{told.item}{final}")
    out.print(plain(f"Disputed because {told.cause}. {sentence(told.outcome)}"))
    table = grid("Round", *(f"Judge {seat}" for seat in SEATS))
    for number, values in enumerate(told.history):
        table.add_row(str(number or "alone"), *map(figure, values))
    out.print(table)
    for number, arguments in groupby(told.arguments, key=lambda argument: argument.round):
        say(out, f"Round {number}" if number else "Scoring alone", "underline")
        for argument in arguments:
            _show_argument(out, argument)
    for exhibit in told.exhibits:
        say(out, exhibit.path, "underline")
        indented(out, Text(printable(exhibit.text), "dim"))
    for ruling in told.rulings:
        say(out, str(ruling) + " (superseded)" * (ruling is not told.rulings[-1]), "green")
        _show_quotes(out, ruling.evidence)
    if not told.resolved:
        say(
            out,
            f"Still held: {', '.join(f'{figure(s.value)} by judge {s.seat}' for s in told.stands)}.",
            "yellow",
        )


def _show_argument(out: Console, argument: Argument) -> None:
    step = STEPS[argument.step].format(figure(argument.value))
    indented(out, Text.assemble((f"Judge {argument.seat} {step}. ", "bold"), plain(argument.reason)))
    _show_quotes(out, argument.evidence)
    if argument.objection is not None:
        indented(out, plain(f"Objects. {argument.objection}", "yellow"), 4)


def _show_quotes(out: Console, evidence: Sequence[Evidence]) -> None:
    for piece in evidence[:MOST_QUOTES]:
        failure = plain(f"not verified: {piece.remark}" * (not piece.verified), "red")
        indented(
            out,
            Text.assemble(plain(piece.place, "cyan"), "  ", plain(piece.quote, most=200), " ", failure),
            4,
        )


def _show_agreed(out: Console, story: Story, only: str | None) -> None:
    """A score that nobody disputed is challenged too."""
    [chapter] = story.chapters
    disputed = {dispute.item for dispute in chapter.result.disputes}
    agreed = [c for c in chapter.result.criteria if c.id not in disputed and only in (None, c.id)]
    if agreed:
        heading(out, "Never in dispute")
    for criterion in agreed:
        detail = "; ".join(filter(None, ["/".join(map(figure, criterion.scores)), criterion.note]))
        scores = f"{figure(criterion.score)} ({detail})"
        indented(
            out,
            Text.assemble(plain(f"{criterion.id} {scores}.", "bold"), " ", plain(criterion.reason, most=400)),
        )
        stands = chapter.debate.last.stands[criterion.id].values()
        _show_quotes(out, list({piece.place: piece for stand in stands for piece in stand.evidence}.values()))
