import numpy as np
import pytest
from scipy.io import savemat
from sklearn.datasets import load_wine

import softeval as se
from softeval.study import load_dataset
from softeval.study.spec.datasets.loading import read_dataset


@pytest.fixture
def table(tmp_path):
    def load(text, **keys):
        (tmp_path / "table.csv").write_text(text)
        return load_dataset(path=tmp_path / "table.csv", **{"label": "class"} | keys)

    return load


def test_scaling_comes_before_pca():
    raw, labels = load_wine(return_X_y=True)
    X, classes = load_dataset("wine", scale="standard", pca=3)
    left, singular, _ = np.linalg.svd((raw - raw.mean(axis=0)) / raw.std(axis=0))
    assert np.abs(X) == pytest.approx(np.abs(left[:, :3] * singular[:3]))
    assert se.rand_index(labels, classes) == 1
    unit, _ = load_dataset("wine", scale="minmax")
    assert unit == pytest.approx((raw - raw.min(axis=0)) / np.ptp(raw, axis=0))


def test_blobs_overlap_and_stray_as_asked():
    params = {"n_objects": 20_000, "n_clusters": 2, "overlap": 0.2, "outliers": 0.1}
    X, classes = load_dataset("blobs", params=params)
    labels = classes.labels
    centres = np.array([X[labels == label].mean(axis=0) for label in (0, 1)])
    distances = np.linalg.norm(X[:, None] - centres, axis=2)
    assert (labels == -1).sum() == 2000
    assert (distances.argmin(axis=1) != labels)[labels >= 0].mean() == pytest.approx(0.2, abs=0.01)
    assert distances[labels == -1].min() > 3.5


def test_the_butterfly_has_a_bridge_and_an_outlier():
    X, classes = load_dataset("butterfly")
    assert sorted(map(tuple, X[:11] * [-1, 1])) == sorted(map(tuple, X[:11]))
    assert list(classes.upper.sum(axis=1)) == [1] * 5 + [2] + [1] * 5 + [0]


def test_neither_the_label_nor_the_ids_become_features(table):
    X, classes = table("id;x;class;y\np;0,5;1;3\nq;1,5;2;4\n")
    assert X.tolist() == [[0.5, 3], [1.5, 4]]
    assert list(classes.ids) == ["p", "q"]
    assert table("a,1,2\nb,3,5\n", label=0, header=False)[0].tolist() == [[1, 2], [3, 5]]


def test_a_header_in_capitals_and_a_column_of_remarks(table):
    X, classes = table("X,Remarks,CLASS\n1.5,checked,a\n2.5,checked,b\n")
    assert (X.tolist(), classes.clusters) == ([[1.5], [2.5]], ("a", "b"))


def test_repairs_happen_only_when_named(table):
    text = "x,colour,class\n1,red,a\n?,red,b\n3,blue,b\n"
    with pytest.raises(se.InputError, match="'colour' are not numbers"):
        table(text)
    with pytest.raises(se.InputError, match=r"missing in the columns 'x' \(rows 1"):
        table(text, drop=["colour"])
    assert table(text, categorical="drop", missing="drop")[0].tolist() == [[1], [3]]
    assert table(text, categorical="onehot", missing="drop")[0].tolist() == [[1, 0, 1], [3, 1, 0]]


@pytest.mark.parametrize(
    ("text", "keys", "message"),
    [
        ("", {}, "empty"),
        ("x,y\n1,2\n3,4\n", {}, "no column 'class'; found 'x', 'y'"),
        ("x,class\n1,a\n2,b\n", {"label": None}, "name the column"),
        ("class\na\nb\n", {}, "no column is left"),
        ("x,x,class\n1,2,a\n3,4,b\n", {}, "several columns"),
        ("x,class\ninf,a\n2,b\n", {}, "infinity"),
        ("x,class\n1,a\n2,\n", {}, "missing"),
        ("x,y,class\n1,,a\n2,,b\n", {}, "'y' are empty"),
        ("x;y;class\n0,5;988;a\n1,5;2.155;b\n", {}, "line 3 has '2.155', which may be thousands"),
        ("x\ty\tclass\n0.5\t988\ta\n1.5\t2,155\tb\n", {}, "may be thousands"),
        ('x,y,class\n0.5,988,a\n1,"2,155",b\n', {"categorical": "numbers"}, "holds '2,155'"),
        ("x;y;class\n1 988;0,5;a\n2 155;1,5;b\n", {}, "'x' are not numbers"),
        ("x,y,class\n0.5,5 kg,a\n1.5,7 kg,b\n", {}, "'y' are not numbers"),
        ("x,class\n1,a\n", {}, "fewer than two"),
        ("x,class\n1,a\n2,b\n", {"pca": 2}, "from 1 to 1"),
    ],
)
def test_bad_tables(table, text, keys, message):
    with pytest.raises(se.InputError, match=message):
        table(text, **keys)


