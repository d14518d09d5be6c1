"""What every study does around its own work: record it, claim a folder, and write the run."""

from __future__ import annotations

import atexit
import hashlib
import json
import shutil
import tempfile
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import pandas as pd

from tamiz.core.errors import InputError
from tamiz.engine.progress import Progress
from tamiz.engine.runner import Runner
from tamiz.report.page import write_report
from tamiz.report.sentences import summary_lines
from tamiz.runs.folder import RunFolder, file_name, plain
from tamiz.seismic.catalogs.examples import EXAMPLES, catalog_path
from tamiz.studies.run import FORMAT, Run
from tamiz.tables.files import naming, opened
from tamiz.tables.writing import to_csv

if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from tamiz.studies.settings import Settings

IN_MEMORY = "<data frame>"
_LIBRARIES = ("tamiz", "numpy", "numba", "scipy", "scikit-learn", "pandas")


@dataclass(frozen=True)
class Source:
    """A file, a bundled example or a data frame, and the name that it goes by."""

    name: str
    data: Any

    @property
    def is_file(self) -> bool:
        return isinstance(self.data, str | PathLike)

    @property
    def location(self) -> str:
        if not self.is_file:
            return IN_MEMORY
        return (
            str(self.data)
            if str(self.data) in EXAMPLES
            else str(Path(self.data).expanduser().resolve())
        )

    @property
    def checksum(self) -> str:
        if not self.is_file:
            frame = self.data if isinstance(self.data, pd.DataFrame) else self.data.to_pandas()
            rows = pd.util.hash_pandas_object(frame, index=False).to_numpy().tobytes()
            return hashlib.sha256(repr(list(frame.dtypes.items())).encode() + rows).hexdigest()
        with naming(self.data), opened(catalog_path(self.data)) as file:
            return hashlib.file_digest(file, "sha256").hexdigest()


def sources_of(items: Sequence[Any]) -> list[Source]:
    """Each item is a path, a frame, a list of those, or a mapping from names to them."""
    named: list[tuple[str, Any]] = []
    for item in items:
        if isinstance(item, Mapping):
            named += [(str(name), data) for name, data in item.items()]
        else:
            named += [(_name(d), d) for d in (item if isinstance(item, list | tuple) else [item])]
    if not named:
        raise InputError("There is no data. Give at least one file or data frame.")
    seen: Counter[str] = Counter()
    sources = []
    for name, data in named:
        if not (isinstance(data, str | PathLike | pd.DataFrame) or hasattr(data, "to_pandas")):
            raise InputError(f"Expected a path or a data frame, not {type(data).__name__}.")
        seen[name] += 1
        sources.append(Source(name if seen[name] == 1 else f"{name} ({seen[name]})", data))
    return sources


def take_test(options: dict[str, Any], sources: Sequence[Source]) -> list[Source]:
    """The `test` option as no source or one. In `options` it becomes that source's location."""
    if options.get("test") is None:
        return []
    tests = sources_of([options["test"]])
    if len(sources) > 1 or len(tests) > 1:
        raise InputError("--test goes with one table. Run each pair of files separately.")
    options["test"] = tests[0].location
    return tests


def _name(data: Any) -> str:
    if not isinstance(data, str | PathLike):
        return "table"
    return Path(Path(data).name.removesuffix(".gz")).stem


@dataclass
class Findings:
    """What a study hands back to be written.

    `summary` holds `cells`, `datasets` and whatever else belongs in summary.json. A study may
    word its own `conclusions`, the lines for the terminal. `details` holds the figures behind the
    report's tables and charts.
    """

    summary: dict[str, Any]
    details: dict[str, Any]
    results: pd.DataFrame


class Plan(Protocol):
    """A study whose input has been read and checked."""

    def carry_out(self, runner: Runner) -> Findings: ...


@dataclass(frozen=True)
class Execution:
    """Where and how a study runs. None of this changes its results.

    With `out_under` and no `out`, the run gets a folder there that is named after the study.
    """

    out: str | PathLike[str] | None = None
    jobs: int | None = None
    cluster: str | None = None
    quiet: bool = False
    out_under: Path | None = field(default=None, repr=False)

    @classmethod
    def taken_from(cls, options: dict[str, Any]) -> Execution:
        """Removes its own keys from `options`."""
        execution = cls(**{key: options.pop(key) for key in cls.__annotations__ if key in options})
        if execution.jobs is not None and execution.jobs < 1 and execution.jobs != -1:
            raise InputError(f"--jobs must be 1 or more, not {execution.jobs}.")
        return execution

    def folder(self, name: str) -> RunFolder:
        if self.out is not None:
            return RunFolder(Path(self.out).expanduser())
        if self.out_under is not None:
            return RunFolder(self.out_under / name)
        scratch = tempfile.mkdtemp(prefix="tamiz-")
        atexit.register(shutil.rmtree, scratch, ignore_errors=True)
        return RunFolder(Path(scratch))


def conduct(
    study: str,
    settings: Settings,
    sources: Sequence[Source],
    execution: Execution,
    plan: Callable[[Progress], Plan],
    *,
    also_read: Sequence[Source] = (),
) -> Run:
    """Run a study, or go on with it if its folder holds an unfinished one.

    Planning comes before the folder is made, so that unusable input leaves nothing behind.
    """
    record = _record(study, settings, sources, also_read)
    label = file_name(0, sources[0].name)[2:]
    folder = execution.folder(f"tamiz-{study}{label}-{record['provenance']['fingerprint'][:6]}")
    folder.check(record)
    progress = Progress(quiet=execution.quiet)
    if folder.finished:
        progress.say(f"{folder.path} already holds this study, finished.")
        return Run(folder.path)
    with progress.announcing_compilation():
        planned = plan(progress)
        with folder.claimed(record):
            runner = Runner(folder, progress, execution.jobs, execution.cluster)
            _write(study, record, planned.carry_out(runner), runner)
    return Run(folder.path)


def _record(
    study: str, settings: Settings, sources: Sequence[Source], also_read: Sequence[Source]
) -> dict[str, Any]:
    chosen = settings.model_dump(mode="json", exclude_none=True)
    inputs = [{"name": s.name, "sha256": s.checksum} for s in (*sources, *also_read)]
    # Files are known by their contents, so a run still resumes after its folders have moved.
    identity = [study, {key: value for key, value in chosen.items() if key != "test"}, inputs]
    provenance = {
        "fingerprint": hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest(),
        "inputs": inputs,
        "versions": {library: version(library) for library in _LIBRARIES},
    }
    data = [source.location for source in sources]
    return {"study": study, "data": data, **chosen, "provenance": provenance}


def _write(study: str, record: dict[str, Any], findings: Findings, runner: Runner) -> None:
    folder = runner.folder
    summary = plain({"format": FORMAT, "study": study, **findings.summary})
    if "conclusions" not in summary:
        summary["conclusions"] = summary_lines(summary)
    details = plain(findings.details)
    for table in details.get("tables", ()):
        for repair, count in table["repairs"].items():
            runner.progress.say(f"{table['name']}: {repair} ({count:,}).")
    folder.write("results.csv", to_csv(findings.results))
    folder.write_json("details.json", details)
    write_report(record, summary, details, runner)
    folder.finish(summary)
