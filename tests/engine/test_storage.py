import json
import zipfile

import numpy as np
import pytest

from tamiz import InputError
from tamiz.core.rows import Rows
from tamiz.core.schema import Schema
from tamiz.engine.cells import Cell, Spec
from tamiz.engine.fitting import FittedCell
from tamiz.methods.names import METHODS
from tamiz.runs import storage

OWN = [m for m in METHODS.values() if m.kind in ("tree", "imbalance-aware")]


@pytest.mark.parametrize("method", OWN, ids=lambda method: method.name)
def test_our_models_are_stored_whole(method, make_table, tmp_path):
    table = make_table(120)
    inputs = table[["a", "b", "site"]]
    schema = Schema.of(inputs)
    y, n_classes = ((table["y"] == "fault").to_numpy(np.int64), 2)
    if not method.classifier:
        y, n_classes = table["amount"].to_numpy(copy=True), 0
    rows = Rows(schema.encode(inputs), schema.n_levels, y, n_classes)
    model = FittedCell.fit(Cell((Spec("z-score"),), Spec(method.name)), rows, schema, seed=0)
    (tmp_path / "model.zip").write_bytes(storage.dumps(model))
    loaded = storage.load(tmp_path / "model.zip")
    np.testing.assert_array_equal(loaded.predict(rows.values), model.predict(rows.values))


@pytest.mark.parametrize(
    "name",
    ["os.system", "tamiz.studies.conduct.Path", "tamiz.__main__.main", "tamiz.runs.storage.load"],
)
def test_a_stored_file_cannot_name_other_code(name, tmp_path):
    contents = {"format": 1, "value": {"class": name, "state": {"dict": {}}}}
    with zipfile.ZipFile(tmp_path / "model.zip", "w") as archive:
        archive.writestr("contents.json", json.dumps(contents))
    with pytest.raises(InputError, match="not one of Tamiz's models"):
        storage.load(tmp_path / "model.zip")


def test_a_pickled_array_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "model.zip", "w") as archive:
        archive.writestr("contents.json", json.dumps({"format": 1, "value": None}))
        with archive.open("object.npy", "w") as member:
            np.save(member, np.array([{}], dtype=object))
    with pytest.raises(InputError, match="cannot be read"):
        storage.load(tmp_path / "model.zip")
