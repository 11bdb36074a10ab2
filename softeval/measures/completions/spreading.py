"""Compiled searches for completions that spread each group over its slots. All in integers."""

import heapq

import numpy as np

from softeval.arrays import Ints
from softeval.compute.jit import helper, kernel_unless
from softeval.measures.completions.cells import Cells, is_small

_MOST_STORED = 20_000_000
_MOST_STEPS = 20_000


@helper
def _first_flow(cells: Cells) -> tuple[Ints, Ints]:
    """Each cell shared equally among its entries, and the loads that this gives."""
    flow = np.zeros(len(cells.entry_slot), np.int64)
    loads = np.zeros(len(cells.slot_cluster), np.int64)
    for cell in range(len(cells.size)):
        left, end = cells.size[cell], cells.cell_start[cell + 1]
        for entry in range(cells.cell_start[cell], end):
            flow[entry] = left // (end - entry)
            loads[cells.entry_slot[entry]] += flow[entry]
            left -= flow[entry]
    return flow, loads


@helper
def _spread(cells: Cells, reward: Ints, flow: Ints, loads: Ints, scratch: Ints) -> int:
    """Minimise the sum of weight * T² - reward[cluster] * T over the slots. Returns the work.

    This is a convex-cost flow. Objects move along paths from the slot of highest marginal cost
    to the lowest that it reaches. Once that gains nothing, all that it reaches is settled.
    """
    _, cell_start, entry_cell, entry_slot, cluster, slot_start, slot_entries = cells[:7]
    level, seen, queue, leaves, enters = scratch[0], scratch[1], scratch[2], scratch[3], scratch[4]
    settled, work = 1 << 62, len(flow)
    for group in range(len(cells.group_weight)):
        weight = cells.group_weight[group]
        first, last = cells.group_slots[group], cells.group_slots[group + 1]
        for slot in range(first, last):
            level[slot], seen[slot] = 2 * weight * loads[slot] - reward[cluster[slot]], 0
        visit = 0
        while weight > 0:
            source = -1
            for slot in range(first, last):
                if seen[slot] != settled and (source < 0 or level[slot] > level[source]):
                    source = slot
            if source < 0:
                break
            visit += 1
            seen[source], queue[0], reached, done, target = visit, source, 1, 0, source
            while done < reached:
                slot = queue[done]
                done += 1
                if level[slot] < level[target]:
                    target = slot
                for place in range(slot_start[slot], slot_start[slot + 1]):
                    entry = slot_entries[place]
                    if flow[entry] == 0:
                        continue
                    cell = entry_cell[entry]
                    work += cell_start[cell + 1] - cell_start[cell]
                    for other in range(cell_start[cell], cell_start[cell + 1]):
                        onward = entry_slot[other]
                        if seen[onward] < visit:
                            seen[onward], leaves[onward], enters[onward] = visit, entry, other
                            queue[reached] = onward
                            reached += 1
            work += last - first
            gap = level[source] - level[target]
            if gap <= 2 * weight:
                for place in range(reached):
                    seen[queue[place]] = settled
                continue
            amount, slot = (gap + 2 * weight - 1) // (4 * weight), target
            while slot != source:
                amount, slot = min(amount, flow[leaves[slot]]), entry_slot[leaves[slot]]
            slot = target
            while slot != source:
                flow[enters[slot]] += amount
                flow[leaves[slot]] -= amount
                slot = entry_slot[leaves[slot]]
            loads[source] -= amount
            loads[target] += amount
            level[source] -= 2 * weight * amount
            level[target] += 2 * weight * amount
        if weight == 0:  # the cost is linear, so each cell takes its best reward
            for cell in range(cells.group_cells[group], cells.group_cells[group + 1]):
                best = cell_start[cell]
                for entry in range(cell_start[cell], cell_start[cell + 1]):
                    loads[entry_slot[entry]] -= flow[entry]
                    flow[entry] = 0
                    if level[entry_slot[entry]] < level[entry_slot[best]]:
                        best = entry
                flow[best] = cells.size[cell]
                loads[entry_slot[best]] += flow[best]
    return work


@kernel_unless(is_small)
def even_loads(cells: Cells) -> Ints:
    """The loads with the least sum of squares."""
    flow, loads = _first_flow(cells)
    reward = np.zeros(cells.n_clusters, np.int64)
    _spread(cells, reward, flow, loads, np.zeros((5, len(loads)), np.int64))
    return loads


@helper
def _tighten(low: Ints, high: Ints, total: int) -> bool:
    """Shrink a box of cluster sizes to those that can sum to the total. False if none can."""
    spare, lacking = total - low.sum(), high.sum() - total
    for i in range(len(low)):
        low[i], high[i] = max(low[i], high[i] - lacking), min(high[i], low[i] + spare)
    return bool(spare >= 0 and lacking >= 0)


