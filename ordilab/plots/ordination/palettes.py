"""Resolve the ``palette`` option to colours. matplotlib is imported only if a palette is given."""

from collections.abc import Hashable, Iterable, Mapping, Sequence

import numpy as np

from ..._utils.formatting import format_labels
from ...data.labels import find_indices, format_level
from ...exceptions import Cause, DataError
from ..core.colours import get_category_colour, interpolate_colours
from .options import Palette

_RAMP_STEP_COUNT = 64


def resolve_group_colours(palette: Palette | None, levels: Sequence[Hashable]) -> list[str]:
    """Return one colour for each level. Levels that a dict omits keep their default colours."""
    defaults = [get_category_colour(index) for index in range(len(levels))]
    if palette is None:
        return defaults
    if isinstance(palette, Mapping):
        indices, colours = find_indices(palette, levels), _convert_to_hex(palette.values())
        indices = np.where(indices < 0, find_indices(palette, map(format_level, levels)), indices)
        if (indices < 0).all():
            raise DataError(
                f"palette names {format_labels(palette)}, but the groups are {format_labels(levels)}.",
                Cause.UNKNOWN_LABELS,
                labels=palette,
                argument="palette",
            )
        return [
            default if index < 0 else colours[index] for index, default in zip(indices, defaults, strict=True)
        ]
    colours = (
        _sample_colormap(palette, len(levels), discrete=True)
        if isinstance(palette, str)
        else _convert_to_hex(palette)
    )
    if not colours:
        raise DataError("palette must hold at least one colour.", argument="palette")
    return [colours[index % len(colours)] for index in range(len(levels))]


def resolve_ramp(palette: Palette | None) -> list[str]:
    """Return evenly spaced colours for a quantitative variable."""
    if palette is None or isinstance(palette, Mapping):
        return interpolate_colours(np.linspace(0, 1, _RAMP_STEP_COUNT))
    if isinstance(palette, str):
        return _sample_colormap(palette, _RAMP_STEP_COUNT, discrete=False)
    from matplotlib.colors import LinearSegmentedColormap

    stops = resolve_group_colours(palette, range(max(len(palette), 2)))
    return _convert_to_hex(LinearSegmentedColormap.from_list("", stops)(np.linspace(0, 1, _RAMP_STEP_COUNT)))


def _sample_colormap(name: str, count: int, discrete: bool) -> list[str]:
    from matplotlib import colormaps

    if name not in colormaps:
        return _convert_to_hex([name] * count)
    colormap = colormaps[name]
    is_qualitative = discrete and colormap.N <= 20
    return _convert_to_hex(
        colormap(np.arange(count) % colormap.N if is_qualitative else np.linspace(0, 1, count))
    )


def _convert_to_hex(colours: Iterable) -> list[str]:
    from matplotlib.colors import to_hex

    converted = []
    for colour in colours:
        try:
            converted.append(to_hex(colour))
        except ValueError:
            raise DataError(
                f"palette holds {colour!r}, which is neither a matplotlib colour nor the name of a colormap.",
                labels=[str(colour)],
                argument="palette",
            ) from None
    return converted
