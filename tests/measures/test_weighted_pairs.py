"""Each path of the sums over weighted pairs, against literal loops over the pairs."""

from collections import Counter

import definitions
import numpy as np
import pytest
from support import close, draw, repeated

import softeval as se
from softeval.compute.pairs import loop, packing
from softeval.measures.evidential import products
from softeval.measures.pair_counting import adjusted, by_object, histograms, within_classes
from softeval.measures.pairs import distances, estimating
from softeval.partitions import pair_masses

L1 = definitions.METRICS["l1"]


def with_one_heavy(rng, n, heavy, light):
    weights = rng.uniform(0.1, 1, n) * light
    weights[rng.integers(n)] = heavy
    return weights


WEIGHTS = {
    "fractions": lambda rng, n: rng.uniform(0.05, 3, n),
    "tiny": lambda rng, n: rng.random(n) * 1e-28,
    "huge": lambda rng, n: rng.random(n) * 1e28,
    "uneven": lambda rng, n: 10 ** rng.uniform(-30, 0, n),
    "one among dust": lambda rng, n: with_one_heavy(rng, n, 0.7, 1e-200),
    "one giant": lambda rng, n: with_one_heavy(rng, n, 1e12 / 3, 1),
}


@pytest.fixture(params=WEIGHTS)
def weigh(request, rng):
    return lambda n: WEIGHTS[request.param](rng, n)


def alike(kinds, n, rng, most_clusters=3):
    """Partitions in which some objects are alike, and their plain masses and memberships."""
    forms = repeated(draw(kinds, n, rng, most_clusters), n, rng)
    plain = [definitions.masses(form) for form in forms]
    return forms, plain, [definitions.dense_memberships(masses) for masses in plain]


def check_counts(forms, weights, expected, **options):
    found = np.array(list(se.pair_counts(*forms, sample_weight=weights, **options)))
    assert found == pytest.approx(expected, rel=0, abs=1e-12 * expected.sum()), options
    rand = se.rand_index(*forms, sample_weight=weights, **options)
    assert rand == close((expected[0] + expected[3]) / expected.sum()), options


def check_hrhs(forms, views, weights, metric="l1"):
    literal = definitions.METRICS.get(metric, metric)
    expected = definitions.counts_under_metric(*views, literal, weights)
    check_counts(forms, weights, expected, metric=metric)
    assert se.adjusted_rand_index(*forms, metric=metric, sample_weight=weights) == close(
        definitions.adjusted_concordance(*views, literal, weights)
    )


@pytest.mark.parametrize("kinds", [("fuzzy", "credal"), ("rough", "rough"), ("hard", "hard")])
def test_the_loop_over_pairs(kinds, weigh, rng, monkeypatch):
    monkeypatch.setattr(loop, "_MOST_ROWS", 16)
    monkeypatch.setattr(distances, "_PAIRS_PER_BLOCK", 16 * 10)
    (forms, _, views), weights = alike(kinds, 36, rng, rng.choice([3, 30])), weigh(36)
    for metric in "l1", "l2", "chebyshev", lambda p, q: np.abs(p - q).max() / 2:
        check_hrhs(forms, views, weights, metric)
    for name, tnorm in ("min", np.minimum), ("product", np.multiply):
        expected = definitions.campello_counts(*views, tnorm, weights)
        check_counts(forms, weights, expected, method="campello", tnorm=name)


def test_the_compiled_loop_and_the_histograms(weigh, rng, monkeypatch):
    monkeypatch.setattr(packing, "_FEW_OBJECTS", 0)
    monkeypatch.setattr(adjusted, "MOST_SORTED_PAIRS", 0)
    forms, _, views = alike(["fuzzy", "credal"], 40, rng)
    check_hrhs(forms, views, weigh(40))


def test_a_bin_keeps_the_digits_of_many_light_pairs():
    bins, values, weights = histograms.Histograms(), np.zeros(10**6), np.full(10**6, 1e-17)
    weights[0] = 1
    bins.add(bins.placed(values, values, weights))
    bins.bounds_on_mean_gap()
    assert bins.total_weight == pytest.approx(1 + 1e-11, rel=1e-15, abs=0)


