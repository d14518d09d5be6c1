"""The tree that is drawn is the one that is circled, predicts, and is small enough to read."""

from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import TextToPath

import tamiz
from tamiz import trees
from tamiz.report.charts import tree as chart
from tamiz.runs.migration.trees import upgrade_tree
from tamiz.runs.results.compare import TreeNode

pytestmark = pytest.mark.usefixtures("without_reports")
SVG = "{http://www.w3.org/2000/svg}"


def saved_tree(run):
    models = run.models().as_tested()
    tree = models.fit(models.members(models.roles["readable"])[0]).estimator
    return tree, (models.schema, models.target, models.classes)


@pytest.mark.parametrize("seed", range(3))
def test_after_repeated_splits_it_is_within_the_limit(make_table, seed):
    grid = {"reptree": {"min_leaf": [2, 4, 6, 8, 10, 14, 20]}}
    table = make_table(290, seed)
    run = tamiz.compare(table, target="amount", method="reptree", grid=grid, quiet=True)
    found, (tree, names) = run.findings.datasets[0].tree, saved_tree(run)
    assert len(found.nodes) == found.size <= 31
    assert [point.size for point in found.sizes if point.chosen] == [found.size]
    assert (chart.text(found), chart.drawing(found)) == (tree.to_text(*names), tree.to_svg(*names))
    drawn = tree.predict_rows(names[0].encode(table[names[0].names])).clip(0)
    assert run.predict(table, model="readable")["prediction"].tolist() == pytest.approx(drawn)
    assert run.estimator(model="readable").predict(table) == pytest.approx(drawn)


@pytest.mark.parametrize("n_rows", [200, 2000])
def test_for_classes_too_the_circled_tree_is_drawn(make_table, n_rows):
    run = tamiz.compare(make_table(n_rows), method="c45,c45-small,reptree", prepare="none")
    found, (tree, names) = run.findings.datasets[0].tree, saved_tree(run)
    assert [point.size for point in found.sizes if point.chosen] == [len(found.nodes)]
    assert len(found.nodes) <= 31
    assert chart.text(found) == tree.to_text(*names)


def test_a_tree_past_the_limit_is_drawn_in_part(make_table):
    run = tamiz.compare(make_table(), target="amount", method="random-tree", quiet=True)
    found = run.findings.datasets[0].tree
    boxes = [box.text for box in ElementTree.fromstring(chart.drawing(found)).iter(f"{SVG}text")]
    assert found.size > 100
    assert 20 < sum(any(s in box for s in ("<", "≥", "site =", "all rows")) for box in boxes) <= 31


def test_classes_get_a_small_tree_that_finds_a_rare_one(make_table):
    table = make_table(3000)
    rare = (table["a"] > 1) & (np.random.default_rng(0).random(3000) < 0.3)
    X, y = table[["a", "b", "c"]], np.where(rare, "fault", "sound")
    tree = trees.SmallTreeClassifier().fit(X, y)
    assert tree.size_ <= 31
    assert np.mean(tree.predict(X[rare]) == "fault") > 0.95
    leaves = [part for part, _ in tree.to_outline().walk() if part.outcome]
    assert sum(leaf.weight for leaf in leaves) == pytest.approx(3000)
    alarm = max((leaf for leaf in leaves if leaf.outcome.class_code == 0), key=lambda p: p.weight)
    assert 25 < int(alarm.outcome.remark.partition("%")[0]) < 35


@pytest.mark.parametrize("method", ["c45", "reptree", "m5p", "m5rules", "amt"])
def test_format_1_text_gives_the_same_tree(make_table, method):
    target = "y" if method == "c45" else "amount"
    table = make_table().rename(columns={"a": "a: (mm)"})
    inputs = ["a: (mm)", "b", "site"]
    run = tamiz.compare(table, target=target, input=inputs, prepare="none", method=method)
    entry = run.findings.datasets[0]
    old = {"name": method, "text": chart.text(entry.tree)}
    new = upgrade_tree(old, target, entry.search.classes)
    again = replace(entry.tree, nodes=[TreeNode(**n) for n in new["nodes"]], rules=new["rules"])
    assert chart.text(again) == old["text"]
    assert chart.drawing(again) == chart.drawing(entry.tree)


@pytest.mark.parametrize("name", ["RAINFALL_OUT", "wind+gust=0.8", "Ширина Жилы", "hub & #0~9"])
def test_text_fits_its_box_in_a_wide_font(make_table, name):
    table = make_table().rename(columns={"a": name})
    drawing = trees.M5PRegressor().fit(table[[name, "b"]], table["amount"]).to_svg()
    font, measure = FontProperties(family="DejaVu Sans", size=12), TextToPath()
    for element in list(ElementTree.fromstring(drawing))[2:]:
        if element.tag == f"{SVG}rect":
            edge = float(element.get("x")) + float(element.get("width"))
        else:
            width = measure.get_text_width_height_descent(element.text, font, ismath=False)[0]
            assert float(element.get("x")) + width < edge - 5
