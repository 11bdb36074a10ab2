"""Where one reading fits, it is taken in silence. Where several do, the error names each option."""

import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pytest
import xarray
from sklearn.cluster import DBSCAN
from sklearn.datasets import load_iris
from sklearn.metrics import adjusted_rand_score
from support import ROOT

import softeval as se
from softeval.cli import main
from softeval.options import parse_options
from softeval.study import load_dataset

FAULTS = ROOT / "tests" / "data" / "faults"
DROP, KEEP = 'stray_rows="drop"', 'stray_rows="keep"'
SPECIES = "species\n" + "setosa\nvirginica\n" * 4
SHARES = "id,a,b\ns0,0.9,0.1\ns1,0.8,0.2\ns2,0.1,0.9\ns3,0.6,0.4\n"
EIGHT_SHARES = "a,b\n" + "0.9,0.1\n0.5,0.5\n" * 4
# For each text, the option of each reading, and its numbers of objects and of clusters.
READINGS = [
    ("label\noak\noak\nOak\nelm\n", {"ignore_case=true": (4, 2), "ignore_case=false": (4, 3)}),
    *(
        (
            f"label\n{a}\n{a}\n{mark}\n{b}\n{mark}\n",
            {'missing="any"': (5, 2), f"outlier_label='{mark}'": (5, 2), 'missing="label"': (5, 3)},
        )
        for a, b, mark in ["ab?", "ab-", "12?", "12.", ("a", "b", "n.a."), (1, 2, "none")]
    ),
    ("label\n0\n1\n-1\n", {"outlier_label=-1": (3, 2), "outlier_label=None": (3, 3)}),
    ("idx\n1\n2\n-1\n", {"outlier_label=-1": (3, 2), "outlier_label=None": (3, 3)}),
    ("ash\nelm\nelm\noak\noak\n", {"header=true": (4, 2), "header=false": (5, 3)}),
    ("locus,colour\ng1,red\ng2,red\ng3,tan\n", {"header=true": (3, 2), "header=false": (4, 3)}),
    ("0\n" + "1\n2\n" * 6, {"header=true": (12, 2), "header=false": (13, 3)}),
    ("class\na\nb\na\nclass\nb\na\nb\n", {DROP: (6, 2), KEEP: (7, 3)}),
    ("class\n" + "a\nb\n" * 20_000 + "class\na\n", {DROP: (40_001, 2), KEEP: (40_002, 3)}),
    ("id,cluster\nx,1\ny,2\nid,cluster\nz,1\n", {DROP: (3, 2), KEEP: (4, 3)}),
    ("a,b\n0.5,0.5\n1,0\na,b\n0,1\n1,0\n", {DROP: (4, 2)}),
    *(
        (SPECIES + last, {DROP: (8, 2), KEEP: (9, 3)})
        for last in ["Mean", "n = 40", "Source: own data", "8"]
    ),
    ("celltype\nB\nT\nB\ncelltype\nB\nT\n", {DROP: (5, 2), KEEP: (6, 3)}),
    ("fit\n" + "0\n1\n" * 200 + "fit\n0\nfit\n1\n", {DROP: (402, 2), KEEP: (404, 3)}),
    ("fit\n0\n1\nfit\n1\n", {"header=false": (5, 3)}),
    ("id,label,outlier\na,x,0\nb,y,0\nid,label,outlier\nc,x,0\n", {DROP: (3, 2)}),
    ("cluster\n" + "1\n2\n" * 4 + "12\n", {DROP: (8, 2), KEEP: (9, 3)}),
    *(
        (SHARES + f"{name},0.6,0.4\n", {DROP: (4, 2), KEEP: (5, 2)})
        for name in ["All", "Overall mean", "Mean (n=4)", "Mean membership"]
    ),
    ("cluster\n" + "1\n2\n" * 20_000 + "1 2\n", {'kind="rough"': (40_001, 2)}),
    ("km,ward\n" + "0,0\n1,1\n" * 4 + "0,1\n", {"columns='km'": (9, 2), 'kind="rough"': (9, 2)}),
    ("word,k\nant,0\nbee,0\ncat,1\ndog,1\nsum,2\n", {DROP: (4, 2), KEEP: (5, 3)}),
    ("k\n1\n1\nca. 2\n2\n2\n", {DROP: (4, 2), KEEP: (5, 3)}),
    ("name,k\na,0\nb,1\nc,2\nMean,1\n", {DROP: (3, 3), KEEP: (4, 3)}),
    (SHARES + "Mean,0.6,0.4\n", {DROP: (4, 2), KEEP: (5, 2)}),
    (SHARES + "AVERAGE:,0.6,0.4\nSD,0.3,0.3\n", {DROP: (4, 2)}),
    (SHARES.replace("s0", "Overall"), {DROP: (3, 2), KEEP: (4, 2)}),
    (SHARES.replace("a,b", "membership:a,membership:b") + "Mean,0.6,0.4\n", {DROP: (4, 2)}),
    (EIGHT_SHARES + "0.7,0.3\n", {DROP: (8, 2), KEEP: (9, 2)}),
    ("node,community\nx,1\ny,1 2\nz,2\n", {'kind="rough"': (3, 2), 'kind="hard"': (3, 3)}),
    ("node,module\n1,1\n2,1 2\n3,2\n4,2\n", {'kind="rough"': (4, 2), 'kind="hard"': (4, 3)}),
    ("id\n" + "\n".join(f"g{number}" for number in range(20)), {'kind="hard"': (20, 20)}),
    ("group,b,c\n1,1,0\n0,1,1\n1,0,1\n", {"columns='group+b+c'": (3, 3)}),
    ("1,1,0.0,1.0\n0,1,0.0,1.0\n0,0,1.0,0.0\n", {"columns='2+3'": (3, 2), 'kind="rough"': (3, 4)}),
]


