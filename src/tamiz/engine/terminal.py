"""The listener that shows a study's progress on standard error."""

from collections.abc import Iterator
from contextlib import contextmanager

from numba.core import event as numba_event
from rich import progress
from rich.console import Console

from tamiz.core.errors import printable
from tamiz.engine.events import Advance, Estimate, Event, Message, duration


class _Terminal(numba_event.Listener):
    def __init__(self) -> None:
        console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)
        columns = (
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeElapsedColumn(),
            "elapsed,",
            progress.TimeRemainingColumn(),
            "left",
        )
        self._display = progress.Progress(
            *columns, console=console, transient=True, refresh_per_second=2
        )
        self._bar = self._display.add_task("", total=1)
        self._compiling = False

    def __call__(self, event: Event) -> None:
        match event:
            case Message(text):
                self._display.console.print(printable(text))
            case Estimate(seconds, cores):
                on = "1 core" if cores == 1 else f"{cores} cores"
                self(Message(f"Estimated time on {on}: about {duration(seconds)}."))
            case Advance(_, _, share) if share < 1:
                if not self._display.live.is_started:
                    self._display.reset(self._bar)
                    self._display.start()
                self._display.update(self._bar, completed=share)
            case _:
                self.hide_bar()

    def hide_bar(self) -> None:
        self._display.live.stop()

    def on_start(self, _: numba_event.Event) -> None:
        if not self._compiling:
            self._compiling = True
            self(
                Message("Compiling for this machine. It takes about half a minute, and only once.")
            )

    def on_end(self, _: numba_event.Event) -> None:
        """Numba requires this half of a listener too."""


@contextmanager
def terminal() -> Iterator[_Terminal]:
    """A listener that prints messages and a bar, and says when Numba starts to compile."""
    listener = _Terminal()
    try:
        with numba_event.install_listener("numba:compile", listener):
            yield listener
    finally:
        listener.hide_bar()
