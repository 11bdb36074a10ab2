"""Growing a matching of greatest gain, by shortest augmenting paths.

SciPy's sparse solver clears arrays over all columns for each row, which makes it quadratic even on
a diagonal table. Here a search pays only for the columns that it reaches.
"""

import heapq

import numpy as np

from softeval.arrays import Floats, Ints
from softeval.compute.jit import kernel_unless

_FEW_ENTRIES = 100_000


@kernel_unless(lambda starts, columns, *others: len(columns) <= _FEW_ENTRIES)
def add_rows(
    starts: Ints,
    columns: Ints,
    gains: Floats,
    rows: Ints,
    partner: Ints,
    owner: Ints,
    profit: Floats,
    price: Floats,
) -> None:
    """Add these rows to a matching that is the best for the rows added so far.

    ``partner`` holds each row's column and ``owner`` each column's row, or -1. A row's profit
    plus a column's price is at least their gain, and equal to it where the two are matched. Both
    are 0 for what is unmatched, which proves that the matching is best.
    """
    distance = np.full(len(owner), np.inf)
    came_from, reached = np.empty_like(owner), np.empty_like(owner)
    for new in rows:
        profit[new] = 0.0
        for entry in range(starts[new], starts[new + 1]):
            profit[new] = max(profit[new], gains[entry] - price[columns[entry]])
        # A path ends at a free column, or at a row that gives up its column (-1).
        length, last_row, last_column = np.inf, new, -1
        n_reached, n_queued = 0, 0
        # Queued order breaks ties, so that equal gains give a breadth-first search.
        queue = [(0.0, 0, -1)]
        while queue and queue[0][0] < length:
            so_far, _, via = heapq.heappop(queue)
            if via >= 0 and so_far > distance[via]:
                continue
            row = new if via < 0 else owner[via]
            if so_far + profit[row] < length:
                length, last_row, last_column = so_far + profit[row], row, -1
            for entry in range(starts[row], starts[row + 1]):
                column = columns[entry]
                further = so_far + max(profit[row] + price[column] - gains[entry], 0.0)
                if further >= min(length, distance[column]):
                    continue
                if owner[column] < 0:
                    length, last_row, last_column = further, row, column
                    continue
                if distance[column] == np.inf:
                    reached[n_reached] = column
                    n_reached += 1
                distance[column], came_from[column] = further, row
                n_queued += 1
                heapq.heappush(queue, (further, n_queued, column))
        profit[new] -= length
        for column in reached[:n_reached]:
            change = max(length - distance[column], 0.0)
            price[column] += change
            profit[owner[column]] = max(profit[owner[column]] - change, 0.0)
            distance[column] = np.inf
        row, column = last_row, last_column
        while True:
            released, partner[row] = partner[row], column
            if column >= 0:
                owner[column] = row
            if row == new:
                break
            row, column = came_from[released], released
