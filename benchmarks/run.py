"""Time Tamiz beside its peers, and print a Markdown table of ratios with accuracy beside them.

    python benchmarks/run.py [--quick] [SUITE ...]

Run it on an idle machine. Times are CPU seconds on one core unless a line says otherwise.
"""

import argparse
from importlib import import_module

from threadpoolctl import threadpool_limits

SUITES = ("sweeps", "trees", "resamplers", "noise", "relate", "large", "commands")


def cell(value):
    return "" if value is None else f"{value:.3g}"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=", ".join(SUITES))
    parser.add_argument("--quick", action="store_true", help="leave out the largest sizes")
    arguments = parser.parse_args()
    for suite in arguments.suites or SUITES:
        measure = import_module(suite).measure
        print(f"\n## {suite}\n")
        print("| work | peer | Tamiz, s | peer, s | times as fast | Tamiz's score | peer's score |")
        print("|---|---|--:|--:|--:|--:|--:|")
        with threadpool_limits(1):
            for line in measure(arguments.quick):
                ours, theirs = line["tamiz_seconds"], line["peer_seconds"]
                numbers = (
                    ours,
                    theirs,
                    theirs and theirs / ours,
                    line["tamiz_score"],
                    line["peer_score"],
                )
                print(
                    "|",
                    " | ".join([line["work"], line["peer"], *map(cell, numbers)]),
                    "|",
                    flush=True,
                )


if __name__ == "__main__":
    main()
