"""Eigendecomposition of a symmetric matrix: the full spectrum, or only the leading eigenpairs."""

from contextlib import suppress

import numpy as np
from scipy import linalg
from scipy.linalg import lapack
from scipy.sparse.linalg import ArpackError, eigsh

from ..._utils.parallel import limit_blas_threads

# An eigenvalue below this proportion of the largest counts as zero, as in vegan.
EIGENVALUE_TOLERANCE = float(np.sqrt(np.finfo(float).eps))


def decompose_symmetric(
    matrix: np.ndarray, k: int | None = None, imaginary: bool = True
) -> tuple[np.ndarray, np.ndarray]:
    """Return the non-zero eigenvalues of ``matrix`` in descending order, and their unit eigenvectors.

    ``k`` limits the result to the ``k`` largest eigenvalues. ``imaginary=False`` omits the eigenvectors of
    negative eigenvalues, which are the majority for thousands of sites.
    """
    size = len(matrix)
    if k is not None or size < 3:
        values, vectors = _find_largest_eigenpairs(matrix, k or size)
        value_indices, vector_indices = _select_nonzero(values, imaginary)
        return values[value_indices], vectors[:, vector_indices]
    # These are the steps of numpy.linalg.eigh: Householder tridiagonalization, the tridiagonal eigenproblem,
    # and back-transformation. They are separate so that only the requested vectors are back-transformed.
    with limit_blas_threads(size**3):
        workspace_size = 70 * size + 5000
        reflectors, diagonal, off_diagonal, tau, _ = lapack.dsytrd(matrix.T, lower=True, lwork=workspace_size)
        values, vectors = linalg.eigh_tridiagonal(
            diagonal, off_diagonal, lapack_driver="stevd", check_finite=False
        )
        value_indices, vector_indices = _select_nonzero(values, imaginary)
        vectors = vectors[:, vector_indices]
        vectors[1:] = lapack.dormqr("L", "N", reflectors[1:, :-1], tau, vectors[1:], workspace_size)[0]
    return values[value_indices], vectors


def find_lowest_eigenpair(matrix: np.ndarray) -> tuple[float, np.ndarray]:
    """Return the lowest eigenvalue of a symmetric matrix, and its unit eigenvector."""
    with limit_blas_threads(len(matrix) ** 3):
        values, vectors = _find_eigenpairs_by_index(matrix, 0, 1)
    return float(values[0]), vectors[:, 0]


def _find_largest_eigenpairs(matrix: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the ``k`` largest eigenvalues in ascending order, and their eigenvectors."""
    size = len(matrix)
    with limit_blas_threads(100 * size**2):
        if size > max(120, 25 * k):
            # Lanczos iteration needs only matrix-vector products, but may not converge on clustered
            # eigenvalues. The dense solver below is the fallback.
            with suppress(ArpackError):
                initial_vector = np.random.default_rng(0).standard_normal(size)
                return eigsh(matrix, k, which="LA", v0=initial_vector, maxiter=30, tol=1e-13)
        return _find_eigenpairs_by_index(matrix, max(size - k, 0), size)


def _find_eigenpairs_by_index(matrix: np.ndarray, start: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the slice ``start:stop`` of the ascending eigenvalues, and their eigenvectors."""
    values, vectors = linalg.eigh(matrix.T, subset_by_index=(start, stop - 1), check_finite=False)
    if len(values) == stop - start:
        return values, vectors
    # LAPACK's bisection can return too few if the range begins or ends among equal eigenvalues.
    values, vectors = np.linalg.eigh(matrix)
    return values[start:stop], vectors[:, start:stop]


def _select_nonzero(ascending: np.ndarray, imaginary: bool) -> tuple[np.ndarray, np.ndarray]:
    """Return the indices of the non-zero eigenvalues, largest first, and of those that need a vector."""
    indices = np.flatnonzero(np.abs(ascending) > EIGENVALUE_TOLERANCE * np.abs(ascending).max())[::-1]
    return indices, indices if imaginary else indices[ascending[indices] > 0]
