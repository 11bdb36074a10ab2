"""The scores of overlapping clusters and of the contingency table, from plain arrays."""

from functools import partial
from typing import Any

import numpy as np
from bench_measures import HEADER, MILLION, row
from scipy import sparse
from sklearn import metrics

import softeval as se

OF_COVERS = se.omega_index, se.overlapping_nmi, se.bcubed, se.best_match, se.element_centric


def two_covers(n: int, k: int, overlap: float, rng: np.random.Generator) -> tuple[Any, list[Any]]:
    """Two labellings that agree on 70%, and covers in which a share has a random second cluster."""
    truth = rng.integers(k, size=n)
    labels = truth, np.where(rng.random(n) < 0.7, truth, rng.integers(k, size=n))
    covers = []
    for first in labels:
        second = np.where(rng.random(n) < overlap, rng.integers(k, size=n), first)
        places = np.tile(np.arange(n), 2), np.append(first, second)
        covers.append(sparse.csr_array((np.ones(2 * n, dtype=bool), places), shape=(n, k)))
    return labels, covers


def few_large_clusters(rng: np.random.Generator) -> None:
    for n in 300_000, 900_000:
        labels, covers = two_covers(n, 10, 0.5, rng)
        yardstick = "adjusted_rand_score", partial(metrics.adjusted_rand_score, *labels)
        for measure in OF_COVERS:
            job = partial(measure, *(cover.toarray() for cover in covers))
            row(f"`{measure.__name__}`, n = {n:,}, k = 10", job, *yardstick, repeats=2)


def small_communities(rng: np.random.Generator) -> None:
    covers = two_covers(100_000, 5000, 0.3, rng)[1]
    for measure in OF_COVERS[:-1]:
        row(f"`{measure.__name__}`, n = 100,000, k = 5,000", partial(measure, *covers), repeats=2)
    fewer = partial(se.element_centric, *two_covers(20_000, 1000, 0.3, rng)[1])
    row("`element_centric`, n = 20,000, k = 1,000", fewer, repeats=1)


def tables(rng: np.random.Generator) -> None:
    soft = rng.dirichlet(np.ones(8), (2, MILLION))
    work = "`frobenius_rand`, both soft, n = 1,000,000, k = 8"
    row(work, partial(se.frobenius_rand, *soft), "`soft_nmi`", partial(se.soft_nmi, *soft))
    labels = two_covers(MILLION, 100_000, 0, rng)[0]
    yardstick = "adjusted_rand_score", partial(metrics.adjusted_rand_score, *labels)
    for measure in se.accuracy, se.ami:
        work = f"`{measure.__name__}`, hard, n = 1,000,000, k = 100,000"
        row(work, partial(measure, *labels), *yardstick, repeats=2)


def main() -> None:
    rng = np.random.default_rng(0)
    print(HEADER)
    few_large_clusters(rng)
    small_communities(rng)
    tables(rng)
