"""A widget that steps through k-means from centres that are placed by hand."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Unpack

import ipywidgets
import numpy as np
import pandas as pd
import traitlets

from .._utils.arguments import validate_integer
from .._utils.codegen import format_literal
from .._utils.formatting import format_count
from ..data.conversion import Table
from ..data.labels import require_indices
from ..exceptions import Cause, DataError
from ..methods.classification.kmeans import KMeans, LloydStep, kmeans, run_lloyd
from ..methods.classification.kmeans_plane import PrincipalPlane, fit_principal_plane
from ..plots.classification.kmeans_steps import build_centre_map, build_objective_scene, build_run_scene
from .core.base import Explorer, ExplorerSettings, Scenes
from .core.dispatch import create_widget
from .core.inputs import Dropdown, create_button
from .core.layout import create_column, create_panel_row, create_row
from .core.scene_view import Position, SceneView
from .core.settings import Changes, LabelList, Settings
from .core.sites import exclude_sites
from .core.text import TextLabel

_MAX_MENU_GROUPS = 7  # the number of distinct colours
_MAX_RECORDED_RUNS = 10


class KMeansSettings(ExplorerSettings, total=False):
    """The keyword arguments of ``KMeansSteps``."""

    k: int
    centres: Sequence[Sequence[float]]
    step: int


@dataclass(frozen=True, eq=False)
class _Output:
    best: KMeans
    plane: PrincipalPlane
    centres: np.ndarray  # on the plane
    steps: list[LloydStep]  # the whole run; empty until every centre is placed
    fit: KMeans | None = None  # the end of the run, unless it has an empty group


class KMeansSteps(Explorer[_Output, None]):
    """Place the centres of k-means on a PCA map, and step through assignment and update.

    The algorithm runs on all the columns of the table, from centres in the plane of the map.

    Parameters
    ----------
    data : KMeans or table
        A result of ``ol.kmeans``, or a table for it.
    k : int, optional
        The number of groups. By default the result's, or 3.
    centres : list of (float, float)
        The initial centres placed so far, in the coordinates of the first two principal components.
    step : int, default 0
        The number of steps made. Odd steps assign the sites, and even steps update the centres.
    **settings
        The settings above and those of every widget, as keywords. Each is also a trait.

    Attributes
    ----------
    result : KMeans
        The run on the screen once it has converged with no empty group, and otherwise ``best``.
    best : KMeans
        The best solution from random starts.

    Examples
    --------
    >>> fit = ol.kmeans(ol.transform(ol.datasets.dune()[0], "hellinger"), 2)
    >>> widget = ol.explore(fit, centres=[(-0.3, 0), (0.3, 0)])
    >>> widget.finish()
    >>> widget.result.objective >= fit.objective
    True
    >>> widget.close()
    """

    k = traitlets.CInt(3)
    centres = LabelList()
    step = traitlets.CInt(0)

    def __init__(self, data: KMeans | Table, **settings: Unpack[KMeansSettings]) -> None:
        self._given_fit = data if isinstance(data, KMeans) else None
        self.data = data.species if isinstance(data, KMeans) else data
        if isinstance(data, KMeans):
            settings.setdefault("k", data.k)
        self._fit_best = lru_cache(_MAX_MENU_GROUPS)(self._run_random_starts)
        self._generator = np.random.default_rng(0)
        self._objectives: dict[bytes, float] = {}  # of the finished runs, by their initial centres
        super().__init__(**settings)

    @property
    def best(self) -> KMeans:
        """The best solution from random starts."""
        return self.output.best

    @property
    def result(self) -> KMeans | None:
        """The run on the screen once it has converged with no empty group, and otherwise ``best``."""
        if not self.is_rendered:
            return None
        return self.output.fit if self._has_converged() and self.output.fit is not None else self.best

    def place_centre(self, position: Position) -> None:
        """Add an initial centre at ``position`` on the map, unless all ``k`` are placed."""
        if len(self.centres) < self.k:
            self.configure(centres=[*self.centres, _round_position(position)], step=0)
        else:
            remedy = "Drag one to move it, or press Clear centres to start again."
            self.caption.set_text(remedy, lead=f"All {self.k} centres are already placed.")

    def place_random_centres(self) -> None:
        """Start again from the map positions of ``k`` random sites."""
        xy = self.output.plane.project(self.best.species.to_numpy())
        chosen = self._generator.choice(xy, self.best.k, replace=False)
        self.configure(centres=list(map(_round_position, chosen)), step=0)

    def finish(self) -> None:
        """Go to the step at which the run converges."""
        self.step = len(self.output.steps)

    def compute(self, settings: Settings) -> _Output:
        best, plane = self._fit_best(settings.dropped_sites, settings.k)
        centres = _validate_centres(settings.centres)[: best.k]
        if len(centres) < best.k:
            return _Output(best, plane, centres, [])
        steps = run_lloyd(best.species.to_numpy(), plane.embed(centres))
        if len(np.unique(steps[-1].codes)) < best.k:
            return _Output(best, plane, centres, steps)
        return _Output(
            best, plane, centres, steps, kmeans(best.species, best.k, centres=plane.embed(centres))
        )

    def create_layout(self) -> Sequence[ipywidgets.Widget]:
        self.map = SceneView(
            500,
            400,
            on_click=self._handle_click,
            on_background_click=self.place_centre,
            on_drag=self._handle_drag,
            draggable=["centres"],
        )
        self.objective_view, self.run_view = SceneView(325, 215), SceneView(325, 180)
        self.caption = TextLabel(lines=3)
        max_k = min(_MAX_MENU_GROUPS, len(self.best.species) - 1)
        self._back_button = create_button(self, "Back", lambda: self._advance(-1), icon="step-backward")
        self._step_button = create_button(
            self, "Assign", lambda: self._advance(1), icon="step-forward", primary=True
        )
        self._finish_button = create_button(self, "Finish", self.finish, icon="fast-forward")
        controls = create_row(
            Dropdown(self, "k", "Groups", sorted({*range(2, max_k + 1), self.best.k}), width=60),
            create_button(self, "Random start", self.place_random_centres, icon="random"),
            create_button(self, "Clear centres", lambda: self.configure(centres=[], step=0)),
            self._back_button,
            self._step_button,
            self._finish_button,
        )
        return [
            controls,
            create_panel_row(self.map, create_column(self.objective_view, self.run_view)),
            self.caption,
        ]

    def render(self, output: _Output, changes: Changes) -> None:
        validate_integer("step", self.step, minimum=0)
        if changes & {"k", "dropped_sites"}:
            self._objectives = {}
        if changes.output and "step" not in changes:
            self.step = 0
        self.step = self._step_count = min(self.step, len(output.steps))
        best, steps = output.best, output.steps[: self.step]
        if self._has_converged():
            self._objectives[output.centres.tobytes()] = steps[-1].objective
        objectives = list(self._objectives.values())[-_MAX_RECORDED_RUNS:]
        self.map.show(build_centre_map(best.species, output.plane, output.centres, steps))
        self.objective_view.show(build_objective_scene(steps, best.objective, best.total_sum_of_squares))
        self.run_view.show(build_run_scene(objectives, list(map(self._is_best, objectives)), best.objective))
        self._step_button.description = self._step_button.tooltip = "Update" if self.step % 2 else "Assign"
        self._step_button.disabled = self._finish_button.disabled = self.step == len(output.steps)
        self._back_button.disabled = not self.step
        lead, text = self._describe_step(steps)
        self.caption.set_text(f"{text} {self._describe_map()}", lead=lead)

    def get_headline(self) -> str:
        best = self.best
        headline = f"{best.summary().title}, best sum of squares {best.objective:.3f}"
        if self._step_count:
            headline += (
                f"; {self.output.steps[self._step_count - 1].objective:.3f} after step {self._step_count}"
            )
        return headline

    def get_scenes(self) -> Scenes:
        return [[self.map.scene], [self.objective_view.scene, self.run_view.scene]]

    def code(self) -> str:
        """Return Python that reproduces ``result``."""
        if self.result is self.best:
            return f"fit = {self.best.build_call()}\nol.plot(fit)"
        lines = [
            "loadings = ol.pca(species).loadings",
            "loadings = loadings.reindex(index=species.columns, columns=['PC1', 'PC2'], fill_value=0)",
            f"positions = {format_literal(self.output.centres)}",
            "centres = species.mean().to_numpy() + positions @ loadings.to_numpy().T",
            f"fit = ol.kmeans(species, {self.best.k}, centres=centres)",
            "ol.plot(fit)",
        ]
        return "\n".join(lines)

    def _run_random_starts(
        self, dropped_sites: tuple[Hashable, ...], k: int
    ) -> tuple[KMeans, PrincipalPlane]:
        fit = self._given_fit
        if fit is None or dropped_sites or fit.k != k or fit.initial_centres is not None:
            fit = kmeans(exclude_sites(self.data, dropped_sites), k)
        return fit, fit_principal_plane(fit.species)

    def _has_converged(self) -> bool:
        return 0 < self._step_count == len(self.output.steps)

    def _is_best(self, objective: float) -> bool:
        return objective <= self.best.objective + 1e-9 * self.best.total_sum_of_squares

    def _advance(self, step_count: int) -> None:
        self.step = max(0, self.step + step_count)

    def _handle_click(self, key: str, label: Hashable) -> None:
        if key == "sites":
            table: pd.DataFrame = self.best.species
            row = table.to_numpy()[require_indices(table.index, [label], "site")[0]]
            self.place_centre(tuple(self.output.plane.project(row)))
        elif key == "centres":
            remedy = "Click clear of it to place the next. " if len(self.centres) < self.k else ""
            self.caption.set_text(f"{remedy}Drag it to move it.", lead=f"Centre {label} is already there.")

    def _handle_drag(self, _key: str, number: Any, position: Position) -> None:
        steps = self.output.steps[: self._step_count]
        centres = self.output.plane.project(steps[-1].centres) if steps else self.output.centres.copy()
        centres[number - 1] = position
        self.configure(centres=list(map(_round_position, centres)), step=0)

    def _describe_step(self, steps: list[LloydStep]) -> tuple[str, str]:
        k, placed_count = self.best.k, len(self.output.centres)
        if placed_count < k:
            hint = "Click clear of the other centres. You can drag a centre later."
            return f"Click the map to place centre {placed_count + 1} of {k}.", hint
        if not steps:
            return f"All {k} centres are placed.", "Press Assign to give each site to its nearest centre."
        lead = f"Step {len(steps)}: the sum of squares is {steps[-1].objective:.4g}."
        empty_count = k - len(np.unique(steps[-1].codes))
        warning = f" {format_count(empty_count, 'centre')} won no site." if empty_count else ""
        if self._has_converged():
            best_objective = self.best.objective
            if self._is_best(steps[-1].objective):
                return (
                    "Converged on the best known solution.",
                    "No site changes group. Can you find a worse one?",
                )
            return (
                f"Stuck in a local optimum at {steps[-1].objective:.4g}. The best is {best_objective:.4g}.",
                f"No site changes group, so the algorithm stops.{warning} Drag a centre to start again.",
            )
        if len(steps) % 2 == 0:
            return lead, f"Update: each centre moved to the mean of its sites.{warning}"
        changed = ""
        if len(steps) > 1:
            moved_count = int((steps[-1].codes != steps[-2].codes).sum())
            changed = f" {format_count(moved_count, 'ringed site')} changed group."
        return lead, f"Assignment: each site joined its nearest centre.{changed}{warning}"

    def _describe_map(self) -> str:
        table, proportion = self.best.species, self.output.plane.proportion
        sentence = f"The map is a PCA of {len(table):,} sites"
        if proportion > 1 - 1e-9:
            return f"{sentence}, and shows all their variance."
        return (
            f"{sentence}, with {proportion:.0%} of their variance. Distances use all {table.shape[1]:,} "
            "columns, so a site's nearest centre may not look nearest here."
        )


def _round_position(position: Sequence[float]) -> Position:
    """Round to five significant digits, so that generated code is short and exact."""
    x, y = (float(f"{value:.5g}") for value in position)
    return x, y


def _validate_centres(centres: Sequence[object]) -> np.ndarray:
    try:
        positions: np.ndarray = np.array(centres, dtype=float).reshape(len(centres), 2)
    except TypeError, ValueError:
        positions = np.array([np.nan])
    if not np.isfinite(positions).all():
        raise DataError(
            "centres must be a list of (x, y) positions on the map.",
            Cause.INVALID_ARGUMENT,
            argument="centres",
        )
    return positions


@create_widget.register
def create_kmeans_widget(fit: KMeans, env: Table | None = None, **settings: Any) -> Explorer:
    return KMeansSteps(fit, **settings)
