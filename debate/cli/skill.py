"""debate-judge install-skill"""

from importlib.resources import files
from pathlib import Path

import click


@click.command("install-skill")
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path), default=".claude/skills")
@click.option("--force", is_flag=True, help="Replace a copy that differs.")
def install_skill(folder: Path, force: bool) -> None:
    """Teach a coding agent to run a debate, with its subagents as the judges.

    Writes FOLDER/debate-judge/SKILL.md. FOLDER holds the agent's skills, and is .claude/skills by default.
    """
    from debate.bus.files import DiskError, publish
    from debate.protocol.errors import InputError

    text = files("debate").joinpath("SKILL.md").read_text(encoding="utf-8")
    path = folder / "debate-judge" / "SKILL.md"
    if not force and path.is_file() and path.read_bytes() != text.encode():
        raise InputError(f"{path} was edited or is from another version; pass --force to replace it.")
    try:
        publish(path, text)
    except DiskError as error:
        raise InputError(f"{error.cause}; name another folder.") from error
    click.echo(f"Wrote {path}")
