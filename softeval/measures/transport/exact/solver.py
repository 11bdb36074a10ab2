"""Optimal transport through POT, which reports failure with a number and only a warning."""

import numpy as np

from softeval.arrays import Floats
from softeval.errors import SolverError

MAX_ITERATIONS = 1_000_000_000
WORK_PER_ENTRY = 150
_OPTIMAL = 1


def transport_cost(first: Floats, second: Floats, costs: Floats, is_independent: bool) -> float:
    """The expected cost under the best coupling of two distributions, or the independent one."""
    first, second = first / first.sum(), second / second.sum()
    if is_independent or 1 in costs.shape:
        return float(np.einsum("i,ij,j->", first, costs, second))
    scale = float(costs.max())
    if scale == 0:
        return 0.0
    import ot

    try:
        value, log = ot.emd2(
            first,
            second,
            np.ascontiguousarray(costs / scale, dtype=np.float64),
            numItermax=MAX_ITERATIONS,
            log=True,
        )
    except UserWarning as failure:  # the caller has turned warnings into errors
        raise _no_optimum(failure) from None
    if log["result_code"] != _OPTIMAL:
        raise _no_optimum(log["warning"])
    return float(value) * scale


def _no_optimum(reason: object) -> SolverError:
    return SolverError(f'POT found no optimal transport plan ({reason}); try method="bounds"')
