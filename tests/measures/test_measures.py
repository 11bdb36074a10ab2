"""Each fast path against its definition, and the degenerate cases."""

import math
import multiprocessing
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import definitions
import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist
from sklearn import metrics
from support import KIND_PAIRS, close, draw

import softeval as se
from softeval.compute import assignment
from softeval.testing import random_partition

SIMILARITIES = [
    "rand_index",
    "jaccard_index",
    "dice_index",
    "fowlkes_mallows_index",
    "soft_purity",
    "soft_nmi",
    "soft_nmi:method=sami",
    "soft_nmi:method=shannon",
    "rand_alpha",
    "credal_rand",
    "credal_rand:distance=belief",
    "credal_rand:distance=conflict",
    "rough_rand",
    "adjusted_rand_index",
    "adjusted_rand_index:method=frigui",
]


@pytest.mark.parametrize("kinds", KIND_PAIRS, ids="-".join)
@pytest.mark.parametrize("most_clusters", [3, 70])
def test_membership_measures_follow_their_definitions(kinds, most_clusters, rng):
    r, c = draw(kinds, max(20, most_clusters), rng, most_clusters)
    plain = definitions.masses(r), definitions.masses(c)
    a, b, c_, d = counts = definitions.hrhs_counts(*plain)
    assert list(se.pair_counts(r, c)) == close(counts)
    assert se.rand_index(r, c) == close((a + d) / counts.sum())
    assert se.jaccard_index(r, c) == close(a / (a + b + c_))
    assert se.dice_index(r, c) == close(2 * a / (2 * a + b + c_))
    assert se.fowlkes_mallows_index(r, c) == close(a / math.sqrt((a + b) * (a + c_)))
    assert se.soft_purity(r, c) == close(definitions.soft_purity(*plain))
    assert se.soft_nmi(r, c) == close(definitions.slmi(*plain))
    assert se.soft_nmi(r, c, method="shannon") == close(definitions.shannon_nmi(*plain))


@pytest.mark.parametrize("kinds", KIND_PAIRS, ids="-".join)
def test_sami_follows_its_definition(kinds, rng):
    for _ in range(4):
        r, c = draw(kinds, 6, rng)
        expected = definitions.sami(definitions.masses(r), definitions.masses(c))
        assert se.soft_nmi(r, c, method="sami") == close(expected)


@pytest.mark.parametrize("kinds", KIND_PAIRS, ids="-".join)
def test_alpha_measures_equal_a_solver_call_for_each_pair(kinds, rng):
    r, c = draw(kinds, 6, rng)
    plain, alpha = (
        (definitions.masses(r), definitions.masses(c)),
        rng.choice([0, 0.2, 0.45, 0.7, 1]),
    )
    assert se.rand_alpha(r, c, alpha=alpha) == close(definitions.rand_alpha(*plain, alpha))
    expected = definitions.partition_distance(*plain, alpha)
    assert se.partition_distance(r, c, alpha=alpha) == close(expected)


def test_closed_form_of_cost_alpha(rng):
    from softeval.compute.pairs.terms import alpha_cost

    for _ in range(300):
        (p, q), alpha = rng.dirichlet(np.full(4, 0.6), 2), rng.random()
        found = alpha_cost(p[[0, 1, 3]], q[[0, 1, 3]], alpha)
        assert found == close(definitions.cost_alpha(p, q, alpha))


@pytest.mark.parametrize("kinds", KIND_PAIRS, ids="-".join)
def test_sparse_matching_equals_dense(kinds, rng, monkeypatch):
    r, c = draw(kinds, 40, rng, 12)
    dense = se.partition_distance(r, c)
    monkeypatch.setattr(assignment, "_SMALL_ASSIGNMENT", 0)
    assert se.partition_distance(r, c) == close(dense)


def test_hard_input_agrees_with_scikit_learn(rng):
    for _ in range(20):
        r, c = (rng.integers(-1, k, size=60) for k in rng.integers(1, 9, size=2))
        (d, c_), (b, a) = metrics.pair_confusion_matrix(r, c) / 2
        assert list(se.pair_counts(r, c)) == [a, b, c_, d]
        nmi = metrics.normalized_mutual_info_score(r, c, average_method="min")
        assert se.soft_nmi(r, c, method="shannon") == close(nmi)


def test_many_blocks_agree_with_scipy_at_any_thread_count(rng, monkeypatch):
    p, q = rng.dirichlet(np.ones(4), 2500), rng.dirichlet(np.ones(3), 2500)
    results = set()
    for threads in "1", "2", "5":
        monkeypatch.setenv("SOFTEVAL_NUM_THREADS", threads)
        others = se.adjusted_rand_index(p, q), se.estimate(p, q, error=0.002, rng=0)
        results.add((se.rand_index(p, q), se.rand_alpha(p, q), others))
    ((rand, alpha, _),) = results
    assert rand == close(1 - np.abs(pdist(p, "cityblock") - pdist(q, "cityblock")).mean() / 2)
    assert alpha == close(1 - np.abs(p @ p.T - q @ q.T)[np.triu_indices(2500, 1)].mean())


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="no fork")
def test_threads_and_forked_workers_get_the_same_result(rng):
    p, q = rng.dirichlet(np.ones(3), (2, 2100))
    expected = [se.rand_index(p, q)] * 2
    with ThreadPoolExecutor(2) as threads:
        assert list(threads.map(se.rand_index, [p, p], [q, q])) == expected
    with multiprocessing.get_context("fork").Pool(2) as workers:
        assert workers.starmap_async(se.rand_index, [(p, q)] * 2).get(120) == expected


