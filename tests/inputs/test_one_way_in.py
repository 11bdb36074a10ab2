"""A table gives one result: small or large, in a file or in memory, alone or in a study."""

import numpy as np
import pandas as pd
import pytest

import softeval as se
from softeval.study import load_dataset

LARGE = 30_000
LABELS = {
    "padded": ["007", "7", "12"],
    "codes": ["001.1", "001.10", "250.1"],
    "words": ["setosa", "Iris virginica", "x-1"],
    "numbers": [3, -1, 10],
}


def names(partition):
    return [str(partition.clusters[label]) for label in partition.labels]


def table_with(labels, n, id_column):
    ids = np.random.default_rng(n).permutation(n) + 100
    table = pd.DataFrame({"x": np.arange(n) % 7 + 0.5, "class": np.resize(labels, n)})
    return table.assign(**{id_column: ids})[[id_column, "x", "class"]]


def saved(table, folder, **options):
    path = folder / "table.csv"
    table.to_csv(path, index=False, **options)
    return path


@pytest.mark.parametrize("n", [30, LARGE])
@pytest.mark.parametrize("id_column", ["index", "sample_id", "ID"])
@pytest.mark.parametrize("labels", LABELS.values(), ids=LABELS)
def test_labels_and_ids(labels, id_column, n, tmp_path):
    table = table_with(labels, n, id_column)
    path = saved(table, tmp_path)
    features, of_study = load_dataset(path=path, label="class")
    assert features.tolist() == table[["x"]].to_numpy().tolist()
    for found in (se.as_partition(table, name="class"), se.read(path, name="class"), of_study):
        assert names(found) == list(map(str, table["class"]))
        assert list(found.ids) == table[id_column].tolist()


@pytest.mark.parametrize("n", [30, LARGE])
@pytest.mark.parametrize(
    "options", [{}, {"sep": ";", "decimal": ","}, {"sep": " ", "na_rep": "NA"}]
)
def test_a_row_of_totals(n, options, tmp_path):
    shares = np.random.default_rng(n).dirichlet([1, 1], n)
    table = pd.DataFrame(np.vstack([shares, shares.sum(axis=0)]), columns=["a", "b"])
    table.insert(0, "id", [*(f"o{row}" for row in range(n)), "Total"])
    path = saved(table, tmp_path, **options)
    for found in (se.as_partition(table), se.read(path)):
        assert found.memberships() == pytest.approx(shares)
    table["class"] = [*np.resize(["u", "v"], n), None]
    features, classes = load_dataset(path=saved(table, tmp_path, **options), label="class")
    assert features == pytest.approx(shares)
    assert classes.n_objects == n


@pytest.mark.parametrize("n", [30, LARGE])
def test_a_slip_of_case(n, tmp_path):
    table = table_with(["setosa", "virginica"], n, "id")
    right = table["class"].tolist()
    table.loc[n - 10, "class"] = "Setosa"
    path = saved(table, tmp_path)
    for take in (
        lambda **options: se.as_partition(table, name="class", **options),
        lambda **options: se.read(path, name="class", **options),
        lambda **options: load_dataset(path=path, label="class", **options)[1],
    ):
        with pytest.raises(se.InputError, match=r"'Setosa' and 'setosa'.*ignore_case=true"):
            take()
        assert take(ignore_case=False).n_clusters == 3
        assert names(take(ignore_case=True)) == right


@pytest.mark.parametrize("suffix", [".parquet", ".xlsx", ".json", ".csv.gz"])
def test_a_study_reads_what_read_does(suffix, tmp_path):
    table, path = table_with(LABELS["padded"], 30, "sample_id"), tmp_path / f"table{suffix}"
    writer = {".parquet": "to_parquet", ".xlsx": "to_excel", ".json": "to_json"}
    options = {"orient": "records"} if suffix == ".json" else {"index": False}
    getattr(table, writer.get(suffix, "to_csv"))(path, **options)
    features, classes = load_dataset(path=path, label="class")
    assert features.tolist() == table[["x"]].to_numpy().tolist()
    assert names(classes) == names(se.read(path, name="class")) == table["class"].tolist()
