"""A grid as one competitor, and what the report says of grids, names and coverage."""

from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import rand_score, silhouette_score
from study_support import Page, small

import softeval as se
from softeval import study

X = np.array([[0.0], [1], [2], [3], [7], [8], [9], [10]])
CLASSES = {"early": [0, 0, 1, 1, 1, 1, 1, 1], "late": [0, 0, 0, 0, 0, 0, 1, 1]}
DATASETS = [{"name": name, "X": X, "y": y} for name, y in CLASSES.items()]


def cut(X, at):
    """Fails below 0, and puts every object in one cluster above 10."""
    if at < 0:
        raise ValueError("negative")
    return (X[:, 0] > at).astype(int)


def unsure(X):
    """Sure of the first two objects and the last three."""
    return np.array([[1, 0]] * 2 + [[1, 1]] * 3 + [[0, 1]] * 3)


def grid(values, select, measures=("rough_rand",), datasets=DATASETS):
    entry = {"estimator": cut, "grid": {"at": values}, "select": select}
    return small(entry, datasets=datasets, measures=list(measures))


def table(out, name):
    return pd.read_csv(out / "tables" / f"{name}.csv")


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("grid")
    measures = [{"measure": "rand_index:region=lower", "name": "RI & co"}]
    keys = grid([1.5, 5, 8.5], "RI & co", measures) | {"control": "cut", "title": "a\x1b[2J\0b"}
    keys["algorithms"].append({"estimator": unsure})
    study.run(keys, folder)
    return folder


def test_a_grid_is_one_competitor_with_the_best_setting_on_each_data_set(out):
    scores = pd.read_csv(out / "scores.csv")
    assert list(scores["algorithm"]) == ["cut", "unsure"] * 2
    assert set(scores["measure"]) == {"rand_index:region=lower"}
    assert list(scores["value"][::2]) == [1, 1]
    assert list(table(out, "summary.settings")["setting"]) == ["at=1.5", "at=8.5"]
    assert table(out, "summary.ranks")["RI & co"].tolist() == [1.25, 1.75]


def test_every_point_is_in_the_sensitivity_table_and_figure(out):
    points = table(out, "sensitivity.cut").query("measure != 'coverage'")
    expected = [rand_score(y, cut(X, at)) for y in CLASSES.values() for at in (1.5, 5, 8.5)]
    assert list(points["param_at"]) == [1.5, 5, 8.5] * 2
    assert list(points["value"]) == pytest.approx(expected)
    figure = (out / "figures" / "sensitivity.cut.at.svg").read_text("utf-8")
    assert all(text in figure for text in ("RI &amp; co", "coverage", "early", ">at<"))


def test_a_grid_of_two_parameters_gets_a_heat_map_of_its_means(tmp_path):
    def band(X, start, end):
        return ((X[:, 0] > start) & (X[:, 0] < end)).astype(int)

    entry = {
        "estimator": band,
        "grid": {"start": [1.5, 5], "end": [8.5, 11]},
        "select": "rand_index",
    }
    study.run(small(entry, datasets=DATASETS, measures=["rand_index"]), tmp_path)
    figure = ElementTree.parse(tmp_path / "figures" / "sensitivity.band.heat-map.svg")
    written = [text for text in figure.getroot().itertext() if text.strip()]
    means = [
        np.mean([rand_score(y, band(X, start, end)) for y in CLASSES.values()])
        for end in (8.5, 11)
        for start in (1.5, 5)
    ]
    assert " ".join(f"{mean:.3f}" for mean in means) in " ".join(written)


def test_values_that_are_equal_as_numbers_stay_two_settings(tmp_path):
    def band(X, start, end):
        return ((X[:, 0] > start) & (X[:, 0] < end)).astype(int)

    entry = {"estimator": band, "grid": {"start": [1, 1.0], "end": [8.5, 11]}}
    entry |= {"select": "rand_index"}
    study.run(small(entry, datasets=DATASETS[:1], measures=["rand_index"]), tmp_path)
    figure = ElementTree.parse(tmp_path / "figures" / "sensitivity.band.heat-map.svg")
    assert {"1", "1.0"} <= set(figure.getroot().itertext())


