import os
import shutil

import pytest

import tamiz


def test_the_report_works_offline_wide_and_narrow():
    browser_path = shutil.which("chromium") or shutil.which("google-chrome")
    if browser_path is None and not os.environ.get("CI"):
        pytest.skip("needs Chromium on PATH")
    playwright = pytest.importorskip("playwright.sync_api")
    run = tamiz.quake("example:japan", prepare="none,rus", method="c45-cs,under-bagging")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=browser_path, args=quiet).new_page()
        requests, errors = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: errors.append(message.text))
        page.goto(run.report.as_uri())
        for width in (1280, 375):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
            assert page.locator(".headline").bounding_box()["y"] < 300
            boxes = [chart.bounding_box() for chart in page.locator("figure svg").all()]
            assert len(boxes) == 9
            assert all(box["width"] > 300 and box["height"] > 120 for box in boxes)
        assert page.locator(".headline").inner_text() in str(run)
        assert (requests, errors) == ([run.report.as_uri()], [])
