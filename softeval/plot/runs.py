"""The modes of repeated runs, as stacked bars."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from softeval.analysis.consensus.consensus import Consensus
from softeval.arrays import row_argmax
from softeval.errors import InputError, shown, warn
from softeval.io.atomic import replacing
from softeval.plot.bars import memberships
from softeval.plot.panels import figure_options, panels
from softeval.plot.sheet import checked_format

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_MODES = 12
_HEIGHT = 1.4


def modes(found: Consensus, ax: Any = None, *, sort: bool = True) -> list[Axes]:
    """Draw the memberships of each mode in a panel of its own, for up to 12 modes.

    An object has the same place in every panel, and a cluster the same colour.

    Parameters
    ----------
    found
        The result of `softeval.consensus`.
    ax
        The axes to draw on, one for each mode; by default those of a new figure.
    sort
        Order the objects by their main cluster in the first mode, then in the second, and so on.
    """
    if not isinstance(found, Consensus):
        raise InputError(f"give the result of consensus, not {shown(found)}")
    if len(found.modes) > MOST_MODES:
        warn(f"the picture shows the first {MOST_MODES} of {len(found.modes)} modes")
    chosen = found.modes[:MOST_MODES]
    drawn, rows = panels(ax, len(chosen), _HEIGHT), None
    if sort:
        views = [mode.partition.memberships_view for mode in chosen]
        main_clusters = [view.indices[row_argmax(view)] for view in views]
        rows = np.lexsort([-views[0].data[row_argmax(views[0])], *main_clusters[::-1]])
    named: set[Any] = set()
    for number, (panel, mode) in enumerate(zip(drawn, chosen, strict=True), 1):
        memberships(mode.partition._take(rows, None), panel, sort=False).set_xlabel("")
        title = f"mode {number}: {len(mode.members)} of {len(found.aligned)} runs"
        title += f", agreement {mode.agreement:.3f}" if len(mode.members) > 1 else ""
        panel.set_title(title, loc="left", size=10)
        # A later mode has a legend only if it adds noise or the extra three-way cluster.
        if (names := mode.partition._form._view_names) in named and (box := panel.get_legend()):
            box.remove()
        named.add(names)
    drawn[-1].set_xlabel("objects, by main cluster" if sort else "objects")
    return drawn


def save_modes(found: Consensus, path: Path, sort: bool) -> None:
    # Without pyplot, which would look for a screen.
    from matplotlib.figure import Figure

    count = min(len(found.modes), MOST_MODES)
    figure = Figure(**figure_options(count, _HEIGHT))
    modes(found, figure.subplots(count, sharex=True), sort=sort)
    with replacing(path) as stream:
        figure.savefig(stream, format=checked_format(path), dpi=150)
