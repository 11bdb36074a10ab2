"""Compiled searches for completions that gather each group in few slots. All in integers.

Such a search maximises a convex function of the loads, so some order of the slots attains the
maximum when each slot in turn takes all the objects that are left to it.
"""

import heapq

import numpy as np

from softeval.arrays import Ints
from softeval.compute.jit import helper, kernel_unless
from softeval.measures.completions.cells import Cells, is_small

_MOST_SLOTS_BY_SUBSETS = 8
_MOST_STORED = 20_000_000
_ROOT_STEPS, _NODE_STEPS = 25, 4


@helper
def _load_ranges(cells: Cells, group: int, fixed: Ints, least: Ints, most: Ints) -> None:
    """The least and the most load of the group's slots. ``fixed[cell]`` is an entry, or -1."""
    for slot in range(cells.group_slots[group], cells.group_slots[group + 1]):
        least[slot], most[slot] = 0, 0
    for cell in range(cells.group_cells[group], cells.group_cells[group + 1]):
        if fixed[cell] >= 0:
            least[cells.entry_slot[fixed[cell]]] += cells.size[cell]
            most[cells.entry_slot[fixed[cell]]] += cells.size[cell]
        else:
            for entry in range(cells.cell_start[cell], cells.cell_start[cell + 1]):
                most[cells.entry_slot[entry]] += cells.size[cell]


@helper
def _without_choice(cells: Cells) -> Ints:
    """The entry of each cell that has only one, and -1 for the others."""
    fixed = np.full(len(cells.size), -1, np.int64)
    for cell in range(len(fixed)):
        if cells.cell_start[cell + 1] - cells.cell_start[cell] == 1:
            fixed[cell] = cells.cell_start[cell]
    return fixed


@helper
def _gather(
    cells: Cells, group: int, price: Ints, fixed: Ints, chosen: Ints, scratch: Ints, tables: Ints
) -> tuple[int, int]:
    """Bound the group's greatest sum of weight * T² - price[cluster] * T. Also returns the work.

    If the subsets of the undecided slots fit in ``tables``, dynamic programming finds the best
    order and the bound is exact. Otherwise T² gives way to its secant. Either way ``chosen`` gets
    an entry for each cell.
    """
    size, cell_start, _, entry_slot, cluster = cells[:5]
    least, most, bit, slot_of, rank = scratch[0], scratch[1], scratch[2], scratch[3], scratch[4]
    weight = cells.group_weight[group]
    first, last = cells.group_cells[group], cells.group_cells[group + 1]
    _load_ranges(cells, group, fixed, least, most)
    total, undecided, work = 0, 0, 3 * (cell_start[last] - cell_start[first])
    for slot in range(cells.group_slots[group], cells.group_slots[group + 1]):
        total += (weight * least[slot] - price[cluster[slot]]) * least[slot]
        rank[slot] = weight * (least[slot] + most[slot]) - price[cluster[slot]]  # secant slope
        if least[slot] < most[slot]:
            bit[slot], slot_of[undecided] = undecided, slot
            undecided += 1
    by_subsets = weight > 0 and undecided < 62 and (1 << undecided) <= tables.shape[1]
    if by_subsets:
        inside, gain, pick, every = tables[0], tables[1], tables[2], (1 << undecided) - 1
        inside[: every + 1] = 0
        for cell in range(first, last):
            if fixed[cell] < 0:
                subset = 0
                for entry in range(cell_start[cell], cell_start[cell + 1]):
                    subset |= 1 << bit[entry_slot[entry]]
                inside[subset] += size[cell]
        for i in range(undecided):
            for subset in range(every + 1):
                if subset >> i & 1:
                    inside[subset] += inside[subset ^ (1 << i)]
        # gain[subset] is the best that these slots make of the cells wholly inside them.
        gain[0] = 0
        for subset in range(1, every + 1):
            gain[subset] = -(1 << 62)
            for i in range(undecided):
                if subset >> i & 1:
                    rest, slot = subset ^ (1 << i), slot_of[i]
                    taken = inside[subset] - inside[rest]
                    value = (weight * (2 * least[slot] + taken) - price[cluster[slot]]) * taken
                    if value + gain[rest] > gain[subset]:
                        gain[subset], pick[subset] = value + gain[rest], i
        total += gain[every]
        work += 2 * undecided * every
        for place in range(undecided):
            rank[slot_of[pick[every]]] = -place
            every ^= 1 << pick[every]
    for cell in range(first, last):
        best = fixed[cell]
        if best < 0:
            best = cell_start[cell]
            for entry in range(best + 1, cell_start[cell + 1]):
                if rank[entry_slot[entry]] > rank[entry_slot[best]]:
                    best = entry
            if not by_subsets:
                total += size[cell] * rank[entry_slot[best]]
        chosen[cell] = best
    return total, work


