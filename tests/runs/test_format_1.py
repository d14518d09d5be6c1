"""Run folders of format 1 must always open and predict. The fixture is never written again."""

import json
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest

import tamiz
from tamiz.runs import storage

STUDIES = ["compare", "noise", "quake", "relate"]
FOLDER = Path(__file__).parents[1] / "fixtures/format-1"
EXPECTED = json.loads((FOLDER / "expected.json").read_text(encoding="utf-8"))
NEW = pd.DataFrame(EXPECTED["new"])


@pytest.mark.parametrize("study", STUDIES)
def test_it_opens_whole(study):
    run = tamiz.Run(FOLDER / study)
    assert str(run.report) in str(run)
    assert run._repr_html_().startswith("<iframe sandbox")
    for entry in run.summary["datasets"]:
        searched = entry["searched"]["name"]
        assert searched in set(run.results["name"])
        assert searched in run.predictions(entry["name"])
        assert run.models(entry["name"]).roles["searched"] == searched


@pytest.mark.parametrize("target", ["cost", "end"])
def test_it_predicts(target):
    predicted = tamiz.Run(FOLDER / "compare").predict(NEW, dataset=target)["prediction"]
    assert predicted.tolist() == pytest.approx(EXPECTED[target])


def test_it_predicts_with_the_same_intervals():
    predicted = tamiz.Run(FOLDER / "noise").predict(NEW, dataset="cost", model="robust")
    for column, values in EXPECTED["noise"].items():
        assert predicted[column].tolist() == pytest.approx(values)


@pytest.mark.parametrize("study", STUDIES)
def test_its_report_is_drawn_again_with_every_figure(study, command, tmp_path):
    def figures(folder):
        page = (folder / "report.html").read_text(encoding="utf-8")
        text = re.sub(r"<(svg|style).*?</\1>|<[^>]*>", " ", page, flags=re.DOTALL)
        return {float(number) for number in re.findall(r"\d+\.\d{2,}", text)}

    ignore = shutil.ignore_patterns("report.html", "figures", "models", "predictions", "*.csv")
    copy = shutil.copytree(FOLDER / study, tmp_path / "run", ignore=ignore)
    assert command("report", copy)[0] == 0
    assert figures(FOLDER / study) <= figures(copy)
    charts = [{p.name for p in folder.glob("figures/*")} for folder in (FOLDER / study, copy)]
    assert charts[0] <= charts[1]
    assert (copy / "summary.json").read_bytes() == (FOLDER / study / "summary.json").read_bytes()


def test_it_estimates():
    predicted = tamiz.Run(FOLDER / "relate").predict(NEW)["prediction"]
    assert predicted.tolist() == pytest.approx(EXPECTED["estimates"])


def test_it_forecasts():
    (forecast,) = tamiz.Run(FOLDER / "quake").forecast("example:chile", at="2015-09-17")
    for key in ("start", "end", "alarm"):
        assert forecast[key] == EXPECTED["forecast"][key]
    # The probability comes from today's model, fitted up to that time.
    (direct, _) = tamiz.forecast("example:chile", at="2015-09-17", magnitude=6, horizon=5)
    assert forecast["probability"] == direct["probability"] > 0.5


def test_every_stored_model_predicts_as_it_did():
    stored = storage.load(FOLDER / "every-model.zip")
    assert len(stored["models"]) > 70
    for name, (model, predicted) in stored["models"].items():
        assert model.predict(stored["values"])[0] == pytest.approx(predicted, rel=1e-5), name
