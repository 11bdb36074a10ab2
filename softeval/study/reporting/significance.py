"""The tests of each measure over the data sets, as tables."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from softeval.study.ranking.verdict import Verdict
from softeval.study.reporting.findings import wilcoxon_reach
from softeval.study.reporting.sections import Section
from softeval.study.reporting.tables import ABSENT, Cell, Table, pvalue_text, record_cell
from softeval.study.spec.manifest import Record, ranked

# The pairs of more algorithms fill pages, so they are in the CSV file alone.
MOST_PAIRED = 10

# A level that no p-value reaches.
_NEVER_BOLD = -math.inf

Tested = dict[Section, Verdict]


def wilcoxon_table(tested: Tested, manifest: Record) -> Table:
    """Algorithms by measures: the control's record against each."""
    named, alpha = manifest["control"], manifest["alpha"]
    cells, parts = {}, {}
    for section, verdict in tested.items():
        found, control = verdict.wilcoxon, verdict.wilcoxon.attrs["control"]
        cells[section.label] = {control: Cell("best ranked")} | {
            name: record_cell(row, verdict.merits.is_estimate) for name, row in found.iterrows()
        }
        of_ranks = verdict.holm.rename(columns=lambda name: name.replace("pvalue", "pvalue_rank"))
        parts[section.heading] = found.assign(control=control).join(of_ranks)
    caption = (
        f"Wins/ties/losses of {named or 'the best ranked'} against each other algorithm over the "
        "data sets, with the p-value of Wilcoxon's signed-rank test after Holm's correction within "
        f"each measure. Bold is significant at {alpha:g}."
    )
    if named is None:
        caption += (
            " No control was named beforehand, so the correction is for all pairs of algorithms, "
            "and Friedman's test must be significant too."
        )
    k = len(ranked(manifest))
    caption += wilcoxon_reach(math.comb(k, 2) if named is None else k - 1, tested)
    rows = pd.Index([name for name in ranked(manifest) if name != named], name="algorithm")
    numbers = pd.concat(parts, names=["measure", "algorithm"]).reset_index()
    return Table("wilcoxon", caption + bound_note(tested), pd.DataFrame(cells, rows), numbers)


def tests_table(tested: Tested, manifest: Record) -> Table:
    """Whether the algorithms differ at all."""
    numbers, cells = [], {}
    for section, verdict in tested.items():
        (n, k), is_estimate = verdict.merits.value.shape, verdict.merits.is_estimate
        tests: dict[str, Any] = {verdict.omnibus.test.capitalize(): verdict.omnibus}
        row = cells[section.label] = {"data sets": Cell(str(n))}
        for name, test in (tests | {"Quade": verdict.quade}).items():
            row[f"{name} test"] = row[f"p ({name})"] = ABSENT
            if test is None:
                continue
            row[f"{name} test"] = Cell(f"{'≥' if is_estimate else ''}{test.statistic:.2f}")
            row[f"p ({name})"] = _pvalue_cell(test.pvalue, manifest["alpha"], verdict)
            numbers.append(
                {"measure": section.heading, "datasets": n, "algorithms": k, "test": name}
                | {"statistic": test.statistic, "pvalue": test.pvalue, "is_estimate": is_estimate}
            )
    caption = f"Do the algorithms differ at all? Bold is significant at {manifest['alpha']:g}."
    if note := bound_note(tested):
        caption += f"{note} Quade's test has no such bound."
    shown = pd.DataFrame.from_dict(cells, "index").rename_axis("measure")
    return Table("tests", caption, shown, pd.DataFrame(numbers))


def pair_numbers(verdict: Verdict) -> pd.DataFrame:
    """A row for each pair: the first's record against the second, and each test's p-value."""
    pairs = verdict.wilcoxon_pairs.rename(columns=lambda name: name.replace("pvalue", "wilcoxon"))
    upper, quade = np.triu_indices(len(verdict.merits.methods), 1), verdict.quade
    return pairs.assign(
        nemenyi=verdict.nemenyi.to_numpy()[upper],
        quade=quade.pairwise.to_numpy()[upper] if quade else np.nan,
        quade_holm=quade.pairwise_holm.to_numpy()[upper] if quade else np.nan,
        is_estimate=verdict.merits.is_estimate,
    )


def pairs_table(section: Section, verdict: Verdict) -> Table:
    numbers, level, quade = pair_numbers(verdict), verdict.level_of_pairs, verdict.quade
    tests = {"Nemenyi": ("nemenyi", level), "Wilcoxon, Holm": ("wilcoxon_holm", level)}
    if quade is not None:
        tests["Quade, unadjusted"] = "quade", _NEVER_BOLD
        tests["Quade, Holm"] = "quade_holm", level if quade.pvalue <= verdict.alpha else _NEVER_BOLD
    is_estimate = verdict.merits.is_estimate
    cells = {
        "wins/ties/losses": [
            Cell(record_cell(r, is_estimate).text) for _, r in verdict.wilcoxon_pairs.iterrows()
        ]
    }
    for title, (name, bound) in tests.items():
        cells[title] = [_pvalue_cell(pvalue, bound, verdict) for pvalue in numbers[name]]
    rows = pd.Index([f"{first} against {second}" for first, second in numbers.index], name="pair")
    caption = (
        f"The p-values of every pair under {section.label}. Bold is significant at "
        f"{verdict.alpha:g}, which takes an adjusted p-value and a significant test of all "
        f"algorithms.{bound_note([section])}"
    )
    return Table("pairs", caption, pd.DataFrame(cells, rows), numbers, stem=section.file, files=[])


def _pvalue_cell(pvalue: float, level: float, verdict: Verdict) -> Cell:
    is_bound = verdict.merits.is_estimate
    return Cell(f"{'≤' if is_bound else ''}{pvalue_text(pvalue, is_bound)}", "", pvalue <= level)


def bound_note(sections: Iterable[Section]) -> str:
    """For the caption of a table with the p-values of these columns."""
    if not any(section.has_bounded_pvalues for section in sections):
        return ""
    return " ≤ marks a p-value that holds wherever the estimates lie within their bounds."
