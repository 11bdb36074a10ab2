"""The scores of the contingency table, against scikit-learn and their definitions."""

from fractions import Fraction
from itertools import pairwise, permutations

import numpy as np
import pytest
from scipy import optimize, sparse
from sklearn import metrics
from support import KINDS, close, draw

import softeval as se
from softeval.compute.assignment import sparse_matching

AVERAGES = ["arithmetic", "geometric", "max", "min"]


@pytest.mark.parametrize("average", AVERAGES)
@pytest.mark.parametrize(("n", "k"), [(12, 3), (300, 40), (20_000, 3)])
def test_information_agrees_with_scikit_learn(average, n, k, rng):
    r = rng.integers(k, size=n)
    c = np.where(rng.random(n) < 0.5, r, rng.integers(k + 2, size=n))
    for ours, theirs in [
        (se.nmi, metrics.normalized_mutual_info_score),
        (se.ami, metrics.adjusted_mutual_info_score),
    ]:
        assert ours(r, c, average=average) == close(theirs(r, c, average_method=average))


@pytest.mark.parametrize("average", AVERAGES)
def test_ami_is_0_where_no_shuffle_changes_the_information(average):
    for trivial in [0] * 5, range(5):
        assert se.ami([0, 0, 1, 1, 2], list(trivial), average=average) == 0
        assert se.ami(list(trivial), [0, 0, 1, 1, 2], average=average) == 0
        assert se.ami(list(trivial), list(trivial), average=average) == 1


def frobenius_distance(p, q):
    a, b = (gram * gram.sum() / (gram * gram).sum() for gram in (p @ p.T, q @ q.T))
    return ((a - b) ** 2).sum()


def adjusted_frobenius(p, q):
    shuffled = [frobenius_distance(p, q[list(order)]) for order in permutations(range(len(p)))]
    return 1 - frobenius_distance(p, q) * len(shuffled) / sum(shuffled)


@pytest.mark.parametrize("kinds", list(pairwise([*KINDS, KINDS[0]])), ids="-".join)
def test_frobenius_rand_is_adjusted_by_the_mean_over_all_shuffles(kinds, rng):
    r, c = draw(kinds, 5, rng)
    p, q = r.memberships(), c.memberships()
    assert se.frobenius_rand(r, c, adjusted=False) == close(1 - frobenius_distance(p, q) / 20)
    assert se.frobenius_rand(r, c) == close(adjusted_frobenius(p, q))


def test_frobenius_rand_keeps_its_digits_on_nearly_uniform_memberships(rng):
    first = np.array([[Fraction(1, 2) + Fraction(x, 2**12) for x in row] for row in
                      ([-9, -7, 2, 6, 8], [-8, 3, -5, 9, 4])])  # fmt: skip
    p, q = (np.column_stack([column, 1 - column]) for column in first)
    expected = float(adjusted_frobenius(p, q))
    assert se.frobenius_rand(p.astype(float), q.astype(float)) == close(expected)


def test_many_hard_clusters(rng):
    n = 200_000
    pairs, fours = np.arange(n) // 2, rng.permutation(n // 4)[np.arange(n) // 4]
    assert se.accuracy(pairs, fours) == 0.5
    assert se.f_measure(pairs, fours) == close(2 / 3)
    assert se.variation_of_information(pairs, fours) == close(np.log(2))
    assert se.frobenius_rand(pairs, fours) == close(metrics.adjusted_rand_score(pairs, fours))
    # A pair falls within one four with the probability 3 / (n - 1).
    by_chance = 3 / (n - 1)
    assert se.ami(pairs, fours) == close((1 - by_chance) / (1.5 - by_chance))


@pytest.mark.parametrize("has_ties", [False, True])
def test_the_sparse_matching_is_as_good_as_scipy_s_dense_one(has_ties, rng):
    for _ in range(60):
        gains = rng.random(rng.integers(1, 30, size=2))
        gains *= rng.random(gains.shape) < rng.random()
        gains = np.ceil(3 * gains) if has_ties else gains
        rows, columns = sparse_matching(sparse.csr_array(gains))
        assert len(set(rows)) == len(set(columns)) == len(rows)
        best = gains[optimize.linear_sum_assignment(gains, maximize=True)].sum()
        assert gains[rows, columns].sum() == close(best)


@pytest.mark.parametrize(
    ("measure", "options", "message"),
    [
        (se.nmi, {"average": "mean"}, "arithmetic, geometric, max, min"),
        (se.ami, {"average": None}, "arithmetic, geometric, max, min"),
        (se.frobenius_rand, {"adjusted": "no"}, "true or false"),
        (se.accuracy, {"region": "core"}, "hardened, lower, upper"),
        (se.f_measure, {"beta": 2}, "its options are: region"),
    ],
)
def test_bad_options(measure, options, message):
    with pytest.raises(se.InputError, match=message):
        measure([0, 0, 1], [0, 1, 1], **options)
