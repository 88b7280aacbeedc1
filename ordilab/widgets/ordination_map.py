"""The ordination map, on which the widget of every ordination method is built."""

from collections.abc import Hashable, Sequence
from typing import Any, ClassVar, Literal, Unpack, cast

import ipywidgets
import pandas as pd
import traitlets

from .._utils.codegen import Call, Variable
from .._utils.formatting import format_count
from ..data.alignment import align_sites
from ..data.conversion import LabelledDistanceMatrix, Table
from ..data.distances import Distances
from ..data.labels import filter_known, find_indices
from ..data.result import Result
from ..data.validation import to_frame
from ..methods.ordination.base import Ordination, Scaling
from ..plots.core.scene import Scene
from ..plots.ordination.options import LABELS, OPTION_NAMES, MapOptions, MapSettings, move_series_to_env
from ..plots.ordination.scene import build_map_scene
from ..plots.ordination.variables import build_projection_scene
from ..plots.ordination.view import MapView
from .core.base import Explorer, ExplorerSettings, Scenes
from .core.dispatch import create_widget
from .core.layout import WIDTH, create_column, create_panel_row, create_row
from .core.scene_view import TOOLS, SceneView
from .core.settings import Changes, LabelList, Settings, is_equal
from .core.text import TextLabel
from .map_controls import MapControls


class MapWidgetSettings(ExplorerSettings, MapSettings, total=False):
    """The settings of every ordination map. ``OrdinationMap`` and ``ol.plot`` document them."""

    map_size: tuple[int, int]
    tool: Literal["click", "box", "lasso"]
    selecting: Literal["sites", "species"]


def _create_range_trait() -> traitlets.Tuple:
    return traitlets.Tuple(traitlets.Float(), traitlets.Float())


