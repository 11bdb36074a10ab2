"""One measure's means over the seeds, and its tables of data sets by algorithms."""

from typing import Any

import numpy as np
import pandas as pd

from softeval.study.ranks import ranks_of
from softeval.study.reporting.tables import (
    ABSENT,
    COVERAGE_NOTE,
    Cell,
    Table,
    bounds_text,
    coverage_text,
    number_text,
)


def over_seeds(cells: pd.DataFrame, datasets: list[str], algorithms: list[str]) -> pd.DataFrame:
    """A row for each data set and algorithm, in the given order."""
    flagged = cells.assign(is_estimate=cells["low"] < cells["high"], warned=cells["message"] != "")
    flagged["confidence"] = flagged["confidence"].where(flagged["is_estimate"], 1.0)
    runs = flagged.groupby(["dataset", "algorithm"]).agg(
        mean=("value", "mean"),
        sd=("value", "std"),
        runs=("value", "count"),
        low=("low", "mean"),
        high=("high", "mean"),
        confidence=("confidence", "min"),
        is_estimate=("is_estimate", "any"),
        warned=("warned", "any"),
        coverage=("coverage", "mean"),
    )
    index = pd.MultiIndex.from_product([datasets, algorithms], names=["dataset", "algorithm"])
    fillers: dict[Any, Any] = {"runs": 0, "is_estimate": False, "warned": False}
    return pd.DataFrame(
        {c: runs[c].reindex(index, fill_value=fillers.get(c, np.nan)) for c in runs}
    )


def wide(column: "pd.Series[Any]") -> pd.DataFrame:
    """Data sets by algorithms. Unlike ``unstack``, this keeps their order."""
    datasets, algorithms = column.index.unique(0), column.index.unique(1)
    return pd.DataFrame(column.to_numpy().reshape(len(datasets), -1), datasets, algorithms)


def means_table(
    runs: pd.DataFrame, greater_is_better: bool | None, n_seeds: int, is_lower: bool
) -> Table:
    rows = wide(runs["mean"]).iterrows()
    is_bold = np.concatenate([is_best(row, greater_is_better) for _, row in rows])
    cells = [
        _mean_cell(run, bold, n_seeds, is_lower)
        for run, bold in zip(runs.itertuples(), is_bold, strict=True)
    ]
    caption = f"Mean ± standard deviation over {n_seeds} seeds." if n_seeds > 1 else "One seed."
    if greater_is_better is not None:
        caption += " The best on each data set is bold."
    if is_lower:
        caption += f" {COVERAGE_NOTE}"
    if runs["is_estimate"].any():
        level = runs["confidence"].min()
        sure = "always hold" if level == 1 else f"hold at {100 * level:.10g}% confidence"
        caption += (
            " ≈ marks an estimate, and the brackets are the mean of its runs' bounds. "
            f"The bounds of a single run {sure}."
        )
    if runs["warned"].any():
        caption += " † marks a warning from the measure."
    if (runs["runs"] == 0).any():
        caption += " — marks a cell with no value."
    numbers = runs.drop(columns=["warned"] if is_lower else ["warned", "coverage"]).reset_index()
    return Table("means", caption, wide(pd.Series(cells, runs.index)), numbers)


def is_best(values: "pd.Series[float]", greater_is_better: bool | None) -> Any:
    present = values.dropna()
    if greater_is_better is None or len(present) < 2:
        return np.zeros(len(values), dtype=bool)
    ranks = ranks_of(present.to_frame().T, greater_is_better).iloc[0]
    return (ranks.reindex(values.index) == ranks.min()).to_numpy()


def _mean_cell(run: Any, is_bold: bool, n_seeds: int, is_lower: bool) -> Cell:
    if not run.runs:
        return ABSENT
    details = [
        f"± {number_text(run.sd)}" if run.runs > 1 else "",
        bounds_text(run.low, run.high) if run.is_estimate else "",
        coverage_text(run.coverage) if is_lower else "",
        f"({run.runs} of {n_seeds})" if run.runs < n_seeds else "",
    ]
    text = f"{'≈' if run.is_estimate else ''}{number_text(run.mean)}{'†' if run.warned else ''}"
    return Cell(text, " ".join(filter(None, details)), bool(is_bold))


def ranks_table(ranks: pd.DataFrame) -> Table:
    average = ranks.mean().to_frame("average rank").T
    cells = pd.concat(
        [
            ranks.map(lambda rank: Cell(f"{rank:g}")),
            average.map(lambda rank: Cell(f"{rank:.2f}", is_bold=rank == ranks.mean().min())),
        ]
    )
    caption = "Ranks of the means: 1 is the best, and tied algorithms share their ranks."
    return Table.with_rows("ranks", caption, cells, pd.concat([ranks, average]), "dataset")
