"""The tables of algorithms by measures: means over the data sets, and average ranks."""

import pandas as pd

from softeval.study.reporting.means import ESTIMATE_NOTE, UNSOUND_NOTE, mean_cells, rank_cells
from softeval.study.reporting.sections import Section
from softeval.study.reporting.tables import COVERAGE_NOTE, Table, listed
from softeval.study.spec.manifest import Record, ranked


def summary_means(sections: list[Section], manifest: Record) -> Table:
    rows = pd.Index(ranked(manifest), name="algorithm")
    cells = pd.DataFrame({section.label: mean_cells(section) for section in sections}, rows)
    numbers = pd.concat([mean_numbers(section) for section in sections], axis=1).loc[rows]
    caption = "Means over the data sets."
    if any(section.competes for section in sections):
        caption += " The best is bold."
    if describing := [section.label for section in sections if not section.competes]:
        caption += f" No winner is named under {listed(describing)}."
    return Table.with_rows("means", caption + marks(sections), cells, numbers, "algorithm")


def summary_ranks(sections: list[Section], manifest: Record) -> Table:
    rows = pd.Index(ranked(manifest), name="algorithm")
    cells = pd.DataFrame({section.label: rank_cells(section) for section in sections}, rows)
    numbers = {}
    for section in sections:
        numbers[section.heading] = section.merits.average_ranks
        if section.overall["unsound"].any():
            numbers[f"{section.heading}_unsound"] = section.overall["unsound"]
    caption = f"Average ranks. The best is bold.{marks(sections)}"
    return Table.with_rows("ranks", caption, cells, pd.DataFrame(numbers, rows), "algorithm")


def marks(sections: list[Section]) -> str:
    """What the signs and the small type of a table with these columns mean."""
    notes = {
        COVERAGE_NOTE: any(section.measure["is_lower"] for section in sections),
        ESTIMATE_NOTE: any(section.is_estimate for section in sections),
        UNSOUND_NOTE: any(s.competes and s.overall["unsound"].any() for s in sections),
        "A measure that needs labels skips the data sets without any.": any(
            len(section.datasets) < len(section.manifest["datasets"]) for section in sections
        ),
    }
    return "".join(f" {note}" for note, applies in notes.items() if applies)


def mean_numbers(section: Section) -> pd.DataFrame:
    beside = ["low", "high"] if section.is_estimate else []
    beside += ["coverage"] if section.is_on_cores else []
    beside += ["unsound"] if section.overall["unsound"].any() else []
    headings = [section.heading, *(f"{section.heading}_{other}" for other in beside)]
    return section.overall[["mean", *beside]].set_axis(headings, axis=1)
