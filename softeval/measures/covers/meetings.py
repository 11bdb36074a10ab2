"""Visiting the pairs of objects that share a cluster, and no others."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np

from softeval.arrays import (
    Floats,
    Ints,
    Sparse,
    blocks,
    column_sums,
    entry_rows,
    from_lengths,
    joint_codes,
    row_lengths,
    row_products,
)
from softeval.compute.jobs import Job, results_of
from softeval.errors import TooLargeError
from softeval.measures.covers.groups import Groups
from softeval.statistics.contingency import MAX_TABLE_ENTRIES

T = TypeVar("T")

MAX_PAIRS = 10_000_000_000
_BLOCK_PAIRS = 500_000
# In a dense product, this many clusters cost a pair as much as visiting it.
_CLUSTERS_PER_VISIT = 500


class Block(NamedTuple):
    """Ordered pairs of rows that meet, each row with itself included."""

    rows: slice
    # The first row of each pair, counted from the start of the block, and its second row.
    first: Ints
    second: Ints
    # For each cover, how many clusters the two share.
    shared: Sequence[Floats]


def check_pairs(count: float, n_sets: int) -> None:
    """Refuse a job that would take more than some minutes."""
    if count > MAX_PAIRS:
        raise TooLargeError(
            f"the objects fall into {n_sets:,} groups of equal sets, with about {count:,.0f} "
            f"linked pairs, over the limit of {MAX_PAIRS:,}; score a sample of the objects, or "
            "use overlapping_nmi or best_match"
        )


class Meetings:
    """The pairs of rows that share a cluster in each of one or two covers.

    A row stands for as many objects as its weight. Building this checks the size of the job.
    """

    def __init__(self, covers: Sequence[Sparse], weights: Floats) -> None:
        self._covers, self.weights, n = covers, weights, len(weights)
        width = sum(cover.shape[1] for cover in covers)
        dense_cost = n * (1 + width / _CLUSTERS_PER_VISIT)
        entries = np.prod([row_lengths(cover) for cover in covers], axis=0)
        self._cells, self._costs = None, np.full(n, dense_cost)
        if entries.sum() < min(n * dense_cost, MAX_TABLE_ENTRIES):
            cells = covers[0] if len(covers) == 1 else _intersections(*covers)
            costs = cells @ column_sums(cells) + 1
            if costs.sum() < n * dense_cost or n * width > MAX_TABLE_ENTRIES:
                self._cells, self._costs = cells, costs
        if self._cells is None and n * width > MAX_TABLE_ENTRIES:
            raise TooLargeError(
                f"the objects lie in {entries.sum():,} intersections of clusters, over the limit "
                f"of {MAX_TABLE_ENTRIES:,}; drop those that are in very many clusters"
            )
        check_pairs(self._costs.sum(), n)

    def by_shared_clusters(self) -> list[int]:
        """At j, the unordered pairs of distinct objects that share j > 0 clusters in each cover.

        With two covers, place 0 holds the pairs that share some in both, but not equally many.
        """
        lengths = [row_lengths(cover) for cover in self._covers]
        size, weights = int(lengths[0].max()) + 1, self.weights

        def count(shared: Sequence[Floats] | Sequence[Ints], amounts: Floats) -> Floats:
            places = np.where(shared[0] == shared[-1], shared[0], 0).astype(np.int64)
            return np.bincount(places, amounts, size).astype(np.float64)

        def of_block(block: Block) -> Floats:
            return count(block.shared, weights[block.rows][block.first] * weights[block.second])

        with_itself = count(lengths, weights * np.all(lengths, axis=0))
        return [int(pairs) // 2 for pairs in np.sum(self._map(of_block), axis=0) - with_itself]

    def sums(self, *terms: Callable[..., Floats | float]) -> Floats:
        """Terms x rows: each term of the shared counts, summed over the objects a row meets."""

        def of_block(block: Block) -> list[Floats]:
            weights, n = self.weights[block.second], block.rows.stop - block.rows.start
            amounts = (weights * term(*block.shared) for term in terms)
            return [np.bincount(block.first, each, n).astype(np.float64) for each in amounts]

        return np.concatenate(self._map(of_block), axis=1)

    def _map(self, summary: Callable[[Block], T]) -> list[T]:
        if self._cells is None:
            dense = [cover.astype(np.float32).toarray() for cover in self._covers]
            find = partial(_dense_block, dense)
        else:
            find = partial(_sparse_block, self._covers, self._cells, self._cells.T.tocsr())

        def run(rows: slice) -> T:
            return summary(find(rows))

        costs = self._costs.astype(np.int64)
        jobs = (Job(partial(run, rows), costs[rows].sum()) for rows in blocks(costs, _BLOCK_PAIRS))
        return results_of(jobs, "pairs", costs.sum())


def all_meetings(groups: Groups) -> list[Meetings]:
    """Those of the first cover's distinct sets, of the second's, and of the groups in both."""
    alone = [Meetings([side.distinct], side.weights) for side in groups.sides]
    return [*alone, Meetings([side.by_group() for side in groups.sides], groups.weights)]


def _intersections(first: Sparse, second: Sparse) -> Sparse:
    """The cover whose clusters are the intersections of one cover's with the other's."""
    _, left, right = row_products(first, second)
    codes = joint_codes(first.indices[left], second.indices[right])
    used, cells = np.unique(codes, return_inverse=True)
    lengths = row_lengths(first) * row_lengths(second)
    return from_lengths(np.ones(len(cells)), cells, lengths, len(used))


def _sparse_block(covers: Sequence[Sparse], cells: Sparse, members: Sparse, rows: slice) -> Block:
    common = cells[rows] @ members
    first, second = entry_rows(common), common.indices
    if len(covers) == 1:
        return Block(rows, first, second, [common.data])
    # Two rows that share x clusters and y clusters share x * y intersections, and mostly just one.
    in_first, several = np.ones(common.nnz), np.flatnonzero(common.data > 1)
    sets = covers[0]
    in_first[several] = row_lengths(
        sets[rows.start + first[several]].multiply(sets[second[several]])
    )
    return Block(rows, first, second, [in_first, common.data / in_first])


def _dense_block(covers: Sequence[Floats], rows: slice) -> Block:
    counts = [cover[rows] @ cover.T for cover in covers]
    meet = (counts[0] > 0) & (counts[-1] > 0)
    first, second = np.nonzero(meet)
    return Block(rows, first, second, [each[meet].astype(np.float64) for each in counts])
