"""The plugin tables: partition kinds, measures and file formats."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from softeval.errors import InputError, shown, warn

T = TypeVar("T")

VIEWS = ("memberships", "sets", "masses")
_KIND_ALIASES = {"orthopartition": "rough", "three-way": "three_way", "evidential": "credal"}

# One lock for all tables, since a plugin may fill one while another is loading it.
_discovery = threading.RLock()


@dataclass(frozen=True, slots=True, kw_only=True)
class MeasureInfo:
    """A measure and what it claims, with its default options."""

    name: str
    function: Callable[..., Any]
    bounds: tuple[float, float]
    greater_is_better: bool | None
    view: str
    properties: frozenset[str]
    summary: str
    cost: str = ""
    n_partitions: int = 2


@dataclass(frozen=True, slots=True, kw_only=True)
class FormatInfo:
    """A file format: how it is recognised, and its parser."""

    name: str
    parse: Callable[[Any], Any]
    signature: bytes | Callable[[Any], object] | None
    suffixes: tuple[str, ...]


class Table(Generic[T]):
    """Entries by exact name. Installed plugins are loaded when a name is missed or listed."""

    def __init__(self, noun: str, group: str, aliases: dict[str, str] | None = None) -> None:
        self._noun = noun
        self._group = group
        self._aliases = aliases or {}
        self._entries: dict[str, T] = {}
        self._discovered = False

    def add(self, name: str, entry: T) -> None:
        if not isinstance(name, str) or not name.isidentifier():
            raise InputError(
                f"{shown(name)} cannot name a {self._noun}; use letters, digits and underscores"
            )
        if name in self._entries or name in self._aliases:
            raise InputError(f"a {self._noun} named {name!r} exists already; choose another name")
        self._entries[name] = entry

    def get(self, name: str) -> T:
        if isinstance(name, str):
            name = self._aliases.get(name, name)
            if name in self._entries or name in self.names():
                return self._entries[name]
        raise InputError(
            f"unknown {self._noun} {shown(name)}; use one of: {', '.join(self.names())}"
        )

    def names(self) -> list[str]:
        with _discovery:
            if not self._discovered:
                self._discovered = True
                self._load_plugins()
        return sorted(self._entries)

    def entries(self) -> list[T]:
        """All entries in the order of their registration."""
        self.names()
        return list(self._entries.values())

    def _load_plugins(self) -> None:
        from importlib.metadata import entry_points

        failures = []
        for point in entry_points(group=self._group):
            try:
                point.load()
            except Exception as error:
                failures.append(
                    f"the plugin {point.name!r} ({point.value}) failed to load: "
                    f"{type(error).__name__}: {error}"
                )
        # Warn last, so that the other plugins load even where warnings are errors.
        for failure in failures:
            warn(failure)


KINDS: Table[type[Any]] = Table("kind", "softeval.kinds", _KIND_ALIASES)
MEASURES: Table[MeasureInfo] = Table("measure", "softeval.measures")
FORMATS: Table[FormatInfo] = Table("format", "softeval.formats")


def list_kinds() -> list[str]:
    """Return the names of all partition kinds, those of installed plugins included."""
    return KINDS.names()


def list_measures() -> list[str]:
    """Return the names of all measures, those of installed plugins included."""
    return MEASURES.names()


def list_formats() -> list[str]:
    """Return the names of all file formats, those of installed plugins included."""
    return FORMATS.names()


def measure_info(name: str) -> MeasureInfo:
    """Return a measure's record: its range, direction, view and claimed properties.

    >>> import softeval as se
    >>> se.measure_info("rand_index").bounds
    (0.0, 1.0)
    """
    return MEASURES.get(name)


def summary_of(documented: object) -> str:
    """The first line of a docstring."""
    return (documented.__doc__ or "").strip().partition("\n")[0]
