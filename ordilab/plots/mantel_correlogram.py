"""The Mantel correlogram: the correlation of each distance class against its distance."""

from dataclasses import replace

import numpy as np

from .._utils.arguments import validate_number
from ..methods.inference.mantel_correlogram import MantelCorrelogram, classify_pairs
from .core.colours import BLUE, GREY, ORANGE
from .core.dispatch import build_scenes
from .core.scene import Axis, Layer, LegendEntry, Paths, Points, Rule, Scene
from .mantel import sample_pairs
from .permutation.formatting import format_p_value


@build_scenes.register
def build_correlogram_scene(correlogram: MantelCorrelogram, alpha: float = 0.05) -> Scene:
    """Return the correlogram, with filled squares for the significant classes.

    Parameters
    ----------
    correlogram : MantelCorrelogram
        The result of ``ol.mantel_correlogram``.
    alpha : float, default 0.05
        The largest adjusted p-value that counts as significant.
    """
    validate_number("alpha", alpha, 0, 1)
    table = correlogram.table
    layers: list[Layer] = [
        Rule(y=0, colour=GREY, dashed=True),
        Paths(table[["distance", "r"]].to_numpy(), BLUE),
    ]
    for is_significant, rows in table.groupby(table["adjusted_p"] <= alpha):
        points = Points(
            rows[["distance", "r"]].to_numpy(),
            BLUE,
            11,
            marker="square",
            filled=bool(is_significant),
            opacity=1,
            key="classes",
            ids=rows.index.tolist(),
            tips=[f"class {number}: {format_p_value(p)}" for number, p in rows["adjusted_p"].items()],
        )
        layers.append(points)
    return Scene(
        layers,
        Axis("distance (class midpoint)", (0, None)),
        Axis("Mantel r"),
        legend=[
            LegendEntry(f"adjusted p ≤ {alpha:g}", BLUE, "square"),
            LegendEntry("not significant", BLUE, "square", filled=False),
        ],
        caption=f"{correlogram.title}. Above 0, the pairs of a class are more similar than average. Filled "
        f"squares have a two-sided p of at most {alpha:g} after Holm's adjustment.",
        size=(480, 320),
    )


def highlight_class(scene: Scene, correlogram: MantelCorrelogram, class_number: int) -> Scene:
    """Return the correlogram's ``scene`` with a ring around the square of one class."""
    xy = correlogram.table.loc[[class_number], ["distance", "r"]].to_numpy()
    return replace(scene, layers=[Points(xy, ORANGE, 24, filled=False, opacity=1), *scene.layers])


def build_decay_scene(correlogram: MantelCorrelogram, class_number: int) -> Scene:
    """Return dissimilarity against geographic distance, with the pairs of one class highlighted."""
    distances = correlogram.geographic.condensed
    drawn = sample_pairs(np.arange(len(distances)))
    is_in_class = classify_pairs(distances, correlogram.breaks)[drawn] == class_number
    xy = np.column_stack([distances[drawn], correlogram.d.condensed[drawn]])
    layers: list[Layer] = [
        Points(xy, np.where(is_in_class, ORANGE, GREY).tolist(), 5, opacity=0.6),
        *(
            Rule(x=float(limit), colour=ORANGE)
            for limit in correlogram.breaks[class_number - 1 : class_number + 1]
        ),
    ]
    return Scene(
        layers,
        Axis("distance"),
        Axis(f"dissimilarity ({correlogram.d.index})"),
        title=f"The pairs of class {class_number}",
    )
