"""Where a zone's correction starts: the signals' effects, as fitted in other parts of the world."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tamiz.seismic.history import History

EFFECTS_FILE = Path(__file__).parent / "data" / "usual_effects.json"

# South, north, west and east of the catalogs that the effects were fitted to, with a margin.
REGIONS = {
    "california": (31, 43, -126, -113),
    "chile": (-39, -29, -77, -68),
    "japan": (29, 47, 129, 151),
}


def usual_effects(history: History, until: float) -> dict[str, float]:
    """Effects fitted without any region in which the zone has an event by day `until`.

    So no earthquake that a zone is validated or tested on has had a part in them.
    """
    known = history.count(until)
    latitude, longitude = history.latitudes[:known], history.longitudes[:known]
    elsewhere = [
        region
        for region, (south, north, west, east) in REGIONS.items()
        if not (
            (south < latitude) & (latitude < north) & (west < longitude) & (longitude < east)
        ).any()
    ]
    return json.loads(EFFECTS_FILE.read_text(encoding="utf-8"))["+".join(elsewhere)]
