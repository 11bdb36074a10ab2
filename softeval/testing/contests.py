"""Contests between two candidates whose right outcome is not in doubt. They are softeval's own."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from softeval.analysis.requests import Measure, Request, one_seed, parse_request
from softeval.arrays import Bools, Floats, Ints
from softeval.errors import InputError, check_flag, held_warnings
from softeval.inputs.data import Data, as_data, is_precomputed
from softeval.measures.door.case import Case
from softeval.partitions.base import HardPartition, Partition
from softeval.partitions.fuzzy import FuzzyPartition
from softeval.partitions.rough import RoughPartition
from softeval.results import value_of

# The shares of the classes, and how far they lie apart.
_SETTINGS = [
    ([1] * 2, 0.5),
    ([1] * 2, 1.0),
    ([1] * 3, 1.5),
    ([7, 2, 1], 1.2),
    ([1] * 5, 2.0),
    ([1] * 10, 2.5),
]
_N_OBJECTS = 3000
# A lead that is no larger may be rounding.
_TIE = 1e-12


class Contest(NamedTuple):
    name: str
    classes: HardPartition
    points: Floats
    winner: Partition
    loser: Partition


def lost_contests(
    measures: Iterable[Measure] | Measure, rng: Any = None, *, blind_spots: bool = False
) -> dict[str, set[str]]:
    """Find what a measure can be fooled by: for each of its columns, the contests that it loses.

    A contest sets a candidate against one that is plainly worse, such as good labels against total
    ignorance. The measure loses if it does not prefer the better one in each of six settings, so a
    tie or a NaN is a loss. One that loses none of the ten may be registered with
    ``wins_contests=True``. It is called about 70 times, on 3,000 objects.

    Parameters
    ----------
    measures
        A measure, or several, as in `softeval.compare`. Each must have a direction.
    rng
        A seed or a NumPy generator.
    blind_spots
        Add three contests that `softeval.pair_correlation` loses: "rare classes", "needless doubt"
        and "twin clusters". They do not count for ``wins_contests``.

    Examples
    --------
    >>> lost_contests("pair_correlation", rng=0)
    {'pair_correlation': set()}
    >>> "noise" in lost_contests("soft_nmi", rng=0)["soft_nmi"]
    True
    """
    check_flag("blind_spots", blind_spots)
    listed = [measures] if isinstance(measures, str) or callable(measures) else measures
    requests, seed = [parse_request(measure) for measure in listed], one_seed(rng)
    lost: dict[str, set[str]] = {}
    for request in requests:
        for contest, wins in outcomes(request, seed, blind_spots):
            for column, has_won in wins.items():
                lost.setdefault(column, set()).update([] if has_won else [contest])
    return lost


def outcomes(
    request: Request, seed: int, blind_spots: bool = False
) -> Iterator[tuple[str, dict[str, bool]]]:
    """Each contest in each setting, and whether each column judges it rightly."""
    if request.info.greater_is_better is None:
        raise InputError(f"{request.info.name} ranks nothing, so it cannot judge a contest")
    sign, rng = 1 if request.info.greater_is_better else -1, np.random.default_rng(seed)
    for draw in [gaming_contests, blind_spot_contests] if blind_spots else [gaming_contests]:
        for shares, separation in _SETTINGS:
            scores: dict[Partition, dict[str, float]] = {}
            for contest in draw(np.divide(shares, sum(shares)), separation, rng):
                for candidate in {contest.winner, contest.loser} - scores.keys():
                    scores[candidate] = _scores(request, contest, candidate, seed)
                better, worse = scores[contest.winner], scores[contest.loser]
                yield contest.name, {c: sign * (better[c] - worse[c]) > _TIE for c in better}


def gaming_contests(shares: Floats, separation: float, rng: np.random.Generator) -> list[Contest]:
    """The ten in which a candidate could gain by hardness, caution or its number of clusters."""
    from scipy.special import softmax

    n, k = _N_OBJECTS, len(shares)
    classes = rng.choice(k, n, p=shares)
    points = _points(classes, separation, rng)
    posterior = softmax(separation * points + np.log(shares), axis=1)
    # The best labels that can be had from the points.
    labels, rising = posterior.argmax(axis=1), np.sort(posterior, axis=1)
    good, one_hot = HardPartition(labels), np.eye(k, dtype=bool)[labels]
    margin, at_random = rising[:, -1] - rising[:, -2], rng.random(n) < 0.3

    def undecided(rows: Bools, sets: Any = True) -> RoughPartition:
        return RoughPartition(np.where(rows[:, None], sets, one_hot))

    two_likeliest = posterior >= rising[:, -2:-1]
    pairs = {
        "noise": (good, HardPartition(rng.integers(50, size=n))),
        "one cluster": (good, HardPartition(np.zeros_like(labels))),
        "splitting": (good, HardPartition(5 * labels + rng.integers(5, size=n))),
        "ignorance": (good, undecided(np.ones(n, dtype=bool))),
        "tiny core": (good, undecided(margin < np.quantile(margin, 0.98))),
        "blind boundary": (good, undecided(at_random)),
        "blind outliers": (good, HardPartition(np.where(at_random, -1, labels), outlier_label=-1)),
        "sharp but wrong": (
            _blurred(one_hot),
            HardPartition(np.where(at_random, rng.integers(k, size=n), labels)),
        ),
        "honest boundary": (undecided(margin < np.quantile(margin, 0.15), two_likeliest), good),
        "honest probabilities": (FuzzyPartition(posterior), good),
    }
    truth = HardPartition(classes)
    return [Contest(name, truth, points, *pair) for name, pair in pairs.items()]


def blind_spot_contests(
    shares: Floats, separation: float, rng: np.random.Generator
) -> list[Contest]:
    """Those in which the loser's fault touches few pairs, or all pairs alike."""
    n, k = _N_OBJECTS, len(shares)
    classes = rng.choice(k, n, p=shares)
    right, one_hot = HardPartition(classes), np.eye(k, dtype=bool)[classes]
    points, twins = _points(classes, separation, rng), FuzzyPartition(np.tile(one_hot, 2) / 2)
    # The classes become rare beside one more. The loser mixes them all up, and so is wrong on some
    # 7% to 13% of the objects. The winner finds every class, and is wrong on 2%.
    is_rare = rng.random(n) < 0.15
    skewed = np.where(is_rare, classes, k)
    few_wrong = (skewed + (rng.random(n) < 0.02) * rng.integers(1, k + 1, size=n)) % (k + 1)
    mixed_up = np.where(is_rare, rng.permutation(classes), k)
    truth, winner, loser = map(HardPartition, (skewed, few_wrong, mixed_up))
    return [
        Contest("rare classes", truth, _points(skewed, separation, rng), winner, loser),
        Contest("needless doubt", right, points, right, _blurred(one_hot)),
        Contest("twin clusters", right, points, right, twins),
    ]


def _points(classes: Ints, separation: float, rng: np.random.Generator) -> Floats:
    centres = separation * np.eye(classes.max() + 1)[classes]
    points: Floats = rng.normal(size=centres.shape) + centres
    return points


def _blurred(one_hot: Bools) -> FuzzyPartition:
    return FuzzyPartition(0.4 * one_hot + 0.6 / one_hot.shape[1])


def _scores(
    request: Request, contest: Contest, candidate: Partition, seed: int
) -> dict[str, float]:
    data = _data(request, contest.points) if request.info.needs_data else None
    with held_warnings():  # many candidates are degenerate on purpose
        cells = request.cells(Case(contest.classes._form, candidate._form, data), seed)
    return {column: value_of(cell) for column, cell in cells.items()}


def _data(request: Request, points: Floats) -> Data:
    from scipy.spatial.distance import cdist

    return as_data(cdist(points, points) if is_precomputed(request.options) else points)
