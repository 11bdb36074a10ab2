"""One setting of a grid: its fit, its scores, and whether they may win."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from softeval.analysis.cases import coverage_of
from softeval.analysis.requests import Cells, Measure, Precision, Request, parse_request
from softeval.analysis.selection.fitting import Fit, Troubles, one_thread, watched
from softeval.analysis.selection.preference import collapse_of
from softeval.analysis.selection.same_data import footprint
from softeval.analysis.selection.soundness import Soundness
from softeval.analysis.selection.stability import CONFIDENCE, Subsets, stability
from softeval.analysis.selection.trials import SEEDS, Trial
from softeval.arrays import Floats
from softeval.errors import InputError, held_warnings
from softeval.inputs.data import as_data, is_precomputed
from softeval.inputs.objects.models import count_rows, ids_of_rows
from softeval.inputs.objects.pipelines import sees_pairs
from softeval.measures.door.admission import Door
from softeval.options import check_options, parse_options
from softeval.partitions.base import HardPartition, Partition
from softeval.results import Estimate


@dataclass
class Verdict:
    """What became of one setting. A failed fit has no partition."""

    partition: Partition | None = None
    status: str = "failed"
    cells: Cells = field(default_factory=dict)
    # Whether greater is better, for each column that has a direction.
    directions: dict[str, bool] = field(default_factory=dict)
    # The columns that name a winner.
    contests: list[str] = field(default_factory=list)
    # Why a score may not win, by column.
    unsound: dict[str, str] = field(default_factory=dict)
    # Of the data that the indices read, if any did.
    footprint: Floats | None = None
    messages: list[str] = field(default_factory=list)

    def note(self, troubles: Troubles, measure: str = "") -> None:
        """Add the messages, each with the name of the measure that it concerns."""
        for message in filter(None, [troubles.error, *troubles.warnings]):
            self.messages.append(
                message if message.startswith(measure) else f"{measure}: {message}"
            )

    def enter(
        self, request: Request, cells: Cells, rule: Soundness, name: str | None = None
    ) -> None:
        """Add a measure's scores, or its only one under another name."""
        unsound = rule.reasons(request, cells)
        for own, cell in cells.items():
            self.cells[column := name or own] = cell
            if request.info.greater_is_better is not None:
                self.directions[column] = request.info.greater_is_better
            if request.names_a_winner(own):
                self.contests.append(column)
            if own in unsound:
                self.unsound[column] = unsound[own]
                if self.status == "ok":  # or else the collapse has said it
                    self.messages.append(f"{column}: it cannot win, since {unsound[own]}")
        if request.is_on_lower_region and "coverage" not in self.cells:
            self.cells["coverage"] = coverage_of(rule.case)

    def may_win(self, column: str) -> bool:
        return self.status == "ok" and column in self.contests and column not in self.unsound


class Judge:
    """Fits and scores settings. Building it checks all that does not depend on a fit."""

    def __init__(
        self,
        trial: Trial,
        measures: Iterable[Measure],
        door: Door,
        seed: int,
        precision: Precision | None,
    ) -> None:
        n_objects = count_rows(trial.X)
        self._criteria = dict(_criterion(measure, n_objects, precision) for measure in measures)
        if not self._criteria:
            raise InputError("measures is empty; name at least one, or leave it out")
        requests = [item for item in self._criteria.values() if isinstance(item, Request)]
        for request in requests:
            _check(request, trial, door.reference)
        self.indices = [request for request in requests if request.info.needs_data]
        self._door, self._seed = door, seed
        # A stand-in for the fits shows whether the objects can be matched, and the data be read.
        stand_in = HardPartition(np.zeros(n_objects, dtype=np.int64), ids=ids_of_rows(trial.X))
        X = as_data(trial.X) if self.indices and not trial.may_transform else None
        case = door.admit(stand_in, X)
        if case.data is not None:
            for request in self.indices:
                case.data.array(request.options)
        if len(requests) < len(self._criteria) and (case.weights is not None or case.n_left_out):
            raise InputError(
                "stability compares fits of all objects, so it cannot heed sample_weight or "
                "ignore_label; choose by another measure"
            )
        for request in requests:
            request.check_weights(case.weights)

    def __call__(self, trial: Trial) -> Verdict:
        verdict, fit = Verdict(), None
        with watched(self._seed % SEEDS) as troubles:
            fit = trial.fit(self._seed % SEEDS)
        if fit is not None:
            collapse = collapse_of(fit.partition)
            verdict.partition, verdict.status = fit.partition, "collapsed" if collapse else "ok"
            verdict.messages += [collapse] if collapse else []
        verdict.note(troubles)
        if fit is not None:
            with one_thread():
                self._score(verdict, trial, fit)
        return verdict

    def _score(self, verdict: Verdict, trial: Trial, fit: Fit) -> None:
        data = as_data(fit.data_for_indices(trial.X)) if self.indices else None
        # A fit may well follow one feature, which is then no column of labels.
        data = None if data is None else replace(data, doubted_columns=None)
        verdict.footprint = None if data is None else footprint(data.values)
        with held_warnings():  # those of the stand-in, again
            case = self._door.admit(fit.partition, data)
        rule = Soundness(case)
        for text, criterion in self._criteria.items():
            with watched(self._seed % SEEDS) as troubles:
                if isinstance(criterion, Subsets):
                    found = criterion.stability(trial, fit.partition, self._seed)
                    ends = {"low": found.low, "high": found.high, "confidence": CONFIDENCE}
                    cell = Estimate(value=found.value, **ends)
                    verdict.enter(criterion.request, {criterion.request.text: cell}, rule, text)
                else:
                    verdict.enter(criterion, criterion.cells(case, self._seed), rule)
            verdict.note(troubles, text)


def _criterion(
    measure: Measure, n_objects: int, precision: Precision | None
) -> tuple[str, Request | Subsets]:
    text = "stability" if measure is stability else measure
    if isinstance(text, str) and text.partition(":")[0].strip() == "stability":
        options = parse_options(text.partition(":")[2])
        check_options("stability", options, Subsets.checked, skip=1)
        return text, Subsets.checked(n_objects, **options)
    request = replace(parse_request(measure), precision=precision)
    return request.text, request


def _check(request: Request, trial: Trial, reference: Any) -> None:
    request.check_inputs(reference, trial.X)
    if (
        request.info.needs_data
        and sees_pairs(trial.estimator)
        and not is_precomputed(request.options)
    ):
        raise InputError(
            f"{request.info.name} needs features, and the estimator takes a precomputed X; use "
            "stability, or a measure such as fuzzy_silhouette:metric=precomputed"
        )
    request.trial()
