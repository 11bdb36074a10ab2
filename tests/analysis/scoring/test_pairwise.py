"""A list of partitions in `pairwise`."""

import numpy as np
import pytest

import softeval as se


def test_a_list_is_named_by_position_and_each_is_converted_once():
    conversions = []

    class Labels:
        def __array__(self, dtype=None, copy=None):
            conversions.append(self)
            return np.array([0, 0, 1, 2])

    table = se.pairwise([[0, 0, 1, 1], Labels(), se.HardPartition([5, 5, 5, 5])], "soft_purity")
    assert table.index.tolist() == table.columns.tolist() == [0, 1, 2]
    assert table.to_numpy().tolist() == [[1, 1, 0.5], [0.75, 1, 0.5], [1, 1, 1]]
    assert len(conversions) == 1


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ([], "a list or a dict"),
        (np.eye(3), "a list or a dict"),
        (se.HardPartition([0, 1]), "a list or a dict"),
        ([0, 0, 1], "cannot take"),
        ([[0.2, 0.8], [0.5, 0.5]], "not a whole number"),
    ],
)
def test_one_partition_is_no_list_of_them(given, message):
    with pytest.raises(se.InputError, match=message):
        se.pairwise(given)
