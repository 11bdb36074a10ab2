"""What limits a report's answer, and what a reader of one measure should know."""

import math
from collections.abc import Iterator

from softeval.study.ranking.results import Results
from softeval.study.reporting.findings import MOST_NAMES, wilcoxon_reach
from softeval.study.reporting.sections import Section
from softeval.study.reporting.significance import MOST_PAIRED
from softeval.study.reporting.tables import listed
from softeval.study.spec.manifest import Record, grids_by_select, measure_with, ranked


def limits(results: Results, sections: list[Section], lead: Section | None) -> Iterator[str]:
    manifest = results.manifest
    yield from _of_unsound_runs(sections, lead)
    yield from flattery(manifest, sections)
    if lead is None or not lead.measure["wins_contests"]:
        yield from _of_lead(lead, manifest)
    yield from _of_cores(results, sections)
    if lead is not None and lead.verdict is not None and manifest["control"] is None:
        k = len(lead.merits.methods)
        if k > 2 and (reach := wilcoxon_reach(math.comb(k, 2), [lead])):
            yield f"No control is named, so Wilcoxon's test is corrected for all pairs.{reach}"
    names = set(ranked(manifest))
    tuned = [grid["name"] for grid in manifest["grids"] if grid["name"] in names and grid["select"]]
    if 0 < len(tuned) < len(names):
        yield f"A grid tuned only {listed(tuned, MOST_NAMES)}; the others run at one setting."
    if apart := [g["name"] for g in manifest["grids"] if len(names & set(g["points"])) > 1]:
        yield (
            f"Each setting of {listed(apart)} competes as an algorithm of its own, which weighs "
            "on the ranks and the tests. With select, a grid is one competitor."
        )
    if not manifest["is_paired"]:
        yield (
            "An earlier softeval stored these results. It gave each algorithm and setting other "
            "seeds, so part of each difference is luck, and it scored no random labels."
        )
    yield from (f"{remark[0].upper()}{remark[1:].rstrip('.')}." for remark in results.remarks())


def flattery(manifest: Record, sections: list[Section]) -> Iterator[str]:
    """What flatters an algorithm in a table with these columns."""
    labels = {section.column: section.label for section in sections}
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


def core_caveat(sections: list[Section]) -> str:
    """For the caption of a table or a figure with these columns."""
    labels = [section.label for section in sections if section.is_on_cores and section.competes]
    if not labels:
        return ""
    return f" Leaving more objects out of the cores tends to improve {listed(labels, MOST_NAMES)}."


def _of_unsound_runs(sections: list[Section], lead: Section | None) -> Iterator[str]:
    """Under the leading measure in full, and otherwise only where."""
    flawed = [s for s in sections if s.competes and s.overall["unsound"].any()]
    if lead is not None and lead in flawed:
        counts = lead.overall["unsound"].sort_values(ascending=False, kind="stable")
        parts = [f"{n} of {lead.n_runs} of {name}" for name, n in counts.items() if n]
        yield (
            f"Unsound runs under {lead.label}, which are ranked as the worst: "
            f"{listed(parts, MOST_NAMES)}."
        )
    if others := [s for s in flawed if s is not lead and not s.is_gain]:
        names = dict.fromkeys(n for s in others for n in s.overall.index[s.overall["unsound"] > 0])
        yield (
            f"Under {listed([s.label for s in others], MOST_NAMES)}, some runs of "
            f"{listed(list(names), MOST_NAMES)} are unsound, and are ranked as the worst. Their "
            "number stands beside each rank."
        )


def _of_lead(lead: Section | None, manifest: Record) -> Iterator[str]:
    if all(dataset["n_classes"] is None for dataset in manifest["datasets"]):
        yield "Without classes, an index prefers the algorithms that share its idea of a cluster."
        return
    reuse = "; running again reuses the fits" if manifest["is_paired"] else ""
    advice = f'Add "pair_correlation" to the measures{reuse}.'
    if lead is None:
        yield advice
    else:
        yield f"The answer rests on {lead.label}, which may pay for more than being right. {advice}"


def _of_cores(results: Results, sections: list[Section]) -> Iterator[str]:
    baseline = results.manifest["baseline"]
    on_cores = [section.label for section in sections if section.is_on_cores and section.competes]
    if on_cores and baseline is None:
        yield (
            f"Scores on cores ({listed(on_cores, MOST_NAMES)}) rise as the cores shrink, so the "
            "answer does not rest on them. To compare them at equal coverage, add an algorithm "
            'with graded memberships, such as softeval.cluster.FuzzyCMeans under the name "FCM", '
            'and set baseline = "FCM".'
        )
    cells = results.cells
    gains = cells[cells["is_gain"]]
    if lacking := list(gains.loc[gains["is_sound"] & gains["value"].isna(), "dataset"].unique()):
        yield (
            f"The baseline {baseline} lacks scores on {listed(lacking, MOST_NAMES)}. A gain that "
            "is missing for that reason counts as 0."
        )
    own = cells[(cells["algorithm"] == baseline) & cells["is_collapsed"]]
    if collapsed := list(own["dataset"].unique()):
        yield (
            f"The baseline {baseline} collapsed on {listed(collapsed, MOST_NAMES)}, so gains over "
            "it may come easily there. Give it better parameters."
        )


def notes_on(section: Section, most_drawn: int) -> Iterator[str]:
    if len(section.datasets) < len(section.manifest["datasets"]):
        yield "This measure needs labels, so it skips the data sets without any."
    if not section.competes:
        yield "This describes the partitions and names no winner, so it has no ranks or tests."
        return
    if section.is_on_cores:
        yield (
            "This scores only the objects that an algorithm is sure of. Leaving out more of them "
            "tends to improve it, so read the scores and the ranks with the coverage."
        )
    n, k = section.merits.value.shape
    if section.verdict is None:
        yield "Tests need at least two data sets and two algorithms."
    elif n < 5 and k > 2:
        yield f"With only {n} data sets, all p-values but Wilcoxon's are rough approximations."
    if k > MOST_PAIRED:
        yield "The tests of every pair are in tables/summary.pairs.csv."
    if k > most_drawn:
        yield f"Diagrams are drawn for up to {most_drawn} algorithms."
