"""Objects that are picked by their positions, by a mask or by a slice."""

from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from softeval.arrays import Ints
from softeval.errors import InputError, shown


def pairs_of_positions(xs: Any, ys: Any, n_objects: int) -> Ints:
    """The two broadcast against each other, and stacked on a new first axis."""
    first, second = _positions("xs", xs, n_objects), _positions("ys", ys, n_objects)
    try:
        return np.stack(np.broadcast_arrays(first, second))
    except ValueError:
        raise InputError(
            f"xs has the shape {first.shape} and ys {second.shape}; give one y for each x"
        ) from None


def _positions(name: str, given: Any, n_objects: int, least: int = 0) -> Ints:
    """Whole numbers from ``least`` to the last position, in an array of any shape."""
    wanted = f"positions of objects, which are whole numbers from {least} to {n_objects - 1}"
    positions = _array_of(given)
    if positions.size and positions.dtype.kind not in "iu":
        raise InputError(f"{name}={shown(given)} must be {wanted}")
    if (outside := positions[(positions < least) | (positions >= n_objects)]).size:
        raise InputError(f"{name} holds {shown(outside[0])}; give {wanted}")
    return positions.astype(np.int64)


def selected_rows(rows: Any, n_objects: int) -> Ints:
    """The positions, from 0, of the objects in ``partition[rows]``."""
    if isinstance(rows, slice):
        positions = _in_slice(rows, n_objects)
    elif (array := _one_dimensional(rows)).dtype.kind != "b":
        positions = _positions("rows", array, n_objects, -n_objects) % n_objects
    elif len(array) == n_objects:
        positions = np.flatnonzero(array)
    else:
        raise InputError(
            f"the mask has {len(array)} values and the partition {n_objects} objects; "
            "give True or False for each object"
        )
    if not len(positions):
        raise InputError("no object is selected, and a partition needs at least one")
    return positions


def _in_slice(rows: slice, n_objects: int) -> Ints:
    try:
        return np.arange(*rows.indices(n_objects), dtype=np.int64)
    except (TypeError, ValueError):
        raise InputError(f"{shown(rows)} must hold whole numbers, and no step of 0") from None


def _one_dimensional(rows: Any) -> NDArray[Any]:
    if isinstance(rows, Integral) and not isinstance(rows, bool):
        raise InputError(
            f"p[{rows}] is one position, not a selection; use p[[{rows}]] for a partition of that "
            f"object, or p.memberships()[{rows}] for its memberships"
        )
    if isinstance(rows, tuple):
        raise InputError(
            "a partition takes one index, for its objects; give positions as a list, or use "
            "p.memberships()[rows, columns]"
        )
    array = _array_of(rows)
    if np.ma.is_masked(rows) or array.ndim != 1 or (array.size and array.dtype.kind not in "biu"):
        raise InputError(
            f"cannot select objects by {shown(rows)}; give a slice, a list of positions (whole "
            "numbers, not ids), or a mask with True or False for each object"
        )
    return array


def _array_of(given: Any) -> NDArray[Any]:
    try:
        return np.asarray(given)
    except ValueError:  # ragged
        return np.asarray(None)
