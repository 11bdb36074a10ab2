"""A reader can follow one call from the arrays to the number."""

import re
import sys
from pathlib import Path

import pytest
from support import ROOT

import softeval as se

MEMBERSHIPS = [[1, 0], [0.5, 0.5], [0, 1]]


def files_called(candidate):
    files = {}
    sys.setprofile(lambda frame, event, _: files.setdefault(frame.f_code.co_filename))
    try:
        se.rand_index([0, 0, 1], candidate)
    finally:
        sys.setprofile(None)
    package = ROOT / "softeval"
    paths = [Path(file) for file in files]
    return {path.relative_to(package).as_posix() for path in paths if package in path.parents}


@pytest.mark.parametrize("candidate", [[0, 1, 1], MEMBERSHIPS])
def test_a_score_against_labels_runs_through_at_most_20_files(candidate):
    assert 0 < len(files_called(candidate)) <= 20


def test_the_manual_names_only_files_that_the_call_runs_through():
    page = (ROOT / "docs" / "development.md").read_text(encoding="utf-8")
    steps = page.partition("## One call")[2].partition("\n## ")[0]
    named = set(re.findall(r"`([\w/]+\.py)`", steps))
    assert len(named) > 10
    assert named <= files_called(MEMBERSHIPS)
