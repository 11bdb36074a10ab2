"""Laying a partition out for the compiled loop."""

from typing import Any

import numpy as np

from softeval.arrays import Floats, Sparse, dense_if_full, row_lengths
from softeval.compute.pairs.layout import LANES, Metric, Operand, Side

# Up to this many columns, finding those that a block uses costs more than it saves.
_FEW_COLUMNS = 32
_FEW_OBJECTS, _FEW_STEPS = 512, 4_000_000
_CACHE_LINE = 64


class Rows:
    """A matrix for the objects x. One that is mostly full is read dense, which is faster."""

    def __init__(self, matrix: Sparse, keep_order: bool = False) -> None:
        self.matrix = matrix
        starts, columns = (np.asarray(a, dtype=np.int64) for a in (matrix.indptr, matrix.indices))
        full = None if keep_order else _dense_rows(matrix)
        self._dense_width = 0 if full is None else int(full.shape[1])
        values = matrix.data if full is None else np.ascontiguousarray(full).reshape(-1)
        parts = starts.view(np.uint64), columns.view(np.uint64), values.view()
        for part in parts:
            part.flags.writeable = False  # one type, so that the loop is compiled once
        self._parts = parts

    def against_own(self, start: int, stop: int) -> Operand:
        """With the same matrix for the objects y of this block."""
        if width := self._dense_width:
            return self._packed_dense(self._parts[2].reshape(-1, width)[start:stop])
        starts = self.matrix.indptr[start : stop + 1]
        entries = slice(starts[0], starts[-1])
        return self._packed(
            np.diff(starts), self.matrix.indices[entries], self.matrix.data[entries]
        )

    def against(self, block: Sparse) -> Operand:
        """With other values in the same columns for the objects y."""
        if self._dense_width:
            return self._packed_dense(block.toarray())
        return self._packed(row_lengths(block), block.indices, block.data)

    def _packed_dense(self, block: Any) -> Operand:
        n, width = block.shape
        padded = np.zeros((whole_strips(n), width))
        padded[:n] = block
        strips = _aligned_zeros((len(padded) // LANES, width + 1, LANES))
        strips[:, 1:] = padded.reshape(-1, LANES, width).transpose(0, 2, 1)
        return Operand(width, *self._parts, np.zeros(0, dtype=np.uint64), strips)

    def _packed(self, lengths: Any, columns: Any, values: Floats) -> Operand:
        width = self.matrix.shape[1]
        used = np.arange(width) if width <= _FEW_COLUMNS else np.unique(columns)
        slots = np.zeros(width, dtype=np.uint64)
        slots[used] = np.arange(1, len(used) + 1)
        strips = _aligned_zeros((whole_strips(len(lengths)) // LANES, len(used) + 1, LANES))
        strip, lane = np.divmod(np.repeat(np.arange(len(lengths)), lengths), LANES)
        strips[strip, slots[columns], lane] = values
        return Operand(0, *self._parts, slots, strips)


def _dense_rows(matrix: Sparse) -> Floats | None:
    """Few rows are always dense, with at least one column, since a width of 0 means sparse."""
    if not is_few(*matrix.shape):
        return dense_if_full(matrix)
    rows: Floats = matrix.toarray() if matrix.shape[1] else np.zeros((matrix.shape[0], 1))
    return rows


def is_few(n_objects: int, n_columns: int) -> bool:
    """Whether NumPy visits all pairs in some milliseconds, so that nothing need be compiled."""
    return n_objects <= _FEW_OBJECTS and n_objects**2 * n_columns <= _FEW_STEPS


def whole_strips(count: int) -> int:
    """The count, rounded up to whole strips."""
    return -(-count // LANES) * LANES


def padded_traits(*traits: Any) -> Floats:
    """Numbers for each object, with zeros up to the end of the last strip."""
    n = len(traits[0])
    return np.pad(np.array(traits, dtype=np.float64), ((0, 0), (0, whole_strips(n) - n)))


def side_of(
    main: Operand,
    either: Operand | None = None,
    traits: Floats | None = None,
    metric: Metric = Metric.OVERLAP,
    is_nested: bool = False,
) -> Side:
    """A side, with stand-ins for the parts that the task does not read."""
    traits = np.zeros((0, 0)) if traits is None else traits
    return Side(
        main, either or main, traits, int(metric), np.zeros(main.strips.shape[1]), is_nested
    )


def _aligned_zeros(shape: tuple[int, int, int]) -> Floats:
    """A vector that straddles two cache lines takes twice as long to load."""
    size = shape[0] * shape[1] * shape[2]
    spare = np.zeros(size + _CACHE_LINE // 8)
    offset = -spare.ctypes.data % _CACHE_LINE // 8
    return spare[offset : offset + size].reshape(shape)
