"""The names that different agents give to the same kinds of tool."""

import shlex

from debate.hackathon.transcripts.transcript import ToolKind
from debate.hackathon.transcripts.values import Json, as_text

NAMES: dict[ToolKind, str] = {
    "shell": "bash shell exec exec_command execute run_shell_command run_terminal_cmd run_command terminal "
    "shell_command local_shell powershell",
    "edit": "edit multiedit write notebookedit apply_patch applypatch patch write_file edit_file replace "
    "strreplace str_replace search_replace create",
    "read": "read read_file read_many_files view grep glob ls list list_directory search_file_content",
    "skill": "skill activate_skill",
    "subagent": "task agent spawn_agent",
}
KINDS = {name: kind for kind, names in NAMES.items() for name in names.split()}


def tool_kind(name: str) -> ToolKind:
    return KINDS.get(name.lower()) or ("mcp" if name.startswith("mcp_") else "other")


def shell_command(arguments: Json) -> str:
    command = arguments.get("command") or arguments.get("cmd")
    if not isinstance(command, list):
        return as_text(command)
    words = [as_text(word) for word in command]
    return words[2] if len(words) == 3 and words[1] in ("-c", "-lc") else shlex.join(words)
