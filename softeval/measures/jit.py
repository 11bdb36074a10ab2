"""Compiling kernels. Import this, and any module that uses it, only inside functions.

numba's cache watches one file, so a kernel and the kernels that it calls share a module.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile a serial function that releases the GIL.

    ``parallel=True`` is avoided: it can kill a forked worker or abort under Python threads.
    """
    try:
        return cast(Function, numba.njit(cache=True, nogil=True)(function))
    except RuntimeError:  # nowhere to write a cache
        return cast(Function, numba.njit(nogil=True)(function))
