"""The controls for clustering, the further tests, surfaces, rarefaction and the spatial analyses."""

import io
import threading

import numpy as np
import pandas as pd
import pytest

import ordilab as ol
from ordilab._utils.progress import track_progress
from ordilab.pipeline.inference import GROUP_TESTS
from ordilab.widgets.core.tasks import use_threads
from tests.pipeline.extensions import load_doubs
from tests.pipeline.projects import simulate_repeated_measures
from tests.widgets.workbench.helpers import click_button, get_text, select_option

pytestmark = pytest.mark.slow


def open_expanded(*tables, **settings):
    bench = ol.explore(*tables, **{"method": "pcoa", "step": "tests"} | settings)
    bench.control_set.expand_button.value = True
    return bench


def read_download(bench, kind):
    return pd.read_csv(io.BytesIO(bench.download(kind).content), index_col=0)


def test_clusters_colour_the_map_and_undo_restores_their_uses():
    species = ol.datasets.dune()[0]
    bench = open_expanded(species)
    click_button(bench, "Find groups of sites")
    assert bench.widget.colour_by == "cluster"
    select_option(bench, "Cluster", "Ward's linkage")
    bench.cluster_sites("ward", 3)
    expected = ol.cluster_sites(ol.distance(species), "ward").cut(3)
    assert read_download(bench, "clusters")["cluster"].tolist() == expected.tolist()
    np.testing.assert_allclose(read_download(bench, "constancy"), ol.tabulate_constancy(species, expected))
    bench.configure(tested=["cluster"], outline="hull", group_tests=list(GROUP_TESTS))
    assert all(test.table["p"].isna().all() for test in bench.tests.values())
    assert "circular" in get_text(bench)
    select_option(bench, "Cluster", "no")
    assert (bench.clusters, bench.colour_by, bench.tested, bench.error) == (None, None, [], "")
    bench.undo()
    assert (bench.clusters.group_count, bench.colour_by, bench.tested) == (3, "cluster", ["cluster"])


def test_clusters_stay_fixed_until_the_user_updates_them(tmp_path):
    bench = open_expanded(*ol.datasets.dune())
    bench.cluster_sites("average", 4)
    groups = bench.clusters.groups
    bench.configure(method="pca", transform="hellinger")
    assert bench.clusters.groups is groups and bench.widget.colour_by == "cluster"
    click_button(bench, "Cluster this map's data instead")
    assert bench.clusters.result.distances.index == "Euclidean"
    bench.drop_sites(["1"])
    assert len(bench.clusters.groups) == 19
    reopened = ol.explore(bench.save_project(tmp_path / "a.ordilab.json"))
    assert reopened.clusters.groups.tolist() == bench.clusters.groups.tolist()
    reopened.undo()
    assert reopened.clusters is None and len(reopened.data.sites) == 19
    bench.undo()
    assert len(bench.clusters.groups) == 20


def test_audit_rarefies_and_a_greater_depth_offers_to_drop_sites():
    species, env = simulate_repeated_measures()
    species.iloc[:3] *= 40
    depth = species.sum(axis=1).min()
    bench = open_expanded(species, env, step="audit")
    click_button(bench, f"Rarefy to {depth}")
    bench.step = "method"
    assert (bench.result.distances.species.sum(axis=1) == depth).all()
    bench.rarefaction_depth = int(depth) + 1
    click_button(bench, "Drop 1 site")
    assert (bench.error, len(bench.data.sites)) == ("", 35)
    bench.undo()
    bench.undo()
    assert bench.rarefaction_depth is None


def test_dca_options_reach_the_exports():
    species, env = ol.datasets.dune()
    bench = open_expanded(species, env, method="dca", step="method")
    assert "3.7 SD" in bench.pages["method"].advice
    bench.widget.downweight = True
    pd.testing.assert_frame_equal(bench.result.scores(), ol.dca(species, downweight=True).scores())
    assert "iweigh = 1" in bench.r_code()


def test_square_root_of_distances_survives_a_refit_in_the_map():
    species, env = ol.datasets.dune()
    bench = open_expanded(species, env, step="method", sqrt_distances=True)
    bench.widget.correction = "lingoes"
    np.testing.assert_allclose(bench.result.distances.condensed**2, ol.distance(species).condensed)


def test_surface_is_drawn_tested_and_removable():
    bench = open_expanded(*ol.datasets.dune())
    select_option(bench, "Surface", "A1")
    assert bench.widget.surface == "A1"
    assert bench.tests["surface"].edf == ol.fit_surface(bench.result, bench.data.env["A1"]).edf
    bench.surface = "Management"
    click_button(bench, "Remove the surface")
    assert (bench.surface, bench.error) == (None, "")


def test_coordinates_give_spatial_tests_and_a_partition():
    bench = open_expanded(*load_doubs(), method="rda", transform="hellinger", terms=["alt", "pH"])
    select_option(bench, "Coordinates", "x")
    select_option(bench, "Coordinates", "y")
    click_button(bench, "Add dbMEMs")
    select_option(bench, "Select terms", "backward")
    assert {"spatial_mantel", "correlogram", "partition", "selection"} <= set(bench.tests)
    assert bench.error == "" and "space alone" in get_text(bench)
    bench.terms = ["alt", "MEM1"]
    click_button(bench, "Remove dbMEMs")
    assert bench.terms == ["alt"]


def test_cyclic_design_hides_the_free_tests_of_the_embedded_widget():
    bench = open_expanded(*load_doubs(), method="rda", terms=["alt"], cyclic=True)
    assert bench.widget.permutations == 0
    assert len(bench.tests["model"].null) == 28 and bench.error == ""


def test_response_curves_need_a_treatment_and_a_time():
    bench = open_expanded(*simulate_repeated_measures(), plots="plot")
    select_option(bench, "Response curves of", "treat")
    assert not bench.tests
    select_option(bench, "over time", "year")
    select_option(bench, "Control", "mown")
    assert bench.tests["response_curves"].control == "mown" and bench.error == ""


def test_diversity_download_ignores_the_transformation():
    species, env = ol.datasets.dune()
    bench = open_expanded(species, env, step="save", transform="sqrt", min_sites=3, with_diversity=True)
    click_button(bench, "Diversity")
    np.testing.assert_allclose(read_download(bench, "diversity"), ol.compute_diversity(species))


def test_stop_cancels_a_clustering_and_leaves_the_project_unchanged(monkeypatch):
    bench = open_expanded(ol.datasets.dune()[0])
    project, has_started = bench.project, threading.Event()

    def cluster_forever(*_):
        has_started.set()
        for _ in track_progress(iter(int, 1), "Clustering"):
            pass

    with monkeypatch.context() as patch, use_threads():
        patch.setattr("ordilab.pipeline.derived.run_clustering", cluster_forever)
        select_option(bench, "Cluster", "Ward's linkage")
        assert has_started.wait(30) and bench.is_busy
        bench.status.stop_button.click()
    bench.wait_until_idle(30)
    assert (bench.project, bench.last_edit, bench.error) == (project, None, "")
    with use_threads():
        select_option(bench, "Cluster", "Ward's linkage")  # the menu was reset, so this is a change
    bench.wait_until_idle(30)
    assert bench.clusters.spec.method == "ward"
