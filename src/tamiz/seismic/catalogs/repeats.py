"""Finding the events that a catalog, or several together, lists more than once."""

import pandas as pd

_VALUES = ["time", "latitude", "longitude", "depth", "magnitude"]
_REVISION_SECONDS = 60
_REVISION_DEGREES = 2.0
_TWIN_SECONDS = 2
_TWIN_DEGREES = 0.5


def without_repeats(events: pd.DataFrame) -> pd.DataFrame:
    """Events that also have `id`, `updated` and `source`, with one version of each."""
    events = events.drop(index=_superseded(events))
    return events.drop(index=_copies(events))


def _follows_closely(events: pd.DataFrame, seconds: float, degrees: float) -> pd.Series:
    """Which events are that near to the one in the row before."""
    north, east = events["latitude"].diff().abs(), events["longitude"].diff().abs()
    near = (north <= degrees) & ((east <= degrees) | (east >= 360 - degrees))
    return near & (events["time"].diff().abs() <= pd.Timedelta(seconds=seconds))


def _superseded(events: pd.DataFrame) -> pd.Index:
    """Older versions of an event. An identifier alone is no proof, since files reuse them."""
    # Short whole numbers count rows, and say nothing about which event a row is.
    named = events["id"].duplicated(keep=False) & ~events["id"].str.fullmatch("[0-9]{0,5}")
    versions = events[named].sort_values(["id", "time"])
    same = versions["id"] == versions["id"].shift()
    same &= _follows_closely(versions, _REVISION_SECONDS, _REVISION_DEGREES)
    # An identifier that comes back at another time names a network or a sequence.
    shared = (~same).groupby([versions["id"], versions["source"]]).transform("sum") > 1
    shared = shared.groupby(versions["id"]).transform("any")
    versions = versions.assign(event=(~same).cumsum())[~shared]
    versions = versions.sort_index().sort_values("updated", kind="stable")
    return versions.index[versions["event"].duplicated(keep="last")]


def _copies(events: pd.DataFrame) -> pd.Index:
    """Rows equal in every value to an earlier one."""
    rows = events[events["time"].duplicated(keep=False)]
    # In one file, equal rows are still two events if their identifiers differ, or if they have
    # none and their time is too coarse to tell.
    coarse = (events["time"] == events["time"].dt.floor("min")).groupby(events["source"]).all()
    doubtful = (rows["id"] == "") & rows["source"].map(coarse).astype(bool)
    plain = rows.duplicated([*_VALUES, "source", "id"]) & ~doubtful
    rest = rows[~plain]
    nth = rest.groupby([*_VALUES, "source"], dropna=False).cumcount()
    return rows.index[plain].union(rest.index[rest[_VALUES].assign(nth=nth).duplicated()])


def count_twins(events: pd.DataFrame) -> int:
    """How many events, in time order, look like another source's account of the one before."""
    other_source = events["source"].diff() != 0
    return int((other_source & _follows_closely(events, _TWIN_SECONDS, _TWIN_DEGREES)).sum())
