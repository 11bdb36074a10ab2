"""The pair-counting methods, and each fast path behind them, against their definitions."""

import math
from fractions import Fraction
from itertools import permutations

import definitions
import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist
from sklearn import metrics
from support import KIND_PAIRS, KINDS, close, draw, repeated

import softeval as se
from softeval.compute.pairs import kernel, loop
from softeval.measures.pair_counting import adjusted, against_labels, hrhs, within_classes
from softeval.measures.pairs import distances, merging
from softeval.testing import check_measure

METHODS = ["hrhs", "campello", "frigui", "brouwer", "anderson"]


def views(*partitions):
    return [definitions.dense_memberships(definitions.masses(p)) for p in partitions]


def expected_counts(p, q):
    """By options."""
    for name, metric in definitions.METRICS.items():
        yield {"metric": name}, definitions.counts_under_metric(p, q, metric)
    yield {"method": "campello"}, definitions.campello_counts(p, q, np.minimum)
    yield {"method": "campello", "tnorm": "product"}, definitions.campello_counts(p, q, np.multiply)
    for method in "frigui", "brouwer", "anderson":
        yield {"method": method}, getattr(definitions, f"{method}_counts")(p, q)


def hrhs_by_scipy(p, q):
    u, v = (1 - pdist(m, "cityblock") / 2 for m in (p, q))
    agree = 1 - np.abs(u - v)
    return np.sum([agree * u * v, (u - v).clip(0), (v - u).clip(0), agree * (1 - u * v)], axis=1)


def adjusted_by_sorting(p, q):
    """The mean gap is the sum of |z - z'| over the pooled values, less those within a side."""

    def within(values):
        ranks = np.arange(len(values), dtype=np.longdouble)
        return (np.sort(values) * (2 * ranks - (len(values) - 1))).sum()

    u, v = pdist(p, "cityblock") / 2, pdist(q, "cityblock") / 2
    expected = (within(np.append(u, v)) - within(u) - within(v)) / len(u) ** 2
    return float(1 - np.abs(u - v).mean() / expected)


@pytest.mark.parametrize("kinds", KIND_PAIRS, ids="-".join)
def test_every_method_follows_its_definition(kinds, rng):
    r, c = repeated(draw(kinds, 40, rng, rng.choice([3, 40])), 21, rng)
    p, q = views(r, c)
    for options, counts in expected_counts(p, q):
        assert list(se.pair_counts(r, c, **options)) == close(counts), options
        a, b, c_, d = counts
        assert se.rand_index(r, c, **options) == close((a + d) / counts.sum())
        if "metric" in options:
            metric = definitions.METRICS[options["metric"]]
            expected = definitions.adjusted_concordance(p, q, metric)
        else:
            expected = 2 * (a * d - b * c_) / (b * b + c_ * c_ + 2 * a * d + (a + d) * (b + c_))
        assert se.adjusted_rand_index(r, c, **options) == close(expected), options


@pytest.mark.parametrize("kinds", [("hard", "hard"), ("hard", "fuzzy"), ("rough", "credal")])
def test_a_function_as_metric(kinds, rng):
    def metric(p, q):  # not 1 between labels, so no shortcut holds
        return np.abs(np.sqrt(p) - np.sqrt(q)).max() / 2

    r, c = repeated(draw(kinds, 200, rng), 90, rng)
    p, q = views(r, c)
    assert list(se.pair_counts(r, c, metric=metric)) == close(
        definitions.counts_under_metric(p, q, metric)
    )
    assert se.adjusted_rand_index(r, c, metric=metric) == close(
        definitions.adjusted_concordance(p, q, metric)
    )


@pytest.mark.parametrize("k", [3, 60])
def test_small_blocks_change_nothing(k, rng, monkeypatch):
    r, c = repeated(draw(["fuzzy", "rough"], 150, rng, k), 70, rng)
    monkeypatch.setattr(loop, "_MOST_ROWS", 32)
    monkeypatch.setattr(distances, "_PAIRS_PER_BLOCK", 32 * 20)
    p, q = views(r, c)
    for options, counts in expected_counts(p, q):
        assert list(se.pair_counts(r, c, **options)) == close(counts), options
    expected = definitions.adjusted_concordance(p, q, definitions.METRICS["l1"])
    assert se.adjusted_rand_index(r, c) == close(expected)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.filterwarnings("ignore:The number of unique classes")  # from scikit-learn 1.7's score
def test_hard_input_gives_the_adjusted_rand_index(method, rng):
    for k in 2, 7, 50, 5000:
        r, c = rng.integers(k, size=(2, 60))
        assert se.adjusted_rand_index(r, c, method=method) == close(
            metrics.adjusted_rand_score(r, c)
        )


