"""``softeval explain``."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from softeval.analysis.cases import door_for, outliers_among, warn_of_collapse
from softeval.analysis.requests import parse_request
from softeval.analysis.scoring.calibration import Calibration
from softeval.analysis.scoring.explain import BY_OBJECT, Explanation
from softeval.arrays import row_argmax
from softeval.cli.arguments import Commands, add_align, add_command, add_format
from softeval.cli.report import Report, Table, kind_text
from softeval.cli.sources import FILE_HELP, read_source
from softeval.cli.weighing import add_weighing, keeping_label, weighing_text, weights_of
from softeval.errors import TooLargeError, check_count, shown, warn
from softeval.results import clip_unit, value_of
from softeval.statistics.weights import weighted_mean

_WORST = 10
# A wider contingency table is of no use to a reader.
_MOST_SHOWN_CLUSTERS = 50
_SHOWN_LEVELS = [0, 0.5, 0.8, 0.9, 0.95, 0.99, 1]


def add(commands: Commands) -> None:
    summary = "Show which clusters match, which objects disagree, and whether doubt is honest."
    parser = add_command(commands, "explain", summary, FILE_HELP)
    parser.add_argument("reference", metavar="REFERENCE")
    parser.add_argument("candidate", metavar="CANDIDATE")
    add_format(parser)
    parser.add_argument(
        "-m",
        "--measure",
        choices=list(BY_OBJECT),
        default="rand_index",
        help="whose disagreement is shared out among the objects; default: rand_index",
    )
    add_align(parser)
    add_weighing(parser)
    parser.add_argument(
        "--top",
        type=int,
        default=_WORST,
        metavar="N",
        help=f"how many of the worst objects a table shows; default: {_WORST}",
    )
    parser.add_argument("--plot", type=Path, metavar="FILE", help="save a png, svg or pdf picture")
    parser.set_defaults(run=run)


def run(arguments: Namespace) -> Report:
    from softeval.plot.sheet import checked_format, save_explanation

    top = check_count("--top", arguments.top, 1)
    if arguments.plot:
        checked_format(arguments.plot)
    files = arguments.reference, arguments.candidate
    reference, candidate = read_source(files[0], **keeping_label(arguments)), read_source(files[1])
    door = door_for(reference, None, arguments.align, weights_of(arguments), arguments.ignore_label)
    case = door.admit(candidate)
    found = Explanation(case, arguments.measure)
    for text, form in zip(files, found._forms, strict=True):
        warn_of_collapse(shown(text), case, form)
    is_wanted = arguments.plot or arguments.format != "csv"
    calibration = _calibration(found) if is_wanted and not candidate._form.is_hard else None
    if arguments.plot:
        save_explanation(found, calibration, arguments.plot)
    disagreement = found.objects["disagreement"].to_numpy()
    header = ["object", "reference", "candidate", *found.objects.columns]
    correlation = parse_request("pair_correlation").one_number("explain", case, seed=0)
    scores = {"pair_correlation": value_of(correlation)}
    if arguments.measure == "rand_index":
        scores["rand_index"] = clip_unit(1 - weighted_mean(disagreement, case.weights))
    matches: Any = found.clusters.itertuples(index=False)
    clusters = [
        {**row._asdict(), "candidate": _text(row.candidate), "reference": _text(row.reference)}
        for row in matches
    ]
    if arguments.format in ("csv", "json"):
        objects = _object_rows(found, slice(None))
        data = {
            **scores,
            "kinds": {"reference": reference.kind, "candidate": candidate.kind},
            "clusters": clusters,
            "contingency": _cells(found),
            "objects": [dict(zip(header, row, strict=True)) for row in objects],
        }
        if case.n_left_out:
            data["left_out"] = case.n_left_out
        if calibration:
            data["calibration"] = _calibration_data(calibration)
        return Report([], Table(header, objects), data)
    kinds = [
        kind_text(side.kind, outliers_among(case, form) if side.kind == "hard" else 0)
        for side, form in zip((reference, candidate), found._forms, strict=True)
    ]
    title = (
        f"{files[1]} ({kinds[1]}) against {files[0]} ({kinds[0]}), "
        f"{len(disagreement)} objects: "
        + ", ".join(f"{name} {score:.4f}" for name, score in scores.items())
        + weighing_text(arguments, [case.n_left_out])
    )
    worst = _object_rows(found, (-disagreement).argsort(kind="stable")[:top])
    tables = [
        Table.of([{k: "" if v is None else v for k, v in row.items()} for row in clusters], title),
        *_contingency_tables(found),
        *(_calibration_tables(calibration) if calibration else []),
        Table(header, worst, "the objects that disagree most, with their main clusters"),
    ]
    return Report(tables, tables[-1], {})


def _text(name: Any) -> str | None:
    return None if name is None else str(name)


def _object_rows(found: Explanation, rows: Any) -> list[list[Any]]:
    """An object without an id has its place, counted from 0 as in the library."""
    chosen, main_clusters = found.objects.iloc[rows], []
    for form in found._forms:
        view, names = form.memberships_view, list(map(str, form._view_names))
        main_clusters.append([names[i] for i in view.indices[row_argmax(view)][rows].tolist()])
    columns = map(str, chosen.index), *main_clusters, *chosen.to_numpy().T.tolist()
    return list(map(list, zip(*columns, strict=True)))


def _cells(found: Explanation) -> dict[str, dict[str, float]]:
    """The contingency table by class and cluster, without its zeros."""
    classes, clusters = (list(map(str, form._view_names)) for form in found._forms)
    cells: dict[str, dict[str, float]] = {name: {} for name in classes}
    table = found._table.tocoo()
    for row, column, value in zip(table.row, table.col, table.data.tolist(), strict=True):
        cells[classes[row]][clusters[column]] = value
    return cells


def _contingency_tables(found: Explanation) -> list[Table]:
    if max(found._table.shape) > _MOST_SHOWN_CLUSTERS:
        return []
    table = found.contingency
    rows = [[str(name), *row] for name, *row in table.itertuples()]
    title = "the soft contingency table: a row for each class, a column for each cluster"
    return [Table(["reference", *map(str, table.columns)], rows, title)]


def _calibration(found: Explanation) -> Calibration | None:
    """The rest of the report has no such limit on the number of clusters."""
    try:
        return found.calibration
    except TooLargeError as error:
        warn(f"the calibration is left out: {error}")
        return None


def _calibration_data(found: Calibration) -> dict[str, Any]:
    reliability, sets = found.reliability.reset_index(), found.sets
    return {
        "error": found.error,
        "reliability": reliability.to_dict("records"),
        "sets": sets.to_dict("records"),
    }


def _calibration_tables(found: Calibration) -> list[Table]:
    title = (
        f"calibration_error {found.error:.4f}: in each bin of memberships, the frequency should "
        "lie between belief and plausibility"
    )
    bins = found.reliability
    sets = found.sets[found.sets["level"].isin(_SHOWN_LEVELS)]
    return [
        Table(list(bins.columns), bins.to_numpy().tolist(), title),
        Table(
            list(sets.columns),
            sets.to_numpy().tolist(),
            "the sets of clusters that are believed to a level: their hit rate should reach it",
        ),
    ]
