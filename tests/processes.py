"""The service, workers and Redis as real processes, on loopback."""

import shutil
import signal
import socket
import subprocess
import time

import pytest

from tests.conftest import COMMAND

needs_redis = pytest.mark.skipif(not shutil.which("redis-server"), reason="redis-server is not installed")


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)


def heed_ctrl_c():
    """A shell that starts the tests in the background has them ignore it."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


class Process:
    """Can be killed and started again. Its output goes to `log`."""

    def __init__(self, command, log, folder=None):
        self.command, self.log, self.folder = list(map(str, command)), log, folder
        self.start()

    def start(self):
        with self.log.open("a") as log:
            self.running = subprocess.Popen(
                self.command, cwd=self.folder, stdout=log, stderr=log, preexec_fn=heed_ctrl_c
            )

    def kill(self):
        self.running.kill()
        self.running.wait()

    def restart(self):
        self.kill()
        self.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()


def start(log, *arguments, folder=None):
    return Process([*COMMAND, *arguments], log, folder)


def start_redis(folder):
    """It keeps nothing on disk, so a restart loses the queue."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = ["redis-server", "--bind", "127.0.0.1", "--port", port, "--save", "", "--dir", folder]
    redis = Process(command, folder / "redis.log")
    redis.url = f"redis://127.0.0.1:{port}"
    wait_until(lambda: "Ready to accept" in redis.log.read_text())
    return redis
