"""A page laid over the dashboard."""

from rich.console import Group
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Static

from debate.views.hackathon.pages import Page


class Reader(VerticalScroll):
    BINDINGS = [Binding("j", "scroll_down", show=False), Binding("k", "scroll_up", show=False)]


class Overlay(ModalScreen[None]):
    AUTO_FOCUS = "Reader"
    BINDINGS = [Binding("escape,enter,q,n,question_mark", "dismiss")]

    def __init__(self, heading: str, page: Page) -> None:
        super().__init__()
        self.heading, self.page = heading, page

    def compose(self) -> ComposeResult:
        with Reader() as reader:
            reader.border_title, reader.border_subtitle = self.heading, "esc closes"
            yield Static(Group(*self.page))
