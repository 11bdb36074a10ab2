"""The tables of a report, and their forms as CSV and LaTeX."""

import math
import re
from dataclasses import dataclass
from typing import Self

import pandas as pd

from softeval.escaping import latex, printable
from softeval.io.tabular import csv_text, latex_tabular

COVERAGE_NOTE = "The percentage is the coverage: the share of the objects that are scored."

_SYMBOLS = str.maketrans({"±": r"$\pm$", "≈": r"$\approx$", "†": r"\dag{}", "—": "---"})


@dataclass(frozen=True)
class Cell:
    """``detail`` follows the text in smaller type."""

    text: str
    detail: str = ""
    is_bold: bool = False


ABSENT = Cell("—")


@dataclass(frozen=True, eq=False)
class Table:
    """``cells`` is what people see, and ``numbers`` is the same table with every digit."""

    name: str
    caption: str
    cells: pd.DataFrame
    numbers: pd.DataFrame

    @classmethod
    def with_rows(
        cls, name: str, caption: str, cells: pd.DataFrame, numbers: pd.DataFrame, rows: str
    ) -> Self:
        """From two frames with the same index, which ``rows`` names."""
        flat = numbers.rename_axis(rows).reset_index(allow_duplicates=True)
        return cls(name, caption, cells.rename_axis(rows), flat)

    def as_latex(self) -> str:
        """The caption is a comment."""
        header = list(map(latex_text, [str(self.cells.index.name), *self.cells.columns]))
        body = [
            [latex_text(name), *map(_latex_cell, row)]
            for name, *row in self.cells.itertuples(name=None)
        ]
        alignment = "l" + "r" * self.cells.shape[1]
        return latex_tabular([header, *body], alignment, [printable(self.caption)]) + "\n"


def latex_text(text: str) -> str:
    return latex(text).translate(_SYMBOLS)


def _latex_cell(cell: Cell) -> str:
    # A hyphen is no minus sign.
    text = re.sub(r"(?<![\w-])-(?=\d)", "$-$", latex_text(cell.text))
    text = rf"\textbf{{{text}}}" if cell.is_bold else text
    return rf"{text} {{\scriptsize {latex_text(cell.detail)}}}" if cell.detail else text


def as_csv(table: pd.DataFrame) -> str:
    """A missing value is an empty cell."""
    rows = (tuple(table.columns), *table.itertuples(index=False, name=None))
    return csv_text(["" if pd.isna(cell) else cell for cell in row] for row in rows)


def listed(names: list[str], most: float = math.inf) -> str:
    """As in "a, b and c", or "a, b and 9 more"."""
    if len(names) > most:
        names = [*names[: int(most) - 1], f"{len(names) - int(most) + 1} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def number_text(value: float) -> str:
    return f"{value:.3f}" if abs(value) < 1e9 else f"{value:.3e}"


def bounds_text(low: float, high: float) -> str:
    """Rounded outwards, so that the bounds still hold."""
    if not max(abs(low), abs(high)) < 1e9:
        return f"[{low}, {high}]"
    return f"[{math.floor(low * 1000) / 1000:.3f}, {math.ceil(high * 1000) / 1000:.3f}]"


def coverage_text(coverage: float) -> str:
    """Never rounded to all or to none. Results of the first releases may lack the coverage."""
    if math.isnan(coverage):
        return "on ?%"
    percent = min(max(round(100 * coverage), 1), 99) if 0 < coverage < 1 else 100 * coverage
    return f"on {percent:.0f}%"


def pvalue_text(pvalue: float) -> str:
    if math.isnan(pvalue):
        return "—"
    return f"{pvalue:.3f}" if pvalue >= 0.001 else f"{pvalue:.1e}"
