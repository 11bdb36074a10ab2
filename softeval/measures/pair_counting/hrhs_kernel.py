"""The compiled loop over pairs for the HRHS counts."""

import numpy as np

from softeval.arrays import Floats, Ints
from softeval.measures.jit import kernel

Operand = tuple[Floats, Ints, Ints, Floats]

# A tile of the memberships, with the sums, stays in the first-level cache.
_TILE = 256


@kernel
def _fill_together(side: Operand, x: int, first: int, out: Floats) -> None:
    """The degree, the sum of the smaller memberships, to which x is with first, first + 1, ..."""
    columns, starts, clusters, values = side
    width = len(out)
    if len(clusters) == len(starts) - 1:  # hard
        label, labels = clusters[x], clusters[first : first + width]
        for t in range(width):
            out[t] = 1.0 if labels[t] == label else 0.0
    elif len(columns):
        for t in range(width):
            out[t] = 0.0
        for entry in range(starts[x], starts[x + 1]):
            own, column = values[entry], columns[clusters[entry], first : first + width]
            for t in range(width):
                out[t] += own if own < column[t] else column[t]
    else:
        for t in range(width):
            i, j, total = starts[x], starts[first + t], 0.0
            while i < starts[x + 1] and j < starts[first + t + 1]:
                left, right = clusters[i], clusters[j]
                if left == right:
                    total += min(values[i], values[j])
                i += left <= right
                j += right <= left
            out[t] = total


@kernel
def count_block(one: Operand, other: Operand, weights: Floats, start: int, stop: int) -> Floats:
    """The counts a, b, c and d over the pairs x < y with start <= x < stop."""
    n = len(weights)
    us, vs = np.empty(_TILE), np.empty(_TILE)
    # A sum for each place in the tile vectorises without reordering any addition.
    sums = np.zeros((4, _TILE))
    a, b, c, d = sums[0], sums[1], sums[2], sums[3]
    for tile in range(start + 1, n, _TILE):
        end = min(tile + _TILE, n)
        for x in range(start, min(stop, end - 1)):
            first = max(tile, x + 1)
            width = end - first
            _fill_together(one, x, first, us[:width])
            _fill_together(other, x, first, vs[:width])
            own, partners = weights[x], weights[first:end]
            for t in range(width):
                u = us[t] if us[t] < 1.0 else 1.0
                v = vs[t] if vs[t] < 1.0 else 1.0
                weight = own * partners[t]
                agreement = weight * (1.0 - abs(u - v))
                a[t] += agreement * (u * v)
                b[t] += weight * (u - v if u > v else 0.0)
                c[t] += weight * (v - u if v > u else 0.0)
                d[t] += agreement * (1.0 - u * v)
    return np.array([a.sum(), b.sum(), c.sum(), d.sum()])
