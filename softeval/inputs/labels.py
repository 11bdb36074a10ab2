"""Labels in doubt: two spellings of one label, marks such as ? for a gap, and -1 for outliers.

Each check takes the one reading that fits, or raises an error with the option for each reading.
"""

import re
import unicodedata
from collections.abc import Callable, Collection, Hashable
from functools import partial
from typing import Any

import numpy as np

from softeval.errors import InputError, shown
from softeval.inputs.drafts import Choices
from softeval.inputs.tables.cells import SPREADSHEET_ERRORS, looks_numeric
from softeval.partitions.base import HardPartition
from softeval.partitions.checks.names import row_name
from softeval.partitions.ids import name_key

_GAP_MARK = re.compile(r"\?*|[-\u2013\u2014]+|na|NA|(?i:n\.a\.|#?n/a|<na>|nan|null|missing)")
# Among words these are classes, as in none, mild, severe.
_GAP_MARKS_AMONG_NUMBERS = frozenset([".", "none", "None", "NONE"])
_CLUSTER_NUMBER = re.compile(r"\d{1,18}(?:\.0)?", re.ASCII)
# As a number, as text, and as typesetters and spreadsheets write it.
_MINUS_ONES = frozenset([-1, "-1", b"-1", "-1.0", b"-1.0", "\u22121", "\u20131", "(1)", "1-"])
# Terminal colours, HTML tags and Markdown's bold type, which come along with pasted text.
_MARKUP = re.compile(r"\x1b\[[\d;]*m|</?[a-z]+>|&nbsp;|\*\*")

# The first row that has a label, for an error to point at.
RowOf = Callable[[Hashable], int]


def checked_labels(
    partition: HardPartition, choices: Choices, finds_outliers: bool, may_be_ours: bool
) -> HardPartition:
    """Refuse labels that are in doubt. With ``finds_outliers``, -1 may mark outliers."""
    names, row_of = partition.clusters, partial(first_row, partition)
    if choices.ignore_case is None:
        refuse_twins(names, choices.outlier_label)
    if choices.missing == "error":
        refuse_gap_marks(names, row_of, partition._checked_ids)
    if not finds_outliers:
        return partition
    return as_outliers(partition, outlier_labels(names, row_of, may_be_ours))


def first_row(partition: HardPartition, label: Hashable) -> int:
    return int(np.argmax(partition.labels == partition.clusters.index(label)))


def spelling_key(label: str | bytes | int) -> str:
    """The label without what slips change: case, spaces, unseen characters, markup, or a .0."""
    text = _MARKUP.sub("", name_key(label))
    if not text.isascii():
        visible = (c for c in text if unicodedata.category(c) != "Cf")
        text = unicodedata.normalize("NFKC", "".join(visible))
    key = " ".join(text.casefold().split()).removesuffix(".")
    return key.partition(".")[0] if re.fullmatch(r"-?\d+\.0+", key) else key


def refuse_twins(labels: Collection[Hashable], outlier_label: Hashable) -> None:
    """Refuse two labels with one `spelling_key`, or one that misspells ``outlier_label``."""
    if outlier_label is not None and name_key(outlier_label) not in map(name_key, labels):
        labels = [*labels, outlier_label]
    if not _has_text(labels):
        return
    seen: dict[str, Hashable] = {}
    for name in (label for label in labels if isinstance(label, str | bytes | int)):
        twin = seen.setdefault(spelling_key(name), name)
        if twin != name and not _are_two_letters(name_key(twin), name_key(name)):
            way_out = "ignore_case=true joins them, and ignore_case=false keeps them apart"
            raise InputError(f"{shown(twin)} and {shown(name)} may be one label; {way_out}")


def _has_text(labels: Collection[Hashable]) -> bool:
    return any(issubclass(kind, str | bytes) for kind in set(map(type, labels)))


def _are_two_letters(one: str, other: str) -> bool:
    """Where each cluster is named by a letter, a and A may well be two of them."""
    return one != other and all(len(text) == 1 and text.isalpha() for text in (one, other))


def gap_marks(labels: Collection[Hashable]) -> list[Hashable]:
    """Those of the distinct labels that people write for a missing value."""
    if not _has_text(labels):
        return []
    texts = {label: name_key(label).strip() for label in labels if isinstance(label, str | bytes)}
    words = set(texts.values())
    marks = set(filter(_GAP_MARK.fullmatch, words)) | (words & SPREADSHEET_ERRORS)
    if "+" in words:
        marks.discard("-")
    doubtful = words & _GAP_MARKS_AMONG_NUMBERS
    if doubtful and all(map(looks_numeric, words - marks - doubtful)):
        marks |= doubtful
    found: list[Hashable] = sorted((k for k, text in texts.items() if text in marks), key=name_key)
    return found if len(found) < len(labels) else []


def refuse_gap_marks(labels: Collection[Hashable], row_of: RowOf, ids: Any) -> None:
    if marks := gap_marks(labels):
        mark, row = shown(marks[0]), row_of(marks[0])
        raise InputError(
            f"{row_name(row, ids)} has the label {mark}, which may mark a missing value; use "
            f"ignore_label={mark} to score a reference without such objects, "
            f'missing="any" if the object may be in any cluster, outlier_label={mark} if it is in '
            'none, or missing="label" if that is a class',
            row,
        )


def outlier_labels(
    labels: Collection[Hashable], row_of: RowOf, may_be_ours: bool = False
) -> list[Hashable]:
    """The spellings of -1, if the other labels are whole numbers from 0, as in scikit-learn.

    ``may_be_ours`` is for a file that softeval up to 0.3 may have written, where -1 is a cluster.
    """
    if _MINUS_ONES.isdisjoint(labels):
        return []
    found = [label for label in labels if label in _MINUS_ONES]
    others = [name_key(label) for label in labels if label not in _MINUS_ONES]
    if not all(map(_CLUSTER_NUMBER.fullmatch, others)):
        return []
    numbers = sorted({int(label.removesuffix(".0")) for label in others})
    starts_at_0 = not numbers or numbers[0] == 0
    # MATLAB's dbscan counts its clusters from 1, but -1 and 1 alone are two signed classes.
    counts_from_1 = len(numbers) > 1 and numbers == list(range(1, len(numbers) + 1))
    if counts_from_1 or (starts_at_0 and may_be_ours):
        raise InputError(
            f"the label -1 has two readings; use outlier_label={shown(found[0])} if it marks "
            "outliers, or outlier_label=None (false in a study) if it is a cluster",
            row_of(found[0]),
        )
    return found if starts_at_0 else []


def as_outliers(partition: HardPartition, labels: Collection[Hashable]) -> HardPartition:
    """The partition with these of its clusters turned into outliers."""
    if not labels:
        return partition
    is_kept = np.array([name not in labels for name in partition.clusters])
    kept = tuple(name for name in partition.clusters if name not in labels)
    places = np.append(np.where(is_kept, np.cumsum(is_kept) - 1, -1), -1)
    return HardPartition._from_parts(partition._checked_ids, kept, codes=places[partition.labels])
