"""Indices of pipelines in a study."""

from unittest.mock import ANY

import pytest
from sklearn.cluster import KMeans
from sklearn.datasets import load_wine
from sklearn.metrics import calinski_harabasz_score
from sklearn.preprocessing import scale
from study_support import small

import softeval as se
from softeval import study

pytestmark = pytest.mark.usefixtures("without_figures")

INDEX = "calinski_harabasz"
PIPELINE = {"name": "piped", "estimator": "sklearn.pipeline.Pipeline"}
K_MEANS = {"estimator": "sklearn.cluster.KMeans"}
SCALED = [["scale", {"estimator": "sklearn.preprocessing.StandardScaler"}], ["km", K_MEANS]]


def on_wine(*algorithms, measures):
    return small(*algorithms, datasets=[{"name": "wine"}], measures=measures)


def test_an_index_reads_what_the_clusterer_saw_even_if_it_is_added_later(tmp_path):
    X, piped = load_wine().data, PIPELINE | {"params": {"steps": SCALED}}
    study.run(on_wine(piped, K_MEANS, measures=["coverage"]), tmp_path)
    with pytest.warns(se.SoftevalWarning, match="cannot rank these algorithms"):
        scores = study.run(on_wine(piped, K_MEANS, measures=[INDEX]), tmp_path)
    right = [
        calinski_harabasz_score(data, KMeans(3, random_state=0).fit_predict(data))
        for data in (scale(X), X)
    ]
    assert scores["value"].tolist() == pytest.approx(right)
    assert scores.attrs == {"fitted": 1, "reused": 1, "verdict": ANY}
    assert not (tmp_path / "tables" / "summary.ranks.csv").exists()


def test_an_index_cannot_choose_among_earlier_steps(tmp_path):
    grid = PIPELINE | {"grid": {"steps": [SCALED, SCALED[1:]]}, "select": INDEX}
    with pytest.raises(se.InputError, match="cannot compare the settings of 'piped'"):
        study.run(on_wine(grid, measures=["coverage"]), tmp_path)
