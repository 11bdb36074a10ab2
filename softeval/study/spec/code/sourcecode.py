"""Which code is the user's own, and digests by which to notice that it has changed."""

import ast
import hashlib
import inspect
import os
import sys
import sysconfig
import warnings
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import softeval

_LIBRARIES = (Path(softeval.__file__).parent, Path(sysconfig.get_path("stdlib")))


class _Sources(NamedTuple):
    """A module of the user's and those of theirs that it imports, as they were at one import."""

    spec: object
    root: Path
    files: list[Path]
    digest: str

    def have_changed(self) -> bool:
        return self.digest != _digest(self.files)

    def packages(self) -> set[str]:
        return {file.relative_to(self.root).parts[0].partition(".")[0] for file in self.files}


_imported: dict[str, _Sources] = {}


def is_importable(code: Any) -> bool:
    """Whether another process can find a class or a function by its name."""
    module = getattr(code, "__module__", "__main__")
    found = getattr(sys.modules.get(module), getattr(code, "__qualname__", ""), None)
    return module != "__main__" and found is code


def definitions(code: Any) -> Iterable[Any]:
    return code.__mro__ if isinstance(code, type) else [inspect.unwrap(code)]


def stamp(code: Any) -> list[str]:
    """Digests of the user's own files behind a function, or a class and its bases."""
    modules = filter(None, map(own_module, definitions(code)))
    return [sources_on_import(module).digest for module in modules]


def own_module(code: Any) -> ModuleType | None:
    return next(iter(own_modules([getattr(code, "__module__", "")])), None)


def own_modules(names: Iterable[str]) -> list[ModuleType]:
    return [m for name in names if (m := sys.modules.get(name)) is not None and is_own_module(m)]


def foreseen_files() -> set[Path]:
    """Those that the import statements of the modules named by a study lead to."""
    return {file for sources in _imported.values() for file in sources.files}


def is_own_module(module: ModuleType) -> bool:
    names = getattr(module, "__dict__", {})  # a lazy module would import itself for getattr
    file = names.get("__file__")
    is_script = names.get("__name__") in ("__main__", "__mp_main__")
    return isinstance(file, str) and not is_script and is_own(file)


@cache
def is_own(file: str) -> bool:
    is_installed = {"site-packages", "dist-packages"} & set(Path(file).parts)
    return not is_installed and not any(map(Path(file).is_relative_to, _LIBRARIES))


def sources_on_import(module: ModuleType) -> _Sources:
    seen = _imported.get(module.__name__)
    if seen is None or seen.spec is not module.__spec__:
        seen = _imported[module.__name__] = _sources_now(module)
    return seen


def _sources_now(module: ModuleType) -> _Sources:
    file = Path(str(module.__file__)).absolute()
    root = file.parents[module.__name__.count(".") + (file.stem == "__init__")]
    files = [file]
    for known in files:  # the list grows until no import is new
        files += sorted(set(_imported_files(known, root)).difference(files))
    return _Sources(module.__spec__, root, files, _digest(files))


def files_digest(module: ModuleType) -> str:
    """Of a module of the user's and those of theirs that it imports.

    After an edit this process runs the files as they were, and a worker as they are, so both count.
    """
    return sources_on_import(module).digest + _sources_now(module).digest


def _imported_files(file: Path, root: Path) -> Iterator[Path]:
    """The files under ``root`` that an import statement names, even one that has not run yet."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(_text(file))
    except (SyntaxError, ValueError):  # compiled, or broken and never imported
        return
    for node in ast.walk(tree):
        if not isinstance(node, ast.Import | ast.ImportFrom):
            continue
        level, package = getattr(node, "level", 0), getattr(node, "module", None) or ""
        for alias in node.names:
            path = file.parents[min(level, len(file.parents)) - 1] if level else root
            for part in filter(None, f"{package}.{alias.name}".split(".")):
                path /= part
                for found in (path.with_suffix(".py"), path / "__init__.py"):
                    if os.path.isfile(found) and found.is_relative_to(root) and is_own(str(found)):
                        yield found


def _digest(files: list[Path]) -> str:
    return hashlib.sha256(b"\0".join(map(_text, files))).hexdigest()


def _text(file: Path) -> bytes:
    try:
        # Line ends differ between two checkouts of the same code.
        return file.read_bytes().replace(b"\r\n", b"\n")
    except OSError:
        return b""
