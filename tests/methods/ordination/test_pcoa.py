import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist

import ordilab as ol
from ordilab.exceptions import Cause
from ordilab.methods.ordination import pcoa as module
from ordilab.methods.ordination.pcoa import compute_leading_coordinates, correct_distances
from tests.assertions import expect_error
from tests.reference import assert_close, find_axis_signs, load_reference
from tests.strategies import communities


def compute_bray_curtis(dataset="dune"):
    return ol.distance(getattr(ol.datasets, dataset)()[0], "bray")


@pytest.mark.parametrize("dataset", ["dune", "vare", "bryce"])
@pytest.mark.parametrize("correction", [None, "lingoes", "cailliez"])
def test_matches_vegan(dataset, correction):
    fit = ol.pcoa(compute_bray_curtis(dataset), correction)
    expected = load_reference("ca_and_pcoa")["pcoa"][dataset][correction or "none"]
    assert_close(fit.eigenvalues, expected["eigenvalues"])
    assert_close(fit.constant, expected["constant"])
    signs = find_axis_signs(fit.coordinates.iloc[:, :2], expected["sites"])
    for kind in ("sites", "species"):
        assert_close(fit.scores(kind).iloc[:, :2] * signs, expected[kind])


@given(communities())
def test_euclidean_pcoa_preserves_distances(species):
    fit = ol.pcoa(ol.distance(species, "euclidean"))
    assert fit.negative_eigenvalues.empty
    assert_close(pdist(fit.coordinates), pdist(species), 1e-6)
    assert_close(fit.total_inertia, species.var().sum() * (len(species) - 1))


@given(communities(), st.sampled_from(["lingoes", "cailliez"]))
def test_correction_is_minimal_and_makes_distances_euclidean(species, correction):
    d = ol.distance(species, "bray")
    fit = ol.pcoa(d, correction)
    assert fit.negative_eigenvalues.empty
    assert_close(pdist(fit.coordinates), correct_distances(d, correction)[0].condensed, 1e-6)
    assert fit.constant == 0 or len(fit.eigenvalues) < len(d) - 1  # the lowest eigenvalue just reaches zero


@pytest.mark.parametrize("correction", ["lingoes", "cailliez"])
@pytest.mark.parametrize("dataset", ["dune", "estuary", "bryce"])
def test_euclidean_distances_need_no_correction(dataset, correction):
    fit = ol.pcoa(ol.distance(getattr(ol.datasets, dataset)()[0], "hellinger"), correction)
    assert fit.constant == 0
    assert "none was needed" in repr(fit)


def test_proportions_use_signed_sum_of_eigenvalues():
    fit = ol.pcoa(compute_bray_curtis())
    assert list(fit.negative_eigenvalues.index) == [f"iPCoA{number}" for number in range(1, 6)]
    assert "5 negative eigenvalues" in repr(fit)
    assert_close(fit.explained["cumulative"].iloc[-1], 1)
    assert fit.axis_title("PCoA1") == f"PCoA1 ({fit.eigenvalues.iloc[0] / fit.eigenvalues.sum():.1%})"


@pytest.mark.parametrize("site_count", [30, 300])
@pytest.mark.parametrize("correction", [None, "cailliez"])
def test_leading_axes_match_full_analysis(site_count, correction):
    d = ol.distance(np.random.default_rng(0).poisson(1, (site_count, 25)), "bray")
    full, leading = ol.pcoa(d, correction), ol.pcoa(d, correction, k=3)
    assert_close(leading.coordinates, full.coordinates.iloc[:, :3])
    assert_close(leading.explained, full.explained.head(3))
    assert "not looked for" in repr(leading)


@pytest.mark.parametrize("site_count", [3, 600])
def test_leading_coordinates_are_zero_beyond_rank(site_count):
    line = np.arange(site_count)[:, None] ** 2.0
    coordinates = compute_leading_coordinates(ol.distance(line, "euclidean"), 4)
    assert_close(coordinates, np.pad(line - line.mean(), [(0, 0), (0, 3)]))


