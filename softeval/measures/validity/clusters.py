"""The clusters that an index scores, and its value where there are too few."""

import math
from typing import Any

from softeval.arrays import Floats
from softeval.errors import warn
from softeval.measures.door.registration import register_measure
from softeval.measures.door.signatures import DecoratorOfOne
from softeval.partitions.base import CredalPartition
from softeval.statistics.weights import weighted_mean


def validity_index(name: str, **record: Any) -> DecoratorOfOne:
    """`register_measure` for this family. By default an index reads the data and memberships."""
    usual: dict[str, Any] = {"view": "memberships", "needs_data": True}
    return register_measure(name, family="validity", n_partitions=1, **(usual | record))


def clustered_share(form: CredalPartition, sample_weight: Floats | None) -> float:
    """The share of the mass that is no outlier mass."""
    return max(1 - weighted_mean(form.outlier_mass, sample_weight), 0.0)


def has_too_few(name: str, n_clusters: int, least: int) -> bool:
    """Whether the index is undefined, of which it warns."""
    if n_clusters < least:
        needed = "a cluster" if least == 1 else "two clusters"
        warn(f"{name} is NaN: it needs {needed} with objects, and the partition has {n_clusters}")
    return n_clusters < least


def ratio(name: str, above: float, below: float) -> float:
    """Infinite for a positive number over 0, and NaN with a warning for 0/0."""
    if below > 0:
        return float(above) / float(below)
    if above > 0:
        return math.inf
    warn(f"{name} is NaN: it is 0/0, as where objects or centres coincide")
    return math.nan
