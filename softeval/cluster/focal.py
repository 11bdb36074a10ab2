"""What the evidential algorithms share: the focal sets, and masses as a partition."""

from itertools import combinations
from math import comb

import numpy as np

from softeval.arrays import Bools, Floats
from softeval.cluster.base import Clustering
from softeval.cluster.checks import check_entries
from softeval.errors import TooLargeError
from softeval.partitions.base import CredalPartition

FAMILIES = ("simple", "pairs", "full")
MAX_FOCAL_SETS = 4096


def focal_family(family: str, n_clusters: int, n_objects: int) -> Bools:
    """Sets x clusters, in the order of the numbers whose bits they are: the empty set first."""
    k = int(n_clusters)
    largest = {"simple": 1, "pairs": 2, "full": k}[family]
    way_out = "ask for fewer clusters" + ', or use focal_sets="simple"' * (family != "simple")
    sizes, count = sorted({*range(min(largest, k, MAX_FOCAL_SETS) + 1), k}), 0
    for size in sizes:
        count += comb(k, size)
        if count > MAX_FOCAL_SETS:
            needed = f"2^{k}" if family == "full" else f"{sum(comb(k, s) for s in sizes):,}"
            raise TooLargeError(
                f'focal_sets="{family}" with {k} clusters would need {needed} sets, over the '
                f"limit of {MAX_FOCAL_SETS:,}; {way_out}"
            )
    check_entries(n_objects, count, "the masses", way_out)
    table = np.zeros((count, k), dtype=bool)
    for row, members in enumerate(s for size in sizes for s in combinations(range(k), size)):
        table[row, list(members)] = True
    return table[np.lexsort(table.T)]


def credal_clustering(mass: Floats, focal: Bools) -> Clustering:
    """From objects x sets of masses. Labels follow the largest pignistic probability."""
    partition = CredalPartition(mass, focal)
    return Clustering(partition, partition.harden("first").labels)
