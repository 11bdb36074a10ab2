"""Making a grid one competitor, by choosing its setting on each data set."""

import numpy as np
import pandas as pd

from softeval.analysis.preference import preferred
from softeval.study.manifest import Record, measure_with

RUN = ["dataset", "algorithm", "seed"]

_NO_CHOICE = "no setting could be chosen: each has a fit that failed, collapsed or has no value"


def selected(
    cells: pd.DataFrame, collapsed: set[tuple[str, str]], manifest: Record
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The cells with each chosen point under its grid's name and without the rest, and the choices.

    The best mean over the seeds wins. A point is passed over if one of its seeds failed, collapsed
    or has no value, since a mean over the lucky seeds would flatter it.
    """
    choices = []
    for grid in [grid for grid in manifest["grids"] if grid["select"]]:
        measure, points = measure_with(grid["select"], manifest), list(grid["points"])
        is_point = cells["algorithm"].isin(points)
        scores = cells[is_point & (cells["measure"] == grid["select"])]
        by_point = (
            scores["value"]
            .where(scores["status"] == "ok")
            .groupby([scores["dataset"], scores["algorithm"]])
        )
        means = by_point.mean()[by_point.count() == len(manifest["seeds"])].to_dict()
        is_kept, is_void = ~is_point, pd.Series(False, cells.index)
        for dataset in [item["name"] for item in manifest["datasets"]]:
            sound = [p for p in points if (dataset, p) in means and (dataset, p) not in collapsed]
            best = preferred({p: means[dataset, p] for p in sound}, measure["greater_is_better"])
            rows = (cells["dataset"] == dataset) & (cells["algorithm"] == (best or points[0]))
            is_kept |= rows
            is_void |= rows & (best is None)
            choices.append(
                (dataset, grid["name"], best, means.get((dataset, best)), len(points) - len(sound))
            )
        cells = cells.assign(algorithm=cells["algorithm"].mask(is_point, grid["name"]))
        cells.loc[is_void, ["value", "low", "high"]] = np.nan
        cells.loc[is_void, ["status", "message"]] = ["failed", _NO_CHOICE]
        cells = cells[is_kept]
    columns = ["dataset", "algorithm", "point", "value", "passed_over"]
    return cells, pd.DataFrame(choices, columns=columns)
