"""Telling a catalog's format by its content, and finding its cells."""

import json
import re
from collections.abc import Iterator
from typing import Any

import pandas as pd

from tamiz.core.errors import InputError
from tamiz.seismic.catalogs import bulletins, quakeml
from tamiz.tables.cells import Cells, Repairs, Row, distinct_names, gather
from tamiz.tables.delimited import delimited_rows
from tamiz.tables.files import lines_of
from tamiz.tables.sources import frame_cells

_HEAD_BYTES = 50_000
_ISC_HEADER = re.compile(
    rb'(?im)^[ "]*EVENTID[ "]*([,;\t]).*DATE.*TIME.*LAT.*LON.*DEPTH.*DEPFIX'
    rb'[ "]*\1[ "]*AUTHOR[ "]*\1[ "]*TYPE[ "]*\1[ "]*MAG'
)
_FDSN_HEADER = re.compile(rb"(?i)\s*#? *EventID *\|")
_BULLETINS = {
    rb"(?m)^ *CENTROID: ": bulletins.ndk_rows,
    rb"Date +Time +Err +RMS +Latitude +Longitude +Smaj": bulletins.isf_rows,
    rb"\A\s*[JUI][0-9]{12}[-0-9 ]{39}": bulletins.jma_rows,
}


def structured_cells(content: bytes) -> Cells | None:
    """The events in any format that is not a plain table, a row each; None for other content."""
    head = content[:_HEAD_BYTES].replace(b"\r", b"\n")
    if re.match(rb"\s*\{", head):
        return _geojson(content)
    if re.match(rb"\s*<", head) and b"quakeml" in head[:5000].lower():
        return _cells(enumerate(quakeml.quakeml_rows(content), start=1), quakeml.COLUMNS)
    if header := _ISC_HEADER.search(head):
        lines_above = b"\n" * len(content[: header.start()].splitlines())
        rows = delimited_rows(lines_above + content[header.start() :], header[1].decode())
        return _cells(bulletins.isc_rows(row for row in rows if row[1]), bulletins.COLUMNS)
    for signature, read in _BULLETINS.items():
        if re.search(signature, head.replace("\xa0".encode(), b" ")):
            return _cells(read(_lines(content)), bulletins.COLUMNS)
    return None


def _cells(rows: Iterator[Row], names: list[str]) -> Cells:
    repairs = Repairs()
    return Cells(gather(rows, distinct_names(names, repairs)), repairs)


def _lines(text: bytes) -> Iterator[bulletins.Line]:
    numbered = enumerate(lines_of(text), start=1)
    return ((number, line.rstrip("\n")) for number, line in numbered if line.strip())


def without_lone_quotes(content: bytes) -> bytes:
    """FDSN text has no quoting, so a quotation mark that is not closed opens no cell."""
    is_fdsn = _FDSN_HEADER.match(content)
    return re.sub(rb'\| *"([^"\r\n]*)(?![^\r\n])', rb"|\1", content) if is_fdsn else content


def fdsn_text(content: bytes) -> Cells | None:
    """A service's reply in the FDSN text format, however odd its rows; None for other content."""
    if not _FDSN_HEADER.match(content):
        return None
    lines = _lines(content)
    names = [name.strip("# ") for name in next(lines)[1].split("|")]
    places = [at for at, name in enumerate(names) if "location" in name.lower()]

    def split(line: str) -> list[str]:
        # The format has no quoting, so a bar in a place's name makes a cell too many.
        cells = line.split("|")
        for at in places[:1]:
            del cells[at : at + max(len(cells) - len(names), 0)]
        return (cells + [""] * len(names))[: len(names)]

    return _cells(((n, split(line)) for n, line in lines if not line.startswith("#")), names)


def _geojson(text: bytes) -> Cells:
    try:
        document = json.loads(text)
        features = [document] if document.get("type") == "Feature" else document["features"]
        events = [_geojson_event(feature) for feature in features]
    except json.JSONDecodeError as error:
        raise InputError(f"the JSON is damaged ({error}). Download it again.") from None
    except AttributeError, KeyError, TypeError, ValueError, RecursionError:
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
