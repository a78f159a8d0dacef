"""A letter in Markdown for every team."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from debate.hackathon.board import Board, Lens
from debate.protocol.result import Remark
from debate.protocol.text import count, fenced, inline, prose, table
from debate.views.hackathon.look import GOOD_FROM
from debate.views.hackathon.pages import history_lines
from debate.views.hackathon.teams import (
    TOP_SCORE,
    Team,
    all_teams,
    grades,
    lens_note,
    points,
    supported_score,
    title,
)

# Leaves room for a prefix and a number within any file system's limit on names.
LONGEST_SLUG = 150


def feedback_files(board: Board, winners: int) -> dict[str, str]:
    teams = all_teams(board)
    return {
        name: Letter(team, board, winners, _rivals(team, teams)).text()
        for name, team in zip(_file_names(teams), teams, strict=True)
    }


def _file_names(teams: list[Team]) -> list[str]:
    slugs = [
        re.sub(r"[^A-Za-z0-9._-]+", "-", team.name.removeprefix("gh/")).strip("-")[:LONGEST_SLUG] or "unknown"
        for team in teams
    ]
    natural, taken, names = {slug.lower() for slug in slugs}, set[str](), [""] * len(teams)
    # In order of id, so that a team keeps its file when the places change.
    for at in sorted(range(len(teams)), key=lambda at: teams[at].name):
        slug, number = slugs[at], 1
        while slug.lower() in taken or (number > 1 and slug.lower() in natural):
            number += 1
            slug = f"{slugs[at]}-{number}"
        taken.add(slug.lower())
        names[at] = f"feedback-{slug}.md"
    return names


def _rivals(team: Team, teams: list[Team]) -> set[str]:
    def spellings(name: str) -> set[str]:
        return {name, name.removeprefix("gh/")}

    return {spelling for other in teams for spelling in spellings(other.name)} - spellings(team.name)


@dataclass(frozen=True)
class Letter:
    team: Team
    board: Board
    winners: int
    rivals: set[str]

    def text(self) -> str:
        report = self.team.report
        blocks = [
            *self._opening(),
            *_section("What to do next", self._next_steps()),
            *_section("What went well", self._praise()),
            *_section("Your scores", [self._scores()]),
            *_section("Also noted", self._lenses(lens for lens in report.lenses if lens.score is None)),
            *_section("What we saw", [self._say(report.summary), self._list(report.built)]),
            *_section("How you worked", [self._list(history_lines(report))]),
            *_section("What limited this review", [self._list(report.warnings, notice=True)]),
            "---",
            inline(self.board.disclaimer),
        ]
        return "\n\n".join(block for block in blocks if block) + "\n"

    def _opening(self) -> list[str]:
        team, report = self.team, self.team.report
        won = team.rank is not None and team.rank <= self.winners
        greeting = "Congratulations" if won else "Thank you for taking part"
        blocks = [f"# {greeting}, {inline(team.name)}", self._place()]
        if report.integrity_flag:
            blocks.append(
                "**An integrity flag was raised.** It asks the jury to take a look, and excludes nobody. "
                f"If it is mistaken, please tell them. {self._say(report.integrity_reason)}"
            )
        return blocks

    def _place(self) -> str:
        team = self.team
        if team.rank is None:
            reason = self._say(team.exclusion or "", notice=True).rstrip(".")
            return (
                f"Your submission was not ranked: {reason}. "
                "If that is a mistake, please tell the jury. We hope that the notes below are still useful."
            )
        kind = "provisional place" if self.board.provisional or team.possible else "place"
        field = count(len(self.board.submissions or []), "ranked team")
        words = f"Your {kind} is **{team.rank}** of {field}{', and it is shared' * team.shares_place}."
        if team.standing and team.possible:
            words += f" It could still be anywhere from {team.standing.best} to {team.standing.worst}."
        return f"{words} Thank you for the work you put in; here is what could take it further."

    def _next_steps(self) -> list[str]:
        report = self.team.report
        weak = [lens for lens in report.lenses if _scored(lens) and not _strong(lens)]
        blocks = [
            *map(self._remark, report.debate.weaknesses if report.debate else []),
            *self._lenses(sorted(weak, key=lambda lens: lens.score or 0)),
        ]
        if report.findings:
            blocks += ["### Found by static analysis", self._list(report.findings)]
        return blocks or ["This review found nothing specific to change."]

    def _praise(self) -> list[str]:
        report = self.team.report
        return [
            *map(self._remark, report.debate.strengths if report.debate else []),
            *self._lenses(filter(_strong, report.lenses)),
        ]

    def _scores(self) -> str:
        rows = [(f"**{name}**", points(grade), "") for name, grade in grades(self.team.report)]
        for lens in self.team.report.lenses:
            parts = ", ".join(f"{title(part.name)} {points(part.score)}" for part in lens.components)
            note = "; ".join(filter(None, [parts * lens.supported, lens_note(lens)]))
            rows.append((inline(title(lens.lens)), points(supported_score(lens)), inline(note)))
        return table(["", f"Out of {TOP_SCORE}", "Note"], rows)

    def _lenses(self, lenses: Iterable[Lens]) -> list[str]:
        blocks = []
        for lens in lenses:
            score = f"{points(lens.score)} of {TOP_SCORE}" if _scored(lens) else lens_note(lens)
            anchors = "; ".join(map(self._say, lens.evidence))
            body = [self._say(lens.verdict), self._list(lens.bullets), anchors and f"Seen at: {anchors}"]
            if any(body):
                blocks += [f"### {inline(title(lens.lens))} ({score})", *body]
        return blocks

    def _remark(self, remark: Remark) -> str:
        line = f"- **{inline(remark.path)}:{remark.line}** {self._say(remark.note)}".rstrip()
        return f"{line}\n\n{fenced(self._anonymous(remark.quote), '  ')}" if remark.quote.strip() else line

    def _list(self, lines: Iterable[str], notice: bool = False) -> str:
        return "\n".join(f"- {self._say(line, notice)}" for line in lines)

    def _say(self, text: str, notice: bool = False) -> str:
        return prose(self._anonymous(text, notice))

    def _anonymous(self, text: str, notice: bool = False) -> str:
        """A bare name such as `api` is likely an ordinary word, except in our own notices about a team."""
        named = [name for name in self.rivals if name and name in text and (notice or "/" in name)]
        if not named:
            return text
        # The team's own id is matched too, so that a rival's name inside it is left alone.
        names = "|".join(map(re.escape, sorted([*named, self.team.name], key=len, reverse=True)))
        return re.sub(
            rf"(?<![\w-])(?:{names})(?![\w-])",
            lambda match: match[0] if match[0] == self.team.name else "another team",
            text,
        )


def _section(heading: str, blocks: list[str]) -> list[str]:
    return [f"## {heading}", *blocks] if any(blocks) else []


def _scored(lens: Lens) -> bool:
    return supported_score(lens) is not None


def _strong(lens: Lens) -> bool:
    return (supported_score(lens) or 0) >= GOOD_FROM
