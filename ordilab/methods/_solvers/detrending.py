"""The leading eigenvector of reciprocal averaging with detrending, without iterating over the table.

Detrending against one axis is ``D = I - Z S Z' R``, where Z holds the sites' segment indicators, S is a
running mean and R holds the site totals. A product of such operators is ``I - Z C Z' R`` with the
indicators side by side, so each DCA axis needs only a low-rank correction of the matrix Q'Q of CA.
"""

from functools import cache, cached_property

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import LinearOperator, eigsh

_MAX_GRAM_SPECIES = 500  # above this, sparse products with the table are faster than forming Q'Q
_MAX_DIRECT_SPECIES = 180  # above this, Lanczos iteration is faster than LAPACK
_LANCZOS_TOLERANCE = 1e-12


class SparseAbundances:
    """A table without empty rows or columns, with its totals and its site profiles."""

    def __init__(self, abundances: np.ndarray) -> None:
        self.abundances = abundances
        self.site_totals, self.species_totals = abundances.sum(axis=1), abundances.sum(axis=0)
        self.total = float(self.site_totals.sum())
        rows, columns = np.divmod(np.flatnonzero(abundances > 0), abundances.shape[1])
        proportions = abundances[rows, columns] / self.site_totals[rows]
        row_starts = np.searchsorted(rows, np.arange(len(abundances) + 1))
        self.profiles = sparse.csr_array((proportions, columns, row_starts), abundances.shape)
        squares = proportions**2
        concentrations = np.add.reduceat(squares, row_starts[:-1])  # Simpson's index of each site
        self.degrees_of_freedom = 1 - np.minimum(concentrations, 0.9999)  # of the variance within each site
        self.total_inertia = float(squares @ (self.site_totals[rows] / self.species_totals[columns])) - 1
        self._rows, self._root_totals = rows, np.sqrt(self.species_totals)

    def multiply_residuals(self, vectors: np.ndarray) -> np.ndarray:
        """Return Q times the columns of ``vectors``, where Q is the chi-square matrix."""
        scores = self.profiles @ (vectors / self._root_totals[:, None])
        return np.sqrt(self.site_totals)[:, None] * (scores - self.site_totals @ scores / self.total)

    def find_leading_axis(self, segments: list[np.ndarray], segment_count: int) -> tuple[float, np.ndarray]:
        """Return the eigenvalue and the species scores, detrended by each of the earlier axes' segments."""
        species_count = len(self._root_totals)
        sums = np.vstack([np.empty((0, species_count)), *(self._sum_by(g, segment_count) for g in segments)])
        correction = _combine_operators(segments, self.site_totals, segment_count) @ sums
        if species_count <= _MAX_DIRECT_SPECIES:
            values, vectors = linalg.eigh(
                self._gram - sums.T @ correction, subset_by_index=[species_count - 1] * 2, check_finite=False
            )
            return float(values[0]), vectors[:, 0] / self._root_totals

        # Adding the identity keeps ARPACK from failing on a matrix of zeros.
        if species_count <= _MAX_GRAM_SPECIES:
            multiply = (self._gram - sums.T @ correction + np.eye(species_count)).dot
        else:

            def multiply(vector: np.ndarray) -> np.ndarray:
                return self._multiply_gram(vector) - (correction @ vector) @ sums + vector

        operator = LinearOperator((species_count,) * 2, multiply, dtype=float)
        initial_vector = np.random.default_rng(0).standard_normal(species_count)
        values, vectors = eigsh(operator, 1, which="LA", v0=initial_vector, tol=_LANCZOS_TOLERANCE, rng=0)
        return float(values[0]) - 1, vectors[:, 0] / self._root_totals

    @cached_property
    def _gram(self) -> np.ndarray:
        scaled = self.abundances / np.sqrt(self.site_totals)[:, None]
        root_products = np.outer(self._root_totals, self._root_totals)
        return scaled.T @ scaled / root_products - root_products / self.total

    @cached_property
    def _transposed_profiles(self) -> sparse.csc_array:
        return self.profiles.T

    def _multiply_gram(self, vector: np.ndarray) -> np.ndarray:
        scores = self.profiles @ (vector / self._root_totals)
        scores -= self.site_totals @ scores / self.total
        return self._transposed_profiles @ (self.site_totals * scores) / self._root_totals

    def _sum_by(self, segments: np.ndarray, segment_count: int) -> np.ndarray:
        """Return ``Z' sqrt(R) Q``: each segment's observed minus expected abundances, standardized."""
        species_count, profiles = len(self._root_totals), self.profiles
        cells = segments[self._rows] * species_count + profiles.indices
        observed = np.bincount(
            cells, profiles.data * self.site_totals[self._rows], segment_count * species_count
        )
        observed = observed.reshape(segment_count, species_count)
        expected = np.outer(observed.sum(axis=1), self.species_totals / self.total)
        return (observed - expected) / self._root_totals


def build_running_mean(segment_totals: np.ndarray) -> np.ndarray:
    """Return S, which maps each segment's weighted sum to the mean of the three windows that contain it."""
    windows = _build_windows(len(segment_totals))
    window_totals = windows @ segment_totals
    return (windows.T / np.where(window_totals > 0, 3 * window_totals, np.inf)) @ windows


@cache
def _build_windows(segment_count: int) -> np.ndarray:
    """Return the indicator matrix of the segments (columns) in each window of three (rows)."""
    return (np.abs(np.arange(-1, segment_count + 1)[:, None] - np.arange(segment_count)) <= 1).astype(float)


def _combine_operators(segments: list[np.ndarray], site_totals: np.ndarray, segment_count: int) -> np.ndarray:
    """Return C such that ``D1 ... Dk ... D1 = I - Z C Z' R``."""
    size = len(segments) * segment_count
    if not segments:
        return np.zeros((0, 0))
    codes = np.array(segments) + segment_count * np.arange(len(segments))[:, None]
    pairs = (codes[:, None] * size + codes).ravel()
    overlaps = np.bincount(pairs, np.tile(site_totals, len(segments) ** 2), size**2).reshape(size, size)
    combined, identity = np.zeros((size, size)), np.eye(size)
    blocks = [slice(start, start + segment_count) for start in range(0, size, segment_count)]
    steps = [(block, build_running_mean(overlaps.diagonal()[block])) for block in blocks]
    for block, running_mean in [*steps, *reversed(steps[:-1])]:
        combined[block] += running_mean @ (identity[block] - overlaps[block] @ combined)
    return combined
