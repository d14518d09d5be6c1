"""A finished study, opened from its folder."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import Any

lazy import numpy as np
lazy import pandas as pd
lazy from numpy.typing import ArrayLike

from tamiz.core.calls import python_call
from tamiz.core.errors import InputError
from tamiz.runs.contents import RunContents
from tamiz.runs.folder import Document
from tamiz.seismic.options import EventOptions
from tamiz.tables.options import CatalogOptions, ReadingOptions, TableOptions
lazy from tamiz.runs import storage
lazy from tamiz.runs.advice import Advice, Case, Cases, checked, read, save, with_advice
lazy from tamiz.runs.estimates import estimate_jobs
lazy from tamiz.runs.estimator import RunClassifier, RunRegressor, as_estimator
lazy from tamiz.runs.forecast import Forecasts, forecast_zones
lazy from tamiz.runs.migration.columns import column_records
lazy from tamiz.runs.models import SavedModels
lazy from tamiz.runs.predictor import Predictor, Reading, predict_table
lazy from tamiz.seismic.catalogs.reading import read_catalog
lazy from tamiz.seismic.forecasting.issuing import Request
lazy from tamiz.seismic.forecasting.known import Known


class Run(RunContents):
    """A run folder. Opening one runs nothing from it. In a notebook it shows its report.

    Parameters
    ----------
    path : str or Path
        The folder that a study wrote.

    Attributes
    ----------
    path, report : Path
        The folder, and its report.html.
    summary : dict
        The contents of summary.json: `cells`, and an entry for each data set in `datasets`.
    findings : the study's `Findings`, from `tamiz.runs.results`
        The same as typed records, with all the figures behind the report.
    results : DataFrame
        The contents of results.csv.
    settings : dict
        The contents of study.toml.

    Examples
    --------
    >>> import tamiz
    >>> folder = tamiz.noise("example:circles", method="knn", splits=1, quiet=True).path
    >>> run = tamiz.Run(folder)
    >>> run.findings.datasets[0].verdict
    'beats_baseline'
    """

    @python_call
    def models(self, dataset: str | None = None) -> SavedModels:
        """A data set's saved models, which `tamiz.noise` accepts. They are read only once.

        Parameters
        ----------
        dataset : str, optional
            As in `entry`.
        """
        return self._predictor(dataset).models

    @python_call
    def estimator(
        self, dataset: str | None = None, model: str = "recommended"
    ) -> RunClassifier | RunRegressor:
        """A saved model as a fitted scikit-learn estimator, which takes frames.

        A clone fits the same methods afresh, with the run's weights, thresholds and calibration.

        Parameters
        ----------
        dataset, model : str, optional
            As in `predict`.

        Examples
        --------
        >>> import pandas as pd, tamiz
        >>> from sklearn.model_selection import cross_val_score
        >>> table = pd.DataFrame({"dose": [0.5 * i for i in range(60)]}).eval("crop = 3 + 2 * dose")
        >>> model = tamiz.compare(table, method="linear", quiet=True).estimator()
        >>> cross_val_score(model, table[["dose"]], table["crop"], cv=3).round(2).tolist()
        [1.0, 1.0, 1.0]
        """
        if self.study not in ("compare", "noise"):
            raise InputError(f"A {self.study} run has no estimator. Use `tamiz.compare` for one.")
        return as_estimator(self._predictor(dataset).holding(model).models, model)

    @python_call
    def predict(
        self,
        table: Any,
        *,
        dataset: str | None = None,
        model: str = "recommended",
        tested: bool = False,
        reading: TableOptions,
    ) -> pd.DataFrame:
        """Predict new rows. Columns are found by name, and held to their kind, unit and scale.

        Parameters
        ----------
        table : a path, or a pandas or Polars frame
        dataset : str, optional
            As in `entry`.
        model : str, default "recommended"
            "recommended", "searched", "baseline", "readable", "global", or a `name` in `results`.
        tested : bool, default False
            Use the model as it was tested, before it was fitted again on all rows.
        {options}

        Returns
        -------
        DataFrame
            `prediction`, a 90% interval (`lower`, `upper`) for a numeric target, and
            `outside_range`, which names the inputs unlike any in training. Then come each class's
            `probability_LABEL`, and any columns that identify the rows.
            `attrs["notes"]` says what else to know.

        Examples
        --------
        >>> import pandas as pd, tamiz
        >>> table = pd.DataFrame({"dose": [0.5 * i for i in range(60)]}).eval("crop = 3 + 2 * dose")
        >>> run = tamiz.compare(table, method="linear", quiet=True)
        >>> run.predict(pd.DataFrame({"dose": [10.0]}))["prediction"].round(1).tolist()
        [23.0]
        """
        if self.study in ("quake", "backtest"):
            raise InputError(
                f"{self.path} is an earthquake run. Use `tamiz forecast` with a catalog."
            )
        both = Reading(reading, self._own_reading(TableOptions))
        partial = self.study == "relate"
        every = [e["name"] for e in self.summary["datasets"] if partial and e.get("primary")]
        names = every if every and not dataset else [dataset]
        predictors = [self._predictor(name) for name in names]
        predictors = [each.as_tested if tested else each.holding(model) for each in predictors]
        if partial:
            return self._advised(estimate_jobs(predictors, table, model, both), *names)
        return self._advised(predict_table(predictors[0], table, model, both), *names)

    @python_call
    def advise(self, advice: Mapping[Case, str] | Cases, dataset: str | None = None) -> None:
        """Save your own advice with the run, in place of any that the data set had.

        `predict` then gives it in a column `advice`.

        Parameters
        ----------
        advice : dict
            A text for each class's label or, if the target is a number, for each range
            `(lower, upper)`. A range holds its lower end only, and None leaves an end open.
        dataset : str, optional
            As in `entry`.

        Examples
        --------
        >>> import pandas as pd, tamiz
        >>> table = pd.DataFrame({"wind": range(60)}).eval("area = 2 * wind")
        >>> run = tamiz.compare(table, method="linear", quiet=True)
        >>> run.advise({(None, 50): "One crew.", (50, None): "Call for aircraft."})
        >>> run.predict(pd.DataFrame({"wind": [10, 40]}))["advice"].tolist()
        ['One crew.', 'Call for aircraft.']
        """
        cases = advice.items() if isinstance(advice, Mapping) else advice
        given = checked(cases, self.models(dataset).classes)
        save(self._folder, self.entry(dataset)["name"], given)

    @python_call
    def advice(self, dataset: str | None = None) -> list[Advice]:
        """What `advise` has saved.

        Parameters
        ----------
        dataset : str, optional
            As in `entry`.
        """
        return read(self._folder).get(self.entry(dataset)["name"], [])

    def _advised(self, predicted: pd.DataFrame, *datasets: str | None) -> pd.DataFrame:
        saved, entries = read(self._folder), map(self.entry, datasets)
        by_target = {e["target"]: saved[e["name"]] for e in entries if e["name"] in saved}
        return with_advice(predicted, by_target)

    @python_call
    def forecast(self, *catalogs: Any, at: Any = None, reading: CatalogOptions) -> Forecasts:
        """For each zone and magnitude, a forecast fitted up to `at`, and the study's alarm.

        `tamiz.forecast(run, catalog)` does the same, and has more options.

        Parameters
        ----------
        *catalogs : paths, data frames, "example:japan" or "example:chile"
        at : str or datetime, default now
            When the window starts, in UTC. No later event is used.
        {options}

        Returns
        -------
        list of dict
            Each has `name`, `start`, `end`, `probability`, `ratio` (to the usual probability),
            `expected`, `alarm`, `notes` and more. A zone that the catalog does not cover has None
            for its figures, and the reason in `notes`.
        """
        studied = self.zone_models()
        known = Known.by(read_catalog(*catalogs, **self.reading(reading)), at)
        return forecast_zones(known, [], EventOptions(), Request(), studied)

    def zone_models(self) -> list[SavedModels]:
        """The models of each data set of an earthquake run."""
        if self.study != "quake":
            raise InputError(
                f"{self.path} is not an earthquake run. Use `tamiz predict` with a table."
            )
        return [self.models(name) for name in self._files]

    @python_call
    def rate(
        self,
        catalog: Any,
        at: Any,
        latitudes: ArrayLike,
        longitudes: ArrayLike,
        *,
        dataset: str | None = None,
        reading: CatalogOptions,
    ) -> np.ndarray:
        """A backtest's model's rate at some points, in events a day a km² from Mc up.

        Parameters
        ----------
        catalog : a path or a data frame, or a list of them
            The zone's earthquakes, those that the model learned from included.
        at : str or datetime
            The moment, in UTC. Only events before it are used.
        latitudes, longitudes : array-like
            The result has their shape.
        dataset : str, optional
            As in `entry`.
        {options}

        Examples
        --------
        >>> import tamiz
        >>> run = tamiz.backtest("example:japan", days=0, quiet=True)
        >>> offshore, inland = run.rate("example:japan", "2011-03-12", [38, 36], [143, 134])
        >>> bool(offshore > 100 * inland)
        True
        """
        if self.study != "backtest":
            raise InputError(f"{self.path} is not a backtest. Run `tamiz backtest` on the catalog.")
        events = read_catalog(
            *(catalog if isinstance(catalog, list | tuple) else [catalog]), **self.reading(reading)
        )
        with self._folder.reading(f"models/{self._file(dataset)}.zip") as path:
            models = storage.load(path)
        return models.rate(events, at, latitudes, longitudes)

    @cached_property
    def _predictors(self) -> dict[str, Predictor]:
        return {}

    def _predictor(self, dataset: str | None) -> Predictor:
        file = self._file(dataset)
        if file not in self._predictors:
            with self._folder.reading(f"models/{file}.zip") as path:
                models = storage.load(path)
                if not models.columns and self.study != "quake":
                    models.columns = column_records(models, self.findings.tables)
                self._predictors[file] = Predictor(models)
        return self._predictors[file]

    def _own_reading[Kind: ReadingOptions](self, kind: type[Kind]) -> Kind:
        with self._folder.reading("study.toml"):
            return kind.checked(self.settings.get("reading", {}))

    def reading(self, asked: ReadingOptions) -> Document:
        """How to read a new file: as asked, else as the study did but for sheet and header row."""
        own = self._own_reading(type(asked)).given()
        return {k: v for k, v in own.items() if k not in ("sheet", "header_row")} | asked.given()
