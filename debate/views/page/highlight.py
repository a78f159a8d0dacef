"""Source lines as HTML."""

import posixpath
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import groupby

from markupsafe import Markup, escape
from pygments.lexer import Lexer
from pygments.lexers import TextLexer, get_lexer_for_filename
from pygments.token import Comment, Keyword, Name, Number, String
from pygments.util import ClassNotFound

# Few classes with one-letter names, since markup is most of a listing's size.
CLASSES = (
    (Comment, "c"),
    (String, "s"),
    (Number, "n"),
    (Keyword, "k"),
    (Name.Tag, "k"),
    (Name.Function, "f"),
    (Name.Class, "f"),
)


def highlighted(path: str, lines: Sequence[str]) -> list[Markup]:
    """One piece of HTML for each line, with no element that spans two."""
    text = "\n".join(lines) + "\n"
    tokens = [(_class(kind), value) for kind, value in _lexer(posixpath.basename(path)).get_tokens(text)]
    if "".join(value for _, value in tokens) != text:
        # Some lexers drop or rewrite text, and evidence must appear as it is.
        return [escape(line) for line in lines]
    html = []
    for name, run in groupby(tokens, key=lambda token: token[0]):
        parts = str(escape("".join(value for _, value in run))).split("\n")
        html.append("\n".join(f'<span class="{name}">{p}</span>' if name and p else p for p in parts))
    return [Markup(line) for line in "".join(html).split("\n")[:-1]]


@cache
def _class(kind: tuple[str, ...]) -> str:
    return next((name for family, name in CLASSES if kind[: len(family)] == family), "")


@lru_cache(maxsize=256)
def _lexer(name: str) -> Lexer:
    try:
        lexer: Lexer = get_lexer_for_filename(name, stripnl=False)
    except ClassNotFound:
        lexer = TextLexer(stripnl=False)
    return lexer
