"""The plugin tables: partition kinds, measures and file formats."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from softeval.errors import InputError, held_warnings, shown, warn

T = TypeVar("T")

VIEWS = ("memberships", "sets", "masses")
_KIND_ALIASES = {"orthopartition": "rough", "three-way": "three_way", "evidential": "credal"}

# One lock for all tables, since a plugin may fill one while another is loading it.
_discovery = threading.RLock()


@dataclass(frozen=True, slots=True, kw_only=True)
class MeasureInfo:
    """A measure and what it claims, with its default options.

    It has the arguments of `register_measure` as attributes, and also the decorated ``function``,
    the ``summary`` in the first line of its docstring, and whether it ``reads_weights``.
    """

    name: str
    function: Callable[..., Any]
    bounds: tuple[float, float]
    greater_is_better: bool | None
    view: str
    properties: frozenset[str]
    summary: str
    cost: str = ""
    n_partitions: int = 2
    family: str = "other"
    region: str | None = None
    needs_data: bool = False
    takes_pair: bool = False
    is_mean: bool = False
    reads_weights: bool = False
    # From an admitted case, what the estimate must reach, and the options.
    sampler: Callable[..., Any] | None = None
    covered_only: bool = False
    wins_contests: bool = False
    # True for the whole result, or the names of some of its parts.
    descriptive: bool | frozenset[str] = False

    @property
    def n_inputs(self) -> int:
        """How many arguments come before the options."""
        return self.n_partitions + self.needs_data

    def is_descriptive(self, part: str | None = None) -> bool:
        """Whether this part of the result, such as "d0", never names a winner.

        >>> transport = measure_info("transport")
        >>> transport.is_descriptive("d0"), transport.is_descriptive("d1")
        (True, False)
        """
        return self.descriptive if isinstance(self.descriptive, bool) else part in self.descriptive


@dataclass(frozen=True, slots=True, kw_only=True)
class FormatInfo:
    """A file format: how it is recognised, and its parser."""

    name: str
    parse: Callable[[Any], Any]
    signature: bytes | Callable[[Any], object] | None
    suffixes: tuple[str, ...]


class Table(Generic[T]):
    """Entries by exact name. Installed plugins are loaded when a name is missed or listed."""

    def __init__(
        self,
        noun: str,
        group: str,
        code_of: Callable[[T], Callable[..., Any]],
        aliases: dict[str, str] | None = None,
    ) -> None:
        self._noun = noun
        self._group = group
        self._code_of = code_of
        self._aliases = aliases or {}
        self._entries: dict[str, T] = {}
        self._discovered = False

    def add(self, name: str, entry: T) -> None:
        """A module may replace its own entry, as a notebook's cell does when it runs again."""
        if not isinstance(name, str) or not name.isidentifier():
            raise InputError(
                f"{shown(name)} cannot name a {self._noun}; use letters, digits and underscores"
            )
        if name in self._aliases or not self._may_replace(self._entries.get(name), entry):
            raise InputError(f"a {self._noun} named {name!r} exists already; choose another name")
        self._entries[name] = entry

    def _may_replace(self, old: T | None, new: T) -> bool:
        if old is None:
            return True
        return not is_ours(self._code_of(old)) and self._module_of(old) == self._module_of(new)

    def _module_of(self, entry: T) -> str:
        return str(getattr(self._code_of(entry), "__module__", ""))

    def get(self, name: str) -> T:
        if isinstance(name, str):
            name = self._aliases.get(name, name)
            if name in self._entries or name in self.names():
                return self._entries[name]
        raise InputError(
            f"unknown {self._noun} {shown(name)}; use one of: {', '.join(self.names())}"
        )

    def remove_from(self, modules: set[str]) -> list[str]:
        """Drop the entries of some modules, and give the module of each."""
        gone = [name for name, entry in self._entries.items() if self._module_of(entry) in modules]
        return [self._module_of(self._entries.pop(name)) for name in gone]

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

        with held_warnings() as messages:
            for point in entry_points(group=self._group):
                try:
                    point.load()
                except Exception as error:
                    warn(
                        f"the plugin {point.name!r} ({point.value}) failed to load: "
                        f"{type(error).__name__}: {error}"
                    )
        # Warn last, so that the other plugins load even where warnings are errors.
        for message in messages:
            warn(message)


def is_ours(code: Callable[..., Any]) -> bool:
    """Whether a function or a class is softeval's own, and not a plugin's."""
    return str(getattr(code, "__module__", "")).startswith("softeval.")


KINDS: Table[type[Any]] = Table("kind", "softeval.kinds", lambda kind: kind, _KIND_ALIASES)
MEASURES: Table[MeasureInfo] = Table("measure", "softeval.measures", lambda info: info.function)
FORMATS: Table[FormatInfo] = Table("format", "softeval.formats", lambda info: info.parse)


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
