"""Weights and ignored objects in what is built on the measures."""

import itertools

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn import metrics
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.model_selection import GridSearchCV
from support import close

import softeval as se
from softeval.inputs import alignment, conversion

N = 40
RNG = np.random.default_rng(3)
CLASSES = np.arange(N) % 3
X = 2 * np.eye(3)[CLASSES] + RNG.normal(size=(N, 3))
FUZZY = np.exp(X) / np.exp(X).sum(axis=1, keepdims=True)
CANDIDATES = {
    "fuzzy": FUZZY,
    "rough": (X.max(axis=1, keepdims=True) - 2 <= X).astype(int),
    "hard": np.where(np.arange(N) % 7 == 0, -1, X.argmax(axis=1)),
}
WHOLE, SHARES = RNG.integers(4, size=N), RNG.random(N)
COPIES = np.repeat(np.arange(N), WHOLE)
IS_VOID = np.arange(N) % 4 == 0
IDS = [f"x{i}" for i in range(N)]
MEASURES = ["pair_correlation", "rand_index", "accuracy:region=lower", "xie_beni"]


def at(rows):
    return {name: candidate[rows] for name, candidate in CANDIDATES.items()}


def test_a_table_with_whole_weights_is_that_of_repeated_objects():
    found = se.compare(CLASSES, CANDIDATES, MEASURES, X=X, sample_weight=WHOLE)
    expected = se.compare(CLASSES[COPIES], at(COPIES), MEASURES, X=X[COPIES])
    pd.testing.assert_frame_equal(found, expected)
    assert found.attrs.pop("left_out") == dict.fromkeys(CANDIDATES, (WHOLE == 0).sum())
    assert found.attrs.pop("total_weight") == dict.fromkeys(CANDIDATES, len(COPIES))
    assert found.attrs.pop("coverage") == close(expected.attrs.pop("coverage"))
    assert found.attrs == expected.attrs
    assert {"unsound", "outliers"} <= found.attrs.keys()


@pytest.mark.parametrize("label", [255, -1, np.nan])
def test_a_table_without_the_ignored_objects(label):
    reference = np.where(IS_VOID, label, CLASSES)
    found = se.compare(reference, CANDIDATES, MEASURES, X=X, ignore_label=label)
    expected = se.compare(CLASSES[~IS_VOID], at(~IS_VOID), MEASURES, X=X[~IS_VOID])
    pd.testing.assert_frame_equal(found, expected)
    assert found.attrs == expected.attrs | {"left_out": dict.fromkeys(CANDIDATES, 10)}


def test_weights_follow_the_reference_or_the_data():
    turned = {"c": pd.DataFrame(FUZZY, IDS)[::-1]}
    expected = se.compare(CLASSES[COPIES], {"c": FUZZY[COPIES]}, MEASURES, X=X[COPIES])
    data = pd.DataFrame(X, IDS)
    for weights in WHOLE, pd.Series(WHOLE, IDS).sample(N, random_state=0):
        found = se.compare(pd.Series(CLASSES, IDS), turned, MEASURES, X=data, sample_weight=weights)
        pd.testing.assert_frame_equal(found, expected)
        found = se.validate(data, turned, "xie_beni", sample_weight=weights)
        pd.testing.assert_frame_equal(found, expected[["xie_beni"]])


def test_weights_without_ids_cannot_follow_two_orders():
    one = pd.DataFrame(FUZZY, IDS)
    with pytest.raises(se.InputError, match=r"^sample_weight has no ids"):
        se.difference(None, one, one[::-1], "partition_coefficient", sample_weight=WHOLE)


def test_compare_converts_and_aligns_each_input_once(monkeypatch):
    calls = {"_take_choices": 0, "_matched": 0}

    def count(module, name):
        function = getattr(module, name)

        def counted(*arguments):
            calls[name] += 1
            return function(*arguments)

        monkeypatch.setattr(module, name, counted)

    # Every conversion begins with the first, and every alignment with the second.
    count(conversion, "_take_choices")
    count(alignment, "_matched")
    measures = [*MEASURES, "lower_rand", "soft_nmi", "soft_purity", "jaccard_index", "coverage"]
    options = {"X": X, "chance": 2, "sample_weight": WHOLE, "ignore_label": -1}
    se.compare(np.where(IS_VOID, -1, CLASSES), CANDIDATES, measures, **options)
    assert calls == {"_take_choices": 1 + len(CANDIDATES), "_matched": len(CANDIDATES)}


