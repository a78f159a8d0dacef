"""The teams that could not be cloned, so that the board can still list them."""

import json
from collections.abc import Mapping, Set
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from debate.bus import files
from debate.hackathon.intake.source import identity_of
from debate.protocol.errors import InputError

FILE_NAME = "not-added.json"


def not_added(folder: Path) -> dict[str, str]:
    """From each source, without credentials, to the reason why it has no clone in `folder`."""
    path = folder / FILE_NAME
    if not path.is_file():
        return {}
    try:
        return TypeAdapter(dict[str, str]).validate_json(files.read(path))
    except ValidationError as error:
        raise InputError(f"{path} is damaged; delete it and run `jury add` again.") from error


def record(folder: Path, tried: Set[str], failures: Mapping[str, str]) -> None:
    """What was known about the identities that were `tried` gives way to the new failures."""
    earlier = {name: why for name, why in not_added(folder).items() if identity_of(name, folder) not in tried}
    if missing := earlier | dict(failures):
        files.publish(folder / FILE_NAME, json.dumps(missing, indent=1, sort_keys=True) + "\n")
    else:
        (folder / FILE_NAME).unlink(missing_ok=True)
