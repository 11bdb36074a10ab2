"""Inputs on which other libraries have gone wrong, each with others of its kind."""

import tracemalloc
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from support import KINDS

import softeval as se
from softeval.partitions.diagnosis import signs_of_collapse
from softeval.testing.samples import random_data

SIMILARITIES = [
    *("rand_index", "jaccard_index", "dice_index", "fowlkes_mallows_index", "adjusted_rand_index"),
    *("subset_similarity", "soft_purity", "soft_nmi", "soft_nmi:method=sami", "rough_rand"),
    *("lower_rand", "credal_rand", "rand_alpha"),
]
SPECIES = np.repeat([0, 1, 2], 50)
FOUND = np.repeat([0, 1, 2], [50, 45, 55])


def scores(reference, candidate, names=SIMILARITIES):
    return se.compare(reference, {"c": candidate}, names, rng=0).loc["c", names]


@pytest.mark.parametrize("dtype", [np.int8, np.int32, np.uint64, np.float32])
@pytest.mark.parametrize("as_matrix", [False, True])
def test_products_of_pair_counts_do_not_overflow(dtype, as_matrix):
    n = 200_000
    labels = np.arange(n) % 2, np.arange(n) // 2 % 2
    r, c = ((np.eye(2)[side] if as_matrix else side).astype(dtype) for side in labels)
    assert se.adjusted_rand_index(r, c) == pytest.approx(-1 / (n - 2), rel=1e-6)
    together, both = Fraction(n * (n - 2), 4), Fraction(n * (n - 4), 8)
    assert se.fowlkes_mallows_index(r, c) == pytest.approx(float(both / together), rel=1e-12)


@pytest.mark.filterwarnings("ignore:.*collapsed fit")
@pytest.mark.parametrize("labels", [[7] * 6, list(range(6)), [0, 0], [0, 1]])
@pytest.mark.parametrize("kind", ["hard", "fuzzy", "possibilistic", "rough"])
def test_one_cluster_or_all_singletons_on_both_sides(labels, kind):
    p = se.as_partition(labels if kind == "hard" else se.HardPartition(labels).memberships(), kind)
    assert scores(p, p).to_dict() == pytest.approx(dict.fromkeys(SIMILARITIES, 1))


@pytest.mark.filterwarnings("ignore:.*collapsed fit")
@pytest.mark.parametrize("size", [1e-16, 1e-13, 1e-9])
def test_nearly_constant_partitions_stay_in_range(size, rng):
    noise = size * rng.random((2, 40, 1))
    partitions = [
        np.eye(2)[[0] * 39 + [1]],
        np.c_[1 - noise[0], noise[0]],
        0.5 + noise[1] * [1, -1],
    ]
    # Lower-Rand is undefined where all objects are tied, and the search of SAMI is slow there.
    names = [name for name in SIMILARITIES if name not in ("lower_rand", "soft_nmi:method=sami")]
    for reference in partitions:
        for candidate in partitions:
            for name, value in scores(reference, candidate, names).items():
                low, high = se.measure_info(name.partition(":")[0]).bounds
                assert low <= value <= high, name


CONTAINERS = [
    list,
    np.array,
    pd.Series,
    lambda v: pd.DataFrame({"k": v}),
    lambda v: dict(enumerate(v)),
]


@pytest.mark.parametrize("contain", CONTAINERS)
def test_fractions_are_no_labels(contain):
    with pytest.raises(se.InputError, match=r"0\.7.*a column for every cluster"):
        se.as_partition(contain([1.0, 0.7, 0.2]))
    assert se.as_partition(contain([1.0, 0.0, -2.0])).clusters == (-2, 0, 1)


@pytest.mark.parametrize("gap", [np.nan, None, pd.NA, pd.NaT, np.float32("nan")])
@pytest.mark.parametrize("contain", [*CONTAINERS, pd.Categorical])
@pytest.mark.parametrize("label", [1, "a"])
def test_a_missing_label_is_never_a_class(gap, contain, label):
    values = np.array([label, gap, label, gap], dtype=object)
    with pytest.raises(se.InputError, match=r"row 1 .*missing.*also rows 3"):
        se.as_partition(contain(values))


@pytest.mark.parametrize("gap", [np.nan, None, pd.NA])
@pytest.mark.parametrize("contain", [list, np.array, pd.DataFrame])
@pytest.mark.parametrize("kind", [None, "fuzzy", "possibilistic", "rough"])
def test_a_missing_membership(gap, contain, kind):
    with pytest.raises(se.InputError, match=r"row 1 .*missing.*also row 3"):
        se.as_partition(contain([[1, 0], [gap, 1], [0, 1], [1, gap]]), kind)


@pytest.mark.parametrize(
    "ids", [range(150), [f"Obj {i}" for i in range(1, 151)], [f"{i:03}" for i in range(1, 151)]]
)
def test_ids_that_do_not_match_are_never_shifted(ids, read):
    reference = se.HardPartition(SPECIES, ids=range(1, 151))
    table = pd.DataFrame({"id": ids, "label": FOUND})
    for candidate in (table, read(table.to_csv(index=False))):
        with pytest.raises(se.InputError, match=r"only in the candidate \(.*--align position"):
            se.rand_index(reference, candidate)
        found = se.rand_index(*se.align(reference, candidate, by="position"))
        assert found == pytest.approx(metrics.rand_score(SPECIES, FOUND))


