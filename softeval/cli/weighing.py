"""``--weights`` and ``--ignore-label``: which objects count, and how much."""

import math
import re
from argparse import ArgumentParser, Namespace
from collections.abc import Collection, Hashable
from typing import Any

from softeval.cli.sources import split_source
from softeval.inputs.ignoring import options_to_keep
from softeval.inputs.weights import Weights
from softeval.io.weights import read_weights


def add_weighing(parser: ArgumentParser, owner: str | None = "the reference") -> None:
    """``owner`` is the file that has the label to ignore, or None if no one file is that."""
    parser.add_argument(
        "--weights",
        metavar="FILE",
        help="a weight for each object: one column, ids and a column, or a mask in the shape of "
        "an image; takes options, as in table.csv:name=area",
    )
    if owner is None:
        parser.set_defaults(ignore_label=None)
        return
    parser.add_argument(
        "--ignore-label",
        type=_label,
        metavar="LABEL",
        help=f"leave out the objects that have this label in {owner}, such as 255, -1 or nan",
    )


def weights_of(arguments: Namespace) -> Weights | None:
    if arguments.weights is None:
        return None
    path, options = split_source(arguments.weights)
    return read_weights(path, **options)


def keeping_label(arguments: Namespace) -> dict[str, Any]:
    """The options for reading a file that holds the label to ignore."""
    return {} if arguments.ignore_label is None else options_to_keep(arguments.ignore_label)


def weighing_text(arguments: Namespace, left_out: Collection[int]) -> str:
    """The end of a title. ``left_out`` has the number of objects for each candidate."""
    causes = [] if arguments.ignore_label is None else [f"the label {arguments.ignore_label}"]
    text = ""
    if arguments.weights is not None:
        text = f"; scores are weighted by {arguments.weights}"
        causes += ["the weight 0"] if causes or any(left_out) else []
    if not causes:
        return text
    least, most = min(left_out), max(left_out)
    count = f"{least} to {most}" if least < most else str(most)
    noun = "object" if least == most == 1 else "objects"
    return f"{text}; left out: {count} {noun} with {' or '.join(causes)}"


def _label(text: str) -> Hashable:
    """A file's 255.0 is read as 255, and its NaN as a gap. Any other label stays as typed."""
    if text.lower() in ("nan", ""):
        return math.nan
    return re.sub(r"^(-?\d+)\.0*$", r"\1", text)
