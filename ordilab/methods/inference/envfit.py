"""Fit environmental variables to a finished ordination: vectors for numbers, and centroids for factors."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pandas.api.types import is_list_like

from ..._utils.arguments import validate_choice, validate_integer
from ..._utils.codegen import Call
from ..._utils.formatting import format_labels
from ..._utils.summary import Summary
from ...data.advice import track_subject
from ...data.alignment import align_sites, require_complete
from ...data.clustering_origin import describe_circularity, is_derived_from
from ...data.conversion import Table
from ...data.limits import validate_size
from ...data.provenance import get_notes
from ...data.variables import convert_variable
from ...exceptions import Cause, DataError
from .._solvers.fitted_variables import VariableFits
from ..ordination.base import Ordination, Scaling
from ..ordination.procrustes import to_coordinates
from ..permutation import (
    Grouping,
    PermutationDesign,
    PermutationTest,
    Scheme,
    add_scheme_column,
    build_permutation_design,
    compute_p_values,
    describe_covariates,
    describe_untested,
    invert_permutations,
    select_scheme,
    stack_null_distributions,
)

MAX_LEVELS = 1_001


@track_subject
def envfit(
    fit: Ordination | Table,
    env: Table,
    variables: Iterable[Hashable] | None = None,
    axes: Sequence[int | str] | None = None,
    scaling: Scaling = 2,
    permutations: int | ArrayLike = 999,
    blocks: Grouping | None = None,
    plots: Grouping | None = None,
    seed: int = 0,
) -> EnvFit:
    """Fit each variable to an ordination on its own, and test its r² by permutation.

    The variables take no part in the ordination. To let them constrain it, use ``ol.cca``, ``ol.rda`` or
    ``ol.dbrda``.

    Parameters
    ----------
    fit : ordination or table
        An ordination, or the coordinates of the sites.
    env : table
        The variables, joined by site label. Numbers and dates are fitted as vectors, and the rest as factors.
    variables : list of labels, optional
        The columns to fit. By default, all but those of ``blocks`` and ``plots``.
    axes : sequence of int or str, optional
        Axis names, or numbers counted from 1. By default, the first two.
    scaling : {1, 2, 3}, default 2
        The scaling of the site scores.
    permutations : int, "cyclic" or array_like, default 999
        The number of permutations, or a matrix with one order of the sites per row. 0 gives no p-values.
    blocks : str, Series or array_like, optional
        Sites are exchanged only within their block.
    plots : str, Series or array_like, optional
        The plot of each site, for repeated or nested samples. See Notes.
    seed : int, default 0
        The seed of the permutations.

    Returns
    -------
    EnvFit
        Each variable's r² and p-value, with the arrows and centroids.

    Raises
    ------
    DataError
        If a fitted variable has missing values or holds numbers as text, or none varies between sites.

    Notes
    -----
    A number x is regressed on the site scores U, ``x = a + U b``. Its arrow has the direction of b and the
    length sqrt(r²), so a variable that peaks in the middle of the map gets a short arrow. For a factor,
    ``r² = 1 - SS_within / SS_total`` of the scores. CA and CCA use their site weights.

    With ``plots``, a variable that is constant within plots is permuted by whole plots, and any other within
    them. A variable that is constant within ``blocks`` gets no p-value.

    In R: ``envfit(fit, env)`` in vegan.

    Examples
    --------
    >>> species, env = ol.datasets.dune()
    >>> test = ol.envfit(ol.ca(species), env, ["A1", "Management"])
    >>> test.table["kind"].to_dict()
    {'A1': 'number', 'Management': 'factor'}
    """
    if not isinstance(fit, Ordination):
        fit = to_coordinates(fit, None, "The map")
    points = select_axes(fit.scores("sites", scaling) if isinstance(fit, Ordination) else fit, axes)
    env = align_sites(points.index, env, first="the ordination")
    design = build_permutation_design(points.index, permutations, blocks, plots, seed, env)
    if variables is None:
        variables = design.get_predictor_columns(env)
    names: list[Hashable] = list(dict.fromkeys(variables)) if is_list_like(variables) else [variables]

    # 1. Convert each variable to a standardized number or to indicators of its levels.
    predictors = _build_predictors(env, names)
    if not predictors.names:
        raise DataError(
            "There is nothing to fit: give at least one variable that varies between sites.",
            Cause.ZERO_VARIANCE,
            labels=names,
        )

    # 2. Fit each to the site scores.
    fits = VariableFits(points.to_numpy(), fit.site_weights if isinstance(fit, Ordination) else None)
    r2 = predictors.compute_r2(fits)[0]

    # 3. Permute each by the scheme that is valid for it.
    schemes = {name: select_scheme(design, predictors.get_values(name)) for name in predictors.names}
    untested = describe_untested(design, [name for name in schemes if schemes[name] is Scheme.NONE])
    species = fit.species if isinstance(fit, Ordination) else None
    clusters = {name: env[name] for name in schemes if is_derived_from(env[name], species)}
    schemes |= dict.fromkeys(clusters, Scheme.NONE)
    null_by_name: dict[Hashable, np.ndarray] = {}
    for scheme in dict.fromkeys(schemes.values()):
        subset = predictors.select([name for name in schemes if schemes[name] is scheme])
        values = _permute_predictors(fits, subset, design.restrict_to_scheme(scheme))
        null_by_name.update(zip(subset.names, values.T, strict=True))
    null = [null_by_name[name] for name in predictors.names]

    columns = {
        "kind": ["number" if name in predictors.vectors else "factor" for name in predictors.names],
        "r2": r2,
        "p": [float(compute_p_values(*pair)) for pair in zip(r2, null, strict=True)],
    }
    notes = [*get_notes(env), *untested, *describe_circularity(clusters, species)]
    if design.plots is not None:
        unscaled = {name: np.asarray(convert_variable(env[name])) for name in predictors.vectors}
        notes += describe_covariates(design.unit_codes, unscaled, unscaled)
    if omitted := [name for name in names if name not in schemes]:
        reason = "the same at every site, or a label that no two sites share"
        notes.append(f"Left out {format_labels(omitted, 'variable')}: {reason}.")
    if isinstance(fit, Ordination) and "lc" in fit.kinds:
        notes.append("This ordination is constrained. The p of a constraint is too small: use ol.anova.")
    return EnvFit(
        table=add_scheme_column(pd.DataFrame(columns, pd.Index(predictors.names)), list(schemes.values())),
        null=stack_null_distributions(null, predictors.names),
        shuffles=design,
        notes=tuple(notes),
        fit=fit,
        env=env.copy(deep=False),
        points=points,
        arrows=_compute_arrows(fits, predictors, points.columns),
        centroids=_compute_centroids(fits, predictors, points.columns),
        axes=axes,
        scaling=scaling,
    )


class EnvFit(PermutationTest):
    """The result of ``ol.envfit``.

    Attributes
    ----------
    table : DataFrame
        Each variable's ``kind``, ``r2`` and ``p``: the numbers first, then the factors.
    null : DataFrame
        Each variable's r² under each permutation.
    arrows : DataFrame
        The direction of steepest increase of each number, with length sqrt(r²).
    centroids : DataFrame
        The mean scores of each level, indexed by variable and level.
    points : DataFrame
        The site scores that the variables were fitted to.
    fit, env, axes, scaling
        The arguments of the call.

    Examples
    --------
    >>> species, env = ol.datasets.dune()
    >>> ol.envfit(ol.ca(species), env, ["A1"]).arrows.shape
    (1, 2)
    """

    fit: Ordination | pd.DataFrame
    env: pd.DataFrame
    points: pd.DataFrame
    arrows: pd.DataFrame
    centroids: pd.DataFrame
    axes: Sequence[int | str] | None
    scaling: Scaling

    @property
    def title(self) -> str:
        """A one-line description of the test."""
        return f"Variables fitted to {len(self.points)} sites on {', '.join(map(str, self.points.columns))}"

    @property
    def statistic_name(self) -> str:
        """The column of ``table`` that is compared with ``null``."""
        return "r2"

    @property
    def directions(self) -> pd.DataFrame:
        """The arrows at unit length, as vegan prints them."""
        return self.arrows.div(np.linalg.norm(self.arrows, axis=1), axis=0).fillna(0)

    def summary(self) -> Summary:
        """Return the fits, the directions, the centroids and the notes."""
        tables = {
            "Fit": self.table,
            "Direction of each numeric variable": self.directions,
            "Centroid of each level": self.centroids,
        }
        non_empty = {caption: table for caption, table in tables.items() if len(table)}
        return Summary(self.title, self._build_permutation_lines(), non_empty, self.notes)

    def inputs(self) -> dict[str, object]:
        """Return the data under the names that ``build_call`` uses."""
        return {"fit": self.fit, "env": self.env, **self.shuffles.inputs()}

    def build_call(self) -> Call:
        """Return the call that reproduces this result."""
        options = {"variables": self.table.index, "axes": self.axes, "scaling": self.scaling}
        return self.shuffles.build_call("ol.envfit", "fit", "env", **options)


def fit_variables(
    points: pd.DataFrame, env: pd.DataFrame, weights: np.ndarray | None = None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the ``arrows`` and ``centroids`` of every column of ``env``, without a test."""
    predictors = _build_predictors(align_sites(points.index, env, first="the map"), list(env.columns))
    fits = VariableFits(points.to_numpy(), weights)
    return (
        _compute_arrows(fits, predictors, points.columns),
        _compute_centroids(fits, predictors, points.columns),
    )


