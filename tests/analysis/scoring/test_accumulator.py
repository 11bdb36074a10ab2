"""However the objects are cut into batches, the scores are those of the whole."""

import pickle
import warnings
from functools import reduce

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from support import KINDS, close, draw

import softeval as se
from softeval.analysis.requests import parse_request
from softeval.measures.door.admission import Door

ANYWHERE = [
    "accuracy",
    "f_measure",
    "nmi",
    "variation_of_information",
    "soft_purity",
    "matching_distance",
    "pair_correlation",
    "calibration_error:bins=4",
    "soft_nmi",
    "soft_nmi:method=shannon",
    "rough_rand",
    "frobenius_rand",
    "frobenius_rand:adjusted=false",
    "coverage",
]
ON_LABELS = ["pair_counts", "rand_index", "adjusted_rand_index", "jaccard_index", "dice_index"]
ON_LABELS += ["fowlkes_mallows_index", "accuracy", "pair_correlation"]
IN_REGIONS = [f"{name}:region={region}" for name in ON_LABELS for region in ("hardened", "lower")]
# Between them, these tell outliers from a cluster, and each cluster from the others.
FEW = ["pair_correlation", "accuracy", "coverage", "matching_distance", "nmi:region=lower"]


def whole(measures, reference, candidate, **options):
    """Each measure on all the objects at once, by column."""
    case = Door(reference, **options).admit(candidate)
    found = {k: v for text in measures for k, v in parse_request(text).cells(case, 0).items()}
    return pytest.approx(found, rel=1e-12, abs=1e-9, nan_ok=True)


def cuts(n, rng):
    """The positions in some batches: one object, another, and runs of any length."""
    return np.split(rng.permutation(n), np.unique([1, 2, *rng.integers(3, n, size=2)]))


def in_batches(measures, batches, rng=None, **options):
    """With a generator, the batches go to two accumulators, which are pickled and merged."""
    totals = [se.Accumulator(measures, **options) for _ in range(1 if rng is None else 2)]
    for batch in batches:
        totals[0 if rng is None else rng.integers(2)].update(*batch)
    return reduce(se.Accumulator.merge, pickle.loads(pickle.dumps(totals))).compute()


def one_by_one(measures, reference, candidate, **options):
    batches = [(reference[i : i + 1], candidate[i : i + 1]) for i in range(len(reference))]
    return in_batches(measures, batches, **options)


def renamed_order(partition, rng):
    """The same clusters under the same names, in another order."""
    form = partition.to_credal()
    k = form.n_real_clusters
    order = [*rng.permutation(k), *range(k, form.n_clusters)]
    names = [f"c{form.clusters[j]}" for j in order]
    return se.CredalPartition(
        form.mass, form.focal[:, order], clusters=names, extra_cluster=form.has_extra_cluster
    )


@pytest.mark.filterwarnings("ignore:.*region holds fewer")
@pytest.mark.parametrize("weighing", ["none", "whole", "fractions"])
@pytest.mark.parametrize("kind", KINDS)
def test_no_cut_changes_a_result(kind, weighing, rng):
    n, measures = 30, ANYWHERE + IN_REGIONS
    weights = {
        "none": np.ones(n),
        "whole": rng.integers(4, size=n),
        "fractions": rng.exponential(size=n) * (rng.random(n) < 0.8),
    }[weighing]
    if weighing != "fractions":
        measures = [*measures, "ami", "ami:region=lower"]
    # Each kind is the reference three times, and the candidate three times.
    shift = {"none": 0, "whole": 1, "fractions": 3}[weighing]
    pair = draw((KINDS[KINDS.index(kind) - shift], kind), n, rng, 4)
    batches = [
        (*(renamed_order(side[rows], rng) for side in pair), weights[rows]) for rows in cuts(n, rng)
    ]
    assert in_batches(measures, batches, rng) == whole(measures, *pair, sample_weight=weights)


def test_the_columns_are_those_of_compare(rng):
    measures = [se.nmi, "pair_counts:region=lower", "pair_counts.a:region=hardened", "coverage"]
    pair = draw(("hard", "rough"), 20, rng)
    found = in_batches(measures, [pair])
    row = se.compare(pair[0], {"p": pair[1]}, measures).loc["p"]
    assert list(found) == row.index.tolist()
    assert list(found.values()) == close(row.tolist())
    assert {type(value) for value in found.values()} == {float}


