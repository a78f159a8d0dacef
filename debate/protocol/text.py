"""Making untrusted text safe to show."""

import re
from collections.abc import Iterable, Sequence

# Terminal escapes, and the marks that reorder text on screen.
CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
MARKUP = re.compile(r"[\\`*\[\]<>|&~]|(?<![^\W_])_|_(?![^\W_])|^[#+=-]")
LIST_NUMBER = re.compile(r"^(\d{1,9})([.)])(?= |$)")


def printable(text: str) -> str:
    return CONTROLS.sub("\ufffd", text)


def with_plain_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def one_line(text: str, most: int | None = None) -> str:
    line = printable(" ".join(text.split()))
    return line if most is None or len(line) <= most else line[: most - 3].rstrip() + "..."


def inline(text: str) -> str:
    """Markdown that renders as this text on one line, in a paragraph or a table cell."""
    return _escaped(one_line(text))


def prose(text: str) -> str:
    """Like `inline`, but `short code` keeps its backticks, so that a judge's reasons read well."""
    parts = re.split(r"(?<!`)(`[^`|<]+`)(?!`)", one_line(text))
    return "".join(part if index % 2 else _escaped(part) for index, part in enumerate(parts))


def fenced(text: str, indent: str = "") -> str:
    """A code block whose fence is longer than any run of backticks inside it."""
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return "\n".join(indent + line for line in [fence, *printable(text).strip("\n").split("\n"), fence])


def table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """The cells must already be Markdown."""
    return "\n".join(f"| {' | '.join(row)} |" for row in (heads, ["---"] * len(heads), *rows))


def figure(value: float | None) -> str:
    """A score or a check's answer."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "-" if value is None else f"{round(value, 2):g}"


def points(score: float | None) -> str:
    """Always two decimals, so that a column lines up."""
    return "-" if score is None else f"{score:.2f}"


def percent(share: float) -> str:
    """Rounded down, so that only the whole is 100%."""
    return f"{int(round(share * 100, 6))}%"


def sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:]}."


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def dollars(cost: float) -> str:
    return f"${cost:.2f}" if cost >= 0.01 or not cost else f"${cost:.4f}"


def _escaped(text: str) -> str:
    return LIST_NUMBER.sub(r"\1\\\2", MARKUP.sub(lambda match: "\\" + match[0], text))
