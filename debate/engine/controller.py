"""The round controller. All state is on disk, so resuming a debate is just driving it again."""

from collections.abc import Callable, Sequence

from debate.bus import publication
from debate.bus.run import Run
from debate.engine.consensus import consensus_report
from debate.engine.presenter import Progress
from debate.engine.workers import Workbench
from debate.models.pool import ModelPool
from debate.protocol.call import total_usage
from debate.protocol.errors import InputError, UnfinishedError
from debate.protocol.position import META_SEAT, Turn, seat_name
from debate.protocol.request import EXTERNAL
from debate.protocol.result import Result
from debate.protocol.v1.disputes import next_turns
from debate.protocol.v1.verdict import conclude

RESCAN_SECONDS = 0.5
META_TURN = Turn(round=0, seat=META_SEAT, items=[])

Agenda = Callable[[Run], list[Turn]]


def preparation(run: Run) -> list[Turn]:
    return [] if run.is_prepared else [META_TURN]


def whole_debate(run: Run) -> list[Turn]:
    return preparation(run) or next_turns(run.debate(), run.request.rounds)


def independent_round(run: Run) -> list[Turn]:
    return [turn for turn in whole_debate(run) if turn.round == 0]


class Controller:
    def __init__(
        self, bench: Workbench, models: ModelPool, progress: Progress, wait_for_people: bool
    ) -> None:
        self._bench = bench
        self._models = models
        self._progress = progress
        self._wait_for_people = wait_for_people

    def prepare(self, run: Run) -> None:
        with run.lock("controller"):
            if problems := self._drive(run, preparation):
                raise UnfinishedError(" ".join(problems))

    def conclude(self, run: Run, agenda: Agenda) -> Result:
        # Published under the lock, or a controller that gave up could overwrite one that then finished.
        with run.lock("controller"):
            return publish_result(run, self._drive(run, agenda))

    def _drive(self, run: Run, agenda: Agenda) -> list[str]:
        """Hand out turns until none is owed or none can be taken. Returns what stood in the way."""
        handed_out: dict[str, Turn] = {}
        with self._bench.watcher.bell(run.name) as bell:
            while not self._bench.stopping.is_set():
                bell.clear()
                owed = {turn.key: turn for turn in agenda(run)}
                for notice in run.set_aside_damage():
                    self._progress.notice(notice)
                    handed_out.clear()

                for key in sorted(handed_out.keys() - owed.keys()):
                    self._progress.turn_closed(run, handed_out[key], None)
                for key in sorted(owed.keys() - handed_out.keys()):
                    self._hand_out(run, owed[key])
                handed_out = owed
                self._bench.workers.tend(run, owed.values())

                obstacles = [(turn, why) for turn in owed.values() if (why := self._obstacle(run, turn))]
                if len(obstacles) == len(owed):
                    for turn, why in obstacles:
                        self._progress.turn_closed(run, turn, why)
                    return [f"{seat_name(turn.seat)}: {why}" for turn, why in obstacles]
                bell.wait(RESCAN_SECONDS)
        raise UnfinishedError("Stopped; run again to resume.")

    def _hand_out(self, run: Run, turn: Turn) -> None:
        run.publish_turn(turn)
        self._progress.turn_opened(run, turn)
        if run.request.model_at(turn.seat) != EXTERNAL:
            self._bench.workers.send(run, turn, self._models)

    def _obstacle(self, run: Run, turn: Turn) -> str | None:
        if run.request.model_at(turn.seat) == EXTERNAL and not self._wait_for_people:
            return f"the turn is open; answer it ({run.seat_command('brief', turn.seat)}) and run again."
        return run.failure(turn)


def current_result(run: Run, problems: Sequence[str] | None = None) -> Result:
    """Always worked out from the reports: `result.json` is written for others, and never trusted."""
    if not run.has_spec:
        raise InputError(f"{run.name} has no spec yet; run the command that began it again.")
    if problems is None:
        failures = ((turn.seat, run.failure(turn)) for turn in run.open_turns())
        problems = [f"{seat_name(seat)}: {why}" for seat, why in failures if why]
    result = conclude(
        run.request, run.snapshot, run.debate(), total_usage(run.usages()), problems, run.survey()
    )
    return result.model_copy(update={"digest": run.digest()})


def publish_result(run: Run, problems: Sequence[str] | None = None) -> Result:
    result = current_result(run, problems)
    summary = consensus_report(result, run.request.task)
    publication.publish(
        run.folder, result, run.consensus_path, summary, {run.name: run.extent(result.problems)}
    )
    return result
