"""Three-way DBSCAN."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph
from scipy.spatial.distance import cdist
from sklearn.cluster import DBSCAN

from softeval.arrays import Bools, Floats, Ints, Sparse, compress, one_hot, row_lengths, with_data
from softeval.cluster.base import Clusterer, Clustering
from softeval.cluster.checks import check_above, check_enough_objects
from softeval.cluster.distances import distance_blocks, row_blocks
from softeval.cluster.regions import three_way_partition
from softeval.errors import InputError, TooLargeError, check_choice, check_count

MAX_OBJECTS = 50_000
MAX_PAIRS = 25_000_000
# At the peak of DBSCAN, as measured.
_BYTES_PER_PAIR = 85
_DEFAULT_ETA = 0.15
_CORE_SHARES = np.arange(4, 20) / 20


class ThreeWayDBSCAN(Clusterer):
    """Three-way DBSCAN (Yu, Chen, Yao and Wang 2019), which finds the number of clusters.

    Distances are stretched where the data are dense, and DBSCAN's core points on those distances
    are the cores. Every other object joins the fringe of each cluster within ``eps`` of it, or
    else that of its nearest core point. Scale the features first. Time is quadratic, and more
    than 50,000 objects are refused.

    Parameters
    ----------
    eps
        DBSCAN's radius, on the stretched distances. The default is one of those that make 20%,
        25%, ... or 95% of the objects core points: the one at which the most pairs of core points
        share a cluster other than the largest. It is a place to start tuning from.
    eta
        The radius within which density is counted, in the data's units and below the largest
        distance. The default is 0.15 of that distance.
    min_samples
        The objects within ``eps`` of a core point, itself included.
    fringe_metric
        Whether ``eps`` finds the fringes on the stretched distances ("scaled") or on the
        "original" ones, which widens them.

    Attributes
    ----------
    partition_ : ThreeWayPartition
        The cores and fringes.
    labels_ : ndarray
        DBSCAN's cluster; for its noise, that of the object's fringes with the nearest core point.
    n_clusters_ : int
        The number of clusters that were found.
    eps_, eta_ : float
        The radii that were used.
    """

    def __init__(
        self,
        eps: float | None = None,
        *,
        eta: float | None = None,
        min_samples: int = 5,
        fringe_metric: str = "scaled",
    ) -> None:
        self.eps = eps
        self.eta = eta
        self.min_samples = min_samples
        self.fringe_metric = fringe_metric

    def _check_parameters(self) -> None:
        for option in ("eps", "eta"):
            if getattr(self, option) is not None:
                check_above(option, getattr(self, option), 0)
        check_count("min_samples", self.min_samples)
        check_choice("fringe_metric", self.fringe_metric, ("scaled", "original"))

    def _fit(self, X: Floats) -> Clustering:
        n = len(X)
        check_enough_objects(n, self.min_samples, f"min_samples={self.min_samples}")
        if n > MAX_OBJECTS:
            raise TooLargeError(
                f"ThreeWayDBSCAN would need {n:,} x {n:,} distances, several times over; "
                f"the limit is {MAX_OBJECTS:,} objects, so cluster a sample"
            )
        stretch = _Stretch(X, self.eta)
        self.eta_ = stretch.eta
        self.eps_ = self._default_eps(stretch) if self.eps is None else float(self.eps)
        graph = _within((block <= self.eps_ for block in stretch.blocks()), self.eps_)
        # Every stored pair is a neighbour, at the nominal distance of 1.
        found = DBSCAN(eps=1, min_samples=self.min_samples, metric="precomputed").fit(graph)
        is_core = np.isin(np.arange(n), found.core_sample_indices_)
        if not is_core.any():
            raise InputError(
                f"eps={self.eps_:g} leaves no core point; raise it, or lower min_samples"
            )
        self.n_clusters_ = int(found.labels_.max()) + 1
        if self.fringe_metric == "original":
            graph = _within((block <= self.eps_ for _, block in distance_blocks(X)), self.eps_)
        own = one_hot(found.labels_, self.n_clusters_)
        sets = own + sparse.diags_array(1.0 - is_core) @ graph @ own
        labels = _completed(X, found.labels_, is_core, sets)
        sets = sets + one_hot(labels, self.n_clusters_)
        return Clustering(three_way_partition(sets.sorted_indices(), is_core), labels)

    def _default_eps(self, stretch: "_Stretch") -> float:
        place = self.min_samples - 1
        parts = [np.partition(block, place, axis=1)[:, place].copy() for block in stretch.blocks()]
        needed = np.concatenate(parts)  # the radius from which each object is a core point
        radii = np.unique(np.quantile(needed, _CORE_SHARES))
        if not radii.any():
            return 0.0
        radii = radii[radii > 0]  # 0 would make a cluster of each group of duplicates
        # For each pair, the least radius at which it links two core points, counted from 1.
        rows = row_blocks(len(needed), len(needed))
        reaches = (
            np.maximum(block, np.maximum(needed[part, None], needed))
            for part, block in zip(rows, stretch.blocks(), strict=True)
        )
        links = _within((_levels(reach, radii) for reach in reaches), radii[-1])
        # SciPy 1.13 finds the tree only from indices of 32 bits.
        links.indices, links.indptr = links.indices.astype(np.int32), links.indptr.astype(np.int32)
        tree, merits = csgraph.minimum_spanning_tree(links), []
        for level, radius in enumerate(radii, start=1):
            labels = csgraph.connected_components(with_data(tree, tree.data <= level))[1]
            sizes = np.sort(np.bincount(labels[needed <= radius]))
            merits.append((int((sizes[:-1] ** 2).sum()), float(radius)))
        return max(merits)[1]

    def _concerns(self, X: Floats) -> Iterator[str]:
        if self.n_clusters_ == 1:
            yield f"found only one cluster with eps={self.eps_:g}; lower eps to look for more"


class _Stretch:
    """Distances rescaled by the density around both ends, so that one radius suits all clusters."""

    def __init__(self, X: Floats, eta: float | None) -> None:
        self.X = X
        self.longest = max(float(block.max()) for _, block in distance_blocks(X)) or 1.0
        self.eta = _DEFAULT_ETA * self.longest if eta is None else float(eta)
        if self.eta >= self.longest:
            raise InputError(
                f"eta={self.eta:g} must be below the largest distance, {self.longest:g}"
            )
        near = np.concatenate([(block <= self.eta).mean(axis=1) for _, block in distance_blocks(X)])
        # What the distance eta becomes, as seen from each object.
        self.images = self.longest * near ** (1 / X.shape[1])

    def blocks(self) -> Iterator[Floats]:
        """The rows of the matrix: linear from 0 to eta's image, and on to the largest distance."""
        for rows, block in distance_blocks(self.X):
            images = (self.images[rows, None] + self.images) / 2
            inner = np.minimum(block, self.eta)
            outer = (block - inner) / (self.longest - self.eta)
            yield images * (inner / self.eta - outer) + self.longest * outer


