"""The agglomeration, k-means and heat map widgets."""

from contextlib import closing

import numpy as np
import pytest

import ordilab as ol
from ordilab.exceptions import Cause
from ordilab.plots.core.scene import Bars, Points
from ordilab.widgets.core.tasks import use_threads
from tests.assertions import expect_error
from tests.reference import assert_close

all_species = ol.datasets.doubs()[0]
species = all_species.drop("8")
d, chord = ol.distance(species, "chord"), ol.transform(species, "chord")
tree = ol.cluster_sites(d, "ward")


def run_code(widget):
    namespace = {"ol": ol, **widget.inputs()}
    exec(widget.code(), namespace)
    return namespace


def get_points(view, key):
    return next(layer for layer in view.scene.layers if isinstance(layer, Points) and layer.key == key)


def drag(view, key, label, xy):
    view.handle_message({"type": "drag", "key": key, "id": label, "xy": xy, "is_final": True})


@pytest.fixture
def agglomeration():
    with closing(ol.explore(tree)) as widget:
        yield widget


@pytest.fixture
def steps():
    with closing(ol.explore(ol.kmeans(chord, 3))) as widget:
        yield widget


def test_dragging_the_cut_updates_silhouettes_and_indicators(agglomeration):
    drag(agglomeration.dendrogram, "cut", None, [5, 3])
    groups = tree.cut(2)
    assert agglomeration.groups.equals(groups)
    assert f"{ol.silhouette(d, groups).mean_width:.2f}" in agglomeration.left_panel.scene.title
    scene = agglomeration.right_panel.scene
    expected = ol.indval(species, groups).table["indval"][list(scene.y.ticks.values())]
    assert_close(next(layer for layer in scene.layers if isinstance(layer, Bars)).end, expected)
    assert run_code(agglomeration)["groups"].equals(groups)
    for level, k in ((99, 1), (-1, 29)):
        drag(agglomeration.dendrogram, "cut", None, [5, level])
        assert (agglomeration.k, agglomeration.error) == (k, "")


def test_each_merge_joins_two_clusters_in_every_view(agglomeration):
    agglomeration.merges = 0
    history = agglomeration.output.history
    assert history.order_sites(0).tolist() == list(range(29))
    for merge_count in range(1, 28):
        agglomeration.advance()
        codes = agglomeration.groups.cat.codes.to_numpy()
        assert len(set(codes)) == 29 - merge_count
        assert np.count_nonzero(np.diff(codes[history.order_sites(merge_count)])) == 28 - merge_count
        assert f"level {tree.fusion_levels.iloc[merge_count - 1]:.3g}" in agglomeration.caption.text
        colours = get_points(agglomeration.map, "sites").colour
        assert colours == get_points(agglomeration.dendrogram, "sites").colour
        if merge_count >= 23:
            assert len(set(colours)) == len(set(codes))
    agglomeration.advance()
    assert agglomeration.merges is None


def test_single_linkage_chains_along_the_minimum_spanning_tree(agglomeration):
    with use_threads():
        agglomeration.method = "single"
    agglomeration.wait_until_idle()
    assert agglomeration.groups.value_counts().max() == 26
    links = agglomeration.output.history.links
    assert_close(d.square()[links[:, 0], links[:, 1]], agglomeration.result.fusion_levels)


def test_selected_pair_reports_its_cophenetic_distance(agglomeration):
    agglomeration.selected = ["1", "30"]
    level = tree.cophenetic_distances.to_frame().loc["1", "30"]
    assert f"dissimilarity 1.41, and join in merge 28 at level {level:.3g}" in agglomeration.caption.text


def test_empty_site_can_be_dropped_and_restored():
    with closing(ol.widgets.Agglomeration(all_species, method="flexible", beta=-0.5)) as widget:
        assert widget.faulty_sites == ["8"]
        widget.drop_faulty_sites()
        assert (len(widget.groups), widget.result.beta, widget.error) == (29, -0.5, "")
        widget.undo_drop()
        assert widget.faulty_sites == ["8"]


def test_distances_without_species_and_two_sites():
    for distances in (ol.Distances(d.to_frame()), ol.Distances([[0, 1], [1, 0]])):
        with closing(ol.explore(ol.cluster_sites(distances))) as widget:
            assert widget.right_panel.scene.title == "Cluster sizes"
            assert len(widget.figure().axes) == 5


def test_centres_are_placed_by_clicks_and_first_assignment_follows_the_map(steps):
    steps.map.handle_message({"type": "click", "key": "sites", "id": "1", "is_additive": False})
    for xy in ([0.3, -0.35], [-0.3, 0.2], [0, 0]):
        steps.map.handle_message({"type": "click", "xy": xy, "is_additive": False})
    assert len(steps.centres) == 3
    steps.step = 1
    sites, centres = get_points(steps.map, "sites"), get_points(steps.map, "centres")
    assert_close(centres.xy[0], sites.xy[0], 1e-4)
    nearest = np.linalg.norm(sites.xy[:, None] - centres.xy, axis=2).argmin(axis=1)
    assert sites.colour == [centres.colour[code] for code in nearest]


def test_local_optimum_is_reported_and_reproduced_by_code(steps):
    steps.centres = [(0.45, 0.3), (0.3, -0.35), (-0.3, 0.2)]
    steps.finish()
    assert "local optimum" in steps.caption.text
    assert steps.result.objective > steps.best.objective + 0.1
    assert run_code(steps)["fit"].groups.equals(steps.result.groups)

    drag(steps.map, "centres", "2", [-0.5, 0.6])
    assert (steps.step, steps.centres[1]) == (0, (-0.5, 0.6))
    assert steps.result is steps.best
    steps.finish()
    assert steps.run_view.scene.title.startswith("Your runs: ")
    assert " of 2 " in steps.run_view.scene.title


def test_empty_group_and_change_of_k(steps):
    steps.configure(centres=[(0.5, 0), (-0.5, 0), (50, 50)], step=99)
    assert "1 centre won no site" in steps.caption.text
    steps.k = 4
    assert (steps.step, steps.best.k) == (0, 4)
    assert "centre 4 of 4" in steps.caption.text
    steps.place_random_centres()
    assert len(set(steps.centres)) == 4


def test_one_column_and_invalid_centres():
    with closing(
        ol.widgets.KMeansSteps([[0], [1], [5], [6]], k=2, centres=[(-1, 0), (1, 0)], step=9)
    ) as widget:
        assert "best known solution" in widget.caption.text
        assert run_code(widget)["fit"].objective == 1
    with expect_error(Cause.INVALID_ARGUMENT, argument="centres"):
        ol.widgets.KMeansSteps(chord, centres=[1, 2, 3])


def test_heat_map_orders():
    with closing(ol.widgets.HeatMapExplorer(ol.order_heat_map(species, tree))) as widget:
        orders = []
        for order in ("sorted", "original", "random"):
            widget.order = order
            orders.append(list(widget.view.scene.x.ticks.values()))
            assert run_code(widget)["heat_map"].table.index.tolist() == orders[-1]
    assert orders[:2] == [tree.leaf_order.tolist(), species.index.tolist()]
    assert orders[2] not in orders[:2]


def test_click_that_places_no_centre_says_why():
    with closing(ol.widgets.KMeansSteps([[0, 0], [1, 1], [5, 0], [6, 1]], k=2, centres=[(-1, 0)])) as widget:
        widget.map._handle_click("centres", "1", False)
        assert "Centre 1 is already there" in widget.caption.text
        widget.place_centre((1, 0))
        widget.place_centre((2, 0))
        assert "already placed" in widget.caption.text
        assert len(widget.centres) == 2
