"""Five clusterings, each of which chooses its own number of clusters."""

import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
lazy from scipy.cluster.hierarchy import fcluster, linkage
lazy from scipy.spatial.distance import pdist, squareform
lazy from sklearn.cluster import DBSCAN, KMeans
lazy from sklearn.exceptions import ConvergenceWarning
lazy from sklearn.manifold import spectral_embedding
lazy from sklearn.metrics import pairwise_distances_argmin, silhouette_score

from tamiz.core.errors import InputError
from tamiz.methods.columns import elbow

CLUSTERINGS = ("kmeans", "complete", "ward", "spectral", "dbscan")
MOST_CLUSTERS = 10
LEAST_MEMBERS = 5  # a smaller cluster could be neither learnt nor tested as a class
NEIGHBOUR = 5
LEAST_APART = 0.05  # the share of rows that DBSCAN should place outside its largest cluster


class Clustering(NamedTuple):
    """Points that stand for the clusters, and the cluster of each, numbered from 0."""

    anchors: np.ndarray
    codes: np.ndarray
    diagnostics: dict[str, Any]


def nearest(points: np.ndarray, anchors: np.ndarray) -> np.ndarray:
    """The position of the anchor nearest to each point."""
    return pairwise_distances_argmin(points, anchors) if len(points) else np.empty(0, np.int64)


def cluster(points: np.ndarray, method: str, seed: int) -> Clustering:
    """At least two clusters. Noise and the members of tiny clusters are not anchors."""
    if len(points) < 2 * LEAST_MEMBERS:
        raise InputError(f"Clustering needs {2 * LEAST_MEMBERS} training rows. Use 'quantiles'.")
    distances = squareform(pdist(points))
    if method == "dbscan":
        labels, diagnostics = _by_density(distances)
    else:
        labels, diagnostics = _by_silhouette(points, distances, method, seed)
    if labels.max() < 1:
        raise InputError(
            f"The rows do not fall into two groups of at least {LEAST_MEMBERS} under '{method}'. "
            "Use another framing."
        )
    member = labels >= 0
    diagnostics |= {"clustered_rows": len(points), "unclustered_rows": int((~member).sum())}
    if method == "kmeans":
        codes = np.arange(labels.max() + 1)
        centres = np.array([points[labels == code].mean(axis=0) for code in codes])
        return Clustering(centres, codes, diagnostics)
    # Identical rows have to share a class.
    anchors, first = np.unique(points[member], axis=0, return_index=True)
    return Clustering(
        anchors, np.unique(labels[member][first], return_inverse=True)[1], diagnostics
    )


def _without_tiny(labels: np.ndarray) -> np.ndarray:
    """Labels from 0 without gaps, and -1 for noise and tiny clusters."""
    found, position, counts = np.unique(labels, return_inverse=True, return_counts=True)
    large = (found >= 0) & (counts >= LEAST_MEMBERS)
    return np.where(large, large.cumsum() - 1, -1)[position]


def _by_silhouette(
    points: np.ndarray, distances: np.ndarray, method: str, seed: int
) -> tuple[np.ndarray, dict[str, Any]]:
    most = min(MOST_CLUSTERS, len(points) // LEAST_MEMBERS, len(np.unique(points, axis=0)))
    cut, diagnostics = _cutter(points, distances, method, most, seed)
    tried = []
    for k in range(2, most + 1):
        labels = _without_tiny(cut(k))
        if labels.max() >= 1:
            member = np.flatnonzero(labels >= 0)
            joined = labels[member[distances[:, member].argmin(axis=1)]]
            if np.ptp(joined):
                score = float(silhouette_score(distances, joined, metric="precomputed"))
                tried.append((score, k, labels))
    if not tried:
        return np.zeros(len(points), np.int64), {}
    _, best_k, labels = max(tried, key=lambda trial: trial[0])
    silhouette = [{"k": k, "score": score} for score, k, _ in tried]
    return labels, diagnostics | {"k": best_k, "silhouette": silhouette}


def _cutter(
    points: np.ndarray, distances: np.ndarray, method: str, most: int, seed: int
) -> tuple[Callable[[int], np.ndarray], dict[str, Any]]:
    """A function from k to labels, with the work that every k shares already done."""

    def k_means(space: np.ndarray, k: int) -> np.ndarray:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # fewer distinct points than k
            return KMeans(k, n_init=5, random_state=seed).fit_predict(space)

    if method == "kmeans" or most < 2:
        return lambda k: k_means(points, k), {}
    if method == "spectral":
        typical = np.median(distances[distances > 0])
        affinity = np.exp(-2 * (distances / typical).clip(max=3) ** 2)  # the graph stays connected
        space = spectral_embedding(affinity, n_components=most, drop_first=False, random_state=seed)
        return lambda k: k_means(space[:, :k], k), {}
    merges = linkage(points, method)
    heights = merges[::-1, 2][: 3 * MOST_CLUSTERS].tolist()
    return lambda k: fcluster(merges, k, "maxclust"), {"merge_heights": heights}


def _by_density(distances: np.ndarray) -> tuple[np.ndarray, dict[str, Any]]:
    """DBSCAN with eps at the bend of the neighbour curve, or lower if that joins nearly all."""
    curve = np.sort(np.partition(distances, NEIGHBOUR, axis=1)[:, NEIGHBOUR])
    bend = elbow(curve) or len(curve) - 1
    best = (-1.0, 0.0, np.empty(0))
    for position in np.linspace(bend, bend // 2, 6).astype(int):
        eps = max(float(curve[position]), 1e-9)
        model = DBSCAN(eps, min_samples=NEIGHBOUR + 1, metric="precomputed")
        labels = _without_tiny(model.fit_predict(distances))
        sizes = np.bincount(labels[labels >= 0], minlength=1)
        apart = (sizes.sum() - sizes.max()) / len(labels)
        if apart > best[0]:
            best = (apart, eps, labels)
        if apart >= LEAST_APART:
            break
    _, eps, labels = best
    return labels, {"neighbour_distances": curve.tolist(), "eps": eps}
