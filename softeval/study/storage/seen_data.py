"""An index of a pipeline reads the data that its clusterer saw, so a study keeps them."""

from collections import defaultdict

from softeval.analysis.selection.same_data import NOT_COMPARABLE, are_same, footprint
from softeval.arrays import Floats
from softeval.errors import InputError, shown
from softeval.study.spec.manifest import Record, measures_of
from softeval.study.spec.plan import Plan
from softeval.study.spec.runs import Run
from softeval.study.storage.store import Store


def indices_of(run: Run, plan: Plan) -> list[str]:
    """The run's measures that read the data."""
    texts = [measure["text"] for measure in measures_of(run.entry, plan.manifest)]
    return [text for text in texts if plan.requests[text].info.needs_data]


def features_of(run: Run, record: Record, store: Store) -> Floats:
    """What an index reads for a run."""
    return store.data(record["data"]) if "data" in record else run.dataset.features


def incomparable_indices(plan: Plan, store: Store, records: dict[str, Record]) -> list[str]:
    """The indices, if algorithms saw different data. A grid whose settings did is refused."""
    if not any("data" in record for record in records.values()):
        return []
    rivals: dict[tuple[str, int], list[Run]] = defaultdict(list)
    for run in plan.runs:
        if records[run.entry["fit"]]["status"] == "ok" and indices_of(run, plan):
            rivals[run.dataset.name, run.random_state].append(run)
    listed = [
        m["text"] for m in plan.manifest["measures"] if plan.requests[m["text"]].info.needs_data
    ]
    do_algorithms_differ = False
    for runs in rivals.values():
        found = {r: footprint(features_of(r, records[r.entry["fit"]], store)) for r in runs}
        for grid, point in {r.algorithm.grid: r for r in runs if r.algorithm.grid}.items():
            if not are_same(found[r] for r in runs if r.algorithm.grid == grid):
                raise InputError(
                    f"{indices_of(point, plan)[0]} cannot compare the settings of {shown(grid)}, "
                    f"since {NOT_COMPARABLE}; vary only the clusterer, or use measures with labels"
                )
        do_algorithms_differ |= not are_same(found.values())
    return listed if do_algorithms_differ else []
