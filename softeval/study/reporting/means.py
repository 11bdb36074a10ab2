"""One measure's tables of data sets by algorithms, and the averages under them."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from softeval.arrays import Bools, Floats
from softeval.study.ranking.ranks import signs
from softeval.study.ranking.verdict import leaders
from softeval.study.reporting.sections import Section, wide
from softeval.study.reporting.tables import (
    COVERAGE_NOTE,
    Cell,
    Table,
    bounds_text,
    coverage_text,
    number_text,
)
from softeval.study.spec.manifest import variants

UNSOUND_NOTE = (
    "Values are as measured. For ranks, tests and bold type, a run that failed or may not win is "
    "unsound, and counts as no better than any sound run on its data set or than random labels."
)
ESTIMATE_NOTE = "≈ marks what rests on estimates; bold holds wherever they lie within their bounds."


def means_table(section: Section) -> Table:
    runs, n_seeds = section.runs, len(section.manifest["seeds"])
    is_bold = pd.DataFrame(False, section.datasets, section.overall.index)
    if section.competes:
        merits = section.merits
        is_bold[list(merits.methods)] = _is_best(merits.low, merits.high)
    is_bold &= wide(runs["unsound"]) < n_seeds
    rows: Any = runs.itertuples()
    cells = [
        _cell(section, run, bold, f"± {number_text(run.sd)}" if run.runs > 1 else "")
        for run, bold in zip(rows, is_bold.to_numpy().ravel(), strict=True)
    ]
    average = pd.DataFrame([mean_cells(section)], ["average"])
    shown = pd.concat([wide(pd.Series(cells, runs.index)), average]).rename_axis("dataset")
    numbers = runs.drop(columns=["warned", *([] if section.measure["is_lower"] else ["coverage"])])
    if section.competes:
        numbers["counted"] = (
            section.counted_values.reindex(columns=is_bold.columns).to_numpy().ravel()
        )
    return Table(
        "means", _caption(section), shown, numbers.reset_index(), stem=section.file, has_footer=True
    )


def _caption(section: Section) -> str:
    runs, n_seeds = section.runs, len(section.manifest["seeds"])
    over = f"mean ± standard deviation over {n_seeds} seeds" if n_seeds > 1 else "one seed"
    parts = [f"{section.label}: {over}."]
    if section.competes:
        parts.append("The best on each data set is bold.")
    if section.competes and variants(section.manifest):
        parts.append("Variants are not ranked, and never bold.")
    if section.measure["is_lower"]:
        parts.append(COVERAGE_NOTE)
    if section.is_estimate:
        level = runs["confidence"].min()
        sure = "always hold" if level == 1 else f"hold at {100 * level:.10g}% confidence"
        parts.append(
            f"{ESTIMATE_NOTE} The brackets are the mean of the runs' bounds. The bounds of a "
            f"single run {sure}."
        )
    if runs["warned"].any():
        parts.append("† marks a warning from the measure.")
    if (runs["runs"] == 0).any():
        parts.append("— marks a cell with no value.")
    if section.competes and runs["unsound"].any():
        parts.append(UNSOUND_NOTE)
    return " ".join(parts)


def mean_cells(section: Section) -> dict[Any, Cell]:
    """Each competitor's mean over the data sets."""
    best, counted, n_datasets = [], {}, len(section.datasets)
    if section.competes:
        merits, counted = section.merits, section.counted_values.mean().to_dict()
        ends = (end.mean(axis=0, keepdims=True) for end in (merits.low, merits.high))
        best = with_sound_runs(section, list(merits.methods[_is_best(*ends)[0]]))
    cells = {}
    row: Any
    for row in section.overall.assign(warned=False).itertuples():
        lacking = f"({row.datasets} of {n_datasets} data sets)" if row.datasets < n_datasets else ""
        cell = _cell(section, row, row.Index in best, lacking)
        if row.unsound and row.Index in counted:
            value = f"{'≈' if section.is_estimate else ''}{number_text(counted[row.Index])}"
            cell = replace(cell, detail=f"{cell.detail}\ncounts as {value}")
        cells[row.Index] = cell
    return cells


def rank_cells(section: Section) -> dict[Any, Cell]:
    """Each ranked algorithm's average rank, with the number of runs that were filled in for it."""
    merits, cells = section.merits, {}
    best = with_sound_runs(section, leaders(merits)) if len(merits.methods) > 1 else []
    for name, rank in merits.average_ranks.items():
        row: Any = section.overall.loc[str(name)]
        details = [
            coverage_text(row["coverage"]) if section.is_on_cores and row["datasets"] else "",
            f"{row['unsound']} of {section.n_runs} unsound" if row["unsound"] else "",
        ]
        text = f"{'≈' if merits.is_estimate else ''}{rank:.2f}"
        cells[name] = Cell(text, ", ".join(filter(None, details)), name in best)
    return cells


def with_sound_runs(section: Section, names: list[str]) -> list[str]:
    """An algorithm without any is first only among others that have none, and wins nothing."""
    return [name for name in names if section.overall["unsound"][name] < section.n_runs]


def _is_best(low: Floats, high: Floats) -> Bools:
    """Whether no other in its row can be greater. A value without others is not the best."""
    is_best = np.zeros(low.shape, dtype=bool)
    if low.shape[1] == 1:
        return is_best
    for place in range(low.shape[1]):
        is_best[:, place] = signs(low[:, place], np.delete(high, place, axis=1).max(axis=1)) >= 0
    return is_best


def _cell(section: Section, row: Any, is_bold: bool, first_detail: str) -> Cell:
    counts = f"{row.unsound} {'unsound' if section.competes else 'missing'}" if row.unsound else ""
    if pd.isna(row.mean):
        return Cell("—", counts)
    spread = [first_detail, bounds_text(row.low, row.high) if row.is_estimate else ""]
    if section.measure["is_lower"]:  # on a line of its own, or a table of these is too wide
        separator, counts = "\n", ", ".join(filter(None, [coverage_text(row.coverage), counts]))
    else:
        separator = ", "
    detail = separator.join(filter(None, [" ".join(filter(None, spread)), counts]))
    text = f"{'≈' if row.is_estimate else ''}{number_text(row.mean)}{'†' if row.warned else ''}"
    return Cell(text, detail, bool(is_bold))


def ranks_table(section: Section) -> Table:
    merits = section.merits
    ranks = pd.DataFrame(merits.ranks, section.datasets, merits.methods)
    unsound = wide(section.runs["unsound"])[list(merits.methods)].to_numpy()
    cells = [
        [Cell(f"{rank:g}", f"({n} unsound)" if n else "") for rank, n in zip(*row, strict=True)]
        for row in zip(merits.ranks, unsound, strict=True)
    ]
    rows = pd.Index([*section.datasets, "average rank"])
    shown = pd.DataFrame([*cells, list(rank_cells(section).values())], rows, merits.methods)
    numbers = pd.concat([ranks, ranks.mean().to_frame(rows[-1]).T])
    caption = f"Ranks under {section.label}: 1 is the best, and tied algorithms share their ranks."
    caption += f" {ESTIMATE_NOTE}" if merits.is_estimate else ""
    return Table.with_rows(
        "ranks",
        caption,
        shown,
        numbers,
        "dataset",
        stem=section.file,
        has_footer=True,
        files=["csv"],
    )
