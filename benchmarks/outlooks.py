"""Forecasts in ordinary times: a month and a year from New Year's Days, for whole catalogs.

    python benchmarks/outlooks.py

The count is of earthquakes half a unit above Mc. The peer expects what each earlier month or year
brought. The simulator's limit on long sequences was chosen on other days of these catalogs.
"""

import numpy as np
import pandas as pd
from aftershocks import SHARED, log_score
from threadpoolctl import threadpool_limits

import tamiz
from tamiz.core.schema import to_days

HORIZONS = (30, 365)
YEARS = {
    "aegean*": range(1982, 2012, 5),
    "california*": (2004, 2011, 2017, 2024),
    "chile_central_north*": range(2007, 2025, 3),
    "chile_central_south*": range(2006, 2025, 3),
    "chile_csn*": range(2018, 2025, 3),
    "japan_usgs_1990*": range(1999, 2010, 4),
    "japan_usgs_2000*": range(2010, 2026, 3),
    "switzerland*": range(1993, 2021, 6),
}


def judged(catalog, year):
    """For each horizon: whether the range held, the log of median over count, and both scores."""
    issued = tamiz.forecast(catalog, at=f"{year}-01-01", horizon=1, simulations=10).zones[0]
    magnitude = round(issued.history.mc + 0.5, 1)
    issued = tamiz.forecast(
        catalog, at=f"{year}-01-01", magnitude=magnitude, horizon=HORIZONS, simulations=400
    ).zones[0]
    counted = catalog[(catalog["magnitude"] >= magnitude - 1e-6) & issued.zone.contains(catalog)]
    for each in issued.areas[0].outlooks:
        earlier = (issued.at - issued.model.start) // each.horizon
        edges = issued.at + each.horizon * np.arange(-earlier, 2)
        *past, came = np.histogram(to_days(counted["time"]), edges)[0]
        scores = log_score(each.counts, came), log_score(np.array(past), came)
        bias = np.log((each.median + 1) / (came + 1))
        yield each.horizon, each.lower <= came <= each.upper, bias, *scores


if __name__ == "__main__":
    rows = []
    for files, years in YEARS.items():
        catalog = tamiz.read_catalog(*sorted((SHARED / "data/catalogs").glob(files)))
        catalog = catalog[catalog["magnitude"] >= 3] if "california" in files else catalog
        with threadpool_limits(1):
            rows += [row for year in years for row in judged(catalog, year)]
    table = pd.DataFrame(rows, columns=["days", "in range", "log ratio", "log score", "peer's"])
    print(table.groupby("days").agg(["mean", "sem"]).round(2), table["days"].value_counts())