@pytest.mark.parametrize("kind", ["fuzzy", "rough"])
@pytest.mark.parametrize("step_cost", [0, 10**9], ids=["sweep", "pairs"])
def test_sorting_against_labels(kind, step_cost, weigh, rng, monkeypatch):
    monkeypatch.setattr(within_classes, "_STEP_COST", step_cost)
    for most_clusters in 3, 12:
        forms, _, views = alike(["hard", kind], 30, rng, most_clusters)
        check_hrhs(forms, views, weights := weigh(30))
        check_hrhs(forms[::-1], views[::-1], weights)


def test_alike_objects_keep_the_pairs_of_their_own_weights():
    rows = [[0.5, 0.5], [0.5, 0.5], [0.5, 0.5]]
    assert tuple(se.pair_counts(rows, rows, sample_weight=[0.5, 0.5, 2])) == (3.25, 0, 0, 0)


@pytest.mark.parametrize("kinds", [("hard", "rough"), ("fuzzy", "hard"), ("rough", "fuzzy")])
def test_each_objects_disagreement(kinds, weigh, rng):
    (forms, _, (p, q)), weights = alike(kinds, 20, rng), weigh(20)
    gaps = np.array([[abs(L1(p[x], p[y]) - L1(q[x], q[y])) for y in range(20)] for x in range(20)])
    partners = 2 * definitions.weighted_pairs(p, weights)[1].sum() / weights.sum()
    found = by_object.disagreements(se.AlignedPair(*forms, weights))
    scale = weights.sum() / partners
    heaviest = np.argmax(weights)
    assert found / scale == close(gaps @ weights / partners / scale)
    assert found[heaviest] == close(gaps[heaviest] @ weights / partners)
    rand = se.rand_index(*forms, sample_weight=weights)
    assert np.average(found, weights=weights) == close(1 - rand)


def check_evidential(forms, plain, weights):
    for distance in "jousselme", "belief", "conflict":
        found = se.credal_rand(*forms, distance=distance, sample_weight=weights)
        assert found == close(definitions.credal_rand(*plain, distance, weights)), distance
    masses = plain[1]
    states = definitions.mean_over_pairs(
        lambda x, y: definitions.pair_states(masses[x], masses[y]), masses, weights
    )
    assert se.nonspecificity(forms[1], sample_weight=weights) == close(states[0] + states[3])


@pytest.mark.parametrize("kinds", [("hard", "credal"), ("hard", "rough"), ("rough", "credal")])
def test_measures_on_masses(kinds, weigh, rng):
    forms, plain, _ = alike(kinds, 12, rng)
    check_evidential(forms, plain, weigh(12))


def test_nested_sets(weigh, rng, monkeypatch):
    monkeypatch.setattr(pair_masses, "_FEW_SETS", 0)
    monkeypatch.setattr(products, "_TILE", 5)
    forms = (
        se.HardPartition(rng.integers(3, size=12)),
        se.PossibilisticPartition(rng.random((12, 4))),
    )
    check_evidential(forms, [definitions.masses(form) for form in forms], weigh(12))


@pytest.mark.parametrize("kind", ["hard", "credal"])
def test_measures_that_price_ambiguity(kind, weigh, rng):
    forms, weights = draw([kind, "credal"], 4, rng, 2), weigh(4)
    plain = [definitions.masses(form) for form in forms]
    for name in "rand_alpha", "partition_distance":
        expected = getattr(definitions, name)(*plain, 0.3, weights)
        assert getattr(se, name)(*forms, alpha=0.3, sample_weight=weights) == close(expected)


def test_nonspecificity_of_objects_and_of_one_objects_copies():
    rough = [[1, 0], [1, 1], [0, 1]]
    assert se.nonspecificity(rough, level="objects", sample_weight=[1, 0.5, 0.5]) == close(0.25)
    assert se.nonspecificity(rough, sample_weight=[0, 3, 0]) == 1


