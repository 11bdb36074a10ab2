"""Files that R wrote, by tests/data/r/make.R."""

import numpy as np
import pytest
from support import ROOT

import softeval as se

FOLDER = ROOT / "tests" / "data" / "r"
U = [[0.25, 0.75], [1, 0], [0.5, 0.5], [0.125, 0.875]]


def each(pattern):
    paths = sorted(FOLDER.glob(pattern))
    assert paths
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.name)


@each("fuzzy_*")
def test_a_matrix(path):
    assert se.read(path).memberships().tolist() == U


@each("named_*")
def test_row_names_are_ids(path):
    p = se.read(path)
    assert (p.ids, p.memberships().tolist()) == (tuple("wxyz"), U)


@each("labels_*")
def test_labels(path):
    assert se.read(path).labels.tolist() == [0, 0, 1, 2]


@each("missing_*")
def test_na_is_never_a_class(path):
    with pytest.raises(se.InputError, match=r'row 1 .*missing.*missing="any"'):
        se.read(path)
    assert se.read(path, missing="any").memberships()[1].tolist() == [0.5, 0.5]


@each("fit_*.rds")
def test_fits(path):
    p = se.read(path)
    assert np.allclose(p.memberships(), np.loadtxt(path.with_suffix(".expected")))
    assert [int(name) for name in p.ids] == list(range(1, 150, 5))
    assert p.n_clusters == (2 if "noise" in path.name else 3)


def test_code_and_a_huge_compact_sequence_are_refused():
    with pytest.raises(se.InputError, match="no data"):
        se.read(FOLDER / "function.rds")
    with pytest.raises(se.TooLargeError, match="50,000,000 rows"):
        se.read(FOLDER / "huge_sequence.rds")
