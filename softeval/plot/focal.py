"""Where a partition's mass lies, by focal set."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from softeval.arrays import column_sums, row_lengths
from softeval.errors import check_count
from softeval.inputs.conversion import as_partition
from softeval.partitions.base import CredalPartition
from softeval.plot.canvas import LITERAL, MOST_NAMED, axes, check_clusters, colours, label

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# The sets that get no row of their own are pooled by size.
_POOL_NAMES = {1: "singletons", 2: "pairs", 3: "triples", 4: "sets of 4 or more"}
_SEVERAL, _POOLED, _EMPTY = "#5b7083", "#b9c4ce", "0.15"
# The longest bar is as long as the grid of dots is wide, and at least so many of its columns.
_BAR_COLUMNS = 10


class _Row(NamedTuple):
    # None for a pool of sets.
    members: list[int] | None
    text: str
    share: float


def focal_sets(partition: Any, ax: Axes | None = None, *, top: int = 20) -> Axes:
    """Draw each focal set's share of all the mass as a bar, beside dots for its clusters.

    The sets are ordered by size and then by mass. Those without a row of their own are pooled by
    size, so the bars add up to 100%. Past 20 clusters, names take the place of the dots.

    Parameters
    ----------
    partition
        Anything that `softeval.as_partition` takes.
    ax
        The axes to draw on; by default those of a new figure.
    top
        How many of the heaviest sets get a row of their own. The empty set always has one.
    """
    clustering = as_partition(partition)
    check_clusters(clustering.n_clusters)
    form, by_cluster = clustering._form, colours(clustering)
    rows = _rows(form, check_count("top", top))
    ax, y, shares = axes(ax), np.arange(len(rows)), np.array([row.share for row in rows])
    bars = ax.barh(y, shares, 0.72, color=[_colour(row, by_cluster) for row in rows])
    texts = [f"{share:.1%}" if share >= 0.0005 else "<0.1%" for share in shares]
    ax.bar_label(bars, texts, padding=3, fontsize="x-small")
    has_dots = form.n_clusters <= MOST_NAMED
    step = shares.max() / max(_BAR_COLUMNS, form.n_clusters)
    if has_dots:
        _draw_dots(ax, form, rows, by_cluster, step)
    names = ["" if has_dots and row.members else label(row.text) for row in rows]
    ax.set_yticks(y, names, fontsize="small", **LITERAL)
    left = -step * (form.n_clusters + 0.7) if has_dots else 0
    ax.set(xlim=(left, 1.15 * shares.max()), ylim=(len(rows) - 0.4, -0.6), xticks=[])
    ax.set_xlabel("share of all the mass")
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    return ax


def _rows(form: CredalPartition, top: int) -> list[_Row]:
    focal, shares = form.focal, column_sums(form.mass) / form.n_objects
    sizes = row_lengths(focal)
    heaviest = np.argsort(-shares, kind="stable")
    heaviest = heaviest[sizes[heaviest] > 0]
    own, others = heaviest[:top], heaviest[top:]
    pools, rows = np.minimum(sizes, max(_POOL_NAMES)), []
    for size, noun in _POOL_NAMES.items():
        alone, pooled = own[pools[own] == size], others[pools[others] == size]
        if len(pooled) == 1:
            alone, pooled = np.append(alone, pooled), pooled[:0]
        for place in alone[np.argsort(sizes[alone], kind="stable")]:
            members = focal[[place]].indices.tolist()
            text = "{" + ", ".join(str(form.clusters[member]) for member in members) + "}"
            rows.append(_Row(members, text, shares[place]))
        if len(pooled):
            rows.append(_Row(None, f"{len(pooled):,} other {noun}", shares[pooled].sum()))
    return rows + [_Row([], "empty set", share) for share in shares[sizes == 0]]


def _colour(row: _Row, by_cluster: Any) -> Any:
    if not row.members:
        return _POOLED if row.members is None else _EMPTY
    return by_cluster[row.members[0]] if len(row.members) == 1 else _SEVERAL


def _draw_dots(
    ax: Axes, form: CredalPartition, rows: list[_Row], by_cluster: Any, step: float
) -> None:
    """A column for each cluster, to the left of the bars."""
    x = step * (np.arange(form.n_clusters) - form.n_clusters)
    for y, row in enumerate(rows):
        if row.members is not None:
            ax.scatter(x, np.full(len(x), y), 10, color="0.88", lw=0)
        if row.members:
            at = x[row.members], np.full(len(row.members), y)
            ax.plot(*at, color=_SEVERAL, lw=1, zorder=2)
            ax.scatter(*at, 42, color=by_cluster[row.members], lw=0, zorder=3, gid="members")
    names = [label(name) for name in form.clusters]
    heading = ax.secondary_xaxis("top")
    rotation = 90 if max(map(len, names), default=0) > 2 else 0
    heading.set_xticks(x, names, rotation=rotation, fontsize="small", **LITERAL)
    heading.tick_params(length=0)
    heading.spines["top"].set_visible(False)