@pytest.mark.parametrize(
    "measure",
    [
        *(f"jaccard_index:method={method}" for method in METHODS[1:4]),
        "rand_index:method=anderson",
        "adjusted_rand_index:metric=l2",
    ],
)
def test_other_methods_conform(measure):
    check_measure(measure, properties=["symmetric", f"extends_{measure.split('_index')[0]}"])


@pytest.mark.parametrize("kind", KINDS[1:])
@pytest.mark.parametrize("step_cost", [0, 3, 10**9], ids=["sweep", "mixed", "pairs"])
def test_sorting_against_labels(kind, step_cost, rng, monkeypatch):
    monkeypatch.setattr(within_classes, "_STEP_COST", step_cost)
    monkeypatch.setattr(within_classes, "_STEPS_PER_JOB", 200)
    monkeypatch.setattr(against_labels, "_VALUES_PER_JOB", 100)
    monkeypatch.setattr(hrhs, "sum_over_pairs", None)
    for most_clusters in 4, 25:
        labels = se.HardPartition(rng.zipf(1.6, 400) % 40, outlier_label=2)
        labels, soft = repeated([labels, *draw([kind], 400, rng, most_clusters)], 500, rng)
        p, q = labels.memberships(), soft.memberships()
        a, b, c, d = hrhs_by_scipy(p, q)
        assert list(se.pair_counts(labels, soft)) == pytest.approx([a, b, c, d], rel=1e-12)
        assert list(se.pair_counts(soft, labels)) == pytest.approx([a, c, b, d], rel=1e-12)
        assert se.rand_index(labels, soft) == close((a + d) / (a + b + c + d))
        assert se.adjusted_rand_index(soft, labels) == close(adjusted_by_sorting(p, q))


def test_large_and_small_classes_at_the_default_settings(rng):
    labels = np.append(np.zeros(9000, dtype=int), rng.integers(1, 200, size=1000))
    q = rng.dirichlet([1, 2], len(labels))
    # A named metric takes the loop over all pairs, and with two clusters they are all equal.
    expected = list(se.pair_counts(labels, q, metric="chebyshev"))
    assert list(se.pair_counts(labels, q)) == pytest.approx(expected, rel=1e-12)


def spiky(rng, n):
    """Many equal distances inside a bin, among others."""
    rows = rng.choice([0.1, 0.4001], n) + rng.normal(0, 2e-6, n) * (rng.random(n) < 0.3)
    return np.column_stack([rows, 1 - rows])


SHAPES = {
    "spread": lambda rng, n: rng.dirichlet(np.ones(4), n),
    "nearly hard": lambda rng, n: rng.dirichlet(np.full(3, 0.02), n),
    "nearly constant": lambda rng, n: rng.dirichlet(np.full(3, 1e17), n),
    "crowded": lambda rng, n: 0.3 * np.eye(n) + 0.7 * rng.dirichlet(np.full(n, 1e9), n),
    "spiky": spiky,
}


@pytest.mark.parametrize("shape", SHAPES)
def test_binning_stays_within_its_stated_error(shape, rng, monkeypatch):
    p, q = SHAPES[shape](rng, 300), SHAPES[shape](rng, 300)
    expected, pair = adjusted_by_sorting(p, q), (se.FuzzyPartition(p), se.FuzzyPartition(q))
    assert se.adjusted_rand_index(*pair) == close(expected)
    monkeypatch.setattr(adjusted, "MOST_SORTED_PAIRS", 0)
    assert se.adjusted_rand_index(*pair) == close(expected)


def test_binning_that_runs_out_of_passes_gives_its_range_and_no_value(rng, monkeypatch):
    monkeypatch.setattr(adjusted, "MOST_SORTED_PAIRS", 0)
    monkeypatch.setattr(adjusted, "_MOST_PASSES", 1)
    p, q = SHAPES["crowded"](rng, 100), SHAPES["crowded"](rng, 100)
    with pytest.raises(se.SolverError, match="could not be found") as caught:
        se.adjusted_rand_index(se.FuzzyPartition(p), se.FuzzyPartition(q))
    low, high = map(float, str(caught.value).split()[-3::2])
    assert low <= adjusted_by_sorting(p, q) <= high


def test_the_expectation_is_that_of_shuffling(rng):
    p, q = rng.dirichlet(np.ones(3), (2, 5))
    u = pdist(p, "cityblock")
    gaps = [np.abs(u - pdist(q[list(o)], "cityblock")).mean() for o in permutations(range(5))]
    assert se.adjusted_rand_index(p, q) == close(1 - gaps[0] / np.mean(gaps))


