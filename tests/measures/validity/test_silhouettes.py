import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics import silhouette_samples, silhouette_score
from support import close
from unlabelled import DATA, stored

import softeval as se
from softeval.measures.validity.distance_sums import SortedClusters
from softeval.measures.validity.sampling import silhouette_limits


def blobs(n, n_features, rng, spread=3):
    centres = spread * rng.normal(size=(3, n_features))
    X = centres[rng.integers(3, size=n)] + rng.normal(size=(n, n_features))
    nearness = 1 / cdist(X, centres, "sqeuclidean")
    return X, nearness / nearness.sum(axis=1, keepdims=True)


@pytest.mark.parametrize("metric", ["euclidean", "sqeuclidean", "chebyshev"])
@pytest.mark.parametrize("sizes", [[500, 192, 1, 250], [192, 192, 384], [1, 2, 3] * 120])
def test_clusters_that_straddle_tiles(sizes, metric, rng):
    labels = rng.permutation(np.arange(len(sizes)).repeat(sizes))
    # Far clusters with duplicates, whose distances a plain matrix product gets wrong.
    X = rng.normal(size=(len(labels), 2)).round(1) + 1e6 * (labels[:, None] // 2 % 2)
    expected = silhouette_score(cdist(X, X, metric), labels, metric="precomputed")
    assert se.silhouette(X, labels, metric=metric) == close(expected)


def test_a_function_and_precomputed_distances_follow_the_region():
    X, rough = DATA["blobs"], stored("blobs_rough")
    expected = se.silhouette(X, rough, metric="manhattan")
    assert se.silhouette(X, rough, metric=lambda a, b: np.abs(a - b).sum()) == close(expected)
    distances = cdist(X, X, "cityblock")
    assert se.silhouette(distances, rough, metric="precomputed") == close(expected)
    assert se.fuzzy_silhouette(distances, rough, metric="precomputed") == close(expected)
    with pytest.raises(se.InputError, match="takes dissimilarities"):
        se.silhouette(np.exp(-distances), rough, metric="precomputed")


def test_a_tied_object_is_removed_before_any_distance():
    X, u = DATA["tiny"], stored("tiny_tie_zero").memberships()
    leads = np.diff(np.sort(u[1:])[:, -2:]).ravel()
    expected = np.average(silhouette_samples(X[1:], u[1:].argmax(axis=1)), weights=leads)
    assert se.fuzzy_silhouette(X, u) == close(expected)


def test_threads_change_no_digit(rng, monkeypatch):
    X, u = blobs(2500, 4, rng)
    values = set()
    for threads in "13":
        monkeypatch.setenv("SOFTEVAL_NUM_THREADS", threads)
        values.add(se.fuzzy_silhouette(X, u))
    assert len(values) == 1


def test_the_limits_hold_every_silhouette(rng):
    for n_features in (1, 2, 8) * 10:
        X = rng.standard_t(2, size=(40, n_features)).round(rng.integers(2))
        labels = np.sort(rng.integers(rng.integers(2, 15), size=40))
        exact = silhouette_samples(cdist(X, X), labels, metric="precomputed")
        lows, highs = silhouette_limits(SortedClusters(X, labels, "euclidean"))
        assert (lows <= exact).all()
        assert (exact <= highs).all()


@pytest.mark.parametrize(
    ("measure", "error"),
    [
        ("fuzzy_silhouette", 0.005),
        ("silhouette", 0.005),
        ("fuzzy_silhouette:metric=manhattan", 0.1),
    ],
)
def test_an_estimate_holds_the_exact_value(measure, error, rng):
    X, u = blobs(3000, 5, rng)
    noisy = se.FuzzyPartition(0.9 * u, noise=True)
    name, _, metric = measure.partition(":metric=")
    exact = getattr(se, name)(X, noisy, metric=metric or "euclidean")
    for seed in range(3):
        found = se.estimate(None, noisy, measure, error, seed, X=X)
        assert found.value - error <= found.low < exact < found.high <= found.value + error
        assert found.confidence == 0.95


def test_an_estimate_is_exact_where_that_is_as_cheap(rng):
    X, u = blobs(2100, 2, rng)
    for metric, error in (("sqeuclidean", 0.1), ("euclidean", 1e-6)):
        found = se.estimate(None, u, "fuzzy_silhouette", error, X=X, metric=metric)
        assert found.low == found.high == se.fuzzy_silhouette(X, u, metric=metric)
