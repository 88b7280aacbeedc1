"""Sum the products of a permuted distance matrix and fixed weights over all pairs of sites."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.spatial.distance import squareform

from ..._utils.parallel import map_in_threads

# For ``PermutationDesign.run``: it gives batches of up to 1,000 orders, which was the fastest size.
CELLS_PER_ORDER = 250
# Above this many sites, gathering from a few rows at a time causes fewer cache misses.
_MAX_SITES_FOR_FLAT_INDEXING = 400
_ROWS_PER_BLOCK = 64
# A thread takes about this many pairs at a time. Smaller tasks spend their time waiting for the GIL.
_PAIRS_PER_TASK = 6_000_000
_MIN_ORDERS_PER_FLAT_TASK = 300

type PairSums = Callable[[np.ndarray], np.ndarray]


def build_weighted_sums(condensed: np.ndarray, weights: np.ndarray) -> PairSums:
    """Return a function from a batch of orders to one sum per order and row of ``weights``.

    For an order ``o`` and a condensed row ``w``, it is the sum of ``d[o[i], o[j]] * w[i, j]`` over ``i < j``.
    """
    square = squareform(condensed, checks=False)
    if len(square) <= _MAX_SITES_FOR_FLAT_INDEXING:
        sum_by_site = partial(_sum_by_site, square, lambda pairs: weights[:, pairs])
        return _distribute_orders(sum_by_site, len(condensed), _MIN_ORDERS_PER_FLAT_TASK)
    blocks = _split_upper_triangles(weights, len(square))
    return _distribute_orders(
        lambda orders: np.array([_sum_by_block(square, order, blocks) for order in orders]), len(condensed)
    )


def build_class_sums(condensed: np.ndarray, codes: np.ndarray, classes: np.ndarray) -> PairSums:
    """Return ``build_weighted_sums`` for the weights ``codes == classes[k]``, without storing them."""
    square = squareform(condensed, checks=False)
    return partial(_sum_by_site, square, lambda pairs: (codes[pairs] == classes[:, None]) * 1.0)


def _distribute_orders(compute_sums: PairSums, pair_count: int, min_task_size: int = 1) -> PairSums:
    """Share a batch among threads. The tasks do not depend on the core count, so neither do the sums."""
    task_size = max(min_task_size, _PAIRS_PER_TASK // pair_count)

    def compute_in_threads(orders: np.ndarray) -> np.ndarray:
        task_count = max(1, len(orders) // (2 * task_size) * 2)  # even, for machines with two cores
        return np.concatenate(map_in_threads(compute_sums, np.array_split(orders, task_count)))

    return compute_in_threads


def _sum_by_site(
    square: np.ndarray, get_weights: Callable[[slice], np.ndarray], orders: np.ndarray
) -> np.ndarray:
    """Accumulate the pairs of one site at a time, for all orders at once."""
    site_count, values = len(square), square.ravel()
    columns = np.ascontiguousarray(orders.T)
    row_offsets = columns * site_count
    sums = np.zeros((len(get_weights(slice(0))), len(orders)))
    indices, gathered = np.empty_like(columns), np.empty(columns.shape)
    start = 0
    for site in range(site_count - 1):
        stop = start + site_count - site - 1
        np.add(columns[site + 1 :], row_offsets[site], out=indices[site + 1 :])
        # The indices are in range, and mode="clip" avoids the copy that the default bounds check makes.
        values.take(indices[site + 1 :], out=gathered[site + 1 :], mode="clip")
        sums += get_weights(slice(start, stop)) @ gathered[site + 1 :]
        start = stop
    return sums.T


def _split_upper_triangles(weights: np.ndarray, site_count: int) -> dict[int, np.ndarray]:
    """Return, by first row, each block of rows from the diagonal onward, with zeros below the diagonal."""
    blocks, offset = {}, 0
    for start in range(0, site_count, _ROWS_PER_BLOCK):
        sites = np.arange(start, site_count)
        is_pair = (sites[:_ROWS_PER_BLOCK, None] < sites).ravel()
        stop = offset + int(np.count_nonzero(is_pair))
        blocks[start] = np.zeros((len(weights), len(is_pair)))
        for block_row, row in zip(blocks[start], weights, strict=True):
            block_row[is_pair] = row[offset:stop]
        offset = stop
    return blocks


def _sum_by_block(square: np.ndarray, order: np.ndarray, blocks: dict[int, np.ndarray]) -> np.ndarray:
    """Accumulate the pairs of one block of rows at a time, for one order."""
    sums = np.zeros(len(blocks[0]))
    for start, weights in blocks.items():
        rows = square.take(order[start : start + _ROWS_PER_BLOCK], axis=0)
        sums += weights @ rows.take(order[start:], axis=1, mode="clip").ravel()
    return sums