CLASSES = [0, 0, 1, 1, 2, 2]
ROUGH = np.array([[1, 0, 0], [0, 0, 0], [1, 1, 0], [0, 1, 0], [0, 0, 1], [1, 1, 1]])
FUZZY = np.array([[1, 0, 0], [0.5, 0.5, 0], [0, 1, 0], [0.2, 0.7, 0.1], [0, 0, 1], [0.5, 0, 0.5]])
THREE_WAY = np.stack([ROUGH * (ROUGH.sum(1) == 1)[:, None], ROUGH * (ROUGH.sum(1) > 1)[:, None]], 2)
THREE_WAY[1, 0, 1] = 1
LOOKS = {
    "outliers": [-1, 1, -1, 0, 1, 2],
    "signed classes": [-1, -1, 1, 1, -1, 1],
    "-1 beside a word": [-1, 0, -1, "a", 0, "a"],
    "only outliers": [-1] * 6,
    "words": ["noise", "a|b", "a", "b", "noise", "a"],
    "booleans and numbers": [True, False, 1, 0, 1, True],
    "signs": ["-", "+", "-", "-", "+", "+"],
    "floats": np.array([1.0, 1, 0, 2, -1, 2]),
    "series": pd.Series(list("aabcca"), dtype="category"),
    "column": np.array([[3], [3], [1], [1], [3], [7]]),
    "rough": ROUGH,
    "rough list": ROUGH.tolist(),
    "rough mask": ROUGH > 0,
    "rough sparse": sparse.csr_array(ROUGH),
    "rough frame": pd.DataFrame(ROUGH, columns=list("abc")),
    "fuzzy": FUZZY,
    "fuzzy float32": FUZZY.astype(np.float32),
    "fuzzy frame": pd.DataFrame(FUZZY, columns=["a", "b", "c"]),
    "fuzzy numbered frame": pd.DataFrame(FUZZY),
    "fuzzy with noise": pd.DataFrame(FUZZY, columns=["a", "b", "noise"]),
    "masses": pd.DataFrame(FUZZY, columns=["{a}", "{a,b}", "{}"]),
    "three-way": THREE_WAY,
}


@pytest.mark.filterwarnings("ignore:.*region holds fewer")
@pytest.mark.parametrize("look", LOOKS)
def test_a_batch_that_looks_like_something_else(look):
    data = LOOKS[look]
    assert one_by_one(FEW, CLASSES, data) == whole(FEW, CLASSES, data)
    halves = [(data[rows], CLASSES[rows]) for rows in (slice(3, 6), slice(3))]
    assert in_batches(FEW, halves) == whole(FEW, data, CLASSES)


def test_a_fit_keeps_its_own_label_for_outliers():
    labels = np.array([0, 1, 0, 2, 2, 1])
    batches = [(CLASSES[r], {"cluster": labels[r], "minPts": 5}) for r in (slice(3), slice(3, 6))]
    assert in_batches(FEW, batches) == whole(FEW, CLASSES, se.HardPartition(labels, 0))


def test_rows_are_objects_even_if_the_columns_sum_to_1():
    on_its_side = np.array([[0.2, 0.5, 0.9], [0.8, 0.5, 0.1]])
    with pytest.raises(se.InputError, match="row 0"):
        se.Accumulator("nmi").update([0, 1, 1], on_its_side)
    wide = np.eye(30, dtype=int)[:4] + np.eye(30, k=9, dtype=int)[:4]
    expected = whole(["accuracy"], [0, 0, 1, 1], se.RoughPartition(wide))
    assert one_by_one(["accuracy"], [0, 0, 1, 1], wide) == expected


@pytest.mark.parametrize(
    ("labels", "label"),
    [
        ([255, 0, -1, 1, 255, 0], 255),
        ([-1, 1, 2, 1, -1, 2], -1),
        ([-1, 1, 0, 1, -1, 2], 0),
        (np.array([np.nan, 0, -1, 1, np.nan, 0]), np.nan),
        (["?", "a", None, "b", "a", "NA"], np.nan),
        (["none", "mild", None, "none", "mild", "?"], np.nan),
        (["none", 1, None, 0, 1, 0], np.nan),
        (["-", "+", None, "-", "+", "+"], np.nan),
        (["?", "a", "NA", "b", "a", "?"], "?"),
    ],
)
def test_a_batch_that_is_wholly_ignored(labels, label):
    for candidate in FUZZY, [0, -1, 1, 1, 5, -1]:  # where the only 0 may be at an ignored object
        with warnings.catch_warnings(action="ignore"):
            expected = whole(FEW, labels, candidate, ignore_label=label)
            assert one_by_one(FEW, labels, candidate, ignore_label=label) == expected


