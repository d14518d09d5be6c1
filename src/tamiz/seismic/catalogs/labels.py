"""What a catalog says of each event in words: its type, its status and its magnitude's type."""

import re

import pandas as pd

from tamiz.seismic.catalogs.columns import key, words
from tamiz.seismic.catalogs.fields import Fields, mostly

_SCALE = "[Mm](?:[BbWwLlSsDdJjCcVvHhNnTt_][A-Za-z_0-9()]{0,6}|[EeIi]|fa|un)?"

# Types are matched in lower case, without accents or punctuation. The codes are those of the
# IASPEI Seismic Format (ISF) and of the ANSS networks.
_EARTHQUAKE = re.compile(
    r"earth ?quake|(?:^| )s[ei]+sm[oea]s?(?: |$)|terremot|temblor|tremblement|beben|beving|deprem"
    r"|gempa|σεισμ|землетряс|地震|^(?:quake|eq|[ksfd]e)$"
)
# These are kept too, but also occur in columns that sort earthquakes in some other way.
_MAY_BE_EARTHQUAKE = re.compile(
    r"induc|induz|indott|trigger|reservoir|fluid|fractur|te[ck]toni|shock|swarm|replica"
    r"|unk|undef|undet|unclass|uncertain|unident|desconoc|not (?:reported|set|known|specified)"
    r"|^(?:|[ks]i|uk|u|[lr]e?|ts?|d|vt|local|regional|distant|teleseism(?:ic)?|volcanico?|felt"
    r"|natural|(?:seismic )?event)$"
)
# The other types of QuakeML, SeisComP and ISF, for files in which no type says "earthquake".
_NOT_EARTHQUAKE = re.compile(
    r"blast|explos|detonat|quarry|cantera|voladura|^mining|collapse|burst|nuclear|sonic|slide"
    r"|avalanche|(?:ice|frost) ?quake|eruption|tremor|not (?:existing|locatable)|duplicate|^other"
    r"|^outside|meteor|crash|thunder|acoustic|atmospheric|anthropogenic|road cut|levee|debris"
    r"|rocket|artillery|aircraft|calving|rockfall|pyroclastic|lahar|^(?:qb|ex|nt|ls|[ks][mhxnr])$"
)
_DENIAL = re.compile("^no[nt]? (?:an )?earthquake")
_WITHDRAWN = "deleted|rejected|retracted|withdrawn|cancell?ed|duplicate|eliminado|rechazado"
# Up to this many events, a type's share of the file says little.
_FEW = 10
_MOST_TYPES = 20


def event_labels(fields: Fields) -> dict[str, pd.Series]:
    """Each event's `type`, its `magnitude_type`, and the `withdrawn` status that it may have."""
    _sort_type_columns(fields)
    return {
        "type": fields.texts("type"),
        "magnitude_type": _magnitude_types(fields),
        "withdrawn": _withdrawals(fields),
    }


def _sort_type_columns(fields: Fields) -> None:
    """A column called just "type" may hold the magnitude's type, and ISC has one of each."""
    if "type" in fields.roles and "type" not in fields.given:
        for name in [fields.roles.pop("type"), *fields.spare("type")]:
            is_scale = mostly(fields.sample(name), _SCALE)
            fields.roles.setdefault("magnitude_type" if is_scale else "type", name)
    for name in fields.unclaimed():
        if "type" not in fields.roles and _holds_types(fields.sample(name)):
            fields.roles["type"] = name
            fields.repairs.add(f"column {name!r} read as the type of event")


def _holds_types(sample: pd.Series) -> bool:
    """Whether most cells just say "earthquake", or all are standard codes and some a blast's."""
    shares = sample.value_counts(normalize=True).head(_MOST_TYPES)
    shares.index = shares.index.map(_plain)
    if (shares.index.str.len() > 2).any():
        bare = [text for text in shares.index if " " not in text and len(text) > 2]
        return shares[shares.index.isin(list(filter(_EARTHQUAKE.search, bare)))].sum() > 0.5
    # Countries and networks have two-letter codes too, so one unknown code is enough to say no.
    others = list(filter(_NOT_EARTHQUAKE.search, shares.index))
    kept = shares.drop(others)
    known = all(_EARTHQUAKE.search(code) or _MAY_BE_EARTHQUAKE.search(code) for code in kept.index)
    return bool(others) and known and kept.sum() > 0.5


def _plain(label: str) -> str:
    return " ".join(words(label))


def _magnitude_types(fields: Fields) -> pd.Series:
    """From their own column, or else from cells such as "4.5 Ml" or a heading such as Mw."""
    heading = fields.heading("magnitude")
    named = [word for word in re.findall(r"[^\W_]+", heading) if re.fullmatch(_SCALE, word)]
    scale = next((word for word in named if len(word) > 1), "")
    # A column of types says nothing of another magnitude, such as a converted Mw.
    if "magnitude_type" in fields.roles and (not scale or "magnitude_type" in fields.given):
        return fields.texts("magnitude_type")
    if fields.sample(fields.roles["magnitude"]).str.contains("[Mm][A-Za-z]").any():
        in_cells = fields.texts("magnitude").str.extract("([Mm][A-Za-z_]+)", expand=False)
        return in_cells.fillna(scale)
    return pd.Series(scale, index=fields.cells.frame.index, dtype="str")


def _withdrawals(fields: Fields) -> pd.Series:
    found = pd.Series("", index=fields.cells.frame.index, dtype="str")
    if "status" in fields.roles:
        for name in [fields.roles["status"], *fields.spare("status")]:
            status = fields.cells.frame[name].astype("str").str.lower()
            withdrawn = status.str.fullmatch(_WITHDRAWN)
            found = found.mask(withdrawn, status) if withdrawn.any() else found
    return found


def reasons_to_leave_out(fields: Fields, types: pd.Series, withdrawn: pd.Series) -> pd.Series:
    """For each event that is withdrawn or is no earthquake, the words to count it under."""
    reasons = pd.Series("", index=types.index, dtype="str")
    for label in _other_types(fields, types):
        reasons = reasons.mask(types == label, f"non-earthquakes of type {label[:40]!r}")
    for status in set(withdrawn.unique()) - {""}:
        reasons = reasons.mask(withdrawn == status, f"events with the status {status!r}")
    return reasons


def _other_types(fields: Fields, types: pd.Series) -> list[str]:
    """Once a file calls some events earthquakes, a type that says neither that nor "unknown"."""
    counts = types.value_counts()
    plain = {str(label): _plain(str(label)) for label in counts.index}
    earthquakes = {
        label
        for label, text in plain.items()
        if _EARTHQUAKE.search(text) and not _DENIAL.match(text)
    }
    others = []
    for label in plain.keys() - earthquakes:
        if _NOT_EARTHQUAKE.search(plain[label]) or _DENIAL.match(plain[label]):
            others.append(label)
        elif _MAY_BE_EARTHQUAKE.search(plain[label]):
            continue
        # Whatever most of an earthquake catalog is called, it is earthquakes.
        elif earthquakes and counts[label] <= max(len(types) / 2, _FEW):
            others.append(label)
        elif earthquakes or key(fields.roles["type"]) not in ("type", "tipo"):
            fields.repairs.add("events of a type that is not known kept", counts[label])
    return sorted(others)
