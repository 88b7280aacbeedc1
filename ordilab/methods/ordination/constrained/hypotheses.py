"""The hypotheses that each value of ``by`` tests under ``blocks=`` or ``plots=``."""

from typing import Literal

import numpy as np

from ...permutation import (
    Hypothesis,
    build_axis_hypotheses,
    build_hypotheses,
)
from .axes import decompose_fitted_values
from .regression import Regression


def build_restricted_hypotheses(
    regression: Regression, by: Literal["terms", "margin", "axis"] | None, names: list[str]
) -> list[Hypothesis]:
    """Return the hypothesis of each effect in ``names``."""
    if by == "axis":
        root_weights = np.sqrt(regression.response.site_weights)[:, None]
        lc_scores = decompose_fitted_values(regression).eigenvectors / root_weights
        return build_axis_hypotheses(regression.design, names, lc_scores)
    return [hypothesis for hypothesis in build_hypotheses(regression.design, by) if hypothesis.name in names]
