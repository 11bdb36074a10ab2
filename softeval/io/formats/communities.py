"""Text with the members of one community on each line."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from contextlib import suppress
from itertools import islice, takewhile
from typing import Any

from softeval.errors import InputError
from softeval.inputs.tables.cells import MISSING, parse_column
from softeval.inputs.tables.columns import table_of
from softeval.io.csv_rows import rows_of, standardized
from softeval.io.detection import register_format
from softeval.io.files import ParsedFile, RawFile
from softeval.io.formats.bigclam import is_bigclam
from softeval.io.formats.lines import COMMUNITY_SUFFIXES, N_PROBED
from softeval.io.text import SEPARATORS, SPACES, Text, open_text

_NUMBERED_ID = re.compile(r"[A-Za-z_]*\d+", re.ASCII)
_NAME = re.compile(r"(.+)[>:]")
_SHARE = re.compile(r"(.+):(1(?:\.0*)?|0?\.\d+|\d(?:\.\d+)?[eE]-\d+)", re.ASCII)


def _separator(text: Text) -> str:
    """Lines differ in length, so any of the usual separators counts."""
    lines = text.sample()
    usual = (s for s in "\t;," if 2 * sum(s in line for line in lines) >= len(lines))
    return text.stated_separator or next(usual, SPACES)


def _rows(text: Text, separator: str) -> list[list[str]]:
    return [row.cells for row in rows_of(standardized(text, separator), separator)]


def _lists_communities(file: RawFile) -> bool:
    if not file.is_text or file.suffix in (".json", ".jsonl", ".ndjson") or is_bigclam(file):
        return False
    if "layout" in file.options or file.suffix in COMMUNITY_SUFFIXES:
        return file.options.get("layout") in (None, "communities")
    with suppress(InputError):
        text = open_text(file)
        if "header" not in file.options and "." not in text.sample()[-1]:
            rows = _rows(text.head(N_PROBED), _separator(text))
            # Some tools end every member with the separator.
            return look_like_communities([r if r[-1] else r[:-1] for r in rows if any(r)])
    return False


def look_like_communities(rows: Sequence[Sequence[Any]]) -> bool:
    """Whether these are lists of ids of unlike lengths, and no table with a row cut short."""
    members = [str(member) for row in rows for member in row]
    lengths = Counter(map(len, rows))
    if len(lengths) < 2 or not all(map(_NUMBERED_ID.fullmatch, members)):
        return False
    # A header such as V1 V2 above numbers is no community either.
    is_ragged = len(rows) < 4 or max(lengths.values()) < 0.75 * len(rows)
    is_alike = len({member.isdigit() for member in members}) == 1
    are_sets = all(len(set(map(str, row))) == len(row) for row in rows)
    # Where a line is an object and its clusters, the first members differ and the others repeat.
    rest = [str(member) for row in rows for member in row[1:]]
    is_varied = len(members) >= 2.5 * len(rows) and 2 * len(set(rest)) > len(rest)
    return is_ragged and is_alike and are_sets and is_varied


@register_format("communities", signature=_lists_communities, suffixes=COMMUNITY_SUFFIXES)
def read_communities(file: RawFile) -> ParsedFile:
    """A line may start with its name, as in ``a:`` or ``1>``, and ``7:0.5`` gives a share."""
    separator = _separator(text := open_text(file))
    notes = {"encoding": file.encoding, "separator": SEPARATORS.get(separator, separator)}
    rows = _rows(text, separator)
    rows = _of_numbered_ids([list(filter(None, r)) for r in rows if any(r) and r[0][:1] != "#"])
    if not rows:
        raise InputError("the file is empty; give a line for each community")
    marks = [_NAME.fullmatch(row[0]) for row in rows]
    names = parse_column([m[1] for m in marks if m]).tolist() if all(marks) else range(len(rows))
    rows = [row[1:] if mark else row for row, mark in zip(rows, marks, strict=True)]
    if len(set(names)) < len(names):
        raise InputError("two communities have the same name; make the names distinct")
    # R fills the shorter lines with NA.
    rows = [[cell for cell in row if cell not in MISSING] for row in rows]
    cells = [cell for row in rows for cell in row]
    shares = [_SHARE.fullmatch(cell) for cell in cells if ":" in cell]
    if shares and all(shares) and any(share and float(share[2]) < 1 for share in shares):
        owners = [name for name, row in zip(names, rows, strict=True) for _ in row]
        return ParsedFile(_with_shares(cells, owners), {"layout": "long"}, notes)
    ids = iter(parse_column(cells).tolist())
    members = {name: list(islice(ids, len(row))) for name, row in zip(names, rows, strict=True)}
    return ParsedFile(members, {"layout": "communities"}, notes)


def _of_numbered_ids(rows: list[list[str]]) -> list[list[str]]:
    """Among whole numbers, any separator counts, and a line of words above them is a title."""
    pieces = [re.sub("[,;|]", " ", " ".join(row)).split() for row in rows]
    titles = takewhile(lambda row: 2 * sum(not c[0].isdigit() for c in row) > len(row), pieces)
    body = pieces[len(list(titles)) :]
    return body if body and all(cell.isdigit() for row in body for cell in row) else rows


def _with_shares(cells: list[str], owners: list[Hashable]) -> Any:
    """A long table. Where a member has no share, it gets an equal part of what is left."""
    parts = [cell.rpartition(":")[::2] if ":" in cell else (cell, "") for cell in cells]
    given: dict[str, float] = defaultdict(float)
    for member, share in parts:
        given[member] += float(share or 0)
    n_open = Counter(member for member, share in parts if not share)
    weights = [float(share) if share else (1 - given[m]) / n_open[m] for m, share in parts]
    ids = parse_column([member for member, _ in parts])
    return table_of([ids, owners, weights], ["object", "cluster", "membership"])