@pytest.mark.parametrize(("text", "readings"), READINGS, ids=lambda value: repr(value)[:40])
def test_the_error_names_the_option_for_each_reading(text, readings, read):
    with pytest.raises(se.InputError) as caught:
        read(text)
    for option, shape in readings.items():
        assert option in str(caught.value)
        found = read(text, **parse_options(option))
        assert (found.n_objects, found.n_clusters) == shape


@pytest.mark.parametrize(
    ("last", "option", "shape"),
    [
        ("Oak", {"ignore_case": True}, (7, 2)),
        ("?", {"missing": "label"}, (7, 3)),
        ("?", {"missing": "any"}, (7, 2)),
        ("?", {"outlier_label": "?"}, (7, 2)),
        ("Total", {"stray_rows": "drop"}, (6, 2)),
        ("Total", {"stray_rows": "keep"}, (7, 3)),
        (-1, {"outlier_label": False}, (7, 3)),
    ],
)
def test_an_option_works_on_every_way_in(last, option, shape, rng, tmp_path, capsys):
    classes = [1, 2] * 3 if last == -1 else ["oak", "elm"] * 3
    table = pd.DataFrame({"x": rng.random(7), "class": [*classes, last]})
    table.to_csv(path := tmp_path / "p.csv", index=False)
    for take in (
        lambda **options: se.as_partition(table, name="class", **options),
        lambda **options: se.read(path, name="class", **options),
        lambda **options: load_dataset(path=path, label="class", **options)[1],
    ):
        with pytest.raises(se.InputError, match=next(iter(option))):
            take()
        assert (take(**option).n_objects, take(**option).n_clusters) == shape
    ((key, value),) = option.items()
    assert main(["convert", f"{path}:name=class,{key}={value}", str(tmp_path / "p.json")]) == 0
    assert se.read(tmp_path / "p.json").n_objects == shape[0]
    assert not capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "shape"),
    [
        ("id,label\nZoë,a\nObj 2,a\nObj 3,b\nObj 4,b\n", (4, 2)),
        ("id,a,b\nZoë,1,0\nObj 2,0.5,0.5\nObj 3,0,1\nMax,0.3,0.7\n", (4, 2)),
        ("word,topic\nall,x\ncat,x\ndog,y\ntotal,y\n", (4, 2)),
        ("label\n" + "oak\nelm\n" * 6 + "ash\n", (13, 3)),
        ("label\n1\n1\nnoise\n2\n2\n", (5, 3)),
        ("label\n+\n-\n+\n-\n", (4, 2)),
        ("label\nnone\nmild\nnone\nsevere\n", (4, 3)),
        ("label\n" + "\n".join(f"c{number}" for number in range(20)), (20, 20)),
        ("a,b\n" + "0.9,0.1\n0.1,0.9\n" * 4 + "0.5,0.5\n", (9, 2)),
        (pd.Series([True, False, True, True]).to_csv(index=False), (4, 2)),
        (pd.Series(["oak", "elm", "oak"]).to_csv(index=False), (3, 2)),
        *(
            (f"id,kind\ns0,{a}\ns1,{a}\ns2,{b}\ns3,{b}\ns4,{last}\n", (5, 3))
            for a, b, last in [
                ("B", "T", "Plasmacytoid dendritic cell"),
                ("AML", "CLL", "ALL"),
                ("easy", "medium", "hard"),
                ("<18", "18-60", ">=60"),
                ("I", "II", "0"),
                (1, 2, "X"),
                (250, 401, "V45"),
                (1, 2, "2a"),
            ]
        ),
        ("class\nFrance\nFrance\nPeru\nUnited States of America\n", (4, 3)),
        (SHARES.replace("s0", "ALL") + "total,0.1,0.9\n", (5, 2)),
        ("word,topic\nant,0\nbee,0\ncat,1\ndog,1\nelk,1\nsum,2\n", (6, 3)),
        *(
            (f"{header}\nAnn,B\nBo,B\nCy,T\n", (3, 2))
            for header in ["barcode,cell_type", "patient_id,outcome", "gene,module"]
        ),
        ("spam\n0\n1\n1\n", (3, 2)),
        ("id,spam\nx,spam\ny,ham\nz,ham\n", (3, 2)),
        (SHARES + "Total,2.4,1.6\n", (4, 2)),
        *((f"cluster\n0\n1\n{one}\n{one}\n", (4, 2)) for one in ["-1", "\u22121", "(1)"]),
    ],
)
def test_no_false_alarm(text, shape, read):
    found = read(text)
    assert (found.n_objects, found.n_clusters) == shape