class OrdinationMap[Fit: Ordination = Ordination, Details = Any](Explorer[Fit, Details]):
    """Sites, species and variables of an ordination on two axes.

    A subclass overrides ``compute`` to refit, and ``create_panels`` and ``render_panels`` to add views.
    After a refit, the map is mirrored to match the previous one, and keeps its selection.

    Parameters
    ----------
    data : Ordination
        The ordination to show.
    env : DataFrame, optional
        Variables to colour by and to fit, joined by site label.
    map_size : (int, int)
        The nominal width and height of the map.
    limits : ((float, float), (float, float)), optional
        The ranges of x and y, which zooming and panning set. They are reset when the sites move.
    tool : {"click", "box", "lasso"}
        How the pointer selects.
    selecting : {"sites", "species"}
        What a box or a lasso selects.
    **settings
        The options of ``ol.plot`` for an ordination, and the settings of every widget.

    Examples
    --------
    >>> species, env = ol.datasets.dune()
    >>> w = OrdinationMap(ol.ca(species), env, colour_by="Management")
    >>> w.selected = ["14", "15"]
    >>> print(w.code())
    fit = ol.ca(species)
    ol.plot(fit, env=env, colour_by='Management', selected=['14', '15'])
    """

    axes = traitlets.Tuple(traitlets.Int(), traitlets.Int(), default_value=(1, 2))
    flip = traitlets.Tuple(traitlets.Bool(), traitlets.Bool(), default_value=(False, False))
    zoom = traitlets.Float(1, min=1)
    limits = traitlets.Tuple(
        _create_range_trait(), _create_range_trait(), default_value=None, allow_none=True
    )
    scaling = traitlets.Enum((1, 2, 3), default_value=2)
    site_scores = traitlets.Enum(("sites", "lc"), default_value="sites")
    show_sites = traitlets.Bool(True)
    show_species = traitlets.Bool(True)
    max_species = traitlets.Any(None)
    italic_species = traitlets.Bool(False)
    abbreviate_species = traitlets.Bool(False)
    show_variables = traitlets.Bool(True)
    labels = traitlets.Enum(LABELS, default_value="auto")
    colour_by = traitlets.Any(None)
    marker_by = traitlets.Any(None)
    palette = traitlets.Any(None)
    outline = traitlets.Any(None)
    fitted = LabelList()
    surface = traitlets.Any(None)
    picked_species = traitlets.Any(None)
    picked_arrow = traitlets.Any(None)
    selected_species = LabelList()
    title = traitlets.Unicode()
    tool = traitlets.Enum(TOOLS, default_value="click")
    selecting = traitlets.Enum(("sites", "species"), default_value="sites")

    default_controls: ClassVar[Sequence[str] | None] = ("tool", "picked_species", "colour_by")

    selection_subject: Literal["sites", "species"] = "sites"  # which of the two was selected last
    view: MapView  # the coordinates on the screen

    def __init__(
        self,
        data: Ordination | Distances | LabelledDistanceMatrix | Table,
        env: pd.DataFrame | None = None,
        **settings: Unpack[MapWidgetSettings],
    ) -> None:
        self.data: Any = data
        if any(isinstance(value, pd.Series) for value in settings.values()):
            env, settings = move_series_to_env(_get_site_labels(data), env, settings)
        self.env = None if env is None else align_sites(_get_site_labels(data), env)
        self._previous_view: MapView | None = None
        self._map_options: dict[str, Any] = {}
        self.map = SceneView(
            *settings.pop("map_size", (WIDTH, 440)),
            on_click=self.handle_click,
            on_select=self.handle_select,
            on_zoom=lambda limits: self.configure(limits=limits),
        )
        self.caption = TextLabel(lines=3)
        super().__init__(**settings)

    # What a subclass overrides

    def compute(self, settings: Settings) -> Fit:
        return cast("Fit", self.data)

    def create_controls(self) -> Sequence[ipywidgets.Widget]:
        """Create the method's own controls, which precede those of the map."""
        return []

    def create_panels(self) -> Sequence[ipywidgets.Widget]:
        """Create the views that are stacked beside the map."""
        return []

    def render_panels(self, changes: Changes) -> None:
        """Draw the panels. ``self.view`` and the map are current."""

    def get_caption(self) -> tuple[str, str]:
        """Return the bold lead and the text of the caption. Called after ``render_panels``."""
        return self.describe_selection(), self.map.scene.caption

    def get_plot_options(self) -> dict[str, Any]:
        """Return the options of ``ol.plot``, beyond those of the map, that draw the panels."""
        return {}

    def build_fit_code(self) -> str:
        """Return the lines of ``code()`` that assign ``fit``."""
        return f"fit = {self.output.build_call()}"

    def handle_click(self, key: str, label: Hashable) -> None:
        if key == "arrows":
            self.picked_arrow = None if label == self.picked_arrow else label
        elif key == "species":
            picked = None if label == self.picked_species else label
            self.configure(picked_species=picked, picked_arrow=None, selected_species=[])

    def handle_select(self, key: str, labels: list[Hashable]) -> None:
        if key == "sites":
            self.selected = labels
        elif self.tool != "click":
            self.selected_species = labels

    # The map

    def create_layout(self) -> Sequence[ipywidgets.Widget]:
        own_controls = self.create_controls()
        self.map_controls = MapControls(self, self.clear_selection)
        self.control_row = create_row(*own_controls, self.map_controls.box)
        panels = self.create_panels()
        views = create_panel_row(self.map, create_column(*panels)) if panels else self.map
        return [self.control_row, views, self.caption]

    def render(self, output: Fit, changes: Changes) -> None:
        if self._previous_view is not None and self._previous_view.fit is not output:
            self._adapt_settings(output, self._previous_view, keep_flip="flip" in changes)
        # The scene has the full extent, and the view applies limits, so that the pointer can zoom out again.
        options = {name: value for name, value in self._get_changed_options().items() if name != "limits"}
        view = MapView(output, self._select_env(output), **options)
        scene = build_map_scene(view)
        if (
            "limits" not in changes
            and self._previous_view
            and not view.sites.equals(self._previous_view.sites)
        ):
            self.limits = None  # type: ignore[assignment]  # traitlets.Tuple is typed without allow_none
        if "selected" in changes or "selected_species" in changes:
            is_species = "selected_species" in changes and self.selected_species
            self.selection_subject = "species" if is_species else "sites"
        self.view = self._previous_view = view
        self._map_options = self._get_changed_options()
        self.map.selectable, self.map.tool = self.selecting, self.tool
        self.map.show(scene, self.limits)
        self.map_controls.update(view)
        self.render_panels(changes)
        self.render_caption()

    def render_caption(self) -> None:
        lead, text = self.get_caption()
        self.caption.set_text(text, lead=lead)

    def get_map_options(self) -> dict[str, Any]:
        """Return the options of the map on the screen that differ from the defaults of ``ol.plot``."""
        return dict(self._map_options)

    def build_projection_scene(self) -> Scene | None:
        """Return the sites' positions along the picked arrow against their measured values, if any."""
        return build_projection_scene(self.view)

    def describe_selection(self) -> str:
        selections = [(self.selected, "site"), (self.selected_species, "species")]
        counts = [format_count(len(labels), noun) for labels, noun in selections if labels]
        return f"{' and '.join(counts)} selected." if counts else ""

    def clear_selection(self) -> None:
        """Deselect all sites, species and arrows."""
        self.configure(selected=[], selected_species=[], picked_species=None, picked_arrow=None)

    def get_headline(self) -> str:
        titles = " against ".join(self.output.axis_title(name) for name in self.view.axes[::-1] if name)
        return f"{self.output.method} of {len(self.view.sites)} sites, {titles}"

    def get_scenes(self) -> Scenes:
        return self.map.scene

    def inputs(self) -> dict[str, Any]:
        if self.result is None:
            return {}
        env = {} if self.env is None else {"env": self._select_env(self.output)}
        return env | self._get_data_options() | self.output.inputs()

    def code(self) -> str:
        options = self.get_map_options() | {name: Variable(name) for name in self._get_data_options()}
        if self.env is not None and options.keys() & {"colour_by", "marker_by", "fitted", "surface"}:
            options = {"env": Variable("env")} | options
        return f"{self.build_fit_code()}\n{Call('ol.plot', 'fit', **options | self.get_plot_options())}"

    def _get_data_options(self) -> dict[str, Any]:
        """Return the options that hold data, which ``code()`` must refer to by name."""
        return {
            name: value for name, value in self._map_options.items() if isinstance(value, pd.Series | Result)
        }

    def _get_changed_options(self) -> dict[str, Any]:
        settings, defaults = self.get_settings(), dict(vars(MapOptions()))
        options = {name: settings[name] for name in OPTION_NAMES}
        defaults |= {name: [] for name, value in defaults.items() if value == ()}
        return {name: value for name, value in options.items() if not is_equal(value, defaults[name])}

    def _select_env(self, fit: Ordination) -> pd.DataFrame | None:
        """Return the rows of ``env`` for the sites of ``fit``, which may lack dropped sites."""
        sites = fit.scores().index
        if self.env is None or len(sites) == len(self.env):
            return self.env
        return self.env.iloc[find_indices(self.env.index, sites)]

    def _adapt_settings(self, fit: Ordination, previous: MapView, keep_flip: bool) -> None:
        """Remove from the settings what a new fit lacks, and mirror it to match the previous map."""
        scores = fit.scores()
        if max(self.axes) > max(scores.shape[1], 2):
            self.axes = (1, 2)
        species = fit.scores("species").index if "species" in fit.kinds else []
        self.selected = filter_known(scores.index, self.selected)
        self.selected_species = filter_known(species, self.selected_species)
        if not filter_known(species, [self.picked_species]):
            self.picked_species = None
        if not isinstance(self.surface, pd.Series | Result) and not filter_known(
            [*species, *previous.env.columns], [self.surface]
        ):
            self.surface = None
        if not keep_flip:
            self.flip = self._compute_flip(fit, previous.sites)

    def _compute_flip(self, fit: Ordination, reference: pd.DataFrame) -> tuple[bool, ...]:
        sites = MapView(fit, axes=self.axes, scaling=cast("Scaling", self.scaling)).sites
        reference, sites = reference.align(sites, join="inner", axis=0)
        return tuple(((reference.to_numpy() * sites.to_numpy()).sum(axis=0) < 0).tolist())


@create_widget.register
def create_map_widget(result: Ordination, env: pd.DataFrame | None = None, **settings: Any) -> OrdinationMap:
    return OrdinationMap(result, env, **settings)


def _get_site_labels(data: Ordination | Distances | LabelledDistanceMatrix | Table) -> pd.Index:
    if isinstance(data, Ordination):
        return data.scores().index
    if isinstance(data, LabelledDistanceMatrix):
        return Distances(data).labels
    return data.labels if isinstance(data, Distances) else to_frame(data).index
