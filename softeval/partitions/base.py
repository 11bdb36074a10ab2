"""What every kind of partition can do, given its conversion to the credal form."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self, TypeVar, cast, overload

import numpy as np
from numpy.typing import NDArray

from softeval.arrays import Bools, Floats, Ints, Sparse
from softeval.errors import InputError, SoftevalError, TooLargeError, check_choice, shown
from softeval.partitions.checks.names import AnyIds, Names, check_ids
from softeval.partitions.checks.positions import selected_rows
from softeval.partitions.ids import Ids
from softeval.partitions.pair_masses import four_masses
from softeval.registry import KINDS, is_ours

if TYPE_CHECKING:
    from softeval.partitions.credal import CredalPartition
    from softeval.partitions.hard import HardPartition

MAX_DENSE_ENTRIES = 500_000_000


class Partition(ABC):
    """Base class of all partition kinds. A new kind implements `to_credal` and nothing else.

    The credal form is computed once and kept, so a partition must not change after it is built.
    """

    kind: ClassVar[str] = "unregistered"
    # The sides of the picture whose pixels the objects are, to match it only with its like.
    _image_shape: tuple[int, ...] | None = None

    @abstractmethod
    def to_credal(self) -> CredalPartition:
        """Return the credal form: each object's masses on sets of clusters."""

    @cached_property
    def _form(self) -> CredalPartition:
        from softeval.partitions.credal import CredalPartition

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
        return four_masses(self._form, xs, ys)

    def normalized(self) -> Partition:
        """Return the partition with its outlier mass conditioned away."""
        return self._form._conditioned() if self._form.outlier_mass.any() else self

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
        from softeval.partitions.hard import HardPartition
        from softeval.partitions.regions import hardened

        check_choice("ties", ties, ("apart", "first"))
        _, labels, names = hardened(self._form, ties)
        return HardPartition._from_parts(self._checked_ids, names, codes=labels)

    def __len__(self) -> int:
        return self.n_objects

    def __getitem__(self, rows: Any) -> Partition:
        """Return some of the objects, with their ids and with all of the clusters.

        The kind stays. A plugin's kind gives its credal form, unless it defines this method or
        subclasses a built-in kind and adds no attributes.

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

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.n_objects} objects, {self.n_clusters} clusters>"


class StoredPartition(Partition):
    """An immutable kind that keeps its data as named arrays with a row for each object."""

    _rows: dict[str, Any]

    def _store(self, ids: AnyIds, clusters: Names, **rows: Any) -> None:
        n_objects = next(iter(rows.values())).shape[0]
        vars(self).update(clusters=clusters, n_objects=n_objects, _rows=rows)
        if is_ours(type(self)):
            vars(self)["_checked_ids"] = ids if ids is None or isinstance(ids, Ids) else Ids(ids)
        else:  # a subclass may go on to change them
            vars(self)["ids"] = None if ids is None else tuple(ids)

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

    def _take(self, rows: Ints | None, ids: AnyIds) -> Self:
        taken = {name: data if rows is None else data[rows] for name, data in self._rows.items()}
        return self._from_parts(ids, self.clusters, **taken)

    def __getitem__(self, rows: Any) -> Self:
        return cast(Self, super().__getitem__(rows))

    def __setattr__(self, name: str, value: object) -> None:
        if is_ours(type(self)):
            raise AttributeError(f"{type(self).__name__} is immutable; build a new one")
        super().__setattr__(name, value)


def dense(matrix: Sparse) -> NDArray[Any]:
    """A dense copy for the user, unless it would not fit in memory."""
    rows, columns = matrix.shape
    if rows * columns > MAX_DENSE_ENTRIES:
        raise TooLargeError(
            f"a dense {rows:,} x {columns:,} matrix is over the limit of {MAX_DENSE_ENTRIES:,} "
            "entries; use memberships(sparse=True), sets(sparse=True) or to_credal().mass"
        )
    return np.asarray(matrix.toarray())


Kind = TypeVar("Kind", bound=type[Partition])


def register_kind(name: str) -> Callable[[Kind], Kind]:
    """Register a subclass of `Partition` as the kind ``name``, so that ``kind=name`` builds it."""

    def register(cls: Kind) -> Kind:
        if not (isinstance(cls, type) and issubclass(cls, Partition)):
            raise InputError(f"the kind {shown(name)} must be a subclass of softeval.Partition")
        KINDS.add(name, cls)
        cls.kind = name
        return cls

    return register
