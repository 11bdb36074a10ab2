"""``softeval validate``."""

from argparse import Namespace

from softeval.analysis.scoring.compare import DEFAULT_INDICES
from softeval.cli.arguments import SCORING_HELP, Commands, add_chance, add_command, add_scoring
from softeval.cli.report import Report
from softeval.cli.scores import scores_report
from softeval.cli.sources import read_data
from softeval.cli.weighing import add_weighing

_DATA_HELP = (
    "a table of features, with the options of a study's data set, as in "
    "iris.csv:label=species,scale=standard"
)


def add(commands: Commands) -> None:
    summary = "Score candidates by how well they fit the data, without a reference."
    parser = add_command(commands, "validate", summary, SCORING_HELP)
    parser.add_argument("data", metavar="DATA", help=_DATA_HELP)
    parser.add_argument("candidates", metavar="CANDIDATE", nargs="+")
    add_scoring(parser, f"may be repeated; default: {', '.join(DEFAULT_INDICES)}")
    add_weighing(parser, "the candidate")
    add_chance(parser)
    parser.set_defaults(run=run)


def run(arguments: Namespace) -> Report:
    return scores_report(arguments, None, *read_data(arguments.data, arguments.weights))
