"""Functions as algorithms, arrays as data sets, local measures, and an estimator's own labels."""

import importlib
import threading
from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score, rand_score, silhouette_score
from study_support import assert_same, probe, small, write_study

import softeval as se
from softeval import study
from softeval.cluster import RoughKMeans
from softeval.study.spec.code.dependencies import digest_of_uses

pytestmark = pytest.mark.usefixtures("without_page")

X = np.array([[0.0], [1], [2], [3], [7], [8], [9], [10]])
Y = np.repeat(["a", "b"], 4)
ARRAYS = {"name": "line", "X": X, "y": Y}

NOTEBOOK = """
import functools, numpy
CUT = 5
WEIGHTS = numpy.ones(1)
@functools.cache
def shift(): return 0
def beyond(X, margin=0, *, scale=1): return X @ WEIGHTS * scale > CUT + margin + shift()
def cut(X): return [int(label) for label in beyond(X)]
class Cut:
    sign = 1
    def fit_predict(self, X): return cut(self.sign * X)
"""


def defined(source, name):
    """As in a script or a notebook."""
    names = {"__name__": "__main__"}
    exec(source, names)
    return names[name]


def cut_at(X, at=5):
    return (X[:, 0] > at).astype(int)


def on_arrays(estimator, dataset=ARRAYS, measures=("rough_rand",), **entry):
    algorithm = {"name": "mine", "estimator": estimator, **entry}
    return small(algorithm, datasets=[dataset], measures=list(measures))


def test_a_function_gets_the_number_of_clusters_the_seed_and_its_parameters(tmp_path):
    def draw(X, n_clusters, random_state, shift):
        return (np.random.default_rng(random_state).integers(9, size=len(X)) + shift) % n_clusters

    scores = study.run(on_arrays(draw, params={"shift": 1}) | {"seeds": 2}, tmp_path)
    states = pd.read_csv(tmp_path / "fits.csv")["random_state"]
    expected = [rand_score(Y, draw(X, 2, state, 1)) for state in states]
    assert list(scores["value"]) == pytest.approx(expected)


def test_changed_arrays_and_code_are_never_served_stale(tmp_path):
    moved, relabelled = X + 3, np.roll(Y, 1)
    for estimator, dataset, labels, n_fitted in [
        (defined(NOTEBOOK, "cut"), ARRAYS, cut_at(X), 1),
        (defined(f"# a comment\n{NOTEBOOK}", "cut"), ARRAYS, cut_at(X), 0),
        (defined(NOTEBOOK, "cut"), ARRAYS | {"y": relabelled}, cut_at(X), 0),
        (defined(NOTEBOOK, "cut"), ARRAYS | {"X": moved}, cut_at(moved), 1),
        (defined(NOTEBOOK.replace("CUT = 5", "CUT = 1"), "cut"), ARRAYS, cut_at(X, 1), 1),
        (partial(cut_at, at=2), ARRAYS, cut_at(X, 2), 1),
        (partial(cut_at, at=8), ARRAYS, cut_at(X, 8), 1),
    ]:
        scores = study.run(on_arrays(estimator, dataset), tmp_path)
        assert scores["value"].item() == pytest.approx(rand_score(dataset["y"], labels))
        assert scores.attrs["fitted"] == n_fitted


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("CUT = 5", "CUT = 6"),
        ("ones(1)", "zeros(1)"),
        ("return 0", "return 1"),
        ("margin=0", "margin=1"),
        ("scale=1", "scale=2"),
        ("int(label)", "str(label)"),
        ("sign = 1", "sign = -1"),
    ],
)
def test_whatever_a_class_reaches_counts_as_its_code(old, new):
    before = digest_of_uses(defined(NOTEBOOK, "Cut"))
    assert digest_of_uses(defined(NOTEBOOK + "unused = 1", "Cut")) == before
    assert digest_of_uses(defined(NOTEBOOK.replace(old, new), "Cut")) != before


def test_a_closure_counts_as_code():
    def cutting(at):
        return lambda X: cut_at(X, at)

    assert digest_of_uses(cutting(1)) == digest_of_uses(cutting(1)) != digest_of_uses(cutting(2))


def test_code_that_no_worker_can_load_runs_here_but_not_under_a_time_limit(tmp_path):
    lock = threading.Lock()

    def locked(X):
        with lock:
            return cut_at(X)

    assert study.run(on_arrays(locked), tmp_path / "free")["value"].item() == 1
    with pytest.warns(se.SoftevalWarning, match="time_limit needs a worker"):
        study.run(on_arrays(locked) | {"time_limit": 9}, tmp_path / "limited")


@pytest.mark.usefixtures("with_page")
def test_labels_follow_the_index_of_a_frame(tmp_path):
    frame = pd.DataFrame(X, list("stuvwxyz"))
    shuffled = pd.Series(Y, frame.index).iloc[[4, 0, 5, 1, 6, 2, 7, 3]]
    keys = on_arrays(cut_at, {"X": frame, "y": shuffled}, ["rough_rand", "silhouette"])
    expected = [1, silhouette_score(X, Y)]
    assert list(study.run(keys, tmp_path)["value"]) == pytest.approx(expected)


