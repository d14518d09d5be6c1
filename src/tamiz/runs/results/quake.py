"""What a `quake` study finds. Times are days since 1970, unless they are text."""

from dataclasses import dataclass, field

import numpy as np

from tamiz.runs.results.common import (
    Entry,
    GlobalEnsemble,
    Rankings,
    SearchDetails,
    StudyFindings,
    Tested,
    detail,
)
from tamiz.seismic.quality import Quality
from tamiz.seismic.zones import Zone

Curves = dict[str, dict[str, np.ndarray]]
"""For each line of a chart, its coordinates by name."""


@dataclass(frozen=True)
class TestedProbabilities(Tested):
    """`verdict` is on the gain over ETAS, and so ETAS itself has none."""

    intervals: dict[str, list[float] | None]
    verdict: str | None = None


@dataclass(frozen=True)
class DrawnEvents:
    days: np.ndarray
    latitude: np.ndarray
    longitude: np.ndarray
    magnitude: np.ndarray
    is_target: list[bool]


@dataclass(frozen=True)
class MagnitudeFrequency:
    """The events before the test cut, in tenths of a magnitude."""

    magnitudes: np.ndarray
    counts: np.ndarray
    cumulative: np.ndarray
    mc: float
    n_complete: int
    b_value: float


@dataclass(frozen=True)
class AlarmRecord:
    """`periods` are starts and lengths. An `unheralded` target had no event just before it."""

    name: str
    periods: np.ndarray
    hit: int
    missed: int
    unheralded: int
    share_of_time: float
    mainshocks: int | None = None
    mainshocks_hit: int | None = None


@dataclass(frozen=True, kw_only=True)
class ZoneDetails:
    """`cuts` are the starts of the validation windows and of the test period."""

    n_events: int
    first: str
    cut: str
    end: str
    cuts: list[float]
    n_targets: dict[str, int]
    events: DrawnEvents
    frequency: MagnitudeFrequency
    alarms: dict[str, AlarmRecord]
    start: float | None = None
    quality: Quality | None = None


@dataclass(frozen=True)
class ForecastSeries:
    days: np.ndarray
    probability: np.ndarray
    targets: np.ndarray
    usual: float


@dataclass(frozen=True, kw_only=True)
class ProbabilityDetails:
    """`corrected` says that the model is other than `etas`. `clipped` rows met the `floor`.

    `totals` has, for each kind of row, the number of positive test rows and the sums of the
    forecasts. `trials`, each correction's validation gain, is only in runs of format 1.
    """

    corrected: bool
    etas: dict[str, float]
    floor: float
    clipped: int
    base_brier: dict[str, float]
    reliability: Curves
    molchan: Curves
    series: ForecastSeries
    n_fitted: int | None = None
    n_episodes: int | None = None
    totals: dict[str, dict[str, float]] = field(default_factory=dict)
    trials: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class QuakeEntry(Entry):
    zone: Zone
    magnitude: float
    horizon: float
    mc: float
    alarm_threshold: float | None = None
    probability: TestedProbabilities
    etas: TestedProbabilities
    search: SearchDetails = detail()
    seismic: ZoneDetails = detail()
    forecasts: ProbabilityDetails = detail()


@dataclass(frozen=True)
class CatalogDescription:
    events: int
    repairs: dict[str, int]
    credits: list[str]


@dataclass(frozen=True, kw_only=True)
class Findings(StudyFindings):
    datasets: list[QuakeEntry]
    global_ensemble: GlobalEnsemble | None
    catalog: CatalogDescription
    ranking: Rankings | None = detail()
