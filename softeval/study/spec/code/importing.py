"""Importing the code that a study names, as its files are now."""

import importlib
import os
import pkgutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib.machinery import PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

from softeval.errors import InputError, shown
from softeval.registry import FORMATS, KINDS, MEASURES
from softeval.study.spec.code.sourcecode import (
    definitions,
    is_importable,
    own_module,
    own_modules,
    sources_on_import,
)

_forgotten: list[ModuleType] = []


@contextmanager
def importing_from(folder: Path) -> Iterator[None]:
    """Let modules beside the study file be imported, as those beside a script are."""
    sys.path.insert(0, str(folder))
    try:
        yield
    finally:
        sys.path.remove(str(folder))


def load_estimator(name: Any, folder: Path) -> Callable[..., Any]:
    """A class or a function as its file defines it now, even if it was imported before an edit."""
    found: Callable[..., Any] = _resolve(name) if isinstance(name, str) else name
    if not callable(found):
        raise InputError(f"{shown(name)} is not a class or a function")
    if not isinstance(name, str):
        return found
    modules = [module for part in definitions(found) if (module := own_module(part))]
    if ":" in name or "." in name:  # the named module may only have imported it
        modules += own_modules([name.partition(":")[0] if ":" in name else name.rpartition(".")[0]])
    return load_estimator(name, folder) if _forget_if_outdated(modules, folder) else found


def import_modules(names: list[str], folder: Path) -> None:
    """Import the modules of ``imports``, as their files are now."""
    _forget_if_outdated(own_modules(names), folder)
    for name in names:
        if name not in sys.modules:
            importlib.invalidate_caches()
        try:
            importlib.import_module(name)
        except (Exception, SystemExit) as error:
            _unregister({name})
            raise InputError(
                f"cannot import {shown(name)} ({type(error).__name__}: {error}); name a module "
                'that is installed or lies beside the study file, as in "my_measures"'
            ) from error
    for module in own_modules(names):
        sources_on_import(module)


def _forget_if_outdated(modules: list[ModuleType], folder: Path) -> bool:
    if not any(_is_outdated(module, folder) for module in modules):
        return False
    packages = {package for module in modules for package in sources_on_import(module).packages()}
    names = {name for name in sys.modules if name.partition(".")[0] in packages}
    for name in names:
        # Python trusts its compiled copy after an edit of the same size within the same second.
        with suppress(OSError):
            os.unlink(getattr(sys.modules[name], "__cached__", None) or "")
        _forgotten.append(sys.modules.pop(name))
    for name in _unregister(names):
        with suppress(Exception):  # a study that needs it will say what is missing
            importlib.import_module(name)
    return True


def _unregister(modules: set[str]) -> list[str]:
    """So that a new import can register the same names. Gives the modules that had any."""
    owners = [name for table in (KINDS, MEASURES, FORMATS) for name in table.remove_from(modules)]
    return list(dict.fromkeys(owners))


def importable_name(code: Any) -> str | None:
    """The name by which a worker finds a class or a function, even one from before an edit."""
    name = getattr(code, "__qualname__", "")
    earlier = [module for module in _forgotten if module.__name__ == code.__module__]
    if is_importable(code) or any(getattr(module, name, None) is code for module in earlier):
        return f"{code.__module__}.{name}"
    return None


def _resolve(name: str) -> Any:
    importlib.invalidate_caches()
    module, _, attribute = name.rpartition(".")
    try:
        # With a colon, an error within the module is not mistaken for a missing attribute.
        return pkgutil.resolve_name(name if ":" in name or not module else f"{module}:{attribute}")
    except (Exception, SystemExit) as error:
        raise InputError(
            f"cannot import {shown(name)} ({type(error).__name__}: {error}); "
            'write the whole path, as in "softeval.cluster.RoughKMeans"'
        ) from error


def _is_outdated(module: ModuleType, folder: Path) -> bool:
    """Whether one of its files was edited, or is another study's module of the same name."""
    sources = sources_on_import(module)
    for package in sources.packages():
        beside = PathFinder.find_spec(package, [str(folder)])
        loaded = getattr(sys.modules.get(package), "__file__", None)
        if beside and beside.origin and loaded and Path(beside.origin) != Path(loaded):
            return True
    return sources.have_changed()
