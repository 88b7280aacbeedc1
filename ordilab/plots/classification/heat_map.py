"""A species table or a distance matrix as a heat map."""

from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd

from ..._utils.arguments import validate_choice
from ...data.distances import Distances
from ...data.labels import convert_to_text, format_level
from ...methods.classification.heat_map import HeatMap, average_blocks, compute_species_order
from ..core import colours
from ..core.dispatch import build_scenes
from ..core.scene import Axis, Bars, ColourBar, Layer, LegendEntry, Paths, Scene, Text, join_segments

type ColourScale = Literal["linear", "sqrt"]

MAX_BLOCKS = 120  # along each side; every cell is a polygon, on screen and in print

_MAX_NAMED = 60
_MAX_NAMED_GROUPS = 21
_RAMP = colours.interpolate_colours(np.linspace(0, 1, 32))


@build_scenes.register
def build_heat_map_scene(heat_map: HeatMap, scale: ColourScale = "linear") -> Scene:
    """Plot the ordered table, with sites in columns. Beyond 120 rows or columns, neighbours are averaged.

    Parameters
    ----------
    heat_map : HeatMap
        The result of ``ol.order_heat_map``.
    scale : {"linear", "sqrt"}, default "linear"
        The colour scale. Square roots show small values when a few are very large.
    """
    validate_choice("scale", scale, ("linear", "sqrt"))
    data, order = heat_map.data, heat_map.site_order
    is_matrix = isinstance(data, Distances)
    if isinstance(data, Distances):
        values, row_order, sites, rows = data.square(), order, data.labels, data.labels
        quantity, ramp = f"{data.index} dissimilarity", _RAMP[::-1]
    else:
        values, sites, rows = data.to_numpy().T, data.index, data.columns
        row_order, quantity, ramp = compute_species_order(values.T[order]), "abundance", _RAMP
    blocks = average_blocks(values, row_order, order, (MAX_BLOCKS, MAX_BLOCKS))
    top = float(blocks.max()) or 1.0
    exponent = 0.5 if scale == "sqrt" else 1
    cells = build_cells((blocks / top) ** exponent, values.shape, ramp, is_matrix)
    if blocks.shape == values.shape and blocks.size <= _MAX_NAMED**2:
        row_names, site_names = (
            convert_to_text(rows[row_order]).tolist(),
            convert_to_text(sites[order]).tolist(),
        )
        tooltips = [
            f"{row_names[row]}, site {site_names[column]}: {blocks[row, column]:.4g}"
            for row, column in np.argwhere((blocks > 0) | is_matrix).tolist()
        ]
        cells = replace(cells, key="cells", ids=range(len(tooltips)), tips=tooltips)
    layers: list[Layer] = [cells]
    margin = 0.0
    if heat_map.groups is not None:
        margin = 0.9 * len(rows) / min(len(rows), 22)
        layers += _build_group_layers(heat_map.groups.iloc[order], len(rows), margin, is_matrix)

    sentences = [f"Sites are ordered by {heat_map.description}."]
    if not is_matrix:
        sentences.append("Species are ordered by their weighted average position. Absences are blank.")
    if blocks.shape != values.shape:
        sentences.append(
            f"The {len(rows):,} × {len(sites):,} cells are averaged in "
            f"{blocks.shape[0]} × {blocks.shape[1]} blocks."
        )
    # Absences are blank, so the colour bar of a species table starts at its smallest positive value.
    bottom = 0.0 if is_matrix else float(blocks[blocks > 0].min(initial=top))
    bar_indices = np.rint(np.linspace(bottom / top, 1, 64) ** exponent * (len(ramp) - 1)).astype(int)
    colour_bar = ColourBar(Axis(quantity, (bottom, top)), [ramp[index] for index in bar_indices])
    legend = [] if is_matrix else [LegendEntry("absent", colours.GREY, "square", filled=False)]
    if bottom == top:
        legend.append(LegendEntry("present", ramp[-1], "square"))
    return Scene(
        layers,
        _build_axis(sites[order], "sites", (-0.5, len(sites) - 0.5)),
        _build_axis(rows[row_order], "sites" if is_matrix else "species", (len(rows) - 0.5, -0.5 - margin)),
        legend=legend,
        colour_bar=colour_bar if bottom < top else None,
        caption=" ".join(sentences),
        size=(_measure_length(len(sites), 170), _measure_length(len(rows), 130)),
    )


def build_matrix_cells(matrix: np.ndarray, order: np.ndarray, max_blocks: int) -> Bars:
    """Return the cells of a dissimilarity matrix in ``order``, with similar pairs in the lightest colour."""
    blocks = average_blocks(matrix, order, order, (max_blocks, max_blocks))
    return build_cells(blocks / matrix.max(), matrix.shape, _RAMP[::-1], shows_zeros=True)


def build_cells(proportions: np.ndarray, shape: tuple[int, ...], ramp: list[str], shows_zeros: bool) -> Bars:
    """Return cells that cover a table of ``shape``, whose rows and columns are centred on whole numbers."""
    height, width = np.divide(shape, proportions.shape)
    rows, columns = np.nonzero((proportions > 0) | shows_zeros)
    indices = np.rint(proportions[rows, columns] * (len(ramp) - 1)).astype(int)
    # In a full matrix, later cells cover an overlap, which hides the seams that antialiasing leaves.
    extent = 1.5 if shows_zeros else 1
    return Bars(
        (columns + extent / 2) * width - 0.5,
        (rows + extent) * height - 0.5,
        np.array(ramp)[indices].tolist(),
        start=rows * height - 0.5,
        width=extent * width,
    )


def _build_group_layers(groups: pd.Series, row_count: int, margin: float, is_matrix: bool) -> list[Layer]:
    codes = groups.cat.codes.to_numpy()
    starts = np.flatnonzero(np.diff(codes, prepend=-1))
    edges = np.append(starts, len(codes)) - 0.5
    inner = edges[1:-1, None] * [1, 0]
    lines = join_segments(inner + np.array([0, -0.5]), inner + np.array([0, row_count - 0.5]))
    centres = (edges[1:] + edges[:-1]) / 2
    group_colours = [colours.get_category_colour(code) for code in codes[starts]]
    layers: list[Layer] = [
        Paths(np.vstack([lines, lines[:, ::-1]]) if is_matrix else lines, colours.INK, 1, name="boundaries"),
        Bars(centres, np.array(-0.5), group_colours, start=-0.5 - margin, width=np.diff(edges), opacity=0.45),
    ]
    if len(starts) <= _MAX_NAMED_GROUPS:
        xy = np.column_stack([centres, np.full(len(starts), -0.5 - margin / 2)])
        layers.append(Text(xy, list(map(format_level, groups.iloc[starts])), size=12, bold=True))
    return layers


def _build_axis(labels: pd.Index, noun: str, limits: tuple[float, float]) -> Axis:
    if len(labels) > _MAX_NAMED:
        return Axis(f"{len(labels):,} {noun}", limits, ticks={})
    return Axis("", limits, ticks=dict(enumerate(convert_to_text(labels))))


def _measure_length(count: int, margin: int) -> int:
    """Return a length in pixels that leaves one line of text for each label."""
    return margin + (max(13 * count, 220) if count <= _MAX_NAMED else 480)
