"""Writing what follows from the stored results: the long tables, the page, and its parts."""

import os
from dataclasses import replace
from functools import cache
from importlib import resources
from pathlib import Path
from typing import Any

from softeval import progress
from softeval.errors import warn
from softeval.escaping import printable
from softeval.extras import require
from softeval.study.manifest import competitors
from softeval.study.reporting import setup
from softeval.study.reporting.diagram import draw_ranks
from softeval.study.reporting.document import latex_document
from softeval.study.reporting.figures import Figure
from softeval.study.reporting.findings import caveats, findings, limits
from softeval.study.reporting.overview import overview_figures
from softeval.study.reporting.sections import Section, sections_of
from softeval.study.reporting.sensitivity import grid_scores, sensitivity_figures
from softeval.study.reporting.summary import summary_tables
from softeval.study.reporting.tables import Table, as_csv, pvalue_text
from softeval.study.results import Results, read_results
from softeval.study.store import DOCUMENT, Store

MAX_DIAGRAM_ALGORITHMS = 60


def report(out: str | os.PathLike[str]) -> Path:
    """Write the report and the tables of a finished study again, and return the page's path.

    Only the folder ``out`` is read: no data set is loaded and none of the study's code imported.
    """
    store = Store(out)
    return write_report(read_results(store), store)


def check_extras() -> None:
    """Fail before the work, not after it."""
    for module in ("cloudpickle", "jinja2", "matplotlib", "scikit_posthocs"):
        require(module, "study", "A study")


def write_report(results: Results, store: Store) -> Path:
    template, manifest = _template(), results.manifest
    _save_long_tables(results, store)
    algorithms, sections = competitors(manifest), []
    sensitivity: list[Figure] = []
    n_steps = results.cells.loc[results.cells["is_listed"], "measure"].nunique()
    with progress.tracking("Reporting", n_steps + len(manifest["grids"])) as advance:
        for section in sections_of(results):
            _add_diagram(section, manifest["alpha"])
            sections.append(section)
            advance()
        for grid in manifest["grids"]:
            sensitivity += sensitivity_figures(grid, results, sections)
            advance()
    is_drawn = len(algorithms) <= MAX_DIAGRAM_ALGORITHMS
    overview = list(overview_figures(sections, algorithms)) if is_drawn else []
    labels = {section.column: section.label for section in sections}
    flattery = list(caveats(manifest, labels))
    summary = {table.name: table for table in summary_tables(sections, manifest)}
    settings = setup.settings_table(results, labels)
    summary |= {"settings": settings} if settings else {}
    facts = {"datasets": setup.datasets_table(manifest), "times": setup.times_table(results)}
    # A table leaves for a paper without the page around it, so it takes the caveats along.
    parts: dict[tuple[str, str], list[Table | Figure]] = {
        ("Summary", "summary"): [
            *(_with(table, flattery) for table in summary.values()),
            *facts.values(),
            *overview,
            *sensitivity,
        ]
    }
    for section in sections:
        own = list(caveats(manifest, {section.column: section.label}))
        parts[section.label, section.file] = [
            *(_with(table, own) for table in section.tables.values()),
            *filter(None, [section.diagram]),
        ]
    _save_parts(parts, store)
    store.save(DOCUMENT, latex_document(manifest["title"], parts))
    remarks = list(results.remarks())
    page = template.render(
        study=manifest,
        competitors=algorithms,
        remarks=[
            *flattery,
            *(f"{remark[0].upper()}{remark[1:]}." for remark in remarks),
            *limits(sections, manifest),
        ],
        findings=list(findings(sections, manifest)),
        tables=summary | facts,
        overview=overview,
        sensitivity=sensitivity,
        sections=sections,
        problems=setup.problems(results),
        algorithms=setup.algorithm_rows(results),
        versions=results.versions,
    )
    path = store.save("report.html", page)
    for remark in remarks:
        warn(remark)
    return path


def _save_long_tables(results: Results, store: Store) -> None:
    store.save("scores.csv", as_csv(results.scores()))
    store.save("fits.csv", as_csv(results.fits))
    for grid in results.manifest["grids"]:
        store.save(f"tables/sensitivity.{grid['file']}.csv", as_csv(grid_scores(grid, results)))


def _add_diagram(section: Section, alpha: float) -> None:
    if section.significance is None:
        return
    if len(section.overall) > MAX_DIAGRAM_ALGORITHMS:
        section.notes.append(f"A diagram is drawn for up to {MAX_DIAGRAM_ALGORITHMS} algorithms.")
        return
    caption = (
        f"Average ranks under {section.label} over {section.n_datasets} data sets, the best on the "
        f"left. A bar joins algorithms that Nemenyi's test cannot tell apart at {alpha:g}."
    )
    ranks, difference = section.overall["rank"], section.significance.critical_difference
    section.diagram = draw_ranks(section.file, caption, ranks, difference)


def _with(table: Table, caveats: list[str]) -> Table:
    return replace(table, caption=" ".join([table.caption, *caveats]))


def _save_parts(parts: dict[tuple[str, str], list[Table | Figure]], store: Store) -> None:
    for (_, stem), items in parts.items():
        for item in items:
            if isinstance(item, Table):
                store.save(f"tables/{stem}.{item.name}.csv", as_csv(item.numbers))
                store.save(f"tables/{stem}.{item.name}.tex", item.as_latex())
            else:
                for suffix, content in item.files.items():
                    store.save(f"figures/{item.name}.{suffix}", content)


@cache
def _template() -> Any:
    jinja2 = require("jinja2", "study", "The report")
    environment = jinja2.Environment(
        autoescape=True,
        # Markup, which is what a macro gives, is a subclass of str.
        finalize=lambda value: printable(value) if type(value) is str else value,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["pvalue"] = pvalue_text
    source = resources.files(__package__).joinpath("report.html.jinja").read_text("utf-8")
    return environment.from_string(source)
