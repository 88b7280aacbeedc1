import re

import ipywidgets
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ordilab as ol
from ordilab.exceptions import Cause
from ordilab.methods.distance import INDICES
from ordilab.methods.distance_steps import explain_distance
from ordilab.widgets.core.tasks import use_threads
from tests.assertions import expect_error
from tests.reference import assert_close
from tests.strategies import SPECIAL_CHARACTER_NAMES, communities

DUNE, ENV = ol.datasets.dune()
TEN_SITES, FIVE_SITES = ol.datasets.ten_sites(), ol.datasets.five_sites()


def get_plotted_points(figure):
    return [
        np.asarray(points.get_offsets())
        for ax in figure.axes
        for points in ax.collections
        if points.get_gid() in ("sites", "moved")
    ]


def assert_code_reproduces_figure(w):
    """Run ``w.code()``, compare its figure with the widget's, and return its namespace."""
    assert w.error == ""
    *statements, expression = w.code().splitlines()
    namespace = {"ol": ol, **w.inputs()}
    exec("\n".join(statements), namespace)
    actual, expected = eval(expression, namespace), w.figure()
    assert [ax.get_ylabel() for ax in actual.axes] == [ax.get_ylabel() for ax in expected.axes]
    assert get_plotted_points(expected) or isinstance(w, ol.widgets.DistanceTable)
    for pair in zip(get_plotted_points(actual), get_plotted_points(expected), strict=True):
        assert_close(*pair, 1e-12)
    return namespace


def test_animation_shows_every_solver_iterate():
    w = ol.widgets.NMDSAnimation(DUNE, seed=3, start="pcoa")
    run = ol.nmds(DUNE, starts=1).replay()
    np.testing.assert_allclose([frame.stress for frame in w.history.frames], run.stresses)
    w.frame = 4
    assert w.result.stress == pytest.approx(run.stresses[4])
    assert w.player.frame == 4


@pytest.mark.parametrize("k", [1, 2, 3])
def test_moving_site_raises_stress_and_solver_continues(k):
    w = ol.widgets.NMDSAnimation(DUNE, k=k, start="pcoa", frame=-1)
    initial_stress, frame = w.stress, w.frame
    w.move_site("7", (3, 3))
    assert w.frame == frame + 1
    assert w.stress > initial_stress + 0.02
    assert "Moving 7 took stress" in w.caption.text
    assert w.history.frames[-1].stress < w.stress
    assert assert_code_reproduces_figure(w)["w"].stress == w.stress


def test_move_replaces_later_moves_and_new_run_discards_all():
    w = ol.widgets.NMDSAnimation(DUNE)
    for frame, site in [(2, 1), (8, 2), (5, 3)]:
        w.frame = frame
        w.move_site(site, (2, 2))
    assert [(move.frame_index, move.site_index) for move in w.history.moves] == [(2, 0), (5, 2)]
    assert_code_reproduces_figure(w)
    w.ties = "strong"
    w.ties = "weak"
    assert (w.history.moves, w.frame) == ((), 0)


def test_animation_restarts_on_new_setting_and_recovers_from_invalid_one():
    w = ol.widgets.NMDSAnimation(TEN_SITES, ties="strong", frame=5)
    w.k = 9
    assert w.error
    assert (w.result.k, w.code().count("k=2")) == (2, 1)
    w.configure(k=2, ties="weak", start="pcoa")
    assert (w.error, w.frame) == ("", 0)
    w.frame = -1
    assert w.history.degenerate
    assert w.history.degenerate in w.caption.text


def test_large_animation_samples_pairs_and_sends_all_dissimilarities():
    d = ol.distance(np.random.default_rng(0).random((200, 4)), "euclidean")
    w = ol.widgets.NMDSAnimation(d)
    data = w.player.animation
    assert len(np.frombuffer(data["first"], "<f4")) == 15_000
    assert "15,000 pairs sampled from 19,900" in w.caption.text
    decoded = data["condensedOffset"] + data["condensedStep"] * np.frombuffer(w.player.condensed, "<u2")
    assert_close(decoded, d.condensed, 2e-5)


def test_overlapping_changes_show_last_settings():
    animation, explorer = ol.widgets.NMDSAnimation(DUNE), ol.explore(ol.nmds(DUNE, starts=2))
    for w in (animation, explorer):
        with use_threads():
            w.k = 4
            w.ties = "strong"
            w.k = 3
        w.wait_until_idle()
        assert (w.result.k, w.result.ties) == (3, "strong")
        assert_code_reproduces_figure(w)


@pytest.mark.parametrize("moving", range(1, 7))
def test_fit_best_reaches_procrustes_minimum(moving):
    w = ol.widgets.NMDSStarts(ol.nmds(DUNE, starts=6), moving=moving)
    w.fit_best()
    expected = ol.procrustes(w.fit.solution(w.target), w.fit.solution(moving), symmetric=True)
    assert w.rmse == pytest.approx(expected.rmse, abs=1e-9)
    assert ("The same map" in w.caption.text) == w.fit.runs.loc[moving, "same_as_best"]
    assert_code_reproduces_figure(w)


def test_choosing_another_run_resets_transformation():
    w = ol.widgets.NMDSStarts(ol.nmds(DUNE, starts=3), target=1, moving=2, angle=30, mirror=True)
    assert (w.angle, w.mirror) == (30, True)
    w.moving = 3
    assert (w.angle, w.mirror, w.size) == (0, False, 1)


