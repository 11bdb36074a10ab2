"""The cmtyvv.txt of SNAP's BigCLAM: a line for each community, with a tab after every member."""

from collections import Counter
from itertools import chain, islice, pairwise

from softeval.inputs.tables.cells import is_word, parse_column
from softeval.io.detection import register_format
from softeval.io.files import ParsedFile, RawFile
from softeval.io.formats.lines import filled_lines, opening, picks_columns, with_defaults


def is_bigclam(file: RawFile) -> bool:
    """Some tables end their rows with a tab too, so the lines must look like sets of nodes."""
    lines = [line for line in opening(file) if not line.startswith("# ")]
    if not lines or not all(line.endswith("\t") for line in lines):
        return False
    is_matrix = file.options.keys() & {"normalize", "transpose", "focal", "noise"}
    if is_matrix or picks_columns(file) or file.options.get("kind") not in (None, "hard", "rough"):
        return False
    rows = [line[:-1].split("\t") for line in lines]
    members = set(chain(*rows))
    are_numbers = all(map(str.isdigit, members))
    if not (are_numbers or all(map(is_word, members))) or any(len(set(r)) < len(r) for r in rows):
        return False
    if file.path is not None and "cmtyvv" in file.path.name:
        return True
    if len(rows) < 2 or sum(map(len, rows)) < 2.5 * len(rows) or _has_column_of_a_table(rows):
        return False
    width, n_that_wide = Counter(map(len, rows)).most_common(1)[0]
    return n_that_wide < 0.75 * len(rows) or are_numbers or width > max(len(rows), 3)


def _has_column_of_a_table(rows: list[list[str]]) -> bool:
    """Whether the first cells count the rows, or those at some place repeat as labels do."""
    firsts = [row[0] for row in rows]
    are_numbers = len(rows) > 2 and all(map(str.isdecimal, firsts))
    if are_numbers and all(int(a) + 1 == int(b) for a, b in pairwise(firsts)):
        return True
    return any(2 * len(set(column)) <= len(rows) for column in zip(*rows, strict=False))


@register_format("bigclam", signature=is_bigclam)
def read_bigclam(file: RawFile) -> ParsedFile:
    lines = [line for line in filled_lines(file) if not line.text.startswith("# ")]
    rows = [[cell.strip() for cell in line.text.split("\t")] for line in lines]
    are_numbers = bool(rows) and all(map(str.isdigit, rows[0]))
    for line, row in zip(lines, rows, strict=True):
        if not all(row) or (are_numbers and not all(map(str.isdigit, row))):
            raise line.unlike("a list of nodes with a tab after each")
    nodes = iter(parse_column(list(chain.from_iterable(rows))).tolist())
    members = {number: list(islice(nodes, len(row))) for number, row in enumerate(rows)}
    return with_defaults(file, members, {}, settled={"layout": "communities"})
