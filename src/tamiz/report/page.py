"""report.html and its figures, from a study's findings."""

import math
from collections.abc import Callable
from importlib import import_module
from os import PathLike
from pathlib import Path
from types import ModuleType
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from tamiz.core.process import Map
from tamiz.core.wording import counted, some
from tamiz.evaluation.metrics import ERRORS
from tamiz.report.drawing import Request, draw
from tamiz.report.sentences import common
from tamiz.runs.folder import Document, RunFolder
from tamiz.runs.run import Run
from tamiz.tables.examples import TABLES


def render(run: Run | str | PathLike[str]) -> Path:
    """Write a run's report.html and figures again, from its stored results alone.

    Parameters
    ----------
    run : Run, or the path of a run folder

    Returns
    -------
    Path
        The report.

    Examples
    --------
    >>> import tamiz
    >>> run = tamiz.noise("example:sine", method="knn", splits=1, quiet=True)
    >>> run.report.unlink()
    >>> tamiz.render(run).is_file()
    True
    """
    run = run if isinstance(run, Run) else Run(run)
    folder, record, findings = RunFolder(run.path), run.settings, run.findings
    with folder.locked(), folder.reading("results to draw"):
        write_report(folder, record, findings)
    return run.report


def write_report(folder: RunFolder, record: Document, findings: Any, map_: Map = map) -> None:
    """`record` is study.toml. `map_` may spread the drawing of the charts over several cores."""
    study = record["study"]
    values = {"record": record, "findings": findings, "words": _sentences(study)}
    page, figures = fill(f"{study}.html", values, map_)
    for file, svg in figures.items():
        folder.write(f"figures/{file}.svg", svg)
    folder.write("report.html", page)


def fill(template: str, values: dict[str, object], map_: Map = map) -> tuple[str, dict[str, str]]:
    """A page, and its figures by name.

    The template is filled twice: to learn which charts it wants, then with them drawn.
    """
    requests: dict[str, Request] = {}
    figures: dict[str, str] = {}

    def chart(file: str, function: str, **data: object) -> Markup:
        requests[file] = Request(file, function, data)
        return Markup(figures.get(file, ""))

    environment = Environment(
        loader=PackageLoader("tamiz.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        f.__name__: f for f in (common.number, common.signed, common.span, some, counted)
    }
    environment.tests["nan"] = math.isnan
    environment.globals |= {
        "chart": chart,
        "say": common,
        "ERRORS": ERRORS,
        "EXAMPLE_TABLES": TABLES,
    }
    environment.globals |= values
    page = environment.get_template(template)
    page.render()
    figures |= zip(requests, map_(draw, list(requests.values())), strict=True)
    return page.render(), figures


def in_words(summary: Document, findings: Any) -> Document:
    """The summary, with the sentences that it repeats for programs. No report reads them."""
    words = _sentences(summary["study"])
    quoted: Callable[[object], Document] = getattr(words, "for_summary", lambda _: {})
    entries = zip(summary["datasets"], findings.datasets, strict=True)
    datasets = [written | quoted(entry) for written, entry in entries]
    return summary | {"datasets": datasets, "conclusions": words.conclusions(findings)}


def _sentences(study: str) -> ModuleType:
    return import_module(f"tamiz.report.sentences.{study}")
