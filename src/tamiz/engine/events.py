"""What a study tells its listeners as it runs, and how it is told to stop."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable


@dataclass(frozen=True)
class Message:
    """A sentence about the input or the work."""

    text: str


@dataclass(frozen=True, kw_only=True)
class Planned:
    """A data set that is about to be studied. The counts are its first split's.

    Attributes
    ----------
    split : how the test rows are set aside, in words.
    notices : how the data are used.
    unit : what the counts are of.
    classes : the target's labels, if it has classes.
    n_inputs, n_cells : for a study that sweeps cells.
    """

    name: str
    target: str
    n_training: int
    n_test: int
    split: str
    notices: list[str]
    unit: str = "row"
    classes: list[str] | None = None
    n_inputs: int | None = None
    n_cells: int | None = None


@dataclass(frozen=True)
class Estimate:
    """The rough running time of the work that is about to start, on this many cores."""

    seconds: float
    cores: int


@dataclass(frozen=True)
class Advance:
    """`done` of `total` tasks are saved. They are `share`, from 0 to 1, of the estimated time."""

    done: int
    total: int
    share: float


Event = Message | Planned | Estimate | Advance
Listener = Callable[[Event], object]


@runtime_checkable
class Signal(Protocol):
    """Such as a `threading.Event`."""

    def is_set(self) -> bool: ...


class Cancelled(Exception):
    """The study was asked to stop. Its finished work is kept, and the same call resumes it."""


@dataclass(frozen=True)
class Progress:
    """Passes each event to the listeners, then stops the study if `cancel` has been set."""

    listeners: Sequence[Listener] = ()
    cancel: Signal | None = None

    def emit(self, event: Event) -> None:
        for listener in self.listeners:
            listener(event)
        if self.cancel is not None and self.cancel.is_set():
            raise Cancelled("The study was cancelled. Run it again with the same `out` to go on.")

    def say(self, text: str) -> None:
        self.emit(Message(text))


def duration(seconds: float) -> str:
    """A rough time in words."""
    if seconds < 90:
        return f"{max(5, round(seconds / 5) * 5)} seconds"
    return f"{seconds / 60:.0f} minutes" if seconds < 7200 else f"{seconds / 3600:.0f} hours"
