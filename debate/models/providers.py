"""Which models judge when none is named, and where a model's calls would go. Needs no litellm."""

import ipaddress
import os
import re
from dataclasses import dataclass
from itertools import cycle, islice
from typing import Self
from urllib.parse import urlsplit

from debate.models.embedded.weights import DEFAULT_MODEL
from debate.protocol.errors import InputError
from debate.protocol.position import SEATS
from debate.protocol.record import digest
from debate.protocol.request import EXTERNAL, is_embedded
from debate.protocol.settings import Settings

OLLAMA_BASE = "http://localhost:11434"
OLLAMA_AGENT_URL = "http://127.0.0.1:11434/api/generate"
AGENT_ID = re.compile(
    r"agent/(?P<agent>claude-code|codex|command)(?:/(?P<model>\w[^\s+]*))?"
    r"(?:\+effort=(?P<effort>\w+))?(?:\+command=(?P<command>\w+))?"
)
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


@dataclass(frozen=True)
class AgentSeat:
    """All that shapes an agent's replies. It is spelled out in the model id, since that identifies a run."""

    agent: str
    model: str
    effort: str
    # Only a digest, because the command may hold a key and the id is stored.
    command: str

    @classmethod
    def of(cls, model: str, settings: Settings) -> Self:
        if not (named := AGENT_ID.fullmatch(model)):
            raise InputError(
                f"'{model}' is not a valid agent id; use agent/claude-code, agent/codex or agent/command, "
                "optionally followed by /MODEL."
            )
        command = ""
        if named["agent"] == "command":
            command = digest(settings.agent_command)[:12]
            if not settings.agent_command or named["command"] not in (None, command):
                raise InputError(f"{model} needs its command; pass it with --agent-command.")
        return cls(named["agent"], named["model"] or "", named["effort"] or settings.effort or "", command)

    def __str__(self) -> str:
        marked = {"agent/": self.agent, "/": self.model, "+effort=": self.effort, "+command=": self.command}
        return "".join(mark + value for mark, value in marked.items() if value)


def choose_models(settings: Settings) -> tuple[list[str], str]:
    """The three judges' models, and the meta-judge's."""
    if settings.agent == "none":
        raise InputError("This command needs judges; remove --agent none, or name another agent.")
    keyed = [] if settings.no_egress else [provider.model for provider in PROVIDERS if provider.key_set]
    unnamed = [""] if settings.agent else keyed or [DEFAULT_MODEL]
    judges = [_model_id(name, settings) for name in islice(cycle(settings.model or unnamed), len(SEATS))]
    meta = _model_id(settings.meta_model, settings) if settings.meta_model else judges[0]
    for model in (*judges, meta):
        require_allowed(model, settings)
    return judges, meta


def _model_id(name: str, settings: Settings) -> str:
    """With --agent, a name is that of the agent's own model."""
    if settings.agent and name != EXTERNAL and not is_agent(name):
        if settings.agent != "ollama":
            name = f"agent/{settings.agent}/{name}".removesuffix("/")
        elif not name:
            raise InputError("--agent ollama has no default model; name one with --model.")
        elif not is_ollama(name):
            name = f"ollama_chat/{name}"
    return str(AgentSeat.of(name, settings)) if is_agent(name) else name


def require_allowed(model: str, settings: Settings) -> None:
    api_base = api_base_for(model, settings)
    if settings.no_egress and not stays_here(model, api_base):
        raise InputError(
            "no_egress: --no-egress, ENTIRE_BRAIN_NO_EGRESS and ENTIRE_BRAIN_LOCAL_ONLY allow only embedded "
            f"and loopback models, and {model} is neither; use a local/ model or a loopback --api-base."
        )


def api_base_for(model: str, settings: Settings) -> str | None:
    if settings.agent != "ollama" or not is_ollama(model):
        return settings.api_base
    url = settings.api_base or os.environ.get("ENTIRE_BRAIN_OLLAMA_URL", "").strip() or OLLAMA_AGENT_URL
    if not url.startswith(("http://", "https://")) or not is_loopback(url):
        source = "--api-base" if settings.api_base else "ENTIRE_BRAIN_OLLAMA_URL"
        problem = f"--agent ollama needs {source} to be a loopback URL, such as {OLLAMA_AGENT_URL}."
        raise InputError(f"no_egress: {problem}" if settings.no_egress else problem)
    # The variable names an endpoint, and litellm wants the server.
    return re.sub(r"(/api/(generate|chat))?/*$", "", url)


def is_agent(model: str) -> bool:
    return route_of(model) == "agent"


def route_of(model: str) -> str:
    return model.partition("/")[0]


def key_names(route: str) -> tuple[str, ...]:
    """The variables that may hold the route's key, in the order in which litellm reads them."""
    if route == "gemini":
        return ("GOOGLE_API_KEY", "GEMINI_API_KEY")
    return (f"{route.removesuffix('_chat').upper()}_API_KEY",)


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
