"""What a study file can say, and what is said of its mistakes."""

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import rand_score
from sklearn.mixture import GaussianMixture
from study_support import MEASURES, blobs, probe, small, write_study

import softeval as se
from softeval import study
from softeval.cli import main
from softeval.cluster import CE3, RoughKMeans
from softeval.study.spec.plan import make_plan

pytestmark = pytest.mark.usefixtures("without_figures")

KMEANS = "sklearn.cluster.KMeans"


def test_scores_are_those_of_a_fit_by_hand(tmp_path):
    mixture = "sklearn.mixture.GaussianMixture"
    rough = {"name": "RKM", "estimator": RoughKMeans, "params": {"w_lower": 0.8}}
    algorithms = [
        {"estimator": KMEANS},
        {"name": "soft", "estimator": mixture},
        {"name": "hard", "estimator": mixture, "harden": True},
        rough | {"grid": {"threshold": np.array([1.1, 1.5])}},
    ]
    by_hand = {
        "KMeans": lambda seed: KMeans(3, random_state=seed).fit(X).labels_,
        "soft": lambda seed: GaussianMixture(3, random_state=seed).fit(X).predict_proba(X),
        "hard": lambda seed: GaussianMixture(3, random_state=seed).fit(X).predict(X),
        **{
            f"RKM (threshold={t})": lambda seed, t=t: RoughKMeans(
                3, threshold=t, w_lower=0.8, random_state=seed
            ).fit(X)
            for t in (1.1, 1.5)
        },
    }
    iris, measures = {"name": "iris", "scale": "standard"}, ["rough_rand", "soft_nmi:method=sami"]
    scores = study.run(small(*algorithms, datasets=[iris], measures=measures, seeds=2), tmp_path)
    X, classes = study.load_dataset(**iris)
    fits, values = pd.read_csv(tmp_path / "fits.csv"), scores.groupby(["algorithm", "seed"])
    assert list(fits["algorithm"].unique()) == list(by_hand)
    assert list(fits["random_state"]) == list(fits["seed"])
    for fit in fits.itertuples():
        expected = se.compare(classes, {0: by_hand[fit.algorithm](fit.random_state)}, measures)
        found = values.get_group((fit.algorithm, fit.seed)).set_index("measure")["value"]
        assert found.to_dict() == pytest.approx(expected.loc[0].to_dict())


def test_a_pipeline_gets_its_number_of_clusters_where_it_belongs(tmp_path):
    steps = [["pca", {"estimator": "sklearn.decomposition.PCA"}], ["km", {"estimator": KMEANS}]]
    pipeline = {"estimator": "sklearn.pipeline.Pipeline", "params": {"steps": steps}}
    scores = study.run(small(pipeline, datasets=[blobs("a", n_clusters=4, overlap=1e-9)]), tmp_path)
    assert list(scores["value"]) == pytest.approx([1, 1])


def test_a_grid_reaches_the_parameters_of_an_inner_estimator(tmp_path):
    inner = {"estimator": "sklearn.cluster.DBSCAN", "params": {"min_samples": 3}}
    entry = {"estimator": CE3, "params": {"clusterer": inner}, "grid": {"clusterer__eps": [0.7]}}
    (run,) = make_plan(small(entry), tmp_path).runs
    model = run.work.recipe.build(tmp_path)
    assert (model.clusterer.eps, model.clusterer.min_samples) == (0.7, 3)
    assert run.algorithm.name == "CE3 (clusterer__eps=0.7)"


def test_saved_partitions_are_matched_by_id_and_read_anew(tmp_path):
    (tmp_path / "d.csv").write_text("id,x,class\np,1,a\nq,2,a\nr,8,b\ns,9,b\n")
    saved = {"name": "R", "partitions": "{dataset}-{seed}.csv", "allow_missing": True}
    keys = small(saved, datasets=[{"path": "d.csv", "label": "class"}], seeds=[4, 7])
    file = write_study(keys | {"measures": ["rough_rand"]}, tmp_path)
    for labels in ([0, 0, 1, 1], [0, 0, 0, 1]):
        shuffled = se.HardPartition(np.array(labels)[[2, 0, 3, 1]], ids=list("rpsq"))
        se.write(shuffled, tmp_path / "d-4.csv")
        with pytest.warns(se.SoftevalWarning, match="there is no file d-7.csv"):
            scores = study.run(file, tmp_path / "out")
        assert list(scores["status"]) == ["ok", "failed"]
        assert scores["value"][0] == pytest.approx(rand_score([0, 0, 1, 1], labels))


def with_algorithm(**entry):
    return {"algorithms": [probe("first"), entry]}


