"""The general checks, each with the advice that it gives."""

import numpy as np
import pandas as pd
import pytest

import softeval as se


def test_ids_taken_for_labels(read):
    text = "gene\n" + "\n".join(f"g{number}" for number in range(20))
    with pytest.warns(se.SoftevalWarning, match="alone in its cluster"):
        read(text, header=True)
    assert read(text, header=True, kind="hard").n_clusters == 20


def test_several_labels_in_a_cell(read):
    text = "node,community\n1,1\n2,1 2\n3,2\n4,2\n5,1\n6,1 2"
    with pytest.warns(se.SoftevalWarning, match="took '1 2' for one label"):
        read(text)
    assert read(text, kind="hard").n_clusters == 3


def test_a_square_matrix_may_hold_similarities(rng):
    matrix = rng.dirichlet(np.ones(12), 12)
    with pytest.warns(se.SoftevalWarning, match="12 rows for objects and 12 columns"):
        se.as_partition(matrix)
    assert se.as_partition(matrix, "fuzzy").memberships() == pytest.approx(matrix)


@pytest.mark.parametrize("last", ["Mean", "n = 40", "Source: own data", "17"])
def test_a_last_row_unlike_the_rest(last, read):
    with pytest.warns(se.SoftevalWarning, match="line 42 is unlike the other rows"):
        read("species\n" + "setosa\nvirginica\n" * 20 + last)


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
