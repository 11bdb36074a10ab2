"""Partitions that version 0.2.0 pickled, some with their views computed. Never regenerate them."""

import pickle

import numpy as np
import pytest
from support import ROOT

import softeval as se

PICKLE = ROOT / "tests" / "data" / "pickles" / "partitions_0.2.0.pickle"
# The ids and the memberships, by the definition of each kind.
EXPECTED = {
    "hard": ((7, 3, 5), np.eye(3)),
    "fuzzy": (("u", "v", "w"), [[0.75, 0.25, 0], [0.25, 0.25, 0.5], [0, 1, 0]]),
    "possibilistic": ((7, 3, 5), [[0.75, 0.25, 0], [0, 0.25, 0.75], [0, 1, 0]]),
    "rough": (None, [[1, 0, 0], [0.5, 0.5, 0], [0, 0, 1]]),
    "three_way": (None, [[1, 0, 0], [0, 1, 0], [0.5, 0, 0.5]]),
    "credal": ((7, 3, 5), [[0.75, 0.25, 0], [0.1, 0.1, 0.8], [1, 0, 0]]),
}


@pytest.mark.skipif(np.__version__ < "2", reason="NumPy 1 cannot load all arrays of NumPy 2")
@pytest.mark.parametrize("kind", EXPECTED)
def test_a_released_pickle_loads_and_aligns(kind):
    partition, (ids, memberships) = pickle.loads(PICKLE.read_bytes())[kind], EXPECTED[kind]
    labels = se.HardPartition([0, 1, 1], ids=ids and ids[::-1])
    aligned = se.align(labels, partition)[1]
    assert (partition.kind, partition.ids) == (kind, ids)
    assert aligned.memberships() == pytest.approx(np.array(memberships)[:: -1 if ids else 1])
