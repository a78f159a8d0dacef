"""Reading a submission's git objects: its commits and Entire's checkpoints."""

import io
import re
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO, Any, BinaryIO, NamedTuple

from debate.hackathon.history.model import Commit, SessionCopy, StoredTranscript
from debate.hackathon.transcripts.values import parse_object
from debate.subject.git import git, git_command, git_environment, git_text
from debate.subject.screening import mask

BUFFER_BYTES = 1 << 20
MOST_SMALL_BYTES = 16 << 20
# Left alone, git maps whole packs into memory.
SMALL_PACK_CACHE = ("-c", "core.packedGitLimit=32m", "-c", "core.packedGitWindowSize=8m")
SMALL_DELTA_CACHE = ("-c", "core.deltaBaseCacheLimit=32m")

CHECKPOINT_ID = r"[0-9a-f]{12}|[0-7][0-9A-HJKMNP-TV-Z]{25}"
ENTIRE = r"refs/(?:heads/|remotes/.+/)?entire/"
SHARDED_REF = re.compile(ENTIRE + r"(?:sessions|checkpoints/(?:v1|v2/main|v2/full/(?:current|\d+)))")
SINGLE_REF = re.compile(ENTIRE + rf"checkpoints/\w\w/({CHECKPOINT_ID})")
RAW_NAMES = ("full.jsonl", "raw_transcript", "full.log")
MOST_CHECKPOINTS = 50_000

TRAILER = re.compile(rf"^\s*Entire-Checkpoint:[ \t]*({CHECKPOINT_ID})\s*$", re.M | re.I)
CODE_SUFFIX = re.compile(
    r"\.(py|ipynb|[cm]?[jt]sx?|vue|svelte|astro|html|s?css|go|rs|java|kts?|scala|swift|mm?|[ch](pp|xx)?|cc"
    r"|cs|fs|rb|php|dart|exs?|erl|hs|ml|clj|lua|r|jl|zig|nim|sol|move|sh|ps1|sql|ino|gd|cu|pl|elm|tf)",
    re.I,
)
NOT_THEIR_WORK = {"node_modules", "vendor", "third_party", "dist", "build", "venv", "site-packages"}
# A generated file must not outweigh the rest. One that a partial clone lacks is taken as typical.
MOST_FILE_BYTES = 100_000
TYPICAL_FILE_BYTES = 2_000
MOST_COMMITS = 5_000
MOST_CHANGES = 20_000
MOST_PATHS_KEPT = 200
MOST_DEPTH = 40
LAST_SECOND = 253_402_214_400


class MissingObjectError(OSError):
    pass


class Tree(NamedTuple):
    """Names and their object ids. Links and submodules are left out."""

    files: dict[str, str]
    folders: dict[str, str]


class _Blob(io.RawIOBase):
    """The next `size` bytes of a pipe."""

    def __init__(self, pipe: IO[bytes], size: int) -> None:
        self.pipe = pipe
        self.left = size

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not self.left:
            return 0
        data = self.pipe.read(min(len(buffer), self.left))
        if not data:
            raise MissingObjectError("git stopped in the middle of an object")
        buffer[: len(data)] = data
        self.left -= len(data)
        return len(data)


