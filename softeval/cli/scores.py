"""The report of ``compare`` and ``validate``."""

from argparse import Namespace
from collections.abc import Iterable
from functools import partial
from typing import Any

from softeval.analysis.requests import DEFAULT_JUDGE, Request
from softeval.analysis.scoring.compare import JUDGING_INDICES, Comparison, score_candidates
from softeval.analysis.uncertainty.chance import FEWEST_SHUFFLES
from softeval.cli.arguments import estimate_option, flag_or_setting
from softeval.cli.report import Cell, Report, Table, kind_text
from softeval.cli.sources import read_sources
from softeval.cli.weighing import keeping_label, weighing_text, weights_of
from softeval.errors import check_count, warn
from softeval.partitions.base import Partition

COVERAGE = "coverage"
COVERAGE_NOTE = "coverage: the share of objects that a score on the lower region counts."
_CHANCE_NOTE = "--chance adds what random labels score."


def scores_report(
    arguments: Namespace, reference: Partition | None, X: Any, about_data: str
) -> Report:
    """Read the candidates, and score them as the arguments say."""
    check_shuffles = partial(check_count, least=FEWEST_SHUFFLES)
    comparison = score_candidates(
        reference,
        read_sources(
            arguments.candidates, **(keeping_label(arguments) if reference is None else {})
        ),
        arguments.measure,
        arguments.align,
        arguments.seed,
        estimate_option(arguments),
        flag_or_setting(arguments, "chance", "shuffles", check_shuffles),
        X,
        weights_of(arguments),
        arguments.ignore_label,
    )
    parts = [about_data] if about_data else []
    if reference is not None:
        kind = kind_text(reference.kind, comparison.reference_outliers)
        parts.insert(0, f"reference: {arguments.reference} ({kind}, {reference.n_objects} objects)")
    left_out = [comparison.left_out.get(name, 0) for name in comparison.rows]
    title = "; ".join(parts) + weighing_text(arguments, left_out)
    table = _scores_table(comparison, title, hint="" if arguments.chance else _CHANCE_NOTE)
    if arguments.measure is None:
        table = table._replace(contests=JUDGING_INDICES if reference is None else [DEFAULT_JUDGE])
    if arguments.format == "json":  # which holds only the numbers
        for reason in table.reasons():
            warn(f"some scores cannot win: {reason}")
    if arguments.format in ("json", "csv"):
        for note in _unscored_notes(comparison):
            warn(note)
    tables = [table, _chance_table(comparison)] if arguments.chance else [table]
    return Report(tables, _flat_table(comparison), comparison.numbers())


def meanings(requests: Iterable[Request]) -> list[str]:
    """What each measure is, from a summary such as "Coverage: the share of objects..."."""
    summaries = {request.info.name: request.info.summary for request in requests}
    texts = {name: text.partition(": ")[2] or text for name, text in summaries.items() if text}
    return [f"{name}: {text.removesuffix('.')}." for name, text in texts.items()]


def _unscored_notes(comparison: Comparison) -> list[str]:
    names: dict[str, list[str]] = {}
    for name, reasons in comparison.unscored.items():
        for reason in reasons.values():
            names.setdefault(reason, []).append(name)
    return [f"Not scored for {', '.join(whose)}: {reason}." for reason, whose in names.items()]


def _scores_table(comparison: Comparison, title: str, hint: str) -> Table:
    requests = comparison.requests
    on_lower = [column for column, request in requests.items() if request.is_on_lower_region]
    adds_coverage = bool(on_lower) and COVERAGE not in requests
    left_out = {name: comparison.left_out.get(name, 0) for name in comparison.rows}
    records = []
    for name, row in comparison.rows.items():
        kind = kind_text(comparison.kinds[name], comparison.outliers.get(name, 0))
        record: dict[str, Cell] = {"candidate": name, "kind": kind}
        if len(set(left_out.values())) > 1:
            record["left out"] = str(left_out[name])
        for column in requests:
            record[column] = row.get(column, "")
            if adds_coverage and column == on_lower[-1]:
                record[COVERAGE] = comparison.coverages[name]
        records.append(record)
    notes = [*meanings(requests.values()), *([COVERAGE_NOTE] if adds_coverage else [])]
    notes += _unscored_notes(comparison)
    directions = {column: request.info.greater_is_better for column, request in requests.items()}
    return Table.of(records, title)._replace(
        directions={column: way for column, way in directions.items() if way is not None},
        contests=[column for column, request in requests.items() if request.names_a_winner(column)],
        unsound={
            (row, column): reason
            for row, name in enumerate(comparison.rows)
            for column, reason in comparison.unsound.get(name, {}).items()
        },
        hint=hint,
        meanings=" ".join(notes),
    )


def _flat_table(comparison: Comparison) -> Table:
    """The columns after the scores are there only if some row needs them."""
    records = []
    for name, numbers in comparison.numbers().items():
        record: dict[str, Cell] = {"candidate": name, "kind": comparison.kinds[name], **numbers}
        if comparison.reference_kind is not None:
            record["reference_kind"] = comparison.reference_kind
        if comparison.outliers:
            is_hard = comparison.kinds[name] == "hard"
            record["outliers"] = str(comparison.outliers.get(name, 0)) if is_hard else ""
        if comparison.reference_outliers:
            record["reference_outliers"] = str(comparison.reference_outliers)
        if comparison.left_out:
            record["left_out"] = str(comparison.left_out.get(name, 0))
        if comparison.total_weights:
            record["total_weight"] = comparison.total_weights.get(name, "")
        if comparison.unsound:
            reasons = comparison.unsound.get(name, {})
            record["unsound"] = "; ".join(f"{column}: {why}" for column, why in reasons.items())
        records.append(record)
    return Table.of(records)


def _chance_table(comparison: Comparison) -> Table:
    records: list[dict[str, Cell]] = []
    for name, row in comparison.chances.items():
        for column, found in row.items():
            record: dict[str, Cell] = {
                "candidate": name,
                "measure": column,
                "observed": comparison.rows[name][column],
                "expected": found.expected,
                "standard error": found.standard_error,
                "p-value": found.pvalue,
            }
            if comparison.requests[column].is_on_lower_region:
                record[COVERAGE] = comparison.coverages[name]
            records.append(record)
    most = max(found.n_shuffles for row in comparison.chances.values() for found in row.values())
    return Table.of(records, f"chance: the mean over {most:,} shuffles of the objects")
