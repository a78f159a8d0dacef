"""How much of a debate the page shows, so that a large ranking stays small enough to send."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Detail:
    # Of one argument, quote or line of code.
    characters: int
    # For one judge on one item.
    quotes: int
    # Of any one list.
    items: int
    # A file up to this many lines is shown whole.
    whole_file: int
    # Lines on each side of a quote.
    context: int
    source_lines: int


FULL = Detail(characters=4000, quotes=20, items=130, whole_file=400, context=8, source_lines=6000)
# For what surrounds the debates, which is written once, before their room is shared out.
FRAME = replace(FULL, characters=1000)
# Each entry gets the first of these that fits its share of the page.
LEVELS = (
    FULL,
    Detail(characters=1200, quotes=5, items=30, whole_file=80, context=4, source_lines=500),
    Detail(characters=700, quotes=3, items=15, whole_file=30, context=2, source_lines=150),
    Detail(characters=400, quotes=1, items=10, whole_file=0, context=1, source_lines=50),
    Detail(characters=240, quotes=1, items=4, whole_file=0, context=1, source_lines=20),
    Detail(characters=160, quotes=1, items=1, whole_file=0, context=0, source_lines=5),
)
