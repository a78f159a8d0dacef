"""A seat taken by a person or an agent, whose replies arrive through `seat answer`."""

from debate.protocol.call import Completion, Prompt, Usage

CONTEXT_TOKENS = 128_000


class AwaitingReply(Exception):
    def __init__(self, prompt: Prompt) -> None:
        self.prompt = prompt


class ExternalModel:
    """Gives the one reply that it was handed, and after that can only say what it would be asked."""

    def __init__(self, context_tokens: int | None, reply: str | None = None) -> None:
        self.context_tokens = context_tokens or CONTEXT_TOKENS
        self._reply = reply

    def complete(self, prompt: Prompt) -> Completion:
        reply, self._reply = self._reply, None
        if reply is None:
            raise AwaitingReply(prompt)
        return Completion(text=reply, usage=Usage(calls=1, cost=None))
