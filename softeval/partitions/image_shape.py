"""The shape of the picture whose pixels are the objects."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from softeval.arrays import Ints


class ImageShape(NamedTuple):
    """The axes of a picture, less those of length 1 and that of the clusters."""

    sides: tuple[int, ...]
    # xarray's names of the axes. A plain array has none.
    axes: tuple[Hashable, ...] = ()

    def turned_like(self, other: "ImageShape") -> Ints | None:
        """The pixels' rows in the order of ``other``, if it has these axes in another order."""
        if self.axes == other.axes or set(self.axes) != set(other.axes):
            return None
        order = [self.axes.index(axis) for axis in other.axes]
        rows = np.arange(np.prod(self.sides), dtype=np.int64).reshape(self.sides).transpose(order)
        return rows.ravel() if rows.shape == other.sides else None

    def fits(self, other: "ImageShape") -> bool:
        """Whether the sides are equal, and no axis that both name lies at different places."""
        return self.sides == other.sides and all(
            other.axes.index(axis) == place
            for place, axis in enumerate(self.axes)
            if axis in other.axes
        )

    def __str__(self) -> str:
        if not self.axes:
            return str(self.sides)
        named = zip(self.axes, self.sides, strict=True)
        return f"({', '.join(f'{axis!r}: {side}' for axis, side in named)})"
