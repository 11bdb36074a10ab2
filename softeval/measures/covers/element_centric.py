"""The element-centric similarity of Gates and others.

With R and C a cover's rows and columns scaled to sum to 1, a walk from each object ends at each
other with the affinity ``V = (1 - alpha) R (I - alpha C'R)^-1 C'``, given that it takes a step. The
rows of V sum to 1, so the score is the sum of the smaller of the two covers' affinities, over n.
That is 0 for two objects unless overlaps link them in both covers.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from softeval.arrays import (
    Floats,
    Ints,
    Sparse,
    column_sums,
    dot,
    entry_rows,
    from_lengths,
    joint_codes,
    row_lengths,
    row_products,
    scale_rows,
    with_data,
)
from softeval.compute.jobs import Job, results_of
from softeval.errors import TooLargeError, check_share
from softeval.measures.covers.groups import Sets, count_objects, groups_of
from softeval.measures.covers.meetings import check_pairs
from softeval.measures.door.registration import register_measure
from softeval.results import clip_unit
from softeval.statistics.contingency import check_table_size, contingency
from softeval.statistics.pair import AlignedPair

MAX_LINKED_PAIRS_OF_CLUSTERS = 50_000_000
_BLOCK_PAIRS = 2_000_000
_MOST_ROWS = 256


@register_measure(
    "element_centric",
    bounds=(0, 1),
    greater_is_better=True,
    view="sets",
    properties={"symmetric", "reflexive", "triangle"},
    cost="nf + k³, and the pairs of linked sets",
    family="overlapping",
    takes_pair=True,
)
def element_centric(pair: AlignedPair, *, alpha: float = 0.9) -> float:
    """Element-centric similarity: how alike random walks through the two covers are.

    It is that of Gates and others (2019). A step leads to one of the object's clusters and on to
    one of its members. With W the matrix of steps, ``Π = (1 - alpha) (I - alpha W)⁻¹``, and the
    score is ``1 - Σ|Π₁ - Π₂| / (2 alpha n)``. An object in no cluster gets one of its own.

    Parameters
    ----------
    reference, candidate
        Anything that `as_partition` takes.
    alpha
        The probability that a walk goes on, strictly between 0 and 1.

    Examples
    --------
    >>> round(element_centric([0, 0, 1, 1], [0, 0, 0, 0]), 4)
    0.5
    """
    alpha = check_share("alpha", alpha)
    n, groups = count_objects(pair, "element_centric"), pair.statistic(groups_of)
    one, other = (_Walks(side) for side in groups.sides)
    is_lone = (one.components < 0) | (other.components < 0)
    lone, linked = np.flatnonzero(is_lone), np.flatnonzero(~is_lone)
    order, cell_sizes = _by_cell(joint_codes(one.components[linked], other.components[linked]))
    check_pairs(int(cell_sizes @ cell_sizes), len(is_lone))
    one.solve(alpha)
    other.solve(alpha)
    linked, weights = linked[order], groups.weights

    def smaller(rows: slice, columns: slice) -> float:
        xs, ys = linked[rows], linked[columns]
        affinities = one.affinities(xs, ys)
        np.minimum(affinities, other.affinities(xs, ys), out=affinities)
        return dot(np.einsum("y,yx->x", weights[ys], affinities), weights[xs])

    tiles = list(_tiles(cell_sizes))
    works = [(rows.stop - rows.start) * (columns.stop - columns.start) for rows, columns in tiles]
    jobs = (Job(partial(smaller, *tile), work) for tile, work in zip(tiles, works, strict=True))
    total = sum(results_of(jobs, "pairs", sum(works)))
    # With a cluster of its own on either side, an object has an affinity only to itself there.
    total += dot(weights[lone], np.minimum(one.returns(lone), other.returns(lone)))
    return clip_unit(total / n)


def _by_cell(codes: Ints) -> tuple[Ints, Ints]:
    """An order in which equal codes form runs, the longest first, and the lengths of the runs."""
    _, places, sizes = np.unique(codes, return_inverse=True, return_counts=True)
    return np.lexsort((places, -sizes[places])), np.sort(sizes)[::-1]


def _tiles(cell_sizes: Ints) -> Iterator[tuple[slice, slice]]:
    """Some rows at a time, with the columns of the cells in which they lie."""
    ends, start = np.cumsum(cell_sizes), 0
    while len(ends) and start < ends[-1]:
        first = np.searchsorted(ends, start, side="right")
        stop = min(start + int(np.clip(_BLOCK_PAIRS // cell_sizes[first], 1, _MOST_ROWS)), ends[-1])
        last = np.searchsorted(ends, stop)
        yield slice(start, stop), slice(ends[first] - cell_sizes[first], ends[last])
        start = stop


class _Walks:
    """One cover's affinities between groups. Building it checks its size, and `solve` works."""

    def __init__(self, side: Sets) -> None:
        from scipy.sparse import csgraph

        sets, self._of_groups = side.distinct, side.of_groups
        check_table_size(sets, sets)
        sizes = sets.T @ side.weights
        self._into = scale_rows(sets, row_lengths(sets))
        self._out_of = with_data(sets, 1 / sizes[sets.indices])
        members = with_data(sets, self._out_of.data * side.weights[entry_rows(sets)])
        # From cluster to cluster, through one member.
        self._steps = contingency(members, self._into) if sets.nnz else sparse.csr_array((0, 0))
        self._labels: Ints = csgraph.connected_components(self._steps, directed=False)[1]
        counts = np.bincount(self._labels)
        if (pairs := int(counts @ counts)) > MAX_LINKED_PAIRS_OF_CLUSTERS:
            raise TooLargeError(
                f"overlaps link up to {counts.max():,} clusters, which makes {pairs:,} pairs of "
                f"them, over the limit of {MAX_LINKED_PAIRS_OF_CLUSTERS:,}; use omega_index or "
                "bcubed"
            )
        of_sets = np.full(sets.shape[0], -1)
        of_sets[entry_rows(sets)] = self._labels[sets.indices]
        # For each group, the set of linked clusters that it is in, or -1.
        self.components: Ints = of_sets[self._of_groups]

    def solve(self, alpha: float) -> None:
        self._ends = (1 - alpha) * _inverse_by_blocks(alpha * self._steps, self._labels)

    def affinities(self, xs: Ints, ys: Ints) -> Floats:
        """From an object of each group x to one of each group y, as ys x xs."""
        targets = self._out_of[self._of_groups[ys]]
        used = np.flatnonzero(column_sums(targets))
        at_clusters = (self._into[self._of_groups[xs]] @ self._ends)[:, used]
        found: Floats = targets[:, used] @ at_clusters.T.toarray(order="C")
        return found

    def returns(self, groups: Ints) -> Floats:
        """From an object of each group to itself."""
        sets, places = np.unique(self._of_groups[groups], return_inverse=True)
        into, out_of = self._into[sets], self._out_of[sets]
        rows, left, right = row_products(into, out_of)
        found: Floats = (row_lengths(into) == 0).astype(np.float64)
        if len(rows):
            ends = np.ravel(self._ends[into.indices[left], out_of.indices[right]])
            found += np.bincount(rows, into.data[left] * ends * out_of.data[right], len(sets))
        return found[places]


def _inverse_by_blocks(steps: Sparse, labels: Ints) -> Sparse:
    """The inverse of ``I - steps``, which links only rows of equal labels.

    Blocks of one size are inverted together, since hard clusters make a block each.
    """
    order, sizes = _by_cell(labels)
    steps, start = steps[order][:, order], 0
    values: list[Any] = [np.zeros(0)]
    columns = [np.zeros(0, dtype=np.int64)]
    for size, count in reversed(list(zip(*np.unique(sizes, return_counts=True), strict=True))):
        part = steps[start : start + size * count]
        stack = np.tile(np.eye(size), (count, 1))
        stack[entry_rows(part), (part.indices - start) % size] -= part.data
        values.append(np.linalg.inv(stack.reshape(count, size, size)).ravel())
        members = order[start : start + size * count].reshape(count, size)
        columns.append(np.repeat(members, size, axis=0).ravel())
        start += size * count
    lengths = np.repeat(sizes, sizes)
    inverse = from_lengths(np.concatenate(values), np.concatenate(columns), lengths, len(labels))
    return inverse[np.argsort(order)]
