"""The table that the classical scores read."""

import numpy as np

from softeval.arrays import Sparse, column_sums, row_sums, with_data
from softeval.measures.counting import check_table_size, soft_table
from softeval.measures.sharing import shared
from softeval.partitions.base import CredalPartition


@shared
def used_table(reference: CredalPartition, candidate: CredalPartition) -> Sparse:
    """The contingency table of the memberships, without its empty rows and columns."""
    check_table_size(reference.memberships_view, candidate.memberships_view)
    table = soft_table(reference, candidate)
    table = table[np.flatnonzero(row_sums(table))][:, np.flatnonzero(column_sums(table))]
    return with_data(table, table.data)
