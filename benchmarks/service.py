"""Speed and cost against a loopback server that takes one second a call. Run with `make bench`."""

import compileall
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import psutil

import debate
from benchmarks.cache import cost_share
from tests.conftest import COMMAND
from tests.processes import start, wait_until
from tests.provider import Provider
from tests.scripts import MODELS, SOURCE, SPEC, cite, reply

CALL_SECONDS = 1
REPEATS = 3
JOBS = ["--jobs", "50", "--max-cost", "1000"]


def agreeing(request):
    time.sleep(CALL_SECONDS)
    return reply(cite() | {"path": re.search(r'path="(.*?)"', request.text)[1]}, security=4, clarity=4)


def timed(*command):
    started = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - started


def median(measure):
    return statistics.median(measure() for _ in range(REPEATS))


class Bench:
    def __init__(self, provider):
        self.provider = provider
        self.panel = ["--model", MODELS["openai"], "--api-base", provider.url, *JOBS]
        self.made = 0

    def subjects(self, number):
        """Files that were never judged, so that nothing is reused."""
        paths = [f"f{self.made + at}.ts" for at in range(number)]
        for path in paths:
            Path(path).write_text(f"{SOURCE}// {path}\n")
        self.made += number
        return [*paths, "--each", "--spec", "spec.yaml", "--json"]

    @contextmanager
    def service(self):
        log = Path(f"service-{self.made}.log")
        with start(log, "serve", *self.panel) as process:
            wait_until(lambda: "Watching" in log.read_text())
            yield psutil.Process(process.running.pid)

    def submitted(self, number):
        return timed(*COMMAND, "submit", *self.subjects(number), "--wait")

    def cold(self, number):
        return timed(*COMMAND, "evaluate", *self.subjects(number), *self.panel)

    def again(self):
        command = [*COMMAND, "evaluate", *self.subjects(1), *self.panel]
        timed(*command)
        return median(lambda: timed(*command))

    def between_rounds(self):
        """From the moment a round's last report is on disk to the next round's first call."""
        gaps, seen = [], set()

        def arguing(request):
            path, now = re.search(r'path="(.*?)"', request.text)[1], time.time()
            if request.round and (path, request.round) not in seen:
                seen.add((path, request.round))
                gaps.append(
                    now - max(p.stat().st_mtime for p in Path(".specs/reports").glob(f"{path[:-3]}-*.?.md"))
                )
            # Real judges do not finish in the same millisecond.
            time.sleep(0.1 + 0.05 * request.seat)
            return reply(
                cite((5, 3, 4, 6)[request.round]) | {"path": path},
                security=(1, 4, 5)[request.seat - 1],
                clarity=4,
            )

        self.provider.script = arguing
        for _ in range(5):
            self.submitted(1)
        self.provider.script = agreeing
        return statistics.median(gaps)


def litellm_alone(provider):
    """The same 300 calls with nothing of ours around them."""
    program = f"""
import time
from concurrent.futures import ThreadPoolExecutor
from debate.models.gateway import litellm
body = {provider.requests[-1].body!r}
def call(_):
    litellm().completion(**body | dict(model={MODELS["openai"]!r}, api_base={provider.url!r}, api_key="none"))
call(0)
started = time.time()
list(ThreadPoolExecutor(50).map(call, range(300)))
print(time.time() - started)
"""
    return float(subprocess.check_output([sys.executable, "-W", "ignore", "-c", program]))


def peak_megabytes(process):
    return int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) / 1024


def main():
    # As an installer does. Under PYTHONDONTWRITEBYTECODE, each command would otherwise compile it anew.
    compileall.compile_dir(Path(debate.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as folder, Provider() as provider:
        os.chdir(folder)
        Path("spec.yaml").write_text(SPEC)
        provider.script, bench = agreeing, Bench(provider)
        load = "import time, debate.models.gateway as g; t = time.time(); g.litellm(); print(time.time() - t)"
        importing = median(lambda: float(subprocess.check_output([sys.executable, "-c", load])))
        print(f"litellm's import: {importing:.2f} s")
        print(f"One file, cold: {median(lambda: bench.cold(1)):.2f} s (target {importing + 2:.2f})")
        print(f"100 files, cold: {median(lambda: bench.cold(100)):.2f} s (target {importing + 8:.2f})")
        print(f"Finished run, asked again: {bench.again():.2f} s (target 0.7)")
        print(f"300 calls through litellm alone: {litellm_alone(provider):.2f} s")
        with bench.service() as process:
            print(f"One file, the service's first: {bench.submitted(1):.2f} s")
            print(f"One file, submitted: {median(lambda: bench.submitted(1)):.2f} s (target 1.6)")
            hundred = median(lambda: bench.submitted(100))
            print(f"100 files, submitted: {hundred:.2f} s (target 7.5)")
            print(f"Last report to next call: {1000 * bench.between_rounds():.0f} ms (target 50)")
            thousand = bench.submitted(1000)
            print(f"1,000 files: {thousand:.1f} s, {thousand / hundred:.1f} times 100 (target 11)")
            print(f"The service's peak memory: {peak_megabytes(process):.0f} MB (target 600)")
        listed = len(json.loads(subprocess.check_output([*COMMAND, "audit", "--json"])))
        print(
            f"Listing {listed:,} runs: {median(lambda: timed(*COMMAND, 'audit')):.2f} s (target 1 for 1,000)"
        )
        for name, routes in {
            "Claude": ["anthropic"],
            "GPT": ["openai"],
            "three providers": ["anthropic", "openai", "gemini"],
        }.items():
            print(f"Input cost, {name}: {cost_share(provider, routes):.0%} of full price (target 33%)")


if __name__ == "__main__":
    main()
