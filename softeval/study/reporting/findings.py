"""The answer with which a report opens: who leads under each measure, and whether that is sure."""

from collections.abc import Iterator
from typing import NamedTuple

from softeval.study.manifest import Record, grids_by_select, measure_with
from softeval.study.reporting.sections import Section
from softeval.study.reporting.significance import Significance
from softeval.study.reporting.summary import overall_cells
from softeval.study.reporting.tables import Cell, listed, pvalue_text

_MOST_NAMES = 6


class Finding(NamedTuple):
    section: Section
    # The best average rank, and the mean of each algorithm that has it.
    rank: float
    leaders: dict[str, Cell]
    n_more_leaders: int
    verdict: str
    is_significant: bool
    of_control: str


def findings(sections: list[Section], manifest: Record) -> Iterator[Finding]:
    for section in [section for section in sections if "rank" in section.overall]:
        ranks, means = section.overall["rank"], overall_cells(section, "mean")
        leaders, found = list(ranks.index[ranks == ranks.min()]), section.significance
        verdict, is_significant = _verdict(section, manifest["alpha"])
        has_control = found is not None and found.control == manifest["control"]
        yield Finding(
            section,
            ranks.min(),
            {name: means[name] for name in leaders[:_MOST_NAMES]},
            max(len(leaders) - _MOST_NAMES, 0),
            verdict + (" This rests on estimates." if section.is_estimate and found else ""),
            is_significant,
            _of_control(found, manifest["alpha"]) if found and has_control else "",
        )


def _verdict(section: Section, alpha: float) -> tuple[str, bool]:
    """Nemenyi's test covers all pairs, so it holds for a leader who was not named beforehand."""
    if (found := section.significance) is None:
        return "Not tested: that takes two complete data sets and two algorithms.", False
    test, ranks = found.tests[0], section.overall["rank"]
    evidence = f"{test['test']} p = {pvalue_text(test['pvalue'])}"
    if test["pvalue"] > alpha:
        return f"No: the ranks could differ by chance ({evidence}).", False
    behind = ranks.index[ranks - ranks.min() >= found.critical_difference]
    if len(ranks) == 2 or len(behind) == len(ranks) - 1:
        return f"Yes, ahead of {'the other' if len(ranks) == 2 else 'all'} ({evidence}).", True
    if len(behind):
        return f"Ahead of {listed(list(behind), _MOST_NAMES)} ({evidence}).", True
    return f"No: the algorithms differ ({evidence}), but no pair is far enough apart.", False


def _of_control(found: Significance, alpha: float) -> str:
    apart = found.wilcoxon[found.wilcoxon["pvalue_holm"] <= alpha]
    is_beaten = apart["ranks_won"] > apart["ranks_lost"]
    groups = {"Better than": apart.index[is_beaten], "Worse than": apart.index[~is_beaten]}
    parts = [
        f"{words} {listed(list(names), _MOST_NAMES)}."
        for words, names in groups.items()
        if len(names)
    ]
    return " ".join(parts) or "No significant difference."


def caveats(manifest: Record, labels: dict[str, str]) -> Iterator[str]:
    """What flatters an algorithm under the columns that ``labels`` names."""
    for column, grids in grids_by_select(manifest).items():
        measure, names = measure_with(column, manifest), listed(grids)
        label = labels.get(column) or measure["name"] or column
        if measure["needs_labels"]:
            yield (
                f"The results of {names} are optimistic: the setting was chosen on each data set "
                f"by {label}, which uses the labels."
            )
        elif column in labels:
            yield f"The setting of {names} was chosen by {label}, so that measure is flattering."


def limits(sections: list[Section], manifest: Record) -> Iterator[str]:
    """What keeps the tests from saying more."""
    tested = [section for section in sections if section.significance]
    # The least two-sided p-value is that of winning on every data set.
    if tested and all(
        (len(section.overall) - 1) * 2 ** (1 - section.n_datasets) > manifest["alpha"]
        for section in tested
    ):
        yield (
            "With so few data sets, Wilcoxon's test after Holm's correction cannot reach "
            f"{manifest['alpha']:g} even for an algorithm that always wins."
        )
    apart = [g["name"] for g in manifest["grids"] if not g["select"] and len(g["points"]) > 1]
    if apart:
        yield (
            f"Each setting of {listed(apart)} competes as an algorithm of its own, which weighs "
            "on the ranks and the tests. With select, a grid is one competitor."
        )
