"""Arrange scenes as the panels of a matplotlib figure."""

import io
import string
import textwrap
from collections.abc import Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from ..._utils.arguments import validate_number
from ...exceptions import DataError
from .colours import MUTED
from .legend import LINE_HEIGHT, count_legend_lines
from .printing.panel import Panel
from .printing.style import PIXELS_PER_INCH, PrintStyle
from .printing.titles import align_titles, list_row_axes
from .scene import Scene, Scenes, arrange_in_rows

_MM_PER_INCH = 25.4
_MIN_PANEL_FACTOR, _MIN_PANEL_WIDTH = 0.65, 280  # a row wraps if a panel would fall below both
_CAPTION_SIZE, _CAPTION_LINE_HEIGHT, _CAPTION_MARGIN = 12, 16, 8
_SAVE_SETTINGS: dict[Any, Any] = {
    "pdf.fonttype": 42,
    "ps.fonttype": 42,
    "svg.fonttype": "none",
    "savefig.dpi": 300,
}


class PrintFigure(Figure):
    """A figure that a notebook shows without pyplot, and that saves at 300 dpi with editable text."""

    def savefig(self, *arguments: Any, **options: Any) -> None:
        defaults = {
            name: value
            for name, value in _SAVE_SETTINGS.items()
            if matplotlib.rcParams[name] == matplotlib.rcParamsDefault[name]
        }
        with matplotlib.rc_context(defaults):
            super().savefig(*arguments, **options)

    def _repr_png_(self) -> bytes:
        buffer = io.BytesIO()
        super().savefig(buffer, format="png", dpi=PIXELS_PER_INCH, metadata={"Software": None})
        return buffer.getvalue()


def create_figure(
    scenes: Scenes,
    ax: Axes | Sequence[Axes] | np.ndarray | None = None,
    *,
    size: tuple[int, int] | None = None,
    caption: bool = True,
    width_mm: float | None = None,
    font_size: float | None = None,
    panel_letters: bool | str | Sequence[str] = False,
) -> Figure:
    """Draw scenes in a new figure, or in existing axes, following matplotlib's ``rcParams``.

    Parameters
    ----------
    scenes : Scene, row of scenes, or rows of scenes
        The panels.
    ax : Axes or sequence of Axes, optional
        Existing axes, one for each panel; a single one gets the first panel. No caption is drawn.
    size : (int, int), optional
        The size of each panel, in pixels at 96 to the inch.
    caption : bool
        Whether to print the sentences on how to read the figure.
    width_mm : float, optional
        The width of the whole figure, such as 85 or 174. The panels keep their proportions, plus the
        height of their legends. Panels that would be too narrow for their text are stacked instead.
    font_size : float, optional
        The base font size in points, in place of ``rcParams["font.size"]``. Markers and lines scale with it.
    panel_letters : bool, str or sequence of str
        True labels the panels (a), (b), ... One letter is the first of the series. A list is used as it is.
    """
    rows = arrange_in_rows(scenes)
    letters = _list_letters(panel_letters, sum(map(len, rows)))
    if font_size is not None:
        validate_number("font_size", font_size, 3, 72)
    with matplotlib.rc_context({} if font_size is None else {"font.size": font_size}):
        if ax is not None:
            return _draw_in_axes(
                [scene for row in rows for scene in row], list(np.ravel(np.asarray(ax))), letters
            )
        return _draw_new_figure(*_arrange_panels(rows, size, width_mm), letters, caption)


def _list_letters(panel_letters: bool | str | Sequence[str], panel_count: int) -> list[str]:
    if not panel_letters:
        return [""] * panel_count
    first = "a" if panel_letters is True else panel_letters
    if isinstance(first, str) and len(first) == 1 and first in string.ascii_letters:
        return [f"({chr(ord(first) + index)})" for index in range(panel_count)]
    letters = [first] if isinstance(first, str) else list(first)
    if len(letters) < panel_count:
        raise DataError(
            f"panel_letters has {len(letters)} entries for {panel_count} panels. Give one for each, or True.",
            argument="panel_letters",
        )
    return letters


def _arrange_panels(
    rows: list[list[Scene]], size: tuple[int, int] | None, width_mm: float | None
) -> tuple[list[list[Scene]], list[np.ndarray]]:
    """Return the rows of panels and, for each row, the width and height of each panel in pixels."""
    if size is not None:
        if np.shape(size) != (2,):
            raise DataError(f"size must be a width and a height in pixels, not {size!r}.", argument="size")
        for length in size:
            validate_number("size", length, 50, 10_000)
    sizes = [np.array([size or scene.size for scene in row], dtype=float) for row in rows]
    if width_mm is None:
        return rows, sizes
    validate_number("width_mm", width_mm, 20, 2_000)
    width, scale = width_mm / _MM_PER_INCH * PIXELS_PER_INCH, PrintStyle().scale
    factor = width / max(row[:, 0].sum() for row in sizes)
    sizes = [row * factor for row in sizes]
    if size is not None:
        return rows, sizes
    if not all(_is_legible(row, factor / scale) for row in rows if len(row) > 1):
        rows = [part for row in rows for part in _wrap_row(row, width / scale)]
        sizes = [_fill_width(row, width / scale) * scale for row in rows]
    # A legend wraps in a narrow panel, and must not take the plot's height.
    for row, row_sizes in zip(rows, sizes, strict=True):
        widths = 0.7 * row_sizes[:, 0] / scale
        row_sizes[:, 1] += max(map(count_legend_lines, row, widths, strict=True)) * LINE_HEIGHT * scale
    return rows, sizes