@helper
def _search_orders(
    cells: Cells, group: int, best: int, bound: int, max_work: int
) -> tuple[int, int]:
    """Raise ``best``, a sum of squared loads, depth first. Returns it and a bound on it.

    At the maximum a cell sits in the largest slot open to it, so only orders with falling loads
    need a visit; slots of equal load share no cell, so their order is fixed too.
    """
    size, cell_start, _, entry_slot = cells[:4]
    first, last = cells.group_cells[group], cells.group_cells[group + 1]
    offset = cells.group_slots[group]
    m = cells.group_slots[group + 1] - offset
    taken_at = np.full(last - first, m + 1, np.int64)  # the depth at which a cell was taken
    most, sums = np.zeros(m, np.int64), np.zeros(m + 2, np.int64)
    below = np.full(m + 2, 1 << 62, np.int64)  # the next slot's load * m + slot is less than this
    depth, work = 0, 0
    while depth >= 0:
        if work > max_work:
            return best, bound
        work += 2 * (last - first) + 2 * m
        most[:] = 0
        for cell in range(first, last):
            if taken_at[cell - first] >= depth:
                taken_at[cell - first] = m + 1
                work += 3 * (cell_start[cell + 1] - cell_start[cell])
                for entry in range(cell_start[cell], cell_start[cell + 1]):
                    most[entry_slot[entry] - offset] += size[cell]
        key = -1
        for slot in range(m):
            if most[slot] > 0 and key < most[slot] * m + slot < below[depth]:
                key = most[slot] * m + slot
        # The sum of squares adds, for each object, the load of its slot.
        reachable, left = sums[depth], 0
        for cell in range(first, last):
            if taken_at[cell - first] > m:
                largest = 0
                for entry in range(cell_start[cell], cell_start[cell + 1]):
                    largest = max(largest, most[entry_slot[entry] - offset])
                reachable += size[cell] * min(largest, key // m)
                left += size[cell]
        if left == 0:
            best = max(best, sums[depth])
        if key < 0 or reachable <= best:
            depth -= 1
            continue
        if depth == 0:
            bound = min(bound, reachable)
        slot = offset + key % m
        for place in range(cells.slot_start[slot], cells.slot_start[slot + 1]):
            cell = cells.entry_cell[cells.slot_entries[place]]
            taken_at[cell - first] = min(taken_at[cell - first], depth)
        below[depth], below[depth + 1] = key, key
        sums[depth + 1] = sums[depth] + (key // m) ** 2
        depth += 1
    return best, best


@kernel_unless(is_small)
def uneven_squares(cells: Cells, most_slots: int, max_work: int) -> tuple[int, int]:
    """The greatest sum of squared loads found, and a bound on it."""
    n_slots, largest, n_hard = len(cells.slot_cluster), 0, 0
    for group in range(len(cells.group_weight)):
        slots = cells.group_slots[group + 1] - cells.group_slots[group]
        largest, n_hard = max(largest, slots), n_hard + (slots > most_slots)
    tables = np.zeros((3, 1 << min(largest, most_slots)), np.int64)
    scratch, price = np.zeros((5, n_slots), np.int64), np.zeros(cells.n_clusters, np.int64)
    fixed, chosen = _without_choice(cells), np.zeros(len(cells.size), np.int64)
    loads = np.zeros(n_slots, np.int64)
    all_found, all_bound = 0, 0
    for group in range(len(cells.group_weight)):
        bound, _ = _gather(cells, group, price, fixed, chosen, scratch, tables)
        found = 0
        for cell in range(cells.group_cells[group], cells.group_cells[group + 1]):
            slot = cells.entry_slot[chosen[cell]]
            found += (2 * loads[slot] + cells.size[cell]) * cells.size[cell]
            loads[slot] += cells.size[cell]
        if found < bound:
            found, bound = _search_orders(cells, group, found, bound, max_work // n_hard)
        all_found, all_bound = all_found + found, all_bound + bound
    return all_found, all_bound


@helper
def _tally(cells: Cells, chosen: Ints, sizes: Ints, loads: Ints) -> int:
    """Fill in the cluster sizes and the loads of a choice, and return its disagreement."""
    sizes[:], loads[:], value = 0, 0, 0
    for group in range(len(cells.group_weight)):
        for cell in range(cells.group_cells[group], cells.group_cells[group + 1]):
            slot, size = cells.entry_slot[chosen[cell]], cells.size[cell]
            cluster = cells.slot_cluster[slot]
            value += size * (2 * sizes[cluster] + size)
            value -= size * (2 * loads[slot] + size) * cells.group_weight[group]
            sizes[cluster] += size
            loads[slot] += size
    return value


@helper
def _descend(cells: Cells, chosen: Ints, sizes: Ints, loads: Ints) -> int:
    """Move one cell at a time while that lowers the disagreement, and return what is left."""
    _tally(cells, chosen, sizes, loads)
    moved = True
    while moved:
        moved = False
        for group in range(len(cells.group_weight)):
            weight = cells.group_weight[group]
            for cell in range(cells.group_cells[group], cells.group_cells[group + 1]):
                size, slot = cells.size[cell], cells.entry_slot[chosen[cell]]
                sizes[cells.slot_cluster[slot]] -= size
                loads[slot] -= size
                cost = sizes[cells.slot_cluster[slot]] - weight * loads[slot]
                for entry in range(cells.cell_start[cell], cells.cell_start[cell + 1]):
                    other = cells.entry_slot[entry]
                    other_cost = sizes[cells.slot_cluster[other]] - weight * loads[other]
                    if other_cost < cost:
                        chosen[cell], slot, cost, moved = entry, other, other_cost, True
                sizes[cells.slot_cluster[slot]] += size
                loads[slot] += size
    return _tally(cells, chosen, sizes, loads)


@kernel_unless(is_small)
def minimise_disagreement(cells: Cells, slack: int, max_work: int) -> tuple[int, int, Ints]:
    """Minimise the sum of a² over clusters less that of weight * T² over slots.

    Returns the best value found, a bound on the minimum, and the best flow. A tangent
    price * a - price²/4 lies below a² and separates the groups. The prices are tuned by
    subgradient steps, and the node of lowest bound is split on a cell until that bound is within
    ``slack`` of the best value. Cells move whole, so one of weight 0 must be a single object.
    """
    k, n_cells, n_slots = cells.n_clusters, len(cells.size), len(cells.slot_cluster)
    scratch = np.zeros((5, n_slots), np.int64)
    tables = np.zeros((3, 1 << min(k, _MOST_SLOTS_BY_SUBSETS)), np.int64)
    sizes, price, loads = np.zeros(k, np.int64), np.zeros(k, np.int64), np.zeros(n_slots, np.int64)
    given, chosen = _without_choice(cells), cells.cell_start[:-1].copy()
    best = _descend(cells, chosen, sizes, loads)
    best_choice = chosen.copy()
    # A node fixes one entry more than its parent, and starts from the sizes where that one ended.
    parents, entries, centres = [-1], [-1], [sizes.astype(np.float64)]
    heap = [(0, 0, 0)]  # each item: bound, node, cell to split on
    heap.pop()
    work, next_node, bound = 0, 0, -(1 << 62)
    while True:
        while next_node < len(parents):
            node, fixed = next_node, given.copy()
            while node > 0:
                fixed[cells.entry_cell[entries[node]]], node = entries[node], parents[node]
            centre, node_bound = centres[next_node].copy(), bound
            for _ in range(_NODE_STEPS if next_node else _ROOT_STEPS):
                relaxed = 0
                for i in range(k):
                    price[i] = int(2 * centre[i] + 0.5)
                    relaxed -= price[i] ** 2 // 4
                for group in range(len(cells.group_weight)):
                    gain, spent = _gather(cells, group, price, fixed, chosen, scratch, tables)
                    relaxed, work = relaxed - gain, work + 3 * spent + 50
                if relaxed > node_bound:
                    node_bound, centres[next_node] = relaxed, centre.copy()
                value = _tally(cells, chosen, sizes, loads)
                if value < best:
                    best, best_choice = value, chosen.copy()
                if best - node_bound <= slack or (next_node == 0 and work >= max_work):
                    break
                distance = 1e-9
                for i in range(k):
                    distance += (sizes[i] - centre[i]) ** 2
                step = min(1.0, (best - relaxed) / (2 * distance))
                for i in range(k):
                    centre[i] += step * (sizes[i] - centre[i])
            split = -1
            for cell in range(n_cells):
                if fixed[cell] < 0 and (split < 0 or cells.size[cell] > cells.size[split]):
                    split = cell
            value = _descend(cells, chosen, sizes, loads)
            work += 10 * len(cells.entry_slot) + 8 * k + 300
            if value < best:
                best, best_choice = value, chosen.copy()
            if split >= 0 and node_bound < best:
                heapq.heappush(heap, (node_bound, next_node, split))
            next_node += 1
        bound = min(best, heap[0][0]) if heap else best
        if best - bound <= slack or work >= max_work or len(parents) * (k + 16) > _MOST_STORED:
            break
        _, node, split = heapq.heappop(heap)
        for entry in range(cells.cell_start[split], cells.cell_start[split + 1]):
            parents.append(node)
            entries.append(entry)
            centres.append(centres[node])
    flow = np.zeros(len(cells.entry_slot), np.int64)
    for cell in range(n_cells):
        flow[best_choice[cell]] = cells.size[cell]
    return best, bound, flow
