"""Moving the clusters of a partition to other places, among empty ones if there are more."""

from typing import Any

import numpy as np
from scipy import sparse

from softeval.arrays import Ints, Sparse, frozen, on_pattern_of
from softeval.partitions.base import CredalPartition, HardPartition, Partition, StoredPartition
from softeval.partitions.checks.names import Names


def with_clusters_at(partition: Partition, places: Ints, names: Names) -> Partition:
    """The partition with cluster j at ``places[j]`` of these names, and of the same kind.

    A plugin's kind stays as it does in ``partition[rows]``.
    """
    ids, k = partition._checked_ids, len(names)
    stored: Any = partition
    cls = stored._class_of_parts() if isinstance(partition, StoredPartition) else None
    moved: Partition
    if cls is None or isinstance(partition, CredalPartition):
        form = partition._form
        focal = moved_columns(form.focal, places, k)
        moved = CredalPartition._from_masses(form.mass, focal, ids, names)
    elif isinstance(partition, HardPartition):
        moved = cls._from_parts(ids, names, codes=np.append(places, -1)[partition.labels])
    else:
        rows = {name: moved_columns(matrix, places, k) for name, matrix in stored._rows.items()}
        moved = cls._from_parts(ids, names, **rows)
    return moved._as_image(partition._image_shape)


def moved_columns(matrix: Sparse, places: Ints, width: int) -> Sparse:
    """Column j goes to ``places[j]`` of so many. Any further columns, such as noise, stay last."""
    n_further = matrix.shape[1] - len(places)
    places, width = np.append(places, width + np.arange(n_further)), width + n_further
    n, n_filled = matrix.shape[0], int(matrix.indptr[1])
    # Rows that fill the first columns and only trade them keep their pattern, which saves a sort.
    is_full = matrix.has_canonical_format and matrix.nnz == n * n_filled > 0
    if is_full and matrix.indices.max() == places[:n_filled].max() == n_filled - 1:
        order = np.argsort(places[:n_filled])
        data = matrix.data.reshape(n, n_filled).take(order, axis=1, mode="clip")  # skips a check
        return frozen(on_pattern_of(matrix, data.ravel(), width))
    parts = matrix.data.copy(), places[matrix.indices], matrix.indptr.copy()
    return frozen(sparse.csr_array(parts, shape=(n, width)))