@dataclass(frozen=True, eq=False)
class _Predictors:
    """The standardized numbers and the factors, by name."""

    vectors: dict[Hashable, np.ndarray]
    factors: dict[Hashable, pd.Categorical]

    @property
    def names(self) -> list[Hashable]:
        return [*self.vectors, *self.factors]

    def get_values(self, name: Hashable) -> np.ndarray:
        return self.vectors[name] if name in self.vectors else self.factors[name].codes

    def select(self, names: list[Hashable]) -> _Predictors:
        return _Predictors(
            {name: values for name, values in self.vectors.items() if name in names},
            {name: factor for name, factor in self.factors.items() if name in names},
        )

    def build_matrices(self, site_count: int) -> tuple[np.ndarray, list[np.ndarray]]:
        """Return the numbers as columns, and the indicator matrix of each factor."""
        numbers = np.reshape(list(self.vectors.values()), (-1, site_count)).T
        return numbers, [np.eye(len(factor.categories))[factor.codes] for factor in self.factors.values()]

    def compute_r2(self, fits: VariableFits) -> np.ndarray:
        site_count = len(fits.weights)
        return _compute_r2(fits, np.arange(site_count)[None], *self.build_matrices(site_count))


def _build_predictors(env: pd.DataFrame, names: list[Hashable]) -> _Predictors:
    """Return the variables that can be fitted. Constants and site identifiers are omitted."""
    require_complete(env, names)
    vectors, factors = {}, {}
    for name in names:
        values = convert_variable(env[name])
        if isinstance(values, np.ndarray):
            if np.ptp(values) > 1e-13 * abs(values[0]):
                vectors[name] = (values - values.mean()) / values.std()
        elif 1 < len(values.categories) < len(env):
            validate_size(
                len(values.categories), MAX_LEVELS, "levels", f"The factor '{name}'", "Merge levels."
            )
            factors[name] = values
    return _Predictors(vectors, factors)


