"""The space-time models on the seven sets of EarthquakeNPP, and their speed.

    python benchmarks/spacetime.py scores [SET ...] [--days N]   gains, and N daily forecasts
    python benchmarks/spacetime.py speed [--quick]               CPU times, in yardsticks

`--validation` scores the validation years instead, and is what development should use. The data
and the scorer of the published fits are in ../shared. The yardstick is that scorer's CPU time on
ComCat_25.
"""

import argparse
import json
import re
import resource
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import tamiz
from tamiz.seismic.history import History
from tamiz.seismic.options import day_of
from tamiz.seismic.spacetime.fitting import fit
from tamiz.seismic.spacetime.process import Process
from tamiz.seismic.spacetime.simulation import simulate
from tamiz.seismic.zones import Zone, parse_zone

SHARED = Path(__file__).resolve().parents[2] / "shared"
DATA = SHARED / "data/earthquakenpp"
SETS = json.loads((DATA / "benchmark.json").read_text())


def catalog_of(name):
    """The benchmark's events: magnitudes are rounded half up, and then cut at Mc."""
    spec = SETS[name]
    events = pd.read_csv(DATA / spec["catalog"], parse_dates=["time"])
    events["magnitude"] = (np.floor(events["magnitude"] / 0.1 + 0.5) * 0.1).round(1)
    kept = (events["magnitude"] >= spec["mc"]) & (events["time"] >= spec["auxiliary_start"])
    return events[kept & (events["time"] < spec["test_end"])]


def backtest(name, validation=False, **options):
    spec = SETS[name]
    split, end = ("validation_start", "test_start") if validation else ("test_start", "test_end")
    dates = {"start": spec["train_start"], "split": spec[split], "end": spec[end]}
    zone = str(DATA / spec["polygon"])
    options |= {"zone": zone, "mc": spec["mc"], "jobs": 1, "quiet": True}
    return tamiz.backtest(catalog_of(name), **dates, **options).entry()


def published(name):
    """The published ETAS's score on the same file, and the CPU seconds that scoring took."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [sys.executable, SHARED / "reference/space-time/score.py", name]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    score = sum(map(float, re.findall(r"etas_\w+ +(\S+)", output)))
    return score, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def gain_text(gain, interval):
    return f"{gain:+.3f}" + (" ({:+.2f} to {:+.2f})".format(*interval) if interval else "")


def scores(arguments):
    """Gains are over the published ETAS in the first two columns, and then over ours."""
    heads = ["set", "events", "our ETAS", "Tamiz's model", "over our ETAS", "larger events"]
    row(*heads, "days", "their events", "daily gain", "number", "spatial", "magnitude")
    options = {"days": arguments.days, "simulations": arguments.simulations}
    for name in arguments.sets:
        entry = backtest(name, arguments.validation, **options)
        totals = {role: sum(score.values()) for role, score in entry["log_likelihood"].items()}
        base, days = totals["etas"] if arguments.validation else published(name)[0], entry["daily"]
        cells = [name, f"{entry['n_events']:,}"]
        cells += [f"{totals[role] - base:+.3f}" for role in ("etas", "model")]
        cells += [
            gain_text(entry["difference"], entry["interval"]),
            f"{entry['larger']['gain']:+.2f}",
        ]
        if days["days"]:
            cells += [
                days["days"],
                f"{days['observed']:,}",
                gain_text(days["gain"], days.get("interval")),
            ]
            cells += [f"{days[f'{test}_pass']:.1%}" for test in ("number", "spatial", "magnitude")]
        row(*cells)


def timed(work):
    start = time.process_time()
    return work(), time.process_time() - start


def side_by_side(history, which, copies):
    """Some events again and again, each time in another place and a little later."""
    columns = ("days", "magnitudes", "latitudes", "longitudes", "depths")
    tiled = {column: np.tile(getattr(history, column)[which], copies) for column in columns}
    copy = np.repeat(np.arange(copies), which.stop - which.start)
    tiled["days"] = tiled["days"] + 37.3 * copy
    tiled["longitudes"] = tiled["longitudes"] + 12.0 * (copy % 5)
    tiled["latitudes"] = tiled["latitudes"] - 12.0 * (copy // 5)
    order = np.argsort(tiled["days"], kind="stable")
    return replace(history, **{column: values[order] for column, values in tiled.items()})


def speed(arguments):
    name, spec = "ComCat_25", SETS["ComCat_25"]
    tamiz.backtest("example:japan", days=2, jobs=1, quiet=True)  # Compiles everything.
    yardstick = published(name)[1]
    row("work", "CPU seconds", "yardsticks")

    def report(work, seconds):
        row(work, f"{seconds:.1f}", f"{seconds / yardstick:.2f}")

    report("the yardstick", yardstick)
    report("backtest --days 0", timed(lambda: backtest(name, days=0))[1])
    row(
        "its peak memory, GB", f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f}", ""
    )
    zone = parse_zone(DATA / spec["polygon"])
    history = History.of(catalog_of(name).assign(depth=np.nan), zone, spec["mc"], 0.1)
    start, split = (day_of(spec[key], "") for key in ("train_start", "test_start"))
    report("fit ETAS", timed(lambda: fit(history, zone, start=start, until=split, richer=False))[1])
    fitted, seconds = timed(lambda: fit(history, zone, start=start, until=split))
    report("fit both models", seconds)
    process, day = Process(fitted.model, history), day_of("2013-01-01", "")
    simulate(process, day - 1, 1, 1)
    report("10,000 catalogs of a day", timed(lambda: simulate(process, day, 1, 10_000))[1])
    size = 12_000 if arguments.quick else 50_000
    first = np.searchsorted(history.days, split) - size * 4 // 5
    for copies in (1, 10):
        events = side_by_side(history, slice(first, first + size), copies)
        seconds = timed(lambda events=events: fit_and_score(events, split))[1]
        report(f"fit and score {len(events.days):,} events", seconds)
    row("peak memory, GB", f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f}", "")


def fit_and_score(history, split):
    fitted = fit(history, Zone("all"), until=split)
    for model in (fitted.etas, fitted.model):
        Process(model, history).score(split, history.days[-1])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("measure", choices=["scores", "speed"])
    parser.add_argument("sets", nargs="*", metavar="SET", default=list(SETS))
    parser.add_argument("--validation", action="store_true")
    parser.add_argument("--days", type=int, default=0)
    parser.add_argument("--simulations", type=int, default=10_000)
    parser.add_argument("--quick", action="store_true", help="120,000 events in place of 500,000")
    arguments = parser.parse_args()
    with threadpool_limits(1):
        {"scores": scores, "speed": speed}[arguments.measure](arguments)


if __name__ == "__main__":
    main()
