"""Ordinary variations of a text file give the same partition, or a message with the way out."""

import bz2
import gzip
import io
import lzma
import sys
import unicodedata
import zipfile

import numpy as np
import pandas as pd
import pytest

import softeval as se
from softeval.inputs.tables.cells import parse_column

U = np.array([[0.25, 0.75], [1, 0], [0.5, 0.5], [0.125, 0.875]] * 3)
IDS = tuple(range(12, 0, -1))
LABELS = ["é", "b", "b", "c"] * 3
TABLES = {
    "memberships": pd.DataFrame(U, columns=["a", "b"]),
    "memberships and more": pd.DataFrame({"id": IDS, "a": U[:, 0], "b": U[:, 1], "class": LABELS}),
    "labels": pd.DataFrame({"id": IDS, "species": LABELS}),
    "numbered labels": pd.DataFrame({"id": IDS, "cluster": [3, 1, 1, 2] * 3}),
    "masses": pd.DataFrame(U, columns=["{a}", "{a,b}"]),
    "long": pd.DataFrame(
        {"object": np.repeat(IDS, 2), "cluster": ["a", "b"] * 12, "membership": U.ravel()}
    ),
}


def zipped(text):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("p.csv", text)
    return stream.getvalue()


def csv(table, **options):
    return table.to_csv(index=False, lineterminator="\n", **options)


def after_line(table, number, text):
    lines = csv(table).splitlines(keepends=True)
    return "".join([*lines[:number], text, *lines[number:]])


def commas(table):
    return "," * (table.shape[1] - 1)


VARIATIONS = {
    "semicolons": lambda t: csv(t, sep=";"),
    "tabs": lambda t: csv(t, sep="\t"),
    "bars": lambda t: csv(t, sep="|"),
    "spaces": lambda t: csv(t, sep=" "),
    "aligned": lambda t: t.to_string(index=False),
    "decimal commas": lambda t: csv(t, sep=";", decimal=","),
    "decimal commas and tabs": lambda t: csv(t, sep="\t", decimal=","),
    "decimal commas in quotes": lambda t: csv(t, decimal=","),
    "exponents": lambda t: csv(t, float_format="%.6E"),
    "all in quotes": lambda t: csv(t, quoting=1),
    "spaces round the cells": lambda t: csv(t, sep=";", quoting=2).replace(";", " ; "),
    "trailing separators": lambda t: csv(t).replace("\n", ",,\n"),
    "empty first column": lambda t: "," + csv(t).replace("\n", "\n,"),
    "reversed columns": lambda t: csv(t.iloc[:, ::-1]),
    "remarks": lambda t: csv(t.assign(Remarks="seen")),
    "capitals": lambda t: csv(t.rename(columns=str.upper)),
    "Windows": lambda t: csv(t).replace("\n", "\r\n").encode("cp1252"),
    "old Mac": lambda t: csv(t).replace("\n", "\r"),
    "byte-order mark": lambda t: csv(t).encode("utf-8-sig"),
    "UTF-16": lambda t: csv(t, sep="\t").encode("utf-16"),
    "UTF-16 big-endian": lambda t: ("\ufeff" + csv(t)).encode("utf-16-be"),
    "one accent apart": lambda t: csv(t).replace("é", unicodedata.normalize("NFD", "é"), 1),
    "title": lambda t: "Results of run 3, May\n\n" + csv(t),
    "title in a word": lambda t: "Results\n" + csv(t),
    "padded title": lambda t: f"Iris results{commas(t)}\n{commas(t)}\n" + csv(t),
    "title and semicolons": lambda t: "Results, final\n" + csv(t, sep=";", decimal=","),
    "comments": lambda t: "# by hand\n## v2\n% MATLAB\n" + after_line(t, 3, "# checked\n"),
    "declared separator": lambda t: "sep=;\n" + csv(t, sep=";"),
    "empty rows": lambda t: "\n" + after_line(t, 3, f"\n  \n{commas(t)}\n") + f"{commas(t)}\n\n",
    "code fence": lambda t: f"```csv\n{csv(t)}```\n",
    "no last line end": lambda t: csv(t).rstrip(),
    "gzip": lambda t: gzip.compress(csv(t).encode()),
    "bzip2": lambda t: bz2.compress(csv(t).encode()),
    "xz": lambda t: lzma.compress(csv(t).encode()),
    "zip": lambda t: zipped(csv(t)),
}


