"""The figure of an ANOSIM: the ranks between and within groups, and the null distribution of R."""

import numpy as np

from ..methods.inference.anosim import ANOSIM
from .core.colours import GREY, INK, get_category_colour
from .core.dispatch import build_scenes
from .core.scene import Axis, Bars, Paths, Points, Scene, Scenes, join_segments
from .permutation.null import build_null_scene


@build_scenes.register
def build_anosim_scenes(test: ANOSIM) -> Scenes:
    """Return box plots of the ranked dissimilarities, beside the null distribution.

    Parameters
    ----------
    test : ANOSIM
        The result to draw.
    """
    table = test.rank_summary
    positions = -np.arange(len(table))
    replicated_codes = np.flatnonzero(test.groups.value_counts(sort=False) > 1)
    colours = [GREY, *map(get_category_colour, replicated_codes.tolist())]
    low, high, median, mean = (
        np.column_stack([table[name], positions]) for name in ("min", "max", "50%", "mean")
    )
    half_width = np.array([0, 0.3])
    quartiles = table[["25%", "75%"]].to_numpy().T
    ranks = Scene(
        [
            Paths(join_segments(low, high), GREY, 1.2),
            Bars(positions, quartiles[1], colours, start=quartiles[0], width=0.6, horizontal=True),
            Paths(join_segments(median - half_width, median + half_width), INK, 2),
            Points(mean, INK, 9, marker="diamond", opacity=1),
        ],
        Axis("rank of the dissimilarity", (0, None)),
        Axis("", (0.4 - len(table), 0.6), ticks=dict(zip(positions.tolist(), table.index, strict=True))),
        caption="Boxes span the quartiles and lines the range. R compares the means, shown as diamonds.",
        size=(420, min(max(300, 20 * len(table)), 2000)),
    )
    return [ranks, build_null_scene(test, "Groups", size=(400, 300))] if len(test.null) else ranks
