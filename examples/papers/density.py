"""Five density-based algorithms: our stand-ins for the five that Ciucci's slides do not name."""

from common import over_datasets, parser_for, run, run_study, show


def experiments(arguments):
    means = over_datasets(run_study("density", arguments, "minmax"))
    title = "Means over the data sets. The labels chose the settings, so these are optimistic."
    show(title, means, arguments.out / "density_means.csv")


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("--jobs", type=int, default=1, help="processes; default: 1")
    run(parser, experiments)
