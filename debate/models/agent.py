"""A coding agent's program as a model: the prompt goes in, text comes out, and it has no tools."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from debate.models.budget import Budget
from debate.models.faults import OVERFLOW, without_keys
from debate.models.model import ContextOverflowError
from debate.models.providers import AgentSeat
from debate.protocol.call import Completion, Prompt, Usage
from debate.protocol.errors import UnfinishedError
from debate.protocol.settings import Settings
from debate.protocol.text import one_line
from debate.subject.reading import BYTES_PER_TOKEN
from debate.subject.screening import mask_words

CONTEXT_TOKENS = 128_000
MOST_REPLY_BYTES = 256 * 1024
# Codex repeats the prompt and logs its reasoning on stderr.
MOST_LOG_BYTES = 16 * 1024 * 1024
POLL_SECONDS = 0.05

PROGRAMS = {"claude-code": "claude", "codex": "codex"}
CLAUDE_FLAGS = shlex.split(
    "--print --no-session-persistence --setting-sources user --strict-mcp-config "
    """--mcp-config '{"mcpServers":{}}' --disable-slash-commands --permission-mode dontAsk --tools ''"""
)
# A read-only sandbox alone would still let it read the whole disk.
CODEX_FLAGS = shlex.split(
    "--skip-git-repo-check --ephemeral --ignore-user-config --ignore-rules --sandbox read-only "
    "--config features.shell_tool=false --config features.unified_exec=false --config web_search=disabled"
)
NO_TOOLS = "You have no tools. Everything that you need is in the conversation that you are given."


class AgentModel:
    def __init__(self, model: str, settings: Settings, budget: Budget) -> None:
        self._seat = AgentSeat.of(model, settings)
        self._name = f"agent/{self._seat.agent}"
        self._timeout = settings.timeout
        self._budget = budget
        program = PROGRAMS.get(self._seat.agent)
        self._command = [program] if program else shlex.split(settings.agent_command or "")
        self.context_tokens = settings.context_tokens or CONTEXT_TOKENS

    def price(self, input_tokens: int, output_tokens: int) -> None:
        """Unknown: the program bills its own account."""

    def require_program(self) -> Path:
        if not (found := shutil.which(self._command[0])):
            raise UnfinishedError(
                f"{self._name} needs the program '{self._command[0]}', which was not found; "
                "install it, or put it on PATH."
            )
        # It runs in another folder.
        return Path(found).absolute()

    def complete(self, prompt: Prompt) -> Completion:
        arguments, brief = self._invocation(prompt)
        command = [str(self.require_program()), *arguments]
        size = len(prompt.model_dump_json().encode())
        with self._budget.tokens.reserve(size + prompt.max_tokens) as hold:
            try:
                reply = self._run(command, brief)
            except OSError as error:
                raise UnfinishedError(
                    f"{self._name} could not be started ({error.strerror}); check its program."
                ) from error
            # The programs report no usage, so the budget is charged by size.
            hold.spent = (size + len(reply.encode())) / BYTES_PER_TOKEN
        return Completion(text=reply, usage=Usage(calls=1, cost=None))

    def _invocation(self, prompt: Prompt) -> tuple[list[str], str]:
        """The program's arguments, and its standard input."""
        rules = "\n\n".join([NO_TOOLS, *(m.content for m in prompt.messages if m.role == "system")])
        parts = [
            f"# Your earlier reply\n\n{m.content}\n\n# In response" if m.role == "assistant" else m.content
            for m in prompt.messages
            if m.role != "system"
        ]
        if prompt.json_schema:
            parts.append(f"Print only one JSON object, with this schema:\n{json.dumps(prompt.json_schema)}")
        brief = "\n\n".join(parts) + "\n"
        model = ["--model", self._seat.model] if self._seat.model else []
        effort = self._seat.effort
        if self._seat.agent == "claude-code":
            chosen = ["--effort", effort] if effort else []
            return [*chosen, *model, *CLAUDE_FLAGS, "--system-prompt", rules], brief
        if self._seat.agent == "codex":
            chosen = ["--config", f"model_reasoning_effort={effort}"] if effort else []
            return ["exec", *chosen, *model, *CODEX_FLAGS, rules], brief
        return self._command[1:], f"{rules}\n\n{brief}"

    def _run(self, command: list[str], brief: str) -> str:
        # Files, unlike pipes, cannot block on a program that does not read or a child that lingers.
        with (
            tempfile.TemporaryDirectory(prefix="debate-agent-", ignore_cleanup_errors=True) as folder,
            tempfile.TemporaryFile() as given,
            tempfile.TemporaryFile() as reply,
            tempfile.TemporaryFile() as log,
        ):
            given.write(brief.encode(errors="replace"))
            given.seek(0)
            chosen = {"AGENT_MODEL": self._seat.model, "AGENT_EFFORT": self._seat.effort}
            process = subprocess.Popen(
                command,
                stdin=given,
                stdout=reply,
                stderr=log,
                cwd=folder,
                env=os.environ | chosen | {"PWD": folder},
                start_new_session=True,
            )
            with _group_ended_afterwards(process):
                self._wait(process, reply, log)
            if process.returncode:
                raise self._failure(process.returncode, _text(log).strip() or _text(reply).strip())
            return _text(reply)

    def _wait(self, process: subprocess.Popen[bytes], reply: IO[bytes], log: IO[bytes]) -> None:
        deadline = time.monotonic() + self._timeout
        while True:
            with suppress(subprocess.TimeoutExpired):
                process.wait(POLL_SECONDS)
            for file, most in ((reply, MOST_REPLY_BYTES), (log, MOST_LOG_BYTES)):
                if os.fstat(file.fileno()).st_size > most:
                    raise UnfinishedError(
                        f"{self._name} printed more than {most // 1024:,} KiB; it must print only its reply."
                    )
            if process.returncode is not None:
                return
            if time.monotonic() > deadline:
                raise UnfinishedError(
                    f"{self._name} took more than {self._timeout:g} s; "
                    "raise --timeout and run again to resume."
                )

    def _failure(self, code: int, output: str) -> UnfinishedError:
        said = output.rpartition("\n")[2]
        if OVERFLOW.search(said):
            return ContextOverflowError(f"The prompt does not fit {self._name}; lower --context-tokens.")
        # This text is stored, and a program may echo its arguments or a key.
        words = [part for word in self._command[1:] for part in (word, word.partition("=")[2])]
        said = mask_words(said, map(str.strip, words))
        return UnfinishedError(
            f"{self._name} exited with {code} ({one_line(without_keys(said), 200) or 'no output'}); "
            "fix that and run again to resume."
        )


@contextmanager
def _group_ended_afterwards(process: subprocess.Popen[bytes]) -> Iterator[None]:
    """Also if we are interrupted or killed: the watchdog acts when its pipe from us closes."""
    with process:
        if sys.platform == "win32":
            try:
                yield
            finally:
                process.kill()
            return
        watchdog = ["/bin/sh", "-c", f"read _; kill -s KILL -- -{process.pid} 2>/dev/null"]
        try:
            with subprocess.Popen(watchdog, stdin=subprocess.PIPE, start_new_session=True):
                yield
        finally:
            with suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)


def _text(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read(MOST_LOG_BYTES).decode(errors="replace")