@pytest.mark.parametrize("header", ["id", "ID", "", "Sample", "patient_id", "flower"])
@pytest.mark.parametrize("start", [0, 1])
def test_shuffled_rows(header, start, rng, read):
    ids = np.arange(start, start + 150)
    table = pd.DataFrame({header: ids, "k": FOUND}).iloc[rng.permutation(150)]
    expected = metrics.adjusted_rand_score(SPECIES, FOUND)
    for candidate in (table, table.set_index(header)["k"], read(table.to_csv(index=False))):
        found = se.adjusted_rand_index(se.HardPartition(SPECIES, ids=map(str, ids)), candidate)
        assert found == pytest.approx(expected)
        for sides in ((SPECIES, candidate), (candidate, SPECIES)):
            with pytest.raises(se.InputError, match="row numbers out of order"):
                se.rand_index(*sides)


@pytest.mark.parametrize("contain", [np.array, pd.DataFrame, np.ndarray.tolist, lambda u: {"U": u}])
def test_clusters_by_objects_are_never_scored_as_k_objects(contain, rng):
    first, second = rng.dirichlet([1, 1, 1], (2, 40))
    found = se.rand_index(contain(first.T), contain(second.T))
    assert found == pytest.approx(se.rand_index(first, second))
    assert se.as_partition(contain(first.T.round(2))).n_objects == 40
    for data, options in ((first.T / 2, {"kind": "possibilistic"}), ((first.T > 0.3) * 1, {})):
        with pytest.raises(se.InputError, match="transpose=True"):
            se.as_partition(contain(data), **options)
        assert se.as_partition(contain(data), transpose=True, **options).n_objects == 40


def test_a_square_matrix_that_sums_to_1_both_ways():
    square = [[0.5, 0.5, 0], [0, 0.5, 0.5], [0.5, 0, 0.5]]
    assert se.as_partition(square).memberships().tolist() == square


@pytest.mark.parametrize("weight", [-3e-17, -1e-7])
@pytest.mark.parametrize("options", [{}, {"kind": "possibilistic"}, {"focal": [{0}, {0, 1}]}])
def test_a_weight_just_below_0_is_clipped(weight, options):
    dirty, clean = (se.as_partition([[1, w], [1, 0], [0, 1]], **options) for w in (weight, 0))
    assert dirty.to_credal().mass.data.min() > 0
    assert se.transport([0, 1, 1], dirty).d1 == se.transport([0, 1, 1], clean).d1 > 0


@pytest.mark.parametrize("scale", [1, 10**9])
@pytest.mark.filterwarnings("ignore:The number of unique classes")  # from scikit-learn 1.7's score
def test_memory_follows_the_objects_and_not_the_labels(scale):
    labels = np.arange(200_000)
    reference, candidate = labels // 2 * scale, (labels + 1) // 2 * scale
    se.compare([0, 1], {"c": [0, 1]})  # the imports
    tracemalloc.start()
    table = se.compare(reference, {"c": candidate})
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert table.loc["c", "rand_index"] == pytest.approx(metrics.rand_score(reference, candidate))
    assert peak < 1000 * len(labels)


@pytest.mark.parametrize(
    ("partition", "sign"),
    [
        (se.FuzzyPartition(np.full((4, 3), 1 / 3)), "same membership, 1/3"),
        (se.FuzzyPartition([[0.501, 0.499], [0.499, 0.501]] * 2), "same membership, 1/2"),
        (se.FuzzyPartition([[0.45, 0.45, 0.1], [0.1, 0.1, 0.8]] * 2), "clusters 0, 1 coincide"),
        (se.PossibilisticPartition([[0.1, 0.9, 0.9001], [1, 0.2, 0.2]] * 2), "1, 2 coincide"),
        (se.RoughPartition([[1, 1, 0], [0, 0, 1]] * 2), "clusters 0, 1 coincide"),
        (se.RoughPartition(np.ones((4, 2))), "total ignorance"),
        (se.FuzzyPartition([[0.999, 0.001]] * 4), "the one cluster 0"),
        (se.FuzzyPartition(np.full((4, 2), 0.001), noise=True), "every object is an outlier"),
    ],
)
def test_a_collapsed_fit_is_pointed_out(partition, sign):
    (found,) = signs_of_collapse(partition)
    assert sign in found
    with pytest.warns(se.SoftevalWarning, match=sign):
        se.compare([0, 1, 0, 1], {"c": partition}, ["rand_index"])


@pytest.mark.parametrize("kind", KINDS)
def test_an_ordinary_fit_is_not(kind, rng):
    data, options = random_data(kind, 200, 4, True, rng)
    assert signs_of_collapse(se.as_partition(data, kind, **options)) == []


def test_uniform_memberships_have_their_defined_value():
    """All pairs count as together, so the index is the reference's share of such pairs."""
    assert se.rand_index(SPECIES, np.full((150, 3), 1 / 3)) == pytest.approx(49 / 149)


@pytest.mark.parametrize(
    "ignorance",
    [
        se.CredalPartition(np.ones((6, 1)), [{0, 1, 2}]),
        se.RoughPartition(np.ones((6, 3))),
        se.PossibilisticPartition(np.ones((6, 3))),
    ],
)
def test_total_ignorance(ignorance):
    """At worst all are in one cluster, which gets 12 of the 15 pairs wrong."""
    truth = [0, 0, 1, 1, 2, 2]
    result = se.transport(truth, ignorance)
    assert (result.d0, result.d1) == pytest.approx((0, 12 / 15))
    assert se.credal_rand(truth, ignorance, distance="conflict") == 1
    assert se.credal_rand(truth, ignorance) < 0.6
