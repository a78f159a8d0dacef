"""The record's terms in a juror's words, and untrusted text made fit to show."""

import re

from markupsafe import Markup

from debate.protocol.text import printable

VERDICTS = {
    "pass": "Pass",
    "needs_revision": "Needs revision",
    "fail": "Fail",
    "needs_human": "A person should decide",
}
STATUSES = {
    "consensus": "The judges agree",
    "unresolved": "Not settled",
    "incomplete": "A judge is missing",
    "ruled": "Settled by a ruling",
}


def clipped(text: str, most: int) -> str:
    return printable(text if len(text) <= most else f"{text[:most]} [… cut]")


def with_code(text: str) -> Markup:
    """Only `short code` is read as Markdown, so a reply can add no link, image or heading."""
    parts = re.split(r"(?<!`)`([^`\n]+)`(?!`)", text)
    return Markup().join(
        Markup("<code>{}</code>").format(part) if at % 2 else part for at, part in enumerate(parts)
    )


def breakable(name: str) -> Markup:
    """In a narrow column, a name breaks between its parts."""
    return Markup("<wbr>").join(re.split(r"(?<=[/_])", name))


def round_name(number: int) -> str:
    return f"Round {number}" if number else "First vote"
