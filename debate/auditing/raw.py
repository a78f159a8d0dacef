"""The exact prompts and replies behind positions."""

from debate.bus import files
from debate.bus.run import Run
from debate.protocol.call import Call
from debate.protocol.errors import InputError


class Exchange(Call):
    round: int
    seat: int


def exchanges(run: Run, seat: int | None, round: int | None) -> list[Exchange]:
    paths = sorted(
        run.folder.glob(f"calls/{'?' if round is None else round}.{'?' if seat is None else seat}.*.json")
    )
    if not paths:
        raise InputError(f"{run.name} has no call for that judge and round.")
    return [
        Exchange(**dict(files.load(path, Call)), round=int(path.name[0]), seat=int(path.name[2]))
        for path in paths
    ]
