"""``softeval compare``."""

from argparse import Namespace

from softeval.analysis.scoring.compare import DEFAULT_MEASURES
from softeval.cli.arguments import SCORING_HELP, Commands, add_chance, add_command, add_scoring
from softeval.cli.report import Report
from softeval.cli.scores import scores_report
from softeval.cli.sources import read_data, read_source
from softeval.cli.weighing import add_weighing, keeping_label


def add(commands: Commands) -> None:
    parser = add_command(commands, "compare", "Score candidates against a reference.", SCORING_HELP)
    parser.add_argument("reference", metavar="REFERENCE")
    parser.add_argument("candidates", metavar="CANDIDATE", nargs="+")
    add_scoring(parser, f"may be repeated; default: {', '.join(DEFAULT_MEASURES)}")
    add_weighing(parser)
    add_chance(parser)
    parser.add_argument(
        "--data", metavar="DATA", help="the features, for the measures of the validate command"
    )
    parser.set_defaults(run=run)


def run(arguments: Namespace) -> Report:
    reference = read_source(arguments.reference, **keeping_label(arguments))
    data = (None, "") if arguments.data is None else read_data(arguments.data, arguments.weights)
    return scores_report(arguments, reference, *data)
