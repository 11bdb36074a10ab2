"""The bounds hold, and are as tight as the docs say."""

import math
import subprocess
import sys
from itertools import product

import definitions
import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer
from sklearn.decomposition import PCA
from sklearn.mixture import GaussianMixture
from sklearn.preprocessing import scale
from support import IRIS, KIND_PAIRS, all_sets, contains, draw, repeated, stored, widths

import softeval as se
from softeval.cluster import FuzzyCMeans
from softeval.measures.transport.budget import Budget
from softeval.measures.transport.ground import moves
from softeval.measures.transport.ground.bases import choose_base, pairs_together
from softeval.measures.transport.lower import cells, pairs
from softeval.measures.transport.problem import pose
from softeval.measures.transport.upper import plans
from softeval.testing import random_partition

BASES = ["rand", "partition", "jaccard", "vi", definitions.rand_distance]
# Each base under each budget. A search uses all of its budget, so only small ones recur.
SETTINGS = [*product(BASES, [1, 1e7, 1e8, 3e8]), *product(["rand"] * 4 + ["partition"], [1, 1e7])]


def problem(r, c, base="rand"):
    forms = (se.as_partition(p).to_credal() for p in (r, c))
    return pose(
        "transport", se.AlignedPair(*forms), (0, 1), False, base, "bounds", 0.95, 0.01, 1e9, None, 0
    )


def few_outcomes(kinds, rng):
    """Two small partitions that have at most 16 rough clusterings each."""
    while True:
        pair = draw(kinds, rng.integers(3, 7), rng)
        if all(np.diff(p.to_credal().mass.indptr).prod() <= 16 for p in pair):
            return pair


@pytest.mark.parametrize("kinds", KIND_PAIRS, ids="-".join)
def test_forced_bounds_contain_the_exact_value(kinds, rng):
    unlucky = 0
    for case, (base, work) in enumerate(SETTINGS):
        r, c = few_outcomes(kinds, rng)
        measure = se.distributional if rng.random() < 1 / 7 else se.transport
        exact = measure(r, c, base=base, method="exact", max_work=1e11)
        t = measure(r, c, base=base, method="bounds", max_work=work, rng=rng)
        assert t.method == "bounds"
        assert t.d0_bounds.low <= t.d0 <= min(t.d0_bounds.high, t.d1)
        assert t.d1_bounds.low <= t.d1 <= t.d1_bounds.high
        assert t.exact == (t.confidence == 1 and max(widths(t)) == 0)
        if not contains(t, exact.d0, exact.d1):
            assert t.confidence < 1, (case, t, exact)
            unlucky += 1
    assert unlucky <= 0.05 * len(SETTINGS)


@pytest.mark.parametrize("kinds", KIND_PAIRS, ids="-".join)
def test_bounds_hold_for_any_alpha(kinds, rng):
    for base in ("rand", "partition"):
        (r, c), alpha = few_outcomes(kinds, rng), rng.random()
        exact = se.transport_distance(r, c, alpha=alpha, base=base, method="exact").value
        found = se.transport_distance(
            r, c, alpha=alpha, base=base, method="bounds", max_work=5e8, rng=rng
        )
        assert found.low - 1e-9 <= exact <= found.high + 1e-9


@pytest.mark.parametrize("base", ["rand", "partition"])
@pytest.mark.parametrize("k", [3, 4, 11])
def test_searches_against_labels_are_exact_and_hold_when_cut_short(base, k, rng):
    for _ in range(40):
        r = random_partition("hard", 24, rng.integers(2, 5), outliers=rng.random() < 0.5, rng=rng)
        upper = np.eye(k + 1)[rng.integers(k + 1, size=24), :k]
        upper[:7] = (rng.random((4, k)) < 3 / (k + 1))[rng.integers(4, size=7)]
        if np.maximum(upper.sum(axis=1), 1).prod() > 20_000:
            continue
        c = se.RoughPartition(upper)
        exact = se.transport(r, c, base=base, method="exact", max_work=1e11)
        t = se.transport(r, c, base=base, method="bounds")
        assert t.exact
        assert contains(t, exact.d0, exact.d1)
        assert contains(se.transport(r, c, base=base, method="bounds", max_work=1), t.d0, t.d1)


def test_the_relaxed_program_brackets_the_integer_one(rng, monkeypatch):
    cases = [draw(["hard", "rough"], 60, rng, 5) for _ in range(30)]
    exact = [se.transport(*case, base="partition", method="exact") for case in cases]
    for limit, value in (("_ROOT_WORK_PER_SQUARED_ENTRY", 1e30), ("_MOST_ENTRIES", 0)):
        monkeypatch.setattr(moves, limit, value)
        for case, known in zip(cases, exact, strict=True):
            t = se.transport(*case, base="partition", method="bounds")
            assert contains(t, known.d0, known.d1)


