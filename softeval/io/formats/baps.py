"""The results of an admixture analysis by BAPS."""

import math
import re

from softeval.io.detection import register_format
from softeval.io.files import ParsedFile, RawFile
from softeval.io.formats import runs
from softeval.io.formats.lines import Line, filled_lines, opening

_TITLE = "RESULTS OF ADMIXTURE ANALYSIS"
# The number after the second colon is a p-value.
_ROW = re.compile(r"(\d+):([^:]*)(?::\s*\S+)?")


def _is_report(file: RawFile) -> bool:
    return any(line.strip().startswith(_TITLE) for line in opening(file))


@register_format("baps", signature=_is_report)
def read_baps(file: RawFile) -> ParsedFile:
    found = []
    for _, section in runs.sections(list(filled_lines(file)), _TITLE):
        rows = runs.table_rows(section, re.compile(r"\d+:"))
        run = [_individual_in(line) for line in rows if line.text.strip("-")]
        # BAPS gives no proportions to the members of a cluster that it finds too small.
        unknown = [math.nan] * max(len(row.proportions) for row in run)
        run = [row._replace(proportions=row.proportions or unknown) for row in run]
        n_individuals = runs.stated_count(section, r"Number of individuals: (\d+)")
        found.append(runs.checked_run(run, n_individuals))
    return runs.chosen_run(file, found)


def _individual_in(line: Line) -> runs.Individual:
    number, values = line.parts(_ROW, "a row such as 1: 0.20 0.80: 1").groups()
    return runs.individual(line, number, values.split())
