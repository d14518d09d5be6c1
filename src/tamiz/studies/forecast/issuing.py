"""Reading the input of `forecast`, issuing it, and writing its folder."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

from tamiz.core.errors import InputError
from tamiz.runs.forecast import Forecasts, forecast_zones
from tamiz.runs.run import Run
from tamiz.seismic.catalogs.reading import read_catalog
from tamiz.seismic.forecasting.issuing import Request
from tamiz.seismic.forecasting.known import Known
from tamiz.seismic.zones import Zone, parse_zones
from tamiz.studies.common.sources import example_among, sources_of
from tamiz.studies.forecast.folder import check_folder, write_folder
lazy from tamiz.studies.forecast.settings import ForecastSettings
lazy from tamiz.tables.options import CatalogOptions


def issue(
    given: Sequence[object], settings: ForecastSettings, reading: CatalogOptions
) -> Forecasts:
    run = _run_in(given[0]) if given else None
    if run and len(given) == 1:
        raise InputError(f"{run.path} is a run. Give the catalog to forecast from after it.")
    sources, studied = sources_of(given[1:] if run else given), run.zone_models() if run else []
    zones = parse_zones(settings.zone)
    if settings.out is not None:
        check_folder(settings.out.expanduser(), sources)
    if not run and (example := example_among(sources)):
        zones = zones or [example.zone]
        if settings.mc is None and min(settings.magnitude, default=example.mc) >= example.mc:
            settings = replace(settings, mc=example.mc)
    options = run.reading(reading) if run else reading.given()
    catalog = read_catalog(*(source.data for source in sources), **options)
    forecasts = forecast_zones(
        Known.by(catalog, settings.at or settings.end, settings.end_day),
        zones if zones or run else [Zone("whole catalog")],
        settings,
        Request(settings.magnitude, settings.horizon, settings.simulations, settings.seed),
        studied,
    )
    if settings.out is not None:
        write_folder(settings.out.expanduser(), forecasts, sources, settings.seed)
    return forecasts


def _run_in(first: object) -> Run | None:
    if isinstance(first, str | PathLike) and Path(first).expanduser().is_dir():
        return Run(Path(first).expanduser())
    return first if isinstance(first, Run) else None
