"""A document's requirements, read from its structure, so that every entry and run gets the same list."""

import re
from itertools import pairwise

from debate.protocol.text import one_line

MOST_REQUIREMENTS = 60
LONGEST_REQUIREMENT = 400
OBLIGATION = re.compile(r"(?i)\b(must|shall|should|required?|needs? to|has to|have to|never|may not)\b")
ASIDE = re.compile(
    r"(?i)[\d. ]*(non-?goals?|out of scope|background|references|(table of )?contents|licen[cs]e):?"
)
BULLET = re.compile(r"(?m)^[ \t]*[\u2022\u25e6\u2013][ \t]+")


def extract_requirements(document: str) -> list[str]:
    """List items, table rows and sentences of obligation; in a document with none, every sentence."""
    from markdown_it import MarkdownIt

    # Word processors put their own bullets, and no-break spaces after them.
    document = BULLET.sub("- ", document.replace("\u00a0", " "))
    tokens = MarkdownIt("commonmark", {"html": False}).enable("table").parse(document)
    marked, sentences, row = list[str](), list[str](), list[str]()
    # The tag of the heading whose section is being passed over, if any.
    aside, list_depth = "", 0
    for before, token in pairwise(tokens):
        list_depth += token.nesting * token.type.startswith("list_item")
        if before.type == "heading_open":
            if not aside or before.tag <= aside:
                aside = before.tag if ASIDE.fullmatch(token.content) else ""
        elif aside:
            continue
        elif before.type == "td_open":
            row.append(token.content)
        elif token.type == "tr_close":
            marked.append("; ".join(filter(None, row)))
            row.clear()
        elif token.type == "inline" and list_depth:
            marked.append(re.sub(r"^\[[ xX]\] ", "", token.content))
        elif before.type == "paragraph_open":
            own = re.split(r"(?<=[.!?])\s+(?=[A-Z`])", token.content)
            sentences += own
            marked += [sentence for sentence in own if OBLIGATION.search(sentence)]
    # A line that ends in a colon only introduces what follows.
    found = [text for text in marked if text and not text.endswith(":")] or sentences
    return list(dict.fromkeys(one_line(text, LONGEST_REQUIREMENT) for text in found))
