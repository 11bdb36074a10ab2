"""The one way in: from an object in memory, or what a file holds, to a partition."""

from collections.abc import Collection, Mapping
from functools import partial
from typing import Any
from weakref import WeakSet

import numpy as np

from softeval.errors import InputError, check_choice, check_flag, shown
from softeval.inputs.conventions import (
    guess_kind,
    labels_in_one_row,
    oriented,
    refuse_sets_as_clusters,
)
from softeval.inputs.drafts import Choices, Draft, Source
from softeval.inputs.label_columns import checked_columns
from softeval.inputs.labels import checked_labels
from softeval.inputs.missing import WITH_GAPS, with_gaps_apart, with_unknown, without_gaps
from softeval.inputs.objects.dispatch import draft_of
from softeval.inputs.objects.models import is_model, partition_of
from softeval.inputs.plain import from_array, is_plain
from softeval.inputs.spelling import with_one_spelling
from softeval.inputs.tables.strays import without_summary_objects
from softeval.options import check_options
from softeval.partitions.base import HardPartition, Partition
from softeval.partitions.borrowed import BorrowedForm, Loan
from softeval.partitions.checks.matrices import binary_pair
from softeval.partitions.checks.names import check_ids
from softeval.partitions.rough import RoughPartition
from softeval.partitions.three_way import ThreeWayPartition
from softeval.registry import KINDS

# A smaller array is copied in no time.
FEWEST_TO_BORROW = 2**15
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

    if not is_plain(obj) and is_model(obj):
        return partition_of(obj, X, read, wants_labels=kind == "hard")
    if X is not None:
        raise InputError(f"X= is for a fitted model, not a {type(obj).__name__}; leave it out")
    return read(obj)


def as_borrowed(obj: Any, loans: WeakSet[Loan]) -> Partition:
    """`as_partition` for the length of one call, which may read a large array without a copy."""
    is_floats = type(obj) is np.ndarray and obj.dtype in (np.float32, np.float64)
    if is_floats and obj.size >= FEWEST_TO_BORROW:
        return interpret(obj, None, {}, Source(loans=loans))
    return as_partition(obj)


def stated(options: Mapping[str, Any]) -> dict[str, Any]:
    """None leaves an option open, except that ``outlier_label=None`` says that there is none."""
    return {k: v for k, v in options.items() if v is not None or k == "outlier_label"}


def interpret(obj: Any, kind: str | None, options: Mapping[str, Any], source: Source) -> Partition:
    """`as_partition` for data. What it decides on the way is entered in ``source.notes``."""
    options, notes = stated(options), source.notes
    if "cluster_axis" in options and getattr(obj, "ndim", 0) > 2:
        options.setdefault("layout", "image")
    choices = _take_choices(None if kind is None else KINDS.get(kind).kind, options)
    if isinstance(obj, Partition):
        _refuse_options(obj, choices, options)
        return obj
    if (row := labels_in_one_row(obj, choices, notes)) is not None:
        obj, notes["transposed"] = row, "the labels are in one row"
    # A plain array is the partition's data. In anything else, they have to be found.
    is_data = is_plain(obj) and not _states_layout(choices)
    draft = from_array(obj, choices.kind) if is_data else draft_of(obj, choices)
    notes |= draft.notes
    try:
        draft = oriented(_with_kind(draft, choices, options), choices)
        notes |= draft.notes
        if draft.arguments.get("ids") is not None:
            draft = without_summary_objects(draft, choices)
            notes |= draft.notes
        return _partition_of(draft, choices, options, source)
    except InputError as error:
        if "part" in notes:
            error.args = (f"in {shown(notes['part'])}: {error}",)
        if "layout" in notes or "transposed" in notes or ("strays" in notes and choices.stray_rows):
            error.row = None  # the object's number is not its row in the input
        raise


def _partition_of(
    draft: Draft, choices: Choices, options: dict[str, Any], source: Source
) -> Partition:
    """Build the partition, with gaps and labels taken as the user says or the conventions tell."""
    if draft.arguments.get("ids") is None and draft.ids_beside is not None:
        draft = draft.given(ids=draft.ids_beside)
    if choices.states_outliers and choices.outlier_label is None and not _marks_outliers(draft):
        draft = draft.given(outlier_label=None)
    if choices.ignore_case:
        draft = with_one_spelling(draft, preferred=choices.outlier_label)
    gaps = None
    if choices.missing in WITH_GAPS:
        draft, gaps = without_gaps(draft, choices)
    # Labels that softeval wrote, or that the user lists in clusters=, raise no doubt.
    may_doubt = not draft.is_literal and "clusters" not in options
    given = _for_the_class(draft, choices, options)
    if may_doubt and draft.has_labelled_columns:
        draft = checked_columns(draft, choices)
    refuse_sets_as_clusters(draft, choices)
    kind = draft.kind or guess_kind(draft, choices)
    if kind == "fuzzy" and source.loans is not None and (loan := Loan.if_plainly_valid(draft.data)):
        source.loans.add(loan)
        return BorrowedForm.of(loan)
    partition = _build(KINDS.get(kind), draft, given)
    if may_doubt and isinstance(partition, HardPartition):
        finds_outliers = not choices.states_outliers and "outlier_label" not in draft.arguments
        partition = checked_labels(partition, choices, finds_outliers, source.may_be_ours)
    if gaps is not None and gaps.any() and choices.missing == "apart":
        source.notes["missing"] = f"{gaps.sum()} objects have no label"
        partition = with_gaps_apart(partition, gaps)
    elif gaps is not None and gaps.any():
        source.notes["missing"] = f"{gaps.sum()} objects may be in any cluster"
        partition = with_unknown(partition, gaps)
    return partition._as_image(draft.image_shape)


