"""Less usual ways to lay out a table or to name its columns. Each states its own partition."""

import numpy as np
import pandas as pd
import pytest

import softeval as se

U = np.array([[0.25, 0.75], [1, 0], [0.5, 0.5], [0.125, 0.875]])
# Masses on ∅, {a} and {a,b}, and what they leave to a, to b and to the noise.
MASS, SHARES = [[0.5, 0.5, 0], [0, 0.5, 0.5]], [[0.5, 0, 0.5], [0.75, 0.25, 0]]


@pytest.mark.parametrize(
    "header",
    [
        ["∅", "{a}", "{a, b}"],
        ["frozenset()", "frozenset({a})", "frozenset({a, b})"],
        ["()", "(a,)", "(a, b)"],
        [(), ("a",), ("a", "b")],
    ],
)
def test_focal_sets_as_python_and_people_write_them(header):
    table = pd.DataFrame(MASS, columns=pd.Index(header, tupleize_cols=False))
    partition = se.as_partition(table)
    assert partition.clusters == ("a", "b")
    assert partition.memberships().tolist() == SHARES


def test_a_column_of_sets_is_rough(read):
    partition = read('id,set\nx,{a}\ny,"{a,b}"\nz,{}\n')
    assert partition.upper.tolist() == [[1, 0], [1, 1], [0, 0]]


def test_a_long_table_by_the_columns_that_are_named(read):
    text = "w,run,k,o\n0.25,7,a,x\n0.75,7,b,x\n1,7,b,y\n"
    partition = read(text, layout="long", columns="o+k+w")
    assert (partition.ids, partition.clusters) == (("x", "y"), ("a", "b"))
    assert partition.memberships().tolist() == [[0.25, 0.75], [0, 1]]


def test_whole_numbers_beside_memberships_are_left_out():
    table = pd.DataFrame({"a": U[:, 0], "b": U[:, 1], "best": [2, 1, 1, 2]})
    assert se.as_partition(table).memberships().tolist() == U.tolist()


def test_a_first_word_that_comes_again_far_below_is_a_label(read):
    labels = ["rare", *["one", "two"] * 200, "rare"]
    assert se.rand_index(labels, read("\n".join(labels))) == 1


@pytest.mark.parametrize("n_objects", [30, 1500])
@pytest.mark.parametrize("separator", [",", " "])
def test_objects_in_columns(read, rng, n_objects, separator):
    weights = rng.dirichlet([1, 1, 1], n_objects)
    text = "\n".join(separator.join(map(repr, row)) for row in weights.T.tolist())
    assert read(text).memberships().tolist() == weights.tolist()


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("id,cluster,weight\nx,a,0.5\nx,a,0.5\n", {}, "line 3: .* repeats the object 'x'"),
        ("id,cluster,weight\nx,a,0.5\nx,,0.5\n", {}, "line 3: a missing value cannot name"),
        ("a,b,c,d\n1,2,3,4\n", {"layout": "long"}, "a long table has the columns"),
        ("a,b\n1,0\n0,1\n", {"name": "c"}, "name='c' names no column; use one of: 'a', 'b'"),
        ("{1},{2},{1;2}\n1,0,0\n0,0,1\n", {}, "'{1;2}' looks like several clusters"),
        ('a,b,"a,b"\n0.5,0,0.5\n0,1,0\n', {}, "'a,b' may be a set of clusters"),
        ("id;a;b;a+b\nx;0,5;0;0,5\ny;0;1;0\n", {}, r"'a\+b' may be a set of clusters"),
        ("id,cluster,mass\nx,a,0.5\nx,a|b,0.5\ny,b,1\n", {}, r"'a\|b' may be a set"),
        ("id,x,y\na,0.5,0\nb,0,1\na b,0.5,0\n", {"transpose": True}, "'a b' may be a set"),
        ('id,x,y\n{a},0.5,0\n{b},0,1\n"{a,b}",0.5,0\n', {"transpose": True}, "'{a}' is a set"),
        ("core:a,CORE:a\n1,0\n0,1\n", {}, "two columns mean 'CORE:a'"),
        ("upper:a,membership:a\n1,1\n1,1\n", {}, "mixes upper and membership"),
        ("{a},{b}\n1,0\n0,1\n", {"focal": [{0}, {1}]}, "name their focal sets already"),
        ("label,outlier\na,0\n,1\n", {"outlier_label": "a"}, "leave out outlier_label="),
        ("a,b\n1,\n,1\n", {"missing": "any"}, "every object has a missing value"),
        ("1\n2\n", {"skip": -1}, "skip=-1 must be a number of lines"),
        ("1\n2\n", {"sep": "::"}, "sep='::' must be one character"),
    ],
)
def test_what_is_refused_names_its_cause(read, text, options, cause):
    with pytest.raises(se.InputError, match=cause):
        read(text, **options)


def test_a_column_that_may_be_a_set_is_read_as_stated():
    table = pd.DataFrame([[0.5, 0, 0.5], [0, 1, 0]], columns=[1, 2, "1 2"])
    with pytest.raises(se.InputError, match="may be a set"):
        se.as_partition(table)
    with pytest.raises(se.InputError, match="may be a set"):
        se.as_partition([{"a": 0.5, "a,b": 0.5}, {"b": 1}])
    assert se.as_partition(table, kind="fuzzy").n_clusters == 3
    credal = se.as_partition(table, focal=[{1}, {2}, {1, 2}])
    assert credal.plausibility().tolist() == [[1, 0.5], [0, 1]]


@pytest.mark.parametrize("has_row_numbers", [False, True])
def test_a_later_column_of_distinct_numbers_is_not_passed_over(tmp_path, has_row_numbers):
    labels, ids = np.arange(12) // 4, np.arange(12) * 7 + 100
    table = pd.DataFrame(np.eye(3)[labels] * 0.7 + 0.1, columns=list("abc")).assign(vehicle=ids)
    path, truth = tmp_path / "u.csv", pd.Series(labels, index=ids)
    table.sample(frac=1, random_state=0, ignore_index=True).to_csv(path, index=has_row_numbers)
    with pytest.raises(se.InputError, match="use ids='vehicle' if it names the objects"):
        se.read(path)
    assert se.accuracy(truth, se.read(path, ids="vehicle")) == pytest.approx(0.8)
    assert se.read(path, columns="a+b+c").n_clusters == 3
    assert se.as_partition(table.set_axis(ids + 1)).ids == tuple(ids + 1)
