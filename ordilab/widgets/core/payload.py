"""Serialize the layout of a scene for the browser. scene/types.d.ts describes the result."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...plots.core import colours
from ...plots.core.frame import Frame
from ...plots.core.layout import Layout, Mark
from ...plots.core.markers import MARKER_VERTICES
from ...plots.core.scene import Colour, InteractiveLayer, Paths, Points, Rule, Scene, Shapes, Text
from .axes import Directions, build_axis_marks

_SCREEN_VERTICES = {name: (xy * (1, -1)).round(3).ravel().tolist() for name, xy in MARKER_VERTICES.items()}
_THEME_NAMES = {colours.INK: "ink", colours.MUTED: "muted", colours.FAINT: "faint", colours.PAPER: "paper"}


def serialize_layout(scene: Scene, layout: Layout) -> dict[str, Any]:
    """Return the frame, the marks from the bottom up, and the rules that have a key."""
    frame = layout.frame
    marks = list(build_axis_marks(scene, frame))
    marks += [(mark, "xy") for mark in layout.inside]
    marks += [(mark, "") for mark in layout.above]
    rules = [layer for layer in scene.layers if isinstance(layer, Rule) and layer.key]
    titles = [scene.title, " against ".join(filter(None, [scene.y.title, scene.x.title]))]
    return {
        "size": [int(length) for length in frame.size],
        "area": [frame.left, frame.size[1] - frame.bottom - frame.height, frame.width, frame.height],
        "limits": frame.limits.T.tolist(),
        "marks": [_serialize_mark(mark, directions, frame) for mark, directions in marks],
        "marker_vertices": _SCREEN_VERTICES,
        "rules": [_serialize_rule(rule) for rule in rules],
        "description": ". ".join(filter(None, titles)) or "Plot",
    }


def _convert_to_pixels(frame: Frame, xy: ArrayLike) -> np.ndarray:
    """Convert from data units to pixels from the upper left corner of the view."""
    pixels = frame.to_pixels(np.asarray(xy, float)) + np.array([frame.left, frame.bottom])
    return pixels * (1, -1) + (0, frame.size[1])


def _serialize_mark(mark: Mark, directions: Directions, frame: Frame) -> dict[str, Any]:
    xy = np.reshape(mark.corners if isinstance(mark, Shapes) else mark.xy, (-1, 2))
    fields: dict[str, Any] = {
        "xy": _convert_to_pixels(frame, xy).astype("<f4").tobytes(),
        "follows": directions,
        "colours": _serialize_colours(mark.colour),
        "opacities": [1] if isinstance(mark, Text) else _serialize_numbers(mark.opacity),
        "key": "",
        "ids": [],
        "tips": [],
    }
    if isinstance(mark, InteractiveLayer) and mark.key:
        fields |= {"key": mark.key, "ids": list(map(str, mark.ids)), "tips": list(map(str, mark.tips))}
    match mark:
        case Points():
            markers = [mark.marker] if mark.markers is None else list(map(str, mark.markers))
            fields |= {"type": "points", "sizes": _serialize_numbers(mark.size), "markers": markers}
            fields |= {"filled": bool(mark.filled), "selectable": mark.selected is not None}
        case Paths():
            fields |= {
                "type": "paths",
                "sizes": _serialize_numbers(mark.width),
                "dashes": list(mark.dash_pattern),
            }
        case Shapes():
            fields |= {"type": "shapes", "sizes": [], "corner_count": np.shape(mark.corners)[1]}
        case Text():
            fields |= {"type": "text", "sizes": _serialize_numbers(mark.size), "align": mark.align}
            fields |= {"text": list(map(str, mark.text)), "bold": bool(mark.bold)}
            fields |= {"offset": _serialize_numbers(np.multiply(mark.offset, (1, -1)))}
            if mark.anchors is not None:
                fields["anchors"] = _convert_to_pixels(frame, mark.anchors).round(2).ravel().tolist()
            fields |= {"upright": bool(mark.upright), "italic": bool(mark.italic)}
    return fields


def _serialize_rule(rule: Rule) -> dict[str, Any]:
    axis, position = (0, rule.x) if rule.y is None else (1, rule.y)
    return {"key": rule.key, "axis": axis, "position": float(position or 0)}


def _serialize_numbers(values: ArrayLike) -> list[float]:
    return np.nan_to_num(np.atleast_1d(np.asarray(values, float))).round(2).tolist()


def _serialize_colours(colour: Colour) -> list[str]:
    names = [colour] if isinstance(colour, str) else map(str, colour)
    return [_THEME_NAMES.get(name, name) for name in names]
