"""A forecast's one-page bulletin."""

from tamiz import __version__
from tamiz.report.page import fill
from tamiz.report.sentences import forecast as words
lazy from tamiz.runs.forecast import Forecasts

MARK = "tamiz-forecast-bulletin"
"""In every bulletin, so that a later forecast knows that it may replace the files beside it."""


def bulletin(forecasts: Forecasts, catalogs: list[str], credits: list[str], seed: int) -> str:
    """One offline HTML page. `catalogs` are the names of the input."""
    values = {"forecasts": forecasts, "words": words, "mark": MARK, "version": __version__}
    return fill("forecast.html", values | {"catalogs": catalogs, "credits": credits, "seed": seed})[
        0
    ]
