"""The cleaning cases, and the cells that they make with the methods."""

from dataclasses import dataclass, replace
from itertools import product

from tamiz.core.errors import InputError
from tamiz.engine.cells import Cell, Spec
from tamiz.runs.partial_inputs import OUTLIER_STEPS, QUICK_METHODS, RATIO
from tamiz.studies.common.plans import cross, distinct
lazy from tamiz.engine.cells import Grid
lazy from tamiz.studies.relate.settings import RelateSettings

NETWORKS = ("mlp", "rbf-network")
_QUICK_NETWORKS: Grid = {name: {"quick": [True]} for name in NETWORKS}
_MARGIN = 0.15
IMPUTATIONS = ("impute-mean", "impute-kind", "impute-regression")
_COLUMN_PARAMETER = {"per-size": "size", RATIO: "size", "impute-kind": "kind"}
# A few dozen rows cannot support many inputs.
_INPUTS: dict[str, tuple[str, dict[str, int]]] = {
    "all": ("none", {}),
    "best one": ("select-anova", {"k": 1, "curved": True}),
    "best two": ("select-anova", {"k": 2, "curved": True}),
    "best four": ("select-anova", {"k": 4, "curved": True}),
    # The learners standardise their inputs, so a scaling can act only through the components.
    "components": ("pca", {"standardise": False}),
    "loadings": ("select-loadings", {"standardise": False}),
}


@dataclass(frozen=True)
class Case:
    """One answer to each cleaning question. The defaults are the case that others depart from."""

    size: str = "none"
    outliers: str = "iqr"
    imputation: str = "impute-mean"
    scaling: str = "z-score"
    inputs: str = "best four"

    def cells(self, methods: tuple[str, ...], settings: RelateSettings) -> list[Cell]:
        choice, parameters = _INPUTS[self.inputs]
        steps = [self.imputation, self.scaling, choice]
        if self.imputation == "impute-mean" and "k" in parameters:
            # Columns are judged on their recorded cells wherever filling them can wait.
            steps = [choice, *steps[:2]]
        axes = {key: [value] for key, value in parameters.items()} | settings.grid.get(choice, {})
        chain = "+".join([self.size, self.outliers, *steps])
        grid = ({} if settings.method else _QUICK_NETWORKS) | settings.grid | {choice: axes}
        return cross([chain], methods, grid, 0)


_WITH_NETWORKS = (
    Case(),
    Case(inputs="best one"),
    Case(inputs="best two"),
    Case(inputs="components"),
)
_OTHERS = (
    Case(size="per-size", inputs="best one"),
    Case(inputs="all"),
    Case(inputs="all", outliers="none"),
    Case(inputs="loadings"),
    Case(inputs="components", scaling="min-max"),
    Case(outliers="none"),
    Case(outliers="grubbs"),
    Case(outliers="dixon"),
    Case(imputation="impute-kind"),
    Case(imputation="impute-regression"),
    Case(size="per-size"),
)
_EVERY_CASE = tuple(
    Case(*choices)
    for choices in product(
        ("none", "per-size"), ("none", *OUTLIER_STEPS), IMPUTATIONS, ("z-score", "min-max"), _INPUTS
    )
)


def planned_cells(settings: RelateSettings) -> list[Cell]:
    """The cells for a target that has the size and the kind among its inputs."""
    for name in (*"+".join(settings.prepare).split("+"), *settings.method):
        option = {"size": "size", "kind": "by"}.get(_COLUMN_PARAMETER.get(name, ""))
        if option and not getattr(settings, option):
            raise InputError(f"{name} needs a column. Name it with --{option}.")
    methods = tuple(name for name in settings.method or QUICK_METHODS + NETWORKS if name != RATIO)
    cells = []
    if RATIO in settings.method or not settings.method:
        cells.append(Cell((), Spec(RATIO)))
    if not (settings.method or settings.prepare):
        # The median amount per unit of size, which a mistyped cell cannot move.
        cells.append(Cell((Spec("per-size"),), Spec("constant", {"strategy": "median"})))
    if settings.prepare:
        return distinct(cells + cross(settings.prepare, methods, settings.grid, 0))
    for case in _EVERY_CASE if settings.cases == "all" else _WITH_NETWORKS + _OTHERS:
        every = settings.method or settings.cases == "all" or case in _WITH_NETWORKS
        cells += case.cells(methods if every else QUICK_METHODS, settings)
    return distinct(cells)


def with_columns(cells: list[Cell], inputs: list[str], **columns: str | None) -> list[Cell]:
    """The cells that these inputs allow, each told which column is the `size` or the `kind`."""

    def told(spec: Spec) -> Spec:
        if key := _COLUMN_PARAMETER.get(spec.name):
            return replace(spec, parameters=spec.parameters | {key: columns[key]})
        return spec

    def possible(spec: Spec) -> bool:
        return spec.name not in _COLUMN_PARAMETER or columns[_COLUMN_PARAMETER[spec.name]] in inputs

    return [
        Cell(tuple(map(told, cell.steps)), told(cell.method))
        for cell in cells
        if all(map(possible, (*cell.steps, cell.method)))
    ]


def handicaps(cells: list[Cell]) -> dict[str, float]:
    """A case that keeps outliers has to win in validation by a margin.

    A few dozen validation rows often hold no slip in the columns that matter. Such a case then
    wins by a hair now and then, and multiplies the next slip into a huge error.
    """
    exposed = [c for c in cells if not any(step.name in OUTLIER_STEPS for step in c.steps)]
    if len(exposed) == len(cells):
        return {}
    return {cell.name: _MARGIN for cell in exposed if cell.method.name not in (RATIO, "constant")}
