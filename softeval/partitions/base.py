"""The base class of all kinds, and the two kinds that every partition converts to.

`Partition`, `CredalPartition` and `HardPartition` are defined by each other, so they share this
module. What they check and compute lies in modules that know none of them.
"""

from __future__ import annotations

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from functools import cached_property, wraps
from typing import Any, ClassVar, Literal, Self, TypeVar, cast, overload

import numpy as np
from numpy.typing import NDArray

from softeval import arrays
from softeval.arrays import Bools, Floats, Ints, Sparse, frozen, one_hot, row_lengths
from softeval.errors import (
    InputError,
    SoftevalError,
    TooLargeError,
    check_choice,
    check_flag,
    shown,
)
from softeval.options import option_names
from softeval.partitions.checks.focal import focal_table, masses_on_sets
from softeval.partitions.checks.labels import coded_labels
from softeval.partitions.checks.matrices import weight_matrix
from softeval.partitions.checks.names import AnyIds, Names, check_ids, row_name, unused_name
from softeval.partitions.checks.positions import pairs_of_positions, selected_rows
from softeval.partitions.hardening import hardened_labels
from softeval.partitions.ids import Ids
from softeval.partitions.image_shape import ImageShape
from softeval.partitions.masses import Masses, singletons_and_empty
from softeval.partitions.pair_masses import PairMasses
from softeval.registry import KINDS

MAX_DENSE_ENTRIES = 500_000_000

Conversion = TypeVar("Conversion", bound=Callable[..., Any])


def _keeping_image_shape(convert: Conversion) -> Conversion:
    """For a method that gives another partition of the same objects."""

    @wraps(convert)
    def converted(self: Partition, *args: Any, **options: Any) -> Any:
        result = convert(self, *args, **options)
        return result._as_image(self._image_shape) if isinstance(result, Partition) else result

    return cast(Conversion, converted)


