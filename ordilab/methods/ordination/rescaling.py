"""Hill's nonlinear rescaling of a DCA axis, so that species turn over at the same rate along all of it."""

from functools import cache

import numpy as np

from .._solvers.detrending import SparseAbundances

_MAX_EIGENVALUE = 0.999
_STANDARD_SEGMENT_COUNT = 20
_MAX_SMOOTHING_PASSES = 47
_EPSILON = 1e-20  # makes the sum of an empty segment negative, so that smoothing continues until it is filled


def can_rescale(table: SparseAbundances, species_scores: np.ndarray) -> bool:
    """Return whether centred scores vary within sites, as they do unless the sites are almost disconnected.

    On axis 1 this is DECORANA's test of the eigenvalue. On later axes detrending would hide the condition.
    """
    between_sites = table.site_totals @ (table.profiles @ species_scores) ** 2
    return bool(between_sites <= _MAX_EIGENVALUE * (table.species_totals @ species_scores**2))


def rescale_axis(table: SparseAbundances, species_scores: np.ndarray, cycle_count: int) -> np.ndarray:
    """Return species scores whose variance within sites is near 1 everywhere along the axis."""
    site_scores, variances = compute_site_moments(table, species_scores)
    if not cycle_count:
        return species_scores / np.sqrt(table.site_totals @ variances / table.total)
    species_scores, site_scores, variances = _standardize(table, species_scores, site_scores, variances)
    for _ in range(cycle_count):
        # Widen the segments where the species of a site have similar scores, and narrow the others.
        length = site_scores.max()
        segment_count = min(45, max(10, int(5 * length) + 1))
        widths = (
            compute_local_variances(table, site_scores, variances, segment_count) + 0.2 / length
        ) ** -0.5
        widths *= length / widths.sum()

        # Move each species with its segment. Species beyond the ends are extrapolated linearly.
        positions = species_scores * (segment_count / length)
        segments = np.minimum(np.maximum(positions, 0), segment_count - 1).astype(int)
        species_scores = widths.cumsum()[segments] + widths[segments] * (positions - segments - 1)
        species_scores, site_scores, variances = _standardize(
            table, species_scores, *compute_site_moments(table, species_scores)
        )
    return species_scores


def assign_segments(site_scores: np.ndarray, segment_count: int) -> np.ndarray:
    """Return the index of each site's segment, when the range of the scores is cut into equal parts."""
    shifted = site_scores - site_scores.min()
    return np.minimum((shifted * (segment_count / shifted.max())).astype(int), segment_count - 1)


def compute_site_moments(
    table: SparseAbundances, species_scores: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the weighted mean and the weighted variance of the species scores within each site."""
    means, mean_squares = table.profiles @ species_scores, table.profiles @ species_scores**2
    variances = mean_squares - means**2
    variances[variances < 1e-14 * mean_squares] = 0  # round-off, at a site with one species
    return means, variances


def compute_local_variances(
    table: SparseAbundances, site_scores: np.ndarray, variances: np.ndarray, segment_count: int
) -> np.ndarray:
    """Return the smoothed within-site variance of each segment, corrected for the bias of poor sites."""
    segments = assign_segments(site_scores, segment_count)
    sums = np.bincount(segments, variances + 2 * _EPSILON / table.site_totals)
    degrees_of_freedom = np.bincount(segments, table.degrees_of_freedom)
    return _smooth_segments(sums - _EPSILON) / _smooth_segments(degrees_of_freedom - _EPSILON)


def _standardize(
    table: SparseAbundances, species_scores: np.ndarray, site_scores: np.ndarray, variances: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Shift and scale an axis, so that the sites start at 0 and the mean local variance is 1."""
    local_variances = compute_local_variances(table, site_scores, variances, _STANDARD_SEGMENT_COUNT)
    variance, start = local_variances.sum() / _STANDARD_SEGMENT_COUNT, site_scores.min()
    unit = variance**0.5
    return (species_scores - start) / unit, (site_scores - start) / unit, variances / variance


def _smooth_segments(values: np.ndarray) -> np.ndarray:
    one_pass, three_passes = _build_smoothers(len(values))
    for _ in range(_MAX_SMOOTHING_PASSES):
        if min(values[2:].tolist()) > 0:  # DECORANA does not test the first two segments
            break
        values = one_pass.dot(values)
    return three_passes.dot(values)


@cache
def _build_smoothers(size: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the matrices of one and of three passes of a (1, 2, 1) running mean with repeated ends."""
    matrix = (2 * np.eye(size) + np.eye(size, k=1) + np.eye(size, k=-1)) / 4
    matrix[0, 0] = matrix[-1, -1] = 0.75
    return matrix, matrix @ matrix @ matrix
