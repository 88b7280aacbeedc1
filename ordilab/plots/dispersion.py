"""The figure of a PERMDISP: each group around its centre, and the distances that are compared."""

import numpy as np

from ..data.labels import format_level
from ..methods.inference.dispersion import CENTRES, Dispersion
from .core import colours
from .core.dispatch import build_scenes
from .core.scene import Axis, Layer, LegendEntry, Paths, Points, Scene, join_segments
from .permutation.formatting import format_p_value, format_statistic
from .procrustes import get_first_two_axes


@build_scenes.register
def build_dispersion_scenes(test: Dispersion) -> list[Scene]:
    """Return the groups on two principal coordinates, beside each site's distance to its centre.

    Parameters
    ----------
    test : Dispersion
        The result to draw.
    """
    return [_build_spider_scene(test), _build_distance_scene(test)]


def _build_spider_scene(test: Dispersion) -> Scene:
    """Return the first two principal coordinates, with each site joined to the centre of its group."""
    xy, centres = get_first_two_axes(test.points.to_numpy()), get_first_two_axes(test.centres.to_numpy())
    group, group_colours = test.groups.cat.codes.to_numpy(), _get_group_colours(test)
    layers: list[Layer] = [
        Paths(join_segments(centres[code], xy[group == code]), colour, 1, opacity=0.6)
        for code, colour in enumerate(group_colours)
    ]
    layers += [
        Points(xy, [group_colours[code] for code in group], 7),
        Points(centres, colours.INK, 17, marker="diamond", opacity=1),
        Points(centres, group_colours, 11, marker="diamond", opacity=1),
    ]
    return Scene(
        layers,
        Axis("PCoA1"),
        Axis("PCoA2"),
        equal_units=True,
        legend=[
            LegendEntry(format_level(level), colour)
            for level, colour in zip(test.centres.index[:14], group_colours, strict=False)
        ],
        caption=f"Lines join each site to its group's {CENTRES[test.centre]}.",
        size=(440, 380),
    )


def _build_distance_scene(test: Dispersion) -> Scene:
    """Return each site's distance to its centre, by group, with a bar at the group's mean."""
    group, group_colours, means = (
        test.groups.cat.codes.to_numpy(),
        _get_group_colours(test),
        test.spread["mean"].to_numpy(),
    )
    jitter = (test.to_centre.groupby(group).rank(method="first").to_numpy() * 0.618 % 1 - 0.5) * 0.4
    bar_centres = np.column_stack([np.arange(len(means)), means])
    half_width = np.array([0.35, 0])
    f, p = test.table.iloc[0][["F", "p"]]
    return Scene(
        [
            Points(
                np.column_stack([group + jitter, test.to_centre]), [group_colours[code] for code in group], 7
            ),
            Paths(join_segments(bar_centres - half_width, bar_centres + half_width), colours.INK, 2.5),
        ],
        Axis(str(test.groups.name), ticks=dict(enumerate(map(format_level, test.centres.index)))),
        Axis(f"distance to the {CENTRES[test.centre]}", (0, None)),
        title=f"F = {format_statistic(f)}, {format_p_value(p)}",
        caption="The distances use all axes, not only the two on the map. Bars mark their means.",
        size=(min(max(360, 22 * len(means)), 900), 380),
    )


def _get_group_colours(test: Dispersion) -> list[str]:
    return [colours.get_category_colour(code) for code in range(len(test.centres))]
