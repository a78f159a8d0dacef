"""How the judges argued over one team."""

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from debate.protocol.debate import Move
from debate.protocol.evidence import Evidence
from debate.protocol.position import SEATS, seat_name
from debate.protocol.result import Dispute
from debate.protocol.text import figure, sentence
from debate.views.console import plain
from debate.views.hackathon.look import Look
from debate.views.hackathon.teams import Team, title


def debate_page(team: Team, look: Look) -> list[RenderableType]:
    argument = team.report.debate
    if argument is None:
        return [Text("No panel debated this submission.", "dim")]
    page: list[RenderableType] = [plain(sentence(argument.standing))]
    if not argument.disputes:
        page.append(Text("Nothing was disputed.", "dim"))
    for dispute in sorted(argument.disputes, key=lambda dispute: dispute.resolved):
        page += _dispute(dispute, look)
    page += look.section("Rulings", (f"{ruling}{_cited(ruling.evidence)}" for ruling in argument.rulings))
    page += look.section("Unread, for want of room", map(str, argument.unread))
    return [*page, Text(), plain(f"Run {argument.run}", "dim")]


def _dispute(dispute: Dispute, look: Look) -> list[RenderableType]:
    outcome = plain(dispute.outcome, look.good if dispute.resolved else look.fair)
    stands = [
        f"{seat_name(stand.seat)} holds {figure(stand.value)}: {stand.reason}{_cited(stand.evidence)}"
        for stand in dispute.stands
        if not dispute.resolved
    ]
    return [
        Text(),
        Text.assemble(look.heading(title(dispute.item)), "  ", outcome),
        plain(dispute.cause, "dim"),
        _rounds(dispute),
        *look.listed(map(_move, dispute.moves), mark=">"),
        *look.listed(stands),
        *look.listed((f"Objection: {objection.reason}" for objection in dispute.objections), look.fair, "!"),
    ]


def _rounds(dispute: Dispute) -> Table:
    table = Table(box=None, pad_edge=False, header_style="dim")
    table.add_column()
    for seat in SEATS:
        table.add_column(seat_name(seat), justify="right")
    for number, values in enumerate(dispute.history):
        table.add_row(f"Round {number}" if number else "Opening", *map(figure, values))
    return table


def _move(move: Move) -> str:
    change = f"from {figure(move.before)} to {figure(move.after)}"
    action = f"moved {change}" if move.accepted else f"was refused a move {change}"
    return f"Round {move.round}: {seat_name(move.seat)} {action}: {move.reason}{_cited(move.evidence)}"


def _cited(evidence: list[Evidence]) -> str:
    places = ", ".join(dict.fromkeys(piece.place for piece in evidence if piece.verified))
    return f" ({places})" if places else ""
