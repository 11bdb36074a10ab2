"""Belief, plausibility and the masses of pairs, and the fast path for nested sets."""

import definitions
import numpy as np
import pytest
from support import KINDS, close, draw

import softeval as se
from softeval.measures.evidential import products, states
from softeval.partitions import pair_masses
from softeval.partitions.beliefs import NestedSets


@pytest.fixture
def nested_paths(monkeypatch):
    """Take the paths for many nested sets even on small inputs."""
    monkeypatch.setattr(pair_masses, "_FEW_SETS", 0)
    monkeypatch.setattr(states, "_LEVELS_PER_ENTRY", 10**9)
    monkeypatch.setattr(products, "_TILE", 8)


def check_pair_masses(partition):
    plain, every = definitions.masses(partition), np.arange(partition.n_objects)
    expected = np.array([[definitions.pair_states(x, y) for y in plain] for x in plain])
    assert partition.pair_masses(every[:, None], every) == close(expected)
    assert partition.pair_masses([5, 2], [3, 5]) == close(expected[[5, 2], [3, 5]])
    assert partition.pair_masses(4, 1) == close(expected[4, 1])


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_follows_the_definitions(kind, rng):
    (partition,) = draw([kind], 12, rng, 5)
    plain, clusters = definitions.masses(partition), range(partition.n_clusters)
    belief = [[mass.get(frozenset([c]), 0) for c in clusters] for mass in plain]
    plausibility = [[sum(m for s, m in mass.items() if c in s) for c in clusters] for mass in plain]
    assert partition.belief() == close(np.array(belief))
    assert partition.plausibility() == close(np.array(plausibility))
    assert partition.plausibility(sparse=True).toarray() == close(np.array(plausibility))
    check_pair_masses(partition)


@pytest.mark.usefixtures("nested_paths")
@pytest.mark.parametrize("other", ["hard", "possibilistic", "credal"])
def test_nested_sets_follow_the_definitions(other, rng):
    degrees = rng.random((19, 6)).round(1) * (rng.random((19, 6)) < 0.7)
    degrees[:2] = [[0], [1]]
    c, (r,) = se.PossibilisticPartition(degrees), draw([other], 19, rng, 5)
    assert states.PairStates(c.to_credal()).visits_pairs
    check_pair_masses(c)
    plain = definitions.masses(r), definitions.masses(c)
    for distance in "jousselme", "belief", "conflict":
        expected = definitions.credal_rand(*plain, distance)
        assert se.credal_rand(r, c, distance=distance) == close(expected)
    assert se.rand_alpha(c, r, alpha=0.3) == close(definitions.rand_alpha(*plain, 0.3))
    by_pair = [
        definitions.pair_states(plain[1][x], plain[1][y]) for x, y in definitions.pairs(c.degrees)
    ]
    assert se.nonspecificity(c) == close(np.mean(by_pair, axis=0)[[0, 3]].sum())


@pytest.mark.parametrize(
    ("sets", "is_nested"),
    [
        ([{0}, {0, 1}, {0, 1, 2}], True),
        ([{0, 1, 2}, set(), {2}], True),
        ([{0}, {1}, {0, 1}], False),
        ([{0}, {1, 2}, {0, 1, 2}], False),
        ([{0, 1}, {1, 2}, set()], False),
    ],
)
def test_only_nested_sets_count_as_nested(sets, is_nested):
    form = se.CredalPartition([[1, 0, 0], [0.2, 0.3, 0.5]], sets)
    assert (NestedSets.of(form) is not None) == is_nested


@pytest.mark.parametrize(
    ("xs", "ys", "message"),
    [
        ([0, 3], [1, 1], "xs holds 3; give positions.*0 to 2"),
        ([0], [-1], "ys holds -1"),
        ([0.5], [1], "whole numbers"),
        (["a"], [1], "whole numbers"),
        ([True, False], [1, 1], "whole numbers"),
        ([[0], [1, 2]], [1], "whole numbers"),
        ([0, 1], [0, 1, 2], "one y for each x"),
    ],
)
def test_bad_positions(xs, ys, message):
    with pytest.raises(se.InputError, match=message):
        se.HardPartition([0, 0, 1]).pair_masses(xs, ys)


def test_no_pairs_give_no_rows():
    assert se.HardPartition([0, 0, 1]).pair_masses([], []).shape == (0, 4)


def test_many_nested_sets_are_sampled_even_against_labels(rng):
    labels, c = rng.integers(4, size=600), se.PossibilisticPartition(rng.random((600, 16)))
    found = se.estimate(labels, c, "rand_alpha", error=0.02, rng=0)
    assert found.low < se.rand_alpha(labels, c) < found.high
