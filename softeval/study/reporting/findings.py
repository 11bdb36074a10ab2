"""The answer with which a report opens: who leads under each measure, and whether that is sure."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import pandas as pd

from softeval.study.ranking.verdict import (
    Verdict,
    datasets_for_leader,
    datasets_for_wilcoxon,
    leaders,
)
from softeval.study.reporting.means import mean_cells, with_sound_runs
from softeval.study.reporting.sections import Section
from softeval.study.reporting.tables import Cell, listed, p_is

MOST_NAMES = 6

_OPEN = "Not decided within the bounds of the estimates"


class Finding(NamedTuple):
    section: Section
    # The algorithms with the best average rank, each with its mean.
    leaders: dict[str, Cell]
    verdict: str
    claims_winner: bool
    of_control: str

    def sentence(self) -> str:
        """Who leads."""
        section, names = self.section, list(self.leaders)
        if not names:
            return f"Under {section.label}, no lead is sure."
        rank = section.merits.average_ranks[names[0]]
        return (
            f"Under {section.label}, {listed(names, MOST_NAMES)} "
            f"{'share' if names[1:] else 'has'} the best average rank, "
            f"{'≈' if section.merits.is_estimate else ''}{rank:.2f} among "
            f"{len(section.merits.methods)}."
        )


def findings(sections: list[Section]) -> Iterator[Finding]:
    """Scores on cores have none: they would go to whoever leaves out the most."""
    for section in [s for s in sections if s.competes and not s.is_on_cores]:
        means, verdict = mean_cells(section), section.verdict
        first = with_sound_runs(section, leaders(section.merits))
        # Estimates may leave open who is first, though some are surely behind the likeliest.
        likeliest = with_sound_runs(section, [str(section.merits.average_ranks.idxmin())])
        if not (first or likeliest):
            yield Finding(section, {}, "No winner: the best ranked has no sound run.", False, "")
        elif verdict is None:
            text = "Not tested: that takes two data sets and two algorithms."
            yield Finding(section, {name: means[name] for name in first}, text, False, "")
        else:
            yield Finding(
                section,
                {name: means[name] for name in first},
                _of_leader(verdict, is_sure=bool(first)),
                bool(first and verdict.behind_leader),
                _of_control(verdict) if verdict.control is not None else "",
            )


def _of_leader(verdict: Verdict, is_sure: bool) -> str:
    """Nemenyi's test covers all pairs, so it holds for a leader who was not named beforehand."""
    (n, k), test = verdict.merits.value.shape, verdict.omnibus
    evidence = f"{test.test.capitalize()} {p_is(test.pvalue, verdict.merits.is_estimate)}"
    if is_sure and (behind := verdict.behind_leader):
        whom = "all others" if len(behind) == k - 1 > 1 else listed(behind, MOST_NAMES)
        whom += " only" if len(behind) < k - 1 else ""
        return f"Significantly ahead of {whom} ({evidence})."
    if n < (needed := datasets_for_leader(k, verdict.alpha)):
        return out_of_reach(verdict.alpha, n, needed)
    if verdict.merits.is_estimate:
        return f"{_OPEN} ({evidence})."
    if test.pvalue > verdict.alpha:
        return f"The lead could be chance ({evidence})."
    return f"The algorithms differ ({evidence}), but no pair is far enough apart."


def _of_control(verdict: Verdict) -> str:
    merits = verdict.merits
    return of_record(
        verdict.wilcoxon, verdict.alpha, merits.is_estimate, "Better than", "Worse than"
    )


def of_record(tests: pd.DataFrame, alpha: float, is_estimate: bool, won: str, lost: str) -> str:
    """What a family of Wilcoxon's tests found, in the words for a win and for a loss."""
    apart = tests[tests["is_significant"]]
    is_won = apart["ranks_won"] > apart["ranks_lost"]
    groups = {won: list(apart.index[is_won]), lost: list(apart.index[~is_won])}
    if len(apart):
        return " ".join(f"{w} {listed(names, MOST_NAMES)}." for w, names in groups.items() if names)
    n = tests[["wins", "ties", "losses"]].iloc[0].sum()
    needed = datasets_for_wilcoxon(len(tests), alpha)
    if n < needed:
        return out_of_reach(alpha, n, needed)
    if is_estimate:
        return f"{_OPEN}."
    if (most := n - tests["ties"].min()) < needed:
        return (
            f"Too many ties: reaching {alpha:g} takes at least {needed} data sets that differ, "
            f"and {most} do."
        )
    return "No significant difference."


def wilcoxon_reach(n_comparisons: int, sections: Iterable[Section]) -> str:
    """For the caption of a table of these columns, if even winning everywhere would not do."""
    widest = max(sections, key=lambda section: len(section.datasets))
    n, alpha = len(widest.datasets), widest.manifest["alpha"]
    needed = datasets_for_wilcoxon(n_comparisons, alpha)
    return f" {out_of_reach(alpha, n, needed)}" if n < needed else ""


def out_of_reach(alpha: float, n_datasets: int, needed: int) -> str:
    few = f"{n_datasets} data set{'s' if n_datasets > 1 else ''}"
    return f"No outcome could reach {alpha:g} with {few}; it takes at least {needed}."


def answer(lead: Finding | None, gains: dict[Section, pd.DataFrame]) -> Iterator[str]:
    """The report's first paragraphs."""
    if lead is None:
        yield "No measure of this study can name a winner."
        return
    manifest = lead.section.manifest
    yield f"{lead.sentence()} {lead.verdict}"
    if lead.of_control:
        yield f"The control, {manifest['control']}, by Wilcoxon's test: {lead.of_control}"
    if gains and len(lead.section.datasets) > 1:
        section, tests = next(iter(gains.items()))
        words = "Above 0 for", "Below 0 for"
        found = of_record(tests, manifest["alpha"], section.merits.is_estimate, *words)
        if section.overall["unsound"][tests.index[tests["is_significant"]]].any():
            found += " That counts unsound runs as the worst."
        yield f"{section.label} over {manifest['baseline']} at equal coverage: {found}"
