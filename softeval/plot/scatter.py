"""A partition over two-dimensional data."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from softeval.analysis.requests import blaming
from softeval.arrays import Bools, Floats, row_lengths, row_maxima
from softeval.errors import InputError
from softeval.inputs.alignment import align
from softeval.inputs.conversion import as_partition
from softeval.partitions.base import Partition
from softeval.partitions.checks.matrices import numeric_matrix
from softeval.partitions.hard import HardPartition
from softeval.plot.canvas import (
    LITERAL,
    MOST_NAMED,
    axes,
    check_clusters,
    colours,
    label,
    legend,
    marker,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_VECTOR_POINTS = 5000


def partition(partition: Any, X: Any, ax: Axes | None = None, *, hulls: bool = True) -> Axes:
    """Draw a partition over its data, with its lower regions, boundaries and outliers.

    An object is drawn by its set of greatest mass: a dot for one cluster, a diamond in the mixed
    colour for several, and a cross for none. The smaller that mass, the paler the mark.

    Parameters
    ----------
    partition
        Anything that `softeval.as_partition` takes.
    X
        Objects x 2 coordinates. A DataFrame is matched by its index, as in `softeval.align`.
    ax
        The axes to draw on; by default those of a new figure.
    hulls
        Shade the convex hull of each lower region, and outline that of each upper approximation.
    """
    clustering, points = _with_points(as_partition(partition), X)
    check_clusters(clustering.n_clusters)
    ax, form, k = axes(ax), clustering._form, clustering.n_clusters
    palette, sets = colours(clustering), form._sets
    is_boundary = row_lengths(sets) > 1
    is_outlier = sets.indices[sets.indptr[:-1]] == form.n_clusters
    is_lower = ~(is_boundary | is_outlier)
    mixed = sets @ palette[: sets.shape[1]] / row_lengths(sets)[:, None]
    strength = np.where(is_boundary, 1, 0.1 + 0.9 * row_maxima(form.mass))[:, None]
    faces = np.clip(1 - strength * (1 - mixed), 0, 1)
    size = float(np.clip(12_000 / len(points), 1, 30))
    shared: dict[str, Any] = {"s": size, "rasterized": len(points) > _MOST_VECTOR_POINTS}
    thin = min(0.8, size / 12)
    named = zip(clustering.clusters if k <= MOST_NAMED else (), palette, strict=False)
    entries = [(name, marker({"marker": "o", "color": colour})) for name, colour in named]

    def draw(chosen: Bools, **style: Any) -> None:
        ax.scatter(points[chosen, 0], points[chosen, 1], **style, **shared)

    draw(is_lower, c=faces[is_lower], lw=0, gid="lower")
    if is_boundary.any():
        draw(is_boundary, c=faces[is_boundary], marker="D", ec="k", lw=thin, gid="boundary")
        entries.append(("boundary", marker({"marker": "D", "mec": "k", "mfc": "w"})))
    if is_outlier.any():
        draw(is_outlier, c="k", marker="x", lw=2 * thin, gid="outlier")
        entries.append(("outlier", marker({"marker": "x", "color": "k"})))
    if hulls:
        by_cluster = sets.T.tocsr()
        for cluster in range(min(k, by_cluster.shape[0])):
            upper, colour = by_cluster[[cluster]].indices, palette[cluster]
            _hull(ax, points[upper[is_lower[upper]]], facecolor=colour, alpha=0.12, lw=0)
            if is_boundary[upper].any():
                _hull(ax, points[upper], edgecolor=colour, fill=False, linestyle="--")
        if is_boundary.any():
            entries.append(("upper approximation", marker({"linestyle": "--", "color": "0.4"})))
    if hasattr(X, "columns"):
        ax.set_xlabel(label(X.columns[0]), **LITERAL)
        ax.set_ylabel(label(X.columns[1]), **LITERAL)
    if entries:
        legend(ax, entries)
    return ax


def _with_points(clustering: Partition, X: Any) -> tuple[Partition, Floats]:
    """The partition and the coordinates, in the same order."""
    if np.ndim(X) != 2 or np.shape(X)[1] != 2:
        raise InputError(
            f"X has the shape {np.shape(X)}, and the picture needs objects x 2; "
            "pick two features, or project the data, as with sklearn.decomposition.PCA(2)"
        )
    data = numeric_matrix(X, "X")
    rows = HardPartition(np.zeros(np.shape(X)[0], dtype=np.int64), ids=data.ids)
    with blaming("matching X (as the reference) with the partition"):
        return align(rows, clustering)[1], data.values.toarray()


def _hull(ax: Axes, points: Floats, **style: Any) -> None:
    from scipy.spatial import ConvexHull, QhullError

    if len(points) < 3:
        return
    try:
        corners = points[ConvexHull(points).vertices]
    except QhullError:  # on one line, so there is no area
        return
    ax.fill(*corners.T, zorder=0.5, **style)
