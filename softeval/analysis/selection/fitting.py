"""Fitting any estimator to get its partition, for `select`, `stability` and studies."""

import random
import sys
import threading
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from softeval.errors import InputError, one_line
from softeval.inputs.conversion import as_partition
from softeval.inputs.objects.models import (
    count_rows,
    is_model,
    keeps_soft_result,
    places_new_objects,
    predictor_of,
)
from softeval.inputs.predictions import data_for_indices
from softeval.partitions.base import Partition

# Warnings, global seeds and thread limits belong to the whole process, so its tasks take turns.
_turn = threading.RLock()


@dataclass
class Troubles:
    """The error that ended a task, if one did, and its warnings."""

    error: str | None = None
    warnings: list[str] = field(default_factory=list)


class Fit(NamedTuple):
    """A partition, and the fitted estimator or whatever a function returned."""

    partition: Partition
    model: Any

    def data_for_indices(self, X: Any) -> Any:
        """X as the clusterer saw it."""
        return data_for_indices(self.model, X) if is_model(self.model) else X


def is_function(code: Any) -> bool:
    """Whether this is called with X, unlike an estimator."""
    return callable(code) and not (hasattr(code, "fit") or hasattr(code, "fit_predict"))


def fitted(model: Any, X: Any, options: Mapping[str, Any]) -> Fit:
    """Fit an estimator or call a function, and read the result with options of `as_partition`."""
    own = deepcopy(X)  # the code may write to its input, which the next one will get too
    if is_function(model):
        if (model := model(own)) is None:
            raise InputError("the function returned None; return a partition, labels or a matrix")
        partition = as_partition(model, **options)
    elif hasattr(model, "fit"):
        model.fit(own)
        partition = _partition_of(model, X, options)
    else:
        result = model.fit_predict(own)
        is_hardened = (
            getattr(result, "ndim", 0) == 1
            and options.get("kind") != "hard"
            and keeps_soft_result(model)
        )
        partition = as_partition(model if is_hardened else result, **options)
    if partition.n_objects != count_rows(X):
        raise InputError(f"the fit has {partition.n_objects} objects and the data {count_rows(X)}")
    return Fit(partition, model)


def _partition_of(model: Any, X: Any, options: Mapping[str, Any]) -> Partition:
    """What the fit kept comes first: a prediction may differ from it, or be only labels."""
    can_predict, method = places_new_objects(model), predictor_of(model)
    try:
        kept = as_partition(model, **options)
    except InputError:
        if not (can_predict or (method and options.get("kind") == "hard")):
            raise
    else:
        is_richer = can_predict and method not in (None, "predict")
        if kept.kind != "hard" or "kind" in options or not is_richer:
            return kept
    return as_partition(model, X=deepcopy(X), **options)


@contextmanager
def watched(seed: int) -> Iterator[Troubles]:
    """Keep a task's error and warnings, and seed the global generators while it runs.

    Code that has no ``random_state`` draws from those.
    """
    troubles = Troubles()
    with _turn, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        states = random.getstate(), np.random.get_state()  # noqa: NPY002
        try:
            random.seed(seed)
            np.random.seed(seed)  # noqa: NPY002
            yield troubles
        except (Exception, SystemExit) as error:
            troubles.error = one_line(f"{type(error).__name__}: {error}")
        finally:
            random.setstate(states[0])
            np.random.set_state(states[1])  # noqa: NPY002
    # These kinds concern the libraries, not the result, and come only once in each process.
    noise = (DeprecationWarning, PendingDeprecationWarning, ImportWarning, ResourceWarning)
    messages = [one_line(str(w.message)) for w in caught if not issubclass(w.category, noise)]
    troubles.warnings = list(dict.fromkeys(messages))[:10]


def one_thread() -> Any:
    """A sum split over threads changes its last digits with their number."""
    return _thread_pools(len(sys.modules)).limit(limits=1)


@cache
def _thread_pools(n_modules: int) -> Any:
    """The search for thread pools is slow, and only an import can bring a new one."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
