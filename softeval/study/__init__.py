"""Benchmark studies: many algorithms on many data sets, with ranks, tests and a report."""

from softeval.study.ranking.mean_ranks import average_ranks, friedman, nemenyi
from softeval.study.ranking.quade import quade
from softeval.study.ranking.signed_ranks import wilcoxon
from softeval.study.reporting.writing import report
from softeval.study.runner import run
from softeval.study.spec.datasets.loading import load_dataset

__all__ = [
    "average_ranks",
    "friedman",
    "load_dataset",
    "nemenyi",
    "quade",
    "report",
    "run",
    "wilcoxon",
]
