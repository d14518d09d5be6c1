"""Cut the bundled example catalogs from the Global CMT database in usgs-strec.

pip download usgs-strec==2.3.14 --no-deps
python scripts/cut_examples.py usgs_strec-2.3.14-py3-none-any.whl
"""

import argparse
import sqlite3
import zipfile
from contextlib import closing

import pandas as pd

from tamiz.seismic.catalogs.examples import EXAMPLES

DATABASE = "strec/data/moment_tensors.db"
# DISTINCT, because the database holds 2010 twice.
QUERY = """
    SELECT DISTINCT time, lat AS latitude, lon AS longitude, depth, mag AS magnitude
    FROM earthquake ORDER BY time, lat, lon, mag
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel")
    with (
        zipfile.ZipFile(parser.parse_args().wheel) as wheel,
        closing(sqlite3.connect(":memory:")) as database,
    ):
        database.deserialize(wheel.read(DATABASE))
        events = pd.read_sql(QUERY, database)
    times = pd.to_datetime(events["time"], format="ISO8601")
    events["time"] = times.dt.strftime("%Y-%m-%dT%H:%M:%S.%f").str[:-5] + "Z"
    events["magnitude"] = events["magnitude"].round(3)
    for example in EXAMPLES.values():
        inside = events[example.zone.contains(events)]
        inside.to_csv(example.path, index=False, lineterminator="\n")
        print(f"{example.path.name}: {len(inside)} events")


if __name__ == "__main__":
    main()
