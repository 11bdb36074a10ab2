"""EVCLUS and k-EVCLUS."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import nnls
from sklearn.utils.random import sample_without_replacement

from softeval.arrays import Floats, Ints
from softeval.cluster.base import Clustering, Stop
from softeval.cluster.checks import check_above, check_entries, given_matrix, seeded
from softeval.cluster.distances import Relational, row_blocks
from softeval.cluster.focal import FAMILIES, credal_clustering, focal_family
from softeval.cluster.starts import check_distinct_points
from softeval.errors import InputError, SolverError, check_choice, check_count, check_number
from softeval.partitions.checks.matrices import as_array

_RIDGE = 1e-4


class _Run(NamedTuple):
    mass: Floats
    stress: float
    n_iter: int
    stop: Stop


class EVCLUS(Relational):
    """EVCLUS (Denœux and Masson 2004), and k-EVCLUS with sampled partners (Denœux et al. 2016).

    Finds masses such that the conflict between two objects grows with their dissimilarity,
    which need not be a metric. There are no centres, and new objects cannot be placed.

    Parameters
    ----------
    n_clusters
        The number of clusters.
    focal_sets
        "simple", "pairs" or "full", as in `EvidentialCMeans`.
    n_partners
        Compare each object with this many others, drawn at random. The default is all others,
        which takes quadratic time and memory, and is refused beyond 10,000 objects.
    partners
        Instead of a number, the partners themselves: objects x partners, of row numbers.
    d0
        The dissimilarity at which the conflict should be 0.95. The default is the 0.9 quantile
        of those that are compared.
    metric
        "euclidean", or "precomputed" if X is the square matrix of dissimilarities.
    init
        "random", or objects x focal sets of masses, in the order of ``focal_sets_``.
    n_init
        The number of random starts, of which the one with the least stress is kept.
    max_iter
        The most sweeps over the objects in one start.
    tol
        Stop when the running mean of the stress's relative change is at most this.
    random_state
        Seeds the partners and the starts.

    Attributes
    ----------
    partition_, labels_, mass_, focal_sets_
        As in `EvidentialCMeans`.
    objective_ : float
        The stress: the squared misses of the conflicts over their squared targets.
    d0_ : float
        The ``d0`` that was used.
    n_iter_ : int
        The sweeps of the start that was kept.
    converged_ : bool
        Whether that start met ``tol``.
    """

    def __init__(
        self,
        n_clusters: int = 3,
        *,
        focal_sets: str = "simple",
        n_partners: int | None = None,
        partners: Any = None,
        d0: float | None = None,
        metric: str = "euclidean",
        init: Any = "random",
        n_init: int = 1,
        max_iter: int = 1000,
        tol: float = 1e-5,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.focal_sets = focal_sets
        self.n_partners = n_partners
        self.partners = partners
        self.d0 = d0
        self.metric = metric
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def _check_parameters(self) -> None:
        super()._check_parameters()
        for option in ("n_clusters", "n_init", "max_iter"):
            check_count(option, getattr(self, option))
        check_number("tol", self.tol, 0)
        check_choice("focal_sets", self.focal_sets, FAMILIES)
        if self.n_partners is not None:
            check_count("n_partners", self.n_partners)
        if self.d0 is not None:
            check_above("d0", self.d0, 0)

    def _fit(self, X: Floats) -> Clustering:
        distances, source = self._distances(X), seeded(self.random_state)
        check_distinct_points(X, self.n_clusters)
        self.focal_sets_ = focal = focal_family(self.focal_sets, self.n_clusters, len(X))
        partners = self._drawn(len(X), source) if self.partners is None else self._given(len(X))
        self._is_sampled = partners.shape[1] < len(X) - 1
        targets = self._targets(distances.paired(X, partners))
        conflict = (focal.astype(np.float64) @ focal.T == 0).astype(np.float64)
        stress = _Stress(partners, targets, conflict)
        runs = (self._run(stress, mass) for mass in self._starts(len(X), len(focal), source))
        self.mass_, self.objective_, self.n_iter_, self._stop = min(
            runs, key=lambda run: run.stress
        )
        self.converged_ = self._stop is Stop.CONVERGED
        return credal_clustering(self.mass_, focal)

    def _drawn(self, n: int, source: np.random.RandomState) -> Ints:
        count = min(self.n_partners or n, n - 1)
        check_entries(n, count, "the pairs of EVCLUS", "compare fewer, such as n_partners=100")
        if count == n - 1:
            partners = np.tile(np.arange(count), (n, 1))
        else:
            draws = (
                sample_without_replacement(n - 1, count, random_state=source) for _ in range(n)
            )
            partners = np.fromiter(draws, np.dtype((np.int64, (count,))), n)
        partners += partners >= np.arange(n)[:, None]
        return partners

    def _given(self, n: int) -> Ints:
        partners: Ints = as_array(self.partners, "partners")
        is_table = partners.ndim == 2 and partners.dtype.kind in "iu" and partners.size > 0
        if not is_table or len(partners) != n or partners.min() < 0 or partners.max() >= n:
            raise InputError(f"partners must have {n} rows of row numbers from 0 to {n - 1}")
        if self.n_partners not in (None, partners.shape[1]):
            raise InputError(
                f"n_partners={self.n_partners}, but partners has {partners.shape[1]} columns; "
                "give only one of them"
            )
        if len(own := np.flatnonzero((partners == np.arange(n)[:, None]).any(axis=1))):
            raise InputError(f"partners lists object {own[0]} as its own partner; list only others")
        return partners

    def _targets(self, distances: Floats) -> Floats:
        """Turn the dissimilarities, in place, into the conflicts that they call for."""
        self.d0_ = float(np.quantile(distances, 0.9) if self.d0 is None else self.d0)
        if self.d0_ == 0:
            raise InputError(
                "90% of the dissimilarities are 0, so d0 has no default; give a positive d0"
            )
        with np.errstate(over="ignore"):  # an infinite ratio rightly gives 1
            for rows in row_blocks(*distances.shape):
                distances[rows] = -np.expm1(np.log(0.05) * (distances[rows] / self.d0_) ** 2)
        if distances.max() < 1e-100:
            raise InputError(f"every dissimilarity is 0, or negligible beside d0={self.d0_:g}")
        return distances

    def _starts(self, n: int, n_sets: int, source: np.random.RandomState) -> Iterator[Floats]:
        if isinstance(self.init, str):
            check_choice("init", self.init, ("random",))
            for _ in range(self.n_init):
                mass = source.uniform(size=(n, n_sets))
                yield mass / mass.sum(axis=1, keepdims=True)
        else:
            mass = given_matrix("init", self.init, (n, n_sets), "objects x focal sets")
            if mass.min() < 0 or not np.allclose(mass.sum(axis=1), 1):
                raise InputError("init must hold masses: none negative, and each row summing to 1")
            yield mass

    def _run(self, stress: "_Stress", mass: Floats) -> _Run:
        before, change, n_iter = stress.of(mass), 1.0, 0
        while n_iter == 0 or (change > self.tol and n_iter < self.max_iter):
            attained = stress.sweep(mass)
            change = (change + abs(before - attained) / (1e-9 + before)) / 2
            before, n_iter = attained, n_iter + 1
        stop = Stop.CONVERGED if change <= self.tol else Stop.EXHAUSTED
        return _Run(mass, stress.of(mass), n_iter, stop)

    def _concerns(self, X: Floats) -> Iterator[str]:
        if self._is_sampled and not self.converged_:
            yield (
                f"did not converge in {self.n_iter_} sweeps; with sampled partners the stress can "
                "wander for ever, so raise n_partners or tol before max_iter"
            )
        else:
            yield from self._stop.concerns(self.n_iter_)


class _Stress:
    """How far the conflicts between partners are from their targets."""

    def __init__(self, partners: Ints, targets: Floats, conflict: Floats) -> None:
        self.partners, self.targets, self.conflict = partners, targets, conflict
        self.scale = float(np.einsum("ij,ij->", targets, targets))

    def of(self, mass: Floats) -> float:
        against, total = mass @ self.conflict, 0.0
        for rows in row_blocks(len(mass), self.partners.shape[1] * mass.shape[1]):
            conflicts = np.einsum("ijk,ik->ij", against[self.partners[rows]], mass[rows])
            total += ((conflicts - self.targets[rows]) ** 2).sum()
        return float(total) / self.scale

    def sweep(self, mass: Floats) -> float:
        """Give each object in turn its best masses, and return the stress that they attained.

        On masses that sum to 1 the misses are linear, without a constant. So non-negative least
        squares, with a last equation that asks for a sum of 1, finds a multiple of the best masses.
        """
        against, total = mass @ self.conflict, 0.0
        count, n_sets = self.partners.shape[1], mass.shape[1]
        system = np.vstack([np.empty((count, n_sets)), _RIDGE * np.eye(n_sets), np.ones(n_sets)])
        misses, wanted = system[:count], np.append(np.zeros(count + n_sets), 1.0)
        for row, (partners, targets) in enumerate(zip(self.partners, self.targets, strict=True)):
            np.subtract(against.take(partners, axis=0), targets[:, None], out=misses)
            try:
                solution = nnls(system, wanted, maxiter=100 * n_sets)[0]
            except RuntimeError as error:
                raise SolverError(f"EVCLUS found no masses for object {row}: {error}") from None
            mass[row] = best = solution / solution.sum()
            against[row] = best @ self.conflict
            left = misses @ best
            total += left @ left
        return float(total) / self.scale