def test_a_default_measure_that_refuses_the_weights_leaves_the_table_standing():
    rough = {"rough": CANDIDATES["rough"]}
    table = se.compare(CLASSES, rough, sample_weight=SHARES)
    assert "transport.d1" not in table
    assert "only whole weights" in table.attrs["unscored"]["rough"]["transport"]
    with pytest.raises(se.InputError, match="transport takes only whole weights"):
        se.compare(CLASSES, rough, "transport", sample_weight=SHARES)
    table = se.compare(CLASSES, rough, sample_weight=WHOLE * 10**6)
    assert "over the limit" in table.attrs["unscored"]["rough"]["transport"]


def test_a_collapse_is_judged_on_the_objects_that_count():
    flat_but_for_void = np.where(IS_VOID[:, None], FUZZY, 1 / 3)
    candidates = {"c": flat_but_for_void}
    assert "unsound" not in se.compare(CLASSES, candidates, "rand_index").attrs
    with pytest.warns(se.SoftevalWarning, match="'c' looks like a collapsed fit"):
        table = se.compare(CLASSES, candidates, "rand_index", sample_weight=~IS_VOID)
    assert "same membership" in table.attrs["unsound"]["c"]["rand_index"]


@pytest.mark.parametrize(("heavy", "reason"), [(3, None), (2.9, "only 49.1% of the objects")])
@pytest.mark.parametrize("scale", [1, 1e-3])
def test_a_core_must_hold_half_of_the_weight(heavy, reason, scale):
    core = np.where(IS_VOID[:, None], np.eye(3)[CLASSES], 1)
    weights = scale * np.where(IS_VOID, heavy, 1)
    table = se.compare(CLASSES, {"c": core}, "xie_beni:region=lower", X=X, sample_weight=weights)
    assert table.attrs["coverage"]["c"] == close(heavy / (heavy + 3))
    unsound = table.attrs.get("unsound")
    assert unsound is None if reason is None else reason in unsound["c"]["xie_beni:region=lower"]


def test_a_candidate_cannot_win_by_calling_most_objects_noise():
    candidates = {"most": np.where(IS_VOID, CLASSES, -1), "few": np.where(IS_VOID, -1, CLASSES)}
    table = se.validate(X, candidates, "calinski_harabasz", ignore_label=-1)
    scores = [metrics.calinski_harabasz_score(X[r], CLASSES[r]) for r in (IS_VOID, ~IS_VOID)]
    assert table["calinski_harabasz"].tolist() == close(scores)
    reason = "its own ignored label leaves only 25% of the objects"
    assert table.attrs["unsound"] == {"most": {"calinski_harabasz": reason}}
    # The label may be absent, and -1 then marks outliers as usual.
    assert se.validate(X, candidates, "coverage", ignore_label=9).attrs["outliers"]["few"] == 10


def test_an_error_names_the_input_at_fault():
    with pytest.raises(se.InputError, match=r"^sample_weight: row 0 is -1"):
        se.compare(CLASSES, CANDIDATES, sample_weight=-np.ones(N))


def test_weights_stay_with_the_reference_in_a_shuffle():
    reference, weights = np.array([0, 0, 1, 1, 9]), np.array([3, 1, 2, 1, 5])
    candidate = np.array([0, 0, 1, 2, 0])
    copies = np.repeat(np.arange(4), weights[:4])
    orders = [np.array(order)[copies] for order in itertools.permutations(candidate[:4])]
    scores = np.array([metrics.rand_score(reference[copies], order) for order in orders])
    found = se.chance(reference, candidate, sample_weight=weights, ignore_label=9)
    assert (found.observed, found.expected) == close((scores[0], scores.mean()))
    assert found.pvalue == close(np.mean(scores >= scores[0] - 1e-12))


