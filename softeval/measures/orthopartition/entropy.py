"""The lower and upper logical entropy."""

import numpy as np

from softeval.arrays import distinct_sets
from softeval.errors import check_number
from softeval.measures.completions.squares import check_search, greatest_squares, least_squares
from softeval.measures.door.registration import register_measure
from softeval.partitions.base import CredalPartition
from softeval.results import Bounds


@register_measure(
    "logical_entropy",
    bounds=(0, 1),
    greater_is_better=None,
    view="sets",
    n_partitions=1,
    cost="nf, and a search over the clusters",
    family="rough and three-way",
)
def logical_entropy(partition: CredalPartition, *, tol: float = 0) -> Bounds:
    """Logical entropy: its least and greatest value over the completions of the sets.

    For a hard partition both are 1 less the sum of the squared shares of the clusters. The least
    is NP-hard. If its search cannot finish, `TooLargeError` gives the proved range. Where that is
    no wider than ``tol``, ``low`` is its lower end.

    >>> logical_entropy([[1, 0], [1, 0], [1, 1], [0, 1]])
    Bounds(low=0.375, high=0.5)
    """
    check_number("tol", tol, 0)
    sets, places = distinct_sets(partition.sets_view)
    counts, square = np.bincount(places), partition.n_objects**2
    found, low = ((square - total) / square for total in greatest_squares(sets, counts))
    check_search("the lower entropy", Bounds(low, found), tol)
    return Bounds(low, (square - least_squares(sets, counts)) / square)
