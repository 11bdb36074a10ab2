"""A digest of all the user's code and values that a function or a class reaches.

What a script or a notebook defines has no file of its own, so its helpers, constants and closures
are followed one by one. A module of the user's counts by its files, and a library by its name.
"""

import dis
import hashlib
import importlib
import importlib.util
import inspect
import io
import pickle
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

from softeval.study.spec.code.sourcecode import files_digest, is_importable, is_own, is_own_module

# Python adds these to a class by itself, some of them only once it is used.
_CLASS_BOOKKEEPING = {
    *("__dict__", "__weakref__", "__doc__", "__firstlineno__", "__slotnames__", "_abc_impl"),
    *("__annotations__", "__annotate_func__", "__dataclass_fields__", "__dataclass_params__"),
}


class Uses(NamedTuple):
    digest: str
    # The files of the user's modules among it, and "" if they have code that is in no module.
    sources: tuple[str, ...]


def uses_of(value: object) -> Uses:
    seen: dict[int, tuple[object, str]] = {}
    digest, sources = _digest(value, seen)[:32], set()
    for code, _ in seen.values():
        if isinstance(code, ModuleType) and is_own_module(code):
            sources.add(str(code.__file__))
        elif isinstance(code, FunctionType | type) and not _is_from_library(code):
            sources |= set() if is_importable(code) else {""}
    return Uses(digest, tuple(sorted(sources)))


def digest_of_uses(value: object) -> str:
    return uses_of(value).digest


def _digest(value: object, seen: dict[int, tuple[object, str]]) -> str:
    stream = io.BytesIO()
    try:
        _Describer(stream, seen).dump(value)
    except Exception:  # an open file, a lock: only its type can count
        return type(value).__qualname__
    return hashlib.sha256(stream.getvalue()).hexdigest()


class _Describer(pickle.Pickler):
    """Pickle finds what an object holds, and this describes the code among it."""

    def __init__(self, stream: io.BytesIO, seen: dict[int, tuple[object, str]]) -> None:
        super().__init__(stream, protocol=5)
        self._seen = seen

    def persistent_id(self, value: Any) -> str | None:
        if type(value) is str:  # pickle would tell equal strings apart by their addresses
            return value
        if isinstance(value, set | frozenset):
            return repr(sorted(_digest(item, self._seen) for item in value))
        is_code = isinstance(value, FunctionType | type | ModuleType | property | cached_property)
        if not is_code and not inspect.isroutine(getattr(value, "__wrapped__", None)):
            return None
        if id(value) not in self._seen:
            self._seen[id(value)] = value, "itself"  # for a function that calls itself
            parts = [_digest(part, self._seen) for part in _parts(value)]
            self._seen[id(value)] = value, hashlib.sha256(repr(parts).encode()).hexdigest()
        return self._seen[id(value)][1]


def _parts(code: Any) -> Iterator[object]:
    """What decides how a piece of code behaves."""
    if isinstance(code, ModuleType):
        yield files_digest(code) if is_own_module(code) else code.__name__
    elif isinstance(code, property):
        yield code.fget
    elif isinstance(code, cached_property):
        yield code.func
    elif inspect.ismethod(code):
        yield from (code.__func__, code.__self__)
    elif not isinstance(code, FunctionType | type):
        yield code.__wrapped__
    elif _is_from_library(code):
        yield from (code.__qualname__, vars(code).get("__wrapped__"))
    elif is_importable(code):
        yield from (code.__qualname__, sys.modules[code.__module__])
        yield getattr(code, "__bases__", None)
    elif isinstance(code, type):
        yield code.__bases__
        for name, member in vars(code).items():
            if name not in _CLASS_BOOKKEEPING:
                yield from (name, member)
    else:
        yield from _function_parts(code)


def _is_from_library(code: FunctionType | type) -> bool:
    # A decorator gives its wrapper the module of what it wraps, but not its globals.
    name = code.__module__ if isinstance(code, type) else code.__globals__.get("__name__", "")
    module = sys.modules.get(name)
    return name != "__main__" and module is not None and not is_own_module(module)


def _function_parts(function: FunctionType) -> Iterator[object]:
    yield from (repr(_outline(function.__code__)), function.__defaults__, function.__kwdefaults__)
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # not assigned yet
            yield cell.cell_contents
    for step in _instructions(function.__code__):
        if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            yield function.__globals__.get(step.argval)
        elif step.opname == "IMPORT_NAME":
            yield _module_if_own(step.argval)


def _outline(value: object) -> object:
    """Compiled code without its place in a file, and the same in every process."""
    if isinstance(value, CodeType):
        return value.co_code, value.co_names, [_outline(item) for item in value.co_consts]
    return sorted(map(repr, value)) if isinstance(value, frozenset) else value


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)


def _module_if_own(name: str) -> ModuleType | None:
    """For an import statement within a function, which may not have run yet."""
    with suppress(Exception):  # the fit will report it
        spec = importlib.util.find_spec(name.partition(".")[0])
        if spec and spec.has_location and is_own(str(spec.origin)):
            return importlib.import_module(name)
    return None
