"""Worker processes, for code that may hang or crash. Each is a loky executor of one process.

An executor of several loses all its running tasks to one crash, and cannot stop just one of them.
Unlike multiprocessing and Pebble, loky does not run the user's script again in the worker.
"""

import multiprocessing
import os
import re
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice
from typing import Any, TypeAlias, TypeVar

# joblib's copy: importing the package loky as well would take over how joblib starts its workers.
from joblib.externals import loky

from softeval.compute import serving
from softeval.compute.serving import OutdatedError, Surroundings, packed, unpacked

Item = TypeVar("Item")
T = TypeVar("T")

IsCancelled: TypeAlias = Callable[[], bool]

# Starting takes seconds, so a worker waits this long for more work.
_IDLE_SECONDS = 60
_POLL_SECONDS = 0.05

# By their purpose and the process that started them, since a fork inherits this table.
_idle: dict[tuple[str, int], list["_Worker"]] = defaultdict(list)


class LostTaskError(Exception):
    """The worker died or was stopped, ``seconds`` after the task began or last set its limit."""

    def __init__(self, reason: str, seconds: float) -> None:
        super().__init__(reason)
        self.seconds = seconds


def worker_count(n_jobs: int) -> int:
    """As in scikit-learn, -1 is one for each core and -2 is one fewer."""
    return n_jobs if n_jobs > 0 else max(int(loky.cpu_count()) + 1 + n_jobs, 1)


def run_apart(task: Callable[[], T], is_cancelled: IsCancelled, *, purpose: str) -> T:
    """Call a task in a worker process, and give its result or raise its error.

    A worker keeps what it has imported, so it is used again only for the same ``purpose``.
    The task may call `serving.limit_time`, and raise `OutdatedError` to get another worker.
    """
    message, idle = (Surroundings.here(), packed(task)), _idle[purpose, os.getpid()]
    while True:
        try:
            worker, is_new = idle.pop(), False
        except IndexError:
            worker, is_new = _Worker(), True
        try:
            result: T = unpacked(worker.run(message, is_cancelled))
            return result
        except OutdatedError:
            worker.stop()
            if is_new:
                raise
        except LostTaskError:
            # A worker that died while idle is not this task's fault.
            if is_new or worker.has_begun or is_cancelled():
                raise
        finally:
            if not worker.is_stopped:
                idle.append(worker)


def side_by_side(
    run: Callable[[Item, IsCancelled], T], items: Iterable[Item], n_workers: int
) -> Generator[tuple[Item, Future[T]]]:
    """Give each item as ``run`` finishes it. ``run`` waits for a worker, on a thread of its own.

    An item is taken only when a worker is free. Closing the generator cancels what is running.
    """
    waiting, closed = iter(items), threading.Event()
    running: dict[Future[T], Item] = {}
    with ThreadPoolExecutor(n_workers) as threads:
        try:
            while True:
                for item in islice(waiting, n_workers - len(running)):
                    running[threads.submit(run, item, closed.is_set)] = item
                if not running:
                    return
                # Without a timeout, Windows would hold back Ctrl-C until a task ends.
                for future in wait(running, _POLL_SECONDS, FIRST_COMPLETED).done:
                    yield running.pop(future), future
        finally:
            closed.set()


class _Worker:
    def __init__(self) -> None:
        # A daemon, such as a Dask worker, may have no children lest they be orphaned. Ours are
        # guarded against that.
        if multiprocessing.current_process().daemon:
            multiprocessing.current_process().daemon = False
        self._limits, self._their_end = multiprocessing.Pipe(duplex=False)
        self._executor = loky.ProcessPoolExecutor(
            max_workers=1,
            timeout=_IDLE_SECONDS,
            initializer=serving.start,
            initargs=(os.getpid(), self._their_end),
            # So that a random.py in the working folder does not hide Python's own.
            env={"PYTHONSAFEPATH": "1"},
        )
        self.has_begun = self.is_stopped = False

    def run(self, message: tuple[Surroundings, bytes], is_cancelled: IsCancelled) -> Any:
        # First a call that fits in the pipe: a large one to a dead worker would block for ever.
        self.has_begun = False
        self._call(is_cancelled, os.getpid)
        self.has_begun = True
        return self._call(is_cancelled, serving.serve, *message)

    def _call(self, is_cancelled: IsCancelled, *call: Any) -> Any:
        began, limit = time.monotonic(), None
        try:
            future = self._executor.submit(*call)
            while True:
                is_done = bool(wait([future], _POLL_SECONDS).done)
                while self._limits.poll():
                    began, limit = time.monotonic(), self._limits.recv()
                if is_done:
                    break
                if limit is not None and time.monotonic() - began > limit:
                    reason = f"stopped at the time limit (time_limit = {limit:g} s)"
                    raise LostTaskError(reason, time.monotonic() - began)
                if is_cancelled():
                    raise LostTaskError("cancelled", time.monotonic() - began)
            if isinstance(error := future.exception(), loky.BrokenProcessPool):
                raise error
        except (loky.BrokenProcessPool, OSError) as failure:
            self.stop()
            raise LostTaskError(_cause_of_death(failure), time.monotonic() - began) from None
        except BaseException:
            self.stop()
            raise
        return future.result()

    def stop(self) -> None:
        self.is_stopped = True
        self._executor.shutdown(kill_workers=True)
        self._limits.close()
        self._their_end.close()


def _cause_of_death(error: Exception) -> str:
    if isinstance(error, OSError):
        return f"cannot start a worker process: {error}"
    # loky gives the code only within its message, as "{SIGKILL(-9)}", and not on Windows.
    how = ""
    if found := re.search(r"\((-?\d+)\)}", str(error)):
        code = int(found[1])
        how = f" (signal {-code})" if code < 0 else f" (exit status {code})"
    return f"the worker process died{how}, as when memory runs out or compiled code crashes"
