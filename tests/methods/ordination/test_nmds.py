import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from scipy.spatial.distance import squareform

import ordilab as ol
from ordilab.exceptions import Cause, collect_warnings
from ordilab.methods._solvers import stress_descent
from ordilab.methods._solvers.stopping import StopReason
from tests.assertions import expect_error
from tests.reference import assert_close, find_axis_signs, load_reference
from tests.strategies import communities

VEGAN = load_reference("nmds")
DUNE = ol.datasets.dune()[0]
BRYCE = ol.datasets.bryce()[0]
VARE = ol.datasets.vare()[0]
ignore_data_warnings = pytest.mark.filterwarnings("ignore::ordilab.DataWarning")


@pytest.mark.parametrize("ties", ["weak", "strong"])
def test_statistics_of_fixed_configuration_match_vegan(ties):
    expected = VEGAN["solved"][ties]
    fit = ol.nmds(DUNE, starts=1, ties=ties, start=expected["points"], max_iterations=0)
    signs = find_axis_signs(fit.scores(), expected["finished"])
    assert_close(fit.stress, expected["stress"])
    assert_close(fit.scores() * signs, expected["finished"])
    assert_close(fit.scores("species") * signs, expected["species"])
    assert_close(fit.site_stress(), expected["goodness"])
    shepard = fit.shepard()
    scale = np.linalg.norm(expected["distances"]) / np.linalg.norm(shepard["distance"])
    assert_close(shepard["fit"] * scale, expected["disparities"])


def test_unbounded_index_is_scaled_to_its_maximum():
    expected = VEGAN["solved"]["weak"]
    actual = ol.nmds(
        DUNE, distance="euclidean", starts=1, start=expected["points"], max_iterations=0
    ).scores()
    assert_close(actual * find_axis_signs(actual, expected["unbounded"]), expected["unbounded"])


@pytest.mark.parametrize("ties", ["weak", "strong"])
def test_pcoa_start_converges_to_vegan_solution(ties):
    fit = ol.nmds(DUNE, starts=1, ties=ties)
    assert fit.stress == pytest.approx(VEGAN["solved"][ties]["stress"], abs=1e-5)
    assert ol.procrustes(fit, VEGAN["solved"][ties]["points"], symmetric=True).rmse < 0.002


@pytest.mark.parametrize(("species", "expected"), [(BRYCE, 0.14054), (DUNE, 0.11832), (VARE, 0.10002)])
def test_defaults_reach_lowest_known_stress(species, expected):
    assert ol.nmds(species).stress == pytest.approx(expected, abs=1e-5)


@ignore_data_warnings
@pytest.mark.parametrize("name", VEGAN["automatic"])
def test_auto_transform_matches_metamds(name):
    tables = {"dune": DUNE, "vare": VARE, "five": ol.datasets.five_sites(), "middling": 2 * DUNE}
    fit = ol.nmds(tables[name], transform="auto", starts=1)
    assert_close(fit.distances.condensed, VEGAN["automatic"][name])


@ignore_data_warnings
@given(communities().filter(lambda species: len(species) >= 6))
def test_stress_is_invariant_to_monotone_transformation(species):
    square = ol.distance(species).square()
    original, cubed = (ol.nmds(ol.Distances(square**power), starts=1, start="random") for power in (1, 3))
    assert_close(original.stress, cubed.stress)


def test_species_scores_are_expanded_weighted_averages():
    fit = ol.nmds(DUNE, starts=1)
    centroid = np.average(fit.points, axis=0, weights=DUNE.sum(axis=1))
    averages = DUNE.T @ fit.points / DUNE.sum().to_numpy()[:, None]
    factors = (fit.scores("species") - centroid) / (averages - centroid)
    assert_close(factors.std(), [0, 0])
    assert (factors.mean() > 1.2).all()


def test_replay_reproduces_each_run():
    fit = ol.nmds(DUNE, starts=4)
    for number, expected in fit.runs.iterrows():
        run = fit.replay(number)
        assert (len(run.iterates) - 1, run.stop_reason) == (expected["iterations"], expected["stopped"])
        assert_close(run.stresses[-1], expected["stress"])
        assert (np.diff(run.stresses) <= 0).all()
        assert ol.procrustes(fit.solution(number), run.iterates[-1]).rmse < 1e-10


