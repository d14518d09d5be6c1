import numpy as np
import pytest

from tamiz.seismic import csep as ours
from tamiz.seismic.grids import Grid
from tamiz.seismic.zones import Zone

GRID = Grid.over(Zone("circle", 35.0, -117.0, 60.0))


def draw(rng, n_catalogs, mean=6.0, spread=0.1, b=1.0):
    """Clustered catalogs: each event's catalog, latitude, longitude and magnitude."""
    catalogs = np.repeat(
        np.arange(n_catalogs), rng.negative_binomial(2, 2 / (2 + mean), n_catalogs)
    )
    y, x = rng.normal(0, spread, (2, len(catalogs))).clip(-0.35, 0.35)
    return catalogs, 35 + y, x - 117, 2.95 + rng.exponential(1 / b / np.log(10), len(catalogs))


def run_ours(simulated, observed, n_catalogs):
    cells, bins = (
        [GRID.locate(events[1], events[2]) for events in (simulated, observed)],
        [ours.magnitude_bins(events[3], 2.95) for events in (simulated, observed)],
    )
    return [
        ours.number_test(simulated[0], n_catalogs, len(observed[0])),
        ours.spatial_test(simulated[0], *cells),
        ours.magnitude_test(simulated[0], *bins),
    ]


def test_a_true_forecast_passes_and_each_fault_fails_its_own_test():
    rng = np.random.default_rng(0)
    simulated = draw(rng, 2000, mean=30)

    def pass_rates(**truth):
        days = [run_ours(simulated, draw(rng, 1, **{"mean": 30} | truth), 2000) for _ in range(60)]
        return [
            np.mean([test.passed for test in tests if test]) for tests in zip(*days, strict=True)
        ]

    assert min(pass_rates()) > 0.85
    assert pass_rates(mean=400)[0] < 0.2
    assert pass_rates(spread=0.2)[1] < 0.2
    assert pass_rates(b=0.1)[2] < 0.4


def test_a_day_without_events_has_only_a_number_test():
    rng = np.random.default_rng(0)
    number, *others = run_ours(draw(rng, 100), draw(rng, 0), 100)
    assert number.at_least == 1 and others == [None, None]


@pytest.mark.parametrize("spread", [0.1, 0.3])
def test_the_tests_agree_with_pycsep(spread):
    pytest.importorskip("csep")
    from csep.core import catalog_evaluations, catalogs, forecasts, regions

    region = regions.CartesianGrid2D.from_origins(
        np.column_stack([GRID.west, GRID.south]), dh=0.1, magnitudes=2.95 + 0.1 * np.arange(70)
    )

    def catalog(events, number):
        rows = [(str(i), 0, y, x, 5, m) for i, y, x, m in zip(*events, strict=True) if i == number]
        return catalogs.CSEPCatalog(data=rows, region=region, catalog_id=number)

    rng = np.random.default_rng(1)
    simulated, observed = draw(rng, 200), draw(rng, 1, mean=15, spread=spread)
    forecast = forecasts.CatalogForecast(
        catalogs=[catalog(simulated, i) for i in range(200)], region=region, n_cat=200, name="ours"
    )
    names = ["number_test", "spatial_test", "magnitude_test"]
    for name, result in zip(names, run_ours(simulated, observed, 200), strict=True):
        theirs = getattr(catalog_evaluations, name)(forecast, catalog(observed, 0), verbose=False)
        assert result.observed == pytest.approx(theirs.observed_statistic)
        assert (result.at_least, result.at_most) == pytest.approx(theirs.quantile)
