"""Weights in the table, the moments and the bins, against exact sums over each pair."""

import math
from fractions import Fraction
from itertools import combinations_with_replacement, permutations

import numpy as np
import pytest
from scipy.stats import hypergeom
from support import KINDS, close, draw

import softeval as se
from softeval.measures.pair_counting.correlation import shortfalls

WEIGHTS = {
    "fractions": lambda w: 3 * w,
    "tiny": lambda w: 1e-25 * w,
    "huge": lambda w: 1e25 * w,
    "one has nearly all": lambda w: np.append(0.9, 1e-13 * w[1:]),
    "one has many copies": lambda w: np.append(1e9, w[1:]),
    "of all sizes": lambda w: 10.0 ** (12 * w - 9),
}
exact = np.vectorize(Fraction, otypes=[object])


def pairs_of(weights):
    """Each pair's two objects and its weight."""
    xs, ys = np.array(list(combinations_with_replacement(range(len(weights)), 2))).T
    w = exact(weights)
    return xs, ys, np.where(xs == ys, np.maximum(w[xs] * (w[xs] - 1) / 2, 0), w[xs] * w[ys])


def by_definition(reference, candidate, weights):
    w, (xs, ys, counts) = exact(weights), pairs_of(weights)
    p, q = (exact(side.memberships()) for side in (reference, candidate))
    p, q = (rows / rows.sum(axis=1, keepdims=True) for rows in (p, q))
    n, table, grams = w.sum(), (p.T * w) @ q, (p @ p.T, q @ q.T)

    def mean(values):
        return counts @ values / counts.sum()

    u, v = (gram[xs, ys] for gram in grams)
    real = p[:, : reference.n_clusters], q[:, : candidate.n_clusters]
    s, t = ((rows @ rows.T)[xs, ys] for rows in real)
    s, t = s - mean(s), t - mean(t)
    # Frobenius: the scaled matrices, whose diagonal and whose pairs are shuffled apart.
    square, diagonal = np.outer(w, w), np.minimum(w, w * w)
    a, b = (gram * (square * gram).sum() / (square * gram * gram).sum() for gram in grams)
    distance = (square * (a - b) ** 2).sum()
    shuffled = 2 * counts.sum() * mean(a[xs, ys]) * mean(b[xs, ys])
    shuffled += (diagonal @ a.diagonal()) * (diagonal @ b.diagonal()) / diagonal.sum()
    by_chance = (square * (a * a + b * b)).sum() - 2 * shuffled
    k = max(table.shape)
    padded = np.pad(table, [(0, k - side) for side in table.shape])
    rows, columns = table.sum(axis=1), table.sum(axis=0)
    cells = [(table[i, j], rows[i], columns[j]) for i, j in zip(*table.nonzero(), strict=True)]
    f1 = 2 * table / np.add.outer(rows, columns + (columns == 0))
    found = {
        "accuracy": max(sum(padded[range(k), order]) for order in permutations(range(k))) / n,
        "soft_purity": table.max(axis=0).sum() / n,
        "f_measure": rows @ f1.max(axis=1) / n,
        "variation_of_information": sum(x / n * math.log(r * c / x**2) for x, r, c in cells),
        "rough_rand": mean(u * v + (1 - u) * (1 - v)),
        "soft_nmi": mean((1 - u) * (1 - v)) / min(mean(1 - u), mean(1 - v)),
        "frobenius_rand": 1 - distance / by_chance,
    }
    if min(mean(s * s), mean(t * t)) > 1e-18:
        found["pair_correlation"] = mean(s * t) / math.sqrt(mean(s * s) * mean(t * t))
    return {name: float(value) for name, value in found.items()}


@pytest.mark.parametrize("weighing", WEIGHTS)
@pytest.mark.parametrize("kinds", [("hard", "hard"), ("hard", "credal"), ("fuzzy", "rough")])
def test_the_definitions(kinds, weighing, rng):
    pair, weights = draw(kinds, 11, rng), WEIGHTS[weighing](rng.random(11))
    expected = by_definition(*pair, weights)
    found = {name: getattr(se, name)(*pair, sample_weight=weights) for name in expected}
    assert found == close(expected)


