"""What a judge needs from a model."""

from typing import Protocol

from debate.protocol.call import Completion, Prompt
from debate.protocol.errors import UnfinishedError


class Model(Protocol):
    @property
    def context_tokens(self) -> int: ...

    def complete(self, prompt: Prompt) -> Completion:
        """Raises UnfinishedError when no reply can be had. Safe to call from several threads."""
        ...


class ContextOverflowError(UnfinishedError):
    """The prompt does not fit. The caller can show less and say what went unread."""
