"""Compute the frame of a scene at a given size: its margins, limits and ticks."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from .labels import measure_text_width, truncate_text
from .legend import LINE_HEIGHT, count_legend_lines
from .scene import Arrows, Axis, Bars, Labels, Layer, Paths, Points, Rule, Scene, Shapes, Text
from .ticks import compute_ticks

TICK_SIZE, TITLE_SIZE = 12, 14
RIGHT_MARGIN = 12
_MIN_AREA = 40
_MIN_TICK_GAP = 5  # between horizontal tick labels
_MIN_ASPECT = 0.85  # a map's frame narrows to its data, but to no less than this multiple of its height


@dataclass(frozen=True, eq=False)
class Frame:
    """The plot area, in pixels from the lower left corner of the view, and the data limits within it."""

    size: tuple[int, int]
    left: int
    bottom: int
    width: int
    height: int
    limits: np.ndarray  # rows: the lower left corner and the upper right
    x_ticks: dict[float, str]
    y_ticks: dict[float, str]
    x_ticks_upright: bool
    inset: int = 0  # how far the area was narrowed on each side

    @property
    def pixels_per_unit(self) -> np.ndarray:
        return np.array([self.width, self.height]) / (self.limits[1] - self.limits[0])

    def to_pixels(self, xy: np.ndarray) -> np.ndarray:
        """Convert from data units to pixels from the lower left corner of the plot area."""
        return (xy - self.limits[0]) * self.pixels_per_unit

    def to_data(self, pixels: np.ndarray) -> np.ndarray:
        return pixels / self.pixels_per_unit + self.limits[0]


def compute_frame(scene: Scene, size: tuple[int, int]) -> Frame:
    """Return the frame for a view of ``size`` on the screen, with margins for its estimated text."""
    scene = truncate_ticks(scene, size[0] / 2.5, size[1] / 3)
    x, y, extent = scene.x, scene.y, compute_extent(scene)
    y_labels = compute_ticks(y, tuple(extent[:, 1]), abs(np.ptp(extent[:, 1])) / 6).values()
    y_label_width = _measure_widest(y_labels, 26 if y.ticks is None else 0) + 6 if y_labels else 0
    left = 8 + (22 if y.title else 0) + y_label_width
    width = size[0] - left - RIGHT_MARGIN
    if _needs_upright_ticks(x, extent, width):
        x_label_height = _measure_widest((x.ticks or {}).values()) + 6
    else:
        x_label_height = 18 if x.visible and x.ticks != {} else 0
    bottom = 6 + (20 if x.title else 0) + x_label_height
    height = size[1] - bottom - 8 - LINE_HEIGHT * (count_legend_lines(scene, width) + bool(scene.title))
    frame = fit_frame(scene, (width, height), extent)
    return replace(frame, size=size, left=left + frame.inset, bottom=bottom)


def fit_frame(scene: Scene, area: tuple[float, float], extent: np.ndarray, narrow: bool = True) -> Frame:
    """Return the frame without margins that shows ``extent``, from ``compute_extent``, in ``area``."""
    size = np.maximum(area, _MIN_AREA).astype(int)
    padding = _compute_padding(scene, size)
    inset = _compute_inset(scene, extent, size, padding) if narrow else 0
    size[0] -= 2 * inset
    units_per_pixel = (extent[1] - extent[0]) / (size - padding.sum(axis=0))
    limits = extent + padding * units_per_pixel * [[-1], [1]]
    if scene.equal_units:
        limits = limits.mean(axis=0) + np.abs(units_per_pixel).max() * np.sign(units_per_pixel) * size * [
            [-0.5],
            [0.5],
        ]
    spacing = (
        np.abs(limits[1] - limits[0]) / size * np.minimum((75, 75 if scene.equal_units else 55), size / 3)
    )
    if scene.equal_units:
        spacing[:] = spacing.min()
    x_ticks = compute_ticks(scene.x, tuple(limits[:, 0]), spacing[0])
    y_ticks = compute_ticks(scene.y, tuple(limits[:, 1]), spacing[1])
    width, height = size.tolist()
    upright = _needs_upright_ticks(scene.x, extent, width)
    return Frame((width, height), 0, 0, width, height, limits, x_ticks, y_ticks, upright, inset)


def compute_extent(scene: Scene) -> np.ndarray:
    """Return the corners of the data's bounding box, or the axis limits where they are given."""
    positions = np.vstack([np.empty((0, 2)), *map(_get_positions, scene.layers)]).astype(float)
    extent = np.empty((2, 2))
    for dimension, axis in enumerate((scene.x, scene.y)):
        values = positions[np.isfinite(positions[:, dimension]), dimension]
        data_limits = (values.min(), values.max()) if len(values) else (0, 1)
        low, high = (
            data if given is None else given for data, given in zip(data_limits, axis.limits, strict=True)
        )
        if abs(high - low) <= 1e-12 * abs(high):
            span = (np.ptp(np.nan_to_num(positions)) if scene.equal_units else abs(high)) or 1
            low, high = low - (span / 2 if axis.limits[0] is None else 0), high + span / 2
        extent[:, dimension] = low, high
    return extent


