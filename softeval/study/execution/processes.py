"""Worker processes that may hang or crash without harm, and that end when their parent does.

The usual process pools cannot stop one task, lose all running tasks to one crash, and are not
allowed within a Dask worker.
"""

import atexit
import os
import pickle
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from softeval.study.execution.serving import Parcel, Reply, Surroundings
from softeval.study.execution.tasks import Outcome

# Starting takes seconds, so a worker waits this long for the next study.
_IDLE_SECONDS = 60
# For the imports of a task that has a time limit. They do not count towards it.
_LOADING_SECONDS = 300
_POLL_SECONDS = 0.1

# The pipes are set aside first, so that nothing that an import prints or reads touches them.
_WORKER = """
import os, sys
pipes = open(os.dup(0), "rb"), open(os.dup(1), "wb")
os.dup2(os.open(os.devnull, os.O_RDONLY), 0), os.dup2(2, 1)
sys.path[:] = sys.argv[1:]
from softeval.study.execution.serving import serve
serve(*pipes)
"""
# Kills the worker and its children when a byte arrives, or the pipe closes as the parent dies.
# A thread within the worker could not, while a hung fit holds the interpreter's lock.
_GUARD = """
import os, sys
os.read(0, 1)
try:
    (os.killpg if os.name == "posix" else os.kill)(int(sys.argv[1]), 9)
except OSError:
    pass
"""

_idle: dict["_Worker", threading.Timer] = {}
_idle_lock = threading.Lock()


class NotLoadedError(Exception):
    """A task cannot be sent to a worker, or its code cannot be found there."""


class _NoReplyError(Exception):
    """The worker died, or was given up."""


def run_apart(parcel: Parcel, is_cancelled: Callable[[], bool], shares_cores: bool) -> Outcome:
    """Do a task in a worker process. A crash, or the end of its time, is its outcome."""
    message, began = (Surroundings.here(shares_cores), parcel), time.monotonic()
    try:
        worker = _idle_worker()
        while worker is None or not worker.takes(message, is_cancelled):
            worker = _Worker()
        began = time.monotonic()
        outcome: Outcome = worker.reply(parcel.time_limit, is_cancelled)
    except (_NoReplyError, OSError) as error:
        return Outcome(error=str(error), seconds=time.monotonic() - began)
    worker.rest()
    return outcome


def _idle_worker() -> "_Worker | None":
    with _idle_lock:
        while _idle:
            worker, timer = _idle.popitem()
            timer.cancel()
            if worker.owner == os.getpid():  # and not inherited by a fork
                return worker
    return None


@atexit.register
def stop_idle_workers() -> None:
    while worker := _idle_worker():
        worker.stop()


def _beyond_ctrl_c() -> dict[str, Any]:
    """Options of `Popen`, so that Ctrl-C reaches only the study, which then stops its workers."""
    if sys.platform == "win32":
        return {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
    return {"start_new_session": True}


class _Worker:
    def __init__(self) -> None:
        self.owner, self._has_rested = os.getpid(), False
        apart = {"stdin": subprocess.PIPE, **_beyond_ctrl_c()}
        command = [sys.executable, "-P", "-c", _WORKER, *map(str, sys.path)]
        self._process = subprocess.Popen(command, stdout=subprocess.PIPE, **apart)
        command = [sys.executable, "-I", "-S", "-c", _GUARD, str(self._process.pid)]
        self._guard = subprocess.Popen(command, **apart)
        self._replies: queue.SimpleQueue[Any] = queue.SimpleQueue()
        threading.Thread(target=self._listen, args=[self._process.stdout], daemon=True).start()

    def takes(self, message: tuple[Surroundings, Parcel], is_cancelled: Callable[[], bool]) -> bool:
        """Hand over a task, and wait until it begins. False if outdated, or dead from its rest."""
        assert self._process.stdin is not None
        with suppress(OSError):
            pickle.dump(message, self._process.stdin)
            self._process.stdin.flush()
        try:
            reply = self.reply(message[1].time_limit and _LOADING_SECONDS, is_cancelled)
        except _NoReplyError:
            if is_cancelled() or not self._has_rested:
                raise
            return False
        if isinstance(reply, str):
            self.rest()
            raise NotLoadedError(reply)
        if reply is Reply.OUTDATED:
            self.stop()
        return reply is Reply.BEGUN

    def reply(self, seconds: float | None, is_cancelled: Callable[[], bool]) -> Any:
        began = time.monotonic()
        try:
            while True:
                with suppress(queue.Empty):
                    return self._replies.get(timeout=_POLL_SECONDS)
                if (status := self._process.poll()) is not None:
                    how = f"signal {-status}" if status < 0 else f"exit status {status}"
                    raise _NoReplyError(
                        f"the worker process died ({how}), as when memory runs out or compiled "
                        "code crashes"
                    )
                if seconds is not None and time.monotonic() - began > seconds:
                    raise _NoReplyError(f"stopped at the time limit (time_limit = {seconds:g} s)")
                if is_cancelled():
                    raise _NoReplyError("the study was stopped")
        except BaseException:
            self.stop()
            raise

    def rest(self) -> None:
        timer = threading.Timer(_IDLE_SECONDS, self._retire)
        timer.daemon = self._has_rested = True
        with _idle_lock:
            _idle[self] = timer
            timer.start()

    def stop(self) -> None:
        self._guard.communicate(b"x")
        self._process.kill()  # in case the guard itself was killed
        self._process.wait()
        assert self._process.stdin is not None
        with suppress(OSError):
            self._process.stdin.close()

    def _retire(self) -> None:
        with _idle_lock:
            is_idle = _idle.pop(self, None) is not None
        if is_idle:
            self.stop()

    def _listen(self, pipe: Any) -> None:
        with pipe, suppress(EOFError):
            try:
                while True:
                    self._replies.put(pickle.load(pipe))
            except (pickle.UnpicklingError, ImportError, AttributeError):
                self._process.kill()  # nobody must wait for a reply that cannot be read