def shared(partition):
    """What two objects share, whatever the names and the order of the clusters."""
    return (partition.memberships() @ partition.memberships().T).tolist()


@pytest.mark.parametrize("variation", VARIATIONS)
def test_a_variation_gives_what_the_table_in_memory_does(variation, read):
    for name, table in TABLES.items():
        found, expected = read(VARIATIONS[variation](table)), se.as_partition(table)
        assert (name, found.kind, found.ids) == (name, expected.kind, expected.ids)
        assert (name, shared(found)) == (name, shared(expected))


@pytest.mark.parametrize(
    "content",
    [
        "Iris report\n\nspecies\na\na\nb\n",
        '"Iris report"\n""\n"species"\n"a"\n"a"\n"b"\n',
        "Run 3: labels\nx\n1\n1\n2\n",
        "Results of run 3\n\nk\n1\n1\n2\n",
        "Cluster 1\nCluster 1\nCluster 2\n",
        "#1f77b4\n#1f77b4\n#ff7f0e\n",
        "n1 4\nn2 4\nn3 5\n",
        "# id label\nn1 4\nn2 4\nn3 5\n",
        "#node\tcommunity\n7\t1\n8\t1\n9\t2\n",
        '"x"\n"1" "a b"\n"2" "a b"\n"3" "c"\n',
        ",0\n0,1\n1,1\n2,2\n",
        '"x",""\n1,"1"\n1,"2"\n2,"3"\n',
        "1,1,2\n",
        "1.000000000000000000e+00\n1.000000000000000000e+00\n2.000000000000000000e+00\n",
        "   1.0000000e+00   1.0000000e+00   2.0000000e+00\n",
        "id,label\n1,3 4\n2,3 4\n3,5 6\n",
        "label\n```\n```\na\n",
        ",x\n0,x\n1,x\n2,y\n",
        "Results\ncluster\n1\n1\n2\n",
        "Date,2024-01-01\nk,3\nid,label\nx,1\ny,1\nz,2\n",
        "FALSE\nFALSE\nTRUE\n",
        "id,k\n1,2\n2,2\n3,3\nTotal,7\n",
        "| id | k |\n|---|---|\n| 1 | 2 |\n| 2 | 2 |\n| 3 | 3 |\n",
    ],
)
def test_labels(content, read):
    assert read(content).labels.tolist() == [0, 0, 1]


@pytest.mark.parametrize(
    ("content", "options", "n_objects"),
    [
        ("noise\n1\n1\n2\nnoise\n", {}, 5),
        ("1\nnoise\n1\n2\n2\n", {}, 5),
        ("id,k\nx,noise\ny,1\nz,1\nw,2\n", {}, 4),
        ("x,0,1\ny,1,0\nz,1,0\n", {}, 3),
        ("id,k\ntotal,1\nb,1\nc,1\nsum,1\n", {}, 4),
        ("a\nb\nx\nc\nc\n", {"header": False}, 5),
        ("one\ntwo\n1\n1\n2\n", {"skip": 1}, 3),
        ("a:1\nb:1\nc:2\n", {"sep": ":"}, 3),
        ("k\n1\n1\n2\n".encode("utf-16-le"), {"encoding": "utf-16-le"}, 3),
    ],
)
def test_no_object_is_taken_for_a_title_or_a_total(content, options, n_objects, read):
    assert read(content, **options).n_objects == n_objects


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("noise\n1\n1\n2\n", "header=true or header=false"),
        ("one\ntwo\n1\n1\n2\n", "line 2, 'two'.*skip=1"),
        ("a\nb\nx\nc\nc\n", "header=true or header=false"),
        ("x,,\ny,0.5,0.5\nz,0.5,0.5\n", "line 1.*missing"),
        ("0.5\n0.5,0.5\n0.5,0.5\n", "line 1 has 1 values"),
        ("id,a,b\n1,0.5,0.5\n2,0.5,0.5\n3,0.", "line 4 has 2 values"),
        ("k\n1\n1\n2\n".encode("utf-16-le"), "encoding=utf-16-le"),
        (b"k\n\x81\x8d\n", "encoding=cp1251"),
        ("# {a} {b}\n0.5 0.25 0.25\n1 0 0\n", "2 names.*3 values"),
        ("{a},{b}\n0.5,0.25,0.25\n1,0,0\n", "line 1 has 2 values"),
        ("truth,kmeans\na,x\na,y\nb,y\n", "name="),
        ("id,k\n1,1\n2,#DIV/0!\n3,2\n", "line 3.*missing"),
        ("<!DOCTYPE html><html>404</html>", "web page"),
        ("\n\n  \n", "empty"),
        ("# only a comment\n", "empty"),
    ],
)
def test_what_is_unclear_or_wrong_says_why(content, message, read):
    with pytest.raises(se.InputError, match=message):
        read(content)