def _levels(distances: Floats, radii: Floats) -> Ints:
    """The number of the first radius that reaches so far, from 1, or 0 if none does."""
    levels, is_near = np.zeros(distances.shape, dtype=np.int64), distances <= radii[-1]
    levels[is_near] = 1 + np.searchsorted(radii, distances[is_near])
    return levels


def _within(blocks: Iterator[Bools | Ints], eps: float) -> Sparse:
    """The sparse matrix of these blocks of rows, which are 0 for the pairs beyond eps."""
    parts, pairs = [], 0
    for block in blocks:
        parts.append(compress(block))
        pairs += parts[-1].nnz
        if pairs > MAX_PAIRS:
            expected = pairs * block.shape[1] // sum(part.shape[0] for part in parts)
            raise TooLargeError(
                f"eps={eps:g} would need about {expected:,} pairs of neighbours "
                f"({expected * _BYTES_PER_PAIR / 1e9:,.1f} GB), over the limit of {MAX_PAIRS:,}; "
                "lower it, or cluster a sample"
            )
    return sparse.vstack(parts, format="csr", dtype=np.float64)


def _completed(X: Floats, labels: Ints, is_core: Bools, sets: Sparse) -> Ints:
    """Label the noise by the nearest core point: of its own fringes, if it is in any."""
    noise, cores, core_labels = np.flatnonzero(labels < 0), X[is_core], labels[is_core]
    completed = labels.astype(np.int64)
    for block in row_blocks(len(noise), len(cores)):
        fringes = sets[noise[block]]
        allowed = (fringes.toarray() > 0) | (row_lengths(fringes) == 0)[:, None]
        distances = np.where(allowed[:, core_labels], cdist(X[noise[block]], cores), np.inf)
        completed[noise[block]] = core_labels[distances.argmin(axis=1)]
    return completed