def _marks_outliers(draft: Draft) -> bool:
    """Whether the input marks its outliers apart from the labels, as an outlier column does."""
    return isinstance(draft.arguments.get("outlier_label"), str)


def _states_layout(choices: Choices) -> bool:
    return any(getattr(choices, name) is not None for name in (*_LAYOUT_OPTIONS, "id_column"))


def _refuse_options(partition: Partition, choices: Choices, options: Mapping[str, Any]) -> None:
    has_options = options or _states_layout(choices) or choices.outlier_label is not None
    if has_options or choices.kind not in (None, partition.kind):
        raise InputError(
            f"this is a {partition.kind} partition already, so kind= and options do not apply; "
            "convert it with to_credal(), normalized() or harden()"
        )


def _take_choices(kind: str | None, options: dict[str, Any]) -> Choices:
    """Check the options that say how to read. Those that stay in ``options`` are the kind's."""
    check_choice("missing", options.get("missing", "error"), ("error", *WITH_GAPS, "label"))
    check_flag("ignore_case", options.get("ignore_case", False))
    check_flag("transpose", options.get("transpose", False))
    check_choice("layout", options.get("layout", "wide"), LAYOUTS)
    if "cluster_axis" in options and options.get("layout") != "image":
        raise InputError('cluster_axis= is for layout="image"; a matrix takes transpose=')
    check_choice("stray_rows", options.get("stray_rows", "keep"), ("drop", "keep"))
    return Choices(
        kind=kind,
        id_column=options.pop("ids") if isinstance(options.get("ids"), str) else None,
        all_ids=options["ids"] if isinstance(options.get("ids"), Collection) else None,
        noise=options.get("noise"),
        normalize=options.get("normalize") is True,
        has_focal="focal" in options,
        stray_rows=options.pop("stray_rows", None),
        missing=options.pop("missing", "error"),
        ignore_case=options.pop("ignore_case", None),
        states_outliers="outlier_label" in options,
        outlier_label=options.pop("outlier_label", None),
        **{name: options.pop(name, None) for name in _LAYOUT_OPTIONS},
    )


def _for_the_class(draft: Draft, choices: Choices, options: Mapping[str, Any]) -> dict[str, Any]:
    """The user's options for the kind's class."""
    # Where each label has a column, `checked_columns` applies outlier_label.
    is_column = draft.has_labelled_columns and "focal" not in draft.arguments
    if choices.outlier_label is None or (is_column and "clusters" not in options):
        return dict(options)
    return {**options, "outlier_label": choices.outlier_label}


def _with_kind(draft: Draft, choices: Choices, options: Mapping[str, Any]) -> Draft:
    """The draft with the kind that the user names, or that an option implies."""
    if choices.kind is not None and draft.kind not in (None, choices.kind):
        found = f"a {draft.kind} partition"
        raise InputError(f"the data are laid out as {found}, not kind={choices.kind!r}")
    arguments = _for_the_class(draft, choices, options)
    given = {name for name, value in arguments.items() if value is not False}
    implied = (kind for kind, names in _OPTIONS_OF_KIND.items() if given.intersection(names))
    kind = choices.kind or draft.kind or next(implied, None)
    return draft._replace(kind=kind, is_bare=draft.kind is None)


def _build(cls: type[Partition], draft: Draft, options: dict[str, Any]) -> Partition:
    """Call the kind's class. The user's options win over the arguments that the input implies."""
    accepted, implied = cls._options, draft.arguments
    ids = implied["all_ids"] if "all_ids" in implied else options.get("ids", implied.get("ids"))
    ids = None if ids is False else ids
    # An option that is False, such as noise=False, may be given for a kind that lacks it.
    options = {k: v for k, v in options.items() if k != "ids" and (v is not False or k in accepted)}
    if options:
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
    # A kind's class may take no ids, or keep them unchecked.
    if ids is not None and ("ids" not in accepted or vars(partition).get("ids") is ids):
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
