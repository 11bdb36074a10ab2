"""Which objects count, and how much. Expected values come from plain arrays, repeated or cut."""

import math

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from support import close

import softeval as se
from softeval.results import parts_of, value_of

TRUTH = np.array([0, 0, 0, 1, 1, 2, 2, 2])
FOUND = np.array([0, 0, 1, 1, 1, 2, 0, 2])
WEIGHTS = np.array([1, 3, 2, 0, 1, 4, 2, 1])
POINTS = np.array([0.0, 1, 3, 4, 6, 9, 2, 11])[:, None]
NAMES = list("abcdefgh")
ORDER = [3, 0, 7, 5, 1, 2, 6, 4]
WEIGHTED = metrics.rand_score(TRUTH.repeat(WEIGHTS), FOUND.repeat(WEIGHTS))


def named(values, order=slice(None)):
    return pd.Series(values, index=NAMES).iloc[order]


@pytest.mark.parametrize(
    "inputs",
    [
        (TRUTH, FOUND, WEIGHTS),
        (TRUTH, FOUND, WEIGHTS.tolist()),
        (TRUTH, FOUND, WEIGHTS[:, None]),
        (TRUTH, FOUND, pd.Series(WEIGHTS, dtype="Int64")),
        (TRUTH, FOUND, named(WEIGHTS)),
        (named(TRUTH), named(FOUND, ORDER), WEIGHTS),
        (named(TRUTH, ORDER), named(FOUND), WEIGHTS[ORDER]),
        (named(TRUTH), FOUND, named(WEIGHTS, ORDER)),
        (TRUTH, named(FOUND), named(WEIGHTS, ORDER)),
        (named(TRUTH), named(FOUND), named(WEIGHTS, ORDER).to_dict()),
    ],
)
def test_weights_follow_the_reference_or_their_ids(inputs):
    reference, candidate, weights = inputs
    assert se.rand_index(reference, candidate, sample_weight=weights) == close(WEIGHTED)


@pytest.mark.parametrize("weights", [WEIGHTS, named(WEIGHTS, ORDER)])
def test_weights_follow_the_common_objects(weights):
    kept = ORDER[:6]
    expected = metrics.rand_score(*(x[kept].repeat(WEIGHTS[kept]) for x in (TRUTH, FOUND)))
    with pytest.warns(se.SoftevalWarning, match="kept the 6 common"):
        found = se.rand_index(
            named(TRUTH), named(FOUND, kept), align="common", sample_weight=weights
        )
    assert found == close(expected)


def test_by_position_all_ids_are_ignored():
    other = pd.Series(FOUND, index=NAMES[::-1])
    weights = pd.Series(WEIGHTS, index=ORDER)
    found = se.rand_index(named(TRUTH), other, align="position", sample_weight=weights)
    assert found == close(WEIGHTED)


def test_without_a_reference_weights_follow_the_data():
    expected = metrics.silhouette_score(POINTS.repeat(WEIGHTS, axis=0), FOUND.repeat(WEIGHTS))
    X = pd.DataFrame(POINTS, index=NAMES)
    for weights in WEIGHTS, named(WEIGHTS, ORDER[::-1]):
        assert se.silhouette(X, named(FOUND, ORDER), sample_weight=weights) == close(expected)
    assert se.silhouette(X, FOUND, sample_weight=named(WEIGHTS, ORDER)) == close(expected)


def test_weights_follow_a_region():
    upper = np.eye(3)[FOUND]
    upper[[1, 6], 2] = 1
    core = np.array([0, 2, 3, 4, 5, 7])
    expected = metrics.rand_score(*(x[core].repeat(WEIGHTS[core]) for x in (TRUTH, FOUND)))
    assert se.rand_index(TRUTH, upper, region="lower", sample_weight=WEIGHTS) == close(expected)


