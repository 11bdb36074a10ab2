import numpy as np
import pytest
from sklearn import cluster, datasets, mixture, model_selection, pipeline, preprocessing
from sklearn.base import BaseEstimator

import softeval as se

X, SPECIES = datasets.load_iris(return_X_y=True)


class Threshold(BaseEstimator):
    def __init__(self, cut=0.0):
        self.cut = cut

    def fit(self, X, y=None):
        self.partition_ = self.predict_partition(X)
        self.labels_ = np.zeros(len(X), dtype=int)
        return self

    def predict_partition(self, X):
        return se.RoughPartition(np.column_stack([X[:, 0] < self.cut + 1, X[:, 0] > self.cut]))

    def score(self, X, y=None):
        return -abs(self.cut)


def scaled(model):
    return pipeline.make_pipeline(preprocessing.StandardScaler(), "passthrough", model)


def test_a_model_with_a_partition_of_ours_inside_a_pipeline_inside_a_search():
    grid = {"threshold__cut": [5.0, 0.0]}
    search = model_selection.GridSearchCV(scaled(Threshold()), grid, cv=2).fit(X)
    assert se.as_partition(search) is search.best_estimator_[-1].partition_
    z = (X[::2, 0] - X[:, 0].mean()) / X[:, 0].std()
    assert (se.as_partition(search, X=X[::2]).upper == np.column_stack([z < 1, z > 0])).all()


def test_clusterers_give_their_labels_or_predict():
    model = scaled(cluster.KMeans(3, n_init=1, random_state=0)).fit(X)
    assert (se.as_partition(model).labels == model[-1].labels_).all()
    assert (se.as_partition(model, X=X[::-2]).labels == model.predict(X[::-2])).all()


def test_noise_is_no_cluster():
    model = cluster.DBSCAN(eps=0.4).fit(X)
    for p in (se.as_partition(model), se.as_partition(model, X=X)):
        assert (p.labels == model.labels_).all()
        assert p.n_clusters == model.labels_.max() + 1
        assert p.to_credal().outlier_mass.sum() == (model.labels_ == -1).sum() > 0
    with pytest.raises(se.InputError, match="cannot assign new objects"):
        se.as_partition(model, X=X[:9])


def test_a_mixture_needs_its_data():
    single = X.astype(np.float32)
    model = mixture.GaussianMixture(3, random_state=0).fit(single)
    p = se.as_partition(model, X=single)
    assert p.kind == "fuzzy"
    assert p.memberships() == pytest.approx(model.predict_proba(single), abs=1e-5)
    with pytest.raises(se.InputError, match="X=X"):
        se.as_partition(model)


@pytest.mark.parametrize(
    ("obj", "options", "message"),
    [
        (cluster.KMeans(), {}, "fit it first"),
        (scaled(cluster.KMeans()), {}, "fit it first"),
        (cluster.KMeans(), {"X": X}, "not fitted"),
        (cluster.KMeans, {}, "is a class"),
        (SPECIES, {"X": X}, "X= is for a fitted model"),
    ],
)
def test_models_without_a_result(obj, options, message):
    with pytest.raises(se.InputError, match=message):
        se.as_partition(obj, **options)
