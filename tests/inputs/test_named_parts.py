"""Dicts that hold a partition among other things, or a part of it under each key."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import softeval as se

U = np.array([[0.25, 0.75], [1, 0], [0.5, 0.5], [0.125, 0.875]])
LABELS = np.array([0, 0, 1, 1])


def test_a_name_is_found_one_level_down_unless_two_parts_have_it():
    parts = {"fit": {"mine": LABELS, "rounds": 3}, "seed": 1}
    assert se.as_partition(parts, name="MINE").labels.tolist() == [0, 0, 1, 1]
    parts["other"] = pd.DataFrame({"mine": LABELS[::-1]})
    with pytest.raises(se.InputError, match=r"'fit', 'other' each have 'mine'.* name=fit/mine"):
        se.as_partition(parts, name="mine")
    assert se.as_partition(parts, name="other/mine").labels.tolist() == [1, 1, 0, 0]


@pytest.mark.parametrize("rival", [U, U.T, sparse.csr_array(U), {"cluster": LABELS}])
def test_a_known_field_hides_no_other_partition(rival):
    with pytest.raises(se.InputError, match="several partitions: 'u', 'second'"):
        se.as_partition({"u": U, "second": rival})


@pytest.mark.parametrize("other", [U * 7, U[:2], [["a", "b"]] * 4, "text"])
def test_what_else_a_fit_keeps_is_no_rival(other):
    assert se.as_partition({"u": U, "second": other}).memberships().tolist() == U.tolist()


def test_both_approximations_as_a_three_way_partition():
    fit = {"upper": np.array([[1, 0], [0, 1], [0, 1]]), "lower": np.array([[1, 0], [0, 0], [0, 1]])}
    partition = se.as_partition(fit, kind="three_way")
    assert partition.core.tolist() == [[1, 0], [0, 0], [0, 1]]
    assert partition.fringe.tolist() == [[0, 0], [0, 1], [0, 0]]


def test_a_row_under_each_id():
    partition = se.as_partition(dict(zip("wxyz", U.tolist(), strict=True)))
    assert partition.ids == tuple("wxyz")
    assert partition.memberships().tolist() == U.tolist()


def test_lists_of_names_under_keys_need_the_layout():
    members = {"a": [1, 2], "b": [3]}
    with pytest.raises(se.InputError, match='layout="communities"'):
        se.as_partition(members)
    partition = se.as_partition(members, layout="communities")
    assert (partition.ids, partition.labels.tolist()) == ((1, 2, 3), [0, 0, 1])


@pytest.mark.parametrize(
    "wrap",
    [list, np.array, pd.Series, lambda words: dict(enumerate(words)), lambda w: {"labels": w}],
)
def test_ignore_case_joins_spellings_in_any_container(wrap):
    partition = se.as_partition(wrap(["Oak", "oak ", "Oak", "elm"]), ignore_case=True)
    assert [partition.clusters[i] for i in partition.labels] == ["Oak", "Oak", "Oak", "elm"]
