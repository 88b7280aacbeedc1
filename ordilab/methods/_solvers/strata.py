"""Batched pseudo-F statistics within one error stratum, by permutation of residualized predictors.

All vectors are multiplied by the square roots of the site weights. Batches are indexed by permutation, then
predictor, then site.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg.blas import dtrmm
from scipy.sparse import csr_array

from .response import ResponseMatrix

RANK_TOLERANCE = 1e-7  # on columns of unit length
_RELATIVE_TOLERANCE = 1e-12  # on the total inertia
_RIDGE = 1e-13


@dataclass(frozen=True, eq=False)
class Response:
    """The centred, weighted response Y, or YY' if ``is_gram``. ``site_weights`` sum to 1."""

    matrix: np.ndarray
    site_weights: np.ndarray
    is_gram: bool

    @property
    def inertia(self) -> float:
        return self._products.inertia

    @property
    def is_weighted(self) -> bool:
        return bool(np.ptp(np.sqrt(self.site_weights)) > 1e-14)

    def build_indicators(self, codes: np.ndarray) -> csr_array:
        """Return one orthonormal row per group, which spans the vectors that are constant within it."""
        values = np.sqrt(self.site_weights / np.bincount(codes, self.site_weights)[codes])
        return csr_array((values, (codes, np.arange(len(codes)))))

    def aggregate(self, codes: np.ndarray) -> Response:
        """Return the weighted group means, with one row per group."""
        indicators = self.build_indicators(codes)
        matrix = indicators @ self.matrix
        if self.is_gram:
            matrix = indicators @ matrix.T
        return Response(matrix, np.bincount(codes, self.site_weights), self.is_gram)

    def standardize(self, columns: np.ndarray) -> np.ndarray:
        """Return the non-constant columns centred, weighted and scaled to unit length."""
        columns = columns[:, np.ptp(columns, axis=0) > 1e-13 * np.abs(columns[0])]
        weighted = (columns - self.site_weights @ columns) * np.sqrt(self.site_weights)[:, None]
        return weighted / np.linalg.norm(weighted, axis=0)

    def compute_inertia(self, rows: np.ndarray, leading_axis: bool = False) -> np.ndarray:
        """Return the trace, or the first eigenvalue, of Q'YY'Q for each batch of orthonormal rows Q'."""
        if not rows.size:
            return np.zeros(len(rows))
        flat = rows.reshape(-1, rows.shape[2])
        if self.is_gram or 2 * self.matrix.shape[1] > len(self.matrix):
            left, right, factor = (
                rows,
                dtrmm(1.0, self._products.upper_triangle, flat.T).T.reshape(rows.shape),
                2,
            )
        else:
            left = right = (flat @ self.matrix).reshape(*rows.shape[:2], -1)
            factor = 1
        if leading_axis:
            products = left @ right.mT
            return np.linalg.eigvalsh(products + products.mT)[:, -1] * factor / 2
        return factor * np.vecdot(left, right).sum(axis=1)

    @cached_property
    def _products(self) -> ResponseMatrix:
        return ResponseMatrix(self.matrix, self.site_weights, is_cross_product=self.is_gram)


