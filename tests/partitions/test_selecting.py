"""A partition's length, rows and array."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import softeval as se
from softeval.testing import random_partition

KINDS = ["hard", "fuzzy", "possibilistic", "rough", "three_way", "credal"]
MASK = np.arange(12) % 3 == 0
ROWS = [slice(2, 9), slice(None, None, -2), MASK, MASK.tolist(), [3, 3, -1, 0], range(4)]


def masses(partition):
    """For each object, its mass on each set of cluster names."""
    form = partition.to_credal()
    sets = [frozenset(form.clusters[j] for j in np.flatnonzero(r)) for r in form.focal.toarray()]
    return [{s: m for s, m in zip(sets, row, strict=True) if m} for row in form.mass.toarray()]


@pytest.mark.parametrize("kind", KINDS)
def test_a_selection_keeps_the_kind_the_clusters_and_the_masses(kind):
    p = random_partition(kind, 12, 3, rng=0)
    for rows in ROWS:
        positions, part = np.arange(12)[rows], p[rows]
        assert (type(part), part.clusters, len(part)) == (type(p), p.clusters, len(positions))
        assert masses(part) == [masses(p)[row] for row in positions]
    assert np.array_equal(np.asarray(p), p.memberships())
    assert np.asarray(p, dtype=np.float32).dtype == np.float32


def test_ids_follow_and_stay_distinct():
    p = se.HardPartition([0, 1, 2], ids=[7, "7#2", "b"])
    assert p[::-1].ids == ("b", "7#2", 7)
    assert p[[0, 0, 2, 0, -1]].ids == (7, "7#3", "b", "7#4", "b#2")


def test_a_resample_is_still_matched_by_id():
    p, rows = se.HardPartition([0, 0, 1], ids=list("abc")), [0, 0, 1]
    assert se.rand_index(p[rows], p[rows]) == 1
    with pytest.raises(se.InputError, match="ids do not match"):
        se.rand_index(p[rows], p[::-1][rows])


def test_only_ids_without_an_order_lack_one_in_a_selection():
    assert se.rand_index(se.as_partition([{0, 1, 2}, {3}])[2:], [0, 1]) == 1
    with pytest.raises(se.InputError, match="in no order"):
        se.rand_index(se.as_partition([{"a", "b", "c"}, {"d"}])[2:], [0, 1])


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (1, r"use p\[\[1\]\]"),
        (np.int64(1), "one position"),
        (True, "cannot select"),
        ([True, False], "the mask has 2 values and the partition 3"),
        ([True, None, False], "cannot select"),
        (np.ma.array([0, 1], mask=[False, True]), "cannot select"),
        ([0, 3], "holds 3; .* from -3 to 2"),
        ([-4], "holds -4"),
        ([0.0, 1.0], "cannot select"),
        (["a"], "not ids"),
        ([[0, 1]], "cannot select"),
        ((0, 1), "one index"),
        (slice(0.5, 2), "whole numbers"),
        (slice(3, None), "no object"),
        ([], "no object"),
    ],
)
def test_a_bad_selection_is_refused(rows, message):
    with pytest.raises(se.InputError, match=message):
        se.HardPartition([0, 0, 1])[rows]


def test_a_partition_is_no_list_of_rows():
    p = se.HardPartition([0, 0, 1])
    for walk in (iter, reversed):
        with pytest.raises(TypeError):
            walk(p)
    assert pd.Series([p, p]).tolist() == [p, p]


def test_partitions_are_never_read_as_numbers():
    p = se.HardPartition([0, 0, 1])
    for misread in (
        lambda: se.as_partition([p, p]),
        lambda: se.as_partition([[p, p], [p, p]], layout="image"),
        lambda: se.as_partition([p.memberships(), p]),
        lambda: se.as_partition([p, p[1:]]),
        lambda: se.as_partition(pd.Series([p, p])),
        lambda: se.as_partition(SimpleNamespace(memberships=[p, p]), layout="image"),
        lambda: se.FuzzyPartition(p),
        lambda: se.xie_beni(p, p),
    ):
        with pytest.raises(se.InputError, match="<HardPartition: 3 objects"):
            misread()
    with pytest.raises(se.InputError, match="each community"):
        se.as_partition([p, p], layout="communities")


def test_the_extra_cluster_has_a_column_only_on_request():
    form = se.ThreeWayPartition([[1], [0]], [[0], [1]]).to_credal()
    assert (form.has_extra_cluster, form[:1].has_extra_cluster) == (True, True)
    assert form.plausibility().tolist() == [[1], [1]]
    assert form.plausibility(extra_cluster=True).tolist() == [[1, 0], [1, 1]]
    assert form.belief(extra_cluster=True).tolist() == [[1, 0], [0, 0]]


class Shares(se.FuzzyPartition):
    def __init__(self, counts):
        super().__init__(counts, normalize=True)


class Counts(Shares):
    def __init__(self, counts):
        super().__init__(counts)
        self.totals = np.sum(counts, axis=1)


class AboveTheMean(Shares):
    """An object's masses depend on the other objects."""

    def to_credal(self):
        shares = super().to_credal().memberships()
        return se.RoughPartition(shares >= shares.mean(axis=0)).to_credal()


@pytest.mark.parametrize(
    ("cls", "kept"),
    [(Shares, Shares), (Counts, se.FuzzyPartition), (AboveTheMean, se.CredalPartition)],
)
def test_a_subclass_stays_only_where_its_rows_are_all_there_is_to_it(cls, kept):
    p = cls([[1, 3], [2, 3], [9, 1]])
    assert type(p[:2]) is type(p[:]) is type(se.relabel(p, to=[1, 1, 0])) is kept
    assert masses(p[:2]) == masses(p)[:2]
