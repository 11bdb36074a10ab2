"""What has passed the door: a candidate with its reference, data and weights, in one order."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from softeval.arrays import Floats, Ints
from softeval.inputs.data import Data
from softeval.partitions.base import CredalPartition
from softeval.partitions.regions import Region, hardened, region_of
from softeval.statistics.pair import AlignedPair


@dataclass(frozen=True, eq=False)
class Case:
    """All that any measure may read. It keeps its regions and statistics for the next measure."""

    reference: CredalPartition | None
    candidate: CredalPartition
    data: Data | None = None
    # Positive, or None if all are 1.
    weights: Floats | None = None
    # Where the objects stood after alignment, if the door then left some out.
    places: Ints | None = None
    n_left_out: int = 0
    # Of the weight of all aligned objects, the share that has the label to ignore.
    ignored_share: float = 0.0
    _regions: dict[str, "Case | None"] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def pair(self) -> AlignedPair:
        """The two sides, for a case that has a reference."""
        assert self.reference is not None
        if self.candidate.n_objects == 1 and self.weights is not None and self.has_a_pair:
            # Measures may count on two rows, so one copy of the object gets a row of its own.
            rows, weights = np.zeros(2, dtype=np.int64), np.array([1, self.weights[0] - 1])
            twice = self.take(rows)
            return Case(twice.reference, twice.candidate, weights=weights).pair
        return AlignedPair(self.reference, self.candidate, self.weights)

    @property
    def has_a_pair(self) -> bool:
        """Whether there are two objects, or two copies of one."""
        return _has_a_pair(self.candidate.n_objects, self.weights)

    def take(self, rows: Ints | None) -> "Case":
        """The given objects (None for all), without ids."""
        return Case(
            None if self.reference is None else self.reference._take(rows, None),
            self.candidate._take(rows, None),
            None if self.data is None else self.data.take(rows),
            self._weights_at(rows),
        )

    def shuffled(self, order: Ints) -> "Case":
        """The candidate against the reference, the data and the weights of other objects."""
        truth, data = self.reference, self.data
        return Case(
            None if truth is None else truth._take(order, truth._checked_ids),
            self.candidate,
            None if data is None else data.take(order, data.ids),
            self._weights_at(order),
        )

    def in_region(self, region: str | None) -> "Case | None":
        """The hard case for the candidate's region, or None for a lower region without a pair."""
        if region is None:
            return self
        if region not in self._regions:
            found = region_of(self.candidate, region)
            is_scored = region != "lower" or _has_a_pair(
                len(found.rows), self._weights_at(found.rows)
            )
            self._regions[region] = self.following(found) if is_scored else None
        return self._regions[region]

    def following(self, region: Region) -> "Case":
        """The region as the candidate, with the hardened reference at its rows."""
        rows = region.rows
        return Case(
            None if self.reference is None else hardened(self.reference).at(rows).form(),
            region.form(),
            None if self.data is None else self.data.take(rows),
            self._weights_at(rows),
        )

    def _weights_at(self, rows: Ints | None) -> Floats | None:
        return self.weights if self.weights is None or rows is None else self.weights[rows]


def _has_a_pair(n_objects: int, weights: Floats | None) -> bool:
    return n_objects >= 2 or (weights is not None and bool(weights.sum() >= 2))
