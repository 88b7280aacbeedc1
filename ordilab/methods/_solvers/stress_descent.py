"""Minimize stress from many initial configurations at once."""

import itertools
import math
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from ..._utils.parallel import get_core_count
from ..._utils.progress import track_progress
from .lbfgs import BatchedLBFGS
from .stopping import BatchState, StoppingRule, StopReason
from .stress import Ranking, compute_stress_and_gradient

_MIN_STEP_SCALE = 1e-6
_MAX_BATCH_SIZE = 50
_MAX_CHUNK_PAIRS = 140_000  # a larger chunk exceeds the processor's cache
_MAX_CONCURRENT_PAIRS = 12_000_000  # bounds the memory of all threads together

type _Evaluator = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]


@dataclass
class Run:
    """The history of one run of NMDS.

    Attributes
    ----------
    iterates : list of ndarray
        The initial configuration, then the configuration after each iteration.
    stresses : list of float
        The stress of each iterate.
    stop_reason : StopReason
        The rule that ended the run.
    """

    iterates: list[np.ndarray]
    stresses: list[float]
    stop_reason: StopReason


class RunOutcome(NamedTuple):
    """The final state of the run from ``starts[start_index]``."""

    start_index: int
    configuration: np.ndarray
    stress: float
    iteration_count: int
    stop_reason: StopReason


def minimize_from_starts(starts: np.ndarray, ranking: Ranking, rule: StoppingRule) -> list[RunOutcome]:
    """Minimize stress from each of ``starts``. The result does not depend on the thread count."""
    batches = np.array_split(np.arange(len(starts)), math.ceil(len(starts) / _MAX_BATCH_SIZE))
    with _create_evaluator(ranking, starts.shape[1]) as evaluate:
        outcomes = itertools.chain.from_iterable(_descend(starts, batch, evaluate, rule) for batch in batches)
        finished = list(track_progress(outcomes, "NMDS starts", len(starts)))
    return sorted(finished, key=lambda outcome: outcome.start_index)


def record_run(start: np.ndarray, ranking: Ranking, rule: StoppingRule) -> Run:
    """Minimize stress from one configuration, and return every iterate."""
    iterates, stresses = [], []

    def record_iterate(points: np.ndarray, stress: np.ndarray) -> None:
        iterates.append(points[0].copy())
        stresses.append(float(stress[0]))

    with _create_evaluator(ranking, len(start)) as evaluate:
        (outcome,) = _descend(start[None], np.arange(1), evaluate, rule, record_iterate)
    return Run(iterates, stresses, outcome.stop_reason)


def _descend(
    starts: np.ndarray,
    active: np.ndarray,
    evaluate: _Evaluator,
    rule: StoppingRule,
    on_iterate: Callable[[np.ndarray, np.ndarray], None] | None = None,
) -> Iterator[RunOutcome]:
    """Run L-BFGS with backtracking from all of ``starts[active]`` in step, and yield each run as it stops."""
    # At unit norm, the first L-BFGS step is twice as long as that of the Guttman transform.
    points = starts[active] - starts[active].mean(axis=1, keepdims=True)
    points /= np.linalg.norm(points, axis=(1, 2), keepdims=True)
    stress, gradient = evaluate(points)
    optimizer, best_stress, best_points = BatchedLBFGS(len(active), points[0].size), np.inf, points[0]
    iteration_counts, step_scale = np.zeros(len(active), int), np.ones(len(active))
    accepted, improvement = np.ones(len(active), bool), np.full(len(active), np.inf)
    while True:
        if on_iterate and accepted.any():
            on_iterate(points, stress)
        if stress[lowest_row := stress.argmin()] < best_stress:
            best_stress, best_points = float(stress[lowest_row]), points[lowest_row]
        state = BatchState(points, stress, improvement, iteration_counts)
        if reasons := rule.find_stop_reasons(state, best_points, best_stress):
            for row, reason in reasons.items():
                yield RunOutcome(
                    int(active[row]), points[row], float(stress[row]), int(iteration_counts[row]), reason
                )
            if len(reasons) == len(active):
                return
            rows = np.array([row for row in range(len(active)) if row not in reasons])
            active, step_scale, iteration_counts = active[rows], step_scale[rows], iteration_counts[rows]
            points, stress, gradient = points[rows], stress[rows], gradient[rows]
            optimizer.retain_problems(rows)

        step = step_scale[:, None, None] * optimizer.compute_direction(gradient)
        trial = points + step
        trial_stress, trial_gradient = evaluate(trial)
        optimizer.update_history(step, trial_gradient - gradient)
        accepted, improvement = trial_stress <= stress, 1 - trial_stress / stress
        iteration_counts += accepted
        step_scale = np.where(accepted, 1, step_scale / 1.5)
        if not accepted.all():
            # A step that increases stress is rejected, and the next trial step is shorter.
            rows = np.flatnonzero(~accepted)
            trial[rows], trial_stress[rows], trial_gradient[rows] = points[rows], stress[rows], gradient[rows]
            improvement[rows] = np.where(step_scale[rows] < _MIN_STEP_SCALE, 0, np.inf)
        points, stress, gradient = trial, trial_stress, trial_gradient


@contextmanager
def _create_evaluator(ranking: Ranking, site_count: int) -> Iterator[_Evaluator]:
    """Yield a function of a batch of configurations that returns their stress and its gradient."""
    pair_count = math.comb(site_count, 2)
    evaluate_chunk = partial(compute_stress_and_gradient, ranking=ranking)
    executor: ThreadPoolExecutor | None = None

    def evaluate(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        nonlocal executor
        if len(points) == 1 or len(points) * pair_count <= _MAX_CHUNK_PAIRS:
            return evaluate_chunk(points)
        # The count is even, so that two cores get equal work.
        chunk_count = min(len(points), 2 * math.ceil(len(points) * pair_count / _MAX_CHUNK_PAIRS / 2))
        if executor is None:
            executor = ThreadPoolExecutor(max(1, min(get_core_count(), _MAX_CONCURRENT_PAIRS // pair_count)))
        chunks = executor.map(evaluate_chunk, np.array_split(points, chunk_count))
        stresses, gradients = zip(*track_progress(chunks, "NMDS iteration", chunk_count), strict=True)
        return np.concatenate(stresses), np.concatenate(gradients)

    try:
        yield evaluate
    finally:
        if executor is not None:
            executor.shutdown(cancel_futures=True)  # a with block would finish the queue after an interrupt
