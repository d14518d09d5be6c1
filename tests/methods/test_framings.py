"""Classes made from a numeric target."""

import json

import numpy as np
import pytest

import tamiz
from tamiz.core.errors import InputError
from tamiz.core.schema import Schema
from tamiz.methods.clusters import CLUSTERINGS
from tamiz.methods.framings import FRAMINGS, make_classes

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(
    ("y", "labels"),
    [
        ([0, 0, 1, 2, 3, 4], ["0", "0 to 1", "1 to 2", "2 to 3", "over 3"]),
        ([1000, 2000, 3000, 4000], ["up to 1000", "1000 to 2000", "2000 to 3000", "over 3000"]),
        ([-2, -1, 0, 1, 2], ["up to -2", "-2 to 0", "0", "0 to 1", "over 1"]),
        ([-1, 0], ["below 0", "0"]),
        ([0, 0, 5], ["0", "over 0"]),
        ([1, *[5] * 9], ["up to 1", "over 1"]),
        ([1.0001, 1.0002, 1.0003], ["up to 1.0001", "1.0001 to 1.0002", "over 1.0002"]),
    ],
)
def test_quantile_labels(y, labels, make_rows):
    assert make_classes(make_rows(y, y), "quantiles").labels == labels


def test_quantile_classes_ascend_and_zero_stands_alone(make_rows, rng):
    for _ in range(300):
        y = np.sort(rng.choice(rng.integers(-3, 4, size=4), size=rng.integers(2, 15)))
        if np.ptp(y):
            framing = make_classes(make_rows(y, y), "quantiles")
            codes = framing.assign(y[:, None], y)
            assert set(np.diff(codes)) <= {0, 1}
            assert codes[-1] + 1 == len(set(framing.labels)) >= 2
            assert not set(codes[y == 0]) & set(codes[y != 0])


@pytest.mark.parametrize("name", CLUSTERINGS)
def test_planted_groups_are_found_in_order_of_their_target(name, make_rows, rng):
    group = rng.integers(3, size=400)
    values = np.eye(3)[group] * [1e-8, 1, 1e12] * rng.normal(1, 0.01, (400, 1))
    values += rng.normal(0, 0.03, (400, 3)) * [1e-8, 1, 1e12]
    y = 10.0 * (group + 1) + rng.normal(0, 0.5, 400)
    framing = make_classes(make_rows(values[:200], y[:200]), name, 0)
    assert np.array_equal(framing.assign(values[200:], y[200:]), group[200:])
    assert framing.explained > 0.95
    assert json.loads(json.dumps(framing.diagnostics))["counts"] == list(np.bincount(group[:200]))


@pytest.mark.parametrize("name", FRAMINGS)
def test_awkward_tables_give_classes_or_a_cause(name, awkward_tables, make_rows):
    twins = make_rows(np.zeros(20), np.arange(20) % 2)
    assert make_classes(twins, name).diagnostics["counts"] == [10, 10]
    for title, rows in awkward_tables(0).items():
        try:
            framing = make_classes(rows, name, 0)
        except InputError:
            assert name != "quantiles" or not np.ptp(rows.y), title
        else:
            assert len(set(framing.assign(rows.values, rows.y))) == len(framing.labels) > 1, title


def test_a_large_table_is_sampled_and_wholly_assigned(make_rows, rng):
    y = rng.normal(size=4000) + 20 * (np.arange(4000) % 2)
    diagnostics = make_classes(make_rows(y, y), "ward", 0).diagnostics
    assert (diagnostics["clustered_rows"], diagnostics["counts"]) == (1500, [2000, 2000])


def test_wildfire_clusters_say_little_about_area(shared, make_rows):
    frame = tamiz.read_table(shared / "data/tables/forestfires.csv")
    area = frame.pop("area")
    schema = Schema.of(frame)
    rows = make_rows(schema.encode(frame), area, schema.n_levels)
    quantiles = make_classes(rows, "quantiles")
    assert quantiles.diagnostics["counts"][0] == (area == 0).sum()
    assert quantiles.explained > 0.9
    assert all(make_classes(rows, name).explained < 0.03 for name in CLUSTERINGS)
