"""The studies. Each is a package with its settings and public call, its plan, and its results."""

STUDIES = ("quake", "backtest", "compare", "noise", "relate")
