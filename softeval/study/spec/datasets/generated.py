"""Data sets that are made, not loaded."""

import numpy as np
from scipy import stats

from softeval.arrays import Floats
from softeval.errors import InputError, TooLargeError, check_count, check_number
from softeval.partitions.base import MAX_DENSE_ENTRIES, HardPartition, Partition
from softeval.partitions.rough import RoughPartition


def check_size(n_objects: int, n_features: int) -> None:
    if n_objects * n_features > MAX_DENSE_ENTRIES:
        raise TooLargeError(
            f"{n_objects:,} objects x {n_features:,} features are over the limit of "
            f"{MAX_DENSE_ENTRIES:,} entries; use fewer of either"
        )


def blobs(
    n_objects: int = 300,
    n_clusters: int = 3,
    n_features: int = 2,
    overlap: float = 0.05,
    outliers: float = 0.0,
    seed: int = 0,
) -> tuple[Floats, Partition]:
    """Gaussians of unit variance and equal size, centred on the corners of a regular polygon.

    ``overlap`` is the chance that an object lies nearer to a given neighbour's centre than to its
    own. ``outliers`` is the share of the objects that lie far from every centre, in no class.
    """
    n, k = check_count("n_objects", n_objects, 2), check_count("n_clusters", n_clusters, 2)
    check_size(n, check_count("n_features", n_features, 2))
    gap = 2 * stats.norm.isf(check_number("overlap", overlap, 1e-100, 0.5))
    n_outliers = round(n * check_number("outliers", outliers, 0, 1))
    if n - n_outliers < k:
        raise InputError(f"{n - n_outliers} objects besides outliers cannot fill {k} clusters")
    rng = np.random.default_rng(check_count("seed", seed, 0))
    radius, angles = gap / (2 * np.sin(np.pi / k)), 2 * np.pi * np.arange(k) / k
    labels = np.arange(n - n_outliers) * k // (n - n_outliers)
    members = rng.standard_normal((len(labels), n_features))
    members[:, :2] += radius * np.column_stack([np.cos(angles), np.sin(angles)])[labels]
    # Outliers fill a shell that starts beyond 99.9% of every cluster.
    reach = radius + stats.chi.ppf(0.999, n_features)
    strays = rng.standard_normal((n_outliers, n_features))
    strays *= (reach * rng.uniform(1, 2, n_outliers) / np.linalg.norm(strays, axis=1))[:, None]
    labels = np.concatenate([labels, np.full(n_outliers, -1)])
    return np.vstack([members, strays]), HardPartition(labels, outlier_label=-1)


def butterfly() -> tuple[Floats, Partition]:
    """Two wings of five objects, one object between them, and an outlier (Masson and Denœux)."""
    wing = np.array([[-5, 0], [-3.34, 1.67], [-3.34, 0], [-3.34, -1.67], [-1.67, 0]])
    mirrored = 0.0 - wing[[4, 1, 2, 3, 0]]
    upper = [[1, 0]] * 5 + [[1, 1]] + [[0, 1]] * 5 + [[0, 0]]
    return np.vstack([wing, [0, 0], mirrored, [10, 10]]), RoughPartition(upper)