class Partition(ABC):
    """Base class of all partition kinds. A new kind implements `to_credal` and nothing else.

    The credal form is computed once and kept, so a partition must not change after it is built.

    ``len(p)`` is the number of objects, and ``np.asarray(p)`` is `memberships`. ``p[rows]`` takes
    a slice, a mask or positions. If these repeat, further copies of the id "a" are "a#2", "a#3"
    and so on. The kind stays; but a plugin's kind with a `to_credal` of its own gives its credal
    form, and a subclass with attributes of its own gives the built-in kind.
    """

    kind: ClassVar[str] = "unregistered"
    # The keywords of a registered kind's constructor.
    _options: ClassVar[list[str]]
    # The shape of the picture whose pixels the objects are, to match it only with its like.
    _image_shape: ImageShape | None = None

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        for name in vars(cls).keys() & {"to_credal", "normalized", "harden"}:
            setattr(cls, name, _keeping_image_shape(vars(cls)[name]))

    @abstractmethod
    def to_credal(self) -> CredalPartition:
        """Return the credal form: each object's masses on sets of clusters."""

    @cached_property
    def _form(self) -> CredalPartition:
        form: object = self.to_credal()
        if not isinstance(form, CredalPartition):
            found = f"{type(self).__name__}.to_credal() returned {shown(form)}"
            raise SoftevalError(f"{found}; it must return a CredalPartition")
        return form

    @cached_property
    def n_objects(self) -> int:
        """The number of objects."""
        return self._form.n_objects

    @cached_property
    def n_clusters(self) -> int:
        """The number of the user's clusters, empty ones included."""
        return len(self.clusters)

    @cached_property
    def ids(self) -> Names | None:
        """The names of the objects, or None."""
        return self._form.ids

    @cached_property
    def _checked_ids(self) -> Ids | None:
        """The ids as the library passes them on. A plugin may hold them in any list."""
        return check_ids(self.ids, self.n_objects)

    @cached_property
    def clusters(self) -> Names:
        """The names of the clusters, in the order of the columns."""
        return self._form.clusters

    @overload
    def memberships(self, *, sparse: Literal[False] = False) -> Floats: ...
    @overload
    def memberships(self, *, sparse: Literal[True]) -> Sparse: ...
    def memberships(self, *, sparse: bool = False) -> Any:
        """Return the memberships view: each set's mass shared equally among its clusters.

        Rows sum to 1. After the user's clusters come the extra three-way cluster and then the
        noise column, where they exist.
        """
        view = self.memberships_view
        return view.copy() if sparse else dense(view)

    @overload
    def sets(self, *, sparse: Literal[False] = False) -> Bools: ...
    @overload
    def sets(self, *, sparse: Literal[True]) -> Sparse: ...
    def sets(self, *, sparse: bool = False) -> Any:
        """Return the sets view: each object's set of greatest mass, as a row of booleans.

        Tied sets are joined. Objects left with the empty set share one last noise column.
        """
        view = self.sets_view.astype(bool)
        return view if sparse else dense(view)

    @property
    def memberships_view(self) -> Sparse:
        """`memberships` without a copy, as a read-only SciPy sparse array."""
        return self._form.memberships_view

    @property
    def sets_view(self) -> Sparse:
        """`sets` without a copy, as a read-only SciPy sparse array of 0/1."""
        return self._form.sets_view

    @overload
    def belief(self, *, sparse: Literal[False] = False, extra_cluster: bool = False) -> Floats: ...
    @overload
    def belief(self, *, sparse: Literal[True], extra_cluster: bool = False) -> Sparse: ...
    def belief(self, *, sparse: bool = False, extra_cluster: bool = False) -> Any:
        """Return the mass on each cluster alone, objects x clusters: a soft lower approximation.

        ``extra_cluster=True`` appends the extra three-way cluster, where there is one.
        """
        return self._by_cluster(self._form._beliefs, sparse, extra_cluster)

    @overload
    def plausibility(
        self, *, sparse: Literal[False] = False, extra_cluster: bool = False
    ) -> Floats: ...
    @overload
    def plausibility(self, *, sparse: Literal[True], extra_cluster: bool = False) -> Sparse: ...
    def plausibility(self, *, sparse: bool = False, extra_cluster: bool = False) -> Any:
        """Return the mass on the sets that hold each cluster: a soft upper approximation.

        Like `belief` it is objects x clusters, and outlier mass counts for no cluster.
        """
        return self._by_cluster(self._form._plausibilities, sparse, extra_cluster)

    def _by_cluster(self, view: Sparse, sparse: bool, extra_cluster: bool) -> Any:
        if self._form.has_extra_cluster and not extra_cluster:
            view = view[:, :-1]
        return view if sparse else dense(view)

    def pair_masses(self, xs: Any, ys: Any) -> Floats:
        """Return the masses of pairs of objects on "outlier", "same", "different" and "either".

        The two objects draw their sets independently, even if they are one object. A pair is
        "outlier" if a set is empty, "same" if both are the same single cluster, "different" if they
        are disjoint, and "either" otherwise.

        Parameters
        ----------
        xs, ys
            Positions of objects, from 0. They are broadcast against each other, as in NumPy, and
            the result has one more axis, for the four masses.

        Examples
        --------
        >>> from softeval import RoughPartition
        >>> RoughPartition([[1, 0], [1, 1], [0, 1]]).pair_masses([0, 0], [1, 2])
        array([[0., 0., 0., 1.],
               [0., 0., 1., 0.]])
        """
        pairs = pairs_of_positions(xs, ys, self.n_objects)
        if not pairs.size:
            return np.zeros((*pairs.shape[1:], 4))
        # Only the objects asked for, so that a few pairs of a large partition are cheap.
        rows, places = np.unique(pairs, return_inverse=True)
        masses = PairMasses(self._form._take(rows, None)).all_four(*places.reshape(2, -1))
        return masses.reshape(*pairs.shape[1:], 4)

    @_keeping_image_shape
    def normalized(self) -> Partition:
        """Return the partition with its outlier mass conditioned away."""
        return self._form._conditioned() if self._form.outlier_mass.any() else self

    @_keeping_image_shape
    def harden(self, ties: str = "apart") -> HardPartition:
        """Give each object the cluster of its largest membership, as ``region="hardened"`` does.

        An object whose noise column is the largest becomes an outlier. The extra three-way cluster
        never wins.

        Parameters
        ----------
        ties
            "apart" makes each set of tied clusters, such as a boundary, a label of its own.
            "first" gives a tied object to the first of its clusters, so the result depends on the
            order of the clusters.

        Examples
        --------
        >>> import softeval as se
        >>> se.RoughPartition([[1, 0], [1, 1]], clusters=["a", "b"]).harden().clusters
        ('a', 'b', 'a|b')
        """
        check_choice("ties", ties, ("apart", "first"))
        labels, names = hardened_labels(self._form, ties)
        return HardPartition._from_parts(self._checked_ids, names, codes=labels)

    def __len__(self) -> int:
        return self.n_objects

    def __getitem__(self, rows: Any) -> Partition:
        """Return some of the objects, with their ids and with all of the clusters.

        A plugin's kind may define this method in order to stay that kind.

        Parameters
        ----------
        rows
            A slice, a boolean mask, or positions, which may be negative and may repeat. Ids stay
            distinct: further copies of the object "a" are named "a#2", "a#3" and so on.

        Examples
        --------
        >>> from softeval import HardPartition
        >>> HardPartition([0, 0, 1], ids=["a", "b", "c"])[[-1, 0, 0]].ids
        ('c', 'a', 'a#2')
        """
        positions, ids = selected_rows(rows, self.n_objects), self._checked_ids
        if np.array_equal(positions, np.arange(self.n_objects)):
            return self._take(None, ids)
        return self._take(positions, None if ids is None else ids.of_selection(positions))

    # Python would otherwise iterate by p[0], p[1] and so on.
    __iter__: ClassVar[None] = None
    __reversed__: ClassVar[None] = None

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        """Return `memberships`, for ``np.asarray(p)``."""
        if copy is False:
            raise ValueError("a partition is stored sparse, so its array is always a copy")
        return np.asarray(self.memberships(), dtype=dtype)

    def _take(self, rows: Ints | None, ids: AnyIds) -> Partition:
        """The given rows (None for all) under new ids. A plugin's kind gives its credal form."""
        return self._form._take(rows, ids)

    def _as_image(self, shape: ImageShape | None) -> Self:
        """The same partition, of the pixels of an image of this shape. None changes nothing."""
        if shape is None or shape == self._image_shape:
            return self
        image = copy.copy(self)
        vars(image).pop("_form", None)
        vars(image)["_image_shape"] = shape
        return image

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.n_objects} objects, {self.n_clusters} clusters>"