def test_runs_are_compared_by_symmetric_procrustes():
    fit = ol.nmds(DUNE)
    worst = fit.runs["stress"].idxmax()
    expected = ol.procrustes(fit, fit.solution(worst), symmetric=True)
    assert_close(fit.runs.loc[worst, ["rmse", "max_residual"]], [expected.rmse, expected.residuals.max()])
    assert not fit.runs.loc[worst, "same_as_best"]
    assert "Another start reached the same map" in repr(fit)


@pytest.mark.parametrize("species", [DUNE, VARE, BRYCE], ids=["dune", "vare", "bryce"])
def test_stopping_early_keeps_best_stress_and_reports_each_rule(species):
    fit, complete = ol.nmds(species), ol.nmds(species, stop_early=False)
    assert fit.stress == pytest.approx(complete.stress, rel=1e-4)
    assert fit.runs["iterations"].sum() < complete.runs["iterations"].sum()
    assert fit.runs.loc[fit.best_run, "stopped"] == StopReason.CONVERGED
    assert set(fit.runs["stopped"]) == {StopReason.CONVERGED, StopReason.ABANDONED, StopReason.MERGED}
    assert (fit.runs["stress"] >= complete.runs["stress"] - 1e-9).all()
    assert "stop_early=False" in str(complete.build_call())


def test_complete_runs_end_in_distinct_local_minima():
    fit = ol.nmds(DUNE, stop_early=False)
    assert set(fit.runs["stopped"]) == {StopReason.CONVERGED}
    higher = fit.runs.index[fit.runs["stress"] > 1.005 * fit.stress]
    assert len(higher) >= 3
    for run in higher:
        continued = ol.nmds(DUNE, starts=1, start=fit.solution(run), tolerance=1e-10)
        assert continued.stress == pytest.approx(fit.runs.loc[run, "stress"], rel=1e-3)


def test_starts_in_later_batches_are_logged_in_order():
    fit = ol.nmds(DUNE, starts=120)
    assert_close(fit.replay(120).stresses[-1], fit.runs.loc[120, "stress"])


def test_iteration_limit_is_reported():
    fit = ol.nmds(DUNE, starts=1, max_iterations=2)
    assert fit.runs.loc[1, ["iterations", "stopped"]].tolist() == [2, StopReason.MAX_ITERATIONS]
    assert "max_iterations" in fit.notes[-1]


def test_result_is_independent_of_core_count(monkeypatch):
    d, configurations = ol.distance(BRYCE), []
    assert 14 * len(d.condensed) > stress_descent._MAX_CHUNK_PAIRS
    for core_count in (1, 3):
        monkeypatch.setattr(stress_descent, "get_core_count", lambda count=core_count: count)
        configurations.append(ol.nmds(d, starts=14).final_configurations)
    np.testing.assert_array_equal(*configurations)


def test_table_and_its_distances_give_same_result():
    from_table = ol.nmds(VARE, starts=3)
    pd.testing.assert_frame_equal(from_table.scores(), ol.nmds(ol.distance(VARE), starts=3).scores())
    assert "not transformed" in repr(from_table)
    assert "Wisconsin" in repr(ol.nmds(VARE, starts=1, transform="auto"))


def test_array_gives_same_result_as_labelled_table():
    expected, fit = ol.nmds(DUNE, starts=2), ol.nmds(DUNE.to_numpy(), starts=2)
    assert_close(fit.scores(), expected.scores())
    assert_close(fit.scores("species"), expected.scores("species"))
    assert_close(eval(str(fit.build_call()), {"ol": ol, **fit.inputs()}).scores(), fit.scores())


def test_start_is_joined_by_label():
    expected = ol.nmds(DUNE, starts=1)
    assert_close(
        ol.nmds(DUNE, starts=1, start=expected.points[::-1], max_iterations=0).points, expected.points
    )


