"""The average of partitions of the same objects into the same clusters."""

from collections.abc import Sequence
from itertools import repeat

import numpy as np
from scipy import sparse

from softeval.arrays import Ints, Sparse, compress, dense_if_full, distinct_sets, widened, with_data
from softeval.partitions.base import CredalPartition, Partition
from softeval.partitions.fuzzy import FuzzyPartition
from softeval.partitions.moving import moved_columns


def averaged(runs: Sequence[Partition]) -> Partition:
    """The mean of the masses: fuzzy, unless some lie on sets of several clusters."""
    forms = [run._form for run in runs]
    names = forms[0].clusters[: forms[0].n_real_clusters]
    width = max(form.n_clusters for form in forms)
    focal, places = distinct_sets(sparse.vstack([widened(f.focal, width) for f in forms], "csr"))
    starts = np.cumsum([form.focal.shape[0] for form in forms[:-1]], dtype=np.int64)
    total = _sum([form.mass for form in forms], np.split(places, starts), focal.shape[0])
    mass = with_data(total, total.data / len(forms))
    average = CredalPartition._from_masses(mass, focal, runs[0]._checked_ids, names)
    shape = next((run._image_shape for run in runs if run._image_shape), None)
    if average.is_ambiguous:
        return average._as_image(shape)
    weights = widened(average.memberships_view, len(names) + 1)
    return FuzzyPartition._from_parts(runs[0]._checked_ids, names, weights=weights)._as_image(shape)


def _sum(masses: Sequence[Sparse], places: Sequence[Ints], width: int) -> Sparse:
    """The sum of the matrices, each with its columns at its own places."""
    n = masses[0].shape[0]
    if any(mass.nnz < n * width / 2 for mass in masses):
        return sum(map(moved_columns, masses, places, repeat(width)), sparse.csr_array((n, width)))
    total = np.zeros((n, width))
    for mass, own in zip(masses, places, strict=True):
        is_in_order = np.array_equal(own, np.arange(width))
        total += dense_if_full(mass if is_in_order else moved_columns(mass, own, width))
    return compress(total)
