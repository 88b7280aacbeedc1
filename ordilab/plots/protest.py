"""The figure of a Procrustes test: the two maps superimposed, and the null distribution."""

from dataclasses import replace

from ..methods.inference.protest import Protest
from .core.dispatch import build_scenes, get_scenes
from .core.scene import Scene
from .permutation.null import build_null_scene


@build_scenes.register
def build_protest_scenes(test: Protest) -> list[Scene]:
    """Return the Procrustes superimposition, beside the null distribution of the correlation.

    Parameters
    ----------
    test : Protest
        The result to draw.
    """
    overlay = get_scenes(test.procrustes)
    return [replace(overlay, size=(440, 380)), build_null_scene(test, "Agreement", size=(380, 380))]
