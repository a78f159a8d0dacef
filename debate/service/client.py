"""Handing a request to the service, and waiting for its answer."""

import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from debate.bus import files
from debate.core.errors import InputError, UnfinishedError
from debate.service.inbox import Answer, Inbox, Order
from debate.subject.source import given_path

if TYPE_CHECKING:
    from debate.core.result import Result

LOOK_SECONDS = 0.02


def located(order: Order) -> Order:
    """With whatever names a file made absolute, since the service has a working directory of its own."""

    def absolute(text: str | None) -> str | None:
        return str(Path(text).absolute()) if text and os.path.isfile(text) else text  # noqa: PTH113

    paths = [str(given_path(path).absolute()) for path in order.paths]
    files_named = {name: absolute(getattr(order, name)) for name in ("task", "spec", "rubric")}
    return order.model_copy(update={"paths": paths, **files_named})


def wait_for(specs_dir: Path, name: str, warn: Callable[[str], None]) -> list["Result"]:
    from debate.core.result import Result

    Result.model_rebuild()
    inbox, started, warned = Inbox(specs_dir), time.monotonic(), False
    while not inbox.answer_path(name).exists():
        if inbox.reason_path(name).exists():
            raise InputError(files.read(inbox.reason_path(name)))
        if not warned and time.monotonic() > started + 2 and not inbox.is_served():
            warn(f"No service is watching {inbox.folder}; this waits until `debate-judge serve` is started.")
            warned = True
        time.sleep(LOOK_SECONDS)
    answer = files.load(inbox.answer_path(name), Answer)
    if answer.error:
        raise UnfinishedError(answer.error)
    return [files.load(specs_dir / "runs" / run / "result.json", Result) for run in answer.runs]
