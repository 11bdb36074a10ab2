"""One table of a study file, read with the checks that every key needs."""

import difflib
import os
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from numbers import Integral, Real
from typing import Any

from softeval.errors import InputError, check_choice, shown

_KINDS: dict[str, Any] = {
    "text": str,
    "a path": str | os.PathLike,
    "true or false": bool,
    "a whole number": Integral,
    "a number": Real,
    "a list": list | tuple,
    "a table": Mapping,
    "a class or a function": Callable,
}


class Fields:
    """The keys of a table. One that is not ``known`` is an error, so no typo goes unseen."""

    def __init__(self, table: object, known: Collection[str]) -> None:
        if not isinstance(table, Mapping):
            raise InputError(f"expected a table of keys and values, not {shown(table)}")
        for key in table:
            if key not in known:
                raise InputError(f"unknown key {shown(key)}; {offer(key, known)}")
        self._table = table

    def __contains__(self, key: str) -> bool:
        return self._table.get(key) is not None

    def is_none(self, key: str) -> bool:
        """Whether the key is there with the value None, which only Python can give."""
        return key in self._table and key not in self

    def get(self, key: str, *kinds: str, default: Any = None) -> Any:
        """The value, which must be of one of the kinds, if any are named."""
        if key not in self:
            return default
        value = self._table[key]
        if kinds and not any(is_kind(value, kind) for kind in kinds):
            raise InputError(f"{key} = {shown(value)} must be {' or '.join(kinds)}")
        return value

    def choice(self, key: str, choices: Collection[str], default: str | None = None) -> Any:
        if key in self:
            check_choice(key, self._table[key], choices)
        return self.get(key, "text", default=default)

    def name(self, default: str) -> str:
        name: str = self.get("name", "text", default=default)
        if not name.strip() or not name.isprintable():
            raise InputError(f"name = {shown(name)} must be one line of visible text")
        return name

    def one_of(self, *keys: str) -> str | None:
        """Which of these keys is given; they exclude each other."""
        given = [key for key in keys if key in self]
        if len(given) > 1:
            raise InputError(f"{' and '.join(given)} exclude each other; keep one")
        return given[0] if given else None

    def refuse(self, keys: Collection[str], owner: str) -> None:
        for key in keys:
            if key in self:
                raise InputError(f"{key} does not apply to {owner}; leave it out")


def is_kind(value: object, kind: str) -> bool:
    if kind == "false":
        return value is False
    return isinstance(value, _KINDS[kind]) and isinstance(value, bool) == (_KINDS[kind] is bool)


def distinct(key: str, names: list[Any]) -> list[Any]:
    if not names:
        raise InputError(f"{key} is empty; give at least one")
    ((name, times),) = Counter(names).most_common(1)
    if times > 1:
        raise InputError(f"{key}: {shown(name)} is there {times} times; each needs its own name")
    return names


def offer(wrong: object, known: Collection[str]) -> str:
    """The way out for a name that is not known."""
    close = difflib.get_close_matches(str(wrong), list(known), n=1)
    if close:
        return f"did you mean {shown(close[0])}?"
    return f"use one of: {', '.join(known)}" if known else "there are none"
