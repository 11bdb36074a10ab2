"""Random partitions of the built-in kinds."""

from typing import Any

import numpy as np

from softeval.arrays import Bools, Floats
from softeval.errors import InputError, check_choice, check_rng
from softeval.inputs.conversion import as_partition
from softeval.partitions.base import Partition
from softeval.registry import KINDS

BUILT_IN_KINDS = ("hard", "fuzzy", "possibilistic", "rough", "three_way", "credal")
_OUTLIER_SHARE = 0.25


def random_partition(
    kind: str, n_objects: int, n_clusters: int = 3, *, outliers: bool = False, rng: Any = None
) -> Partition:
    """Draw a partition of a built-in kind, with a mix of sure and unsure objects.

    Parameters
    ----------
    kind
        One of the six built-in kinds.
    n_objects, n_clusters
        The size. A three-way partition needs an object for each cluster's core.
    outliers
        Whether some objects may have outlier mass.
    rng
        A seed or a NumPy generator.

    Examples
    --------
    >>> random_partition("rough", 20, rng=0)
    <RoughPartition: 20 objects, 3 clusters>
    """
    kind = KINDS.get(kind).kind
    check_choice("kind", kind, BUILT_IN_KINDS)
    data, options = random_data(kind, n_objects, n_clusters, outliers, check_rng(rng))
    return as_partition(data, kind, transpose=False, **options)


def random_data(
    kind: str, n: int, k: int, outliers: bool, rng: np.random.Generator
) -> tuple[Any, dict[str, Any]]:
    """An array with a row for each object, and the options that make it a partition."""
    is_outlier = rng.random(n) < _OUTLIER_SHARE * outliers
    kept = np.where(is_outlier, rng.choice([0, 0.3, 0.8], n), 1.0)[:, None]
    if kind == "hard":
        return np.where(is_outlier, -1, rng.integers(k, size=n)), {"outlier_label": -1}
    if kind == "fuzzy":
        return _weights(n, k, rng) * kept, {"noise": True}
    if kind == "possibilistic":
        weights = _weights(n, k, rng)
        return (weights / weights.max(axis=1, keepdims=True)).round(1) * kept, {}
    if kind == "credal":
        focal = np.vstack([np.eye(k), np.unique(_sets(k + 2, k, rng), axis=0), np.zeros(k)])
        mass = _weights(n, len(focal) - 1, rng) * kept
        return np.column_stack([mass, 1 - kept]), {"focal": focal}
    sets = _sets(n, k, rng) & ~is_outlier[:, None]
    if kind == "rough":
        return sets, {}
    if n < k:
        raise InputError(f"{k} cores need at least {k} objects, not {n}; use fewer clusters")
    in_core = (sets.sum(axis=1) == 1) & (rng.random(n) < 0.7)
    seeds = rng.choice(n, k, replace=False)
    sets[seeds], in_core[seeds] = np.eye(k, dtype=bool), True
    return np.stack([sets & in_core[:, None], sets & ~in_core[:, None]], axis=-1), {}


def _sets(n: int, k: int, rng: np.random.Generator) -> Bools:
    """Non-empty sets, about half of them single."""
    draws = rng.random((n, k))
    density = rng.choice([0, 0.5, 0.8], (n, 1), p=[0.3, 0.5, 0.2])
    sets: Bools = draws < density * 3 / max(k, 3)
    sets[np.arange(n), rng.integers(k, size=n)] = True
    return sets


def _weights(n: int, k: int, rng: np.random.Generator) -> Floats:
    weights = _sets(n, k, rng) * rng.uniform(0.05, 1, (n, k))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))
