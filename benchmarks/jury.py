"""Times `debate-judge jury rank --agent none` on a generated event: python benchmarks/jury.py many|large"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random

import psutil

START = datetime(2026, 3, 14, 9, tzinfo=UTC)
# Submissions, megabytes of transcripts in each, sessions in each, and the target.
SHAPES = {"many": (60, 20.0, 4, "60 s"), "large": (1, 700.0, 1, "30 s and 500 MB")}
CHUNK_BYTES = 50 << 20
CALLS_PER_PROMPT = 9
WORDS = ["def", "return", "rows", "total", "parse", "error", "import", "value", "test", "the", "\n", '"name"']


def records(session: str) -> Iterator[bytes]:
    """An endless Claude Code transcript which, like a real one, is mostly tool output."""
    random = Random(session)
    text = " ".join(f"{random.choice(WORDS)}{random.randrange(99)}" for _ in range(30_000))

    def words(most: int) -> str:
        start = random.randrange(len(text) - most)
        return text[start : start + random.randrange(20, most)]

    for step in range(sys.maxsize):
        key, at = f"{session}-{step}", (START + timedelta(seconds=step)).isoformat()
        call = {"type": "tool_use", "id": key, "name": "Bash", "input": {"command": f"pytest -k case_{step}"}}
        result = [{"type": "tool_result", "tool_use_id": key, "content": words(8_000)}]
        reply = {"id": key, "content": [{"type": "text", "text": words(600)}, call]}
        for role, message in (
            ("user", {"content": result if step % (CALLS_PER_PROMPT + 1) else words(400)}),
            ("assistant", {**reply, "usage": {"input_tokens": 900, "output_tokens": 90}}),
        ):
            record = {"type": role, "uuid": key + role, "timestamp": at, "message": {"role": role, **message}}
            yield json.dumps(record).encode() + b"\n"


def chunks(session: str, size: int) -> Iterator[bytes]:
    lines = records(session)
    while size > 0:
        chunk = bytearray()
        while len(chunk) < min(size, CHUNK_BYTES):
            chunk += next(lines)
        size -= len(chunk)
        yield bytes(chunk)


def import_stream(name: str, size: int, sessions: int) -> Iterator[bytes]:
    def commit(branch: str) -> bytes:
        committer = f"Team <team@example.org> {int(START.timestamp()) + 60} +0000"
        return f"commit refs/heads/{branch}\ncommitter {committer}\ndata 4\nWork\n".encode()

    def file(path: str, data: bytes) -> bytes:
        return f"M 100644 inline {path}\ndata {len(data)}\n".encode() + data + b"\n"

    yield commit("main") + file("README.md", f"# {name}\n".encode())
    yield file("app.py", f'TEAM = "{name}"\n'.encode())
    yield commit("entire/checkpoints/v1")
    for number in range(sessions):
        folder, session = f"ab/{number:010}/0", f"{name}-session-{number}"
        metadata = {"session_id": session, "created_at": START.isoformat(), "files_touched": ["app.py"]}
        yield file(f"{folder}/metadata.json", json.dumps(metadata).encode())
        for index, chunk in enumerate(chunks(session, size // sessions)):
            yield file(f"{folder}/full.jsonl" + (f".{index:03}" if index else ""), chunk)


def make_submission(repo: Path, size: int, sessions: int) -> None:
    subprocess.run(["git", "init", "--quiet", "--initial-branch=main", repo], check=True)
    git = ["git", "-C", str(repo), "-c", "pack.compression=1"]
    with subprocess.Popen([*git, "fast-import", "--quiet", "--depth=0"], stdin=subprocess.PIPE) as importer:
        assert importer.stdin
        importer.stdin.writelines(import_stream(repo.name, size, sessions))
    subprocess.run([*git, "read-tree", "--reset", "-u", "HEAD"], check=True)


def rank(event: Path, board: Path) -> tuple[float, int]:
    """The seconds taken, and the peak of the resident memory of all its processes together."""
    command = [sys.executable, "-m", "debate", "jury", "rank", str(event), "--agent", "none", "--json"]
    began, peak = time.perf_counter(), 0
    with board.open("wb") as output:
        process = psutil.Popen([*command, "--started-at", START.isoformat()], stdout=output, cwd=board.parent)
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.05)
    if process.returncode:
        sys.exit(f"jury rank ended with status {process.returncode}.")
    return time.perf_counter() - began, peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shape", choices=SHAPES)
    parser.add_argument("--submissions", type=int)
    parser.add_argument("--megabytes", type=float, help="of transcripts in each submission")
    options = parser.parse_args()
    submissions, megabytes, sessions, target = SHAPES[options.shape]
    submissions, megabytes = options.submissions or submissions, options.megabytes or megabytes
    with tempfile.TemporaryDirectory() as folder:
        event, board = Path(folder, "event"), Path(folder, "board.json")
        for number in range(submissions):
            make_submission(event / f"team-{number:02}", int(megabytes * 1e6), sessions)
        seconds, peak = rank(event, board)
        ranked = json.loads(board.read_bytes())["submissions"] or []
    prompts = sum(entry["report"]["deterministic"]["human_prompts"] for entry in ranked)
    print(f"{len(ranked)} of {submissions} submissions ranked, {megabytes:g} MB each, {prompts:,} prompts")
    print(f"{seconds:.1f} s and {peak / 1e6:.0f} MB; the target at full size is {target}")


if __name__ == "__main__":
    main()