@pytest.mark.parametrize("weighing", WEIGHTS)
@pytest.mark.parametrize("leak", [1, 1e-9], ids=["ordinary", "nearly one cluster"])
def test_the_counts_in_closed_form(leak, weighing, rng):
    sides = [np.eye(3)[0] * (1 - leak) + leak * rng.dirichlet(np.ones(3), 9) for _ in range(2)]
    weights = WEIGHTS[weighing](rng.random(9))
    xs, ys, counts = pairs_of(weights)
    counts, diagonal = counts.astype(float), np.minimum(weights, weights**2)
    units = [p / np.linalg.norm(p, axis=1, keepdims=True) for p in sides]
    products = [p @ (1 - np.eye(3)) @ p.T for p in sides]
    cosines = [((p[:, None] - p) ** 2).sum(axis=2) / 2 for p in units]
    for method, (s, t) in ("frigui", products), ("anderson", products), ("brouwer", cosines):
        terms = np.array([(1 - s) * (1 - t), (1 - s) * t, s * (1 - t), s * t])
        expected = terms[:, xs, ys] @ counts
        if method == "anderson":
            own = terms.diagonal(axis1=1, axis2=2) @ diagonal / 2
            expected += [-own[1:].sum(), *own[1:]]
        found = list(se.pair_counts(*sides, method=method, sample_weight=weights))
        assert found[:3] == pytest.approx(expected[:3], rel=1e-6 if leak < 1 else 1e-9, abs=0)
        assert found[3] == pytest.approx(expected[3], abs=1e-9 * (expected[3] + min(expected[1:3])))


@pytest.mark.parametrize("kind", KINDS)
def test_sums_over_objects_take_any_scale(kind, rng):
    pair, copies = draw(("rough", kind), 20, rng), rng.integers(1, 4, size=20)
    repeated = [side[np.repeat(np.arange(20), copies)] for side in pair]
    for scale in 1e-25, 0.3, 1e25:
        for measure in se.nmi, se.matching_distance, se.calibration_error, se.subset_similarity:
            assert measure(*pair, sample_weight=scale * copies) == close(measure(*repeated))
        assert se.coverage(pair[0], sample_weight=scale * copies) == close(se.coverage(repeated[0]))


def test_lower_rand_weighs_the_covered_objects():
    rough, weights = [[1, 0], [1, 1], [1, 0], [0, 1]], [0.5, 7, 0.2, 2.5]
    agree = 0.5 * 2.5 + 2.5 * 1.5 / 2
    found = se.lower_rand([0, 0, 1, 1], rough, sample_weight=weights)
    assert found == close(agree / (agree + 0.5 * 0.2 + 0.2 * 2.5))
    assert se.lower_rand([0, 1], [[1, 0], [1, 1]], sample_weight=[2, 1]) == 1


@pytest.mark.parametrize("leak", [1, 1e-6], ids=["by sums", "pair by pair"])
def test_each_object_s_share_of_the_correlation(leak, rng):
    p = rng.dirichlet(np.ones(12), 12)
    q = (1 - leak) * np.eye(12) + leak * rng.dirichlet(np.ones(12), 12)
    w = rng.random(12) * (3 if leak == 1 else 1)
    counts = np.outer(w, w) - np.diag(np.minimum(w, w * w))
    u, v = (rows @ rows.T - np.average(rows @ rows.T, weights=counts) for rows in (p, q))
    u, v = (side / np.average(side**2, weights=counts) ** 0.5 for side in (u, v))
    expected = (counts * (u - v) ** 2 / 2).sum(axis=1) / w * w.sum() / counts.sum()
    pair = se.AlignedPair(se.FuzzyPartition(p).to_credal(), se.FuzzyPartition(q).to_credal(), w)
    assert shortfalls(pair) == close(expected)


@pytest.mark.parametrize("table", [[[4e6, 1e6], [2e6, 3e6]], [[3, 1], [2e6, 5e6]]])
def test_ami_takes_whole_weights_without_copies(table):
    table = np.array(table)
    n, rows, columns = table.sum(), table.sum(axis=1), table.sum(axis=0)
    means, expected = np.outer(rows, columns) / n, 0
    for (i, j), mean in np.ndenumerate(means):
        counts = np.arange(max(int(mean) - 9000, 1), int(mean) + 9000)
        odds = np.exp(hypergeom.logpmf(counts, n, rows[i], columns[j]))
        expected += odds @ (counts * np.log(counts / mean) - counts + mean)
        expected += hypergeom.pmf(0, n, rows[i], columns[j]) * mean
    information = (table * np.log(table / means)).sum()
    entropy = min(sizes @ np.log(n / sizes) for sizes in (rows, columns))
    found = se.ami([0, 0, 1, 1], [0, 1, 0, 1], sample_weight=table.ravel(), average="min")
    assert found == close((information - expected) / (entropy - expected))


def test_ami_of_very_many_copies_is_nmi():
    pair, weights = ([0, 0, 1, 1, 2], [0, 1, 0, 1, 1]), [4e25, 1e25, 2e25, 3e25, 2]
    assert se.ami(*pair, sample_weight=weights) == close(se.nmi(*pair, sample_weight=weights))


def test_the_table_is_shared_and_read_only():
    forms = (se.as_partition(labels).to_credal() for labels in ([0, 0, 1], [0, 1, 1]))
    pair = se.AlignedPair(*forms, np.array([0.5, 2, 3]))
    assert pair.table.toarray().tolist() == [[0.5, 2], [0, 3]]
    assert pair.table.data is pair.table.data
    with pytest.raises(ValueError, match="read-only"):
        pair.table.data[0] = 1
