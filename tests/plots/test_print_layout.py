"""Figures at a journal's width, their legends, and the text of factor levels."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from matplotlib.text import Text

import ordilab as ol
from ordilab.exceptions import Cause
from ordilab.plots.core.dispatch import get_scenes
from ordilab.plots.core.labels import LabelPlacer
from tests.assertions import expect_error

SPECIES, ENV = ol.datasets.dune()
FIT, DISTANCES = ol.ca(SPECIES), ol.distance(SPECIES)
ENV = ENV.assign(year=np.resize([2021.0, 2022.0, 2023.0], len(ENV)), gradient=FIT.scores().iloc[:, 0])
OVERLAY = ol.envfit(FIT, ENV, ["gradient", "Use"], permutations=99)


def list_texts(artist):
    return [text for text in artist.findobj(Text) if text.get_visible() and text.get_text()]


def assert_ticks_are_apart(ax):
    boxes = [label.get_window_extent() for label in ax.get_xticklabels()]
    assert all(left.x1 < right.x0 for left, right in pairwise(boxes))


def test_envfit_map_fills_one_journal_column():
    figure = ol.plot(
        OVERLAY, env=ENV, colour_by="Use", marker_by="year", outline="hull", width_mm=85, font_size=8
    )
    map_box, chart_box = (ax.get_window_extent() for ax in figure.axes)
    assert (map_box.size / figure.dpi * 25.4 > 50).all()
    assert chart_box.y1 < map_box.y0
    for ax in figure.axes:
        assert_ticks_are_apart(ax)
    assert max(figure.axes[1].get_xticks()) == 1


@pytest.mark.parametrize(("width_mm", "font_size"), [(85, 8), (120, 10), (174, 10)])
def test_p_values_and_legends_stay_inside_the_figure(width_mm, font_size):
    permanova = ol.permanova(DISTANCES, ENV, "Management * factor(year)", permutations=9)
    for result in (OVERLAY, permanova):
        figure = ol.plot(result, width_mm=width_mm, font_size=font_size)
        assert max(text.get_window_extent().x1 for text in list_texts(figure.axes[1])) <= figure.bbox.x1


def test_panels_stay_side_by_side_in_two_columns():
    map_ax, chart_ax = ol.plot(OVERLAY, width_mm=174).axes
    assert map_ax.get_window_extent().x1 < chart_ax.get_window_extent().x0


def test_panels_option_selects_the_map_or_the_chart():
    for result in (OVERLAY, ol.permanova(DISTANCES, ENV, "Use", permutations=9)):
        assert [scene.equal_units for scene in get_scenes(result, panels="map")] == [True]
        assert [scene.equal_units for scene in get_scenes(result, panels=["r2", "map"])] == [False, True]
        for panels in ("bars", []):
            with expect_error(Cause.INVALID_ARGUMENT):
                ol.plot(result, panels=panels)


def test_legend_heading_starts_a_line_and_its_entries_share_one():
    figure = ol.plot(
        ol.rda(SPECIES, ENV, "A1 + Management"), colour_by="Management", width_mm=70, font_size=8
    )
    figure.draw_without_rendering()
    boxes = {text.get_text(): text.get_window_extent() for text in figure.axes[0].get_legend().get_texts()}
    assert boxes["Management:"].x0 == min(box.x0 for box in boxes.values())
    assert np.ptp([boxes[name].y0 for name in ("BF", "HF", "NM", "SF")]) < 1


@pytest.mark.parametrize(
    "draw",
    [
        lambda: ol.plot(FIT, env=ENV, marker_by="year"),
        lambda: ol.plot(FIT, env=ENV.astype({"year": "category"}), fitted=["year"]),
        lambda: ol.plot(ol.rda(SPECIES, ENV, "factor(year)")),
        lambda: ol.plot(ol.dispersion(DISTANCES, ENV["year"], permutations=9)),
        lambda: ol.plot(ol.anosim(DISTANCES, ENV["year"], permutations=9)),
        lambda: ol.plot(ol.mrpp(DISTANCES, ENV["year"], permutations=9)),
        lambda: ol.plot(ol.simper(SPECIES, ENV["year"], permutations=9), pair=(2021, 2022)),
        lambda: ol.plot(ol.indval(SPECIES, ENV["year"], permutations=9), group=2021),
        lambda: ol.plot(ol.silhouette(DISTANCES, ENV["year"])),
    ],
)
def test_whole_number_levels_have_no_decimals(draw):
    texts = " ".join(text.get_text() for text in list_texts(draw()))
    assert "2021" in texts and "2021.0" not in texts


def test_palette_accepts_a_level_as_the_legend_shows_it():
    legend = ol.plot(FIT, env=ENV, colour_by="year", palette={2021: "#ff0000"}).axes[0].get_legend()
    labels = [text.get_text() for text in legend.get_texts()]
    assert to_hex(legend.legend_handles[labels.index("2021")].get_color()) == "#ff0000"


def test_legends_explain_significance():
    _, chart = get_scenes(ol.envfit(FIT, ENV, ["gradient", "year"], permutations=99))
    assert [entry.text for entry in chart.legend] == ["p ≤ 0.05", "p > 0.05"]
    assert [entry.colour for entry in chart.legend] == chart.layers[0].colour
    coordinates = pd.DataFrame({"x": np.arange(20.0), "y": np.arange(20.0) % 3}, SPECIES.index)
    scene = get_scenes(ol.mantel_correlogram(DISTANCES, coordinates, permutations=9), alpha=0.1)
    assert [(entry.text, entry.filled) for entry in scene.legend] == [
        ("adjusted p ≤ 0.1", True),
        ("not significant", False),
    ]


def test_heat_map_colour_bar_excludes_absences():
    tree = ol.cluster_sites(DISTANCES)
    assert get_scenes(ol.order_heat_map(SPECIES, tree)).colour_bar.axis.limits == (1, 9)
    scene = get_scenes(ol.order_heat_map(SPECIES.clip(upper=1), tree))
    assert scene.colour_bar is None
    assert [entry.text for entry in scene.legend] == ["absent", "present"]


def test_label_takes_a_leader_rather_than_cover_a_marker():
    anchor = np.array([150.0, 150.0])
    markers = anchor + np.array(
        [(40, 0), (-40, 0), (0, 20), (0, -20), (40, 16), (-40, 16), (40, -16), (-40, -16)]
    )
    placement = LabelPlacer(300, 300, markers).place(anchor, (50, 12), anchor[None])
    assert (np.abs(markers - placement.centre) > (25, 6)).any(axis=1).all()
