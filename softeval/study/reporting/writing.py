"""Writing what follows from the stored results: the long tables, the page, and its parts."""

import os
from functools import cache
from importlib import resources
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from softeval import progress
from softeval.errors import warn
from softeval.escaping import printable
from softeval.extras import require
from softeval.study.ranking.gains import with_gains
from softeval.study.ranking.random_labels import with_random_labels
from softeval.study.ranking.results import Results, read_measured
from softeval.study.reporting import setup
from softeval.study.reporting.contents import Contents, tables_and_text
from softeval.study.reporting.cores import cores_figures
from softeval.study.reporting.diagram import nemenyi_diagram, wilcoxon_diagram
from softeval.study.reporting.document import latex_document
from softeval.study.reporting.figures import Figure
from softeval.study.reporting.findings import MOST_NAMES
from softeval.study.reporting.gains import curves_figure
from softeval.study.reporting.overview import overview_figures
from softeval.study.reporting.sensitivity import grid_scores, sensitivity_figures
from softeval.study.reporting.significance import pair_numbers
from softeval.study.reporting.tables import Table, as_csv
from softeval.study.spec.manifest import ranked, variants
from softeval.study.storage.store import DOCUMENT, Store

MAX_DIAGRAM_ALGORITHMS = 60


class Page(NamedTuple):
    path: Path
    # The paragraphs with which it opens.
    answer: list[str]


def report(out: str | os.PathLike[str]) -> Path:
    """Write the report and the tables of a finished study again, and return the page's path.

    Only the folder ``out`` is read: no data set is loaded and none of the study's code imported.
    """
    store = Store(out)
    results = with_gains(with_random_labels(read_measured(store), store), store)
    return write_report(results, store).path


def check_extras() -> None:
    """Fail before the work, not after it."""
    for module in ("jinja2", "matplotlib", "scikit_posthocs"):
        require(module, "study", "A study")


def write_report(results: Results, store: Store) -> Page:
    store.save("scores.csv", as_csv(results.scores()))
    store.save("fits.csv", as_csv(results.fits))
    page = _write_page(results, store)
    for remark in results.remarks():
        warn(remark)
    return page


def _write_page(results: Results, store: Store) -> Page:
    """With the tables and figures that it shows, and the same as a LaTeX document."""
    template, manifest = _template(), results.manifest
    contents = tables_and_text(results, MAX_DIAGRAM_ALGORITHMS)
    _add_figures(contents, results, store)
    paper, appendix = contents.in_print()
    _save_long_tables(contents, results, store)
    for item in [*paper, *(item for items in appendix.values() for item in items)]:
        _save(item, store)
    opening = [*contents.answer, *contents.limits]
    store.save(DOCUMENT, latex_document(manifest["title"], opening, paper, appendix))
    page = template.render(
        study=manifest,
        ranked=ranked(manifest),
        variants=variants(manifest),
        contents=contents,
        most_names=MOST_NAMES,
        problems=setup.problems(results),
        algorithms=setup.algorithm_rows(results),
        versions=results.versions,
    )
    return Page(store.save("report.html", page), contents.answer)


def _add_figures(contents: Contents, results: Results, store: Store) -> None:
    manifest, sections = results.manifest, [chapter.section for chapter in contents.chapters]
    is_drawn = len(ranked(manifest)) <= MAX_DIAGRAM_ALGORITHMS
    with progress.tracking("Drawing", len(sections) + len(manifest["grids"]) + 1) as advance:
        for chapter in contents.chapters:
            section, verdict = chapter.section, chapter.section.verdict
            if is_drawn and verdict is not None:
                chapter.diagrams += [
                    d(section, verdict) for d in (nemenyi_diagram, wilcoxon_diagram)
                ]
            if is_drawn and manifest["baseline"] and section.is_on_cores and section.competes:
                contents.curves.append(curves_figure(section, results.curves))
            advance()
        for grid in manifest["grids"]:
            contents.grids.append(list(sensitivity_figures(grid, results, sections)))
            advance()
        if is_drawn:
            contents.overview += overview_figures(sections, ranked(manifest))
            contents.cores += cores_figures(results, store)
        advance()


def _save_long_tables(contents: Contents, results: Results, store: Store) -> None:
    for grid in results.manifest["grids"]:
        store.save(f"tables/sensitivity.{grid['file']}.csv", as_csv(grid_scores(grid, results)))
    sections = [chapter.section for chapter in contents.chapters]
    if pairs := {s.heading: pair_numbers(s.verdict) for s in sections if s.verdict}:
        numbers = pd.concat(pairs, names=["measure"]).reset_index()
        store.save("tables/summary.pairs.csv", as_csv(numbers))


def _save(item: Table | Figure, store: Store) -> None:
    if isinstance(item, Figure):
        for suffix, content in item.files.items():
            store.save(f"figures/{item.name}.{suffix}", content)
        return
    if "csv" in item.files:
        store.save(f"{item.path}.csv", as_csv(item.numbers))
    if "tex" in item.files:
        store.save(f"{item.path}.tex", item.as_latex())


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
    source = resources.files(__package__).joinpath("report.html.jinja").read_text("utf-8")
    return environment.from_string(source)
