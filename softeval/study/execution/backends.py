"""Handing tasks to worker processes, on this machine or on a Dask cluster."""

import threading
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, TypeAlias

import joblib

from softeval.analysis.selection.fitting import one_line
from softeval.errors import SoftevalError, shown
from softeval.extras import require
from softeval.study.execution.processes import NotLoadedError, run_apart, stop_idle_workers
from softeval.study.execution.serving import Parcel
from softeval.study.execution.tasks import Outcome, Task
from softeval.study.execution.watching import LOG
from softeval.study.spec.code.importing import importing_from

# A task travels with a number, since outcomes come back in any order.
Tasks: TypeAlias = Iterator[tuple[int, Task]]
Outcomes: TypeAlias = Generator[tuple[int, Outcome]]
# It takes a task only when a worker is nearly free.
Backend: TypeAlias = Callable[[Tasks], Outcomes]

_CONNECT_SECONDS = 10


@dataclass(frozen=True)
class UserCode:
    """Where the study's own modules lie, and which of them every worker must import."""

    folder: Path
    imports: list[str]

    def packed(self, task: Task) -> Parcel:
        cloudpickle = require("cloudpickle", "study", "A study")
        try:
            return Parcel(
                cloudpickle.dumps(task), self.folder, self.imports, task.time_limit, task.sources
            )
        except Exception as error:
            raise NotLoadedError(one_line(f"{type(error).__name__}: {error}")) from error

    def run_here(self, task: Task) -> Outcome:
        with importing_from(self.folder):
            return task()


@contextmanager
def connected(jobs: int, scheduler: str | None, code: UserCode) -> Iterator[Backend]:
    if scheduler is None:
        try:
            yield partial(_on_this_machine, joblib.cpu_count() if jobs == -1 else jobs, code)
        except BaseException:
            stop_idle_workers()
            raise
        return
    distributed = require("distributed", "dask", "A scheduler")
    try:
        client = distributed.Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise SoftevalError(
            f"cannot reach the Dask scheduler {shown(scheduler)}: {one_line(str(error))}"
        ) from error
    with client:
        yield partial(_on_dask, distributed, client, code)


def _on_this_machine(jobs: int, code: UserCode, tasks: Tasks) -> Outcomes:
    """A thread waits for each worker."""
    stopped = threading.Event()
    running: dict[Future[Outcome], tuple[int, Task]] = {}

    def apart(task: Task) -> Outcome:
        return run_apart(code.packed(task), stopped.is_set, shares_cores=jobs > 1)

    with ThreadPoolExecutor(jobs) as threads:
        try:
            while True:
                for number, task in tasks:
                    if jobs == 1 and not task.needs_own_process:
                        yield number, code.run_here(task)
                        continue
                    running[threads.submit(apart, task)] = number, task
                    if len(running) == jobs:
                        break
                if not running:
                    return
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    number, task = running.pop(future)
                    try:
                        outcome = future.result()
                    except NotLoadedError as error:
                        outcome = _without_a_worker(task, code, error)
                    yield number, outcome
        finally:
            stopped.set()


def _without_a_worker(task: Task, code: UserCode, reason: NotLoadedError) -> Outcome:
    """Code that exists only in this process, such as a closure over an open file, runs here."""
    if task.time_limit is not None:
        return Outcome(error=f"time_limit needs a worker process, which cannot load this: {reason}")
    with LOG.recording(task.sources, code.folder):
        outcome = code.run_here(task)
    if task.needs_own_process:
        outcome.warnings.append(f"ran in the study's process, as no worker can load it: {reason}")
    return outcome


def _on_dask(distributed: Any, client: Any, code: UserCode, tasks: Tasks) -> Outcomes:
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
                parcel = code.packed(task)
            except NotLoadedError as error:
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
        return run_apart(parcel, lambda: task.state == "cancelled", shares_cores=True)
    except NotLoadedError as error:
        return Outcome(error=f"the Dask worker cannot load this: {error}")