class Objects:
    """Read through one long-lived `git cat-file`, so that a large blob is never held whole.

    Opening an object ends the reading of the one before.
    """

    def __init__(self, repo: Path) -> None:
        self.repo = repo
        # With a broken .git, git would go on to look for a repository in the folders above.
        self._confined = {"GIT_CEILING_DIRECTORIES": str(repo.parent)}
        # Asking a partial clone for an object that it lacks makes git try to fetch it, so list what is here.
        everything = ("--batch-all-objects", "--unordered", "--batch-check=%(objectname) %(objectsize)")
        listing = git(repo, *SMALL_PACK_CACHE, "cat-file", *everything, environment=self._confined)
        rows = (line.partition(" ") for line in listing.decode().split("\n"))
        self.sizes = {name: int(size) for name, _, size in rows if size.isdigit()}
        self.tree = lru_cache(maxsize=2048)(self._tree)
        self.lost_trees = False
        self._process: subprocess.Popen[bytes] | None = None
        self._blob: _Blob | None = None

    def open(self, name: str) -> BinaryIO:
        if name not in self.sizes:
            raise MissingObjectError(f"object {name} is missing")
        if self._blob and self._blob.left:
            self.close()
        process = self._process = self._process or self._start()
        assert process.stdin
        assert process.stdout
        try:
            if self._blob:
                process.stdout.read(1)  # The newline that follows each object.
            process.stdin.write(f"{name}\n".encode())
            process.stdin.flush()
            size = int(process.stdout.readline().split()[2])
        except (OSError, IndexError, ValueError) as error:
            self.close()
            raise MissingObjectError(f"object {name} is damaged") from error
        self._blob = _Blob(process.stdout, size)
        return io.BufferedReader(self._blob, min(size + 1, BUFFER_BYTES))

    def small(self, name: str | None) -> bytes:
        """Empty if the object is missing, or too large to be what the caller expects."""
        if name and self.sizes.get(name, 0) <= MOST_SMALL_BYTES:
            with suppress(OSError):
                return self.open(name).read()
        return b""

    def close(self) -> None:
        if self._process:
            self._process.kill()
            with suppress(OSError):
                self._process.communicate()
        self._process = self._blob = None

    def _tree(self, name: str | None) -> Tree:
        tree = Tree({}, {})
        if not name:
            return tree
        self.lost_trees |= name not in self.sizes
        data, start = self.small(name), 0
        while (stop := data.find(b"\0", start)) > 0:
            mode, _, entry = data[start:stop].decode(errors="replace").partition(" ")
            start = stop + 1 + len(name) // 2
            if mode == "40000":
                tree.folders[entry] = data[stop + 1 : start].hex()
            elif mode.startswith("100"):
                tree.files[entry] = data[stop + 1 : start].hex()
        return tree

    def _start(self) -> subprocess.Popen[bytes]:
        options = (*SMALL_PACK_CACHE, *SMALL_DELTA_CACHE, "--no-replace-objects")
        return subprocess.Popen(
            git_command(self.repo, *options, "cat-file", "--batch"),
            env=git_environment(self._confined),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )


def read_checkpoints(objects: Objects) -> list[SessionCopy]:
    """Entire's checkpoints, in any of their four layouts."""
    # v2 keeps a session's metadata and its raw transcript under different refs, so folders are joined.
    joined: dict[tuple[str, str], list[dict[str, str]]] = {}
    for checkpoint, name in islice(_checkpoint_trees(objects), MOST_CHECKPOINTS):
        for index, files in _session_folders(objects, objects.tree(name)):
            versions = joined.setdefault((checkpoint, index), [])
            if files not in versions:
                versions.append(files)
    copies = []
    for (checkpoint, _), versions in joined.items():
        described = [files for files in versions if "metadata.json" in files]
        bare = {name: blob for files in versions if files not in described for name, blob in files.items()}
        copies += [_session_copy(objects, checkpoint, bare | files) for files in described or [{}]]
    # A checkpoint may hold nothing but its summary.
    return [copy for copy in copies if copy.transcripts or "session_id" in copy.metadata]


def _checkpoint_trees(objects: Objects) -> Iterator[tuple[str, str]]:
    # Asking for more than the name would fail on a ref whose commit is missing.
    for line in git_text(objects.repo, "for-each-ref", "--format=%(objectname) %(refname)").split("\n"):
        commit, _, ref = line.partition(" ")
        single = SINGLE_REF.fullmatch(ref)
        if not single and not SHARDED_REF.fullmatch(ref):
            continue
        root = re.match(rb"tree ([0-9a-f]+)\n", objects.small(commit))
        if not root:
            objects.lost_trees = True
        elif single:
            yield single[1], root[1].decode()
        else:
            for shard, name in objects.tree(root[1].decode()).folders.items():
                for rest, tree in objects.tree(name).folders.items():
                    if re.fullmatch(CHECKPOINT_ID, shard + rest):
                        yield shard + rest, tree


