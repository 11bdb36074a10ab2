"""`calibration` and its error, against a literal reading of their definitions."""

from itertools import permutations

import numpy as np
import pytest
from scipy import sparse
from scipy.special import softmax
from support import KIND_PAIRS, all_sets, close, draw, relabelled

import softeval as se
from softeval.analysis.scoring import credible_sets


def real(partition):
    return partition.memberships()[:, : partition.n_clusters]


def bins_of(candidate, bins):
    return np.minimum(np.floor(bins * real(candidate) + 1e-9), bins - 1)


def best_matching(reference, candidate, bins):
    """The error, and objects x clusters: the memberships in each cluster's class."""
    y, u, places = real(reference), real(candidate), bins_of(candidate, bins)
    bel, pl, (n, k) = candidate.belief(), candidate.plausibility(), u.shape
    y = np.pad(y, [(0, 0), (0, max(k - y.shape[1], 0))])
    tried = []
    for order in permutations(range(y.shape[1])):
        total = y[:, order[k:]].sum()
        for j, i in enumerate(order[:k]):
            for rows in places[:, j] == np.arange(bins)[:, None]:
                observed = y[rows, i].sum()
                total += max(bel[rows, j].sum() - observed, observed - pl[rows, j].sum(), 0)
        tried.append((round(total / (2 * n), 11), -(u * y[:, order[:k]]).sum(), order[:k]))
    error, _, order = min(tried)
    return error, y[:, order]


def sets_at(candidate, level):
    form, k = candidate.to_credal(), candidate.n_clusters
    focal = form.focal.toarray()[:, :k] > 0
    for u, mass in zip(real(candidate), form.mass.toarray() * focal.any(axis=1), strict=True):
        taken = np.zeros(k, bool)
        for least in sorted(u[u > 0], reverse=True):
            taken = u >= least - 1e-12
            if mass[~focal[:, ~taken].any(axis=1)].sum() >= level * mass.sum() - 1e-9:
                break
        yield taken


@pytest.mark.parametrize("kinds", KIND_PAIRS, ids="-".join)
def test_the_definitions(kinds, rng, monkeypatch):
    monkeypatch.setattr(credible_sets, "_BLOCK_ENTRIES", 60)
    (r, c), bins = draw(kinds, 43, rng, 4), int(rng.choice([1, 3, 10]))
    found, (error, y) = se.calibration(r, c, bins), best_matching(r, c, bins)
    assert found.error == se.calibration_error(r, c, bins=bins) == close(error)
    places = bins_of(c, bins)
    assert found.reliability.index.tolist() == np.unique(places).tolist()
    for place, *row in found.reliability.itertuples():
        means = [x[places == place].mean() for x in (c.belief(), real(c), c.plausibility(), y)]
        assert row == close([(places == place).mean(), *means])
    for level, size, hit_rate in found.sets.to_numpy()[::10]:
        sets = np.array(list(sets_at(c, level)))
        assert [size, hit_rate] == close([sets.sum() / 43, (sets * y).sum() / 43])


def test_true_probabilities_keep_their_promise_and_sharpened_ones_do_not(rng):
    classes = rng.integers(3, size=20_000)
    points = rng.normal(size=(len(classes), 3)) + np.eye(3)[classes]
    honest, bold = (se.calibration(classes, softmax(t * points, axis=1)) for t in (1, 4))
    assert honest.error < np.sqrt(3 * 10 / len(classes)) / 2 < 0.15 < bold.error
    assert (honest.sets["hit_rate"] >= honest.sets["level"]).all()
    assert bold.sets.set_index("level")["hit_rate"][0.9] < 0.85


def test_overlap_decides_between_matchings_that_are_equally_calibrated(rng):
    classes = np.arange(300) % 3
    timid = se.CredalPartition(
        np.column_stack([0.05 * np.eye(3)[classes], np.full(300, 0.95)]), [{0}, {1}, {2}, {0, 1, 2}]
    )
    for _ in range(6):
        found = se.calibration(classes, relabelled(timid, rng), bins=1)
        assert found.error == 0
        assert found.sets.loc[0].tolist() == close([0, 1, 1])


def test_sets_tell_a_credal_partition_from_its_pignistic_transform():
    credal = se.CredalPartition([[0.2, 0.8, 0], [0, 0.8, 0.2]], [{0}, {0, 1}, {1}])
    sizes = [se.calibration([0, 1], c).sets["size"][50] for c in (credal, credal.memberships())]
    assert sizes == [2, 1]


def test_ignorance_and_outliers():
    ignorance = se.calibration([0, 1, 1], se.CredalPartition(np.ones((3, 1)), all_sets(2)[3:]))
    assert ignorance.error == 0
    assert (ignorance.sets[["size", "hit_rate"]] == [2, 1]).all(axis=None)
    for clusters in ["a"], None:
        nowhere = se.HardPartition([-1] * 3, outlier_label=-1, clusters=clusters)
        found = se.calibration([0, 1, 1], nowhere)
        assert found.error == se.calibration(nowhere, [0, 1, 1]).error == 0.5
        assert not found.sets[["size", "hit_rate"]].any(axis=None)
    faint = se.PossibilisticPartition([[1e-20, 1e-30], [5e-324, 5e-324], [0, 1]])
    assert se.calibration([0, 0, 1], faint).sets.loc[50].tolist() == close([0.5, 2 / 3, 2 / 3])


def test_many_clusters_stay_sparse():
    n = 100_000
    pairs, fours = np.arange(n) // 2, np.arange(n) // 4
    found = se.calibration(pairs, fours)
    assert found.error == 0.5
    assert found.sets.loc[100].tolist() == [1, 1, 0.5]
    rows = np.tile(np.arange(n), 2), np.append(fours, fours[::-1])
    leaking = sparse.csr_array((np.repeat([0.95, 0.05], n), rows))
    with pytest.raises(se.TooLargeError, match="25,000 soft clusters with 50,000 classes"):
        se.calibration_error(pairs, leaking)


@pytest.mark.parametrize(
    ("bins", "message"), [(0, "at least 1"), (2.5, "whole number"), (10**9, "fewer bins")]
)
def test_bad_bins(bins, message):
    with pytest.raises(se.SoftevalError, match=message):
        se.calibration([0, 1], [0, 1], bins)