def test_images_and_empty_batches(rng):
    truth, scores = rng.choice([-1, 0, 1, 2, 255], (3, 4, 5)), rng.dirichlet(np.ones(3), (3, 4, 5))
    truth[0], truth[1, truth[1] == 255], weights = 255, 0, rng.random(truth.shape)
    batches = [([], np.empty((0, 3)), [])]
    for labels, planes, w in zip(truth, scores, weights, strict=True):
        image = se.as_partition(planes, layout="image", cluster_axis=-1)
        batches.append((se.as_partition(labels, layout="image"), image, w))
    flat = truth.ravel(), scores.reshape(-1, 3)
    expected = whole(FEW, *flat, sample_weight=weights.ravel(), ignore_label=255)
    assert in_batches(FEW, batches, ignore_label=255) == expected


@pytest.mark.parametrize("n_empty", [0, 400], ids=["dense", "sparse"])
def test_a_nearly_collapsed_fit_keeps_its_digits(n_empty, rng):
    n, measures = 600, ["pair_correlation"]
    labels, weights = rng.integers(4, size=n), rng.exponential(size=n)
    p, q = ((np.eye(4)[labels] + rng.dirichlet(np.ones(4), n)) / 2 for _ in range(2))
    a, b = (np.pad(1e-4 * u + (1 - 1e-4) / 4, [(0, 0), (0, n_empty)]) for u in (p, q))
    batches = [(a[rows], b[rows], weights[rows]) for rows in cuts(n, rng)]
    assert in_batches(measures, batches, rng) == whole(measures, p, q, sample_weight=weights)


def test_a_fit_that_is_nearly_one_cluster_keeps_its_digits(rng):
    measures, labels = ["soft_nmi", "nmi:average=min", "frobenius_rand"], rng.integers(3, size=60)
    p = np.column_stack([np.ones(60), 1e-18 * (labels == 1), 1e-19 * rng.random(60)])
    batches = [(labels[rows], p[rows]) for rows in cuts(60, rng)]
    assert in_batches(measures, batches, rng) == whole(measures, labels, p)


def test_a_relabelled_copy_is_at_no_distance(rng):
    p = rng.dirichlet(np.ones(4), 200)
    batches = [(p[rows], p[rows][:, ::-1]) for rows in cuts(200, rng)]
    assert in_batches("matching_distance", batches, rng)["matching_distance"] < 1e-15


@pytest.mark.parametrize("sides", [([0] * 9, [1] * 9), (range(9), range(9)), ([0] * 9, range(9))])
def test_constant_sides(sides):
    pair = [list(side) for side in sides]
    assert one_by_one(ANYWHERE + IN_REGIONS, *pair) == whole(ANYWHERE + IN_REGIONS, *pair)


@pytest.mark.parametrize("heavy", [1, 1e9])
def test_very_uneven_weights(heavy, rng):
    pair, weights = draw(("hard", "fuzzy"), 12, rng), rng.random(12) * 1e-12
    weights[:3] = 1e-40, heavy, 1e-200
    measures = [*ANYWHERE, "adjusted_rand_index:region=hardened"]
    batches = [(*(side[[row]] for side in pair), weights[[row]]) for row in range(12)]
    assert in_batches(measures, batches, rng) == whole(measures, *pair, sample_weight=weights)


