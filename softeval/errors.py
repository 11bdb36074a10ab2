"""The exceptions and the warning that softeval raises."""

import math
import os
import sys
import warnings
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import islice
from numbers import Integral, Real
from types import FrameType
from typing import Any

import numpy as np

# A warning at the end of one of our `with` blocks is called through contextlib.
_NOT_CALLERS = (os.path.dirname(__file__) + os.sep, contextmanager.__code__.co_filename)

_held: ContextVar[list[str] | None] = ContextVar("held warnings", default=None)


class SoftevalError(Exception):
    """Base class of every error that softeval raises on purpose."""


class InputError(SoftevalError, ValueError):
    """A partition, a file or an option is not valid."""

    def __init__(self, message: str, row: int | None = None) -> None:
        super().__init__(message)
        # Lets a file reader turn the row into a line number.
        self.row = row


class TooLargeError(SoftevalError, ValueError):
    """The job exceeds a stated limit; the message gives its size and the alternative."""


class SolverError(SoftevalError):
    """A solver stopped without an optimal solution."""


class SoftevalWarning(UserWarning):
    """A result is valid but needs a second look."""


@contextmanager
def held_warnings() -> Iterator[list[str]]:
    """Keep this thread's messages to `warn` in a list. The warning filters are not thread-safe."""
    messages: list[str] = []
    token = _held.set(messages)
    try:
        yield messages
    finally:
        _held.reset(token)


def warn(message: str) -> None:
    """Warn, pointing at the first caller outside softeval."""
    if (messages := _held.get()) is not None:
        messages.append(message)
        return
    level = 1
    frame: FrameType | None = sys._getframe()
    while frame is not None and frame.f_code.co_filename.startswith(_NOT_CALLERS):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, SoftevalWarning, stacklevel=level)


def shown(value: object) -> str:
    """Quote a user's value for a message: short, on one line, without control characters."""
    plain = value.item() if isinstance(value, np.generic) else value
    text = " ".join(repr(plain).splitlines())
    return text if len(text) <= 60 else text[:57] + "..."


def one_line(text: str, most: int = 1000) -> str:
    """Another program's message, fit for a cell of a table."""
    line = " ".join(text.split())
    return line if len(line) <= most else line[: most - 3] + "..."


def some(values: Iterable[object], most: int = 5) -> str:
    """Quote the first few values for a message."""
    head = [shown(value) for value in islice(values, most + 1)]
    return ", ".join(head[:most] + ["..."] * (len(head) > most))


def check_choice(option: str, value: object, choices: Collection[str], also: str = "") -> None:
    """Require an option to be one of a few words."""
    if not isinstance(value, str) or value not in choices:
        offer = ", ".join(choices) + also
        raise InputError(f"{option}={shown(value)} is unknown; use one of: {offer}")


def check_flag(option: str, value: object) -> None:
    """Require True or False, since a word such as "no" would count as true."""
    if value not in (True, False):
        raise InputError(f"{option}={shown(value)} must be true or false")


def check_number(option: str, value: object, low: float, high: float = math.inf) -> float:
    """Require a finite number in [low, high]."""
    if isinstance(value, Real) and not isinstance(value, bool):
        number = float(value)
        if low <= number <= high and math.isfinite(number):
            return number
    wanted = f"from {low:g} to {high:g}" if high < math.inf else f"of at least {low:g}"
    raise InputError(f"{option}={shown(value)} must be a number {wanted}")


def check_count(option: str, value: object, least: int = 1) -> int:
    """Require a whole number."""
    if isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= least:
        return int(value)
    raise InputError(f"{option}={shown(value)} must be a whole number of at least {least}")


def check_share(option: str, value: object) -> float:
    """Require a number between 0 and 1, and neither of those."""
    if isinstance(value, Real) and 0 < float(value) < 1:
        return float(value)
    raise InputError(f"{option}={shown(value)} must be a number strictly between 0 and 1")


def check_rng(rng: Any) -> np.random.Generator:
    """Turn a seed, a generator or None into a generator."""
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError):
        raise InputError(
            f"the seed rng={shown(rng)} must be a whole number of at least 0, or a NumPy Generator"
        ) from None
