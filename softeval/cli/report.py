"""What a command has to say, before any format is chosen."""

import math
from collections.abc import Collection, Mapping, Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from types import MappingProxyType
from typing import Any, NamedTuple, Self

from softeval.results import Estimate, as_estimate

Cell = str | float | Estimate

_STEP = Decimal("0.0001")


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    title: str = ""
    # For each column of scores, whether greater is better.
    directions: Mapping[str, bool] = MappingProxyType({})
    # The columns whose best score is marked.
    contests: Collection[str] = ()
    # Why a score may not win, by its row and the name of its column.
    unsound: Mapping[tuple[int, str], str] = MappingProxyType({})
    hint: str = ""
    meanings: str = ""

    @classmethod
    def of(cls, records: Sequence[Mapping[str, Cell]], title: str = "") -> Self:
        header = list(dict.fromkeys(key for record in records for key in record))
        return cls(header, [[record.get(key, "") for key in header] for record in records], title)

    def is_numeric(self) -> list[bool]:
        return [
            any(not isinstance(c, str) for c in cells) for cells in zip(*self.rows, strict=True)
        ]

    def best_cells(self) -> set[tuple[int, int]]:
        """The row and column of each best score, and of those that cannot be told from it."""
        best = set()
        for column, name in enumerate(self.header):
            if name in self.contests:
                cells = [
                    math.nan if (row, name) in self.unsound else cells[column]
                    for row, cells in enumerate(self.rows)
                ]
                best |= {(row, column) for row in _best_rows(cells, self.directions[name])}
        return best

    def reasons(self) -> list[str]:
        """A line for each row with unsound scores. It names columns if their reasons differ."""
        lines = []
        for row, cells in enumerate(self.rows):
            columns: dict[str, list[str]] = {}
            for name in self.header:
                if reason := self.unsound.get((row, name)):
                    columns.setdefault(reason, []).append(name)
            for reason, names in columns.items():
                where = f" on {', '.join(names)}" if len(columns) > 1 else ""
                lines.append(f"{cells[0]}{where}: {reason}.")
        return lines

    def legend(self) -> str:
        """What the brackets mean, if there are any."""
        cells = [cell for row in self.rows for cell in row if isinstance(cell, Estimate)]
        levels = [cell.confidence for cell in cells if cell.low < cell.high]
        if not levels:
            return ""
        sure = (
            "that always hold" if min(levels) == 1 else f"at {100 * min(levels):.10g}% confidence"
        )
        return f"A value with [low, high] is an estimate, with bounds {sure}; the others are exact."


class Report(NamedTuple):
    """Tables for people, one flat table for CSV, and the data for JSON."""

    tables: Sequence[Table]
    flat: Table
    data: Mapping[str, Any]


def _best_rows(cells: list[Cell], greater_is_better: bool) -> list[int]:
    """Scores that print alike are equal. Where all are equal, none is best."""
    sign = 1 if greater_is_better else -1
    scores = {row: as_estimate(c) for row, c in enumerate(cells) if not isinstance(c, str)}
    merits = {
        row: sorted(round(sign * end, 4) for end in (score.low, score.high))
        for row, score in scores.items()
        if not math.isnan(score.value)
    }
    surely_reached = max((low for low, _ in merits.values()), default=math.inf)
    best = [row for row, (_, high) in merits.items() if high >= surely_reached > -math.inf]
    return best if len(best) < len(cells) else []


def kind_text(kind: str, outliers: float) -> str:
    """How a partition was read, as in "hard with 3 outliers". Outliers count by their weight."""
    if outliers % 1:
        return f"{kind} with outliers of weight {outliers:.4g}"
    return f"{kind} with {outliers} outlier{'' if outliers == 1 else 's'}" if outliers else kind


def cell_text(cell: Cell) -> str:
    """Four decimals. Bounds are rounded outwards, so that they still hold."""
    if isinstance(cell, str):
        return cell
    if not isinstance(cell, Estimate):
        return f"{cell:.4f}"
    if cell.low == cell.high:
        return cell_text(cell.value)
    low, high = _rounded(cell.low, ROUND_FLOOR), _rounded(cell.high, ROUND_CEILING)
    return f"{cell.value:.4f} [{low}, {high}]"


def _rounded(number: float, rounding: str) -> str:
    if not abs(number) < 1e15:
        return str(number)
    return str(Decimal(str(number)).quantize(_STEP, rounding))
