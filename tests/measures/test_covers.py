"""Scores for which a set means "all of these", and "one of these"."""

import math
from itertools import pairwise

import cover_definitions as literal
import numpy as np
import pytest
from scipy import sparse
from sklearn import metrics
from support import KINDS, close, draw

import softeval as se
from softeval.measures.covers import element_centric, meetings

OF_COVERS = ["omega_index", "overlapping_nmi", "bcubed", "best_match", "element_centric"]


def check_against_definitions(r, c):
    a, b = literal.cover(r), literal.cover(c)
    assert se.omega_index(r, c) == close(literal.omega_index(a, b))
    found = se.bcubed(r, c)
    assert found.precision == close(literal.bcubed_precision(a, b))
    assert found.recall == close(literal.bcubed_precision(b, a))
    assert se.element_centric(r, c, alpha=0.7) == close(literal.element_centric(a, b, 0.7))
    assert se.overlapping_nmi(r, c) == close(literal.overlapping_nmi(a, b))
    assert se.best_match(r, c) == close(literal.best_match(a, b))
    pairs, found = literal.decided_pairs(r, c), se.evidential_pairs(r, c)
    same = pairs["same", "same"]
    assert found.rand == close((same + pairs["different", "different"]) / pairs.total())
    if same:
        assert found.precision == close(same / sum(n for s, n in pairs.items() if s[1] == "same"))
        assert found.recall == close(same / sum(n for s, n in pairs.items() if s[0] == "same"))


@pytest.mark.parametrize("kinds", list(pairwise([*KINDS, KINDS[0]])), ids="-".join)
def test_every_kind_follows_the_definitions(kinds, rng):
    check_against_definitions(*draw(kinds, 30, rng, 8))


@pytest.mark.parametrize(("k", "density"), [(4, 0.6), (12, 0.1), (70, 0.01), (70, 0.03), (70, 0.5)])
def test_sparse_and_dense_covers_in_many_blocks(k, density, rng, monkeypatch):
    monkeypatch.setattr(meetings, "_BLOCK_PAIRS", 300)
    monkeypatch.setattr(element_centric, "_MOST_ROWS", 7)
    first = rng.random((90, k)) < density
    second = np.where(rng.random((90, 1)) < 0.6, first, rng.random((90, k)) < density)
    check_against_definitions(se.RoughPartition(first), se.RoughPartition(second))


def test_a_small_cluster_can_be_explained_by_a_large_one_that_it_misses():
    objects = np.arange(200)[:, None]
    small, large = objects < 2, (objects >= 2) & (objects < 150)
    expected = literal.overlapping_nmi(small, large)
    assert expected > 0.01
    for pair in (small, large), (large, small):
        assert se.overlapping_nmi(*map(se.RoughPartition, pair)) == close(expected)


@pytest.mark.parametrize("kind", KINDS)
def test_hits_are_counted_under_the_best_of_all_matchings(kind, rng):
    for _ in range(5):
        labels, (candidate,) = rng.integers(3, size=12).tolist(), draw([kind], 12, rng)
        matchings = list(literal.hit_sizes(labels, candidate))
        best = max(sum(1.6 / s - 0.6 / s**2 for s in sizes) for sizes in matchings)
        assert se.set_accuracy(labels, candidate) == close(best / 12)
        hits, single = max((len(sizes), sizes.count(1)) for sizes in matchings)
        rates = se.credal_rates(labels, candidate)
        assert [rates.error, rates.imprecision] == close([1 - hits / 12, (hits - single) / 12])


def test_many_hard_clusters(rng):
    n = 20_000
    pairs, fours = np.arange(n) // 2, rng.permutation(n // 4)[np.arange(n) // 4]
    row = se.compare(pairs, {"c": fours}, [*OF_COVERS, "set_accuracy", "evidential_pairs"]).loc["c"]
    assert row["omega_index"] == close(metrics.adjusted_rand_score(pairs, fours))
    assert row["evidential_pairs.rand"] == close(metrics.rand_score(pairs, fours))
    halves = ["bcubed.precision", "element_centric", "set_accuracy"]
    assert [*row[halves], row["best_match"]] == close([0.5, 0.5, 0.5, 2 / 3])


def test_omega_counts_pairs_past_64_bits():
    i = np.arange(200_000)
    assert se.omega_index(i % 2, i // 2 % 2) == pytest.approx(-1 / (200_000 - 2), rel=1e-12)


def chain(n):
    """Each object links its cluster with the next."""
    return se.RoughPartition(sparse.eye(n, n + 1) + sparse.eye(n, n + 1, 1))


def test_jobs_that_cannot_be_done_are_refused_with_their_size():
    with pytest.raises(se.TooLargeError, match="link up to 8,001 clusters"):
        se.element_centric(chain(8000), chain(8000))
    n = 110_000
    under_one_root = se.RoughPartition(sparse.hstack([sparse.eye(n), np.ones((n, 1))]))
    for measure in se.omega_index, se.bcubed, se.evidential_pairs:
        with pytest.raises(se.TooLargeError, match=r"110,000 groups.* 12,100,\d+,\d+ linked pairs"):
            measure(under_one_root, np.arange(n))
    in_all = se.RoughPartition(sparse.vstack([sparse.eye(20_000), np.ones((1, 20_000))]))
    for name in [*OF_COVERS, "accuracy", "nmi", "frobenius_rand"]:
        with pytest.raises(se.TooLargeError, match=r"400,0[02]0,000"):
            getattr(se, name)(in_all, in_all)


@pytest.mark.parametrize(
    ("measure", "options", "message"),
    [
        (se.overlapping_nmi, {"method": "max"}, "mcdaid, lfk"),
        (se.best_match, {"score": "dice"}, "f1, jaccard"),
        (se.best_match, {"weighted": "no"}, "true or false"),
        (se.best_match, {"outliers": "no"}, "true or false"),
        (se.best_match, {"weight": True}, "score, weighted, outliers"),
        (se.element_centric, {"alpha": 1}, "strictly between 0 and 1"),
        (se.element_centric, {"alpha": math.nan}, "alpha=nan"),
        (se.set_accuracy, {"utility": "u50"}, "u65, u80, discounted"),
        (se.omega_index, {"region": "core"}, "hardened, lower, upper"),
    ],
)
def test_bad_options(measure, options, message):
    with pytest.raises(se.InputError, match=message):
        measure([0, 0, 1], [0, 1, 1], **options)


def test_degenerate_covers():
    none, whole = se.RoughPartition(np.zeros((3, 2))), se.HardPartition([0, 0, 0])
    for name in OF_COVERS:
        for cover in none, se.HardPartition([-1] * 3, outlier_label=-1), whole:
            found = getattr(se, name)(cover, cover)
            assert getattr(found, "f", found) == close(1)
    found = [getattr(se, name)(whole, none) for name in OF_COVERS]
    assert [getattr(score, "f", score) for score in found] == close([0, 0, 1 / 2, 0, 1 / 3])
