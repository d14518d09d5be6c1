"""Running tasks on this machine's cores or on a Dask cluster, saving each as it ends."""

from __future__ import annotations

from concurrent.futures import BrokenExecutor
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

from joblib import Parallel, delayed, effective_n_jobs

from tamiz.core.errors import InputError
from tamiz.engine.progress import duration
from tamiz.methods.fitting import one_thread

if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence

    from tamiz.engine.progress import Progress
    from tamiz.runs.folder import RunFolder

_WORKER_DIED = "its worker process died, perhaps for lack of memory"
_WORKER_START_SECONDS = 3.0
_START_AND_END_SECONDS = 5.0


class Task(Protocol):
    """Work whose result depends on nothing but the task, and can be stored."""

    key: str

    @property
    def seconds(self) -> float:
        """A rough running time."""

    def run(self) -> Any: ...

    def failed(self, reason: str) -> Any:
        """The result to store when the task cannot be run to its end."""

    def warm_up(self, seen: set[Any]) -> None:
        """Compile what `run` needs. `seen` is shared between tasks, to avoid repeats."""


def _run(task: Task) -> tuple[str, Any]:
    # One thread each, so that sums come out the same whatever the number of workers.
    with one_thread():
        return task.key, task.run()


@dataclass
class Runner:
    """`jobs` is a number of processes (None for one per core); `cluster` a scheduler's address."""

    folder: RunFolder
    progress: Progress
    jobs: int | None = None
    cluster: str | None = None
    _workers_started: bool = False

    def run(self, tasks: Sequence[Task]) -> None:
        """Afterwards the folder has a result for each task's key."""
        waiting = [task for task in tasks if not self.folder.has_result(task.key)]
        if len(waiting) < len(tasks):
            self.progress.say(f"Resuming: {len(tasks) - len(waiting)} of {len(tasks)} tasks done.")
        if not waiting:
            return
        # Longest first, so that no core is left with a long task at the end.
        pending = {task.key: task for task in sorted(waiting, key=lambda task: -task.seconds)}
        total = sum(task.seconds for task in waiting)
        workers = effective_n_jobs(self.jobs or -1)
        if self.jobs is None and total < _WORKER_START_SECONDS:
            workers = 1
        if self.cluster:
            results = self._on_cluster(pending)
        else:
            cores = "1 core" if workers == 1 else f"{workers} cores"
            estimate = duration(total / workers + _START_AND_END_SECONDS)
            self.progress.say(f"Estimated time on {cores}: about {estimate}.")
            seen: set[Any] = set()
            for task in waiting:
                task.warm_up(seen)
            results = self._on_cores(pending, workers)
        with self.progress.bar(total) as advance:
            for key, result in results:
                self.folder.save_result(key, result)
                advance(pending.pop(key).seconds)

    def map(self, function: Callable[[Any], Any], items: Sequence[Any]) -> list[Any]:
        """Lesser work that is not saved, on the worker processes if they are running."""
        workers = (self.jobs or -1) if self._workers_started and len(items) > 1 else 1
        return Parallel(workers)(delayed(function)(item) for item in items)

    def _on_cores(self, pending: dict[str, Task], workers: int) -> Iterator[tuple[str, Any]]:
        """The caller removes each key from `pending` as its result arrives."""
        self._workers_started = workers > 1
        parallel = Parallel(workers, return_as="generator_unordered", batch_size=1)
        while pending:
            try:
                yield from parallel(delayed(_run)(task) for task in list(pending.values()))
            except BrokenExecutor:
                self.progress.say("A worker process died. Its work is being done again.")
                # The culprit is among the first unfinished tasks: give each a worker to itself.
                for task in list(pending.values())[: 2 * workers]:
                    try:
                        yield Parallel(workers)([delayed(_run)(task)])[0]
                    except BrokenExecutor:
                        yield task.key, task.failed(_WORKER_DIED)

    def _on_cluster(self, pending: dict[str, Task]) -> Iterator[tuple[str, Any]]:
        try:
            from distributed import Client, KilledWorker, as_completed
        except ImportError:
            raise InputError("--cluster needs Dask. Install Tamiz's `cluster` extra.") from None
        try:
            client = Client(self.cluster, timeout=10, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(
                f"No Dask scheduler answers at {self.cluster} ({error}). Check --cluster."
            ) from error
        with client:
            self.progress.say(f"Running on the cluster at {self.cluster}.")
            futures = {client.submit(_run, task, pure=False): task for task in pending.values()}
            for future in as_completed(list(futures), loop=client.loop):
                task = futures.pop(future)
                try:
                    yield future.result()
                except KilledWorker:
                    yield task.key, task.failed(_WORKER_DIED)
                future.release()
