"""Fit the sequence signals' usual effects to 24 circles, for every subset of their three regions.

Usage: python scripts/pool_signal_effects.py FOLDER

FOLDER holds ComCat downloads named japan*, chile_central* (both from 2000 to 2025) and
california* (1995 to 2025). Only the first two thirds of each span are used.
"""

import json
import sys
from itertools import combinations
from pathlib import Path

import numpy as np

from tamiz.core.schema import to_days
from tamiz.seismic.catalogs.reading import read_catalog
from tamiz.seismic.correction import Examples
from tamiz.seismic.etas import fit_etas
from tamiz.seismic.features.indicators import CHARACTERISTIC_BAND
from tamiz.seismic.history import History
from tamiz.seismic.probability import WITH_SIGNALS, Problem
from tamiz.seismic.signals import RATE_SIGNALS, SIZE_SIGNALS
from tamiz.seismic.usual_effects import EFFECTS_FILE, REGIONS
from tamiz.seismic.zones import Zone

FILES = {"california": "california*", "chile": "chile_central*", "japan": "japan*"}
# Latitude, longitude, radius in km, Mc and target magnitude.
CIRCLES = {
    "california": [
        (35, -117, 200, 3.2, 4.5),
        (33, -116, 120, 3, 4.2),
        (37.5, -122, 150, 2.8, 4),
        (37.7, -118.7, 150, 3, 4),
        (40.5, -124, 150, 2.8, 4),
        (36, -120.7, 120, 2.8, 4),
        (34, -118.3, 120, 2.7, 3.8),
        (39.7, -119.5, 180, 2.7, 3.7),
    ],
    "chile": [
        (-33.05, -71.62, 150, 4, 5),
        (-33.45, -70.67, 150, 4, 5),
        (-35.43, -71.66, 150, 4, 5),
        (-34.39, -72, 150, 4, 5),
        (-30.8, -71.5, 120, 4.2, 5),
        (-31.8, -71.5, 120, 4, 5),
        (-37, -73.5, 150, 4.3, 5),
        (-31.7, -69.7, 120, 3.8, 4.6),
    ],
    "japan": [
        (35.68, 139.69, 200, 4.5, 5.5),
        (35.18, 136.91, 300, 4.5, 5),
        (38.3, 141.5, 150, 4.5, 5.5),
        (42.5, 144, 200, 4.5, 5.5),
        (44.5, 148, 200, 4.5, 5.5),
        (31.5, 141, 200, 4.5, 5.3),
        (32, 131.5, 300, 4.5, 5),
        (40.5, 142.5, 150, 4.5, 5.3),
    ],
}
SIGNALS = (*RATE_SIGNALS, *SIZE_SIGNALS)


def training_rows(folder: Path, region: str) -> np.ndarray:
    """Hazard, label, weight and each signal, as rows of one array."""
    catalog = read_catalog(*folder.glob(FILES[region]))
    days = to_days(catalog["time"])
    cut = days[0] + (days[-1] - days[0]) * 2 / 3
    parts = []
    for *circle, mc, target in CIRCLES[region]:
        history = History.of(catalog, Zone(region, *circle), mc, 0.1)
        problem = Problem(history, target, 5.0, CHARACTERISTIC_BAND)
        rows, inputs = problem.examples(WITH_SIGNALS, fit_etas(history, cut), cut)
        parts.append([rows.hazard, rows.label, rows.weight, *(inputs[name] for name in SIGNALS)])
    return np.hstack(parts)


def main() -> None:
    rows = {region: training_rows(Path(sys.argv[1]), region) for region in REGIONS}
    effects = {"": dict.fromkeys(SIGNALS, 0.0)}
    for count in (1, 2, 3):
        for regions in combinations(REGIONS, count):
            hazard, label, weight, *signals = np.hstack([rows[region] for region in regions])
            inputs = dict(zip(SIGNALS, signals, strict=True))
            fitted = Examples(hazard, label, weight).adjust(inputs, effects[""])
            effects["+".join(regions)] = {k: round(v, 2) for k, v in fitted.effects.items()}
    EFFECTS_FILE.write_text(json.dumps(effects, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
