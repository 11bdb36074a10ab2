"""Which columns of a data set are features, in a study and on the command line."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import silhouette_score
from support import ROOT, close

import softeval as se
from softeval import study
from softeval.cli import main
from softeval.study import load_dataset

FAULTS = ROOT / "tests" / "data" / "faults"
TRUTH = json.loads((FAULTS / "truth.json").read_text())
X, Y = np.array(TRUTH["X"]), np.array(TRUTH["y"])
TABLE = pd.DataFrame(X, columns=list("abcd"))
NAMES = [f"p{row}" for row in range(len(X))]
DISTANCES = pd.DataFrame(squareform(pdist(X)), NAMES, NAMES)
RIGHT = silhouette_score(X, Y)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("labels.npy", Y)


@pytest.fixture
def validate(capsys):
    """The silhouette that the command prints, or else its error."""

    def run(data, labels="labels.npy", measure="silhouette"):
        status = main(["validate", str(data), str(labels), "-m", measure, "--format", "json"])
        out, err = capsys.readouterr()
        assert bool(status) == bool(err)
        return err or json.loads(out)[str(labels)][measure]

    return run


def assert_pebbles(found, features=X):
    assert found[0] == close(features)
    assert se.rand_index(Y, found[1]) == 1


@pytest.mark.parametrize(
    ("name", "keys"),
    [
        ("blanks.arff", {}),
        ("stream.arff", {}),
        ("notes.arff", {}),
        ("serials.arff", {"ids": "IDCode"}),
        ("serials.arff", {"drop": "IDCode"}),
        ("measured_twice.data", {"label": "class"}),
        ("by_column.mat", {"label": "classes"}),
    ],
)
def test_files_as_users_have_them(name, keys, validate):
    assert_pebbles(load_dataset(path=FAULTS / name, **keys))
    options = ",".join(f"{key}={value}" for key, value in keys.items())
    np.save("labels.npy", Y)
    assert validate(f"{FAULTS / name}:{options}") == close(RIGHT)


def test_serial_numbers_are_no_feature():
    with pytest.raises(se.InputError, match="set ids = 'IDCode' or drop = 'IDCode'"):
        load_dataset(path=FAULTS / "serials.arff")
    for keys in {"features": "all"}, {"ids": False}:
        assert load_dataset(path=FAULTS / "serials.arff", **keys)[0].shape == (30, 5)


def test_repeated_ids_match_no_ids(validate):
    path = FAULTS / "measured_twice.data"
    with pytest.raises(se.InputError, match=r"repeat, as 816021 does.*drop"):
        load_dataset(path=path, label="class", ids="id")
    se.write(se.HardPartition(Y, ids=NAMES), "named.csv")
    assert "--align position" in validate(f"{path}:label=class", "named.csv")


def test_nominal_numbers_are_quantities_or_names():
    path, graded = FAULTS / "grades.arff", np.array(TRUTH["graded"])
    with pytest.raises(se.InputError, match=r'declared nominal.*"numbers".*"onehot"'):
        load_dataset(path=path)
    assert_pebbles(load_dataset(path=path, categorical="numbers"), graded)
    one_hot = np.column_stack([X, graded[:, 4:] == np.unique(graded[:, 4])])
    assert_pebbles(load_dataset(path=path, categorical="onehot"), one_hot)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (TABLE.assign(cluster=Y % 2), "'cluster' is named like classes.*set drop ="),
        (TABLE.assign(code=Y), "'code' holds the labels"),
        (TABLE.reset_index(names="pebble"), "'pebble' counts the rows"),
    ],
)
@pytest.mark.parametrize("source", ["file", "arrays"])
def test_a_stray_column_is_refused_until_it_is_settled(table, message, source):
    table.assign(kind=Y).to_csv("data.csv", index=False)
    entry = {"path": "data.csv", "label": "kind"} if source == "file" else {"X": table, "y": Y}
    with pytest.raises(se.InputError, match=message if source == "file" else 'features="all"'):
        load_dataset(**entry)
    assert_pebbles(load_dataset(**entry, features="all"), table.to_numpy())
    if source == "file":
        assert_pebbles(load_dataset(**entry, features=list("abcd")))


def test_columns_without_a_header_go_by_position(validate):
    np.savetxt("glass.data", np.column_stack([np.arange(1, 31), X, Y]), "%g", ",")
    assert "set ids = 0 or drop = 0" in validate("glass.data:label=-1")
    assert "column 5 holds the labels" in validate("glass.data:ids=0")
    for options in "ids=0,label=-1", "drop=0+5", "features=1+2+3+4":
        assert validate(f"glass.data:{options}") == close(RIGHT)


def test_a_listed_feature_is_never_the_ids():
    TABLE.assign(no=np.arange(30) * 7).to_csv("data.csv", index=False)
    found, _ = load_dataset(path="data.csv", features=["no", "a"])
    assert found == close(np.column_stack([np.arange(30) * 7, X[:, 0]]))


def test_objects_in_columns(validate):
    savemat("data.mat", {"measures": X.T})
    assert "transpose=true" in validate("data.mat")
    assert validate("data.mat:transpose=true") == close(RIGHT)
    TABLE.set_axis(NAMES).assign(kind=np.array(list("uvw"))[Y]).T.to_csv("data.csv")
    found = load_dataset(path="data.csv", label="kind", transpose=True)
    assert_pebbles(found)
    assert list(found[1].ids) == NAMES


def test_advice_names_the_keys_of_a_data_set(validate):
    with pd.ExcelWriter("data.xlsx") as book:
        for sheet in "old", "new":
            TABLE.assign(kind=Y).to_excel(book, sheet_name=sheet, index=False)
    assert validate("data.xlsx").strip().endswith("pick one with part=SHEET")
    assert validate("data.xlsx:part=new,label=kind") == close(RIGHT)
    with open("short.csv", "w") as file:
        file.write(TABLE.to_csv(index=False) + "1,2\n")
    assert "line 32 has 2 values" in (advice := validate("short.csv"))
    assert "layout" not in advice


def test_the_labels_of_anndata_are_no_feature(validate):
    import h5py

    path = FAULTS / "noise_and_leiden.h5ad"
    with h5py.File(path) as file:
        components, leiden = file["obsm/X_pca"][()].astype(float), file["obs/leiden"][()]
    assert validate(f"{path}:X_pca", path) == close(silhouette_score(components, leiden))
    features, classes = load_dataset(path=path, part="X_pca")
    assert (features.tolist(), se.rand_index(leiden, classes)) == (components.tolist(), 1)
    assert load_dataset(path=path, part="X_pca", label=False)[1] is None


def test_a_file_of_distances(validate):
    DISTANCES.to_csv("data.csv")
    assert "looks like the distances" in validate("data.csv")
    assert "looks like the distances" in validate("data.csv:scale=standard")
    assert validate("data.csv", measure="silhouette:metric=precomputed") == close(RIGHT)
    assert validate("data.csv:features=all") == close(silhouette_score(DISTANCES, Y))


def test_a_row_of_means_is_no_object(validate):
    table = TABLE.set_axis(NAMES)
    table.loc["Mean"] = table.mean()
    table.to_csv("data.csv")
    assert "line 32" in (advice := validate("data.csv"))
    assert 'stray_rows="drop"' in advice
    assert validate('data.csv:stray_rows="drop"') == close(RIGHT)
    assert len(load_dataset(path="data.csv", stray_rows="keep")[0]) == 31


@pytest.mark.usefixtures("without_figures")
def test_a_study_of_distances():
    def run(measure, **params):
        classes = pd.Series(Y, NAMES)[::-1]
        algorithm = {"estimator": "sklearn.cluster.AgglomerativeClustering", "params": params}
        spec = {"datasets": [{"X": DISTANCES, "y": classes}], "algorithms": [algorithm]}
        return study.run(spec | {"measures": [measure]}, "out")

    with pytest.raises(se.InputError, match="looks like the distances"):
        run("rand_index")
    with pytest.raises(se.InputError, match="looks like the distances"):
        run("silhouette", metric="precomputed", linkage="average")
    scores = run("silhouette:metric=precomputed", metric="precomputed", linkage="average")
    assert scores["value"].tolist() == close([RIGHT])


def test_a_study_fits_no_triangle_of_distances():
    np.savetxt("half.txt", np.tril(DISTANCES))
    params = {"metric": "precomputed", "linkage": "average"}
    spec = {
        "datasets": [{"path": "half.txt", "n_clusters": 3}],
        "algorithms": [{"estimator": "sklearn.cluster.AgglomerativeClustering", "params": params}],
        "measures": ["silhouette:metric=precomputed"],
    }
    with pytest.raises(se.InputError, match="one triangle"):
        study.run(spec, "out")


def test_the_column_of_a_pandas_index_is_described_in_words(capsys):
    TABLE.to_csv("data.csv")
    assert main(["validate", "data.csv:drop=d", "labels.npy", "-m", "silhouette"]) == 0
    assert "3 features, without 'd' and the unnamed column)" in capsys.readouterr().out
