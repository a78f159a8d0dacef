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
        from debate.account.ranking import read_board, read_comparison
        from debate.comparison.result import Comparison
        from debate.hackathon.board import Board

        if isinstance(result, Comparison):
            return render("comparison.md", ranking=read_comparison(result))
        assert isinstance(result, Board)
        return render("board.md", ranking=read_board(result))
