"""Which cells a study runs: the user's choice, or the default for that kind of target."""

from collections.abc import Iterable, Sequence

import numpy as np

from tamiz.core.errors import InputError
from tamiz.core.traits import Aim, target_kind
from tamiz.engine.cells import Cell, Spec, expand, expand_chain
from tamiz.evaluation.blend import spans_magnitudes
from tamiz.evaluation.goal import Goal
from tamiz.evaluation.metrics import metrics_for
from tamiz.evaluation.splits import first_test
from tamiz.methods.names import METHODS, look_up, names_of
lazy from tamiz.engine.cells import Grid
lazy from tamiz.engine.dataset import Dataset
lazy from tamiz.studies.common.settings import SearchSettings

# One parameter at a time, which is what a parameter curve shows.
_TREE_CURVES: Grid = {
    "reptree": {
        "max_depth": [1, 2, 3, 4, 6],
        "min_leaf": [5, 10, 20, 40],
        "min_variance": [0.01, 0.03, 0.1, 0.3],
        "n_folds": [2, 5, 10],
    },
    "random-tree": {"max_depth": [2, 3, 4, 6]},
    "m5p": {"min_split": [16, 64, 256, 1024]},
    "amt": {"n_iterations": [1, 2, 3, 5, 20]},
}
_SVM_GRID: Grid = {"svm": {"kernel": ["rbf", "linear", "poly", "sigmoid"], "C": [1, 10, 100, 1000]}}
# With higher costs the solver runs to its limit, which is not worth doing after every cleaning.
_QUICK_SVMS: Grid = {"svm": _SVM_GRID["svm"] | {"C": [1, 10]}}
_SKEWED_CHAINS = (
    "log+trim",
    "log+dendrogram",
    "log+select-mi",
    "log+select-chi2",
    "log+select-anova",
)
_QUICK = ("linear", "logistic", "reptree", "knn", "random-forest")
_FEW_CELLS = 3
_FRAMING_CLASSIFIERS = ("c45", "logistic", "knn", "svm")


def goal(settings: SearchSettings, n_classes: int) -> Goal:
    """The metric and conditions for a target with this many classes (0 for numbers)."""
    metric = settings.metric or ("balanced_accuracy" if n_classes else "mae")
    if metric not in metrics_for(n_classes):
        raise InputError(
            f"--metric {metric} does not apply to this target. "
            f"Choose from {', '.join(metrics_for(n_classes))}."
        )
    return Goal(metric, settings.min_ppv if n_classes == 2 else None)


def default_methods(n_classes: int) -> list[str]:
    """The methods that declare themselves part of the default plan for this kind of target."""
    return [
        name
        for name, method in METHODS.items()
        if method.serves(n_classes) and target_kind(n_classes) in method.traits(n_classes).plans
    ]


def cross(chains: Iterable[str], methods: Sequence[str], grid: Grid, n_classes: int) -> list[Cell]:
    """Every preparation with every method. For two classes, some get a tuned threshold."""
    return [
        Cell(steps, method, tuned=n_classes == 2 and METHODS[method.name].traits(2).tuned)
        for chain in chains
        for steps in expand_chain(chain, grid)
        for name in methods
        for method in expand(name, grid)
    ]


def distinct(cells: Iterable[Cell]) -> list[Cell]:
    return list({cell.name: cell for cell in cells}.values())


def classification_cells(settings: SearchSettings, n_classes: int) -> list[Cell]:
    chains = settings.prepare or names_of("resampler")
    cells = cross(chains, settings.method or names_of("imbalance-aware"), settings.grid, n_classes)
    if not settings.method:
        cells += cross(["none"], default_methods(n_classes), settings.grid, n_classes)
    return distinct(cells)


def regression_cells(settings: SearchSettings, *, skewed: bool) -> list[Cell]:
    chains = settings.prepare or (["none", "log"] if skewed else ["none"])
    if settings.method:
        return distinct(cross(chains, settings.method, settings.grid, 0))
    grid = (_SVM_GRID if skewed else {}) | settings.grid
    cells = cross(chains, default_methods(0), grid, 0)
    if skewed and not settings.prepare:
        cells += cross(_SKEWED_CHAINS, ["linear", "m5p", "svm"], _QUICK_SVMS | settings.grid, 0)
    if "none" in chains:
        cells += [
            Cell((), Spec(name, {parameter: value}))
            for name, axes in _TREE_CURVES.items()
            if name not in settings.grid
            for parameter, values in axes.items()
            for value in values
        ]
    return distinct(cells)


def portfolio_cells(settings: SearchSettings, dataset: Dataset) -> list[Cell]:
    """The strong methods that a table's default plan adds, set to suit its metric and target."""
    if settings.method:
        return []
    n_classes, metric = dataset.n_classes, dataset.goal.metric
    balanced = metric == "balanced_accuracy" and dataset.goal.min_ppv is None
    aim = Aim(balanced, absolute=metric in ("mae", "rae", "within_tolerance"))
    chains = ["none"] if n_classes else settings.prepare or ["none"]
    logged = ["log"] if not settings.prepare and _has_long_tail(dataset) else []
    cells = []
    for name in (name for name, method in METHODS.items() if method.serves(n_classes)):
        traits = METHODS[name].traits(n_classes)
        variants = traits.portfolio(aim) or ([{}] if target_kind(n_classes) in traits.plans else [])
        for cell in cross([*chains, *logged * traits.log_target], [name], settings.grid, n_classes):
            for parameters in variants:
                method = Spec(name, parameters | cell.method.parameters)
                tuned = cell.tuned and not method.parameters.get("balanced")
                cells.append(Cell(cell.steps, method, tuned))
    return cells


def favoured(portfolio: list[Cell], n_classes: int) -> frozenset[str]:
    """The portfolio's own cells. Several classes have so few others that none is favoured."""
    return frozenset(
        cell.name
        for cell in portfolio
        if n_classes <= 2 and METHODS[cell.method.name].traits(n_classes).portfolio(Aim(True, True))
    )


def _has_long_tail(dataset: Dataset) -> bool:
    if dataset.classes:
        return False
    y = dataset.y[first_test(dataset.folds).train]
    skewed = y.min() >= 0 and np.mean((y - y.mean()) ** 3) > y.std() ** 3
    return skewed or spans_magnitudes(y)


def framing_cells(settings: SearchSettings, n_classes: int) -> list[Cell]:
    """For classes made from a numeric target: the user's classifiers, if any were named."""
    methods = [name for name in settings.method if look_up(name).classifier]
    grid = settings.grid if methods else _SVM_GRID | settings.grid
    return distinct(cross(["none"], methods or _FRAMING_CLASSIFIERS, grid, n_classes))


def quick_cells(dataset: Dataset) -> list[Cell]:
    """For a question that stands beside the study's own: its cells if few, or some plain ones."""
    if len(dataset.cells_to_run) <= _FEW_CELLS:
        return dataset.cells_to_run
    planned = {cell.method.name for cell in dataset.cells_to_run}
    plain = [name for name in _QUICK if METHODS[name].serves(dataset.n_classes)]
    methods = [name for name in plain if name in planned or name == "reptree"]
    return cross(["none"], methods, {}, dataset.n_classes)