@pytest.mark.parametrize("kind", ["hard", "fuzzy"])
def test_transport_from_labels_is_a_sum_over_pairs(kind, weigh, rng):
    (forms, plain, _), weights = alike(["hard", kind], 12, rng), weigh(12)

    def disagree(x, y):
        u, v = (definitions.pair_states(masses[x], masses[y])[1] for masses in plain)
        return u + v - 2 * u * v

    expected = definitions.mean_over_pairs(disagree, plain[0], weights)
    for measure in se.transport, se.distributional:
        found = measure(*forms, sample_weight=weights)
        assert (found.d0, found.d1, found.exact) == (close(expected), close(expected), True)
    assert se.transport_distance(*forms, sample_weight=weights).value == close(expected)


@pytest.mark.parametrize("name", ["transport", "distributional", "transport_distance"])
@pytest.mark.parametrize(
    ("candidate", "options"),
    [
        ([[1, 0], [1, 1], [0, 1]], {}),
        ([0, 1, 1], {"base": "vi"}),
        ([[1, 0], [0.4, 0.6], [0, 1]], {"method": "sampling", "n_samples": 5, "rng": 0}),
    ],
)
def test_any_other_transport_repeats_objects(name, candidate, options):
    measure, labels, weights = getattr(se, name), np.array([0, 0, 1]), np.array([1, 3, 2])
    copies = labels.repeat(weights), np.repeat(candidate, weights, axis=0)
    found = measure(labels, candidate, sample_weight=weights, **options)
    assert found == measure(*copies, **options)
    with pytest.raises(se.InputError, match=f"{name} takes only whole weights"):
        measure(labels, candidate, sample_weight=weights / 2, **options)


def test_best_match_takes_fractions():
    first = se.RoughPartition([[1, 0], [1, 1], [0, 1], [0, 0]])
    second = se.RoughPartition([[1, 0], [1, 0], [0, 0], [0, 0]])
    weights = np.array([0.5, 0.25, 1.5, 0.75])
    f1 = 2 * 0.25 / (1.75 + 0.75)  # of the second class with the only cluster
    for scale in 1e-20, 1, 1e20:
        found = se.best_match(first, second, sample_weight=weights * scale)
        assert found == close(((1 + f1) / 2 + 1) / 2)


@pytest.mark.parametrize("name", ["omega_index", "bcubed", "overlapping_nmi", "element_centric"])
def test_covers_count_whole_objects_without_repeating_them(name):
    cover = [[1, 0], [1, 1], [0, 1]]
    found = se.compare(cover, {"same": cover}, name)
    heavy = getattr(se, name)(cover, cover, sample_weight=[2e7, 3e7, 1])
    assert getattr(heavy, "f", heavy) == close(found.iloc[0, -1])
    with pytest.raises(se.InputError, match=f"{name} takes only whole weights"):
        getattr(se, name)(cover, cover, sample_weight=[1, 2, 0.5])
    with pytest.raises(se.TooLargeError, match=f"{name} counts objects exactly"):
        getattr(se, name)(cover, cover, sample_weight=[1e8, 1, 1])


@pytest.mark.parametrize(
    "measure",
    [
        "rand_index",
        "adjusted_rand_index",
        "jaccard_index:method=campello",
        "pair_counts.a",
        "credal_rand",
    ],
)
def test_an_estimate_holds_the_weighted_value(measure, rng):
    (r, c), weights = draw(["credal", "fuzzy"], 400, rng), rng.random(400)
    weights[:2] = 150.5, 90.5  # their own copies make a sixth of the pairs
    exact = se.compare(r, {"c": c}, measure, sample_weight=weights).iloc[0, 0]
    found = se.estimate(r, c, measure, 0.05, rng, confidence=0.999, sample_weight=weights)
    assert found.low < exact < found.high


def test_pairs_are_drawn_by_their_weight(weigh, rng):
    weights, n_draws = weigh(5), 50_000
    chosen, counts = definitions.weighted_pairs(weights, weights)
    drawn = Counter(zip(*estimating._by_weight(weights)(rng, n_draws), strict=True))
    assert drawn.keys() <= set(chosen)
    shares = [drawn[pair] / n_draws for pair in chosen]
    assert shares == pytest.approx(counts / counts.sum(), abs=0.01)
