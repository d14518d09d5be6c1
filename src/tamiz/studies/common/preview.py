"""What a study would do, found by starting it and stopping it before its first task."""

import tempfile
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tamiz.engine.events import Cancelled, Estimate, Event, Planned
from tamiz.studies import study_call
from tamiz.studies.common.settings import Execution
lazy from tamiz.studies.common.settings import Settings


@dataclass(frozen=True)
class Preview:
    """A study's data sets, its rough running time, and the name that its run folder would get."""

    datasets: list[Planned]
    estimate: Estimate | None
    folder_name: str


def preview(
    study: str, data: Sequence[object], settings: Settings, jobs: int | None = None
) -> Preview:
    """Read, check and split the data exactly as the study would, and leave nothing behind.

    Parameters
    ----------
    study : str
        One of `tamiz.studies.STUDIES`.
    data : list of paths or data frames
    settings : the study's own `Settings`
    jobs : int, optional
        The worker processes that the time is estimated for.

    Examples
    --------
    >>> from tamiz.studies.noise.settings import NoiseSettings
    >>> planned, = preview("noise", ["example:sine"], NoiseSettings()).datasets
    >>> planned.target, planned.n_training, planned.n_test
    ('y', 400, 400)
    """
    heard: list[Event] = []
    stop = threading.Event()

    def listen(event: Event) -> None:
        heard.append(event)
        if isinstance(event, Estimate):
            stop.set()

    with tempfile.TemporaryDirectory(prefix="tamiz-") as name:
        scratch = Path(name)
        run = Execution(out_under=scratch, jobs=jobs, quiet=True, progress=listen, cancel=stop)
        with suppress(Cancelled):
            study_call(study)(*data, settings=settings, execution=run)
        (folder,) = scratch.iterdir()
    return Preview(
        [event for event in heard if isinstance(event, Planned)],
        next((event for event in heard if isinstance(event, Estimate)), None),
        folder.name,
    )
