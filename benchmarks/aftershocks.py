"""Forecasts after real large earthquakes, beside the USGS's Bayesian Reasenberg-Jones model.

    python benchmarks/aftershocks.py [--every N] [--speed]

For each mainshock in ../shared/data/catalogs, both models forecast the next week's count in one
circle, an hour and a day later. Sequences are numbered in order within each catalog: only the
even ones were used in choosing Tamiz's priors, and the odd ones are reported apart.
"""

import argparse
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from reasenberg_jones import ReasenbergJones, check
from scipy.stats import nbinom
from threadpoolctl import threadpool_limits

import tamiz
from tamiz.core.schema import from_days, to_days
from tamiz.seismic.aftershocks import is_aftershock
from tamiz.seismic.catalogs.reading import read_catalog
from tamiz.seismic.features.completeness import lower_edge, magnitude_step
from tamiz.seismic.zones import Zone

SHARED = Path(__file__).resolve().parents[2] / "shared"
DELAYS = {"an hour": 1 / 24, "a day": 1.0}
WEEK = 7.0
# The files, the least mainshock, the magnitude counted from, and the mainshocks' years.
CATALOGS = {
    "Aegean": ("aegean*", 6.0, 4.5, 1970, 2012),
    "California": ("california*", 5.5, 3.0, 1997, 2025),
    "Chile": ("chile_central*", 6.2, 4.5, 2002, 2025),
    "Japan 1990s": ("japan_usgs_1990*", 6.8, 4.6, 1992, 2001),
    "Japan": ("japan_usgs_2000*", 6.7, 4.6, 2002, 2026),
    "Switzerland": ("switzerland*", 4.4, 2.5, 1980, 2021),
}


@dataclass
class Sequence:
    """A mainshock, and the catalog and circle in which its aftershocks are counted."""

    source: str
    number: int
    catalog: pd.DataFrame
    day: float
    magnitude: float
    zone: Zone
    counted: float

    def events(self, start, end):
        """The lags and magnitudes of the circle's events between two lags."""
        lags = to_days(self.catalog["time"]) - self.day
        kept = (lags > start) & (lags <= end) & self.zone.contains(self.catalog)
        return lags[kept], self.catalog["magnitude"].to_numpy()[kept]

    def observed(self, delay):
        return int(np.sum(self.events(delay, delay + WEEK)[1] >= self.counted - 1e-6))


def sequences():
    """Every shallow large earthquake that is no aftershock, foreshocks included."""
    for source, (files, least, counted, first, last) in CATALOGS.items():
        catalog = read_catalog(*sorted((SHARED / "data/catalogs").glob(files)))
        large = catalog[catalog["magnitude"] >= least]
        columns = large[["magnitude", "latitude", "longitude"]].to_numpy().T
        large = large[~is_aftershock(to_days(large["time"]), *columns) & ~(large["depth"] > 70)]
        large = large[large["time"].dt.year.between(first, last)]
        large = large[large["time"] < catalog["time"].max() - pd.Timedelta(days=WEEK + 1)]
        days = to_days(large["time"])
        for number, (day, shock) in enumerate(zip(days, large.itertuples(), strict=True)):
            # The USGS's radius is one rupture length. It centres on the aftershocks, and we on
            # the epicentre, so smaller ruptures get room for that and for errors of location.
            length = 10 ** (0.69 * shock.magnitude - 3.22)
            zone = Zone("", shock.latitude, shock.longitude, min(2 * length, length + 50) + 10)
            yield Sequence(source, number, catalog, day, shock.magnitude, zone, counted)


def log_score(counts, observed):
    """The log of the chance that simulated counts give to one, each being blurred a little."""
    means = counts + 0.1 * (counts == 0) * min(counts.mean() + 1e-3, 1)
    return float(np.log(nbinom.pmf(observed, 50, 50 / (50 + means)).mean() + 1e-9))


def by_tamiz(sequence, delay):
    zone = sequence.zone
    forecast = tamiz.forecast(
        sequence.catalog,
        zone=(zone.latitude, zone.longitude, zone.radius_km),
        at=from_days(sequence.day + delay),
        magnitude=sequence.counted,
        horizon=WEEK,
        simulations=2000,
    )
    (outlook,), observed = forecast.zones[0].areas[0].outlooks, sequence.observed(delay)
    return log_score(outlook.counts, observed), outlook.lower <= observed <= outlook.upper


def by_peer(sequence, delay):
    model = ReasenbergJones(sequence.zone.latitude, sequence.zone.longitude, sequence.magnitude)
    floor = lower_edge(sequence.counted, magnitude_step(sequence.catalog["magnitude"].to_numpy()))
    model.update(*sequence.events(1e-7, delay), delay, floor)
    question = sequence.observed(delay), delay, delay + WEEK, floor
    return float(np.log(model.chance_of(*question) + 1e-9)), model.holds(*question)


def summarise(rows):
    table = pd.DataFrame(rows, columns=["source", "part", "delay", "score", "held", "peer", "its"])
    print("| sequences | after | number | in range | peer's | log score | peer's | gain |")
    print("|---|---|--:|--:|--:|--:|--:|--:|")
    groups = [*table.groupby(["part", "delay"])]
    groups += [((source, "both"), part) for source, part in table.groupby("source")]
    for (name, delay), part in [*groups, (("all", "both"), table)]:
        gain = part["score"] - part["peer"]
        print(
            f"| {name} | {delay} | {len(part)} | {part['held'].mean():.0%} | "
            f"{part['its'].mean():.0%} | {part['score'].mean():.2f} | {part['peer'].mean():.2f} | "
            f"{gain.mean():+.2f} ± {gain.sem():.2f} |"
        )


def speed():
    """A default forecast from 20,000 events, against the yardstick of scoring ComCat_25."""
    import resource

    script = SHARED / "reference/space-time/score.py"
    subprocess.run([sys.executable, script, "ComCat_25"], check=True, capture_output=True)
    yardstick = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    catalog = read_catalog(*sorted((SHARED / "data/catalogs").glob("california*")))
    tamiz.forecast("example:chile", at="2000", simulations=10)  # Compiles the kernels.
    for at in ("2019-07-01", "2019-07-07"):
        events = catalog[catalog["time"] < pd.Timestamp(at, tz="UTC")].tail(20_000)
        began = time.process_time()
        tamiz.forecast(events, at=at)
        seconds = time.process_time() - began
        print(f"California on {at}: {seconds:.1f} s, or {seconds / yardstick:.2f} yardsticks")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--every", type=int, default=1, help="use one sequence in so many")
    parser.add_argument("--speed", action="store_true", help="only time a forecast")
    arguments = parser.parse_args()
    if arguments.speed:
        return speed()
    check()
    rows = []
    for sequence in list(sequences())[:: arguments.every]:
        part = "held out" if sequence.number % 2 else "tuned on"
        for name, delay in DELAYS.items():
            scores = *by_tamiz(sequence, delay), *by_peer(sequence, delay)
            rows.append((sequence.source, part, name, *scores))
    return summarise(rows)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
