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
from typing import Any

import numpy as np

from softeval.errors import InputError, warn
from softeval.inputs.conversion import as_partition
from softeval.inputs.objects.models import keeps_soft_result, predictor_of
from softeval.partitions.base import Partition
from softeval.registry import is_ours

_MAX_MESSAGE = 1000

# Warnings, global seeds and thread limits belong to the whole process, so its tasks take turns.
_turn = threading.RLock()


@dataclass
class Troubles:
    """The error that ended a task, if one did, and its warnings."""

    error: str | None = None
    warnings: list[str] = field(default_factory=list)


def fitted_partition(model: Any, X: Any, options: Mapping[str, Any]) -> Partition:
    """Fit the model, and read its result with these options of `as_partition`."""
    # An estimator may write to its input, which the next one will get too.
    if hasattr(model, "fit"):
        model.fit(deepcopy(X))
        partition = _partition_of(model, X, options)
    else:
        result = model.fit_predict(deepcopy(X))
        is_hardened = (
            getattr(result, "ndim", 0) == 1
            and options.get("kind") != "hard"
            and keeps_soft_result(model)
        )
        partition = as_partition(model if is_hardened else result, **options)
    if partition.n_objects != count_rows(X):
        raise InputError(f"the fit has {partition.n_objects} objects and the data {count_rows(X)}")
    # The class of a plugin's kind may not survive the trip from a worker.
    return partition if is_ours(type(partition)) else partition._form


def _partition_of(model: Any, X: Any, options: Mapping[str, Any]) -> Partition:
    """What the fit kept comes first: a prediction may differ from it, or be only labels."""
    method = predictor_of(model)
    try:
        kept = as_partition(model, **options)
    except InputError as error:
        if method is None:
            raise
        if method == "predict":
            warn(f"the partition is the labels of predict, since {error}")
    else:
        if kept.kind != "hard" or "kind" in options or method in (None, "predict"):
            return kept
    return as_partition(model, X=deepcopy(X), **options)


def count_rows(X: Any) -> int:
    """A sparse matrix has no length, and a list no shape."""
    return int(X.shape[0]) if hasattr(X, "shape") else len(X)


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


def one_line(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _MAX_MESSAGE else line[: _MAX_MESSAGE - 3] + "..."
