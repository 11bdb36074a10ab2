"""The one way in: from an object in memory, or what a file holds, to a partition."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from softeval.errors import InputError, check_choice, check_flag, shown
from softeval.inputs.conventions import guess_kind, labels_in_one_row, oriented
from softeval.inputs.drafts import Choices, Draft, LabelChoices, Source
from softeval.inputs.meanings import checked_columns, checked_labels, with_one_spelling
from softeval.inputs.missing import WITH_GAPS, with_gaps_apart, with_unknown, without_gaps
from softeval.inputs.objects.dispatch import draft_of
from softeval.inputs.objects.models import is_model, partition_of
from softeval.inputs.tables.strays import without_summary_objects
from softeval.options import check_options, option_names
from softeval.partitions.base import Partition
from softeval.partitions.checks.matrices import binary_pair
from softeval.partitions.checks.names import check_ids
from softeval.partitions.hard import HardPartition
from softeval.partitions.ids import Ids
from softeval.partitions.rough import RoughPartition
from softeval.partitions.three_way import ThreeWayPartition
from softeval.registry import KINDS, is_ours

LAYOUTS = ("wide", "long", "communities", "image")
_LAYOUT_OPTIONS = ("name", "columns", "layout", "transpose", "cluster_axis")
_OPTIONS_OF_KIND = {"credal": ["focal"], "fuzzy": ["noise", "normalize"], "hard": ["outlier_label"]}


def as_partition(obj: Any, kind: str | None = None, X: Any = None, **options: Any) -> Partition:
    """Turn labels, a matrix, a table, communities or another tool's result into a partition.

    Without ``kind``: one column is hard; rows that sum to 1 are fuzzy; a 0/1 matrix with some
    rows of several ones is rough; a wide matrix whose columns sum to 1 is fuzzy on its side; a
    list of sets is a list of communities. Anything else is an error that asks for ``kind``.
    Among whole numbers that otherwise start at 0, the label -1 marks outliers. Where the data can
    be read in several ways, the error names the option for each.

    Parameters
    ----------
    obj
        The data in memory, or a fitted model. Files go through `read`.
    kind
        One of `list_kinds`, or "orthopartition", "three-way" or "evidential".
    X
        The data for which a fitted model must predict, as a mixture must.
    **options
        ``name`` picks a field, or a table's column of labels, and ``columns`` its columns of
        weights. ``layout`` is "wide", "long", "communities" or "image". ``transpose`` says whether
        the objects are in columns. ``cluster_axis`` is the axis of an image that holds the
        clusters, or False for none. ``missing="any"`` lets an object with a missing value be in any
        cluster, ``missing="apart"`` gives it the label "nan", which ``ignore_label=`` can name, and
        ``missing="label"`` takes a label such as "?" for a class. ``ids`` is a list,
        the name of a column, or False for none. ``ignore_case`` says whether labels that differ
        only in case or spacing are one. ``stray_rows`` is "drop" or "keep", for a table's rows
        that look like summaries, remarks or headers. The others go to the kind's class, such as
        ``focal``, ``noise``, ``outlier_label`` (None makes -1 a cluster), ``normalize`` and
        ``clusters``.

    Examples
    --------
    >>> as_partition([[0.9, 0.1], [0.4, 0.6]]).kind
    'fuzzy'
    >>> as_partition([{"x", "y"}, {"y", "z"}]).kind
    'rough'
    """

    def read(data: Any) -> Partition:
        return interpret(data, kind, options, Source())

    if is_model(obj):
        return partition_of(obj, X, read, wants_labels=kind == "hard")
    if X is not None:
        raise InputError(f"X= is for a fitted model, not a {type(obj).__name__}; leave it out")
    return read(obj)


def stated(options: Mapping[str, Any]) -> dict[str, Any]:
    """None leaves an option open, except that ``outlier_label=None`` says that there is none."""
    return {k: v for k, v in options.items() if v is not None or k == "outlier_label"}


def interpret(obj: Any, kind: str | None, options: Mapping[str, Any], source: Source) -> Partition:
    """`as_partition` for data. What it decides on the way is entered in ``source.notes``."""
    kind = None if kind is None else KINDS.get(kind).kind
    options = stated(options)
    labels = _take_label_choices(options)
    if "cluster_axis" in options and getattr(obj, "ndim", 0) > 2:
        options.setdefault("layout", "image")
    choices, notes = _take_choices(kind, options), source.notes
    if isinstance(obj, Partition):
        _refuse_options(obj, choices, options)
        return obj
    if (row := labels_in_one_row(obj, choices, notes)) is not None:
        obj, notes["transposed"] = row, "the labels are in one row"
    draft = draft_of(obj, choices)
    notes |= draft.notes
    if draft.has_labelled_columns and "focal" not in draft.arguments and "clusters" not in options:
        options.pop("outlier_label", None)  # it names a column here, and implies no hard labels
    try:
        draft = oriented(_with_kind(draft, choices, options), choices, labels.missing in WITH_GAPS)
        notes |= draft.notes
        draft = without_summary_objects(draft, choices)
        notes |= draft.notes
        return _partition_of(draft, choices, labels, options, source)
    except InputError as error:
        if "part" in notes:
            error.args = (f"in {shown(notes['part'])}: {error}",)
        if "layout" in notes or "transposed" in notes or ("strays" in notes and choices.stray_rows):
            error.row = None  # the object's number is not its row in the input
        raise


def _partition_of(
    draft: Draft, choices: Choices, labels: LabelChoices, options: dict[str, Any], source: Source
) -> Partition:
    """Build the partition, with gaps and labels taken as the user says or the conventions tell."""
    if draft.arguments.get("ids") is None and draft.ids_beside is not None:
        draft = draft.given(ids=draft.ids_beside)
    if labels.has_no_outlier_label and not _marks_outliers(draft):
        draft = draft.given(outlier_label=None)
    if labels.ignore_case:
        draft = with_one_spelling(draft, preferred=labels.outlier_label)
    # Labels that softeval wrote, or that the user lists, are what they say.
    may_doubt = not draft.is_literal and "clusters" not in options
    if may_doubt and draft.has_labelled_columns:
        draft = checked_columns(draft, labels, choices.noise)
    gaps = None
    if labels.missing in WITH_GAPS:
        draft, gaps = without_gaps(draft, labels.outlier_label)
    partition = _build(KINDS.get(draft.kind or guess_kind(draft, choices)), draft, options)
    if may_doubt and isinstance(partition, HardPartition):
        finds_outliers = "outlier_label" not in options.keys() | draft.arguments.keys()
        partition = checked_labels(partition, labels, finds_outliers, source.may_be_ours)
    if gaps is not None and gaps.any() and labels.missing == "apart":
        source.notes["missing"] = f"{gaps.sum()} objects have no label"
        partition = with_gaps_apart(partition, gaps)
    elif gaps is not None and gaps.any():
        source.notes["missing"] = f"{gaps.sum()} objects may be in any cluster"
        partition = with_unknown(partition, gaps)
    if len(draft.image_shape) > 1:
        vars(partition)["_image_shape"] = draft.image_shape
    return partition


def _marks_outliers(draft: Draft) -> bool:
    """Whether the input marks its outliers apart from the labels, as an outlier column does."""
    return isinstance(draft.arguments.get("outlier_label"), str)


def _refuse_options(partition: Partition, choices: Choices, options: Mapping[str, Any]) -> None:
    has_layout = any(getattr(choices, name) is not None for name in (*_LAYOUT_OPTIONS, "id_column"))
    if options or has_layout or choices.kind not in (None, partition.kind):
        raise InputError(
            f"this is a {partition.kind} partition already, so kind= and options do not apply; "
            "convert it with to_credal(), normalized() or harden()"
        )


def _take_label_choices(options: dict[str, Any]) -> LabelChoices:
    """The options that say what labels mean. Those that no kind takes leave ``options``."""
    missing, ignore_case = options.pop("missing", "error"), options.pop("ignore_case", None)
    check_choice("missing", missing, ("error", *WITH_GAPS, "label"))
    check_flag("ignore_case", ignore_case or False)
    if has_none := "outlier_label" in options and options["outlier_label"] is None:
        del options["outlier_label"]
    return LabelChoices(missing, ignore_case, options.get("outlier_label"), has_none)


def _take_choices(kind: str | None, options: dict[str, Any]) -> Choices:
    """Move the options that no kind takes out of ``options``."""
    check_flag("transpose", options.get("transpose", False))
    check_choice("layout", options.get("layout", "wide"), LAYOUTS)
    if "cluster_axis" in options and options.get("layout") != "image":
        raise InputError('cluster_axis= is for layout="image"; a matrix takes transpose=')
    check_choice("stray_rows", options.get("stray_rows", "keep"), ("drop", "keep"))
    return Choices(
        kind=kind,
        id_column=options.pop("ids") if isinstance(options.get("ids"), str) else None,
        all_ids=options["ids"] if hasattr(options.get("ids"), "__len__") else None,
        noise=options.get("noise"),
        normalize=options.get("normalize") is True,
        has_focal="focal" in options,
        stray_rows=options.pop("stray_rows", None),
        outlier_label=options.get("outlier_label"),
        **{name: options.pop(name, None) for name in _LAYOUT_OPTIONS},
    )


def _with_kind(draft: Draft, choices: Choices, options: Mapping[str, Any]) -> Draft:
    """The draft with the kind that the user names, or that an option implies."""
    if choices.kind is not None and draft.kind not in (None, choices.kind):
        found = f"a {draft.kind} partition"
        raise InputError(f"the data are laid out as {found}, not kind={choices.kind!r}")
    given = {name for name, value in options.items() if value is not False}
    implied = (kind for kind, names in _OPTIONS_OF_KIND.items() if given.intersection(names))
    kind = choices.kind or draft.kind or next(implied, None)
    return draft._replace(kind=kind, is_bare=draft.kind is None)


def _build(cls: type[Partition], draft: Draft, options: dict[str, Any]) -> Partition:
    """Call the kind's class. The user's options win over the arguments that the input implies."""
    accepted, implied = option_names(cls, skip=1), draft.arguments
    ids = implied["all_ids"] if "all_ids" in implied else options.get("ids", implied.get("ids"))
    ids = None if ids is False else ids
    if isinstance(ids, Ids) and not is_ours(cls):
        ids = tuple(ids)  # a plugin may keep what it is given
    # An option that is False, such as noise=False, may be given for a kind that lacks it.
    options = {k: v for k, v in options.items() if k != "ids" and (v is not False or k in accepted)}
    check_options(f"the kind {cls.kind}", options, cls, skip=1)
    if "focal" in options:
        if "focal" in implied:
            raise InputError("the data name their focal sets already; leave out focal=")
        implied = {}  # the header names columns of masses, not clusters
    if isinstance(implied.get("noise"), str) and isinstance(options.get("noise"), bool):
        del options["noise"]  # the noise has a column, so the rows lack nothing
    if cls.kind == "hard":
        if _marks_outliers(draft) and options.pop("outlier_label", False) is not False:
            raise InputError("the outlier column marks the outliers; leave out outlier_label=")
        implied = {name: value for name, value in implied.items() if name != "clusters"}
    build: Any = cls
    if "lower" in implied:
        build, accepted = partial(_from_approximations, cls.kind), [*accepted, "lower"]
    arguments = {name: value for name, value in {**implied, "ids": ids}.items() if name in accepted}
    arguments |= options
    _refuse_missing_parts(cls.kind, arguments)
    partition: Partition = build(draft.data, **arguments)
    if ids is not None and "ids" not in accepted:  # a plugin that knows nothing of ids
        checked = check_ids(ids, partition.n_objects)
        vars(partition).update(ids=tuple(checked or ()), _checked_ids=checked)
    return partition


def _refuse_missing_parts(kind: str, arguments: Mapping[str, Any]) -> None:
    if kind == "credal" and "focal" not in arguments:
        way_out = "give focal=, or name the columns {}, {a}, {a,b} and so on"
        raise InputError(f"a credal partition needs its focal sets; {way_out}")
    if kind == "three_way" and not arguments.keys() & {"fringe", "lower"}:
        raise InputError(
            "a three-way partition needs cores and fringes; give an objects x clusters x 2 array, "
            "or name the columns core:a, fringe:a and so on"
        )


def _from_approximations(kind: str, upper: Any, lower: Any, **names: Any) -> Partition:
    if kind == "rough":
        return RoughPartition.from_approximations(lower, upper, **names)
    cores, both = binary_pair({"lower": lower, "upper": upper}, names["ids"], names.get("clusters"))
    fringes = both.values - cores.values
    return ThreeWayPartition(cores.values, fringes, ids=both.ids, clusters=both.columns)
