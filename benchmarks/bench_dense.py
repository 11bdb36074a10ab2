"""Scores of the contingency table on dense arrays, against the product that they come down to."""

from functools import partial

import numpy as np
from measuring import peak_megabytes, timed

import softeval as se

N_OBJECTS, N_CLUSTERS = 1_000_000, 10
REPEATS = 7


def main() -> None:
    """`accuracy` on float64 is to take at most 4 products' time, and 1 times its inputs' memory."""
    rng = np.random.default_rng(0)
    doubles = [rng.dirichlet(np.ones(N_CLUSTERS), N_OBJECTS) for _ in range(2)]
    print("| measure | type | seconds | over `P.T @ Q` | peak memory over the inputs' |")
    print("|---|---" + "|---:" * 3 + "|")
    for P, Q in doubles, [array.astype(np.float32) for array in doubles]:
        product = timed(partial(np.matmul, P.T, Q), REPEATS)[0]
        for measure in se.accuracy, se.nmi, se.soft_purity:
            seconds = timed(job := partial(measure, P, Q), REPEATS)[0]
            memory = peak_megabytes(job) * 1e6 / (P.nbytes + Q.nbytes)
            figures = f"{seconds:.3f} | {seconds / product:.1f} | {memory:.2f}"
            print(f"| `{measure.__name__}` | {P.dtype} | {figures} |", flush=True)