@pytest.mark.parametrize(
    "slip", ["Setosa", "setosa.", "\uff53etosa", "<b>setosa</b>", "**setosa**"]
)
def test_labels_that_differ_by_a_slip(slip, read):
    content = f"species\nsetosa\n{slip}\nsetosa\nother\n"
    with pytest.raises(se.InputError, match="may be one label; ignore_case=true"):
        read(content)
    assert read(content, ignore_case=False).n_clusters == 3
    assert read(content, ignore_case=True).clusters == ("other", "setosa")


@pytest.mark.parametrize(
    "content",
    [
        "k,\n1,\n\n2,\n",
        "a,b\n1,0\n,\n0,1\n",
        "a,b\n1,0\nNA,NA\n0,1\n",
        "k\n1\n\n2\n\n",
        "id,k\n1,1\n2,\n,\n3,2",
    ],
)
def test_a_missing_object_may_be_in_any_cluster(content, read):
    assert read(content, missing="any").memberships().tolist() == [[1, 0], [0.5, 0.5], [0, 1]]


@pytest.mark.parametrize(
    ("content", "file"),
    [
        ("{a},{b},{a,b}\n0.5,0,0.5\n0,1,0\n", "p.csv"),
        ("{a} {b} {a, b}\n0.5 0 0.5\n0 1 0\n", "p.csv"),
        ("#{a};{b};{a,b}\n0.5;0;0.5\n0;1;0\n", "p.csv"),
        ("# {a},{b},{a,b}\n0.5,0,0.5\n0,1,0\n", "p.csv"),
        ("# {a},{b},{a,b}\n# made on Monday\n0.5 0 0.5\n0 1 0\n", "p.csv"),
        ('id,set,mass\n1,{a},0.5\n1,"{a,b}",0.5\n2,{b},1\n', "p.csv"),
        ('id,cluster,mass,run\n1,{a},0.5,x\n1,"{a,b}",0.5,x\n2,{b},1,x\n', "p.csv"),
        ('{"mass": [[0.5,0,0.5], [0,1,0]], "focal": [["a"], ["b"], ["a","b"]]}', "p.json"),
        ('{"m": [[0.5,0,0.5], [0,1,0]], "F": [[1,0], [0,1], [1,1]]}', "p.json"),
    ],
)
def test_masses_are_never_taken_for_memberships(content, file, read):
    p = read(content, file)
    assert (p.kind, p.memberships().tolist()) == ("credal", [[0.75, 0.25], [0, 1]])


def test_the_header_of_an_unnamed_series_asks(read):
    content = pd.Series([1, 2] * 6).to_csv(index=False)
    with pytest.raises(se.InputError, match="header=true"):
        read(content)
    assert read(content, header=True).n_objects == 12


def test_a_comment_in_prose_is_no_header(read):
    assert read("# sum of degrees\n0.5 0.2 0.9\n1 0 1\n", kind="possibilistic").n_clusters == 3


def test_standard_input(monkeypatch):
    stream = io.TextIOWrapper(io.BytesIO(gzip.compress(b"1\n1\n2\n")))
    monkeypatch.setattr(sys, "stdin", stream)
    assert se.read("-").labels.tolist() == [0, 0, 1]


