"""Making a grid one competitor, by choosing its setting on each data set."""

from typing import Any

import numpy as np
import pandas as pd

from softeval.analysis.selection.preference import preferred
from softeval.study.spec.manifest import Record, measure_with

RUN = ["dataset", "algorithm", "seed"]

PASSING_OVER = (
    "A setting is passed over if one of its fits collapsed or one of its scores is unsound."
)


def selected(cells: pd.DataFrame, manifest: Record) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The cells with each chosen point under its grid's name and without the rest, and the choices.

    The best mean over the seeds wins, by the rules of `softeval.select`. Every seed must be sound,
    since a mean over the lucky ones would flatter a point.
    """
    choices = []
    for grid in [grid for grid in manifest["grids"] if grid["select"]]:
        measure, points = measure_with(grid["select"], manifest), list(grid["points"])
        is_point = cells["algorithm"].isin(points)
        means = _sound_means(cells[is_point & (cells["measure"] == grid["select"])])
        is_kept, is_void = ~is_point, pd.Series(False, cells.index)
        for dataset in [item["name"] for item in manifest["datasets"]]:
            sound = [p for p in points if (dataset, p) in means]
            best = preferred({p: means[dataset, p] for p in sound}, measure["greater_is_better"])
            rows = (cells["dataset"] == dataset) & (cells["algorithm"] == (best or points[0]))
            is_kept |= rows
            is_void |= rows & (best is None)
            choices.append(
                (dataset, grid["name"], best, means.get((dataset, best)), len(points) - len(sound))
            )
        cells = cells.assign(algorithm=cells["algorithm"].mask(is_point, grid["name"]))
        cells.loc[is_void, ["value", "low", "high"]] = np.nan
        cells.loc[is_void, "is_sound"] = False
        cells.loc[is_void, "status"] = "failed"
        cells.loc[is_void, "message"] = f"No setting could be chosen. {PASSING_OVER}"
        cells = cells[is_kept]
    columns = ["dataset", "algorithm", "point", "value", "passed_over"]
    return cells, pd.DataFrame(choices, columns=columns)


def _sound_means(scores: pd.DataFrame) -> dict[Any, float]:
    """By data set and point."""
    is_sound = scores["is_sound"] & ~scores["is_collapsed"]
    by_point = scores.assign(is_sound=is_sound).groupby(["dataset", "algorithm"])
    return by_point["value"].mean()[by_point["is_sound"].all()].to_dict()