class StoredPartition(Partition):
    """An immutable kind that keeps its data as named arrays with a row for each object."""

    _rows: dict[str, Any]
    _has_own_attributes = False

    def _store(self, ids: AnyIds, clusters: Names, **rows: Any) -> None:
        n_objects = next(iter(rows.values())).shape[0]
        vars(self).update(clusters=clusters, n_objects=n_objects, _rows=rows)
        vars(self)["_checked_ids"] = ids if ids is None or isinstance(ids, Ids) else Ids(ids)

    @cached_property
    def ids(self) -> Names | None:
        """The names of the objects, or None."""
        return None if self._checked_ids is None else tuple(self._checked_ids)

    @classmethod
    def _from_parts(cls, ids: AnyIds, clusters: Names, **rows: Any) -> Self:
        """Build from arrays that are known to be valid."""
        partition = cls.__new__(cls)
        partition._store(ids, clusters, **rows)
        return partition

    def _class_of_parts(self) -> type[Self] | None:
        """The class that other rows can be given to, or None if only the credal form is sound.

        A subclass's own attributes cannot be cut into rows, and its own `to_credal` may read any.
        """
        cls = type(self)
        built_in = next(parent for parent in cls.__mro__ if StoredPartition in parent.__bases__)
        if cls.to_credal is not vars(built_in)["to_credal"]:
            return None
        return built_in if self._has_own_attributes else cls

    def _take(self, rows: Ints | None, ids: AnyIds) -> Self:
        if (cls := self._class_of_parts()) is None:
            return cast(Self, super()._take(rows, ids))
        if rows is None:
            return cls._from_parts(ids, self.clusters, **self._rows)._as_image(self._image_shape)
        return cls._from_parts(ids, self.clusters, **{k: v[rows] for k, v in self._rows.items()})

    def __getitem__(self, rows: Any) -> Self:
        return cast(Self, super().__getitem__(rows))

    def __setattr__(self, name: str, value: object) -> None:
        if hasattr(Partition, name) or hasattr(Masses, name):
            raise AttributeError(f"{type(self).__name__} is immutable; build a new one")
        vars(self)["_has_own_attributes"] = True
        super().__setattr__(name, value)


