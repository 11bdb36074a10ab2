"""Tests over data sets. Every table has a row a data set and a column a method."""

import math
import warnings
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from softeval.arrays import Floats
from softeval.errors import InputError, shown, some
from softeval.extras import require
from softeval.study.ranks import ranks_of, tied_ranks, usable

_MOST_ENUMERATED = 13


@dataclass(frozen=True, kw_only=True, eq=False)
class FriedmanResult:
    """Friedman's test, and Holm's procedure against a control.

    Attributes
    ----------
    test
        "Friedman", or "sign" for two methods, where Friedman's test is the sign test.
    statistic, pvalue
        Chi-squared, corrected for ties; for the sign test, the wins of the first method.
    control
        The method that the others are compared with.
    holm
        A row for each other method: its average ``rank``, the two-sided ``pvalue`` of its
        difference from the control, and ``pvalue_holm``, which is adjusted for their number.
    dropped_datasets, dropped_methods
        What was left out for missing cells.
    """

    test: str
    statistic: float
    pvalue: float
    control: Hashable
    holm: pd.DataFrame
    dropped_datasets: tuple[Hashable, ...]
    dropped_methods: tuple[Hashable, ...]


@dataclass(frozen=True, kw_only=True, eq=False)
class QuadeResult:
    """Quade's test, and its tests of each pair of methods.

    Attributes
    ----------
    statistic, pvalue
        F and its p-value. If all data sets have the same ranks and range, F is infinite, the
        p-value is exact, and the pairwise tests of methods that differ are NaN.
    pairwise, pairwise_holm
        Two-sided p-values from Student's t: as they are, and adjusted for the number of pairs.
    dropped_datasets, dropped_methods
        What was left out for missing cells.
    """

    statistic: float
    pvalue: float
    pairwise: pd.DataFrame
    pairwise_holm: pd.DataFrame
    dropped_datasets: tuple[Hashable, ...]
    dropped_methods: tuple[Hashable, ...]


def friedman(
    table: pd.DataFrame, greater_is_better: bool = True, *, control: Hashable = None
) -> FriedmanResult:
    """Test whether the methods differ in rank, and which differ from a control.

    Parameters
    ----------
    table, greater_is_better
        As in `average_ranks`, with its rules for ties and missing cells.
    control
        A column, chosen before the results were seen. The default is the best ranked, which
        makes the p-values of Holm's procedure too small.
    """
    complete = usable(table, least=2)
    ranks = ranks_of(complete.table, greater_is_better)
    means = ranks.mean()
    control = _control(means, control)
    values, place = ranks.to_numpy(), list(means.index).index(control)
    against = _posthocs().posthoc_demsar
    holm = means.drop([control]).to_frame("rank")
    for column, adjust in (("pvalue", None), ("pvalue_holm", "holm")):
        holm[column] = against(values, control=place, p_adjust=adjust, to_matrix=False).to_numpy()
    statistic, pvalue = _friedman_omnibus(values)
    return FriedmanResult(
        test="Friedman" if len(means) > 2 else "sign",
        statistic=statistic,
        pvalue=pvalue,
        control=control,
        holm=holm,
        dropped_datasets=complete.dropped_datasets,
        dropped_methods=complete.dropped_methods,
    )


def _friedman_omnibus(ranks: Floats) -> tuple[float, float]:
    if not np.ptp(ranks):
        return 0.0, 1.0
    if ranks.shape[1] > 2:
        result = stats.friedmanchisquare(*ranks.T)
        return float(result.statistic), float(result.pvalue)
    wins, losses = (ranks == 1).sum(axis=0).tolist()
    return float(wins), float(stats.binomtest(wins, wins + losses).pvalue)


def quade(table: pd.DataFrame) -> QuadeResult:
    """Test whether the methods differ, with more weight on data sets where they differ more.

    The tests are two-sided, so the direction of the measure does not matter.

    Parameters
    ----------
    table
        As in `average_ranks`, with its rules for ties and missing cells.
    """
    complete = usable(table, least=2)
    values, methods = complete.table.to_numpy(), complete.table.columns
    n, k = values.shape
    ranks = ranks_of(complete.table, greater_is_better=False).to_numpy()
    spans = np.ptp(ranks, axis=1, keepdims=True)
    ranges = np.where(spans[:, 0] > 0, np.ptp(values, axis=1), 0)
    weights = tied_ranks(ranges, np.abs(values).max(axis=1))[:, None]
    scores = weights * (ranks - (k + 1) / 2)
    # The scores are multiples of 1/4, so these sums are exact and can be compared with 0.
    sums = scores.sum(axis=0)
    between = float((sums**2).sum())
    within = n * float((scores**2).sum()) - between
    if within > 0:
        statistic = (n - 1) * between / within
        pvalue = float(stats.f.sf(statistic, k - 1, (n - 1) * (k - 1)))
        # A table with exactly these ranks and weights, for a library that knows no near ties.
        tied = weights * ((ranks - ranks.min(axis=1, keepdims=True)) / np.maximum(spans, 1))
        plain, adjusted = (
            _posthocs().posthoc_quade(tied, dist="t", p_adjust=adjust).to_numpy()
            for adjust in (None, "holm")
        )
    else:
        statistic = math.inf if between else 0.0
        ties = np.unique(sums, return_counts=True)[1]
        same_order = math.prod(map(math.factorial, ties.tolist())) / math.factorial(k)
        pvalue = same_order ** (n - 1)
        plain = adjusted = np.where(sums[:, None] == sums, 1.0, np.nan)
    return QuadeResult(
        statistic=statistic,
        pvalue=pvalue,
        pairwise=pd.DataFrame(plain, index=methods, columns=methods),
        pairwise_holm=pd.DataFrame(adjusted, index=methods, columns=methods),
        dropped_datasets=complete.dropped_datasets,
        dropped_methods=complete.dropped_methods,
    )


