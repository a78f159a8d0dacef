"""`doctor`'s findings in the terminal."""

from rich.console import Console
from rich.text import Text

from debate.engine.diagnosis import Diagnosis
from debate.views.console import grid, plain, say


def show_diagnosis(out: Console, diagnosis: Diagnosis) -> None:
    say(out, f"Meta-judge: {diagnosis.meta_model}")
    for seat in diagnosis.panel:
        say(out, f"Judge {seat.number}: {seat.model}, as {seat.stance}")
    table = grid("State", "Part", "Detail", left=(0, 1, 2))
    for probe in diagnosis.probes:
        lacking = Text("missing", "red") if probe.needed else Text("optional", "dim")
        table.add_row(Text("ok", "green") if probe.ok else lacking, plain(probe.name), plain(probe.detail))
    out.print()
    out.print(table)
    out.print()
    say(out, "Ready to judge." if diagnosis.ready else "Not ready: fix what is missing.", "bold")
