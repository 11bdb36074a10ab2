"""Handing tasks to worker processes, on this machine or on a Dask cluster."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, TypeAlias

from softeval.compute.serving import NotSentError
from softeval.compute.workers import (
    IsCancelled,
    LostTaskError,
    run_apart,
    side_by_side,
    worker_count,
)
from softeval.errors import SoftevalError, one_line, shown
from softeval.extras import require
from softeval.study.execution.parcels import Parcel
from softeval.study.execution.tasks import Outcome, Task
from softeval.study.execution.watching import LOG
from softeval.study.spec.code.importing import importing_from

if TYPE_CHECKING:  # a Dask worker imports this module, and needs no data sets
    from softeval.study.spec.plan import Plan

# A task travels with a number, since outcomes come back in any order.
Tasks: TypeAlias = Iterator[tuple[int, Task]]
Outcomes: TypeAlias = Generator[tuple[int, Outcome]]
# It is given tasks of one class, and takes each only when a worker is nearly free.
Backend: TypeAlias = Callable[[Tasks], Outcomes]

_CONNECT_SECONDS = 10


@contextmanager
def connected(jobs: int, scheduler: str | None, plan: Plan) -> Iterator[Backend]:
    if scheduler is None:
        yield partial(_on_this_machine, worker_count(jobs), plan)
        return
    distributed = require("distributed", "dask", "A scheduler")
    try:
        client = distributed.Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise SoftevalError(
            f"cannot reach the Dask scheduler {shown(scheduler)}: {one_line(str(error))}"
        ) from error
    with client:
        yield partial(_on_dask, distributed, client, plan)


def _on_this_machine(n_workers: int, plan: Plan, tasks: Tasks) -> Outcomes:
    def apart(numbered: tuple[int, Task], is_cancelled: IsCancelled) -> Outcome:
        parcel = Parcel.of(numbered[1], plan.folder, plan.imports)
        return _on_a_worker(parcel, is_cancelled)

    if (first := next(tasks, None)) is None:
        return
    tasks = chain([first], tasks)
    if n_workers == 1 and not first[1].needs_own_process:
        yield from ((number, _here(task, plan)) for number, task in tasks)
        return
    with closing(side_by_side(apart, tasks, n_workers)) as finished:
        for (number, task), future in finished:
            try:
                outcome = future.result()
            except NotSentError as error:
                outcome = _without_a_worker(task, plan, error)
            yield number, outcome


def _on_a_worker(parcel: Parcel, is_cancelled: IsCancelled) -> Outcome:
    """A crash, or the end of its time, is the task's outcome."""
    try:
        return run_apart(parcel, is_cancelled, purpose="study")
    except LostTaskError as error:
        return Outcome(error=str(error), seconds=error.seconds)


def _here(task: Task, plan: Plan) -> Outcome:
    with importing_from(plan.folder):
        return task()


def _without_a_worker(task: Task, plan: Plan, reason: NotSentError) -> Outcome:
    """Code that exists only in this process, such as a closure over an open file, runs here."""
    if task.time_limit is not None:
        return Outcome(error=f"time_limit needs a worker process, which cannot load this: {reason}")
    with LOG.recording(task.sources, plan.folder):
        outcome = _here(task, plan)
    if task.needs_own_process:
        outcome.warnings.append(f"ran in the study's process, as no worker can load it: {reason}")
    return outcome


def _on_dask(distributed: Any, client: Any, plan: Plan, tasks: Tasks) -> Outcomes:
    """Each task carries its data: what is scattered beforehand dies with the worker holding it."""
    running: dict[Any, int] = {}
    finished = distributed.as_completed(loop=client.loop)
    while True:
        with _blaming_the_cluster():
            room = 4 * max(len(client.nthreads()), 1) - len(running)
        batch = list(islice(tasks, max(room, 0)))
        if not batch and not running:
            return
        for number, task in batch:
            try:
                parcel = Parcel.of(task, plan.folder, plan.imports)
            except NotSentError as error:
                yield number, Outcome(error=f"cannot be sent to the Dask cluster: {error}")
                continue
            with _blaming_the_cluster():
                future = client.submit(_within_dask_worker, parcel, pure=False)
            running[future] = number
            finished.add(future)
        if running:
            with _blaming_the_cluster():
                future = next(finished)
                try:
                    outcome = future.result()
                except distributed.KilledWorker:
                    outcome = Outcome(error="the Dask worker died each time that it ran this")
            yield running.pop(future), outcome


@contextmanager
def _blaming_the_cluster() -> Iterator[None]:
    """A task catches its own errors, so any that arrives is the cluster's."""
    try:
        yield
    except Exception as error:
        raise SoftevalError(
            f"the Dask cluster failed ({type(error).__name__}: {one_line(str(error))}); its "
            "scheduler and its workers all need this version of softeval. What has finished is "
            "saved, so run the study again"
        ) from error


def _within_dask_worker(parcel: Parcel) -> Outcome:
    """Dask cannot stop a task, so here too it gets a process of its own."""
    worker = require("distributed", "dask", "A scheduler").get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    try:
        return _on_a_worker(parcel, lambda: task.state == "cancelled")
    except NotSentError as error:
        return Outcome(error=f"the Dask worker cannot load this: {error}")