def test_a_choice_by_the_labels_is_called_optimistic(out):
    assert "results of cut are optimistic" in Page(out / "report.html").text
    assert "optimistic" in (out / "tables" / "summary.means.tex").read_text("utf-8")


def test_a_score_on_the_lower_region_comes_with_its_coverage(out):
    assert "1.000 on 62%" in " ".join(Page(out / "report.html").text.split())
    for name in ("summary.means", "summary.ranks", "ri-co.means"):
        assert r"on 62\%" in (out / "tables" / f"{name}.tex").read_text("utf-8")
    assert list(table(out, "summary.means")["RI & co_coverage"]) == [1, 5 / 8]


def test_the_tables_that_reviewers_ask_for(out):
    wins = table(out, "summary.wilcoxon").iloc[0]
    assert list(wins[["control", "wins", "ties", "losses"]]) == ["cut", 1, 1, 0]
    fits = pd.read_csv(out / "fits.csv").set_index(["dataset", "algorithm"])["seconds"]
    chosen = [fits["early", "cut (at=1.5)"], fits["late", "cut (at=8.5)"]]
    assert list(table(out, "summary.times")["cut"]) == pytest.approx(chosen)
    assert list(table(out, "summary.datasets").iloc[0]) == ["early", 8, 1, 2, "arrays"]


def test_control_characters_of_a_title_reach_no_file(out):
    for name in ("report.html", "tables-and-figures.tex"):
        assert not {"\x1b", "\0"} & set((out / name).read_text("utf-8"))


@pytest.mark.usefixtures("without_figures")
def test_an_index_that_is_not_listed_chooses_without_the_labels_or_a_new_fit(tmp_path):
    values = [1.5, 5, 8.5]
    study.run(grid(values, None, datasets=DATASETS[:1]), tmp_path)
    scores = study.run(grid(values, "silhouette", datasets=DATASETS[:1]), tmp_path)
    best = max(values, key=lambda at: silhouette_score(X, cut(X, at)))
    assert scores["value"].item() == pytest.approx(rand_score(CLASSES["early"], cut(X, best)))
    assert scores.attrs["fitted"] == 0
    assert "optimistic" not in Page(tmp_path / "report.html").text


@pytest.mark.usefixtures("without_figures")
def test_a_failed_or_collapsed_fit_never_wins(tmp_path):
    with pytest.warns(se.SoftevalWarning, match="1 of 3 runs failed"):
        study.run(grid([-1, 11, 5], "soft_purity", datasets=DATASETS[:1]), tmp_path)
    chosen = table(tmp_path, "summary.settings").iloc[0]
    assert (chosen["setting"], chosen["passed_over"]) == ("at=5", 2)
    with pytest.warns(se.SoftevalWarning, match="no setting could be chosen"):
        scores = study.run(grid([11, 12], "soft_purity", datasets=DATASETS[:1]), tmp_path)
    assert (scores["status"].item(), scores["value"].isna().item()) == ("failed", True)


@pytest.mark.usefixtures("without_figures")
def test_a_perfect_score_on_a_few_objects_never_wins(tmp_path):
    def keeping(X, n_sure):
        upper = np.eye(2, dtype=int)[cut(X, 5)]
        upper[n_sure // 2 : len(X) - n_sure // 2] = 1
        return upper

    keys = grid([], "lower_rand", datasets=DATASETS[:1])
    keys["algorithms"][0] |= {"estimator": keeping, "grid": {"n_sure": [2, 8]}}
    study.run(keys, tmp_path)
    assert table(tmp_path, "summary.settings")["setting"].item() == "n_sure=8"
