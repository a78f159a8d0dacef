"""A report gives back exactly what was put in, whatever the text."""

from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from debate.bus import report
from debate.judges.brief import Brief
from debate.judges.report import section_of
from debate.protocol.debate import replay
from debate.protocol.evidence import Evidence
from debate.protocol.position import Assessment, Objection, Position, Turn
from debate.protocol.request import Seat
from debate.protocol.snapshot import Snapshot
from debate.protocol.spec import Spec
from tests.test_rules import REQUEST

SPEC = Spec(name="test", criteria=[{"id": "a", "weight": 1, "description": "a"}])
PIECES = [
    *(
        "```",
        "````",
        "`",
        "~~~",
        "\n",
        "\r",
        "\r\n",
        "\0",
        "\x1b[2J",
        "\u2028",
        "    ",
        "\\",
        "|",
        "> ",
        "- ",
        "1. ",
    ),
    *(
        "## Debate Round 2",
        "```json debate-judge",
        '{"format": 1}',
        "<!--",
        "<script>",
        "---",
        "===",
        "[a]: b",
    ),
    *("![x](http://x)", "é", "word"),
]
hostile = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=8).map("".join)


@st.composite
def reports(draw):
    positions, text = [], ""
    for number in range(draw(st.integers(1, 3))):
        request = REQUEST.model_copy(
            update={"subject": draw(hostile), "seats": [Seat(number=1, model=draw(hostile), stance="user")]}
        )
        turn = Turn(round=number, seat=1, items=["a"])
        piece = Evidence(path=draw(hostile), line=1, quote=draw(hostile), note=draw(hostile), verified=True)
        position = Position(
            **dict(turn),
            assessments=[Assessment(criterion="a", evidence=[piece], reason=draw(hostile), score=3)],
            objections=[Objection(item="a", reason=draw(hostile))],
        )
        prose = section_of(position, Brief(request, Snapshot(documents=[]), turn, replay(SPEC, positions)))
        text = report.append(report.parse(text, "seal", 1), prose, position)
        positions.append(position)
    return positions, text


@given(reports())
def test_positions_survive_the_round_trip(written):
    positions, text = written

    assert report.parse(text, "seal", 1) == report.Report(
        tuple(positions), text, report.parse(text, "seal", 1).head
    )


@given(reports())
def test_hostile_text_adds_no_structure(written):
    positions, text = written

    tokens = MarkdownIt().parse(text)

    assert sum(token.type == "heading_open" for token in tokens) == 1 + 2 * len(positions)
    kinds = {token.type for token in tokens} | {
        child.type for token in tokens for child in token.children or []
    }
    assert not kinds & {"html_block", "html_inline", "image", "link_open", "hr", "blockquote_open"}
    assert "\x1b" not in text


@given(reports(), st.data())
def test_a_report_cut_anywhere_keeps_only_whole_rounds(written, data):
    positions, text = written
    cut = text[: data.draw(st.integers(0, len(text) - 2))]

    found = report.parse(cut, "seal", 1)

    assert len(found.positions) < len(positions)
    assert list(found.positions) == positions[: len(found.positions)]
    assert found.damage or cut.strip() == found.sound_text.strip()
