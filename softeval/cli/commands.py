"""The commands: each turns its arguments into a report."""

import os
from argparse import Namespace
from collections.abc import Iterable
from typing import Any

from softeval.analysis.compare import score_candidates
from softeval.analysis.pairwise import score_pairs
from softeval.cli.report import Report, Table
from softeval.errors import InputError, warn
from softeval.io.reading import read
from softeval.options import parse_options
from softeval.partitions.base import Partition
from softeval.registry import KINDS, MEASURES, summary_of
from softeval.results import Estimate, value_of

_DIRECTIONS = {True: "higher", False: "lower", None: "neither"}


def compare(arguments: Namespace) -> Report:
    reference, candidates = _read(arguments.reference), _read_all(arguments.candidates)
    comparison = score_candidates(
        reference, candidates, arguments.measure, arguments.align, arguments.seed
    )
    kinds, numbers = comparison.kinds, comparison.numbers()
    shown = [{"candidate": n, "kind": kinds[n], **row} for n, row in comparison.rows.items()]
    flat = [
        {"candidate": name, "kind": kinds[name], **row, "reference_kind": reference.kind}
        for name, row in numbers.items()
    ]
    title = f"reference: {arguments.reference} ({reference.kind}, {reference.n_objects} objects)"
    return Report([Table.of(shown, title)], Table.of(flat), numbers)


def pairwise(arguments: Namespace) -> Report:
    measure, *more = arguments.measure or ["rand_index"]
    if more:
        raise InputError("pairwise takes one measure; give -m once")
    square = score_pairs(_read_all(arguments.files), measure, arguments.align, arguments.seed)
    header = ["reference", "kind", *square.rows]
    rows = [[name, square.kinds[name], *row.values()] for name, row in square.rows.items()]
    numbers = {
        name: {other: value_of(cell) for other, cell in row.items()}
        for name, row in square.rows.items()
    }
    flat = [[name, square.kinds[name], *row.values()] for name, row in numbers.items()]
    widths = [cell.high - cell.low for row in rows for cell in row if isinstance(cell, Estimate)]
    if any(widths) and arguments.format in ("csv", "json"):
        warn(
            f"some values are estimates, with bounds up to {max(widths):.4f} wide; "
            "--format table and the compare command show the bounds"
        )
    title = f"{measure} of each column against the reference in each row"
    return Report([Table(header, rows, title)], Table(header, flat), numbers)


def listing(arguments: Namespace) -> Report:
    infos = [MEASURES.get(name) for name in MEASURES.names()]
    kinds = {name: summary_of(KINDS.get(name)) for name in KINDS.names()}
    measure_rows = [
        {
            "name": info.name,
            "range": f"{info.bounds[0]:g} to {info.bounds[1]:g}",
            "better": _DIRECTIONS[info.greater_is_better],
            "view": info.view,
            "properties": " ".join(sorted(info.properties)),
        }
        for info in infos
    ]
    kind_rows = [{"name": name, "summary": summary} for name, summary in kinds.items()]
    flat = [
        *(
            {"type": "measure", **row, "summary": info.summary}
            for row, info in zip(measure_rows, infos, strict=True)
        ),
        *({"type": "kind", **row} for row in kind_rows),
    ]
    data: dict[str, Any] = {
        "measures": {
            info.name: {
                "bounds": list(info.bounds),
                "greater_is_better": info.greater_is_better,
                "view": info.view,
                "properties": sorted(info.properties),
                "summary": info.summary,
            }
            for info in infos
        },
        "kinds": {name: {"summary": summary} for name, summary in kinds.items()},
    }
    tables = [Table.of(measure_rows, "measures"), Table.of(kind_rows, "kinds")]
    return Report(tables, Table.of(flat), data)


def _read_all(texts: Iterable[str]) -> dict[str, Partition]:
    return {text: _read(text) for text in dict.fromkeys(texts)}


def _read(text: str) -> Partition:
    """Read ``PATH``, ``PATH:key=value,...`` or ``PATH:name``. The longest path that exists wins."""
    cuts = [place for place, character in enumerate(text) if character == ":"]
    cut = next((place for place in reversed(cuts) if os.path.exists(text[:place])), None)
    if cut is None or os.path.exists(text):
        return read(text)
    tail = text[cut + 1 :]
    options = parse_options(tail) if "=" in tail or not tail else {"name": tail}
    if "path" in options or "obj" in options:
        raise InputError(f"{text}: the file's name comes before the colon, not among the options")
    return read(text[:cut], **options)
