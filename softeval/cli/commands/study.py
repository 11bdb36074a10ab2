"""``softeval study``."""

import os
from argparse import Namespace

from softeval.cli.arguments import Commands, add_command
from softeval.cli.streams import say
from softeval.escaping import printable

_TRUST = "A study file names code to import, so run only one that you would trust as a script."


def add(commands: Commands) -> None:
    study = add_command(commands, "study", "Run a benchmark study, or report on one.")
    actions = study.add_subparsers(title="actions", metavar="ACTION", required=True)

    summary = "Fit, score, rank and report. A second run does only what is missing."
    parser = add_command(actions, "run", summary, _TRUST)
    parser.add_argument("study", metavar="STUDY.toml")
    parser.add_argument("--out", required=True, metavar="DIR", help="the folder of the results")
    parser.add_argument(
        "--jobs",
        type=int,
        default=1,
        metavar="N",
        help="processes, or -1 for all cores; default: 1",
    )
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    parser.set_defaults(run=run)

    parser = add_command(actions, "report", "Write the report again from stored results.")
    parser.add_argument("folder", metavar="DIR")
    parser.set_defaults(run=report)


def run(arguments: Namespace) -> None:
    from softeval import study

    scores = study.run(
        arguments.study, arguments.out, jobs=arguments.jobs, scheduler=arguments.scheduler
    )
    statuses = scores["status"].value_counts()
    say(f"fits: {scores.attrs['fitted']} new, {scores.attrs['reused']} reused")
    say(f"scores: {', '.join(f'{count} {status}' for status, count in statuses.items())}")
    for paragraph in scores.attrs["verdict"]:
        say(printable(paragraph))
    _point_at_report(arguments.out)


def report(arguments: Namespace) -> None:
    from softeval import study

    study.report(arguments.folder)
    _point_at_report(arguments.folder)


def _point_at_report(folder: str) -> None:
    say(f"report: {printable(os.path.join(folder, 'report.html'))}")
