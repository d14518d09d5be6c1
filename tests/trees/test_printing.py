import re
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError

from tamiz import trees
from tamiz.core.rows import Rows
from tamiz.core.schema import Schema

SVG = "{http://www.w3.org/2000/svg}"


def test_text_uses_the_users_words():
    X = pd.DataFrame({"rain": [1.0, 2, 3, 4, 10, 11, 12, 13]})
    y = pd.Series(pd.Categorical(["poor"] * 4 + ["good"] * 4, ["poor", "fair", "good"]))
    assert trees.C45Classifier().fit(X, y).to_text(target="crop").splitlines() == [
        "rain ≤ 4: crop = poor (4 rows, 100% right)",
        "rain > 4: crop = good (4 rows, 100% right)",
    ]


def test_encoded_rows_are_named_by_the_caller():
    rows = Rows(np.repeat([[0.0], [1.0]], 4, axis=0), np.array([3]), np.repeat([1, 0], 4), 2)
    tree = trees.C45Classifier().fit_rows(rows)
    text = tree.to_text(Schema(["soil"], [["clay", "sand", "peat"]]), "wet", ["no", "yes"])
    assert text.startswith("soil = clay: wet = yes")
    assert "any other soil" in text
    assert tree.to_text().startswith("x0 = 0: y = 1")


def test_a_threshold_of_zero_prints_as_zero():
    tree = trees.RandomTreeRegressor().fit([[-1.0], [1.0]], [5, 7])
    assert tree.to_text() == "x0 < 0: y = 5 (1 row)\nx0 ≥ 0: y = 7 (1 row)"
    assert tree.predict([[0.0]]) == 7


def test_printed_rules_give_the_predictions():
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.random((400, 2)), columns=["a", "b"])
    model = trees.M5RulesRegressor().fit(X, np.sin(6 * X.a) + X.b)
    predictions = pd.Series(np.nan, X.index)
    for rule in model.to_text().replace("≤", "<=").replace("×", "*").splitlines():
        test, equation = re.fullmatch(r"\d+\. (?:if (.*)|otherwise): y = (.*) \(.*", rule).groups()
        predictions = predictions.fillna((X.query(test) if test else X).eval(equation))
    assert model.size_ > 2
    np.testing.assert_allclose(predictions, model.predict(X), atol=1e-4)


def test_model_trees_show_sets_of_labels():
    soil = np.tile(["clay", "loam", "sand", "silt"], 25)
    y = np.isin(soil, ["clay", "silt"]) * 10.0
    text = trees.M5PRegressor().fit(pd.DataFrame({"soil": soil}), y).to_text()
    assert "10 × [soil in {clay, silt}]" in text


def test_drawings_are_valid_and_boxes_do_not_overlap(model, table):
    X, y = table
    drawing = model.fit(X.rename(columns={"rain": "<b>&\x01"}), y).to_svg(target='"y" <')
    root = ElementTree.fromstring(drawing)
    assert any("<b>&" in text.text for text in root.iter(f"{SVG}text"))
    sides = ("x", "y", "width", "height")
    boxes = np.array([[float(box.get(side)) for side in sides] for box in root.findall("*[@rx]")])
    assert 2 < len(boxes) < 140
    corners = boxes[:, :2] + boxes[:, 2:]
    assert (corners <= [float(root.get("width")), float(root.get("height"))]).all()
    for i, j in combinations(range(len(boxes)), 2):
        assert (corners[i] <= boxes[j, :2]).any() or (corners[j] <= boxes[i, :2]).any()


def test_an_unfitted_tree_cannot_be_printed(model):
    with pytest.raises(NotFittedError):
        model.to_text()
