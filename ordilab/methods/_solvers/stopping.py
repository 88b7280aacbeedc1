"""The rules that end a run of NMDS, and the comparison of its configuration with the best."""

import itertools
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np

MIN_STRESS = 1e-4
DEFAULT_TOLERANCE = 1e-6
DEFAULT_MAX_ITERATIONS = 500

# vegan's thresholds for treating two solutions as the same.
MAX_SAME_RMSE = 0.005
MAX_SAME_RESIDUAL = 0.01

_CATCH_UP_ITERATIONS = 50
_MAX_STALLED_IMPROVEMENT = 0.005  # a run that improves faster is never abandoned
_MAX_MERGE_GAP = 0.005  # runs that differ more in stress are not worth a Procrustes fit
_MERGE_MARGIN = 2  # the best run may still move, so merging needs half of the thresholds


class StopReason(StrEnum):
    """The rule that ended a run. The value is the text in the column ``stopped`` of ``NMDS.runs``."""

    CONVERGED = "stress stopped falling"
    ZERO_STRESS = "stress near zero"
    MAX_ITERATIONS = "iteration limit"
    ABANDONED = "stalled behind another run"
    MERGED = "reached another run's map"


class BatchState(NamedTuple):
    """The unfinished runs of a batch, one in each row."""

    points: np.ndarray
    stress: np.ndarray
    improvement: np.ndarray  # the proportion by which the last step lowered stress; inf if it was rejected
    iteration_counts: np.ndarray


@dataclass(frozen=True)
class StoppingRule:
    """The conditions that end a run.

    A run stops when stress is below ``MIN_STRESS``, when an iteration lowers it by a proportion of at most
    ``tolerance``, or after ``max_iterations``. With ``stop_early``, a slow run that is not the best also
    stops if it has the best run's configuration, or if it would not catch up at its present rate.
    """

    tolerance: float = DEFAULT_TOLERANCE
    max_iterations: int = DEFAULT_MAX_ITERATIONS
    stop_early: bool = False

    def find_stop_reasons(
        self, state: BatchState, best_points: np.ndarray, best_stress: float
    ) -> dict[int, StopReason]:
        """Return the reason for each row of ``state`` that stops."""
        reasons, merge_candidates = {}, []
        rows = zip(
            state.stress.tolist(), state.improvement.tolist(), state.iteration_counts.tolist(), strict=True
        )
        for row, (stress, improvement, iteration_count) in enumerate(rows):
            if stress < MIN_STRESS:
                reasons[row] = StopReason.ZERO_STRESS
            elif improvement <= self.tolerance:
                reasons[row] = StopReason.CONVERGED
            elif iteration_count >= self.max_iterations:
                reasons[row] = StopReason.MAX_ITERATIONS
            elif self.stop_early and improvement < _MAX_STALLED_IMPROVEMENT and stress > best_stress:
                gap = 1 - best_stress / stress
                if gap > _CATCH_UP_ITERATIONS * improvement:
                    reasons[row] = StopReason.ABANDONED
                if gap < _MAX_MERGE_GAP:
                    merge_candidates.append(row)
        if merge_candidates:
            rmse, max_residual = compute_residuals(state.points[merge_candidates], best_points)
            is_same = is_same_solution(_MERGE_MARGIN * rmse, _MERGE_MARGIN * max_residual)
            reasons |= dict.fromkeys(itertools.compress(merge_candidates, is_same), StopReason.MERGED)
        return reasons


def compute_residuals(configurations: np.ndarray, target: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the RMSE and the largest residual of a symmetric Procrustes fit of each configuration."""
    both = np.concatenate([target[None], configurations])
    both -= both.sum(axis=1, keepdims=True) / len(target)
    both /= np.sqrt(np.square(both).sum(axis=(1, 2), keepdims=True))
    left, singular_values, right = np.linalg.svd(both[1:].mT @ both[0])
    differences = both[1:] @ (left @ right * singular_values.sum(axis=1)[:, None, None]) - both[0]
    squares = np.vecdot(differences, differences)
    return np.sqrt(squares.sum(axis=1) / len(target)), np.sqrt(squares.max(axis=1))


def is_same_solution(rmse: float | np.ndarray, max_residual: float | np.ndarray) -> np.ndarray:
    """Return whether the residuals of a symmetric Procrustes fit are within vegan's thresholds."""
    return np.asarray((rmse < MAX_SAME_RMSE) & (max_residual < MAX_SAME_RESIDUAL))
