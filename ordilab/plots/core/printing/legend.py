"""Add a scene's legend and colour bar to matplotlib axes."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colorbar import Colorbar
from matplotlib.colorizer import Colorizer, ColorizingArtist
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.offsetbox import HPacker, VPacker

from ..scene import ColourBar, LegendEntry
from .style import PrintStyle, create_colormap, create_marker

_ENTRY_GAP, _LINE_GAP = 0.9, 0.3  # in font sizes


def add_legend(ax: Axes, entries: Sequence[LegendEntry], width: float, style: PrintStyle) -> Legend:
    """Add a legend above ``ax``, wrapped into lines of at most ``width`` points."""
    legend = ax.legend(
        [_create_handle(entry, style) for entry in entries],
        [entry.text for entry in entries],
        loc="lower left",
        bbox_to_anchor=(0, 1),
        frameon=False,
        borderaxespad=0.2,
        borderpad=0.1,
        handlelength=1.1,
        handletextpad=0.4,
    )
    for text in legend.get_texts():
        text.set_parse_math(False)
    # Legend offers only a grid, in which one long heading widens a whole column. Repack its boxes in lines.
    *boxes, grid = legend.findobj(HPacker)
    for entry, box in zip(entries, boxes, strict=True):
        box.get_children()[0].set_visible(entry.marker != "none")
    font_size = legend.prop.get_size_in_points()
    gap = _ENTRY_GAP * font_size
    widths = np.array([box.get_window_extent().width for box in boxes]) * 72 / ax.figure.dpi
    lines: list[Artist] = [
        HPacker(pad=0, sep=gap, children=[boxes[index] for index in line])
        for line in _wrap_entries(entries, widths + gap, width + gap)
    ]
    column = VPacker(pad=0, sep=_LINE_GAP * font_size, align="left", children=lines)
    column.set_figure(ax.figure)
    grid.get_children()[:] = [column]
    return legend


def measure_legend_height(ax: Axes) -> float:
    """Return the height of the legend of ``ax`` in points, or 0 if it has none."""
    legend = ax.get_legend()
    return 0.0 if legend is None else legend.get_window_extent().height * 72 / ax.figure.dpi


def add_colour_bar(ax: Axes, bar: ColourBar) -> tuple[Colorbar, Colorizer]:
    """Add a colour bar beside ``ax``. Points that share its ``colorizer`` follow later changes to it."""
    colorizer = Colorizer(create_colormap(bar.colours))
    colorizer.set_clim(*bar.axis.limits)
    colorbar = ax.figure.colorbar(ColorizingArtist(colorizer), ax=ax, fraction=0.05, pad=0.03, aspect=25)
    colorbar.set_label(bar.axis.title, parse_math=False)
    if bar.axis.ticks is not None:
        colorbar.set_ticks(list(bar.axis.ticks), labels=list(bar.axis.ticks.values()))
    return colorbar, colorizer


def _wrap_entries(entries: Sequence[LegendEntry], widths: np.ndarray, max_width: float) -> list[list[int]]:
    """Return the indices of the entries in each line. Unless one line holds all, each heading starts one."""
    if widths.sum() <= max_width:
        return [list(range(len(entries)))]
    starts = [index for index, entry in enumerate(entries) if index == 0 or entry.marker == "none"]
    lines: list[list[int]] = []
    for start, end in pairwise([*starts, len(entries)]):
        lines.append([start])
        # A heading gets its own line if that keeps all its entries in the next one.
        if (
            entries[start].marker == "none"
            and 0 < widths[start + 1 : end].sum() <= max_width < widths[start:end].sum()
        ):
            lines.append(list(range(start + 1, end)))
            continue
        for index in range(start + 1, end):
            if widths[[*lines[-1], index]].sum() > max_width:
                lines.append([])
            lines[-1].append(index)
    return lines


def _create_handle(entry: LegendEntry, style: PrintStyle) -> Line2D:
    colour = style.convert_colour(entry.colour)
    if entry.marker == "none":
        return Line2D([], [], visible=False)
    if entry.marker == "line":
        return Line2D([], [], color=colour, linewidth=2.2 * style.line_width, linestyle="-", marker="")
    marker, size_factor = create_marker(entry.marker)
    size = 9 * size_factor * style.marker_size
    return Line2D(
        [],
        [],
        color=colour,
        linestyle="",
        marker=marker,
        markersize=size,
        markerfacecolor=colour if entry.filled else "none",
        markeredgewidth=0 if entry.filled else 1.5 * style.line_width,
    )
