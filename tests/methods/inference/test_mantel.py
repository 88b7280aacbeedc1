import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform

import ordilab as ol
from ordilab._utils import parallel
from ordilab.exceptions import Cause
from ordilab.methods._solvers import permuted_pairs
from ordilab.methods.inference.mantel import mantel
from ordilab.methods.permutation import Scheme
from tests.assertions import expect_error
from tests.methods.space_cases import compute_rejection_rate, load_distances, load_doubs, to_euclidean
from tests.reference import assert_close, load_reference


@pytest.mark.parametrize("method", ["pearson", "spearman"])
@pytest.mark.parametrize("is_partial", [False, True])
def test_matches_vegan(method, is_partial):
    fish, chemistry, geographic = load_distances()
    expected = load_reference("space")[f"partial_{method}" if is_partial else method]
    test = mantel(
        fish, chemistry, method, geographic if is_partial else None, load_reference("space")["orders"]
    )
    assert_close(test.statistic, expected["r"])
    assert_close(test.null["Mantel"], expected["null"])
    assert_close(test.table["p"], [expected["p"]])
    for number, r in [(0, expected["r"]), (7, expected["null"][6])]:
        assert_close(test.compute_pairs(number).corr().loc["d1", "d2"], r)


@pytest.mark.parametrize("is_partial", [False, True])
def test_solver_for_large_matrices_matches_direct_computation(is_partial):
    d1, d2, d3 = map(to_euclidean, np.random.default_rng(0).random((3, 410, 2)))
    test = mantel(d1, d2, given=d3 if is_partial else None, permutations=3)
    assert_close(test.null["Mantel"], [test.compute_pairs(n).corr().iloc[0, 1] for n in (1, 2, 3)])


def test_matrices_are_joined_by_label():
    fish, chemistry, geographic = load_distances()
    reversed_matrices = [ol.Distances(d.to_frame().iloc[::-1, ::-1]) for d in (chemistry, geographic)]
    expected = mantel(fish, chemistry, given=geographic, permutations=9)
    actual = mantel(fish, reversed_matrices[0], given=reversed_matrices[1], permutations=9)
    assert_close([actual.statistic, *actual.null["Mantel"]], [expected.statistic, *expected.null["Mantel"]])


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_statistic_is_independent_of_units(scale):
    fish, chemistry, _ = load_distances()
    scaled = ol.Distances(chemistry.to_frame() * scale)
    assert_close(mantel(fish, scaled, permutations=0).statistic, load_reference("space")["pearson"]["r"])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("method", "is_partial"), [("pearson", False), ("spearman", False), ("pearson", True)]
)
def test_null_rejection_rate(method, is_partial):
    rng, p_values = np.random.default_rng(1), []
    for seed in range(400):
        d1, d2, d3 = map(to_euclidean, rng.standard_normal((3, 15, 2)))
        p_values.append(mantel(d1, d2, method, d3 if is_partial else None, 99, seed=seed).table["p"].iloc[0])
    assert 0.025 <= compute_rejection_rate(p_values) <= 0.08


def test_scheme_follows_the_level_at_which_the_matrices_vary():
    rng, plots = np.random.default_rng(0), np.repeat(np.arange(6), 3)
    community, by_plot = to_euclidean(rng.random((18, 2))), to_euclidean(rng.random(6)[plots])
    by_year = to_euclidean(np.tile([0.0, 1, 2], 6))
    assert mantel(community, by_plot, plots=plots).schemes == {"Mantel": Scheme.WHOLE_PLOTS}
    assert mantel(community, by_year, plots=plots).schemes == {"Mantel": Scheme.WITHIN_PLOTS}
    untested = mantel(community, by_plot, blocks=plots)
    assert untested.table["p"].isna().all()
    assert untested.notes


def test_generated_call_reproduces_the_result():
    fish, chemistry, geographic = load_distances()
    test = mantel(fish, chemistry, "spearman", geographic, permutations=19, seed=3)
    repeated = eval(str(test.build_call()), {"ol": ol, **test.inputs()})
    pd.testing.assert_frame_equal(repeated.null, test.null)
    assert "Partial Mantel" in repr(test)


def test_invalid_input_is_rejected():
    fish, chemistry, _ = load_distances()
    with expect_error(Cause.WRONG_TYPE, argument="d2"):
        mantel(fish, load_doubs()[1])
    with expect_error(Cause.UNMATCHED_LABELS, sites=["3"], argument="d2"):
        mantel(fish, chemistry.drop(["3"]))
    with expect_error(Cause.ZERO_VARIANCE, argument="d2"):
        mantel(fish, ol.Distances(1 - np.eye(29), fish.labels))
    with expect_error(Cause.ZERO_VARIANCE, argument="given"):
        mantel(fish, chemistry, given=chemistry)
    with expect_error(Cause.INVALID_ARGUMENT, argument="method"):
        mantel(fish, chemistry, "kendall")
    with expect_error(Cause.INSUFFICIENT_DATA, argument="d1"):
        mantel(*[ol.Distances(squareform(pdist([[0], [1], [3]])))] * 2)
    with expect_error(Cause.INVALID_ARGUMENT, argument="permutation"):
        mantel(fish, chemistry, permutations=9).compute_pairs(10)


def test_size_limit():
    large = ol.Distances.from_condensed(np.broadcast_to(1.0, 5001 * 2500), pd.RangeIndex(5001), "test")
    with expect_error(Cause.SIZE_LIMIT):
        mantel(large, large)


@pytest.mark.parametrize("max_flat_sites", [0, 100])
def test_threads_give_the_same_null_as_one_core(monkeypatch, max_flat_sites):
    monkeypatch.setattr(permuted_pairs, "_MAX_SITES_FOR_FLAT_INDEXING", max_flat_sites)
    monkeypatch.setattr(permuted_pairs, "_PAIRS_PER_TASK", 30_000)
    monkeypatch.setattr(permuted_pairs, "_MIN_ORDERS_PER_FLAT_TASK", 1)
    d1, d2, given = (ol.distance(xy, "euclidean") for xy in np.random.default_rng(0).random((3, 70, 2)))
    tests = []
    for core_count in (1, 3):
        monkeypatch.setattr(parallel, "get_core_count", lambda count=core_count: count)
        tests.append(mantel(d1, d2, given=given, permutations=99))
    assert tests[0].null.equals(tests[1].null)
    for number in (1, 50, 99):
        expected = tests[1].compute_pairs(number).corr().loc["d1", "d2"]
        assert_close(tests[1].null["Mantel"].iloc[number - 1], expected)
