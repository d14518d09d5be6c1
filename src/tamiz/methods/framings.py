"""Turning a numeric target into classes, and measuring how much of it they keep."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from tamiz.core.encoding import UnitScale
from tamiz.core.errors import InputError
from tamiz.core.parameters import check_choice
from tamiz.methods.clusters import CLUSTERINGS, cluster, nearest
from tamiz.methods.fitting import one_thread, sample_positions, seed_from
from tamiz.methods.preparations.selection import share_explained
lazy from tamiz.core.rows import Rows

FRAMINGS = ("quantiles", *CLUSTERINGS)
CLUSTERED_ROWS = 1500  # time and memory grow with its square
JUST_BELOW_ZERO = -float(np.finfo(float).tiny)


@dataclass(frozen=True)
class Ranges:
    """Classes of the target alone. Each but the last ends at an edge, which it includes."""

    edges: np.ndarray

    def assign(self, values: np.ndarray, y: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.edges, y).astype(np.int64)


@dataclass(frozen=True)
class Clusters:
    """Classes by the nearest anchor: a k-means centre, or a training row of known cluster."""

    scale: UnitScale
    anchors: np.ndarray
    codes: np.ndarray

    def assign(self, values: np.ndarray, y: np.ndarray) -> np.ndarray:
        return self.codes[nearest(self.scale.transform(values, y), self.anchors)]


@dataclass(frozen=True)
class Framing:
    """Classes made from a numeric target.

    Attributes
    ----------
    labels : list of str
        The name of each class, in ascending order of the target.
    explained : float
        The share of the training variance of the target that lies between classes. It is that of
        log(1 + y) if no value is negative.
    diagnostics : dict
        Ready for JSON. Always `counts` and `means` by class, and `scale` ("log" or "raw", for
        `explained`). Quantiles add `edges`. Clusterings add `clustered_rows` and `unclustered_rows`
        (noise and tiny clusters, which join the nearest class); DBSCAN `neighbour_distances` and
        `eps`; the others `k` and `silhouette` (a list of {"k", "score"}); the two linkages
        `merge_heights` (the last merge first).
    """

    labels: list[str]
    explained: float
    diagnostics: dict[str, Any]
    rule: Ranges | Clusters

    def assign(self, values: np.ndarray, y: np.ndarray) -> np.ndarray:
        """The class code of any rows whose target is known."""
        return self.rule.assign(values, y)


def make_classes(rows: Rows, framing: str, random_state: Any = 0) -> Framing:
    """Learn classes from training rows with a numeric target.

    Parameters
    ----------
    framing : {"quantiles", "kmeans", "complete", "ward", "spectral", "dbscan"}
        Quartiles of the non-zero values, with zero as a class of its own; or clusters of the
        inputs and the target, each scaled to [0, 1].
    """
    check_choice("framing", framing, FRAMINGS)
    if rows.n_classes:
        raise InputError("The target already holds classes. A framing needs a numeric target.")
    if not len(rows) or not np.ptp(rows.y):
        raise InputError("The target has one value in the training rows, so it has no classes.")
    rule: Ranges | Clusters
    if framing == "quantiles":
        rule = Ranges(_quartile_edges(rows.y))
        codes, diagnostics = rule.assign(rows.values, rows.y), {"edges": rule.edges.tolist()}
    else:
        rule, codes, diagnostics = _clusters(rows, framing, seed_from(random_state))
    counts = np.bincount(codes)
    means = np.bincount(codes, rows.y) / counts
    logged = rows.y.min() >= 0
    return Framing(
        _range_labels(rule.edges, rows.y) if isinstance(rule, Ranges) else _mean_labels(means),
        share_explained(np.log1p(rows.y) if logged else rows.y, codes),
        diagnostics
        | {"counts": counts.tolist(), "means": means.tolist(), "scale": "log" if logged else "raw"},
        rule,
    )


def _quartile_edges(y: np.ndarray) -> np.ndarray:
    edges = np.quantile(y[y != 0], [0.25, 0.5, 0.75], method="inverted_cdf")
    if edges[0] == y.max():  # over three quarters of the values are the largest one
        edges = np.array([y[y < y.max()].max()])
    has_zero = (y == 0).any()
    edges = np.unique(np.r_[edges, JUST_BELOW_ZERO, 0.0] if has_zero else edges)
    edges = edges[np.unique(np.searchsorted(edges, y))[:-1]]  # classes without rows go
    if has_zero and y.min() < 0:
        edges[np.flatnonzero(edges < 0)[-1]] = JUST_BELOW_ZERO
    return edges


def _short_texts(numbers: np.ndarray) -> list[str]:
    """The numbers to three significant digits, or as many more as tell them apart."""
    for digits in range(3, 18):
        texts = [f"{float(f'{number:.{digits}g}'):.{max(digits, 12)}g}" for number in numbers]
        if len(set(texts)) == len(set(numbers)):
            break
    return texts


def _range_labels(edges: np.ndarray, y: np.ndarray) -> list[str]:
    texts = _short_texts(np.where(edges == JUST_BELOW_ZERO, 0.0, edges))
    first = "below 0" if edges[0] == JUST_BELOW_ZERO else f"up to {texts[0]}"
    labels = [first, *(f"{low} to {high}" for low, high in pairwise(texts)), f"over {texts[-1]}"]
    if (y == 0).any():
        labels[np.searchsorted(edges, 0.0)] = "0"
    return labels


def _mean_labels(means: np.ndarray) -> list[str]:
    texts = _short_texts(means)
    return [
        f"mean {text}" + (f" ({texts[: i + 1].count(text)})" if texts.count(text) > 1 else "")
        for i, text in enumerate(texts)
    ]


def _clusters(rows: Rows, framing: str, seed: int) -> tuple[Clusters, np.ndarray, dict[str, Any]]:
    scale = UnitScale.learn(rows)
    points = scale.transform(rows.values, rows.y)
    with one_thread():
        found = cluster(points[sample_positions(len(rows), CLUSTERED_ROWS, seed)], framing, seed)
    rule = Clusters(scale, found.anchors, found.codes)
    codes = rule.assign(rows.values, rows.y)
    means = np.bincount(codes, rows.y) / np.bincount(codes)
    rank = np.argsort(np.argsort(means, kind="stable"))
    return replace(rule, codes=rank[found.codes]), rank[codes], found.diagnostics
