"""Results in memory, in the shapes that other packages give them. tests/peers has the real ones."""

import sys
from pathlib import Path
from types import SimpleNamespace as Fit

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import softeval as se

U = np.array([[0.25, 0.75], [1, 0], [0.5, 0.5], [0.125, 0.875]])
UPPER = np.array([[1, 0], [1, 0], [1, 1], [0, 1]])
LOWER = UPPER * [[1], [1], [0], [1]]
MASS = np.array([[0.5, 0, 0.5], [1, 0, 0], [0, 1, 0], [0, 0.5, 0.5]])
LABELS = np.array([0, 0, 1, 1])
X = np.arange(12).reshape(4, 3) * 1.7
SETS = [{0}, {0}, {0, 1}, {1}]


class Tensor:
    def __array__(self, dtype=None, copy=None):
        return U


EXPECTED = {
    "hard": np.eye(2)[LABELS],
    "fuzzy": U,
    "noise": np.c_[U / 2, [0.5] * 4],
    "possibilistic": se.PossibilisticPartition(U).memberships(),
    "rough": UPPER / UPPER.sum(axis=1, keepdims=True),
    "credal": MASS,
}
EXPECTED["three_way"] = EXPECTED["rough"]
CASES = {
    "hard": [
        pd.Series(list("aabb"), dtype="category"),
        pd.Categorical(list("aabb"), categories=list("zab")),
        pd.Series(LABELS, dtype="Int64"),
        pd.Series(list("aabb"), dtype="string"),
        dict(zip("wxyz", LABELS, strict=True)),
        [{"w", "x"}, frozenset("yz")],
        Fit(communities=[[1, 2], [3, 4]], overlap=False),
        Fit(labels_=LABELS, cluster_centers_=X[:2]),
        {"cluster": LABELS + 1, "centers": X[:2], "size": [2, 2]},
    ],
    "fuzzy": [
        Tensor(),
        sparse.coo_matrix(U),
        U.astype(np.float32),
        (X[:2], U.T, U.T[::-1], U.T * 3, np.ones(5), 5, 0.8),
        Fit(memberships_=U, labels_=LABELS),
        {"U": U, "F": None, "clus": np.c_[LABELS, U.max(axis=1)], "X": X},
        {"membership": U, "cluster": LABELS},
        {"z": U, "classification": LABELS, "hypvol": np.nan},
        {"centers": X[:2], "U": U.T, "data": X},
        [[(topic, weight) for topic, weight in enumerate(row) if weight] for row in U.tolist()],
        {name: dict(zip("ab", row, strict=True)) for name, row in zip("wxyz", U, strict=True)},
        pd.DataFrame(U).assign(cluster=LABELS, uncertainty=1 - U.max(axis=1)),
        pd.DataFrame(U).assign(length=X[:, 0], k=U.argmax(axis=1) + 1),
        pd.DataFrame(U).rename_axis("id").melt(ignore_index=False).reset_index(),
    ],
    "noise": [
        {"U": U / 2, "delta": 1.2, "clus": np.c_[LABELS, U.max(axis=1)]},
        {"z": EXPECTED["noise"], "hypvol": 80.0},
    ],
    "possibilistic": [Fit(memberships_=U[::-1], typicalities_=U, labels_=LABELS)],
    "rough": [
        Fit(memberships_=U, lower_approx_=LOWER, upper_approx_=UPPER),
        {"upperApprox": UPPER * 1.0, "clusterMeans": X[:2], "nIterations": 3},
        dict(zip("wxyz", SETS, strict=True)),
        pd.Series(SETS),
        iter([{1, 2, 3}, {3, 4}]),
        Fit(communities=[[1, 2, 3], [3, 4]]),
    ],
    "three_way": [np.dstack([LOWER, UPPER - LOWER]), {"core": LOWER, "fringe": UPPER - LOWER}],
    "credal": [
        Fit(mass=MASS, memberships_=U, n_clusters=2),
        {"mass": MASS[:, ::-1], "F": [[0, 0], [0, 1], [1, 0]], "mass.n": U, "y.pl": LABELS},
        {
            name: dict(zip([frozenset("a"), frozenset("b"), frozenset()], row, strict=True))
            for name, row in zip("wxyz", MASS, strict=True)
        },
    ],
}


