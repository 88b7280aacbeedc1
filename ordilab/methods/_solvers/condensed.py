"""Index and reduce condensed matrices, which hold one value for each pair of sites in SciPy's order."""

from functools import lru_cache

import numpy as np
from scipy.spatial.distance import pdist, squareform

# Up to this many sites, one SciPy call per configuration costs more than indexing the whole batch.
_MAX_INDEXED_SITES = 200


def encode_pairs(first: np.ndarray, second: np.ndarray, site_count: int) -> np.ndarray:
    """Return the condensed index of each pair of distinct sites, given in either order."""
    low, high = np.minimum(first, second), np.maximum(first, second)
    return low * (2 * site_count - low - 1) // 2 + high - low - 1


def decode_pairs(indices: np.ndarray, site_count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the lower and the higher site index of each condensed index."""
    sites = np.arange(site_count)
    row_offsets = sites * (2 * site_count - sites - 1) // 2
    first = np.searchsorted(row_offsets, indices, side="right") - 1
    return first, indices - row_offsets[first] + first + 1


def extract_rows(condensed: np.ndarray, rows: np.ndarray, site_count: int) -> np.ndarray:
    """Return ``rows`` of the square matrix without allocating the other rows."""
    columns = np.arange(site_count)
    values = condensed[encode_pairs(rows[..., None], columns, site_count)]
    return np.where(rows[..., None] == columns, 0, values)


def compute_batch_distances(configurations: np.ndarray) -> np.ndarray:
    """Return one row of condensed Euclidean distances for each configuration."""
    batch_size, site_count, _ = configurations.shape
    if site_count <= _MAX_INDEXED_SITES:
        # |x - y|^2 = (x, |x|^2, 1) . (-2 y, 1, |y|^2)
        norms = np.vecdot(configurations, configurations)[..., None]
        ones = np.ones(norms.shape)
        left = np.concatenate([configurations, norms, ones], axis=2)
        right = np.concatenate([-2 * configurations, ones, norms], axis=2)
        squares = (left @ right.mT).reshape(batch_size, -1).take(_build_pair_indices(site_count)[0], axis=1)
        return np.sqrt(np.abs(squares, out=squares), out=squares)
    distances = np.empty((batch_size, site_count * (site_count - 1) // 2))
    for points, row in zip(configurations, distances, strict=True):
        pdist(points, out=row)
    return distances


def sum_weighted_differences(weights: np.ndarray, configurations: np.ndarray) -> np.ndarray:
    """Return ``sum_j(w_ij * (x_i - x_j))`` for each site i of each configuration and row of ``weights``."""
    batch_size, site_count, _ = configurations.shape
    # The column of ones yields the row sums of the weights in the same product.
    values = np.concatenate([configurations, np.ones((batch_size, site_count, 1))], axis=2)
    if site_count <= _MAX_INDEXED_SITES:
        matrices = weights.take(_build_pair_indices(site_count)[1], axis=1)
        matrices.reshape(batch_size, -1)[:, :: site_count + 1] = 0
        products = matrices @ values
    else:
        products = np.array([squareform(w, checks=False) @ x for w, x in zip(weights, values, strict=True)])
    return products[..., -1:] * configurations - products[..., :-1]


@lru_cache(4)
def _build_pair_indices(site_count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return each pair's index in the flattened square matrix, and a square matrix of condensed indices."""
    first, second = np.triu_indices(site_count, 1)
    return first * site_count + second, squareform(np.arange(len(first)))
