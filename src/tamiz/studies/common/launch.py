"""What every study does around its own work: record it, claim a folder, and write the run."""

import atexit
import hashlib
import json
import shutil
import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Protocol

lazy import pandas as pd

from tamiz import __version__
from tamiz.engine.events import Progress
from tamiz.engine.runner import Runner
from tamiz.engine.terminal import terminal
from tamiz.methods.fitting import one_thread
from tamiz.report.page import in_words, write_report
from tamiz.runs.folder import FORMAT, RunFolder, file_name
from tamiz.runs.results.documents import from_documents, plain, to_documents
from tamiz.runs.run import Run
from tamiz.studies.common.sources import Source
from tamiz.tables.writing import to_csv
lazy from tamiz.runs.folder import Document
lazy from tamiz.runs.results.common import StudyFindings
lazy from tamiz.studies.common.settings import Execution, Settings

_LIBRARIES = ("numpy", "numba", "scipy", "scikit-learn", "lightgbm", "pandas")


@dataclass(frozen=True)
class Output:
    """What a study hands back to be written. `tables` are further CSV files, by name."""

    findings: StudyFindings
    results: pd.DataFrame
    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)


class Plan(Protocol):
    """A study whose input has been read and checked."""

    def carry_out(self, runner: Runner, folder: RunFolder) -> Output:
        """Run the tasks, and write each data set's predictions and models to the folder."""


def launch(
    study: str,
    settings: Settings,
    execution: Execution,
    sources: Sequence[Source],
    plan: Callable[[Progress], Plan],
    tests: Sequence[Source] = (),
) -> Run:
    """Run a study, or go on with it if its folder holds an unfinished one.

    Planning comes before the folder is made, so that unusable input leaves nothing behind.
    """
    record = _record(study, settings, sources, tests)
    defaults = plain({name: option.default for name, option in settings.declared().items()})
    label = file_name(0, sources[0].name)[2:]
    folder = _folder(execution, f"tamiz-{study}{label}-{record['provenance']['fingerprint'][:6]}")
    folder.check(record, defaults)
    with nullcontext() if execution.quiet else terminal() as shown:
        progress = Progress(
            [each for each in (shown, execution.progress) if each], execution.cancel
        )
        if folder.finished:
            progress.say(f"{folder.path} already holds this study, finished.")
            return Run(folder.path)
        planned = plan(progress)
        with folder.claimed(record, defaults), one_thread():
            runner = Runner(folder, progress, execution.jobs, execution.cluster)
            _write(record, planned.carry_out(runner, folder), runner, folder)
    return Run(folder.path)


def _folder(execution: Execution, name: str) -> RunFolder:
    if execution.out is not None:
        return RunFolder(execution.out.expanduser())
    if execution.out_under is not None:
        return RunFolder(execution.out_under / name)
    scratch = tempfile.mkdtemp(prefix="tamiz-")
    atexit.register(shutil.rmtree, scratch, ignore_errors=True)
    return RunFolder(Path(scratch))


def _record(
    study: str, settings: Settings, sources: Sequence[Source], tests: Sequence[Source]
) -> Document:
    """The contents of study.toml."""
    chosen = {name: getattr(settings, name) for name in settings.declared() if name != "test"}
    chosen["reading"] = {key: value for key, value in settings.reading.items() if value is not None}
    chosen = plain({name: value for name, value in chosen.items() if value is not None})
    files = [Source(Path(path).name, path) for path in settings.files]
    inputs = [{"name": s.name, "sha256": s.checksum} for s in (*sources, *tests, *files)]
    identity = json.dumps([FORMAT, study, chosen, inputs], sort_keys=True)
    provenance = {
        "fingerprint": hashlib.sha256(identity.encode()).hexdigest(),
        "inputs": inputs,
        "versions": {"tamiz": __version__} | {name: version(name) for name in _LIBRARIES},
    }
    chosen |= {"test": tests[0].location} if tests else {}
    data = [source.location for source in sources]
    return {"study": study, "data": data, **chosen, "provenance": provenance}


def _write(record: Document, output: Output, runner: Runner, folder: RunFolder) -> None:
    summary, details = to_documents(output.findings)
    summary = {"format": FORMAT, "study": record["study"], **summary}
    for name, table in {"results.csv": output.results, **output.tables}.items():
        folder.write(name, to_csv(table))
    folder.write_json("details.json", details)
    # The report is drawn from what was stored, exactly as `tamiz report` would draw it.
    findings = from_documents(summary, details)
    write_report(folder, record, findings, runner.map)
    folder.finish(in_words(summary, findings))
