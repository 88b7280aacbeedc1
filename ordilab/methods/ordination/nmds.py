"""Non-metric multidimensional scaling (NMDS)."""

import inspect
from typing import Literal

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist

from ..._utils.arguments import validate_integer, validate_number
from ..._utils.parallel import limit_blas_threads
from ...data.advice import track_subject
from ...data.connectivity import find_components_by_distance, warn_if_disconnected
from ...data.conversion import LabelledDistanceMatrix, Table
from ...data.distances import Distances
from ...data.transform import TransformationName
from ...data.validation import to_numeric_table
from ...exceptions import collect_warnings, emit_warning
from .._solvers.random_starts import create_random_starts
from .._solvers.stopping import (
    DEFAULT_MAX_ITERATIONS,
    DEFAULT_TOLERANCE,
    StoppingRule,
    StopReason,
    compute_residuals,
    is_same_solution,
)
from .._solvers.stress import TIES, Ranking, Ties, compute_stress
from .._solvers.stress_descent import RunOutcome, minimize_from_starts
from ..distance import IndexName
from ._nmds.diagnostics import describe_ties, diagnose_degeneracy
from ._nmds.initialization import Start, create_first_start, find_representative_sites
from ._nmds.postprocessing import rotate_to_principal_axes, scale_configuration
from ._nmds.result import NMDS, format_stress
from ._nmds.validation import prepare_dissimilarities, validate_problem
from .base import Ordination, make_axis_names

__all__ = ["NMDS", "TIES", "Ties", "evaluate_configuration", "format_stress", "nmds"]

MAX_STARTS = 10_000


@track_subject
def nmds(
    data: Distances | LabelledDistanceMatrix | Table,
    k: int = 2,
    starts: int = 20,
    ties: Ties = "weak",
    seed: int = 0,
    *,
    distance: IndexName = "bray",
    transform: TransformationName | Literal["auto"] | None = None,
    start: Start = "pcoa",
    tolerance: float = DEFAULT_TOLERANCE,
    max_iterations: int = DEFAULT_MAX_ITERATIONS,
    stop_early: bool = True,
) -> NMDS:
    """Place sites on ``k`` axes so that their distances follow the rank order of their dissimilarities.

    Parameters
    ----------
    data : Distances, DataFrame or array
        Dissimilarities, or a table of sites by species. At most 5,000 sites.
    k : int, default 2
        The number of axes. There must be at least ``k + 2`` sites.
    starts : int, default 20
        The number of runs, at most 10,000. All but the first begin at random.
    ties : {"weak", "strong"}, default "weak"
        ``"weak"`` lets pairs of equal dissimilarity have different distances (Kruskal's primary approach).
        ``"strong"`` counts such differences as stress (his secondary approach).
    seed : int, default 0
        The seed of the random starts. The result does not depend on the number of cores.
    distance : str, default "bray"
        An index of ``ol.distance``, applied if ``data`` is a table.
    transform : str, optional
        A method of ``ol.transform``, applied first if ``data`` is a table. ``"auto"`` takes the square root
        if any value exceeds 50, and then applies Wisconsin standardization if any original value exceeds 9.
        By default nothing is transformed.
    start : {"pcoa", "random"}, Ordination, DataFrame or array, default "pcoa"
        The initial configuration of the first run. Coordinates are joined to the sites by label.
    tolerance : float, default 1e-6
        A run has converged when an iteration lowers stress by less than this fraction.
    max_iterations : int, default 500
        The iteration limit of each run. A run also stops when stress is below 0.0001.
    stop_early : bool, default True
        Whether to stop a run that is unlikely to improve on the best: one that has reached the same map, or
        that has stalled at a higher stress. ``runs["stopped"]`` identifies them. With False, every run
        continues to its local minimum. That takes longer, and occasionally finds a slightly lower stress.

    Returns
    -------
    NMDS
        The configuration of lowest ``stress``, with ``scores()``, ``shepard()`` and the table ``runs``.

    Raises
    ------
    DataError
        If an argument is invalid, the table does not suit the index, the number of sites is out of range,
        or all dissimilarities are equal.

    Warns
    -----
    DataWarning
        If the sites form disconnected groups, or a stress near zero indicates a degenerate solution.

    See Also
    --------
    nmds_dimensions : Stress as a function of ``k``.
    pcoa : The metric counterpart, which fits the values of the dissimilarities.
    procrustes : Compare two configurations.

    Notes
    -----
    Let d_ij be the Euclidean distance between sites i and j in the configuration. The disparities f_ij are
    the least-squares fit to d_ij that never decreases as dissimilarity increases (isotonic regression).
    NMDS minimizes Kruskal's stress 1::

        S = sqrt(sum((d_ij - f_ij)**2) / sum(d_ij**2))

    Each iteration refits the disparities, and moves the sites along an L-BFGS direction computed from the
    gradient of S². S has local minima, so the minimization is repeated from several starts.

    The R counterpart is vegan's ``metaMDS(data, k, autotransform = FALSE)``.

    References
    ----------
    Kruskal, J. B. (1964). Multidimensional scaling by optimizing goodness of fit to a nonmetric hypothesis.
    Psychometrika 29, 1-27.

    Kruskal, J. B. (1964). Nonmetric multidimensional scaling: a numerical method. Psychometrika 29, 115-129.

    Examples
    --------
    >>> species, env = ol.datasets.dune()
    >>> fit = ol.nmds(species)
    >>> round(fit.stress, 4)
    0.1183
    >>> fit.scores("sites").columns.tolist()
    ['NMDS1', 'NMDS2']
    """
    _validate_search_options(starts, seed, tolerance, max_iterations)

    # 1. Rank the pairs of sites by dissimilarity. Only this order affects stress.
    d = prepare_dissimilarities(data, distance, transform)
    validate_problem(d, k, ties)
    ranking = Ranking(d.condensed, ties)

    # 2. Create the initial configurations. Identical sites share coordinates, before and after each run.
    first_rng, rng = np.random.default_rng(seed).spawn(2)
    representatives = find_representative_sites(d)
    first_start = create_first_start(d, k, start, first_rng)
    with limit_blas_threads():
        random_starts = create_random_starts(ranking, len(d), k, starts - 1, rng)
        initial = np.array([first_start, *random_starts])[:, representatives]

        # 3. Minimize stress from each start, and keep the lowest of the local minima.
        rule = StoppingRule(tolerance, max_iterations, stop_early)
        outcomes = minimize_from_starts(initial, ranking, rule)
        final = np.array([outcome.configuration[representatives] for outcome in outcomes])
        best_index = int(np.argmin([outcome.stress for outcome in outcomes]))

        # 4. Centre, rotate and scale the best configuration, none of which changes its stress.
        points, scale_note = scale_configuration(rotate_to_principal_axes(final[best_index]), d)
        distances = pdist(points)
        stress = float(compute_stress(distances, ranking.fit_disparities(distances)))

    # 5. Check whether the solution can be interpreted.
    notes = [*_describe_processing(d), describe_ties(d, ties), scale_note]
    notes += warn_if_disconnected(find_components_by_distance(d))
    if max_iterations and outcomes[best_index].stop_reason is StopReason.MAX_ITERATIONS:
        notes.append(
            f"The best run was still improving after {max_iterations} iterations: raise max_iterations."
        )
    if degenerate := diagnose_degeneracy(points, stress, d, ties):
        emit_warning(degenerate)
        notes.append(degenerate)

    return NMDS(
        points=pd.DataFrame(points, d.labels, make_axis_names("NMDS", k)),
        stress=stress,
        species=d.species,
        distances=d,
        ties=ties,
        runs=_tabulate_runs(outcomes, final, best_index),
        initial_configurations=initial,
        final_configurations=final,
        seed=seed,
        tolerance=tolerance,
        max_iterations=max_iterations,
        degenerate=degenerate,
        notes=tuple(notes),
        input_data=_collect_input_data(data, d, start),
        options={"k": k, "starts": starts, "ties": ties, "seed": seed}
        | _omit_defaults(
            distance=distance,
            transform=transform,
            tolerance=tolerance,
            max_iterations=max_iterations,
            stop_early=stop_early,
            start=start if isinstance(start, str) else "pcoa",  # coordinates are input data
        ),
    )