def test_an_image_takes_weights_and_a_mask_in_its_shape():
    truth, found = (se.as_partition(x.reshape(2, 4), layout="image") for x in (TRUTH, FOUND))
    assert se.rand_index(truth, found, sample_weight=WEIGHTS.reshape(2, 4)) == close(WEIGHTED)
    mask = WEIGHTS > 1
    expected = metrics.rand_score(TRUTH[mask], FOUND[mask])
    assert se.rand_index(truth, found, sample_weight=mask.reshape(2, 4)) == close(expected)
    with pytest.raises(se.InputError, match=r"shape \(4, 2\).*in its shape \(2, 4\)"):
        se.rand_index(truth, found, sample_weight=WEIGHTS.reshape(4, 2))


def test_the_copies_of_one_object_make_pairs():
    assert tuple(se.pair_counts([0, 1], [0, 1], sample_weight=[4, 0])) == (6, 0, 0, 0)
    rough = [[1, 0], [1, 1], [1, 1]]
    assert se.accuracy([0, 0, 1], rough, region="lower", sample_weight=[2, 1, 1]) == 1


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ([1, 2], "2 numbers and the reference has 8"),
        ([1, 1, -1, 1, 1, 1, 1, 1], "row 2 is -1"),
        ([1, math.nan, 1, 1, 1, 1, 1, 1], "row 1 is missing"),
        ([1, None, 1, 1, 1, 1, 1, 1], "row 1 is missing"),
        ([math.inf] * 8, "row 0 is inf"),
        (["1"] * 8, "row 0 is '1'"),
        ("balanced", "must have a number for each object"),
        (np.ones((2, 4)), r"shape \(2, 4\)"),
        ([1e-200] * 8, "rescale the weights"),
        ([1e-30] + [1e-300] * 7, "one object has nearly all the weight"),
        ([0] * 8, "no object is left"),
        ([1] + [0] * 7, "only 1 object is left"),
        (pd.Series(WEIGHTS, index=ORDER), "row numbers out of order"),
        (pd.Series(WEIGHTS, index=["a"] * 8), "'a' 8 times"),
    ],
)
def test_bad_weights_name_the_cause(weights, message):
    with pytest.raises(se.InputError, match=message):
        se.accuracy(TRUTH, FOUND, sample_weight=weights)


def test_weights_whose_order_is_in_doubt_are_refused():
    shuffled = pd.Series(TRUTH, index=ORDER)
    with pytest.raises(se.InputError, match="index of sample_weight counts its rows"):
        se.accuracy(shuffled, shuffled, sample_weight=pd.Series(WEIGHTS))
    with pytest.raises(se.InputError, match="1 only in the partitions"):
        se.accuracy(named(TRUTH), FOUND, sample_weight=named(WEIGHTS, ORDER[1:]))
    communities = [{"a", "b"}, {"c"}]
    with pytest.raises(se.InputError, match="in no order"):
        se.accuracy(communities, communities, sample_weight=[1, 2, 3])


@pytest.mark.usefixtures("scratch_registry")
def test_a_plugin_gets_copies_or_the_weights_that_it_asks_for():
    claims = {"bounds": (0, math.inf), "greater_is_better": None}

    @se.register_measure("copies", **claims)
    def copies(reference, candidate):
        return candidate.n_objects

    @se.register_measure("by_keyword", **claims)
    def by_keyword(reference, candidate, *, sample_weight=None):
        return sample_weight.min()

    @se.register_measure("on_pair", takes_pair=True, **claims)
    def on_pair(pair):
        return pair.n_pairs

    assert copies(TRUTH, FOUND, sample_weight=WEIGHTS) == 14
    assert by_keyword(TRUTH, FOUND, sample_weight=WEIGHTS / 4) == 0.25
    assert on_pair([0, 0, 1], [0, 1, 1], sample_weight=[0.5, 0.5, 3]) == 0.25 + 1.5 + 1.5 + 3
    with pytest.raises(se.InputError, match=r"copies takes only whole weights.* 0\.25"):
        copies(TRUTH, FOUND, sample_weight=WEIGHTS / 4)
    with pytest.raises(se.TooLargeError, match="14,000,000 objects, over the limit"):
        copies(TRUTH, FOUND, sample_weight=WEIGHTS * 10**6)


