"""The picture that ``softeval explain --plot`` saves."""

from pathlib import Path
from typing import Any

import numpy as np

from softeval.analysis.scoring.calibration import Calibration
from softeval.analysis.scoring.explain import Explanation
from softeval.errors import InputError, shown
from softeval.extras import require
from softeval.io.atomic import replacing
from softeval.plot.bars import memberships
from softeval.plot.heat_maps import contingency
from softeval.plot.reliability import draw_calibrations
from softeval.statistics.weights import weighted_mean

FORMATS = ("png", "svg", "pdf")
_MOST_STEPS = 2000


def checked_format(path: Path) -> str:
    """The file's format, so that a mistake shows before the work."""
    require("matplotlib", "plot", "--plot")
    ending = path.suffix.lower().removeprefix(".")
    if ending not in FORMATS:
        raise InputError(f"--plot {shown(str(path))} must end in one of: {', '.join(FORMATS)}")
    return ending


def save_explanation(found: Explanation, calibration: Calibration | None, path: Path) -> None:
    # Without pyplot, which would look for a screen.
    from matplotlib.figure import Figure

    figure = Figure(figsize=(12, 9 if calibration else 5.5), layout="constrained")
    parts: Any = figure.subfigures(2, height_ratios=[5.5, 3.5]) if calibration else [figure]
    if calibration:
        draw_calibrations({"candidate": calibration}, list(parts[1].subplots(1, 3)))
    panels = parts[0].subplot_mosaic("ab;ac")
    contingency(found, ax=panels["a"]).set_title("Soft contingency table")
    memberships(found._forms[1], panels["b"]).set_title("The candidate's memberships")
    disagreement, weights = found.objects["disagreement"].to_numpy(), found._case.weights
    falling, level = np.sort(disagreement)[::-1], weighted_mean(disagreement, weights)
    edges = np.linspace(0, len(falling), min(len(falling), _MOST_STEPS) + 1).astype(np.int64)
    ax = panels["c"]
    ax.stairs(falling[edges[:-1]], edges, fill=True, color="#9ecae1")
    mean = ax.axhline(level, color="#08519c", linestyle="--")
    name = "mean" if weights is None else "weighted mean"
    ax.legend([mean], [f"{name} {level:.4f}: 1 less {found._measure}"], frameon=False)
    ax.set(title="Disagreement", xlabel="objects, worst first", xlim=(0, len(falling)), ylim=0)
    with replacing(path) as stream:
        figure.savefig(stream, format=checked_format(path), dpi=150)
