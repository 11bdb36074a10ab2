"""The experiments of Ciucci's slides "Soft Clustering" on partition-based algorithms."""

from common import over_datasets, parser_for, run, run_study, show

from softeval import study

SAMI = "soft_nmi:method=sami"


def experiments(arguments):
    out, seeds = arguments.out, arguments.seeds
    kmeans = run_study("kmeans", arguments, "standard", seeds=seeds)
    show("k-means against rough k-means", kmeans, out / "kmeans.csv")
    means = run_study("ten", arguments, "standard", seeds=seeds)
    show("Means over the data sets", over_datasets(means), out / "ten_means.csv")
    quade = study.quade(means[SAMI])
    title = f"Quade's pairwise p-values under SAMI (of all ten: {quade.pvalue:.2g})"
    show(title, quade.pairwise, out / "ten_quade_sami.csv")


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("--seeds", type=int, default=5, help="default: 5")
    parser.add_argument("--jobs", type=int, default=1, help="processes; default: 1")
    run(parser, experiments)
