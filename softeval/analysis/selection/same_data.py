"""Whether several fits saw the same data. An index compares only those that did."""

from collections.abc import Iterable

import numpy as np

from softeval.arrays import Floats

NOT_COMPARABLE = "their earlier steps give the clusterers different data"

_PROBES = 1000
_ROUNDING = 1e-6


def footprint(values: Floats) -> Floats:
    """Distances between some of the objects: small enough to keep for every fit."""
    probes = values[:: max(1, len(values) // _PROBES)]
    distances: Floats = np.linalg.norm(np.diff(probes, axis=0), axis=1)
    return distances


def are_same(footprints: Iterable[Floats]) -> bool:
    """Whether the data behind them differ only by rounding, a shift or a rotation."""
    found = list(footprints)
    return all(
        other.shape == found[0].shape
        and np.allclose(other, found[0], rtol=0, atol=_ROUNDING * other.max(initial=0))
        for other in found[1:]
    )
