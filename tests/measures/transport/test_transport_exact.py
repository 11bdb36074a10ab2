"""Exact transport, the published sampling, and the refusals."""

import math

import definitions
import numpy as np
import pytest
from support import KIND_PAIRS, KINDS, all_sets, draw, relabelled, stored

import softeval as se
from softeval.measures.transport.exact import distance_matrix, solver


def close(value):
    return pytest.approx(value, rel=0, abs=1e-9)


def lopsided(a, b):
    """Neither symmetric nor blind to the order of the objects, and not within [0, 1]."""
    one, other = definitions.together(a), definitions.together(b)
    return sum(y for _, y in one - other) + 0.5 * len(other - one)


@pytest.mark.parametrize("kinds", KIND_PAIRS, ids="-".join)
@pytest.mark.parametrize("base", [*definitions.BASES, lopsided])
def test_exact_follows_the_definition(kinds, base, rng):
    r, c = draw(kinds, 3 + ("hard" in kinds or "rough" in kinds), rng)
    p, q, least, hausdorff, greatest = definitions.ground_costs(
        definitions.masses(r), definitions.masses(c), definitions.BASES.get(base, base)
    )
    d0, mixed, d1 = (
        definitions.optimal_transport(p, q, alpha * hausdorff + (1 - alpha) * least)
        for alpha in (0, 0.3, 1)
    )
    t = se.transport(r, c, base=base, method="exact")
    assert (t.exact, t.method, t.confidence) == (True, "exact", 1)
    assert [t.d0, *t.d0_bounds, t.d1, *t.d1_bounds] == close([d0] * 3 + [d1] * 3)
    estimate = se.transport_distance(r, c, alpha=0.3, base=base)
    assert [estimate.low, estimate.value, estimate.high] == close([mixed] * 3)
    t = se.distributional(r, c, base=base)
    assert [t.d0, t.d1] == close([p @ least @ q, p @ greatest @ q])


@pytest.mark.parametrize("base", definitions.BASES)
def test_bases_with_many_clusters(base, rng, monkeypatch):
    labels = rng.integers(-1, 9, size=30)
    upper = np.eye(10)[rng.integers(10, size=30), :9]
    upper[:3, :2] = 1
    r, c = se.HardPartition(labels, outlier_label=-1), se.RoughPartition(upper)
    plain = definitions.masses(r), definitions.masses(c)
    _, _, least, hausdorff, _ = definitions.ground_costs(*plain, definitions.BASES[base])
    for most_cells in (4096, 0):
        monkeypatch.setattr(distance_matrix, "MOST_TABLE_CELLS", most_cells)
        t = se.transport(r, c, base=base, method="exact")
        assert [t.d0, t.d1] == close([least[0, 0], hausdorff[0, 0]])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("method", ["auto", "exact", "bounds"])
def test_a_relabelled_copy_is_at_distance_zero(kind, method, rng):
    for base in [*definitions.BASES, lopsided]:
        for most_clusters in (3, 8, 70):
            (p,) = draw([kind], 80, rng, most_clusters)
            t = se.transport(p, relabelled(p, rng), base=base, method=method)
            assert (t.d0, t.d1, t.d1_bounds, t.exact) == (0, 0, (0, 0), True)


def test_relabelling_is_found_among_clusters_that_look_alike(rng):
    ring = [{i, (i + 1) % 8} for i in range(8)]
    weights = rng.dirichlet(np.ones(2), 50)
    mass = np.column_stack([weights[:, :1].repeat(8, axis=1) / 8, weights[:, 1]])
    p = se.CredalPartition(mass, [*ring, set(range(8))])
    for partition in (p, stored("iris_pcm"), se.FuzzyPartition(np.full((50, 4), 0.25))):
        assert se.transport(partition, relabelled(partition, rng), method="exact").d1 == 0


def rings(*sizes):
    """Every object has the same mass on each two neighbours of some rings of clusters."""
    sets = [{(r, i), (r, (i + 1) % size)} for r, size in enumerate(sizes) for i in range(size)]
    distinct = [set(members) for members in dict.fromkeys(map(frozenset, sets))]
    return se.CredalPartition(np.ones((30, len(distinct))), distinct, normalize=True)


@pytest.mark.parametrize("sizes", [(3, 3, 6), (3, 4, 5, 6), (40,), (2,) * 100, (3, 3, 4, 4, 6, 6)])
def test_relabelling_is_found_where_only_the_sets_tell_clusters_apart(sizes, rng):
    p = rings(*sizes)
    for _ in range(3):
        assert se.transport(p, relabelled(p, rng), method="exact").d1_bounds == (0, 0)