def test_a_measure_of_one_partition_is_shuffled_against_the_weights():
    one_in_a_core = [[1, 0], [1, 1], [1, 1], [1, 1]]
    found = se.chance(None, one_in_a_core, "coverage", sample_weight=[7, 1, 1, 1])
    assert (found.observed, found.expected, found.pvalue) == close((0.7, 0.25, 0.25))
    with pytest.raises(se.InputError, match="a shuffle needs two"):
        se.chance(None, one_in_a_core, "coverage", sample_weight=[7, 0, 0, 0])


def test_estimate_and_difference_heed_the_weights():
    one, other = X.argmax(axis=1), X[:, :2].argmax(axis=1)
    scores = [metrics.rand_score(CLASSES[COPIES], labels[COPIES]) for labels in (one, other)]
    assert se.estimate(CLASSES, one, sample_weight=WHOLE).value == close(scores[0])
    options = {"rng": 0, "n_resamples": 10}
    found = se.difference(CLASSES, one, other, sample_weight=WHOLE, **options)
    assert found.value == close(scores[0] - scores[1])
    voided = np.where(IS_VOID, np.nan, CLASSES)
    removed = se.difference(*(labels[~IS_VOID] for labels in (CLASSES, one, other)), **options)
    assert se.difference(voided, one, other, ignore_label=np.nan, **options) == removed


def test_two_candidates_without_a_reference_meet_their_own_weights():
    sharper = FUZZY**2 / (FUZZY**2).sum(axis=1, keepdims=True)
    options = {"measure": "partition_coefficient", "rng": 0, "n_resamples": 10}
    expected = se.difference(None, sharper, FUZZY, sample_weight=WHOLE, **options)
    gaps = (sharper**2 - FUZZY**2).sum(axis=1)
    assert expected.value == close(np.average(gaps, weights=WHOLE))
    named = pd.DataFrame(sharper, IDS), pd.DataFrame(FUZZY, IDS)[::-1]
    found = se.difference(None, *named, sample_weight=pd.Series(WHOLE, IDS), **options)
    assert (found.low, found.high) == close((expected.low, expected.high))
    with pytest.raises(se.InputError, match="other objects for each candidate"):
        se.difference(None, CLASSES, CLASSES, "coverage", ignore_label=0)


def test_a_few_heavy_objects_give_the_trivial_interval():
    weights = np.where(np.arange(N) < 2, 1000, 1)
    with pytest.warns(se.SoftevalWarning, match="worth 2.1 objects, so the interval is trivial"):
        found = se.difference(CLASSES, CLASSES, FUZZY, sample_weight=weights, n_resamples=10)
    assert (found.low, found.high) == (-1, 1)


@pytest.mark.parametrize("n", [N, 150])
def test_a_tradeoff_with_whole_weights_is_that_of_repeated_objects(n, rng):
    classes, weights = np.arange(n) % 3, rng.integers(4, size=n)
    fuzzy, copies = rng.dirichlet([1, 1, 1], n), np.repeat(np.arange(n), weights)
    found = se.tradeoff(classes, fuzzy, sample_weight=weights)
    pd.testing.assert_frame_equal(found, se.tradeoff(classes[copies], fuzzy[copies]))


@pytest.mark.parametrize("measure", ["rand_index", "pair_correlation"])
def test_explain_with_whole_weights_is_that_of_repeated_objects(measure):
    found = se.explain(CLASSES, FUZZY, measure=measure, sample_weight=WHOLE)
    expected = se.explain(CLASSES[COPIES], FUZZY[COPIES], measure=measure)
    assert found.objects.index.tolist() == np.flatnonzero(WHOLE).tolist()
    assert found.objects.pop("weight").tolist() == WHOLE[WHOLE > 0].tolist()
    assert found.objects.loc[COPIES].to_numpy() == close(expected.objects.to_numpy())
    pd.testing.assert_frame_equal(found.clusters, expected.clusters)
    pd.testing.assert_frame_equal(found.contingency, expected.contingency)
    assert found.calibration.error == close(expected.calibration.error)


