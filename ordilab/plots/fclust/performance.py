"""The performances of the assemblages: by motif, by component, and against the modelled values."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..._utils.formatting import format_count, format_number
from ...methods.fclust import CrossValidation
from ...methods.fclust.pruned_tree import PrunedTree, average_performances, center_performances
from ..core.colours import BLUE, FAINT, GREEN, GREY, INK, MUTED, ORANGE
from ..core.scene import Axis, Bars, Colour, Layer, LegendEntry, Paths, Points, Rule, Scene, join_segments
from ..core.ticks import compute_ticks
from .cut import Cut, build_label_ticks

_SIZE = (415, 340)
_MAX_LEGEND_GROUPS = 16


def build_motif_scene(cut: Cut) -> Scene:
    """Build a strip plot of the assemblages in each motif, above a grid that marks the motif's groups."""
    motifs, presence = cut.score.motifs.index, cut.tree.arrays.presence
    membership = cut.score.motif.to_numpy() == motifs.to_numpy()[:, None]
    strips, low, high = _build_strips(cut, membership, GREY)
    group_names = list(cut.palette) if len(cut.palette) <= _MAX_LEGEND_GROUPS else []
    row_count = max(len(group_names), 1)
    row_height = (high - low) * min(0.075, 0.9 / row_count)
    row_ys = low - row_height * (np.arange(len(group_names)) + 1)
    bottom = low - row_height * (len(group_names) + 0.7)
    ticks = compute_ticks(Axis(), (low, high), (high - low) / 5)
    ticks |= dict(zip(row_ys, map(str, group_names), strict=True))

    tips = [
        f"motif {name}: {format_count(int(size), 'assemblage')}"
        for name, size in zip(motifs, membership.sum(axis=1), strict=True)
    ]
    xs = np.arange(len(motifs))
    is_selected = (membership == cut.is_selected).all(axis=1)
    background = Bars(
        xs,
        np.full(len(xs), high),
        GREY,
        start=bottom,
        width=1,
        opacity=np.where(is_selected, 0.4, np.where(xs % 2, 0.03, 0.13)),
        key="motifs",
        ids=motifs.tolist(),
        tips=tips,
    )
    groups, representatives = cut.score.groups.to_numpy(), presence[membership.argmax(axis=1)]
    has_group = np.array([representatives[:, groups == name].any(axis=1) for name in group_names])
    rows, columns = has_group.reshape(-1, len(motifs)).nonzero()
    grid = Points(
        np.column_stack([columns, row_ys[rows]]),
        [cut.palette[group_names[row]] for row in rows],
        float(np.clip(min(300 / len(motifs), 110 / row_count), 4, 13)),
        marker="square",
        opacity=1,
        key="motifs",
        ids=motifs[columns].tolist(),
        tips=[tips[column] for column in columns],
    )
    x_title = f"{format_count(len(motifs), 'motif')}: the groups that each holds"
    return Scene(
        [background, Rule(y=low - 0.3 * row_height, colour=FAINT), grid, *strips],
        Axis(x_title, (-0.5, len(motifs) - 0.5), ticks={}),
        Axis(cut.performance_title, (bottom, high), ticks=ticks),
        caption="Each dot is an assemblage, in the column of its motif, and a bar marks the mean. "
        "Good groups make each column's dots lie close together.",
        size=_SIZE,
    )


def build_component_scene(cut: Cut, max_labels: int | None = None) -> Scene:
    """Build a strip plot of the assemblages that contain each component."""
    components = cut.tree.components().index
    membership = cut.tree.assemblages[components].to_numpy(dtype=bool).T
    colours = cut.colours[components].to_numpy()[membership.nonzero()[0]].tolist()
    strips, low, high = _build_strips(cut, membership, colours)
    legend = [LegendEntry(str(name), colour) for name, colour in cut.palette.items()]
    background = Bars(
        np.arange(len(components)),
        np.full(len(components), high),
        GREY,
        start=low,
        width=1,
        opacity=np.where(components.isin(cut.colours.index[cut.is_picked]), 0.3, 0.03),
        key="components",
        ids=components.tolist(),
    )
    return Scene(
        [background, *strips],
        Axis("", (-0.5, len(components) - 0.5), ticks=build_label_ticks(components, max_labels)),
        Axis(cut.performance_title, (low, high)),
        legend=[LegendEntry("group", INK, "none"), *legend[:_MAX_LEGEND_GROUPS]],
        caption="Each column has the assemblages that hold one species, in the colour of its group. "
        "A bar marks their mean. A mixture appears under each of its species.",
        size=(max(_SIZE[0], 60 + 14 * len(components)), _SIZE[1]),
    )


