"""Figures of an indicator species analysis."""

from collections.abc import Hashable

import numpy as np

from .._utils.arguments import validate_integer
from ..data.labels import format_level, require_indices
from ..methods.classification.indval import IndVal
from .core.colours import FAINT, GREY, INK, MUTED, get_category_colour
from .core.dispatch import build_scenes
from .core.scene import Axis, Bars, Labels, Layer, LegendEntry, Paths, Points, Scene, Scenes, Text
from .permutation.formatting import format_p_value

_CONTOURS = (0.25, 0.5, 0.75)
_LABEL_COUNT = 8
_MAX_BARS = 60


@build_scenes.register
def build_indval_scenes(
    test: IndVal,
    *,
    max_species: int = 5,
    group: Hashable = None,
    picked_species: Hashable = None,
) -> Scenes:
    """Return the best indicators of every group, or the specificity and fidelity of all species in one.

    Parameters
    ----------
    test : IndVal
        The result to draw.
    max_species : int, default 5
        The number of indicators per group.
    group : label, optional
        Draw specificity against fidelity for this group instead.
    picked_species : label, optional
        Add this species' mean abundance and frequency in every group.
    """
    validate_integer("max_species", max_species, minimum=1)
    if group is None:
        main = _build_ranking_scene(test, max_species)
    else:
        main = build_component_scene(test, group, picked_species)
    return main if picked_species is None else [[main], build_species_scenes(test, picked_species, group)]


def build_component_scene(test: IndVal, group: Hashable, picked_species: Hashable = None) -> Scene:
    """Return every species by its specificity and fidelity in ``group``, over contours of their product."""
    code = int(require_indices(test.fidelity.columns, [group], "group")[0])
    xy = np.column_stack([test.specificity.iloc[:, code], test.fidelity.iloc[:, code]])
    values, names = test.indicator_values.iloc[:, code].to_numpy(), test.table.index
    is_best, colour = test.table["group"].cat.codes.to_numpy() == code, get_category_colour(code)
    is_significant = is_best & (test.table["adjusted_p"] <= 0.05).to_numpy()
    layers: list[Layer] = []
    for value in _CONTOURS:
        x = np.geomspace(value, 1, 30)
        layers.append(Paths(np.column_stack([x, value / x]), FAINT, 1.2, dashed=True))
        layers.append(Text(np.array([1, value]), [f"{value:g}"], MUTED, 11, align="start", offset=(9, 0)))
    layers.append(
        Points(
            xy,
            np.where(is_best, colour, GREY).tolist(),
            np.where(is_significant, 13, 8),
            markers=["diamond" if flag else "circle" for flag in is_significant],
            opacity=np.where(is_best, 0.9, 0.45),
            key="species",
            ids=names.tolist(),
            tips=[
                f"{name}\nIndVal = {a:.2f} × {b:.2f} = {value:.2f}"
                for name, (a, b), value in zip(names, xy, values, strict=True)
            ],
        )
    )
    labelled = [index for index in np.argsort(-values, kind="stable")[:_LABEL_COUNT] if values[index] > 0]
    if picked_species is not None:
        index = require_indices(names, [picked_species], "species")[0]
        labelled = [other for other in labelled if other != index]
        layers.append(Points(xy[[index]], INK, 20, filled=False, opacity=1))
        layers.append(Labels(xy[[index]], [str(names[index])], bold=True, required=True))
    layers.append(Labels(xy[labelled], [str(names[index]) for index in labelled], size=12))
    significance = " Diamonds have adjusted p ≤ 0.05." if is_significant.any() else ""
    return Scene(
        layers,
        Axis("specificity: proportion of its abundance in the group", (-0.04, 1.12), ticks=_build_ticks()),
        Axis("fidelity: proportion of the group's sites", (-0.05, 1.1), ticks=_build_ticks()),
        title=f"Indicators of {test.groups.name} {format_level(group)}",
        caption=f"Dashed curves join equal values. Grey species indicate another group.{significance}",
    )


def build_species_scenes(test: IndVal, species: Hashable, group: Hashable = None) -> list[Scene]:
    """Return the mean abundance and the frequency of one species in every group, with ``group`` opaque."""
    index, levels = require_indices(test.table.index, [species], "species")[0], test.fidelity.columns
    positions = np.arange(len(levels))
    colours = [get_category_colour(code) for code in range(len(levels))]
    opacity = np.ones(len(levels))
    if group is not None:
        opacity = np.where(positions == require_indices(levels, [group], "group")[0], 1, 0.4)
    scenes = []
    for table, title in ((test.mean_abundance, "Mean abundance"), (test.fidelity, "Frequency")):
        values = table.iloc[index].to_numpy()
        layers: list[Layer] = [
            Bars(positions, values, colours, width=0.7, opacity=opacity, key="groups", ids=levels.tolist()),
            Text(np.column_stack([positions, values]), [f"{x:.3g}" for x in values], size=12, offset=(0, 8)),
        ]
        x = Axis(ticks=dict(enumerate(map(format_level, levels))))
        y = Axis("", (0, 1.35 * (1 if title == "Frequency" else values.max())), ticks={})
        scenes.append(Scene(layers, x, y, title=f"{title} of {species}", size=(300, 150)))
    return scenes


def _build_ranking_scene(test: IndVal, max_species: int) -> Scene:
    table = test.get_indicators(max_species).head(_MAX_BARS)
    codes, values = table["group"].cat.codes.to_numpy(), table["indval"].to_numpy()
    positions = -np.arange(len(table)) - 0.6 * np.unique(codes, return_inverse=True)[1]
    texts = [
        f"{value:.2f}" if np.isnan(p) else f"{value:.2f}, {format_p_value(p)}"
        for value, p in zip(values, table["adjusted_p"], strict=True)
    ]
    return Scene(
        [
            Bars(positions, values, [get_category_colour(code) for code in codes], horizontal=True),
            Text(np.column_stack([values, positions]), texts, size=12, align="start", offset=(5, 0)),
        ],
        Axis("indicator value", (0, 1.4), ticks=_build_ticks()),
        Axis("", (positions[-1] - 0.7, 0.7), ticks=dict(zip(positions, map(str, table.index), strict=True))),
        legend=[
            LegendEntry(format_level(test.fidelity.columns[code]), get_category_colour(code), "square")
            for code in np.unique(codes)
        ],
        caption="The p-values are adjusted for testing every species." if len(test.null) else "",
        size=(520, int(110 - 19 * positions[-1])),
    )


def _build_ticks() -> dict[float, str]:
    return {value: f"{value:g}" for value in (0, *_CONTOURS, 1)}
