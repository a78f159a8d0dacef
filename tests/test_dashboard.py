"""The dashboard, driven by its keys."""

import asyncio

import pytest

from debate.views.hackathon.dashboard import Dashboard
from tests.boards import board, empty_board, foreign_board, hostile_board


def screens(shown, *steps, size=(80, 24), theme="default"):
    """What is on the screen at first, and after each step's keys."""

    async def drive():
        app, seen = Dashboard(shown, theme), []
        async with app.run_test(size=size) as pilot:
            for keys in ("", *steps):
                await pilot.press(*keys.split())
                await pilot.pause()
                seen.append("\n".join(strip.text for strip in app.screen._compositor.render_strips()))
        return seen

    return asyncio.run(drive())


def test_a_jury_browses_sixty_teams_in_a_small_terminal():
    first, second, summary, findings, debate, read, back, excluded = screens(
        board(60), "j", "right", "right", "right", "enter j", "escape down down k", "tab left left left"
    )

    assert all(words in first for words in ("Ranked 60", "Provisional", "1 integrity flag", "advisory", "■"))
    assert "Integrity flag:" in second
    assert "What was built" in summary
    assert "Verdict:" in findings
    assert "Round 1" in debate
    assert "2= gh/team1/pantry" in read
    assert "2= gh/team2/bus-stop-radar" in back
    assert "Excluded: the recorded work" in excluded


def test_the_filter_narrows_the_table_and_escape_clears_it():
    _, found, cleared, nobody, flagged = screens(
        board(), "slash slash s e e d enter", "escape", "slash q", "backspace exclamation_mark"
    )

    assert "4 gh/team3/seed-swap" in found
    assert "team0" not in found
    assert "team0" in cleared
    assert "No team matches" in nobody
    assert "2= gh/team1/pantry" in flagged


def test_help_and_notes_open_over_the_board():
    first, keys, notes = screens(board(), "question_mark", "escape n", size=(140, 45))

    assert "own clock" in first
    assert "Filter by name" in keys
    assert "Close calls" in notes


@pytest.mark.parametrize(
    ("make", "theme", "words"),
    [
        (empty_board, "catppuccin", "No teams here"),
        (foreign_board, "gruvbox", "No panel debated"),
        (hostile_board, "tokyonight", "[bold]x[/nope]"),
    ],
)
def test_odd_boards_open_in_every_theme(make, theme, words):
    seen = screens(make(), "j right", "right", "right", "enter tab n", theme=theme)

    assert words in seen[3]
    assert not any("\x1b" in screen for screen in seen)
