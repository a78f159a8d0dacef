"""Writing an accepted defect into the project's policy."""

import codecs
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.items import Array

from debate.bus import files
from debate.bus.run import Run
from debate.engine.configuration import parse_file, project_file, project_files
from debate.protocol.defect import Defect
from debate.protocol.errors import InputError
from debate.protocol.position import Ruling
from debate.protocol.text import one_line, printable
from debate.subject.capture import name_from


def policy_path() -> Path:
    return project_file() or project_files()[-1]


def save_acceptance(run: Run, ruling: Ruling) -> None:
    """The user's comments, layout and line endings are kept."""
    path, item = policy_path(), ruling.item
    defect = next(d for d in run.result().defects if item in (d.id, *(claim.lead for claim in d.claims)))
    if path.is_symlink():
        raise InputError(f"{path} is a symbolic link, which is not written through; make it a file.")
    deleted = {document.path for document in run.snapshot.documents if document.deleted}
    if not (Path(defect.path).exists() or defect.path in deleted):
        raise InputError(f"{defect.path} is not here; use --save in the folder where {run.name} was judged.")
    before = path.read_bytes() if path.is_file() else b""
    text = _entered(before.decode("utf-8-sig").replace("\r\n", "\n"), _entry(defect, ruling, path.parent))
    text = text.replace("\n", "\r\n") if b"\r\n" in before else text
    parse_file(text.encode(), f"{path} with this defect")
    mode = path.stat().st_mode if path.exists() else None
    files.publish(path, "\ufeff" + text if before.startswith(codecs.BOM_UTF8) else text)
    if mode:
        path.chmod(mode)


def _entry(defect: Defect, ruling: Ruling, folder: Path) -> dict[str, Any]:
    entry = {
        "id": defect.id,
        "title": one_line(defect.title),
        "severity": defect.severity,
        "path": name_from(folder, Path(defect.path)),
        "line": defect.line,
        "code": printable(" ".join(defect.code.split())),
        "scenario": one_line(defect.scenario),
        "rule": defect.rule,
        "reason": one_line(ruling.reason),
        "by": one_line(ruling.by),
    }
    return {key: value for key, value in entry.items() if value}


def _entered(text: str, entry: dict[str, Any]) -> str:
    document = tomlkit.parse(text)
    accepted = document.get("accepted", [])
    if same := next((each for each in accepted if each.get("id") == entry["id"]), None):
        same.update(entry)
    elif isinstance(accepted, Array):
        accepted.append(entry)
    else:
        # At the very end, so that no comment is parted from what it describes.
        above = text.removesuffix("\n") + "\n\n" if text else ""
        return above + tomlkit.dumps({"accepted": [entry]})
    return tomlkit.dumps(document)
