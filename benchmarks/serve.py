"""How quickly the app answers while a study has every core, against when it is idle.

    python benchmarks/serve.py

Idle and busy rounds alternate, so that a drift in the machine's speed falls on both alike.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import httpx
import pandas as pd
from sklearn.datasets import make_classification

import tamiz

ROUNDS, REPEATS = 3, 20
# A user does not ask again at once, and meanwhile the study takes the cores back.
PAUSE_SECONDS = 0.02
CASE = {"run": "fires", "model": "searched", "input-0": 4, "input-1": 5, "input-8": 25}
REQUESTS = {
    "the first page": ("GET", "/", {}),
    "the list of runs": ("GET", "/runs", {}),
    "a study's form": ("GET", "/study", {"study": "compare", "file": "example:fires"}),
    "a report": ("GET", "/run/report", {"run": "fires"}),
    "a leaderboard": ("GET", "/run/leaderboard", {"run": "fires"}),
    "a form's prediction": ("POST", "/run/predict", CASE),
}


def time_requests(client, times):
    for _ in range(REPEATS):
        for name, (method, path, fields) in REQUESTS.items():
            time.sleep(PAUSE_SECONDS)
            started = time.perf_counter()
            client.request(method, path, params=fields).raise_for_status()
            times[name].append(time.perf_counter() - started)


def wait_for(client, run, words):
    while words not in client.get("/run", params=run).text:
        time.sleep(0.5)


def measure(client, folder):
    idle, busy = defaultdict(list), defaultdict(list)
    started = client.post("/study/start", data={"study": "compare", "file": "large.csv"})
    run = dict(httpx.URL(started.headers["location"]).params)
    for _ in range(ROUNDS):
        work, saved = folder / run["run"] / ".work", set(folder.glob("*/.work/*.zip"))
        while set(work.glob("*.zip")) <= saved:
            time.sleep(0.5)
        time_requests(client, busy)
        assert "Fitting the models" in client.get("/run", params=run).text, "the study ended"
        client.post("/run/stop", data=run)
        wait_for(client, run, "<h2>Stopped")
        time.sleep(1)
        time_requests(client, idle)
        client.post("/run/resume", data=run)
    client.post("/run/stop", data=run)
    wait_for(client, run, "<h2>Stopped")
    return idle, busy


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        tamiz.compare("example:fires", method="m5p,linear,knn", out=folder / "fires", quiet=True)
        X, y = make_classification(6000, 16, n_informative=8, weights=[0.9], random_state=1)
        pd.DataFrame(X).add_prefix("x").assign(y=y).to_csv(folder / "large.csv", index=False)
        command = [sys.executable, "-m", "tamiz", "serve", name, "--port", "0", "--no-browser"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                address = httpx.URL(server.stdout.readline().strip())
                client = httpx.Client(base_url=address.join("/"), timeout=600, trust_env=False)
                client.get(address)
                idle, busy = measure(client, folder)
            finally:
                server.terminate()
    print("| request | idle, ms | with a study, ms | ratio | ratio of 90th percentiles |")
    print("|---|--:|--:|--:|--:|")
    for name in REQUESTS:
        both = idle[name], busy[name]
        before, during = (1000 * statistics.median(times) for times in both)
        slow = [statistics.quantiles(times, n=10)[-1] for times in both]
        ratios = f"{during / before:.2f} | {slow[1] / slow[0]:.2f}"
        print(f"| {name} | {before:.1f} | {during:.1f} | {ratios} |")


if __name__ == "__main__":
    main()
