"""Partitions over two-dimensional data."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from softeval.analysis.consensus.relabel import relabel
from softeval.analysis.requests import blaming, named_partitions
from softeval.arrays import Bools, Floats, row_lengths, row_maxima
from softeval.errors import InputError
from softeval.inputs.alignment import align
from softeval.inputs.conversion import as_partition
from softeval.partitions.base import HardPartition, Partition
from softeval.partitions.checks.matrices import numeric_matrix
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
from softeval.plot.panels import side_by_side

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_VECTOR_POINTS = 5000
# How the legend shows each sort of object.
_MARKS: dict[str, dict[str, Any]] = {
    "lower": {"marker": "o", "color": "0.4"},
    "boundary": {"marker": "D", "mec": "k", "mfc": "w"},
    "outlier": {"marker": "x", "color": "k"},
}


def partition(partition: Any, X: Any, ax: Axes | None = None, *, hulls: bool = False) -> Axes:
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
        They mislead where a cluster is not convex.
    """
    clustering, points = _with_points(as_partition(partition), X)
    check_clusters(clustering.n_clusters)
    ax, k = axes(ax), clustering.n_clusters
    palette, sorts = colours(clustering), _draw(ax, clustering, points, largest=30)
    named = zip(clustering.clusters if k <= MOST_NAMED else (), palette, strict=False)
    entries = [(name, marker({"marker": "o", "color": colour})) for name, colour in named]
    entries += [(s, marker(_MARKS[s])) for s in ("boundary", "outlier") if sorts[s].any()]
    if hulls:
        by_cluster = clustering.sets_view.T.tocsr()
        for cluster in range(min(k, by_cluster.shape[0])):
            upper, colour = by_cluster[[cluster]].indices, palette[cluster]
            _hull(ax, points[upper[sorts["lower"][upper]]], facecolor=colour, alpha=0.12, lw=0)
            if sorts["boundary"][upper].any():
                _hull(ax, points[upper], edgecolor=colour, fill=False, linestyle="--")
        if sorts["boundary"].any():
            entries.append(("upper approximation", marker({"linestyle": "--", "color": "0.4"})))
    if hasattr(X, "columns"):
        ax.set_xlabel(label(X.columns[0]), **LITERAL)
        ax.set_ylabel(label(X.columns[1]), **LITERAL)
    if entries:
        legend(ax, entries)
    return ax


def cores(partitions: Any, X: Any, ax: Any = None) -> list[Axes]:
    """Draw the cores and fringes of several partitions of the same data, a panel for each.

    The marks are those of `partition`. Clusters get the colours of their matches in the first
    panel, so that the panels can be compared.

    Parameters
    ----------
    partitions
        A dict from the panels' titles to anything that `softeval.as_partition` takes.
    X
        Objects x 2 coordinates. A DataFrame is matched by its index, as in `softeval.align`.
    ax
        Axes for each partition; by default those of a new figure.
    """
    matched = {}
    for name, clustering in named_partitions("partitions", partitions).items():
        with blaming(label(name)):
            check_clusters(clustering.n_clusters)
            matched[name], points = _with_points(clustering, X)
    all_axes, first = side_by_side(ax, len(matched)), next(iter(matched.values()))
    has_outliers = False
    for panel, (name, clustering) in zip(all_axes, matched.items(), strict=True):
        sorts = _draw(panel, relabel(clustering, first, align="position"), points, largest=12)
        has_outliers |= bool(sorts["outlier"].any())
        panel.set_title(label(name), size="medium", **LITERAL)
        panel.set(xticks=[], yticks=[])
    names = {"core": "lower", "fringe": "boundary"} | (
        {"outlier": "outlier"} if has_outliers else {}
    )
    top_right = max(all_axes, key=lambda panel: panel.get_position().x1)
    legend(top_right, [(name, marker(_MARKS[sort])) for name, sort in names.items()])
    return all_axes


def _draw(ax: Axes, clustering: Partition, points: Floats, largest: float) -> dict[str, Bools]:
    """Mark each object, and say which are of each sort in `_MARKS`."""
    form = clustering._form
    sets = form.sets_view
    is_boundary = row_lengths(sets) > 1
    is_outlier = sets.indices[sets.indptr[:-1]] == form.n_clusters
    is_lower = ~(is_boundary | is_outlier)
    mixed = sets @ colours(clustering)[: sets.shape[1]] / row_lengths(sets)[:, None]
    strength = np.where(is_boundary, 1, 0.1 + 0.9 * row_maxima(form.mass))[:, None]
    faces = np.clip(1 - strength * (1 - mixed), 0, 1)
    size = float(np.clip(400 * largest / len(points), 1, largest))
    shared: dict[str, Any] = {"s": size, "rasterized": len(points) > _MOST_VECTOR_POINTS}
    thin = min(0.8, size / 12)

    def draw(chosen: Bools, **style: Any) -> None:
        ax.scatter(points[chosen, 0], points[chosen, 1], **style, **shared)

    draw(is_lower, c=faces[is_lower], lw=0, gid="lower")
    if is_boundary.any():
        draw(is_boundary, c=faces[is_boundary], marker="D", ec="k", lw=thin, gid="boundary")
    if is_outlier.any():
        draw(is_outlier, c="k", marker="x", lw=2 * thin, gid="outlier")
    return {"lower": is_lower, "boundary": is_boundary, "outlier": is_outlier}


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
