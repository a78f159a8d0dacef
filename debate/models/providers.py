"""Which models sit when none is named, and where a model's calls would go. Needs no litellm."""

import ipaddress
import os
from dataclasses import dataclass
from itertools import cycle, islice
from urllib.parse import urlsplit

from debate.core.errors import InputError
from debate.core.position import SEATS
from debate.core.request import is_embedded
from debate.core.settings import Settings
from debate.models.embedded.weights import DEFAULT_MODEL

OLLAMA_BASE = "http://localhost:11434"
# litellm sends these wherever api_base says. Other routes may also call their provider, say to log in.
REDIRECTABLE = {"openai", "anthropic", "gemini", "ollama", "ollama_chat", "hosted_vllm", "lm_studio"}


@dataclass(frozen=True)
class Provider:
    route: str
    keys: tuple[str, ...]
    model: str

    @property
    def key_set(self) -> str | None:
        return next((key for key in self.keys if os.environ.get(key, "").strip()), None)


PROVIDERS = (
    Provider("anthropic", ("ANTHROPIC_API_KEY",), "anthropic/claude-sonnet-5-5"),
    Provider("openai", ("OPENAI_API_KEY",), "openai/gpt-6.2-sol"),
    Provider("gemini", ("GEMINI_API_KEY", "GOOGLE_API_KEY"), "gemini/gemini-3.1-pro-preview"),
)


def choose_models(settings: Settings) -> tuple[list[str], str]:
    """The three judges' models, and the meta-judge's."""
    keyed = [] if settings.no_egress else [provider.model for provider in PROVIDERS if provider.key_set]
    judges = list(islice(cycle(settings.model or keyed or [DEFAULT_MODEL]), len(SEATS)))
    meta = settings.meta_model or judges[0]
    for model in (*judges, meta):
        if settings.no_egress and not stays_here(model, settings.api_base):
            raise InputError(
                f"--no-egress allows only embedded and loopback models, and {model} is neither; "
                "use a local/ model or a loopback --api-base."
            )
    return judges, meta


def route_of(model: str) -> str:
    return model.partition("/")[0]


def is_ollama(model: str) -> bool:
    return route_of(model) in ("ollama", "ollama_chat")


def endpoint(model: str, api_base: str | None) -> str | None:
    return api_base or (os.environ.get("OLLAMA_API_BASE", OLLAMA_BASE) if is_ollama(model) else None)


def stays_here(model: str, api_base: str | None) -> bool:
    if is_embedded(model):
        return True
    # A local Ollama passes its cloud models' prompts on.
    relayed = is_ollama(model) and model.endswith((":cloud", "-cloud"))
    return route_of(model) in REDIRECTABLE and not relayed and is_loopback(endpoint(model, api_base))


def is_loopback(url: str | None) -> bool:
    try:
        host = urlsplit(url or "").hostname or ""
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False
