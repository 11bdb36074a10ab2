"""A script that kills a worker and the programs it has started, once it or its owner has died.

A thread within the worker could not, while hung code holds the interpreter's lock.
"""

import os
import signal
import sys
import time
from contextlib import suppress

import psutil

_POLL_SECONDS = 0.2


def guard(owner_id: int, worker_id: int) -> None:
    with suppress(psutil.NoSuchProcess):
        worker = psutil.Process(worker_id)
        with suppress(psutil.NoSuchProcess):
            owner = psutil.Process(owner_id)
            while _is_alive(owner) and _is_alive(worker):
                time.sleep(_POLL_SECONDS)
        # On Windows, a launcher may stand between the worker and this process.
        ourselves = os.getpid(), os.getppid()
        children = [c for c in worker.children(recursive=True) if c.pid not in ourselves]
        for process in (worker, *children):
            with suppress(psutil.NoSuchProcess):
                process.kill()
    if sys.platform != "win32":
        # The children of a dead worker are known only by its process group, which is ours too.
        os.killpg(worker_id, signal.SIGKILL)


def _is_alive(process: psutil.Process) -> bool:
    return process.is_running() and process.status() != psutil.STATUS_ZOMBIE


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    guard(*map(int, sys.argv[1:]))
