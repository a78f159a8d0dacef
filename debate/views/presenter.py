"""The presenter that shows no progress, for the Python interface and the service."""

from collections.abc import Callable

from debate.account.result import read_result
from debate.bus.run import Run
from debate.engine.presenter import Presenter
from debate.protocol.record import Record
from debate.protocol.result import Result
from debate.views.markdown import render


class QuietPresenter(Presenter):
    def __init__(self, warn: Callable[[str], None] | None = None) -> None:
        self._warn = warn

    def notice(self, text: str) -> None:
        if self._warn:
            self._warn(text)

    def run_summary(self, run: Run, result: Result) -> str:
        return render("consensus.md", result=read_result(result), task=run.request.task)

    def ranking_summary(self, result: Record) -> str:
        # Imported late, since most commands rank nothing.
        from debate.comparison.result import Comparison
        from debate.hackathon.board import Board
        from debate.views import comparison_summary
        from debate.views.hackathon import summary

        if isinstance(result, Comparison):
            return comparison_summary.summary(result)
        assert isinstance(result, Board)
        return summary.summary(result)
