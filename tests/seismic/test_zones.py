import json

import numpy as np
import pandas as pd
import pytest

from tamiz.core.errors import InputError
from tamiz.seismic.grids import Grid
from tamiz.seismic.zones import Zone, parse_zone

BOX = [(10, 40), (12, 40), (12, 41), (10, 41), (10, 40)]
FIJI = [(178, -19), (-178, -19), (-178, -16), (178, -16), (178, -19)]


@pytest.fixture
def zone_in(tmp_path):
    def read(content, name="zone.csv"):
        text = content if isinstance(content, str) else json.dumps(content)
        (tmp_path / name).write_text(text, encoding="utf-8")
        return parse_zone(tmp_path / name)

    return read


def polygon(*rings):
    return {"type": "Polygon", "coordinates": rings}


def collection(*shapes):
    features = [{"type": "Feature", "properties": {}, "geometry": shape} for shape in shapes]
    return {"type": "FeatureCollection", "features": features}


def test_tables_and_geojson_give_one_zone_that_needs_its_file_no_more(zone_in):
    zone = zone_in(polygon(BOX), "zone.geojson")
    for text in [
        "latitude,longitude\n40,10\n40,12\n41,12\n41,10\n",
        "\ufeffLon;Lat\r\n10,000;40,000\r\n12,000;40,000\r\n12,000;41,000\r\n10,000;41,000\r\n",
        "lat\tlon\n40.000\t10.000\n41.000\t10.000\n41.000\t12.000\n40.000\t12.000\n",
    ]:
        assert zone_in(text).outline.equals(zone.outline)
    assert Zone(**json.loads(json.dumps(vars(zone)))) == zone
    assert zone.covers([40.5, 41, 40, 41.01], [11, 11, 10, 11]).tolist() == [1, 1, 1, 0]
    band = np.sin(np.radians(41)) - np.sin(np.radians(40))
    assert zone.area_km2 == pytest.approx(6371**2 * np.radians(2) * band)


def test_holes_are_left_out_and_overlapping_parts_count_once(zone_in):
    hole = [(10.5, 40.2), (11, 40.2), (11, 40.8), (10.5, 40.2)]
    beside = [(11.5, 40), (13, 40), (13, 41), (11.5, 41), (11.5, 40)]
    zone = zone_in(collection(polygon(BOX, hole), polygon(beside)), "zone.json")
    assert zone.covers([40.3, 40.5, 40.5], [10.9, 11.7, 12.5]).tolist() == [False, True, True]
    assert zone.outline.area == pytest.approx(3 - 0.15)


def test_a_polygon_crosses_the_date_line_however_it_is_written(zone_in):
    west = [(180 if x < 0 else x, y) for x, y in FIJI]
    halves = [west, [(-x, y) for x, y in west]]
    past_180 = [(x % 360, y) for x, y in FIJI]
    for shape in [polygon(FIJI), polygon(past_180), collection(*map(polygon, halves))]:
        zone = zone_in(shape, "fiji.json")
        assert zone.covers([-17] * 4, [179, -179, 180, 0]).tolist() == [True, True, True, False]
        assert len(Grid.over(zone)) == 40 * 30


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("latitude,longitude\n40,10\n41,12\n40,12\n41,10\n", r"crosses itself at 40\.5, 11.*order"),
        ("latitude,longitude\n40,10\n41,12\n", "empty.*three corners"),
        ("latitude,longitude\n40,10\n41,11\n42,12\n", "empty.*one line"),
        ("latitude,longitude\n40,10\n41,\n42,12\n40,13\n", "corner 2"),
        ("latitude,longitude\n140,10\n141,11\n140,12\n", "beyond ±90"),
        ("latitude,longitude\n80,0\n80,120\n80,-120\n", "pole"),
        ("a,b\n40,10\n41,11\n40,12\n", "named latitude and longitude"),
        (collection(), "no polygon"),
        ({"type": "Point", "coordinates": [1, 2]}, "no polygon"),
        ('{"type": "Polygon"', "not valid GeoJSON"),
    ],
)
def test_a_faulty_polygon_is_refused_with_its_cause(zone_in, content, cause):
    with pytest.raises(InputError, match=f"zone.csv: .*{cause}"):
        zone_in(content)


def test_the_benchmark_polygons_have_their_published_areas(shared):
    folder = shared / "data/earthquakenpp"
    for spec in json.loads((folder / "benchmark.json").read_text()).values():
        area = parse_zone(folder / spec["polygon"]).area_km2
        assert area == pytest.approx(spec["area_km2"], rel=0.004)


@pytest.mark.parametrize("zone", [Zone("a", 60, 179.5, 150), Zone("b", 88, 0, 400), None])
def test_samples_are_uniform_over_cells_that_add_up_to_the_zone(zone, zone_in):
    zone = zone or zone_in("lat,lon\n0,0\n70,3\n0,6\n")
    grid = Grid.over(zone, 0.5)
    assert grid.area_km2.sum() == pytest.approx(zone.area_km2, rel=0.03)
    latitudes, longitudes = zone.sample(20_000, np.random.default_rng(0))
    cells = grid.locate(latitudes, longitudes)
    assert zone.covers(latitudes, longitudes).all() and cells.min() >= 0
    assert (np.abs(longitudes - grid.centres[1][cells]) <= 0.25).all()
    expected = np.average(grid.centres[0], weights=grid.area_km2)
    assert grid.centres[0][cells].mean() == pytest.approx(expected, abs=0.02 * latitudes.std())


def test_points_on_the_lines_of_a_grid_have_a_cell(zone_in):
    grid = Grid.over(zone_in(polygon(BOX), "box.json"))
    cells = grid.locate(np.array([40.3, 41.0, 40.0]), np.array([10.7, 12.0, 10.0]))
    assert grid.south[cells].tolist() == [40.3, 40.9, 40.0]
    assert grid.west[cells].tolist() == [10.7, 11.9, 10.0]


@pytest.mark.parametrize(
    ("longitudes", "widest"), [([179, -179, 178], 4), ([5, 5, 5], 1), (range(-180, 180, 30), 361)]
)
def test_a_whole_catalog_is_bounded_closely(longitudes, widest):
    events = pd.DataFrame({"longitude": longitudes, "latitude": 10.0})
    zone = Zone("all").bounded(events)
    west, _, east, _ = zone.outline.bounds
    assert zone.contains(events).all() and zone.area_km2 > 0 and east - west < widest
