"""What is passed around while an input becomes a partition."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import Any, NamedTuple, Self
from weakref import WeakSet

from softeval.partitions.borrowed import Loan
from softeval.partitions.image_shape import ImageShape


class Draft(NamedTuple):
    """A partition before any kind has checked it."""

    # The first argument of a kind's class, the kind if the input tells it, and other arguments.
    data: Any
    kind: str | None
    arguments: dict[str, Any]
    # What was decided on the way, for ``softeval inspect``.
    notes: Mapping[str, str] = MappingProxyType({})
    # Ids that were kept apart from the data, and so are not transposed with them.
    ids_beside: Any = None
    # Whether the input does not tell its kind, so that the user or the conventions must.
    is_bare: bool = False
    # Whether softeval wrote these labels, so that -1 or ? is a label like any other.
    is_literal: bool = False
    # Whether the data are a sparse matrix with a column for each label, made from a long table or
    # from a set or dict for each object.
    has_labelled_columns: bool = False
    # The shape of the picture, if the objects are pixels.
    image_shape: ImageShape | None = None

    def noting(self, **notes: str) -> Self:
        return self._replace(notes={**notes, **self.notes})

    def given(self, **arguments: Any) -> Self:
        return self._replace(arguments={**self.arguments, **arguments})


class Choices(NamedTuple):
    """The user's options, as far as they decide how the input is read."""

    # Which part of the input is the partition, and how it is laid out.
    kind: str | None = None
    name: Any = None
    columns: Any = None
    layout: str | None = None
    id_column: Any = None
    # The list in ``ids=``, which may name objects that no community or long table does.
    all_ids: Any = None
    transpose: bool | None = None
    cluster_axis: Any = None
    noise: Any = None
    normalize: bool = False
    has_focal: bool = False
    stray_rows: str | None = None

    # What a label or a gap means.
    missing: str = "error"
    ignore_case: bool | None = None
    outlier_label: Any = None
    # Whether the user gave ``outlier_label=``. If that is None, -1 is a cluster.
    states_outliers: bool = False

    @property
    def picks_columns(self) -> bool:
        return any(option is not None for option in (self.name, self.columns, self.id_column))

    @property
    def has_noise_column(self) -> bool:
        return not isinstance(self.noise, bool | None)

    @property
    def label_of_outliers(self) -> Any:
        """The label that the user gives to outliers, by ``noise=`` or by ``outlier_label=``."""
        return self.noise if self.has_noise_column else self.outlier_label


@dataclass
class Source:
    """Where an input comes from, and the record of how it was taken."""

    notes: dict[str, str] = field(default_factory=dict)
    # Whether it is a file of labels under the bare header that softeval up to 0.3 wrote.
    may_be_ours: bool = False
    # Where a row of the input stands in its file, such as "line 7".
    place_of: Callable[[int], str] | None = None
    # Given by a caller that lends its array for one call, and then ends the loans that are left.
    loans: WeakSet[Loan] | None = None
