import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

from tamiz import InputError
from tamiz.core.rows import Rows
from tamiz.core.schema import Schema
from tamiz.core.stored import declared_tags, record_tagged
from tamiz.engine.cells import Cell, Spec
from tamiz.engine.fitting import FittedCell
from tamiz.methods.names import METHODS
from tamiz.runs import storage
from tamiz.runs.migration.models import TAGS
from tamiz.trees.linear import Equations
from tamiz.trees.nodes import Tree

FIXTURES = Path(__file__).parents[1] / "fixtures"
# These hold another library's model, so they are fitted again when used.
NOT_STORED = {"random-forest", "gradient-boosting", "extra-trees", "lightgbm", ("svm", 2)}
CASES = [
    (method.name, n_classes)
    for method in METHODS.values()
    for n_classes, serves in ((2, method.classifier), (0, method.regressor))
    if serves and method.kind != "resampler"
]


def members_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def write(path, members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method, compresslevel=1) as archive:
        for name, contents in members.items():
            archive.writestr(name, contents)
    return path


def npy(array):
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()


def format_1(value):
    return {"contents.json": json.dumps({"format": 1, "value": value})}


def test_tags_and_fields_are_pinned():
    """scripts/pin_stored_fields.py adds a new class. A renamed field needs a migration too."""
    records = map(record_tagged, declared_tags())
    lines = {" ".join([f"{r.tag}:", *sorted(r.parameters), *r.fitted]) for r in records}
    assert lines == set((FIXTURES / "stored-fields.txt").read_text().splitlines())


def test_every_class_of_format_1_has_a_tag():
    assert set(TAGS.values()) <= set(declared_tags())


@pytest.mark.parametrize(("name", "n_classes"), CASES)
def test_our_models_are_stored_whole(name, n_classes, make_table, tmp_path):
    table = make_table(60)
    inputs = table[["a", "b", "site"]]
    schema = Schema.of(inputs)
    y = (table["y"] == "fault").to_numpy(np.int64) if n_classes else table["amount"].to_numpy() + 9
    rows = Rows(schema.encode(inputs), schema.n_levels, y, n_classes)
    cell = Cell((), Spec(name))
    if METHODS[name].kind == "preparation":
        cell = Cell((Spec(name),), Spec("reptree"))
    model = FittedCell.fit(cell, rows, schema, seed=0)
    if NOT_STORED & {name, (name, n_classes)}:
        assert not storage.storable(model)
        return
    (tmp_path / "model.zip").write_bytes(storage.dumps(model))
    loaded = storage.load(tmp_path / "model.zip")
    np.testing.assert_array_equal(loaded.predict(rows.values), model.predict(rows.values))


@pytest.mark.parametrize("name", ["os.system", "tamiz.__main__.main", "tamiz.runs.storage.load"])
@pytest.mark.parametrize("keys", [("class", "state"), ("record", "fields")])
def test_a_stored_file_cannot_name_other_code(name, keys, tmp_path):
    path = write(tmp_path / "model.zip", format_1({keys[0]: name, keys[1]: {}}))
    with pytest.raises(InputError, match="not one of Tamiz's models"):
        storage.load(path)


@pytest.mark.parametrize(
    ("fields", "cause"), [({"names": [], "levels": [], "x": 1}, "no field 'x'"), ({}, "names")]
)
def test_fields_are_checked(fields, cause, tmp_path):
    value = {"class": "tamiz.tables.schema.Schema", "state": {"dict": fields}}
    with pytest.raises(InputError, match=cause):
        storage.load(write(tmp_path / "model.zip", format_1(value)))


def test_a_pickled_array_is_refused(tmp_path):
    members = format_1(None) | {"object.npy": npy(np.array([{}], dtype=object))}
    with pytest.raises(InputError, match="cannot be read"):
        storage.load(write(tmp_path / "model.zip", members))


def test_a_changed_byte_is_never_read_as_another_value(tmp_path):
    path = tmp_path / "model.zip"
    whole = storage.dumps([0.25, np.arange(3)], compress=True)
    for position in range(len(whole)):
        path.write_bytes(whole[:position] + bytes([whole[position] ^ 0x55]) + whole[position + 1 :])
        try:
            number, array = storage.load(path)
        except InputError:
            continue
        assert (number, array.tolist()) == (0.25, [0, 1, 2])


def test_an_edited_file_is_refused(tmp_path):
    path = tmp_path / "model.zip"
    path.write_bytes(storage.dumps(np.arange(3)))
    with pytest.raises(InputError, match="has changed"):
        storage.load(write(path, members_of(path) | {"int64.npy": npy(np.arange(1, 4))}))


@pytest.mark.parametrize("wrong", [-7, 2**40])
def test_wrong_indices_never_reach_compiled_code(wrong, tmp_path):
    members = members_of(FIXTURES / "format-1/compare/models/02-end.zip")
    numbers, n_refused = np.load(io.BytesIO(members["int64.npy"])), 0
    for position in range(0, len(numbers), 3):
        changed = {"int64.npy": npy(np.where(np.arange(len(numbers)) == position, wrong, numbers))}
        try:
            storage.load(write(tmp_path / "model.zip", members | changed))
        except InputError:
            n_refused += 1
    assert n_refused > len(numbers) / 6


@pytest.mark.parametrize(
    "links",
    [
        [[0, 0, 2, 0], [0, 0, 0, 0], [0, 0, 0, 1]],  # its own child
        [[0, 2, 2, 0], [0, 0, 0, 0], [0, 0, 0, 1]],  # a child past the end
        [[0, 2, 1, 0], [0, 0, 0, 0], [0, 0, 0, 1]],  # a threshold with one side
    ],
)
def test_tables_that_are_no_tree_are_refused(links, tmp_path):
    (tmp_path / "model.zip").write_bytes(storage.dumps(Tree(np.array(links), np.ones((3, 4)))))
    with pytest.raises(InputError, match="do not fit"):
        storage.load(tmp_path / "model.zip")


def test_equations_over_absent_columns_are_refused():
    equations = Equations(np.array([9]), np.ones(1), np.ones((1, 2)))
    with pytest.raises(ValueError, match="do not fit"):
        equations.evaluate(np.ones((1, 2)), np.array([0]))


@pytest.mark.parametrize("member", ["contents.json", "float64.npy"])
def test_a_file_that_expands_hugely_is_refused_unread(member, tmp_path, monkeypatch):
    monkeypatch.setattr(storage, "_FREE_BYTES", 1e6)
    path = write(tmp_path / "model.zip", format_1(None) | {member: bytes(2_000_000)})
    with pytest.raises(InputError, match="100 times its size"):
        storage.load(path)


def test_an_honest_table_of_zeros_still_loads(tmp_path, monkeypatch):
    monkeypatch.setattr(storage, "_FREE_BYTES", 1e6)
    (tmp_path / "model.zip").write_bytes(storage.dumps(np.zeros(250_000), compress=True))
    assert storage.load(tmp_path / "model.zip").shape == (250_000,)
