"""The folder of a forecast: its bulletin and its exports."""

from collections.abc import Sequence
from pathlib import Path

from tamiz.core.errors import InputError
from tamiz.core.files import write_whole
from tamiz.report.bulletin import MARK, bulletin
from tamiz.runs.folder import file_name
from tamiz.seismic.catalogs.examples import EXAMPLES
from tamiz.seismic.forecasting import exports
lazy from tamiz.runs.forecast import Forecasts
lazy from tamiz.seismic.forecasting.results import ZoneForecast
lazy from tamiz.studies.common.sources import Source

BULLETIN, OTHER_ZONES = "forecast.html", "zones"
_EXPORTS = ("forecast.json", "sequence.json", "catalogs.csv", "rates.dat", "rates.geojson")


def check_folder(folder: Path, sources: Sequence[Source]) -> None:
    """Only the files of an earlier forecast may be replaced."""
    remedy = "Nothing was changed. Choose another --out."
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, not a folder. {remedy}")
    page, inputs = folder / BULLETIN, {source.location for source in sources}
    ours = page.is_file() and MARK.encode() in page.read_bytes()
    for path in _written(folder):
        if not ours or str(path.resolve()) in inputs:
            raise InputError(f"The forecast would replace {path}. {remedy}")


def write_folder(folder: Path, forecasts: Forecasts, sources: Sequence[Source], seed: int) -> None:
    """The first zone's exports go beside the bulletin, and each other's into its own folder."""
    credits = [EXAMPLES[s.location].credit for s in sources if s.location in EXAMPLES]
    files = {folder / BULLETIN: bulletin(forecasts, [s.name for s in sources], credits, seed)}
    for i, forecast in enumerate(forecasts.zones):
        own = folder / OTHER_ZONES / file_name(i, forecast.zone.name) if i else folder
        files |= {own / name: text for name, text in _exports(forecast).items()}
    try:
        for path in set(_written(folder)) - set(files):
            path.unlink()
        for path, text in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            write_whole(path, text)
    except OSError as error:
        raise InputError(
            f"{folder} cannot be written ({error.strerror}). Choose another --out."
        ) from None


def _exports(forecast: ZoneForecast) -> dict[str, str]:
    tables = (exports.usgs_json(forecast, area) for area in forecast.areas)
    return dict(zip(("forecast.json", "sequence.json"), tables, strict=False)) | {
        "catalogs.csv": exports.catalogs_csv(forecast),
        "rates.dat": exports.rates_dat(forecast),
        "rates.geojson": exports.rates_geojson(forecast),
    }


def _written(folder: Path) -> list[Path]:
    """The files there that have the names of a forecast's."""
    folders = [folder, *folder.glob(f"{OTHER_ZONES}/[0-9][0-9]-*")]
    paths = [folder / BULLETIN, *(each / name for each in folders for name in _EXPORTS)]
    return [path for path in paths if path.exists()]
