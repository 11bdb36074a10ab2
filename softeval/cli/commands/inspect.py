"""``softeval inspect``."""

from argparse import Namespace
from typing import Any

import numpy as np

from softeval.arrays import column_sums
from softeval.cli.arguments import Commands, add_command, add_format
from softeval.cli.report import Report, Table, cell_text
from softeval.cli.sources import FILE_HELP, split_source
from softeval.errors import some
from softeval.io.reading import read_with_notes
from softeval.partitions.base import Partition
from softeval.partitions.diagnosis import signs_of_collapse
from softeval.partitions.ids import name_key
from softeval.partitions.masses import equal_shares

_MOST_CLUSTERS_SHOWN = 20


def add(commands: Commands) -> None:
    parser = add_command(
        commands, "inspect", "Show what a file holds, and how it was read.", FILE_HELP
    )
    parser.add_argument("file", metavar="FILE")
    add_format(parser)
    parser.set_defaults(run=run)


def run(arguments: Namespace) -> Report:
    path, options = split_source(arguments.file)
    partition, notes = read_with_notes(path, **options)
    facts, sizes, signs = _facts(partition), _sizes(partition), signs_of_collapse(partition)
    ids = "none" if partition._checked_ids is None else some(partition._checked_ids[:4], 3)
    rows: list[list[Any]] = [[name, value] for name, value in facts.items()]
    rows += [["ids", ids], *(["collapse", sign] for sign in signs)]
    shown = [[n, cell_text(v) if isinstance(v, float) else str(v)] for n, v in rows]
    largest = sorted(sizes, key=lambda pair: -pair[1])[:_MOST_CLUSTERS_SHOWN]
    is_cut = len(largest) < len(sizes)
    clusters = [[name, f"{size:.6g}"] for name, size in (largest if is_cut else sizes)]
    tables = [
        Table(["property", "value"], shown, f"file: {arguments.file}"),
        Table(["cluster", "size"], clusters, "the largest clusters" if is_cut else "clusters"),
        Table(["step", "decision"], list(notes.items()), "how it was read"),
    ]
    flat = [
        *rows,
        *([f"size:{name}", size] for name, size in sizes),
        *([f"read:{step}", decision] for step, decision in notes.items()),
    ]
    data = facts | {
        "has_ids": partition._checked_ids is not None,
        "clusters": [{"name": name, "size": size} for name, size in sizes],
        "collapse": signs,
        "read": notes,
    }
    return Report([t for t in tables if t.rows], Table(["property", "value"], flat), data)


def _facts(partition: Partition) -> dict[str, Any]:
    form = partition._form
    return {
        "kind": partition.kind,
        "n_objects": partition.n_objects,
        "n_clusters": partition.n_clusters,
        "n_focal_sets": form.focal.shape[0],
        "ambiguity_share": float(form._ambiguous_mass.mean()),
        "outlier_share": float(form.outlier_mass.mean()),
    }


def _sizes(partition: Partition) -> list[tuple[str, float]]:
    """The sum of each cluster's memberships."""
    form = partition._form
    sizes = column_sums(form.mass) @ equal_shares(form.focal)
    names = map(name_key, form.clusters[: partition.n_clusters])
    return list(zip(names, np.asarray(sizes).tolist(), strict=False))
