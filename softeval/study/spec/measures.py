"""From the key ``measures`` to what is scored, and how the manifest describes it."""

import re
import warnings
from collections.abc import Collection, Mapping
from typing import Any

import softeval
from softeval.analysis.requests import Request, blaming, parse_request
from softeval.analysis.scoring.compare import DEFAULT_INDICES, DEFAULT_MEASURES
from softeval.errors import InputError, shown
from softeval.results import Estimate
from softeval.statistics.weights import MAX_COPIES
from softeval.study.spec.code.dependencies import digest_of_uses
from softeval.study.spec.datasets.loading import Dataset
from softeval.study.spec.fields import Fields, distinct
from softeval.study.spec.fingerprints import key_of
from softeval.study.spec.manifest import SHARED_STEMS, Record, names_a_winner


class Measures:
    """Those that the study lists, and the auxiliary ones, which have no rows in its scores.

    Auxiliary are the coverage, and a measure that only chooses the setting of a grid.
    """

    def __init__(self, fields: Fields, datasets: Collection[Dataset]) -> None:
        self.requests: dict[str, Request] = {}
        self.listed: list[Record] = []
        self.auxiliary: list[Record] = []
        labelled = [dataset.has_labels for dataset in datasets]
        default = [*DEFAULT_MEASURES] if any(labelled) else []
        # It would refuse some kinds and not others, and so rank those last.
        if default and not all(_can_be_repeated(d) for d in datasets if d.has_labels):
            default.remove("transport")
        default += [] if all(labelled) else DEFAULT_INDICES
        items = fields.get("measures", "a list", "text", default=default)
        with blaming("measures"):
            named = [
                _named_request(item) for item in ([items] if isinstance(items, str) else items)
            ]
        distinct("measures", [request.text for request, _ in named])
        for request, name in named:
            self._add(self.listed, request, name)
        columns = [column for measure in self.listed for column in measure["columns"]]
        distinct("measures", [*columns, *(m["name"] for m in self.listed if _is_renamed(m))])
        if "coverage" not in self.requests:
            self._add(self.auxiliary, parse_request("coverage"))

    def choosing(self, select: Any, algorithms: list[str]) -> tuple[Record, str]:
        """The measure and the column that ``select`` names, to be scored for these algorithms."""
        by_name = {measure["name"]: measure["text"] for measure in self.listed}
        request = parse_request(by_name.get(select, select))
        for measure in [*self.listed, *self.auxiliary]:
            if request.text == measure["text"] or request.text in measure["columns"]:
                break
        else:
            measure = self._add(self.auxiliary, request)
            measure["algorithms"] = []
        if measure["algorithms"] is not None:
            measure["algorithms"] += algorithms
        if request.text not in measure["columns"]:
            raise InputError(f"it needs one number; use one of: {', '.join(measure['columns'])}")
        if not names_a_winner(measure, request.text):
            raise InputError(f"the values of {request.text} rank nothing; use another measure")
        return measure, request.text

    def _add(self, group: list[Record], request: Request, name: str | None = None) -> Record:
        with blaming(f"the measure {shown(request.text)}"):
            columns = _trial(request)
        info, taken = request.info, [*SHARED_STEMS, *(measure["file"] for measure in self.listed)]
        self.requests[request.text] = request
        group.append(
            {
                "text": request.text,
                "name": name,
                # Scores are cheap beside fits, so a release that corrects one is never outvoted.
                "key": key_of([request.text, digest_of_uses(info.function), softeval.__version__]),
                "file": file_stem(name or request.text, taken),
                "columns": columns,
                "greater_is_better": info.greater_is_better,
                "summary": info.summary,
                "needs_labels": info.n_partitions == 2,
                **claims_of(request, columns),
                # None for all.
                "algorithms": None,
            }
        )
        return group[-1]


def _can_be_repeated(dataset: Dataset) -> bool:
    """Whether the weights are whole, and small enough to be taken as copies."""
    weights = None if dataset.weights is None else dataset.counted().weights
    return weights is None or (not (weights % 1).any() and weights.sum() <= MAX_COPIES)


def claims_of(request: Request, columns: Collection[str]) -> Record:
    """What a report must know of a measure, to say what may win without its code."""
    return {
        "is_lower": request.is_on_lower_region,
        "region": "lower" if request.is_on_lower_region else request.region,
        "wins_contests": request.wins_contests,
        "descriptive": [column for column in columns if not request.names_a_winner(column)],
    }


def file_stem(text: str, taken: Collection[str]) -> str:
    """File names must differ on a disk that ignores case."""
    stem = re.sub(r"[^a-z0-9_]+", "-", text.lower()).strip("-")[:80] or "_"
    while stem in taken:
        stem += "_"
    return stem


def _named_request(item: Any) -> tuple[Request, str | None]:
    if not isinstance(item, Mapping):
        return parse_request(item), None
    fields = Fields(item, ("measure", "name"))
    if "measure" not in fields:
        raise InputError('a table needs the key measure, as in { measure = "nmi", name = "NMI" }')
    return parse_request(item["measure"]), fields.name("") if "name" in fields else None


def _is_renamed(measure: Record) -> bool:
    return measure["name"] not in (None, *measure["columns"])


def _trial(request: Request) -> dict[str, bool]:
    """Try a measure's options on six objects. Gives its columns, and whether each has bounds."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            cells = request.trial()
        except Exception as error:
            # Without options there is no mistake to find: a plugin may just refuse such input.
            if isinstance(error, InputError) and (request.options or request.part):
                raise
            return {request.text: False}
    return {column: isinstance(cell, Estimate) for column, cell in cells.items()}
