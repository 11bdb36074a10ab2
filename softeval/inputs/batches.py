"""Reading one side of the data batch by batch, so that the cuts change nothing.

Some conventions of `as_partition` look at all the objects: -1 marks outliers only if the other
labels start at 0. A batch cannot know that. So it is read in each way that is still possible, and
`Seen` keeps what is needed to choose at the end.
"""

from collections.abc import Collection, Hashable, Mapping, Sequence, Sized
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from softeval.errors import InputError, held_warnings, shown, some, warn
from softeval.inputs.conversion import as_partition
from softeval.inputs.ignoring import OUTLIER, label_key, options_to_keep
from softeval.inputs.labels import (
    as_outliers,
    first_row,
    gap_marks,
    outlier_labels,
    refuse_gap_marks,
    refuse_twins,
)
from softeval.inputs.missing import GAP_LABEL, with_gaps_apart
from softeval.inputs.objects.fields import known_fields
from softeval.partitions.base import HardPartition, Partition
from softeval.partitions.checks.matrices import as_array
from softeval.partitions.ids import name_key

Labels = frozenset[Hashable]
# Each sort of label that a later batch may bring, and that changes what earlier ones mean.
_LATER_LABELS = ("0", "0.5", "+", "word")
_BUILD = "build each batch with as_partition"


class Meaning(NamedTuple):
    """The labels that name no cluster."""

    outliers: Labels = frozenset()
    gaps: Labels = frozenset()

    def of(self, labels: Labels) -> "Meaning":
        return Meaning(self.outliers & labels, self.gaps & labels)


class Reading(NamedTuple):
    """What is assumed of the labels whose meaning a batch leaves open."""

    open_labels: Labels = frozenset()
    assumed: Meaning = Meaning()

    def fits(self, meaning: Meaning) -> bool:
        return meaning.of(self.open_labels) == self.assumed


