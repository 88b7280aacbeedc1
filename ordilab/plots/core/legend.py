"""Lay out the legend for the screen. It flows in lines above the plot, where it hides no data."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .colours import INK
from .labels import measure_text_width
from .scene import ColourBar, LegendEntry, Points, Scene, Shapes, Text

LINE_HEIGHT = 19
_FONT_SIZE, _ITEM_GAP = 13, 10
_STRIP_WIDTH = 90  # of a colour bar


class _Item(NamedTuple):
    """A symbol and its text. A colour bar is one item, with text at both ends."""

    source: LegendEntry | ColourBar
    prefix: str
    symbol_width: float
    text: str

    @property
    def symbol_start(self) -> float:
        return measure_text_width(self.prefix, _FONT_SIZE)

    @property
    def width(self) -> float:
        return self.symbol_start + self.symbol_width + measure_text_width(self.text, _FONT_SIZE)


def count_legend_lines(scene: Scene, width: float) -> int:
    return max((line + 1 for _, _, line in _flow_items(scene, width)), default=0)


def build_legend_marks(scene: Scene, width: float) -> Iterator[Points | Shapes | Text]:
    """Yield the legend's marks, in pixels from the left end of the middle of its first line."""
    for item, left, line in _flow_items(scene, width):
        start = np.array([left + item.symbol_start, -line * LINE_HEIGHT])
        texts = {item.text: start + np.array([item.symbol_width, 0])}
        if item.prefix:
            texts[item.prefix] = np.array([left, start[1]])
        yield Text(np.array(list(texts.values())), list(texts), INK, _FONT_SIZE, align="start")
        match item.source:
            case ColourBar(colours=colours):
                step = (_STRIP_WIDTH - 4) / len(colours)
                corners = np.array([(0, -5), (step + 0.5, -5), (step + 0.5, 5), (0, 5)])
                yield Shapes(start + corners + np.arange(len(colours))[:, None, None] * (step, 0), colours)
            case LegendEntry(marker="line", colour=colour):
                yield Shapes(start + np.array([[(0, -1.5), (18, -1.5), (18, 1.5), (0, 1.5)]]), colour)
            case LegendEntry(marker=marker, colour=colour) if marker != "none" and marker != "line":
                yield Points(
                    start + np.array([(6, 0)]),
                    colour,
                    10,
                    marker=marker,
                    filled=item.source.filled,
                    opacity=1,
                )


def _flow_items(scene: Scene, width: float) -> Iterator[tuple[_Item, float, int]]:
    """Yield each item with its left edge and the index of its line."""
    items = [
        _Item(entry, "", {"none": 0, "line": 22}.get(entry.marker, 15), entry.text) for entry in scene.legend
    ]
    if (bar := scene.colour_bar) is not None:
        low, high = _format_limits(bar)
        items.append(_Item(bar, f"{bar.axis.title}: {low} ", _STRIP_WIDTH, high))
    left, line = 0.0, 0
    for item in items:
        if left and left + item.width > width:
            left, line = 0.0, line + 1
        yield item, left, line
        left += item.width + _ITEM_GAP


def _format_limits(bar: ColourBar) -> tuple[str, str]:
    low, high = (
        (bar.axis.ticks or {}).get(limit or 0, f"{float(f'{limit:.4g}'):g}") for limit in bar.axis.limits
    )
    return low, high