def wilcoxon(
    table: pd.DataFrame, greater_is_better: bool = True, *, control: Hashable = None
) -> pd.DataFrame:
    """Compare each method with a control by Wilcoxon's signed-rank test and Holm's correction.

    The test is two-sided, and leaves out the data sets on which the two are tied. As in SciPy, it
    is exact for up to 13 data sets, or up to 50 without any ties, and otherwise approximate.

    Parameters
    ----------
    table, greater_is_better, control
        As in `friedman`.

    Returns
    -------
    pandas.DataFrame
        A row for each other method: the control's ``wins``, ``ties`` and ``losses`` against it,
        the sums of the signed ranks for the control and against it (``ranks_won``,
        ``ranks_lost``), ``pvalue`` and ``pvalue_holm``. ``attrs["control"]`` names the control.

    Examples
    --------
    >>> table = pd.DataFrame({"new": [9, 8, 7, 9, 6, 5], "old": [8, 6, 4, 5, 1, 5]})
    >>> wilcoxon(table, control="new")[["wins", "ties", "losses", "pvalue"]]
         wins  ties  losses  pvalue
    old     5     1       0  0.0625
    """
    scores = usable(table, least=2).table
    ranks = ranks_of(scores, greater_is_better)
    control, rows = _control(ranks.mean(), control), {}
    for method in scores.columns.drop([control]):
        signs = np.sign(ranks[method] - ranks[control]).to_numpy()
        pair = scores[[control, method]].to_numpy()[signs != 0]
        # Signed ranks in place of the differences, for a library that knows no near ties.
        signed = signs.copy()
        if len(pair):
            signed[signs != 0] *= tied_ranks(np.ptp(pair, axis=1), np.abs(pair).max(axis=1))
        rows[method] = {
            "wins": int((signs > 0).sum()),
            "ties": int((signs == 0).sum()),
            "losses": int((signs < 0).sum()),
            "ranks_won": signed[signs > 0].sum(),
            "ranks_lost": np.abs(signed[signs < 0]).sum(),
            "pvalue": _signed_rank_pvalue(signed),
        }
    result = pd.DataFrame(list(rows.values()), scores.columns.drop([control]))
    multitest = require("statsmodels.stats.multitest", "study", "A test over data sets")
    result["pvalue_holm"] = multitest.multipletests(result["pvalue"], method="holm")[1]
    result.attrs["control"] = control
    return result


def _signed_rank_pvalue(signed: Floats) -> float:
    if len(signed) > _MOST_ENUMERATED and signed.any():
        with warnings.catch_warnings(action="ignore"):  # older SciPy remarks on its own choice
            return float(stats.wilcoxon(signed).pvalue)
    # SciPy enumerates the same signs where there are ties, but takes a second for it.
    ranks = np.abs(signed[signed != 0])
    sums = (np.arange(2 ** len(ranks))[:, None] >> np.arange(len(ranks)) & 1) @ ranks
    won = signed[signed > 0].sum()
    return float(min(1, 2 * (sums <= won).mean(), 2 * (sums >= won).mean()))


def _control(average_ranks: "pd.Series[float]", control: Hashable) -> Any:
    if control is not None and control not in (names := average_ranks.index):
        raise InputError(
            f"control={shown(control)} is no method with values; use one of: {some(names)}"
        )
    return average_ranks.idxmin() if control is None else control


def critical_difference(n_datasets: int, n_methods: int, alpha: float) -> float:
    """The least difference of average ranks that Nemenyi's test finds at the level ``alpha``."""
    quantile = stats.studentized_range.ppf(1 - alpha, n_methods, np.inf)
    return float(quantile * math.sqrt(n_methods * (n_methods + 1) / (12 * n_datasets)))


def _posthocs() -> Any:
    return require("scikit_posthocs", "study", "A test over data sets")
