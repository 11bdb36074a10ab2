from itertools import combinations, permutations, product

import numpy as np
import pandas as pd
import pytest
from support import KINDS, close, draw
from unlabelled import REFERENCE, stored

import softeval as se
from softeval.testing import random_partition


def padded(partition, k):
    """The memberships in k clusters, the extra three-way cluster and noise."""
    form, real = partition.to_credal(), partition.to_credal().n_real_clusters
    u, columns = form.memberships(), np.zeros((form.n_objects, k + 2))
    columns[:, :real], columns[:, k + 1] = u[:, :real], form.outlier_mass
    columns[:, k] = u[:, real : form.n_clusters].sum(axis=1)
    return columns


def bounds(partition, k):
    """Belief above plausibility, each padded in the same way, and scaled to give the mean of D²."""
    form = partition.to_credal()
    mass, focal, real = form.mass.toarray(), form.focal.toarray(), form.n_real_clusters
    views = mass @ (focal * (focal.sum(axis=1) == 1)[:, None]), mass @ focal
    columns = np.zeros((2, form.n_objects, k + 2))
    for own, view in zip(columns, views, strict=True):
        own[:, :real], own[:, k] = view[:, :real], view[:, real:].sum(axis=1)
        own[:, k + 1] = form.outlier_mass
    return np.vstack(columns) / np.sqrt(2)


def orders(k):
    return [[*order, k, k + 1] for order in permutations(range(k))]


def objective(matrices):
    return np.square(matrices - np.mean(matrices, axis=0)).sum() / len(matrices)


@pytest.mark.parametrize("case", REFERENCE["ensembles"], ids=lambda case: case["partitions"][0])
def test_the_reference_ensembles(case):
    runs = list(map(stored, case["partitions"]))
    scale, k = np.sqrt(2 * runs[0].n_objects), max(run.n_clusters for run in runs)
    distances = np.array([[se.matching_distance(p, q) for q in runs] for p in runs])
    assert scale * distances == close(np.array(case["euclidean"]))
    for seed in range(5):
        found = se.consensus(runs, rng=seed)
        assert found.objective <= case["best_known_objective"] + 1e-9
    aligned = np.array([padded(run, k) for run in found.aligned])
    assert found.objective == close(objective(aligned))
    if not any(run.to_credal().is_ambiguous for run in runs):
        assert found.distances == close(distances)
    assert padded(found.partition, k) == close(aligned.mean(axis=0))
    gaps = [
        np.linalg.norm(a - b) for a, b in combinations([bounds(r, k) for r in found.aligned], 2)
    ]
    assert found.agreement == close(1 - np.mean(gaps) / scale)


@pytest.mark.filterwarnings("ignore::softeval.SoftevalWarning")
@pytest.mark.parametrize("kind", KINDS)
def test_runs_of_any_kind_against_enumeration(kind, rng):
    for other in KINDS:
        runs = draw([kind, other, kind], 12, rng)
        k = max(run.n_clusters for run in runs)
        a, b, c = (padded(run, k) for run in runs)
        least = min(np.linalg.norm(a - b[:, order]) for order in orders(k))
        assert se.matching_distance(*runs[:2]) == close(least / np.sqrt(24))
        moved = se.relabel(runs[1], to=runs[0])
        assert (moved.kind, moved.clusters[: runs[0].n_clusters]) == (other, runs[0].clusters)
        assert np.linalg.norm(a - padded(moved, k)) == close(least)
        found = se.consensus(runs, rng=0)
        both = product(orders(k), repeat=2)
        assert found.objective == close(min(objective([a, b[:, i], c[:, j]]) for i, j in both))
        assert [run.kind for run in found.aligned] == [kind, other, kind]
        a, b = (bounds(run, k) for run in runs[:2])
        least = min(np.linalg.norm(a - b[:, order]) for order in orders(k))
        assert found.distances[0, 1] == close(least / np.sqrt(24))
        aligned = [padded(run, k) for run in found.aligned]
        assert objective(aligned) == close(found.objective)
        assert padded(found.partition, k) == close(np.mean(aligned, axis=0))


