"""Scores of data that come in batches, from statistics that add up."""

import math
import operator
from collections.abc import Hashable, Iterable
from dataclasses import replace
from functools import partial, reduce
from itertools import product
from typing import Any, Self
from urllib.parse import quote

from softeval.analysis.frames import as_numbers
from softeval.analysis.requests import Cells, Measure, Request, blaming, parse_request
from softeval.errors import InputError, SoftevalError, check_choice, held_warnings, shown, warn
from softeval.inputs.alignment import ALIGNMENTS
from softeval.inputs.batches import Reading, Seen, cluster_key, is_empty
from softeval.inputs.ignoring import label_key
from softeval.inputs.weights import LEAST_SCALE, as_weights
from softeval.measures.door.admission import Door
from softeval.measures.door.case import Case
from softeval.partitions.base import CredalPartition, HardPartition
from softeval.partitions.regions import region_of
from softeval.registry import MEASURES
from softeval.results import parts_of
from softeval.statistics.pair import AlignedPair, Size
from softeval.statistics.summed import Names, NeedsObjectsError, Sum, Sums, sums_read_by

# The region (None for all objects), and how the reference and the candidate were read.
_Key = tuple[str | None, Reading, Reading]


class Accumulator:
    """Score data batch by batch, with the result of all the objects at once.

    It keeps only sums, so its size does not grow with the number of objects, and it pickles.

    Parameters
    ----------
    measures
        As in `compare`. It takes those that read only sums over the objects: the scores of the
        contingency table, `pair_correlation`, `calibration_error`, `soft_nmi` but for SAMI,
        `rough_rand`, `frobenius_rand` and `coverage`; and with ``region=``, also `ami` and the
        pair-counting indices. The error for any other lists them all, plugins included.
    ignore_label
        Objects with this label in the reference are left out.
    align
        How the objects of one batch are matched; see `align`.

    Examples
    --------
    >>> total = Accumulator(["accuracy", "rand_index:region=hardened"], ignore_label=255)
    >>> total.update([0, 0, 255], [[0.9, 0.1], [0.6, 0.4], [0.5, 0.5]])
    >>> total.update([1], [[0.25, 0.75]])
    >>> total.compute()
    {'accuracy': 0.75, 'rand_index:region=hardened': 1.0}
    """

    def __init__(
        self,
        measures: Iterable[Measure] | Measure,
        ignore_label: Hashable = None,
        *,
        align: str | None = None,
    ) -> None:
        if align is not None:
            check_choice("align", align, ALIGNMENTS)
        is_one = isinstance(measures, str) or not isinstance(measures, Iterable)
        listed: Any = [measures] if is_one else measures
        self._requests = [parse_request(measure) for measure in listed]
        if not self._requests:
            raise InputError("measures is empty; name at least one")
        self._align, self._label = align, ignore_label
        self._label_key = None if ignore_label is None else label_key(ignore_label)
        # The sums to keep for each region, in one order however the measures are listed.
        self._wanted: dict[str | None, list[Sum]] = {None: [Sum(Size.of)]}
        for request in sorted(self._requests, key=lambda request: request.text):
            wanted = self._wanted.setdefault(request.region, [Sum(Size.of)])
            wanted += [s for s in _checked_sums(request) if s not in wanted]
        self._seen = Seen(ignore_label), Seen()
        self._sums: dict[_Key, Sums] = {}

    def update(self, reference: Any, candidate: Any, sample_weight: Any = None) -> None:
        """Add a batch of any size. If that fails, the accumulator is as it was.

        Each side is anything that `as_partition` takes, but rows are always objects. Clusters are
        matched across batches by name, and the columns of a bare matrix by position. What -1 means
        among bare labels is settled by those of all batches.
        """
        if is_empty(reference) and is_empty(candidate):
            return
        with blaming("the reference"):
            first, truths = self._seen[0].read(reference)
        with blaming("the candidate"):
            second, guesses = self._seen[1].read(candidate)
        weights = None if sample_weight is None else as_weights(sample_weight, is_batch=True)
        found = {}
        for (one, truth), (other, guess) in product(truths.items(), guesses.items()):
            case = Door(truth, self._align, weights, self._label).admit_few(guess)
            for region, wanted in self._wanted.items():
                if case is not None and (sums := _sums_in(case, region, wanted)) is not None:
                    found[region, one, other] = sums
        self._seen, self._sums = (first, second), _added(self._sums, found)

    def merge(self, other: "Accumulator") -> Self:
        """Add the batches of another accumulator with the same measures, and return this one."""
        if not isinstance(other, Accumulator):
            raise InputError(f"merge takes another Accumulator, not a {type(other).__name__}")
        if set(self._texts) != set(other._texts) or self._label_key != other._label_key:
            raise InputError(
                f"{self!r} cannot be merged with {other!r}; build both with the same measures and "
                "the same ignore_label"
            )
        with blaming("the reference"):
            first = self._seen[0] | other._seen[0]
        with blaming("the candidate"):
            second = self._seen[1] | other._seen[1]
        self._seen, self._sums = (first, second), _added(self._sums, other._sums)
        return self

    def compute(self) -> dict[str, float]:
        """Return the scores so far, by column as in one row of `compare`."""
        pairs = self._pairs()
        if None not in pairs:
            raise InputError("fewer than two objects have counted so far; update with more")
        if pairs[None].total_weight < LEAST_SCALE:
            raise InputError(f"the weights add up to less than {LEAST_SCALE:g}; rescale them")
        cells: Cells = {}
        for request in self._requests:
            if (pair := pairs.get(request.region)) is None:
                name, region = request.info.name, request.region
                warn(f"{name} is NaN: the {region} region holds fewer than two objects")
                cells |= dict.fromkeys(request.trial(), math.nan)
            else:
                with blaming(request.text):
                    cells |= request.named(parts_of(_result(request, pair)))
        return as_numbers(cells)

    def __repr__(self) -> str:
        ignoring = "" if self._label is None else f", ignore_label={shown(self._label)}"
        return f"Accumulator({self._texts}{ignoring})"

    @property
    def _texts(self) -> list[str]:
        return [request.text for request in self._requests]

    def _pairs(self) -> dict[str | None, AlignedPair]:
        """For each region that holds a pair of objects, the sums under the true reading."""
        with blaming("the reference"):
            first = self._seen[0].settled()
        with blaming("the candidate"):
            second = self._seen[1].settled()
        parts: dict[str | None, list[Sums]] = {}
        for (region, one, other), sums in self._sums.items():
            if one.fits(first) and other.fits(second):
                parts.setdefault(region, []).append(sums)
        pairs = {
            region: reduce(operator.add, sums).pair(self._wanted[region], region is not None)
            for region, sums in parts.items()
        }
        return {region: pair for region, pair in pairs.items() if pair.size.has_a_pair}


