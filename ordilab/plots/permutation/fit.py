"""Bar and line charts of a model's fit: observed, permuted, by term, and with noise columns."""

from collections.abc import Hashable, Sequence
from typing import Literal

import numpy as np
import pandas as pd

from ..._utils.arguments import validate_choice
from ...methods.permutation import PermutationTest
from ..core.colours import BLUE, GREEN, GREY, INK
from ..core.labels import measure_text_width
from ..core.scene import Axis, Bars, Layer, LegendEntry, Paths, Points, Scene, Text
from .formatting import format_p_value, format_statistic, format_statistic_name, is_proportion

type R2Panel = Literal["map", "r2"]

R2_PANELS: tuple[R2Panel, ...] = ("map", "r2")
_SIZE = (480, 180)


def build_fit_scene(test: PermutationTest, term: Hashable, showing: int) -> Scene:
    """Return two bars: the observed fit, and that of permutation number ``showing``."""
    name, values = test.compute_fit_statistics(term)
    shown = values[[0, showing] if showing else [0]]
    positions, maximum = -np.arange(len(shown)), values[np.isfinite(values)].max(initial=1e-3)
    texts = [f"{value:z.1%}" if is_proportion(name) else format_statistic(value) for value in shown]
    ends = np.clip(np.nan_to_num(shown), 0, maximum)
    return Scene(
        [
            Bars(positions, ends, [BLUE, GREY][: len(shown)], width=0.7, horizontal=True, key="fit"),
            Text(np.column_stack([ends, positions]), texts, INK, 16, align="start", offset=(6, 0), bold=True),
        ],
        Axis(format_statistic_name(name), (0, 1.25 * maximum), percent=is_proportion(name)),
        Axis("", (-1.5, 0.5), ticks={0: "real rows", -1: "shuffled"}),
        title="The statistic, real and shuffled",
        size=_SIZE,
    )


def build_noise_scene(curves: pd.DataFrame) -> Scene:
    """Return the curves of ``compute_r2_by_noise_count``."""
    layers: list[Layer] = []
    for column, name, colour, y_offset in (("r2", "R²", BLUE, 7), ("adjusted_r2", "adjusted", GREEN, -7)):
        xy = np.column_stack([curves.index, curves[column]])
        label = Text(
            xy[-1], [f"{name} {xy[-1, 1]:z.1%}"], colour, align="start", offset=(8, y_offset), bold=True
        )
        layers += [Paths(xy, colour, 2.5), Points(xy, colour, 6, opacity=1, key=column), label]
    maximum = curves["r2"].iloc[-1]
    return Scene(
        layers,
        Axis("columns of noise", (0, 1.5 * max(len(curves) - 1, 10)), whole=True),
        Axis(
            "explained", (min(0, curves["adjusted_r2"].min() - 0.2 * maximum), 1.25 * maximum), percent=True
        ),
        title="Noise raises R², but not adjusted R²",
        size=_SIZE,
    )


def select_panels(panels: R2Panel | Sequence[R2Panel], map_scene: Scene, r2_scene: Scene) -> list[Scene]:
    """Return the scenes that the option ``panels`` names, in its order."""
    names = list(panels) if isinstance(panels, list | tuple) and panels else [panels]
    for name in names:
        validate_choice("panels", name, R2_PANELS)
    return [map_scene if name == "map" else r2_scene for name in names]


def build_r2_scene(r2: pd.Series, p_values: pd.Series, max_height: int) -> Scene:
    """Return a bar for each term's r², with its p-value. Those not significant at 5% are grey."""
    positions, ends = -np.arange(len(r2)), r2.clip(lower=0).to_numpy()
    texts = [
        f"{value:z.1%}" if np.isnan(p) else f"{value:z.1%}, {format_p_value(p)}"
        for value, p in zip(r2, p_values, strict=True)
    ]
    text_width = max((measure_text_width(text, 13) for text in texts), default=0)
    name_width = max((measure_text_width(str(name), 13) for name in r2.index), default=0)
    entries = {
        LegendEntry("p ≤ 0.05", BLUE, "square"): p_values <= 0.05,
        LegendEntry("p > 0.05", GREY, "square"): p_values > 0.05,
    }
    return Scene(
        [
            Bars(
                positions, ends, np.where(p_values <= 0.05, BLUE, GREY).tolist(), width=0.6, horizontal=True
            ),
            Text(np.column_stack([ends, positions]), texts, INK, align="start", offset=(5, 0)),
        ],
        Axis("r²", (0, ends.max(initial=1e-3)), percent=True, max_tick=1, end_padding=text_width + 5),
        Axis("", (0.4 - len(r2), 0.6), ticks=dict(zip(positions.tolist(), map(str, r2.index), strict=True))),
        legend=[entry for entry, applies in entries.items() if applies.any()],
        size=(
            round(np.clip(320 + name_width, 400, 520)),
            max(min(max_height, 80 + 40 * len(r2)), 80 + 18 * len(r2)),
        ),
    )
