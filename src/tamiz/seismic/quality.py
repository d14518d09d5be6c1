"""What a seismologist checks before trusting a catalog: b, Mc through time, types and gaps."""

from dataclasses import dataclass

import numpy as np
lazy import pandas as pd

from tamiz.core.schema import from_days, to_days
from tamiz.seismic.completeness import NOTABLE_CHANGE, BValue, Period, Recording, in_calm
from tamiz.seismic.features.completeness import is_complete

_CURVE_EVENTS = 30
_NOTABLE_BEND = 0.15
_LEAST_B = 0.6
_GAPS_AROUND = 100
_ODD_GAP = 5


def day_text(days: float) -> str:
    return f"{from_days(days):%Y-%m-%d}"


@dataclass(frozen=True)
class Quality:
    """A zone's magnitudes. All but `periods` are of the events that are learned from.

    Attributes
    ----------
    b : BValue
        From Mc up, without the hours after large earthquakes.
    b_curve : list of BValue
        The same from each magnitude near Mc. It levels off where the catalog is complete.
    periods : list of Period
        Mc through time, each period's being the median of its own and its neighbours'.
    magnitude_types : dict
        The number of events from Mc up of each type, commonest first. Empty if none is stated.
    """

    b: BValue
    b_curve: list[BValue]
    periods: list[Period]
    magnitude_types: dict[str, int]

    @classmethod
    def of(cls, events: pd.DataFrame, learned: np.ndarray, mc: float, delta_m: float) -> Quality:
        """`learned` marks the events that are learned from."""
        days, magnitudes = to_days(events["time"]), events["magnitude"].to_numpy(float)
        calm = magnitudes[learned][in_calm(days[learned], magnitudes[learned])]
        cutoffs = np.round(mc + max(delta_m, 0.1) * np.arange(-10, 16), 2)
        curve = [BValue.of(calm, float(m), delta_m) for m in cutoffs[cutoffs > calm.min() - 0.05]]
        periods = []
        # The years that were passed over are judged apart, or their few events would be lost.
        for part in np.split(np.arange(len(days)), [learned.argmax()]):
            if len(part) >= _CURVE_EVENTS or learned[part].any():
                periods += Recording(events.iloc[part]).periods
        types: dict[str, int] = {}
        if "magnitude_type" in events:
            names = events["magnitude_type"][learned & is_complete(magnitudes, mc, delta_m)]
            counts = names.astype(str).replace("", "not stated").value_counts()
            types = {str(name): int(count) for name, count in counts.items()}
        return cls(
            BValue.of(calm, mc, delta_m),
            [point for point in curve if point.n_events >= _CURVE_EVENTS and point.error > 0],
            periods,
            types,
        )


def quality_notices(quality: Quality, days: np.ndarray) -> list[str]:
    """Sentences on what could mislead in the zone's events at these times."""
    found = [_incomplete(quality, days[0]), _bend(quality) or _flat(quality.b), _silence(days)]
    return [notice for notice in found if notice]


def _incomplete(quality: Quality, start: float) -> str | None:
    mc = quality.b.mc
    poor = [p for p in quality.periods if p.end > start and p.mc > mc + NOTABLE_CHANGE]
    if not poor:
        return None
    first, last = from_days(poor[0].start).year, from_days(poor[-1].end - 1e-3).year
    when = f"in {first}" if first == last else f"at times in {first}–{last}"
    return (
        f"Completeness changes over time: {when} the catalog is complete only from about "
        f"magnitude {max(p.mc for p in poor):g}. With Mc {mc:g}, some changes in activity may be "
        "changes in recording. Raise --mc, or leave those years out with --start or --end."
    )


def _bend(quality: Quality) -> str | None:
    low = quality.b
    high = next((point for point in quality.b_curve if point.mc > low.mc + 0.65), None)
    if high is None or not abs(high.b - low.b) > max(3 * high.error, _NOTABLE_BEND):
        return None
    cause = "a mix of magnitude scales often does this" if high.b < low.b else "Mc may be too low"
    return (
        f"The magnitudes do not follow one slope: b is {low.b:.2f} from {low.mc:g} but "
        f"{high.b:.2f} from {high.mc:g}; {cause}."
    )


def _flat(found: BValue) -> str | None:
    if not found.b + 2 * found.error < _LEAST_B:
        return None
    return (
        f"b is {found.b:.2f}, far below the usual 1, so small events are probably missing and "
        "the chances of large ones are too high. Raise --mc."
    )


def _silence(days: np.ndarray) -> str | None:
    """The longest silence, if it dwarfs the hundred gaps on each side of it."""
    gaps = np.diff(days)
    if len(gaps) < _CURVE_EVENTS:
        return None
    longest = int(gaps.argmax())
    before, after = gaps[:longest][-_GAPS_AROUND:], gaps[longest + 1 :][:_GAPS_AROUND]
    if gaps[longest] <= _ODD_GAP * np.r_[before, after].max():
        return None
    return (
        f"There is no event from {day_text(days[longest])} to {day_text(days[longest + 1])}, which "
        "was taken as real quiet. If that period is missing, add it or study one side of it."
    )
