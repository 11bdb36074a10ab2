"""Arguments in, exit status out."""

import argparse
import codecs
import errno
import importlib
import io
import os
import pkgutil
import sys
import warnings
from collections.abc import Sequence
from typing import Any, NoReturn

from softeval import __version__
from softeval.cli import commands
from softeval.cli.formats import render
from softeval.errors import InputError, SoftevalError, SoftevalWarning, SolverError
from softeval.escaping import printable
from softeval.progress import LongJobWarning

_OUTPUT_ERRORS = (errno.EPIPE, errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.EBADF)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}; see {self.prog} --help")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="softeval", description="Compare and evaluate soft clusterings.", allow_abbrev=False
    )
    parser.add_argument("--version", action="version", version=f"softeval {__version__}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in pkgutil.iter_modules(commands.__path__, f"{commands.__name__}."):
        importlib.import_module(module.name).add(subparsers)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command. The status is 0 for success, 2 for bad input and 1 for any other failure."""
    # POT would import each of these if it is installed, which takes seconds.
    for backend in ("PYTORCH", "JAX", "CUPY", "TENSORFLOW"):
        os.environ.setdefault(f"POT_BACKEND_DISABLE_{backend}", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        codecs.register_error("softeval", _spelled_out)
        sys.stdout.reconfigure(errors="softeval")
    try:
        try:
            _run(argv)
        finally:
            print(end="", flush=True)  # so that a failure to write shows here, after --help too
    except SoftevalError as error:
        _complain("error", str(error))
        return 1 if isinstance(error, SolverError) else 2
    except MemoryError:
        _complain("error", "out of memory; try fewer files or measures at a time")
        return 1
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        if error.errno not in _OUTPUT_ERRORS:
            raise
        if error.errno != errno.EPIPE:  # a reader that has seen enough needs no message
            _complain("error", f"cannot write {error.filename or 'the output'}: {error.strerror}")
        # Python flushes again on exit, and would print a traceback.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    return 0


def _run(argv: Sequence[str] | None) -> None:
    held: list[str] = []  # until the command has succeeded, so that an error stays one line

    def show(message: Warning | str, category: type[Warning], *_: Any, **__: Any) -> None:
        if category is LongJobWarning:
            _complain("warning", str(message))
        else:
            held.append(str(message))

    with warnings.catch_warnings():
        warnings.showwarning = show
        warnings.simplefilter("always", SoftevalWarning)
        arguments = _parser().parse_args(argv)
        report = arguments.run(arguments)
    for message in dict.fromkeys(held):
        _complain("warning", message)
    if report is not None:
        print(render(report, arguments.format))


def _spelled_out(error: Any) -> tuple[str, int]:
    """What the output's encoding lacks: arrows in ASCII, and anything else by its code."""
    text = error.object[error.start : error.end].replace("↑", "^").replace("↓", "v")
    return text.encode("ascii", "backslashreplace").decode(), error.end


def _complain(level: str, message: str) -> None:
    print(f"softeval: {level}: {printable(message)}", file=sys.stderr)