@dataclass(frozen=True)
class Seen:
    """What the batches of one side have shown."""

    ignore_label: Hashable = None
    # Labels that came as they are, and the clusters of partitions that came built.
    labels: Labels = frozenset()
    built: frozenset[str] = frozenset()
    # The names of matrices' columns, and the widths of those whose columns are only numbered.
    columns: frozenset[str] = frozenset()
    widths: frozenset[int] = frozenset()
    # Any of "fractions", "sets" and "empty rows" in matrices, and "outliers" in built labels.
    signs: frozenset[str] = frozenset()

    def read(self, batch: Any) -> tuple["Seen", dict[Reading, Partition]]:
        """What has been seen with this batch, and the batch under each possible reading."""
        blank = Seen(self.ignore_label)
        if isinstance(batch, Partition) or _is_fit(batch):
            built = as_partition(batch)
            return self | blank._of_built(built), {Reading(): self._with_ignored_label(built)}
        partition, has_empty_rows = self._converted(batch)
        if not isinstance(partition, HardPartition):
            return self | blank._of_soft(partition, batch, has_empty_rows), {Reading(): partition}
        labels = frozenset(partition.clusters)
        if self._missing == "error":
            # Beside a +, only those are marks that no later label can make a class.
            refuse_gap_marks([*labels, "+"], partial(first_row, partition), partition._checked_ids)
        meanings = {self._meaning_among([*labels, later]).of(labels) for later in _LATER_LABELS}
        special = [meaning.outliers | meaning.gaps for meaning in meanings]
        open_labels = frozenset.union(*special) - frozenset.intersection(*special)
        return self | replace(blank, labels=labels), {
            Reading(open_labels, meaning.of(open_labels)): self._meaning(partition, meaning)
            for meaning in meanings
        }

    def __or__(self, other: "Seen") -> "Seen":
        """Both together, if their clusters can be matched."""
        sets = ("labels", "built", "columns", "widths", "signs")
        both = replace(self, **{name: getattr(self, name) | getattr(other, name) for name in sets})
        if both != self:
            both._check()
        return both

    def settled(self) -> Meaning:
        """What the labels mean, as `as_partition` would find if it got them all at once."""
        if self._missing == "error" and (marks := gap_marks(self.labels)):
            raise InputError(
                f"it has the label {shown(marks[0])}, which may mark a missing value; "
                f'use ignore_label= for a reference, or {_BUILD} and missing="label"'
            )
        if "empty rows" in self.signs and "sets" not in self.signs:
            raise InputError(
                f"it has rows of zeros and none with several ones, so its kind is "
                f'unclear; {_BUILD} and kind="rough" if those objects are outliers'
            )
        meaning, key = self._meaning_among(self.labels), self._ignored
        names = self.built | {cluster_key(label) for label in self.labels - meaning.outliers}
        if (meaning.outliers or "outliers" in self.signs) and OUTLIER in names and key != OUTLIER:
            raise InputError(
                f"some batches have outliers, and in others -1 is a cluster; "
                f"{_BUILD} and the same outlier_label="
            )
        if "outliers" in self.signs and key not in (None, OUTLIER, *names):
            raise InputError(
                f"it has no label {shown(self.ignore_label)}, but has outliers, whose "
                "label it does not keep; use ignore_label=-1 to leave those out"
            )
        return meaning

    @property
    def _ignored(self) -> str | None:
        return None if self.ignore_label is None else label_key(self.ignore_label)

    @property
    def _missing(self) -> str:
        options = {} if self.ignore_label is None else options_to_keep(self.ignore_label)
        return str(options.get("missing", "error"))

    def _converted(self, batch: Any) -> tuple[Partition, bool]:
        """The batch with its labels as they are, and whether only empty rows show its kind."""
        options: dict[str, Any] = {
            "transpose": False,
            "outlier_label": None,
            "missing": self._missing,
        }
        if _holds_words(batch):
            batch = _with_gaps_labelled(batch) if self._missing == "apart" else batch
            options["missing"] = "label"
        try:
            with held_warnings() as messages:
                partition = as_partition(batch, **options)
        except InputError:
            if sparse.issparse(batch) or as_array(batch, "the partition").ndim == 2:
                with suppress(InputError):
                    return as_partition(batch, "rough", **options), True
            raise
        for message in messages:
            if "empty core" not in message:  # a later batch may fill it
                warn(message)
        return partition, False

    def _of_built(self, partition: Partition) -> "Seen":
        seen = replace(self, built=frozenset(map(cluster_key, partition.clusters)))
        if not isinstance(partition, HardPartition):
            return replace(seen, widths=_width_if_numbered(partition))
        return replace(seen, signs=frozenset(["outliers"] if partition.labels.min() < 0 else []))

    def _of_soft(self, partition: Partition, batch: Any, has_empty_rows: bool) -> "Seen":
        names = frozenset(map(cluster_key, partition.clusters))
        if OUTLIER in names:
            raise InputError(f"-1 may mark outliers or be a cluster; {_BUILD} and outlier_label=")
        signs = {
            "empty rows": has_empty_rows,
            "sets": partition.kind == "rough" and partition._form.is_ambiguous,
            "fractions": partition.kind == "fuzzy" and not partition._form.is_hard,
        }
        seen = replace(self, signs=frozenset(sign for sign, holds in signs.items() if holds))
        shape: Any = getattr(batch, "shape", ())
        is_matrix = len(shape) == 2 and shape[0] == partition.n_objects
        if is_matrix or (
            isinstance(batch, list | tuple) and isinstance(batch[0], list | tuple | np.ndarray)
        ):
            return replace(seen, columns=names, widths=_width_if_numbered(partition))
        return seen

    def _check(self) -> None:
        refuse_twins(self.labels, None if self._missing == "apart" else self.ignore_label)
        if len(self.widths) > 1:
            raise InputError(
                f"it has {min(self.widths)} clusters in one batch and {max(self.widths)} "
                "in another, and they have no names to be matched by; give every batch all the "
                "columns, or name them"
            )
        names = self.built | set(map(cluster_key, self.labels)) - {OUTLIER, self._ignored}
        known = self.columns
        if self.widths:
            names, known = names | known, frozenset(map(str, range(min(self.widths))))
        if known and (unknown := sorted(names - known)):
            raise InputError(
                f"it has the cluster {shown(unknown[0])} in one batch, and only the "
                f"columns {some(sorted(known))} in another; name the clusters alike in all"
            )
        if "fractions" in self.signs and self.signs & {"sets", "empty rows"}:
            raise InputError(
                f"it has fractions in one batch, and rows that do not sum to 1 in "
                f"another, so its kind is unclear; {_BUILD} and kind="
            )

    def _meaning_among(self, labels: Collection[Hashable]) -> Meaning:
        gaps = frozenset(gap_marks([*labels]) if self._missing == "apart" else ())
        if self._ignored == OUTLIER:
            return Meaning(gaps=gaps)
        others = [label for label in labels if label not in gaps]
        try:
            return Meaning(frozenset(outlier_labels(others, lambda label: 0)), gaps)
        except InputError as error:
            raise InputError(f"{error}; to say which, {_BUILD}") from None

    def _meaning(self, partition: HardPartition, meaning: Meaning) -> Partition:
        """The partition in which the labels mean this."""
        meant: Partition = as_outliers(partition, meaning.outliers)
        if meaning.gaps - {GAP_LABEL}:
            is_gap = np.array([label in meaning.gaps for label in (*partition.clusters, None)])
            meant = with_gaps_apart(meant, is_gap[partition.labels])
        return self._with_ignored_label(meant)

    def _with_ignored_label(self, partition: Partition) -> Partition:
        """The door refuses outliers where the label to ignore is absent. `settled` does that."""
        if self._ignored in (None, OUTLIER) or not isinstance(partition, HardPartition):
            return partition
        codes = partition.labels
        if codes.min() >= 0 or self._ignored in map(cluster_key, partition.clusters):
            return partition
        names = (*partition.clusters, self._ignored)
        labelled = HardPartition._from_parts(partition._checked_ids, names, codes=codes)
        return labelled._as_image(partition._image_shape)


