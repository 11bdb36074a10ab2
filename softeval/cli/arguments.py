"""Arguments that several commands share."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

from softeval.analysis.uncertainty.chance import SHUFFLES
from softeval.cli.formats import FORMATS
from softeval.cli.sources import FILE_HELP
from softeval.errors import InputError, check_share
from softeval.inputs.alignment import ALIGNMENTS

# What ``add_subparsers`` returns; argparse gives its class no public name.
Commands: TypeAlias = Any
T = TypeVar("T")

SCORING_HELP = (
    f"{FILE_HELP} A measure takes options in the same way, as in soft_nmi:method=sami or "
    "adjusted_rand_index:region=lower."
)


def add_command(
    commands: Commands, name: str, summary: str, epilog: str | None = None
) -> ArgumentParser:
    # No abbreviations: a later flag must not change what a stored command means.
    parser: ArgumentParser = commands.add_parser(
        name, help=summary, description=summary, epilog=epilog, allow_abbrev=False
    )
    return parser


def add_format(parser: ArgumentParser) -> None:
    parser.add_argument("--format", choices=FORMATS, default="table", help="default: table")


def add_align(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--align",
        choices=ALIGNMENTS,
        help="how objects are matched; default: id if both files have ids, else position",
    )


def add_scoring(parser: ArgumentParser, measure_help: str) -> None:
    add_format(parser)
    parser.add_argument("-m", "--measure", action="append", metavar="MEASURE", help=measure_help)
    add_align(parser)
    parser.add_argument(
        "--estimate",
        action="store_true",
        help="take the measures over pairs from sampled pairs, with 95%% confidence intervals",
    )
    parser.add_argument(
        "--error", type=float, metavar="E", help="the error of --estimate; default: 0.001"
    )
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="default: 0")


def add_chance(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--chance",
        action="store_true",
        help="add the value expected when the objects are shuffled, and a p-value",
    )
    parser.add_argument(
        "--shuffles", type=int, metavar="N", help=f"for --chance; default: {SHUFFLES}"
    )


def estimate_option(arguments: Namespace) -> bool | float:
    """``estimate=`` of the library, from ``--estimate`` and ``--error``."""
    return flag_or_setting(arguments, "estimate", "error", check_share)


def flag_or_setting(
    arguments: Namespace, flag: str, setting: str, check: Callable[[str, Any], T]
) -> bool | T:
    """The checked setting that goes with a flag, or without one whether the flag is on."""
    is_on, value = bool(getattr(arguments, flag)), getattr(arguments, setting)
    if value is None:
        return is_on
    if not is_on:
        raise InputError(f"--{setting} applies to --{flag}; give both or neither")
    return check(f"--{setting}", value)
