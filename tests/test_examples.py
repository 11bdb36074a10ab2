"""The scripts that score in batches, against the measures on all their pixels at once."""

import runpy
import subprocess
import sys

import numpy as np
import pytest
from support import ROOT

import softeval as se

EXAMPLES = ROOT / "examples"


def printed_scores(text):
    lines = [line.split() for line in text.splitlines()]
    return {words[0]: float(words[1]) for words in lines if len(words) == 2}


def test_a_segmentation_in_batches(capsys):
    script = runpy.run_path(str(EXAMPLES / "segmentation_in_batches.py"), run_name="__main__")
    batches = script["batches"](10, 2, np.random.default_rng(0))
    masks, planes = map(np.concatenate, zip(*batches, strict=True))
    is_kept = masks != 255
    pixels = np.moveaxis(planes, 1, -1)[is_kept]
    expected = se.compare(masks[is_kept], {"model": pixels}, script["MEASURES"]).loc["model"]
    assert printed_scores(capsys.readouterr().out) == pytest.approx(dict(expected), abs=1e-4)


@pytest.mark.skipif(sys.platform == "win32", reason="the script asks the system for peak memory")
def test_a_segmentation_on_dask():
    pytest.importorskip("distributed")
    path, sizes = str(EXAMPLES / "segmentation_on_dask.py"), [2000, 2000, 1000]
    options = ["--pixels", "5000", "--chunk", "2000", "--workers", "1"]
    run = subprocess.run(
        [sys.executable, path, *options], capture_output=True, text=True, check=True
    )
    script = runpy.run_path(path)
    chunks = map(script["chunk_of_pixels"], range(3), sizes)
    labels, pixels = map(np.concatenate, zip(*chunks, strict=True))
    expected = se.compare(labels, {"model": pixels}, script["MEASURES"], ignore_label=255)
    assert printed_scores(run.stdout) == pytest.approx(dict(expected.loc["model"]), abs=1e-4)
    assert "worker 0: at most" in run.stdout
