"""The lower and upper logical entropy."""

import numpy as np

from softeval.arrays import distinct_sets
from softeval.errors import warn
from softeval.measures.completions.squares import greatest_squares, least_squares
from softeval.measures.decorator import register_measure
from softeval.partitions.credal import CredalPartition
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
def logical_entropy(partition: CredalPartition) -> Bounds:
    """Logical entropy: its least and greatest value over the completions of the sets.

    For a hard partition both are 1 less the sum of the squared shares of the clusters. The least
    is NP-hard. If its search cannot finish, ``low`` is a proved bound, and a warning gives the gap.

    >>> logical_entropy([[1, 0], [1, 0], [1, 1], [0, 1]])
    Bounds(low=0.375, high=0.5)
    """
    sets, places = distinct_sets(partition._sets)
    counts, square = np.bincount(places), partition.n_objects**2
    found, low = ((square - total) / square for total in greatest_squares(sets, counts))
    if low < found:
        warn(
            "the lower entropy is not exact: too many clusters share boundaries to finish the "
            f"search. It lies between {low:.9f}, which is returned, and {found:.9f}"
        )
    return Bounds(low, (square - least_squares(sets, counts)) / square)
