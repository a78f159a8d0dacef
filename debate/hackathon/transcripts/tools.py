"""Recognising tool calls: their kinds across agents, and uses of Entire's commands, skills and MCP tools."""

import re
import shlex

from debate.hackathon.transcripts.transcript import ToolKind
from debate.hackathon.transcripts.values import Json, as_text

TOOL_NAMES: dict[ToolKind, str] = {
    "shell": "bash shell exec exec_command execute run_shell_command run_terminal_cmd run_command terminal "
    "shell_command local_shell powershell",
    "edit": "edit multiedit write notebookedit apply_patch applypatch patch write_file edit_file replace "
    "strreplace str_replace search_replace create",
    "read": "read read_file read_many_files view grep glob ls list list_directory search_file_content",
    "skill": "skill activate_skill",
    "subagent": "task agent spawn_agent",
}
TOOL_KINDS = {name: kind for kind, names in TOOL_NAMES.items() for name in names.split()}

FAMILIES = ("graph", "brain", "sem", "judge", "plugin")
FAMILY_ALIASES = {"semantic": "sem", "plugins": "plugin"}

SKILL = re.compile(r"/?(?:skill:)?entire(?:[-_:]([a-z0-9]+)[\w:-]*)?(?=\s|$)", re.I)
# Text that the shell does not run: here-documents, quotations and comments.
NOT_RUN = re.compile(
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


def tool_kind(name: str) -> ToolKind:
    return TOOL_KINDS.get(name.lower()) or ("mcp" if name.startswith("mcp_") else "other")


def shell_command(arguments: Json) -> str:
    command = arguments.get("command") or arguments.get("cmd")
    if not isinstance(command, list):
        return as_text(command)
    words = [as_text(word) for word in command]
    return words[2] if len(words) == 3 and words[1] in ("-c", "-lc") else shlex.join(words)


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
    steps = SEPARATOR.split(NOT_RUN.sub(_part_that_runs, command))
    subcommands = [match[1] or "" for step in steps if (match := INVOCATION.match(step))]
    return [_family(subcommand) for subcommand in dict.fromkeys(subcommands)]


def mcp_family(tool: str) -> str | None:
    name = tool.lower()
    if not re.search(r"(?<![a-z])entire(?!ly|ty)", name):
        return None
    return next((family for family in FAMILIES if family in name), "other")


def _family(subcommand: str) -> str:
    return subcommand if subcommand in FAMILIES else FAMILY_ALIASES.get(subcommand, "other")


def _part_that_runs(match: re.Match[str]) -> str:
    if match["shell"]:
        return f";{match['quoted'][1:-1]};"
    if match["quoted"]:
        return "''"
    return match["rest"] or " "
