"""A letter in Markdown for every team."""

import re
from dataclasses import dataclass

from debate.account.entry import Entry
from debate.account.ranking import read_board
from debate.hackathon.board import Board
from debate.views.markdown import render

# Leaves room for a prefix and a number within any file system's limit on names.
LONGEST_SLUG = 150


@dataclass(frozen=True)
class OtherTeams:
    """Takes the other teams' names out of one team's letter."""

    own: str
    names: set[str]

    def hide(self, text: str) -> str:
        """Only full names such as `owner/repo`, since a bare one such as `api` may be an ordinary word."""
        return self._replaced(text, [name for name in self.names if "/" in name and name in text])

    def hide_all(self, text: str) -> str:
        """For our own notices, in which a bare name does mean a team."""
        return self._replaced(text, [name for name in self.names if name and name in text])

    def _replaced(self, text: str, names: list[str]) -> str:
        if not names:
            return text
        # The team's own name is matched too, so that another's name inside it is left alone.
        pattern = "|".join(map(re.escape, sorted([*names, self.own], key=len, reverse=True)))
        return re.sub(
            rf"(?<![\w-])(?:{pattern})(?![\w-])",
            lambda match: match[0] if match[0] == self.own else "another team",
            text,
        )


def feedback_files(board: Board, winners: int) -> dict[str, str]:
    ranking = read_board(board)
    everyone = {spelling for team in ranking.entries for spelling in _spellings(team)}
    files = {}
    for name, team in zip(_file_names(ranking.entries), ranking.entries, strict=True):
        others = OtherTeams(team.label, everyone - _spellings(team))
        files[name] = render("feedback.md", ranking=ranking, team=team, winners=winners, others=others)
    return files


def _spellings(team: Entry) -> set[str]:
    return {team.label, team.label.removeprefix("gh/")}


def _file_names(teams: list[Entry]) -> list[str]:
    slugs = [
        re.sub(r"[^A-Za-z0-9._-]+", "-", team.label.removeprefix("gh/")).strip("-")[:LONGEST_SLUG]
        or "unknown"
        for team in teams
    ]
    natural, taken, names = {slug.lower() for slug in slugs}, set[str](), [""] * len(teams)
    # In order of id, so that a team keeps its file when the places change.
    for at in sorted(range(len(teams)), key=lambda at: teams[at].label):
        slug, number = slugs[at], 1
        while slug.lower() in taken or (number > 1 and slug.lower() in natural):
            number += 1
            slug = f"{slugs[at]}-{number}"
        taken.add(slug.lower())
        names[at] = f"feedback-{slug}.md"
    return names
