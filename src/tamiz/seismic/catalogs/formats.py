"""The catalog formats that are not tables with a header: QuakeML, GeoJSON and ZMAP."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element, ParseError, iterparse

import pandas as pd

from tamiz.core.errors import InputError
from tamiz.seismic.catalogs.columns import ZMAP_COLUMNS
from tamiz.tables.cells import Cells, gather
from tamiz.tables.files import lines_of
from tamiz.tables.layout import NO_HEADER
from tamiz.tables.sources import frame_cells

_QUAKEML_COLUMNS = ["id", "type", "time", "latitude", "longitude", "depth (m)", "magnitude"]


def structured_cells(content: bytes) -> Cells | None:
    """The events in QuakeML or GeoJSON, a row each; None for any other content."""
    if re.match(rb"\s*\{", content):
        return _geojson(content)
    if re.match(rb"\s*<", content) and b"quakeml" in content[:5000].lower():
        rows = enumerate(_quakeml_events(content), start=1)
        return Cells(gather(rows, _QUAKEML_COLUMNS, range(len(_QUAKEML_COLUMNS))))
    return None


def _quakeml_events(text: bytes) -> Iterator[list[str]]:
    # Entities can only be declared in a DOCTYPE, and QuakeML has none.
    if b"<!DOCTYPE" in text:
        raise InputError("QuakeML may not have a DOCTYPE. Remove that declaration.")
    try:
        for _, element in iterparse(lines_of(text.lstrip())):
            if element.tag.rpartition("}")[2] == "event":
                yield _quakeml_event(element)
                element.clear()
    except ParseError as error:
        raise InputError(f"the QuakeML is damaged ({error}). Download it again.") from None


def _quakeml_event(event: Element) -> list[str]:
    origin, magnitude = _preferred(event, "origin"), _preferred(event, "magnitude")
    place = ("time", "latitude", "longitude", "depth")
    return [
        # Where the identifier is a query, the part that other formats give.
        re.sub(r".*eventid=([^&]+).*", r"\1", event.get("publicID", "")),
        event.findtext("{*}type", ""),
        *(origin.findtext(f"{{*}}{name}/{{*}}value", "") for name in place),
        magnitude.findtext("{*}mag/{*}value", ""),
    ]


def _preferred(event: Element, tag: str) -> Element:
    """The origin or magnitude that the agency prefers, else the first, else an empty one."""
    wanted = event.findtext(f"{{*}}preferred{tag.title()}ID", "").strip()
    found = event.findall(f"{{*}}{tag}")
    return [*(each for each in found if each.get("publicID") == wanted), *found, Element(tag)][0]


def _geojson(text: bytes) -> Cells:
    try:
        document = json.loads(text)
        features = [document] if document.get("type") == "Feature" else document["features"]
        events = [_geojson_event(feature) for feature in features]
    except json.JSONDecodeError as error:
        raise InputError(f"the JSON is damaged ({error}). Download it again.") from None
    except (AttributeError, KeyError, TypeError, ValueError, RecursionError):
        raise InputError(
            "the JSON is not GeoJSON with a point per event. Save it as CSV."
        ) from None
    columns = None if events else ["time", "latitude", "longitude", "magnitude"]
    return frame_cells(pd.DataFrame(events, columns=columns))


def _geojson_event(feature: dict[str, Any]) -> dict[str, Any]:
    point = (feature["geometry"] or {}).get("coordinates", [])
    place = dict(zip(("longitude", "latitude", "depth"), point, strict=False))
    # Some agencies give the third coordinate as a height, so a stated depth comes first.
    return {"id": feature.get("id"), **place, **feature["properties"]}


def as_zmap(cells: Cells) -> Cells:
    """Give ZMAP's names to the columns of a headerless table that has its layout."""
    frame = cells.frame
    if frame.shape[1] >= len(ZMAP_COLUMNS) - 1:
        year = frame.iloc[:, ZMAP_COLUMNS.index("year")]
        if year.str.fullmatch(r"[12][0-9]{3}(?:\.[0-9]*)?|[12]\.[0-9]+[eE]\+?0*3").all():
            cells.frame = frame.rename(columns=dict(zip(frame, ZMAP_COLUMNS, strict=False)))
            del cells.repairs[NO_HEADER]
    return cells
