"""``softeval consensus``."""

from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from softeval.analysis.consensus.consensus import Consensus, consensus
from softeval.analysis.requests import outliers_of
from softeval.cli.arguments import Commands, add_align, add_command, add_format
from softeval.cli.report import Report, Table, kind_text
from softeval.cli.sources import FILE_HELP, split_source
from softeval.errors import InputError, check_count, check_number
from softeval.io.formats.runs import ALL_RUNS
from softeval.io.reading import read_runs
from softeval.io.run_tables import read_run_table
from softeval.io.writing import write
from softeval.measures.matching_distance import matching_distance
from softeval.partitions.base import Partition

_STACKED = (
    "A file of stacked runs, as CLUMPP has them, is several runs; from a pipe, write -:*. So is a "
    "table with a column of labels for each run; beside other files, write runs.csv:*."
)


def add(commands: Commands) -> None:
    summary = "Match the clusters of repeated runs, average them, and find their modes."
    parser = add_command(commands, "consensus", summary, f"{FILE_HELP} {_STACKED}")
    parser.add_argument("files", metavar="FILE", nargs="+")
    add_format(parser)
    add_align(parser)
    parser.add_argument(
        "--threshold",
        type=float,
        default=0.1,
        metavar="T",
        help="the greatest distance within a mode; default: 0.1",
    )
    parser.add_argument("--out", type=Path, metavar="FILE", help="write the consensus")
    parser.add_argument("--mode", type=int, metavar="N", help="with --out, that of this mode")
    parser.add_argument(
        "--aligned", type=Path, metavar="DIR", help="write the aligned runs, as run1.csv and so on"
    )
    parser.add_argument("--plot", type=Path, metavar="FILE", help="save a png, svg or pdf picture")
    parser.add_argument(
        "--unsorted", action="store_true", help="with --plot, keep the order of the objects"
    )
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="default: 0")
    parser.set_defaults(run=run)


def run(arguments: Namespace) -> Report:
    from softeval.plot.runs import save_modes
    from softeval.plot.sheet import checked_format

    _check(arguments)
    if arguments.plot:
        checked_format(arguments.plot)
    runs = _read(arguments.files)
    found = consensus(runs, arguments.threshold, arguments.seed, align=arguments.align)
    if arguments.out:
        write(_chosen(found, arguments.mode), arguments.out)
    if arguments.aligned:
        _write_aligned(found, arguments.aligned)
    if arguments.plot:
        save_modes(found, arguments.plot, sort=not arguments.unsorted)
    return _report(runs, found)


def _check(arguments: Namespace) -> None:
    check_number("--threshold", arguments.threshold, 0, 1)
    if arguments.mode is not None:
        check_count("--mode", arguments.mode)
    for setting, flag in (("mode", "out"), ("unsorted", "plot")):
        if getattr(arguments, setting) and not getattr(arguments, flag):
            raise InputError(f"--{setting} applies to --{flag}; give both or neither")
    if str(arguments.out) == "-":
        raise InputError("--out must be a file, whose suffix picks the format")
    folder = arguments.aligned
    # The names of the aligned runs are ours, and may be those of the user's own files.
    if folder and folder.is_dir() and (taken := next(folder.glob("run*.csv"), None)):
        raise InputError(f"{taken} exists already; give --aligned a new folder")


def _read(texts: Sequence[str]) -> dict[str, Partition]:
    runs: dict[str, Partition] = {}
    for text in texts:
        found = _runs_in(text, is_alone=len(texts) == 1)
        for part, partition in found.items():
            name = text if len(found) == 1 else f"{text.removesuffix(':*')}:{part}"
            if name in runs:
                raise InputError(f"{name} is given twice; name each run once")
            runs[name] = partition
    if len(runs) < 2:
        raise InputError(
            "a consensus needs at least two runs, not 1; give more files, or FILE:* for a table "
            "with a column of labels for each run"
        )
    return runs


def _runs_in(text: str, is_alone: bool) -> dict[str, Partition]:
    """A table that is no one partition is several, if it is alone or the user says so."""
    path, options = split_source(text)
    wants_all = options.get("name") == ALL_RUNS
    try:
        return read_runs(path, **options)
    except InputError:
        if wants_all:
            del options["name"]
        # A pipe cannot be read again.
        may_be_table = (wants_all or is_alone) and Path(path).is_file()
        if may_be_table and (runs := read_run_table(path, **options)):
            return runs
        raise


def _chosen(found: Consensus, mode: int | None) -> Partition:
    if mode is None:
        return found.partition
    if mode > len(found.modes):
        raise InputError(f"--mode {mode} names no mode; the runs have {len(found.modes)}")
    return found.modes[mode - 1].partition


def _write_aligned(found: Consensus, folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder}: cannot make the folder: {error.strerror}") from None
    for number, partition in enumerate(found.aligned.values(), 1):
        write(partition, folder / f"run{number}.csv")


def _report(runs: dict[str, Partition], found: Consensus) -> Report:
    average = found.partition
    numbers = {name: number for number, mode in enumerate(found.modes, 1) for name in mode.members}
    facts: dict[str, dict[str, Any]] = {
        name: {
            "kind": partition.kind,
            "clusters": partition.n_clusters,
            "mode": numbers[name],
            "distance": matching_distance(average, found.aligned[name]),
        }
        for name, partition in runs.items()
    }
    data = {
        "agreement": found.agreement,
        "objective": found.objective,
        "modes": [{"members": mode.members, "agreement": mode.agreement} for mode in found.modes],
        "runs": facts,
    }
    title = (
        f"{len(runs)} runs of {average.n_objects} objects: agreement {found.agreement:.4f}, "
        f"objective {found.objective:.4f}"
    )
    modes: list[list[Any]] = [
        [str(number), str(len(mode.members)), mode.agreement]
        for number, mode in enumerate(found.modes, 1)
    ]
    rows = [
        [name, fact["kind"], str(fact["clusters"]), str(fact["mode"]), fact["distance"]]
        for name, fact in facts.items()
    ]
    header = ["run", "kind", "clusters", "mode", "distance"]
    shown = [[name, kind_text(kind, outliers_of(runs[name])), *rest] for name, kind, *rest in rows]
    each_run = Table(header, shown, "each run, with its matching distance from the consensus")
    tables = [Table(["mode", "runs", "agreement"], modes, title), each_run]
    return Report(tables, Table(header, rows), data)
