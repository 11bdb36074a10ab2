"""Results of the real packages. Run these with `tox -e peers`."""

import inspect
import warnings

import networkx as nx
import numpy as np
import pytest
from sklearn import cluster, metrics, mixture
from sklearn.datasets import load_iris

import softeval as se
from softeval import study

with warnings.catch_warnings():
    warnings.simplefilter("ignore")
    import fcmeans
    import skfuzzy
    import soft_clustering
    from evclust.ecm import ecm

# Their warnings are not ours to mend, but ours still count.
pytestmark = pytest.mark.filterwarnings("ignore", "error::softeval.SoftevalWarning")
X, SPECIES = load_iris(return_X_y=True)


def masses_by_set(mass, focal):
    """The columns that hold any mass, by their set."""
    columns = {tuple(np.flatnonzero(members)): mass[:, i] for i, members in enumerate(focal)}
    return {members: column for members, column in columns.items() if column.any()}


def assert_masses(partition, mass, focal):
    found = masses_by_set(partition.mass.toarray(), partition.focal.toarray())
    expected = masses_by_set(mass, focal)
    assert (partition.kind, found.keys()) == ("credal", expected.keys())
    assert all(np.allclose(found[members], expected[members]) for members in expected)


@pytest.mark.parametrize(
    "model",
    [
        cluster.KMeans(3, random_state=0),
        cluster.AgglomerativeClustering(3),
        cluster.Birch(n_clusters=3),
        cluster.DBSCAN(eps=0.4),
        cluster.HDBSCAN(min_cluster_size=3),
        cluster.OPTICS(),
    ],
    ids=lambda model: type(model).__name__,
)
def test_scikit_learn_clusterers(model):
    labels = model.fit(X).labels_
    p = se.as_partition(model)
    assert np.array_equal(p.labels, labels)
    assert np.array_equal(p.to_credal().outlier_mass, labels == -1)
    assert se.rand_index(SPECIES, model) == pytest.approx(metrics.rand_score(SPECIES, labels))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("cls", [mixture.GaussianMixture, mixture.BayesianGaussianMixture])
def test_scikit_learn_mixtures(cls, dtype):
    data = X.astype(dtype)
    model = cls(n_components=3, random_state=0).fit(data)
    for p in (se.as_partition(model, X=data), se.as_partition(model.predict_proba(data))):
        assert np.allclose(p.memberships(), model.predict_proba(data), atol=1e-6)


def test_scikit_fuzzy():
    fit = skfuzzy.cmeans(X.T, 3, 2, error=1e-6, maxiter=200, seed=0)
    predicted = skfuzzy.cmeans_predict(X.T, fit[0], 2, error=1e-6, maxiter=200, seed=0)
    for result, u in ((fit, fit[1]), (fit[1], fit[1]), (predicted, predicted[0])):
        assert np.allclose(se.as_partition(result).memberships(), u.T)
    assert se.rand_index(SPECIES, fit) == pytest.approx(0.818897, abs=1e-5)


def test_fuzzy_c_means(tmp_path):
    model = fcmeans.FCM(n_clusters=3, random_state=0)
    model.fit(X)
    assert np.allclose(se.as_partition(model).memberships(), model.u)
    assert np.allclose(se.as_partition(model, X=X[::-2]).memberships(), model.u[::-2])
    # The same optimum as scikit-fuzzy's.
    assert se.make_scorer()(model, X, SPECIES) == pytest.approx(0.818897, abs=1e-4)
    algorithms = [{"name": "FCM", "estimator": "fcmeans.FCM"}]
    plan = {"datasets": [{"name": "iris"}], "algorithms": algorithms, "measures": ["rand_index"]}
    scores = study.run(plan | {"seeds": 1}, tmp_path)
    assert list(scores["value"]) == pytest.approx([0.818897], abs=1e-4)


@pytest.mark.parametrize("options", [{}, {"type": "pairs"}, {"type": "simple", "delta": 1.5}])
def test_evclust(options):
    fit = ecm(X[::3], 3, g0=X[[0, 50, 100]] + 0.01, disp=False, **options)
    assert_masses(se.as_partition(fit), fit["mass"], fit["F"])


def fitted(name):
    np.random.seed(0)  # noqa: NPY002 (not all of them take a seed)
    cls = getattr(soft_clustering, name)
    seed = {"random_state": 0} if "random_state" in inspect.signature(cls).parameters else {}
    return cls(n_clusters=3, **seed).fit(X[::3])


@pytest.mark.parametrize("name", ["FCM", "GK", "GMM", "GathGeva"])
def test_soft_clustering_memberships(name):
    model = fitted(name)
    p = se.as_partition(model)
    assert p.kind == "fuzzy"
    assert np.allclose(p.memberships(), model.memberships_)


def test_soft_clustering_richer_fields_win():
    pcm, rough, evidential, evclus = map(fitted, ["PCM", "RoughKMeans", "ECM", "EVCLUS"])
    assert np.array_equal(se.as_partition(pcm).degrees, pcm.typicalities_)
    assert np.array_equal(se.as_partition(rough).upper, rough.upper_approx_)
    assert np.array_equal(se.as_partition(rough).lower, rough.lower_approx_)
    assert_masses(se.as_partition(evidential), evidential.mass, [*np.eye(3), [0, 0, 0]])
    # Its own memberships are the pignistic ones, which tells what the last column means.
    assert np.allclose(se.as_partition(evclus).memberships(), evclus.memberships_)


def test_networkx():
    graph = nx.karate_club_graph()
    clubs = dict(graph.nodes(data="club"))
    disjoint = nx.community.louvain_communities(graph, seed=0)
    labels = [next(i for i, members in enumerate(disjoint) if node in members) for node in graph]
    expected = metrics.adjusted_rand_score(list(clubs.values()), labels)
    assert se.adjusted_rand_index(clubs, disjoint) == pytest.approx(expected)
    for result in (
        nx.community.greedy_modularity_communities(graph),
        nx.community.label_propagation_communities(graph),
        nx.community.asyn_fluidc(graph, 2, seed=0),
        next(nx.community.girvan_newman(graph)),
    ):
        p = se.as_partition(result)
        assert (p.kind, p.ids) == ("hard", tuple(graph))
    cliques = list(nx.community.k_clique_communities(graph, 3))
    p = se.as_partition(nx.community.k_clique_communities(graph, 3))
    assert [set(np.array(p.ids)[column]) for column in p.upper.T] == cliques
