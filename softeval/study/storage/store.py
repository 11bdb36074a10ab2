"""The folder of results. Every file appears whole or not at all, so a kill damages nothing.

``study.json`` lists the runs and measures of the latest study. ``fits/KEY.npz`` is a partition,
and ``fits/KEY.json`` has its settings and its scores. KEY is a digest of the settings.
The record's ``files`` has digests of the user's files that the fit read, and must match too.
``fits/data/`` has the two-dimensional data sets on which the report draws the fits, and what the
clusterers of pipelines saw, under the digest that a record has as ``data``.
"""

import hashlib
import io
import json
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from softeval.arrays import Floats
from softeval.errors import InputError, held_warnings, shown
from softeval.io.atomic import replacing
from softeval.io.reading import read
from softeval.io.writing import write
from softeval.partitions.base import Partition
from softeval.results import Estimate
from softeval.study.execution.tasks import Outcome
from softeval.study.execution.watching import have_changed
from softeval.study.spec.fingerprints import key_of, settings_of_labels
from softeval.study.spec.manifest import INCOMPARABLE, SHARED_STEMS, Record

FORMAT, VERSION = "softeval-study", 1

DOCUMENT = "tables-and-figures.tex"

_HEADER: Record = {"format": FORMAT, "version": VERSION}
_MANIFEST = "study.json"
_DERIVED_FILES = ("scores.csv", "fits.csv", "report.html", DOCUMENT)
_DERIVED_FOLDERS = ("tables", "figures")
_ANY_RECORD = {"status": str, "message": str, "seconds": int | float, "versions": dict}
_ANY_FIT = _ANY_RECORD | {"settings": dict, "scores": dict}
_SUCCESSFUL_FIT = _ANY_FIT | {"kind": str, "n_clusters": int, "sha256": str}
_KEY = re.compile(r"[0-9a-f]{32}")


