"""The figure of a PERMANOVA: a PCoA coloured by the first variable, and each term's r²."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Unpack

from ..methods.design.matrix import parse_terms
from ..methods.inference.permanova import Permanova
from ..methods.ordination.pcoa import pcoa
from .core.dispatch import build_scenes
from .core.scene import Scene
from .ordination import build_ordination_scene
from .ordination.options import MapPlotOptions
from .ordination.styles import MAX_GROUP_COUNT
from .permutation.fit import R2_PANELS, R2Panel, build_r2_scene, select_panels


@build_scenes.register
def build_permanova_scenes(
    test: Permanova,
    *,
    panels: R2Panel | Sequence[R2Panel] = R2_PANELS,
    **options: Unpack[MapPlotOptions],
) -> list[Scene]:
    """Return the sites on two principal coordinates, beside each term's proportion of the sum of squares.

    Parameters
    ----------
    test : Permanova
        The result to draw.
    panels : {"map", "r2"} or a sequence of these, default both
        The map, and the bar chart of r².
    **options
        The options of the ordination map, such as ``outline="hull"``.
    """
    colourable = [name for name, groups in test.factors.items() if groups.nunique() <= MAX_GROUP_COUNT]
    defaults: MapPlotOptions
    if colourable:
        env = test.env.assign(**test.factors[colourable])
        defaults = {"show_species": False, "env": env, "colour_by": colourable[0], "outline": "spider"}
    else:
        first_term = parse_terms(test.env, test.terms)[0]
        defaults = {
            "show_species": False,
            "env": test.env,
            "colour_by": None if first_term.factors else first_term.variables[0],
        }
    sites = build_ordination_scene(pcoa(test.distances, k=2), **defaults | options)
    terms = test.table.iloc[:-2]
    r2_scene = build_r2_scene(terms["r2"], terms["p"], 400)
    caption = f"{sites.caption} The test uses the full dissimilarities, of which the map shows two axes."
    r2_scene = replace(r2_scene, caption="Each r² is a proportion of the total sum of squares.")
    return select_panels(panels, replace(sites, size=(440, 400), caption=caption), r2_scene)
