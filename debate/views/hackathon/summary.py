"""A board as Markdown."""

from debate.hackathon.board import Board, Report
from debate.protocol.text import figure, inline, table


def summary(board: Board) -> str:
    rows = [
        [
            str(each.rank),
            _name(each.report),
            *map(figure, _grades(each.report)),
            each.standing.possible if each.standing else "",
            _flags(each.report),
        ]
        for each in board.submissions or []
    ]
    parts = [
        "# Hackathon board",
        inline(board.disclaimer),
        *([f"**Provisional:** {'; '.join(board.caveats)}."] if board.provisional else []),
        table(["Place", "Team", "Process", "Solution", "Composite", "Could be", "Flags"], rows),
        *(inline(str(call)) for call in board.close_calls),
        *(f"Excluded: {_name(each.report)}. {inline(each.reason)}" for each in board.excluded),
        "\n".join(f"- {inline(note)}" for note in board.fairness_notes),
        f"Digest: `{board.digest}`.",
    ]
    return "\n\n".join(parts) + "\n"


def _name(report: Report) -> str:
    name = inline(report.submission_id)
    return f"[{name}]({report.debate.run}.md)" if report.debate else name


def _grades(report: Report) -> list[float | None]:
    return [report.grade_process, report.grade_solution, report.composite]


def _flags(report: Report) -> str:
    return inline(", ".join(["integrity"] * report.integrity_flag + report.flags))
