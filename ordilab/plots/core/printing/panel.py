"""Draw one scene in matplotlib axes: first the decorations, which decide the plot area, and then the data."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colorbar import Colorbar
from matplotlib.colorizer import Colorizer
from matplotlib.transforms import Bbox

from ..frame import TITLE_SIZE, Frame, compute_extent, fit_frame, truncate_ticks
from ..labels import measure_text_width
from ..layout import build_marks
from ..scene import Scene
from .legend import add_colour_bar, add_legend
from .marks import draw_mark
from .style import PIXELS_PER_INCH, PrintStyle
from .titles import set_panel_title

_CELL_PADDING = 5  # in the scene's pixels
_ESTIMATED_TICK_WIDTH = 55
_COLOUR_BAR_GAP, _COLOUR_BAR_WIDTH = 8, 11


class Panel:
    """A scene, and the axes that show it."""

    def __init__(self, ax: Axes, scene: Scene, style: PrintStyle, letter: str = "") -> None:
        self.ax, self.style, self.letter = ax, style, letter
        self.pixel = ax.figure.dpi / PIXELS_PER_INCH * style.scale  # a scene's pixel, in display units
        self.scene = truncate_ticks(scene, *0.55 * self._measure_area())
        self.extent = compute_extent(self.scene)
        self.colorbar: Colorbar | None = None
        self.colorizer: Colorizer | None = None

    def add_decorations(self) -> None:
        """Add everything outside the plot area."""
        ax, scene = self.ax, self.scene
        self._apply_frame()
        ax.set_xlabel(scene.x.title, parse_math=False)
        ax.set_ylabel(scene.y.title, parse_math=False)
        if not scene.x.visible:
            ax.spines["bottom"].set_visible(False)
        if not scene.y.visible:
            ax.spines["left"].set_visible(False)
        if not (scene.equal_units and scene.x.visible):
            ax.spines[["top", "right"]].set_visible(False)
        if scene.legend:
            # The area is still an estimate, which long tick labels will narrow.
            tick_widths = [measure_text_width(text, TITLE_SIZE) for text in (scene.y.ticks or {}).values()]
            width = self._measure_area()[0] - max(max(tick_widths, default=0) - _ESTIMATED_TICK_WIDTH, 0)
            add_legend(ax, scene.legend, width * self.style.point, self.style)
        if title := "  ".join(filter(None, [self.letter, scene.title])):
            set_panel_title(ax, title)
        if scene.colour_bar is not None:
            self.colorbar, self.colorizer = add_colour_bar(ax, scene.colour_bar)

    def measure_top_margin(self) -> float:
        area = self.ax.get_window_extent()
        return (self.ax.get_tightbbox(for_layout_only=True) or area).y1 - area.y1

    def fit_to_cell(self, cell: Bbox, top_margin: float) -> None:
        """Position the axes so that they and their decorations fill ``cell``, given in display units."""
        ax, padding = self.ax, _CELL_PADDING * self.pixel
        area = ax.get_window_extent()
        # The title and the legend are left out of the side margins: they move with the left edge.
        sides = Bbox.union(
            [area, *filter(None, [axis.get_tightbbox(for_layout_only=True) for axis in (ax.xaxis, ax.yaxis)])]
        )
        lower = cell.p0 + (area.p0 - sides.p0) + padding
        upper = cell.p1 - (max(sides.x1 - area.x1, 6 * self.pixel), top_margin) - np.float64(padding)
        if self.colorbar is not None:
            bar = self.colorbar.ax
            labels_width = (bar.get_tightbbox(for_layout_only=True) or area).x1 - bar.get_window_extent().x1
            upper[0] -= (_COLOUR_BAR_GAP + _COLOUR_BAR_WIDTH) * self.pixel + labels_width
        upper = np.maximum(upper, lower + 20 * self.pixel)
        inset = fit_frame(self.scene, tuple((upper - lower) / self.pixel), self.extent).inset * self.pixel
        if self.scene.legend and (legend := ax.get_legend()):
            inset = float(np.clip(cell.x1 - padding - lower[0] - legend.get_window_extent().width, 0, inset))
        lower[0], upper[0] = lower[0] + inset, upper[0] - inset
        self._set_position(ax, Bbox([lower, upper]))
        if self.colorbar is not None:
            left = upper[0] + _COLOUR_BAR_GAP * self.pixel
            self.colorbar.ax.set_box_aspect(None)
            self._set_position(
                self.colorbar.ax, Bbox([(left, lower[1]), (left + _COLOUR_BAR_WIDTH * self.pixel, upper[1])])
            )

    def draw_data(self) -> None:
        """Draw the marks, laid out for the area that the axes now have."""
        frame = self._apply_frame()
        marks = build_marks(self.scene, frame)
        for index, mark in enumerate(marks):
            draw_mark(self.ax, mark, frame, self.style, self.colorizer, zorder=3 + index / len(marks))
        if self.scene.equal_units:
            self.ax.set_aspect("equal")

    def _measure_area(self) -> np.ndarray:
        return (
            self.ax.get_position(original=True).transformed(self.ax.figure.transSubfigure).size / self.pixel
        )

    def _apply_frame(self) -> Frame:
        frame = fit_frame(self.scene, tuple(self._measure_area()), self.extent, narrow=False)
        for axis, ticks in ((self.ax.xaxis, frame.x_ticks), (self.ax.yaxis, frame.y_ticks)):
            axis.set_ticks(list(ticks), list(ticks.values()), parse_math=False)
        self.ax.tick_params("x", labelrotation=90 if frame.x_ticks_upright else 0)
        self.ax.set(xlim=frame.limits[:, 0], ylim=frame.limits[:, 1])
        return frame

    def _set_position(self, ax: Axes, box: Bbox) -> None:
        ax.set_position(box.transformed(ax.figure.transSubfigure.inverted()))
        ax.set_in_layout(True)  # set_position turns this off, and savefig(bbox_inches="tight") needs it