def evaluate_configuration(d: Distances, start: Start, k: int, ties: Ties) -> NMDS:
    """Return the result for a fixed configuration, without iterating. Warnings go to its notes only."""
    with collect_warnings():
        return nmds(d, k, starts=1, ties=ties, start=start, max_iterations=0)


def _validate_search_options(starts: int, seed: int, tolerance: float, max_iterations: int) -> None:
    validate_integer("starts", starts, 1, MAX_STARTS)
    validate_integer("seed", seed, 0)
    validate_integer("max_iterations", max_iterations, 0)
    validate_number("tolerance", tolerance, 0, 1)


def _describe_processing(d: Distances) -> tuple[str, ...]:
    if d.notes or d.species is None:
        return d.notes
    return ("The data were not transformed.",)


def _tabulate_runs(outcomes: list[RunOutcome], final: np.ndarray, best_index: int) -> pd.DataFrame:
    rmse, max_residual = compute_residuals(final, final[best_index])
    columns = {
        "stress": [outcome.stress for outcome in outcomes],
        "iterations": [outcome.iteration_count for outcome in outcomes],
        "stopped": [str(outcome.stop_reason) for outcome in outcomes],
        "rmse": rmse.round(12),  # so that the best run shows 0
        "max_residual": max_residual.round(12),
        "same_as_best": is_same_solution(rmse, max_residual),
    }
    return pd.DataFrame(columns, pd.RangeIndex(1, len(outcomes) + 1, name="run"))


def _collect_input_data(
    data: Distances | LabelledDistanceMatrix | Table, d: Distances, start: Start
) -> dict[str, object]:
    inputs: dict[str, object] = {"d": d}
    if not isinstance(data, Distances | LabelledDistanceMatrix):
        inputs = {"species": to_numeric_table(data)}
    if not isinstance(start, str):
        inputs["start"] = start if isinstance(start, Ordination) else to_numeric_table(start)
    return inputs


def _omit_defaults(**options: object) -> dict[str, object]:
    defaults = inspect.unwrap(nmds).__kwdefaults__
    return {name: value for name, value in options.items() if value != defaults[name]}
