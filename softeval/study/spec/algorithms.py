"""From an entry of ``[[algorithms]]`` to estimators that can be built, or to saved partitions."""

import math
import os
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from softeval.analysis.requests import blaming
from softeval.errors import InputError, TooLargeError, shown
from softeval.inputs.alignment import ALIGNMENTS
from softeval.options import option_names
from softeval.registry import KINDS
from softeval.study.spec.code.importing import load_estimator
from softeval.study.spec.fields import Fields, is_kind
from softeval.study.spec.recipes import Recipe, as_text, read_recipe

MAX_GRID_POINTS = 1000

_FITTED_KEYS = ("estimator", "params", "grid", "select")
_SAVED_KEYS = ("partitions", "align", "allow_missing")
_KEYS = ("name", *_FITTED_KEYS, *_SAVED_KEYS, "options", "harden", "variant_of")
_OPTIONS_OF_ANY_KIND = (
    *("kind", "name", "columns", "layout", "transpose", "cluster_axis"),
    *("missing", "ids", "ignore_case", "stray_rows"),
)


@dataclass(frozen=True, kw_only=True)
class Algorithm:
    """A recipe, or the pattern of the files that hold its partitions."""

    name: str
    source: Recipe | str
    options: dict[str, Any] = field(default_factory=dict)
    harden: bool | str = False
    align: str | None = "position"
    allow_missing: bool = False
    variant_of: str | None = None
    # Of a point of a grid: the grid's name, the point's values, and the measure that chooses.
    grid: str | None = None
    setting: dict[str, str] = field(default_factory=dict)
    select: Any = None

    def describe(self) -> str:
        source = as_text(self.source) if isinstance(self.source, Recipe) else self.source
        options = [f"{key}={as_text(value)}" for key, value in self.options.items()]
        hardening = {False: [], True: ["hardened"], "labels": ["its own labels"]}[self.harden]
        return ", ".join([source, *options, *hardening])


def read_algorithms(entry: object, folder: Path) -> list[Algorithm]:
    """One algorithm, or one for each point of its grid."""
    fields = Fields(entry, _KEYS)
    options = dict(fields.get("options", "a table", default={}))
    harden = fields.get("harden", "true or false", "text", default=False)
    if isinstance(harden, str) and harden != "labels":
        raise InputError(f'harden = {shown(harden)} must be true, false or "labels"')
    source = fields.one_of("estimator", "partitions")
    if source is None:
        raise InputError('give estimator = "module.Class", or partitions = "folder/{dataset}.csv"')
    if source == "partitions":
        return [_saved(fields, options, harden)]
    fields.refuse(_SAVED_KEYS, "an estimator")
    with blaming("options"):
        _check_options(options)
    algorithms = []
    for point in _grid(fields):
        recipe = read_recipe(fields, point, folder)
        code = load_estimator(recipe.estimator, folder)
        if isinstance(code, type) and not hasattr(code, "fit") and not hasattr(code, "fit_predict"):
            raise InputError(f"{recipe.name} has no method fit, so it is no estimator")
        name = fields.name(getattr(code, "__name__", recipe.name.rpartition(".")[2]))
        setting = {key: as_text(recipe.params.get(key, point[key])) for key in sorted(point)}
        algorithms.append(
            Algorithm(
                name=f"{name} ({setting_text(setting)})" if point else name,
                source=recipe,
                options=options,
                harden=harden,
                variant_of=fields.get("variant_of", "text"),
                grid=name if point else None,
                setting=setting,
                select=fields.get("select", "text", "a class or a function"),
            )
        )
    return algorithms


def setting_text(setting: dict[str, str]) -> str:
    return ", ".join(f"{key}={value}" for key, value in setting.items())


def _saved(fields: Fields, options: dict[str, Any], harden: bool | str) -> Algorithm:
    fields.refuse(_FITTED_KEYS, "saved partitions")
    if "name" not in fields:
        raise InputError("saved partitions need a name")
    if harden == "labels":
        raise InputError('harden = "labels" needs an estimator; name the files of labels instead')
    return Algorithm(
        name=fields.name(""),
        source=os.fspath(fields.get("partitions", "a path")),
        options=options,
        harden=harden,
        variant_of=fields.get("variant_of", "text"),
        align=fields.choice("align", ALIGNMENTS),
        allow_missing=fields.get("allow_missing", "true or false", default=False),
    )


def _check_options(options: dict[str, Any]) -> None:
    """Which options apply shows only in the fit, but a name that none has can be refused now."""
    kinds = [options["kind"]] if "kind" in options else KINDS.names()
    of_kinds = [name for kind in kinds for name in option_names(KINDS.get(kind), skip=1)]
    Fields(options, dict.fromkeys([*_OPTIONS_OF_ANY_KIND, *of_kinds]))


def _grid(fields: Fields) -> list[dict[str, Any]]:
    grid = dict(fields.get("grid", "a table", default={}))
    if not grid:
        fields.refuse(["select"], "an algorithm without a grid")
    for key, values in grid.items():
        if isinstance(values, np.ndarray):
            values = grid[key] = values.tolist()
        if not (is_kind(values, "a list") or isinstance(values, range)) or not values:
            raise InputError(f"grid: {key} = {shown(values)} must be a list of at least one value")
        if key in fields.get("params", "a table", default={}):
            raise InputError(f"{key} is in both params and grid; keep one")
    if (size := math.prod(map(len, grid.values()))) > MAX_GRID_POINTS:
        raise TooLargeError(f"the grid has {size:,} points, over the limit of {MAX_GRID_POINTS:,}")
    return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