def test_its_size_does_not_depend_on_n(rng):
    def size(n, n_batches):
        total = se.Accumulator([*ANYWHERE, "ami"])
        for _ in range(n_batches):
            total.update(rng.integers(3, size=n), rng.dirichlet(np.ones(3), n))
        return len(pickle.dumps(total))

    assert size(5000, 6) < 1.02 * size(500, 2) < 20_000


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        (np.eye(2), np.eye(3)[:2], "2 clusters in one batch and 3 in another"),
        (np.eye(2), ["cat", "dog"], "cluster 'cat' in one batch"),
        (np.eye(2), pd.DataFrame(FUZZY[:2], columns=list("abc")), "cluster 'a' in one batch"),
        (FUZZY[:2], ROUGH[2:4], "kind is unclear"),
        (["Oak", "elm"], ["oak", "elm"], "may be one label"),
        (["oak", "elm"], ["?", "?"], "may mark a missing value"),
        ([0, 1], [0, 1, 1], "3"),
    ],
)
def test_batches_that_do_not_match_change_nothing(first, second, cause):
    total, other = se.Accumulator(FEW[:4]), se.Accumulator(FEW[:4])
    total.update([0, 1], first)
    before = pickle.dumps(total)
    with pytest.raises(se.InputError, match=cause):
        total.update([5, 6], second)
    with pytest.raises(se.InputError, match=cause):  # noqa: PT012
        other.update([5, 6], second)
        total.merge(other)
    assert pickle.dumps(total) == before


@pytest.mark.parametrize(
    ("batches", "cause"),
    [
        ([[-1, 1], [2, 1]], "two readings"),
        ([se.as_partition([-1, 0]), se.as_partition([-1, 1])], "in others -1 is a cluster"),
        ([ROUGH[:2], ROUGH[3:5]], "rows of zeros"),
        ([["-", "-"], ["a", "b"]], "may mark a missing value"),
        ([], "fewer than two objects"),
    ],
)
def test_what_only_the_end_can_show(batches, cause):
    with pytest.raises(se.InputError, match=cause):
        in_batches("nmi", [([0, 1], batch) for batch in batches])


def test_refusals():
    for measure in "rand_index", "transport", "soft_nmi:method=sami", "lower_rand", "xie_beni":
        with pytest.raises(se.InputError, match=r"in batches.*accuracy.*lower, also.*rand_index"):
            se.Accumulator(["nmi", measure])
    with pytest.raises(se.InputError, match="average"):
        se.Accumulator("nmi:average=median")
    with pytest.raises(se.InputError, match="ami takes only whole weights"):
        se.Accumulator("ami").update([0, 1], [0, 1], [0.5, 1])
    for other in se.Accumulator("accuracy"), se.Accumulator("nmi", ignore_label=255):
        with pytest.raises(se.InputError, match="the same measures"):
            se.Accumulator("nmi").merge(other)


def test_an_empty_lower_region_is_nan():
    with pytest.warns(se.SoftevalWarning, match="lower region holds fewer"):
        found = one_by_one(["pair_counts:region=lower", "coverage"], [0, 1], [[1, 1], [1, 0]])
    assert np.isnan(list(found.values())).tolist() == [True] * 4 + [False]


def sure_weight(pair, least):
    is_sure = pair.candidate.memberships().max(axis=1) >= least
    return float(is_sure.sum() if pair.weights is None else pair.weights[is_sure].sum())


def test_a_plugin_that_reads_only_sums(scratch_registry, rng):
    record = {"bounds": (0, 1), "greater_is_better": True}

    @se.register_measure("largest_cell", takes_pair=True, **record)
    def largest_cell(pair, *, least=0.6):
        return (pair.table.max() + pair.summed(sure_weight, least)) / (2 * pair.total_weight)

    @se.register_measure("sureness", n_partitions=1, is_mean=True, **record)
    def sureness(partition, sample_weight=None):
        return np.average(partition.memberships().max(axis=1), weights=sample_weight)

    @se.register_measure("by_array", takes_pair=True, **record)
    def by_array(pair):
        return pair.summed(lambda pair: pair.table.toarray()).max()

    total, weights = se.Accumulator([largest_cell, "sureness"]), rng.random(6)
    for rows in slice(1), slice(1, 6):
        total.update(CLASSES[rows], FUZZY[rows], weights[rows])
    cell = ((np.eye(3)[CLASSES].T * weights) @ FUZZY).max() + weights[FUZZY.max(axis=1) > 0.6].sum()
    expected = cell / (2 * weights.sum()), np.average(FUZZY.max(axis=1), weights=weights)
    assert tuple(total.compute().values()) == close(expected)
    with pytest.raises(se.InputError, match=r"ndarray.*largest_cell.*sureness"):
        se.Accumulator("by_array")