class Store:
    def __init__(self, folder: str | os.PathLike[str]) -> None:
        if not isinstance(folder, str | os.PathLike) or not str(folder) or "\0" in str(folder):
            raise InputError(f"{shown(folder)} is not the path of a folder")
        self.folder = Path(folder).absolute()

    def has_study(self) -> bool:
        return os.path.exists(self.folder / _MANIFEST)

    def manifest(self) -> Record:
        path = self.folder / _MANIFEST
        if not self.has_study():
            raise InputError(f"{self.folder} holds no results; name the folder that a run wrote")
        manifest = _load(path)
        if manifest.get("format") != FORMAT or not isinstance(manifest.get("version"), int):
            raise InputError(f"{path} is damaged or not softeval's; choose another folder")
        if manifest["version"] > VERSION:
            raise InputError(
                f"{self.folder} holds results of format {manifest['version']}, and this softeval "
                f"reads up to {VERSION}; upgrade softeval"
            )
        return manifest

    def begin(self, study: Record) -> None:
        """Make this the folder's study. The tables of another go; its fits stay for later use."""
        if not self.has_study():
            for name in ("fits", *_DERIVED_FILES, *_DERIVED_FOLDERS):
                if os.path.lexists(self.folder / name):
                    raise InputError(
                        f"{self.folder / name} is not from a study and would be overwritten; "
                        "choose another folder"
                    )
        elif self.holds(study):
            return
        else:
            self._remove_derived(self.manifest())
        self.save(_MANIFEST, _json(_HEADER | study))

    def unfinished(self, what: str) -> InputError:
        return InputError(
            f"{what} in {self.folder} are unfinished; run the study again with the same folder"
        )

    def holds(self, study: Record) -> bool:
        return self.manifest() | {INCOMPARABLE: []} == _HEADER | study | {INCOMPARABLE: []}

    def note_incomparable(self, texts: list[str]) -> None:
        if (manifest := self.manifest()).get(INCOMPARABLE, []) != texts:
            self.save(_MANIFEST, _json(manifest | {INCOMPARABLE: texts}))

    def copy_to(self, folder: Path) -> None:
        """Copy the study with its fits and its report. ``folder`` may hold only part of them."""
        copy = Store(folder)
        if copy.has_study() and copy.manifest() != self.manifest():
            raise InputError(f"{folder} holds other results and would be overwritten; move it")
        with _writing(folder):
            folder.mkdir(exist_ok=True)
            for name in ("fits", *_DERIVED_FOLDERS):
                if (self.folder / name).is_dir():
                    shutil.copytree(self.folder / name, folder / name, dirs_exist_ok=True)
            for name in (*_DERIVED_FILES, _MANIFEST):
                if (self.folder / name).is_file():
                    copy.save(name, (self.folder / name).read_bytes())

    def _remove_derived(self, manifest: Record) -> None:
        files = [measure["file"] for measure in manifest.get("measures", [])]
        stems = tuple(f"{stem}." for stem in [*SHARED_STEMS, *files])
        with _writing(self.folder):
            for name in _DERIVED_FILES:
                (self.folder / name).unlink(missing_ok=True)
            for name in _DERIVED_FOLDERS:
                for path in (self.folder / name).glob("*"):
                    if path.name.startswith(stems) and path.is_file():
                        path.unlink()

    def record(self, run: Record) -> Record | None:
        """The record of a run's fit. What lacks a field, or is of other code, counts as absent."""
        record = _load(self._fit_path(run["fit"], "json"))
        if not _has(record, _ANY_FIT if record.get("status") == "failed" else _SUCCESSFUL_FIT):
            return None
        # In folders of release 0.3, the digest of the user's code lies beside the key.
        if "uses" in record and "uses" in run and record["uses"] != run["uses"]:
            return None
        record["scores"] = {slot: s for slot, s in record["scores"].items() if _is_score(s)}
        return record

    def intact_record(self, run: Record, folder: Path) -> Record | None:
        """The record of a fit that succeeded, if its partition and the files it read are unchanged.

        ``folder`` is the study file's.
        """
        record, key = self.record(run), run["fit"]
        if not record or record["status"] != "ok" or record["sha256"] != self._digest(key):
            return None
        if isinstance(files := record.get("files"), dict) and not have_changed(files, folder):
            return record
        # If the study is killed before this fit is made again, the report must not show it.
        with _writing(self.folder):
            self._fit_path(key, "json").unlink()
        return None

    def amend(self, key: str, record: Record, **fields: Any) -> None:
        record.update(fields)
        self.save(self._fit_path(key, "json"), _json(record))

    def partition(self, key: str) -> Partition:
        # Whatever there is to say of it was recorded with the fit.
        with held_warnings():
            return read(self._fit_path(key, "npz"))

    def save_fit(self, settings: Record, outcome: Outcome) -> Record:
        """An estimator's own labels are stored as a fit of their own."""
        if outcome.labels is not None:
            labels = replace(outcome, result=outcome.labels, labels=None)
            self.save_fit(settings_of_labels(settings), labels)
        key = key_of(settings)
        record = {"settings": settings, "files": outcome.files, **_common(outcome), "scores": {}}
        if outcome.error is None:
            partition, path = outcome.result, self._fit_path(key, "npz")
            _make_room(path)
            write(partition, path)
            record["kind"], record["n_clusters"] = partition.kind, partition.n_clusters
            record["sha256"] = self._digest(key)
            if outcome.has_earlier_steps:
                record["data"] = None if outcome.data is None else self._save_data(outcome.data)
        self.amend(key, record)
        return record

    def save_score(self, key: str, record: Record, slot: str, text: str, outcome: Outcome) -> None:
        values = {column: _numbers(cell) for column, cell in (outcome.result or {}).items()}
        score = {"measure": text, "values": values, "unsound": outcome.unsound}
        record["scores"][slot] = score | _common(outcome)
        self.amend(key, record)

    def save_points(self, key: str, features: Floats, reference: Partition) -> None:
        """The reference also carries the objects' ids."""
        self._save_data(features, key)
        write(reference, self._fit_path(key, "npz", "data"))

    def points(self, key: str) -> tuple[Floats, Partition]:
        with held_warnings():
            return self.data(key), read(self._fit_path(key, "npz", "data"))

    def _save_data(self, features: Floats, key: str | None = None) -> str:
        """Without a key the content names the file, so that fits of the same data share it."""
        stream = io.BytesIO()
        np.save(stream, features)
        key = key or hashlib.sha256(stream.getvalue()).hexdigest()[:32]
        self.save(self._fit_path(key, "npy", "data"), stream.getvalue())
        return key

    def data(self, key: str) -> Floats:
        path = self._fit_path(key, "npy", "data")
        try:
            return np.asarray(np.load(path))
        except (OSError, ValueError, EOFError):
            raise InputError(
                f"{path} is missing or damaged; delete it and run the study again"
            ) from None

    def lacks_data(self, record: Record) -> bool:
        """Whether this is the fit of a pipeline, without the data that its clusterer saw."""
        key = record.get("data")
        return "data" in record and not (key and self._fit_path(key, "npy", "data").is_file())

    def save(self, name: str | Path, content: str | bytes) -> Path:
        """Write a file of the folder, replacing the old one only once the new one is complete."""
        path = self.folder / name
        data = content if isinstance(content, bytes) else content.encode(errors="backslashreplace")
        _make_room(path)
        with replacing(path) as stream:
            stream.write(data)
        return path

    def _fit_path(self, key: str, suffix: str, within: str = "") -> Path:
        if not _KEY.fullmatch(key):
            raise InputError(f"{self.folder / _MANIFEST} is damaged: {shown(key)} names no fit")
        return self.folder / "fits" / within / f"{key}.{suffix}"

    def _digest(self, key: str) -> str | None:
        with suppress(OSError), self._fit_path(key, "npz").open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
        return None


