"""The graph of the clusters that overlap."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from softeval.arrays import column_sums
from softeval.errors import check_number
from softeval.inputs.conversion import as_partition
from softeval.measures.counting import sums_of_smaller
from softeval.plot.canvas import LITERAL, axes, check_clusters, colours, label

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_LABELLED_EDGES = 20
_MOST_ON_A_CIRCLE = 3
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
    import networkx as nx

    clustering, threshold = as_partition(partition), check_number("threshold", threshold, 0, 1)
    check_clusters(k := clustering.n_clusters)
    ax, view = axes(ax), clustering._form._memberships[:, :k]
    sizes, common = column_sums(view), sums_of_smaller(view, view).toarray()
    weights = np.triu(common, 1) / np.where(common > 0, sizes[:, None] + sizes - common, 1)
    graph = nx.from_numpy_array(np.where(weights > threshold, weights, 0))
    places = _layout(graph)
    for one, other, weight in graph.edges(data="weight"):
        ends = np.array([places[one], places[other]])
        ax.plot(*ends.T, color="0.6", lw=0.5 + 8 * weight / weights.max() ** 0.5, zorder=1)
        if graph.number_of_edges() <= _MOST_LABELLED_EDGES:
            # Off the middle, where two edges are most likely to cross.
            x, y = 0.58 * ends[0] + 0.42 * ends[1]
            ax.text(x, y, f"{weight:.2f}", ha="center", va="center", size="small", bbox=_BACKING)
    nodes = np.array([places[cluster] for cluster in range(k)])
    areas = np.maximum(min(1500, 9000 / k) * sizes / max(sizes.max(), 1e-300), 10)
    ax.scatter(nodes[:, 0], nodes[:, 1], areas, colours(clustering)[:k], edgecolors="w", zorder=2)
    for name, node, area in zip(clustering.clusters, nodes, areas, strict=True):
        offset: dict[str, Any] = {"xytext": (0, area**0.5 / 2 + 2), "textcoords": "offset points"}
        ax.annotate(label(name), node, ha="center", va="bottom", bbox=_BACKING, **offset, **LITERAL)
    ax.margins(0.2)
    ax.set_axis_off()
    return ax


def _layout(graph: Any) -> Any:
    """Springs would drive the parts of a graph far apart, so it must be connected for them."""
    import networkx as nx

    if len(graph) > _MOST_ON_A_CIRCLE and nx.is_connected(graph):
        return nx.kamada_kawai_layout(graph, weight=None)
    return nx.circular_layout(list(nx.dfs_preorder_nodes(graph)))
