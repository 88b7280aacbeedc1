"""One view of an ordination: its options, and the coordinates that follow from them."""

from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import NamedTuple, Unpack

import numpy as np
import pandas as pd

from ..._utils.arguments import validate_choice, validate_integer
from ...data.alignment import align_sites, require_complete
from ...data.conversion import Table
from ...data.labels import format_level, require_indices
from ...data.variables import convert_variable
from ...methods.ordination.base import Ordination, ScoreKind
from ...methods.ordination.constrained import Constrained
from ...methods.ordination.goodness import compute_species_fit
from .options import OPTION_NAMES, MapOptions, MapSettings, move_series_to_env

_MAX_SPECIES_POINTS, _MAX_SPECIES_ARROWS = 400, 60


class Projection(NamedTuple):
    """The arrow onto which the sites are projected."""

    name: Hashable
    direction: np.ndarray
    measured: np.ndarray


class MapView:
    """An ordination on two axes. Every table of coordinates has the columns ``x`` and ``y``."""

    def __init__(self, fit: Ordination, env: Table | None = None, **options: Unpack[MapSettings]) -> None:
        for name in options:
            validate_choice("option", name, OPTION_NAMES)
        if env is None and isinstance(fit, Constrained):
            env = fit.env
        if any(isinstance(value, pd.Series) for value in options.values()):
            env, options = move_series_to_env(fit.scores().index, env, options)
        self.fit, self.options = fit, MapOptions(**options)
        self.site_kind = self.options.site_scores if "lc" in fit.kinds else "sites"
        site_scores = fit.scores("sites", self.options.scaling)
        self.axis_names = site_scores.columns
        for axis in self.options.axes:
            validate_integer("axes", axis, 1, max(2, len(self.axis_names)))
        self.axes = [
            self.axis_names[axis - 1] if axis <= len(self.axis_names) else "" for axis in self.options.axes
        ]
        self.sites = self._select_axes(site_scores)
        if self.site_kind == "lc":  # residual axes have no LC scores, and keep their site scores
            self.sites = self._select_axes(fit.scores("lc", self.options.scaling), np.nan).fillna(self.sites)
        self.env = pd.DataFrame(index=self.sites.index) if env is None else align_sites(self.sites.index, env)

    def get_scores(self, kind: ScoreKind) -> pd.DataFrame:
        return self._select_axes(self.fit.scores(kind, self.options.scaling))

    @cached_property
    def species_fit(self) -> pd.Series:
        """The proportion of each species' variation that the two axes account for."""
        if self.fit.species is None:
            return pd.Series(dtype=float)
        return compute_species_fit(self.fit.species, self.sites.to_numpy(), self.fit.site_weights)

    @cached_property
    def species(self) -> pd.DataFrame:
        """All species, the best fitted first. For arrows, the fit is weighted by length."""
        if "species" not in self.fit.kinds:
            return self.sites.iloc[:0]
        scores = self.get_scores("species")
        importance = self.species_fit[scores.index].to_numpy()
        if self.fit.response == "linear":
            importance = importance * np.linalg.norm(scores, axis=1)
        return scores.iloc[np.argsort(-np.round(importance / (importance.max() or 1), 9), kind="stable")]

    @cached_property
    def highlighted_species(self) -> np.ndarray:
        """A mask over ``species`` of those that are picked or selected."""
        picked = [] if self.options.picked_species is None else [self.options.picked_species]
        return self.mark_labels(self.species.index, [*picked, *self.options.selected_species], "species")

    @cached_property
    def drawn_species(self) -> np.ndarray:
        """A mask over ``species`` of those that are drawn."""
        limit = self.options.max_species
        if not self.options.show_species or self.species.empty:
            return np.zeros(len(self.species), dtype=bool)
        if limit is None:
            limit = _MAX_SPECIES_ARROWS if self.fit.response == "linear" else _MAX_SPECIES_POINTS
        if isinstance(limit, int | np.integer):
            return self.highlighted_species | (np.arange(len(self.species)) < limit)
        return self.highlighted_species | self.mark_labels(self.species.index, limit, "species")

    @cached_property
    def window(self) -> np.ndarray:
        """The lower left and upper right corners of the region that arrows are scaled to fit."""
        points = [np.zeros((1, 2))]
        if self.fit.response != "linear" and self.drawn_species.any():
            points.append(self.species.to_numpy()[self.drawn_species])
        if self.options.show_sites or len(points) == 1:
            points.append(self.sites.to_numpy())
        corners = np.array([np.vstack(points).min(axis=0), np.vstack(points).max(axis=0)])
        sides = np.ptp(corners, axis=0)
        margins = np.maximum(sides[::-1] * (0.8, 0.6) - sides, 0) / 2  # a narrow cloud leaves room beside it
        return (corners + margins * [[-1], [1]]) / self.options.zoom

    @cached_property
    def variables(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The arrows and the centroids: those of the model, and then the overlaid ones."""
        arrows, centroids = [self.sites.iloc[:0]], [self.sites.iloc[:0]]
        if self.options.show_variables and "biplot" in self.fit.kinds:
            arrows.append(self.get_scores("biplot").loc[self._model_values.columns])
        if self.options.show_variables and "centroids" in self.fit.kinds:
            centroids.append(self.get_scores("centroids"))
        if len(self.options.fitted):
            from ...methods.inference.envfit import fit_variables  # most maps do not need it

            require_complete(self.env, self.options.fitted)
            vectors, levels = fit_variables(
                self.sites, self.env[list(self.options.fitted)], self.fit.site_weights
            )
            arrows.append(vectors)
            centroids.append(
                levels.set_axis([f"{name}: {format_level(level)}" for name, level in levels.index])
            )
        all_arrows, all_centroids = pd.concat(arrows), pd.concat(centroids)
        return (
            all_arrows[~all_arrows.index.duplicated() & all_arrows.any(axis=1)],
            all_centroids[~all_centroids.index.duplicated()],
        )

    @cached_property
    def projection(self) -> Projection | None:
        """The picked variable or, where species are arrows, the picked species."""
        name, arrows = self.options.picked_arrow, self.variables[0]
        if name is not None and name in arrows.index:
            tip, table = arrows.loc[name], self._model_values if name in self._model_values else self.env
        elif self.fit.response == "linear" and (name := self.options.picked_species) in self.species.index:
            tip, table = self.species.loc[name], self.fit.species
        else:
            return None
        length = np.linalg.norm(tip)
        return (
            Projection(name, tip.to_numpy() / length, np.asarray(convert_variable(table[name])))
            if length
            else None
        )

    @staticmethod
    def mark_labels(labels: pd.Index, requested: Sequence[Hashable], noun: str) -> np.ndarray:
        """Return a mask of the ``requested`` labels. Unknown labels are rejected."""
        mask = np.zeros(len(labels), dtype=bool)
        if len(requested):
            mask[require_indices(labels, requested, noun)] = True
        return mask

    @cached_property
    def _model_values(self) -> pd.DataFrame:
        return self.fit.arrow_values if isinstance(self.fit, Constrained) else pd.DataFrame()

    def _select_axes(self, scores: pd.DataFrame, fill_value: float = 0) -> pd.DataFrame:
        coordinates = np.full((len(scores), 2), fill_value, dtype=float)
        for dimension, axis in enumerate(self.axes):
            if axis in scores.columns:
                coordinates[:, dimension] = scores[axis].to_numpy() * (
                    -1 if self.options.flip[dimension] else 1
                )
        return pd.DataFrame(coordinates, scores.index, ["x", "y"])
