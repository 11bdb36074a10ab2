"""What a worker does: one fit or one score. It writes nothing, so it needs no shared disk."""

import importlib.metadata
import platform
import sys
import time
from collections.abc import Hashable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, ClassVar, TypeAlias

import numpy as np

import softeval
from softeval.analysis.requests import Request, examined
from softeval.analysis.selection.fitting import fitted, one_thread, watched
from softeval.analysis.selection.soundness import Soundness
from softeval.arrays import Floats
from softeval.errors import InputError, held_warnings
from softeval.inputs.conversion import as_partition
from softeval.inputs.data import Data, as_data
from softeval.inputs.objects.models import is_model
from softeval.inputs.objects.pipelines import data_seen, innermost, steps_of
from softeval.io.native import stored_form
from softeval.measures.door.admission import Door
from softeval.partitions.base import Partition
from softeval.study.execution.baseline import curve
from softeval.study.execution.watching import LOG, Files
from softeval.study.spec.recipes import Recipe

_LIBRARIES = ("numba", "numpy", "pot", "scikit-learn", "scipy")


@dataclass
class Outcome:
    """A task's result, or else its ``error``."""

    result: Any = None
    error: str | None = None
    warnings: list[str] = field(default_factory=list)
    seconds: float = 0.0
    versions: dict[str, str] = field(default_factory=dict)
    # The estimator's own labels, where it keeps some beside a soft result.
    labels: Partition | None = None
    files: Files = field(default_factory=dict)
    # Whether the clusterer is the last step of a pipeline, and if asked for, the data that it saw.
    has_earlier_steps: bool = False
    data: Floats | None = None
    # For the columns of a score that may not win, the reason.
    unsound: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Fitting:
    recipe: Recipe
    options: dict[str, Any]
    features: Floats
    seed: int
    folder: Path
    wants_labels: bool
    time_limit: float | None
    # As in `Uses`.
    sources: tuple[str, ...]
    wants_data: bool = False

    needs_own_process: ClassVar[bool] = True

    def load(self) -> None:
        """Import the code and what reads its result, so that the fit's time leaves that out."""
        importlib.import_module("pandas")
        if self.time_limit is not None:  # a function may import it only when it is called
            importlib.import_module("sklearn.cluster")
        self.recipe.code_and_objects(self.folder)

    def __call__(self) -> Outcome:
        with LOG.watching(self.recipe, self.folder, is_own_code=bool(self.sources)) as files:
            outcome = self._fitted()
        return replace(outcome, files=files)

    def _fitted(self) -> Outcome:
        with _recorded(self.recipe.name, self.seed) as outcome:
            model = self.recipe.build(self.folder)
            with _timed(outcome):
                partition, model = fitted(model, self.features, self.options)
            # As it will be stored, since the class of a plugin's kind may exist only here.
            _, outcome.result = stored_form(examined("the result", partition))
            outcome.has_earlier_steps = is_model(model) and len(steps_of(model)) > 1
            if outcome.has_earlier_steps and self.wants_data:
                with one_thread():
                    outcome.data = as_data(data_seen(model, self.features.copy())).values
            if partition.kind != "hard":
                labels = self._own_labels(model)
                if self.wants_labels:
                    outcome.result = labels or self._predicted_labels(model)
                else:
                    outcome.labels = labels
        return outcome

    def _own_labels(self, model: Any) -> Partition | None:
        labels = getattr(innermost(model, None)[0], "labels_", None)
        with suppress(InputError), held_warnings():
            return None if labels is None else self._as_labels(labels)
        return None

    def _predicted_labels(self, model: Any) -> Partition:
        for method in ("predict", "fit_predict"):
            if hasattr(model, method):
                with one_thread():
                    return self._as_labels(getattr(model, method)(self.features.copy()))
        raise InputError(
            'harden = "labels" found no labels_ and no predict beside the soft result; use '
            "harden = true, or region=hardened on the measures"
        )

    def _as_labels(self, labels: Any) -> Partition:
        if getattr(labels, "shape", None) != self.features.shape[:1] and not (
            isinstance(labels, list) and len(labels) == len(self.features)
        ):
            raise InputError("the estimator's labels are not one for each object")
        return as_partition({"labels_": np.asarray(labels)})


@dataclass(frozen=True, eq=False)
class Scoring:
    """``reference`` names the objects even where a data set has no labels."""

    request: Request
    reference: Partition
    candidate: Partition
    features: Floats | None
    align: str | None
    weights: Floats | None
    ignore_label: Hashable
    harden: bool
    seed: int
    has_labels: bool
    # Asks for the candidate's curve as a baseline, in place of its score.
    coverages: tuple[float, ...]

    needs_own_process: ClassVar[bool] = False
    time_limit: ClassVar[None] = None
    sources: ClassVar[tuple[str, ...]] = ()

    def load(self) -> None:
        """Unpickling has imported the measure already."""

    def __call__(self) -> Outcome:
        code = self.request.info.function.__module__
        with _recorded(code, self.seed) as outcome, _timed(outcome):
            candidate = self.candidate.harden() if self.harden else self.candidate
            X = None
            if self.features is not None:
                X = Data(self.features.view(), self.reference._checked_ids)
            door = Door(self.reference, self.align, self.weights, self.ignore_label)
            case = door.admit(candidate, X)
            case = case if self.has_labels else replace(case, reference=None)
            if self.coverages:
                outcome.result = curve(self.request, case, self.seed, self.coverages)
            else:
                cells = outcome.result = self.request.cells(case, self.seed)
                outcome.unsound = Soundness(case).reasons(self.request, cells)
        return outcome


Task: TypeAlias = Fitting | Scoring


def outcome_of(partition: Partition | None, error: str | None) -> Outcome:
    """For a partition that needs no fit."""
    return Outcome(partition, error, versions={} if error else versions())


@contextmanager
def _recorded(code: str, seed: int) -> Iterator[Outcome]:
    outcome = Outcome()
    with watched(seed) as troubles:
        yield outcome
    outcome.error, outcome.warnings = troubles.error, troubles.warnings
    outcome.versions = versions(code)
    if outcome.error is not None:
        outcome.result = None


@contextmanager
def _timed(outcome: Outcome) -> Iterator[None]:
    with one_thread():
        began = time.perf_counter()
        try:
            yield
        finally:
            outcome.seconds = time.perf_counter() - began


def versions(code: str = "") -> dict[str, str]:
    """Of Python, of the libraries that compute, and of the package that ``code`` is named in."""
    package = code.replace(":", ".").partition(".")[0]
    own = getattr(sys.modules.get(package), "__version__", None)
    is_new = isinstance(own, str) and package != "sklearn"
    return _library_versions() | ({package: str(own)} if is_new else {})


@cache
def _library_versions() -> dict[str, str]:
    found = {"python": platform.python_version(), "softeval": softeval.__version__}
    for library in _LIBRARIES:
        with suppress(importlib.metadata.PackageNotFoundError):
            found[library] = importlib.metadata.version(library)
    return found
