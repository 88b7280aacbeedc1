"""Cut a functional tree at any level, and compare its groups with groupings made by hand."""

from collections.abc import Hashable, Mapping, Sequence
from itertools import count
from typing import Any, Literal, NamedTuple, Unpack, cast

import ipywidgets
import pandas as pd
import traitlets

from ..._utils.arguments import validate_choice
from ..._utils.codegen import Call
from ..._utils.formatting import format_count, format_number
from ...data.labels import convert_to_text, require_indices
from ...exceptions import Cause, DataError
from ...methods.fclust import CrossValidation, FunctionalTree, Score
from ...methods.fclust.experiment import ColumnValues, to_grouping
from ...plots.fclust import build_cut_scenes
from ...plots.fclust.cut import Cut
from ...plots.fclust.dendrogram import build_dendrogram_scene
from ...plots.fclust.levels import build_aicc_scene, build_efficiency_scene
from ...plots.fclust.performance import build_component_scene, build_fit_scene, build_motif_scene
from ..core.base import Explorer, ExplorerSettings, Scenes
from ..core.dispatch import create_widget
from ..core.inputs import Dropdown, ToggleButtons, create_slider
from ..core.layout import create_column, create_panel_row, create_row
from ..core.scene_view import SceneView
from ..core.settings import Changes, Settings
from ..core.text import TextLabel
from .board import GroupBoard
from .captions import describe_comparison, describe_selection, format_score_table

# The two built-in values of the ``grouping`` setting.
TREE_GROUPING, MANUAL_GROUPING = "the tree", "by hand"

_PANEL_TITLES = {"motifs": "Motifs", "fit": "Fit", "components": "Species"}
_MAX_AXIS_LABELS = 26
_INSTRUCTIONS = "Slide to cut the tree. Drag a species to regroup it, or click it to find its plots."


class TreeSettings(ExplorerSettings, total=False):
    """The settings of ``TreeExplorer``."""

    level: int
    grouping: str
    groups: ColumnValues
    panel: Literal["motifs", "fit", "components"]
    performance: Hashable
    picked: Hashable


class _Comparison(NamedTuple):
    """The displayed grouping, and the tree's level with the same number of groups."""

    score: Score
    tree_score: Score
    pruned_count: int  # the assemblages that the pruned tree predicts at that level


class _GroupingTrait(traitlets.Any):
    """Stores a Series as a dict, before traitlets compares it with the previous value."""

    def validate(self, obj: object, value: Any) -> Any:
        return value.to_dict() if isinstance(value, pd.Series) and value.index.is_unique else value