def truncate_ticks(scene: Scene, max_width: float, max_height: float) -> Scene:
    """Return ``scene`` with tick labels shortened to fit beside the y axis and, upright, below the x axis."""

    def truncate_axis(axis: Axis, max_length: float) -> Axis:
        if not axis.ticks:
            return axis
        ticks = {
            position: truncate_text(str(text), max_length, TICK_SIZE) for position, text in axis.ticks.items()
        }
        return replace(axis, ticks=ticks)

    horizontal_room = 1.5 * max_width / max(len(scene.x.ticks or ()), 1)  # few labels need not be upright
    return replace(
        scene, x=truncate_axis(scene.x, max(max_height, horizontal_room)), y=truncate_axis(scene.y, max_width)
    )


def compute_bar_corners(bars: Bars) -> np.ndarray:
    centre, half_width, start, end = np.broadcast_arrays(
        bars.at, np.divide(bars.width, 2), bars.start, bars.end
    )
    left, right = centre - half_width, centre + half_width
    corners = np.array([(left, start), (left, end), (right, end), (right, start)], float)
    return corners.transpose(2, 0, 1)[:, :, :: -1 if bars.horizontal else 1]


def _get_positions(layer: Layer) -> np.ndarray:
    match layer:
        case Bars():
            return compute_bar_corners(layer).reshape(-1, 2)
        case Shapes():
            return np.reshape(layer.corners, (-1, 2))
        case Arrows():
            return np.vstack([np.reshape(layer.xy, (-1, 2)), layer.start])
        case Rule():
            return np.array([[layer.x, layer.y]], dtype=float)
        case Points() | Text() | Paths(sets_limits=True):
            return np.reshape(layer.xy, (-1, 2))
    return np.empty((0, 2))


def _compute_padding(scene: Scene, size: np.ndarray) -> np.ndarray:
    """Return the pixels between the data and each automatic limit, in the layout of ``Frame.limits``."""
    has_outward_labels = any(isinstance(layer, Labels) and layer.outward for layer in scene.layers)
    padding = np.minimum((36, 22) if has_outward_labels else (12, 12), size / 8)
    padding = np.array([[limit is None for limit in axis.limits] for axis in (scene.x, scene.y)]).T * padding
    padding[1] += np.minimum((scene.x.end_padding, scene.y.end_padding), 0.8 * size)
    return padding


def _compute_inset(scene: Scene, extent: np.ndarray, size: np.ndarray, padding: np.ndarray) -> int:
    """Return how much of each side a tall map leaves empty, beyond the room that its labels need."""
    if not scene.equal_units or not scene.x.visible or not padding.all():
        return 0
    data_width, data_height = np.abs(extent[1] - extent[0])
    label_margin = 100 if any(isinstance(layer, Labels) for layer in scene.layers) else padding[:, 0].sum()
    needed = data_width * (size[1] - padding[:, 1].sum()) / data_height + label_margin
    return int(
        max(size[0] - max(needed, _MIN_ASPECT * size[1], measure_text_width(scene.x.title, TITLE_SIZE)), 0)
        / 2
    )


def _needs_upright_ticks(axis: Axis, extent: np.ndarray, width: float) -> bool:
    positions = np.sort(list(axis.ticks or {})) * width / abs(np.ptp(extent[:, 0]))
    return len(positions) > 1 and bool(
        _measure_widest((axis.ticks or {}).values()) + _MIN_TICK_GAP > np.diff(positions).min()
    )


def _measure_widest(texts: Iterable[str], minimum: int = 0) -> int:
    return round(max([minimum, *(measure_text_width(text, TICK_SIZE) for text in texts)]))
