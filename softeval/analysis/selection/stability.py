"""How well a clustering survives the loss of some objects."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from softeval.analysis.frames import names_index
from softeval.analysis.requests import Measure, Request, one_seed, parse_request
from softeval.analysis.selection.fit_data import check_fit_data
from softeval.analysis.selection.fitting import Troubles, one_thread, watched
from softeval.analysis.selection.preference import collapse_of
from softeval.analysis.selection.trials import SEEDS, Trial
from softeval.analysis.selection.workers import run_all
from softeval.arrays import Floats, column_sums, entry_rows, row_maxima, with_data
from softeval.compute.drawing import own_generator
from softeval.errors import InputError, SoftevalError, check_count, check_share, warn
from softeval.inputs.objects.models import count_rows
from softeval.measures.door.admission import Door
from softeval.partitions.base import CredalPartition, Partition
from softeval.results import value_of
from softeval.statistics.contingency import sums_of_smaller

if TYPE_CHECKING:
    import pandas as pd

MEASURE, N_SUBSETS, SHARE = "adjusted_rand_index", 20, 0.8
CONFIDENCE = 0.95
_RESAMPLES = 2000


@dataclass(frozen=True, kw_only=True, eq=False)
class Stability:
    """What `stability` finds.

    Attributes
    ----------
    value
        The mean score of the subsets' fits against the full fit. It is NaN if the full fit has
        collapsed, or if a subset has no score: a mean of the lucky ones would flatter the fit.
    low, high
        An approximate 95% interval for the mean over all subsets, by a bootstrap of ``scores``.
    clusters
        For each cluster of the full fit, its mean best Jaccard index, Σmin/Σmax, with a cluster
        of a subset's fit. fpc calls 0.5 or less dissolved, and over 0.75 recovered.
    scores
        The score of each subset. One that failed or is undefined is NaN.
    partition
        The full fit.
    collapse
        How the full fit has collapsed, or None.
    """

    value: float
    low: float
    high: float
    clusters: pd.Series[float]
    scores: Floats = field(repr=False)
    partition: Partition
    collapse: str | None


def stability(
    estimator: Any,
    X: Any,
    measure: Measure = MEASURE,
    rng: Any = None,
    *,
    n_subsets: int = N_SUBSETS,
    share: float = SHARE,
    n_jobs: int = 1,
    options: Mapping[str, Any] | None = None,
) -> Stability:
    """Fit on all objects and on random subsets, and compare the fits on the objects they share.

    Parameters
    ----------
    estimator, X, rng, n_jobs, options
        As in `select`. A ``random_state`` of None differs from subset to subset.
    measure
        Any measure of two partitions that gives one number. The full fit is the reference.
    n_subsets
        How many subsets are drawn, each without replacement.
    share
        The share of the objects in a subset.

    Examples
    --------
    >>> from sklearn.cluster import KMeans
    >>> X = [[x] for x in (0, 1, 2, 3, 4, 20, 21, 22, 23, 24)]
    >>> found = stability(KMeans(2), X, rng=0, n_subsets=5)
    >>> found.value, found.clusters.tolist()
    (1.0, [1.0, 1.0])
    """
    trial, seed = Trial(estimator, X, options or {}), one_seed(rng)
    subsets = Subsets.checked(count_rows(X), measure, n_subsets, share)
    check_fit_data(estimator, X)
    with watched(seed % SEEDS) as troubles:
        full = trial.fit(seed % SEEDS).partition
    if troubles.error is not None:
        raise SoftevalError(f"the fit to all objects failed: {troubles.error}")
    for message in troubles.warnings:
        warn(f"the fit to all objects: {message}")
    found = subsets.stability(trial, full, seed, n_jobs)
    if found.collapse:
        warn(f"the fit has collapsed, so its stability is NaN: {found.collapse}")
    return found


class Subsets(NamedTuple):
    """Which subsets are drawn, and how their fits are scored."""

    request: Request
    n_subsets: int
    size: int

    @classmethod
    def checked(
        cls,
        n_objects: int,
        measure: Measure = MEASURE,
        n_subsets: int = N_SUBSETS,
        share: float = SHARE,
    ) -> Self:
        request, size = parse_request(measure), round(check_share("share", share) * n_objects)
        if request.info.n_partitions != 2:
            raise InputError(f"{request.info.name} scores one partition; stability compares two")
        request.check_one_number("stability")
        if not 2 <= size < n_objects:
            raise InputError(
                f"share={share:g} takes {size} of the {n_objects} objects; a subset needs at least "
                "two, and must leave out one"
            )
        # The contests are about agreement with the truth. Singletons are stable by any measure.
        request = replace(request, info=replace(request.info, wins_contests=False))
        return cls(request, check_count("n_subsets", n_subsets, least=2), size)

    def stability(self, trial: Trial, full: Partition, seed: int, n_jobs: int = 1) -> Stability:
        """The same seed draws the same subsets, whatever the estimator."""
        import pandas as pd

        rng, form, collapse = own_generator(seed), full._form, collapse_of(full)
        seeds = rng.integers(SEEDS, size=self.n_subsets).tolist()
        numbers = np.full((self.n_subsets, 1 + form.n_real_clusters), np.nan)
        if collapse is None:  # a collapsed fit would be perfectly stable
            tasks = [partial(self._compared, trial, form, own_seed) for own_seed in seeds]
            outcomes = run_all(tasks, n_jobs, "subsets", lambda why: (numbers[0], Troubles(why)))
            numbers = np.array([row for row, _ in outcomes])
            self._report([troubles for _, troubles in outcomes])
        scores, names = numbers[:, 0], names_index(form.clusters[: form.n_real_clusters])
        value, (low, high) = float(scores.mean()), _interval(scores, rng)
        # A cluster has no index in a subset that misses all its objects.
        jaccards = pd.DataFrame(numbers[:, 1:], columns=names).mean().rename("jaccard")
        return Stability(
            value=value,
            low=min(low, value),
            high=max(high, value),
            clusters=jaccards * math.nan if math.isnan(value) else jaccards,
            scores=scores,
            partition=full,
            collapse=collapse,
        )

    def _compared(self, trial: Trial, full: CredalPartition, seed: int) -> tuple[Floats, Troubles]:
        """One subset's score, followed by each cluster's."""
        rows = np.sort(np.random.default_rng(seed).choice(full.n_objects, self.size, replace=False))
        numbers = np.full(1 + full.n_real_clusters, np.nan)
        with watched(seed) as troubles, one_thread():
            shared, refit = full._take(rows, None), trial.fit(seed, rows).partition._form
            case = Door(shared).admit(refit)
            numbers[0] = value_of(self.request.one_number("stability", case, seed))
            numbers[1:] = best_jaccards(shared, refit)
        return numbers, troubles

    def _report(self, troubles: list[Troubles]) -> None:
        errors = [trouble.error for trouble in troubles if trouble.error]
        warnings = [trouble.warnings[0] for trouble in troubles if trouble.warnings]
        if len(errors) == self.n_subsets:
            raise SoftevalError(f"every subset failed, as with {errors[0]}")
        for messages, what in ((errors, "failed, so the stability is NaN"), (warnings, "warned")):
            if messages:
                warn(f"{len(messages)} of {self.n_subsets} subsets {what}: {messages[0]}")


def best_jaccards(full: CredalPartition, refit: CredalPartition) -> Floats:
    """For each real cluster of the first, its greatest Σmin/Σmax with one of the second.

    It is NaN for an empty cluster.
    """
    first, second = (form.memberships_view[:, : form.n_real_clusters] for form in (full, refit))
    sizes = column_sums(first)
    if second.shape[1] == 0 or first.shape[1] == 0:
        return np.where(sizes > 0, 0.0, np.nan)
    shared = sums_of_smaller(first, second)
    unions = sizes[entry_rows(shared)] + column_sums(second)[shared.indices] - shared.data
    best = row_maxima(with_data(shared, np.minimum(shared.data / unions, 1)))
    return np.where(sizes > 0, best, np.nan)


def _interval(scores: Floats, rng: np.random.Generator) -> tuple[float, float]:
    if np.isnan(scores).any():
        return math.nan, math.nan
    means = rng.choice(scores, (_RESAMPLES, len(scores))).mean(axis=1)
    low, high = np.quantile(means, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2], method="nearest")
    return float(low), float(high)