@pytest.mark.parametrize("start", [ol.ca(DUNE[:15]), ol.ca(DUNE[:15]).scores().iloc[:, :2]])
def test_fix_code_for_start_with_missing_sites_runs(start):
    namespace = {"d": ol.distance(DUNE), "start": start}
    with expect_error(Cause.UNMATCHED_LABELS) as caught:
        ol.nmds(namespace["d"], start=start)
    exec(caught.value.fix_code, namespace)
    assert len(ol.nmds(namespace["d"], starts=1, start=namespace["start"]).points) == 15


def test_ten_sites_are_degenerate_under_weak_ties_only():
    species = ol.datasets.ten_sites()
    with collect_warnings() as messages:
        weak = ol.nmds(species)
    assert messages == [weak.degenerate]
    assert all(part in weak.degenerate for part in ("20 pairs", "Site7", "ties='strong'"))
    assert weak.stress < 1e-4
    assert "44% of the pairs share no species" in repr(weak)
    assert "step_across" in repr(weak)
    strong = ol.nmds(species, ties="strong")
    assert (round(strong.stress, 4), strong.degenerate) == (0.0553, "")


def test_disconnected_site_is_named():
    species = ol.datasets.doubs()[0].assign(endemic=0)
    species.loc["8", "endemic"] = 1
    with pytest.warns(ol.DataWarning) as caught:
        ol.nmds(species, starts=2)
    assert any("disconnected" in str(warning.message) for warning in caught)
    assert all("site '8'" in str(warning.message) for warning in caught)


def test_planar_data_are_not_degenerate():
    fit = ol.nmds(np.random.default_rng(0).normal(size=(30, 2)), distance="euclidean", starts=2)
    assert (fit.stress < 1e-4, fit.degenerate) == (True, "")


def test_identical_sites_have_identical_scores():
    points = ol.nmds(pd.concat([DUNE, DUNE.loc[["7"]].rename({"7": "copy"})]), starts=5).scores()
    assert_close(points.loc["7"], points.loc["copy"], 1e-12)


@pytest.mark.parametrize(
    ("data", "options", "cause", "fields"),
    [
        (ol.datasets.doubs()[0], {}, Cause.EMPTY_SITES, {"sites": ["8"]}),
        (ol.distance(DUNE), {"transform": "sqrt"}, Cause.INVALID_ARGUMENT, {"argument": "transform"}),
        (ol.distance(DUNE), {"distance": "jaccard"}, Cause.INVALID_ARGUMENT, {"argument": "distance"}),
        (DUNE, {"k": 19}, Cause.INSUFFICIENT_DATA, {"argument": "k"}),
        (DUNE, {"ties": "loose"}, Cause.INVALID_ARGUMENT, {"argument": "ties"}),
        (DUNE, {"tolerance": -1}, Cause.INVALID_ARGUMENT, {"argument": "tolerance"}),
        (DUNE, {"tolerance": "1e-6"}, Cause.INVALID_ARGUMENT, {"argument": "tolerance"}),
        (DUNE, {"start": np.zeros((20, 2))}, Cause.ZERO_VARIANCE, {"argument": "start"}),
        (DUNE, {"start": np.eye(20, 3)}, Cause.WRONG_SHAPE, {"argument": "start"}),
        (np.eye(5), {}, Cause.ZERO_VARIANCE, {}),
        (np.ones((5001, 2)), {}, Cause.SIZE_LIMIT, {}),
    ],
)
def test_invalid_input_is_rejected(data, options, cause, fields):
    with expect_error(cause, **fields):
        ol.nmds(data, **options)


def test_distance_matrix_is_rejected_as_species_table():
    with expect_error(Cause.WRONG_TYPE):
        ol.nmds(ol.distance(DUNE).to_frame())


def test_pickled_result_reproduces_itself():
    fit = pickle.loads(pickle.dumps(ol.nmds(DUNE, 3, 2, "strong", 4, transform="sqrt", start=ol.ca(DUNE))))
    reproduced = eval(str(fit.build_call()), {"ol": ol, **fit.inputs()})
    pd.testing.assert_frame_equal(reproduced.scores(), fit.scores())
    assert_close(squareform(fit.distances.to_frame()), fit.shepard()["dissimilarity"].sort_index())
