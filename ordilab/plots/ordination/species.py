"""The species on a map: arrows under a linear response model, and points otherwise."""

import numpy as np

from ...data.labels import convert_to_text
from ...methods.ordination.pca import PCA
from ..core.colours import SPECIES
from ..core.scene import Arrows, Labels, LegendEntry, Points
from .abbreviation import abbreviate_names
from .part import MapPart, scale_arrows
from .view import MapView

_PROMINENT_POINT_COUNT, _PROMINENT_ARROW_COUNT = 35, 10
_AUTO_LABEL_COUNT, _AUTO_LEADER_COUNT, _MAX_LABEL_COUNT = 20, 10, 60


def build_species_part(view: MapView) -> MapPart:
    part, as_arrows, drawn = MapPart(), view.fit.response == "linear", view.drawn_species
    if not drawn.any():
        return part
    scores, highlighted = view.species[drawn], view.highlighted_species[drawn]
    xy, ids = scores.to_numpy(), scores.index.tolist()
    tips = [f"{name}\nfit on these axes: {fit:.0%}" for name, fit in view.species_fit[scores.index].items()]
    prominent_count = _PROMINENT_ARROW_COUNT if as_arrows else _PROMINENT_POINT_COUNT
    if view.options.max_species is not None and len(xy) <= _MAX_LABEL_COUNT:
        prominent_count = len(xy)
    prominent = highlighted | (np.arange(len(xy)) < prominent_count)
    if as_arrows:
        xy = scale_arrows(view, xy)
        if highlighted.any():
            prominent = highlighted
        elif view.options.max_species is None:  # the names of very short arrows would crowd the origin
            lengths = np.linalg.norm(xy, axis=1)
            prominent &= lengths > 0.08 * lengths.max()
        rows = np.flatnonzero(prominent)
        width = 3 if highlighted.any() else 1.8
        part.background += [
            Arrows(xy[~prominent], SPECIES, 1, opacity=0.35),
            Arrows(
                xy[rows],
                SPECIES,
                width,
                key="species",
                ids=[ids[row] for row in rows],
                tips=[tips[row] for row in rows],
            ),
            # Transparent points at the tips give every arrow a tooltip, and let a lasso select it.
            Points(xy, SPECIES, 12, opacity=0, selected=highlighted, key="species", ids=ids, tips=tips),
        ]
    else:
        size, opacity = np.where(prominent, 9, 7), np.where(prominent, 0.9, 0.5)
        part.background.append(
            Points(
                xy,
                SPECIES,
                size,
                marker="cross",
                opacity=opacity,
                selected=highlighted,
                key="species",
                ids=ids,
                tips=tips,
            )
        )
    if view.options.labels != "none":
        part.labels += _build_labels(view, xy, highlighted, prominent)
    # A standardized PCA is also the usual analysis of environmental variables.
    name = "variables" if isinstance(view.fit, PCA) and view.fit.scale else "species"
    part.legend.append(LegendEntry(name, SPECIES, "line" if as_arrows else "cross"))
    if not drawn.all():
        which = "chosen" if np.iterable(view.options.max_species) else "best-fitted"
        part.sentences.append(f"The {len(xy)} {which} of {len(drawn):,} species are drawn.")
    return part


def _build_labels(
    view: MapView, xy: np.ndarray, highlighted: np.ndarray, prominent: np.ndarray
) -> list[Labels]:
    options, as_arrows = view.options, view.fit.response == "linear"
    names = convert_to_text(view.species.index).tolist()
    if options.abbreviate_species:  # among all species, so that a name is the same in every view
        names = abbreviate_names(names)
    drawn_rows = np.flatnonzero(view.drawn_species)

    def create_labels(mask: np.ndarray, max_count: int, leader_count: int, required: bool = False) -> Labels:
        rows = drawn_rows[mask]
        return Labels(
            xy[mask],
            [names[row] for row in rows],
            SPECIES,
            max_count=max_count,
            priority_count=leader_count,
            italic=options.italic_species,
            outward=as_arrows,
            required=required,
            key="species",
            ids=view.species.index[rows].tolist(),
        )

    layers = [
        create_labels(highlighted, _MAX_LABEL_COUNT, _MAX_LABEL_COUNT, required=bool(highlighted.sum() <= 6))
    ]
    if options.labels == "sites":
        return layers
    if options.labels != "auto" or (options.max_species is not None and prominent.all()):
        layers.append(create_labels(~highlighted, _MAX_LABEL_COUNT, _MAX_LABEL_COUNT))
    elif as_arrows:
        layers.append(create_labels(prominent & ~highlighted, _MAX_LABEL_COUNT, _MAX_LABEL_COUNT))
    else:
        layers.append(create_labels(~highlighted, _AUTO_LABEL_COUNT, _AUTO_LEADER_COUNT))
    return layers
