"""Figures of permutation tests: null distributions, the fit of one permutation, and the effect of noise."""

from collections.abc import Hashable, Sequence
from functools import singledispatch
from itertools import batched

from ..._utils.arguments import validate_integer
from ...exceptions import Cause, DataError
from ...methods.inference.anova import Anova
from ...methods.inference.noise import compute_r2_by_noise_count
from ...methods.permutation import PermutationTest
from ..core.dispatch import build_scenes
from ..core.scene import Scene
from .fit import build_fit_scene, build_noise_scene
from .null import build_null_scene

_MAX_PANELS = 12


@singledispatch
def resolve_term(test: PermutationTest, term: Hashable) -> Hashable:
    """Return the row of the table that the option ``term`` names."""
    return term


@build_scenes.register
def build_permutation_scenes(
    test: PermutationTest,
    term: Hashable = None,
    shuffled: int | None = None,
    showing: int | None = None,
    noise: Sequence[str] = (),
) -> list[list[Scene]]:
    """Return the null distribution of each hypothesis, or one view of the permutation widget.

    Parameters
    ----------
    test : PermutationTest
        The result to draw.
    term : label, optional
        The row of the table to draw. By default, the first 12.
    shuffled : int, optional
        Count only this many permutations.
    showing : int, optional
        Add a panel with the fit of this permutation, counted from 1. 0 is the observed data.
    noise : sequence of str
        With ``showing``, plot R² as these terms enter the model of an ``ol.anova`` instead.

    Returns
    -------
    list of list of Scene
        The panels, row by row.
    """
    terms = list(test.null.columns[:_MAX_PANELS]) if term is None else [resolve_term(test, term)]
    if not terms:
        raise DataError("This result contains no test to draw.", Cause.UNTESTABLE_MODEL)
    if showing is None:
        size = (480, 320) if len(terms) == 1 else (300, 210)
        panels = [build_null_scene(test, name, shuffled, size=size) for name in terms]
        return [list(row) for row in batched(panels, 2 if len(terms) == 4 else 3, strict=False)]
    validate_integer("showing", showing, 0, len(test.get_null(terms[0])))
    null_scene = build_null_scene(test, terms[0], shuffled, showing)
    if not noise:
        return [[build_fit_scene(test, terms[0], showing)], [null_scene]]
    if not isinstance(test, Anova):
        raise DataError("noise= applies only to the result of ol.anova.", argument="noise")
    return [[build_noise_scene(compute_r2_by_noise_count(test.fit, noise))], [null_scene]]
