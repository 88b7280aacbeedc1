"""The figure of an MRPP: the mean dissimilarity within each group, and the null distribution of delta."""

import numpy as np

from ..data.labels import format_level
from ..methods.inference.mrpp import MRPP
from .core.colours import INK, MUTED, get_category_colour
from .core.dispatch import build_scenes
from .core.scene import Axis, Bars, Rule, Scene, Scenes
from .permutation.null import build_null_scene


@build_scenes.register
def build_mrpp_scenes(test: MRPP) -> Scenes:
    """Return each group's mean dissimilarity, beside the null distribution.

    Parameters
    ----------
    test : MRPP
        The result to draw.
    """
    means, row = test.within["mean"].fillna(0), test.table.iloc[0]
    positions = np.arange(len(means))
    groups = Scene(
        [
            Bars(
                positions,
                means.to_numpy(),
                [get_category_colour(code) for code in range(len(means))],
                width=0.6,
            ),
            Rule(y=row["delta"], colour=INK, width=1.5),
            Rule(y=row["expected_delta"], colour=MUTED, width=1.5, dashed=True),
        ],
        Axis(str(test.groups.name), ticks=dict(enumerate(map(format_level, means.index)))),
        Axis("mean dissimilarity within the group", (0, 1.1 * max(means.max(), row["expected_delta"]))),
        title=f"A = {row['A']:z.3f}",
        caption="The solid line is delta, and the dashed line its expectation for random groups.",
        size=(min(max(380, 22 * len(means)), 900), 300),
    )
    return [groups, build_null_scene(test, "Groups", size=(400, 300))] if len(test.null) else groups
