"""Latitudes and longitudes, in decimal degrees or in degrees, minutes and seconds."""

import pandas as pd

from tamiz.seismic.catalogs.columns import angle_parts, counts_south_or_west, is_spoken_for
from tamiz.seismic.catalogs.fields import Fields, plain_numbers
from tamiz.tables.cells import is_text
from tamiz.tables.numbers import NUMBER, with_plain_signs

_HEMISPHERES = {"latitude": "NS", "longitude": "EWO"}
_NEGATIVE = "[SWO]"
_DECIMAL = "[0-9]+(?:[.,][0-9]+)?"
_MARKS = "[ \xa0°º˚度:'\u2032\u2019\xb4分\"″\u201d秒-]"
_ANGLE = (
    f"^(?P<sign>[-+]?) *(?P<degrees>{_DECIMAL})(?:{_MARKS}+(?P<minutes>{_DECIMAL})"
    f"(?:{_MARKS}+(?P<seconds>{_DECIMAL}))?)?{_MARKS}*$"
)
_IN_MINUTES = "coordinates converted from degrees and minutes"


def epicentres(fields: Fields) -> tuple[pd.Series, pd.Series]:
    """Degrees north, and degrees east from -180 to 180."""
    if {"latitude", "longitude"} <= fields.roles.keys() and "position" not in fields.given:
        north, east = (_coordinate(fields, role) for role in _HEMISPHERES)
    else:
        pairs = fields.texts("position").str.replace(r"^([0-9].*?[NS]),?\s+", r"\1;", regex=True)
        gaps = (r"\s*[;/]\s*", r",?\s+")
        gap = next((gap for gap in gaps if pairs.str.contains(gap).any()), ",")
        north = _angles(fields, "latitude", pairs.str.replace(f"{gap}.*", "", regex=True))
        east = _angles(fields, "longitude", pairs.str.replace(f"^.*?{gap}(.*)", r"\1", regex=True))
    north, east = fields.checked("latitude", north), fields.checked("longitude", east)
    fields.repairs.add("longitudes above 180 moved to the west", (east > 180).sum())
    return north, east.mask(east > 180, (east - 360).round(10))


def _coordinate(fields: Fields, role: str) -> pd.Series:
    """A coordinate from its column and from any that follow with its minutes or hemisphere."""
    arcs = angle_parts(fields.names).get(role, [])
    letters = fields.beside([fields.roles[role], *arcs][-1])
    if letters and _holds_hemispheres(fields, letters, role):
        arcs = [*arcs, letters]
    if arcs or is_text(fields.column(role)):
        texts = fields.texts(role)
        for name in arcs:
            texts = (texts + " " + fields.texts_under(name)).str.strip().mask(texts == "", "")
        values = _angles(fields, role, texts.rename(fields.roles[role]))
    else:
        values = fields.number(role)
    if counts_south_or_west(fields.heading(role)) and not (values < 0).any():
        fields.repairs.add("degrees south or west made negative", values.count())
        return -values
    return values


def _holds_hemispheres(fields: Fields, name: str, role: str) -> bool:
    if is_spoken_for(name):
        return False
    sample = fields.sample(name)
    return not sample.empty and bool(sample.str.upper().isin(list(_HEMISPHERES[role])).all())


def _angles(fields: Fields, role: str, texts: pd.Series) -> pd.Series:
    """Degrees from cells such as -36.1, 36.1°S, 36°06.0'S, S 36 06 00 or 36S06.0."""
    if (plain := plain_numbers(texts)) is not None:
        return plain
    if (texts.str.fullmatch(NUMBER) | (texts == "")).all():
        return fields.number(role, texts)
    upper = with_plain_signs(texts).str.upper()
    # The letter must stand apart from others, so that a word is not taken for a hemisphere.
    bare = upper.str.replace(f"^([^A-Z]*)[{_HEMISPHERES[role]}]([^A-Z]*)$", r"\1 \2", regex=True)
    parts = bare.str.strip().str.extract(_ANGLE).fillna("")
    in_minutes = parts["minutes"] != ""
    wrong = (texts != "") & (parts["degrees"] == "")
    wrong |= in_minutes & parts["degrees"].str.contains("[.,][0-9]*[1-9]")
    fields.refuse(
        texts, wrong, f"is not a {role}. Correct it, or use --missing if it marks a missing value."
    )
    values = fields.number(role, parts["degrees"].mask(wrong, "").rename(texts.name))
    for part, per_degree in [("minute", 60), ("second", 3600)]:
        arc = fields.number(f"arc {part}", parts[f"{part}s"].rename(texts.name))
        values += fields.checked(f"arc {part}", arc.fillna(0)) / per_degree
    fields.repairs.add(_IN_MINUTES, in_minutes.sum())
    fields.repairs.add("units removed from cells", (~in_minutes & (bare != texts)).sum())
    negative = (parts["sign"] == "-") | upper.str.contains(_NEGATIVE)
    return values.mask(in_minutes, values.round(10)).mask(negative, lambda degrees: -degrees)
