"""A data set's sample_weight, ignore_label and align."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from study_support import Page, probe, small
from support import close

import softeval as se
from softeval import study
from softeval.study.spec.datasets.loading import read_dataset
from softeval.study.spec.plan import make_plan

pytestmark = pytest.mark.usefixtures("without_figures")

N = 24
RNG = np.random.default_rng(1)
CLASSES, WEIGHTS = np.arange(N) % 3, RNG.integers(4, size=N)
X = (2 * np.eye(3)[CLASSES] + RNG.normal(size=(N, 3))).round(3)
IS_VOID = np.arange(N) % 4 == 0
IDS = [f"x{i}" for i in range(N)]
FRAME = pd.DataFrame(X, IDS, list("abc")).rename_axis("id")
COPIES = np.repeat(np.arange(N), WEIGHTS * ~IS_VOID)


@pytest.fixture(autouse=True)
def in_a_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("cell", "label"), [(255, 255), (-1, -1), ("", np.nan), ("NA", "NA"), ("?", "?"), ("x", "x")]
)
def test_weights_are_no_feature_and_an_ignored_label_is_no_class(cell, label):
    FRAME.assign(W=WEIGHTS, y=np.where(IS_VOID, str(cell), CLASSES.astype(str))).to_csv("d.csv")
    keys = {"path": "d.csv", "label": "y", "sample_weight": "w", "ignore_label": label}
    dataset = read_dataset(keys, Path())
    assert (dataset.features.tolist(), dataset.n_clusters) == (X.tolist(), 3)
    assert dataset.counted().places.tolist() == np.unique(COPIES).tolist()


def test_weights_follow_the_rows_that_are_kept():
    FRAME.assign(a=np.where(IS_VOID, np.nan, X[:, 0])).to_csv("d.csv")
    by_id = pd.Series(WEIGHTS, FRAME.index, name="area")[::-1]
    by_id.to_frame().assign(other=1).to_csv("by_id.csv")
    np.save("w.npy", WEIGHTS)
    for weights in "w.npy", {"path": "by_id.csv", "name": "area"}, by_id, list(WEIGHTS):
        keys = {"path": "d.csv", "missing": "drop", "sample_weight": weights}
        assert read_dataset(keys, Path()).weights.tolist() == WEIGHTS[~IS_VOID].tolist()


def test_weights_follow_x_into_the_order_of_y():
    keys = {"X": FRAME.assign(w=WEIGHTS), "y": pd.Series(CLASSES, IDS)[::-1]}
    dataset = read_dataset(keys | {"sample_weight": "w"}, Path())
    assert dataset.features.tolist() == X[::-1].tolist()
    assert dataset.weights.tolist() == WEIGHTS[::-1].tolist()
    with pytest.raises(se.InputError, match="could follow either"):
        read_dataset(keys | {"sample_weight": WEIGHTS}, Path())
    dataset = read_dataset(keys | {"sample_weight": WEIGHTS, "align": "position"}, Path())
    assert dataset.weights.tolist() == WEIGHTS.tolist()


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"sample_weight": "wt"}, "no file .*wt, and no such column among 'a'"),
        ({"sample_weight": "a"}, "the column 'a': sample_weight: row"),
        ({"sample_weight": [1, 2]}, "has 2 numbers and the data set has 24"),
        ({"ignore_label": 0}, "ignore_label does not apply to a data set without labels"),
        ({"sample_weight": WEIGHTS / 7}, "ami takes only whole weights"),
    ],
)
def test_bad_keys(keys, message):
    labels = {} if "ignore_label" in keys else {"y": CLASSES}
    keys = small(probe("p"), measures=["ami"], datasets=[{"X": FRAME} | labels | keys])
    with pytest.raises(se.InputError, match=message):
        make_plan(keys, Path())


def test_the_default_measures_all_take_the_weights():
    for weights, has_transport in (WEIGHTS, True), (WEIGHTS / 7, False):
        datasets = [{"X": X, "y": CLASSES, "sample_weight": weights}]
        plan = make_plan(small(probe("p"), measures=None, datasets=datasets), Path())
        assert ("transport" in plan.requests) == has_transport


def test_other_weights_are_scored_anew_on_the_same_fits():
    labelled = {"X": X, "y": np.where(IS_VOID, 9, CLASSES), "n_clusters": 3}
    algorithm, measures = probe("p") | {"harden": True}, ["rand_index", "calinski_harabasz"]
    for n_fitted, keys, rows in [
        (1, {}, np.arange(N)),
        (0, {"ignore_label": 9}, np.flatnonzero(~IS_VOID)),
        (0, {"ignore_label": 9, "sample_weight": WEIGHTS}, COPIES),
    ]:
        scores = study.run(small(algorithm, measures=measures, datasets=[labelled | keys]), "out")
        fit = se.read(Path("out", pd.read_csv("out/fits.csv")["file"][0]))
        labels = fit.memberships().argmax(axis=1)[rows]
        expected = [
            metrics.rand_score(labelled["y"][rows], labels),
            metrics.calinski_harabasz_score(X[rows], labels),
        ]
        assert (scores.attrs["fitted"], scores["value"].tolist()) == (n_fitted, close(expected))
    said = f"the scores are weighted by an array and leave out {N - len(set(COPIES))} of 24 objects"
    assert said in Page(study.report("out")).text


def test_gains_are_those_of_repeated_objects():
    fits = {
        "fuzzy": pd.DataFrame(np.exp(X) / np.exp(X).sum(axis=1, keepdims=True)),
        "rough": pd.DataFrame((X > 1).astype(int)),
    }
    fits["rough"].iloc[1::3, :] = [1, 0, 0]  # its cores merge two classes
    for name, fit in fits.items():
        # The ids of the saved fits are not those of the data set, so its align must hold.
        se.write(se.as_partition(fit, ids=[f"o{i}" for i in range(N)]), f"{name}-weighted.json")
        se.write(se.as_partition(fit.to_numpy()[COPIES]), f"{name}-repeated.json")
    ways = {"sample_weight": WEIGHTS, "ignore_label": 9, "align": "position"}
    datasets = [
        {"name": "weighted", "X": FRAME, "y": np.where(IS_VOID, 9, CLASSES), **ways},
        {"name": "repeated", "X": X[COPIES], "y": CLASSES[COPIES]},
    ]
    saved = [{"name": name, "partitions": f"{name}-{{dataset}}.json"} for name in fits]
    keys = small(*saved, measures=["nmi:region=lower"], datasets=datasets, baseline="fuzzy")
    scores = study.run(keys, "out").set_index(["dataset", "algorithm", "measure"])["value"]
    assert abs(scores["weighted", "rough", "nmi:region=lower.gain"]) > 0.001
    pd.testing.assert_series_equal(scores["weighted"], scores["repeated"])


def test_random_labels_shuffle_the_classes_of_the_objects_that_count():
    datasets = [{"X": X, "y": np.where(IS_VOID, 9, CLASSES), "ignore_label": 9}]
    (run,) = make_plan(small(probe("p"), datasets=datasets), Path()).random_runs
    sizes = run.work.partition[~IS_VOID].memberships().sum(axis=0)
    assert sizes.tolist() == np.bincount(CLASSES[~IS_VOID]).tolist()
