"""What the browser's maps draw: the land, a catalog's events, and zones."""

import io
import json
from functools import cache

import numpy as np
import shapely
from starlette.responses import JSONResponse, Response

from tamiz.report.outlines import lines
from tamiz.seismic.polygon_files import is_polygon_file
from tamiz.seismic.zones import parse_zone
from tamiz.web.reading import read_files
from tamiz.web.visits import route
lazy from tamiz.seismic.zones import Zone
lazy from tamiz.web.visits import Visit

_MOST_EVENTS = 8000


def world(_: Visit) -> Response:
    headers = {"Cache-Control": "private, max-age=86400"}
    return Response(_world(), media_type="application/json", headers=headers)


@cache
def _world() -> str:
    """Coasts joined into rings, so that the land can be filled, and borders."""
    rings = shapely.get_parts(shapely.line_merge(shapely.MultiLineString(lines("coasts"))))
    coasts = [shapely.get_coordinates(ring) for ring in rings]
    parts = {"coasts": coasts, "borders": lines("borders")}
    return json.dumps({kind: list(map(_unbroken, each)) for kind, each in parts.items()})


def _unbroken(line: np.ndarray) -> list[list[float]]:
    """Longitudes run on past 180, where they would jump."""
    return np.column_stack([np.unwrap(line[:, 0], period=360), line[:, 1]]).round(2).tolist()


def events(visit: Visit) -> Response:
    """The largest events, as (longitude, latitude, magnitude), with the smallest first."""
    catalog = read_files(visit, "catalog").frame
    shown = catalog.nlargest(_MOST_EVENTS, "magnitude")[::-1]
    points = shown[["longitude", "latitude", "magnitude"]].round(3).to_numpy().tolist()
    return JSONResponse({"points": points, "total": len(catalog)})


def zones(visit: Visit) -> Response:
    for text in visit.texts("zone"):
        if is_polygon_file(text):
            visit.workspace.require_file(text)
    return JSONResponse([ring for text in visit.texts("zone") for ring in rings(parse_zone(text))])


def rings(zone: Zone) -> list[list[list[float]]]:
    edges = shapely.get_rings(shapely.get_parts(zone.outline))
    return [shapely.get_coordinates(edge).round(4).tolist() for edge in edges]


def save_drawing(visit: Visit) -> Response:
    """A drawn polygon becomes a file, so that the equivalent command can name it."""
    content = io.BytesIO(visit.text("polygon").encode(errors="replace"))
    return JSONResponse({"name": visit.workspace.save({"drawn-zone.geojson": content})[0]})


ROUTES = [
    route("/map/world", world),
    route("/map/events", events),
    route("/map/zones", zones),
    route("/map/drawing", save_drawing, "POST"),
]
