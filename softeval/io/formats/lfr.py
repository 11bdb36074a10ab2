"""The community.dat of the Lancichinetti-Fortunato-Radicchi (LFR) benchmark."""

import re
from collections import defaultdict

from softeval.errors import warn
from softeval.io.detection import register_format
from softeval.io.files import ParsedFile, RawFile
from softeval.io.formats.lines import filled_lines, mostly, opening, with_defaults

_ROW = re.compile(r"\d+\t\d+(?: \d+)*")
_LOOSE_ROW = re.compile(r"\d+(?:\s+\d+)+")
_OVERLAP = re.compile(rb"\t\d+ \d")


def _is_lfr(file: RawFile) -> bool:
    """Without any node in two communities, it is a plain table of ids and labels."""
    lines = opening(file)
    if not mostly(_ROW, lines):
        return False
    # LFR ends each line with a space. Without that, the user may mean "1 2" as a label.
    if not lines[0].endswith(" ") and (
        file.options.get("kind") == "hard" or "name" in file.options
    ):
        return False
    return b" " in file.utf8 and _OVERLAP.search(file.utf8) is not None


@register_format("lfr", signature=_is_lfr)
def read_lfr(file: RawFile) -> ParsedFile:
    members: dict[int, list[int]] = defaultdict(list)
    nodes = set()
    for line in filled_lines(file):
        if line.text[0] == "#":
            continue
        node, *communities = map(
            int, line.parts(_LOOSE_ROW, "a node and its communities")[0].split()
        )
        if node in nodes:
            raise line.error(f"lists the node {node} again; give each node one line")
        nodes.add(node)
        for community in communities:
            members[community].append(node)
    if len(members) > len(nodes) and "format" not in file.options:
        warn(
            f"took the lines for {len(nodes)} nodes in {len(members)} communities; use format=lfr "
            "if that is right, or remove the first numbers if they name communities"
        )
    return with_defaults(file, dict(sorted(members.items())), {}, settled={"layout": "communities"})
