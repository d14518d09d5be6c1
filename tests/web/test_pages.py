"""Every study's finished run has all its pages, even when an older Tamiz wrote it."""

import html
import re
import shutil
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest

from tamiz.web.leaderboard import leaderboard

OLD_RUNS = Path(__file__).parents[1] / "fixtures/format-1"


@pytest.mark.parametrize("study", ["compare", "noise", "quake", "relate"])
def test_each_tab_of_a_released_run_opens(app, study):
    name = f"released/{study} #1"
    shutil.copytree(OLD_RUNS / study, app.folder / name)
    tabs = (
        app.get("/run", run=name).text.partition('aria-label="This run"')[2].partition("</nav")[0]
    )
    links = [html.unescape(link) for link in re.findall(r'href="([^"]+)"', tabs)]
    assert len(links) >= 4
    for link in links:
        assert app.client.get(link, follow_redirects=True).status_code == 200, link
    assert "Validation " in app.get("/run/leaderboard", run=name).text
    assert app.get("/runs/side-by-side", run=[name, "classes"]).status_code == 200
    if study != "quake":
        assert "Predicted " in app.post("/run/predict", run=name).text


def test_a_class_comes_with_probabilities_and_a_bad_number_is_named(app):
    answer = app.post("/run/predict", run="classes", **{"input-0": "-2", "input-1": "-2"}).text
    assert '<p class="value">sound</p>' in answer
    chances = [float(value) for value in re.findall(r'<progress value="([^"]+)"', answer)]
    assert (sum(chances), chances[0] > 0.9) == (pytest.approx(1, abs=1e-3), True)
    refused = app.post("/run/predict", run="classes", **{"input-1": "warm"})
    assert (refused.status_code, "'Y'" in html.unescape(refused.text)) == (422, True)


def test_a_catalog_with_an_unknown_column_asks_which_it_is(app):
    rows = "".join(f"2020-01-{day:02},37.{day},-3.5,4.{day}\n" for day in range(1, 9))
    (app.folder / "events.csv").write_text("time,lat,lon,grandeur\n" + rows)
    asked = app.post("/data/read", file="events.csv", **{"as": "catalog"}).text
    assert 'data-answers="columns" value="magnitude=grandeur">grandeur<' in asked
    read = app.post("/data/read", file="events.csv", columns="magnitude=grandeur").text
    assert "catalog of 8 events" in read


def test_a_backtests_leaderboard_has_the_best_first_in_words():
    scores = {"time": [-3, -2], "space": [-15, -13], "total": [-18, -15]}
    results = pd.DataFrame({"dataset": "zone", "name": ["etas", "model"], **scores})
    board = leaderboard(SimpleNamespace(study="backtest", results=results), {"name": "zone"})
    assert board.iloc[0].to_dict() == {
        "Model": "Tamiz's model",
        "In all": -15,
        "When": -2,
        "Where": -13,
    }


def test_a_form_for_a_file_that_cannot_be_read_leads_to_the_question(app):
    (app.folder / "dated.csv").write_text("day,y\n03/04/2010,1\n05/06/2011,2\n")
    answer = app.get("/study", study="compare", file="dated.csv")
    assert answer.headers["location"] == "/data?file=dated.csv&as=table"