def test_alike_objects_are_merged_and_equal_hashes_prove_nothing(rng, monkeypatch):
    r, c = repeated(draw(["fuzzy", "credal"], 12, rng), 400, rng)
    expected = hrhs_by_scipy(r.memberships(), c.memberships())
    assert len(merging.merged(se.AlignedPair(r, c)).weights) <= 12
    monkeypatch.setattr(merging, "_row_hashes", lambda m: np.zeros(m.shape[0], dtype=np.uint64))
    assert list(se.pair_counts(r, c)) == pytest.approx(expected, rel=1e-12)


def test_compare_visits_the_pairs_once(rng, monkeypatch):
    calls, visit = [], kernel.visit_in_numpy
    monkeypatch.setattr(kernel, "visit_in_numpy", lambda *a: calls.append(a) or visit(*a))
    p, q, other = rng.dirichlet(np.ones(3), (3, 30))
    measures = ["rand_index", "jaccard_index", "pair_counts", "dice_index:metric=l2"]
    table = se.compare(p, {"q": q, "other": other}, measures)
    assert len(calls) == 2 * 2
    assert table.loc["other", "jaccard_index"] == se.jaccard_index(p, other)


@pytest.mark.parametrize("tiny", [1e-3, 1e-9, 1e-15])
@pytest.mark.parametrize("method", ["frigui", "anderson"])
def test_nearly_constant_memberships_keep_the_digits_of_their_counts(method, tiny, rng):
    rests = rng.random((2, 12)) * tiny
    exact = (np.array([[1 - Fraction(t), Fraction(t)] for t in rest]) for rest in rests)
    expected = getattr(definitions, f"{method}_counts")(*exact).astype(float)
    p, q = (np.column_stack([1 - rest, rest]) for rest in rests)
    assert list(se.pair_counts(p, q, method=method)) == pytest.approx(expected, rel=1e-9, abs=0)


@pytest.mark.parametrize("method", ["hrhs", "brouwer"])
def test_two_collapsed_fits_agree(method):
    p, q = np.full((50, 3), 1 / 3), np.full((50, 7), 1 / 7)
    assert se.adjusted_rand_index(p, q, method=method) == 1
    assert se.adjusted_rand_index([0] * 50, q, method=method) == 1
    assert se.adjusted_rand_index([0, 1] * 25, q, method=method) == close(0)


@pytest.mark.parametrize("method", ["hrhs", "campello", "frigui", "brouwer"])
def test_soft_partitions_that_join_no_pair_agree(method, rng):
    apart = sparse.block_diag(list(map(sparse.coo_array, rng.dirichlet(np.ones(3), (20, 1)))))
    assert se.jaccard_index(apart, apart.tocsr()[::-1], method=method) == 1
    assert se.jaccard_index(np.arange(20), apart, method=method) == 1


def test_andersons_negative_count():
    p = np.full((3, 4), 0.25)
    a, b, c, _ = se.pair_counts(p, p, method="anderson")
    assert (a, b, c) == close((9 / 32 - 1.5, 27 / 32, 27 / 32))
    assert se.jaccard_index(p, p, method="anderson") == close(a / (a + b + c))
    assert se.fowlkes_mallows_index(p, p, method="anderson") == close(a / abs(a + b))
    with pytest.warns(se.SoftevalWarning, match="root of a negative number"):
        assert math.isnan(se.fowlkes_mallows_index([0, 0, 1], p, method="anderson"))


@pytest.mark.parametrize("kinds", KIND_PAIRS, ids="-".join)
def test_subset_similarity_follows_its_definition(kinds, rng):
    r, c = draw(kinds, 30, rng, rng.choice([3, 20]))
    without_noise = [p.memberships()[:, : p.to_credal().n_clusters] for p in (r, c)]
    clusters = [view[:, view.any(axis=0)] for view in without_noise]
    for weighted in False, True:
        sides = definitions.subset_similarities(*clusters, weighted)
        assert se.subset_similarity(r, c, weighted=weighted) == close(min(sides))
        assert se.subset_similarity(r, c, method="runkler", weighted=weighted) == close(max(sides))


@pytest.mark.parametrize("method", ["beringer", "runkler"])
def test_noise_is_no_cluster_in_subset_similarity(method):
    noisy = se.FuzzyPartition([[0.9, 0], [1, 0], [0, 1]], noise=True)
    assert se.subset_similarity([0, 0, 1], noisy, method=method) == close(1.9 / 2)
    lost = se.RoughPartition(np.zeros((3, 2)))
    for pair, expected in ((lost, noisy), 0), ((noisy, lost), 0), ((lost, lost), 1):
        assert se.subset_similarity(*pair, method=method) == expected
