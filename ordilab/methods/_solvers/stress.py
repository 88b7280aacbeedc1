"""Monotone regression, Kruskal's stress and its gradient, for a batch of configurations."""

from typing import Literal

import numpy as np
from scipy.optimize import isotonic_regression

from .condensed import compute_batch_distances, sum_weighted_differences

type Ties = Literal["weak", "strong"]

TIES: tuple[Ties, ...] = ("weak", "strong")
TIE_TOLERANCE = 1e-12  # relative to the largest dissimilarity, so that round-off breaks no tie


class Ranking:
    """The rank order of the dissimilarities, which is all that NMDS uses of them.

    Pairs of equal dissimilarity form a tie. With ``ties="weak"`` their disparities may differ; with
    ``ties="strong"`` they share one disparity. ``ranks`` holds the number of pairs of lower dissimilarity.
    """

    def __init__(self, dissimilarities: np.ndarray, ties: Ties) -> None:
        self._order = np.argsort(dissimilarities)
        ascending = dissimilarities[self._order]
        self._tie_starts = np.flatnonzero(np.diff(ascending, prepend=-np.inf) > TIE_TOLERANCE * ascending[-1])
        self._tie_sizes = np.diff(self._tie_starts, append=len(ascending))
        self._has_ties = len(self._tie_starts) < len(ascending)
        self.has_weak_ties = self._has_ties and ties == "weak"
        # Merge sort is faster than quicksort if few pairs are out of order.
        self._sort_kind: Literal["stable"] | None = "stable" if self._tie_sizes.mean() < 2 else None
        self._sorted_ranks = self._tie_starts.astype(float).repeat(self._tie_sizes)
        self.ranks, self._last_ranks = np.empty_like(self._order), np.empty_like(self._order)
        self.ranks[self._order] = self._sorted_ranks
        self._last_ranks[self._order] = (self._tie_starts + self._tie_sizes - 1).repeat(self._tie_sizes)

    def fit_disparities(self, distances: np.ndarray) -> np.ndarray:
        """Return the least-squares fit to each row of ``distances`` that is non-decreasing in the rank."""
        unit = 2 * distances.max()
        values = distances.take(self._order, axis=-1)
        values *= 1 / unit
        if self.has_weak_ties:
            # Each distance is added to its rank as a fraction, so one sort orders the distances within ties.
            values += self._sorted_ranks
            values.sort(kind=self._sort_kind)
            values -= self._sorted_ranks
            fitted = _regress_rows(values, unit)
            # Within a tie the regression only clips distances to an interval, so the sort is not inverted.
            np.maximum(distances, fitted.take(self.ranks, axis=-1), out=values)
            return np.minimum(values, fitted.take(self._last_ranks, axis=-1), out=values)
        if self._has_ties:
            means = np.add.reduceat(values, self._tie_starts, axis=-1) / self._tie_sizes
            fitted = _regress_rows(means, unit, self._tie_sizes).repeat(self._tie_sizes, axis=-1)
        else:
            fitted = _regress_rows(values, unit)
        return fitted.take(self.ranks, axis=-1)


def _regress_rows(values: np.ndarray, unit: float, weights: np.ndarray | None = None) -> np.ndarray:
    """Return ``unit`` times the isotonic regression of each row. It overwrites ``values``, all below 1."""
    # Each row is offset above the previous one, so that one regression fits all and never pools two.
    row_count = values.size // values.shape[-1]
    offsets = np.arange(row_count, dtype=float).reshape(*values.shape[:-1], 1)
    values += offsets
    weights = None if weights is None else np.tile(weights, row_count)
    fitted = isotonic_regression(values.ravel(), weights=weights).x.reshape(values.shape)
    fitted -= offsets
    fitted *= unit
    return fitted


def compute_stress(distances: np.ndarray, disparities: np.ndarray) -> np.ndarray:
    """Return Kruskal's stress 1, ``sqrt(sum((distances - disparities)**2) / sum(distances**2))``."""
    residuals = distances - disparities
    return np.sqrt(np.vecdot(residuals, residuals) / np.vecdot(distances, distances))


def compute_stress_and_gradient(
    configurations: np.ndarray, ranking: Ranking
) -> tuple[np.ndarray, np.ndarray]:
    """Return the stress S of each configuration, and the gradient of S squared.

    With distances d and disparities f, the gradient at site i is
    ``2 / sum(d**2) * sum_j(((d_ij - f_ij) / d_ij - S**2) * (x_i - x_j))``.
    """
    distances = compute_batch_distances(configurations)
    disparities = ranking.fit_disparities(distances)
    residuals, sum_of_squares = distances - disparities, np.vecdot(distances, distances)
    squared_stress = np.vecdot(residuals, residuals) / sum_of_squares
    weights = np.divide(residuals, np.maximum(distances, 1e-10, out=distances), out=residuals)
    weights -= squared_stress[:, None]
    gradient = sum_weighted_differences(weights, configurations)
    return np.sqrt(squared_stress), gradient * (2 / sum_of_squares)[:, None, None]