def _compute_r2(
    fits: VariableFits, sites: np.ndarray, numbers: np.ndarray, factors: list[np.ndarray]
) -> np.ndarray:
    return np.column_stack([fits.compute_vector_r2(sites, numbers), *fits.compute_factor_r2(sites, factors)])


def _permute_predictors(fits: VariableFits, predictors: _Predictors, design: PermutationDesign) -> np.ndarray:
    """Return r² with one row per permutation. As in vegan, an order indexes the variables' rows."""
    numbers, factors = predictors.build_matrices(design.site_count)
    if design.has_equal_units:
        return design.run(
            lambda orders: _compute_r2(fits, invert_permutations(orders), numbers, factors), fits.cell_count
        )
    # Plots of unequal size exchange their values, which no order of the sites can express.
    identity = np.arange(design.site_count)[None]
    return design.run_on_predictors(
        lambda batch: np.vstack(
            [
                _compute_r2(fits, identity, numbers[rows], [levels[rows] for levels in factors])
                for rows in batch
            ]
        )
    )


def _compute_arrows(fits: VariableFits, predictors: _Predictors, axes: pd.Index) -> pd.DataFrame:
    """Return the slopes of each number's regression on the axes, scaled to length sqrt(r²)."""
    numbers, _ = predictors.build_matrices(len(fits.weights))
    root_weights = fits.root_weights[:, None]
    centred = numbers - fits.weights @ numbers
    slopes = np.linalg.lstsq(fits.centred_points * root_weights, centred * root_weights)[0]
    lengths = np.sqrt(fits.compute_vector_r2(np.arange(len(numbers))[None], numbers)[0])
    arrows = slopes * lengths / np.maximum(np.linalg.norm(slopes, axis=0), 1e-300)
    return pd.DataFrame(arrows.T, list(predictors.vectors), axes)


def _compute_centroids(fits: VariableFits, predictors: _Predictors, axes: pd.Index) -> pd.DataFrame:
    """Return the weighted mean scores of each level."""
    site_count = len(fits.weights)
    weights = (
        np.hstack([np.empty((site_count, 0)), *predictors.build_matrices(site_count)[1]]).T * fits.weights
    )
    levels = [(name, level) for name, factor in predictors.factors.items() for level in factor.categories]
    index = pd.MultiIndex.from_tuples(levels, names=["variable", "level"])
    return pd.DataFrame(
        fits.centre + weights @ fits.centred_points / weights.sum(axis=1)[:, None], index, axes
    )


def select_axes(points: pd.DataFrame, axes: Sequence[int | str] | None) -> pd.DataFrame:
    if axes is None:
        names = list(points.columns[:2])
    else:
        names = [_get_axis_name(points.columns, axis) for axis in np.atleast_1d(np.array(axes, dtype=object))]
    points = points[list(dict.fromkeys(names))]
    if not np.ptp(points.to_numpy(), axis=0).any():
        raise DataError(
            "All sites have identical scores on these axes. Choose others with axes=.",
            Cause.ZERO_VARIANCE,
            argument="axes",
        )
    return points


def _get_axis_name(names: pd.Index, axis: int | str) -> Hashable:
    if isinstance(axis, str):
        validate_choice("axes", axis, list(names))
        return axis
    validate_integer("axes", axis, minimum=1, maximum=len(names))
    return names[axis - 1]
