"""What every preparation promises."""

import dataclasses

import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline

from tamiz.core.errors import InputError
from tamiz.core.schema import Schema
from tamiz.methods.names import METHODS, make, names_of

pytestmark = pytest.mark.filterwarnings("error")
every_step = pytest.mark.parametrize("name", names_of("preparation"))


def is_plain(state):
    if dataclasses.is_dataclass(state):
        return is_plain(vars(state))
    if isinstance(state, dict):
        return is_plain(list(state.values()))
    if isinstance(state, list):
        return all(is_plain(item) for item in state)
    return state is None or type(state) in (bool, int, float, str, np.ndarray)


@pytest.fixture
def jobs(rng):
    area = rng.uniform(50, 500, 60)
    frame = pd.DataFrame(
        {
            "area": area,
            "kind": pd.Categorical(rng.choice(["house", "shop"], 60), ["shop", "house"]),
            "steel": np.where(rng.random(60) < 0.2, np.nan, area * rng.uniform(2, 3, 60)),
        },
        index=range(100, 160),
    )
    return frame, pd.Series(area * rng.uniform(4, 5, 60), frame.index, name="waste")


@every_step
@pytest.mark.parametrize("n_classes", [0, 4])
def test_awkward_tables(name, n_classes, awkward_tables):
    for title, rows in awkward_tables(n_classes if METHODS[name].classifier else 0).items():
        values, y = rows.values.copy(), rows.y.copy()
        step = make(name, **({"share": 0.4} if name in ("trim", "dendrogram") else {}))
        after = step.prepare_rows(rows)
        assert np.array_equal(rows.values, values, equal_nan=True), title
        assert np.array_equal(rows.y, y), title
        assert len(after) >= len(rows) / 2, title
        assert after.values.flags.c_contiguous, title
        assert (after.n_levels.dtype, after.y.dtype) == (np.int64, y.dtype), title
        assert after is not rows or step.notes_, title
        assert is_plain(vars(step)), title
        if rows.n_classes:
            assert set(after.y) == set(y), title

        new = np.vstack([values, np.full(values.shape[1], np.nan)])
        seen = step.transform_rows(new)
        assert seen.shape == (len(new), len(after.n_levels)), title
        assert seen.flags.c_contiguous, title
        assert not np.isinf(seen).any(), title
        assert np.allclose(step.transform_rows(new[:1]), seen[:1], equal_nan=True), title
        assert len(step.transform_rows(new[:0])) == 0
        assert np.isfinite(step.restore(np.ones(len(new)), new)).all(), title
        if len(after) == len(rows):
            assert np.allclose(seen[:-1], after.values, equal_nan=True), title
        levels = [[str(i) for i in range(n)] or None for n in rows.n_levels]
        schema = step.transform_schema(Schema(Schema.numeric(len(levels)).names, levels))
        assert np.array_equal(schema.n_levels, after.n_levels), title


@every_step
def test_frames_go_in_and_come_out(name, jobs):
    frame, waste = jobs
    step = make(name)
    inputs, target = step.prepare(frame, waste)
    new = step.transform(frame)
    assert len(inputs) == len(target)
    assert list(new.columns) == list(inputs.columns)
    assert new.index.equals(frame.index)
    if "kind" in new:
        assert new["kind"].equals(frame["kind"])
    if len(target) == len(waste):
        assert np.allclose(step.restore_target(target, frame), waste)


def test_classes_keep_their_labels(jobs):
    frame, waste = jobs
    labels = np.where(waste > 1000, "much", "little")
    assert list(make("select-anova").prepare(frame, labels)[1]) == list(labels)


def test_steps_work_in_a_pipeline_or_say_why_not(jobs):
    steps = [make("impute-kind", kind="kind"), make("pca", variance=1.0), make("linear")]
    assert make_pipeline(*steps).fit(*jobs).score(*jobs) > 0.9
    with pytest.raises(InputError, match="prepare"):
        make_pipeline(make("log"), make("linear")).fit(*jobs)


@pytest.mark.parametrize(
    ("name", "parameter", "value"),
    [
        ("trim", "share", 2),
        ("dendrogram", "metric", "chebyshev"),
        ("select-mi", "k", 0),
        ("iqr", "ranges", -1),
        ("dixon", "alpha", "low"),
        ("pca", "variance", 90),
        ("per-size", "size", "kind"),
        ("per-size", "size", "volume"),
        ("impute-kind", "kind", 7),
    ],
)
def test_a_bad_parameter_is_named(name, parameter, value, jobs):
    with pytest.raises(InputError, match=f"{parameter}={value!r}"):
        make(name, **{parameter: value}).fit(*jobs)
