"""Principal component analysis (PCA): a rigid rotation of the sites onto the axes of greatest variance."""

from typing import Literal

import numpy as np
import pandas as pd

from ..._utils.arguments import validate_choice
from ..._utils.codegen import Call
from ..._utils.formatting import format_count, format_number
from ..._utils.summary import Summary
from ...data import validation
from ...data.conversion import Table
from ...data.limits import MAX_CELLS, validate_size
from ...data.provenance import get_notes
from ...exceptions import Cause, DataError
from .._solvers.svd import SVD, Solver, compute_svd
from .base import EigenOrdination, Response, compute_axis_signs, make_axis_names
from .projection import align_species


def pca(
    species: Table, center: bool = True, scale: bool = False, solver: Literal["eigen", "svd"] = "eigen"
) -> PCA:
    """Principal component analysis of a table of sites by species, or by any numeric variables.

    Use it when variables respond linearly: measurements, short gradients, or counts after
    ``ol.transform(species, "hellinger")``.

    Parameters
    ----------
    species : DataFrame or array
        One row for each site. Species that never occur are left out, and the result names them.
    center : bool, default True
        Subtract each column's mean. With ``False``, the analysis is of cross-products.
    scale : bool, default False
        Divide each column by its standard deviation, so that the analysis is of correlations. This is
        necessary when units differ. Otherwise it is of covariances, and the most variable columns dominate.
    solver : {"eigen", "svd"}, default "eigen"
        The two give the same result. ``"eigen"`` is faster.

    Returns
    -------
    PCA
        The eigenvalues, loadings and site coordinates.

    Raises
    ------
    DataError
        If the table has text, missing values, repeated labels or no variance, or is a distance matrix.

    See Also
    --------
    ca : For species with unimodal responses along a long gradient.
    pcoa : The same rotation, computed from distances.
    rda : PCA constrained by explanatory variables.

    Notes
    -----
    Each site is a point in a space with one axis for each species. PCA changes no distance between points.
    It chooses new axes: the first along the greatest variance, the second along the greatest variance
    orthogonal to the first, and so on. For the prepared table Y of n sites::

        A = Y'Y / (n - 1)            the association matrix
        A = V diag(eigenvalues) V'   the columns of V are the loadings
        F = Y V                      the coordinates; their variances are the eigenvalues

    The singular value decomposition ``Y = U diag(s) V'`` gives all three at once: V is the same,
    ``F = U diag(s)``, and the eigenvalues are ``s² / (n - 1)``.

    In R: ``prcomp(species, center = , scale. = )``, and ``vegan::rda(species, scale = )`` for the scores.

    References
    ----------
    Legendre, P. and Legendre, L. (2012). Numerical Ecology, 3rd English edition, section 9.1. Elsevier.

    Examples
    --------
    >>> fit = ol.pca(ol.datasets.three_species())
    >>> fit.explained["proportion"].round(3).tolist()
    [0.825, 0.127, 0.048]
    """
    validate_choice("center", center, (True, False))
    validate_choice("scale", scale, (True, False))
    validate_choice("solver", solver, ("eigen", "svd"))
    table = _validate_table(species, center, scale)
    site_count, species_count = table.shape

    # 1. Centre the columns, and scale them if requested.
    means = table.to_numpy().mean(axis=0) if center else np.zeros(species_count)
    y = table.to_numpy() - means
    variances = _compute_mean_squares(y)
    scales = np.sqrt(variances) if scale else np.ones(species_count)
    if scale:
        y /= scales

    # 2. Decompose Y = U diag(s) V'. Centring removes one degree of freedom.
    u, s, v = compute_principal_axes(y, solver)
    rank = min(len(s), site_count - 1) if center else len(s)

    # 3. Read the eigenvalues, the loadings and the rotated sites from the decomposition.
    eigenvalues = s[:rank] ** 2 / (site_count - 1)
    loadings = v[:, :rank]
    coordinates = u[:, :rank] * s[:rank]

    axes = make_axis_names("PC", rank)
    return PCA(
        species=table,
        notes=get_notes(table),
        eigenvalues=pd.Series(eigenvalues, axes, name="eigenvalue"),
        total_inertia=float((variances / scales**2).sum()),
        loadings=pd.DataFrame(loadings, table.columns, axes, copy=False),
        coordinates=pd.DataFrame(coordinates, table.index, axes, copy=False),
        means=pd.Series(means, table.columns),
        scales=pd.Series(scales, table.columns),
        center=bool(center),
        scale=bool(scale),
        solver=solver,
    )


