"""The Venn diagram of a variation partitioning."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..exceptions import Cause, DataError
from ..methods.inference.varpart import Partition
from .core.colours import BLUE, GOLD, GREEN, INK, MUTED, PURPLE
from .core.dispatch import build_scenes
from .core.scene import Axis, Layer, LegendEntry, Paths, Points, Scene, Shapes, Text
from .permutation.formatting import format_p_value

SET_COLOURS = (BLUE, GOLD, GREEN)
ALL_SET_COLOURS = (*SET_COLOURS, PURPLE)

# By number of sets: the centres of the unit circles, and a label position for each of ``Partition.regions``.
_CENTRES = {2: [(-0.55, 0), (0.55, 0)], 3: [(-0.56, 0.32), (0.56, 0.32), (0, -0.65)]}
# Four circles cannot form all 15 regions, so four sets are ellipses: (x, y, degrees), with these semi-axes.
_ELLIPSES = [(-0.59, -0.56, 133), (-0.05, 0.0, 133), (0.05, 0.0, 47), (0.59, -0.56, 47)]
_SEMI_AXES = (1.5, 0.93)
_LABEL_POSITIONS = {
    2: [(-1, 0), (1, 0), (0, 0)],
    3: [(-1, 0.58), (1, 0.58), (0, -1.15), (0, 0.68), (-0.6, -0.36), (0.6, -0.36), (0, 0)],
    4: [
        *[(-1.46, -0.12), (-0.74, 0.97), (0.74, 0.97), (1.46, -0.12)],
        *[(-1.02, 0.52), (-0.87, -0.82), (0.0, -1.51), (0.0, 0.67), (0.87, -0.82), (1.02, 0.52)],
        *[(-0.52, 0.15), (0.42, -1.12), (-0.42, -1.12), (0.52, 0.15), (0.0, -0.68)],
    ],
}


@build_scenes.register
def build_venn_scene(
    partition: Partition, text_size: float = 16, colours: Sequence[str] = ALL_SET_COLOURS
) -> Scene:
    """Return the Venn diagram, with the adjusted R² of each region and the p of each unique fraction.

    Parameters
    ----------
    partition : Partition
        The result of ``ol.varpart``.
    text_size : float
        The font size of the unique fractions, in pixels.
    colours : sequence of str
        One colour for each set.
    """
    names = [name for name, _ in partition.sets]
    set_count, region_count = len(names), len(partition.regions)
    if len(colours) < set_count:
        raise DataError(
            f"colours has {len(colours)} entries for {set_count} sets. Give one for each set.",
            Cause.INVALID_ARGUMENT,
            argument="colours",
        )
    outlines = _build_outlines(set_count)
    shared_size = text_size - (4 if set_count == 4 else 2)
    colours, positions = colours[:set_count], np.array(_LABEL_POSITIONS[set_count], dtype=float)
    labels = [f"{value:z.1%}".replace("-", "−") for value in partition.fractions[:region_count]]
    p = partition.table["p"].reindex(partition.fractions.index[:set_count]).to_numpy()
    p_positions, p_labels = (
        positions[:set_count][~np.isnan(p)],
        [format_p_value(value) for value in p[~np.isnan(p)]],
    )
    footer = ", ".join(
        f"{name.lower()} {value:z.1%}" for name, value in partition.fractions[region_count:].items()
    )
    layers: list[Layer] = [
        Shapes(outlines, colours, opacity=0.22, key="sets", ids=names),
        *(Paths(outline, colour, 2) for outline, colour in zip(outlines, colours, strict=True)),
        Text(positions[:set_count], labels[:set_count], INK, text_size, bold=True, offset=(0, 5)),
        Text(p_positions, p_labels, INK, text_size - 3, offset=(0, 4 - text_size)),
        Text(positions[set_count:], labels[set_count:], INK, shared_size),
        Text(np.array([[0, outlines[..., 1].min() - 0.14]]), [footer], MUTED, text_size - 1, offset=(0, -2)),
    ]
    return Scene(
        layers,
        Axis(visible=False),
        Axis(visible=False),
        equal_units=True,
        legend=[LegendEntry(name, colour, "square") for name, colour in zip(names, colours, strict=True)],
        caption="Proportions of total inertia, as adjusted R². An overlap is what either set could "
        "explain: it cannot be tested, and may fall below zero. Areas are not to scale.",
        size={2: (440, 300), 3: (440, 380), 4: (560, 460)}[set_count],
    )


def add_region_tooltips(scene: Scene, partition: Partition) -> Scene:
    """Return the Venn diagram ``scene`` with a tooltip that names the sets of each region."""
    fractions = partition.fractions[: len(partition.regions)]
    tips = [f"{name}: {value:z.1%}" for name, value in fractions.items()]
    xy = np.array(_LABEL_POSITIONS[len(partition.sets)], dtype=float)
    targets = Points(xy, INK, 36, opacity=0, key="regions", ids=fractions.index.tolist(), tips=tips)
    return replace(scene, layers=[*scene.layers, targets])


def _build_outlines(set_count: int) -> np.ndarray:
    """Return the outline of each set, as an array of sets by vertices by (x, y)."""
    angles = np.linspace(0, 2 * np.pi, 73)
    if set_count < 4:
        return np.array(_CENTRES[set_count])[:, None] + np.column_stack([np.cos(angles), np.sin(angles)])
    x, y, degrees = np.array(_ELLIPSES).T[..., None]
    ellipse = _SEMI_AXES[0] * np.cos(angles) + 1j * _SEMI_AXES[1] * np.sin(angles)
    vertices = x + 1j * y + ellipse * np.exp(1j * np.radians(degrees))
    return np.stack([vertices.real, vertices.imag], axis=-1)
