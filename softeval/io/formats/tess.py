"""The report of TESS 2."""

import re

from softeval.io.detection import register_format
from softeval.io.files import ParsedFile, RawFile
from softeval.io.formats import runs
from softeval.io.formats.lines import DECIMAL, Line, filled_lines, opening

_TITLE = "Estimated Clustering Probabilities"
# The whole number at the end is no probability.
_ROW = re.compile(rf"(\d+):((?:\s+{DECIMAL})+)(?:\s+\d+)?")


def is_report(file: RawFile) -> bool:
    return any(line.strip().startswith(_TITLE) for line in opening(file))


@register_format("tess", signature=is_report)
def read_tess(file: RawFile) -> ParsedFile:
    found = []
    for _, section in runs.sections(list(filled_lines(file)), _TITLE):
        run = [_individual_in(line) for line in runs.table_rows(section, re.compile(r"\d"))]
        n_clusters = section[1].text.count("*Cluster")
        found.append(runs.checked_run(run, n_clusters=n_clusters))
    return runs.chosen_run(file, found)


def _individual_in(line: Line) -> runs.Individual:
    number, values = line.parts(_ROW, "a row such as 000001: 0.2 0.8 1").groups()
    return runs.individual(line, str(int(number)), values.split())