def test_pair_counts_past_32_bits():
    i = np.arange(200_000)
    a = 4 * math.comb(50_000, 2)
    b = 2 * math.comb(100_000, 2) - a
    assert list(se.pair_counts(i % 2, i // 2 % 2)) == [a, b, b, math.comb(200_000, 2) - a - 2 * b]
    assert se.adjusted_rand_index(i % 2, i // 2 % 2) == -1 / (200_000 - 2)


def test_many_clusters_never_go_dense(rng):
    n = 20_000
    labels = np.arange(n) // 2 * 10**5
    soft = random_partition("fuzzy", n, 2, rng=rng)
    chain = sparse.csr_array(sparse.eye(n, n + 1) + sparse.eye(n, n + 1, 1))
    measures = [*SIMILARITIES[3:], "subset_similarity", "transport", "partition_distance"]
    # Compiling takes memory too.
    se.compare(labels[:1200], {"fuzzy": soft.memberships()[:1200]}, measures)
    se.soft_nmi(labels[:99], se.RoughPartition(chain[:99, :100]))
    tracemalloc.start()
    se.compare(labels, {"hard": labels[::-1], "fuzzy": soft}, measures)
    se.compare(labels, {"rough": se.RoughPartition(chain)}, ["soft_purity", "soft_nmi"])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < n * (n // 2) * 8 / 10


@pytest.mark.parametrize("labels", [[0] * 5, [0, 1, 2, 3, 4], [0, 1]])
def test_trivial_partitions_match_themselves(labels):
    assert (se.compare(labels, {"same": labels}, SIMILARITIES) == 1).all(axis=None)


def test_one_cluster_against_singletons():
    row = se.compare([0] * 4, {"apart": [0, 1, 2, 3]}, SIMILARITIES).loc["apart"]
    assert row.pop("soft_purity") == 1
    assert (row == 0).all()


def test_outliers_are_one_noise_cluster_in_the_views_and_apart_in_transport():
    lost = se.RoughPartition(np.zeros((4, 2)))
    assert se.rand_index([7] * 4, lost) == se.soft_nmi([7] * 4, lost, method="sami") == 1
    assert se.transport([0, 1, 2, 3], lost).d1 == 0
    assert se.transport([7] * 4, lost).d0 == 1
    assert se.partition_distance(lost, lost) == 0


@pytest.mark.parametrize("tiny", [1e-9, 1e-13, 1e-17, 1e-100])
def test_nearly_constant_memberships_keep_their_digits(tiny):
    # Object 0 alone is apart from the rest, to the degree `tiny`.
    nearly = [[1 - tiny, tiny], *[[1, 0]] * 5]
    assert se.soft_nmi([0, 0, 0, 1, 1, 1], nearly) == pytest.approx(3 / 5)
    # H(Q) = t(1 + log(6/t))/6 and H(Q|P) = t(1 + log(3/t))/6, to first order in t.
    expected = math.log(2) / (1 + math.log(6 / tiny))
    assert se.soft_nmi([0, 0, 0, 1, 1, 1], nearly, method="shannon") == pytest.approx(expected)


@pytest.mark.parametrize(
    ("measure", "options", "message"),
    [
        (se.rand_index, {"method": "rand"}, "method='rand' is unknown; use one of: hrhs"),
        (se.rand_index, {"metric": "l3"}, "l1, l2, chebyshev, or a function"),
        (se.dice_index, {"tnorm": "max"}, "min, product"),
        (se.rand_index, {"tnorm": "product"}, 'applies to method="campello" only'),
        (se.pair_counts, {"metric": "l2", "method": "frigui"}, 'applies to method="hrhs" only'),
        (se.rand_index, {"metric": lambda p, q: abs(p - q).sum()}, "returned 2.0 for the memb"),
        (se.adjusted_rand_index, {"metric": lambda p, q: math.nan}, "returned nan"),
        (se.credal_rand, {"distance": "l1"}, "jousselme, belief, conflict"),
        (se.subset_similarity, {"weighted": "no"}, "true or false"),
        (se.soft_nmi, {"method": None}, "slmi, sami, shannon"),
        (se.soft_purity, {"alpha": 1}, "no option 'alpha'; its options are: region"),
        (se.rand_alpha, {"alpha": 1.5}, "alpha=1.5 must be a number from 0 to 1"),
        (se.partition_distance, {"alpha": math.nan}, "alpha=nan"),
        (se.transport_distance, {"alpha": "x"}, "alpha='x'"),
        (se.transport, {"base": "ari"}, "rand, partition, jaccard, vi, or a function"),
        (se.transport, {"base": lambda a, b: math.nan}, "returned nan for the labels"),
        (se.transport, {"base": lambda a, b: -1}, "returned -1"),
        (se.transport, {"confidence": 95}, "confidence=95"),
        (se.transport, {"confidence": 1}, "strictly between"),
        (se.transport, {"n_samples": 2.5}, "whole number"),
        (se.transport, {"max_work": 0}, "max_work=0"),
        (se.transport, {"rng": -1}, "rng=-1"),
    ],
)
def test_bad_options(measure, options, message):
    with pytest.raises(se.InputError, match=message):
        measure([0, 0, 1], [0, 1, 1], **options)