def _added(ours: dict[_Key, Sums], theirs: dict[_Key, Sums]) -> dict[_Key, Sums]:
    return ours | {key: ours[key] + sums if key in ours else sums for key, sums in theirs.items()}


def _sums_in(case: Case, region: str | None, wanted: list[Sum]) -> Sums | None:
    """A batch's sums over one region, or None if no object lies there."""
    assert case.reference is not None
    if region is None:
        return Sums.of(case.pair, (_keys(case.reference), _keys(case.candidate)), wanted)
    case = replace(case, reference=_escaped(case.reference), candidate=_escaped(case.candidate))
    if not len((found := region_of(case.candidate, region)).rows):
        return None
    pair = case.following(found).pair
    # A set of tied clusters is named a|b or b|a, as the batch lists them.
    first, second = (
        tuple("|".join(sorted(name.split("|"))) for name in _keys(form))
        for form in (pair.reference, pair.candidate)
    )
    return Sums.of(pair, (first, second), wanted)


def _keys(form: CredalPartition) -> Names:
    return tuple(map(cluster_key, form.clusters[: form.n_real_clusters]))


def _escaped(form: CredalPartition) -> CredalPartition:
    """With names that cannot clash with those that a region gives to ties and to noise."""
    names = tuple(f"={quote(key, safe='', errors='backslashreplace')}" for key in _keys(form))
    return CredalPartition._from_masses(form.mass, form.focal, None, names)


def _result(request: Request, pair: AlignedPair) -> Any:
    """Call the measure's own function, on a pair that is in its region already."""
    options = {name: value for name, value in request.options.items() if name != "region"}
    if request.info.takes_pair:
        return vars(request.info.function)["__wrapped__"](pair, **options)
    if request.info.is_mean:
        return pair.summed(_total_of_mean, request.info.function, **options) / pair.total_weight
    raise NeedsObjectsError("it reads the objects themselves, and not only sums over them")


def _total_of_mean(pair: AlignedPair, measure: Any, /, **options: Any) -> float:
    mean = measure.__wrapped__(pair.candidate, sample_weight=pair.weights, **options)
    return float(mean) * pair.total_weight


def _sums_of(request: Request) -> list[Sum]:
    """Try the measure on six objects: once to see what it asks for, and once with only that."""
    labels, is_hard = ([0, 0, 0, 1, 1, 1], [0, 0, 1, 1, 1, 1]), request.region is not None
    trial = AlignedPair(HardPartition(labels[0])._form, HardPartition(labels[1])._form)
    with held_warnings():
        wanted = sums_read_by(partial(_result, request), trial, is_hard)
        sums = Sums.of(trial, (_keys(trial.reference), _keys(trial.candidate)), wanted)
        request.named(parts_of(_result(request, sums.pair(wanted, is_hard))))
    return wanted


def _checked_sums(request: Request) -> list[Sum]:
    try:
        return _sums_of(request)
    except NeedsObjectsError as error:
        anywhere = _taken(MEASURES.names(), "")
        in_regions = _taken([n for n in MEASURES.names() if n not in anywhere], ":region=hardened")
        raise InputError(
            f"{request.text} cannot be scored in batches: {error}. An Accumulator takes "
            f"{', '.join(anywhere)}; and with region=hardened or lower, also "
            f"{', '.join(in_regions)}"
        ) from None


def _taken(names: list[str], options: str) -> list[str]:
    taken = []
    for name in names:
        try:
            _sums_of(parse_request(name + options))
        except (SoftevalError, TypeError):  # a plugin may have an option without a default
            continue
        taken.append(name)
    return taken
