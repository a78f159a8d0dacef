"""Finding Entire's checkpoints in git, in any of their four layouts."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import islice

from debate.hackathon.history.copies import SessionCopy, Stored
from debate.hackathon.history.objects import Objects, Tree
from debate.hackathon.transcripts.values import parse_object
from debate.subject.git import git_text

CHECKPOINT_ID = r"[0-9a-f]{12}|[0-7][0-9A-HJKMNP-TV-Z]{25}"
ENTIRE = r"refs/(?:heads/|remotes/.+/)?entire/"
SHARDED_REF = re.compile(ENTIRE + r"(?:sessions|checkpoints/(?:v1|v2/main|v2/full/(?:current|\d+)))")
SINGLE_REF = re.compile(ENTIRE + rf"checkpoints/\w\w/({CHECKPOINT_ID})")
RAW_NAMES = ("full.jsonl", "raw_transcript", "full.log")
MOST_CHECKPOINTS = 50_000


def read_checkpoints(objects: Objects) -> list[SessionCopy]:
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
        copies += [_copy(objects, checkpoint, bare | files) for files in described or [{}]]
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


def _copy(objects: Objects, checkpoint: str, files: dict[str, str]) -> SessionCopy:
    metadata = parse_object(objects.small(files.get("metadata.json")))
    transcripts = []
    for base in (*RAW_NAMES, "transcript.jsonl"):
        names = [name for name in files if re.fullmatch(rf"{re.escape(base)}(\.\d+)?", name)]
        blobs = [files[name] for name in sorted(names, key=lambda name: (len(name), name))]
        if blobs:
            is_here = all(blob in objects.sizes for blob in blobs)
            transcripts.append(
                Stored(
                    " ".join(blobs),
                    [partial(objects.open, blob) for blob in blobs if is_here],
                    is_share=base not in RAW_NAMES and "compact_transcript_start" not in metadata,
                )
            )
    return SessionCopy(checkpoint, metadata, transcripts, partial(objects.small, files.get("prompt.txt")))
