"""The diagram of principal response curves, with the species weights beside it."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from .._utils.arguments import validate_integer
from ..data.labels import convert_to_text
from ..data.variables import convert_variable, is_quantitative
from ..methods.ordination.prc import PRC
from .core.colours import FAINT, INK, SPECIES, get_category_colour, interpolate_colours
from .core.dispatch import build_scenes
from .core.scene import Axis, Bars, Layer, LegendEntry, Marker, Paths, Points, Rule, Scene, Scenes
from .permutation.formatting import format_p_value, format_statistic

_MARKERS: tuple[Marker, ...] = ("circle", "square", "triangle", "diamond", "triangle-down", "pentagon")


@build_scenes.register
def build_prc_scenes(
    fit: PRC,
    *,
    axis: int = 1,
    max_species: int = 16,
) -> Scenes:
    """Return the curves of one axis, beside the largest species weights.

    Parameters
    ----------
    fit : PRC
        The result to draw.
    axis : int, default 1
        The number of the axis.
    max_species : int, default 16
        The number of weights to draw, chosen by absolute value. 0 draws only the curves.
    """
    validate_integer("max_species", max_species, 0, 100)
    curves = _build_curve_scene(fit, axis)
    return [curves, _build_weight_scene(fit, axis, max_species)] if max_species else curves


def _build_curve_scene(fit: PRC, axis: int) -> Scene:
    curves = fit.get_curves(axis).drop(index=fit.control)
    x, x_axis = _build_time_axis(curves.columns)
    colours = [get_category_colour(index) for index in range(len(curves))]
    if pd.api.types.is_numeric_dtype(curves.index) and len(curves) > 2:
        colours = interpolate_colours(np.linspace(1, 0, len(curves)))
    layers: list[Layer] = [Rule(y=0, colour=INK, width=1.5)]
    legend = [
        LegendEntry(str(fit.treatment), INK, "none"),
        LegendEntry(f"{_format_level(fit.control)} (control)", INK, "line"),
    ]
    for index, ((level, curve), colour) in enumerate(zip(curves.iterrows(), colours, strict=True)):
        xy, marker = np.column_stack([x, curve]), _MARKERS[index % len(_MARKERS)]
        layers += [Paths(xy, colour, 2), Points(xy[curve.notna()], colour, 8, marker=marker, opacity=1)]
        legend.append(LegendEntry(_format_level(level), colour, marker))
    proportion, p = fit.eigenvalues.iloc[axis - 1] / fit.inertia["constrained"], fit.table["p"].iloc[0]
    return Scene(
        layers,
        x_axis,
        Axis(f"difference from the control on PRC{axis}"),
        title=f"F = {format_statistic(fit.statistic)}, {format_p_value(p)}" if axis == 1 else "",
        legend=legend,
        caption=f"The axis shows {proportion:.1%} of the variance that the treatments explain.",
        size=(540, 380),
    )


def _build_time_axis(dates: pd.Index) -> tuple[np.ndarray, Axis]:
    """Return the position of each date: to scale for numbers and calendar dates, otherwise evenly spaced."""
    x = np.arange(len(dates), dtype=float)
    if is_quantitative(pd.Series(dates)):
        x = np.asarray(convert_variable(pd.Series(dates)))
    if pd.api.types.is_numeric_dtype(dates):
        return x, Axis(str(dates.name))
    return x, Axis(str(dates.name), ticks=dict(zip(x.tolist(), convert_to_text(dates), strict=True)))


def _build_weight_scene(fit: PRC, axis: int, max_species: int) -> Scene:
    weights = fit.species_scores.iloc[:, axis - 1]
    weights = weights.loc[weights.abs().nlargest(max_species).index].sort_values()
    positions = np.arange(len(weights))
    return Scene(
        [Rule(x=0, colour=FAINT), Bars(positions, weights.to_numpy(), SPECIES, width=0.6, horizontal=True)],
        Axis("species weight"),
        Axis("", (-0.7, len(weights) - 0.3), ticks=dict(enumerate(map(str, weights.index)))),
        caption="Species with positive weights follow the curves, and those with negative ones mirror them.",
        size=(280, max(380, 60 + 17 * len(weights))),
    )


def _format_level(level: Hashable) -> str:
    return f"{level:g}" if isinstance(level, float) else str(level)
