"""The tests of one measure over the data sets, and their tables."""

from dataclasses import dataclass

import pandas as pd

from softeval.study import statistics
from softeval.study.manifest import Record
from softeval.study.ranks import average_ranks
from softeval.study.reporting.tables import Cell, Table, pvalue_text


@dataclass(frozen=True, eq=False)
class Significance:
    # Friedman's test and Quade's, of all algorithms at once.
    tests: list[Record]
    critical_difference: float
    control: str
    wilcoxon: pd.DataFrame
    tables: dict[str, Table]


def significance(
    means: pd.DataFrame, greater_is_better: bool, named: str | None, alpha: float
) -> Significance:
    chosen = named if named in means.columns else None
    friedman = statistics.friedman(means, greater_is_better, control=chosen)
    control, quade = str(friedman.control), statistics.quade(means)
    wilcoxon = statistics.wilcoxon(means, greater_is_better, control=control)
    rank = average_ranks(means, greater_is_better)[control]
    caveat = "" if chosen else f" {without_control(named)}"
    tables = [
        _wilcoxon_table(wilcoxon, control, alpha, caveat),
        _holm_table(friedman, rank, alpha, caveat),
        _quade_table("quade", "not adjusted for the number of pairs", quade.pairwise, quade, alpha),
        _quade_table(
            "quade_holm", "adjusted by Holm's procedure", quade.pairwise_holm, quade, alpha
        ),
    ]
    tests = [
        {"test": name, "statistic": result.statistic, "pvalue": result.pvalue}
        for name, result in ((friedman.test.capitalize(), friedman), ("Quade", quade))
    ]
    difference = statistics.critical_difference(*means.shape, alpha)
    return Significance(tests, difference, control, wilcoxon, {t.name: t for t in tables})


def without_control(named: str | None) -> str:
    why = f"The study's control, {named}, has no values" if named else "The study names no control"
    return (
        f"{why}, so it is the best ranked; choosing it after the fact makes the p-values too small."
    )


def _wilcoxon_table(found: pd.DataFrame, control: str, alpha: float, caveat: str) -> Table:
    counts = {name: name for name in ("wins", "ties", "losses")}
    counts |= {"R+": "ranks_won", "R-": "ranks_lost"}
    cells = {title: [Cell(f"{n:g}") for n in found[name]] for title, name in counts.items()}
    caption = (
        f"Wins, ties and losses of {control} against each other algorithm, and Wilcoxon's "
        f"signed-rank test, with the sums of the ranks that it won (R+) and lost (R-). Bold is "
        f"significant at {alpha:g}.{caveat}"
    )
    shown = pd.DataFrame(cells | _pvalue_columns(found, alpha), found.index)
    return Table.with_rows("wilcoxon", caption, shown, found.assign(control=control), "algorithm")


def _holm_table(result: statistics.FriedmanResult, rank: float, alpha: float, caveat: str) -> Table:
    level, bold = _after_test_of_all(result.pvalue, alpha)
    holm = result.holm.sort_values("rank", kind="stable")
    ranks = {"average rank": [Cell(f"{other:.2f}") for other in holm["rank"]]}
    cells = pd.DataFrame(ranks | _pvalue_columns(holm, level), holm.index)
    caption = f"Holm's procedure against {result.control} (average rank {rank:.2f}). {bold}{caveat}"
    holm = holm.assign(control=str(result.control))
    return Table.with_rows("holm", caption, cells, holm, "algorithm")


def _quade_table(
    name: str, how: str, pvalues: pd.DataFrame, result: statistics.QuadeResult, alpha: float
) -> Table:
    level, bold = _after_test_of_all(result.pvalue, alpha)
    cells = pvalues.map(lambda p: Cell(pvalue_text(p), is_bold=p <= level))
    caption = f"Quade's pairwise p-values, {how}. {bold}"
    return Table.with_rows(name, caption, cells, pvalues, "algorithm")


def _after_test_of_all(pvalue: float, alpha: float) -> tuple[float, str]:
    """Differences between pairs count only once the test of all has found that there are any."""
    if pvalue <= alpha:
        return alpha, f"Bold is significant at {alpha:g}."
    return -1, f"Nothing is bold, since the test of all algorithms is not significant at {alpha:g}."


def _pvalue_columns(found: pd.DataFrame, level: float) -> dict[str, list[Cell]]:
    return {
        "p": [Cell(pvalue_text(p)) for p in found["pvalue"]],
        "p after Holm": [Cell(pvalue_text(p), is_bold=p <= level) for p in found["pvalue_holm"]],
    }
