"""Reading a zone's polygon from GeoJSON, or from a table of its corners."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
lazy import shapely

from tamiz.core.errors import InputError
from tamiz.seismic.catalogs.columns import candidates
from tamiz.seismic.options import is_file
from tamiz.seismic.outlines import Outline, near, shifted, widest_gap
from tamiz.tables.cells import listed
from tamiz.tables.files import naming
from tamiz.tables.reading import read_table
from tamiz.tables.sources import load

MAX_CORNERS = 100_000


def is_polygon_file(text: str) -> bool:
    """Whether a zone's text names a file that exists, or one by its ending."""
    named = re.search(r"\.((geo)?json|[ct]sv|txt|xlsx?|gz)$", text, re.IGNORECASE)
    return bool(named) or is_file(text)


def read_polygon(path: str | Path) -> Outline:
    """All the polygons of a file as one outline. Each edge takes the shorter way round."""
    with naming(path):
        content = load(path)
    table = None if content.lstrip().startswith(b"{") else read_table(path, decimal=_mark(content))
    with naming(path):
        parts = _geojson_parts(content) if table is None else [[_table_corners(table)]]
        if sum(len(ring) for part in parts for ring in part) > MAX_CORNERS:
            raise InputError(f"it has more than {MAX_CORNERS:,} corners. Simplify the polygon.")
        polygons = [_polygon(part) for part in parts]
    middles = np.array([polygon.centroid.x for polygon in polygons])
    _, centre = widest_gap(middles)
    shifts = near(middles, centre) - middles
    return shapely.union_all([shifted(p, by) for p, by in zip(polygons, shifts, strict=True)])


def _mark(content: bytes) -> str | None:
    """In degrees, 33.599 can only be a decimal, though in other tables it may be thousands."""
    return "." if re.search(rb"\d\.\d", content[:10_000]) else ","


def _geojson_parts(content: bytes) -> list[list[np.ndarray]]:
    """Each polygon's rings of (longitude, latitude)."""
    try:
        shapes = np.array([shapely.from_geojson(content, on_invalid="raise")])
    except shapely.errors.GEOSException as error:
        raise InputError(
            f"it is not valid GeoJSON ({str(error).strip()}). A polygon is a list of rings, and "
            "each ring has at least three corners and ends with its first."
        ) from None
    while (shapely.get_type_id(shapes) > shapely.GeometryType.POLYGON).any():
        shapes = shapely.get_parts(shapes)
    polygons = [s for s in shapes if isinstance(s, shapely.Polygon) and not s.is_empty]
    if not polygons:
        raise InputError("it holds no polygon, so the zone is empty. Draw the zone as a Polygon.")
    return [[shapely.get_coordinates(ring) for ring in shapely.get_rings(p)] for p in polygons]


def _table_corners(table: pd.DataFrame) -> np.ndarray:
    names = list(table.columns)
    found = [candidates(names, role)[:1] for role in ("longitude", "latitude")]
    if not all(found):
        raise InputError(
            f"a polygon needs columns named latitude and longitude, and it has {listed(names)}. "
            "Give it a first row with those names, then a row for each corner."
        )
    corners = table[found[0] + found[1]].astype(object).apply(pd.to_numeric, errors="coerce")
    return corners.to_numpy(dtype=float)


def _polygon(rings: list[np.ndarray]) -> shapely.Polygon:
    shell, *holes = (_unwrapped(ring) for ring in rings)
    centre = (shell[:, 0].min() + shell[:, 0].max()) / 2
    for hole in holes:
        hole[:, 0] = near(hole[:, 0], centre)
    polygon = shapely.Polygon(shell, holes)
    if polygon.convex_hull.area < 1e-12:
        raise InputError("the polygon is empty: its corners lie on one line. Add a corner off it.")
    if not polygon.is_valid:
        place = re.search(r"\[(\S+) (\S+)\]", shapely.is_valid_reason(polygon))
        where = f" at {float(place[2]):g}, {float(place[1]):g}" if place else ""
        raise InputError(
            f"the polygon crosses itself{where}. List its corners in order around the edge."
        )
    return polygon


def _unwrapped(ring: np.ndarray) -> np.ndarray:
    """A closed ring whose longitudes do not jump at the date line."""
    if not np.isfinite(ring).all():
        corner = int(np.isfinite(ring).all(axis=1).argmin()) + 1
        raise InputError(f"corner {corner} lacks a latitude or longitude in degrees. Fill it in.")
    if len(np.unique(ring, axis=0)) < 3:
        raise InputError("the polygon is empty: it has fewer than three corners. Add the others.")
    if (np.abs(ring) > [360, 90]).any():
        raise InputError(
            "a latitude is beyond ±90 or a longitude beyond ±360. Give the corners in degrees, "
            "and check their order: GeoJSON has longitude first."
        )
    ring = np.vstack([ring, ring[:1]])
    steps = np.diff(ring[:, 0])
    # An edge of exactly 360 degrees is a side of a band around the world.
    turns = np.cumsum(np.where(np.abs(steps) == 360, 0, np.round(steps / 360)))
    if turns[-1]:
        turns = np.cumsum(np.round(steps / 360))
    if turns[-1]:
        raise InputError("the polygon goes round a pole. Give a circle as LAT,LON,RADIUS_KM.")
    ring[1:, 0] -= 360 * turns
    return ring
