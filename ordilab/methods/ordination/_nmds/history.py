"""The iterations of one NMDS run as animation frames, including sites that the user moved."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from scipy.spatial.distance import pdist

from ...._utils.parallel import limit_blas_threads
from ...._utils.progress import track_progress
from ....data.distances import Distances
from ..._solvers.stopping import StoppingRule, StopReason
from ..._solvers.stress import Ranking, Ties, compute_stress
from ..._solvers.stress_descent import record_run
from ..procrustes import centre_columns, find_rotation
from .diagnostics import diagnose_degeneracy
from .initialization import Start, create_first_start
from .postprocessing import rotate_to_principal_axes
from .validation import validate_problem

_MAX_STORED_DISPARITIES = 300
_MAX_CURVE_POINTS = 400


class Frame(NamedTuple):
    """One configuration and its fit."""

    points: np.ndarray
    stress: float
    curve: np.ndarray  # the disparities, from ``sample_quantiles``
    disparities: np.ndarray  # empty above _MAX_STORED_DISPARITIES pairs
    max_distance: float


class SiteMove(NamedTuple):
    """Moving site ``site_index`` of frame ``frame_index`` to ``xy`` gives the next frame."""

    frame_index: int
    site_index: int
    xy: tuple[float, float]


@dataclass(frozen=True, eq=False)
class IterationHistory:
    """The frames of a run. ``degenerate`` diagnoses the last frame, as ``NMDS.degenerate`` does."""

    distances: Distances
    ties: Ties
    ranking: Ranking
    frames: tuple[Frame, ...] = ()
    moves: tuple[SiteMove, ...] = ()
    stop_reason: StopReason | None = None
    degenerate: str = ""

    @classmethod
    def record_run(cls, d: Distances, k: int, ties: Ties, start: Start, seed: int) -> Self:
        """Minimize stress from ``start``, and return every iterate."""
        validate_problem(d, k, ties)
        points = create_first_start(d, k, start, np.random.default_rng(seed))
        return cls(d, ties, Ranking(d.condensed, ties))._append_run(points / centre_columns(points).std())

    def apply_move(self, move: SiteMove) -> Self:
        """Return the history up to ``move``, followed by a new run from the modified configuration."""
        truncated = replace(self, frames=self.frames[: move.frame_index + 1], moves=self.merge_move(move))
        return truncated._append_run(self._build_moved_points(move))

    def merge_move(self, move: SiteMove) -> tuple[SiteMove, ...]:
        """Return the moves that precede ``move``, followed by it."""
        return (*(earlier for earlier in self.moves if earlier.frame_index < move.frame_index), move)

    def preview_move(self, move: SiteMove) -> Frame:
        """Return the frame that ``move`` would give, without iterating."""
        return self._evaluate_frame(self._build_moved_points(move))

    def compute_distances_and_disparities(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the condensed distances between ``points``, and their monotone fit."""
        distances = pdist(points)
        return distances, self.ranking.fit_disparities(distances)

    def _build_moved_points(self, move: SiteMove) -> np.ndarray:
        points = self.frames[move.frame_index].points.copy()
        points[move.site_index, :2] = move.xy[: points.shape[1]]
        return points

    def _evaluate_frame(self, points: np.ndarray) -> Frame:
        distances, disparities = self.compute_distances_and_disparities(points)
        stored = disparities if len(distances) <= _MAX_STORED_DISPARITIES else np.empty(0)
        stress = float(compute_stress(distances, disparities))
        return Frame(points, stress, sample_quantiles(disparities), stored, distances.max())

    def _append_run(self, start: np.ndarray) -> Self:
        with limit_blas_threads():
            run = record_run(start, self.ranking, StoppingRule())
            iterates = run.iterates
            if not self.frames and start.shape[1] > 2:  # only two axes are drawn, so use the principal ones
                final = iterates[-1]
                rotation, _ = find_rotation(rotate_to_principal_axes(final), centre_columns(final))
                iterates = [points @ rotation for points in iterates]
            # Stress is invariant to translation and scale, so both are held constant for display.
            scale = centre_columns(start).std()
            centre = start.mean(axis=0) if self.frames else 0
            frames = [
                self._evaluate_frame(centre + points * (scale / points.std()))
                for points in track_progress(iterates, "Preparing the frames")
            ]
        degenerate = diagnose_degeneracy(frames[-1].points, frames[-1].stress, self.distances, self.ties)
        return replace(
            self, frames=(*self.frames, *frames), stop_reason=run.stop_reason, degenerate=degenerate
        )


def sample_quantiles(values: np.ndarray) -> np.ndarray:
    """Return evenly spaced order statistics. Disparities against dissimilarities trace the fit."""
    indices = np.linspace(0, len(values) - 1, min(len(values), _MAX_CURVE_POINTS)).round().astype(int)
    return np.sort(values)[indices]
