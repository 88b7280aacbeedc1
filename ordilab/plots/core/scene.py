"""The scene model: a description of a plot that the print backend and the screen backend both draw.

Positions are in data units, as arrays of (x, y) rows. Sizes are in pixels, at 96 to the inch. A layer with a
``key`` is interactive: a click reports the key and the element's entry in ``ids``, and hovering shows its
entry in ``tips`` (by default its id).
"""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Literal

import numpy as np

from .colours import BLUE, INK

type Colour = str | Sequence[str]  # one for the layer, or one for each element
type Marker = Literal[
    "circle",
    "square",
    "diamond",
    "triangle",
    "cross",
    "triangle-down",
    "triangle-left",
    "triangle-right",
    "star",
    "pentagon",
    "x",
]


@dataclass(frozen=True, eq=False, kw_only=True)
class InteractiveLayer:
    key: str = ""
    ids: Sequence[Hashable] = ()
    tips: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class Points(InteractiveLayer):
    """Markers. With a ``selected`` mask they can be clicked, boxed or lassoed, and then get a ring."""

    xy: np.ndarray
    colour: Colour = BLUE
    size: float | np.ndarray = 9
    _: KW_ONLY
    marker: Marker = "circle"
    markers: Sequence[Marker] | None = None  # one for each point, instead of ``marker``
    filled: bool = True
    opacity: float | np.ndarray = 0.85
    selected: np.ndarray | None = None
    groups: Sequence[str] | None = None  # in print, each group is a separate artist with this label
    values: np.ndarray | None = None  # the numbers that ``colour`` encodes, on the scene's colour bar


@dataclass(frozen=True, eq=False)
class Paths:
    """A polyline, broken at each row of NaN. ``join_segments`` builds one from pairs of endpoints."""

    xy: np.ndarray
    colour: str = INK
    width: float = 1.5
    _: KW_ONLY
    dashed: bool | tuple[float, ...] = False  # a tuple alternates the lengths of dashes and gaps, in pixels
    opacity: float = 1
    sets_limits: bool = True
    name: str = ""  # identifies the artist in print

    @property
    def dash_pattern(self) -> tuple[float, ...]:
        """The lengths of the dashes and gaps in pixels. It is empty for a solid line."""
        if isinstance(self.dashed, tuple):
            return self.dashed
        return (6, 4) if self.dashed else ()


@dataclass(frozen=True, eq=False)
class Shapes(InteractiveLayer):
    """Filled polygons with equal numbers of corners: an array of shapes by corners by (x, y)."""

    corners: np.ndarray
    colour: Colour = BLUE
    _: KW_ONLY
    opacity: float | np.ndarray = 1


@dataclass(frozen=True, eq=False)
class Bars(InteractiveLayer):
    """Bars centred ``at`` positions on the x axis (on y, if ``horizontal``), from ``start`` to ``end``."""

    at: np.ndarray
    end: np.ndarray
    colour: Colour = BLUE
    _: KW_ONLY
    start: float | np.ndarray = 0
    width: float | np.ndarray = 0.8
    horizontal: bool = False
    opacity: float | np.ndarray = 1


@dataclass(frozen=True, eq=False)
class Arrows(InteractiveLayer):
    """Arrows from ``start``, by default the origin, to each point."""

    xy: np.ndarray
    colour: str = INK
    width: float = 2
    _: KW_ONLY
    start: tuple[float, float] | np.ndarray = (0, 0)
    opacity: float = 1
    click_radius: float = 8  # the click radius around the head, in pixels


@dataclass(frozen=True, eq=False)
class Rule:
    """A line across the whole plot at ``x``, or at ``y``. With a ``key`` it can be dragged."""

    x: float | None = None
    y: float | None = None
    colour: str = INK
    width: float = 1
    dashed: bool = False
    key: str = ""


@dataclass(frozen=True, eq=False)
class Text(InteractiveLayer):
    """Text at fixed positions, shifted right and up by ``offset`` pixels."""

    xy: np.ndarray
    text: Sequence[str]
    colour: Colour = INK
    size: float = 13
    _: KW_ONLY
    align: Literal["start", "middle", "end"] = "middle"
    offset: tuple[float, float] = (0, 0)
    bold: bool = False
    italic: bool = False
    upright: bool = False  # rotated to read from the bottom up
    anchors: np.ndarray | None = None  # positions from which the text keeps its distance if the scale changes


@dataclass(frozen=True, eq=False)
class Labels(InteractiveLayer):
    """Names of points, placed without overlaps. Earlier names and earlier layers have priority.

    A name is adjacent to its point only if no other point of its kind is nearer. The first ``priority_count``
    names in view otherwise get a leader line, and later ones are omitted.
    """

    xy: np.ndarray
    text: Sequence[str]
    colour: Colour = INK
    size: float = 13
    _: KW_ONLY
    max_count: int = 80  # the maximum number shown with every point in view; zooming in raises it
    priority_count: int = 80
    max_in_view: int | None = None  # with more points than this in view, the layer is hidden
    bold: bool = False
    italic: bool = False
    outward: bool = False  # prefer the side away from the origin, as for the tips of arrows
    required: bool = False  # never omitted, and no other name covers these points


type Layer = Points | Paths | Shapes | Bars | Arrows | Rule | Text | Labels


@dataclass(frozen=True)
class Axis:
    """``limits`` and ``ticks`` (position: text) come from the data unless given. Either limit may be None."""

    title: str = ""
    limits: tuple[float | None, float | None] = (None, None)
    _: KW_ONLY
    ticks: Mapping[float, str] | None = None
    whole: bool = False  # ticks at integers only
    percent: bool = False  # 0.5 is written 50%
    visible: bool = True
    max_tick: float = np.inf  # no automatic tick is above this value
    end_padding: float = 0  # pixels added beyond the upper limit, for text at the ends of bars


@dataclass(frozen=True)
class LegendEntry:
    """One entry of the legend. An entry whose marker is ``"none"`` is the heading of those that follow."""

    text: str
    colour: str
    marker: Marker | Literal["line", "none"] = "circle"
    filled: bool = True


@dataclass(frozen=True)
class ColourBar:
    """The key to ``Points.values``: evenly spaced ``colours`` from the first limit to the second."""

    axis: Axis
    colours: Sequence[str]


@dataclass(frozen=True, eq=False)
class Scene:
    """Layers from the bottom up. ``size`` applies in print; a widget sets the size of each of its views."""

    layers: Sequence[Layer]
    x: Axis = Axis()
    y: Axis = Axis()
    _: KW_ONLY
    equal_units: bool = False
    title: str = ""
    legend: Sequence[LegendEntry] = ()
    colour_bar: ColourBar | None = None
    caption: str = ""
    size: tuple[int, int] = (480, 380)


type Scenes = Scene | Sequence[Scene] | Sequence[Sequence[Scene]]  # one panel, a row, or several rows


def arrange_in_rows(scenes: Scenes) -> list[list[Scene]]:
    """Return any arrangement of panels as a list of rows."""
    if isinstance(scenes, Scene):
        return [[scenes]]
    row = [scene for scene in scenes if isinstance(scene, Scene)]
    return [row] if row else [list(row) for row in scenes if not isinstance(row, Scene)]


def join_segments(starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Return separate line segments as the points of one ``Paths``."""
    starts, ends = np.broadcast_arrays(np.asarray(starts, float), np.asarray(ends, float))
    return np.stack([starts, ends, np.full_like(starts, np.nan)], axis=1).reshape(-1, 2)
