"""Recognising uses of Entire's own commands, skills and MCP tools."""

import re

FAMILIES = ("graph", "brain", "sem", "judge", "plugin")
ALIASES = {"semantic": "sem", "plugins": "plugin"}

SKILL = re.compile(r"/?(?:skill:)?entire(?:[-_:]([a-z0-9]+)[\w:-]*)?(?=\s|$)", re.I)
# Text that the shell does not run: here-documents, quotations and comments.
INERT = re.compile(
    r"""(?<!<)<<-?[ \t]*['"]?(?P<marker>[A-Za-z_]\w*+)['"]?(?P<rest>[^\n]*+)"""
    r""".*?(?:\n[ \t]*+(?P=marker)\b|\Z)"""
    r"""|(?P<shell>\b(?:ba|z)?sh[ ]-l?c[ ])?(?P<quoted>'[^']*+'?|"(?:[^"\\]++|\\.)*+"?)"""
    r"""|\\.|(?<!\S)\#[^\n]*""",
    re.S,
)
SEPARATOR = re.compile(r"[;&|\n()`]")
INVOCATION = re.compile(
    r"\s*+(?:(?:sudo|env|time|command|exec|nohup|if|then|else|do|[!{]|timeout\s+\d+\w?|\w+=\S*+)\s++)*+"
    r"(?:\S*/)?entire(?:\.exe)?(?!\S)(?:\s++-\S*+)*+\s*+([a-z][\w-]*)?"
)


def skill_family(name_or_prompt: str) -> str | None:
    match = SKILL.match(name_or_prompt)
    if not match:
        return None
    subcommand = (match[1] or "entire").lower()
    return "skill" if subcommand == "entire" else _family(subcommand)


def cli_families(command: str) -> list[str]:
    """A family for each different subcommand of `entire` that the command runs."""
    if "entire" not in command:
        return []
    steps = SEPARATOR.split(INERT.sub(_part_that_runs, command))
    subcommands = [match[1] or "" for step in steps if (match := INVOCATION.match(step))]
    return [_family(subcommand) for subcommand in dict.fromkeys(subcommands)]


def mcp_family(tool: str) -> str | None:
    name = tool.lower()
    if not re.search(r"(?<![a-z])entire(?!ly|ty)", name):
        return None
    return next((family for family in FAMILIES if family in name), "other")


def _family(subcommand: str) -> str:
    return subcommand if subcommand in FAMILIES else ALIASES.get(subcommand, "other")


def _part_that_runs(match: re.Match[str]) -> str:
    if match["shell"]:
        return f";{match['quoted'][1:-1]};"
    if match["quoted"]:
        return "''"
    return match["rest"] or " "
