"""Choosing how pairs are counted."""

from typing import Any

from softeval.compute.pairs.memberships import METRICS
from softeval.errors import InputError, check_choice, shown
from softeval.measures.pair_counting.brouwer import brouwer_counts
from softeval.measures.pair_counting.campello import TNORMS, campello_counts
from softeval.measures.pair_counting.counts import PairCounts, anderson_counts, frigui_counts
from softeval.measures.pair_counting.hrhs import hrhs_counts
from softeval.measures.sharing import shared
from softeval.partitions.base import CredalPartition
from softeval.statistics.pair import AlignedPair

CLOSED_FORMS = {"frigui": frigui_counts, "brouwer": brouwer_counts, "anderson": anderson_counts}
METHODS = ("hrhs", "campello", *CLOSED_FORMS)


def check_method(method: str, metric: Any, tnorm: str) -> None:
    """An option that the method would ignore is an error."""
    check_choice("method", method, METHODS)
    check_choice("tnorm", tnorm, TNORMS)
    if not callable(metric):
        check_choice("metric", metric, METRICS, ", or a function")
    if metric != "l1" and method != "hrhs":
        raise InputError(f'metric={shown(metric)} applies to method="hrhs" only, not {method!r}')
    if tnorm != "min" and method != "campello":
        raise InputError(f'tnorm={tnorm!r} applies to method="campello" only, not {method!r}')


def is_classical(reference: CredalPartition, candidate: CredalPartition, metric: Any) -> bool:
    """Whether the counts are those of the contingency table, whatever the method."""
    return reference.is_hard and candidate.is_hard and not callable(metric)


@shared
def counts_by(
    reference: CredalPartition, candidate: CredalPartition, method: str, metric: Any, tnorm: str
) -> PairCounts:
    check_method(method, metric, tnorm)
    if is_classical(reference, candidate, metric):
        return frigui_counts(AlignedPair(reference, candidate))
    if method == "hrhs":
        return hrhs_counts(reference, candidate, metric)
    if method == "campello":
        return campello_counts(reference, candidate, tnorm)
    return CLOSED_FORMS[method](AlignedPair(reference, candidate))
