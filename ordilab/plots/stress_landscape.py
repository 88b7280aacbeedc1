"""The stress landscape of one site, a profile across it, and the stress after each step of a search."""

from typing import cast

import numpy as np
from contourpy import LineType, contour_generator

from ..data.labels import convert_to_text
from ..methods.ordination._nmds.local_minima import SearchPath
from ..methods.ordination.nmds import format_stress
from ..methods.ordination.stress_landscape import Landscape, Profile
from .core import colours
from .core.scene import Axis, ColourBar, Labels, Layer, LegendEntry, Paths, Points, Rule, Scene, Shapes

_CONTOUR_COUNT = 12
_MAX_LABELLED_SITES = 30
_CELL_OVERLAP = 1.15  # hides the antialiased seams between cells
_UNIT_SQUARE = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])
# These are drawn on the heat map, so they differ from the colours that follow the theme.
_BLACK, _WHITE = "#111111", "#fefefe"


def build_landscape_scene(
    path: SearchPath, site_index: int, landscape: Landscape, profile: Profile, *, mark_minimum: bool
) -> Scene:
    """Draw the configuration over a heat map of stress for each position of the site ``site_index``."""
    sites, names = path.distances.labels.tolist(), convert_to_text(path.distances.labels).tolist()
    layers = _build_heat_map(landscape)
    layers.append(Paths(profile.positions[[0, -1]], _WHITE, 1.5, dashed=True, name="profile"))
    if path.iterates:
        separator = np.full_like(path.points, np.nan)
        trails = np.stack([*path.iterates, separator], axis=1).reshape(-1, 2)
        layers.append(Paths(trails, _BLACK, 1.2, opacity=0.7, name="trails"))
    if mark_minimum:
        layers.append(Points(landscape.minimum_position[None], _WHITE, 18, marker="star", opacity=1))
    is_chosen = np.arange(len(sites)) == site_index
    fills, sizes = np.where(is_chosen, colours.ORANGE, _WHITE).tolist(), np.where(is_chosen, 15, 9)
    labelled = range(len(sites)) if len(sites) <= _MAX_LABELLED_SITES else [site_index]
    layers += [
        Points(path.points, _BLACK, sizes + 3, opacity=1, key="outlines", ids=sites),
        Points(path.points, fills, sizes, opacity=1, key="sites", ids=sites),
        Labels(path.points[labelled], [names[index] for index in labelled], bold=True),
    ]
    axis = Axis(limits=(landscape.ticks[0], landscape.ticks[-1]), ticks={}, visible=False)
    stress_limits = (round(landscape.minimum_stress, 3), round(float(landscape.stress.max()), 3))
    return Scene(
        layers,
        axis,
        axis,
        equal_units=True,
        title="Stress for each position of the orange site",
        colour_bar=ColourBar(
            Axis("stress", stress_limits), colours.interpolate_colours(np.linspace(0, 1, 32))
        ),
        size=(410, 440),
    )


def build_profile_scene(path: SearchPath, profile: Profile) -> Scene:
    """Plot stress along the dashed line of the landscape, with the site at position 0."""
    return Scene(
        [
            Paths(np.column_stack([profile.offsets, profile.stress]), colours.BLUE, 2.5, name="profile"),
            Points(np.array([(0, path.stress)]), colours.ORANGE, 13, opacity=1),
        ],
        Axis("position along the line (site at 0)"),
        Axis("stress"),
        title="Along the dashed line",
        size=(420, 215),
    )


def build_search_scene(path: SearchPath, lowest_stress: float) -> Scene:
    """Plot stress after each iteration and each manual move, above the ``lowest_stress`` known."""
    curve = np.column_stack([np.arange(len(path.stresses)), path.stresses])
    return Scene(
        [
            Rule(y=lowest_stress, colour=colours.GREEN, width=1.5, dashed=True),
            Paths(curve, colours.BLUE, 2.5, name="stress"),
            Points(curve[list(path.move_indices)], colours.ORANGE, 11, opacity=1),
        ],
        Axis("iteration", whole=True),
        Axis("stress", (0, None)),
        title=f"Stress {format_stress(path.stress)}",
        legend=[
            LegendEntry("your moves", colours.ORANGE),
            LegendEntry("lowest known", colours.GREEN, "line"),
        ],
        size=(420, 215),
    )


def _build_heat_map(landscape: Landscape) -> list[Layer]:
    ticks, stress = landscape.ticks, landscape.stress
    centres = np.stack(np.meshgrid(ticks, ticks), axis=-1).reshape(-1, 1, 2)
    cells = centres + _UNIT_SQUARE * (ticks[1] - ticks[0]) * _CELL_OVERLAP
    proportions = (stress - stress.min()) / (np.ptp(stress) or 1)
    generator = contour_generator(ticks, ticks, proportions, line_type=LineType.Separate)
    separator = np.full((1, 2), np.nan)
    levels = np.linspace(0, 1, _CONTOUR_COUNT + 2)[1:-1]
    contours = [cast("np.ndarray", line) for level in levels for line in generator.lines(level)]
    lines = [np.vstack([line, separator]) for line in contours]
    return [
        Shapes(cells, colours.interpolate_colours(proportions.ravel())),
        Paths(np.vstack([separator, *lines]), _BLACK, 0.8, opacity=0.35, name="contours"),
    ]
