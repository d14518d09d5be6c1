"""`tamiz quake`'s probabilities and alarm on the seven named zones, and on 24 others.

    python benchmarks/zones.py [named | others]

Probabilities are scored after events, in bits a row over the base rate. The alarm's rule and the
hazard's factor were chosen on the others, so only the named zones give a fair figure.
"""

import sys
from pathlib import Path

import pandas as pd

import tamiz

CATALOGS = Path(__file__).resolve().parents[2] / "shared/data/catalogs"
JAPAN, OLD_JAPAN = "japan_usgs_2000", "japan_usgs_1990"

# Each is the start of its catalog's file names, and its options.
NAMED = [
    *((JAPAN, {"zone": zone, "mc": 4.5}) for zone in ("Tokyo", "Nagoya")),
    *(
        ("chile_c*l", {"zone": z, "mc": 4})
        for z in ("Valparaíso", "Santiago", "Talca", "Pichilemu")
    ),
    ("california", {"zone": "Mojave", "mc": 3.2}),
]
_ZONES = {
    "aegean": [None, "35,25,250", "38,21,200", "38.5,27.5,200"],
    "california": [None, "37.5,-121.8,150", "33,-115.8,120", "40.4,-124.3,150"],
    "chile_central_north": [None, "-31.2,-71.6,150"],
    "chile_central_south": [None],
    "chile_csn": [None],
    JAPAN: [None, "Osaka", "38.3,141.5,200", "42.5,144.5,250", "32,131,300", "30,141,300"],
    OLD_JAPAN: [None, "38.3,141.5,200"],
    "switzerland": [None],
}
OTHERS = [
    *((files, {"zone": zone} if zone else {}) for files in _ZONES for zone in _ZONES[files]),
    (JAPAN, {"zone": "45,150,300"}),
    (JAPAN, {"zone": "Tokyo", "split": "2013-01-01"}),
    (OLD_JAPAN, {"zone": "35.68,139.69,250", "split": "2013-01-01"}),
]


def measure(files, options):
    catalogs = sorted(CATALOGS.glob(f"{files}*"))
    run = tamiz.quake(*catalogs, prepare="none,rus", method="c45-cs", jobs=1, quiet=True, **options)
    entry, found = run.entry(), run.findings.datasets[0]
    return {
        "zone": f"{files}: {entry['name']}",
        "recommended": entry["recommended"]["name"],
        "episodes": found.forecasts.n_episodes,
        "threshold": entry["alarm_threshold"],
        "time under alarm": found.seismic.alarms["baseline"].share_of_time,
        "balanced accuracy": entry["recommended"]["test"]["balanced_accuracy"],
        "ETAS in time alone": entry["etas"]["test"]["information_gain"],
        "space-time model": entry["probability"]["test"]["information_gain"],
        "interval": pd.Series(entry["probability"]["intervals"]["gain_over_etas"]).round(3).values,
    }


if __name__ == "__main__":
    for which in sys.argv[1:] or ("named", "others"):
        zones = {"named": NAMED, "others": OTHERS}[which]
        table = pd.DataFrame([measure(*zone) for zone in zones]).set_index("zone")
        for shown in (table, table.mean(numeric_only=True)):
            print(shown.round(3).to_string(), flush=True)
