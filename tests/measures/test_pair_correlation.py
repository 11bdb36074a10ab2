"""`pair_correlation` against its definition, and the properties that let it name a winner."""

import numpy as np
import pytest
from scipy import sparse
from support import KIND_PAIRS, close, draw

import softeval as se


def by_definition(reference, candidate):
    sides = [se.as_partition(side) for side in (reference, candidate)]
    real = [side.memberships()[:, : side.n_clusters] for side in sides]
    u, v = ((p @ p.T)[np.triu_indices(len(p), 1)] for p in real)
    if min(u.std(), v.std()) < 1e-10:
        return float(np.abs(u - v).max() < 1e-10)
    return np.corrcoef(u, v)[0, 1]


@pytest.mark.parametrize("kinds", KIND_PAIRS, ids="-".join)
def test_the_definition(kinds, rng):
    for n, k in (2, 2), (3, 3), (40, 3), (40, 12):
        pair = draw(kinds, n, rng, k)
        assert se.pair_correlation(*pair) == close(by_definition(*pair))


@pytest.mark.parametrize("n_empty", [0, 20], ids=["dense", "sparse"])
@pytest.mark.parametrize("sharpness", [0.5, 1e-3, 1e-4])
def test_blurring_changes_nothing_even_near_collapse(sharpness, n_empty, rng):
    labels = rng.integers(4, size=50_000)
    p, q = ((np.eye(4)[labels] + rng.dirichlet(np.ones(4), len(labels))) / 2 for _ in range(2))

    def blurred(u):
        return se.FuzzyPartition(
            np.pad(sharpness * u + (1 - sharpness) / 4, [(0, 0), (0, n_empty)])
        )

    assert se.pair_correlation(labels, blurred(q)) == close(se.pair_correlation(labels, q))
    assert se.pair_correlation(blurred(p), blurred(q)) == close(se.pair_correlation(p, q))


@pytest.mark.parametrize("n", [7, 3001])
def test_a_constant_side_scores_0_except_against_its_like(n, rng):
    one_core = np.ones((n, 3))
    one_core[0, 1:] = 0
    lone = se.FuzzyPartition(sparse.diags_array(rng.uniform(0.1, 1, n)).tocsr(), noise=True)
    by_constant = [
        [np.zeros(n, int)],
        [np.arange(n), se.HardPartition([-1] * n, outlier_label=-1, clusters=["a"]), lone],
        [np.ones((n, 3)), one_core, np.full((n, 3), 1 / 3)],
    ]
    sides = [(c, side) for c, group in enumerate(by_constant) for side in group]
    for constant, side in sides:
        assert se.pair_correlation(np.arange(n) % 2, side) == 0
        for other_constant, other in sides:
            assert se.pair_correlation(side, other) == (constant == other_constant)


@pytest.mark.parametrize("leak", [1e-3, 1e-5, 1e-7])
def test_nearly_singletons(leak, rng):
    p = (1 - leak) * np.eye(30) + leak * rng.dirichlet(np.ones(30), 30)
    pair = rng.integers(3, size=30), se.FuzzyPartition(p)
    assert se.pair_correlation(*pair) == close(by_definition(*pair))


def test_many_hard_clusters_and_one_huge_one(rng):
    n = 200_000
    pairs, fours = np.arange(n) // 2, rng.permutation(n // 4)[np.arange(n) // 4]
    a, c, d = n // 2, n, n * (n - 1) // 2 - 3 * n // 2
    assert se.pair_correlation(pairs, fours) == close(a * d / (a * (a + c) * d * (d + c)) ** 0.5)
    assert se.pair_correlation(fours, np.arange(n) // 4) == 1
    one_apart, two_apart = np.minimum(np.arange(n), 1), np.minimum(np.arange(n), 2)
    a, b, d = (n - 2) * (n - 3) // 2, n - 2, n - 1
    expected = a * d / ((a + b) * a * (d + b) * d) ** 0.5
    assert se.pair_correlation(one_apart, two_apart) == close(expected)


def test_weights_that_drown_most_pairs_in_rounding_are_refused():
    labels, weights = np.arange(2100) % 3, np.full(2100, 1e-15)
    weights[:2] = 1
    with pytest.raises(se.InputError, match="a few objects hold nearly all the weight"):
        se.pair_correlation(labels, labels, sample_weight=weights)
    weights[2:] = 1e-6
    assert se.pair_correlation(labels, labels, sample_weight=weights) == close(1)
