"""Column names that say what a table holds, such as ``{a,b}`` and ``core:a``."""

import re
from collections.abc import Collection, Hashable, Iterable, Sequence, Set
from typing import Any, Literal

from softeval.errors import InputError, shown
from softeval.partitions.checks.labels import in_order

ID, LABEL, OUTLIER = "id", "label", "outlier"
KIND_OF_PREFIX = {
    "membership": "fuzzy",
    "possibility": "possibilistic",
    "upper": "rough",
    "core": "three_way",
    "fringe": "three_way",
}
# What R and pandas call a column that has no name.
DEFAULT_HEADERS = frozenset(["x", "y", "v1", "var1"])
NOISE_LABELS = frozenset(["noise", "outlier", "unassigned", "unknown", "none", "?", "-"])
Role = Literal["ids", "row names", "labels", "weights", "summary", "remarks"]
# The names that say what a column holds, as `squeezed` leaves them.
_NAMES_OF_ROLE: dict[Role, str] = {
    "ids": "ids?|(object|sample|node)(id)?|index|instancenumber",
    "row names": "|unnamed0|row|rownames?",
    "labels": "(true|hard|pred|predicted|assigned)?"
    "(label|class|cluster|group|community|category|topic)(s|es|id|label|name)?"
    "|species|target|truth|groundtruth|classification|clustering|assignment"
    "|pred|predicted|prediction|ytrue|ypred|argmax|hard",
    "weights": "membership|weight|value|probability|prob|mass|degree|possibility",
    "summary": "uncertainty|entropy|confidence|silhouette|silwidth|rowsums?|sum|total"
    "|(.*(score|prob|probability|membership))?max(imum)?(p|prob|proba|probability|membership|u)?",
    "remarks": "(remark|note|comment|description)s?",
}
_LIKELY_IDS = re.compile(r"(?i:name|obs|observation|item|no|nr|.*[ ._-]id)|.*[a-z]I[Dd]")
_MEMBER = re.compile(r"\s*((?:\\.|[^\\,])*?)\s*(?:,|\Z)", re.DOTALL)
_TUPLE = re.compile(r"\([^()]*\)")
_ALL_CLUSTERS = ("ω", "omega")


def folded(header: Hashable) -> str:
    """A header without regard to case and surrounding spaces."""
    return str(header).strip().lower()


def squeezed(header: Hashable) -> str:
    """A name without regard to case, spaces, dots and underscores."""
    return re.sub(r"[\s._:-]", "", str(header).lower())


def role_of(header: Hashable) -> Role | None:
    """What a column of this name holds, if it is one of the usual names."""
    name = squeezed(header)
    return next((role for role, names in _NAMES_OF_ROLE.items() if re.fullmatch(names, name)), None)


def may_name_ids(header: Hashable) -> bool:
    """Whether a column of this name, such as patient_id, holds ids if its values are distinct."""
    return _LIKELY_IDS.fullmatch(str(header).strip()) is not None and role_of(header) != "labels"


def split_prefix(header: Hashable) -> tuple[str, str] | None:
    """``core:a`` as ("core", "a"), or None without a known prefix."""
    prefix, colon, cluster = str(header).partition(":")
    return (folded(prefix), cluster.strip()) if colon and folded(prefix) in KIND_OF_PREFIX else None


def parse_set(header: Hashable) -> list[str] | None:
    """``{a,b}`` as ["a", "b"], or None without braces. A backslash protects what follows it."""
    text = str(header).strip()
    if text in ("∅", "set()", "frozenset()"):
        return []
    if text.startswith("frozenset({") and text.endswith("})"):  # as pandas writes such a column
        text = text.removeprefix("frozenset(")[:-1]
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


def focal_sets(headers: Sequence[Any]) -> list[list[Any] | None]:
    """The members of each header that is a set, or names one. Ω is the set of all clusters."""
    if all(isinstance(h, tuple) for h in headers) and len(set(map(len, headers))) > 1:
        return [list(header) for header in headers]
    texts = [str(header).strip() for header in headers]
    if all(_TUPLE.fullmatch(text) for text in texts) and any(t.endswith(",)") for t in texts):
        headers = [f"{{{text[1:-1]}}}" for text in texts]
    sets = [in_order(h) if isinstance(h, Set) else parse_set(h) for h in headers]
    members = dict.fromkeys(member for listed in sets for member in listed or ())
    if all(len(listed or ()) < 2 for listed in sets) and (joined := joined_name(members)):
        problem = f"the focal set {shown('{' + joined + '}')} looks like several clusters"
        raise InputError(problem + "; separate them by commas, as in {a,b}")
    means_all = (bool(members) and folded(header) in _ALL_CLUSTERS for header in headers)
    return [list(members) if is_all else s for is_all, s in zip(means_all, sets, strict=True)]


def joined_name(names: Collection[Any]) -> str | None:
    """A name such as ``1;2`` beside ``1`` and ``2``, which would pass for a third cluster."""
    for name in names:
        parts = re.split(r"\s*[;|+ ]\s*", name) if isinstance(name, str) else []
        if len(parts) > 1 and all(part in names for part in parts):
            return str(name)
    return None


def format_set(members: Iterable[str]) -> str:
    """The header that `parse_set` reads back as these members."""
    return "{" + ",".join(re.sub(r"([\\,])", r"\\\1", member) for member in members) + "}"
