"""Running the pieces of a long computation on several threads."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import Generic, NamedTuple, TypeVar

from softeval.progress import Forecast, tracking

T = TypeVar("T")


class Job(NamedTuple, Generic[T]):
    """A piece that takes well under a second, so that Ctrl-C is noticed soon."""

    run: Callable[[], T]
    work: float = 1.0


def thread_count() -> int:
    """The usable cores, unless the environment sets a number (as it does in a worker process)."""
    for variable in ("SOFTEVAL_NUM_THREADS", "NUMBA_NUM_THREADS", "OMP_NUM_THREADS"):
        setting = os.environ.get(variable, "")
        if setting.isdecimal() and int(setting) > 0:
            return int(setting)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def run_jobs(
    jobs: Iterable[Job[T]],
    take: Callable[[T], object],
    description: str,
    total_work: float,
    threaded: bool = True,
    advice: str = "",
) -> None:
    """Pass each job's result to ``take``, on the calling thread and in the order of the jobs.

    So long as the jobs do not depend on the thread count, no digit of a result does. Work that
    will take minutes says so in its first seconds, and gives any ``advice``.
    """
    waiting = iter(jobs)
    head = list(islice(waiting, 2))
    threads = thread_count() if threaded and len(head) > 1 else 1
    forecast = Forecast(total_work, advice)
    with tracking(description, total_work) as advance:

        def finish(result: T, work: float) -> None:
            take(result)
            advance(work)
            forecast.add(work)

        if threads == 1:
            for job in chain(head, waiting):
                finish(job.run(), job.work)
        else:
            _on_threads(chain(head, waiting), finish, threads)


def results_of(
    jobs: Iterable[Job[T]],
    description: str,
    total_work: float,
    threaded: bool = True,
    advice: str = "",
) -> list[T]:
    """The results of the jobs, in order."""
    results: list[T] = []
    run_jobs(jobs, results.append, description, total_work, threaded, advice)
    return results


def _on_threads(jobs: Iterator[Job[T]], finish: Callable[[T, float], None], threads: int) -> None:
    # A pool of its own for each call leaves no threads behind for a fork to inherit.
    pool = ThreadPoolExecutor(threads)
    running: deque[tuple[Future[T], float]] = deque()
    try:
        while True:
            # Few jobs run ahead, since their results may be large.
            for job in islice(jobs, threads + 2 - len(running)):
                running.append((pool.submit(job.run), job.work))
            if not running:
                return
            future, work = running.popleft()
            finish(future.result(), work)
    finally:
        pool.shutdown(cancel_futures=True)