def test_the_order_of_clusters_objects_and_runs_changes_nothing(rng):
    runs = [stored(f"rugged{number}").memberships() for number in range(10)]
    rows, order = rng.permutation(20), rng.permutation(10)
    first = se.consensus(runs, threshold=0.3, rng=0)
    second = se.consensus({i: runs[i][rows][:, rng.permutation(5)] for i in order}, 0.3, rng=0)
    assert (second.objective, second.agreement) == close((first.objective, first.agreement))
    assert se.matching_distance(first.partition.memberships()[rows], second.partition) == close(0)
    assert sorted(sorted(m.members) for m in second.modes) == sorted(m.members for m in first.modes)


def test_ambiguity_survives():
    rough = [[[1, 0], [1, 1], [0, 1], [0, 0]], [[0, 1], [0, 1], [1, 0], [1, 0]]]
    expected = [[1, 0, 0, 0], [0.5, 0, 0.5, 0], [0, 1, 0, 0], [0, 0.5, 0, 0.5]]
    average = se.consensus([se.RoughPartition(upper) for upper in rough]).partition
    assert average.kind == "credal"
    assert se.credal_rand(average, se.CredalPartition(expected, [{0}, {1}, {0, 1}, set()])) == 1
    hard = se.consensus([se.HardPartition([0, 1, -1], -1), [1, 0, 0]]).partition
    assert hard.kind == "fuzzy"
    assert hard.memberships().tolist() == [[1, 0, 0], [0, 1, 0], [0, 0.5, 0.5]]


def test_a_credal_run_is_not_its_pignistic_transform():
    credal = se.RoughPartition([[1, 0], [1, 1], [1, 1], [0, 1]])
    found = se.consensus([credal, credal.memberships(), credal])
    # Belief and plausibility are each 1/2 from the memberships in four entries, so D is 1.
    assert found.distances[0].tolist() == close([0, 8**-0.5, 0])
    assert (found.objective, found.agreement) == close((0, 1 - 2 * 8**-0.5 / 3))
    assert [(mode.members, mode.agreement) for mode in found.modes] == [([0, 2], 1), ([1], 1)]


def test_runs_side_by_side(rng):
    runs = rng.integers(3, size=(4, 30))
    expected, names = se.consensus(list(runs), rng=0).objective, [f"s{i}" for i in range(30)]
    table = pd.DataFrame(runs.T, columns=list("abcd"))
    for given in (runs, table, table.assign(id=names)):
        found = se.consensus(given, rng=0)
        assert (len(found.aligned), found.objective) == (4, close(expected))
    assert found.partition.ids == tuple(names)
    with pytest.raises(se.InputError, match=r"30 rows and 4 columns.*list\(runs.T\)"):
        se.consensus(runs.T)
    with pytest.raises(se.InputError, match=r"30 columns and 4 rows.*table\.T"):
        se.consensus(table.T)


def test_each_mode_has_a_consensus_of_its_own():
    runs = {name: stored(name) for name in REFERENCE["ensembles"][1]["partitions"]}
    found = se.consensus(runs, rng=0)
    far = np.array(REFERENCE["ensembles"][1]["euclidean"][0]) > 1
    groups = sorted([np.array(list(runs))[side].tolist() for side in (far, ~far)], key=len)
    assert [mode.members for mode in found.modes] == groups[::-1]
    assert list(found.aligned) == list(runs)
    for mode in found.modes:
        alone = se.consensus([runs[name] for name in mode.members], rng=0)
        assert mode.agreement == close(alone.agreement)
        matched = se.relabel(alone.partition, to=found.partition)
        assert mode.partition.memberships() == close(matched.memberships())
    assert len(se.consensus(runs, threshold=1).modes) == 1
    assert len(se.consensus(runs, threshold=0).modes) == 7


def test_copies_agree_exactly(rng):
    u = rng.dirichlet([1] * 4, 3000)
    found = se.consensus([u[:, rng.permutation(4)] for _ in range(4)], threshold=0)
    assert (found.objective, found.agreement, len(found.modes)) == (0, 1, 1)
    assert se.matching_distance(u, u[:, ::-1]) == close(0)