Kind = TypeVar("Kind", bound=type[Partition])


def register_kind(name: str) -> Callable[[Kind], Kind]:
    """Register a subclass of `Partition` as the kind ``name``, so that ``kind=name`` builds it."""

    def register(cls: Kind) -> Kind:
        if not (isinstance(cls, type) and issubclass(cls, Partition)):
            raise InputError(f"the kind {shown(name)} must be a subclass of softeval.Partition")
        KINDS.add(name, cls)
        cls.kind, cls._options = name, option_names(cls, skip=1)
        return cls

    return register


@register_kind("credal")
class CredalPartition(Masses, StoredPartition):
    """Masses on sets of clusters; mass on the empty set marks an outlier.

    Parameters
    ----------
    mass
        Objects x focal sets, dense or sparse. Each row sums to 1.
    focal
        The set of each column: a focal sets x clusters matrix of 0/1, or a list of Python sets.
    ids, clusters
        Names of the objects and of the clusters.
    normalize
        Rescale rows to sum to 1, however far from it they are.
    extra_cluster
        Whether the last cluster is the extra one of a three-way partition, and so no real one.

    Examples
    --------
    >>> p = CredalPartition([[0.5, 0.5, 0], [0, 0.2, 0.8]], [{"a"}, {"a", "b"}, set()])
    >>> p.memberships()
    array([[0.75, 0.25, 0.  ],
           [0.1 , 0.1 , 0.8 ]])
    """

    def __init__(
        self,
        mass: Any,
        focal: Any,
        *,
        ids: Any = None,
        clusters: Any = None,
        normalize: bool = False,
        extra_cluster: bool = False,
    ) -> None:
        matrix = weight_matrix(mass, "mass", ids)
        sets, names = focal_table(focal, clusters)
        masses, sets = masses_on_sets(matrix, sets, normalize)
        check_flag("extra_cluster", extra_cluster)
        vars(self)["has_extra_cluster"] = bool(extra_cluster)
        self._store_masses(masses, sets, matrix.ids, names)

    @classmethod
    def _from_masses(cls, mass: Sparse, focal: Sparse, ids: AnyIds, clusters: Names) -> Self:
        """Build from positive masses on distinct sets, known to be valid.

        A column of ``focal`` after the clusters is the extra one of a three-way partition.
        """
        form = cls.__new__(cls)
        if focal.shape[1] > len(clusters):
            clusters = (*clusters, unused_name("elsewhere", clusters))
            vars(form)["has_extra_cluster"] = True
        form._store_masses(mass, focal, ids, clusters)
        return form

    @classmethod
    def _from_sets(cls, sets: Sparse, ids: AnyIds, clusters: Names) -> Self:
        """Build from the one set that holds all of each object's mass."""
        focal, places = arrays.distinct_sets(sets)
        return cls._from_masses(one_hot(places, focal.shape[0]), focal, ids, clusters)

    def _store_masses(self, mass: Sparse, focal: Sparse, ids: AnyIds, names: Names) -> None:
        used = np.flatnonzero(arrays.column_sums(mass))
        if len(used) < focal.shape[0]:
            mass = arrays.widened(mass, len(used)) if used[-1] == len(used) - 1 else mass[:, used]
            focal = focal[used]
        self._store(ids, names, mass=frozen(mass))
        vars(self)["_focal"] = frozen(focal)

    def _take(self, rows: Ints | None, ids: AnyIds) -> CredalPartition:
        if rows is None:
            return self._with_mass(self.mass, ids)._as_image(self._image_shape)
        return self._with_mass(self.mass[rows], ids)

    def _with_mass(self, mass: Sparse, ids: AnyIds) -> CredalPartition:
        """Other masses on the same sets of the same clusters."""
        cls = self._class_of_parts() or CredalPartition
        return cls._from_masses(mass, self._focal, ids, self.clusters[: self.n_real_clusters])

    def to_credal(self) -> CredalPartition:
        return self

    @property
    def _form(self) -> CredalPartition:
        # Caching it would make a reference cycle, and large forms would outlive their use.
        return self

    def _conditioned(self) -> CredalPartition:
        mass = self.mass
        kept = arrays.with_data(mass, mass.data * (row_lengths(self._focal) > 0)[mass.indices])
        return self._with_mass(self._rescaled(kept, arrays.row_sums(kept)), self._checked_ids)

    def _rescaled(self, matrix: Sparse, totals: Floats) -> Sparse:
        """Each row over the object's mass that is no outlier mass."""
        if not totals.all():
            row = int(np.argmin(totals))
            raise InputError(
                f"{row_name(row, self.ids)} has all its mass on the empty set, so nothing is left "
                "to normalize; keep the outlier mass, or drop the object",
                row,
            )
        return arrays.scale_rows(matrix, totals)


