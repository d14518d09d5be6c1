"""How often `compare` claims skill on tables with batches, random walks or seasons.

Each kind of table is made with nothing to find, and with a plain effect of the input `x`.

Usage: python benchmarks/dependence.py [TABLES] [KIND ...] [--portfolio]

`--portfolio` runs the default methods, without resampling, in place of four quick ones. It is
slower, so it makes only the tables with nothing to find.
"""

import argparse
from unittest import mock

import numpy as np
import pandas as pd

import tamiz

FEW = {"numbers": "linear,m5p,knn,reptree", "classes": "logistic,c45-cs,knn,naive-bayes"}


def walk(rng, n):
    return rng.normal(size=n).cumsum()


def batches(rng, effect):
    """Subjects with their own level and two fixed traits, in any order, under any heading."""
    n, size = rng.choice([30, 60, 100]), rng.choice([4, 6, 10])
    subject = np.repeat(rng.permutation(n), size)
    x, level = rng.normal(size=len(subject)), rng.normal(size=n)[subject]
    traits = {
        "height": rng.normal(170, 9, n).round(1)[subject],
        "age": rng.integers(20, 80, n)[subject],
    }
    label = subject if rng.random() < 0.5 else [f"S{number}" for number in subject]
    y = level + 0.5 * rng.normal(size=len(x)) + effect * x
    table = pd.DataFrame(
        {rng.choice(["patient", "unit", "grupo"]): label, **traits, "x": x, "y": y}
    )
    return table.sample(frac=1, random_state=rng) if rng.random() < 0.5 else table


def walks(rng, effect):
    """A random walk, seen exactly or with noise, beside another that has nothing to do with it."""
    n = rng.choice([200, 400, 800])
    x = rng.normal(size=n)
    y = walk(rng, n) * 2 / np.sqrt(n) + rng.choice([0, 0.2]) * rng.normal(size=n) + effect * x
    dates = pd.date_range("2020-01-01", periods=n)
    return pd.DataFrame({"date": dates, "other": walk(rng, n), "x": x, "y": y})


def seasons(rng, effect):
    """A seasonal input, and a target with spells that last weeks but follow no season."""
    n = 1000
    x, dates = rng.normal(size=n), pd.date_range("2020-01-01", periods=n)
    spells = pd.Series(rng.normal(size=n + 200)).ewm(alpha=0.03).mean().to_numpy()[200:]
    warmth = np.sin(2 * np.pi * np.arange(n) / 365.25) + 0.2 * rng.normal(size=n)
    y = spells / spells.std() + 0.3 * rng.normal(size=n) + effect * x
    return pd.DataFrame({"date": dates, "warmth": warmth, "x": x, "y": y})


def both(rng, effect):
    """Sites with their own level, which all follow one random walk."""
    n, days = rng.choice([15, 30]), 40
    site, day = np.tile(np.arange(n), days), np.repeat(np.arange(days), n)
    x = rng.normal(size=n * days)
    y = rng.normal(size=n)[site] + walk(rng, days)[day] * 2 / np.sqrt(days) + effect * x
    dates = pd.Timestamp("2020-01-01") + pd.to_timedelta(7 * day, "D")
    table = {"date": dates, "site": [f"S{number}" for number in site], "x": x}
    table |= {"altitude": rng.normal(size=n)[site], "other": walk(rng, days)[day]}
    return pd.DataFrame(table | {"y": y + 0.3 * rng.normal(size=len(y))})


KINDS = {make.__name__: make for make in (batches, walks, seasons, both)}


def study(kind, target, effect, seed, **options):
    """The entry for one table. With `target` "classes", y is cut at its median."""
    table = KINDS[kind](np.random.default_rng(seed), effect)
    if target == "classes":
        table["y"] = np.where(table["y"] > table["y"].median(), "high", "low")
    options = {"method": FEW[target], "prepare": "none", "quiet": True} | options
    with mock.patch("tamiz.studies.common.launch.write_report"):
        return tamiz.compare(table, jobs=1, **options).entry()


def claims(entry):
    """Whether the verdict is for the model, and whether it is recommended."""
    return entry["verdict"] == "beats_baseline", entry["recommended"]["name"] != entry["baseline"][
        "name"
    ]


def main(n_tables, kinds, portfolio):
    print("| rows | target | tables | false claims | effect found | interval coverage |")
    for kind in kinds or KINDS:
        for target in FEW:
            null, real = [], []
            for seed in range(n_tables):
                try:
                    if portfolio:
                        null.append(study(kind, target, 0, seed, method=None))
                    else:
                        null.append(study(kind, target, 0, seed))
                        real.append(study(kind, target, 3, 1000 + seed))
                except tamiz.InputError:
                    continue  # such as a class that never occurs before the cut
            false = np.array([claims(entry) for entry in null]).any(axis=1).mean()
            found = f"{np.mean([all(claims(entry)) for entry in real]):.0%}" if real else ""
            shares = [entry["coverage"]["share"] for entry in null + real if "coverage" in entry]
            covered = f"{np.mean(shares):.0%}" if shares else ""
            print(
                f"| {kind} | {target} | {len(null)} | {false:.0%} | {found} | {covered} |",
                flush=True,
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("n_tables", nargs="?", type=int, default=100)
    parser.add_argument("kinds", nargs="*")
    parser.add_argument("--portfolio", action="store_true")
    main(**vars(parser.parse_args()))
