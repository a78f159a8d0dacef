"""Gathering settings: flags, then DEBATE_JUDGE_*, then the project's file, then the user's."""

import os
import tomllib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from platformdirs import user_config_path
from pydantic import ValidationError

from debate.protocol.errors import InputError, explain
from debate.protocol.settings import Settings
from debate.subject.git import checkout_of

FILE_NAME = "debate-judge.toml"
PREFIX = "DEBATE_JUDGE_"
# A project's file may be a stranger's, so whatever is not listed here is beyond its reach.
PROJECT_MAY_SET = {"model", "meta_model", "rounds", "jobs", "context_tokens", "timeout"}
NO_EGRESS_VARIABLES = ("ENTIRE_BRAIN_NO_EGRESS", "ENTIRE_BRAIN_LOCAL_ONLY")
YES = ("1", "true", "yes", "on")


def load_settings(options: Mapping[str, object], warn: Callable[[str], None]) -> Settings:
    values = _read(user_config_path("debate-judge") / FILE_NAME)
    if project := _project_file():
        trusted = Settings(**values)
        for key, value in _read(project).items():
            if _project_may(key, value, trusted):
                values[key] = value
            else:
                warn(f"{project} may not set {key} like that, so it is ignored; use a flag or {PREFIX}*.")
    environment = {key: os.environ.get(PREFIX + key.upper()) for key in Settings.model_fields}
    variables = _checked({key: value for key, value in environment.items() if value}, f"{PREFIX}* variables")
    flags = _checked({key: value for key, value in options.items() if value is not None}, "Options")
    for layer in (variables, flags):
        if layer.get("agent", values.get("agent")) != values.get("agent"):
            # Models that were named for another panel mean nothing to this agent.
            values |= {"model": [], "meta_model": None}
        values |= layer
    if any(os.environ.get(name, "").strip().lower() in YES for name in NO_EGRESS_VARIABLES):
        values["no_egress"] = True
    settings = Settings(**values)
    if flags.keys() & {"effort", "agent_command"} and not _seats_a_program(settings):
        warn("--effort and --agent-command apply only to --agent claude-code, codex and command.")
    return settings


def _seats_a_program(settings: Settings) -> bool:
    named = [*settings.model, settings.meta_model or ""]
    return settings.agent not in (None, "ollama", "none") or any(name.startswith("agent/") for name in named)


def _project_may(key: str, value: Any, trusted: Settings) -> bool:
    if key == "max_cost":
        return bool(value <= trusted.max_cost)
    if key in ("no_egress", "confine"):
        return bool(value or not getattr(trusted, key))
    if key in ("model", "meta_model") and trusted.agent:
        return False
    # An agent is a command, and some routes take a URL in place of a model's name.
    return key in PROJECT_MAY_SET and not any(mark in str(value) for mark in ("agent/", "://"))


def _project_file() -> Path | None:
    here = Path.cwd()
    top = checkout_of(here) or here
    folders = [folder for folder in (here, *here.parents) if folder.is_relative_to(top)]
    return next((folder / FILE_NAME for folder in folders if (folder / FILE_NAME).is_file()), None)


def _read(path: Path) -> dict[str, Any]:
    if not path.is_file():
        return {}
    try:
        data = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"{path} is not readable as UTF-8 TOML: {error}.") from error
    return _checked({key.replace("-", "_"): value for key, value in data.items()}, str(path))


def _checked(values: Mapping[str, object], source: str) -> dict[str, Any]:
    try:
        return Settings.model_validate(values).model_dump(exclude_unset=True)
    except ValidationError as error:
        raise InputError(f"{source}: {explain(error)}.") from error