@pytest.mark.parametrize(
    ("content", "file", "options"),
    [
        ("1 2 3\n3 4 5 6\n", "p.txt", {}),
        ("1\t2\t3\n\n6\t5\t4\t3\n", "p.csv", {}),
        ("1,2,3,\n3,4,5,6\n", "p.csv", {"layout": "communities"}),
        ("# Clusters: 2, Nodes: 6\n1 2 3 \r\n3 4 5 6 \r\n", "p.CNL", {}),
        ("Communities of run 3\n#overlapping\n1\t2 3\n3,4,5,6\n", "p.cnl", {}),
        ("a: 1 2 3\nb: 3 4 5 6\n", "p.cnl", {}),
        ("1 1\n2 1\n3 1\n3 2\n4 2\n5 2\n6 2\n", "p.txt", {"kind": "rough"}),
        ("[[1, 2, 3], [3, 4, 5, 6]]", "p.json", {}),
    ],
)
def test_communities(content, file, options, read):
    p = read(content, file, **options)
    assert (p.kind, p.ids) == ("rough", (1, 2, 3, 4, 5, 6))
    assert p.upper.T.tolist() == [[1, 1, 1, 0, 0, 0], [0, 0, 1, 1, 1, 1]]


def test_communities_that_are_disjoint_or_have_shares(read):
    assert read("x y\nz w\n", "p.cnl").kind == "hard"
    shares = read("1 2:0.25\n2 3\n", "p.cnl").memberships()
    assert shares.tolist() == [[1, 0], [0.25, 0.75], [0, 1]]


@pytest.mark.parametrize(
    "content",
    [
        "11 12 13\n14 15 16\n",
        "1 1\n2 1 2\n3 2\n4 1 2\n5 2 1\n",
        "1 0 0\n0 1 0\n0 1\n",
        "id,k\n5,1\n6",
    ],
)
def test_a_table_is_not_taken_for_communities(content, read):
    with pytest.raises(se.InputError, match=r"layout=.?communities"):
        read(content, "p.txt")


@pytest.mark.parametrize("has_names", [False, True])
def test_thousands_of_objects_in_columns(has_names, read, rng):
    memberships = rng.dirichlet([1, 1, 1], 3000)
    table = pd.DataFrame(memberships.T, index=list("abc")).add_prefix("o")
    p = read(table.to_csv(header=has_names, index=has_names))
    assert (p.memberships() == memberships).all()
    assert p.ids == (tuple(table.columns) if has_names else None)


def test_labels_in_a_long_row_stay_apart(read):
    assert read(",".join(["007", "7"] * 600), header=False).labels.tolist() == [0, 1] * 600


@pytest.fixture
def large(rng):
    n = 25_000
    memberships = rng.dirichlet([0.3, 1, 1], n)
    return pd.DataFrame(memberships, columns=list("abc")).assign(id=rng.permutation(n), k="x,y")


@pytest.mark.parametrize("decimals", [2, 5, 17])
@pytest.mark.parametrize("options", [{}, {"sep": ";", "decimal": ","}, {"sep": " ", "quoting": 2}])
def test_a_large_table(decimals, options, large, read):
    table = large.round(decimals)
    p = read('A "title"\n\n' + csv(table, **options))
    expected = se.FuzzyPartition(table[list("abc")].to_numpy())
    assert p.ids == tuple(table["id"])
    assert np.allclose(p.memberships(), expected.memberships(), rtol=0, atol=1e-15)
    assert p.to_credal().mass.data.all()


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("0.5,0.5,0,-1", "has 4 values"),
        ("0.5,0.5,0,-1,z,7", "has 6 values"),
        ("0.5,0.5,0.02,-1,z", r"sums to 1\.02"),
        ("0.51,0.5,0,-1,z", r"sums to 1\.01"),
        ("1.5,-0.5,0,-1,z", "negative"),
        ("0.5,0.5,NA,-1,z", "missing"),
        ("0.5,0.5,x,-1,z", "not a number"),
        ("0.5,0.5,0\0,-1,z", "NUL"),
    ],
)
def test_a_mistake_deep_in_a_large_table_is_found(row, message, large, read):
    with pytest.raises(se.InputError, match=f"line 20001.*{message}"):
        read(after_line(large.round(2), 20_000, row + "\n"))


@pytest.mark.parametrize("late", ["01", " 01", '"01"', "9007199254740993\n9007199254740992\nNA"])
def test_late_labels_that_only_look_alike_stay_apart(late, read):
    p = read("k\n" + "1\n2\n" * 20_000 + late + "\n", missing="any" if "NA" in late else "error")
    assert p.n_clusters == (4 if "NA" in late else 3)


