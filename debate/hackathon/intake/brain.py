"""Asking the Entire CLI for a brain export. History is read from git, so this is only ever a bonus."""

import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

TIMEOUT_SECONDS = 600


@dataclass(frozen=True)
class BrainBuilder:
    binary: str
    checkpoint_limit: int

    def build(self, clone: Path) -> str | None:
        """What came of it, or None if the program is not installed."""
        if not (program := shutil.which(self.binary)):
            return None
        limit = ["--checkpoint-limit", str(self.checkpoint_limit)] if self.checkpoint_limit else []
        # A relative path would be looked up in the team's checkout.
        command = [str(Path(program).absolute()), "brain", "refresh", "sessions", *limit]
        quiet = subprocess.DEVNULL
        try:
            code = subprocess.call(
                command, cwd=clone, stdin=quiet, stdout=quiet, stderr=quiet, timeout=TIMEOUT_SECONDS
            )
        except subprocess.TimeoutExpired:
            return f"not built: it took more than {TIMEOUT_SECONDS} s"
        except OSError as error:
            return f"not built: {error.strerror}"
        return f"not built: `{self.binary} brain refresh sessions` exited with {code}" if code else "built"
