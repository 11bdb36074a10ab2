"""Inputs with many sets or clusters, each at its usual size and at ten times that."""

import io
from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from measuring import peak_megabytes, timed

import softeval as se

Job = Callable[[], Any]


def grown(work: str, n: int, job_of_size: Callable[[int], Job]) -> None:
    jobs = job_of_size(n), job_of_size(10 * n)
    seconds = " | ".join(f"{timed(job)[0]:.2f}" for job in jobs)
    memory = " | ".join(f"{peak_megabytes(job):.0f}" for job in jobs)
    print(f"| {work} | {n:,} | {seconds} | {memory} |", flush=True)


def of_degrees(measure: Callable[..., Any], rng: np.random.Generator) -> Callable[[int], Job]:
    def job_of_size(n: int) -> Job:
        labels, degrees = rng.integers(20, size=n), rng.random((n, 20))
        reference = [] if measure is se.nonspecificity else [labels]
        return lambda: measure(*reference, se.PossibilisticPartition(degrees))

    return job_of_size


def saved(picture: Callable[..., Any], k: int, rng: np.random.Generator) -> Callable[[int], Job]:
    def job_of_size(n: int) -> Job:
        memberships = rng.dirichlet(np.full(k, 0.3), n)

        def draw() -> None:
            figure = Figure(layout="constrained")
            picture(memberships, figure.subplots())
            figure.savefig(io.BytesIO(), format="png")

        return draw

    return job_of_size


def main() -> None:
    rng = np.random.default_rng(0)
    print("| work | n | seconds | at 10n | peak MB | at 10n |\n|---" + "|---:" * 5 + "|")
    for measure in se.credal_rand, se.rand_alpha, se.nonspecificity:
        grown(f"`{measure.__name__}`, possibility degrees, k = 20", 1000, of_degrees(measure, rng))
    grown(
        "`partition_distance`, singletons",
        40_000,
        lambda n: lambda: se.partition_distance(np.arange(n), rng.permutation(n)),
    )
    for picture in se.plot.memberships, se.plot.overlap_graph:
        for k in 20, 200:
            grown(f"`plot.{picture.__name__}`, k = {k}", 10_000, saved(picture, k, rng))
