"""Kernels: plain Python functions that numba compiles once an input is large enough to need it.

numba's cache watches one file, so a `kernel` and its helpers share a module, unless ``uses`` names
the others. numba itself is imported only when the first kernel is compiled.
"""

import threading
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar, cast

import numpy as np

from softeval.progress import announce

Function = TypeVar("Function", bound=Callable[..., Any])

# A kernel that has spent this long uncompiled, over all its calls, is worth compiling.
_PATIENCE_SECONDS = 1.0
_SLOW_COMPILATION_SECONDS = 1.0

_setting_up = threading.Lock()
# Helpers that numba has yet to be told of, each with its options.
_new_helpers: list[tuple[Callable[..., Any], dict[str, Any]]] = []


def kernel(function: Function) -> Function:
    """A serial function that is compiled at its first call, and releases the GIL.

    ``parallel=True`` is avoided: it can kill a forked worker or abort under Python threads.
    """
    return cast(Function, _Kernel(function))


def kernel_unless(is_small: Callable[..., bool]) -> Callable[[Function], Function]:
    """A `kernel` that runs uncompiled, to the same digits, on arguments that are small."""

    def decorate(function: Function) -> Function:
        return cast(Function, _Kernel(function, is_small))

    return decorate


def inner_kernel(function: Function, uses: tuple[ModuleType, ...]) -> Function:
    """A `kernel` that allocates nothing, and may use code and constants from these modules."""
    fingerprint = zlib.crc32(b"".join(Path(str(module.__file__)).read_bytes() for module in uses))
    # The cache is filed under this name, so a change in those modules is never served stale.
    function.__qualname__ += f"_{fingerprint:08x}"
    return cast(Function, _Kernel(function, _nrt=False, error_model="numpy"))


def helper(function: Function, **options: Any) -> Function:
    """Let kernels call a function, which stays a plain one for Python."""
    _new_helpers.append((function, {"no_cpython_wrapper": True, **options}))
    return function


def inlined(function: Function) -> Function:
    """A `helper` of an `inner_kernel`."""
    return helper(function, forceinline=True, _nrt=False)


class _Kernel:
    def __init__(
        self,
        function: Callable[..., Any],
        is_small: Callable[..., bool] = lambda *arguments: False,
        **options: Any,
    ) -> None:
        self._function, self._is_small, self._options = function, is_small, options
        self._compiled: Any = None
        self._uncompiled_seconds = 0.0

    def __call__(self, *arguments: Any) -> Any:
        if getattr(self._compiled, "signatures", None):
            return self._run(arguments)
        if self._uncompiled_seconds < _PATIENCE_SECONDS and self._is_small(*arguments):
            start = time.perf_counter()
            result = self._function(*arguments)
            self._uncompiled_seconds += time.perf_counter() - start
            return result
        self._set_up()
        if self._compiled is self._function:
            announce("NUMBA_DISABLE_JIT is set, so this runs in plain Python and may take long")
            with np.errstate(all="ignore"):  # as in compiled code
                return self._function(*arguments)
        return _announcing_if_slow(partial(self._run, arguments))

    def _run(self, arguments: tuple[Any, ...]) -> Any:
        compiled = self._compiled
        try:
            return compiled(*arguments)
        except Exception as error:  # a damaged cache can raise anything as it is unpickled
            import numba

            if tuple(map(numba.typeof, arguments)) not in compiled.signatures:
                self._give_up_cache(compiled)
            elif not isinstance(error, OSError):  # which says that the cache could not be written
                raise
        return self._compiled(*arguments)

    def _give_up_cache(self, failed: Any) -> None:
        """Compile anew in this process, and empty the cache so that the next one refills it."""
        with _setting_up:
            if self._compiled is failed:
                with suppress(OSError, RuntimeError):
                    self._dispatcher(cache=True).recompile()
                self._compiled = self._dispatcher(cache=False)

    def _set_up(self) -> None:
        from numba.extending import register_jitable

        with _setting_up:
            while _new_helpers:
                function, options = _new_helpers.pop()
                register_jitable(no_cfunc_wrapper=True, **options)(function)
            if self._compiled is None:
                try:
                    self._compiled = self._dispatcher(cache=True)
                except RuntimeError:  # there is no folder for a cache
                    self._compiled = self._dispatcher(cache=False)

    def _dispatcher(self, cache: bool) -> Any:
        import numba

        options = {"nogil": True, "no_cfunc_wrapper": True, **self._options}
        return numba.njit(cache=cache, **options)(self._function)


def _announcing_if_slow(compile_and_run: Callable[[], Any]) -> Any:
    """numba reports each step of a compilation, and none where it loads from its cache."""
    from numba.core import event

    deadline = time.monotonic() + _SLOW_COMPILATION_SECONDS

    class Listener(event.Listener):  # type: ignore[misc]
        def on_start(self, step: Any) -> None:
            if time.monotonic() > deadline:
                announce("compiling, which takes some seconds; later runs reuse the result")

        on_end = on_start

    with event.install_listener("numba:run_pass", Listener()):
        return compile_and_run()
