"""The silhouette plot: one bar for each site, sorted within its group."""

import numpy as np

from ...data.labels import convert_to_text, format_level
from ...methods.classification.silhouette import Silhouette
from ..core import colours
from ..core.dispatch import build_scenes
from ..core.scene import Axis, Bars, Labels, Rule, Scene

_MAX_NAMED_GROUPS = 21


@build_scenes.register
def build_silhouette_scene(result: Silhouette) -> Scene:
    """Plot the silhouette widths by group, and name the sites whose width is negative."""
    codes, widths = result.groups.cat.codes.to_numpy().astype(int), result.widths.to_numpy()
    order = np.lexsort((-widths, codes))
    codes, widths, sites = codes[order], widths[order], result.widths.index[order]
    positions = np.arange(len(codes)) + codes * max(1, len(codes) / 60)
    names, levels = convert_to_text(sites), list(map(format_level, result.groups.cat.categories))
    tooltips = [
        f"{name}: width {width:.2f}\nneighbouring group: {format_level(neighbour)}"
        for name, width, neighbour in zip(names, widths, result.neighbours.iloc[order], strict=True)
    ]
    bars = Bars(
        positions,
        widths,
        [colours.get_category_colour(code) for code in codes],
        width=0.85 if len(codes) <= 60 else 1,
        key="sites",
        ids=sites.tolist(),
        tips=tooltips,
    )
    negative = np.column_stack([positions, widths])[widths < 0]
    centres = np.bincount(codes, positions) / np.bincount(codes)
    return Scene(
        [
            bars,
            Rule(y=0, colour=colours.MUTED),
            Rule(y=result.mean_width, dashed=True),
            Labels(negative, names[widths < 0].tolist(), size=11, max_count=8),
        ],
        Axis(
            "group", ticks=dict(zip(centres, levels, strict=True)) if len(levels) <= _MAX_NAMED_GROUPS else {}
        ),
        Axis("width", (None, 1)),
        title=f"Silhouettes: mean {result.mean_width:.2f}",
        caption="Each bar is a site. A negative width means that the site is nearer to another group. "
        "The dashed line is the mean width.",
        size=(560, 320),
    )