@pytest.mark.parametrize(("case", "obj"), [(case, obj) for case in CASES for obj in CASES[case]])
def test_a_result_is_taken_as_it_is(case, obj):
    p = se.as_partition(obj)
    assert p.kind == case.replace("noise", "fuzzy")
    assert np.allclose(p.memberships(), EXPECTED[case])


def test_topics_whose_small_weights_are_left_out():
    topics = [[(0, 0.9)], [(0, 0.2), (2, 0.6)]]
    with pytest.raises(se.InputError, match="normalize=True"):
        se.as_partition(topics)
    assert np.allclose(
        se.as_partition(topics, normalize=True).memberships(), [[1, 0], [0.25, 0.75]]
    )


def test_name_and_kind_pick_a_poorer_field():
    fit = Fit(memberships_=U, typicalities_=U / 2, labels_=LABELS)
    assert se.as_partition(fit, kind="fuzzy").memberships().tolist() == U.tolist()
    assert se.as_partition(fit, name="labels_").labels.tolist() == LABELS.tolist()


def test_a_table_with_two_partitions():
    table = pd.DataFrame(np.c_[U, U[::-1]], columns=["fcm1", "fcm2", "gmm1", "gmm2"])
    with pytest.raises(se.InputError, match=r"several partitions.*columns='fcm1\+fcm2'"):
        se.as_partition(table)
    assert se.as_partition(table, columns="gmm*").memberships().tolist() == U[::-1].tolist()


@pytest.mark.parametrize(
    ("data", "options", "kind"),
    [
        ([0, None, 1], {}, "rough"),
        ([[1, 0], [np.nan, 0.5], [0, 1]], {}, "credal"),
        ([[1, 0], [None, 1], [0, 1]], {"kind": "rough"}, "rough"),
        ([[1, 0], [np.nan, 0.5], [0, 1]], {"kind": "possibilistic"}, "possibilistic"),
        ([[1, 0], [np.nan, 0.5], [0, 1]], {"focal": [{0}, {1}]}, "credal"),
        ([[[1, 0], [0, 0]], [[np.nan, 0], [0, 0]], [[0, 0], [1, 0]]], {}, "three_way"),
    ],
)
def test_a_missing_object_may_be_in_any_cluster(data, options, kind):
    p = se.as_partition(data, missing="any", **options)
    assert (p.kind, p.sets().tolist()) == (kind, [[1, 0], [1, 1], [0, 1]])
    assert p.to_credal().is_certain


def test_ppclust_s_typicalities():
    pcm = {"t": U / 2, "cluster": LABELS, "csize": [2, 2]}
    assert (se.as_partition(pcm).degrees == U / 2).all()
    assert (se.as_partition(pcm | {"u": U}).memberships() == U).all()
    for pfcm in (pcm | {"u": U}, {"U": U, "T": U / 2}):
        assert (se.as_partition(pfcm, kind="possibilistic").degrees == U / 2).all()
    assert (se.as_partition({"U": U, "T": X}, kind="possibilistic").degrees == U).all()


def test_mclust_s_prediction_has_noise_in_its_labels_too():
    z = pd.DataFrame(EXPECTED["noise"], columns=["1", "2", "0"])
    labels = se.as_partition({"z": z, "classification": [1, 0, 2, 2]}, name="classification")
    assert labels.to_credal().outlier_mass.tolist() == [0, 1, 0, 0]


@pytest.mark.parametrize("contain", [list, tuple, np.array])
@pytest.mark.parametrize("values", [[0, 1, -1], ["a", "b", "a"], [[0.2, 0.8], [0.5, 0.5]]])
def test_a_plain_array_visits_no_reader_of_other_objects(contain, values):
    inputs, visited, before = Path(se.__file__).parent / "inputs", set(), sys.getprofile()
    sys.setprofile(lambda frame, *_: visited.add(Path(frame.f_code.co_filename)))
    try:
        se.as_partition(contain(values))
    finally:
        sys.setprofile(before)
    assert 0 < len([path for path in visited if inputs in path.parents]) <= 4


@pytest.mark.parametrize("found", [[], [set()]])
def test_a_detector_may_find_no_community(found):
    nothing = se.as_partition(found, ids=list("abcd"))
    assert (nothing.ids, nothing.labels.tolist()) == (tuple("abcd"), [-1] * 4)
    assert se.omega_index([{"a", "b"}, {"c", "d"}], nothing) == pytest.approx(0)