def test_identical_sites_have_equal_coordinates():
    species = ol.datasets.dune()[0]
    sites = ol.pcoa(
        ol.distance(pd.concat([species, species.loc[["1"]].rename({"1": "duplicate"})]))
    ).coordinates
    assert_close(sites.loc["duplicate"], sites.loc["1"])


def test_rank_is_invariant_to_units():
    d = compute_bray_curtis()
    assert_close(ol.pcoa(ol.Distances(d.to_frame() * 1e-6)).eigenvalues * 1e12, ol.pcoa(d).eigenvalues)


@pytest.mark.parametrize(
    ("call", "cause", "argument"),
    [
        (lambda: ol.pcoa(compute_bray_curtis().to_frame()), Cause.WRONG_TYPE, "d"),
        (lambda: ol.pcoa(compute_bray_curtis(), "sqrt"), Cause.INVALID_ARGUMENT, "correction"),
        (lambda: ol.pcoa(compute_bray_curtis(), k=20), Cause.INVALID_ARGUMENT, "k"),
        (lambda: ol.pcoa(ol.Distances(np.zeros((4, 4)))), Cause.ZERO_VARIANCE, "d"),
    ],
)
def test_rejects_invalid_input(call, cause, argument):
    with expect_error(cause, argument=argument):
        call()


@pytest.mark.parametrize("is_square", [False, True])
def test_rejects_table_with_working_fix(is_square):
    namespace = {"ol": ol, "species": ol.datasets.dune()[0], "d": compute_bray_curtis().to_frame()}
    with expect_error(Cause.WRONG_TYPE, argument="d") as caught:
        ol.pcoa(namespace["d" if is_square else "species"])
    exec(caught.value.fix_code, namespace)
    assert_close(ol.pcoa(namespace["d"]).eigenvalues, ol.pcoa(compute_bray_curtis()).eigenvalues)


def test_species_scores_require_nonnegative_table():
    for d in (
        ol.Distances(compute_bray_curtis().to_frame()),
        ol.distance(ol.datasets.three_species(), "euclidean"),
    ):
        fit = ol.pcoa(d)
        assert fit.kinds == ("sites",)
        with pytest.raises(ol.DataError):
            fit.scores("species")


def test_metric_index_can_have_negative_eigenvalues():
    d = ol.distance(ol.datasets.dune()[0], "manhattan")
    matrix = d.square()
    assert (matrix[:, None, :] <= matrix[:, :, None] + matrix[None, :, :]).all()
    assert len(ol.pcoa(d).negative_eigenvalues) > 0


def test_site_limit_does_not_apply_to_leading_axes(monkeypatch):
    monkeypatch.setattr(module, "MAX_SITES_FOR_ALL_AXES", 10)
    with expect_error(Cause.SIZE_LIMIT):
        ol.pcoa(compute_bray_curtis())
    assert len(ol.pcoa(compute_bray_curtis(), k=10).eigenvalues) == 10


def test_result_pickles_and_reproduces_itself():
    fit = pickle.loads(pickle.dumps(ol.pcoa(compute_bray_curtis(), "lingoes", k=3)))
    assert_close(eval(str(fit.build_call()), {"ol": ol, **fit.inputs()}).coordinates, fit.coordinates)


@pytest.mark.parametrize("site_count", [20, 45, 60, 90])
def test_leading_axes_are_found_among_equal_eigenvalues(site_count):
    square = 1 - np.eye(site_count)
    square[0, 6] = square[6, 0] = 0.5
    d = ol.Distances(pd.DataFrame(square))
    assert_close(ol.pcoa(d, k=2).eigenvalues, ol.pcoa(d).eigenvalues[:2])
    assert np.isfinite(ol.nmds(d, ties="strong", starts=3).stress)
