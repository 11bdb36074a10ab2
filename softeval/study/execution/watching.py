"""The user's files that a fit reads, so that the fit is made again after an edit to one.

Files are found in two ways, since each misses some:

- A parameter names them. That misses the paths that are written in the code.
- Python's audit events show the user's code opening or importing them, or passing them to a
  program. That misses what compiled libraries open, as h5py and pyarrow do.

Modules that an import statement names are left out, as the fit's key covers them already.

A process keeps what it has read: a later fit finds the module imported and the table cached, and
opens nothing. So the log belongs to the process, and a worker that has read files for one
algorithm's modules is replaced before it fits another's.
"""

import hashlib
import os
import sys
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache, lru_cache, partial
from pathlib import Path
from types import FrameType
from typing import Any, TypeAlias

from softeval.study.spec.code.sourcecode import foreseen_files, is_own
from softeval.study.spec.recipes import Recipe

# By a path, the digests of what is there. A relative path may start in the working folder or in
# the study's, so it has up to two, and a missing file has none.
Files: TypeAlias = dict[str, list[str]]

_STUDY_PACKAGE = str(Path(__file__).parents[1])
_NOT_FILES = ("/proc/", "/sys/", "/dev/")


def have_changed(files: Files, folder: Path) -> bool:
    return any(_digests(name, folder) != digests for name, digests in files.items())


class _Log:
    """What the tasks of this process have read."""

    def __init__(self) -> None:
        # Those that audit events have shown, and those that parameters have named.
        self._opened: Files = {}
        self._named: Files = {}
        self._sources: tuple[str, ...] = ()
        # Of the running task: its study's folder, and the files that it has written itself or
        # passed to a program.
        self._folder: Path | None = None
        self._written: set[str] = set()
        self._passed: set[str] = set()
        self._began = 0.0

    def suits(self, sources: tuple[str, ...], folder: Path) -> bool:
        """Whether this process may run code from these sources as a new one would."""
        if self._opened and sources and self._sources not in ((), sources):
            return False
        return not (have_changed(self._opened, folder) or have_changed(self._named, folder))

    @contextmanager
    def recording(self, sources: tuple[str, ...], folder: Path) -> Iterator[None]:
        """Hear the audit events of one task, its imports included."""
        _listen()
        outer, self._folder = self._folder, folder
        self._sources, self._began = sources or self._sources, time.time()
        self._written, self._passed = set(), set()
        try:
            yield
        finally:
            self._folder = outer

    @contextmanager
    def watching(self, recipe: Recipe, folder: Path, is_own_code: bool) -> Iterator[Files]:
        """The files of one fit. They are filled in when it ends."""
        named = {name: _digests(name, folder) for name in _names_in(recipe, folder)}
        files: Files = {}
        yield files
        outputs = {str(path) for name in self._written for path in (name, *Path(name).parents)}
        files |= {name: digests for name, digests in named.items() if name not in outputs}
        self._named |= files
        if is_own_code:
            known = {_name(file, folder) for file in foreseen_files()}
            files |= {name: digests for name, digests in self._opened.items() if name not in known}

    def hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        """The audit hook."""
        if (folder := self._folder) is None:
            return
        if event == "open" and not isinstance(arguments[0], int):
            path, flags = os.fsdecode(arguments[0]), arguments[2]
            if flags & (os.O_WRONLY | os.O_TRUNC | os.O_EXCL):
                self._written.add(_name(path, folder))
            elif _is_for_the_user(sys._getframe(1)):
                if not self._is_output(path, folder):
                    self._read(path, folder)
                elif _name(path, folder) in self._passed:
                    self._opened.pop(_name(path, folder), None)  # the program has overwritten it
        elif event in ("subprocess.Popen", "os.system") and _is_for_the_user(sys._getframe(1)):
            for path in filter(os.path.isfile, _paths_in_command(event, arguments)):
                if not self._is_output(path, folder):
                    self._read(path, folder)
                    self._passed.add(_name(path, folder))
        elif (file := _code_file(event, arguments)) and os.path.isfile(file):
            self._read(file, folder)

    def _is_output(self, path: str, folder: Path) -> bool:
        """Whether the running task has written it, by itself or through another program."""
        with suppress(OSError, ValueError):
            if self._began <= os.path.getmtime(path) <= time.time():
                return True
        return _name(path, folder) in self._written

    def _read(self, path: str, folder: Path) -> None:
        is_irrelevant = path.startswith(_NOT_FILES) or "__pycache__" in path or os.path.isdir(path)
        if is_own(path) and not is_irrelevant:
            self._opened[_name(path, folder)] = _digests(_name(path, folder), folder)


