"""The cores and fringes that each algorithm finds in two-dimensional data."""

from collections.abc import Iterator

from softeval import plot
from softeval.errors import held_warnings
from softeval.inputs.alignment import align
from softeval.plot.canvas import MOST_CLUSTERS
from softeval.plot.panels import in_rows
from softeval.study.ranking.results import Results
from softeval.study.reporting.figures import Figure, drawing
from softeval.study.spec.manifest import Record
from softeval.study.spec.measures import file_stem
from softeval.study.storage.store import Store

MOST_DATASETS, MOST_ALGORITHMS = 4, 11


def cores_figures(results: Results, store: Store) -> Iterator[Figure]:
    """For the first data sets on which some algorithm leaves objects out, under the first seed."""
    manifest, cells = results.manifest, results.cells
    runs = cells[cells["seed"] == manifest["seeds"][0]].dropna(subset="coverage")
    has_fringes = set(runs.loc[runs["coverage"] < 1, "dataset"])
    drawn = [
        item for item in manifest["datasets"] if item["points"] and item["name"] in has_fringes
    ]
    stems: list[str] = []
    for dataset in drawn[:MOST_DATASETS]:
        own = runs[runs["dataset"] == dataset["name"]]
        stems.append(file_stem(dataset["name"], stems))
        points = dict(zip(own["algorithm"], own["point"], strict=True))
        yield _figure(f"summary.cores.{stems[-1]}", dataset, points, manifest, store)


def _figure(
    file: str, dataset: Record, points: dict[str, str], manifest: Record, store: Store
) -> Figure:
    """``points`` has, for each competitor, the algorithm or the setting that stands for it."""
    X, classes = store.points(dataset["points"])
    place = dataset["name"], manifest["seeds"][0]
    fits = {
        r["algorithm"]: r["fit"] for r in manifest["runs"] if (r["dataset"], r["seed"]) == place
    }
    algorithms = {algorithm["name"]: algorithm for algorithm in manifest["algorithms"]}
    partitions = {}
    for name, point in list(points.items())[:MOST_ALGORITHMS]:
        partition, algorithm = store.partition(fits[point]), algorithms[point]
        with held_warnings():  # they were recorded with the scores
            partition = align(classes, partition, algorithm["align"] or dataset.get("align"))[1]
        partition = partition.harden() if algorithm["harden"] else partition
        if partition.n_objects == len(X):
            partitions[name] = partition._take(None, None)
    if dataset["n_classes"] and "classes" not in partitions:
        partitions = {"classes": classes._take(None, None)} | partitions
    partitions = {name: p for name, p in partitions.items() if p.n_clusters <= MOST_CLUSTERS}
    caption = (
        f"Cores and fringes on {place[0]}, with seed {place[1]}. A fringe object has the mixed "
        "colour of its clusters, and a pale dot has a low membership."
    )
    if left_out := len(points.keys() - partitions.keys()):
        caption += f" {left_out} more algorithms are not drawn."
    with drawing() as figure, held_warnings():  # of collapsed fits, as recorded
        if partitions:
            plot.cores(partitions, X, in_rows(figure, len(partitions)))
        return Figure.of(file, caption, figure)