def compute_principal_axes(y: np.ndarray, solver: Solver = "eigen") -> SVD:
    """Return the SVD of a prepared table, with the most extreme site of each axis on its positive side."""
    u, s, v = compute_svd(y, solver)
    signs = compute_axis_signs(u)
    u *= signs
    v *= signs
    return SVD(u, s, v)


def compute_broken_stick(axis_count: int) -> np.ndarray:
    """Return the expected lengths, longest first, of ``axis_count`` random segments of the unit interval."""
    return np.cumsum(1 / np.arange(axis_count, 0, -1))[::-1] / axis_count


def count_leading_species(fit: PCA, proportion: float) -> int:
    """Return the smallest number of species whose contributions to PC1 sum to at least ``proportion``."""
    descending = np.sort(fit.loadings["PC1"].to_numpy() ** 2)[::-1]
    return int(np.count_nonzero(descending.cumsum() < proportion)) + 1


class PCA(EigenOrdination):
    """The result of ``ol.pca``.

    Attributes
    ----------
    eigenvalues : Series
        The variance on each axis: ``sdev^2`` in R's ``prcomp``.
    total_inertia : float
        The total variance, which is the sum of the eigenvalues.
    loadings : DataFrame
        The unit eigenvectors, species by axes: ``rotation`` in ``prcomp``.
    coordinates : DataFrame
        The rotated sites, at their original distances: ``x`` in ``prcomp``.
    means, scales : Series
        The table was prepared as ``(species - means) / scales``.
    species : DataFrame
        The analysed table, before centring and scaling.
    notes : tuple of str
        What was done to the table.
    center, scale : bool
        The arguments of ``ol.pca``.
    solver : {"eigen", "svd"}
        The argument of ``ol.pca``.

    Examples
    --------
    >>> fit = ol.pca(ol.datasets.three_species())
    >>> fit.loadings["PC1"].abs().round(3).to_dict()
    {'Sp1': 0.707, 'Sp2': 0.523, 'Sp3': 0.476}
    """

    species: pd.DataFrame
    notes: tuple[str, ...]
    eigenvalues: pd.Series
    total_inertia: float
    loadings: pd.DataFrame
    coordinates: pd.DataFrame
    means: pd.Series
    scales: pd.Series
    center: bool
    scale: bool
    solver: Solver

    @property
    def response(self) -> Response:
        """The response model of the species: ``"linear"``."""
        return "linear"

    @property
    def matrix(self) -> str:
        """The contents of the association matrix, such as ``"covariances"``."""
        if self.center:
            return "correlations" if self.scale else "covariances"
        return "scaled cross-products" if self.scale else "cross-products"

    @property
    def prepared(self) -> pd.DataFrame:
        """Y: the table after centring and scaling."""
        return (self.species - self.means) / self.scales

    @property
    def association(self) -> pd.DataFrame:
        """Y'Y / (n - 1), species by species: the matrix whose eigenvectors are the loadings."""
        hint = "Compute it for a subset of the species."
        validate_size(len(self.means) ** 2, MAX_CELLS, "cells", "An association matrix", hint)
        y = self.prepared
        return y.T @ y / (len(y) - 1)

    @property
    def explained(self) -> pd.DataFrame:
        """The variance table. ``broken_stick`` is each axis's expected proportion under a random split."""
        return super().explained.assign(broken_stick=compute_broken_stick(len(self.eigenvalues)))

    @property
    def axes_above_broken_stick(self) -> int:
        """The number of leading axes whose proportion exceeds the broken-stick expectation."""
        table = self.explained
        return int((table["proportion"] > table["broken_stick"] + 1e-12).cumprod().sum())

    @property
    def contributions(self) -> pd.DataFrame:
        """The squared loadings: each species' proportion of each axis. Every column sums to 1."""
        return self.loadings**2

    def project(self, new_sites: Table, scaling: Literal[1, 2, 3] | None = None) -> pd.DataFrame:
        """Project other sites onto the fitted axes.

        Parameters
        ----------
        new_sites : DataFrame or array
            Columns are matched by name, and additional columns are ignored. An array must have the columns
            of ``loadings.index``, in that order.
        scaling : {None, 1, 2, 3}, default None
            ``None`` gives the units of ``coordinates``, and a number those of ``scores("sites", scaling)``.

        Returns
        -------
        DataFrame
            The new sites by axes.

        Raises
        ------
        DataError
            If a species is missing, or ``ol.transform`` treated the two tables differently.

        Notes
        -----
        The coordinates are ``(new_sites - means) / scales @ loadings``. In R: ``predict(fit, newdata)``.

        Examples
        --------
        >>> table = ol.datasets.three_species()
        >>> ol.pca(table.iloc[:80]).project(table.iloc[80:]).shape
        (20, 3)
        """
        validate_choice("scaling", scaling, (None, 1, 2, 3))
        coordinates = (align_species(new_sites, self.species) - self.means) / self.scales @ self.loadings
        return coordinates if scaling is None else self._scale_coordinates(coordinates, scaling)

    def summary(self) -> Summary:
        """Return the total variance, the leading eigenvalues and the notes."""
        site_count, species_count = self.species.shape
        axis_count = len(self.eigenvalues)
        quantity = "variance" if self.center else "mean square"
        lines = [
            f"Total {quantity} {format_number(self.total_inertia)}, on {format_count(axis_count, 'axis')}; "
            f"{self.axes_above_broken_stick} above the broken stick."
        ]
        first_axis = self.contributions["PC1"]
        if species_count > 3 and first_axis.max() > 0.8:
            lines.append(
                f"PC1 is nearly one species: '{first_axis.idxmax()}' makes {first_axis.max():.1%} of it."
            )
        caption = "Eigenvalues" if axis_count <= 6 else "Eigenvalues of the first 6 axes"
        dimensions = f"{format_count(site_count, 'site')}, {format_count(species_count, 'species')}"
        title = f"PCA of {self.matrix}: {dimensions}"
        return Summary(title, lines, {caption: self.explained.head(6)}, self.notes)

    def inputs(self) -> dict[str, object]:
        """Return the analysed table, under the name that ``build_call`` uses."""
        return {"species": self.species}

    def build_call(self) -> Call:
        """Return the call that recomputes this result from ``inputs()``."""
        defaults = {"center": True, "scale": False, "solver": "eigen"}
        options = {"center": self.center, "scale": self.scale, "solver": self.solver}
        return Call("ol.pca", "species", **{k: value for k, value in options.items() if value != defaults[k]})

    def _compute_scores(self, kind: str, scaling: int) -> pd.DataFrame:
        if kind == "sites":
            return self._scale_coordinates(self.coordinates, scaling)
        _, species_factors = self._compute_scaling_factors(scaling, len(self.species))
        return self.loadings * species_factors

    def _scale_coordinates(self, coordinates: pd.DataFrame, scaling: int) -> pd.DataFrame:
        site_count = len(self.species)
        singular_values = np.sqrt(self.eigenvalues.to_numpy() * (site_count - 1))
        site_factors, _ = self._compute_scaling_factors(scaling, site_count)
        return coordinates * (site_factors / singular_values)


def _validate_table(species: Table, center: bool, scale: bool) -> pd.DataFrame:
    """Return a numeric table without absent species, and without constant columns if it is standardized."""
    table = validation.drop_absent_species(validation.to_species_table(species))
    if not center:
        return table
    varying = validation.drop_constant_columns(table)  # raises DataError if every column is constant
    return varying if scale else table


def _compute_mean_squares(y: np.ndarray) -> np.ndarray:
    """Return each column's sum of squares over n - 1, which is its variance if ``y`` is centred."""
    mean_squares = np.einsum("ij,ij->j", y, y) / (len(y) - 1)
    if not 0 < mean_squares.sum() < np.inf:
        raise DataError(
            "The values in species overflow or underflow when they are squared. Change their units.",
            Cause.INVALID_VALUES,
            argument="species",
        )
    return mean_squares
