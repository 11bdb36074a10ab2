"""The inside of a worker process, and what is sent to it."""

import math
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
from pathlib import Path
from typing import Any, NamedTuple, Self

import cloudpickle
from joblib.externals.loky import process_executor

from softeval.errors import one_line

# One thread each, also in a library that a task is the first to import.
_ENVIRONMENT = {
    **dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1"),
    "SOFTEVAL_PROGRESS": "0",
}

# The pipe on which this worker tells its owner how long the running task may take.
_limits: Any = None
# Kept, since Python warns of a running process that is forgotten.
_guard: subprocess.Popen[bytes] | None = None


class NotSentError(Exception):
    """A task or its result cannot be pickled, or its code cannot be found at the other end."""


class OutdatedError(Exception):
    """A task raises this if what the worker has done before makes it unfit."""


class Surroundings(NamedTuple):
    """What a new process would inherit. A worker may be older than a change to them."""

    folder: str
    path: list[str]
    environment: dict[str, str]

    @classmethod
    def here(cls) -> Self:
        return cls(os.getcwd(), [*sys.path], {**os.environ, **_ENVIRONMENT})

    def adopt(self) -> None:
        os.chdir(self.folder)
        sys.path[:] = self.path
        os.environ.clear()
        os.environ.update(self.environment)


def start(owner: int, limits: Any) -> None:
    """Prepare a new worker of the process ``owner``."""
    global _limits, _guard
    # Ctrl-C must reach only the owner, which then stops its workers.
    if sys.platform == "win32":
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    else:
        os.setsid()
    # What a task prints must not mix with the owner's output, and it may not read the keyboard.
    with open(os.devnull) as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    # loky has made its own method the default, with which a task could start no process.
    multiprocessing.set_start_method(None, force=True)
    # loky replaces a worker that has grown by 300 MB, as one import can make it. It has no option
    # against that.
    process_executor._MAX_MEMORY_LEAK_SIZE = math.inf
    script = Path(__file__).with_name("guard.py")
    _limits = limits
    _guard = subprocess.Popen([sys.executable, "-P", script, str(owner), str(os.getpid())])


def serve(surroundings: Surroundings, task: bytes) -> bytes:
    surroundings.adopt()
    return packed(unpacked(task)())


def limit_time(seconds: float | None) -> None:
    """Have the running task stopped this long from now, or never."""
    _limits.send(seconds)


def packed(value: object) -> bytes:
    """With the code that only a script or a notebook defines."""
    try:
        return bytes(cloudpickle.dumps(value))
    except Exception as error:
        raise not_sent(error) from error


def unpacked(data: bytes) -> Any:
    try:
        return pickle.loads(data)
    except (Exception, SystemExit) as error:
        raise not_sent(error) from error


def not_sent(error: BaseException) -> NotSentError:
    return NotSentError(one_line(f"{type(error).__name__}: {error}"))