@pytest.mark.parametrize(
    ("mark", "label"),
    [
        (255, 255),
        (255, "255"),
        (-1, -1),
        (math.nan, math.nan),
        (None, pd.NA),
        ("?", "?"),
        ("?", math.nan),
        ("void", "void"),
    ],
)
@pytest.mark.parametrize("first", [0, 1])
def test_an_ignored_label_equals_removal(mark, label, first):
    kept = WEIGHTS > 1
    marked = [int(t) + first if keep else mark for t, keep in zip(TRUTH, kept, strict=True)]
    expected = metrics.normalized_mutual_info_score(TRUTH[kept], FOUND[kept])
    assert se.nmi(marked, FOUND, ignore_label=label) == close(expected)
    expected = metrics.rand_score(*(x[kept].repeat(WEIGHTS[kept]) for x in (TRUTH, FOUND)))
    assert se.rand_index(marked, FOUND, ignore_label=label, sample_weight=WEIGHTS) == close(
        expected
    )


def test_gaps_beside_one_class_are_ignored():
    assert se.accuracy([1, math.nan, 1, math.nan], [0, 1, 0, 2], ignore_label=math.nan) == 1


def test_outliers_stay_outliers_beside_an_ignored_label():
    found, expected = [0, 0, 1, 1, 1, 1], se.pair_correlation([0, 0, 1, -1, -1], [0, 0, 1, 1, 1])
    for label in 255, math.nan:
        marked = [0, 0, 1, -1, -1, label]
        assert se.pair_correlation(marked, found, ignore_label=label) == close(expected)


def test_the_outliers_of_a_partition_answer_to_minus_one():
    reference = se.HardPartition([0, 0, 1, 255], outlier_label=255)
    assert se.accuracy(reference, [0, 0, 1, 1], ignore_label=-1) == 1
    with pytest.raises(se.InputError, match="use ignore_label=-1"):
        se.accuracy(reference, [0, 0, 1, 1], ignore_label=255)


def test_without_a_reference_the_label_is_the_partitions():
    noisy = np.where(WEIGHTS == 1, -1, FOUND)
    expected = metrics.calinski_harabasz_score(POINTS[noisy >= 0], noisy[noisy >= 0])
    assert se.calinski_harabasz(POINTS, noisy, ignore_label=-1) == close(expected)


def test_an_absent_label_leaves_out_nothing():
    assert se.rand_index(TRUTH, FOUND, ignore_label=255) == close(metrics.rand_score(TRUTH, FOUND))


@pytest.mark.parametrize(
    ("reference", "label", "message"),
    [
        (["a", "b", "Void"], "void", "but one is 'Void'"),
        ([[0.5, 0.5], [1, 0], [0, 1]], 1, "needs labels, and the reference is a fuzzy"),
        ([0, 1, 2], [1, 2], "must be a single label"),
        ([0, 1, math.nan], None, "ignore_label=nan"),
        (["a", "b", "?"], None, r"ignore_label='\?'"),
    ],
)
def test_a_label_that_cannot_be_ignored_names_the_cause(reference, label, message):
    with pytest.raises(se.InputError, match=message):
        se.accuracy(reference, [0, 1, 1], ignore_label=label)


def test_one_measure_of_a_table_cannot_score_other_objects():
    with pytest.raises(se.InputError, match="for all measures alike"):
        se.compare(TRUTH, {"found": FOUND}, "nmi:ignore_label=2")


@pytest.mark.filterwarnings("ignore::softeval.SoftevalWarning")
@pytest.mark.parametrize("name", se.list_measures())
def test_clusters_that_lose_all_their_objects_are_as_if_they_had_never_been(name):
    info = se.measure_info(name)
    truth, found = np.array([1, 0, 0, 1, 2, 2, 2, 9]), np.array([0, 1, 1, 1, 2, 2, 3, 4])
    inputs = (POINTS if info.needs_data else truth, found)[-info.n_inputs :]
    expected = parts_of(info.function(*(x[1:-1] for x in inputs)))
    label = inputs[0 if info.n_partitions == 2 else -1][-1]
    result = info.function(*inputs, sample_weight=np.arange(8) > 0, ignore_label=label)
    for part, value in parts_of(result).items():
        assert value_of(value) == pytest.approx(value_of(expected[part]), nan_ok=True)
