"""Draw the pictures of plots.md from the clusterings in examples/iris."""

from pathlib import Path

import matplotlib.pyplot as plt
from sklearn.datasets import load_iris

import softeval as se

HERE = Path(__file__).resolve().parent
NAMES = ["species", "fuzzy", "rough", "three_way", "credal", "credal_outliers"]


def main() -> None:
    iris = {name: se.read(HERE.parent.parent / f"examples/iris/{name}.csv") for name in NAMES}
    species, credal = iris["species"], iris["credal_outliers"]
    petals = load_iris(as_frame=True).data.iloc[:, 2:]
    candidates = {name: iris[name] for name in NAMES[1:]}
    pictures = {
        "partition": lambda ax: se.plot.partition(credal, petals, ax),
        "memberships": lambda ax: se.plot.memberships(credal, ax),
        "contingency": lambda ax: se.plot.contingency(species, credal, ax),
        "overlap_graph": lambda ax: se.plot.overlap_graph(credal, ax),
        "pairwise": lambda ax: se.plot.pairwise(se.pairwise(iris, "credal_rand"), ax),
        "intervals": lambda ax: se.plot.intervals(se.compare(species, candidates, rng=0), ax),
        "tradeoff": lambda ax: se.plot.tradeoff(species, candidates, ax),
        "credal_rand": lambda ax: se.plot.credal_rand(species, candidates, ax),
    }
    figure = plt.figure(figsize=(13, 16), layout="constrained")
    for part, (name, draw) in zip(figure.subfigures(4, 2).flat, pictures.items(), strict=True):
        draw(part.subplots()).set_title(name, family="monospace")
    figure.savefig(HERE / "gallery.png", dpi=90)


if __name__ == "__main__":
    main()
