"""report.html and its figures, from a study's summary and details."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from tamiz.evaluation.metrics import ERRORS
from tamiz.report import sentences
from tamiz.report.drawing import Request, draw

if TYPE_CHECKING:
    from tamiz.engine.runner import Runner


def write_report(
    record: dict[str, Any], summary: dict[str, Any], details: dict[str, Any], runner: Runner
) -> None:
    """Fill the study's template twice: to learn which charts it wants, then with them drawn."""
    requests: dict[str, Request] = {}
    figures: dict[str, str] = {}

    def chart(file: str, function: str, **data: Any) -> Markup:
        requests[file] = Request(file, function, data)
        return Markup(figures.get(file, ""))

    def drawing(file: str, svg: str) -> Markup:
        figures[file] = svg
        return Markup(svg)

    environment = Environment(
        loader=PackageLoader("tamiz.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "number": sentences.number,
        "signed": sentences.signed,
        "span": sentences.span,
    }
    environment.globals |= {"chart": chart, "drawing": drawing, "say": sentences, "ERRORS": ERRORS}
    environment.globals |= {"record": record, "summary": summary, "details": details}
    template = environment.get_template(f"{summary['study']}.html")
    template.render()
    figures |= zip(requests, runner.map(draw, list(requests.values())), strict=True)
    for file, svg in figures.items():
        runner.folder.write(f"figures/{file}.svg", svg)
    runner.folder.write("report.html", template.render())
