"""Arguments in, exit status out."""

import argparse
import io
import os
import sys
import warnings
from collections.abc import Sequence
from typing import NoReturn

from softeval import __version__
from softeval.analysis.compare import DEFAULT_MEASURES
from softeval.cli import commands
from softeval.cli.escaping import printable
from softeval.cli.formats import FORMATS, render
from softeval.errors import InputError, SoftevalError, SoftevalWarning, SolverError
from softeval.partitions.alignment import ALIGNMENTS

_FILE_HELP = (
    "A file is CSV with a row for each object. Options for reading follow its name, as in "
    "pcm.csv:kind=possibilistic or mass.csv:focal=F.csv. A measure takes options in the same way, "
    "as in soft_nmi:method=sami."
)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}; see {self.prog} --help")


def _parser() -> argparse.ArgumentParser:
    # No abbreviations: a later flag must not change what a stored command means.
    parser = _Parser(
        prog="softeval", description="Compare and evaluate soft clusterings.", allow_abbrev=False
    )
    parser.add_argument("--version", action="version", version=f"softeval {__version__}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def command(name: str, summary: str, epilog: str | None = None) -> argparse.ArgumentParser:
        sub = subparsers.add_parser(
            name, help=summary, description=summary, epilog=epilog, allow_abbrev=False
        )
        sub.add_argument("--format", choices=FORMATS, default="table", help="default: table")
        return sub

    compare = command("compare", "Score candidates against a reference.", _FILE_HELP)
    compare.add_argument("reference", metavar="REFERENCE")
    compare.add_argument("candidates", metavar="CANDIDATE", nargs="+")
    compare.set_defaults(run=commands.compare)
    pairwise = command("pairwise", "Score every file against every other.", _FILE_HELP)
    pairwise.add_argument("files", metavar="FILE", nargs="+")
    pairwise.set_defaults(run=commands.pairwise)
    measure_help = {
        compare: f"may be repeated; default: {', '.join(DEFAULT_MEASURES)}",
        pairwise: "one number, such as transport.d1; default: rand_index",
    }
    for sub, text in measure_help.items():
        sub.add_argument("-m", "--measure", action="append", metavar="MEASURE", help=text)
        sub.add_argument(
            "--align",
            choices=ALIGNMENTS,
            help="how objects are matched; default: id if both files have ids, else position",
        )
        sub.add_argument("--seed", type=int, default=0, metavar="N", help="default: 0")
    command("list", "List the measures and the partition kinds.").set_defaults(run=commands.listing)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command. The status is 0 for success, 2 for bad input and 1 for any other failure."""
    # POT would import each of these if it is installed, which takes seconds.
    for backend in ("PYTORCH", "JAX", "CUPY", "TENSORFLOW"):
        os.environ.setdefault(f"POT_BACKEND_DISABLE_{backend}", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", SoftevalWarning)
            arguments = _parser().parse_args(argv)
            report = arguments.run(arguments)
        for message in dict.fromkeys(str(warning.message) for warning in caught):
            _complain("warning", message)
        print(render(report, arguments.format), flush=True)
    except SoftevalError as error:
        _complain("error", str(error))
        return 1 if isinstance(error, SolverError) else 2
    except MemoryError:
        _complain("error", "out of memory; try fewer files or measures at a time")
        return 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # Python flushes again on exit, and would print a traceback.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    return 0


def _complain(level: str, message: str) -> None:
    print(f"softeval: {level}: {printable(message)}", file=sys.stderr)
