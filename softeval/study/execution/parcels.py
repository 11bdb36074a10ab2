"""A task on its way to a worker, and how the worker opens it."""

import pickle
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from softeval.compute.serving import OutdatedError, limit_time, not_sent, packed
from softeval.study.execution.tasks import Outcome, Task
from softeval.study.execution.watching import LOG
from softeval.study.spec.code.importing import import_modules, importing_from

# For the imports of a task that has a time limit. They do not count towards it.
_LOADING_SECONDS = 300


@dataclass(frozen=True)
class Parcel:
    """The task stays pickled until the user's modules are imported, and watched as they are."""

    task: bytes
    folder: Path
    imports: list[str]
    time_limit: float | None
    sources: tuple[str, ...]

    @classmethod
    def of(cls, task: Task, folder: Path, imports: list[str]) -> Self:
        return cls(packed(task), folder, imports, task.time_limit, task.sources)

    def __call__(self) -> Outcome:
        if not LOG.suits(self.sources, self.folder):
            raise OutdatedError
        limit_time(self.time_limit and _LOADING_SECONDS)
        with importing_from(self.folder), LOG.recording(self.sources, self.folder):
            try:
                import_modules(self.imports, self.folder)
                task: Task = pickle.loads(self.task)
                task.load()
            except (Exception, SystemExit) as error:
                raise not_sent(error) from None
            limit_time(self.time_limit)
            return task()
