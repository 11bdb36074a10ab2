"""Matching the clusters of many runs at once, from the products of their memberships alone.

An alignment is runs x k: for each run, which of its clusters takes each of the k places.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Self

import numpy as np
import scipy  # which loads scipy.optimize when it is first used
from scipy import sparse

from softeval.arrays import Bools, Floats, Ints, Sparse, append_column, dense_if_full
from softeval.errors import TooLargeError
from softeval.measures.matching_distance import common_columns
from softeval.partitions.base import CredalPartition
from softeval.progress import tracking
from softeval.statistics.layout import Layout

MAX_CLUSTERS_IN_ALL = 10_000
_RANDOM_STARTS = _MOST_RUN_STARTS = 100
_BLOCK_ENTRIES = 1 << 19
# Below this share of entries that are not 0, a sparse product is the faster one.
_SPARSE_SHARE = 0.05
# A gain or a squared distance below this share of the number of objects is rounding error.
_ROUNDING = 1e-13


@dataclass(frozen=True, eq=False)
class RunProducts:
    """The products AᵀB of the memberships of every two runs, padded to k clusters."""

    # Runs x k x runs x k, with zeros for a run with itself.
    gains: Floats
    # Runs x runs: the squared distance if no real clusters overlapped.
    sizes: Floats
    n_objects: int

    @classmethod
    def of(cls, forms: Sequence[CredalPartition]) -> Self:
        return cls._of_views(forms, [[form.memberships_view for form in forms]])

    @classmethod
    def of_bounds(cls, forms: Sequence[CredalPartition]) -> Self:
        """The mean of the products of the beliefs and of the plausibilities.

        Unlike the memberships, these tell "a or b" from "half a, half b".
        """
        beliefs = [
            _with_noise(form.belief(sparse=True, extra_cluster=True), form) for form in forms
        ]
        plausibilities = [
            _with_noise(form.plausibility(sparse=True, extra_cluster=True), form) for form in forms
        ]
        return cls._of_views(forms, [beliefs, plausibilities])

    @classmethod
    def _of_views(cls, forms: Sequence[CredalPartition], views: list[list[Sparse]]) -> Self:
        """Each list of views has one for each run, with the columns of its memberships."""
        n_runs, k = len(forms), max(form.n_real_clusters for form in forms)
        if n_runs * k > MAX_CLUSTERS_IN_ALL:
            raise TooLargeError(
                f"{n_runs:,} runs of {k:,} clusters are over the limit of {MAX_CLUSTERS_IN_ALL:,} "
                "clusters in all; take fewer runs, or relabel each to one of them"
            )
        places = [
            run * (k + 2) + common_columns(Layout.of(form), k) for run, form in enumerate(forms)
        ]
        table: Floats = np.zeros((n_runs * (k + 2),) * 2)
        table[np.ix_(*[np.concatenate(places)] * 2)] = sum(map(_gram, views)) / len(views)
        table = table.reshape(n_runs, k + 2, n_runs, k + 2)
        squares, runs = np.einsum("rjrj->r", table), np.arange(n_runs)
        sizes = squares[:, None] + squares - 2 * np.einsum("rjsj->rs", table[:, k:, :, k:])
        gains = table[:, :k, :, :k].copy()
        gains[runs, :, runs] = sizes[runs, runs] = 0
        return cls(gains, sizes, forms[0].n_objects)

    def among(self, runs: Ints) -> Self:
        return type(self)(
            self.gains[runs][:, :, runs], self.sizes[np.ix_(runs, runs)], self.n_objects
        )

    def least_squares(self) -> Floats:
        """Runs x runs: the squared distance under the best matching of each two."""
        by_runs = self.gains.transpose(0, 2, 1, 3)
        best = np.take_along_axis(by_runs, self._best_matches[..., None], axis=3).sum(axis=(2, 3))
        return self._squares((best + best.T) / 2)

    def squares_under(self, alignment: Ints) -> Floats:
        """Runs x runs: the squared distance between the aligned runs."""
        runs = np.arange(len(alignment))
        chosen = self.gains[runs[:, None, None], alignment[:, None], runs[:, None], alignment]
        return self._squares(chosen.sum(axis=2))

    def best_alignment(self, rng: np.random.Generator) -> Ints:
        """The best that a local search finds, from each run and from random starts."""
        n_runs, k = self.gains.shape[:2]
        # If every two runs are matched as well as they can be, nothing is better.
        first: Ints = self._best_matches[0]
        if (self.squares_under(first) <= self.least_squares() + self._noise).all():
            return first
        leaders = np.sort(rng.permutation(n_runs)[:_MOST_RUN_STARTS])
        shuffled = rng.permuted(np.tile(np.arange(k), (_RANDOM_STARTS, n_runs, 1)), axis=2)
        found = self._improved(np.concatenate([self._best_matches[leaders], shuffled]))
        best: Ints = min(found, key=lambda alignment: self.squares_under(alignment).sum())
        return best

    @property
    def _noise(self) -> float:
        return _ROUNDING * self.n_objects

    def _squares(self, gains: Floats) -> Floats:
        squares = self.sizes - 2 * gains
        return np.where(squares > self._noise, squares, 0)

    @cached_property
    def _best_matches(self) -> Ints:
        """Runs x runs x k: for each cluster of the first run, its match in the second."""
        n_runs, k = self.gains.shape[:2]
        matches = np.tile(np.arange(k), (n_runs, n_runs, 1))
        for first, second in combinations(range(n_runs), 2):
            matches[first, second] = assignment(self.gains[first, :, second])
            matches[second, first, matches[first, second]] = np.arange(k)
        return matches

    def _improved(self, alignments: Ints) -> list[Ints]:
        """In each alignment, match each run in turn to the sum of the others, until none moves."""
        n_runs, k = self.gains.shape[:2]
        # Alignments x places x runs, with the clusters numbered through all runs.
        chosen = (alignments + k * np.arange(n_runs)[:, None]).transpose(0, 2, 1).copy()
        settled: list[Ints] = []
        with tracking("consensus", len(chosen)) as advance:
            while len(chosen):
                has_moved = np.any([self._rematch(chosen, run) for run in range(n_runs)], axis=0)
                settled += list(chosen[~has_moved].transpose(0, 2, 1) % k)
                chosen = chosen[has_moved]
                advance(len(has_moved) - len(chosen))
        return settled

    def _rematch(self, chosen: Ints, run: int) -> Bools:
        """Give one run its best order in each alignment, and say in which it has moved."""
        n_alignments, k, n_runs = chosen.shape
        starts = np.arange(0, chosen.size + 1, n_runs)
        picks = sparse.csr_array(
            (np.ones(chosen.size), chosen.ravel(), starts), (len(starts) - 1, n_runs * k)
        )
        gains = (picks @ self.gains[:, :, run].reshape(-1, k)).reshape(n_alignments, k, k)
        old = chosen[:, :, run] % k
        new = np.array(list(map(assignment, gains)))
        before, after = np.take_along_axis(gains, np.dstack([old, new]), axis=2).sum(axis=1).T
        moves: Bools = after > before + self._noise * n_runs
        chosen[moves, :, run] = new[moves] + run * k
        return moves


def assignment(gains: Floats) -> Ints:
    """The column of each row in a matching of greatest gain."""
    columns: Ints = scipy.optimize.linear_sum_assignment(gains, maximize=True)[1]
    return columns


def _with_noise(view: Sparse, form: CredalPartition) -> Sparse:
    outlier_mass = form.outlier_mass
    return append_column(view, outlier_mass) if outlier_mass.any() else view


def _gram(views: Sequence[Sparse]) -> Floats:
    """The product of the views, side by side, with themselves."""
    n, width = views[0].shape[0], sum(view.shape[1] for view in views)
    if sum(view.nnz for view in views) < _SPARSE_SHARE * n * width:
        stacked = sparse.hstack(views, format="csr")
        product: Floats = (stacked.T @ stacked).toarray()
        return product
    product, step = np.zeros((width, width)), max(1, _BLOCK_ENTRIES // max(width, 1))
    full = [dense_if_full(view) for view in views]
    for start in range(0, n, step):
        rows = slice(start, start + step)
        block = np.hstack(
            [v[rows].toarray() if f is None else f[rows] for v, f in zip(views, full, strict=True)]
        )
        product += block.T @ block
    return product
