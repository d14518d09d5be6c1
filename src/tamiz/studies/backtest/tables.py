"""The tables that a backtest writes: its predictions, results.csv and daily.csv."""

import pandas as pd

from tamiz.seismic.features.completeness import is_complete
from tamiz.seismic.quality import day_text
lazy from tamiz.runs.results.backtest import BacktestEntry
lazy from tamiz.studies.backtest.outcome import Outcome


def predictions_table(outcome: Outcome) -> pd.DataFrame:
    """A row for each test event, with each model's rates just before it."""
    events, history = outcome.test.selection.events, outcome.history
    events = events[is_complete(events["magnitude"].to_numpy(float), history.mc, history.delta_m)]
    table = events.iloc[outcome.test.tested][["time", "latitude", "longitude", "magnitude"]]
    table = table.reset_index(drop=True)
    table.attrs = {}
    for prefix, role in [("", "model"), ("etas_", "etas")]:
        scores = outcome.scores[role]
        table[f"{prefix}rate"], table[f"{prefix}total_rate"] = scores.rate, scores.total_rate
        table[f"{prefix}expected"] = scores.expected
    return table


def results_table(entries: list[BacktestEntry]) -> pd.DataFrame:
    """A row for each zone and model."""
    return pd.DataFrame(
        {"dataset": entry.name, "name": role, "part": "test", "status": "done"}
        | {"time": score.time, "space": score.space, "total": score.time + score.space}
        for entry in entries
        for role, score in entry.log_likelihood.items()
    )


def daily_table(outcomes: list[Outcome]) -> pd.DataFrame:
    """A row for each zone and day that was forecast."""
    return pd.DataFrame(
        [
            {"dataset": outcome.name, **row, "day": day_text(row["day"])}
            for outcome in outcomes
            for row in outcome.daily.to_dict("records")
        ]
        or {"dataset": [], "day": []}
    )
