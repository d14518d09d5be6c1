"""Each sampler against its definition, worked out again from a full distance matrix."""

import numpy as np
import pandas as pd
import pytest

import tamiz
from tamiz.core.rows import Rows


def resample(name, rows, **parameters):
    """The positions of the original rows kept, the synthetic rows, and all the classes."""
    sampler = tamiz.make(name, random_state=0, **parameters)
    X, y = sampler.fit_resample(rows.values, rows.y)
    return sampler.sample_indices_, X[len(sampler.sample_indices_) :], y


def ranked(distances, k):
    return np.argsort(distances, axis=1)[:, :k]


def positive_pairs(rows, distances):
    """Each positive row with each of its five nearest positive rows."""
    seeds = np.flatnonzero(rows.y)
    return np.repeat(seeds, 5), ranked(np.where(rows.y, distances, np.inf)[seeds], 5).ravel()


def gaps(new, rows, seeds, partners):
    """How far along each pair's line each new row is, or NaN where it is off the line."""
    start = rows.values[seeds]
    along = (new[:, None] - start) / (rows.values[partners] - start)
    on_line = (np.ptp(along, axis=2) < 1e-7) & (np.abs(along[:, :, 0] - 0.5) <= 0.5 + 1e-9)
    return np.where(on_line, along[:, :, 0], np.nan)


def loses_vote(y, lists):
    return (y[lists] == y[:, None]).mean(axis=1) < 0.5


def linked(y, distances):
    other = distances.argmin(axis=1)
    return np.array([other[j] == i and y[i] != y[j] for i, j in enumerate(other)])


@pytest.mark.parametrize(
    "name", ["ros", "smote", "adasyn", "adoms", "ahc", "borderline-smote", "safe-level-smote"]
)
def test_oversamplers_keep_every_row_and_balance_exactly(name, rows):
    index, _, y = resample(name, rows)
    assert index[:300].tolist() == list(range(300))
    assert rows.y[index[300:]].all()
    assert np.bincount(y).tolist() == [260, 260]


@pytest.mark.parametrize("name", ["smote", "adasyn", "borderline-smote", "safe-level-smote"])
def test_synthetic_rows_lie_between_positive_neighbours(name, rows, distances):
    found = gaps(resample(name, rows)[1], rows, *positive_pairs(rows, distances))
    assert (found == found).any(axis=1).all()


@pytest.mark.parametrize("name", ["smote-enn", "smote-tl", "smote-rsb"])
def test_hybrid_rows_lie_between_their_parents_in_each_column(name, rows, distances):
    ends = rows.values[np.array(positive_pairs(rows, distances))]
    new = resample(name, rows)[1][:, None]
    assert ((new >= ends.min(axis=0)) & (new <= ends.max(axis=0))).all(axis=2).any(axis=1).all()


def test_adasyn_quotas_follow_the_negative_neighbours(rows, distances, monkeypatch):
    used = []
    monkeypatch.setattr(
        "tamiz.resampling.synthesis.Parents.finish",
        lambda self, new, seeds, partners: used.append(seeds) or new,
    )
    resample("adasyn", rows)
    hardness = (rows.y[ranked(distances, 5)] == 0).sum(axis=1)[rows.y == 1]
    quotas = np.bincount(used[0], minlength=40)
    assert quotas.sum() == 220
    assert np.abs(quotas - 220 * hardness / hardness.sum()).max() < 1


def test_borderline_seeds_have_two_negative_neighbours_of_three(rows, distances):
    seeds, partners = positive_pairs(rows, distances)
    border = (rows.y[ranked(distances, 3)].sum(axis=1) == 1)[seeds]
    found = gaps(resample("borderline-smote", rows)[1], rows, seeds[border], partners[border])
    assert (found == found).any(axis=1).all()


