"""What people call a column of a measure: the study's name for it, or a short form of its text."""

from collections import Counter

from softeval.options import parse_options
from softeval.study.spec.manifest import Record

# These change how precisely a value is computed, and not what it means.
_EFFORT_OPTIONS = frozenset(["max_work", "tol", "n_samples", "confidence", "rng"])


def given_name(measure: Record, column: str) -> str:
    """The heading in a CSV file: the column as in ``scores.csv``, unless the study names it."""
    if measure["name"] is None:
        return column
    return " ".join(filter(None, [measure["name"], part_of(measure, column)]))


def part_of(measure: Record, column: str) -> str:
    """The field, such as d0, of a measure that has several."""
    return column.removeprefix(measure["text"]).removeprefix(".")


def labels_of(columns: dict[str, Record]) -> dict[str, str]:
    """For each column, given with its measure. Two that would look alike keep their full text."""
    labels = {
        column: given_name(measure, column) if measure["name"] else _short(measure, column)
        for column, measure in columns.items()
    }
    counts = Counter(labels.values())
    return {column: label if counts[label] == 1 else column for column, label in labels.items()}


def _short(measure: Record, column: str) -> str:
    head, _, tail = measure["text"].partition(":")
    part = part_of(measure, column)
    if "." not in head and (last := tail.rpartition("."))[1] and last[2].isidentifier():
        tail, _, part = last
    options = [
        value if key in ("method", "region", "base") else f"{key}={value}"
        for key, value in parse_options(tail).items()
        if key not in _EFFORT_OPTIONS
    ]
    words = f"{head} {part}".replace("_", " ").replace(".", " ").strip()
    return f"{words} ({', '.join(map(str, options))})" if options else words
