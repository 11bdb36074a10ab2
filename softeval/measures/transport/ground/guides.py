"""What it costs one object to take two labels, given a table of all the others.

These costs steer the searches for couplings and completions. No bound rests on their being right.
"""

from collections.abc import Iterator

import numpy as np

from softeval.arrays import Floats
from softeval.errors import TooLargeError
from softeval.measures.transport.ground.bases import Base, Moves
from softeval.measures.transport.sides import Side

MAX_TABLE_CELLS = 25_000_000


def table_shape(first: Side, second: Side) -> tuple[int, int]:
    """The shape of a dense table of the two sides, with the outliers last."""
    k, m = first.n_clusters, second.n_clusters
    if k * m > MAX_TABLE_CELLS:
        raise TooLargeError(
            f"two soft partitions with {k:,} x {m:,} clusters are over the limit of "
            f"{MAX_TABLE_CELLS:,} pairs of clusters for transport; use rand_alpha, or harden one"
        )
    return k + 1, m + 1


def label_costs(base: Base, table: Floats) -> Floats:
    """Whether the object must move, or for any other base the pairs that it disagrees on."""
    if isinstance(base, Moves):
        return matching_costs(table)
    costs = np.zeros(table.shape)
    costs[:-1] += table[:-1].sum(axis=1)[:, None]
    costs[:, :-1] += table[:, :-1].sum(axis=0)
    costs[:-1, :-1] -= 2 * table[:-1, :-1]
    return costs


def matching_costs(table: Floats) -> Floats:
    """0 on the best one-to-one matching of clusters and for an outlier on both sides, else 1."""
    from scipy.optimize import linear_sum_assignment

    costs = np.ones(table.shape)
    costs[linear_sum_assignment(table[:-1, :-1], maximize=True)] = 0
    costs[-1, -1] = 0
    return costs


def starting_costs(base: Base, table: Floats, count: int) -> Iterator[Floats]:
    """Costs to start from: by the most similar clusters, by the table, then by other matchings."""
    yield matching_costs(table)
    if count > 1:
        yield label_costs(base, table)
    rng = np.random.default_rng(0)
    for _ in range(count - 2):
        yield matching_costs((table + table.mean()) * rng.random(table.shape))
