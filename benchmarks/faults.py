"""The seeded fault run at full size: `python -m benchmarks.faults [--celery] [--poll]`."""

import sys
import tempfile
import time
from pathlib import Path

import click

from tests.chaos import Storm


@click.command()
@click.option("--debates", default=200)
@click.option("--kills", default=12)
@click.option("--seed", default=1)
@click.option("--celery", is_flag=True, help="Two real workers and Redis.")
@click.option("--poll", is_flag=True, help="No file events.")
def main(**weather):
    started = time.monotonic()
    with tempfile.TemporaryDirectory() as folder:
        tally = Storm(Path(folder), **weather).run()
    print(dict(tally), f"in {time.monotonic() - started:.0f} s")
    sys.exit(any(tally[fault] for fault in ("differing", "unverified", "paid_again")))


if __name__ == "__main__":
    main()
