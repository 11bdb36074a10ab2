"""``softeval pairwise``."""

from argparse import Namespace
from collections.abc import Sequence

from softeval.analysis.scoring.pairwise import Square, score_pairs
from softeval.cli.arguments import SCORING_HELP, Commands, add_command, add_scoring, estimate_option
from softeval.cli.report import Cell, Report, Table, kind_text
from softeval.cli.scores import COVERAGE, COVERAGE_NOTE, meanings
from softeval.cli.sources import read_sources
from softeval.cli.weighing import add_weighing, weighing_text, weights_of
from softeval.errors import InputError, warn
from softeval.results import Estimate, value_of


def add(commands: Commands) -> None:
    parser = add_command(
        commands, "pairwise", "Score every file against every other.", SCORING_HELP
    )
    parser.add_argument("files", metavar="FILE", nargs="+")
    add_scoring(parser, "one number, such as transport.d1; default: rand_index")
    add_weighing(parser, owner=None)
    parser.set_defaults(run=run)


def run(arguments: Namespace) -> Report:
    measure, *more = arguments.measure or ["rand_index"]
    if more:
        raise InputError("pairwise takes one measure; give -m once")
    partitions, estimate = read_sources(arguments.files), estimate_option(arguments)
    square = score_pairs(
        partitions, measure, arguments.align, arguments.seed, estimate, weights_of(arguments)
    )
    header = ["reference", "kind", *square.rows]
    kinds = {
        name: kind_text(kind, square.outliers.get(name, 0)) for name, kind in square.kinds.items()
    }
    rows = [[name, kinds[name], *row.values()] for name, row in square.rows.items()]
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
    info = square.request.info
    way = {True: ", where higher is better", False: ", where lower is better", None: ""}
    title = f"{measure} of each column against the reference in each row"
    title += way[info.greater_is_better] + weighing_text(arguments, square.left_out)
    shown = Table(header, rows, title)
    tables = _with_coverage(shown._replace(meanings=" ".join(meanings([square.request]))), square)
    return Report(tables, Table(header, flat), numbers)


def _with_coverage(table: Table, square: Square) -> list[Table]:
    """A last row, or a table of its own if the rows share different objects with a column."""
    shares = [list(row.values()) for row in square.coverages.values()]
    if not shares:
        return [table]
    rows: list[Sequence[Cell]]
    if all(row == shares[0] for row in shares):
        rows = [*table.rows, [COVERAGE, "", *shares[0]]]
        return [table._replace(rows=rows, meanings=f"{table.meanings} {COVERAGE_NOTE}".strip())]
    rows = [[*row[:2], *values] for row, values in zip(table.rows, shares, strict=True)]
    return [table, Table(table.header, rows, "the coverage behind each score")]
