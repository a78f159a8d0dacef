"""Patterns in the form of .gitignore."""

import re

from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

from debate.protocol.errors import InputError

# Patterns are matched by backtracking, so each further wildcard multiplies the time.
MOST_WILDCARDS = 4


def pattern_from(line: str, source: object) -> GitIgnoreSpecPattern | None:
    """None for a line that git would pass over. `source` says where it was written."""
    inner = line.lstrip("!").removeprefix("**/").removesuffix("/**")
    if not line.startswith("#") and len(re.findall(r"\*+", inner)) > MOST_WILDCARDS:
        raise InputError(
            f"{source}: '{line[:60]}' is past the limit of {MOST_WILDCARDS} wildcards; simplify it."
        )
    try:
        pattern = GitIgnoreSpecPattern(line)
    except (ValueError, re.error):
        return None
    return None if pattern.include is None else pattern
