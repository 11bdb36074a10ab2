"""The report that STRUCTURE saves under a name that ends in _f."""

import re

from softeval.io.detection import register_format
from softeval.io.files import ParsedFile, RawFile
from softeval.io.formats import runs
from softeval.io.formats.lines import Line, filled_lines, opening

# The number, perhaps a label, the percentage of missing data, perhaps a population.
ROW = re.compile(r"(\d+)\s+(?:(\S+)\s+)?\(\d+\)\s*(?:-?\d+\s*)?:(.*)")
_TITLE = "Inferred ancestry of individuals"
_MARK = re.compile(
    rf"^\s*(?:STRUCTURE by Pritchard|Run parameters:\s+\d+ individuals|{_TITLE}:)", re.MULTILINE
)
_INTERVAL = re.compile(r"\([\d.]+,[\d.]+\)")


def is_report(file: RawFile) -> bool:
    return _MARK.search("\n".join(opening(file))) is not None


@register_format("structure", signature=is_report)
def read_structure(file: RawFile) -> ParsedFile:
    found = []
    for above, section in runs.sections(list(filled_lines(file)), _TITLE):
        # The linkage model may put each individual's rate of recombination first.
        n_before = int(any("Ind's r" in line.text for line in section[:3]))
        rows = runs.table_rows(section, re.compile(r"\d"))
        run = [individual_in(line, n_before) for line in rows]
        n_individuals = runs.stated_count(above, r"(\d+) individuals")
        n_clusters = runs.stated_count(above, r"(\d+) populations assumed")
        found.append(runs.checked_run(run, n_individuals, n_clusters))
    return runs.chosen_run(file, found)


def individual_in(line: Line, n_before: int = 0) -> runs.Individual:
    """One row, without ``n_before`` values before its proportions and the intervals after them."""
    number, label, values = line.parts(ROW, "a row such as 1 name (0) 1 : 0.2 0.8").groups()
    if "|" in values:
        raise line.error(
            "holds STRUCTURE's probabilities of migration under USEPOPINFO, which are no "
            "memberships; run it with PRINTQHAT=1, and give the file that ends in _q"
        )
    return runs.individual(line, label or number, _INTERVAL.sub("", values).split()[n_before:])
