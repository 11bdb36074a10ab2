"""EK-NNclus."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from softeval.arrays import (
    Floats,
    Ints,
    Sparse,
    append_column,
    entry_rows,
    from_lengths,
    row_argmax,
    row_sums,
    scale_rows,
    with_data,
)
from softeval.cluster.base import Clustering, Predictor, Stop
from softeval.cluster.checks import check_above, seeded
from softeval.cluster.distances import Relational
from softeval.errors import check_count, check_flag, check_number
from softeval.partitions.base import CredalPartition

_FLOOR = 1e-6
_MAX_POWER = 10


class _Run(NamedTuple):
    labels: Ints
    support: float
    n_iter: int
    stop: Stop


class EKNNClus(Relational, Predictor):
    """EK-NNclus (Denœux, Kanjanatarakul and Sriboonchitta 2015).

    Every object starts as a cluster, and then keeps taking the label for which its nearest
    neighbours give the most evidence, so the number of clusters is found. The masses combine
    that evidence by Dempster's rule.

    Parameters
    ----------
    n_neighbors
        The number of neighbours; more give fewer clusters. It is capped at the number of other
        objects. For n objects, the default is the lesser of ``3 * sqrt(n)`` and ``n / 3``, halved
        for as long as that finds only one cluster.
    quantile, power
        A neighbour at distance D supports its label by ``exp(-D**power / s)``, where s is this
        quantile of all neighbours' ``D**power``. The power is at most 10.
    metric
        "euclidean", or "precomputed" if X holds the dissimilarities to the training objects.
    shuffle
        Visit the objects in a new random order in each sweep; otherwise in the order of the rows.
    n_init
        The number of starts, of which the one with the most support for its labels is kept.
    max_iter
        The most sweeps over the objects in one start.
    random_state
        Seeds the order of the visits.

    Attributes
    ----------
    partition_ : CredalPartition
        Masses on the single clusters and on the set of all.
    labels_ : ndarray
        The label that each object ended with.
    n_clusters_, n_neighbors_ : int
        The number of clusters that were found, and of neighbours that were used.
    n_iter_ : int
        The sweeps of the start that was kept.
    converged_ : bool
        Whether its last sweep changed no label.
    """

    def __init__(
        self,
        n_neighbors: int | None = None,
        *,
        quantile: float = 0.5,
        power: float = 1.0,
        metric: str = "euclidean",
        shuffle: bool = True,
        n_init: int = 1,
        max_iter: int = 100,
        random_state: Any = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.quantile = quantile
        self.power = power
        self.metric = metric
        self.shuffle = shuffle
        self.n_init = n_init
        self.max_iter = max_iter
        self.random_state = random_state

    def _check_parameters(self) -> None:
        super()._check_parameters()
        if self.n_neighbors is not None:
            check_count("n_neighbors", self.n_neighbors)
        check_number("quantile", self.quantile, 0, 1)
        check_above("power", self.power, 0, _MAX_POWER)
        check_flag("shuffle", self.shuffle)
        check_count("n_init", self.n_init)
        check_count("max_iter", self.max_iter)

    def _fit(self, X: Floats) -> Clustering:
        self._training, source = self._distances(X.copy()), seeded(self.random_state)
        usual = round(min(3 * len(X) ** 0.5, len(X) / 3))
        count = min(self.n_neighbors or usual, len(X) - 1)
        neighbours, distances = self._training.neighbours(count)
        while True:
            clustering = self._fit_with(neighbours[:, :count], distances[:, :count], source)
            if self.n_clusters_ > 1 or self.n_neighbors is not None or count == 1:
                return clustering
            count //= 2

    def _fit_with(
        self, neighbours: Ints, distances: Floats, source: np.random.RandomState
    ) -> Clustering:
        self.n_neighbors_ = neighbours.shape[1]
        self._longest = float(distances.max()) or 1.0
        self._typical = max(float(np.quantile(self._powers(distances), self.quantile)), 1e-300)
        evidence = self._evidence(distances)
        runs = (self._run(neighbours, evidence, source) for _ in range(self.n_init))
        labels, _, self.n_iter_, self._stop = max(runs, key=lambda run: run.support)
        self.converged_, self.n_clusters_ = self._stop is Stop.CONVERGED, int(labels.max()) + 1
        around = labels[neighbours]
        self._n_of_duplicates = _clusters_of_duplicates(labels, around, distances)
        return Clustering(_combined(self._support(around, evidence)), labels)

    def _powers(self, distances: Floats) -> Floats:
        # The floor shrinks with the data, or it would make all distances equal in small units.
        floored = np.maximum(distances, _FLOOR * min(1.0, self._longest))
        with np.errstate(over="ignore"):
            return (floored / self._longest) ** self.power

    def _evidence(self, distances: Floats) -> Floats:
        """The weight of evidence, -log(1 - support), of each neighbour."""
        with np.errstate(over="ignore"):
            exponents = np.clip(self._powers(distances) / self._typical, 1e-300, -np.log(_FLOOR))
        return -np.log(-np.expm1(-exponents))

    def _run(self, neighbours: Ints, evidence: Floats, source: np.random.RandomState) -> _Run:
        n = len(neighbours)
        labels, totals = np.arange(n), np.zeros(n)
        n_iter, stop = 0, Stop.EXHAUSTED
        while stop is Stop.EXHAUSTED and n_iter < self.max_iter:
            before = labels.copy()
            for row in source.permutation(n) if self.shuffle else range(n):
                around = labels[neighbours[row]]
                np.add.at(totals, around, evidence[row])
                support = totals[around]
                totals[around] = 0
                labels[row] = around[support == support.max()].min()
            n_iter += 1
            stop = Stop.CONVERGED if np.array_equal(before, labels) else stop
        agreeing = float(evidence.sum(where=labels[neighbours] == labels[:, None]))
        return _Run(np.unique(labels, return_inverse=True)[1], agreeing, n_iter, stop)

    def _support(self, around: Ints, evidence: Floats) -> Sparse:
        """Objects x clusters: the summed evidence of the neighbours with each label."""
        lengths = np.full(len(around), around.shape[1])
        support = from_lengths(evidence.flatten(), around.ravel(), lengths, self.n_clusters_)
        support.sum_duplicates()
        return support

    def _place(self, X: Floats) -> Clustering:
        neighbours, distances = self._training.neighbours(self.n_neighbors_, X)
        support = self._support(self.labels_[neighbours], self._evidence(distances))
        return Clustering(_combined(support), support.indices[row_argmax(support)].astype(np.int64))

    def _concerns(self, X: Floats) -> Iterator[str]:
        yield from self._stop.concerns(self.n_iter_)
        if self.n_clusters_ == 1:
            yield f"found only one cluster with {self.n_neighbors_} neighbours; lower n_neighbors"
        elif self._n_of_duplicates:
            yield (
                f"made {self._n_of_duplicates} of its {self.n_clusters_} clusters of nothing but "
                "duplicate rows, whose evidence for each other outweighs the other neighbours'; "
                "consider clustering only the distinct rows"
            )


def _clusters_of_duplicates(labels: Ints, around: Ints, distances: Floats) -> int:
    """How many clusters are held together only by neighbours at the distance 0."""
    agrees = around == labels[:, None]
    with_twins = labels[(agrees & (distances == 0)).any(axis=1)]
    with_others = labels[(agrees & (distances > 0)).any(axis=1)]
    return len(np.setdiff1d(with_twins, with_others))


def _combined(support: Sparse) -> CredalPartition:
    """Dempster's rule: masses in proportion to exp(support) - 1, and to 1 for the set of all."""
    most, k = support.data[row_argmax(support)], support.shape[1]
    singles = np.exp(support.data - most[entry_rows(support)]) * -np.expm1(-support.data)
    mass = append_column(with_data(support, singles), np.exp(-most))
    focal = sparse.vstack([sparse.eye_array(k), sparse.csr_array(np.ones((1, k)))])
    return CredalPartition(scale_rows(mass, row_sums(mass)), focal)
