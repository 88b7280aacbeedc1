"""Random initial configurations for NMDS, refined by a fast metric fit to the ranks.

Most iterations from uniform coordinates only find the global arrangement of the sites. That needs neither a
monotone regression nor every pair, so it is done here against fixed targets and a subset of landmark sites.
"""

import math

import numpy as np

from ..._utils.parallel import map_in_threads
from .condensed import extract_rows
from .stress import Ranking

_MIN_REFINED_SITES = 15
_MAX_LANDMARKS = 200
_MAX_CHUNK_PAIRS = 80_000  # a larger chunk exceeds the processor's cache
# Each step's length, in units of the Guttman transform, and its momentum. The first steps overshoot, which
# carries sites across shallow minima. The last steps damp the oscillation.
_SCHEDULE = [(2.7, 0.85)] * 20 + [(2.1, 0.6)] * 8
_EXPONENT_RANGE = (0.3, 1.5)


def create_random_starts(
    ranking: Ranking, site_count: int, k: int, start_count: int, rng: np.random.Generator
) -> np.ndarray:
    """Return starts by sites by axes. A larger ``start_count`` leaves the earlier starts unchanged."""
    draws = rng.random((start_count, site_count, k + 2))
    starts = 2 * draws[..., :k] - 1
    if site_count < _MIN_REFINED_SITES:
        return starts
    # Each start has its own landmarks and exponent, so that the starts lead to different local minima.
    landmark_count = min(site_count, 40 + site_count // 20, _MAX_LANDMARKS)
    landmarks = draws[..., k].argsort()[:, :landmark_count]
    low, high = _EXPONENT_RANGE
    exponents = low * (high / low) ** draws[:, :1, k + 1 :]
    chunk_size = math.ceil(_MAX_CHUNK_PAIRS / (site_count * landmark_count))
    highest_rank = ranking.ranks.max()
    has_unbounded_pairs = ranking.has_weak_ties and highest_rank < len(ranking.ranks) - 1

    def refine_chunk(chunk: slice) -> None:
        ranks = extract_rows(ranking.ranks, landmarks[chunk], site_count)
        is_unbounded = (ranks == highest_rank) & has_unbounded_pairs
        starts[chunk] = _fit_targets(starts[chunk], landmarks[chunk], ranks ** exponents[chunk], is_unbounded)

    map_in_threads(
        refine_chunk, [slice(first, first + chunk_size) for first in range(0, start_count, chunk_size)]
    )
    return starts


def _fit_targets(
    starts: np.ndarray, landmarks: np.ndarray, targets: np.ndarray, is_unbounded: np.ndarray
) -> np.ndarray:
    """Move the sites towards their ``targets``, the distances from each landmark to each site.

    Each step is a Guttman transform with momentum. Where ``is_unbounded``, the target is only a minimum.
    """
    start_count, site_count, k = starts.shape
    targets = targets / np.sqrt(np.square(targets).mean(axis=(1, 2), keepdims=True)).clip(min=1)
    minimum_ratios = is_unbounded.astype(float) if is_unbounded.any() else None
    # Rows (x, 1, |x|^2) for the sites and (-2 y, |y|^2, 1) for the landmarks give |x - y|^2 in one product.
    augmented = np.ones((start_count, k + 2, site_count))
    points, velocity = augmented[:, :k], np.zeros((start_count, k, site_count))
    points[:] = starts.mT
    rows = np.array([*range(k), k + 1, k])
    row_offsets = (np.arange(start_count)[:, None] * (k + 2) + rows) * site_count
    indices = row_offsets[..., None] + landmarks[:, None]
    factors = np.array([-2] * k + [1, 1])[:, None]
    for step_length, momentum in _SCHEDULE:
        augmented[:, -1] = np.square(points).sum(axis=1) + 1e-9  # keeps every squared distance positive
        landmark_values = augmented.take(indices)
        distances = (factors * landmark_values).mT @ augmented
        ratios = np.divide(targets, np.sqrt(distances, out=distances), out=distances)
        if minimum_ratios is not None:
            np.maximum(ratios, minimum_ratios, out=ratios)
        ratios -= 1
        sums = landmark_values @ ratios
        velocity *= momentum
        velocity += (sums[:, -1:] * points - sums[:, :k]) * (step_length / landmarks.shape[1])
        points += velocity
    return points.mT
