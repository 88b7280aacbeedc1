import io
import re

import matplotlib
import matplotlib.style
import numpy as np
import pytest
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

import ordilab as ol
from ordilab.exceptions import Cause
from ordilab.plots.core.figure import create_figure
from ordilab.plots.ordination import build_ordination_scene
from tests.assertions import expect_error

SPECIES, ENV = ol.datasets.dune()
FIT = ol.cca(SPECIES, ENV, "A1 + Use")


def find_artists(figure, gid):
    return figure.findobj(lambda artist: artist.get_gid() == gid)


def test_fonts_and_colours_follow_rcparams():
    with matplotlib.style.context(["dark_background", {"font.size": 7, "font.family": "serif"}]):
        figure = ol.plot(FIT, colour_by="Management")
        cycle = matplotlib.rcParams["axes.prop_cycle"].by_key()["color"]
    (name,) = find_artists(figure, "arrows-label")
    assert (to_hex(name.get_color()), name.get_family()) == ("#ffffff", ["serif"])
    assert name.get_size() == pytest.approx(0.7 * find_artists(ol.plot(FIT), "arrows-label")[0].get_size())
    assert (figure.axes[0].xaxis.label.get_size(), to_hex(figure.get_facecolor())) == (7, "#000000")
    colours = {to_hex(points.get_facecolor()[0]) for points in find_artists(figure, "sites")}
    assert colours == set(map(to_hex, cycle[:4]))


def test_each_group_is_an_artist_with_its_palette_colour_and_a_legend_entry():
    figure = ol.plot(FIT, colour_by="Management", palette={"BF": "k", "NM": "tab:red"})
    groups = {points.get_label(): points for points in find_artists(figure, "sites")}
    assert {name: len(points.get_offsets()) for name, points in groups.items()} == dict(
        ENV["Management"].value_counts()
    )
    assert [to_hex(groups[name].get_facecolor()[0]) for name in ("BF", "NM")] == [
        "#000000",
        to_hex("tab:red"),
    ]
    assert set(groups) < {text.get_text() for text in figure.axes[0].get_legend().get_texts()}


def test_colour_bar_is_linked_to_the_points():
    figure = ol.plot(FIT, colour_by="A1", palette="magma")
    (sites,) = find_artists(figure, "sites")
    assert figure.axes[1].get_ylim() == (ENV["A1"].min(), ENV["A1"].max())
    np.testing.assert_array_equal(sites.get_array(), ENV["A1"])
    assert to_hex(sites.cmap(0.0)) == to_hex(matplotlib.colormaps["magma"](0.0))


@pytest.mark.parametrize(("width_mm", "panel_count"), [(85, 1), (174, 2)])
@pytest.mark.parametrize("options", [{"colour_by": "Management", "marker_by": "Use"}, {"colour_by": "A1"}])
def test_everything_fits_in_a_journal_column(width_mm, panel_count, options):
    scenes = [build_ordination_scene(FIT, **options)] * panel_count
    figure = create_figure(scenes, width_mm=width_mm, font_size=8, caption=False, panel_letters=True)
    assert figure.get_figwidth() * 25.4 == pytest.approx(width_mm)
    maps = [ax for ax in figure.axes if ax.get_legend()]
    assert [ax.get_title("left") for ax in maps] == ["(a)", "(b)"][:panel_count]
    boxes = [ax.get_tightbbox() for ax in figure.axes]
    assert all(figure.bbox.padded(1).contains(*corner) for box in boxes for corner in (box.p0, box.p1))
    assert panel_count == 1 or not maps[0].get_tightbbox().overlaps(maps[1].get_tightbbox())


def test_long_names_are_printed_whole_and_in_italics():
    species = SPECIES.rename(columns={"Empenigr": "Empetrum nigrum subsp. hermaphroditum"})
    scene = build_ordination_scene(ol.ca(species), italic_species=True, max_species=[species.columns[9]])
    (name,) = find_artists(create_figure(scene, width_mm=85, font_size=7), "species-label")
    assert (name.get_text(), name.get_style()) == (species.columns[9], "italic")


def test_axis_titles_name_their_denominator():
    assert ol.plot(ol.pca(SPECIES)).axes[0].get_xlabel() == "PC1 (29.5% of total variance)"
    assert ol.plot(ol.ca(SPECIES)).axes[0].get_xlabel() == "CA1 (25.3% of total inertia)"


def test_existing_axes_get_the_requested_letter():
    ax = Figure(layout="constrained").add_subplot()
    create_figure(build_ordination_scene(FIT, title="Dunes"), ax, panel_letters="b")
    assert ax.get_title("left") == "(b)  Dunes"
    with expect_error(Cause.INVALID_ARGUMENT, argument="panel_letters"):
        create_figure([build_ordination_scene(FIT)] * 2, panel_letters=["A"])


def test_saving_respects_the_resolution_that_the_user_has_set():
    def measure_saved_width():
        file = io.BytesIO()
        ol.plot(FIT, size=(192, 192), caption=False).savefig(file, format="png")
        return int.from_bytes(file.getvalue()[16:20])

    assert measure_saved_width() == 600
    with matplotlib.rc_context({"savefig.dpi": 50}):
        assert measure_saved_width() == 100


def test_letters_of_separate_calls_are_aligned():
    species, env = ol.datasets.dune()
    figure = Figure(figsize=(7, 3.4), layout="constrained")
    left, right = figure.subplots(1, 2)
    ol.plot(ol.ca(species), left, env=env, colour_by="Management", panel_letters="a")
    ol.plot(ol.ca(species), right, show_species=False, panel_letters="b")
    figure.draw_without_rendering()
    titles = figure.findobj(lambda artist: artist.get_gid() == "panel-title")
    first, second = (title.get_window_extent().y1 for title in titles)
    assert first == pytest.approx(second, abs=1)


def test_letters_are_level_above_titles_of_unequal_length():
    scenes = [
        build_ordination_scene(FIT, title="One line", colour_by="Management"),
        build_ordination_scene(FIT, title="Three\nshort\nlines"),
    ]
    figure = create_figure(scenes, panel_letters=True, width_mm=174)
    figure.draw_without_rendering()
    first, second = (title.get_window_extent().y1 for title in find_artists(figure, "panel-title"))
    assert first == pytest.approx(second, abs=0.5)
    assert first <= figure.bbox.y1


def test_each_groups_outline_has_its_own_line_style():
    figure = ol.plot(FIT, colour_by="Management", outline="hull")
    content = io.StringIO()
    figure.savefig(content, format="svg")
    hulls = re.findall(r'<g id="outline-hull">(.*?)</g>', content.getvalue(), re.DOTALL)
    assert len({tuple(re.findall(r"stroke-dasharray: ([^;]*)", hull)) for hull in hulls}) == 4
