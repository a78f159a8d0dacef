"""Using other libraries without changing the process that imported this one."""

import os
import threading
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from typing import TYPE_CHECKING, cast

if TYPE_CHECKING:
    import logging

LOOPBACK = "localhost,127.0.0.1,::1"
# litellm sets this once, when it first counts tokens. Without it, later calls could download tokenizers.
TOKENIZERS = "TIKTOKEN_CACHE_DIR"
# litellm's own types make pydantic warn, and no user can act on that.
LITELLM_NOISE = (".*`ReadOnly` qualifier", "Pydantic serializer warnings")


@dataclass
class Tuning:
    """A program that imports the library gets these defaults. The command sets its own."""

    around_litellm_import: Callable[[], AbstractContextManager[None]] = nullcontext
    show_downloads: bool = False


tuning = Tuning()

_changing = threading.Lock()


@contextmanager
def isolated_import(variables: Mapping[str, str]) -> Iterator[None]:
    """Sets variables that a library reads as it loads, then removes them and any filters that it added."""
    with _changing, variables_set(variables), warnings.catch_warnings():
        filters = {logger: list(logger.filters) for logger in _loggers()}
        try:
            yield
        finally:
            for logger in _loggers():
                if not logger.name.startswith("LiteLLM"):
                    logger.filters = filters.get(logger, [])


def _loopback_exemption() -> dict[str, str]:
    """The variable to set so that calls to this machine skip the proxy. Empty if none is needed."""
    from urllib.request import getproxies

    name = "no_proxy" if "no_proxy" in os.environ or "NO_PROXY" not in os.environ else "NO_PROXY"
    exempt = os.environ.get(name, "")
    if not getproxies().keys() - {"no"} or exempt == "*" or exempt.endswith(LOOPBACK):
        return {}
    return {name: ",".join(filter(None, [exempt, LOOPBACK]))}


class _DuringCalls:
    """Settings that hold while any call is in progress, since litellm makes clients and types as it goes."""

    def __init__(self) -> None:
        self._holders = 0
        self._undo = ExitStack()
        self._tokenizers: str | None = None

    def hold(self) -> None:
        with _changing:
            if not self._holders:
                tokenizers = self._tokenizers or os.environ.get(TOKENIZERS)
                self._undo.enter_context(variables_set({**_loopback_exemption(), TOKENIZERS: tokenizers}))
                self._undo.enter_context(_noise_ignored())
            self._holders += 1

    def release(self) -> None:
        with _changing:
            self._holders -= 1
            if not self._holders:
                self._tokenizers = os.environ.get(TOKENIZERS)
                self._undo.close()


during_calls = _DuringCalls()


@contextmanager
def _noise_ignored() -> Iterator[None]:
    # Not catch_warnings, which would also undo what the host's other threads do during a long call.
    before = list(warnings.filters)
    for message in LITELLM_NOISE:
        warnings.filterwarnings("ignore", message)
    added = [entry for entry in warnings.filters if entry not in before]
    try:
        yield
    finally:
        filters = cast(list[object], warnings.filters)
        filters[:] = [entry for entry in filters if entry not in added]


@contextmanager
def variables_set(variables: Mapping[str, str | None]) -> Iterator[None]:
    before = {name: os.environ.get(name) for name in variables}
    _assign(variables)
    try:
        yield
    finally:
        _assign(before)


def _assign(variables: Mapping[str, str | None]) -> None:
    for name, value in variables.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value


def _loggers() -> "list[logging.Logger]":
    # Imported late, since the command loads this module even for --help.
    import logging

    known = list(logging.root.manager.loggerDict.values())
    return [logger for logger in known if isinstance(logger, logging.Logger)]