def test_safe_level_rows_lean_to_the_safer_parent(rows, distances):
    seeds, partners = positive_pairs(rows, distances)
    level = rows.y[ranked(distances, 5)].sum(axis=1)
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = level[seeds] / level[partners]
        low, high = np.maximum(1 - ratio, 0), np.minimum(1 / ratio, 1)
    found = gaps(resample("safe-level-smote", rows)[1], rows, seeds, partners)
    assert ((found >= low - 1e-9) & (found <= high + 1e-9)).any(axis=1).all()


def test_adoms_rows_lie_on_a_local_principal_axis(rows, distances):
    unit, new = rows.values.std(axis=0), resample("adoms", rows)[1]
    unclipped = ((new > rows.values.min(axis=0)) & (new < rows.values.max(axis=0))).all(axis=1)
    on_axis = np.zeros(len(new), dtype=bool)
    seeds, partners = positive_pairs(rows, distances)
    for seed, family in zip(seeds[::5], partners.reshape(-1, 5), strict=True):
        local = rows.values[[seed, *family]] / unit
        axis = np.linalg.svd(local - local.mean(axis=0))[2][0]
        on_axis |= np.linalg.norm(np.cross(new / unit - local[0], axis), axis=1) < 1e-8
    assert on_axis[unclipped].all()


def test_ahc_adds_the_centroids_of_both_linkages():
    # Single linkage joins 3.6 to the pair on its left; complete linkage joins it to 6.5.
    X = np.array([0.1, 1.5, 3.6, 6.5, *range(20, 28)])[:, None]
    new = tamiz.make("ahc").fit_resample(X, np.repeat([1, 0], [4, 8]))[0][12:, 0]
    np.testing.assert_allclose(np.sort(new), [1.6 / 2, 5.2 / 3, 11.7 / 4, 10.1 / 2])


@pytest.mark.parametrize("n_positive", [512, 513, 514])
def test_ahc_balances_more_rows_than_it_clusters_at_once(n_positive):
    X = np.random.default_rng(0).normal(size=(2000, 2))
    assert tamiz.make("ahc").fit_resample(X, np.arange(2000) < n_positive)[1].mean() == 0.5


def test_nominal_cells_take_the_neighbours_mode_and_counts_stay_whole():
    X = pd.DataFrame({"kind": list("aaaaab" + "c" * 20), "count": np.arange(26.0) * 3})
    new = tamiz.make("smote", random_state=0).fit_resample(X, np.arange(26) < 6)[0][26:]
    assert set(new.kind) == {"a"}
    assert (new["count"] % 1 == 0).all()
    assert (new["count"] % 3 != 0).any()


def test_missing_cell_is_taken_from_the_other_parent():
    X = np.array([[0.5, np.nan, np.nan], [1.5, 7.5, np.nan], *[[9, 9, 9]] * 8])
    new = tamiz.make("smote", random_state=0).fit_resample(X, np.arange(10) < 2)[0][10:]
    assert (new[:, 1] == 7.5).all()
    assert np.isnan(new[:, 2]).all()


@pytest.mark.parametrize(
    "name, rule",
    [("smote-enn", lambda y, d: loses_vote(y, ranked(d, 3))), ("smote-tl", linked)],
)
def test_cleaning_after_smote_drops_rows_of_both_classes(name, rule, rows, monkeypatch):
    cleaned = tamiz.make(name, random_state=0).resample_rows(rows)
    sampler = tamiz.make(name, random_state=0)
    monkeypatch.setattr(sampler, "_unwanted", lambda points, y: y < 0)
    full = sampler.resample_rows(rows)
    scaled = full.values / rows.values.std(axis=0)
    matrix = np.linalg.norm(scaled[:, None] - scaled, axis=2) + np.diag(np.full(520, np.inf))
    dropped = rule(full.y, matrix)
    assert set(full.y[dropped]) == {0, 1}
    np.testing.assert_array_equal(cleaned.values, full.values[~dropped])


def test_rsb_keeps_only_rows_unlike_every_negative_row():
    negatives = np.linspace(0, 4.5, 200)
    X = np.concatenate([[0.5, 10], negatives])[:, None]
    new = tamiz.make("smote-rsb", random_state=0).fit_resample(X, np.arange(202) < 2)[0][202:]
    # At the first cut-off, 0.6, a row must be 0.4 of the range beyond 4.5.
    assert 8.5 < new.min() < 8.8