def slot_of(run: Record, measure: Record) -> str:
    """Where a fit's record keeps one score."""
    return f"{run['scoring']}-{measure['key']}"


def curve_slot_of(run: Record, measure: Record) -> str:
    return f"{slot_of(run, measure)}-curve"


def _has(record: object, fields: Record) -> bool:
    return isinstance(record, dict) and all(isinstance(record.get(f), t) for f, t in fields.items())


def _is_score(score: Any) -> bool:
    if not _has(score, _ANY_RECORD | {"values": dict}):
        return False
    shapes = ({"value"}, {"value", "low", "high", "confidence"})
    cells = score["values"].values()
    is_whole = all(isinstance(cell, dict) and cell.keys() in shapes for cell in cells)
    return score["status"] == "failed" or (bool(cells) and is_whole)


def _common(outcome: Outcome) -> Record:
    return {
        "status": "ok" if outcome.error is None else "failed",
        "message": outcome.error or "; ".join(outcome.warnings),
        "seconds": round(outcome.seconds, 4),
        "versions": outcome.versions,
    }


def _numbers(cell: float | Estimate) -> dict[str, str]:
    """As text, because JSON has no NaN and no infinity."""
    if isinstance(cell, Estimate):
        names = ("value", "low", "high", "confidence")
        return {name: repr(float(getattr(cell, name))) for name in names}
    return {"value": repr(float(cell))}


def _json(record: Record) -> str:
    return json.dumps(record, allow_nan=False) + "\n"


def _load(path: Path) -> Record:
    """What cannot be read counts as absent."""
    with suppress(OSError, ValueError, RecursionError):
        record = json.loads(path.read_bytes())
        if isinstance(record, dict):
            return record
    return {}


def _make_room(path: Path) -> None:
    with _writing(path.parent):
        path.parent.mkdir(parents=True, exist_ok=True)


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: cannot write the results: {error.strerror or error}") from None
