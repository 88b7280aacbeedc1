"""Find local minima of a planar NMDS, and continue a run after a site has been moved."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy.spatial.distance import pdist, squareform

from ...._utils.parallel import limit_blas_threads
from ...._utils.progress import track_progress
from ....data.distances import Distances
from ..._solvers.stopping import MIN_STRESS, StoppingRule
from ..._solvers.stress import Ranking, Ties, compute_stress
from ..._solvers.stress_descent import Run, minimize_from_starts, record_run
from ..procrustes import centre_columns, find_rotation
from ..stress_landscape import compute_landscape
from .diagnostics import diagnose_degeneracy
from .initialization import create_first_start
from .postprocessing import rotate_to_principal_axes
from .validation import validate_problem

RANDOM_START_COUNT = 30

_RELATIVE_STRESS_TOLERANCE = 0.01
_CANDIDATE_SITE_COUNT = 3
_SEARCH_RESOLUTION = 11
_LIMIT_FACTOR = 1.5


class LocalMinima(NamedTuple):
    """The outcome of a search from many starts."""

    lowest_stress: float
    seeds: tuple[int, ...]  # of the random starts that ended higher; the largest gain from one move is first


def find_local_minima(d: Distances, ties: Ties) -> LocalMinima:
    """Run NMDS from PCoA and ``RANDOM_START_COUNT`` seeds, and list those that end above the lowest."""
    validate_problem(d, 2, ties)
    ranking = Ranking(d.condensed, ties)
    starts = [_create_random_start(d, seed) for seed in range(RANDOM_START_COUNT)]
    starts.append(create_first_start(d, 2, "pcoa", np.random.default_rng(0)))
    with limit_blas_threads():
        outcomes = minimize_from_starts(np.array(starts), ranking, StoppingRule(stop_early=True))
    lowest_stress = min(outcome.stress for outcome in outcomes)
    seeds = [seed for seed in range(RANDOM_START_COUNT) if is_higher(outcomes[seed].stress, lowest_stress)]
    gains = {}
    for seed in track_progress(seeds, "Examining local minima"):
        # A run in a batch may have been abandoned early, so it is repeated alone.
        path = SearchPath.from_seed(d, ties, seed)
        if is_higher(path.stress, lowest_stress):
            gains[seed] = round(max(path.stress - path.find_best_move()[1], 0), 6)
    return LocalMinima(lowest_stress, tuple(sorted(gains, key=lambda seed: -gains[seed])))


def is_higher(stress: float, reference: float) -> bool:
    """Return whether ``stress`` exceeds ``reference`` by more than 1% and by more than ``MIN_STRESS``."""
    return stress - reference > max(_RELATIVE_STRESS_TOLERANCE * reference, MIN_STRESS)


@dataclass(frozen=True, eq=False)
class SearchPath:
    """A sequence of solver runs and manual moves, with the configuration at its end."""

    distances: Distances
    ties: Ties
    ranking: Ranking
    points: np.ndarray
    limit: float  # the half-width of a square about the origin that contains the last run's result
    stresses: tuple[float, ...]  # at the start, and after each iteration or move
    move_indices: tuple[int, ...] = ()  # the entries of ``stresses`` that follow a move
    iterates: tuple[np.ndarray, ...] = ()  # of the last continuation, if no move followed it

    @classmethod
    def from_seed(cls, d: Distances, ties: Ties, seed: int) -> Self:
        """Run the solver from the random start ``seed``, and rotate the result to its principal axes."""
        ranking = Ranking(d.condensed, ties)
        run = _run_solver(_create_random_start(d, seed), ranking)
        points = _standardize_configuration(rotate_to_principal_axes(run.iterates[-1]))
        return cls(d, ties, ranking, points, _compute_limit(points), tuple(run.stresses))

    @property
    def stress(self) -> float:
        return self.stresses[-1]

    @cached_property
    def degenerate(self) -> str:
        """The diagnosis of a stress near zero, as in ``NMDS.degenerate``."""
        return diagnose_degeneracy(self.points, self.stress, self.distances, self.ties)

    def move_site(self, site_index: int, xy: tuple[float, float]) -> Self:
        """Return the path extended by moving one site to ``xy``."""
        points = self.points.copy()
        points[site_index] = xy
        distances = pdist(points)
        stress = float(compute_stress(distances, self.ranking.fit_disparities(distances)))
        return replace(
            self,
            points=points,
            stresses=(*self.stresses, stress),
            move_indices=(*self.move_indices, len(self.stresses)),
            iterates=(),
        )

    def continue_run(self) -> Self:
        """Return the path extended by a run of the solver, which moves every site."""
        run = _run_solver(self.points, self.ranking)
        # Stress is invariant to translation, scale and rotation, so those are held constant for display.
        iterates = [_standardize_configuration(points) for points in run.iterates]
        iterates = [points @ find_rotation(iterates[0], points)[0] for points in iterates]
        return replace(
            self,
            points=iterates[-1],
            limit=_compute_limit(iterates[-1]),
            stresses=(*self.stresses, *run.stresses[1:]),
            iterates=tuple(iterates),
        )

    def find_best_move(self) -> tuple[int, float]:
        """Return the index of the site whose move gives the lowest stress, and that stress.

        Only the sites with the largest residuals are tried, on a coarse grid.
        """
        distances = pdist(self.points)
        residual_sums = squareform((distances - self.ranking.fit_disparities(distances)) ** 2).sum(axis=1)
        candidates = np.argsort(-residual_sums.round(9), kind="stable")[:_CANDIDATE_SITE_COUNT].tolist()
        stresses = [
            compute_landscape(self.points, index, self.ranking, self.limit, _SEARCH_RESOLUTION).minimum_stress
            for index in candidates
        ]
        return candidates[int(np.argmin(stresses))], min(stresses)


def _create_random_start(d: Distances, seed: int) -> np.ndarray:
    return create_first_start(d, 2, "random", np.random.default_rng(seed))


def _run_solver(start: np.ndarray, ranking: Ranking) -> Run:
    with limit_blas_threads():
        return record_run(start, ranking, StoppingRule())


def _standardize_configuration(points: np.ndarray) -> np.ndarray:
    centred = centre_columns(points)
    return centred / centred.std()


def _compute_limit(points: np.ndarray) -> float:
    return _LIMIT_FACTOR * float(np.abs(points).max())
