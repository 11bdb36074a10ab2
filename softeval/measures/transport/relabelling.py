"""Whether two credal partitions are the same but for the names of their clusters."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from softeval.arrays import Ints, Sparse, distinct_sets, entry_rows, one_hot, widened, with_data
from softeval.measures.transport.sides import Side

Colours: TypeAlias = NDArray[np.uint64]

_TOLERANCE = 1e-12
_MOST_TIE_BREAKS = 64


def same_up_to_relabelling(first: Side, second: Side) -> bool:
    """Guess the relabelling by colour refinement, then check it mass by mass.

    So True is certain. False can be wrong only for clusters with contrived symmetries, and then
    the general bounds still hold.
    """
    set_colours = _set_colours(first, second)
    one, other = (np.sort(colours[colours > 0]) for colours in set_colours)
    if not np.array_equal(one, other):
        return False
    k = max(first.n_clusters, second.n_clusters)
    focals = [widened(side.focal, k).astype(np.uint64) for side in (first, second)]
    colours = [np.zeros(k, dtype=np.uint64), np.zeros(k, dtype=np.uint64)]
    for _ in range(_MOST_TIE_BREAKS):
        colours = [_refine(*parts) for parts in zip(focals, set_colours, colours, strict=True)]
        orders = [np.argsort(side_colours, kind="stable") for side_colours in colours]
        if _masses_agree(first, second, orders):
            return True
        ranked = colours[0][orders[0]]
        ties = np.flatnonzero(ranked[1:] == ranked[:-1])
        if len(ties) == 0 or not np.array_equal(ranked, colours[1][orders[1]]):
            break
        for side_colours, order in zip(colours, orders, strict=True):
            side_colours[order[ties[0]]] ^= np.uint64(1)
    return False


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
    for _ in range(3):
        of_sets = _scramble(set_colours + focal @ _scramble(colours)) * (set_colours > 0)
        colours = _scramble(colours + focal.T @ of_sets)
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
