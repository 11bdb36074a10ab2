"""The tables of algorithms by measures: means over the data sets, average ranks and tests."""

from typing import Any

import pandas as pd

from softeval.study.manifest import Record, competitors
from softeval.study.reporting.means import is_best
from softeval.study.reporting.sections import Section
from softeval.study.reporting.significance import without_control
from softeval.study.reporting.tables import (
    ABSENT,
    COVERAGE_NOTE,
    Cell,
    Table,
    bounds_text,
    coverage_text,
    listed,
    number_text,
    pvalue_text,
)


def summary_tables(sections: list[Section], manifest: Record) -> list[Table]:
    algorithms = pd.Index(competitors(manifest), name="algorithm")
    compared = [section for section in sections if not section.overall.empty]
    tables = []
    for name, caption in (("mean", "Means over the data sets."), ("rank", "Average ranks.")):
        if chosen := [section for section in compared if name in section.overall]:
            cells = pd.DataFrame({s.label: overall_cells(s, name) for s in chosen}, algorithms)
            numbers = pd.concat([_overall_numbers(s, name) for s in chosen], axis=1)
            caption += f" The best is bold.{_marks(chosen, len(manifest['datasets']))}"
            tables.append(
                Table.with_rows(
                    f"{name}s", caption, _filled(cells), numbers.reindex(algorithms), "algorithm"
                )
            )
    if tested := [section for section in compared if section.significance]:
        tables += [_wilcoxon_table(tested, algorithms, manifest), _tests_table(tested, manifest)]
    return tables


def _filled(cells: pd.DataFrame) -> pd.DataFrame:
    return cells.map(lambda cell: cell if isinstance(cell, Cell) else ABSENT)


def _marks(sections: list[Section], n_datasets: int) -> str:
    text = ""
    if any(section.measure["is_lower"] for section in sections):
        text += f" {COVERAGE_NOTE}"
    if any(section.is_estimate for section in sections):
        text += " ≈ marks what rests on estimates."
    counts = sorted({s.n_datasets for s in sections} - {n_datasets})
    if fewer := [
        f"{n} for {listed([s.label for s in sections if s.n_datasets == n])}" for n in counts
    ]:
        text += f" Of the {n_datasets} data sets, only complete ones count: {'; '.join(fewer)}."
    return text


def overall_cells(section: Section, name: str) -> dict[Any, Cell]:
    """Each algorithm's "mean" or its average "rank"."""
    overall, cells = section.overall, {}
    is_bold = is_best(overall[name], section.greater_is_better if name == "mean" else False)
    for (algorithm, row), bold in zip(overall.iterrows(), is_bold.tolist(), strict=True):
        details = [coverage_text(row["coverage"])] if section.measure["is_lower"] else []
        if name == "rank":
            text = f"{'≈' if section.is_estimate else ''}{row['rank']:.2f}"
        elif row["is_estimate"]:
            text = f"≈{number_text(row['mean'])}"
            details.insert(0, bounds_text(row["low"], row["high"]))
        else:
            text = number_text(row["mean"])
        cells[algorithm] = Cell(text, " ".join(details), bold)
    return cells


def _overall_numbers(section: Section, name: str) -> pd.DataFrame:
    beside = ["low", "high"] if section.is_estimate and name == "mean" else []
    beside += ["coverage"] if section.measure["is_lower"] and name == "mean" else []
    headings = [section.heading, *(f"{section.heading}_{other}" for other in beside)]
    return section.overall[[name, *beside]].set_axis(headings, axis=1)


def _wilcoxon_table(
    sections: list[Section], algorithms: "pd.Index[str]", manifest: Record
) -> Table:
    named, alpha = manifest["control"], manifest["alpha"]
    results = {section: section.significance for section in sections if section.significance}
    cells: dict[str, dict[Any, Cell]] = {}
    for section, found in results.items():
        sign = "≈" if section.is_estimate else "="
        cells[section.label] = {found.control: Cell("control")} | {
            name: Cell(
                f"{row['wins']:g}/{row['ties']:g}/{row['losses']:g}",
                f"p {sign} {pvalue_text(row['pvalue_holm'])}",
                row["pvalue_holm"] <= alpha,
            )
            for name, row in found.wilcoxon.iterrows()
        }
    is_named = all(found.control == named for found in results.values())
    caption = (
        f"Wins/ties/losses of {named if is_named else 'the control'} against each other algorithm "
        "over the data sets, with the p-value of Wilcoxon's signed-rank test after Holm's "
        f"correction within each measure. Bold is significant at {alpha:g}."
    )
    caption += "" if is_named else f" {without_control(named)}"
    shown = _filled(pd.DataFrame(cells, algorithms.drop(named) if is_named else algorithms))
    parts = {section.heading: section.tables["wilcoxon"].numbers for section in sections}
    numbers = pd.concat(parts, names=["measure"]).reset_index(level="measure")
    return Table("wilcoxon", caption, shown, numbers)


def _tests_table(sections: list[Section], manifest: Record) -> Table:
    tests = [(s, test) for s in sections if s.significance for test in s.significance.tests]
    numbers = [
        {"measure": s.heading, "datasets": s.n_datasets, "algorithms": len(s.overall), **test}
        | {"is_estimate": s.is_estimate}
        for s, test in tests
    ]
    cells = [
        {
            "test": Cell(test["test"]),
            "data sets": Cell(str(section.n_datasets)),
            "statistic": Cell(f"{test['statistic']:.2f}"),
            "p": Cell(
                ("≈" if section.is_estimate else "") + pvalue_text(test["pvalue"]),
                is_bold=test["pvalue"] <= manifest["alpha"],
            ),
        }
        for section, test in tests
    ]
    index = pd.Index([section.label for section, _ in tests], name="measure")
    caption = f"Do the algorithms differ at all? Bold is significant at {manifest['alpha']:g}."
    return Table("tests", caption, pd.DataFrame(cells, index), pd.DataFrame(numbers))
