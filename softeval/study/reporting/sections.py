"""What a report says of each measure: its means, ranks and tests, and what they leave out."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from softeval.study.manifest import Record, competitors
from softeval.study.ranks import ranks_of, without_missing
from softeval.study.reporting.figures import Figure
from softeval.study.reporting.labels import given_name, labels_of, part_of
from softeval.study.reporting.means import means_table, over_seeds, ranks_table, wide
from softeval.study.reporting.significance import Significance, significance
from softeval.study.reporting.tables import Table
from softeval.study.results import Results


@dataclass(eq=False)
class Section:
    """One column of one measure. ``overall`` has a row for each algorithm that was compared."""

    measure: Record
    column: str
    label: str
    file: str
    overall: pd.DataFrame = field(default_factory=pd.DataFrame)
    n_datasets: int = 0
    is_estimate: bool = False
    notes: list[str] = field(default_factory=list)
    tables: dict[str, Table] = field(default_factory=dict)
    significance: Significance | None = None
    diagram: Figure | None = None

    @property
    def heading(self) -> str:
        """In a CSV file."""
        return given_name(self.measure, self.column)

    @property
    def greater_is_better(self) -> bool | None:
        direction: bool | None = self.measure["greater_is_better"]
        return direction


def sections_of(results: Results) -> Iterator[Section]:
    manifest, cells = results.manifest, results.cells
    columns = {
        column: measure
        for measure in manifest["measures"]
        for column in cells.loc[cells["text"] == measure["text"], "measure"].unique()
    }
    for place, (column, label) in enumerate(labels_of(columns).items()):
        measure = columns[column]
        part = part_of(measure, column)
        suffix = f".{part if part.isidentifier() else place}" if part else ""
        section = Section(measure, column, label, measure["file"] + suffix)
        _fill(section, cells[cells["measure"] == column], manifest)
        yield section


def _fill(section: Section, cells: pd.DataFrame, manifest: Record) -> None:
    datasets, n_seeds = list(cells["dataset"].unique()), len(manifest["seeds"])
    if len(datasets) < len(manifest["datasets"]):
        section.notes.append("This measure needs labels, so it skips the data sets without any.")
    runs = over_seeds(cells[cells["status"] == "ok"], datasets, competitors(manifest))
    is_lower = section.measure["is_lower"]
    if is_lower:
        section.notes.append(
            "This scores only the objects that an algorithm is sure of. Leaving out more of them "
            "tends to improve it, so read the scores and the ranks with the coverage."
        )
        if cells["coverage"].isna().all() and not manifest["auxiliary"]:
            section.notes.append("To see the coverage, run the study again; that fits nothing.")
    section.is_estimate = bool(runs["is_estimate"].any())
    section.tables["means"] = means_table(runs, section.greater_is_better, n_seeds, is_lower)
    complete = without_missing(wide(runs["mean"]))
    kept = complete.table
    if losses := complete.losses():
        section.notes.append(f"{losses[0].upper()}{losses[1:]}.")
    if runs["runs"].between(1, n_seeds - 1).any():
        section.notes.append(
            "Where some seeds failed or gave no value, the mean is over the others, and is "
            "ranked like any other."
        )
    if kept.empty:
        section.notes.append("No data set is complete, so there are no ranks.")
        return
    low, high, coverage, is_estimate = (
        wide(runs[name]).loc[kept.index, kept.columns]
        for name in ("low", "high", "coverage", "is_estimate")
    )
    section.n_datasets = len(kept)
    section.overall = pd.DataFrame(
        {"mean": kept.mean(), "low": low.mean(), "high": high.mean(), "coverage": coverage.mean()}
    ).assign(is_estimate=is_estimate.any())
    if section.greater_is_better is None:
        section.notes.append("The values of this measure rank nothing, so it has no tests.")
        return
    ranks = ranks_of(kept, section.greater_is_better)
    section.overall["rank"] = ranks.mean()
    section.tables["ranks"] = ranks_table(ranks)
    if is_estimate.to_numpy().any():
        section.notes.append(_doubt(low.to_numpy(), high.to_numpy()))
    if min(kept.shape) < 2:
        section.notes.append("Tests need at least two complete data sets and two algorithms.")
        return
    if len(kept) < 5:
        section.notes.append(
            f"With only {len(kept)} data sets, the p-values are rough approximations."
        )
    section.significance = significance(
        kept, section.greater_is_better, manifest["control"], manifest["alpha"]
    )
    section.tables |= section.significance.tables


def _doubt(low: Any, high: Any) -> str:
    """How often the bounds leave open which of two algorithms is better."""
    first, second = np.triu_indices(low.shape[1], 1)
    overlap = (low[:, first] <= high[:, second]) & (low[:, second] <= high[:, first])
    is_wide = (low < high)[:, first] | (low < high)[:, second]
    return (
        "The ranks and tests use estimates as if they were exact. The bounds overlap in "
        f"{(overlap & is_wide).sum()} of the {overlap.size} comparisons of two algorithms on one "
        "data set, and there the true order may differ."
    )
