"""The graph of the clusters that overlap."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from softeval.arrays import Bools, Floats, Sparse, column_sums, dense_if_full
from softeval.errors import check_number
from softeval.inputs.conversion import as_partition
from softeval.plot.canvas import LITERAL, axes, check_clusters, colours, label
from softeval.statistics.contingency import sums_of_smaller

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_LABELLED_EDGES = 20
_FEW_NODES = 50
_MOST_WIDE_EDGES = 30
_MOST_ON_A_CIRCLE = 3
_BLOCK_ROWS = 1000
_ROUNDING = 1e-12
_BACKING = {"facecolor": "w", "edgecolor": "none", "pad": 1, "alpha": 0.8}


def overlap_graph(partition: Any, ax: Axes | None = None, *, threshold: float = 0.01) -> Axes:
    """Draw the clusters as nodes, joined where they share objects.

    A node's area is its cluster's size. An edge's weight is the sum of the smaller of the two
    memberships, over that of the larger: 0 for disjoint clusters and 1 for equal ones.

    Parameters
    ----------
    partition
        Anything that `softeval.as_partition` takes.
    ax
        The axes to draw on; by default those of a new figure.
    threshold
        Edges of no more than this weight are left out.
    """
    clustering, threshold = as_partition(partition), check_number("threshold", threshold, 0, 1)
    check_clusters(k := clustering.n_clusters)
    ax, view = axes(ax), clustering.memberships_view[:, :k]
    sizes = column_sums(view)
    common = _common_memberships(view, sizes)
    weights = np.triu(common, 1) / np.where(common > 0, sizes[:, None] + sizes - common, 1)
    is_edge = weights > threshold
    nodes = _layout(is_edge)
    _draw_edges(ax, nodes[np.argwhere(is_edge)], weights[is_edge])
    areas = np.maximum(min(1500, 9000 / k) * sizes / max(sizes.max(), 1e-300), 10)
    ax.scatter(nodes[:, 0], nodes[:, 1], areas, colours(clustering)[:k], edgecolors="w", zorder=2)
    text: dict[str, Any] = {"bbox": _BACKING} if k <= _FEW_NODES else {"size": 4}
    for name, node, area in zip(clustering.clusters, nodes, areas, strict=True):
        offset: dict[str, Any] = {"xytext": (0, area**0.5 / 2 + 2), "textcoords": "offset points"}
        ax.annotate(label(name), node, ha="center", va="bottom", **text, **offset, **LITERAL)
    ax.margins(0.2)
    ax.set_axis_off()
    return ax


def _common_memberships(view: Sparse, sizes: Floats) -> Floats:
    """For every two clusters, the sum of the smaller membership."""
    from scipy.spatial.distance import pdist, squareform

    full = dense_if_full(view)
    if full is None:
        common: Floats = sums_of_smaller(view, view).toarray()
        return common
    # min(a, b) = (a + b - |a - b|) / 2, and SciPy sums the gaps several times as fast.
    blocks = np.array_split(full, len(full) // _BLOCK_ROWS + 1)
    gaps = squareform(sum(pdist(np.ascontiguousarray(block.T), "cityblock") for block in blocks))
    totals = sizes[:, None] + sizes
    return np.where(totals - gaps > _ROUNDING * totals, (totals - gaps) / 2, 0)


def _layout(is_edge: Bools) -> Floats:
    """Springs would drive the parts of a graph far apart, so it must be connected for them."""
    import networkx as nx

    graph = nx.from_numpy_array(is_edge)
    if len(graph) <= _MOST_ON_A_CIRCLE or not nx.is_connected(graph):
        places = nx.circular_layout(list(nx.dfs_preorder_nodes(graph)))
    elif len(graph) <= _FEW_NODES:
        places = nx.kamada_kawai_layout(graph, weight=None)
    else:  # less even, but much faster
        places = nx.spring_layout(graph, weight=None, seed=0)
    return np.array([places[node] for node in range(len(graph))])


def _draw_edges(ax: Axes, ends: Floats, weights: Floats) -> None:
    from matplotlib.collections import LineCollection

    widths = 0.5 + 8 * weights / weights.max(initial=0) ** 0.5
    # Thinner where there are very many, which would otherwise merge into one blot.
    widths *= min(1, _MOST_WIDE_EDGES / max(len(weights), 1)) ** 0.5
    ax.add_collection(LineCollection(list(ends), colors="0.6", linewidths=widths, zorder=1))
    if len(weights) <= _MOST_LABELLED_EDGES:
        for (one, other), weight in zip(ends, weights, strict=True):
            # Off the middle, where two edges are most likely to cross.
            x, y = 0.58 * one + 0.42 * other
            ax.text(x, y, f"{weight:.2f}", ha="center", va="center", size="small", bbox=_BACKING)
