"""A reader can follow one call from the arrays to the number."""

import sys

import pytest
from support import ROOT

import softeval as se


@pytest.mark.parametrize("candidate", [[0, 1, 1], [[1, 0], [0.5, 0.5], [0, 1]]])
def test_a_score_against_labels_runs_through_at_most_20_files(candidate):
    files = set()
    sys.setprofile(lambda frame, event, _: files.add(frame.f_code.co_filename))
    try:
        se.rand_index([0, 0, 1], candidate)
    finally:
        sys.setprofile(None)
    ours = sorted(file for file in files if file.startswith(str(ROOT / "softeval")))
    assert 0 < len(ours) <= 20, ours
