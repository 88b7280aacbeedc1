"""The final stress of each NMDS run, and a Procrustes comparison of two runs."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Unpack

import ipywidgets
import pandas as pd
import traitlets

from .._utils.arguments import validate_integer
from .._utils.codegen import Call
from .._utils.formatting import format_count
from ..data.conversion import Table
from ..data.distances import Distances
from ..exceptions import collect_warnings, emit_warning
from ..methods._solvers.stopping import MAX_SAME_RESIDUAL, MAX_SAME_RMSE, StopReason, is_same_solution
from ..methods.ordination.nmds import NMDS, nmds
from ..methods.ordination.procrustes import procrustes
from ..plots.nmds import build_starts_scene
from .core.base import ExplorerSettings, Scenes
from .core.inputs import Dropdown
from .core.layout import WIDTH, create_panel_row, create_row
from .core.scene_view import SceneView
from .core.settings import Changes, Settings
from .core.sites import exclude_sites
from .core.text import TextLabel
from .procrustes import TRANSFORMATION_SETTINGS, Comparison, ManualProcrustes, fit_first_two_axes


@dataclass(frozen=True, eq=False)
class _RunComparison(Comparison):
    fit: NMDS
    run_numbers: tuple[int, int]


class NMDSStarts(ManualProcrustes[_RunComparison]):
    """Show the final stress of every run, and superimpose the configurations of two runs.

    Parameters
    ----------
    data : NMDS, Distances, DataFrame or array
        The result of ``ol.nmds``, or data to pass to it with ``stop_early=False``.
    target, moving : int, optional
        The numbers, from 1, of the fixed and of the superimposed run. The defaults are the runs with the
        lowest and the second lowest stress.
    angle : float, default 0
        The counterclockwise rotation of ``moving`` in degrees.
    mirror : bool, default False
        Whether its first axis is reflected before the rotation.
    size : float, default 1
        Its scale factor.
    **options
        The options of every widget: ``selected``, ``dropped_sites``, ``controls`` and ``hidden_controls``.

    Attributes
    ----------
    fit : NMDS
        The analysis whose runs are shown.
    rmse : float
        The root mean squared residual of the manual fit.
    result : Procrustes
        The optimal fit, which ``fit_best()`` applies.

    Notes
    -----
    As in vegan's ``metaMDS``, two runs found the same solution if a symmetric Procrustes fit on all axes has
    an RMSE below 0.005 and no residual of 0.01 or more.

    Examples
    --------
    >>> ol.widgets.NMDSStarts(ol.datasets.dune()[0])
    NMDSStarts: 20 starts, the best with stress 0.1183
    """

    target = traitlets.Int(None, allow_none=True)
    moving = traitlets.Int(None, allow_none=True)

    def __init__(
        self,
        data: NMDS | Distances | Table,
        *,
        target: int | None = None,
        moving: int | None = None,
        angle: float = 0,
        mirror: bool = False,
        size: float = 1,
        **options: Unpack[ExplorerSettings],
    ) -> None:
        self._data = data
        self._fit_without_sites = lru_cache(2)(lambda sites: _fit_with_warnings(data, sites))
        super().__init__(target=target, moving=moving, angle=angle, mirror=mirror, size=size, **options)

    @property
    def fit(self) -> NMDS:
        """The analysis whose runs are shown."""
        return self.output.fit

    def compute(self, settings: Settings) -> _RunComparison:
        if isinstance(self._data, NMDS):
            fit = self._data
        else:
            fit, messages = self._fit_without_sites(settings.dropped_sites)
            for message in messages:
                emit_warning(message)
        best_runs = fit.runs["stress"].round(9).sort_values(kind="stable").index[:2].tolist()
        target = best_runs[0] if settings.target is None else settings.target
        moving = best_runs[-1] if settings.moving is None else settings.moving
        validate_integer("target", target, 1, len(fit.runs))
        validate_integer("moving", moving, 1, len(fit.runs))
        return _RunComparison(
            best_fit=fit_first_two_axes(_get_configuration(fit, target), _get_configuration(fit, moving)),
            names=(f"start {target}", f"start {moving}"),
            conclusion=_describe_agreement(fit, target, moving),
            fit=fit,
            run_numbers=(target, moving),
        )

    def create_layout(self) -> Sequence[ipywidgets.Widget]:
        transformation_controls, overlay, caption = super().create_layout()
        self.starts = SceneView(WIDTH - 490, 460, on_click=self._handle_run_click)
        self.starts_caption = TextLabel()
        self._menus = [
            Dropdown(self, "target", "Keep still", []),
            Dropdown(self, "moving", "Lay over it", []),
        ]
        return [
            create_row(*self._menus),
            transformation_controls,
            create_panel_row(self.starts, overlay),
            caption,
            self.starts_caption,
        ]

    def render(self, output: _RunComparison, changes: Changes) -> None:
        if changes & {"target", "moving"} and not changes & set(TRANSFORMATION_SETTINGS):
            self.angle, self.mirror, self.size = 0.0, False, 1.0
        self.target, self.moving = output.run_numbers
        super().render(output, changes)
        if changes.output:
            texts = {run: f"start {run}: {stress:.4f}" for run, stress in output.fit.runs["stress"].items()}
            for menu in self._menus:
                menu.set_options(texts)
            scene = build_starts_scene(output.fit, compared=output.run_numbers)
            self.starts.show(replace(scene, title="Click two starts"))
            # Otherwise the caption only counts the green points, which the labs ask the student to do.
            has_abandoned = (output.fit.runs["stopped"] == StopReason.ABANDONED).any()
            self.starts_caption.set_text(scene.caption if has_abandoned else "")

    def get_headline(self) -> str:
        return f"{format_count(len(self.fit.runs), 'start')}, the best with {self.fit.map_title.lower()}"

    def get_scenes(self) -> Scenes:
        return [self.starts.scene, self.overlay.scene]

    def inputs(self) -> dict[str, Any]:
        return self.fit.inputs() if self.is_rendered else {}

    def code(self) -> str:
        target, moving = self.output.run_numbers
        widget = Call(
            "ol.widgets.NMDSStarts", "fit", target=target, moving=moving, **self._get_code_options()
        )
        return f"fit = {self.fit.build_call()}\n{widget.chain('figure')}"

    def _handle_run_click(self, _key: str, run: Hashable) -> None:
        if run != self.moving:
            self.configure(target=self.moving, moving=run)


def _fit_with_warnings(data: Distances | Table, dropped_sites: Sequence[Hashable]) -> tuple[NMDS, list[str]]:
    with collect_warnings() as messages:
        return nmds(exclude_sites(data, dropped_sites), stop_early=False), messages


def _get_configuration(fit: NMDS, run: int) -> pd.DataFrame:
    """Return a planar run in the solver's arbitrary orientation, and any other on its principal axes."""
    if fit.k == 2:
        return pd.DataFrame(fit.final_configurations[run - 1], fit.points.index)
    return fit.solution(run)


def _describe_agreement(fit: NMDS, target: int, moving: int) -> str:
    comparison = procrustes(fit.solution(target), fit.solution(moving), symmetric=True)
    residuals = comparison.residuals
    if is_same_solution(comparison.rmse, residuals.max()):
        return f"The same map: RMSE is under {MAX_SAME_RMSE}, and no site is off by {MAX_SAME_RESIDUAL}."
    if (fit.runs.loc[[target, moving], "stopped"] == StopReason.ABANDONED).any():
        return "Different maps so far: a start was stopped early, and could still reach the other map."
    return f"Different maps: the largest residual is {residuals.max():.3f}, at site '{residuals.idxmax()}'."