def _is_legible(row: list[Scene], factor: float) -> bool:
    """Return whether every panel holds its text after its size, but not its font, is scaled by ``factor``."""
    return factor >= _MIN_PANEL_FACTOR or min(scene.size[0] for scene in row) * factor >= _MIN_PANEL_WIDTH


def _wrap_row(row: list[Scene], width: float) -> list[list[Scene]]:
    """Split ``row`` into rows that are legible at ``width``, in the scenes' pixels."""
    rows = [row[:1]]
    for scene in row[1:]:
        extended = [*rows[-1], scene]
        if _is_legible(extended, width / sum(panel.size[0] for panel in extended)):
            rows[-1] = extended
        else:
            rows.append([scene])
    return rows


def _fill_width(row: list[Scene], width: float) -> np.ndarray:
    """Return panel sizes whose widths sum to ``width``. Only maps change height: charts need it for ticks."""
    sizes = np.array([scene.size for scene in row], dtype=float)
    factor = width / sizes[:, 0].sum()
    return sizes * [(factor, factor if scene.equal_units else 1) for scene in row]


def _draw_in_axes(scenes: list[Scene], axes: list[Axes], letters: list[str]) -> Figure:
    style, figure = PrintStyle(), axes[0].get_figure(root=True)
    assert figure is not None
    panels = [
        Panel(ax, scene, style, letter) for ax, scene, letter in zip(axes, scenes, letters, strict=False)
    ]
    for panel in panels:
        panel.add_decorations()
        align_titles(list_row_axes(panel.ax))
    if (engine := figure.get_layout_engine()) is not None:
        engine.execute(figure)  # labels are placed for the final size of the axes
    for panel in panels:
        panel.draw_data()
    return figure


def _draw_new_figure(
    rows: list[list[Scene]], sizes: list[np.ndarray], letters: list[str], caption: bool
) -> Figure:
    style = PrintStyle()
    width = max(row[:, 0].sum() for row in sizes)
    lines = _wrap_caption(rows, width / style.scale) if caption else []
    caption_height = (_CAPTION_LINE_HEIGHT * len(lines) + _CAPTION_MARGIN) * style.scale if lines else 0
    height = sum(row[:, 1].max() for row in sizes) + caption_height
    figure = PrintFigure((width / PIXELS_PER_INCH, height / PIXELS_PER_INCH), PIXELS_PER_INCH)
    figure.set_layout_engine("none")
    FigureCanvasAgg(figure)  # one renderer for all measurements of text
    remaining_letters, top = iter(letters), height
    for row, row_sizes in zip(rows, sizes, strict=True):
        lefts = np.cumsum(row_sizes[:, 0]) - row_sizes[:, 0]
        cells = [
            Bbox.from_bounds(left, top - size[1], *size) for left, size in zip(lefts, row_sizes, strict=True)
        ]
        panels = [
            Panel(_add_axes(figure, cell, style), scene, style, next(remaining_letters))
            for scene, cell in zip(row, cells, strict=True)
        ]
        _draw_row(panels, cells)
        top -= row_sizes[:, 1].max()
    if lines:
        figure.text(
            _CAPTION_MARGIN * style.scale / width,
            (caption_height - 3) / height,
            "\n".join(lines),
            size=_CAPTION_SIZE * style.point,
            color=style.convert_colour(MUTED),
            verticalalignment="top",
            linespacing=1.3,
            parse_math=False,
            gid="caption",
        )
    return figure


def _add_axes(figure: Figure, cell: Bbox, style: PrintStyle) -> Axes:
    """Add axes of about their final size, on which the decorations can be measured."""
    estimate = cell.shrunk(max(1 - 70 * style.scale / cell.width, 0.3), 0.85).anchored("NE", cell)
    return figure.add_axes(estimate.transformed(figure.transFigure.inverted()).bounds)


def _draw_row(panels: list[Panel], cells: list[Bbox]) -> None:
    """Draw panels side by side. Maps get equal top margins, so that their frames line up."""
    for panel in panels:
        panel.add_decorations()
    maps = [panel for panel in panels if panel.scene.equal_units]
    align_titles(panel.ax for panel in maps)
    margins = {panel: panel.measure_top_margin() for panel in panels}
    for panel, cell in zip(panels, cells, strict=True):
        panel.fit_to_cell(cell, max(margins[other] for other in maps) if panel in maps else margins[panel])
        panel.draw_data()


def _wrap_caption(rows: list[list[Scene]], width: float) -> list[str]:
    text = " ".join(dict.fromkeys(scene.caption for row in rows for scene in row)).strip()
    return textwrap.wrap(text, max(int((width - 2 * _CAPTION_MARGIN) / (0.56 * _CAPTION_SIZE)), 10))
