import numpy as np
import pytest

import ordilab as ol
from tests.assertions import assert_marked_wrong

TABLE = ol.datasets.three_species()
WEIGHTED_SUMS = TABLE @ [1, -1, 1]
SINGULAR_VALUES = np.linalg.svd(TABLE - TABLE.mean(), compute_uv=False)
PC1 = ol.pca(TABLE).loadings["PC1"]
MATRICES = {"lakes": "Correlations", "beaks": "covariance", "fields": "correlation"}


@pytest.mark.parametrize(
    ("name", "answer", "expected_message"),
    [
        ("01-variance", WEIGHTED_SUMS.var(), "longer than 1"),
        ("01-variance", (WEIGHTED_SUMS / 3).var(), "square root"),
        ("01-variance", np.var(WEIGHTED_SUMS.to_numpy() / np.sqrt(3)), "n − 1"),
        ("01-variance", 14.94, "Project with"),
        ("01-disc", 0.87, "when axis 2 is at its best"),
        ("01-disc", 18.11 - 1.5, "Axis 1 has already"),
        ("01-project", PC1 @ [25, 6, 8], "subtract the species' means"),
        ("01-project", PC1 @ [12, -7, -5], "not this site's mean"),
        ("01-svd", SINGULAR_VALUES, "singular values themselves"),
        ("01-svd", SINGULAR_VALUES**2 / 100, "not by n"),
        ("01-svd", 14.94, "has 1"),
        ("01-matrix", MATRICES | {"beaks": "correlation"}, "beaks"),
        ("01-matrix", MATRICES | {"fields": "cross-products"}, "points at the mean"),
    ],
)
def test_common_mistake_gets_its_specific_message(name, answer, expected_message):
    assert_marked_wrong(name, answer, expected_message)


@pytest.mark.parametrize(
    ("name", "answer"),
    [("01-project", 7.27), ("01-project", -7.27), ("01-svd", [0.87, 2.298, 14.938]), ("01-matrix", MATRICES)],
)
def test_check_ignores_sign_order_and_letter_case(name, answer):
    assert ol.check(name, answer)