@pytest.mark.parametrize("measure", ["rand_index", "pair_correlation"])
def test_the_weighted_mean_disagreement_is_1_less_the_measure(measure):
    reference = pd.Series(np.where(IS_VOID, 255, CLASSES), IDS)
    ways = {"sample_weight": 3 * SHARES, "ignore_label": 255}
    found = se.explain(reference, FUZZY, measure=measure, **ways)
    assert found.objects.index.tolist() == np.array(IDS)[~IS_VOID].tolist()
    assert found.contingency.index.tolist() == [0, 1, 2]
    mean = np.average(found.objects["disagreement"], weights=found.objects["weight"])
    assert 1 - mean == close(getattr(se, measure)(reference, FUZZY, **ways))


@pytest.mark.parametrize("scale", [1, 0.01])
@pytest.mark.parametrize("kind", CANDIDATES)
def test_calibration_with_weights_is_that_of_repeated_objects(kind, scale):
    found = se.calibration(CLASSES, CANDIDATES[kind], sample_weight=scale * WHOLE)
    expected = se.calibration(CLASSES[COPIES], CANDIDATES[kind][COPIES])
    pd.testing.assert_frame_equal(found.reliability, expected.reliability)
    pd.testing.assert_frame_equal(found.sets, expected.sets)


MODEL = KMeans(3, n_init=1, random_state=0)
FOLD = [(np.arange(N // 2), np.arange(N // 2, N))]


def held_out_rand(weights, fit_weights=None):
    ((train, test),) = FOLD
    model = clone(MODEL).fit(X[train], sample_weight=fit_weights)
    copies = np.repeat(test, weights[test])
    return metrics.rand_score(CLASSES[copies], model.predict(X[copies]))


def test_a_scorer_gets_its_weights_by_routing():
    reference, scorer = np.where(IS_VOID, -1, CLASSES), se.make_scorer(ignore_label=-1)
    with pytest.raises(se.InputError, match="enable_metadata_routing"):
        scorer.set_score_request(sample_weight=True)
    with sklearn.config_context(enable_metadata_routing=True):
        model = clone(MODEL).set_fit_request(sample_weight=False)
        search = GridSearchCV(model, {"n_clusters": [3]}, scoring=scorer, cv=FOLD)
        with pytest.raises(ValueError, match="not explicitly set as requested"):
            search.fit(X, reference, sample_weight=WHOLE)
        scorer.set_score_request(sample_weight=True)
        found = clone(search).fit(X, reference, sample_weight=WHOLE).best_score_
    assert found == close(held_out_rand(WHOLE * ~IS_VOID))


@pytest.mark.parametrize("scoring", [se.make_scorer(), {"score": se.make_scorer()}])
def test_a_search_passes_its_weights_without_routing(scoring):
    search = GridSearchCV(MODEL, {"n_clusters": [3]}, scoring=scoring, cv=FOLD, refit=False)
    found = search.fit(X, CLASSES, sample_weight=WHOLE).cv_results_["mean_test_score"]
    assert found == close([held_out_rand(WHOLE, WHOLE[: N // 2])])


def test_the_ignored_label_of_a_scorer_is_that_of_y():
    model, scorer = clone(MODEL).fit(X), se.make_scorer("calinski_harabasz", ignore_label=0)
    rows = CLASSES > 0
    expected = metrics.calinski_harabasz_score(X[rows], model.labels_[rows])
    assert scorer(model, X, CLASSES) == close(expected)
    with pytest.raises(se.InputError, match=r"call fit\(X, y\)"):
        scorer(model, X)
    with pytest.raises(se.InputError, match="not to make_scorer"):
        se.make_scorer(sample_weight=WHOLE)


def test_select_fits_all_objects_and_weighs_the_scores():
    grid, ways = {"n_clusters": [2, 3]}, {"sample_weight": WHOLE, "ignore_label": 2}
    found = se.select(MODEL, X, grid, "rand_index", CLASSES, **ways)
    copies = COPIES[CLASSES[COPIES] < 2]
    fits = [clone(MODEL).set_params(n_clusters=k).fit_predict(X) for k in (2, 3)]
    expected = [metrics.rand_score(CLASSES[copies], labels[copies]) for labels in fits]
    assert found.table["rand_index"].tolist() == close(expected)
    with pytest.raises(se.InputError, match="stability compares fits of all objects"):
        se.select(MODEL, X, grid, "stability", sample_weight=WHOLE)
    with pytest.raises(se.InputError, match="give reference="):
        se.select(MODEL, X, grid, ignore_label=2)
