"""What the compiled loop and its callers agree on."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from softeval.arrays import Floats

# The loop takes one object x against a strip of this many objects y.
LANES = 16

Places = NDArray[np.uint64]


class Task(IntEnum):
    """What is summed over the pairs."""

    HRHS = 0
    HRHS_BY_DISTANCE = 1
    DISTANCES = 2  # not summed, but written out
    CAMPELLO_MIN = 3
    CAMPELLO_PRODUCT = 4
    FRIGUI = 5
    JOUSSELME = 6
    BELIEF = 7
    ALPHA = 8


class Metric(IntEnum):
    """How the distance of two rows of memberships is found."""

    OVERLAP = 0  # half the L1 distance, as 1 less the sum of the smaller memberships
    L1 = 1
    L2 = 2
    CHEBYSHEV = 3


class Operand(NamedTuple):
    """Rows for the objects x, and dense strips for a block of objects y."""

    dense_width: int  # 0 for sparse rows; dense ones use only values and strips
    starts: Places
    columns: Places
    values: Floats
    slots: Places  # for each column, its row in a strip; row 0 holds zeros
    strips: Floats  # strips x rows x LANES


class Side(NamedTuple):
    """One partition, as the loop reads it."""

    main: Operand
    either: Operand  # for four-state masses only
    traits: Floats  # a few numbers x objects, padded to whole strips
    metric: int
    scratch: Floats  # zeros, one for each row of a strip
    is_nested: bool  # whether `either` holds `NestedSets`: levels for x, plausibilities for y
