"""Tables of results as CSV and as LaTeX."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import Any

from softeval.escaping import printable
from softeval.inputs.tables.cells import protect


def csv_text(rows: Iterable[Iterable[Any]]) -> str:
    """Every digit, and no text that a spreadsheet would run."""
    stream = io.StringIO()
    safe = ([protect(printable(c)) if isinstance(c, str) and c else c for c in row] for row in rows)
    csv.writer(stream, lineterminator="\n").writerows(safe)
    return stream.getvalue()


def latex_tabular(rows: Iterable[Sequence[str]], alignment: str, comments: Iterable[str]) -> str:
    """A header and its rows, escaped already, as a tabular that needs no package."""
    header, *body = (" & ".join(row) + r" \\" for row in rows)
    grid = [r"\hline", header, r"\hline", *body, r"\hline"]
    above = [f"% {text}" for text in comments if text]
    return "\n".join([*above, rf"\begin{{tabular}}{{{alignment}}}", *grid, r"\end{tabular}"])
