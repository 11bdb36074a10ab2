"""An estimator as a study names it: a class or a function, and its parameters."""

import inspect
from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from softeval.errors import InputError, shown
from softeval.options import option_names
from softeval.study.spec.code.importing import importable_name, load_estimator
from softeval.study.spec.code.sourcecode import stamp
from softeval.study.spec.fields import Fields, offer

_KEYS = ("estimator", "params")


@dataclass(frozen=True)
class Recipe:
    """Among the parameters may be further recipes."""

    estimator: str | Callable[..., Any]
    params: dict[str, Any]
    # Of the files behind the estimator, by which a worker notices an edit during the study.
    code: list[str]

    @property
    def name(self) -> str:
        if isinstance(self.estimator, str):
            return self.estimator
        named = _named_part(self.estimator)
        return f"{named.__module__}.{named.__qualname__}"

    def completed(
        self, folder: Path, n_classes: int | None, seed: int, inner: bool = False
    ) -> "Recipe":
        """With the number of clusters and the seed, where the code takes them and has none."""
        code = load_estimator(self.estimator, folder)
        given = code.keywords if isinstance(code, partial) else {}
        accepted = option_names(code, skip=0)
        # Within a pipeline, the components of a transformer such as PCA are not clusters.
        is_clusterer = isinstance(code, type) and not (inner and hasattr(code, "transform"))
        counts = ["n_clusters", "n_components"] if is_clusterer else ["n_clusters"]
        defaults = dict.fromkeys([name for name in counts if name in accepted][:1], n_classes)
        if n_classes is None and (lacking := defaults.keys() - {*self.params, *given}):
            raise InputError(
                f"the data set has no classes to count for {lacking.pop()}; set that in params "
                "or grid, or give the data set n_clusters"
            )
        if "random_state" in accepted:
            defaults["random_state"] = seed
        defaults = {name: value for name, value in defaults.items() if name not in given}
        params = _each_recipe(self.params, lambda r: r.completed(folder, n_classes, seed, True))
        return replace(self, params=defaults | params)

    def build(self, folder: Path) -> Any:
        """An instance of the class, or the function with its parameters filled in."""
        code = load_estimator(self.estimator, folder)
        if isinstance(self.estimator, str) and stamp(code) != self.code:
            raise InputError(f"the code of {self.name} is not what it was when the study began")
        # An object among the parameters, such as a pipeline's step, must not carry a fit over.
        params = _each_recipe(deepcopy(self.params), lambda recipe: recipe.build(folder))
        return code(**params) if isinstance(code, type) else partial(code, **params)

    def check(self, folder: Path, inner: bool = False) -> None:
        """Build a completed recipe, and check its values against the limits that it declares."""
        from softeval.cluster.base import Clusterer  # not at the top, for the workers' sake

        _each_recipe(self.params, lambda recipe: recipe.check(folder, True))
        try:
            model = self.build(folder)
            # scikit-learn has no public way to check parameters without a fit.
            if hasattr(model, "_parameter_constraints"):
                model._validate_params()
            elif isinstance(model, Clusterer):
                model._check_parameters()
            elif isinstance(model, partial) and not inner:
                inspect.signature(model.func).bind(*model.args, "X", **model.keywords)
        except Exception as error:
            raise InputError(f"cannot build {self.name}: {error}") from error

    def settings(self) -> dict[str, Any]:
        params = _each_recipe(self.params, Recipe.settings)
        return {"estimator": self.name, "params": params}

    def code_and_objects(self, folder: Path) -> list[object]:
        """All that may hold code: the estimators, and the parameters that are no plain values."""
        found: list[object] = [load_estimator(self.estimator, folder)]
        waiting = list(self.params.values())
        for value in waiting:  # the list grows by what its items hold
            if isinstance(value, Recipe):
                found += value.code_and_objects(folder)
            elif isinstance(value, dict | list | tuple):
                waiting += value.values() if isinstance(value, dict) else value
            elif not isinstance(value, str | int | float | np.generic | np.ndarray | None):
                found.append(value)
        return found


def read_recipe(fields: Fields, point: dict[str, Any], folder: Path) -> Recipe:
    """From the keys ``estimator`` and ``params``, and a point of the grid."""
    estimator = fields.get("estimator", "text", "a class or a function")
    if not isinstance(estimator, str):
        estimator = importable_name(estimator) or estimator
    code = load_estimator(estimator, folder)
    params = _nested({**fields.get("params", "a table", default={}), **point})
    try:
        parameters = inspect.signature(code).parameters
    except ValueError:
        raise InputError(f"{shown(estimator)} is no estimator") from None
    if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()):
        for key in params:
            if key not in parameters:
                raise InputError(
                    f"{as_text(code)} has no parameter {shown(key)}; {offer(key, parameters)}"
                )
    return Recipe(estimator, {key: _value(v, folder) for key, v in params.items()}, stamp(code))


def _nested(params: dict[str, Any]) -> dict[str, Any]:
    """As in scikit-learn, ``clusterer__eps`` is a parameter of the estimator in ``clusterer``."""
    for key in list(params):
        outer, _, inner = str(key).partition("__")
        if inner and isinstance(owner := params.get(outer), Mapping) and "estimator" in owner:
            own = Fields(owner, _KEYS).get("params", "a table", default={})
            params[outer] = {**owner, "params": {**own, inner: params.pop(key)}}
    return params


def _named_part(code: Any) -> Any:
    """The function within a partial one, or the class of a callable object."""
    code = code.func if isinstance(code, partial) else code
    return code if hasattr(code, "__qualname__") else type(code)


def _value(value: Any, folder: Path) -> Any:
    """TOML has neither None nor objects, so "None" and ``{estimator = ...}`` stand for them."""
    if isinstance(value, Mapping):
        if "estimator" in value:
            return read_recipe(Fields(value, _KEYS), {}, folder)
        return {key: _value(item, folder) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(_value(item, folder) for item in value)
    return None if isinstance(value, str) and value == "None" else value


def _each_recipe(value: Any, convert: Callable[[Recipe], Any]) -> Any:
    if isinstance(value, dict):
        return {key: _each_recipe(item, convert) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(_each_recipe(item, convert) for item in value)
    return convert(value) if isinstance(value, Recipe) else value


def as_text(value: object) -> str:
    if isinstance(value, Recipe):
        params = ", ".join(f"{key}={as_text(item)}" for key, item in value.params.items())
        return f"{value.name}({params})"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(as_text, value))}]"
    value = _named_part(value) if isinstance(value, partial) else value
    # A function's own text holds its address, which would give it a new name in every process.
    return " ".join(str(getattr(value, "__name__", value)).split())
