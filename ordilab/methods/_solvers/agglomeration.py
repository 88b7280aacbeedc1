"""Agglomerate with a list of nearest neighbours, and order the leaves of the resulting tree.

SciPy's ``linkage`` has no flexible method, and breaks ties in another order than R, which changes the tree
for the tied dissimilarities that are usual in community data. Nor does it report whether it met a tie.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import leaves_list
from scipy.spatial.distance import squareform

from ..._utils.progress import track_progress

_BLOCK_CELLS = 1 << 16  # temporaries of this size stay in the processor's cache


class Merge(NamedTuple):
    """The terms of the Lance-Williams formula when clusters i and j merge. Arrays cover every cluster k."""

    d_ik: np.ndarray
    d_jk: np.ndarray
    d_ij: float
    n_i: float
    n_j: float
    n_k: np.ndarray


def agglomerate(
    condensed: np.ndarray, update: Callable[[Merge], np.ndarray], prefers_last_pair: bool = False
) -> tuple[np.ndarray, int]:
    """Return SciPy's linkage matrix, and the number of merges at which a third cluster was equally near.

    ``update`` gives the dissimilarities of a merged cluster, which takes the row of its first site. Among
    tied pairs the first in row order merges, or the last if ``prefers_last_pair``.
    """
    matrix = squareform(condensed, checks=False)
    np.fill_diagonal(matrix, np.inf)
    site_count, rows = len(matrix), list(matrix)
    sizes, nodes = np.ones(site_count), list(range(site_count))
    penalty = np.zeros(site_count)  # infinite for merged rows: cheaper than overwriting their columns
    find_minimum: Callable[[np.ndarray], np.intp] = np.ndarray.argmin
    if prefers_last_pair:
        find_minimum = _find_last_minimum

    # Each row has a nearest later row, and each row knows the rows whose nearest it is.
    nearest, neighbours = np.full(site_count, np.inf), [0] * site_count
    dependants: list[set[int]] = [set() for _ in range(site_count)]

    def update_neighbour(row: int) -> None:
        dependants[neighbours[row]].discard(row)
        start = row + 1
        candidates = rows[row][start:] + penalty[start:]
        offset = int(find_minimum(candidates))
        neighbours[row], nearest[row] = start + offset, candidates[offset]
        dependants[start + offset].add(row)

    for row in range(site_count - 1):
        update_neighbour(row)
    merges, tie_count = [], 0
    for node in range(site_count, 2 * site_count - 1):
        i = int(find_minimum(nearest))
        j, level = neighbours[i], nearest.item(i)
        dependants[neighbours[j]].discard(j)
        rows[j][i] = penalty[j] = nearest[j] = np.inf
        others = np.minimum(rows[i], rows[j]) + penalty
        tie_count += others.item(others.argmin()) == level > 0

        n_i, n_j = sizes.item(i), sizes.item(j)
        merged = update(Merge(rows[i], rows[j], level, n_i, n_j, sizes)) + penalty
        matrix[i] = matrix[:, i] = merged
        merges.append((nodes[i], nodes[j], level, n_i + n_j))
        nodes[i], sizes[i] = node, n_i + n_j

        nearer_rows = (merged[:i] < nearest[:i]).nonzero()[0].tolist()
        for row in dependants[i].union(dependants[j], nearer_rows):
            update_neighbour(row)
    linkage_matrix = np.array(merges, dtype=float)
    linkage_matrix[:, :2].sort()
    return linkage_matrix, tie_count


def _find_last_minimum(values: np.ndarray) -> np.intp:
    return len(values) - 1 - values[::-1].argmin()


def find_roots(linkage_matrix: np.ndarray, merge_count: int) -> np.ndarray:
    """Return the node that holds each site after the first ``merge_count`` merges.

    SciPy's ``cut_tree`` and ``fcluster`` go by fusion level, so they differ from this at ties and reversals.
    """
    site_count = len(linkage_matrix) + 1
    parents = np.arange(site_count + merge_count)
    parents[linkage_matrix[:merge_count, :2].astype(int)] = parents[site_count:, None].copy()
    while not np.array_equal(grandparents := parents[parents], parents):
        parents = grandparents
    return parents[:site_count]


def order_leaves_optimally(linkage_matrix: np.ndarray, condensed: np.ndarray) -> np.ndarray:
    """Return the leaf order with the least sum of dissimilarities between adjacent leaves.

    This is dynamic programming: ``cost[u, w]`` is the best sum for the smallest subtree that holds leaves u
    and w, when they are its two ends. SciPy's ``optimal_leaf_ordering`` often misses the optimum.
    """
    site_count = len(linkage_matrix) + 1
    leaves = leaves_list(linkage_matrix)
    matrix = squareform(condensed, checks=False)[np.ix_(leaves, leaves)]
    children = dict(enumerate(linkage_matrix[:, :2].astype(int).tolist(), site_count))
    spans = [slice(index, index + 1) for index in np.argsort(leaves).tolist()]
    for left, right in children.values():
        spans.append(slice(spans[left].start, spans[right].stop))
    cost = np.zeros_like(matrix)

    def extend_through(node: int, entry_costs: np.ndarray) -> np.ndarray:
        """Convert the costs of entering ``node`` at each leaf (rows) to those of leaving it at each leaf."""
        if node < site_count:
            return entry_costs
        first, second = (spans[child] for child in children[node])
        split = first.stop - first.start
        return np.vstack(
            [
                _multiply_min_plus(cost[first, second], entry_costs[split:]),
                _multiply_min_plus(cost[second, first], entry_costs[:split]),
            ]
        )

    def get_opposite_leaves(node: int, leaf: int) -> slice:
        if node < site_count:
            return spans[node]
        first, second = (spans[child] for child in children[node])
        return second if leaf < first.stop else first

    for left, right in track_progress(children.values(), "Ordering the leaves"):
        block = extend_through(right, extend_through(left, matrix[spans[left], spans[right]]).T)
        cost[spans[right], spans[left]], cost[spans[left], spans[right]] = block, block.T

    root = len(spans) - 1
    order, pending = [], [(root, *_locate_minimum(cost, *(spans[child] for child in children[root])))]
    while pending:
        node, start, end = pending.pop()
        if node < site_count:
            order.append(start)
            continue
        left, right = children[node]
        if start >= spans[left].stop:
            left, right = right, left
        rows, columns = get_opposite_leaves(left, start), get_opposite_leaves(right, end)
        totals = cost[start, rows, None] + matrix[rows, columns] + cost[end, columns]
        row, column = divmod(int(totals.argmin()), totals.shape[1])
        pending += [(right, columns.start + column, end), (left, start, rows.start + row)]
    ordered = leaves[order]
    return ordered if ordered[0] < ordered[-1] else ordered[::-1]


def _locate_minimum(matrix: np.ndarray, rows: slice, columns: slice) -> tuple[int, int]:
    row, column = divmod(int(matrix[rows, columns].argmin()), columns.stop - columns.start)
    return rows.start + row, columns.start + column


def _multiply_min_plus(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Return the matrix whose cell (i, j) is the minimum over k of ``left[i, k] + right[k, j]``."""
    right = np.ascontiguousarray(right)
    row_count = max(1, _BLOCK_CELLS // right.size)
    blocks = (left[start : start + row_count, :, None] + right for start in range(0, len(left), row_count))
    return np.vstack([block.min(axis=1) for block in blocks])
