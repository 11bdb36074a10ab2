"""Paired seeds, failures that never pay, gains at equal coverage, and ablations."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import rand_score
from study_support import Page, assert_same, probe, small

import softeval as se
from softeval import study

pytestmark = pytest.mark.usefixtures("without_figures")

ON_CORES = "rand_index:region=lower"
LINE = np.linspace(-1, 1.1, 30)[:, None]


def lines(count):
    """The classes overlap around 0, and the more so in each further data set."""
    noise = np.random.default_rng(0).normal(size=30)
    classes = [(LINE[:, 0] + (0.3 + 0.02 * n) * noise > 0).astype(int) for n in range(count)]
    return [{"name": f"d{n}", "X": LINE, "y": y} for n, y in enumerate(classes)]


def graded(X, at=0.0):
    right = 1 / (1 + np.exp(3 * (at - X[:, 0])))
    return np.column_stack([1 - right, right])


def cautious(X, margin, at=0.0):
    return np.column_stack([X[:, 0] < at + margin, X[:, 0] > at - margin]).astype(int)


def lucky(X, random_state):
    """Nearly right, but only under one seed of four."""
    if random_state:
        raise RuntimeError("unlucky")
    return (X[:, 0] > 0.1).astype(int)


def entry(name, estimator, **params):
    return {"name": name, "estimator": estimator, "params": params}


def table(out, name):
    return pd.read_csv(out / "tables" / f"{name}.csv", index_col=0)


def opening(out):
    return " ".join(Page(out / "report.html").text.split()).partition("Means over")[0]


@pytest.mark.usefixtures("without_page")
def test_a_parameter_that_is_never_read_changes_nothing(tmp_path):
    idle = probe("p") | {"grid": {"gate": ["a", "b"]}}
    scores = study.run(small(idle, probe("renamed"), seeds=[0, 7]), tmp_path)
    by_seed = scores.groupby(["seed", "measure"])["value"]
    assert (by_seed.size() == 3).all()
    assert (by_seed.nunique() == 1).all()
    assert by_seed.first().is_unique
    assert list(pd.read_csv(tmp_path / "fits.csv")["random_state"]) == [0, 7] * 3


@pytest.mark.usefixtures("without_page")
def test_a_soft_fit_beside_its_own_stored_labels(tmp_path):
    fuzzy = {"estimator": "softeval.cluster.FuzzyCMeans"}
    labels = fuzzy | {"name": "labels", "harden": "labels"}
    before = study.run(small(labels), tmp_path)
    for file in (tmp_path / "fits").glob("*.json"):
        assert "labels" in file.read_text()
    assert_same(study.run(small(labels, fuzzy), tmp_path)[: len(before)], before)


def test_failing_never_pays_and_costs_the_others_no_data_set(tmp_path):
    algorithms = entry("lucky", lucky), entry("steady", cautious, margin=0, at=0.45)
    keys = small(*algorithms, entry("never", cautious, margin="x"), datasets=lines(2), seeds=4)
    with pytest.warns(se.SoftevalWarning, match="14 of 24 runs failed"):
        study.run(keys | {"measures": ["rand_index", "pair_correlation"]}, tmp_path)
    means, ranks = (table(tmp_path, f"summary.{name}") for name in ("means", "ranks"))
    assert means["pair_correlation"].idxmax() == "lucky"
    assert list(ranks["pair_correlation"]) == [2, 1, 3]
    assert list(ranks["pair_correlation_unsound"]) == [6, 0, 8]
    assert "Under pair correlation, steady has the best average rank" in opening(tmp_path)
    latex = (tmp_path / "tables" / "summary.ranks.tex").read_text("utf-8")
    assert r"2.00 {\scriptsize 6 of 8 unsound}" in latex
    for row in (tmp_path / "tables" / "pair_correlation.means.tex").read_text("utf-8").split("\n"):
        assert "textbf" not in row or "textbf" in row.split("&")[2]


@pytest.mark.usefixtures("scratch_registry")
def test_a_failure_counts_under_columns_that_only_the_runs_reveal(tmp_path):
    @se.register_measure("picky", bounds=(0, 1), greater_is_better=True, view="memberships")
    def picky(reference, candidate):
        if candidate.n_objects < 10:
            raise ValueError("too few")
        return se.Bounds(0.2, 0.4)

    keys = small(probe("p"), probe("q", trouble="raise"), measures=["picky"])
    with pytest.warns(se.SoftevalWarning, match="1 of 2 runs failed"):
        scores = study.run(keys, tmp_path)
    assert list(scores["measure"]) == ["picky.low", "picky.high"] * 2
    assert list(table(tmp_path, "summary.ranks")["picky.low_unsound"]) == [0, 1]


def test_small_cores_win_nothing_and_the_report_asks_for_a_baseline(tmp_path):
    algorithms = entry("tiny", cautious, margin=0.8), entry("whole", cautious, margin=0)
    scores = study.run(small(*algorithms, datasets=lines(1), measures=[ON_CORES]), tmp_path)
    assert scores["value"][0] == 1
    assert scores["message"][0].startswith("unsound: the lower region holds only")
    assert list(table(tmp_path, "summary.ranks")[ON_CORES]) == [2, 1]
    assert "No measure of this study can name a winner." in opening(tmp_path)
    assert 'set baseline = "FCM"' in opening(tmp_path)


@pytest.fixture(scope="module")
def with_baseline():
    algorithms = [
        entry("base", graded),
        entry("same", cautious, margin=0.3),
        entry("astray", cautious, margin=0.2, at=0.75),
    ]
    measures = [ON_CORES, "variation_of_information:region=lower"]
    return small(*algorithms, datasets=lines(7), measures=measures, baseline="base")


def test_a_gain_is_the_score_less_the_baselines_at_the_same_coverage(with_baseline, tmp_path):
    scores = study.run(with_baseline, tmp_path).set_index(["dataset", "algorithm", "measure"])
    found, x = scores["value"], LINE[:, 0]
    for dataset in with_baseline["datasets"]:
        name, y = dataset["name"], dataset["y"]
        core = np.abs(x - 0.75) > 0.2
        surest = np.argsort(-np.abs(x))[: core.sum()]
        expected = rand_score(y[core], x[core] > 0.75) - rand_score(y[surest], x[surest] > 0)
        assert found[name, "astray", f"{ON_CORES}.gain"] == pytest.approx(expected)
        assert (
            found[name, "same", f"{ON_CORES}.gain"] == found[name, "base", f"{ON_CORES}.gain"] == 0
        )
        curve = se.tradeoff(y, graded(LINE), "variation_of_information")
        distance = "variation_of_information:region=lower"
        saved = (
            np.interp(core.mean(), curve["coverage"], curve["value"])
            - found[name, "astray", distance]
        )
        assert found[name, "astray", f"{distance}.gain"] == pytest.approx(saved)
    tests = table(tmp_path, "summary.gains").loc[f"{ON_CORES}.gain"].set_index("algorithm")
    assert tests["pvalue_holm"].to_dict() == {"same": 1, "astray": 2 * 2 / 2**7}
    assert "at equal coverage: Below 0 for astray." in opening(tmp_path)
    assert "set baseline" not in opening(tmp_path)


def test_equally_sure_objects_enter_the_curve_together_and_a_new_coverage_is_added(tmp_path):
    def steps(X):
        return graded(np.sign(X) * np.where(np.abs(X) > 0.6, 2, 1))

    keys = small(entry("base", steps), datasets=lines(1), measures=[ON_CORES], baseline="base")
    study.run(keys, tmp_path)
    keys["algorithms"].append(entry("new", cautious, margin=0.3))
    score, gain = study.run(keys, tmp_path)["value"][2:]
    curve = se.tradeoff(keys["datasets"][0]["y"], steps(LINE), "rand_index")
    share = se.coverage(cautious(LINE, 0.3))
    assert curve["coverage"][0] < share < curve["coverage"][1]
    assert gain == pytest.approx(score - np.interp(share, curve["coverage"], curve["value"]))


def test_a_baseline_that_fails_gives_no_gain_and_one_without_grades_is_refused(tmp_path):
    keys = small(datasets=lines(1), measures=[ON_CORES], baseline="base")
    keys["algorithms"] = [entry("base", graded, at="x"), entry("mine", cautious, margin=0.3)]
    with pytest.warns(se.SoftevalWarning, match="runs failed"):
        scores = study.run(keys, tmp_path)
    assert list(scores["status"]) == ["failed", "failed", "ok", "undefined"]
    assert "The baseline base lacks scores on d0" in opening(tmp_path)
    keys["algorithms"][0] = entry("base", cautious, margin=0.1)
    with pytest.raises(se.InputError, match=r"gave rough partitions.*graded memberships"):
        study.run(keys, tmp_path)


def test_variants_are_in_the_ablation_table_and_not_in_the_ranks(tmp_path):
    variant = entry("shifted", cautious, margin=0, at=0.8) | {"variant_of": "mine"}
    algorithms = entry("mine", cautious, margin=0), variant, entry("other", graded, at=0.5)
    keys = small(*algorithms, datasets=lines(6), measures=["rand_index"])
    means = study.run(keys, tmp_path).groupby("algorithm")["value"].mean()
    assert table(tmp_path, "summary.ranks")["rand_index"].to_dict() == {"mine": 1, "other": 2}
    ablation = table(tmp_path, "summary.ablation")
    assert list(ablation.index) == ["mine", "shifted"]
    assert ablation["change"]["shifted"] == pytest.approx(means["shifted"] - means["mine"])
    assert list(ablation.loc["shifted", ["wins", "pvalue_holm"]]) == [6, 2 / 2**6]


@pytest.mark.parametrize(
    ("keys", "change", "message"),
    [
        ({"baseline": "pp"}, {}, "baseline = 'pp' is no algorithm; did you mean 'p'"),
        ({"baseline": "p", "measures": ["nmi"]}, {}, "for scores on cores, and there is none"),
        ({"baseline": "p"}, {"harden": True}, "needs its memberships"),
        ({"baseline": "p"}, {"grid": {"power": [1, 2]}}, "is a grid; give it select"),
        ({"control": "p"}, {"variant_of": "q"}, "control = 'p' is itself a variant"),
        ({}, {"variant_of": "p"}, "is itself a variant"),
        ({}, {"variant_of": "r"}, "variant_of = 'r' is no algorithm"),
        ({}, {"grid": {"power": [1, 2]}, "select": "coverage"}, "coverage rank nothing"),
        ({"seeds": [2**31]}, {}, "at most 2147483647"),
    ],
)
def test_mistakes_are_found_before_any_fit(keys, change, message, tmp_path):
    with pytest.raises(se.InputError, match=message):
        study.run(small(probe("p") | change, probe("q"), measures=[ON_CORES]) | keys, tmp_path)
    assert not list(tmp_path.iterdir())
