"""The best tree that is small enough to read."""

from collections.abc import Iterator

from tamiz.engine.cells import Cell, Spec
from tamiz.methods.names import METHODS
from tamiz.runs.results.compare import READABLE_SIZE, ReadableTree, TreeNode, TreeSize
from tamiz.studies.common.details import scored, validation_score
lazy from tamiz.engine.analysis import Analysis
lazy from tamiz.runs.models import SavedModels
lazy from tamiz.studies.compare.settings import CompareSettings
lazy from tamiz.trees.outline import Part

SMALL_TREES = ("c45-small", "reptree(max_depth=4)")
"""The default cells that give a readable tree, for classes and for numbers."""


def small_tree_cells(settings: CompareSettings) -> list[Cell]:
    """For classes, a tree that is sure to be readable, unless the user has named the methods."""
    return [] if settings.method else [Cell((), Spec("c45-small"))]


def _tested_sizes(analysis: Analysis) -> dict[str, float]:
    """In the first split, the size of each tree grown on the user's own columns and units."""
    return {
        log.cell.name: log.sizes["test"][0]
        for log in analysis.predictions.logs
        if log.status == "done" and not log.cell.steps
        if METHODS[log.cell.method.name].kind == "tree"
    }


def choose_readable_tree(analysis: Analysis) -> None:
    """Give the role "readable" to the best small tree or, if none is small, the smallest."""
    if not (sizes := _tested_sizes(analysis)):
        return
    small = (n for n in analysis.ranked("validation", list(sizes)) if sizes[n] <= READABLE_SIZE)
    analysis.roles["readable"] = next(small, min(sizes, key=sizes.__getitem__))


def tree_details(analysis: Analysis, models: SavedModels) -> ReadableTree | None:
    if "readable" not in analysis.roles:
        return None
    name, dataset = analysis.roles["readable"], analysis.dataset
    # Fitted again on all rows it could outgrow the limit, or be ruled out by a test label.
    fitted = models.as_tested().fit(models.members(name)[0])
    tree = fitted.estimator
    root = tree.to_outline(fitted.preparation.schema, dataset.target, dataset.classes)
    cells = {cell.name: cell for cell in analysis.predictions.cells}
    ensembles = [
        n
        for n, cell in cells.items()
        if not cell.steps and METHODS[cell.method.name].traits(dataset.n_classes).ensemble
    ]
    return ReadableTree(
        **vars(scored(analysis, name)),
        size=tree.size_,
        nodes=list(_nodes(root)),
        rules=root.ordered,
        ensembles=[scored(analysis, n) for n in analysis.ranked("validation", ensembles)],
        sizes=[
            TreeSize(cells[n].method.name, size, validation_score(analysis, n), n == name)
            for n, size in _tested_sizes(analysis).items()
        ],
    )


def _nodes(root: Part) -> Iterator[TreeNode]:
    for part, depth in root.walk():
        yield TreeNode(depth, part.condition, float(part.weight), *(part.outcome or ()))
