"""Benchmark studies: many algorithms on many data sets, with ranks, tests and a report."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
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

# Imported when first asked for. A worker needs none of them, and starts seconds sooner without.
_HOMES = {
    "average_ranks": "ranking.mean_ranks",
    "friedman": "ranking.mean_ranks",
    "load_dataset": "spec.datasets.loading",
    "nemenyi": "ranking.mean_ranks",
    "quade": "ranking.quade",
    "report": "reporting.writing",
    "run": "runner",
    "wilcoxon": "ranking.signed_ranks",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
