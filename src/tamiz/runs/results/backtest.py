"""What a `backtest` run found. Scores and gains are in nats an event."""

import math
from dataclasses import dataclass, field

import numpy as np

from tamiz.runs.results.common import StudyFindings, detail
from tamiz.runs.results.quake import CatalogDescription
from tamiz.seismic.zones import Zone


@dataclass(frozen=True)
class LogLikelihood:
    time: float
    space: float


@dataclass(frozen=True)
class Gain:
    """`interval` is for 95%, and None if the blocks of time are too few."""

    value: float
    interval: list[float] | None


@dataclass(frozen=True)
class LargerEvents:
    """The gain over ETAS for the test events of at least this magnitude."""

    magnitude: float
    n_events: int
    gain: float
    interval: list[float] | None


@dataclass(frozen=True)
class Daily:
    """The daily forecasts: the shares of CSEP's tests that they passed, and their gain over ETAS.

    `tested` has the number of days on which each test could be made.
    """

    days: int = 0
    number_pass: float = math.nan
    spatial_pass: float = math.nan
    magnitude_pass: float = math.nan
    gain: float = math.nan
    interval: list[float] | None = None
    observed: int = 0
    expected: float = 0.0
    etas_expected: float = 0.0
    etas_pass: dict[str, float] = field(default_factory=dict)
    tested: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class RateMap:
    """Events a year in 1,000 km², in each cell of the zone's `Grid`, and some test events."""

    step: float
    rates: np.ndarray
    latitudes: np.ndarray
    longitudes: np.ndarray
    magnitudes: np.ndarray


@dataclass(frozen=True)
class ThroughTime:
    """Running totals of events, of each model's expected events, and of nats gained over ETAS."""

    days: np.ndarray
    observed: np.ndarray
    expected: dict[str, np.ndarray]
    time_gain: np.ndarray
    space_gain: np.ndarray


@dataclass(frozen=True)
class DailySeries:
    """Each day's count, and the mean and 95% range of the model's forecast."""

    days: np.ndarray
    observed: np.ndarray
    expected: np.ndarray
    lower: np.ndarray
    upper: np.ndarray


@dataclass(frozen=True, kw_only=True)
class BacktestEntry:
    """One zone's results. docs/backtest.md describes each field."""

    name: str
    file: str
    zone: Zone
    mc: float
    start: str
    split: str
    end: str
    n_learned: int
    n_events: int
    n_fits: int
    richer: bool
    validation_gain: float
    log_likelihood: dict[str, LogLikelihood]
    verdict: str
    difference: float
    interval: list[float] | None
    n_blocks: int
    largest_block_share: float
    gains: dict[str, Gain]
    larger: LargerEvents
    daily: Daily
    etas: dict[str, float]
    b: float
    notices: list[str]
    map: RateMap = detail()
    series: ThroughTime = detail()
    days: DailySeries | None = detail()


@dataclass(frozen=True, kw_only=True)
class Findings(StudyFindings):
    datasets: list[BacktestEntry]
    catalog: CatalogDescription