def test_spider(rows, distances):
    lists = ranked(distances, 3)
    safe = ~loses_vote(rows.y, lists)
    expected = [
        1 if safe[i] else rows.y[i] and 1 + sum(safe[j] and not rows.y[j] for j in lists[i])
        for i in range(300)
    ]
    assert np.bincount(resample("spider", rows)[0], minlength=300).tolist() == expected


def test_spider2(rows, distances):
    y = rows.y | loses_vote(rows.y, ranked(distances, 3))
    index, _, new_y = resample("spider2", rows)
    np.testing.assert_array_equal(new_y, y[index])
    for i, count in enumerate(np.bincount(index)):
        near = y[ranked(distances[[i]], 5)[0]]
        voters = near[:3] if near.sum() >= 3 else near
        copies = (voters == 0).sum() - voters.sum() + 1 if y[i] and near[:3].sum() < 2 else 0
        assert count == 1 + copies


@pytest.mark.parametrize("name", ["rus", "tl", "cnn", "cnn-tl", "oss", "ncl", "cpm", "sbc"])
def test_undersamplers_keep_each_positive_row_and_repeat_none(name, rows):
    index, new, y = resample(name, rows)
    assert len(set(index)) == len(y) < 300
    assert y.sum() == 40
    assert not len(new)
    assert len(y) == {"rus": 80, "sbc": 60}.get(name, len(y))


def test_tomek_links_are_mutual(rows, distances):
    expected = np.flatnonzero(~linked(rows.y, distances) | (rows.y == 1))
    np.testing.assert_array_equal(resample("tl", rows)[0], expected)


def test_ncl(rows, distances):
    lists = ranked(distances, 3)
    lost = loses_vote(rows.y, lists)
    dropped = {*np.flatnonzero(lost), *lists[lost & (rows.y == 1)].ravel()}
    assert resample("ncl", rows)[0].tolist() == [
        i for i in range(300) if rows.y[i] or i not in dropped
    ]


@pytest.mark.parametrize("name", ["cnn", "oss"])
def test_condensed_rows_classify_the_rest_correctly(name, rows, distances):
    kept = resample(name, rows)[0]
    candidates = resample("tl", rows)[0] if name == "oss" else np.arange(300)
    assert set(kept) <= set(candidates)
    dropped = np.setdiff1d(candidates, kept)
    assert len(dropped) > 100
    assert not rows.y[kept[distances[dropped][:, kept].argmin(axis=1)]].any()


def test_cnn_tl_removes_the_links_inside_the_store(rows, distances):
    store = resample("cnn", rows)[0]
    keep = ~linked(rows.y[store], distances[store][:, store]) | (rows.y[store] == 1)
    np.testing.assert_array_equal(resample("cnn-tl", rows)[0], store[keep])


def blobs(sizes, positives):
    """Groups far apart on a line, the first rows of each being positive."""
    group = np.repeat(np.arange(len(sizes)), sizes)
    y = np.concatenate([np.arange(n) < p for n, p in zip(sizes, positives, strict=True)])
    values = 100 * group[:, None] + np.random.default_rng(0).random((len(y), 1))
    return Rows(values, np.zeros(1, dtype=np.int64), y.astype(np.int64), 2), group


def test_cpm_reduces_a_pure_cluster_to_its_centre():
    rows, group = blobs([10, 90], [10, 0])
    assert np.bincount(group[resample("cpm", rows)[0]]).tolist() == [10, 1]


def test_sbc_shares_follow_each_clusters_ratio():
    rows, group = blobs([60, 60, 14], [20, 10, 0])  # ratios of 2, 5 and 14
    index = resample("sbc", rows, n_clusters=3, ratio=0.7)[0]
    assert np.bincount(group[index[rows.y[index] == 0]]).tolist() == [2, 5, 14]
