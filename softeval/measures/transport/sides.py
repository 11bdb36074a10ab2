"""A credal partition as a distribution over rough clusterings.

Throughout this package a completion is an array of labels, in which -1 marks an object that drew
the empty set and so forms a cluster of its own.
"""

import math
from collections.abc import Iterator
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from softeval.arrays import Floats, Ints, Sparse, row_lengths
from softeval.partitions.base import CredalPartition


class Side:
    """A credal form with the labels that each focal set allows, over the clusters in use."""

    def __init__(self, form: CredalPartition) -> None:
        self.form = form
        self.mass = form.mass
        focal = form.focal
        self.focal = focal[:, np.unique(focal.indices)].sorted_indices()
        self.n_sets: int = self.focal.shape[0]
        self.n_clusters: int = self.focal.shape[1]
        sizes = row_lengths(focal)
        self.lengths: Ints = np.maximum(sizes, 1)
        self.starts: Ints = np.cumsum(self.lengths) - self.lengths
        self.choices: Ints = np.full(self.lengths.sum(), -1, dtype=np.int64)
        self.choices[np.repeat(sizes > 0, self.lengths)] = self.focal.indices
        self.first_choice: Ints = self.choices[self.starts]

    @cached_property
    def mean_length(self) -> float:
        """The expected number of labels that an object's set allows."""
        return float((self.mass @ self.lengths).mean())

    def choices_of(self, focal_set: int) -> Ints:
        start = self.starts[focal_set]
        return self.choices[start : start + self.lengths[focal_set]]

    def first_draw(self) -> "Rough":
        """Each object's first set: the only rough clustering, if the side is certain."""
        return Rough(self, self.mass.indices[self.mass.indptr[:-1]].astype(np.int64))


class Rough(NamedTuple):
    """A rough clustering: the focal set that each object drew."""

    side: Side
    sets: Ints

    @property
    def is_ambiguous(self) -> bool:
        return bool((self.side.lengths[self.sets] > 1).any())

    @property
    def labels(self) -> Ints:
        """A completion: the only one, without ambiguity."""
        return self.side.first_choice[self.sets]


class Lottery:
    """One stored entry from each row of a matrix of probabilities, independently."""

    def __init__(self, chances: Sparse) -> None:
        self._chances = chances
        self._columns = chances.indices.astype(np.int64)
        self._firsts = self._columns[chances.indptr[:-1]]
        self.random_rows = np.flatnonzero(row_lengths(chances) > 1)
        self._starts = chances.indptr[self.random_rows]
        self._ends = chances.indptr[self.random_rows + 1]
        self._totals: Floats = np.concatenate([[0], np.cumsum(chances.data)])
        self.log_outcomes = float(np.log(self._ends - self._starts).sum())

    def has_at_most(self, outcomes: float) -> bool:
        return self.log_outcomes <= math.log(outcomes) + 1e-9

    def draw_places(self, rng: np.random.Generator, *n_draws: int) -> Ints:
        """The place of the drawn entry within each random row, for one draw or for many."""
        low, high = self._totals[self._starts], self._totals[self._ends]
        points = low + (high - low) * rng.random((*n_draws, len(low)))
        entries = np.searchsorted(self._totals, points, "right")
        places: Ints = np.clip(entries - 1, self._starts, self._ends - 1) - self._starts
        return places

    def columns_at(self, places: Ints) -> Ints:
        columns: Ints = np.tile(self._firsts, (*places.shape[:-1], 1))
        columns[..., self.random_rows] = self._columns[self._starts + places]
        return columns

    def every_outcome(self) -> Iterator[tuple[Ints, float]]:
        """The columns of each outcome, with its probability."""
        for outcome in product(*map(range, self._ends - self._starts)):
            places = np.array(outcome, dtype=np.int64)
            yield self.columns_at(places), float(self._chances.data[self._starts + places].prod())


def own_clusters(labels: Ints) -> Ints:
    """The labels with a new cluster for each outlier."""
    is_outlier = labels < 0
    return np.where(is_outlier, labels.max() + np.cumsum(is_outlier), labels)
