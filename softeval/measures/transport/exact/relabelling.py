"""Whether two credal partitions are the same but for the names of their clusters."""

from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from softeval.arrays import Ints, Sparse, distinct_sets, entry_rows, one_hot, widened, with_data
from softeval.measures.transport.sides import Side

Colours: TypeAlias = NDArray[np.uint64]

_TOLERANCE = 1e-12
_FEWEST_TRIES = 64
_WORK, _WORK_PER_TRY = 200_000_000, 50_000


def same_up_to_relabelling(first: Side, second: Side) -> bool:
    """Guess the relabelling by colour refinement, then check it mass by mass.

    So True is certain. Ties are searched depth first, but this is graph isomorphism, so the tries
    are limited. If they run out, False may be wrong, and the general bounds still hold.
    """
    set_colours = _set_colours(first, second)
    one, other = (np.sort(colours[colours > 0]) for colours in set_colours)
    if not np.array_equal(one, other):
        return False
    k = max(first.n_clusters, second.n_clusters)
    focals = [widened(side.focal, k).astype(np.uint64) for side in (first, second)]
    pending = [iter([[np.zeros(k, dtype=np.uint64)] * 2])]
    tries = max(_FEWEST_TRIES, _WORK // (first.mass.nnz + _WORK_PER_TRY))
    while pending and tries > 0:
        guess = next(pending[-1], None)
        if guess is None:
            pending.pop()
            continue
        tries -= 1
        colours = [_refine(*parts) for parts in zip(focals, set_colours, guess, strict=True)]
        orders = [np.argsort(side_colours, kind="stable") for side_colours in colours]
        if np.array_equal(colours[0][orders[0]], colours[1][orders[1]]):
            if _masses_agree(first, second, orders):
                return True
            pending.append(_tie_breaks(colours[0], colours[1]))
    return False


def _tie_breaks(first: Colours, second: Colours) -> Iterator[list[Colours]]:
    """Single out one of some clusters that look alike, with each of its possible partners."""
    distinct, counts = np.unique(first, return_counts=True)
    for tied in distinct[counts > 1][:1]:
        marked = first ^ (np.arange(len(first)) == np.argmax(first == tied))
        for partner in np.flatnonzero(second == tied):
            yield [marked, second ^ (np.arange(len(second)) == partner)]


def _scramble(values: Colours) -> Colours:
    """A hash that keeps 0."""
    for _ in range(2):
        values = (values ^ (values >> np.uint64(31))) * np.uint64(0x9E3779B97F4A7C15)
    return values


def _set_colours(first: Side, second: Side) -> list[Colours]:
    """Equal colours for sets whose masses are equal within the tolerance; 0 for no mass."""
    n = first.form.n_objects
    weights = np.random.default_rng(0).uniform(1, 2, n)
    weighted = [
        with_data(s.mass, s.mass.data * weights[entry_rows(s.mass)]) for s in (first, second)
    ]
    means = [np.ravel(matrix.sum(axis=0)) / n for matrix in weighted]
    peaks = [np.ravel(matrix.max(axis=0).toarray()) for matrix in weighted]
    colours = np.zeros(first.n_sets + second.n_sets, dtype=np.uint64)
    for signatures in (means, peaks):
        values = np.concatenate(signatures)
        order = np.argsort(values)
        classes = np.cumsum(np.diff(values[order], prepend=0) > 4 * _TOLERANCE)
        colours[order] = _scramble(colours[order] + classes.astype(np.uint64))
    return np.split(colours, [first.n_sets])


def _refine(focal: Sparse, set_colours: Colours, colours: Colours) -> Colours:
    """Recolour each cluster by its sets, and those by their clusters, until none splits off."""
    while True:
        n_colours = len(np.unique(colours))
        of_sets = _scramble(set_colours + focal @ _scramble(colours)) * (set_colours > 0)
        colours = _scramble(colours + focal.T @ of_sets)
        if len(np.unique(colours)) <= n_colours:
            return colours


def _masses_agree(first: Side, second: Side, orders: list[Ints]) -> bool:
    focals = [
        widened(side.focal, len(order))[:, order]
        for side, order in zip((first, second), orders, strict=True)
    ]
    table, places = distinct_sets(sparse.vstack(focals, format="csr"))
    one = first.mass @ one_hot(places[: first.n_sets], table.shape[0])
    other = second.mass @ one_hot(places[first.n_sets :], table.shape[0])
    return bool((np.abs((one - other).data) <= _TOLERANCE).all())
