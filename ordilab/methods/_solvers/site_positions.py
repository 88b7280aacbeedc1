"""Evaluate stress for many positions of one site, in batches."""

import math

import numpy as np

from ..._utils.parallel import limit_blas_threads
from .condensed import compute_batch_distances
from .stress import Ranking, compute_stress

_MAX_BATCH_PAIRS = 50_000


def compute_stress_at_positions(
    points: np.ndarray, site_index: int, positions: np.ndarray, ranking: Ranking
) -> np.ndarray:
    """Return the stress of ``points`` with row ``site_index`` replaced by each row of ``positions``."""
    batch_size = max(1, _MAX_BATCH_PAIRS // math.comb(len(points), 2))
    stresses = []
    with limit_blas_threads():
        for start in range(0, len(positions), batch_size):
            batch = positions[start : start + batch_size]
            configurations = np.repeat(points[None], len(batch), axis=0)
            configurations[:, site_index] = batch
            distances = compute_batch_distances(configurations)
            disparities = ranking.fit_disparities(distances)
            stresses.append(compute_stress(distances, disparities))
    return np.concatenate(stresses)