@pytest.mark.parametrize("base", definitions.BASES)
def test_two_rough_sides(base, rng):
    for _ in range(60):
        r, c = draw(["rough", "rough"], 8, rng)
        for measure in (se.transport, se.distributional):
            exact = measure(r, c, base=base, method="exact", max_work=1e11)
            t = measure(r, c, base=base, method="bounds", max_work=1e8)
            assert contains(t, exact.d0, exact.d1)
            assert base != "rand" or t.d0_bounds == pytest.approx([exact.d0] * 2)


def test_sampled_bounds_fail_no_more_often_than_allowed(rng):
    # One fair coin decides a distance of 0 or 1, which is where the inequality is tightest.
    # Forty more outcomes that change nothing keep the mean from being summed.
    others = 40
    mass = np.zeros((2, 1 + others))
    mass[0, 0], mass[1, 0], mass[1, 1:] = 1, 0.5, 0.5 / others
    results = [
        se.transport(
            [0, 0], mass, base="jaccard", method="bounds", n_samples=40, confidence=0.9, rng=rng
        )
        for _ in range(300)
    ]
    assert {t.confidence for t in results} == {0.9}
    assert np.mean([not contains(t, 0.5, 0.5) for t in results]) <= 0.1
    assert np.median([widths(t) for t in results]) == pytest.approx(
        2 * math.sqrt(math.log(40) / 80)
    )


@pytest.mark.parametrize("name", definitions.BASES)
def test_facts_about_each_base(name, rng):
    for _ in range(300):
        n = rng.integers(2, 14)
        base, (a, b) = choose_base(name, n), rng.integers(-1, rng.integers(1, 5), size=(2, n))
        distance, rand = base.between(a, b), choose_base("rand", n).between(a, b)
        for together in (0, pairs_together(b)):
            assert base.floor(rand, together) <= distance + 1e-12
            assert base.ceiling(rand, together) >= distance - 1e-12
        for i, j in product(range(-1, 4), repeat=2):
            moved_a, moved_b = np.append(i, a[1:]), np.append(j, b[1:])
            assert abs(base.between(moved_a, moved_b) - distance) <= base.step() + 1e-12
        step = base.step(pairs_together(b))
        assert abs(base.between(np.append(0, a[1:]), b) - distance) <= step + 1e-12


def test_plans_are_optimal_and_greedy_ones_feasible(rng):
    for _ in range(20):
        first, second = (p.to_credal().mass for p in draw(["credal", "possibilistic"], 6, rng, 5))
        costs = rng.integers(-3, 4, size=(first.shape[1], second.shape[1])).astype(float)
        rows = list(zip(first.toarray(), second.toarray(), strict=True))
        best = sum(definitions.optimal_transport(p, q, costs) for p, q in rows)
        planner = plans.Planner(first, second)
        assert planner.least_cost(costs) == pytest.approx(best)
        for work in (0, np.inf):
            found = planner.plan(costs, work).toarray().reshape(6, *costs.shape)
            assert found.min() >= 0
            assert found.sum(axis=2) == pytest.approx(first.toarray())
            assert found.sum(axis=1) == pytest.approx(second.toarray())
        assert (found * costs).sum() == pytest.approx(best)


def test_cell_floors_stay_below_values_known_at_real_sizes(rng):
    for n in (50, 5000):
        labels = rng.integers(3, size=n)
        u = 0.7 * np.eye(3)[labels] + 0.3 * rng.dirichlet(np.ones(4), n)[:, :3]
        soft = se.FuzzyPartition(u, noise=True)
        assert cells.rand_floor(problem(soft, soft), Budget(1e9)) == 0
        assert cells.moves_floor(problem(soft, soft, "partition"), Budget(1e9)) == pytest.approx(0)
        rand = cells.rand_floor(problem(labels, soft), Budget(1e9))
        moved = cells.moves_floor(problem(labels, soft, "partition"), Budget(1e9))
        assert rand <= se.transport(labels, soft).d0 + 1e-12
        assert moved <= se.transport(labels, soft, base="partition", rng=rng).d0_bounds.high
    assert rand > 0.9 * se.transport(labels, soft).d0
    assert moved > 0.9 * (1 - u[np.arange(n), labels].mean())


def test_pair_floor_is_the_mean_conflict_whether_summed_or_sampled(rng):
    r, c = (random_partition(kind, 600, rng=rng) for kind in ("credal", "fuzzy"))
    summed, sampled = (pairs.pair_floors(problem(r, c), Budget(work), 0.01) for work in (1e10, 1))
    assert (summed.is_sampled, sampled.is_sampled) == (False, True)
    assert summed.d0 == pytest.approx(1 - se.rand_alpha(r, c, alpha=0))
    assert summed.d0 - 0.03 < sampled.d0 < summed.d0
    assert summed.d1 - 0.03 < sampled.d1 < summed.d1


