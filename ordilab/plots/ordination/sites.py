"""The sites on a map: their points, their names and the outlines of their groups."""

import numpy as np

from ..._utils.formatting import format_labels
from ...data.labels import convert_to_text, format_level, require_indices
from ...methods.ordination.outlines import OUTLINES, compute_outline
from ..core import colours
from ..core.scene import Labels, Paths, Points
from .part import MapPart
from .styles import SiteStyle, build_site_style
from .view import MapView

_DASH_PATTERNS = ((), (8, 4), (2, 3), (10, 3, 2, 3), (16, 4), (8, 3, 2, 3, 2, 3), (4, 7))

# With labels="auto", sites are named once no more than this many are in view.
MAX_NAMED_WITH_SPECIES, _MAX_NAMED_ALONE = 35, 60
_MAX_NAMED_SELECTED = 6


def build_site_part(view: MapView) -> MapPart:
    part, style = MapPart(), build_site_style(view)
    selected = view.mark_labels(view.sites.index, view.options.selected, "site")
    _add_outlines(view, style, part)
    if view.options.show_sites or (part.background and style.groups is not None):
        part.legend += style.legend
    if not view.options.show_sites:
        return part
    xy, names = view.sites.to_numpy(), convert_to_text(view.sites.index).tolist()
    size, opacity = _compute_sizes(view, style, part)
    first_lines = _mark_coincident_sites(xy, names, part)
    points = Points(
        xy,
        style.colour,
        size,
        markers=style.markers,
        opacity=opacity,
        selected=selected,
        groups=None if style.groups is None else list(map(format_level, style.groups)),
        values=style.values,
        key="sites",
        ids=view.sites.index.tolist(),
        tips=["\n".join(lines) for lines in zip(first_lines, *style.tooltip_lines, strict=True)],
    )
    part.foreground.insert(0, points)
    part.colour_bar = style.colour_bar
    if view.options.labels != "none":
        part.labels += _build_labels(view, points, names, selected)
    return part


def _build_labels(view: MapView, points: Points, names: list[str], selected: np.ndarray) -> list[Labels]:
    colour = points.colour if isinstance(points.colour, str) else colours.MUTED

    def create_labels(rows: np.ndarray, max_in_view: int | None = None) -> Labels:
        texts, ids = [names[row] for row in rows], [points.ids[row] for row in rows]
        return Labels(
            points.xy[rows],
            texts,
            colour,
            max_count=60,
            priority_count=40,
            max_in_view=max_in_view,
            key="sites",
            ids=ids,
        )

    # Outlying sites come first, because their names are the most informative and have room.
    order = np.argsort(-np.linalg.norm(points.xy - points.xy.mean(axis=0), axis=1).round(9), kind="stable")
    is_priority = selected[order] & (selected.sum() <= _MAX_NAMED_SELECTED)
    layers = [create_labels(order[is_priority])]
    if view.options.labels in ("sites", "both"):
        layers.append(create_labels(order[~is_priority]))
    elif view.options.labels == "auto":
        max_in_view = MAX_NAMED_WITH_SPECIES if view.drawn_species.any() else _MAX_NAMED_ALONE
        layers.append(create_labels(order[~is_priority], max_in_view))
    return layers


def _add_outlines(view: MapView, style: SiteStyle, part: MapPart) -> None:
    kinds, groups = view.options.outline_kinds, style.groups
    if not kinds:
        return
    if groups is None:
        part.sentences.append(
            "No outlines are drawn, because the sites are not coloured or marked by groups."
        )
        return
    xy, weights = view.sites.to_numpy(), view.fit.site_weights
    # Each group has its own line style, for greyscale print, so the kinds alternate between thick and thin.
    closed_kinds = [kind for kind in kinds if kind != "spider"]
    descriptions = []
    for kind in kinds:
        is_thin = kind in closed_kinds[1::2]
        width = 1 if is_thin or kind == "spider" else 2
        for code, colour in enumerate(style.group_colours):
            members = groups.codes == code
            path = compute_outline(xy[members], kind, None if weights is None else weights[members])
            dashes = () if kind == "spider" else _DASH_PATTERNS[code % len(_DASH_PATTERNS)]
            part.background.append(
                Paths(path, colour, width, dashed=dashes, opacity=0.8, name=f"outline-{kind}")
            )
        descriptions.append(f"{'Thin outlines' if is_thin else 'Outlines'} are {OUTLINES[kind]}.")
    part.sentences += descriptions


def _compute_sizes(
    view: MapView, style: SiteStyle, part: MapPart
) -> tuple[float | np.ndarray, float | np.ndarray]:
    """Return the size and the opacity of the sites: uniform, or by the abundance of the picked species."""
    name, table = view.options.picked_species, view.fit.species
    if name is None or table is None:
        return float(np.clip(60 / len(view.sites) ** 0.38, 4.5, 11)), 0.8
    abundances = table.to_numpy()[:, require_indices(table.columns, [name], "species")[0]]
    style.tooltip_lines.append([f"{name}: {value:.4g}" for value in abundances])
    part.sentences.append(f"The larger a site, the more {name} it holds.")
    if abundances.min() >= 0:
        part.sentences.append(f"It was found at {np.count_nonzero(abundances)} of {len(abundances)} sites.")
    shifted = abundances - min(abundances.min(), 0)
    sizes = np.where(shifted > 0, 6 + 17 * np.sqrt(shifted / (shifted.max() or 1)), 4.5)
    return sizes, np.where(shifted > 0, 0.7, 0.5)


def _mark_coincident_sites(xy: np.ndarray, names: list[str], part: MapPart) -> list[str]:
    """Mark the positions that several sites share, and return the first line of each site's tooltip."""
    positions = np.round(xy / (np.ptp(xy) or 1), 6) @ [1, 1j]
    _, first_rows, position_indices, counts = np.unique(
        positions, return_index=True, return_inverse=True, return_counts=True
    )
    lines, shared = list(names), np.flatnonzero(counts > 1)
    for index in shared:
        rows = np.flatnonzero(position_indices == index)
        line = f"{len(rows)} sites on one spot: {format_labels(names[row] for row in rows)}"
        for row in rows:
            lines[row] = line
    if len(shared):
        texts = [f"×{count}" for count in counts[shared]]
        part.foreground.append(Points(xy[first_rows[shared]], colours.SITES, 16, filled=False))
        part.labels.append(Labels(xy[first_rows[shared]], texts, colours.SITES, 12, max_count=15, bold=True))
        part.sentences.append(f"{texts[0]} marks {counts[shared[0]]} sites on one spot.")
    return lines