def test_our_own_large_table_keeps_every_digit(large, tmp_path):
    p = se.as_partition(large)
    se.write(p, tmp_path / "p.csv")
    assert (se.read(tmp_path / "p.csv").memberships() == p.memberships()).all()


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["0", "10", "9" * 18], [0, 10, 10**18 - 1]),
        (["1", "9" * 19], [1, 10**19 - 1]),
        (["1", "01"], ["1", "01"]),
        (["1", ""], [1, None]),
        (["1,2", "3"], ["1,2", "3"]),
    ],
)
def test_whole_numbers(cells, expected):
    assert parse_column(cells).tolist() == expected


@pytest.mark.parametrize("name", ["confidence", "sum", "cluster", "weight", "row", "0"])
@pytest.mark.parametrize("place", [0, 2])
def test_a_cluster_may_be_named_like_something_else(read, name, place):
    header = ",".join([*"pq"[:place], name, *"pq"[place:]])
    for rows in [[0.5, 0.25, 0.25], [0.125, 0.125, 0.75]] * 3, np.eye(3, dtype=int).tolist() * 2:
        lines = [header, *(",".join(map(str, row)) for row in rows)]
        assert read("\n".join(lines)).memberships().tolist() == rows


def test_a_summary_is_told_by_its_values(read):
    degrees = "a,b,confidence\n0.9,0.4,{}\n0.2,0.7,0.7\n"
    assert read(degrees.format(0.9), kind="possibilistic").clusters == ("a", "b")
    with pytest.raises(se.InputError, match=r"'confidence' is a cluster.*'a\+b\+confidence'"):
        read(degrees.format(0.3), kind="possibilistic")
    assert read(degrees.format(0.3), kind="possibilistic", columns="a+b+confidence").n_clusters == 3


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "top", ["|k|", "k||", "Results of run 3||k|", '# a 5" disk,"old|"k"|', '# "open|k|']
)
@pytest.mark.parametrize("row", ["{label}", '"{label}"', "{label},{label}"])
def test_what_stands_above_a_large_table_takes_no_row_with_it(end, top, row, read):
    labels = np.arange(40_000) // 15_000
    top = top.replace("k|", "k,copy|").replace('"k"', '"k",copy') if "," in row else top
    text = top + "|".join(row.format(label=label) for label in labels)
    assert read(text.replace("|", end), name="k").labels.tolist() == labels.tolist()


@pytest.mark.parametrize("n", [40, 40_000])
@pytest.mark.parametrize("blank", [" ", "\t", "\xa0", "\u3000"])
@pytest.mark.parametrize("row", ["{label}", "{id},{label}"])
def test_a_late_row_of_blank_cells_is_no_object(n, blank, row, read):
    labels = np.arange(n) % 3
    lines = [row.format(id=f"o{place}", label=f"c{label}") for place, label in enumerate(labels)]
    lines.insert(n - 5, row.format(id=blank, label=blank))
    text = "\n".join([row.format(id="id", label="label"), *lines])
    assert read(text).labels.tolist() == labels.tolist()


@pytest.mark.parametrize("last", ["z9, c1", 'z9, "c1"', " z9 ,c1 ", ' "z,9", c1'])
def test_spaces_may_start_late_in_a_large_file(last, read):
    rows = "".join(f"o{place},c{place % 2}\n" for place in range(40_000))
    partition = read(f"id,label\n{rows}{last}\n")
    assert partition.clusters == ("c0", "c1")
    assert partition.labels[-1] == 1
    assert partition.ids[-1].replace(",", "") == "z9"


@pytest.mark.parametrize("largest", [99, 255, 256, 9_999, 65_536, 2**32, 10**17 - 1, 2**63])
def test_whole_numbers_of_any_length_keep_their_value_in_a_large_file(largest, read):
    partition = read("label\n" + "1\n2\n" * 20_000 + f"{largest}\n" * 2)
    assert tuple(map(int, partition.clusters)) == (1, 2, largest)


def test_a_warning_about_a_file_points_at_the_line_that_read_it(tmp_path):
    path = tmp_path / "regions.csv"
    path.write_text("core:a,core:b,fringe:a,fringe:b\n1,0,0,0\n0,0,1,1\n")
    with pytest.warns(se.SoftevalWarning, match="regions.csv: .*empty core") as caught:
        se.read(path)
    assert caught[0].filename == __file__
