"""Running the fits of `select` and `stability`, here or in other processes."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from numbers import Integral
from typing import TypeVar

from softeval.errors import InputError, shown
from softeval.progress import tracking

T = TypeVar("T")


def run_all(
    tasks: Sequence[Callable[[], T]], n_jobs: int, noun: str, lost: Callable[[str], T]
) -> list[T]:
    """The results in order, from this process or from ``n_jobs`` others.

    A task that kills its worker has the result that ``lost`` makes of the message.
    """
    if not isinstance(n_jobs, Integral) or isinstance(n_jobs, bool) or n_jobs == 0:
        raise InputError(f"n_jobs={shown(n_jobs)} must be a number of processes, or -1 for all")
    results = _here(tasks) if n_jobs == 1 else _on_workers(tasks, int(n_jobs), lost)
    by_number = {}
    with tracking(noun, len(tasks)) as advance, closing(results):
        for number, result in results:
            by_number[number] = result
            advance()
    return [by_number[number] for number in range(len(tasks))]


def _here(tasks: Sequence[Callable[[], T]]) -> Generator[tuple[int, T]]:
    return ((number, task()) for number, task in enumerate(tasks))


def _on_workers(
    tasks: Sequence[Callable[[], T]], n_jobs: int, lost: Callable[[str], T]
) -> Generator[tuple[int, T]]:
    from softeval.compute import serving, workers

    def run(number: int, is_cancelled: workers.IsCancelled) -> T:
        try:
            return workers.run_apart(tasks[number], is_cancelled, purpose="selection")
        except workers.LostTaskError as error:
            return lost(str(error))
        except serving.NotSentError as error:
            raise InputError(
                f"the fits cannot be sent to other processes ({error}); use n_jobs=1"
            ) from None

    numbers = range(len(tasks))
    with closing(workers.side_by_side(run, numbers, workers.worker_count(n_jobs))) as finished:
        for number, future in finished:
            yield number, future.result()
