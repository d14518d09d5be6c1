"""The part of `Run` that reads a folder's results, and needs none of its models."""

from __future__ import annotations

import html
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

lazy import pandas as pd

from tamiz.core.calls import python_call
from tamiz.core.errors import InputError
from tamiz.runs.folder import FORMAT, Document, RunFolder
lazy from tamiz.runs.migration.results import upgrade_details
lazy from tamiz.runs.results.documents import from_documents
lazy from tamiz.runs.results.explanation import Explanation


class RunContents:
    """`Run` describes the parameters and attributes."""

    @python_call
    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = Path(path)
        self._folder = RunFolder(self.path)
        if not (self.path / "summary.json").is_file():
            remedy = "Give the folder that a study wrote."
            if (self.path / "study.toml").is_file():
                remedy = "Run the study's command again to finish it."
            raise InputError(f"{self.path} is not a finished run: it has no summary.json. {remedy}")
        self.summary = self._folder.document("summary.json")
        with self._folder.reading("summary.json"):
            if self.summary["format"] > FORMAT:
                raise InputError(f"{self.path} was written by a newer Tamiz. Upgrade to open it.")
            self.study: str = self.summary["study"]
            self._conclusions = "\n".join(self.summary["conclusions"])
            self._files = {str(e["name"]): Path(e["file"]).name for e in self.summary["datasets"]}

    @property
    def report(self) -> Path:
        return self.path / "report.html"

    @cached_property
    def settings(self) -> Document:
        return self._folder.document("study.toml")

    @cached_property
    def findings(self) -> Any:
        details = self._folder.document("details.json")
        with self._folder.reading("summary.json and details.json"):
            return from_documents(self.summary, upgrade_details(self.summary, details))

    @cached_property
    def results(self) -> pd.DataFrame:
        text = dict.fromkeys(["dataset", "name", "parameters", "note"], str)
        with self._folder.reading("results.csv") as path:
            return pd.read_csv(path, dtype=text, keep_default_na=False, na_values="")

    @python_call
    def entry(self, dataset: str | None = None) -> Document:
        """One data set's entry in `summary`.

        Parameters
        ----------
        dataset : str, optional
            Its name, which is needed if the run has several.
        """
        entries = self.summary["datasets"]
        if dataset is None:
            found = [entry for entry in entries if entry.get("primary", True)]
        else:
            found = [entry for entry in entries if entry["name"] == dataset]
            found = found or [e for e in entries if e["name"].casefold() == dataset.casefold()]
        if len(found) != 1:
            names = "; ".join(self._files)
            problem = "several data sets" if dataset is None else f"no data set {dataset!r}"
            raise InputError(f"{self.path} has {problem}. Give --dataset one of: {names}")
        return found[0]

    @python_call
    def predictions(self, dataset: str | None = None) -> pd.DataFrame:
        """Every model's prediction for each validation and test row.

        Parameters
        ----------
        dataset : str, optional
            As in `entry`.
        """
        with self._folder.reading(f"predictions/{self._file(dataset)}.parquet") as path:
            return pd.read_parquet(path)

    @python_call
    def explanation(self, dataset: str | None = None) -> Explanation:
        """For a `compare` run: which inputs matter and how, and where the model fails.

        Parameters
        ----------
        dataset : str, optional
            As in `entry`.

        Examples
        --------
        >>> import tamiz
        >>> run = tamiz.compare("example:fires", target="temp", method="linear", quiet=True)
        >>> sorted(each.inputs for each in run.explanation().reliance.importances[:2])
        [['RH'], ['month', 'DC']]
        """
        name = self._explained(dataset)["name"]
        return next(entry.explanation for entry in self.findings.datasets if entry.name == name)

    @python_call
    def methods_paragraph(self, dataset: str | None = None) -> str:
        """For a `compare` run: what was done and what to cite, ready for a paper.

        Parameters
        ----------
        dataset : str, optional
            As in `entry`.
        """
        return self._explained(dataset)["methods_paragraph"]

    def _explained(self, dataset: str | None) -> Document:
        if self.study != "compare" or self.summary["format"] < 2:
            raise InputError(f"{self.path} does not explain its model. A new `compare` run does.")
        return self.entry(dataset)

    def _file(self, dataset: str | None) -> str:
        return self._files[str(self.entry(dataset)["name"])]

    def __str__(self) -> str:
        return f"{self._conclusions}\nReport: {self.report}"

    def __repr__(self) -> str:
        return f"Run({str(self.path)!r})"

    def _repr_html_(self) -> str:
        # The sandbox keeps a colleague's edited report from running scripts in the notebook.
        page = html.escape(self.report.read_text(encoding="utf-8"))
        return f'<iframe sandbox srcdoc="{page}" style="width:100%;height:800px;border:0"></iframe>'
