"""What a provider's errors mean: whether to try again, when, and what to tell the user."""

import os
import re
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime

from tenacity import RetryCallState, wait_exponential, wait_random

from debate.models.model import ContextOverflowError
from debate.protocol.errors import UnfinishedError
from debate.protocol.text import one_line
from debate.subject.screening import MASK, mask

ATTEMPTS = 4
LONGEST_WAIT_SECONDS = 60
OVERFLOW = re.compile(r"(?i)context.?(length|window|size)|prompt is too long|maximum number of tokens")

_backoff = wait_exponential(multiplier=0.5, max=8) + wait_random(0, 0.25)


class RejectedError(UnfinishedError):
    """The key or the model is wrong, so every other call would fail alike."""


def status_of(error: BaseException) -> int:
    # Exception classes differ by provider; the status does not.
    return int(getattr(error, "status_code", 0) or 0)


def may_pass(error: BaseException) -> bool:
    status = status_of(error)
    return (status in (408, 409, 429) or status >= 500) and "insufficient_quota" not in str(error)


def seconds_to_wait(state: RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    asked = (getattr(error, "litellm_response_headers", None) or {}).get("retry-after", "")
    with suppress(ValueError):
        seconds = (
            float(asked) if asked[:1].isdigit() else parsedate_to_datetime(asked).timestamp() - time.time()
        )
        return min(max(seconds, 0), LONGEST_WAIT_SECONDS)
    return _backoff(state)


def explained(error: Exception, model: str, key_name: str) -> UnfinishedError:
    status, said = status_of(error), _scrubbed(error)
    if status in (401, 403) or "API key not valid" in str(error):
        return RejectedError(f"The provider refused the key for {model}; check {key_name}.")
    if status == 404:
        return RejectedError(f"The provider does not know {model}; check --model and --api-base ({said}).")
    if "insufficient_quota" in str(error):
        return RejectedError(f"The account behind {key_name} has no quota left for {model}; add credit.")
    if may_pass(error):
        what = "timed out" if status == 408 else "failed"
        return UnfinishedError(f"{model} {what} {ATTEMPTS} times ({said}); run again to resume.")
    if status == 413 or OVERFLOW.search(str(error)):
        return ContextOverflowError(f"The prompt does not fit {model}; choose a model with more context.")
    return UnfinishedError(f"The provider rejected the request to {model} ({said}); check --model.")


def _scrubbed(error: Exception) -> str:
    """Providers echo keys in their errors, and this text is stored."""
    text = str(error).partition("\nTraceback")[0]
    return one_line(re.sub(r"litellm\.\w+: |\w+(?:Exception|Error):? -? ?", "", without_keys(text)), 200)


def without_keys(text: str) -> str:
    for name in os.environ:
        if name.endswith(("_KEY", "_TOKEN", "_SECRET")) and len(key := os.environ[name].strip()) >= 8:
            text = text.replace(key, MASK)
    return mask(text)