MISTAKES = {
    "did you mean 'seeds'": {"sedes": 3},
    "seeds=0": {"seeds": 0},
    "seeds = True": {"seeds": True},
    "seeds: 1 is there 2 times": {"seeds": [1, 1]},
    "1,000,000,000 runs, over the limit": {"seeds": 10**9},
    "measures is empty": {"measures": []},
    "unknown measure 'rand'": {"measures": ["rand"]},
    "3 is no measure": {"measures": [3]},
    "method='samy' is unknown": {"measures": ["soft_nmi:method=samy"]},
    "no part 'd2'": {"measures": ["transport.d2"]},
    "'transport.d0' is there 2 times": {"measures": ["transport", "transport.d0"]},
    "control = 'KM' is no algorithm": {"control": "KM"},
    "has no datasets": {"datasets": []},
    "expected a table": {"datasets": ["iris"]},
    "did you mean 'iris'": {"datasets": [blobs("a"), {"name": "irsi"}]},
    "'a' is there 2 times": {"datasets": [blobs("a"), blobs("a", seed=1)]},
    "scale='z' is unknown": {"datasets": [{"name": "iris", "scale": "z"}]},
    "absent.csv": {"datasets": [{"path": "absent.csv", "label": "class"}]},
    "overlap=2": {"datasets": [blobs("a", overlap=2)]},
    "entries; use fewer": {"datasets": [blobs("a", n_objects=10**12)]},
    "cannot import 'sklearn.cluster.Kmeans'": with_algorithm(estimator="sklearn.cluster.Kmeans"),
    "is not a class or a function": with_algorithm(estimator="math.pi"),
    "no method fit": with_algorithm(estimator="fractions.Fraction"),
    "did you mean 'n_init'": with_algorithm(estimator=KMEANS, params={"ninit": 1}),
    "'n_init' parameter": with_algorithm(estimator=KMEANS, grid={"n_init": [1, -1]}),
    "w_lower=7": with_algorithm(estimator="softeval.cluster.RoughKMeans", params={"w_lower": 7}),
    "must be a list": with_algorithm(estimator=KMEANS, grid={"n_init": 1}),
    "grid has 1,001 points": with_algorithm(estimator=KMEANS, grid={"n_init": [1] * 1001}),
    "unknown kind 'fuzy'": with_algorithm(estimator=KMEANS, options={"kind": "fuzy"}),
    "did you mean 'noise'": with_algorithm(estimator=KMEANS, options={"nois": True}),
    "'first' is there 2 times": with_algorithm(**probe("first")),
    "one line of visible text": with_algorithm(**probe("a\x1b[2Jb")),
    "exclude each other": with_algorithm(estimator=KMEANS, partitions="p.csv"),
    "time_limit = 0 must be": {"time_limit": 0},
    "imports: cannot import 'absent'": {"imports": ["absent"]},
    "'A' is there 2 times": {"measures": [{"measure": m, "name": "A"} for m in MEASURES]},
    "needs the key measure": {"measures": [{"name": "A"}]},
    "region='core' is unknown": {"measures": ["rand_index:region=core"]},
    'must be true, false or "labels"': with_algorithm(estimator=KMEANS, harden="own"),
    "needs an estimator": with_algorithm(name="R", partitions="p.csv", harden="labels"),
    "missing a required argument": with_algorithm(estimator="operator.add"),
    "without a grid": with_algorithm(estimator=KMEANS, select="rough_rand"),
    "needs one number": with_algorithm(estimator=KMEANS, grid={"n_init": [1]}, select="transport"),
    "there is no file": with_algorithm(name="R", partitions="{dataset}.csv"),
}


@pytest.mark.parametrize("message", MISTAKES)
def test_a_mistake_is_one_line_before_any_work(message, tmp_path, capsys):
    file = write_study(small(probe("first")) | MISTAKES[message], tmp_path)
    assert main(["study", "run", str(file), "--out", str(tmp_path / "out")]) == 2
    out, err = capsys.readouterr()
    assert message in err
    assert (out, err.count("\n")) == ("", 1)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "absent.toml", "--out", "out"], "cannot read the file"),
        (["run", "beside.py", "--out", "out"], "not valid TOML"),
        (["run", "study.toml", "--out", "beside.py"], "cannot write"),
        (["run", "study.toml", "--out", "out", "--jobs", "0"], "number of processes"),
        (["run", "study.toml", "--out", "out", "--scheduler", ""], "must be an address"),
        (["report", "."], "holds no results"),
    ],
)
def test_bad_commands(arguments, message, tmp_path, capsys, monkeypatch):
    write_study(small(probe("p")), tmp_path)
    monkeypatch.chdir(tmp_path)
    assert main(["study", *arguments]) == 2
    assert message in capsys.readouterr().err
