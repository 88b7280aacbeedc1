"""A widget that shows how unequal dispersion can make PERMANOVA significant."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import Unpack

import ipywidgets
import pandas as pd
import traitlets

from .._utils.arguments import validate_integer
from .._utils.codegen import Call
from ..data.labels import build_mask, filter_known, require_indices
from ..datasets.groups import MAX_SPREAD
from ..methods.inference.dispersion import Dispersion
from ..methods.inference.group_simulation import (
    MAX_SURVEYS,
    SIGNIFICANCE_LEVEL,
    GroupParameters,
    Survey,
    compute_rejection_rates,
    simulate_p_values,
    simulate_survey,
)
from ..methods.inference.permanova import Permanova
from ..plots.permutation.formatting import format_p_value
from ..plots.permutation.null import build_null_scene
from ..plots.spread import build_groups_scene, build_rejection_scene
from .core.base import Explorer, ExplorerSettings, Scenes
from .core.inputs import create_button, create_slider
from .core.layout import create_column, create_panel_row, create_row, mark_deferred
from .core.scene_view import SceneView
from .core.settings import Changes, Settings
from .core.text import TextLabel

_REPEAT_COUNT = 200
_PARAMETER_NAMES = {"shift", "spread", "size_a", "size_b"}
_PRESETS = {
    "No difference": {"shift": 0.0, "spread": 1.0, "size_a": 24, "size_b": 24},
    "Location only": {"shift": 1.5, "spread": 1.0, "size_a": 24, "size_b": 24},
    "Dispersion, equal sizes": {"shift": 0.0, "spread": 4.0, "size_a": 24, "size_b": 24},
    "Dispersion, few in B": {"shift": 0.0, "spread": 4.0, "size_a": 40, "size_b": 8},
}


class SpreadSettings(ExplorerSettings, total=False):
    """The keyword arguments of ``SpreadOrLocation``."""

    shift: float
    spread: float
    size_a: int
    size_b: int
    seed: int
    surveys: int


class SpreadOrLocation(Explorer[Survey, pd.DataFrame]):
    """Set the true difference between two simulated groups, and compare PERMANOVA with PERMDISP.

    Parameters
    ----------
    shift : float, default 0
        The distance between the true centres, in standard deviations of group A.
    spread : float, default 4
        The standard deviation of group B, as a multiple of that of A.
    size_a, size_b : int, default 40 and 8
        The number of sites in each group.
    seed : int, default 55
        The seed of the survey on the screen. The default gives a false positive.
    surveys : int, default 0
        The number of further surveys to test, with 199 permutations each. Changing the groups resets it.
    selected : list of labels
        The selected sites.
    controls, hidden_controls : list of str, optional
        The sliders to open with, and those to hide.
    **settings
        The settings above, as keywords. Each is also a trait.

    Attributes
    ----------
    species : DataFrame
        The survey on the screen.
    result : Permanova
        Its PERMANOVA.
    dispersion : Dispersion
        Its test of homogeneity of dispersions.
    repeats : DataFrame
        The p-values of both tests in the further surveys.

    Examples
    --------
    >>> widget = ol.widgets.SpreadOrLocation(shift=1.5, spread=1.0, surveys=3)
    >>> widget.repeats.shape
    (3, 2)
    >>> widget.close()
    """

    shift = traitlets.Float(0.0)
    spread = traitlets.Float(4.0)
    size_a = traitlets.Int(40)
    size_b = traitlets.Int(8)
    seed = traitlets.Int(55)
    surveys = traitlets.Int(0)

    def __init__(self, **settings: Unpack[SpreadSettings]) -> None:
        # A new seed recomputes the details, although the repeated surveys do not depend on it.
        self._simulate_p_values = lru_cache(1)(simulate_p_values)
        super().__init__(**settings)

    @property
    def species(self) -> pd.DataFrame:
        """The survey on the screen."""
        return self.output.species

    @property
    def result(self) -> Permanova:
        """The PERMANOVA of the survey on the screen."""
        return self.output.permanova

    @property
    def dispersion(self) -> Dispersion:
        """The PERMDISP of the survey on the screen."""
        return self.output.dispersion

    @property
    def repeats(self) -> pd.DataFrame | None:
        """The p-values of both tests, with one row per repeated survey. None if repeating was stopped."""
        return self.details

    def draw_new_survey(self) -> None:
        """Draw new sites from the same groups."""
        self.seed += 1

    def compute(self, settings: Settings) -> Survey:
        return simulate_survey(_get_parameters(settings), settings.seed)

    def compute_details(self, settings: Settings, output: Survey) -> pd.DataFrame:
        return self._simulate_p_values(_get_parameters(settings), settings.surveys)

    def create_layout(self) -> Sequence[ipywidgets.Widget]:
        self.map = SceneView(410, 410, on_select=lambda _, sites: self.configure(selected=sites))
        self.null_views, self.rate_view = (
            (SceneView(415, 148), SceneView(415, 148)),
            mark_deferred(SceneView(415, 108)),
        )
        self.caption = TextLabel(lines=4)
        create_float_slider = partial(create_slider, self, readout_format=".1f", width=275)
        sliders = create_row(
            create_column(
                create_float_slider("shift", "Shift of B", 0, 4, 0.1),
                create_float_slider("spread", "Dispersion of B", 0.2, MAX_SPREAD, 0.1),
            ),
            create_column(
                create_slider(self, "size_a", "Sites in A", 4, 60, width=275),
                create_slider(self, "size_b", "Sites in B", 4, 60, width=275),
            ),
            create_column(
                create_button(
                    self,
                    "New survey",
                    self.draw_new_survey,
                    icon="random",
                    tooltip="Draw new sites from the same groups",
                ),
                create_button(
                    self,
                    f"Repeat the survey {_REPEAT_COUNT} times",
                    lambda: self.configure(surveys=_REPEAT_COUNT),
                    primary=True,
                ),
            ),
        )
        presets = [
            create_button(self, name, partial(self.configure, **preset)) for name, preset in _PRESETS.items()
        ]
        views = create_panel_row(self.map, create_column(*self.null_views, self.rate_view))
        return [create_row(TextLabel("Set the truth:"), *presets), sliders, views, self.caption]

    def render(self, output: Survey, changes: Changes) -> None:
        validate_integer("surveys", self.surveys, 0, MAX_SURVEYS)
        sites = output.species.index
        if "selected" in changes:
            require_indices(sites, self.selected, "site")
        self.selected = filter_known(sites, self.selected)
        if changes & _PARAMETER_NAMES and "surveys" not in changes:
            self.surveys = 0

        self.map.show(build_groups_scene(output, self.shift, build_mask(sites, self.selected)))
        tests = {"PERMANOVA": output.permanova, "Dispersion": output.dispersion}
        for view, (name, test), p in zip(self.null_views, tests.items(), output.p_values, strict=True):
            scene = build_null_scene(test, test.null.columns[0], size=(415, 148))
            verdict = "significant" if p <= SIGNIFICANCE_LEVEL else "not significant"
            title = f"{name}: {format_p_value(p)}, {verdict}"
            view.show(replace(scene, title=title, x=replace(scene.x, title=""), y=replace(scene.y, ticks={})))
        parameters = _get_parameters(self.settings)
        text = f"{_describe_outcome(parameters, output.p_values[0])} {_explain_error_rate(parameters)}"
        self.caption.set_text(text, lead=_describe_parameters(parameters))

    def render_details(self, details: pd.DataFrame) -> None:
        self.rate_view.show(build_rejection_scene(compute_rejection_rates(details), len(details)))

    def get_headline(self) -> str:
        permanova_p, dispersion_p = map(format_p_value, self.output.p_values)
        description = _describe_parameters(_get_parameters(self.settings))
        return f"{description} PERMANOVA {permanova_p}; dispersion {dispersion_p}"

    def get_scenes(self) -> Scenes:
        top_row = [replace(self.map.scene, size=(415, 340))]
        if (p_values := self.details) is not None and len(p_values):
            rates = build_rejection_scene(compute_rejection_rates(p_values), len(p_values))
            top_row.append(replace(rates, size=(415, 150)))
        return [top_row, [view.scene for view in self.null_views]]

    def inputs(self) -> dict[str, object]:
        """Return no data, because ``code()`` simulates its own."""
        return {}

    def code(self) -> str:
        """Return Python that reproduces the survey and its two tests."""
        arguments = _get_parameters(self.settings)._asdict()
        lines = [
            f"species, env = {Call('ol.datasets.simulate_groups', **arguments, seed=self.settings.seed)}",
            "d = ol.distance(species, 'euclidean')",
            "test = ol.permanova(d, env, ['group'])",
            "dispersion = ol.dispersion(d, env['group'])",
            "ol.plot(test)",
        ]
        return "\n".join(lines)


def _get_parameters(settings: Settings) -> GroupParameters:
    return GroupParameters((settings.size_a, settings.size_b), settings.shift, settings.spread)


def _has_equal_spread(parameters: GroupParameters) -> bool:
    return abs(parameters.spread - 1) < 1e-9


def _describe_parameters(parameters: GroupParameters) -> str:
    location, spread = "A and B have the same centre", "they are equally dispersed"
    if parameters.shift:
        location = f"B lies {parameters.shift:.1f} standard deviations from A"
    if not _has_equal_spread(parameters):
        spread = f"B is {parameters.spread:.3g} times as dispersed"
    return f"In truth, {location}, and {spread}."


def _describe_outcome(parameters: GroupParameters, p: float) -> str:
    is_significant = p <= SIGNIFICANCE_LEVEL
    if parameters.shift:
        return f"In this survey PERMANOVA {'finds a difference' if is_significant else 'misses the shift'}."
    if is_significant:
        return "In this survey PERMANOVA is significant, although there is no shift to find."
    return "In this survey PERMANOVA is not significant."


def _explain_error_rate(parameters: GroupParameters) -> str:
    """PERMANOVA compares the centroids' distance with the pooled dispersion, which the larger group sets."""
    if _has_equal_spread(parameters):
        if parameters.shift:
            return (
                "With equal dispersions, only a shift or chance can make it significant. "
                "Repeat to see its power."
            )
        return "With equal dispersions, it gives a false positive in 5% of surveys, as a test should."
    wide_size, narrow_size = parameters.sizes[::-1] if parameters.spread > 1 else parameters.sizes
    if wide_size < 0.8 * narrow_size:
        return (
            "The centroid of a few scattered sites varies widely. The shuffles mix in the many clustered "
            "sites and underestimate that variation, so false positives are more common than 5%."
        )
    if narrow_size < 0.8 * wide_size:
        return (
            "Here the larger group is the more dispersed. The shuffles then overestimate how much the "
            "centroids vary, so false positives become rare, and real shifts are harder to find."
        )
    return (
        "With groups of nearly equal size, dispersion hardly affects its error rate. "
        "Make the more dispersed one small."
    )
