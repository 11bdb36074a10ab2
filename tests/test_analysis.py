import numpy as np
import pandas as pd
import pytest
from support import stored

import softeval as se

TRUTH = [0, 0, 1, 1]
ROUGH = [[1, 0], [1, 1], [0, 1], [0, 1]]


def test_default_columns_and_kinds():
    table = se.compare(TRUTH, {"rough": ROUGH, "same": list("aabb")})
    ends = [f"transport.d{end}{bound}" for end in "01" for bound in ("", "_low", "_high")]
    assert list(table) == ["rand_index", "jaccard_index", "soft_purity", "soft_nmi", *ends]
    assert table.loc["same"].tolist() == [1] * 4 + [0] * 6
    assert table.loc["rough", ["rand_index", "transport.d1"]].tolist() == [0.75, 0.5]
    assert table.attrs["kinds"] == {"rough": "rough", "same": "hard"}
    assert table.attrs["reference_kind"] == "hard"


def test_columns_are_named_as_typed():
    measures = [
        "pair_counts",
        "rand_alpha:alpha=0.25",
        "transport:base=partition.d1",
        se.dice_index,
    ]
    assert list(se.compare(TRUTH, {"x": ROUGH}, measures)) == [
        *(f"pair_counts.{count}" for count in "abcd"),
        "rand_alpha:alpha=0.25",
        *(f"transport:base=partition.d1{bound}" for bound in ("", "_low", "_high")),
        "dice_index",
    ]
    assert se.compare(TRUTH, {"x": ROUGH}, "transport.d1:base=partition").iloc[0, 0] == 0.25


def test_a_row_depends_on_the_seed_alone():
    truth, ecm, text = stored("iris_species"), stored("iris_ecm"), "transport:tol=0.1"
    table = se.compare(truth, {"pcm": stored("iris_pcm"), "ecm": ecm}, [text], rng=3)
    direct = se.transport(truth, ecm, tol=0.1, rng=3)
    assert table.loc["ecm"].tolist() == [direct.d0, *direct.d0_bounds, direct.d1, *direct.d1_bounds]
    assert table.attrs["confidence"]["ecm"][f"{text}.d0"] == 0.95


def test_align_reaches_every_measure():
    r, c = pd.Series(TRUTH, index=list("abcd")), pd.Series(TRUTH, index=list("acbd"))
    assert se.compare(r, {"c": c}, "rand_index").iloc[0, 0] == pytest.approx(1 / 3)
    assert se.compare(r, {"c": c}, "rand_index", align="position").iloc[0, 0] == 1
    assert se.pairwise({"r": r, "c": c}, "rand_index", align="position").loc["r", "c"] == 1


def test_pairwise_computes_the_diagonal_and_keeps_bounds():
    even = np.full((4, 2), 0.5)
    assert se.pairwise({"even": even}, "soft_nmi").iloc[0, 0] == pytest.approx(0.5)
    table = se.pairwise({"a": stored("iris_fcm"), "b": stored("iris_fcm_k4")}, "transport.d1")
    assert table.loc["a", "a"] == 0
    assert table.attrs["low"]["b"]["a"] < table.loc["b", "a"] <= table.attrs["high"]["b"]["a"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: se.compare(TRUTH, {"x": ROUGH}, ["rand"]), "unknown measure 'rand'.*rand_index"),
        (lambda: se.compare(TRUTH, {"x": ROUGH}, "soft_nmi:sami"), "write key=value"),
        (lambda: se.compare(TRUTH, {"x": ROUGH}, "soft_nmi:mode=x"), "its options are: method"),
        (lambda: se.compare(TRUTH, {"x": ROUGH}, "transport.d2"), "use one of: d0, d1"),
        (lambda: se.compare(TRUTH, {"x": ROUGH}, []), "measures is empty"),
        (lambda: se.compare(TRUTH, {"x": ROUGH, "y": [0, 1]}), "^'y': the reference has 4"),
        (lambda: se.compare(TRUTH, [ROUGH]), "must be a dict"),
        (lambda: se.pairwise({"x": ROUGH}, "transport"), "transport.d0, transport.d1"),
    ],
)
def test_mistakes(call, message):
    with pytest.raises(se.InputError, match=message):
        call()
