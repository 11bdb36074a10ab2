"""The clusterers as scikit-learn estimators, and as input to the measures."""

import inspect
import pickle

import numpy as np
import pandas as pd
import pytest
from cluster_support import (
    BLOBS,
    CLASSES,
    DEFAULTS,
    MODELS,
    configured,
    each,
    fit_noting,
    fitted,
    table,
)
from scipy.spatial.distance import cdist
from sklearn.cluster import DBSCAN, AgglomerativeClustering
from sklearn.datasets import load_iris
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from sklearn.utils.estimator_checks import parametrize_with_checks

import softeval as se
from softeval import cluster

KINDS = {
    "fuzzy": "FuzzyCMeans NoiseClustering PossibilisticFuzzyCMeans",
    "possibilistic": "PossibilisticCMeans",
    "rough": "RoughKMeans PiRoughKMeans RoughGaussianKMeans DecisionTheoreticRoughCMeans",
    "three_way": "ThreeWayCMeans ThreeWayKMedoids ShadowedCMeans CE3 ThreeWayDBSCAN "
    "ThreeWayDensityPeaks",
    "credal": "EvidentialCMeans EVCLUS EKNNClus",
}
PRECOMPUTED = [
    cluster.ThreeWayKMedoids(metric="precomputed"),
    cluster.EKNNClus(metric="precomputed"),
    cluster.EVCLUS(metric="precomputed", max_iter=5),
]
CHECKED = [
    *(model for model in MODELS if getattr(model, "n_partners", None) is None),
    cluster.EVCLUS(n_partners=10, max_iter=5),
    cluster.CE3(3, clusterer=AgglomerativeClustering()),
    *PRECOMPUTED,
]


def expected_failures(model):
    if getattr(model, "metric", None) == "precomputed":
        return {"check_clustering": "it gives features even to an estimator that takes distances"}
    return {}


# Taken apart below, as scikit-learn 1.7 hands pytest a generator, which pytest deprecates.
CHECKS = parametrize_with_checks(CHECKED, expected_failed_checks=expected_failures)


# The checks fit noise and tiny samples, on which the clusterers rightly warn.
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(("estimator", "check"), list(CHECKS.args[1]), **CHECKS.kwargs)
def test_estimator_check(estimator, check):
    check(estimator)


@each(DEFAULTS)
def test_defaults_find_plain_clusters_without_a_warning(model):
    model = configured(model).fit(BLOBS)
    name = type(model).__name__
    assert name in KINDS[model.partition_.kind].split()
    assert model.partition_.n_clusters == 3
    assert adjusted_rand_score(CLASSES, model.labels_) == 1
    if name in ("EVCLUS", "EKNNClus", "ThreeWayDBSCAN", "ThreeWayDensityPeaks"):
        assert not hasattr(model, "cluster_centers_")
    else:
        means = [BLOBS[model.labels_ == j].mean(axis=0) for j in range(3)]
        assert model.cluster_centers_ == pytest.approx(np.array(means), abs=0.4)


def test_only_methods_that_can_place_new_objects_predict():
    for method in ("predict", "predict_partition"):
        unable = {repr(model).split("(")[0] for model in MODELS if not hasattr(model, method)}
        assert unable == {"EVCLUS", "ThreeWayDBSCAN", "ThreeWayDensityPeaks", "CE3"}
        assert hasattr(cluster.CE3(), method)


@each(having="predict")
def test_training_objects_are_placed_as_they_were_fitted(model):
    X = load_iris().data[::2]
    model = fitted(model, X)
    for rows in (slice(None), slice(30, 50), slice(1)):
        placed = model.predict_partition(X[rows])
        expected = table(model.partition_)[rows, : model.partition_.n_clusters]
        assert placed.kind == model.partition_.kind
        assert table(placed)[:, : placed.n_clusters] == pytest.approx(expected, abs=1e-12)
        assert np.array_equal(model.predict(X[rows]), model.labels_[rows])


@each()
def test_pipeline(model):
    X = BLOBS * [1000, 0.001]
    pipeline = make_pipeline(StandardScaler(), configured(model))
    alone = configured(model).fit(scale(X))
    assert np.array_equal(pipeline.fit_predict(X), alone.labels_)
    assert table(se.as_partition(pipeline)) == pytest.approx(table(alone.partition_), abs=1e-5)
    if hasattr(model, "predict"):
        assert np.array_equal(pipeline.predict(X[:7]), alone.labels_[:7])
        assert se.as_partition(pipeline, X=X[:7]).n_objects == 7


@each(DEFAULTS)
def test_a_fitted_estimator_stands_for_its_partition(model):
    model = fitted(model, BLOBS[:24], n_neighbors=4)
    assert se.as_partition(model) is model.partition_
    for measure in (se.rand_index, se.soft_nmi, se.credal_rand):
        assert measure(CLASSES[:24], model) == measure(CLASSES[:24], model.partition_)
    assert se.rand_index(pickle.loads(pickle.dumps(model)), model) == pytest.approx(1)


@pytest.mark.parametrize("name", se.list_measures())
def test_every_measure_takes_a_fitted_estimator(name):
    X = [[0], [1], [5], [9], [10]]
    model, measure = cluster.RoughKMeans(2, init=[[0], [10]]).fit(X), getattr(se, name)
    truth = [[0, 0, 0, 1, 1]] if "reference" in inspect.signature(measure).parameters else []
    first = [X] if se.measure_info(name).needs_data else truth
    assert measure(*first, model) == measure(*first, model.partition_)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
