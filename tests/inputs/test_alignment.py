import pickle

import numpy as np
import pandas as pd
import pytest
from support import KINDS

import softeval as se
from softeval.testing.samples import random_data

LABELS = [0, 0, 1, 2]


@pytest.mark.parametrize("kind", KINDS)
def test_shuffled_rows_are_matched_by_id(kind, rng):
    data, options = random_data(kind, 30, 3, True, rng)
    order = rng.permutation(30)
    r = se.as_partition(data, kind, ids=range(30), **options)
    c = se.as_partition(data[order], kind, ids=map(str, order), **options)
    _, aligned = se.align(r, c)
    assert (aligned.kind, aligned.ids) == (kind, r.ids)
    assert (aligned.memberships() == r.memberships()).all()
    assert se.rand_index(r, c) == 1 > se.rand_index(*se.align(r, c, by="position"))


def test_ids_shifted_by_one_are_an_error():
    r, c = (se.HardPartition(LABELS, ids=range(start, start + 4)) for start in (0, 1))
    with pytest.raises(se.InputError, match=r"reference \(0\).*candidate \(4\).*--align position"):
        se.rand_index(r, c)
    with pytest.warns(se.SoftevalWarning, match="kept the 3 common objects and dropped 1 only"):
        r, c = se.align(r, c, by="common")
    assert (r.labels.tolist(), c.labels.tolist(), c.ids) == ([0, 1, 2], [0, 0, 1], (1, 2, 3))


@pytest.mark.parametrize("ids", [[1, 0, 2, 3], ["4", "3", "2", "1"]])
def test_shuffled_row_numbers_need_a_decision(ids):
    shuffled = pd.Series(LABELS, index=ids)
    with pytest.raises(se.InputError, match="row numbers out of order"):
        se.rand_index(LABELS, shuffled)
    assert se.rand_index(*se.align(LABELS, shuffled, by="position")) == 1


def test_position_where_at_most_one_side_has_ids():
    named = pd.Series(LABELS, index=list("dcba"))
    assert se.as_partition(pd.Series(LABELS)).ids is None
    assert se.rand_index(pd.Series(LABELS), named) == se.rand_index(named, np.array(LABELS)) == 1
    with pytest.raises(se.InputError, match="the reference has no ids"):
        se.align(LABELS, named, by="id")
    with pytest.raises(se.InputError, match="id, position, common"):
        se.align(LABELS, LABELS, by="name")


@pytest.mark.parametrize("ids", [np.array([7, 3, 5, 1]), [7, 3, 5, 1], ["7", "3", "5", "1"]])
def test_ids_are_a_tuple_however_they_are_kept(ids):
    p = se.HardPartition(LABELS, ids=ids)
    for derived in (p, p.to_credal(), p.harden(), pickle.loads(pickle.dumps(p))):
        assert (type(derived.ids), derived.ids) == (tuple, tuple(np.array(ids).tolist()))
    other = se.HardPartition(LABELS[::-1], ids=np.array([1, 5, 3, 7]))
    assert se.align(p, other)[1].labels.tolist() == se.align(p, p)[1].labels.tolist() == LABELS