@pytest.mark.usefixtures("with_page")
def test_a_data_set_without_labels_gets_the_measures_that_need_none(tmp_path):
    pd.DataFrame({"id": list("stuvwxyz"), "x": X[:, 0]}).to_csv(tmp_path / "d.csv", index=False)
    se.write(se.HardPartition([1, 1, 1, 1, 1, 0, 0, 0], ids=list("zyxwvuts")), tmp_path / "p-d.csv")
    for name in ("line", "bare"):
        se.write(se.HardPartition(cut_at(X, 2)), tmp_path / f"p-{name}.csv")
    keys = on_arrays(partial(cut_at, at=2), measures=["rough_rand", "silhouette"])
    keys["algorithms"].append({"name": "saved", "partitions": tmp_path / "p-{dataset}.csv"})
    keys["datasets"] += [{"name": "bare", "X": X}, {"path": tmp_path / "d.csv"}]
    scores = study.run(keys, tmp_path / "out")
    assert set(scores.query("measure == 'rough_rand'")["dataset"]) == {"line"}
    found = scores.query("measure == 'silhouette'")["value"]
    assert list(found) == pytest.approx([silhouette_score(X, cut_at(X, 2))] * 6)
    assert study.load_dataset(path=tmp_path / "d.csv")[1] is None


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (on_arrays(cut_at, {"X": X}), "has no labels, which 'rough_rand' needs"),
        (on_arrays(RoughKMeans, {"X": X}, ["silhouette"]), "no classes to count for n_clusters"),
        (on_arrays(cut_at, {"X": X, "y": Y[1:]}), "X has 8 rows"),
        (on_arrays(cut_at, {"X": [[1], [None]], "y": [0, 1]}), "has a gap"),
        (on_arrays(cut_at, {"name": "iris", "y": Y}), "y does not apply"),
        (on_arrays(cut_at, params={"ta": 1}), "cut_at has no parameter 'ta'"),
        (on_arrays(RoughKMeans()), "must be text or a class or a function"),
    ],
)
def test_mistakes(keys, message, tmp_path):
    with pytest.raises(se.InputError, match=message):
        study.run(keys, tmp_path)


@pytest.mark.usefixtures("scratch_registry")
def test_imports_register_measures_here_and_in_the_workers_and_follow_an_edit(tmp_path):
    source = (
        "import softeval as se\n"
        "@se.register_measure('local', bounds=(0, 99), greater_is_better=True)\n"
        "def local(reference, candidate):\n"
        "    return reference.n_objects + {}\n"
    )
    keys = small(probe("p"), measures=["local"], imports=["local_measures"])
    file = write_study(keys, tmp_path)
    for extra, jobs in ((1, 2), (2, 1)):
        (tmp_path / "local_measures.py").write_text(source.format(extra))
        assert study.run(file, tmp_path / "out", jobs=jobs)["value"].item() == 30 + extra


@pytest.mark.usefixtures("scratch_registry")
def test_an_edit_in_a_package_is_followed_and_keeps_its_measures(tmp_path, monkeypatch):
    (package := tmp_path / "lab").mkdir()
    (package / "__init__.py").touch()
    (package / "scores.py").write_text(
        "import softeval as se\n"
        "@se.register_measure('lab_rand', bounds=(0, 1), greater_is_better=True)\n"
        "def lab_rand(reference, candidate): return se.rand_index(reference, candidate)\n"
    )
    source = "def cut(X): return (X[:, 0] > {}).astype(int)\n"
    (package / "models.py").write_text(source.format(5))
    monkeypatch.syspath_prepend(tmp_path)
    importlib.import_module("lab.scores")
    keys = on_arrays(importlib.import_module("lab.models").cut, measures=["lab_rand"])
    for at, n_fitted in ((5, 1), (1, 1), (1, 0)):
        (package / "models.py").write_text(source.format(at))
        scores = study.run(keys, tmp_path / "out")
        assert scores["value"].item() == pytest.approx(rand_score(Y, cut_at(X, at)))
        assert scores.attrs["fitted"] == n_fitted


def test_own_labels_are_stored_with_the_fit_and_hardening_keeps_ties_apart(tmp_path):
    wine = {"name": "wine", "scale": "standard"}
    keys = partial(on_arrays, RoughKMeans, wine, ["adjusted_rand_index"])
    hardened = study.run(keys(harden=True), tmp_path)["value"].item()
    scores = study.run(keys(harden="labels"), tmp_path)
    features, classes = study.load_dataset(**wine)
    state = pd.read_csv(tmp_path / "fits.csv")["random_state"].item()
    model = RoughKMeans(random_state=state).fit(features)
    sets = model.partition_.upper @ [1, 2, 4]
    for value, labels in (hardened, sets), (scores["value"].item(), model.labels_):
        assert value == pytest.approx(adjusted_rand_score(classes.labels, labels))
    assert scores.attrs["fitted"] == 0
    assert_same(scores, study.run(keys(harden="labels"), tmp_path / "fresh"))


@pytest.mark.usefixtures("with_page")
def test_own_labels_come_from_predict_or_are_missed(tmp_path):
    mixture = {"estimator": "sklearn.mixture.GaussianMixture", "harden": "labels"}
    keys = small(mixture, probe("none") | {"harden": "labels"}, datasets=[ARRAYS])
    with pytest.warns(se.SoftevalWarning, match="found no labels_"):
        assert list(study.run(keys, tmp_path)["value"][:2]) == [1, 1]
