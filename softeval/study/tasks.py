"""What a worker does: one fit or one score. It writes nothing, so it needs no shared disk."""

import importlib.metadata
import platform
import random
import sys
import threading
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

import softeval
from softeval.analysis.requests import Request, examined
from softeval.arrays import Floats
from softeval.cluster.base import Clusterer
from softeval.errors import InputError, warn
from softeval.inputs.alignment import aligned_forms
from softeval.inputs.conversion import as_partition
from softeval.inputs.objects.models import keeps_soft_result, predictor_of
from softeval.partitions.base import Partition
from softeval.study.algorithms import Recipe
from softeval.study.sourcecode import importing_from

_LIBRARIES = ("numba", "numpy", "pot", "scikit-learn", "scipy")
_MAX_MESSAGE = 1000

# Warnings, global seeds and thread limits belong to the whole process, so its tasks take turns.
_turn = threading.RLock()


@dataclass
class Outcome:
    """A task's result, or else its ``error``."""

    result: Any = None
    error: str | None = None
    warnings: list[str] = field(default_factory=list)
    seconds: float = 0.0
    versions: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Fitting:
    recipe: Recipe
    options: dict[str, Any]
    features: Floats
    seed: int
    folder: Path

    def __call__(self) -> Outcome:
        with _watched(self.recipe.name) as outcome, importing_from(self.folder):
            _seed_globally(self.seed)
            model = self.recipe.build(self.folder)
            with _one_thread():
                outcome.result = self._fit(model)
        return outcome

    def _fit(self, model: Any) -> Partition:
        # An estimator may write to its input, which the next one will get too.
        if hasattr(model, "fit"):
            model.fit(self.features.copy())
            partition = self._partition_of(model)
        else:
            result = model.fit_predict(self.features.copy())
            is_hardened = (
                getattr(result, "ndim", 0) == 1
                and self.options.get("kind") != "hard"
                and keeps_soft_result(model)
            )
            partition = as_partition(model if is_hardened else result, **self.options)
        if partition.n_objects != len(self.features):
            raise InputError(
                f"the fit has {partition.n_objects} objects and the data {len(self.features)}"
            )
        if not isinstance(model, Clusterer):  # ours say so themselves
            examined("the result", partition)
        # A plugin's kind is stored in its credal form, and its class may not survive the trip.
        return partition if type(partition).__module__.startswith("softeval.") else partition._form

    def _partition_of(self, model: Any) -> Partition:
        """What the fit kept comes first: a prediction may differ from it, or be only labels."""
        method = predictor_of(model)
        try:
            kept = as_partition(model, **self.options)
        except InputError as error:
            if method is None:
                raise
            if method == "predict":
                warn(f"the partition is the labels of predict, since {error}")
        else:
            if kept.kind != "hard" or "kind" in self.options or method in (None, "predict"):
                return kept
        return as_partition(model, X=self.features.copy(), **self.options)


@dataclass(frozen=True, eq=False)
class Scoring:
    request: Request
    reference: Partition
    candidate: Partition
    align: str | None
    harden: bool
    seed: int

    def __call__(self) -> Outcome:
        with _watched(self.request.info.function.__module__) as outcome, _one_thread():
            _seed_globally(self.seed)
            candidate = self.candidate.harden() if self.harden else self.candidate
            forms = aligned_forms(self.reference, candidate, self.align)
            outcome.result = self.request.evaluate(*forms, self.seed)
        return outcome


@contextmanager
def _watched(code: str) -> Iterator[Outcome]:
    """Turn errors and warnings into an outcome, and leave the global generators as they were."""
    outcome = Outcome()
    with _turn, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        began, states = time.perf_counter(), (random.getstate(), np.random.get_state())  # noqa: NPY002
        try:
            yield outcome
        except (Exception, SystemExit) as error:
            outcome.error = one_line(f"{type(error).__name__}: {error}")
        finally:
            random.setstate(states[0])
            np.random.set_state(states[1])  # noqa: NPY002
        outcome.seconds = time.perf_counter() - began
    # These kinds concern the libraries, not the result, and come only once in each process.
    noise = (DeprecationWarning, PendingDeprecationWarning, ImportWarning, ResourceWarning)
    messages = [one_line(str(w.message)) for w in caught if not issubclass(w.category, noise)]
    outcome.warnings = list(dict.fromkeys(messages))[:10]
    outcome.versions = versions(code)


def _seed_globally(seed: int) -> None:
    """For code that has no ``random_state`` and draws from the global generators."""
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002


def _one_thread() -> Any:
    """A sum split over threads changes its last digits with their number."""
    return _thread_pools(len(sys.modules)).limit(limits=1)


@cache
def _thread_pools(n_modules: int) -> Any:
    """The search for thread pools is slow, and only an import can bring a new one."""
    return ThreadpoolController()


def one_line(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _MAX_MESSAGE else line[: _MAX_MESSAGE - 3] + "..."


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
