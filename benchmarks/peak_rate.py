"""The processor's rate of minima and additions in float64, with no memory to wait for."""

from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
from measuring import timed

from softeval.compute.jobs import thread_count
from softeval.compute.pairs.lanes import load, smaller, store
from softeval.compute.pairs.layout import LANES

ROUNDS = 100_000_000


@numba.njit(nogil=True)
def _spin(values: np.ndarray) -> None:
    """Four operations a lane in each round, in chains short enough to fill every unit."""
    a, b = load(values, 0), load(values, LANES)
    limit, step = values[-2], values[-1]
    for _ in range(ROUNDS):
        a, b = smaller(a, limit) + step, smaller(b, limit) + step
    store(values, 0, a + b)


def operations_per_second() -> float:
    threads = thread_count()
    with ThreadPoolExecutor(threads) as pool:
        seconds = timed(lambda: list(pool.map(_spin, np.ones((threads, 4 * LANES)))), 5)[0]
    return threads * ROUNDS * 4 * LANES / seconds
