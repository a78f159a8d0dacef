"""Reading a list of teams: one repository a line, or a spreadsheet's export."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from debate.hackathon.intake.source import LINK, Source, source_of, sources_in
from debate.protocol.errors import InputError
from debate.protocol.record import Record
from debate.protocol.text import one_line
from debate.subject.clone import public
from debate.subject.screening import mask

DELIMITERS = ",;\t|"
LINK_HEADING = re.compile(r"\b(repo\w*|git\w*|links?|urls?|source|code|path|folder)\b")
TEAM_HEADING = re.compile(r"\b(team|title|name|project)\b(?! (status|url|id))")
STATUS_HEADING = re.compile(r"\b(status|state)\b")


class SkippedRow(Record):
    # As a spreadsheet counts them, so a cell of many lines is one row.
    row: int
    text: str
    reason: str


@dataclass
class TeamList:
    sources: list[Source] = field(default_factory=list)
    skipped: list[SkippedRow] = field(default_factory=list)
    _rows: dict[str, int] = field(default_factory=dict)

    def take(self, row: int, text: str, found: Sequence[Source]) -> None:
        new = {source.identity: source for source in found if source.identity not in self._rows}
        if not found:
            self.skip(row, text, "no repository link or path")
        elif not new:
            self.skip(row, text, f"the same repository as row {self._rows[found[0].identity]}")
        self.sources += new.values()
        self._rows |= dict.fromkeys(new, row)

    def skip(self, row: int, text: str, reason: str) -> None:
        shown = mask(re.sub(r"\w+://\S+", lambda link: public(link[0]), text))
        self.skipped.append(SkippedRow(row=row, text=one_line(shown, 80), reason=reason))


def read_team_list(path: Path, column: str | None) -> TeamList:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"csv_invalid: {path} cannot be read ({error.strerror}); check --from.") from error
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise InputError(f"csv_invalid: {path} is not UTF-8 text; export it as 'CSV UTF-8'.")
    if column or path.suffix.lower() in (".csv", ".tsv"):
        return _from_table(_rows(text, path), path, column)
    return _from_lines(text, path.parent)


def _from_lines(text: str, base: Path) -> TeamList:
    teams = TeamList()
    for number, whole in enumerate(text.split("\n"), 1):
        if not (line := re.sub(r"(^|\s)#.*", "", whole).strip()):
            continue
        found = [source for cell in line.split("\t") for source in sources_in(cell, base, expected=True)]
        try:
            # Alone on a line, a link is meant as a repository whatever its host.
            teams.take(number, line, found or ([source_of(line, base)] if LINK.fullmatch(line) else []))
        except InputError as error:
            teams.skip(number, line, str(error))
    return teams


def _rows(text: str, path: Path) -> list[list[str]]:
    def reader(delimiter: str, strict: bool) -> list[list[str]]:
        lines = io.StringIO(text)
        return list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict))

    def regularity(delimiter: str) -> tuple[int, int]:
        """csv.Sniffer is misled by title rows and prose; the right delimiter makes most rows equally wide."""
        widths = Counter(len(row) for row in reader(delimiter, strict=False) if len(row) > 1)
        return max(((rows, width) for width, rows in widths.items()), default=(0, 0))

    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    try:
        # Strictly, since an unclosed quote would swallow the teams below it.
        return reader(max(DELIMITERS, key=regularity), strict=True)
    except csv.Error as error:
        raise InputError(f"csv_invalid: {path} is not valid CSV ({error}); check its quotes.") from error


def _from_table(rows: list[list[str]], path: Path, column: str | None) -> TeamList:
    header = _header_index(rows, path, column)
    headings = [_words(cell) for cell in rows[header]] if header >= 0 else []
    linking = [n for n, name in enumerate(headings) if name == _words(column)] if column else []
    linking = linking or _columns(headings, LINK_HEADING)
    teams = TeamList()
    for index, row in enumerate(rows):
        filled = [cell for cell in row if cell.strip()]
        if not filled or [_words(cell) for cell in row] == headings:
            continue
        label = next(filter(str.strip, _cells(row, _columns(headings, TEAM_HEADING))), filled[0])
        if index < header:
            teams.skip(index + 1, filled[0], "above the header")
        elif any(
            _words(cell).startswith("draft") for cell in _cells(row, _columns(headings, STATUS_HEADING))
        ):
            teams.skip(index + 1, label, "a draft")
        else:
            # A description may link to the libraries used, so other cells are the last resort.
            found = _sources(_cells(row, linking), path.parent, expected=True)
            if not found and not column:
                found = _sources(row, path.parent, expected=not linking)
            teams.take(index + 1, label, found)
    return teams


def _header_index(rows: list[list[str]], path: Path, column: str | None) -> int:
    """-1 if there is none. Title rows may come first, but no team does."""
    likeness = {-1: 0}
    for index, row in enumerate(rows):
        if _sources(row, path.parent, expected=False):
            break
        headings = [_words(cell) for cell in row]
        kinds = (LINK_HEADING, TEAM_HEADING, STATUS_HEADING)
        if not column or _words(column) in headings:
            telling = len({n for kind in kinds for n in _columns(headings, kind)})
            # A title such as "Team repos" must not beat a header that is wider.
            likeness[index] = 10 * telling + min(9, sum(map(bool, headings))) if telling or column else 0
    best = max(likeness, key=likeness.__getitem__)
    if column and best < 0:
        usual = _header_index(rows, path, None)
        names = one_line(", ".join(rows[usual]), 300) if usual >= 0 else "none"
        raise InputError(f"csv_column_not_found: {path} has no column '{column}'; its headings are: {names}.")
    return best


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))


def _columns(headings: Sequence[str], kind: re.Pattern[str]) -> list[int]:
    return [index for index, heading in enumerate(headings) if kind.search(heading)]


def _cells(row: Sequence[str], columns: Sequence[int]) -> list[str]:
    return [row[index] for index in columns if index < len(row)]


def _sources(cells: Sequence[str], base: Path, expected: bool) -> list[Source]:
    return [source for cell in cells for source in sources_in(cell, base, expected)]