@pytest.mark.parametrize(
    "labels", [["label", "a", "a", "b"], ["a", "a", "b", "b", "Total"], list("abcdefghijkl")]
)
def test_a_list_in_memory_has_no_header_and_no_footer(labels):
    assert se.as_partition(labels).clusters == tuple(sorted(set(labels)))


def test_words_for_a_gap_can_be_read_as_labels(read):
    assert read("region\nEU\nNA\nNA\nNone\n", missing="label", header=True).n_clusters == 3


def test_a_word_for_a_gap_can_be_the_outlier_label(read):
    assert read("class\nx\nNA\ny\n", outlier_label="NA").labels.tolist() == [0, -1, 1]


@pytest.mark.parametrize(
    ("options", "labels"),
    [
        ({"missing": "drop+label"}, [0, 1, 0]),
        ({"missing": "drop", "outlier_label": "NA"}, [0, -1, 0]),
    ],
)
def test_a_word_for_a_gap_can_be_a_class_of_a_data_set(options, labels, tmp_path):
    (path := tmp_path / "d.csv").write_text("x,class\n0.1,EU\n0.2,NA\nNA,EU\n0.4,EU\n")
    features, classes = load_dataset(path=path, label="class", **options)
    assert (features.tolist(), classes.labels.tolist()) == ([[0.1], [0.2], [0.4]], labels)


def test_an_outlier_in_a_long_table_of_ones(read):
    found = read("id,cluster,weight\na,0,1\na,1,1\nb,1,1\nc,-1,1\n")
    assert found.upper.tolist() == [[1, 1], [0, 1], [0, 0]]


