"""Running tasks on this machine's cores or on a Dask cluster, saving each as it ends."""

from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any, Protocol

from joblib import delayed, effective_n_jobs

from tamiz.core.errors import InputError
from tamiz.engine.events import Advance, Estimate
from tamiz.engine.workers import pool
from tamiz.methods.fitting import one_thread
lazy from tamiz.engine.events import Progress

_WORKER_DIED = "its worker process died, perhaps for lack of memory"
_WORKER_START_SECONDS = 3.0
_START_AND_END_SECONDS = 5.0


class Task:
    """Work whose result depends on nothing but the task, and can be stored under its `key`."""

    key: str

    @property
    def seconds(self) -> float:
        """A rough running time."""
        raise NotImplementedError

    def run(self) -> Any:
        raise NotImplementedError

    def failed(self, reason: str) -> Any:
        """The result to use when the task cannot be run to its end."""
        raise NotImplementedError

    def is_final(self, result: Any) -> bool:
        """Whether a resumed study would get the same result. If not, it is not saved."""
        return True

    def warm_up(self, seen: set[object]) -> None:
        """Compile what `run` needs. `seen` is shared between tasks, to avoid repeats."""


class Checkpoints(Protocol):
    """Where tasks' results are kept until the study ends."""

    def has_result(self, key: str) -> bool: ...

    def save_result(self, key: str, result: Any) -> None: ...

    def result(self, key: str) -> Any: ...


Finished = tuple[str, Any, bool]
"""A task's key, its result, and whether that is worth saving."""


def _run(task: Task) -> Finished:
    result = _on_one_thread(task.run)
    return task.key, result, task.is_final(result)


def _on_one_thread(function: Callable[..., Any], *arguments: Any) -> Any:
    """Sums then come out the same whatever the number of workers."""
    with one_thread():
        return function(*arguments)


@dataclass
class Runner:
    """`jobs` is a number of processes (None for one per core); `cluster` a scheduler's address."""

    checkpoints: Checkpoints
    progress: Progress
    jobs: int | None = None
    cluster: str | None = None
    _workers_started: bool = False
    _spent: float = 0.0
    _unsaved: dict[str, Any] = field(default_factory=dict)

    def run(
        self,
        tasks: Sequence[Task],
        later_seconds: float = 0.0,
        on_result: Callable[[str, Any], None] | None = None,
    ) -> None:
        """Afterwards `result` has an answer for each task's key.

        `later_seconds` is the rough time of work that will follow, which the estimate includes.
        `on_result` gets each key with its result as it was before it was saved.
        """
        waiting = [task for task in tasks if not self.checkpoints.has_result(task.key)]
        if len(waiting) < len(tasks):
            self.progress.say(f"Resuming: {len(tasks) - len(waiting)} of {len(tasks)} tasks done.")
        if not waiting:
            return
        # Longest first, so that no core is left with a long task at the end.
        pending = {task.key: task for task in sorted(waiting, key=lambda task: -task.seconds)}
        total = self._spent + sum(task.seconds for task in waiting) + later_seconds
        results = self._on_cluster(pending) if self.cluster else self._on_cores(pending, total)
        with closing(results):
            for key, result, is_final in results:
                if on_result:
                    on_result(key, result)
                if is_final:
                    self.checkpoints.save_result(key, result)
                else:
                    self._unsaved[key] = result
                self._spent += pending.pop(key).seconds
                share = (
                    min(self._spent / total, 1.0) if (pending or later_seconds) and total else 1.0
                )
                self.progress.emit(Advance(len(tasks) - len(pending), len(tasks), share))
        self._spent *= bool(later_seconds)

    def result(self, key: str) -> Any:
        return self._unsaved[key] if key in self._unsaved else self.checkpoints.result(key)

    def map(self, function: Callable[[Any], Any], items: Iterable[Any]) -> Generator[Any]:
        """Lesser work that is not saved. If the workers are running, they begin it at once."""
        items = list(items)
        if not (self._workers_started and items[1:]):
            return (function(item) for item in items)
        calls = [delayed(_on_one_thread)(function, item) for item in items]
        return pool(self.jobs or -1, return_as="generator", pre_dispatch="all")(calls)

    def _on_cores(self, pending: dict[str, Task], seconds: float) -> Generator[Finished]:
        """The caller removes each key from `pending` as its result arrives."""
        workers = effective_n_jobs(self.jobs or -1)
        if self.jobs is None and seconds < _WORKER_START_SECONDS and not self._workers_started:
            workers = 1
        if not self._spent:
            self.progress.emit(Estimate(seconds / workers + _START_AND_END_SECONDS, workers))
        seen: set[object] = set()
        for task in pending.values():
            task.warm_up(seen)
        self._workers_started = workers > 1
        parallel = pool(workers, return_as="generator_unordered", batch_size=1)
        while pending:
            try:
                yield from parallel(delayed(_run)(task) for task in list(pending.values()))
            except BrokenExecutor:
                self.progress.say("A worker process died. Its work is being done again.")
                # The culprit is among the first unfinished tasks: give each a worker to itself.
                for task in list(pending.values())[: 2 * workers]:
                    try:
                        yield pool(workers)([delayed(_run)(task)])[0]
                    except BrokenExecutor:
                        yield task.key, task.failed(_WORKER_DIED), False

    def _on_cluster(self, pending: dict[str, Task]) -> Generator[Finished]:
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
                    yield task.key, task.failed(_WORKER_DIED), False
                future.release()