def test_many_hard_clusters(rng):
    labels = np.arange(100).repeat(5)
    runs = [rng.permutation(100)[labels] for _ in range(3)]
    runs[2][0] = runs[2][-1]
    # One object is at (2/3, 1/3): two runs are 2/9 from it, and the third 8/9.
    assert se.consensus(runs).objective == close(4 / 9)
    with pytest.raises(se.TooLargeError, match="3 runs of 4,000 clusters"):
        se.consensus([np.arange(4000).repeat(2)] * 3)


def test_runs_are_matched_by_their_ids():
    first = pd.Series([0, 0, 1, 1], index=list("abcd"))
    found = se.consensus([[5, 5, 7, 7], first, first.iloc[[2, 0, 3, 1]]])
    assert (found.agreement, found.partition.clusters) == (1, (5, 7))
    assert {run.ids for run in (*found.aligned, found.partition)} == {tuple("abcd")}
    with pytest.raises(se.InputError, match=r"run 1, against run 0.*ids do not match"):
        se.consensus([first, first[1:]])
    with pytest.warns(se.SoftevalWarning, match="common objects"):
        common = se.consensus([first, first[1:], first[:-1]], align="common")
    assert {run.ids for run in common.aligned} == {("b", "c")}


def test_relabel_keeps_the_objects_and_names_spare_clusters():
    moved = se.relabel(
        {"z": 7, "y": 8, "x": 9, "w": 9, "v": 8}, {"v": "b", "w": "a", "x": "a", "y": "b", "z": "b"}
    )
    assert (moved.ids, moved.clusters) == (tuple("zyxwv"), ("a", "b", "unmatched1"))
    assert moved.labels.tolist() == [2, 1, 0, 0, 1]
    assert se.relabel([0, 1, 1, 2, 2], to=[4, 4, 4, 1, 1]).clusters == (1, 4, 5)
    assert se.relabel([0, 0, 1, 1], to=[2, 2, 0, 0]).labels.tolist() == [1, 1, 0, 0]


@pytest.mark.parametrize("kind", KINDS)
def test_a_relabelled_partition_can_be_stored(kind, rng, tmp_path):
    partition = random_partition(kind, 30, 3, outliers=True, rng=rng)
    moved = se.relabel(partition, to=rng.integers(3, size=30))
    se.write(moved, tmp_path / "p.json")
    assert se.read(tmp_path / "p.json").memberships() == close(moved.memberships())


@pytest.mark.parametrize(
    ("runs", "message"),
    [
        ([[0, 1]], "at least two runs"),
        ("runs.txt", "a list or a dict"),
        (se.HardPartition([0, 1]), "a list or a dict"),
        ({"a": [0, 1], "b": [0, 1, 1]}, "run 'b', against run 'a'.* 2 objects"),
        ([[0, 1], [[0.5, 0.9], [0.1, 0.1]]], "run 1: "),
    ],
)
def test_bad_runs_are_named(runs, message):
    with pytest.raises(se.InputError, match=message):
        se.consensus(runs)


def test_a_collapsed_run_is_named():
    with pytest.warns(se.SoftevalWarning, match="run 1 looks like a collapsed fit"):
        se.consensus([[0, 0, 1], [[0.5, 0.5]] * 3])


def test_match_clusters_says_where_relabel_puts_each_cluster():
    fewer, more = ["x", "x", "x", "y", "y"], [2, 1, 1, 0, 0]
    match = se.match_clusters(more, to=fewer)
    assert (match.places.tolist(), match.spare, match.missing) == ([1, 0, 2], (2,), ())
    moved = se.relabel(more, to=fewer)
    assert moved.labels.tolist() == match.places[more].tolist()
    assert moved.clusters == match.clusters == ("x", "y", "unmatched1")
    match = se.match_clusters(fewer, to=more)
    assert (match.names, match.spare, match.missing) == ({"x": 1, "y": 0}, (), (2,))
