"""A widget that splits every species' indicator value into specificity and fidelity."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Literal, NamedTuple, Unpack

import ipywidgets
import numpy as np
import pandas as pd
import traitlets

from .._utils.arguments import validate_choice, validate_integer
from .._utils.codegen import Call
from .._utils.formatting import format_count
from ..data.alignment import align_sites
from ..data.clustering_origin import is_derived_from
from ..data.conversion import Table
from ..data.labels import build_mask, convert_to_text, filter_known, format_level, require_indices
from ..data.validation import drop_absent_species, require_nonnegative, to_species_table
from ..data.variables import VariableType, classify_variable
from ..methods.classification.indval import IndVal, indval
from ..methods.distance import distance
from ..methods.ordination.base import Ordination
from ..methods.ordination.pca import pca
from ..methods.ordination.pcoa import pcoa
from ..methods.permutation import Grouping, PermutationDesign, to_groups
from ..plots.core.colours import get_category_colour
from ..plots.core.scene import Axis, Points, Scene
from ..plots.indval import build_component_scene, build_species_scenes
from ..plots.ordination import build_ordination_scene
from ..plots.ordination.options import MapPlotOptions
from ..plots.ordination.styles import MAX_GROUP_COUNT
from .core.base import Explorer, ExplorerSettings, Scenes
from .core.dispatch import create_widget
from .core.inputs import Dropdown, ToggleButtons, create_button
from .core.layout import create_panel_row, create_row, set_visible
from .core.scene_view import TOOLS, SceneView
from .core.settings import Changes, Settings
from .core.text import TextLabel

_SELECTION_LEVELS = ["selected", "other"]
_MAX_PCOA_SITES = 2_000


class IndicatorSettings(ExplorerSettings, total=False):
    """The keyword arguments of ``IndicatorSpecies``."""

    grouping: Hashable
    group: Hashable
    picked_species: Hashable
    showing: int
    tool: Literal["click", "box", "lasso"]


class _Output(NamedTuple):
    observed: IndVal | None  # None until there are groups or a selection
    shown: IndVal | None  # the same, or the analysis of one permutation
    is_selection: bool = False


class IndicatorSpecies(Explorer[_Output]):
    """Pick a group of sites, or lasso one, and see every species' specificity against its fidelity.

    Parameters
    ----------
    species : table or IndVal
        Non-negative abundances, or the result of ``ol.indval``.
    env : DataFrame, Series or array_like, optional
        The group of each site, or a table whose complete factors are offered as groupings.
    grouping : label, optional
        The factor that defines the groups. By default, the first.
    group : label, optional
        The group whose indicators are shown. By default, the first.
    picked_species : label, optional
        The species whose value is worked out. By default, the group's best indicator.
    showing : int, default 0
        The permutation of the group labels to show, counted from 1. 0 is the observed data.
    selected : list of labels
        Sites to compare with all the others, instead of ``grouping``. They get no p-values, because they
        were chosen on a map of the same data.
    tool : {"lasso", "box", "click"}, default "lasso"
        How the pointer selects.
    **settings
        The settings above, and those of every widget, as keywords. Each is also a trait.

    Attributes
    ----------
    result : IndVal or None
        The analysis on the screen.

    Examples
    --------
    >>> species, env = ol.datasets.dune()
    >>> widget = ol.widgets.IndicatorSpecies(species, env["Management"], group="HF")
    >>> widget.get_headline()
    'Rumeacet in Management HF: IndVal = specificity 0.91 × fidelity 0.80 = 0.72.'
    >>> widget.close()
    """

    grouping = traitlets.Any(None)
    group = traitlets.Any(None)
    picked_species = traitlets.Any(None)
    showing = traitlets.Int(0)
    tool = traitlets.Enum(TOOLS, default_value="lasso")

    default_controls = ("grouping", "group")

    def __init__(
        self,
        species: Table | IndVal,
        env: pd.DataFrame | Grouping | None = None,
        **settings: Unpack[IndicatorSettings],
    ) -> None:
        given = species if isinstance(species, IndVal) else None
        self.species = to_species_table(species.species if isinstance(species, IndVal) else species, 3)
        require_nonnegative(self.species, "IndVal")
        self.species = drop_absent_species(self.species)
        self._groupings = _collect_groupings(self.species.index, env, given)
        self._ordination = _ordinate_sites(self.species)
        self._get_test = cache(partial(_test_grouping, self.species, self._groupings, given))
        super().__init__(**{"grouping": next(iter(self._groupings), None), **settings})

    @property
    def result(self) -> IndVal | None:
        """The analysis on the screen, or None if there are no groups yet."""
        return self.output.shown

    def shuffle_labels(self) -> None:
        """Show the test's next permutation of the group labels."""
        self.showing = self.showing % (len(_get_design(self.output.observed) or ()) or 1) + 1

    def compute(self, settings: Settings) -> _Output:
        sites = self.species.index
        require_indices(sites, settings.selected, "site")
        is_selected = build_mask(sites, settings.selected)
        if is_selected.any() and not is_selected.all():
            codes = np.where(is_selected, 0, 1)
            groups = pd.Series(pd.Categorical.from_codes(codes, _SELECTION_LEVELS), sites, name="sites")
            test = indval(self.species, groups, permutations=0)
            return _Output(test, test, is_selection=True)
        if not self._groupings:
            return _Output(None, None)
        validate_choice("grouping", settings.grouping, self._groupings)
        test = self._get_test(settings.grouping)
        design = _get_design(test)
        if design is None or not settings.showing:
            return _Output(test, test)
        validate_integer("showing", settings.showing, 0, len(design))
        permuted = test.groups.iloc[design.order(settings.showing)].set_axis(sites)
        return _Output(test, indval(self.species, permuted, permutations=0))

    def create_layout(self) -> Sequence[ipywidgets.Widget]:
        self.map = SceneView(400, 340, on_select=self._handle_select)
        self.map.selectable = "sites"
        self.component_view = SceneView(430, 340, on_click=self._handle_click)
        self.species_views = [SceneView(415, 112, on_click=self._handle_click) for _ in range(2)]
        self.caption = TextLabel(lines=3)
        self._group_list = Dropdown(self, "group", "Group", [], width=100)
        self._shuffle_button = create_button(self, "Shuffle labels", self.shuffle_labels, icon="random")
        self._reset_button = create_button(
            self, "Real groups", partial(self.configure, showing=0, selected=[])
        )
        self._grouping_list = Dropdown(self, "grouping", "Grouping", list(self._groupings), width=130)
        species_list = Dropdown(
            self,
            "picked_species",
            "Species",
            {None: "the best"} | {name: str(name) for name in self.species},
            width=130,
        )
        controls = [
            *([self._grouping_list] if len(self._groupings) > 1 else []),
            self._group_list,
            self._shuffle_button,
            self._reset_button,
            species_list,
            ToggleButtons(self, "tool", "Select by", TOOLS),
        ]
        self._reset_button.description = "Real groups" if self._groupings else "Clear"
        views = create_panel_row(self.map, self.component_view)
        return [create_row(*controls), views, create_panel_row(*self.species_views), self.caption]

    def render(self, output: _Output, changes: Changes) -> None:
        test = output.shown
        self.map.tool = self.tool
        set_visible(self._shuffle_button, _get_design(output.observed) is not None)
        self._reset_button.disabled = not (self.showing or self.selected)
        self._grouping_list.disabled = self._group_list.disabled = test is None or output.is_selection
        if test is None:
            self._render_prompt()
            return
        levels = test.fidelity.columns.tolist()
        if not output.is_selection:
            if self.group is None or ("group" not in changes and not filter_known(levels, [self.group])):
                self.group = levels[0]
            self.group = levels[require_indices(levels, [self.group], "group")[0]]
            self._group_list.set_options(levels)
        self._shown_group = levels[0] if output.is_selection else self.group
        self._shown_species = self._select_species(output)

        palette = {level: get_category_colour(code) for code, level in enumerate(levels)}
        self._render_map(colour_by=test.groups, palette=palette, picked_species=self._shown_species)
        components = build_component_scene(test, self._shown_group, self._shown_species)
        title = f"Shuffle {self.showing}: random groups" if test is not output.observed else components.title
        self.component_view.show(
            replace(components, title="Indicators of the selected sites" if output.is_selection else title)
        )
        scenes = build_species_scenes(test, self._shown_species, self._shown_group)
        for view, scene in zip(self.species_views, scenes, strict=True):
            view.show(scene)
        self.caption.set_text(self._explain_value(output), lead=self.get_headline())

    def get_headline(self) -> str:
        test = self.output.shown
        if test is None:
            return f"No groups yet among {len(self.species)} sites."
        cell = (self._shown_species, self._shown_group)
        subject = f"{test.groups.name} {format_level(self._shown_group)}"
        if self.output.is_selection:
            subject = f"the {format_count(len(self.selected), 'selected site')}"
        return (
            f"{self._shown_species} in {subject}: IndVal = specificity {test.specificity.loc[cell]:.2f} × "
            f"fidelity {test.fidelity.loc[cell]:.2f} = {test.indicator_values.loc[cell]:.2f}."
        )

    def get_scenes(self) -> Scenes:
        if self.output.shown is None:
            return self.map.scene
        return [[self.map.scene, self.component_view.scene], [view.scene for view in self.species_views]]

    def inputs(self) -> dict[str, object]:
        """Return the data on the screen, under the names that ``code()`` uses."""
        return {"species": self.species} if self.result is None else self.result.inputs()

    def code(self) -> str:
        """Return Python that reproduces the analysis and the plots of its components."""
        if self.result is None:
            return (
                f"ol.plot({self._ordination.build_call().substitute({'d': Call('ol.distance', 'species')})})"
            )
        group, species = convert_to_text([self._shown_group, self._shown_species])
        plot = Call("ol.plot", "test", group=group, picked_species=species)
        return f"test = {self.result.build_call()}\n{plot}"

    def _select_species(self, output: _Output) -> Hashable:
        """Return the picked species, or the best indicator of the observed group."""
        assert output.observed is not None
        if self.picked_species is None:
            return output.observed.indicator_values[self._shown_group].round(12).idxmax()
        names = self.species.columns
        return names.tolist()[require_indices(names, [self.picked_species], "species")[0]]

    def _render_map(self, **options: Unpack[MapPlotOptions]) -> None:
        options |= {"show_species": False, "selected": self.selected}
        scene = build_ordination_scene(self._ordination, **options)
        # The map fades the sites without the species, whose groups must stay legible here.
        layers = [
            replace(layer, size=layer.size + 3, opacity=np.maximum(layer.opacity, 0.6))
            if isinstance(layer, Points) and layer.key == "sites" and not self.selected
            else layer
            for layer in scene.layers
        ]
        self.map.show(replace(scene, layers=layers))

    def _render_prompt(self) -> None:
        self._render_map()
        for view in (self.component_view, *self.species_views):
            view.show(Scene([], Axis(limits=(0, 1), visible=False), Axis(limits=(0, 1), visible=False)))
        self.caption.set_text(
            "Draw around some sites to find their indicator species.", lead=self.get_headline()
        )

    def _explain_value(self, output: _Output) -> str:
        assert output.observed is not None and output.shown is not None
        row = output.observed.table.loc[self._shown_species]
        if output.shown is not output.observed:
            permuted = output.shown.table.loc[self._shown_species, "indval"]
            return (
                f"The labels were permuted at random. The species' largest value in any group is now "
                f"{permuted:.2f}, against {row['indval']:.2f} in the real groups. Its p-value is the "
                "proportion of shuffles that reach the real value."
            )
        if output.is_selection:
            outcome = "There is no p-value, because the sites were chosen on a map of the same data."
        elif is_derived_from(output.observed.groups, self.species):
            outcome = "There is no p-value: the groups are clusters of the same data, so a test is circular."
        elif np.isnan(row["p"]):
            outcome = "There are no permutations, so no p-value."
        else:
            outcome = (
                f"Its best group is {format_level(row['group'])}: "
                f"p = {row['p']:.3g}, or {row['adjusted_p']:.3g} adjusted."
            )
        return (
            "Specificity is the group's share of the mean abundances (left bars), and fidelity its frequency "
            f"(right bars). {outcome} Click a species, or draw around sites of the {self._ordination.method} "
            f"of {len(self.species)} sites, whose sizes show abundance."
        )

    def _handle_click(self, key: str, label: Hashable) -> None:
        if key == "species":
            self.picked_species = None if label == self.picked_species else label
        elif not self.output.is_selection:
            self.group = label

    def _handle_select(self, _key: str, labels: list[Hashable]) -> None:
        self.configure(selected=labels, showing=0)