def test_starts_offers_to_drop_empty_site():
    w = ol.widgets.NMDSStarts(ol.datasets.doubs()[0])
    assert w.faulty_sites == ["8"]
    w.drop_faulty_sites()
    assert len(w.fit.points) == 29
    assert_code_reproduces_figure(w)


def test_refit_preserves_selection_and_orientation():
    w = ol.explore(ol.nmds(DUNE, starts=3), ENV, selected=["3", "4"], flip=(True, False), colour_by="Use")
    previous_sites = w.view.sites
    w.configure(k=3, step_across=True, panel="selection")
    assert (w.result.k, w.selected) == (3, ["3", "4"])
    assert ((previous_sites * w.view.sites).sum() > 0).all()
    assert_code_reproduces_figure(w)


def test_refit_preserves_solver_options_and_dropping_can_be_undone():
    fit = ol.nmds(DUNE, starts=2, max_iterations=7)
    w = ol.explore(fit, ENV, colour_by="Use")
    w.drop_sites([17])
    assert (len(w.result.points), w.result.runs["iterations"].max()) == (19, 7)
    assert_code_reproduces_figure(w)
    w.undo_drop()
    assert w.result is fit


def test_degeneracy_warning_follows_current_fit():
    w = ol.explore(ol.nmds(TEN_SITES, ties="strong"))
    for _ in range(2):  # the second pass uses cached fits
        w.ties = "weak"
        assert w.warnings == [w.result.degenerate]
        w.ties = "strong"
        assert w.warnings == []


def test_selection_panel_describes_latest_selection():
    fit, species = ol.nmds(DUNE, starts=1), DUNE.columns[:3].tolist()
    sites_title = ol.explore(fit, ENV, panel="selection", selected=["3", "4"]).side.scene.title
    species_title = ol.explore(fit, ENV, panel="selection", selected_species=species).side.scene.title
    w = ol.explore(fit, ENV, panel="selection", selected=["5"])
    w.selected_species = species
    assert w.side.scene.title == species_title != sites_title
    w.selected = ["3", "4"]
    assert w.side.scene.title == sites_title
    w.selected = []
    assert w.side.scene.title == species_title


def test_save_html_requires_a_run(tmp_path):
    w = ol.widgets.NMDSAnimation(ol.datasets.doubs()[0])
    with expect_error(Cause.INSUFFICIENT_DATA, sites=["8"]):
        w.save_html(tmp_path / "nmds.html")
    assert not list(tmp_path.iterdir())


def test_explorer_recovers_from_unknown_label():
    w = ol.explore(ol.nmds(DUNE, starts=1))
    w.selected = ["unknown"]
    assert "'unknown'" in w.error
    w.selected = "17"
    assert (w.error, w.selected) == ("", ["17"])


def test_widgets_accept_arrays():
    array = DUNE.to_numpy()
    fit = ol.nmds(array, starts=2)
    widgets = [
        ol.explore(fit, ENV, colour_by="Use", selected=[3], panel="sites"),
        ol.explore(ol.procrustes(fit, ol.pca(array)), selected=[3]),
        ol.widgets.NMDSAnimation(array, selected=["3"]),
        ol.widgets.NMDSStarts(fit, selected=[3]),
        ol.widgets.DistanceTable(FIVE_SITES.to_numpy(), selected=["3", 0]),
    ]
    for w in widgets:
        assert_code_reproduces_figure(w)


def test_close_releases_all_models():
    initial_models = set(ipywidgets.widgets.widget._instances)
    w = ol.explore(ol.nmds(DUNE, starts=1), ENV)
    w.configure(tool="lasso", panel="sites", fitted=["A1"])
    w.configure(tool="box", selecting="species", fitted=[])
    w.close()
    assert set(ipywidgets.widgets.widget._instances) == initial_models


@given(communities(), st.sampled_from(list(INDICES)))
def test_displayed_arithmetic_matches_distance(species, index):
    pseudocount = 1 if index == "aitchison" else None
    if index == "mahalanobis":  # needs more sites than variables, which a generated table may lack
        species = DUNE.iloc[:, :3] + 1
    steps = explain_distance(species, index, tuple(species.index[:2]), pseudocount)
    assert steps.value == pytest.approx(ol.distance(species, index, pseudocount).condensed[0])
    expression = steps.formula.replace("−", "-").replace("×", "*")
    evaluated = eval(re.sub(r"√([\d.]+|\([^()]*\))", r"(\1) ** 0.5", expression))
    assert evaluated == pytest.approx(steps.value, rel=2e-3, abs=2e-3)


def test_editing_cell_updates_matrix_and_preserves_input():
    table = FIVE_SITES.set_axis(SPECIAL_CHARACTER_NAMES)
    w = ol.explore(ol.distance(table))
    w.cells[0][0].value = 13
    assert w.result.condensed[0] == pytest.approx(17 / 53)
    assert table.iloc[0, 0] == 2
    assert "<b>x" not in w.arithmetic.value
    np.testing.assert_equal(assert_code_reproduces_figure(w)["d"].condensed, w.result.condensed)
    w.cells[0][0].value = -1
    assert w.error
    assert w.result.condensed[0] == pytest.approx(17 / 53)


def test_starts_widget_explains_runs_that_stopped_early():
    assert "stop_early=False" in ol.widgets.NMDSStarts(ol.nmds(DUNE)).starts_caption.value
    assert "stop_early" not in ol.widgets.NMDSStarts(DUNE).starts_caption.value
