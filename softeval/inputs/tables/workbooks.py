"""Which sheet of a workbook holds the table."""

from collections.abc import Mapping
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

from softeval.errors import InputError, shown, some
from softeval.inputs.drafts import Source
from softeval.inputs.missing import WITH_GAPS
from softeval.inputs.objects.containers import could_hold, locate
from softeval.inputs.tables.cells import UNSAVED
from softeval.inputs.tables.sheets import Sheet, table_in
from softeval.partitions.ids import name_key

# A sheet with fewer rows that is no table is taken for notes.
_FEWEST_ROWS = 10


class Workbook(NamedTuple):
    """The sheets by their titles. A hidden one is read only if it is named."""

    sheets: dict[str, Sheet]
    visible: list[str]


def table_in_book(book: Workbook, options: Mapping[str, Any], source: Source) -> tuple[Any, Any]:
    """The sheet that ``name`` means, or the only one that could, and what is left of the name."""
    name, titles = options.get("name"), book.visible
    if name is not None:
        with suppress(InputError):  # or else it is the name of a column
            title, name = locate(dict.fromkeys(book.sheets), name)
            titles = [str(title)]
    titles = [title for title in titles if any(row.cells for row in book.sheets[title].rows())]
    if not titles:
        raise InputError("the sheet is empty; give a row for each object")
    fitting = [t for t in titles if len(titles) == 1 or _could_be_meant(book.sheets[t], name)]
    if len(fitting) != 1:
        problem = "several sheets could hold" if fitting else "found no sheet with"
        raise InputError(
            f"{problem} the partition: {some(fitting or titles, 12)}; pick one with name=SHEET, "
            "or a column of labels with name=SHEET/COLUMN"
        )
    source.notes["sheet"] = fitting[0]
    try:
        # Columns that the user picks are refused anyway if a value is missing.
        if (name is None and "columns" not in options) or options.get("missing") in WITH_GAPS:
            _refuse_unsaved_formulas(book.sheets[fitting[0]])
        return table_in(book.sheets[fitting[0]], options, source), name
    except InputError as error:
        raise InputError(f"in the sheet {shown(fitting[0])}: {error}") from None


def _refuse_unsaved_formulas(sheet: Sheet) -> None:
    for row in sheet.rows():
        if UNSAVED in row.cells:
            raise InputError(
                f"a formula in row {row.line} has no saved value; open the workbook in a "
                "spreadsheet program and save it, or pick other columns with name= or columns="
            )


def _could_be_meant(sheet: Sheet, column: Any) -> bool:
    """A long sheet that cannot be parsed still counts, or its mistake would go unseen."""
    rows = list(islice(sheet.rows(), 30))
    if column is not None:
        return name_key(column).casefold() in (c.casefold() for row in rows for c in row.cells)
    try:
        return could_hold(table_in(sheet, {"header": True}, Source()))
    except InputError:
        return len(rows) >= _FEWEST_ROWS