@pytest.mark.parametrize("mark", [" ?", " ", "#REF!"])
def test_a_gap_mark_as_pandas_leaves_it(mark):
    with pytest.raises(se.InputError, match="may mark a missing value"):
        se.as_partition(labels := [" a", mark, " b"])
    assert se.as_partition(labels, missing="any").upper.tolist() == [[1, 0], [1, 1], [0, 1]]


@pytest.mark.parametrize(
    "contain",
    [
        tuple,
        pd.Categorical,
        xarray.DataArray,
        lambda labels: [[label] for label in labels],
        lambda labels: [{"id": row, "cluster": label} for row, label in enumerate(labels)],
        lambda labels: {row: {label} for row, label in enumerate(labels)},
        lambda labels: {row: [(label, 1.0)] for row, label in enumerate(labels)},
        lambda labels: [{frozenset([label]): 1} for label in labels],
    ],
)
def test_twins_are_joined_in_any_container(contain):
    data = contain(["oak", "elm", "Oak", "oak"])
    with pytest.raises(se.InputError, match="may be one label"):
        se.as_partition(data)
    assert se.rand_index(se.as_partition(data, ignore_case=True), [0, 1, 0, 0]) == 1
    assert se.as_partition(data, ignore_case=False).n_clusters == 3


def test_a_number_and_its_text_are_twins():
    with pytest.raises(se.InputError, match="may be one label"):
        se.as_partition(labels := [1, "1", 2, 1])
    assert se.as_partition(labels, ignore_case=True).labels.tolist() == [0, 0, 1, 0]


@pytest.mark.parametrize("form", ["sets", "weights", "long"])
def test_labels_mean_the_same_in_sets_weights_and_long_tables(form, read):
    def memberships(last, **options):
        if form == "long":
            text = f"id,cluster,weight\na,0,1\nb,0,0.5\nb,1,0.5\nc,{last},1\n"
            return read(text, **options).memberships().tolist()
        rows = {"a": {0: 1}, "b": {0: 0.5, 1: 0.5}, "c": {last: 1}}
        rows = {name: set(row) for name, row in rows.items()} if form == "sets" else rows
        return se.as_partition(rows, **options).memberships().tolist()

    with_outlier = [[1, 0, 0], [0.5, 0.5, 0], [0, 0, 1]]
    assert memberships(-1) == memberships("?", outlier_label="?") == with_outlier
    assert memberships(-1, outlier_label=None) == [[0, 1, 0], [0, 0.5, 0.5], [1, 0, 0]]
    assert memberships("?", missing="any") == [[1, 0], [0.5, 0.5], [0.5, 0.5]]
    assert len(memberships("?", missing="label")[0]) == 3
    with pytest.raises(se.InputError, match=r"row 2.*may mark a missing value"):
        memberships("?")


@pytest.mark.parametrize(
    "contain",
    [
        lambda table: table.T,
        lambda table: table.T.to_dict("list"),
        xarray.DataArray,
        lambda table: table.set_axis(["{a}", "{b}", "{a,b}"], axis=1).rename({"Mean": "Moyenne"}),
    ],
)
def test_an_object_of_means_in_any_container(contain, rng):
    table = pd.DataFrame(rng.dirichlet([0.2] * 3, 10), [f"s{i}" for i in range(10)], list("abc"))
    table.loc["Mean"] = table.mean()
    with pytest.raises(se.InputError, match="row 10 may be no object"):
        se.as_partition(contain(table))
    assert se.as_partition(contain(table), stray_rows="drop").ids == tuple(table.index[:-1])
    assert se.as_partition(contain(table), stray_rows="keep").n_objects == 11


@pytest.mark.parametrize("contain", [dict, pd.Series])
def test_a_total_below_labels_by_id(contain):
    assert se.as_partition(contain({"a": 1, "b": 2, "c": 2, "Total": 5})).ids == tuple("abc")


