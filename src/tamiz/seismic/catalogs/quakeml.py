"""The events in QuakeML, each with one origin and one magnitude."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError, iterparse

from tamiz.core.errors import InputError
from tamiz.tables.files import lines_of

COLUMNS = ["id", "eventtype", "status", "time", "latitude", "longitude", "depth (m)"]
COLUMNS += ["magnitude", "magtype"]


def quakeml_rows(text: bytes) -> Iterator[list[str]]:
    # Entities can only be declared in a DOCTYPE, and QuakeML has none.
    if b"<!DOCTYPE" in text:
        raise InputError("QuakeML may not have a DOCTYPE. Remove that declaration.")
    try:
        for _, element in iterparse(lines_of(text.lstrip())):
            if element.tag.rpartition("}")[2] == "event":
                yield _row(element)
                element.clear()
    except ParseError as error:
        raise InputError(f"the QuakeML is damaged ({error}). Download it again.") from None


def _row(event: Element) -> list[str]:
    origin = _origin(event)
    magnitude = _magnitude(event, origin)
    place = ("time", "latitude", "longitude", "depth")
    return [
        # Where the identifier is a query, the part that other formats give.
        re.sub(r".*eventid=([^&]+).*", r"\1", event.get("publicID", "")),
        _text(event, "type"),
        _text(origin, "evaluationStatus"),
        *(origin.findtext(f"{{*}}{name}/{{*}}value", "") for name in place),
        magnitude.findtext("{*}mag/{*}value", ""),
        _text(magnitude, "type"),
    ]


def _text(element: Element, tag: str) -> str:
    return element.findtext(f"{{*}}{tag}", "").strip()


def _is_rejected(element: Element) -> bool:
    return _text(element, "evaluationStatus").lower() == "rejected"


def _origin(event: Element) -> Element:
    """The preferred origin, else that of the preferred magnitude, else the first not rejected."""
    preferred, magnitude = _text(event, "preferredOriginID"), _text(event, "preferredMagnitudeID")
    measured = [m for m in event.findall("{*}magnitude") if m.get("publicID") == magnitude]
    located = [_text(each, "originID") for each in measured]

    def rank(origin: Element) -> tuple[bool, ...]:
        name = origin.get("publicID")
        return name != preferred, _is_rejected(origin), name not in located

    return min(event.findall("{*}origin"), key=rank, default=Element("origin"))


def _magnitude(event: Element, origin: Element) -> Element:
    """The preferred magnitude, else one of this origin, else one of none; never one rejected."""
    preferred = _text(event, "preferredMagnitudeID")

    def rank(magnitude: Element) -> tuple[bool, ...]:
        owner = _text(magnitude, "originID")
        return (
            magnitude.get("publicID") != preferred,
            owner != origin.get("publicID"),
            owner != "",
            not _text(magnitude, "type").lower().startswith("mw"),
        )

    usable = [each for each in event.findall("{*}magnitude") if not _is_rejected(each)]
    return min(usable, key=rank, default=Element("magnitude"))