LOG = _Log()


@cache
def _listen() -> None:
    """Python cannot remove a hook, so there is only ever one."""
    sys.addaudithook(LOG.hear)


def _paths_in_command(event: str, arguments: tuple[Any, ...]) -> list[str]:
    """What may name a file among a program's arguments, or the words of a shell's command."""
    command, folder = (arguments[0], None) if event == "os.system" else arguments[1:3]
    parts = map(os.fsdecode, command if isinstance(command, list | tuple) else [command])
    words = [word.strip("'\"") for part in parts for word in (part, *part.split())]
    return [os.path.join(os.fsdecode(folder or ""), word) for word in words]


def _code_file(event: str, arguments: tuple[Any, ...]) -> str | None:
    """The file of the module or the compiled library that an audit event loads."""
    if event == "exec":
        return getattr(arguments[0], "co_filename", None)
    # An import names its file only if that is an extension module.
    file = arguments[1] if event == "import" else arguments[0] if event == "ctypes.dlopen" else None
    return os.fsdecode(file) if file else None


def _is_for_the_user(frame: FrameType | None) -> bool:
    """Whether the user's code has asked for a file, and not a library's import or the study."""
    while frame is not None:
        file = frame.f_code.co_filename
        if file.startswith((_STUDY_PACKAGE, "<frozen importlib")):
            return False
        if is_own(file) and not file.startswith("<frozen"):
            return True
        frame = frame.f_back
    return True  # a thread that the fit has started


def _names_in(value: object, folder: Path) -> Iterator[str]:
    """The texts and paths among the parameters that name a file or a folder, or look like it."""
    if isinstance(value, Recipe):
        value = [value.params, value.estimator if isinstance(value.estimator, partial) else None]
    elif isinstance(value, partial):
        value = [value.args, value.keywords]
    # Importing scikit-learn would cost seconds in each worker that has no use for it.
    elif (base := sys.modules.get("sklearn.base")) and isinstance(value, base.BaseEstimator):
        value = value.get_params(deep=False)
    if isinstance(value, Mapping | list | tuple | set | frozenset):
        items: Iterable[object] = value.values() if isinstance(value, Mapping) else value
        for item in items:
            yield from _names_in(item, folder)
    elif isinstance(value, str | os.PathLike):
        path = Path(os.path.expanduser(os.fsdecode(value)))
        exists = any(os.path.exists(start / path) for start in (Path(), folder))
        # A text such as "" or "/" is more likely a separator than a folder.
        if path.name and (exists or path.suffix):
            yield _name(path, folder)


def _name(file: str | Path, folder: Path) -> str:
    """Relative to the study's folder if it lies there, so that the folder can be moved."""
    path = Path(file)
    return str(path.relative_to(folder) if path.is_relative_to(folder) else path)


def _digests(name: str, folder: Path) -> list[str]:
    return sorted({_digest(Path(name)), _digest(folder / name)} - {""})


def _digest(path: Path) -> str:
    """Of a file's content, or of the names, sizes and dates of the files in a folder."""
    with suppress(OSError, ValueError):
        if path.is_dir():
            files = {file.name: file.stat() for file in path.iterdir() if file.is_file()}
            listing = [(name, status.st_size, status.st_mtime) for name, status in files.items()]
            return hashlib.sha256(repr(sorted(listing)).encode()).hexdigest()
        if path.is_file():
            status = path.stat()
            return _content(path.absolute(), status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    return ""


@lru_cache(maxsize=10_000)
def _content(path: Path, *state: int) -> str:
    """The state is the cache's key: a large file is read once, and not once for each fit."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