@register_kind("hard")
class HardPartition(StoredPartition):
    """One label for each object.

    Parameters
    ----------
    labels
        Whole numbers or words. -1 is a label like any other.
    outlier_label
        The label of the objects that belong to no cluster.
    ids
        Names of the objects.
    clusters
        Names of the clusters: the labels in the order wanted, with any empty clusters, or else
        names for the labels 0, 1, 2 and so on.

    Examples
    --------
    >>> HardPartition([0, 0, 1, -1], outlier_label=-1)
    <HardPartition: 4 objects, 2 clusters>
    """

    def __init__(
        self, labels: Any, outlier_label: Hashable = None, *, ids: Any = None, clusters: Any = None
    ) -> None:
        ids, names, codes = coded_labels(labels, outlier_label, ids, clusters)
        self._store(ids, names, codes=codes)

    @property
    def labels(self) -> NDArray[np.int64]:
        """Each object's position in ``clusters``, or -1 for an outlier."""
        return np.array(self._rows["codes"], dtype=np.int64)

    def to_credal(self) -> CredalPartition:
        k = self.n_clusters
        mass, focal = one_hot(self.labels % (k + 1), k + 1), singletons_and_empty(k)
        return CredalPartition._from_masses(mass, focal, self._checked_ids, self.clusters)


def dense(matrix: Sparse) -> NDArray[Any]:
    """A dense copy for the user, unless it would not fit in memory."""
    rows, columns = matrix.shape
    if rows * columns > MAX_DENSE_ENTRIES:
        raise TooLargeError(
            f"a dense {rows:,} x {columns:,} matrix is over the limit of {MAX_DENSE_ENTRIES:,} "
            "entries; use memberships(sparse=True), sets(sparse=True) or to_credal().mass"
        )
    return np.asarray(matrix.toarray())
