import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime, isotonic_regression
from scipy.spatial.distance import pdist, squareform

import ordilab as ol
from ordilab.methods._solvers.condensed import decode_pairs, encode_pairs, extract_rows
from ordilab.methods._solvers.lbfgs import BatchedLBFGS
from ordilab.methods._solvers.random_starts import create_random_starts
from ordilab.methods._solvers.stress import TIES, Ranking, compute_stress_and_gradient
from tests.reference import assert_close
from tests.strategies import communities


@pytest.mark.parametrize("site_count", [2, 3, 17])
def test_condensed_indexing_matches_scipy(site_count):
    first, second = np.triu_indices(site_count, 1)
    indices = np.arange(len(first))
    np.testing.assert_array_equal(decode_pairs(indices, site_count), (first, second))
    np.testing.assert_array_equal(encode_pairs(second, first, site_count), indices)
    rows = np.array([site_count - 1, 0])
    assert_close(extract_rows(indices + 1.0, rows, site_count), squareform(indices + 1.0)[rows])


def test_lbfgs_direction_satisfies_secant_equation():
    rng = np.random.default_rng(0)
    hessian_diagonals = rng.uniform(1, 5, (3, 6))
    optimizer = BatchedLBFGS(3, 6)
    for step in rng.normal(size=(6, 3, 6)):
        optimizer.update_history(step, hessian_diagonals * step)
        assert_close(optimizer.compute_direction(hessian_diagonals * step), -step)


@given(communities(), st.integers(0, 99))
def test_weak_disparities_equal_isotonic_regression_of_sorted_pairs(species, seed):
    dissimilarities = ol.distance(species, "manhattan").condensed // 15
    distances = pdist(np.random.default_rng(seed).normal(size=(len(species), 2)))
    order = np.lexsort((distances, dissimilarities))
    actual = Ranking(dissimilarities, "weak").fit_disparities(distances)[order]
    assert_close(actual, isotonic_regression(distances[order]).x)


@given(communities(), st.sampled_from(TIES))
def test_gradient_matches_finite_differences(species, ties):
    ranking = Ranking(ol.distance(species).condensed.round(1), ties)
    points = np.random.default_rng(0).normal(size=(1, len(species), 2))

    def compute_squared_stress(coordinates):
        return compute_stress_and_gradient(coordinates.reshape(points.shape), ranking)[0][0] ** 2

    expected = approx_fprime(points.ravel(), compute_squared_stress)
    assert_close(compute_stress_and_gradient(points, ranking)[1].ravel(), expected, 1e-5)


@given(communities(), st.integers(0, 99))
def test_strong_disparities_equal_isotonic_regression_of_tie_means(species, seed):
    dissimilarities = ol.distance(species, "manhattan").condensed // 15
    distances = pdist(np.random.default_rng(seed).normal(size=(len(species), 2)))
    _, ties, sizes = np.unique(dissimilarities, return_inverse=True, return_counts=True)
    expected = isotonic_regression(np.bincount(ties, distances) / sizes, weights=sizes).x[ties]
    assert_close(Ranking(dissimilarities, "strong").fit_disparities(distances), expected)


@pytest.mark.parametrize("ties", TIES)
@pytest.mark.parametrize("site_count", [8, 60, 210])
@pytest.mark.parametrize("digits", [1, 4, 15])
def test_batch_matches_individual_configurations(ties, site_count, digits):
    rng = np.random.default_rng(0)
    ranking = Ranking(pdist(rng.random((site_count, 3))).round(digits), ties)
    configurations = rng.normal(size=(3, site_count, 2))
    stresses, gradients = compute_stress_and_gradient(configurations, ranking)
    for points, stress, gradient in zip(configurations, stresses, gradients, strict=True):
        distances = pdist(points)
        residuals = distances - ranking.fit_disparities(distances)
        assert_close(stress, np.linalg.norm(residuals) / np.linalg.norm(distances))
        weights = squareform(residuals / distances - stress**2)[..., None]
        assert_close(
            gradient, 2 * (weights * (points[:, None] - points)).sum(axis=1) / (distances @ distances)
        )


def test_lbfgs_direction_equals_dense_bfgs_update_of_last_four_steps():
    rng = np.random.default_rng(0)
    steps = rng.normal(size=(7, 5))
    changes = steps * rng.uniform(1, 5, steps.shape)
    optimizer = BatchedLBFGS(1, 5)
    for step, change in zip(steps, changes, strict=True):
        optimizer.update_history(step[None], change[None])
    inverse_hessian = np.eye(5) * (steps[-1] @ changes[-1]) / (changes[-1] @ changes[-1])
    for step, change in zip(steps[-4:], changes[-4:], strict=True):
        projection = np.eye(5) - np.outer(step, change) / (step @ change)
        inverse_hessian = projection @ inverse_hessian @ projection.T + np.outer(step, step) / (step @ change)
    gradient = rng.normal(size=5)
    assert_close(optimizer.compute_direction(gradient[None])[0], -inverse_hessian @ gradient)


@pytest.mark.parametrize("site_count", [10, 30, 120])
def test_random_starts_depend_only_on_ranks_and_extend_earlier_starts(site_count):
    dissimilarities = pdist(np.random.default_rng(0).random((site_count, 3)))
    few = create_random_starts(Ranking(dissimilarities, "weak"), site_count, 2, 3, np.random.default_rng(1))
    many = create_random_starts(
        Ranking(dissimilarities**3, "weak"), site_count, 2, 9, np.random.default_rng(1)
    )
    assert_close(many[:3], few)
    assert np.isfinite(many).all()
