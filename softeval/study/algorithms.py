"""From an entry of ``[[algorithms]]`` to estimators that can be built, or to saved partitions."""

import inspect
import math
import os
import sys
from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from softeval.analysis.requests import blaming
from softeval.cluster.base import Clusterer
from softeval.errors import InputError, TooLargeError, shown
from softeval.inputs.alignment import ALIGNMENTS
from softeval.options import option_names
from softeval.registry import KINDS
from softeval.study.fields import Fields, is_kind, offer
from softeval.study.sourcecode import load_class, stamp

MAX_GRID_POINTS = 1000

_FITTED_KEYS = ("estimator", "params", "grid")
_SAVED_KEYS = ("partitions", "align", "allow_missing")
_KEYS = ("name", *_FITTED_KEYS, *_SAVED_KEYS, "options", "harden")
_OPTIONS_OF_ANY_KIND = ("kind", "name", "columns", "layout", "transpose", "missing", "ids")


@dataclass(frozen=True)
class Recipe:
    """A class and its parameters, among which may be further recipes."""

    estimator: str | type
    params: dict[str, Any]
    code: list[str]

    @property
    def name(self) -> str:
        given = self.estimator
        return given if isinstance(given, str) else f"{given.__module__}.{given.__qualname__}"

    def completed(self, folder: Path, n_classes: int, seed: int, inner: bool = False) -> "Recipe":
        """With the number of clusters and the seed, where the class takes them and has none."""
        cls = load_class(self.estimator, folder)
        accepted = option_names(cls, skip=0)
        # Within a pipeline, the components of a transformer such as PCA are not clusters.
        counts = ["n_clusters"] + ["n_components"] * (not inner or not hasattr(cls, "transform"))
        defaults = dict.fromkeys([n for n in counts if n in accepted][:1], n_classes)
        if "random_state" in accepted:
            defaults["random_state"] = seed
        params = _each_recipe(self.params, lambda r: r.completed(folder, n_classes, seed, True))
        return replace(self, params=defaults | params)

    def build(self, folder: Path) -> Any:
        cls = load_class(self.estimator, folder)
        if isinstance(self.estimator, str) and stamp(cls) != self.code:
            raise InputError(f"the code of {self.name} is not what it was when the study began")
        # An object among the parameters, such as a pipeline's step, must not carry a fit over.
        return cls(**_each_recipe(deepcopy(self.params), lambda recipe: recipe.build(folder)))

    def settings(self) -> dict[str, Any]:
        params = _each_recipe(self.params, Recipe.settings)
        return {"estimator": self.name, "params": params, "code": self.code}


@dataclass(frozen=True, kw_only=True)
class Algorithm:
    """One column of the study: a recipe, or the pattern of the files that hold its partitions."""

    name: str
    source: Recipe | str
    options: dict[str, Any] = field(default_factory=dict)
    harden: bool = False
    align: str | None = "position"
    allow_missing: bool = False

    def describe(self) -> str:
        source = _as_text(self.source) if isinstance(self.source, Recipe) else self.source
        options = [f"{key}={_as_text(value)}" for key, value in self.options.items()]
        return ", ".join([source, *options, *["hardened"] * self.harden])


def read_algorithms(entry: object, folder: Path) -> list[Algorithm]:
    """One algorithm, or one for each point of its grid."""
    fields = Fields(entry, _KEYS)
    options = dict(fields.get("options", "a table", default={}))
    harden = fields.get("harden", "true or false", default=False)
    source = fields.one_of("estimator", "partitions")
    if source is None:
        raise InputError('give estimator = "module.Class", or partitions = "folder/{dataset}.csv"')
    if source == "partitions":
        fields.refuse(_FITTED_KEYS, "saved partitions")
        if "name" not in fields:
            raise InputError("saved partitions need a name")
        saved = Algorithm(
            name=fields.name(""),
            source=os.fspath(fields.get("partitions", "a path")),
            options=options,
            harden=harden,
            align=fields.choice("align", ALIGNMENTS),
            allow_missing=fields.get("allow_missing", "true or false", default=False),
        )
        return [saved]
    fields.refuse(_SAVED_KEYS, "an estimator")
    with blaming("options"):
        _check_options(options)
    algorithms = []
    for point in _grid(fields):
        recipe = _recipe(fields, point, folder)
        cls = load_class(recipe.estimator, folder)
        if not hasattr(cls, "fit") and not hasattr(cls, "fit_predict"):
            raise InputError(f"{recipe.name} has no method fit, so it is no estimator")
        label = ", ".join(f"{key}={_as_text(recipe.params[key])}" for key in sorted(point))
        name = fields.name(cls.__name__) + f" ({label})" * bool(point)
        algorithms.append(Algorithm(name=name, source=recipe, options=options, harden=harden))
    return algorithms


