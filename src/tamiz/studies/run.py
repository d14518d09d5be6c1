"""A finished study, opened from its folder."""

from __future__ import annotations

import html
import json
import tomllib
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tamiz.core.errors import InputError

if TYPE_CHECKING:
    from os import PathLike

    import pandas as pd

    from tamiz.runs.models import SavedModels

FORMAT = 1


class Run:
    """A run folder. Opening one runs nothing from it. In a notebook it shows its report.

    Attributes
    ----------
    path : Path
    summary : dict
        The contents of summary.json: `cells`, and an entry for each data set in `datasets`.
    results : DataFrame
        The contents of results.csv.
    """

    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = Path(path)
        try:
            self.summary = json.loads((self.path / "summary.json").read_text(encoding="utf-8"))
            written = int(self.summary["format"])
        except (OSError, ValueError, LookupError, TypeError) as error:
            remedy = "Give the folder that a study wrote."
            if (self.path / "summary.json").is_file():
                remedy = "Get a fresh copy, or run the study with a new --out."
            elif (self.path / "study.toml").is_file():
                remedy = "Run the study's command again to finish it."
            raise InputError(
                f"{self.path} is not a finished run: no readable summary.json. {remedy}"
            ) from error
        if written > FORMAT:
            raise InputError(f"{self.path} was written by a newer Tamiz. Upgrade to open it.")

    @property
    def report(self) -> Path:
        return self.path / "report.html"

    @cached_property
    def results(self) -> pd.DataFrame:
        import pandas as pd

        text = dict.fromkeys(["dataset", "name", "parameters", "note"], str)
        return pd.read_csv(
            self.path / "results.csv", dtype=text, keep_default_na=False, na_values=""
        )

    def predictions(self, dataset: str | None = None) -> pd.DataFrame:
        """Every model's prediction for each validation and test row."""
        import pandas as pd

        return pd.read_parquet(self._file("predictions", dataset, ".parquet"))

    def models(self, dataset: str | None = None) -> SavedModels:
        from tamiz.runs import storage

        return storage.load(self._file("models", dataset, ".zip"))

    def predict(
        self, table: Any, *, dataset: str | None = None, model: str = "recommended", **reading: Any
    ) -> pd.DataFrame:
        """Predict new rows, given as a path or a frame.

        `model` is "recommended", "searched", "baseline", "readable", "global", or a `name` from
        `results`. The result has `prediction`, a 90% interval (`lower`, `upper`) for a numeric
        target, and `outside_range`, which names the inputs unlike any in training.
        """
        from tamiz.studies.predict import predict_table

        if self.summary["study"] == "quake":
            raise InputError(
                f"{self.path} is an earthquake run. Use `tamiz forecast` with a catalog."
            )
        reading = self._reading() | reading
        if self.summary["study"] == "relate":
            from tamiz.studies.relate.estimates import estimate_jobs

            return estimate_jobs(self, table, dataset, model, reading)
        return predict_table(self.models(dataset), table, model, reading)

    def forecast(self, *catalogs: Any, at: Any = None, **reading: Any) -> list[dict[str, Any]]:
        """For each zone and magnitude, the chance of a target earthquake from `at` (default now).

        Each entry has `name`, `start`, `end`, `probability`, `ratio` (to the usual probability),
        `alarm`, `probability_model`, `alarm_model` and `notes`. A zone that the catalog does not
        cover has None for its figures, and the reason in `notes`.
        """
        from tamiz.seismic.catalogs.reading import read_catalog
        from tamiz.studies.forecast import forecast_zones, moment

        if self.summary["study"] != "quake":
            raise InputError(
                f"{self.path} is not an earthquake run. Use `tamiz predict` with a table."
            )
        models = {entry["name"]: self.models(entry["name"]) for entry in self.summary["datasets"]}
        return forecast_zones(
            models, read_catalog(*catalogs, **self._reading() | reading), moment(at)
        )

    def entry(self, dataset: str | None = None) -> dict[str, Any]:
        """One data set's entry in `summary`. Its name is needed if there are several."""
        entries = self.summary["datasets"]
        if dataset is None:
            found = [entry for entry in entries if entry.get("primary", True)]
        else:
            found = [entry for entry in entries if entry["name"] == dataset]
            found = found or [e for e in entries if e["name"].casefold() == dataset.casefold()]
        if len(found) != 1:
            names = "; ".join(entry["name"] for entry in entries)
            problem = "several data sets" if dataset is None else f"no data set {dataset!r}"
            raise InputError(f"{self.path} has {problem}. Give --dataset one of: {names}")
        return found[0]

    def _reading(self) -> dict[str, Any]:
        """The study's own reading options, but for those that say where in a file the table is."""
        try:
            record = tomllib.loads((self.path / "study.toml").read_text(encoding="utf-8"))
        except (OSError, ValueError) as error:
            raise InputError(
                f"{self.path} has no readable study.toml. Get a fresh copy."
            ) from error
        reading = record.get("reading", {})
        return {key: reading[key] for key in reading if key not in ("sheet", "header_row")}

    def _file(self, folder: str, dataset: str | None, suffix: str) -> Path:
        path = self.path / folder / (Path(self.entry(dataset).get("file", "")).name + suffix)
        if not path.is_file():
            raise InputError(f"{self.path} has no {folder} for this data set: {path} is missing.")
        return path

    def __str__(self) -> str:
        return "\n".join([*self.summary["conclusions"], f"Report: {self.report}"])

    def __repr__(self) -> str:
        return f"Run({str(self.path)!r})"

    def _repr_html_(self) -> str:
        # The sandbox keeps a colleague's edited report from running scripts in the notebook.
        page = html.escape(self.report.read_text(encoding="utf-8"))
        return f'<iframe sandbox srcdoc="{page}" style="width:100%;height:800px;border:0"></iframe>'
