"""What a forecast says, in plain words."""

import re

from tamiz.core.schema import from_days
from tamiz.core.wording import counted
from tamiz.seismic.forecasting.exports import WARNING
from tamiz.seismic.forecasting.results import horizon_label, model_name
from tamiz.seismic.quality import day_text
lazy from tamiz.runs.forecast import Forecasts
lazy from tamiz.seismic.forecasting.results import AreaForecast, Outlook, ZoneForecast

# The headline is about the least magnitude whose usual chance leaves room for a rise.
_UNUSUAL = 0.1
# A usual chance above this cannot even double, so a ratio would hide a great sequence.
_LIKELY = 0.5


def minute(days: float) -> str:
    return f"{from_days(days):%Y-%m-%d %H:%M} UTC"


def percent(chance: float) -> str:
    """Two figures, and never certainty either way."""
    if not 1e-5 <= chance <= 0.99:
        return ">99%" if chance > 0.5 else "<0.001%"
    return f"{100 * chance:.2g}%"


def amount(value: float) -> str:
    """Two figures, or a whole number."""
    return "<0.001" if value < 0.001 else f"{value:,.0f}" if value >= 9.95 else f"{value:.2g}"


def times_usual(outlook: Outlook) -> str:
    ratio = outlook.ratio
    return "over 1,000" if ratio > 1000 else amount(float(f"{ratio:.2g}"))


def count_range(outlook: Outlook) -> str:
    low, high = outlook.lower, outlook.upper
    return f"{low:,}–{high:,}" if high > low else f"{low:,}"


def within(horizon: float) -> str:
    return f"within {re.sub('^1 ', 'a ', horizon_label(horizon))}"


def rows(area: AreaForecast) -> list[tuple[str, list[Outlook]]]:
    """A label and each horizon's outlook, for each magnitude and for the mainshock's."""
    magnitudes = dict.fromkeys(each.magnitude for each in area.outlooks)
    table = [(f"M{m:g}+", [o for o in area.outlooks if o.magnitude == m]) for m in magnitudes]
    if above := area.above_mainshock:
        table.append((f"M{above[0].magnitude:.1f}+ (mainshock)", above))
    return table


def headline(forecast: ZoneForecast) -> str:
    outlooks = [o for o in forecast.areas[0].outlooks if o.horizon == forecast.main_horizon]
    main = next((each for each in outlooks if each.usual < _UNUSUAL), outlooks[-1])
    times = times_usual(main)
    against = "about the usual" if times == "1" else f"{times} times the usual"
    if main.usual > _LIKELY:
        against = f"and the expected number is {amount(main.expected)} ({count_range(main)})"
    return (
        f"The chance of magnitude {main.magnitude:g} or more {within(main.horizon)} is "
        f"{percent(main.probability)}, {against}."
    )


def mainshock(forecast: ZoneForecast) -> str | None:
    if (shock := forecast.mainshock) is None:
        return None
    area = forecast.areas[-1]
    above = next(each for each in area.above_mainshock if each.horizon == forecast.main_horizon)
    where = f" within {area.zone.radius_km:g} km of it" if len(forecast.areas) > 1 else ""
    return (
        f"The latest mainshock is the M{shock.magnitude:.1f} of {minute(shock.day)}, at "
        f"{shock.latitude:.2f}, {shock.longitude:.2f}. The chance of one as large or larger{where} "
        f"is {percent(above.probability)} {within(above.horizon)}."
    )


def basis(forecast: ZoneForecast) -> str:
    model, b = forecast.model, forecast.quality.b
    place = "in and around the zone" if model.zone != forecast.zone else "in the zone"
    events = counted(model.n_events, "earthquake")
    slope = f", and the local b is {b.b:.2f} ± {b.error:.2f}" if b.error > 0 else ""
    return (
        f"The model is {model_name(model)}, fitted to {events} "
        f"{place} from {day_text(model.start)} to {minute(forecast.fitted_until)}. "
        f"They are those of magnitude {forecast.history.mc:g} (Mc) or more{slope}."
    )


def alarms(forecasts: Forecasts, zone: str) -> list[str]:
    """A line for each of a run's data sets in a zone."""
    lines = []
    for entry in forecasts:
        if entry["zone"] == zone and entry["alarm"] is not None:
            start, end = (text[:16].replace("T", " ") for text in (entry["start"], entry["end"]))
            limit = entry["alarm_threshold"]
            rule = f"by {entry['alarm_model']}" if limit is None else f"above {percent(limit)}"
            lines.append(
                f"{entry['name']}, {start} to {end} UTC: {percent(entry['probability'] or 0)}, "
                f"{entry['ratio']:.1f} times the usual. "
                f"Alarm {'ON' if entry['alarm'] else 'off'} (raised {rule})."
            )
    return lines


def unserved(forecasts: Forecasts) -> list[str]:
    """Why some zones have no forecast."""
    return list(dict.fromkeys(e["notes"][0] for e in forecasts if e["probability"] is None))


def as_text(forecasts: Forecasts) -> str:
    """All of it, for a terminal."""
    lines = []
    for forecast in forecasts.zones:
        lines += [f"{forecast.zone.name}, from {minute(forecast.at)}", headline(forecast)]
        lines += filter(None, [mainshock(forecast), *alarms(forecasts, forecast.zone.name)])
        for area in forecast.areas:
            lines += ["", *_table(area, forecast.horizons)]
        lines += ["", "Each cell: the chance of one or more, and the expected number (95% range)."]
        lines += [basis(forecast), ""]
    lines += [f"{e['name']}: no forecast." for e in forecasts if e["probability"] is None]
    return "\n".join([*lines, WARNING])


def _table(area: AreaForecast, horizons: list[float]) -> list[str]:
    cells = [[area.zone.name, *map(horizon_label, horizons)]]
    for label, outlooks in rows(area):
        texts = (
            f"{percent(o.probability)}  {amount(o.expected)} ({count_range(o)})" for o in outlooks
        )
        cells.append([label, *texts])
    widths = [max(map(len, column)) + 3 for column in zip(*cells, strict=True)]
    return ["".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in cells]
