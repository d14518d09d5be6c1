"""results.csv, rearranged to have a line for each model."""

import pandas as pd

from tamiz.evaluation.metrics import ERRORS
from tamiz.report.sentences.backtest import MODEL_NAMES
from tamiz.report.sentences.common import METRIC_NAMES
lazy from tamiz.runs.folder import Document
lazy from tamiz.runs.run import Run

_ROLES = ("recommended", "searched", "baseline")


def leaderboard(run: Run, entry: Document) -> pd.DataFrame:
    """One data set's models, best on validation first. Other studies' rows are left as they are."""
    results = run.results
    # A name that a spreadsheet would run is written with an apostrophe.
    rows = results[results["dataset"].isin([entry["name"], f"'{entry['name']}"])]
    rows, metric = rows.drop(columns="dataset"), entry.get("metric", "")
    if run.study == "backtest":
        return _likelihoods(rows)
    if metric not in rows:
        return rows
    # A noise study has more rows for a model, and the first is without noise.
    models = rows.drop_duplicates("name").set_index("name")
    validation, test = (
        rows[rows["part"] == part].drop_duplicates("name").set_index("name")
        for part in ("validation", "test")
    )
    others = [name for name in METRIC_NAMES if name in test and test[name].notna().any()]
    board = pd.DataFrame(
        {
            f"Validation {METRIC_NAMES[metric]}": validation[metric],
            f"Test {METRIC_NAMES[metric]}": test[metric],
            "Role": pd.Series({name: _roles(entry, name) for name in models.index}),
            **_with_most_noise(rows),
            **{f"Test {METRIC_NAMES[name]}": test[name] for name in others},
            "Seconds": validation["seconds"],
            "Note": models["note"].where(
                models["status"] == "done", models["status"] + ": " + models["note"]
            ),
        },
        index=models.index.rename("Model"),
    )
    board = board.sort_values(board.columns[0], ascending=metric in ERRORS, kind="stable")
    return board.dropna(axis=1, how="all").reset_index()


def _likelihoods(rows: pd.DataFrame) -> pd.DataFrame:
    """A backtest's forecasts, under the report's names and the best first."""
    headings = {"name": "Model", "total": "In all", "time": "When", "space": "Where"}
    board = rows.sort_values("total", ascending=False).replace({"name": MODEL_NAMES})
    return board[list(headings)].rename(columns=headings)


def _roles(entry: Document, name: str) -> str:
    return ", ".join(role for role in _ROLES if entry[role]["name"] == name)


def _with_most_noise(rows: pd.DataFrame) -> dict[str, pd.Series]:
    if "level" not in rows:
        return {}
    level = rows["level"].max()
    noisiest = rows[(rows["level"] == level) & (rows["part"] == "test")].set_index("name")
    return {
        f"Test error (%) at {level:g}% noise, by {layout}": each["error"]
        for layout, each in noisiest.groupby("layout", sort=False)
    }
