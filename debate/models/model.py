"""What a judge needs from a model, and the model of an external seat."""

from typing import Protocol

from debate.protocol.call import Completion, Prompt, Usage
from debate.protocol.errors import UnfinishedError

EXTERNAL_CONTEXT_TOKENS = 128_000


class Model(Protocol):
    @property
    def context_tokens(self) -> int: ...

    def complete(self, prompt: Prompt) -> Completion:
        """Raises UnfinishedError when no reply can be had. Safe to call from several threads."""
        ...


class ContextOverflowError(UnfinishedError):
    """The prompt does not fit. The caller can show less and say what went unread."""


class AwaitingReply(Exception):
    def __init__(self, prompt: Prompt) -> None:
        self.prompt = prompt


class ExternalModel:
    """Returns the reply from `seat answer` once. Any further call raises AwaitingReply with its prompt."""

    def __init__(self, context_tokens: int | None, reply: str | None = None) -> None:
        self.context_tokens = context_tokens or EXTERNAL_CONTEXT_TOKENS
        self._reply = reply

    def complete(self, prompt: Prompt) -> Completion:
        reply, self._reply = self._reply, None
        if reply is None:
            raise AwaitingReply(prompt)
        return Completion(text=reply, usage=Usage(calls=1, cost=None))
