"""Benchmark studies: many algorithms on many data sets, with ranks, tests and a report."""

from softeval.study.datasets import load_dataset
from softeval.study.ranks import average_ranks
from softeval.study.reporting import report
from softeval.study.runner import run
from softeval.study.statistics import friedman, quade, wilcoxon

__all__ = ["average_ranks", "friedman", "load_dataset", "quade", "report", "run", "wilcoxon"]
