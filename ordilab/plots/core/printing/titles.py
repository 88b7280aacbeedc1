"""Set the titles and letters of panels, above their legends."""

from collections.abc import Iterable

from matplotlib.axes import Axes
from matplotlib.text import Text
from matplotlib.transforms import ScaledTranslation

from .legend import measure_legend_height

_TITLE_GID = "panel-title"
_GAP = 5  # points


def set_panel_title(ax: Axes, title: str) -> None:
    """Set the left title of ``ax``, above its legend."""
    ax.set_title(title, loc="left", y=1, parse_math=False, weight="bold", size="medium", gid=_TITLE_GID)
    align_titles([ax])


def align_titles(axes: Iterable[Axes]) -> None:
    """Put the first lines of the panel titles, and so their letters, equally far above their frames."""
    titles = {
        ax: child
        for ax in axes
        for child in ax.get_children()
        if isinstance(child, Text) and child.get_gid() == _TITLE_GID
    }
    heights = {ax: _measure_ascent(title) * 72 / ax.figure.dpi for ax, title in titles.items()}
    top = max((measure_legend_height(ax) + _GAP + height for ax, height in heights.items()), default=0.0)
    for ax, title in titles.items():
        offset = ScaledTranslation(0, (top - heights[ax]) / 72, ax.figure.dpi_scale_trans)
        title.set_transform(ax.transAxes + offset)
        if len(titles) > 1:
            ax.set_anchor("N")  # equal units may shorten the frame, which must not lower its title


def _measure_ascent(title: Text) -> float:
    """Return the distance in pixels from the last baseline of ``title`` to its top."""
    return title.get_window_extent().y1 - title.get_transform().transform(title.get_position())[1]


def list_row_axes(ax: Axes) -> list[Axes]:
    """Return the axes in the subplot row of ``ax``, including those that earlier calls drew in."""
    if (spec := ax.get_subplotspec()) is None:
        return [ax]
    return [
        other
        for other in ax.figure.axes
        if (other_spec := other.get_subplotspec()) is not None
        and (other_spec.get_gridspec(), other_spec.rowspan) == (spec.get_gridspec(), spec.rowspan)
    ]
