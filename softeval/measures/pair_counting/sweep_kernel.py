"""The compiled sweep with a Fenwick tree."""

import numpy as np

from softeval.arrays import Floats, Ints
from softeval.compute.jit import kernel


@kernel
def sweep(ranks: Ints, first: Floats, second: Floats, weights: Floats) -> float:
    """The sum over pairs of the smaller first value times the smaller second value.

    Both lists of values fall. The object of ``first[t]`` has ``second[ranks[t] - 1]`` and that
    weight, or nothing if its rank is 0.
    """
    # The weights, and the weighted values, of the objects seen so far, by rank.
    tree = np.zeros((len(second) + 1, 2))
    total = seen = 0.0
    for t in range(len(ranks)):
        rank = ranks[t]
        if rank == 0:
            continue
        value, weight = second[rank - 1], weights[rank - 1]
        larger_weights = larger_values = 0.0
        node = rank
        while node:
            larger_weights += tree[node, 0]
            larger_values += tree[node, 1]
            node &= node - 1
        total += weight * first[t] * (larger_weights * value + (seen - larger_values))
        seen += weight * value
        node = rank
        while node < len(tree):
            tree[node, 0] += weight
            tree[node, 1] += weight * value
            node += node & -node
    return total
