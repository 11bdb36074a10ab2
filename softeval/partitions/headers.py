"""Column names that say what a table holds, such as ``{a,b}`` and ``core:a``."""

import re
from collections.abc import Hashable, Iterable

from softeval.errors import InputError, shown

ID, LABEL, OUTLIER = "id", "label", "outlier"
KIND_OF_PREFIX = {
    "membership": "fuzzy",
    "possibility": "possibilistic",
    "upper": "rough",
    "core": "three_way",
    "fringe": "three_way",
}
_ID_HEADERS = {ID, "", "unnamed: 0", "ids", "index", "object", "object_id", "sample", "node"}
_MEMBER = re.compile(r"\s*((?:\\.|[^\\,])*?)\s*(?:,|\Z)", re.DOTALL)


def folded(header: Hashable) -> str:
    """A header without regard to case and surrounding spaces."""
    return str(header).strip().lower()


def names_ids(header: Hashable) -> bool:
    """Whether a column of this name holds the objects' ids."""
    return folded(header) in _ID_HEADERS


def split_prefix(header: Hashable) -> tuple[str, str] | None:
    """``core:a`` as ("core", "a"), or None without a known prefix."""
    prefix, colon, cluster = str(header).partition(":")
    return (folded(prefix), cluster.strip()) if colon and folded(prefix) in KIND_OF_PREFIX else None


def parse_set(header: Hashable) -> list[str] | None:
    """``{a,b}`` as ["a", "b"], or None without braces. A backslash protects what follows it."""
    text = str(header).strip()
    if not (text.startswith("{") and text.endswith("}")):
        return None
    inside, members, position = text[1:-1].lstrip(), [], 0
    while position < len(inside):
        match = _MEMBER.match(inside, position)
        if match is None or not match[1]:
            raise InputError(f"cannot read the focal set {shown(header)}; write it as {{a,b}}")
        members.append(re.sub(r"\\(.)", r"\1", match[1], flags=re.DOTALL))
        position = match.end()
    return members


def format_set(members: Iterable[str]) -> str:
    """The header that `parse_set` reads back as these members."""
    return "{" + ",".join(re.sub(r"([\\,])", r"\\\1", member) for member in members) + "}"