@pytest.mark.parametrize(
    ("other", "width", "width_of_many"),
    [("iris_fcm_m15", 0.006, 0.002), ("iris_fcm_k4", 0.022, 0.003)],
)
def test_fuzzy_iris(other, width, width_of_many, rng):
    pair = stored("iris_fcm"), stored(other)
    t = se.transport(*pair, max_work=1e9, rng=rng)
    assert (t.method, t.exact, t.confidence) == ("bounds", False, 1)
    assert max(widths(t)) < width
    assert max(widths(se.transport(*repeated(pair, 50_000, rng), rng=rng))) < width_of_many


def test_credal_iris(rng):
    d0, d1 = widths(
        se.transport(stored("iris_ecm"), se.read(IRIS / "credal_outliers.csv"), rng=rng)
    )
    assert d0 < 0.02
    assert d1 < 0.075


def test_a_larger_budget_buys_tighter_bounds():
    pair = stored("iris_fcm"), stored("iris_ecm")
    found = np.array([widths(se.transport(*pair, max_work=w, rng=0)) for w in (3e7, 1e9, 5e9)])
    assert (np.diff(found, axis=0) < 0).all()
    assert (found[-1] < [0.02, 0.045]).all()


def test_a_long_search_on_two_clusters_keeps_what_a_short_one_proves():
    X = PCA(4, svd_solver="full").fit_transform(scale(load_breast_cancer().data))
    mixture = GaussianMixture(2, random_state=0).fit(X)
    pair = FuzzyCMeans(2, random_state=0).fit(X), mixture.predict_proba(X)
    short, long = (widths(se.transport(*pair, max_work=w, rng=0))[0] for w in (1e8, 1e9))
    assert long < short + 1e-4 < 0.01


def test_moments_against_labels_agree_with_draws(rng):
    for name in ("iris_ecm", "iris_pcm"):
        pair = stored("iris_species"), stored(name)
        proved, drawn = se.transport(*pair, rng=rng), se.transport(*pair, n_samples=600, rng=rng)
        assert (proved.confidence, drawn.confidence) == (1, 0.95)
        assert max(widths(proved)) < 0.008
        # The mean of 600 draws has a standard error of about 0.001.
        assert proved.d0_bounds.low - 0.003 < drawn.d0 < proved.d0_bounds.high + 0.003
        assert proved.d1_bounds.low - 0.003 < drawn.d1 < proved.d1_bounds.high + 0.003


def test_iris_against_its_species_needs_no_compiler():
    code = """
import sys, softeval as se
for name in "possibilistic", "rough", "three_way", "credal":
    se.transport(se.read("species.csv"), se.read(name + ".csv"))
assert "numba" not in sys.modules
"""
    subprocess.run([sys.executable, "-W", "ignore", "-c", code], cwd=IRIS, check=True)


def test_100_000_objects(rng):
    n = 100_000
    for n_classes in (2, 5):
        rough = se.transport(rng.integers(n_classes, size=n), rng.random((n, 5)) < 0.6)
        assert max(widths(rough)) < 0.002
    credal = se.CredalPartition(rng.dirichlet(np.ones(16), n), all_sets(4))
    assert max(widths(se.transport(rng.integers(4, size=n), credal, rng=rng))) < 0.01


def test_tolerance_and_budget_only_change_the_width():
    r, c = stored("iris_species"), stored("iris_ecm")
    results = [
        se.transport(r, c, rng=1, **options)
        for options in ({"tol": 0.02}, {"tol": 0.05}, {"max_work": 1e7}, {"max_work": 1})
    ]
    found = [max(widths(t)) for t in results]
    assert found == sorted(found)
    assert found[0] <= 0.02 < found[1] <= 0.05
    assert all(contains(t, results[0].d0, results[0].d1) for t in results)


def test_the_seed_decides_the_result(monkeypatch):
    def run(seed, threads):
        monkeypatch.setenv("SOFTEVAL_NUM_THREADS", threads)
        return se.transport(stored("iris_pcm"), stored("iris_ecm"), max_work=3e8, rng=seed)

    assert run(5, "1") == run(5, "4") != run(6, "1")


def test_a_callable_gets_a_coupled_estimate_and_trivial_bounds():
    from sklearn.metrics import rand_score

    r, c = stored("iris_fcm"), stored("iris_fcm_m15")
    t = se.transport(r, c, base=lambda a, b: 1 - rand_score(a, b), n_samples=200, rng=0)
    assert (t.d0_bounds, t.exact) == ((0, math.inf), False)
    assert t.d0 == pytest.approx(0.1106, abs=0.01)
