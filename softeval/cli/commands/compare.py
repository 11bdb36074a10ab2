"""``softeval compare``."""

from argparse import Namespace

from softeval.analysis.requests import outliers_of
from softeval.analysis.scoring.compare import DEFAULT_MEASURES
from softeval.cli.arguments import SCORING_HELP, Commands, add_chance, add_command, add_scoring
from softeval.cli.report import Report, kind_text
from softeval.cli.scores import scores_report
from softeval.cli.sources import read_data, read_source


def add(commands: Commands) -> None:
    parser = add_command(commands, "compare", "Score candidates against a reference.", SCORING_HELP)
    parser.add_argument("reference", metavar="REFERENCE")
    parser.add_argument("candidates", metavar="CANDIDATE", nargs="+")
    add_scoring(parser, f"may be repeated; default: {', '.join(DEFAULT_MEASURES)}")
    add_chance(parser)
    parser.add_argument(
        "--data", metavar="DATA", help="the features, for the measures of the validate command"
    )
    parser.set_defaults(run=run)


def run(arguments: Namespace) -> Report:
    reference, X = read_source(arguments.reference), None
    kind = kind_text(reference.kind, outliers_of(reference))
    title = f"reference: {arguments.reference} ({kind}, {reference.n_objects} objects)"
    if arguments.data is not None:
        X, description = read_data(arguments.data)
        title += f"; {description}"
    return scores_report(arguments, reference, X, title)
