"""Running fits in other processes, of which any may die."""

from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor
from numbers import Integral
from typing import TypeVar

from softeval.analysis.selection.fitting import one_line
from softeval.errors import InputError, shown
from softeval.progress import tracking

T = TypeVar("T")


def run_all(
    tasks: Sequence[Callable[[], T]], n_jobs: int, noun: str, lost: Callable[[str], T]
) -> list[T]:
    """The results in order, from this process or from ``n_jobs`` others.

    A task that kills its worker has the result that ``lost`` makes of the message.
    """
    import joblib

    if not isinstance(n_jobs, Integral) or isinstance(n_jobs, bool) or n_jobs == 0:
        raise InputError(f"n_jobs={shown(n_jobs)} must be a number of processes, or -1 for all")
    results: dict[int, T] = {}
    # A death takes the whole pool with it, so each task that was running is tried again alone.
    suspects: list[int] = []
    with tracking(noun, len(tasks)) as advance:
        while waiting := [number for number in range(len(tasks)) if number not in results]:
            batch = [suspects.pop(0)] if suspects else waiting
            parallel = joblib.Parallel(
                n_jobs, return_as="generator_unordered", batch_size=1, max_nbytes=None
            )
            try:
                for number, result in parallel(joblib.delayed(_do)(n, tasks[n]) for n in batch):
                    results[number] = result
                    advance()
            except BrokenExecutor as error:
                unfinished = [number for number in batch if number not in results]
                if len(batch) == 1:
                    results[batch[0]] = lost(one_line(f"the worker process died: {error}"))
                    advance()
                else:
                    suspects = unfinished[: joblib.effective_n_jobs(n_jobs)]
    return [results[number] for number in range(len(tasks))]


def _do(number: int, task: Callable[[], T]) -> tuple[int, T]:
    return number, task()