def _session_folders(objects: Objects, tree: Tree) -> Iterator[tuple[str, dict[str, str]]]:
    numbered = sorted((name for name in tree.folders if re.fullmatch(r"[0-9]{1,6}", name)), key=int)
    for name in numbered:
        yield name, objects.tree(tree.folders[name]).files
    # The earliest layout keeps the newest session in the checkpoint's own folder.
    if tree.files.keys() & {*RAW_NAMES, "prompt.txt"} or (tree.files and not numbered):
        yield "", tree.files


def _session_copy(objects: Objects, checkpoint: str, files: dict[str, str]) -> SessionCopy:
    metadata = parse_object(objects.small(files.get("metadata.json")))
    transcripts = []
    for base in (*RAW_NAMES, "transcript.jsonl"):
        names = [name for name in files if re.fullmatch(rf"{re.escape(base)}(\.\d+)?", name)]
        blobs = [files[name] for name in sorted(names, key=lambda name: (len(name), name))]
        if blobs:
            is_here = all(blob in objects.sizes for blob in blobs)
            transcripts.append(
                StoredTranscript(
                    " ".join(blobs),
                    [partial(objects.open, blob) for blob in blobs if is_here],
                    is_share=base not in RAW_NAMES and "compact_transcript_start" not in metadata,
                )
            )
    return SessionCopy(checkpoint, metadata, transcripts, partial(objects.small, files.get("prompt.txt")))


def read_commits(objects: Objects, warnings: list[str]) -> list[Commit]:
    """Those reachable from HEAD, oldest first by author date."""
    listing = git(
        objects.repo,
        "--no-replace-objects",
        "rev-list",
        "--encoding=UTF-8",
        f"--max-count={MOST_COMMITS + 1}",
        "--format=%x00%H %T %P%x00%at%x00%B%x00",
        "HEAD",
        "--",
    )
    fields = listing.decode(errors="replace").split("\0")
    rows = [(fields[at].split(), fields[at + 1], fields[at + 2]) for at in range(1, len(fields) - 2, 4)]
    if len(rows) > MOST_COMMITS:
        warnings.append(f"Only the newest {MOST_COMMITS} commits were read.")
    trees = {names[0]: names[1] for names, _, _ in rows}
    commits = []
    for (sha, tree, *parents), seconds, message in reversed(rows):
        # A merge brings in work that its other parents already account for.
        before = tree if len(parents) > 1 else trees.get(parents[0]) if parents else None
        changes = [change for change in islice(_changes(objects, before, tree), MOST_CHANGES) if change[0]]
        code = [(old, new) for path, old, new in changes if _is_code(path)]
        commits.append(
            Commit(
                sha,
                datetime.fromtimestamp(min(int(seconds) if seconds.isdigit() else 0, LAST_SECOND), UTC),
                mask(message.strip().partition("\n")[0][:2000])[:200],
                checkpoints=tuple(TRAILER.findall(message)),
                is_merge=len(parents) > 1,
                files=tuple(path for path, _, _ in changes[:MOST_PATHS_KEPT]),
                changes_code=bool(code),
                code_growth=sum(_size(objects, new) - _size(objects, old) for old, new in code),
            )
        )
    return sorted(commits, key=lambda commit: commit.at)


def _changes(
    objects: Objects, old: str | None, new: str | None, folder: str = ""
) -> Iterator[tuple[str, str | None, str | None]]:
    """Compared here, because git's own diff can run programs that the repository names."""
    if old == new or folder.count("/") > MOST_DEPTH:
        return
    # Folders count toward the caller's limit too, or trees that repeat each other could take for ever.
    yield "", None, None
    before, after = objects.tree(old), objects.tree(new)
    for name in before.files | after.files:
        if before.files.get(name) != after.files.get(name):
            yield folder + name, before.files.get(name), after.files.get(name)
    for name in before.folders | after.folders:
        if name not in NOT_THEIR_WORK and not name.startswith("."):
            yield from _changes(
                objects, before.folders.get(name), after.folders.get(name), f"{folder}{name}/"
            )


def _is_code(path: str) -> bool:
    file = PurePosixPath(path)
    return bool(CODE_SUFFIX.fullmatch(file.suffix)) and not {".min", ".config"} & set(file.suffixes)


def _size(objects: Objects, blob: str | None) -> int:
    return min(objects.sizes.get(blob, TYPICAL_FILE_BYTES), MOST_FILE_BYTES) if blob else 0
