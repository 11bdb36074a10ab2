"""Files as they are named on the command line, each with its own options."""

import os
from collections.abc import Iterable
from typing import Any

from softeval.errors import InputError
from softeval.inputs.data import Data
from softeval.io.loading import STANDARD_INPUT
from softeval.io.reading import read
from softeval.options import parse_options
from softeval.partitions.base import Partition

FILE_HELP = (
    "A file is delimited text, a workbook, JSON, a file of NumPy, MATLAB or R, or a clustering "
    "tool's report; - is standard input. Options for reading follow its name, as in "
    "pcm.csv:kind=possibilistic, mass.csv:focal=F.csv or fits.RData:ecm."
)


def read_sources(texts: Iterable[str], **defaults: Any) -> dict[str, Partition]:
    return {text: read_source(text, **defaults) for text in dict.fromkeys(texts)}


def read_source(text: str, **defaults: Any) -> Partition:
    path, options = split_source(text)
    try:
        return read(path, **(defaults | options))
    except InputError as error:  # its advice names the library's keyword
        error.args = (str(error).replace("by ignore_label=", "by --ignore-label "),)
        raise


def read_data(text: str, weights: str | None) -> tuple[Data, str]:
    """The features in a file, read as a study's data set is, and a line that describes them.

    If ``weights`` names a column of the same file, that is no feature.
    """
    from softeval.study.spec.datasets.loading import read_features

    path, options = split_source(text)
    if "name" in options:
        options["part"] = options.pop("name")
    weights_path, picks = ("", {}) if weights is None else split_source(weights)
    if (
        os.path.exists(path)
        and os.path.exists(weights_path)
        and os.path.samefile(path, weights_path)
    ):
        if "name" not in picks:
            raise InputError(f"say which column holds the weights, as in --weights {path}:name=w")
        options["sample_weight"] = picks["name"]
    data, steps = read_features({**options, "path": path})
    n_objects, n_features = data.values.shape
    facts = ", ".join([f"{n_objects} objects", f"{n_features} features", *steps])
    return data, f"data: {text} ({facts})"


def split_source(text: str) -> tuple[str, dict[str, Any]]:
    """``PATH``, ``PATH:key=value,...`` or ``PATH:name``. The longest path that exists wins."""
    paths = [text[:place] for place, character in enumerate(text) if character == ":"]
    path = next((p for p in reversed(paths) if os.path.exists(p) or p == STANDARD_INPUT), None)
    if path is None or os.path.exists(text):
        return text, {}
    tail = text[len(path) + 1 :]
    options = parse_options(tail) if "=" in tail or not tail else {"name": tail}
    if "path" in options or "obj" in options:
        raise InputError(f"{text}: the file's name comes before the colon, not among the options")
    return path, options
