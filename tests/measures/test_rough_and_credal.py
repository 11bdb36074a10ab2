"""The rough and the credal measures against their definitions."""

import math

import definitions
import numpy as np
import pytest
from support import KIND_PAIRS, KINDS, close, draw, repeated

import softeval as se
from softeval.compute.pairs import loop
from softeval.measures.completions import squares
from softeval.measures.evidential import states
from softeval.partitions import beliefs, pair_masses
from softeval.testing import check_measure

DISTANCES = ["jousselme", "belief", "conflict"]


def covered(partition):
    sets = definitions.sets_view(definitions.masses(partition))
    return [x for x, members in enumerate(sets) if len(members) == 1 and "noise" not in members]


@pytest.mark.parametrize("kinds", KIND_PAIRS, ids="-".join)
def test_rough_rand_and_lower_rand(kinds, rng):
    r, c = draw(kinds, 25, rng)
    p, q = (definitions.dense_memberships(definitions.masses(side)) for side in (r, c))
    for measure, rows in (se.rough_rand, slice(None)), (se.lower_rand, covered(c)):
        a, _, _, d = definitions.frigui_counts(p[rows], q[rows])
        assert measure(r, c) == close((a + d) / math.comb(len(p[rows]), 2))


def test_lower_rand_needs_two_covered_objects():
    with pytest.warns(se.SoftevalWarning, match="the candidate has 1"):
        assert math.isnan(se.lower_rand([0, 0, 1], [[1, 0], [1, 1], [0, 0]]))


def test_a_lone_fringe_is_not_covered():
    three_way = se.ThreeWayPartition([[1, 0], [0, 1], [0, 0]], [[0, 0], [0, 0], [1, 0]])
    assert se.coverage(three_way) == 2 / 3


@pytest.mark.parametrize("kind", KINDS)
def test_measures_of_one_partition(kind, rng):
    for _ in range(6):
        (p,) = draw([kind], 7, rng, 4)
        plain, k = definitions.masses(p), p.to_credal().n_clusters
        assert se.coverage(p) == len(covered(p)) / 7
        sums = definitions.sums_of_squares(definitions.sets_view(plain))
        assert se.logical_entropy(p) == close((1 - max(sums) / 49, 1 - min(sums) / 49))
        pairs = np.mean(
            [definitions.pair_states(plain[x], plain[y]) for x, y in definitions.pairs(plain)], 0
        )
        assert se.nonspecificity(p) == close(pairs[0] + pairs[3])
        logs = [m * math.log(len(a) or k, k) for mass in plain for a, m in mass.items()]
        assert se.nonspecificity(p, level="objects") == close(sum(logs) / 7)


def test_nonspecificity_at_its_ends():
    ignorant, lost = np.ones((4, 3)), se.HardPartition([-1] * 4, outlier_label=-1)
    for level in "pairs", "objects":
        assert se.nonspecificity([0, 0, 0], level=level) == 0
        assert se.nonspecificity([[0.3, 0.7], [0.9, 0.1], [0.2, 0.8]], level=level) == 0
        assert se.nonspecificity(ignorant, level=level) == se.nonspecificity(lost, level=level) == 1
    with pytest.raises(se.InputError, match="only 1 object"):
        se.nonspecificity([0])


def test_an_unfinished_search_still_bounds_the_entropy(rng, monkeypatch):
    rough = se.RoughPartition(rng.random((200, 12)) < 0.3)
    exact = se.logical_entropy(rough)
    monkeypatch.setattr(squares, "MOST_CLUSTERS_BY_SUBSETS", 2)
    monkeypatch.setattr(squares, "SEARCH_WORK", 1)
    with pytest.raises(se.TooLargeError, match="with tol="):
        se.logical_entropy(rough)
    low, high = se.logical_entropy(rough, tol=1)
    assert low <= exact.low
    assert high == exact.high


def test_a_measure_of_one_partition_scores_the_candidate():
    rough = [[1, 0], [1, 0], [1, 1], [0, 1]]
    row = se.compare([0, 1, 2, 3], {"c": rough}, ["coverage", "logical_entropy"]).loc["c"]
    assert dict(row) == {
        "coverage": 3 / 4,
        "logical_entropy.low": 1 - (9 + 1) / 16,
        "logical_entropy.high": 1 - (4 + 4) / 16,
    }


@pytest.mark.parametrize("kinds", KIND_PAIRS, ids="-".join)
@pytest.mark.parametrize("is_large", [False, True], ids=["few sets", "many sets"])
def test_credal_rand(kinds, is_large, rng, monkeypatch):
    if is_large:
        monkeypatch.setattr(pair_masses, "_FEW_SETS", 0)
        monkeypatch.setattr(beliefs, "_LEAST_FILL", 2)  # nested sets have tests of their own
        for module in pair_masses, states:
            monkeypatch.setattr(module, "BLOCK_ENTRIES", 500)
        monkeypatch.setattr(loop, "_MOST_ROWS", 16)
    r, c = repeated(draw(kinds, 45, rng, 40 if is_large else 3), 24, rng)
    plain = definitions.masses(r), definitions.masses(c)
    for distance in DISTANCES:
        expected = definitions.credal_rand(*plain, distance)
        assert se.credal_rand(r, c, distance=distance) == close(expected), distance


@pytest.mark.parametrize("distance", DISTANCES[1:])
def test_other_distances_conform(distance):
    claims = ["symmetric", "extends_rand", *["reflexive", "triangle"] * (distance == "belief")]
    check_measure(f"credal_rand:distance={distance}", properties=claims)


def test_labels_need_no_loop_over_pairs(rng, monkeypatch):
    monkeypatch.setattr(loop, "results_of", None)
    labels, other = rng.integers(1000, size=(2, 5000))
    rand = se.rand_index(labels, other)
    for measure in "rand_alpha", *(f"credal_rand:distance={name}" for name in DISTANCES):
        assert se.compare(labels, {"c": other}, measure).iloc[0, 0] == close(rand)
