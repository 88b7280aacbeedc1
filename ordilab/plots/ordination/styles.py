"""Encode environmental variables as the colours and markers of the sites."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ..._utils.formatting import format_labels
from ...data.labels import convert_to_text, format_level
from ...data.variables import (
    VariableType,
    classify_variable,
    convert_to_factor,
    convert_variable,
    is_quantitative,
)
from ...exceptions import Cause, DataError
from ..core import colours
from ..core.markers import GROUP_MARKERS
from ..core.scene import Axis, Colour, ColourBar, LegendEntry, Marker
from .palettes import resolve_group_colours, resolve_ramp
from .view import MapView

MAX_GROUP_COUNT = 21
_MISSING = "missing"


@dataclass
class SiteStyle:
    """The appearance of the sites, with its legend. ``groups`` are those that outlines enclose."""

    colour: Colour = colours.SITES
    markers: list[Marker] | None = None
    values: np.ndarray | None = None
    groups: pd.Categorical | None = None
    group_colours: list[str] = field(default_factory=list)
    legend: list[LegendEntry] = field(default_factory=list)
    colour_bar: ColourBar | None = None
    tooltip_lines: list[list[str]] = field(default_factory=list)


def can_outline(values: pd.Series) -> bool:
    """Return whether a variable defines groups: a factor, or a number with few and repeated values."""
    level_count = values.nunique()
    if not is_quantitative(values):
        return level_count <= MAX_GROUP_COUNT
    return level_count <= min(MAX_GROUP_COUNT, len(values) / 2)


def build_site_style(view: MapView) -> SiteStyle:
    options, style = view.options, SiteStyle()
    if options.colour_by is not None:
        values = _get_variable(view, options.colour_by, "colour_by")
        requests_groups = (
            options.marker_by == options.colour_by
            or isinstance(options.palette, Mapping)
            or (options.outline_kinds and options.marker_by is None)
        )
        if is_quantitative(values) and not (requests_groups and can_outline(values)):
            _colour_by_value(view, values, style)
        else:
            _colour_by_group(view, values, style)
    elif options.palette is not None and not isinstance(options.palette, Mapping):
        style.colour = resolve_group_colours(options.palette, ["sites"])[0]
    if options.marker_by not in (None, options.colour_by):
        _mark_by_group(_get_variable(view, options.marker_by, "marker_by"), style)
    if options.colour_by is None and options.marker_by is None and isinstance(style.colour, str):
        style.legend.append(LegendEntry("sites", style.colour))
    return style


def _get_variable(view: MapView, name: Hashable, argument: str) -> pd.Series:
    if not isinstance(name, Hashable):
        raise DataError(
            f"{argument} takes a Series or the name of a column of env, not a {type(name).__name__}.",
            Cause.WRONG_TYPE,
            argument=argument,
        )
    if name not in view.env.columns:
        hint = (
            f"It has {format_labels(view.env.columns, max_count=30)}." if view.env.shape[1] else "Pass env=."
        )
        raise DataError(
            f"The environment has no variable '{name}' for {argument}. {hint}",
            Cause.UNKNOWN_LABELS,
            labels=[name],
            argument=argument,
        )
    return view.env[name]


def _colour_by_value(view: MapView, variable: pd.Series, style: SiteStyle) -> None:
    values = np.asarray(convert_variable(variable))
    missing = ~np.isfinite(values)
    low, high = (0.0, 1.0) if missing.all() else (values[~missing].min(), values[~missing].max())
    ramp = resolve_ramp(view.options.palette)
    steps = np.rint(np.where(missing, 0, values - low) / (high - low or 1) * (len(ramp) - 1)).astype(int)
    style.colour = np.where(missing, colours.FAINT, np.array(ramp)[steps]).tolist()
    style.values = np.where(missing, np.nan, values)
    ticks = None
    if classify_variable(variable) is VariableType.DATE:
        texts = convert_to_text(variable).tolist()
        ticks = {value: text for value, text in zip(values, texts, strict=True) if value in (low, high)}
    else:
        texts = [f"{value:g}" for value in values]
    style.colour_bar = ColourBar(Axis(str(variable.name), (low, high), ticks=ticks), ramp)
    if missing.any():
        style.legend.append(LegendEntry(f"{variable.name} {_MISSING}", colours.FAINT))
    style.tooltip_lines.append([f"{variable.name}: {text}" for text in np.where(missing, _MISSING, texts)])


def _colour_by_group(view: MapView, variable: pd.Series, style: SiteStyle) -> None:
    """Give each group a colour and, unless ``marker_by`` uses the markers, a marker for greyscale print."""
    groups = style.groups = _convert_to_groups(variable, MAX_GROUP_COUNT, "colour_by")
    style.group_colours = resolve_group_colours(view.options.palette, list(groups.categories))
    varies_markers = view.options.marker_by in (None, variable.name)
    markers = [
        GROUP_MARKERS[code % len(GROUP_MARKERS) if varies_markers else 0]
        for code in range(len(groups.categories))
    ]
    missing_marker = GROUP_MARKERS[-1 if varies_markers else 0]
    style.colour, style.markers = _apply_groups(
        variable, groups, style.group_colours, markers, style, missing_marker
    )


def _mark_by_group(variable: pd.Series, style: SiteStyle) -> None:
    groups = _convert_to_groups(variable, len(GROUP_MARKERS) - int(variable.hasnans), "marker_by")
    colour = style.colour if isinstance(style.colour, str) else colours.MUTED
    level_colours, markers = [colour] * len(groups.categories), list(GROUP_MARKERS[: len(groups.categories)])
    style.markers = _apply_groups(variable, groups, level_colours, markers, style, GROUP_MARKERS[-1])[1]
    if style.groups is None:
        style.groups, style.group_colours = groups, level_colours


def _apply_groups(
    variable: pd.Series,
    groups: pd.Categorical,
    level_colours: list[str],
    level_markers: list[Marker],
    style: SiteStyle,
    missing_marker: Marker,
) -> tuple[list[str], list[Marker]]:
    """Add the legend and tooltips for ``groups``, and return the colour and the marker of each site."""
    names = list(map(format_level, groups.categories))
    entries = list(map(LegendEntry, names, level_colours, level_markers, strict=True))
    # A missing value has the code -1, which selects the last entry.
    if (groups.codes < 0).any():
        entries.append(LegendEntry(_MISSING, colours.FAINT, missing_marker))
    style.legend += [LegendEntry(f"{variable.name}:", colours.INK, "none"), *entries]
    style.tooltip_lines.append([f"{variable.name}: {entries[code].text}" for code in groups.codes])
    markers = [*level_markers, missing_marker]
    return [entries[code].colour for code in groups.codes], [markers[code] for code in groups.codes]


def _convert_to_groups(variable: pd.Series, max_count: int, argument: str) -> pd.Categorical:
    groups = convert_to_factor(variable)
    if len(groups.categories) > max_count:
        convert_variable(variable)  # numbers held as text get their own, more specific error
        raise DataError(
            f"'{variable.name}' has {len(groups.categories)} groups, and {argument} can distinguish at most "
            f"{max_count}. Merge some, or use another variable.",
            Cause.SIZE_LIMIT,
            argument=argument,
        )
    return groups
