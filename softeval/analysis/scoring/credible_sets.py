"""The set of clusters that each object believes to a level, and whether its class is in it."""

import numpy as np

from softeval.arrays import (
    Floats,
    Ints,
    Sparse,
    blocks,
    entries_at,
    entry_rows,
    on_pattern_of,
    ranges,
    row_lengths,
    row_sums,
)
from softeval.partitions.base import CredalPartition
from softeval.partitions.beliefs import real_memberships
from softeval.partitions.masses import TIE
from softeval.partitions.nested import NestedForm
from softeval.statistics.pair import AlignedPair

LEVELS = np.arange(101) / 100
# A belief that is this close to a level reaches it.
_ROUNDING = 1e-9
_BLOCK_ENTRIES = 100_000


def sizes_and_hits(pair: AlignedPair, classes: Ints) -> Floats:
    """Two rows of weighted sums over the objects, with a column for each of `LEVELS`.

    ``classes`` has the class of each cluster, or -1.
    """
    candidate, weights = pair.candidate, pair.weights
    truth, view = real_memberships(pair.reference), real_memberships(candidate)
    sets = _NestedSets(candidate) if isinstance(candidate, NestedForm) else _ListedSets(candidate)
    added = np.zeros((2, len(LEVELS) + 1))
    for rows in blocks(sets.costs, _BLOCK_ENTRIES):
        block = view[rows]
        if block.nnz:
            turns, partners = _Turns(block), classes[block.indices]
            levels, has_class = turns.first_levels(sets.belief_before(rows, turns)), partners >= 0
            hits = entries_at(truth[rows], entry_rows(block)[has_class], partners[has_class])
            own = None if weights is None else weights[rows][turns.objects]
            hits = hits if own is None else hits * own[has_class]
            added[0] += np.bincount(levels, own, added.shape[1])
            added[1] += np.bincount(levels[has_class], hits, added.shape[1])
    return added.cumsum(axis=1)[:, :-1]


class _Turns:
    """The stored memberships in the order in which they are taken, one object after another."""

    def __init__(self, view: Sparse) -> None:
        self.view, self.objects, turns = view, entry_rows(view), np.arange(view.nnz)
        self.entries = np.lexsort((-view.data, self.objects))
        self.of_entries = np.empty_like(turns)
        self.of_entries[self.entries] = turns
        # For each turn, the first of the same object, and the first of those that tie with it.
        falling, self.first = view.data[self.entries], view.indptr[self.objects]
        is_lower = np.diff(falling, prepend=0) < -TIE * falling[self.first]
        self.first_tied = np.maximum.accumulate(np.where(is_lower, turns, self.first))

    def first_levels(self, belief_before: Floats) -> Ints:
        """For each stored membership, the first level whose set holds it; past the last if none."""
        levels = np.searchsorted(LEVELS, belief_before + _ROUNDING, side="right")
        return np.where(self.first_tied == self.first, 0, levels)[self.of_entries]


class _ListedSets:
    """Any masses. A set's mass is believed from the turn on which its last cluster is taken."""

    def __init__(self, form: CredalPartition) -> None:
        focal = form.focal[:, : form.n_real_clusters]
        used = np.flatnonzero(row_lengths(focal))
        self._mass, self._focal = form.mass[:, used], focal[used]
        held = on_pattern_of(self._mass, np.ones(self._mass.nnz, dtype=np.int64), len(used))
        self.costs: Ints = held @ row_lengths(self._focal)

    def belief_before(self, rows: slice, turns: _Turns) -> Floats:
        """For each turn, the share of the object's mass that is believed before it and its ties."""
        mass, view = self._mass[rows], turns.view
        sizes, objects = row_lengths(self._focal)[mass.indices], entry_rows(mass)
        members = self._focal.indices[ranges(self._focal.indptr[mass.indices], sizes)]
        from_1 = on_pattern_of(view, turns.of_entries + 1, view.shape[1])
        of_members = entries_at(from_1, np.repeat(objects, sizes), members).astype(np.int64)
        last = np.maximum.reduceat(of_members, np.cumsum(sizes) - sizes)
        running = np.bincount(last, mass.data / row_sums(mass)[objects], view.nnz + 1).cumsum()
        return np.asarray(running[turns.first_tied] - running[turns.first])


class _NestedSets:
    """Possibility degrees, whose belief in a set is the largest less the largest outside it."""

    def __init__(self, form: NestedForm) -> None:
        self._degrees = form.plausibility(sparse=True)
        self.costs = row_lengths(self._degrees)

    def belief_before(self, rows: slice, turns: _Turns) -> Floats:
        falling = entries_at(self._degrees[rows], turns.objects, turns.view.indices[turns.entries])
        return np.asarray(1 - falling[turns.first_tied] / falling[turns.first])