class TreeExplorer(Explorer[_Comparison]):
    """Cut a functional tree, inspect its motifs, and move components between groups by hand.

    Parameters
    ----------
    result : FunctionalTree
        The result of ``ol.fclust``.
    groupings : dict, optional
        Other groupings to offer, by name, such as ``{"botanical": classes}``.
    refitted : CrossValidation, optional
        Adds the refitted E to the plot of levels.
    level : int, optional
        The number of groups, by default ``result.n_groups``. Setting it displays that level of the tree.
    grouping : str, default "the tree"
        The displayed grouping: "the tree", "by hand", or a name in ``groupings``.
    groups : Series, dict or sequence, optional
        The group of each component. It follows the display, and setting it selects "by hand".
    panel : {"motifs", "fit", "components"}, default "motifs"
        The plot beside the tree.
    performance : label, optional
        The only performance to plot. The scores always cover all performances.
    picked : label, optional
        A component. Setting it selects the input rows that contain it.
    selected : list of labels
        The highlighted input rows.
    controls, hidden_controls : list of str, optional
        The controls to open with (or "all") and those to omit: "level", "grouping", "panel", "performance".

    Attributes
    ----------
    score : Score
        The unpruned R² and E of the displayed grouping.

    Raises
    ------
    DataError
        If ``result`` is not a functional tree, or a grouping does not give one group for each component.

    Examples
    --------
    >>> w = ol.widgets.TreeExplorer(ol.fclust(*ol.datasets.meadow()))
    >>> w.move("sp01", 4)
    >>> w.grouping, w.groups["sp01"]
    ('by hand', 4)
    """

    level = traitlets.Int()
    grouping = traitlets.Unicode(TREE_GROUPING)
    groups = _GroupingTrait(None)
    panel = traitlets.Enum(tuple(_PANEL_TITLES), default_value="motifs")
    performance = traitlets.Any(None)
    picked = traitlets.Any(None)
    _manual_groups = _GroupingTrait(None)  # kept while another grouping is displayed

    default_controls = ("level", "grouping", "panel")

    def __init__(
        self,
        result: FunctionalTree,
        groupings: Mapping[str, ColumnValues] | None = None,
        refitted: CrossValidation | None = None,
        **settings: Unpack[TreeSettings],
    ) -> None:
        if not isinstance(result, FunctionalTree):
            message = f"TreeExplorer needs the result of ol.fclust, not a {type(result).__name__}."
            raise DataError(message, Cause.WRONG_TYPE, argument="result")
        if groupings is not None and not isinstance(groupings, Mapping):
            message = "groupings= must name each grouping, as in groupings={'botanical': classes}."
            raise DataError(message, Cause.WRONG_TYPE, argument="groupings")
        self.tree, self.refitted = result, refitted
        self.groupings = {
            str(name): to_grouping(groups, result.occurrence.columns)
            for name, groups in (groupings or {}).items()
        }
        self._rendered_manual_groups: dict[Hashable, Hashable] | None = None
        initial: dict[str, Any] = {"level": result.n_groups, **settings}
        if (groups := settings.get("groups")) is not None:
            initial |= {"_manual_groups": groups, "grouping": MANUAL_GROUPING}
        self._is_syncing = True  # until the first render ends
        super().__init__(**initial)

    @property
    def result(self) -> FunctionalTree:
        return self.tree

    @property
    def score(self) -> Score:
        return self.output.score

    def move(self, component: Hashable, group: Hashable | None = None) -> None:
        """Move a component to another group, and display the resulting grouping.

        Parameters
        ----------
        component : label
            The component to move.
        group : label, optional
            The destination. By default the component forms a new group.
        """
        components = self.tree.occurrence.columns
        # While a previous move is being computed, self.groups includes it and self.score does not.
        groups = (to_grouping(self.groups, components) if self.is_busy else self.score.groups).to_dict()
        (index,) = require_indices(components, [component], "component")
        if group is None:
            used_names = set(map(str, groups.values()))
            group = next(number for number in count(1) if str(number) not in used_names)
        self.groups = groups | {components[index]: group}

    def compute(self, settings: Settings) -> _Comparison:
        tree = self.tree
        if settings.grouping == TREE_GROUPING:
            score = tree_score = tree.score(tree.groups(settings.level))
        else:
            if settings.grouping == MANUAL_GROUPING and settings._manual_groups is not None:
                score = tree.score(settings._manual_groups)
            else:
                validate_choice("grouping", settings.grouping, [TREE_GROUPING, *self.groupings])
                score = tree.score(self.groupings[settings.grouping])
            tree_score = tree.score(tree.groups(score.n_groups))
        return _Comparison(score, tree_score, int(tree.predicted(score.n_groups).iloc[:, 0].count()))

    def create_layout(self) -> Sequence[ipywidgets.Widget]:
        self.grouping_dropdown = Dropdown(self, "grouping", "Groups", [TREE_GROUPING], width=105)
        controls = [
            create_slider(
                self, "level", "Cut into", 1, len(self.tree.stats), width=235, continuous_update=True
            ),
            self.grouping_dropdown,
            ToggleButtons(self, "panel", "Show", _PANEL_TITLES),
        ]
        if len(performances := self.tree.observed.columns) > 1:
            options = {None: "all"} | dict(zip(performances, convert_to_text(performances), strict=True))
            controls.append(Dropdown(self, "performance", "Performance", options, width=80))
        self.board = GroupBoard(
            self._toggle_component,
            lambda component, group: self.run_action(lambda: self.move(component, group)),
        )
        self.score_table = ipywidgets.HTML(layout={"flex": "none", "margin": "0 0 0 8px"})
        self.tree_view = SceneView(410, 242, on_click=self._handle_click)
        self.efficiency_view = SceneView(250, 175, on_click=self._handle_click)
        self.aicc_view = SceneView(160, 175, on_click=self._handle_click)
        self.panel_view = SceneView(420, 420, on_click=self._handle_click, on_select=self._handle_select)
        self.caption = TextLabel(lines=2)
        left = create_column(self.tree_view, create_panel_row(self.efficiency_view, self.aicc_view))
        return [
            create_row(*controls),
            create_panel_row(self.board, self.score_table),
            create_panel_row(left, self.panel_view),
            self.caption,
        ]

    def render(self, output: _Comparison, changes: Changes) -> None:
        self._sync_selection(changes)
        is_tree_level = self.grouping == TREE_GROUPING
        self._cut = cut = Cut(output.score, is_tree_level, self.performance, self.selected, self.picked)
        self._sync_grouping(output.score)
        self.board.show(cut)
        self.tree_view.show(build_dendrogram_scene(cut, _MAX_AXIS_LABELS))
        if self.panel == "components":
            panel_scene = build_component_scene(cut, _MAX_AXIS_LABELS)
        else:
            panel_scene = build_motif_scene(cut) if self.panel == "motifs" else build_fit_scene(cut)
        self.panel_view.show(panel_scene)
        if changes.output:
            self.efficiency_view.show(build_efficiency_scene(cut, self.refitted))
            self.aicc_view.show(build_aicc_scene(cut))
            name = "yours" if self.grouping == MANUAL_GROUPING else "given"
            other_scores = {} if is_tree_level else {name: output.score}
            self.score_table.value = format_score_table(output.tree_score, output.pruned_count, other_scores)
        lead = _INSTRUCTIONS if is_tree_level else describe_comparison(output.score, output.tree_score)
        if self.selected:
            lead = describe_selection(self.selected, self.picked)
        self.caption.set_text(panel_scene.caption, lead=lead)

    def get_headline(self) -> str:
        score = self.score
        return (
            f"{format_count(score.n_groups, 'group')} ({self.settings.grouping}), unpruned R² "
            f"{format_number(score.r2, 3)}, E {format_number(score.e, 3)} over {score.n_predicted} of "
            f"{len(score.motif)} assemblages"
        )

    def get_scenes(self) -> Scenes:
        return build_cut_scenes(self._cut, ["tree", self.settings.panel, "levels"])

    def code(self) -> str:
        settings = self.settings
        is_tree_level = settings.grouping == TREE_GROUPING
        options = {
            "view": ["tree", settings.panel, "levels"],
            "level": settings.level if is_tree_level else None,
            "groups": None if is_tree_level else self.score.groups.tolist(),
            "performance": settings.performance,
            "selected": list(settings.selected) or None,
            "picked": settings.picked,
        }
        plot = Call(
            "ol.plot", "tree", **{name: value for name, value in options.items() if value is not None}
        )
        return f"tree = {self.tree.build_call()}\n{plot}"

    def configure(self, **settings: object) -> None:
        """Change several settings with one update. ``grouping`` overrides ``level`` and ``groups``."""
        if "grouping" in settings:
            settings["grouping"] = settings.pop("grouping")  # moves it to the end, so that it is set last
        super().configure(**settings)

    @traitlets.observe("level", "groups")
    def _switch_grouping(self, change: traitlets.Bunch) -> None:
        """Display the tree on setting ``level``, and the manual grouping on setting ``groups``."""
        if self._is_syncing:
            return
        if change.name == "groups" and change.new is not None:
            self.configure(_manual_groups=change.new, grouping=MANUAL_GROUPING)
        else:
            self.grouping = TREE_GROUPING

    def _sync_grouping(self, score: Score) -> None:
        """Make ``level``, ``groups`` and the dropdown describe the displayed grouping."""
        if self.grouping == MANUAL_GROUPING:
            self._rendered_manual_groups = score.groups.to_dict()
        else:
            self._manual_groups = self._rendered_manual_groups  # discards a grouping that was rejected
        self._is_syncing = True
        self.level, self.groups = score.n_groups, score.groups.to_dict()
        self._is_syncing = False
        names = [TREE_GROUPING, *self.groupings]
        if self._rendered_manual_groups is not None:
            names.append(MANUAL_GROUPING)
        self.grouping_dropdown.set_options(names)

    def _sync_selection(self, changes: Changes) -> None:
        """Select the rows that contain a newly picked component. Any other selection clears ``picked``."""
        if self.picked is None:
            return
        if "picked" in changes:
            occurrence = self.tree.occurrence
            (index,) = require_indices(occurrence.columns, [self.picked], "component")
            self.selected = occurrence.index[occurrence.iloc[:, index] > 0]
        elif "selected" in changes:
            self.picked = None

    def _toggle_component(self, component: Hashable) -> None:
        self.configure(picked=None if component == self.picked else component, selected=[])

    def _handle_click(self, key: str, label: Hashable) -> None:
        if key == "levels":
            self.configure(level=label, grouping=TREE_GROUPING)
        elif key == "components":
            self._toggle_component(label)
        elif key == "motifs":
            rows = self._find_input_rows(self.score.motif.index[self.score.motif == label])
            self.configure(picked=None, selected=[] if rows == self.selected else rows)

    def _handle_select(self, _key: str, assemblages: list[Hashable]) -> None:
        self.configure(picked=None, selected=self._find_input_rows(assemblages))

    def _find_input_rows(self, assemblages: Sequence[Hashable] | pd.Index) -> list[Hashable]:
        assemblage_of = self.tree.assemblage_of
        return assemblage_of.index[assemblage_of.isin(assemblages)].tolist()


@create_widget.register
def _create_for_tree(result: FunctionalTree, env: pd.DataFrame | None = None, **settings: Any) -> Explorer:
    return TreeExplorer(result, **settings)


@create_widget.register
def _create_for_score(result: Score, env: pd.DataFrame | None = None, **settings: Any) -> Explorer:
    settings.setdefault("groups", result.groups)
    return TreeExplorer(cast(FunctionalTree, result.tree), **settings)


@create_widget.register
def _create_for_cross_validation(
    result: CrossValidation, env: pd.DataFrame | None = None, **settings: Any
) -> Explorer:
    return TreeExplorer(cast(FunctionalTree, result.tree), refitted=result, **settings)
