"""The list of stored runs. Plain text, since laying out a thousand rows with rich takes a second."""

from collections.abc import Sequence

from debate.account.coverage import shortfall_of
from debate.auditing.listing import Listed
from debate.protocol.text import dollars, figure, one_line, percent

HEADS = ("Run", "Status", "Score", "Open", "Cost", "Subject")


def listing_text(runs: Sequence[Listed]) -> str:
    rows = [
        (
            one_line(run["run"]),
            _status(run),
            figure(run["score"]),
            str(run["open_disputes"]),
            "?" if run["cost"] is None else dollars(run["cost"]),
            one_line(str(run["subject"]), 60),
        )
        for run in runs
    ]
    widths = [max(map(len, column)) for column in zip(HEADS, *rows, strict=True)]
    return "\n".join(
        "  ".join(
            f"{cell:{side}{width}}" for cell, side, width in zip(row, "<<>>><", widths, strict=True)
        ).rstrip()
        for row in (HEADS, *rows)
    )


def _status(run: Listed) -> str:
    status, coverage = one_line(str(run["status"])), shortfall_of(run["coverage"])
    return f"{status}, {percent(coverage.share)} read" if coverage else status