def check_recipe(recipe: Recipe, folder: Path) -> None:
    """Build a completed recipe, and check its values against the limits that the class declares."""
    _each_recipe(recipe.params, lambda inner: check_recipe(inner, folder))
    try:
        model = recipe.build(folder)
        if hasattr(model, "_parameter_constraints"):
            model._validate_params()
        elif isinstance(model, Clusterer):
            model._check_parameters()
    except Exception as error:
        raise InputError(f"cannot build {recipe.name}: {error}") from error


def _check_options(options: dict[str, Any]) -> None:
    """Which options apply shows only in the fit, but a name that none has can be refused now."""
    kinds = [options["kind"]] if "kind" in options else KINDS.names()
    of_kinds = [name for kind in kinds for name in option_names(KINDS.get(kind), skip=1)]
    Fields(options, dict.fromkeys([*_OPTIONS_OF_ANY_KIND, *of_kinds]))


def _grid(fields: Fields) -> list[dict[str, Any]]:
    grid = dict(fields.get("grid", "a table", default={}))
    for key, values in grid.items():
        if isinstance(values, np.ndarray):
            values = grid[key] = values.tolist()
        if not is_kind(values, "a list") or not values:
            raise InputError(f"grid: {key} = {shown(values)} must be a list of at least one value")
        if key in fields.get("params", "a table", default={}):
            raise InputError(f"{key} is in both params and grid; keep one")
    if (size := math.prod(map(len, grid.values()))) > MAX_GRID_POINTS:
        raise TooLargeError(f"the grid has {size:,} points, over the limit of {MAX_GRID_POINTS:,}")
    return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]


def _recipe(fields: Fields, point: dict[str, Any], folder: Path) -> Recipe:
    estimator = _by_name(fields.get("estimator", "text", "a class"))
    cls = load_class(estimator, folder)
    params = {**fields.get("params", "a table", default={}), **point}
    try:
        parameters = inspect.signature(cls).parameters
    except ValueError:
        raise InputError(f"{shown(estimator)} is no estimator") from None
    if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()):
        for key in params:
            if key not in parameters:
                raise InputError(
                    f"{cls.__name__} has no parameter {shown(key)}; {offer(key, parameters)}"
                )
    return Recipe(estimator, {key: _value(v, folder) for key, v in params.items()}, stamp(cls))


def _by_name(estimator: str | type) -> str | type:
    """A class that workers can import is sent by its name."""
    if isinstance(estimator, str) or estimator.__module__ == "__main__":
        return estimator
    found = getattr(sys.modules.get(estimator.__module__), estimator.__qualname__, None)
    return f"{estimator.__module__}.{estimator.__qualname__}" if found is estimator else estimator


def _value(value: Any, folder: Path) -> Any:
    """TOML has neither None nor objects, so "None" and ``{estimator = ...}`` stand for them."""
    if isinstance(value, Mapping):
        if "estimator" in value:
            return _recipe(Fields(value, ("estimator", "params")), {}, folder)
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


def _as_text(value: object) -> str:
    if isinstance(value, Recipe):
        params = ", ".join(f"{key}={_as_text(item)}" for key, item in value.params.items())
        return f"{value.name}({params})"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_as_text, value))}]"
    # A function's own text holds its address, which would give it a new name in every process.
    return " ".join(str(getattr(value, "__name__", value)).split())