class StratumTest:
    """The F ratio of ``tested`` after ``reduced``, for permutations within the groups given by ``codes``.

    The predictors are standardized columns. The residual is that of the model with ``later`` too. With
    ``absorb_groups``, the group means are removed from the model and the residual.
    """

    def __init__(
        self,
        response: Response,
        codes: np.ndarray,
        predictors: Sequence[np.ndarray],
        absorb_groups: bool,
        axis_index: int | None = None,
    ) -> None:
        self._response, self._absorb_groups, self._is_axis = response, absorb_groups, axis_index is not None
        self._groups = response.build_indicators(codes)
        self._root_weights = np.sqrt(response.site_weights)
        self._is_weighted = response.is_weighted
        reduced, self._tested, later = _build_bases([self._center(columns) for columns in predictors])
        self._nuisance = np.hstack([reduced, later])
        self.within_df = self._tested.shape[1]
        if absorb_groups:
            self.df = self.within_df
            self.residual_df = len(codes) - self._groups.shape[0] - self._nuisance.shape[1] - self.df
            excluded = response.aggregate(codes).inertia + self._sum_inertia(self._nuisance)
        else:
            excluded = self._prepare_unabsorbed(*predictors)
        self._total = response.inertia - excluded
        self._numerator_df = 1 if self._is_axis else self.df
        self._denominator_df = self.residual_df + (axis_index or 0)

    @property
    def has_variance(self) -> bool:
        """Whether the other terms leave any inertia in this stratum."""
        return abs(self._total) > _RELATIVE_TOLERANCE * abs(self._response.inertia)

    def compute_f(self, indices: np.ndarray) -> np.ndarray:
        """Return F for each row of ``indices``, which index the rows of the predictors."""
        rows = (self._tested.T / self._root_weights).take(indices, axis=1).transpose(1, 0, 2)
        rows = _project_out(np.multiply(rows, self._root_weights, order="C"), self._nuisance)
        is_orthonormal = not self._is_weighted and not self._nuisance.size
        # A lone term under blocks skips this step and is permuted as measured, which is an exact test.
        if not is_orthonormal and (self._absorb_groups or self._nuisance.size):
            if self._is_weighted:
                rows = self._center(rows.reshape(-1, rows.shape[2]).T).T.reshape(rows.shape)
            rows = _orthonormalize(rows)
        basis = marginal_basis = rows
        if not self._absorb_groups:
            basis = marginal_basis = rows = self._fixed_rows + self._loadings @ rows
            if not is_orthonormal:
                basis = marginal_basis = _orthonormalize(_project_out(rows, self._reduced))
            if self._constant_later.size:
                marginal_basis = _orthonormalize(_project_out(basis, self._constant_later))
        inertia = explained = self._response.compute_inertia(basis, self._is_axis)
        if self._is_axis or marginal_basis is not basis:
            explained = self._response.compute_inertia(marginal_basis)
        residual = self._total - explained
        residual[np.abs(residual) <= _RELATIVE_TOLERANCE * np.abs(inertia)] = 0
        with np.errstate(divide="ignore"):  # a perfect fit has an infinite F
            return (inertia / self._numerator_df) / (residual / self._denominator_df)

    def _prepare_unabsorbed(self, reduced: np.ndarray, tested: np.ndarray, later: np.ndarray) -> float:
        """Split ``tested`` into a permuted and a fixed part. Return the inertia of the other terms."""
        reduced = np.column_stack([self._root_weights, reduced])  # the intercept
        self._reduced, basis = _build_bases([reduced, tested])
        self._loadings = basis.T @ self._tested
        self._fixed_rows = basis.T - self._loadings @ self._tested.T
        # Later terms that no permutation changes are refitted, which makes the test exact if all are so.
        is_constant = np.linalg.norm(self._center(later), axis=0) < RANK_TOLERANCE
        _, self._constant_later, marginal, rest = _build_bases(
            [reduced, later[:, is_constant], tested, later]
        )
        others = np.hstack([self._reduced, self._constant_later, rest])
        self.df = basis.shape[1]
        self.residual_df = len(basis) - others.shape[1] - marginal.shape[1]
        return self._sum_inertia(others)

    def _center(self, columns: np.ndarray) -> np.ndarray:
        return columns - self._groups.T @ (self._groups @ columns)

    def _sum_inertia(self, basis: np.ndarray) -> float:
        return float(self._response.compute_inertia(np.ascontiguousarray(basis.T)[None])[0])


def _build_bases(column_sets: Sequence[np.ndarray]) -> list[np.ndarray]:
    """Return an orthonormal basis of what each set of columns adds to the sets before it."""
    bases = [np.empty((len(column_sets[0]), 0))]
    for columns in column_sets:
        previous = np.hstack(bases)
        for _ in range(2):  # the second pass removes the round-off of the first
            columns = columns - previous @ (previous.T @ columns)
        vectors, singular_values, _ = np.linalg.svd(columns, full_matrices=False)
        bases.append(vectors[:, singular_values > RANK_TOLERANCE])
    return bases[1:]


def _project_out(rows: np.ndarray, basis: np.ndarray) -> np.ndarray:
    if not basis.size:
        return rows
    flat = rows.reshape(-1, rows.shape[2])
    return (flat - flat @ basis @ basis.T).reshape(rows.shape)


def _orthonormalize(rows: np.ndarray) -> np.ndarray:
    """Return orthonormal rows. The ridge maps a row that a permutation made aliased to zeros."""
    products = rows @ rows.mT
    diagonal = np.einsum("bii->bi", products)
    diagonal += _RIDGE * (1 + diagonal)
    return np.linalg.inv(np.linalg.cholesky(products)) @ rows