@pytest.mark.parametrize("suffix", [".npz", ".mat"])
def test_features_and_classes_are_variables_of_one_file(tmp_path, suffix):
    path, features = tmp_path / f"data{suffix}", np.array([[0.5, 1], [2, 0], [8, 1.5]])
    variables = {"points": features, "centres": features[:2], "y": np.array([4, 4, 9])}
    np.savez(path, **variables) if suffix == ".npz" else savemat(path, variables)
    with pytest.raises(se.InputError, match="could hold the features; name it with part"):
        load_dataset(path=path, label="y")
    with pytest.raises(se.InputError, match="'y' has 3 labels for 2 rows"):
        load_dataset(path=path, label="y", part="centres")
    X, classes = load_dataset(path=path, label="y", part="points")
    assert X.tolist() == features.tolist()
    assert (classes.clusters, classes.labels.tolist()) == ((4, 9), [0, 0, 1])


@pytest.mark.parametrize("source", ["file", "arrays"])
@pytest.mark.parametrize(
    ("classes", "keys", "clusters"),
    [
        ([0, 1, -1], {}, (0, 1)),
        ([0, 1, -1], {"outlier_label": False}, (-1, 0, 1)),
        ([0, 1, -1], {"outlier_label": None}, (-1, 0, 1)),
        ([1, 1, -1], {}, (-1, 1)),
        ([1, 2, -1], {}, None),
        ([1, 2, -1], {"outlier_label": -1}, (1, 2)),
        (["1", "2", "1 2"], {"kind": "hard"}, ("1", "1 2", "2")),
    ],
)
def test_minus_one_among_the_classes(classes, keys, clusters, source, tmp_path):
    (tmp_path / "t.csv").write_text("x,class\n" + "".join(f"0.5,{c}\n" for c in classes * 2))
    entry = {"path": "t.csv", "label": "class"}
    entry = (entry if source == "file" else {"X": [0.5] * 6, "y": classes * 2}) | keys
    if clusters is None:
        with pytest.raises(se.InputError, match=r"outlier_label=-1.*false in a study"):
            read_dataset(entry, tmp_path)
    else:
        found = read_dataset(entry, tmp_path)
        assert (found.reference.clusters, found.n_clusters) == (clusters, len(clusters))
        assert ("2 outliers" in found.origin) == (-1 in classes and -1 not in clusters)


def test_gaps_in_the_features_and_in_the_classes(table):
    text = "x,class\n0.5,1\n1.5,?\n?,2\n2.5,2\n3.5,1\n"
    with pytest.raises(se.InputError, match=r'line 4: .*missing = "drop\+label"'):
        table(text, missing="label")
    X, classes = table(text, missing="drop")
    assert (X.ravel().tolist(), classes.clusters) == ([0.5, 2.5, 3.5], (1, 2))
    assert table(text, missing="drop+label")[1].clusters == ("1", "2", "?")
    assert table(text, missing="drop+any")[1].upper.tolist() == [[1, 0], [1, 1], [0, 1], [1, 0]]
    assert table(text, missing="drop", outlier_label="?")[1].labels.tolist() == [0, -1, 1, 0]


def test_classes_that_list_several(table):
    text = "x,class\n0.5,a\n1.5,a b\n2.5,b\n"
    with pytest.raises(se.InputError, match='kind="rough"'):
        table(text)
    assert table(text, kind="rough")[1].upper.tolist() == [[1, 0], [1, 1], [0, 1]]
