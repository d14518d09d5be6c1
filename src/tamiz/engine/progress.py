"""What the user sees while a study runs."""

from __future__ import annotations

from contextlib import contextmanager
from typing import TYPE_CHECKING

from numba.core import event
from rich import progress
from rich.console import Console

from tamiz.core.errors import printable

if TYPE_CHECKING:
    from collections.abc import Callable, Iterator


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(5, round(seconds / 5) * 5)} seconds"
    return f"{seconds / 60:.0f} minutes" if seconds < 7200 else f"{seconds / 3600:.0f} hours"


class Progress(event.Listener):
    """Messages and a progress bar, on standard error."""

    def __init__(self, *, quiet: bool) -> None:
        self._console = Console(
            stderr=True, quiet=quiet, markup=False, emoji=False, highlight=False, soft_wrap=True
        )
        self._compiling = False

    def say(self, text: str) -> None:
        self._console.print(printable(text))

    @contextmanager
    def bar(self, total: float) -> Iterator[Callable[[float], None]]:
        """Yields a function that advances the bar."""
        columns = (
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeElapsedColumn(),
            "elapsed,",
            progress.TimeRemainingColumn(),
            "left",
        )
        with progress.Progress(
            *columns, console=self._console, transient=True, refresh_per_second=2
        ) as display:
            bar = display.add_task("", total=total)
            yield lambda amount: display.advance(bar, amount)

    @contextmanager
    def announcing_compilation(self) -> Iterator[None]:
        with event.install_listener("numba:compile", self):
            yield

    def on_start(self, _: event.Event) -> None:
        if not self._compiling:
            self._compiling = True
            self.say("Compiling for this machine. It takes about half a minute, and only once.")

    def on_end(self, _: event.Event) -> None:
        """Numba requires this half of a listener too."""
