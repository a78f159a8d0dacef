"""A checkout's objects, index and files, seen through a git directory of our own.

That directory has no filter, diff driver, hook or remote, so git can compare files without running or
fetching anything, and the checkout's own index is never written.
"""

import os
import shutil
import subprocess
import tempfile
import threading
import weakref
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from debate.subject.git import GitError, git, git_command, git_environment, git_list, git_text
from debate.subject.source import HEAD_BYTES, LARGEST_CONTENT_BYTES, too_large

# These say how files lie on disk, and name no program.
KEPT_SETTINGS = r"^core\.(autocrlf|eol|filemode|symlinks|ignorecase|precomposeunicode|excludesfile)$"
PARTIAL = r"^(extensions\.partialclone|remote\..*\.promisor)$"
NAMES_IN_A_COMMAND = 200


class Repository:
    def __init__(self, top: Path) -> None:
        self.top = top
        self._resources = ExitStack()
        weakref.finalize(self, self._resources.close)
        self._own = Path(tempfile.mkdtemp(prefix="debate-judge-"))
        self._resources.callback(shutil.rmtree, self._own, ignore_errors=True)
        self._reader: subprocess.Popen[bytes] | None = None
        self._one_at_a_time = threading.Lock()

        kind = git_text(top, "rev-parse", "--show-object-format")
        git(self._own, "init", "--quiet", "--bare", "--template=", f"--object-format={kind}")
        settings = [
            ("core.bare", "false"),
            ("core.attributesfile", os.devnull),
            *self._settings(KEPT_SETTINGS),
        ]
        self._options = [part for key, value in settings for part in ("-c", f"{key}={value}")]
        self._environment = {
            "GIT_DIR": str(self._own),
            "GIT_WORK_TREE": str(top),
            "GIT_OBJECT_DIRECTORY": str(self._real("objects")),
        }

    def close(self) -> None:
        self._resources.close()

    def git(self, *arguments: str, given: bytes = b"", literal: bool = True, finds: bool = False) -> bytes:
        environment = self._environment | {"GIT_LITERAL_PATHSPECS": str(int(literal))}
        return git(
            self.top, *arguments, options=self._options, environment=environment, given=given, finds=finds
        )

    def listing(self, *arguments: str) -> list[str]:
        """For commands given -z."""
        return [os.fsdecode(entry) for entry in self.git(*arguments).split(b"\0") if entry]

    def copy_index(self) -> None:
        """With its time, by which git knows the files that it need not read."""
        index = self._real("index")
        # `git commit -a` gives its hooks another index, beside the usual one.
        named = self.top / os.environ.get("GIT_INDEX_FILE", "")
        if named.is_file() and named.resolve().parent == index.parent.resolve():
            index = named
        (self._own / "info").mkdir()
        copies = {"index": index, "info/exclude": self._real("info/exclude")}
        for name, path in (copies | {path.name: path for path in index.parent.glob("sharedindex.*")}).items():
            if path.is_file():
                shutil.copy2(path, self._own / name)

    def files(self, revision: str, names: Sequence[str]) -> dict[str, str]:
        """The blob of each regular file that has one of these names or lies below it."""
        batches = (names[at : at + NAMES_IN_A_COMMAND] for at in range(0, len(names), NAMES_IN_A_COMMAND))
        listed = (self.listing("ls-tree", "-rz", revision, "--", *batch) for batch in batches)
        entries = (entry.partition("\t") for listing in listed for entry in listing)
        return {name: about.split()[2] for about, _, name in entries if about.startswith("100")}

    def blob(self, name: str) -> bytes | None:
        """None if the checkout lacks it."""
        with self._one_at_a_time:
            reader = self._reader = self._reader or self._start_reader()
            assert reader.stdin and reader.stdout  # noqa: PT018
            with suppress(BrokenPipeError):
                os.write(reader.stdin.fileno(), f"{name}\n".encode())
            heading = reader.stdout.readline().split()
            if heading[1:] == [b"missing"]:
                return None
            size = int(heading[2]) if heading else 0
            content = reader.stdout.read(HEAD_BYTES if size > LARGEST_CONTENT_BYTES else size + 1)
            if len(content) > size:
                return content[:-1]
            # The object is damaged, or too large to read to its end.
            reader.kill()
            self._reader = None
            if size > LARGEST_CONTENT_BYTES:
                raise too_large(content)
            return None

    def file_at(self, revision: str, name: str) -> bytes | None:
        """None if no regular file has that name there."""
        try:
            blob = self.files(revision, [name]).get(name)
        except GitError as error:
            # Its folders are missing too, so the file may not exist.
            raise self.lacks_objects(f"git diff --shortstat {revision[:12]}") from error
        content = self.blob(blob) if blob else None
        if blob and content is None:
            raise self.lacks_objects(f"git show {revision[:12]}:{name}")
        return content

    def lacks_objects(self, fetching: str) -> GitError:
        """`fetching` is a command that makes a partial clone fetch them."""
        if self._settings(PARTIAL):
            return GitError(
                f"This partial clone lacks files that the change needs; `{fetching}` fetches them."
            )
        return GitError(
            f"{self.top} lacks objects that the change needs; run `git fetch --refetch`, or clone it again."
        )

    def _start_reader(self) -> subprocess.Popen[bytes]:
        reader = subprocess.Popen(
            git_command(self.top, *self._options, "cat-file", "--batch"),
            env=git_environment(self._environment),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        return self._resources.enter_context(reader)

    def _real(self, name: str) -> Path:
        return self.top / os.fsdecode(git(self.top, "rev-parse", "--git-path", name)).removesuffix("\n")

    def _settings(self, pattern: str) -> list[tuple[str, str]]:
        found = git_list(self.top, "config", "-z", "--get-regexp", pattern, finds=True)
        return [(key, value or "true") for key, _, value in (entry.partition("\n") for entry in found)]