@pytest.mark.parametrize(("n", "k", "n_used"), [(34, 20, 20), (150, 10, 4), (150, 6, 2)])
def test_a_rough_partition_with_many_or_empty_clusters_is_no_mask(n, k, n_used):
    upper = np.eye(k, dtype=int)[np.arange(n) % n_used]
    upper[::5, 0] = 1
    assert se.as_partition(upper).upper.tolist() == upper.tolist()


def test_a_row_of_means_in_memory(rng):
    table = pd.DataFrame(shares := rng.dirichlet([0.2] * 3, 10), [f"s{i}" for i in range(10)])
    table.loc["Mean"] = table.mean()
    with pytest.raises(se.InputError, match="row 10 may be no object"):
        se.as_partition(table)
    found = se.as_partition(table, stray_rows="drop")
    assert (found.ids, found.memberships()) == (tuple(table.index[:-1]), pytest.approx(shares))


def test_two_columns_of_labels_are_no_rough_partition():
    table = pd.DataFrame({"truth": [1, 0, 1, 0, 1], "kmeans": [0, 1, 1, 1, 0]})
    with pytest.raises(se.InputError, match="name="):
        se.as_partition(table)
    assert se.as_partition(table, name="kmeans").labels.tolist() == [0, 1, 1, 1, 0]


def test_labels_beside_memberships_of_0_and_1_under_a_preamble():
    with pytest.raises(se.InputError, match="skip="):
        se.read(path := FAULTS / "predictions.csv")
    with pytest.raises(se.InputError, match=r"columns='2\+3'"):
        se.read(path, skip=3)
    cluster = np.loadtxt(path, delimiter=",", skiprows=3, usecols=1)
    assert se.read(path, skip=3, columns="2+3").memberships()[:, 1].tolist() == cluster.tolist()


def test_tabs_and_spaces_that_only_align_the_columns():
    features, classes = load_dataset(path=FAULTS / "padded_tabs.txt", label=-1)
    expected = np.loadtxt(FAULTS / "padded_tabs.txt")
    assert (features.tolist(), se.rand_index(expected[:, -1], classes)) == (
        expected[:, :-1].tolist(),
        1,
    )
    assert load_dataset(path=FAULTS / "spaces_and_tabs.txt")[0].tolist() == features.tolist()


@pytest.mark.parametrize("options", [{}, {"name": "label"}, {"missing": "any"}])
def test_rows_of_unsaved_formulas_are_not_empty_rows(options, tmp_path):
    book = openpyxl.Workbook()
    for value in ["label", "a", "a", "=A2", "b", "b", "=A5"]:
        book.active.append([value])
    book.save(tmp_path / "p.xlsx")
    with pytest.raises(se.InputError, match="row 4"):
        se.read(tmp_path / "p.xlsx", **options)


def test_an_outlier_label_in_another_case():
    labels = ["Noise", "a", "a", "b"]
    with pytest.raises(se.InputError, match="use outlier_label='Noise'"):
        se.HardPartition(labels, outlier_label="noise")
    with pytest.raises(se.InputError, match="may be one label"):
        se.as_partition([*labels, "noise"], outlier_label="noise")
    assert se.coverage(se.as_partition(labels, outlier_label="noise", ignore_case=True)) == 0.75


@pytest.mark.parametrize(
    "contain",
    [
        np.array,
        list,
        pd.Series,
        pd.Categorical,
        lambda v: v.astype(str),
        lambda v: v * 1.0,
        lambda v: v[None],
        lambda v: [v.tolist()],
        lambda v: dict(enumerate(v)),
    ],
)
def test_minus_one_is_an_outlier_as_it_is_in_the_model(contain):
    labels = DBSCAN(0.5).fit(load_iris().data).labels_
    assert se.as_partition(contain(labels)).labels.tolist() == labels.tolist()
    assert se.as_partition(contain(labels), outlier_label=None).labels.tolist() == [*labels + 1]


