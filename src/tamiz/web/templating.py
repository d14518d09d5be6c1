"""The app's templates, and the small ways of writing things that they share."""

import re
from datetime import datetime
from pathlib import PurePath
from urllib.parse import urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from tamiz import __version__
from tamiz.core.wording import counted, some
from tamiz.engine.events import duration
from tamiz.report.sentences import common as say
from tamiz.seismic.zones import NAMED_ZONES
from tamiz.web.examples import EXAMPLES
from tamiz.web.workspace import MAX_UPLOAD_BYTES, TOO_LARGE


def address(path: str, /, **fields: object) -> str:
    """A page's address. A field may have a list of values, and one with none is left out."""
    query = urlencode({name: value for name, value in fields.items() if value}, doseq=True)
    return f"{path}?{query}" if query else path


def file_title(name: str) -> str:
    return EXAMPLES[name].title if name in EXAMPLES else PurePath(name).name


def moment(seconds: float) -> str:
    """A time on this machine's clock."""
    time = datetime.fromtimestamp(seconds)
    return f"{time.day} {time:%b %Y, %H:%M}"


def figure(value: float) -> str:
    """One of the user's own numbers, which may be a year or a coordinate."""
    return f"{value:.0f}" if 1e5 <= abs(value) < 1e12 else f"{value:.6g}"


def estimate(value: float) -> str:
    """A predicted number, to four figures or to the unit."""
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e12 else f"{value:.4g}"


def percent(share: float) -> str:
    """A probability, never rounded to impossible or to certain."""
    if share > 0.99 or share < 0.001:
        return ">99%" if share > 0.5 else "<0.1%"
    return f"{share:.1%}" if share < 0.0995 else f"{share:.0%}"


def with_code(text: str) -> Markup:
    """A message, with its flags and what it has in backticks set as code."""
    parts = re.split(r"(`[^`]+`|(?<![\w-])--[a-z][a-z-]*)", text)
    return Markup().join(
        Markup("<code>%s</code>") % part.strip("`") if i % 2 else part
        for i, part in enumerate(parts)
    )


TEMPLATES = Environment(
    loader=PackageLoader("tamiz.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_FILTERS = (file_title, moment, counted, figure, estimate, percent, with_code, duration, some)
TEMPLATES.filters |= {f.__name__: f for f in (*_FILTERS, say.number, say.signed, say.span)}
TEMPLATES.globals |= {
    "address": address,
    "say": say,
    "NAMED_ZONES": [(zone.name, zone.longitude, zone.latitude) for zone in NAMED_ZONES],
    "version": __version__,
    "MAX_UPLOAD_BYTES": MAX_UPLOAD_BYTES,
    "TOO_LARGE": TOO_LARGE,
}
