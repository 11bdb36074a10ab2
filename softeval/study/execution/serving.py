"""The inside of a worker process: it takes one task after another from a pipe."""

import io
import os
import pickle
import sys
from contextlib import suppress
from enum import Enum, auto
from pathlib import Path
from typing import BinaryIO, NamedTuple, Self

from softeval.analysis.selection.fitting import one_line
from softeval.study.execution.tasks import Task
from softeval.study.execution.watching import LOG
from softeval.study.spec.code.importing import import_modules, importing_from


class Reply(Enum):
    """The first answer to a task, unless that is the text of an error. Its outcome follows."""

    BEGUN = auto()
    OUTDATED = auto()


class Parcel(NamedTuple):
    """A pickled task, and what must be imported before it is unpickled."""

    task: bytes
    folder: Path
    imports: list[str]
    time_limit: float | None
    sources: tuple[str, ...]


class Surroundings(NamedTuple):
    """What a new process would inherit. A worker may be older than a change to them."""

    folder: str
    path: list[str]
    environment: dict[str, str]

    @classmethod
    def here(cls, shares_cores: bool) -> Self:
        threads = {"SOFTEVAL_NUM_THREADS": "1"} if shares_cores else {}
        return cls(os.getcwd(), sys.path, {**threads, **os.environ, "SOFTEVAL_PROGRESS": "0"})

    def adopt(self) -> None:
        os.chdir(self.folder)
        sys.path[:] = self.path
        os.environ.clear()
        os.environ.update(self.environment)


def serve(tasks: BinaryIO, replies: BinaryIO) -> None:
    def send(reply: object) -> None:
        with suppress(OSError):  # what a fit prints may have no reader
            sys.stdout.flush()
        data = pickle.dumps(reply)
        try:
            replies.write(data)
            replies.flush()
        except OSError:  # a closed pipe, which is EINVAL on Windows
            raise EOFError from None

    # A fit must not fail because it prints what the code page of Windows lacks.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    with suppress(EOFError):
        while True:
            surroundings, parcel = pickle.load(tasks)
            surroundings.adopt()
            if not LOG.suits(parcel.sources, parcel.folder):
                send(Reply.OUTDATED)
                return
            with importing_from(parcel.folder), LOG.recording(parcel.sources, parcel.folder):
                try:
                    task = _unpacked(parcel)
                except (Exception, SystemExit) as error:
                    reply: object = one_line(f"{type(error).__name__}: {error}")
                else:
                    send(Reply.BEGUN)
                    reply = task()
            send(reply)


def _unpacked(parcel: Parcel) -> Task:
    import_modules(parcel.imports, parcel.folder)
    task: Task = pickle.loads(parcel.task)
    task.load()
    return task
