"""Branch and bound: one option for each cell, at the least sum of pairwise costs."""

import numpy as np

from softeval.arrays import Ints
from softeval.compute.jit import helper, kernel_unless

_STAGES = 6
_FEW_BITS, _FEW_OPTIONS = 14, 60


@helper
def _rest(charged: Ints, ahead: Ints, starts: Ints, first_cell: int) -> int:
    """A lower bound on what the cells from this one on will add."""
    total = 0
    for cell in range(first_cell, len(starts) - 1):
        least = 1 << 62
        for option in range(starts[cell], starts[cell + 1]):
            least = min(least, charged[option] + ahead[option])
        total += least
    return total


def _is_small(costs: Ints, own: Ints, starts: Ints, best: int, max_work: int) -> bool:
    """Whether the choices are so few that even trying them all is quick in plain Python."""
    return bool(np.log2(np.diff(starts)).sum() <= _FEW_BITS and len(own) <= _FEW_OPTIONS)


@kernel_unless(_is_small)
def cheapest_choice(
    costs: Ints, own: Ints, starts: Ints, best: int, max_work: int
) -> tuple[int, int]:
    """A lower bound on the least total, and the least total known, given that ``best`` is one.

    Each stage proves that nothing is below a higher target, so the bound rises with the work.
    """
    n_cells, n_options = len(starts) - 1, len(own)
    ahead = np.zeros(n_options, np.int64)  # the least that each option costs with later cells
    charged = np.zeros((n_cells + 1, n_options), np.int64)
    for cell in range(n_cells):
        for option in range(starts[cell], starts[cell + 1]):
            charged[0, option] = own[option]
            ahead[option] = _rest(costs[option], charged[n_cells], starts, cell + 1)
    spent, next_option = np.zeros(n_cells + 1, np.int64), np.zeros(n_cells + 1, np.int64)
    low, work = _rest(charged[0], ahead, starts, 0), 0
    for stage in range(_STAGES):
        target = low + (best - low + _STAGES - stage - 1) // (_STAGES - stage)
        cell, next_option[0] = 0, 0
        while cell >= 0 and low < best:
            option = next_option[cell]
            if option == starts[cell + 1]:
                cell -= 1
                continue
            if work > max_work:
                return low, best
            work += 3 * (n_options - option) + 20
            next_option[cell] += 1
            total = spent[cell] + charged[cell, option]
            for later in range(starts[cell + 1], n_options):
                charged[cell + 1, later] = charged[cell, later] + costs[option, later]
            if cell + 1 == n_cells:
                best = min(best, total)
            elif total + _rest(charged[cell + 1], ahead, starts, cell + 1) < min(best, target):
                cell += 1
                spent[cell], next_option[cell] = total, starts[cell]
        low = min(best, target)
    return low, best
