"""The curves of `select` and the modes of `consensus`."""

import io

import numpy as np
import pytest
from matplotlib.figure import Figure
from sklearn.cluster import AgglomerativeClustering
from unlabelled import DATA

import softeval as se
from softeval import plot


def lines(ax, gid):
    return [line.get_xydata() for line in ax.lines if line.get_gid() == gid]


@pytest.fixture(scope="module")
def found():
    grid = {"n_clusters": [4, 1, 3, 2], "linkage": ["ward", "single"]}
    with pytest.warns(se.SoftevalWarning, match="collapsed"):
        return se.select(AgglomerativeClustering(), DATA["blobs"], grid, ["xie_beni", "pbmf"])


def test_a_curve_for_each_other_setting(found):
    drawn = plot.selection(found, Figure().subplots(2))
    for ax, measure in zip(drawn, found.best, strict=True):
        ward = found.table[found.table["linkage"] == "ward"].sort_values("n_clusters")
        assert len(lines(ax, measure)) == 2
        np.testing.assert_array_equal(lines(ax, measure)[0], ward[["n_clusters", measure]])
        assert lines(ax, "preferred")[0][0, 0] == found.best[measure]["n_clusters"]
        assert lines(ax, "passed over")[0][:, 0].tolist() == [1, 1]
    assert drawn[0].get_legend().get_texts()[1].get_text() == "linkage=single"
    drawn[0].figure.savefig(io.BytesIO())


def test_a_parameter_of_words(found):
    (ax,) = plot.selection(found, Figure().subplots(), measures="pbmf", parameter="linkage")
    assert [text.get_text() for text in ax.get_xticklabels()] == ["ward", "single"]
    assert len(lines(ax, "pbmf")) == 4


def test_mistakes(found):
    for options, message in (
        ({"ax": Figure().subplots()}, "has 2 panels"),
        ({"measures": "kwon"}, "use one of: xie_beni, pbmf"),
        ({"parameter": "k"}, "use one of: linkage, n_clusters"),
    ):
        with pytest.raises(se.InputError, match=message):
            plot.selection(found, **options)
    for picture in (plot.selection, plot.modes):
        with pytest.raises(se.InputError, match="give the result of"):
            picture(found.table)


def test_an_object_has_one_place_in_every_mode():
    runs = [[1, 0, 1, 0, 0], [0, 1, 0, 1, 1], [1, 0, 1, 1, 0]]
    drawn = plot.modes(se.consensus(runs), Figure().subplots(2))
    first_layers = [ax.patches[0].get_data().values.tolist() for ax in drawn]
    assert first_layers == [[1, 1, 1, 0, 0], [1, 1, 0, 0, 0]]
    assert drawn[0].get_title("left") == "mode 1: 2 of 3 runs, agreement 1.000"
    drawn = plot.modes(se.consensus(runs), Figure().subplots(2), sort=False)
    assert drawn[1].patches[0].get_data().values.tolist() == [0, 1, 0, 0, 1]