@helper
def _two_group_bound(cells: Cells, slack: int, max_work: int) -> int:
    """A bound for two groups of weight 2, where boxes do poorly because the sum is flat.

    It is then -|x|², with x the difference of their loads, so at most |m|² - 2m·x for any m.
    Frank-Wolfe steps towards the shortest x give m.
    """
    groups = [
        g for g in range(len(cells.group_weight)) if cells.group_cells[g + 1] > cells.group_cells[g]
    ]
    bound, k = 1 << 62, cells.n_clusters
    if len(groups) != 2 or cells.group_weight[groups[0]] != 2 or cells.group_weight[groups[1]] != 2:
        return bound
    x, m, corner = np.zeros(k), np.zeros(k, np.int64), np.zeros(k, np.int64)
    for step in range(1 + min(_MOST_STEPS, max_work // (20 * len(cells.entry_slot) + 20 * k))):
        for i in range(k):
            m[i], corner[i] = round(x[i]), 0
        for cell in range(len(cells.size)):
            sign, best = 1 if cell < cells.group_cells[groups[1]] else -1, -1
            for entry in range(cells.cell_start[cell], cells.cell_start[cell + 1]):
                cluster = cells.slot_cluster[cells.entry_slot[entry]]
                if best < 0 or sign * x[cluster] < sign * x[best]:
                    best = cluster
            corner[best] += sign * cells.size[cell]
        # Rounding keeps the order of x, so the corner minimises m·x as well.
        dual, length, along, distance = 0, 0.0, 0.0, 1e-9
        for i in range(k):
            dual += m[i] * (m[i] - 2 * corner[i])
            length += x[i] ** 2
            along += x[i] * (x[i] - corner[i])
            distance += (x[i] - corner[i]) ** 2
        bound = min(bound, dual)
        if step > 0 and bound + length <= slack / 2:
            break
        share = min(max(along / distance, 0.0), 1.0) if step else 1.0
        for i in range(k):
            x[i] += share * (corner[i] - x[i])
    return bound


@kernel_unless(is_small)
def maximise_disagreement(cells: Cells, slack: int, max_work: int) -> tuple[int, int, Ints]:
    """Maximise the sum of a² over clusters less that of weight * T² over slots.

    Returns the best value found, a bound on the maximum, and the best flow. On a box of sizes a,
    the secant of a² lies above it and leaves a convex flow; the box of highest bound is halved
    until that bound is within ``slack`` of the best value.
    """
    k, total = cells.n_clusters, cells.size.sum()
    flow, loads = _first_flow(cells)
    best_flow, scratch = flow.copy(), np.zeros((5, len(loads)), np.int64)
    sizes, reward = np.zeros(k, np.int64), np.zeros(k, np.int64)
    whole = np.zeros((2, k), np.int64)
    for entry in range(len(flow)):
        cell, cluster = cells.entry_cell[entry], cells.slot_cluster[cells.entry_slot[entry]]
        whole[1, cluster] += cells.size[cell]
        if cells.cell_start[cell + 1] - cells.cell_start[cell] == 1:
            whole[0, cluster] += cells.size[cell]
    boxes, heap = [whole], [(0, 0, 0)]  # each item: -bound, box, cluster to halve
    heap.pop()
    best, work, next_box, bound = -(1 << 62), 0, 0, _two_group_bound(cells, slack, max_work)
    while True:
        while next_box < len(boxes):
            low, high = boxes[next_box][0], boxes[next_box][1]
            next_box += 1
            if not _tighten(low, high, total):
                continue
            for i in range(k):
                reward[i], sizes[i] = low[i] + high[i], 0
            work += 4 * _spread(cells, reward, flow, loads, scratch) + 8 * k + 200
            value = 0
            for group in range(len(cells.group_weight)):
                for slot in range(cells.group_slots[group], cells.group_slots[group + 1]):
                    sizes[cells.slot_cluster[slot]] += loads[slot]
                    value -= cells.group_weight[group] * loads[slot] ** 2
            excess, widest = 0, 0
            for i in range(k):
                value += sizes[i] ** 2
                excess += (sizes[i] - low[i]) * (high[i] - sizes[i])
                if high[i] - low[i] > high[widest] - low[widest]:
                    widest = i
            if value > best:
                best, best_flow = value, flow.copy()
            if value + excess > best:
                heapq.heappush(heap, (-min(value + excess, bound), next_box - 1, widest))
        bound = max(best, -heap[0][0]) if heap else best
        if bound - best <= slack or work >= max_work or len(boxes) * (k + 16) > _MOST_STORED:
            return best, bound, best_flow
        _, box, widest = heapq.heappop(heap)
        lower, upper = boxes[box].copy(), boxes[box]
        lower[1, widest] = (upper[0, widest] + upper[1, widest]) // 2
        upper[0, widest] = lower[1, widest] + 1
        boxes.append(lower)
        boxes.append(upper)