@create_widget.register
def create_indicator_widget(
    result: IndVal, env: pd.DataFrame | None = None, **settings: Unpack[IndicatorSettings]
) -> Explorer:
    """Return the widget of an indicator species analysis. The factors of ``env`` are further groupings."""
    return IndicatorSpecies(result, env, **settings)


def _collect_groupings(
    sites: pd.Index, env: pd.DataFrame | Grouping | None, given: IndVal | None
) -> dict[Hashable, pd.Series]:
    """Return the groups of ``given``, followed by those that ``env`` offers."""
    groupings = [] if given is None else [given.groups]
    if isinstance(env, pd.DataFrame):
        groupings += [
            values
            for _, values in align_sites(sites, env).items()
            if classify_variable(values) is VariableType.FACTOR
            and values.notna().all()
            and 2 <= values.nunique() <= min(MAX_GROUP_COUNT, len(sites) - 1)
        ]
    elif env is not None:
        groupings.append(to_groups(sites, env, "groups"))
    by_name: dict[Hashable, pd.Series] = {}
    for groups in groupings:
        by_name.setdefault(groups.name, groups)
    return by_name


def _ordinate_sites(species: pd.DataFrame) -> Ordination:
    """Return the PCoA of Bray-Curtis dissimilarities, or a PCA if a site is empty or the table is large."""
    if len(species) <= _MAX_PCOA_SITES and species.to_numpy().any(axis=1).all():
        return pcoa(distance(species), k=2)
    return pca(species)


def _test_grouping(
    species: pd.DataFrame, groupings: dict[Hashable, pd.Series], given: IndVal | None, name: Hashable
) -> IndVal:
    """Return the analysis of one grouping, with the design of ``given`` if there is one."""
    if given is None:
        return indval(species, groupings[name])
    if name == given.groups.name:
        return given
    design = given.shuffles
    permutations = design.permutations if len(design) else 999  # a circular test has none
    return indval(
        species, groupings[name], given.adjust, permutations, design.blocks, design.plots, design.seed
    )


def _get_design(test: IndVal | None) -> PermutationDesign | None:
    """Return the permutations of ``test`` if there are any, and they are orders of the sites."""
    if test is None or test.null.empty:
        return None
    design = test.get_permutation_design(test.null.columns[0])
    return design if design.has_equal_units else None
