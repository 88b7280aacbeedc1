"""The figure of fitted variables: arrows and centroids on the map, and each variable's r² and p."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Unpack

from ..methods.inference.envfit import EnvFit
from ..methods.ordination.base import Ordination
from .core.dispatch import build_scenes
from .core.scene import Scene
from .ordination import build_ordination_scene
from .ordination.coordinates import Coordinates
from .ordination.options import MapPlotOptions
from .permutation.fit import R2_PANELS, R2Panel, build_r2_scene, select_panels


@build_scenes.register
def build_envfit_scenes(
    test: EnvFit,
    *,
    max_p: float = 1,
    panels: R2Panel | Sequence[R2Panel] = R2_PANELS,
    **options: Unpack[MapPlotOptions],
) -> list[Scene]:
    """Return the map with the fitted variables, beside each variable's r².

    Parameters
    ----------
    test : EnvFit
        The result to draw.
    max_p : float, default 1
        Below 1, the map shows only the variables whose p-value is at most this.
    panels : {"map", "r2"} or a sequence of these, default both
        The map, and the bar chart of r².
    **options
        The options of the ordination map.
    """
    fit = test.fit
    if isinstance(fit, Ordination):
        axes = (fit.scores().columns.get_indexer(test.points.columns) + 1).tolist()
    else:
        fit, axes = Coordinates(species=None, notes=(), points=test.points.rename(columns=str)), [1, 2]
    defaults: MapPlotOptions = {
        "env": test.env,
        "fitted": test.table.index[test.table["p"].fillna(1) <= max_p].tolist(),
        "axes": (axes[0], axes[1] if len(axes) > 1 else 1 + (axes[0] == 1)),
        "scaling": test.scaling,
        "show_species": False,
        "show_variables": False,
        "labels": "none",
    }
    scene = build_ordination_scene(fit, **defaults | options)
    if test.points.shape[1] != 2:
        scene = replace(scene, caption=f"{scene.caption} The map fits the variables to its own two axes.")
    ranked = test.table.sort_values("r2", ascending=False)
    return select_panels(
        panels, replace(scene, size=(480, 420)), build_r2_scene(ranked["r2"], ranked["p"], 420)
    )
