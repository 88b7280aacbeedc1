"""The result of NMDS."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist, squareform

from ...._utils.arguments import validate_integer
from ...._utils.codegen import Call, Variable
from ...._utils.formatting import format_count
from ...._utils.parallel import limit_blas_threads
from ...._utils.summary import Summary
from ....data.distances import Distances
from ..._solvers.stopping import MIN_STRESS, StoppingRule, StopReason
from ..._solvers.stress import Ranking, Ties
from ..._solvers.stress_descent import Run, record_run
from ..base import Ordination, compute_weighted_averages
from .postprocessing import rotate_to_principal_axes


class NMDS(Ordination):
    """The result of ``ol.nmds``: the configuration of lowest stress, and a record of every run.

    Attributes
    ----------
    points : DataFrame
        The site scores, sites by axes. ``scores("sites")`` returns the same table.
    stress : float
        Kruskal's stress 1 of ``points``, from 0 to 1.
    k : int
        The number of axes.
    distances : Distances
        The dissimilarities that were fitted.
    species : DataFrame or None
        The table behind ``distances``, after any transformation.
    ties : {"weak", "strong"}
        The treatment of tied dissimilarities.
    runs : DataFrame
        One row for each start, numbered from 1: ``stress``, ``iterations``, the rule that ``stopped`` it, and
        its symmetric Procrustes fit to the best run (``rmse``, ``max_residual``, ``same_as_best``).
    best_run : int
        The number of the run with the lowest stress.
    initial_configurations, final_configurations : ndarray
        Runs by sites by axes, as the solver received and left them.
    seed, tolerance, max_iterations
        The arguments of the same names.
    degenerate : str
        The likely cause of a stress near zero. It is empty unless the solution is degenerate.
    notes : tuple of str
        The processing steps, the tie rule, the unit of the axes and any warnings.
    input_data, options : mapping
        The data and the other arguments of the call, from which ``build_call`` reproduces it.

    Notes
    -----
    ``scores("species")`` gives expanded weighted averages, as vegan's ``wascores(expand = TRUE)``. Each
    species' abundance-weighted mean of the site scores is moved away from the centroid, by one factor per
    axis, until species and sites have the same weighted variance. A species can lie outside all its sites.

    Examples
    --------
    >>> fit = ol.nmds(ol.datasets.dune()[0])
    >>> fit.scores("species").shape, len(fit.runs)
    ((30, 2), 20)
    """

    points: pd.DataFrame
    stress: float
    distances: Distances
    ties: Ties
    runs: pd.DataFrame
    initial_configurations: np.ndarray
    final_configurations: np.ndarray
    seed: int
    tolerance: float
    max_iterations: int
    degenerate: str
    input_data: Mapping[str, object]
    options: Mapping[str, object]

    @property
    def k(self) -> int:
        """The number of axes."""
        return self.points.shape[1]

    @property
    def best_run(self) -> int:
        """The number, from 1, of the run with the lowest stress."""
        return int(self.runs["stress"].idxmin())

    @property
    def map_title(self) -> str:
        """The stress, with the number of axes if a map cannot show them all."""
        title = f"Stress {format_stress(self.stress)}"
        if self.k > 2:
            title += f" in {format_count(self.k, 'axis')}"
        return f"{title}: degenerate" if self.degenerate else title

    @cached_property
    def distances_and_disparities(self) -> tuple[np.ndarray, np.ndarray]:
        """The distances between ``points`` and their monotone fit, in SciPy's condensed order."""
        distances = pdist(self.points.to_numpy())
        disparities = Ranking(self.distances.condensed, self.ties).fit_disparities(distances)
        distances.flags.writeable = disparities.flags.writeable = False
        return distances, disparities

    def shepard(self) -> pd.DataFrame:
        """Tabulate the Shepard plot, as vegan's ``stressplot`` draws it.

        Returns
        -------
        DataFrame
            One row for each pair of sites, by increasing dissimilarity: ``site1``, ``site2``,
            ``dissimilarity``, ``distance`` in the ordination, and ``fit``, the disparity.

        Examples
        --------
        >>> pairs = ol.nmds(ol.datasets.dune()[0]).shepard()
        >>> residuals = pairs["distance"] - pairs["fit"]
        >>> print(f"{np.linalg.norm(residuals) / np.linalg.norm(pairs['distance']):.3f}")
        0.118
        """
        distances, disparities = self.distances_and_disparities
        first, second = np.triu_indices(len(self.points), 1)
        table = pd.DataFrame(
            {
                "site1": self.points.index[first],
                "site2": self.points.index[second],
                "dissimilarity": self.distances.condensed,
                "distance": distances,
                "fit": disparities,
            }
        )
        return table.take(np.lexsort((distances, self.distances.condensed.round(12))))

    def site_stress(self) -> pd.Series:
        """Compute each site's contribution to stress, as vegan's ``goodness`` does.

        Returns
        -------
        Series
            One value for each site. The squares sum to the square of ``stress``.

        Examples
        --------
        >>> fit = ol.nmds(ol.datasets.dune()[0])
        >>> print(np.isclose((fit.site_stress() ** 2).sum(), fit.stress**2))
        True
        """
        distances, disparities = self.distances_and_disparities
        squares = squareform((distances - disparities) ** 2).sum(axis=1) / (2 * distances @ distances)
        return pd.Series(np.sqrt(squares), self.points.index, name="stress")

    def compute_stress_proportions(self) -> pd.Series:
        """Compute each site's proportion of the squared stress.

        Returns
        -------
        Series
            One value for each site. They sum to 1, or are all 0 if stress is 0.

        Examples
        --------
        >>> print(ol.nmds(ol.datasets.dune()[0]).compute_stress_proportions().sum().round(6))
        1.0
        """
        squares = self.site_stress() ** 2
        return squares / (squares.sum() or 1)

    def solution(self, run: int) -> pd.DataFrame:
        """Return the final configuration of one run.

        Parameters
        ----------
        run : int
            The number of the run in ``runs``, from 1.

        Returns
        -------
        DataFrame
            Sites by axes, rotated to principal axes and scaled to the sum of squares of ``points``.

        Raises
        ------
        DataError
            If there is no such run.

        Examples
        --------
        >>> fit = ol.nmds(ol.datasets.dune()[0])
        >>> np.allclose(fit.solution(fit.best_run), fit.points)
        True
        """
        validate_integer("run", run, 1, len(self.runs))
        points = rotate_to_principal_axes(self.final_configurations[run - 1])
        points *= np.linalg.norm(self.points) / np.linalg.norm(points)
        return pd.DataFrame(points, self.points.index, self.points.columns)

    def replay(self, run: int | None = None) -> Run:
        """Repeat one run, and record every iteration.

        Parameters
        ----------
        run : int, optional
            The number of the run in ``runs``, from 1. The default is ``best_run``.

        Returns
        -------
        Run
            ``iterates`` lists the configurations from the start onwards, and ``stresses`` their stress.

        Raises
        ------
        DataError
            If there is no such run.

        Examples
        --------
        >>> run = ol.nmds(ol.datasets.dune()[0]).replay()
        >>> round(run.stresses[-1], 3), run.iterates[-1].shape
        (0.118, (20, 2))
        """
        run = self.best_run if run is None else run
        validate_integer("run", run, 1, len(self.runs))
        ranking = Ranking(self.distances.condensed, self.ties)
        iteration_count, stop_reason = self.runs.loc[run, ["iterations", "stopped"]]
        # Other runs affect only when a run stops, so it can be repeated without them.
        rule = StoppingRule(tolerance=0, max_iterations=iteration_count)
        with limit_blas_threads():
            history = record_run(self.initial_configurations[run - 1], ranking, rule)
        return replace(history, stop_reason=StopReason(stop_reason))

    def summary(self) -> Summary:
        """Return the stress, whether another run reached the same solution, and the notes."""
        title = f"NMDS of {len(self.points)} sites on {format_count(self.k, 'axis')} ({self.distances.index})"
        starts = format_count(len(self.runs), "start")
        lines = [f"Stress {format_stress(self.stress)}, the lowest from {starts}"]
        if self.degenerate:
            lines.append("The solution is degenerate: see below.")
        elif self.runs["same_as_best"].sum() > 1:
            lines.append("Another start reached the same map.")
        elif len(self.runs) > 1:
            lines.append("No other start reached this map: try more starts.")
        return Summary(title, lines, {}, self.notes)

    def inputs(self) -> dict[str, Any]:
        """Return the data that ``build_call`` names: ``d`` or ``species``, and any ``start``."""
        return dict(self.input_data)

    def build_call(self) -> Call:
        """Return the call of ``ol.nmds`` that reproduces this result from ``inputs()``."""
        start = {"start": Variable("start")} if "start" in self.input_data else {}
        return Call("ol.nmds", "d" if "d" in self.input_data else "species", **start, **self.options)

    def _compute_scores(self, kind: str, scaling: int) -> pd.DataFrame:
        return self.points if kind == "sites" else compute_weighted_averages(self.points, self.species)


def format_stress(stress: float) -> str:
    """Format stress to four decimals. Digits below the stopping threshold are arbitrary, so omit them."""
    return f"below {MIN_STRESS}" if stress < MIN_STRESS else f"{stress:.4f}"