def cluster_key(name: Hashable) -> str:
    """What clusters are matched by. True is 1, as it is where both stand in one column."""
    return name_key(int(name) if isinstance(name, bool) else name)


def is_empty(batch: Any) -> bool:
    """Whether a batch has no rows."""
    if getattr(batch, "ndim", 0):
        return bool(batch.shape[0] == 0)
    return isinstance(batch, Sized) and not isinstance(batch, str) and len(batch) == 0


def _is_fit(batch: Any) -> bool:
    """Another tool's result says for itself which label marks the outliers."""
    if isinstance(batch, Mapping):
        return bool(known_fields(batch))
    is_data = isinstance(batch, Sequence) or hasattr(batch, "__array__") or sparse.issparse(batch)
    return not is_data or hasattr(batch, "_fields")


def _holds_words(batch: Any) -> bool:
    """Whether this is one column of labels, among which there may be marks such as ?."""
    if not (isinstance(batch, list | tuple) or getattr(batch, "ndim", 0) == 1):
        return False
    if getattr(getattr(batch, "dtype", None), "kind", "O") not in "OUST":
        return False
    return all(
        isinstance(label, Hashable) and not isinstance(label, frozenset | tuple) for label in batch
    )


def _with_gaps_labelled(labels: Any) -> Any:
    import pandas as pd

    index = labels.index if isinstance(labels, pd.Series) else None
    column = pd.Series(as_array(labels, "the reference"), index, dtype=object)
    return column.where(column.notna(), GAP_LABEL)


def _width_if_numbered(partition: Partition) -> frozenset[int]:
    is_numbered = partition.clusters == tuple(range(partition.n_clusters))
    return frozenset([partition.n_clusters] if is_numbered else [])