def build_fit_scene(cut: Cut) -> Scene:
    """Plot each observed value against its unpruned fitted and predicted values."""
    tree, performance_count = cut.tree, len(cut.performances)
    observed, fitted, predicted = (
        _stack_performances(tree, table, cut.performances)
        for table in (tree.observed, cut.score.fitted, cut.score.predicted)
    )
    fitted_xy, predicted_xy = np.column_stack([fitted, observed]), np.column_stack([predicted, observed])
    predictable, is_selected = ~np.isnan(predicted), np.tile(cut.is_selected, performance_count)
    ids, tips = tree.observed.index.tolist() * performance_count, cut.build_tooltips() * performance_count
    opacity = np.where(is_selected | ~is_selected.any(), 0.9, 0.3)[predictable]
    layers: list[Layer] = [
        Paths(join_segments(fitted_xy[predictable], predicted_xy[predictable]), ORANGE, 1, opacity=0.35),
        Points(predicted_xy[predictable], ORANGE, 8, marker="diamond", opacity=opacity),
        Points(fitted_xy, BLUE, 7, selected=is_selected, key="assemblages", ids=ids, tips=tips),
    ]
    return _build_diagonal_scene(
        layers,
        np.concatenate([observed, fitted, predicted[predictable]]),
        cut.performances,
        [LegendEntry("fitted", BLUE), LegendEntry("predicted from the others", ORANGE, "diamond")],
        "The nearer the diagonal, the better the model. A line joins each unpruned fitted value to the one "
        "predicted without that assemblage.",
    )


def build_prediction_scene(result: CrossValidation) -> Scene:
    """Plot each observed value against its prediction by the tree that was refitted without it."""
    tree, performances = result.tree, result.predicted.columns
    xy = np.column_stack(
        [_stack_performances(tree, table, performances) for table in (result.predicted, tree.observed)]
    )
    return _build_diagonal_scene(
        [Points(xy, GREEN, 7)],
        xy,
        performances,
        [LegendEntry("predicted by a tree fitted without it", GREEN)],
        f"With each tree choosing its own number of groups, the refitted E is {format_number(result.e, 3)}.",
    )


def _stack_performances(tree: PrunedTree, values: pd.DataFrame, performances: pd.Index) -> np.ndarray:
    """Concatenate the columns. Several are centred, or the gaps between their means would look like fit."""
    if len(performances) > 1:
        values = center_performances(tree, values)
    return values[performances].to_numpy().ravel("F")


def _build_diagonal_scene(
    layers: Sequence[Layer],
    values: np.ndarray,
    performances: pd.Index,
    legend: list[LegendEntry],
    caption: str,
) -> Scene:
    limits = np.array([values.min(), values.max()])
    quantity = performances[0] if len(performances) == 1 else "performance (centred)"
    return Scene(
        [Paths(np.column_stack([limits, limits]), MUTED, 1, dashed=True), *layers],
        Axis(f"modelled {quantity}"),
        Axis(f"observed {quantity}"),
        equal_units=True,
        legend=legend,
        caption=caption,
        size=_SIZE,
    )


def _build_strips(cut: Cut, membership: np.ndarray, colour: Colour) -> tuple[list[Layer], float, float]:
    """Return a strip of assemblages and a mean bar for each row of ``membership``, and the y limits."""
    values, means = average_performances(cut.tree, membership, cut.performance_indices)
    columns, rows = membership.nonzero()
    jitter = 0.5 * ((rows * 0.618) % 1 - 0.5)  # golden-ratio steps are deterministic and evenly spread
    tips, xs = cut.build_tooltips(), np.arange(len(membership))
    mean_bars = join_segments(np.column_stack([xs - 0.42, means]), np.column_stack([xs + 0.42, means]))
    points = Points(
        np.column_stack([columns + jitter, values[rows]]),
        colour,
        8 if len(rows) < 400 else 5,
        selected=cut.is_selected[rows],
        key="assemblages",
        ids=cut.tree.observed.index[rows].tolist(),
        tips=[tips[row] for row in rows],
    )
    margin = 0.04 * (np.ptp(values) or 1)
    return [points, Paths(mean_bars, INK, 2.5)], values.min() - margin, values.max() + margin
