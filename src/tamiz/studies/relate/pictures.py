"""The figures behind the report's pictures of the whole table."""

from dataclasses import fields, replace

import numpy as np
import pandas as pd
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from tamiz.evaluation.correlation import FALSE_DISCOVERY_RATE
from tamiz.methods.preparations import principal_weights
from tamiz.runs.results.relate import (
    Components,
    CorrelatedPair,
    CorrelationGrid,
    EmptyCells,
    Link,
    RelationMap,
)
from tamiz.studies.common.details import thinned
from tamiz.studies.relate.sheet import MUTE, encoded
lazy from tamiz.evaluation.correlation import Correlations
lazy from tamiz.studies.relate.links import Links
lazy from tamiz.studies.relate.sheet import Sheet

MOST_NODES = 32
ALIKE = 0.9
_MOST_ROWS_DRAWN = 300


def correlation_rows(names: list[str], found: Correlations) -> pd.DataFrame:
    """A row for each pair of quantities, the surest first."""
    upper = np.triu_indices(len(names), 1)
    pairs = {side: np.array(names)[index] for side, index in zip("ab", upper, strict=True)}
    rows = pd.DataFrame(pairs | {key: matrix[upper] for key, matrix in vars(found).items()})
    rows["significant"] = rows["q"] <= FALSE_DISCOVERY_RATE
    return rows.sort_values("spearman_p", kind="stable")


def strongest_pairs(pairs: pd.DataFrame) -> list[CorrelatedPair]:
    shown = pairs.loc[pairs["significant"], [field.name for field in fields(CorrelatedPair)]]
    return [CorrelatedPair(*row) for row in shown.head(15).itertuples(index=False)]


def heat_map(names: list[str], found: Correlations) -> CorrelationGrid | None:
    """Correlations, with columns that move together side by side."""
    if len(names) < 2:
        return None
    order = hierarchy.leaves_list(_tree(found))
    order = order[np.argsort(_likeness(found).max(axis=0)[order] == 0, kind="stable")]
    grid = np.ix_(order, order)
    return CorrelationGrid(
        names=[names[i] for i in order],
        pearson=found.pearson[grid].round(2),
        spearman=found.spearman[grid].round(2),
        significant=found.q[grid] <= FALSE_DISCOVERY_RATE,
    )


def families(sheet: Sheet, found: Correlations) -> dict[str, list[str]]:
    """In a wide table, quantities that are nearly the same, under the most central one's name."""
    names = sheet.quantities
    if len(sheet.columns) <= MOST_NODES or len(names) < 2:
        return {}
    family = hierarchy.fcluster(_tree(found), 1 - ALIKE, "distance")
    # A head stands for the others as a source and as a target, so it has to be both.
    free = [n in sheet.table.inputs and n in sheet.table.targets and n != sheet.size for n in names]
    grouped = {}
    for number in np.unique(family):
        members = np.flatnonzero((family == number) & free)
        if len(members) > 1:
            head = members[_likeness(found)[np.ix_(members, members)].sum(axis=0).argmax()]
            grouped[names[head]] = [names[i] for i in members if i != head]
    return grouped


def _likeness(found: Correlations) -> np.ndarray:
    return np.where(found.q <= FALSE_DISCOVERY_RATE, np.abs(found.spearman), 0.0)


def _tree(found: Correlations) -> np.ndarray:
    return hierarchy.linkage(squareform(1 - _likeness(found), checks=False), "average")


def relation_map(
    sheet: Sheet, kind: str | None, links: Links, alike: dict[str, list[str]]
) -> RelationMap:
    """The strongest arrows that fit on one picture, between families where there are any."""
    followers = {name for members in alike.values() for name in members}
    arrows = links.arrows({name for name in sheet.columns if name not in followers})
    drawn: list[Link] = []
    nodes: set[str] = set()
    for arrow in sorted(arrows, key=lambda arrow: -arrow.gain):
        if len(wider := nodes | {arrow.source, arrow.target}) <= MOST_NODES:
            nodes = wider
            is_sum = any(t.name == arrow.target and arrow.source in t.parts for t in sheet.totals)
            drawn.append(replace(arrow, shape="part") if is_sum else arrow)
    linked = {name for arrow in arrows for name in (arrow.source, arrow.target)}
    return RelationMap(
        kind=kind,
        arrows=drawn,
        hidden=len(arrows) - len(drawn),
        families=alike,
        apart=[name for name in sheet.columns if name not in {*linked, *followers, *alike}],
    )


def empty_cells(sheet: Sheet) -> EmptyCells:
    """Which cells are empty, in the columns that are used or were dropped for that."""
    frame, mute = sheet.table.frame, sheet.left_out.get(MUTE, [])
    empty = frame[[*sheet.columns, *mute]].isna()
    names = sorted(empty.columns, key=lambda name: (name in mute, empty[name].sum()))
    rows = thinned(len(frame), _MOST_ROWS_DRAWN)
    return EmptyCells(
        names=names,
        n_used=len(sheet.columns),
        n_rows=len(frame),
        shares=empty[names].mean().tolist(),
        share_of_used=empty[sheet.columns].to_numpy().mean(),
        empty=empty[names].to_numpy(np.int8)[rows].T,
    )


def components(sheet: Sheet) -> Components | None:
    if len(sheet.quantities) < 2:
        return None
    loadings = principal_weights(encoded(sheet.table.frame[sheet.quantities]))
    weights = sorted(zip(sheet.quantities, loadings.weights, strict=True), key=lambda w: -w[1])
    return Components(loadings.shares, loadings.n_kept, weights)