# One cluster scores -inf, of which scikit-learn warns twice.
@pytest.mark.filterwarnings("ignore:.* cannot win", "ignore:One or more", "ignore:invalid value")
@each([model for model in DEFAULTS if hasattr(model, "n_clusters")])
def test_grid_search_finds_the_number_of_clusters(model):
    everything = np.arange(len(BLOBS))
    folds = KFold(3, shuffle=True, random_state=0)
    search = GridSearchCV(
        configured(model, n_neighbors=5),
        {"n_clusters": [1, 3]},
        scoring=se.make_scorer("adjusted_rand_index"),
        cv=folds if hasattr(model, "predict") else [(everything, everything)],
        error_score="raise",
    ).fit(BLOBS, CLASSES)
    assert search.best_params_ == {"n_clusters": 3}
    assert se.as_partition(search) is search.best_estimator_.partition_


def test_grid_search_scores_the_soft_partition_of_held_out_objects():
    X, y = load_iris(return_X_y=True)
    train, test = np.arange(0, 150, 2), np.arange(1, 150, 2)
    pipeline = make_pipeline(StandardScaler(), cluster.FuzzyCMeans(random_state=0))
    search = GridSearchCV(
        pipeline,
        {"fuzzycmeans__m": [1.5, 3]},
        scoring=se.make_scorer("rand_index"),
        cv=[(train, test)],
    ).fit(X, y)
    scaled = StandardScaler().fit(X[train]).transform(X)
    for m, score in zip([1.5, 3], search.cv_results_["mean_test_score"], strict=True):
        model = cluster.FuzzyCMeans(m=m, random_state=0).fit(scaled[train])
        assert score == pytest.approx(se.rand_index(y[test], model.predict_partition(scaled[test])))


@each(DEFAULTS)
def test_the_index_of_a_table_names_the_objects(model):
    frame = pd.DataFrame(BLOBS, index=[f"o{i}" for i in range(60)], columns=["x", "y"])
    model = fitted(model, frame)
    assert list(model.partition_.ids) == list(frame.index)
    backwards = pd.Series(CLASSES, frame.index)[::-1]
    assert se.rand_index(backwards, model) == pytest.approx(se.rand_index(CLASSES, model))
    if hasattr(model, "predict"):
        assert list(model.predict_partition(frame[5:7]).ids) == ["o5", "o6"]


@each(PRECOMPUTED)
def test_precomputed_distances_give_what_the_features_give(model, rng):
    X, new = rng.normal(size=(40, 3)), rng.normal(size=(9, 3))
    start = {"init": [0, 1, 2]} if isinstance(model, cluster.ThreeWayKMedoids) else {}
    given = fitted(model, cdist(X, X), **start)
    computed = fitted(model, X, metric="euclidean", **start)
    assert table(given.partition_) == pytest.approx(table(computed.partition_), abs=1e-6)
    if hasattr(model, "predict"):
        expected = table(computed.predict_partition(new))
        assert table(given.predict_partition(cdist(new, X))) == pytest.approx(expected)


@pytest.mark.parametrize(
    "clusterer", [AgglomerativeClustering(), GaussianMixture(), DBSCAN(1.5), cluster.FuzzyCMeans(2)]
)
def test_ce3_takes_any_clusterer_and_leaves_it_unfitted(clusterer):
    model = cluster.CE3(3, clusterer=clusterer, random_state=0).fit(BLOBS)
    assert adjusted_rand_score(CLASSES, model.labels_) == 1
    assert hasattr(model, "predict") == hasattr(clusterer, "predict")
    assert not hasattr(clusterer, "n_features_in_")


@each([model for model in MODELS if getattr(model, "init", None) == "k-means++"])
def test_given_centres_fix_the_order_of_the_clusters(model):
    start = np.array([[3.0, 5], [0, 0], [6, 0]])
    model = fitted(model, BLOBS, init=start)
    assert np.array_equal(model.labels_, (CLASSES + 1) % 3)
    assert start.tolist() == [[3, 5], [0, 0], [6, 0]]


@each([cluster.FuzzyCMeans(), cluster.RoughKMeans(), cluster.ThreeWayKMedoids()])
def test_the_best_of_several_starts_is_kept(model, rng):
    X, source = rng.uniform(size=(80, 2)), np.random.RandomState(0)
    settings = {"n_clusters": 12, "init": "random"}
    single = configured(model, **settings).set_params(random_state=source)
    objectives = []
    for _ in range(5):
        fit_noting(single, X)
        objectives.append(single.objective_)
    assert min(objectives) < 0.99 * max(objectives)
    assert fitted(model, X, n_init=5, **settings).objective_ == min(objectives)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@each([cluster.ThreeWayDBSCAN(), DBSCAN(1.5)])
def test_a_fold_is_never_scored_by_the_partition_of_another(model):
    train, test = np.arange(30), np.arange(30, 60)
    search = GridSearchCV(model, {}, scoring=se.make_scorer(), cv=[(train, test)])
    expected = se.rand_index(CLASSES[test], configured(model).fit(BLOBS[test]))
    assert search.fit(BLOBS, CLASSES).best_score_ == pytest.approx(expected)