def test_other_rings_are_no_relabelling():
    with pytest.raises(se.TooLargeError):
        se.transport(rings(3, 3, 3, 3), rings(6, 6), method="exact")


def test_a_near_copy_is_not_taken_for_a_copy():
    u = stored("iris_fcm").memberships()
    moved = u.copy()
    moved[0] += [1e-6, -1e-6, 0]
    assert se.transport(u, moved).d0_bounds.low > 0


def test_total_ignorance_is_compatible_but_far():
    t = se.transport(stored("iris_species"), se.RoughPartition(np.ones((150, 3))))
    # The farthest completion puts all in one cluster, and joins the 7,500 pairs across species.
    assert (t.d0, t.d1, t.exact) == (0, close(7500 / math.comb(150, 2)), True)


def test_fuzzy_against_labels_is_exact_at_any_size(rng):
    n = 200_000
    labels, u = np.arange(n) % 4, np.tile([0.5, 0.3, 0.2], (n, 1))
    same, together = 4 * math.comb(n // 4, 2) / math.comb(n, 2), 0.38
    t = se.transport(labels, u)
    assert (t.d0, t.d1, t.exact) == (*[close(same + together - 2 * same * together)] * 2, True)


def test_too_large_is_refused_with_its_size_and_the_alternative():
    with pytest.raises(se.TooLargeError, match=r'about 10\^72 x about 10\^90.*method="auto"'):
        se.transport(stored("iris_fcm"), stored("iris_fcm_k4"), method="exact")
    with pytest.raises(se.TooLargeError, match=r"needs max_work="):
        se.transport(stored("fuzzy_tiny_a"), stored("fuzzy_tiny_b"), method="exact", max_work=10)
    with pytest.raises(se.TooLargeError, match="n_samples=10,000"):
        se.transport(stored("iris_fcm"), stored("iris_ecm"), method="sampling", n_samples=10**4)


def test_an_unfinished_exact_search_is_an_error(rng):
    labels, upper = rng.integers(9, size=3000), rng.random((3000, 9)) < 0.5
    with pytest.raises(se.TooLargeError, match="did not finish"):
        se.transport(labels, upper, method="exact", max_work=1e6)


@pytest.mark.parametrize("action", ["ignore", "error"])
def test_a_pot_failure_is_never_a_number(action, monkeypatch):
    import warnings

    monkeypatch.setattr(solver, "MAX_ITERATIONS", 2)
    with warnings.catch_warnings():
        warnings.simplefilter(action, UserWarning)
        with pytest.raises(se.SolverError, match="no optimal transport plan"):
            se.transport(stored("fuzzy_tiny_a"), stored("fuzzy_tiny_b"), method="exact")


@pytest.mark.parametrize("kinds", KIND_PAIRS, ids="-".join)
def test_sampling_approaches_the_exact_value_on_few_objects(kinds, rng):
    r, c = draw(kinds, 3, rng)
    base = [*definitions.BASES, definitions.rand_distance][rng.integers(5)]
    exact = se.transport(r, c, base=base)
    t = se.transport(r, c, base=base, method="sampling", n_samples=2000, rng=rng)
    assert (t.method, t.exact, t.d0_bounds.low) == ("sampling", False, 0)
    assert t.d0_bounds.high >= 1
    assert [t.d0, t.d1] == pytest.approx([exact.d0, exact.d1], abs=0.05)


@pytest.mark.parametrize(("size", "published"), [(100, 0.19), (1000, 0.17)])
def test_sampling_has_its_known_bias(size, published):
    u = stored("iris_fcm")
    t = se.transport(u, u, method="sampling", n_samples=size, rng=0)
    assert t.d0 == t.d1 == pytest.approx(published, abs=0.01)


def test_sampling_searches_where_completions_are_too_many(rng):
    t = se.transport(stored("iris_species"), stored("iris_three_way"), method="sampling")
    assert [t.d0, t.d1] == pytest.approx([0.030156599552572706, 0.22550335570469798], abs=1e-3)
    r, c = (se.CredalPartition(rng.dirichlet(np.ones(8), 40), all_sets(3)) for _ in range(2))
    t = se.transport(r, c, method="sampling", n_samples=4, rng=rng)
    assert 0 < t.d0 < t.d1 < 1
