"""Fitting copies of an estimator, with other settings or on some of the objects."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from softeval.analysis.selection.fitting import Fit, fitted, is_function, one_thread
from softeval.arrays import Ints
from softeval.errors import InputError, one_line, shown
from softeval.inputs.objects.models import count_rows, ids_of_rows
from softeval.inputs.objects.pipelines import steps_of, takes_pairs
from softeval.options import check_options, option_names

# scikit-learn's seeds are below this.
SEEDS = 2**32


@dataclass(frozen=True, eq=False)
class Trial:
    """An estimator or a function, never changed, with its data and options of `as_partition`."""

    estimator: Any
    X: Any
    options: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if isinstance(self.estimator, type):
            raise InputError(f"{self.estimator.__name__} is a class; give an instance of it")
        if not any(hasattr(self.estimator, name) for name in ("fit", "fit_predict", "__call__")):
            raise InputError(
                f"{shown(self.estimator)} has no method fit; give an estimator, or a function of X"
            )
        has_rows = isinstance(self.X, list | tuple) or len(getattr(self.X, "shape", ())) > 0
        if not has_rows or count_rows(self.X) < 2:
            raise InputError(f"X needs a row for each of at least two objects, not {shown(self.X)}")

    @property
    def takes_pairs(self) -> bool:
        """Whether X holds a value for each two objects."""
        return takes_pairs(steps_of(self.estimator)[0])

    @property
    def may_transform(self) -> bool:
        """Whether the clusterer may see other data than X. A function may return a pipeline."""
        return is_function(self.estimator) or len(steps_of(self.estimator)) > 1

    def with_settings(self, settings: Mapping[str, Any]) -> "Trial":
        return Trial(_copy(self.estimator, settings), self.X, self.options)

    def fit(self, seed: int, rows: Ints | None = None) -> Fit:
        """The fit to all objects under their ids, or to some without."""
        model = _copy(self.estimator, dict.fromkeys(_unseeded(self.estimator), seed))
        with one_thread():
            partition, model = fitted(model, self._data(rows), self.options)
        return Fit(partition._take(None, ids_of_rows(self.X) if rows is None else None), model)

    def _data(self, rows: Ints | None) -> Any:
        from sklearn.utils import _safe_indexing  # public, in spite of its name

        if rows is None:
            return self.X
        if not self.takes_pairs:
            return _safe_indexing(self.X, rows)
        square = self.X if hasattr(self.X, "shape") else np.asarray(self.X)
        return _safe_indexing(_safe_indexing(square, rows), rows, axis=1)


def _unseeded(estimator: Any) -> list[str]:
    """The parameters that take the seed. As in a study, a function's default does not count."""
    if is_function(estimator):
        is_given = "random_state" in getattr(estimator, "keywords", ())
        takes_seed = "random_state" in option_names(estimator, skip=1)
        return ["random_state"] if takes_seed and not is_given else []
    values = estimator.get_params() if hasattr(estimator, "get_params") else vars(estimator)
    return [n for n, v in values.items() if n.rpartition("__")[2] == "random_state" and v is None]


def _copy(estimator: Any, settings: Mapping[str, Any]) -> Any:
    from sklearn.base import clone

    if is_function(estimator):
        check_options("the function", settings, estimator, skip=1)
        function = partial(estimator, **settings)
        # A generator among the arguments must be in the same state for every fit.
        return partial(function, **deepcopy(function.keywords))
    model, values = clone(estimator, safe=False), clone(dict(settings), safe=False)
    if hasattr(model, "set_params"):
        try:
            model.set_params(**values)
        except ValueError as error:
            raise InputError(one_line(str(error))) from None
        return model
    for name, value in values.items():
        if not hasattr(model, name):
            raise InputError(f"{type(model).__name__} has no parameter {shown(name)}")
        setattr(model, name, value)
    return model
