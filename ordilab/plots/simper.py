"""The figure of a SIMPER: the largest contributions to the dissimilarity between pairs of groups."""

from collections.abc import Hashable
from itertools import batched

import numpy as np

from .._utils.arguments import validate_integer
from ..data.labels import format_level, require_indices
from ..exceptions import DataError
from ..methods.inference.simper import SIMPER
from .core.colours import get_category_colour
from .core.dispatch import build_scenes
from .core.scene import Axis, Bars, LegendEntry, Scene, Scenes, Text
from .permutation import resolve_term
from .permutation.formatting import format_p_value

_MAX_PANELS = 6


@build_scenes.register
def build_simper_scenes(
    test: SIMPER,
    *,
    pair: tuple[Hashable, Hashable] | None = None,
    max_species: int = 10,
) -> Scenes:
    """Return a bar chart of contributions for each pair of groups.

    Parameters
    ----------
    test : SIMPER
        The result to draw.
    pair : (label, label), optional
        The two groups. By default, the first six pairs.
    max_species : int, default 10
        The number of species per pair.
    """
    validate_integer("max_species", max_species, 1, 100)
    if pair is not None and (not isinstance(pair, tuple | list) or len(pair) != 2):
        raise DataError(f"pair must name two groups, not {pair!r}.", argument="pair")
    pairs = test.dissimilarity.index[:_MAX_PANELS].tolist() if pair is None else [pair]
    panels = [_build_pair_scene(test, names, max_species) for names in pairs]
    return [list(row) for row in batched(panels, 2, strict=False)]


@resolve_term.register
def _find_row(test: SIMPER, term: Hashable) -> Hashable:
    """Return the row of the table that two groups and a species name, compared as text like all labels."""
    if not isinstance(term, tuple) or len(term) != 3:
        return term
    levels, names = test.groups.cat.categories, test.species.columns
    pair = levels[np.sort(require_indices(levels, term[:2], "group"))]
    return (*pair, *names[require_indices(names, term[2:], "species")])


def _build_pair_scene(test: SIMPER, pair: tuple[Hashable, Hashable], max_species: int) -> Scene:
    table = test.get_pair(*pair).head(max_species)
    colours = [
        get_category_colour(code) for code in require_indices(test.groups.cat.categories, pair, "group")
    ]
    positions, values = -np.arange(len(table)), table["contribution"].to_numpy()
    bar_colours = np.where(table["group_mean"] >= table["against_mean"], *colours).tolist()
    texts = ["" if np.isnan(p) else format_p_value(p) for p in table["adjusted_p"]]
    caption = "Each bar has the colour of the group in which the species is more abundant."
    return Scene(
        [
            Bars(positions, values, bar_colours, horizontal=True),
            Text(np.column_stack([values, positions]), texts, size=12, align="start", offset=(5, 0)),
        ],
        Axis("contribution to the Bray-Curtis dissimilarity", (0, 1.4 * values.max(initial=1e-3))),
        Axis(
            "",
            (0.3 - len(table), 0.7),
            ticks=dict(zip(positions.tolist(), map(str, table.index), strict=True)),
        ),
        title=" against ".join(map(format_level, pair)),
        legend=[
            LegendEntry(format_level(name), colour, "square")
            for name, colour in zip(pair, colours, strict=True)
        ],
        caption=f"{caption} The p-values are adjusted for all tests." if any(texts) else caption,
        size=(410, 110 + 18 * len(table)),
    )
