"""The scores of a baseline that leaves out the objects of which it is least sure."""

import math
from collections.abc import Iterable
from dataclasses import replace
from functools import cache

import numpy as np

from softeval.analysis.requests import Cells, Request
from softeval.analysis.scoring.tradeoff import confidences, level_sizes
from softeval.errors import held_warnings
from softeval.measures.door.case import Case
from softeval.partitions.base import HardPartition
from softeval.partitions.regions import hardened
from softeval.results import Estimate, as_estimate

# Kinds whose objects are all equally sure, or nearly, so that none can be left out first.
UNGRADED_KINDS = ("hard", "rough", "three_way")
# The curve is scored at the coverage of every run, and at these for its figure.
DRAWN_COVERAGES = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 1.0)
_DIGITS = 12


def curve(request: Request, case: Case, seed: int, coverages: Iterable[float]) -> Cells:
    """The curve of `softeval.tradeoff`, under the keys of `point_key`.

    Equally sure objects enter together, so between two levels of confidence the curve is a
    straight line, and below the first it is flat.
    """
    confidence = confidences(case.candidate)
    order, (sizes, held) = np.argsort(-confidence), level_sizes(confidence, case.weights)
    hard = hardened(case.candidate).form()
    labels = hard.sets_view.indices

    @cache
    def scored(size: int) -> Cells:
        codes = np.full(len(labels), -1)  # an outlier is in no lower region
        codes[order[:size]] = labels[order[:size]]
        kept = HardPartition._from_parts(hard._checked_ids, hard.clusters, codes=codes)._form
        with held_warnings():  # a score that is undefined at a small coverage shows as such
            return request.cells(replace(case, candidate=kept), seed)

    points: Cells = {}
    are_whole = case.weights is None or not (case.weights % 1).any()
    for coverage in coverages:
        weight = round(coverage * held[-1]) if are_whole else coverage * held[-1]
        # Rounded, so that the coverage of a level is not taken for a point just beside it.
        level = round(float(np.interp(weight, held, np.arange(len(sizes)))), _DIGITS)
        below, above = (scored(int(sizes[end(level)])) for end in (math.floor, math.ceil))
        for column in below:
            points[point_key(column, coverage)] = _between(below[column], above[column], level % 1)
    return points


def point_key(column: str, coverage: float) -> str:
    return f"{column}@{float(coverage)!r}"


def point_of(key: str) -> tuple[str, float]:
    column, _, coverage = key.rpartition("@")
    return column, float(coverage)


def _between(first: float | Estimate, second: float | Estimate, share: float) -> float | Estimate:
    if not share:
        return first
    ends = as_estimate(first), as_estimate(second)
    value, low, high = (
        (1 - share) * getattr(ends[0], name) + share * getattr(ends[1], name)
        for name in ("value", "low", "high")
    )
    confidence = max(0, ends[0].confidence + ends[1].confidence - 1)
    return Estimate(value=value, low=low, high=high, confidence=confidence)
