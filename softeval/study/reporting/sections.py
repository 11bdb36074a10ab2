"""What a report knows of each column of a measure: its means, and its ranks and tests."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from softeval.study.ranking.filling import counted_means
from softeval.study.ranking.gains import SUFFIX
from softeval.study.ranking.ranks import Merits
from softeval.study.ranking.results import Results
from softeval.study.ranking.verdict import Verdict
from softeval.study.reporting.labels import given_name, labels_of, part_of
from softeval.study.spec.manifest import Record, competitors, ranked


@dataclass(frozen=True, eq=False)
class Section:
    """One column. ``label`` is for people, ``heading`` for CSV files, and ``file`` their stem."""

    manifest: Record
    measure: Record
    column: str
    label: str
    heading: str
    file: str
    cells: pd.DataFrame
    random: pd.DataFrame

    @property
    def is_gain(self) -> bool:
        return bool(self.cells["is_gain"].iloc[0])

    @property
    def is_on_cores(self) -> bool:
        """Whether leaving objects out raises it."""
        return self.measure["is_lower"] and not self.is_gain

    @property
    def competes(self) -> bool:
        """Whether it may name a winner. The other columns only describe."""
        return bool(self.cells["competes"].iloc[0])

    @property
    def greater_is_better(self) -> bool | None:
        direction: bool | None = self.is_gain or self.measure["greater_is_better"]
        return direction

    @property
    def is_estimate(self) -> bool:
        return bool(self.runs["is_estimate"].any())

    @property
    def has_bounded_pvalues(self) -> bool:
        """Estimates also enter a test by the random labels that stand in for unsound runs."""
        return self.competes and (self.is_estimate or self.merits.is_estimate)

    @cached_property
    def datasets(self) -> list[str]:
        return list(self.cells["dataset"].unique())

    @cached_property
    def runs(self) -> pd.DataFrame:
        """What was measured, over the seeds: a row for each data set and competitor."""
        cells = self.cells.assign(unsound=~self.cells["is_sound"])
        numbers = ["value", "low", "high", "coverage"]
        cells[numbers] = cells[numbers].where(cells["status"] == "ok")
        cells = cells.assign(
            is_estimate=cells["low"] < cells["high"], warned=cells["warning"] != ""
        )
        cells["confidence"] = cells["confidence"].where(cells["is_estimate"], 1.0)
        runs = cells.groupby(["dataset", "algorithm"]).agg(
            mean=("value", "mean"),
            sd=("value", "std"),
            runs=("value", "count"),
            low=("low", "mean"),
            high=("high", "mean"),
            confidence=("confidence", "min"),
            is_estimate=("is_estimate", "any"),
            warned=("warned", "any"),
            coverage=("coverage", "mean"),
            unsound=("unsound", "sum"),
        )
        levels = [self.datasets, competitors(self.manifest)]
        return runs.reindex(pd.MultiIndex.from_product(levels, names=runs.index.names))

    @cached_property
    def overall(self) -> pd.DataFrame:
        """What was measured, over the data sets: a row for each competitor."""
        return self.runs.groupby(level="algorithm", sort=False).agg(
            mean=("mean", "mean"),
            datasets=("mean", "count"),
            low=("low", "mean"),
            high=("high", "mean"),
            is_estimate=("is_estimate", "any"),
            coverage=("coverage", "mean"),
            unsound=("unsound", "sum"),
        )

    @property
    def n_runs(self) -> int:
        """Of each algorithm."""
        return len(self.datasets) * len(self.manifest["seeds"])

    @cached_property
    def merits(self) -> Merits:
        """What the ranked algorithms count as. Variants have no say in it."""
        return self.counted(ranked(self.manifest))

    @cached_property
    def counted_values(self) -> pd.DataFrame:
        """The merits under the measure's own sign, as data sets by ranked algorithms."""
        sign = 1 if self.greater_is_better else -1
        return pd.DataFrame(sign * self.merits.value, self.datasets, self.merits.methods)

    def counted(self, algorithms: list[str]) -> Merits:
        return counted_means(self.cells, self.random, algorithms, bool(self.greater_is_better))

    @cached_property
    def verdict(self) -> Verdict | None:
        if not self.competes or min(self.merits.value.shape) < 2:
            return None
        return Verdict(self.merits, self.manifest["control"], self.manifest["alpha"])


def sections_of(results: Results) -> Iterator[Section]:
    manifest, cells, random = results.manifest, results.cells, results.random
    scores = cells[~cells["is_gain"]]
    columns = {
        column: measure
        for measure in manifest["measures"]
        for column in scores.loc[scores["text"] == measure["text"], "measure"].unique()
    }
    for place, (column, label) in enumerate(labels_of(columns).items()):
        measure = columns[column]
        part = part_of(measure, column)
        file = measure["file"] + (f".{part if part.isidentifier() else place}" if part else "")
        for suffix, words in (("", ""), (SUFFIX, " gain")):
            own, chance = (rows[rows["measure"] == column + suffix] for rows in (cells, random))
            if len(own):
                names = label + words, given_name(measure, column) + suffix, file + suffix
                yield Section(manifest, measure, column + suffix, *names, own, chance)


def leading(sections: list[Section]) -> Section | None:
    """The column on which the report's answer rests. That is never a score on cores."""
    able = [section for section in sections if section.competes and not section.is_on_cores]
    return min(able, key=_distrust, default=None)


def _distrust(section: Section) -> tuple[bool, ...]:
    """The reasons against resting the answer on a column, with the gravest first."""
    measure = section.measure
    is_other = section.column != "pair_correlation"
    return is_other, not measure["wins_contests"], not measure["needs_labels"], section.is_gain


def wide(column: "pd.Series[Any]") -> pd.DataFrame:
    """Data sets by algorithms. Unlike ``unstack``, this keeps their order."""
    datasets, algorithms = column.index.unique(0), column.index.unique(1)
    return pd.DataFrame(np.reshape(column.to_numpy(), (len(datasets), -1)), datasets, algorithms)
