"""Stress is invariant to translation, rotation and scale. Fix those by convention."""

import numpy as np
from scipy.spatial.distance import pdist

from ....data.distances import Distances
from ..base import compute_axis_signs
from ..procrustes import centre_columns

_LINEAR_RANGE = 0.8  # dissimilarity saturates above this proportion of its upper bound
_MIN_REGRESSION_PAIRS = 10


def rotate_to_principal_axes(points: np.ndarray) -> np.ndarray:
    """Return ``points`` centred and rotated, so that the axes are in order of decreasing variance."""
    centred = centre_columns(points)
    rotated = centred @ np.linalg.svd(centred, full_matrices=False)[2].T
    return rotated * compute_axis_signs(rotated)


def scale_configuration(points: np.ndarray, d: Distances) -> tuple[np.ndarray, str]:
    """Return ``points`` scaled as by vegan's ``postMDS``, and a note that states the unit."""
    distances = pdist(points)
    if (unit := _estimate_half_change(distances, d)) is not None:
        return points / unit, "One unit on the map halves the similarity of two sites (half-change scaling)."
    note = "The longest distance on the map equals the largest dissimilarity."
    return points * (d.condensed.max() / distances.max()), note


def _estimate_half_change(distances: np.ndarray, d: Distances) -> float | None:
    """Return the distance that halves similarity, by linear regression of dissimilarity on distance.

    Return None if the index is unbounded or the regression has no positive slope.
    """
    if d.upper_bound is None:
        return None
    unsaturated = d.condensed < _LINEAR_RANGE * d.upper_bound
    if np.count_nonzero(unsaturated) < _MIN_REGRESSION_PAIRS:
        return None
    x, y = distances[unsaturated], d.condensed[unsaturated]
    if x.max() < 0.02 * distances.max() or np.ptp(x) == 0:  # a collapsed configuration
        return None
    centred_x = centre_columns(x)
    slope = centred_x @ y / (centred_x @ centred_x)
    intercept = y.mean() - slope * x.mean()
    return (d.upper_bound - intercept) / 2 / slope if slope > 1e-9 / x.max() else None
