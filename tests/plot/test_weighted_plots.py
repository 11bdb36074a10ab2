"""The plots that score pass weights and the ignored label on."""

import numpy as np
import pytest
from matplotlib.figure import Figure
from support import close

import softeval as se

REFERENCE, WEIGHTS = np.array([0, 0, 1, 1, 1, 9]), np.array([2, 1, 0, 3, 1, 5])
FUZZY = np.random.default_rng(0).dirichlet([1, 1], 6)
COPIES = np.repeat(np.arange(5), WEIGHTS[:5])


def drawn(name, reference, candidate, **ways):
    axes = Figure().subplots(1, 3)
    given = candidate if name == "contingency" else {"c": candidate}
    getattr(se.plot, name)(reference, given, axes if name == "calibration" else axes[0], **ways)
    points = [line.get_xydata() for ax in axes for line in ax.lines]
    return np.concatenate([*points, *(image.get_array() for image in axes[0].images)])


@pytest.mark.parametrize("name", ["tradeoff", "credal_rand", "calibration", "contingency"])
def test_whole_weights_draw_what_repeated_objects_do(name):
    found = drawn(name, REFERENCE, FUZZY, sample_weight=WEIGHTS, ignore_label=9)
    assert np.asarray(found) == close(np.asarray(drawn(name, REFERENCE[COPIES], FUZZY[COPIES])))
