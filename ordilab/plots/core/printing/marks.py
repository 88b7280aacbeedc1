"""Draw marks as matplotlib artists. Each artist's ``gid`` names its layer, so that users can restyle it."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colorizer import Colorizer

from ..frame import Frame
from ..layout import Mark
from ..markers import get_markers
from ..scene import Paths, Points, Shapes, Text
from .style import PrintStyle, create_marker

_ALIGNMENTS = {"start": "left", "middle": "center", "end": "right"}


def draw_mark(
    ax: Axes, mark: Mark, frame: Frame, style: PrintStyle, colorizer: Colorizer | None, zorder: float
) -> None:
    """Draw one mark. Transparent marks exist for the pointer only, and are omitted."""
    match mark:
        case Points() if np.any(mark.opacity):
            _draw_points(ax, mark, style, colorizer, zorder)
        case Paths():
            dashes = [length / mark.width for length in mark.dash_pattern]  # matplotlib scales by the width
            ax.plot(
                *mark.xy.T,
                color=style.convert_colour(mark.colour),
                linestyle=(0, dashes) if dashes else "-",
                linewidth=mark.width * style.line_width,
                marker="",
                alpha=mark.opacity,
                solid_capstyle="butt",
                gid=mark.name or None,
                zorder=zorder,
            )
        case Shapes() if np.any(mark.opacity):
            colours = style.convert_colours(mark.colour, len(mark.corners))
            colours[:, 3] = mark.opacity
            ax.add_collection(
                PolyCollection(
                    list(mark.corners), facecolors=colours, linewidths=0, gid=mark.key or None, zorder=zorder
                ),
                autolim=False,
            )
        case Text():
            _draw_text(ax, mark, frame, style, zorder)


def _draw_points(
    ax: Axes, points: Points, style: PrintStyle, colorizer: Colorizer | None, zorder: float
) -> None:
    """Draw one collection for each combination of group and marker."""
    count = len(points.xy)
    colours, sizes = style.convert_colours(points.colour, count), np.broadcast_to(points.size, count)
    opacities = np.broadcast_to(points.opacity, count).astype(float)
    colours[:, 3] = opacities
    rows_by_series: dict[Any, list[int]] = {}
    for row, series in enumerate(
        zip(points.groups or [points.key] * count, get_markers(points), strict=True)
    ):
        rows_by_series.setdefault(series, []).append(row)
    for (label, marker), rows in rows_by_series.items():
        shape, size_factor = create_marker(marker)
        paint: dict[str, Any]
        if points.values is not None and colorizer is not None:
            paint = {
                "c": points.values[rows],
                "colorizer": colorizer,
                "alpha": opacities[rows],
                "plotnonfinite": True,
            }
        else:
            paint = {"facecolors": colours[rows] if points.filled else "none"}
        paint["edgecolors"] = "none" if points.filled else colours[rows]
        ax.scatter(
            points.xy[rows, 0],
            points.xy[rows, 1],
            s=(sizes[rows] * size_factor * style.marker_size) ** 2,
            marker=shape,
            linewidths=1.5 * style.line_width,
            label=label or None,
            gid=points.key or None,
            zorder=zorder,
            **paint,
        )


def _draw_text(ax: Axes, text: Text, frame: Frame, style: PrintStyle, zorder: float) -> None:
    """Draw annotations with offsets in points, so that labels follow their points on a resize."""
    anchors = text.xy if text.anchors is None else text.anchors
    offsets = ((text.xy - anchors) * frame.pixels_per_unit + text.offset) * style.point
    colours = style.convert_colours(text.colour, len(anchors))
    for label, anchor, offset, colour in zip(text.text, anchors, offsets, colours, strict=True):
        ax.annotate(
            label,
            tuple(anchor),
            tuple(offset),
            textcoords="offset points",
            annotation_clip=False,
            color=colour,
            size=text.size * style.point,
            weight="bold" if text.bold else None,
            style="italic" if text.italic else None,
            horizontalalignment=_ALIGNMENTS[text.align],
            verticalalignment="center",
            rotation=90 if text.upright else 0,
            rotation_mode="anchor",
            parse_math=False,
            in_layout=False,
            gid=f"{text.key}-label" if text.key else None,
            zorder=zorder,
        )
