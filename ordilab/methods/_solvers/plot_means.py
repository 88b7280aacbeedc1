"""Plot means, corrected for the samples that each plot lacks.

With G the orthonormal plot indicators and X the predictors that vary within plots, the effects of X are
estimated within plots, from (I - G'G)X = QSR'. The corrected means are (G - UQ')Y, with U = GXR/S. Their
errors have the covariance I + UU', so they are whitened. Unlike a regression of the means on GX, this takes
no degrees of freedom from the plots.
"""

import numpy as np

from .strata import RANK_TOLERANCE, Response


class CorrectedPlotMeans:
    """The plot means of ``response``, without the effects of the standardized columns ``predictors``.

    ``plot_blocks`` has a code for each plot. The corrected means of ``predictors`` themselves are zero,
    except for combinations that do not vary within plots, which must remain covariates.
    """

    def __init__(
        self, response: Response, plot_codes: np.ndarray, plot_blocks: np.ndarray, predictors: np.ndarray
    ) -> None:
        self._indicators = response.build_indicators(plot_codes)
        means = self._indicators @ predictors
        left, singular_values, right = np.linalg.svd(
            predictors - self._indicators.T @ means, full_matrices=False
        )
        rank = np.count_nonzero(singular_values > RANK_TOLERANCE)
        self._within_basis = left[:, :rank]
        self._loadings = means @ right[:rank].T / singular_values[:rank]
        # The test removes the block means, so the whitening leaves them unchanged.
        plot_weights = np.bincount(plot_codes, response.site_weights)
        blocks = Response(means, plot_weights, is_gram=False).build_indicators(plot_blocks)
        self._directions, deviations, _ = np.linalg.svd(
            self._loadings - blocks.T @ (blocks @ self._loadings), full_matrices=False
        )
        self._shrinkage = 1 - 1 / np.hypot(1, deviations)
        matrix = self.compute_means(response.matrix)
        if response.is_gram:
            matrix = self.compute_means(matrix.T)
        self.response = Response(matrix, plot_weights, response.is_gram)

    def compute_means(self, columns: np.ndarray) -> np.ndarray:
        """Return the corrected and whitened plot means of weighted columns."""
        return self._whiten(self._indicators @ columns - self._loadings @ (self._within_basis.T @ columns))

    def _whiten(self, means: np.ndarray) -> np.ndarray:
        return means - (self._directions * self._shrinkage) @ (self._directions.T @ means)
