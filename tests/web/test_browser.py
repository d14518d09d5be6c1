"""The main flows, as a user clicks through them."""

import json
import os
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest

import tamiz

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
PATIENCE_MS = 300_000

UNLABELLED = """
[...document.querySelectorAll("input:not([type=hidden]), select, textarea, button, canvas")]
  .filter((c) => !(c.labels?.length || c.ariaLabel || (c.matches("button") && c.textContent)))
  .map((c) => c.outerHTML)"""


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("google-chrome")
    if path is None and not os.environ.get("CI"):
        pytest.skip("needs Chromium on PATH")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    expect.set_options(timeout=PATIENCE_MS)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path, args=quiet)


@pytest.fixture
def page(browser, app):
    """Afterwards, no script may have failed, and no request may have gone anywhere else."""
    context = browser.new_context(base_url=app.origin, reduced_motion="reduce")
    context.set_default_timeout(PATIENCE_MS)
    requests, errors = [], []
    context.on("request", lambda request: requests.append(request.url))
    context.on("weberror", lambda error: errors.append(error.error))
    context.on("console", lambda line: "status of 422" in line.text or errors.append(line.text))
    page = context.new_page()
    page.goto(app.address)
    yield page
    context.close()
    assert [url for url in requests if not url.startswith((f"{app.origin}/", "data:"))] == []
    assert errors == []


def check_screen(page):
    """Every control has a label, and nothing is wider than a phone."""
    assert page.evaluate(UNLABELLED) == []
    for width in (375, 1280):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def click_on_map(page, across, down):
    canvas = page.locator("canvas")
    box = canvas.bounding_box()
    canvas.click(position={"x": across * box["width"], "y": down * box["height"]})


def test_from_an_ambiguous_file_to_the_verdict_of_its_command(
    page, app, make_table, command, scores_in, without_reports
):
    assert "token" not in page.url
    check_screen(page)
    table = make_table(90)[["a", "b", "y"]].assign(dose=[f"<0.{i}" for i in (1, 2)] + [1.5] * 88)
    file = {
        "name": "my trial.csv",
        "mimeType": "text/csv",
        "buffer": table.to_csv(index=False).encode(),
    }
    page.get_by_label("Drop a table or a catalog here").set_input_files(file)
    expect(page.get_by_role("heading", name="What should stand for a cell like")).to_be_focused()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.get_by_text("A table of 90 rows and 4 columns.")).to_be_visible()
    expect(page.locator("#read")).to_be_focused()
    check_screen(page)

    page.get_by_role("link", name="Predict a column").click()
    page.get_by_label("Column to predict", exact=True).select_option("y")
    page.get_by_text("What to try").click()
    for option, name in [("method", "naive-bayes"), ("prepare", "rus")]:
        page.locator(f".checklist:has([name={option}]) summary").click()
        page.locator(f"[name={option}][value={name}]").check()
    page.get_by_text("Test rows", exact=True).click()
    page.get_by_label("Folds").fill("1")
    page.get_by_role("button", name="Start the study").click()
    expect(page.locator(".field:has([name=folds])")).to_contain_text("greater than or equal to 2")
    check_screen(page)
    page.reload()
    page.get_by_label("Folds").fill("3")
    page.keyboard.press("Tab")
    expect(page.locator("#plan")).to_contain_text("--folds 3")
    expect(page.locator("#plan")).to_contain_text("rows of 90")
    words = shlex.split(page.locator(".command pre").inner_text())
    assert {"--below-limit", "naive-bayes", "rus", "y"} < set(words)

    page.get_by_role("button", name="Start the study").click()
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    check_screen(page)
    expect(page.frame_locator("iframe").locator(".headline").first).to_contain_text("a constant")
    check_screen(page)
    shutil.copytree(app.folder / "uploads", "uploads")
    assert command(*words[1:])[0] == 0
    name = page.url.partition("run=")[2]
    assert scores_in(app.folder / name).equals(scores_in(Path(name)))


def test_the_leaderboard_sorts_and_filters(page):
    page.goto("/run/leaderboard?run=older/numbers")
    check_screen(page)
    names = page.locator("#board tr:visible td:first-child")
    best_first = names.all_inner_texts()
    page.get_by_role("button", name="Validation MAE").click()
    assert (names.first.inner_text(), best_first[-1]) == ("constant", "constant")
    page.get_by_label("Filter").fill("KNN")
    assert "knn" in names.all_inner_texts()
    assert "linear" not in names.all_inner_texts()