@pytest.mark.parametrize("labels", [[-1, 1, 1], [-2, -1, 0], [-1, 3, 10], [-1, 0, "a"]])
def test_minus_one_among_other_labels_is_a_cluster(labels):
    assert se.coverage(labels) == se.coverage(se.HardPartition([-1, 0, 1])) == 1


def test_masks_are_no_rough_partitions():
    mask = np.zeros((20, 20), int)
    mask[5:15, 5:15] = 1
    moved = np.roll(mask, 3, 1)
    with pytest.raises(se.InputError, match=r'transpose=False.*layout="image"'):
        se.adjusted_rand_index(mask, moved)
    found = se.adjusted_rand_index(*(se.as_partition(m, layout="image") for m in (mask, moved)))
    assert found == pytest.approx(adjusted_rand_score(mask.ravel(), moved.ravel()))
    assert se.as_partition(mask, transpose=False).upper.tolist() == mask.tolist()


def test_an_image_is_not_matched_with_one_on_its_side(rng):
    mask = rng.integers(3, size=(6, 8))
    upright, turned, planes = (
        se.as_partition(image, layout="image") for image in (mask, mask.T, np.eye(3)[mask[None]])
    )
    with pytest.raises(se.InputError, match=r"shape \(6, 8\) and .* \(8, 6\)"):
        se.accuracy(upright, turned)
    assert se.accuracy(upright, planes) == se.accuracy(upright, mask.ravel()) == 1


def test_a_wide_rough_matrix_may_lie_on_its_side():
    with pytest.raises(se.InputError, match="transpose=True"):
        se.as_partition(np.ones((2, 30)), "rough")
    assert se.as_partition(np.ones((2, 30)), "rough", transpose=False).n_objects == 2


def test_communities_have_no_order_to_match_a_list_by():
    graph = nx.les_miserables_graph()
    found = nx.community.louvain_communities(graph, seed=0)
    label = {node: place for place, members in enumerate(found) for node in members}
    listed = [label[node] for node in graph]
    pairs = pd.DataFrame({"node": list(graph), "community": listed})
    for unordered in (found, se.as_partition(pairs, layout="long")):
        with pytest.raises(se.InputError, match=r"in no order.*ids=.*position"):
            se.adjusted_rand_index(listed, unordered)
    assert se.adjusted_rand_index(label, found) == 1
    assert se.adjusted_rand_index(listed, se.as_partition(found, ids=graph)) == 1
    assert se.rand_index(*se.align([label[n] for n in sorted(graph)], found, "position")) == 1
    assert se.rand_index([0, 1, 0], [{0, 2}, {1}]) == 1  # row numbers are positions


