"""Silhouettes against scikit-learn, the growth of the other indices, and a large consensus."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from measuring import peak_megabytes, timed
from scipy.spatial.distance import cdist
from sklearn.metrics import silhouette_samples

import softeval as se

ON_CENTRES = (
    *(se.xie_beni, se.kwon, se.fukuyama_sugeno, se.pbmf, se.fuzzy_hypervolume),
    *(se.davies_bouldin, se.calinski_harabasz, se.rough_davies_bouldin, se.rough_dunn),
)


def blobs(n: int, n_features: int = 10) -> tuple[Any, Any]:
    """Five overlapping clusters, and the memberships that fuzzy c-means would give them."""
    rng = np.random.default_rng(0)
    centres = 2 * rng.normal(size=(5, n_features))
    X = centres[rng.integers(5, size=n)] + rng.normal(size=(n, n_features))
    nearness = 1 / cdist(X, centres, "sqeuclidean")
    return X, nearness / nearness.sum(axis=1, keepdims=True)


def row(work: str, job: Callable[[], Any], beside: str, other: Callable[[], Any]) -> None:
    ours, theirs = np.min([[timed(job, 1)[0], timed(other, 1)[0]] for _ in range(3)], axis=0)
    cells = work, f"{ours:.3f}", beside, f"{ours / theirs:.3f}", f"{peak_megabytes(job):.0f}"
    print(f"| {' | '.join(cells)} |", flush=True)


def silhouettes() -> None:
    X, u = blobs(15_000)
    ours, theirs = partial(se.fuzzy_silhouette, X, u), partial(silhouette_samples, X, u.argmax(1))
    row("fuzzy silhouette, n = 15,000", ours, "silhouette_samples", theirs)
    row("the same, n = 30,000", partial(se.fuzzy_silhouette, *blobs(30_000)), "n = 15,000", ours)


def centres() -> None:
    def every_index(X: Any, u: Any) -> list[float]:
        partition = se.FuzzyPartition(u)
        return [index(X, partition) for index in ON_CENTRES]

    large, small = (partial(every_index, *blobs(n)) for n in (400_000, 100_000))
    row("the nine indices on centres, n = 400,000", large, "n = 100,000", small)


def consensus() -> None:
    rng = np.random.default_rng(0)
    modes, noise = rng.dirichlet([0.3] * 8, (2, 50_000)), rng.dirichlet([1] * 8, (50, 50_000))
    alike = [(0.9 * modes[i % 2] + 0.1 * u)[:, rng.permutation(8)] for i, u in enumerate(noise)]
    stacked = np.hstack(alike)
    product = partial(np.matmul, stacked.T, stacked)
    for work, runs in (
        ("consensus of 50 runs of 50,000 x 8, two modes", alike),
        ("the same, unrelated runs", noise),
    ):
        row(work, partial(se.consensus, runs, rng=0), "one product of all memberships", product)


def estimates() -> None:
    print()
    for n_features in (10, 2):
        X, u = blobs(1_000_000, n_features)
        seconds, found = timed(partial(se.estimate, None, u, "fuzzy_silhouette", rng=0, X=X), 1)
        print(
            f"Estimated fuzzy silhouette, n = 1,000,000, {n_features} features: "
            f"[{found.low:.4f}, {found.high:.4f}] in {seconds:.1f} s",
            flush=True,
        )


def main() -> None:
    print("| work | seconds | beside | time ratio | peak MB |\n|---|---:|---|---:|---:|")
    silhouettes()
    centres()
    consensus()
    estimates()
