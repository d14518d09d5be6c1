"""Use a running app as a browser would: its files, a study, and that study's report.

Usage: python check-app.py ADDRESS
"""

import re
import sys
import time

import httpx

address = httpx.URL(sys.argv[1])
app = httpx.Client(base_url=address.join("/"), follow_redirects=True, timeout=300, trust_env=False)
assert app.get("/").status_code == 403
first_page = app.get(address).raise_for_status().text
for path in [*re.findall(r'"(/static/[^"]+)"', first_page), "/static/view.js", "/map/world"]:
    app.get(path).raise_for_status()

study = {"study": "compare", "file": "example:fires", "method": "linear", "jobs": 1}
run = app.post("/study/start", data=study).raise_for_status().url
while "data-polls" in (page := app.get(run).text):
    time.sleep(1)
assert "<iframe" in page, page
assert "area" in app.get("/run/report", params=run.params).raise_for_status().text
assert "Predicted area" in app.post("/run/predict", params=run.params).text