def test_the_coordinates_of_xarray_are_ids(rng):
    cells = [f"c{number}" for number in range(30)]
    labels = xarray.DataArray(np.arange(30) // 12, {"cell": cells})
    shares = xarray.DataArray(np.eye(3)[labels], {"cell": cells, "type": ["B", "T", "NK"]})
    for other in (labels, shares, shares.T):
        assert se.accuracy(labels, other.sortby("cell")) == 1
    assert (
        se.FuzzyPartition(shares).clusters == se.as_partition(shares.T).clusters == ("B", "T", "NK")
    )
    assert se.as_partition(labels.drop_vars("cell")).ids is None


@pytest.mark.parametrize("options", [{}, {"normalize": True}])
@pytest.mark.parametrize("place", [0, 2, 3])
def test_a_table_loses_the_column_without_which_it_sums_to_1(place, options, rng):
    shares = rng.dirichlet(np.ones(3), 20)
    table = pd.DataFrame(shares, columns=["B", "T", "NK"])
    table.insert(place, "quality", rng.random(20))
    assert se.as_partition(table, **options).memberships() == pytest.approx(shares)


def test_a_bare_matrix_is_advised_to(rng):
    shares = rng.dirichlet(np.ones(3), 20)
    matrix = np.insert(shares, 1, rng.random(20), axis=1)
    with pytest.raises(se.InputError, match=r"without column 1; use columns='0\+2\+3'"):
        se.as_partition(matrix)
    with pytest.raises(se.InputError, match=r"columns='0\+1\+2\+3' to rescale"):
        se.as_partition(matrix, normalize=True)
    assert se.as_partition(matrix, columns="0+2+3").memberships() == pytest.approx(shares)


def test_ids_from_0_and_from_1_are_never_advised_to_keep_the_common_ones():
    first, second = (se.HardPartition([0, 0, 1, 1], ids=range(s, s + 4)) for s in (0, 1))
    with pytest.raises(se.InputError, match="add 1 to the ids of the reference") as caught:
        se.align(first, second)
    assert "common" not in str(caught.value)


@pytest.mark.parametrize("bits", [8, 11], ids=["bfloat16", "float16"])
def test_half_precision_is_rescaled(bits, rng):
    shares = rng.dirichlet(np.ones(6), 200)
    mantissas, exponents = np.frexp(shares)
    widened = np.ldexp(np.round(mantissas * 2**bits) / 2**bits, exponents).astype(np.float32)
    assert se.as_partition(widened).memberships() == pytest.approx(shares, abs=2.0**-bits)


@pytest.mark.parametrize(
    ("communities", "expected"),
    [
        ([{"a", "b"}, {"d"}], [[0, 1, 0], [0, 0, 1], [1, 0, 0], [1, 0, 0]]),
        ([{"a", "b"}, {"b", "d"}], [[0, 1, 0], [0, 0, 1], [0.5, 0.5, 0], [1, 0, 0]]),
    ],
)
def test_ids_may_name_objects_in_no_community(communities, expected):
    pairs = [(node, place) for place, members in enumerate(communities) for node in members]
    table = pd.DataFrame(pairs, columns=["node", "community"])
    for found in (
        se.as_partition(communities, ids=list("dcba")),
        se.as_partition(table, layout="long", ids=list("dcba")),
    ):
        assert (found.ids, found.memberships().tolist()) == (tuple("dcba"), expected)
    with pytest.raises(se.InputError, match="lacks 'd'"):
        se.as_partition(communities, ids=list("abcxy"))


def test_a_missing_row_is_not_lost_with_the_column_of_the_outliers():
    sets = {"a": {-1}, "b": None, "c": {0}, "d": {0, 1}}
    with pytest.raises(se.InputError, match=r"id 'b'.*missing"):
        se.as_partition(sets)
    assert se.as_partition(sets, missing="any").upper.tolist() == [[0, 0], [1, 1], [1, 0], [1, 1]]


def test_a_mark_that_is_refused_is_a_gap_where_gaps_are_allowed():
    labels = ["1", "2", ".", "noise"]
    with pytest.raises(se.InputError, match='missing="any"'):
        se.as_partition(labels, outlier_label="noise")
    found = se.as_partition(labels, outlier_label="noise", missing="any")
    assert found.upper.tolist() == [[1, 0], [0, 1], [1, 1], [0, 0]]


@pytest.mark.parametrize("header", ["label,outlier", "Label,Outlier"])
def test_naming_the_labels_keeps_the_marks_of_outliers(header, tmp_path):
    (path := tmp_path / "marked.csv").write_text(f"{header}\na,0\nb,0\na,1\n")
    assert (
        se.read(path).labels.tolist() == se.read(path, name="label").labels.tolist() == [0, 1, -1]
    )


def test_bytes_are_labels_as_their_text_is():
    with pytest.raises(se.InputError, match=r"may be one label; ignore_case=true"):
        se.as_partition(["a", b"a", "b"])
    assert se.as_partition(["a", b"a", "b"], ignore_case=True).labels.tolist() == [0, 0, 1]
    with pytest.raises(se.InputError, match="may mark a missing value"):
        se.as_partition(np.array([b"a", b"?", b"b"]))
    for labels, options in [([b"0", b"-1"], {}), ([b"a", b"noise"], {"outlier_label": "noise"})]:
        assert se.as_partition(np.array(labels), **options).labels.tolist() == [0, -1]
