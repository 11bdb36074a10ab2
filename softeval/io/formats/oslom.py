"""OSLOM's tp files: for each module a heading, and a line of its nodes."""

import re

from softeval.io.detection import register_format
from softeval.io.files import ParsedFile, RawFile
from softeval.io.formats.lines import filled_lines, opening, with_defaults

_HEADING = re.compile(r"#module\s+(\d+)\s+size:\s*(\d+)(?:\s.*)?")
_NODES = re.compile(r"-?\d+(?:\s+-?\d+)*+")


def _is_oslom(file: RawFile) -> bool:
    return any(_HEADING.fullmatch(line.strip()) for line in opening(file)[:3])


@register_format("oslom", signature=_is_oslom)
def read_oslom(file: RawFile) -> ParsedFile:
    members: dict[int, list[int]] = {}
    lines = (line for line in filled_lines(file) if not line.text.startswith("# "))
    for heading in lines:
        module, size = map(int, heading.parts(_HEADING, "a heading: #module 0 size: 7").groups())
        if module in members:
            raise heading.error(f"starts the module {module} again; keep one level in a file")
        if (line := next(lines, None)) is None:
            raise heading.error("has no nodes below it; give the whole file")
        members[module] = list(map(int, line.parts(_NODES, "a list of nodes")[0].split()))
        if len(members[module]) != size:
            raise line.error(f"has {len(members[module])} nodes, not {size}; give the whole module")
    return with_defaults(file, members, {}, settled={"layout": "communities"})
