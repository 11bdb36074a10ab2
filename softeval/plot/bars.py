"""Memberships as stacked bars."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from softeval.arrays import one_hot, row_argmax
from softeval.inputs.conversion import as_partition
from softeval.plot.canvas import MOST_NAMED, axes, check_clusters, colours, legend

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_BARS = 2000


def memberships(partition: Any, ax: Axes | None = None, *, sort: bool = True) -> Axes:
    """Draw each object's memberships as a stacked bar.

    Past 2,000 objects, a bar is the mean of several neighbouring ones.

    Parameters
    ----------
    partition
        Anything that `softeval.as_partition` takes.
    ax
        The axes to draw on; by default those of a new figure.
    sort
        Order the objects by their main cluster, and the surest first.
    """
    clustering = as_partition(partition)
    check_clusters(clustering.n_clusters)
    ax, view, n = axes(ax), clustering.memberships_view, clustering.n_objects
    from matplotlib.patches import StepPatch

    if sort:
        main = row_argmax(view)
        tie_break = view @ np.arange(view.shape[1], dtype=np.float64)
        view = view[np.lexsort((tie_break, -view.data[main], view.indices[main]))]
    n_bars = min(n, _MOST_BARS)
    bars = np.arange(n) * n_bars // n
    widths = np.bincount(bars)
    heights = (one_hot(bars, n_bars).T @ view).toarray() / widths[:, None]
    tops, edges = np.cumsum(heights, axis=1), np.append(0, np.cumsum(widths))
    # `Axes.stairs` would look for the limits of the axes in every segment, which takes seconds.
    layers = [
        ax.add_artist(StepPatch(top, edges, baseline=top - height, fill=True, color=colour, lw=0))
        for top, height, colour in zip(tops.T, heights.T, colours(clustering), strict=True)
    ]
    for layer in layers:
        layer.set_in_layout(False)
    order = "objects, by main cluster" if sort else "objects"
    ax.set(xlim=(0, n), ylim=(0, 1), xlabel=order, ylabel="membership")
    ax.locator_params(axis="x", integer=True)
    if clustering.n_clusters <= MOST_NAMED:
        legend(ax, list(zip(clustering._form._view_names, layers, strict=True)))
    return ax