def test_a_place_on_the_map_gives_a_prediction_with_the_users_advice(page, app, markup):
    page.goto("/run/advice?run=older/numbers")
    page.get_by_label("Up to").first.fill("10")
    page.get_by_role("textbox", name="Advice").first.fill("Watch it.")
    page.get_by_label("From").nth(1).fill("9")
    page.get_by_role("textbox", name="Advice").nth(1).fill(markup)
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("alert")).to_contain_text("overlap")
    page.get_by_label("From").nth(1).fill("10")
    page.get_by_role("button", name="Save").click()
    check_screen(page)
    page.locator("#saved").get_by_role("link").click()

    expect(page.locator(".value")).to_be_visible()
    click_on_map(page, 0.9, 0.5)
    expect(page.locator("#prediction .warning")).to_contain_text("X (seen from")
    expect(page.locator(".advice > .written")).to_have_text(markup)
    check_screen(page)
    fields = page.locator(".dense :is(input, select)").all()
    case = pd.DataFrame(
        [[each.input_value() for each in fields]], columns=["X", "Y", markup, "site"]
    )
    expected = tamiz.Run(app.folder / "older/numbers").predict(case, decimal=".")["prediction"][0]
    expect(page.locator(".value")).to_have_text(f"{expected:.4g}")
    page.locator("canvas").focus()
    for key in ["ArrowLeft", "ArrowLeft", "Enter"]:
        page.keyboard.press(key)
    expect(page.locator(".advice > .written")).to_have_text("Watch it.")


def test_an_uploaded_file_is_predicted(page, app, markup):
    page.goto("/run/predict-file?run=classes")
    page.get_by_label("Upload").set_input_files(app.folder / "t.csv")
    expect(page.get_by_role("heading", name="120 predictions")).to_be_visible()
    expect(page.locator(".board td:first-child").last).to_have_text("120")
    check_screen(page)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download as CSV").click()
    assert set(pd.read_csv(download.value.path())["prediction"]) == {markup, "sound"}


def test_runs_are_set_side_by_side_and_deleted_only_when_confirmed(page, app):
    copy = shutil.copytree(app.folder / "classes", app.folder / "copy")
    page.goto("/runs")
    check_screen(page)
    for name in ("copy", "older/numbers"):
        page.get_by_label(f"Choose {name}").check()
    page.get_by_role("button", name="Set side by side").click()
    expect(page.locator(".differs", has_text="--method")).to_contain_text("linear, knn")
    check_screen(page)
    page.goto("/run/settings?run=copy")
    check_screen(page)
    page.get_by_role("link", name="Delete").click()
    check_screen(page)
    assert copy.is_dir()
    page.get_by_role("button", name="Delete for good").click()
    page.wait_for_url("/runs")
    assert not copy.exists()


def test_a_drawn_zone_gets_a_forecast_and_its_exports(page, app):
    page.goto("/forecast?file=example:chile&simulations=200&horizon=7&magnitude=6&at=1900-01-01")
    expect(page.locator(".field:has([name=at]) .problem")).to_contain_text("no earthquake by")
    page.get_by_role("button", name="Draw a polygon").click()
    for corner in [(0.2, 0.3), (0.8, 0.3), (0.8, 0.8), (0.2, 0.8)]:
        click_on_map(page, *corner)
    page.get_by_role("button", name="Finish").click()
    expect(page.get_by_label("Zone", exact=True)).to_have_value("uploads/drawn-zone.geojson")
    page.get_by_role("button", name="A day after the M8.8 of 2010").click()
    expect(page.locator(".outlook h2")).to_contain_text("magnitude 6 or more within a week")
    expect(page.locator("figcaption")).to_contain_text("expected in each")
    check_screen(page)
    downloads = []
    for name in ("Download the bulletin", "GeoJSON map"):
        with page.expect_download() as download:
            page.get_by_role("link", name=name).click()
        downloads.append(download.value.path().read_text())
    assert page.locator(".outlook h2").inner_text().replace(">", "&gt;") in downloads[0]
    assert json.loads(downloads[1])["name"] == "drawn-zone"


def test_long_column_names_leave_room_for_their_profile(page, app):
    (app.folder / "wordy.csv").write_text(f"{'a long name ' * 12},y\n1,2\n3,4\n")
    page.goto("/data?file=wordy.csv")
    columns = page.get_by_role("region", name="Columns")
    assert columns.evaluate("(box) => box.scrollWidth <= box.clientWidth")
