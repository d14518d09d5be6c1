"""Planted importances, effects and failures are found, on rows that the model never saw."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import tamiz
from tamiz.evaluation.importance import Shuffles
from tamiz.evaluation.metrics import Truth
from tamiz.studies.compare import explanation, reliance

pytestmark = pytest.mark.usefixtures("without_reports")


def planted(n_rows, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.uniform(-1, 1, (n_rows, 5)), columns=["line", "bowl", "step", *"mn"])
    table["soil"] = rng.choice(["clay", "loam", "sand"], n_rows)
    signal = table.eval("3 * line + 4 * bowl**2") + 1.5 * (table["step"] > 0)
    return table.assign(y=signal + (table["soil"] == "loam") + rng.normal(0, 0.2, n_rows))


def study(table, method, **options):
    options |= {"prepare": "none", "folds": 2, "jobs": 1, "quiet": True}
    return tamiz.compare(table, target="y", method=method, **options)


def on_test_rows(run):
    predictions = run.predictions().query("part == 'test'")
    return predictions["observed"], predictions[run.explanation().model]


def test_planted_importances_and_shapes_are_recovered():
    run = study(planted(3000), "lightgbm")
    importance, found = run.entry()["importance"], run.explanation().reliance
    assert list(importance)[:4] == ["line", "bowl", "step", "soil"]
    assert max(abs(importance["m"]), abs(importance["n"])) < 0.02 * importance["line"]
    # Two draws of 3 × U(-1, 1) differ by 2 on average, and the model's own error is about 0.2.
    assert importance["line"] == pytest.approx(2 - 0.2, abs=0.15)
    assert [each.clear for each in found.importances] == [True] * 4 + [False] * 2
    line, bowl, step, soil = found.effects
    shapes = [3 * line.x, 4 * bowl.x**2, 1.5 * (step.x > 0), np.array([0, 1, 0])]
    for effect, shape in zip(found.effects, shapes, strict=True):
        gap = effect.mean[:, 0] - shape
        assert np.sort(np.abs(gap - np.median(gap)))[-2] < 0.25, effect.input
    assert soil.labels == ["clay", "loam", "sand"]


def test_twins_share_their_credit_and_their_whole_effect():
    table = planted(1200)
    twin = table["line"] + np.random.default_rng(1).normal(0, 0.02, 1200)
    run = study(table.assign(twin=twin, band=pd.cut(twin, 6, labels=[*"abcdef"])), "random-forest")
    importance, found = run.entry()["importance"], run.explanation().reliance
    assert sorted(found.importances[0].inputs) == ["band", "line", "twin"]
    assert importance["line"] == importance["twin"] > importance["bowl"]
    effect = found.effects[0]
    assert np.ptp(effect.mean) > 0.8 * 3 * 2 * (5 / 6 if effect.labels else 0.96)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_classes_get_importances_curves_and_a_matrix(n_classes):
    table = planted(1500)
    table["y"] = pd.qcut(
        table["y"],
        [0, 0.6, 0.85, 1][-n_classes - 1 :] if n_classes > 2 else [0, 0.85, 1],
        labels=[*"abc"][:n_classes],
    )
    run = study(table, "lightgbm")
    importance, found = run.entry()["importance"], run.explanation()
    assert set(list(importance)[:2]) == {"line", "bowl"}
    assert max(abs(importance["m"]), abs(importance["n"])) < 0.03
    line = next(effect for effect in found.reliance.effects if effect.input == "line")
    assert line.mean.sum(axis=1) == pytest.approx(1)
    assert line.mean[-1, -1] > line.mean[0, -1] + 0.2
    observed, predicted = on_test_rows(run)
    assert found.classes.confusion == metrics.confusion_matrix(observed, predicted).tolist()
    assert found.classes.recall == pytest.approx(
        metrics.recall_score(observed, predicted, average=None)
    )
    bins = found.classes.reliability
    assert np.average(np.abs(bins.forecast - bins.observed), weights=bins.rows) < 0.05
    if n_classes == 2:
        test = run.entry()["searched"]["test"]
        assert found.classes.roc[0].area == pytest.approx(test["roc_auc"])
        assert found.classes.precision_recall[0].area == pytest.approx(test["average_precision"])


@pytest.mark.parametrize("n_rows", [150, 450])
@pytest.mark.parametrize("classes", [False, True])
def test_the_model_explained_is_the_one_tested(monkeypatch, n_rows, classes):
    checked = []

    def checking(analysis, models):
        for model in models:
            values = analysis.dataset.values[analysis.predictions.row[model.columns]]
            assert model(values)[0] == pytest.approx(analysis.tested.prediction[model.columns])
            assert not np.isin(values[:, 0], model.models.values[:, 0]).any()
            checked.append(len(values))
        return reliance.reliance(analysis, models)

    monkeypatch.setattr(explanation, "reliance", checking)
    table = planted(n_rows)
    methods = ["logistic", "knn", "random-tree"] if classes else ["linear", "knn", "random-tree"]
    study(table.assign(y=table["y"] > 3) if classes else table, methods)
    assert sum(checked) == 150


def test_a_memorised_noise_column_earns_nothing():
    found = [study(planted(300, seed), "random-tree").explanation().reliance for seed in range(8)]
    noise = [i for each in found for i in each.importances if i.inputs in (["m"], ["n"])]
    assert sum(each.clear for each in noise) <= 1
    assert abs(np.mean([each.value for each in noise])) < 0.03


def test_intervals_are_over_groups_and_not_rows():
    plots = planted(120)
    table = plots.loc[plots.index.repeat(10)].rename_axis("plot").reset_index()
    table[["line", "y"]] += np.random.default_rng(0).normal(0, 0.01, (1200, 2))
    runs = study(table, "linear", group="plot"), study(planted(1200), "linear")
    grouped, plain = (np.ptp(run.explanation().reliance.importances[0].interval) for run in runs)
    assert grouped > 1.4 * plain
    by_plot = runs[0].explanation().errors_by[-1]
    assert (by_plot.column, [g.rows for g in by_plot.groups]) == ("plot", [10] * 6 + [1140])
    assert by_plot.groups[0].error > 2 * by_plot.groups[-1].error


def test_with_nothing_to_find_nothing_is_said_to_matter():
    table = planted(300).assign(y=np.random.default_rng(1).normal(size=300))
    run = study(table, ["linear", "reptree"])
    assert run.entry()["recommended"]["name"] == "constant"
    assert run.entry()["importance"] == dict.fromkeys(table.columns[:-1], 0)
    assert run.explanation().reliance is None
    assert "No input is shown to matter" in tamiz.render(run).read_text(encoding="utf-8")


def test_a_planted_weak_spot_is_named():
    table = planted(1500)
    table["y"] += np.random.default_rng(1).normal(0, 3, 1500) * (table["soil"] == "sand")
    run = study(table, "m5p")
    found, (observed, predicted) = run.explanation(), on_test_rows(run)
    assert found.residuals.r_squared == pytest.approx(metrics.r2_score(observed, predicted))
    by = found.errors_by[0]
    assert (by.column, max(by.groups, key=lambda group: group.error).label) == ("soil", "sand")
    mean = np.average([g.error for g in by.groups], weights=[g.rows for g in by.groups])
    assert mean == pytest.approx(run.entry()["searched"]["test"]["mae"])
    page = tamiz.render(run).read_text(encoding="utf-8")
    assert page.index("Where soil is sand") < page.index("<svg")


def test_one_huge_miss_condemns_no_group():
    table = planted(200)
    table.loc[0, "y"] = 1000
    page = tamiz.render(study(table, "reptree")).read_text(encoding="utf-8")
    assert "A tenth of the rows hold" in page
    assert "elsewhere" not in page


def test_a_very_wide_table_takes_bounded_work():
    values = np.random.default_rng(0).normal(size=(200, 5000))
    shuffles = Shuffles.of(values, np.zeros(5000, int), Truth(values[:, 77] + values[:, 4000], 0))
    assert sorted(shuffles.groups[:2]) == [[77], [4000]]
    assert sorted(j for group in shuffles.all for j in group) == list(range(5000))
    assert len(shuffles.all) * shuffles.most_rows * shuffles.repeats(shuffles.most_rows) < 6000


def test_the_methods_paragraph_cites_the_winner():
    run = study(planted(400), "m5p")
    paragraph, _, *papers = run.methods_paragraph().splitlines()
    assert "The best was m5p [1, 2]." in paragraph
    assert papers[0].startswith("[1] Quinlan")
    assert f"[{len(papers)}]" in paragraph
    assert f"{run.entry()['searched']['test']['mae']:.3f}" in paragraph


@pytest.mark.parametrize("classes", [False, True])
def test_odd_names_holes_and_dates_reach_the_page_as_text(classes):
    table = planted(400).rename(columns={"line": "<b>$x$", "soil": "_soil"})
    table["step"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(table["step"] * 900, "D")
    table.loc[::7, ["<b>$x$", "_soil"]] = np.nan
    if classes:
        table["y"] = pd.qcut(table["y"], 3, labels=["<b>low", "_mid", "high"])
    run = study(table.assign(empty=np.nan, same=1.0), "reptree")
    page = tamiz.render(run).read_text(encoding="utf-8")
    assert "<b>" not in page
    assert "&lt;b&gt;$x$" in (run.path / "figures/01-table-importance.svg").read_text("utf-8")
