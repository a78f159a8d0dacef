"""litellm, imported late because it takes seconds, and with its side effects switched off."""

import gc
import os
import threading
import warnings
from functools import cache
from typing import Any

SWITCHES = {
    # Otherwise it loads any .env it finds, which may be the judged project's.
    "LITELLM_MODE": "PRODUCTION",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
    "LITELLM_OFFLINE_MODE": "true",
    "LITELLM_LOG": "ERROR",
}
LOOPBACK = "localhost,127.0.0.1,::1"

_importing = threading.Lock()


def tidy_keys() -> None:
    """CI turns a secret that it lacks into an empty variable, and a pasted key may end in a line break."""
    for name, value in list(os.environ.items()):
        if name.endswith("_API_KEY") and not value.strip():
            del os.environ[name]
        elif name.endswith("_API_KEY") and value != value.strip():
            os.environ[name] = value.strip()


def litellm() -> Any:
    with _importing:
        return _load()


@cache
def _load() -> Any:
    os.environ.update(SWITCHES)
    # A proxy would carry calls that are meant for this machine off it.
    direct = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
    os.environ["no_proxy"] = ",".join(filter(None, [direct, LOOPBACK]))
    # Its own types make pydantic warn, which is nothing that a user can act on.
    warnings.filterwarnings("ignore", ".*`ReadOnly` qualifier|Pydantic serializer warnings")
    # It makes many objects that live for ever. Collecting among them slows the import and every call.
    collecting = gc.isenabled()
    gc.disable()
    try:
        import litellm
    finally:
        gc.freeze()
        if collecting:
            gc.enable()

    # Its banners go to stdout, where they would corrupt --json.
    litellm.suppress_debug_info = True
    litellm.disable_hf_tokenizer_download = True
    return litellm
