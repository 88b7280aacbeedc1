"""The result of a constrained ordination: labelled and scaled scores, inertia, and diagnostics."""

from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import ClassVar, Literal, Self, cast

import numpy as np
import pandas as pd

from ...._utils.arguments import validate_choice
from ...._utils.codegen import Call
from ...._utils.formatting import format_count, format_number
from ...._utils.summary import Summary
from ....data.conversion import Table
from ....data.distances import Distances
from ....data.labels import format_level, require_indices
from ....exceptions import Cause, DataError
from ..._solvers.response import ResponseMatrix
from ...design.matrix import Design, Terms, copy_terms
from ..base import EigenOrdination, Response, Scaling, make_axis_names
from .axes import Axes, compute_scores, decompose_fitted_values, decompose_residuals
from .community import Community
from .model import ModelSpecification, specify_model
from .prediction import compute_prediction_weights
from .regression import Regression

_MAX_SUMMARY_AXES = 8


class Constrained(EigenOrdination):
    """The base class of the results of ``ol.cca``, ``ol.rda`` and ``ol.dbrda``.

    Attributes
    ----------
    eigenvalues : Series
        The eigenvalues of the constrained axes, followed by those of the residual axes.
    inertia, inertia_table : Series, DataFrame
        The total inertia and its conditional, constrained and unconstrained parts.
    r2, adjusted_r2 : float
        The proportion of the total inertia that the terms explain beyond the conditions.
    coefficients, species_environment_correlation : DataFrame, Series
        For each constrained axis, the regression coefficients and the correlation of WA with LC scores.
    vif : Series
        The variance inflation factor of each predictor.
    prepared, fitted, residual : DataFrame
        The response matrix, its fitted values and its residuals.
    species, env : DataFrame
        The analysed species table, and every column of the environment in the same site order.
    terms, given : str or list
        The formulas or column names of the predictors and the conditions.
    aliased : list of str
        The predictors that were removed as redundant.
    saturated : bool
        Whether the model has no residual degrees of freedom.
    notes : tuple of str
        What was done to the data.

    Examples
    --------
    >>> round(ol.cca(*ol.datasets.dune(), "A1").r2, 3)
    0.106
    """

    env: pd.DataFrame
    community: Community
    regression: Regression
    axes: Axes
    _terms: Terms
    _given: Terms | None

    residual_prefix: ClassVar[str]
    inertia_definition: ClassVar[str]

    @classmethod
    def assemble(
        cls, community: Community, model: ModelSpecification, regression: Regression, axes: Axes
    ) -> Self:
        """Create the result from the outcomes of the steps in ``constrained/__init__.py``."""
        names = [
            *_name_axes(cls._get_constrained_prefix(community), axes.constrained_eigenvalues),
            *_name_axes(cls.residual_prefix, axes.residual_eigenvalues),
        ]
        eigenvalues = np.concatenate([axes.constrained_eigenvalues, axes.residual_eigenvalues])
        return cls(
            species=community.species,
            notes=community.notes + model.design.notes,
            eigenvalues=pd.Series(eigenvalues, names, name="eigenvalue"),
            total_inertia=regression.total_inertia,
            env=model.env,
            community=community,
            regression=regression,
            axes=axes,
            _terms=model.terms,
            _given=model.given,
        )

    @classmethod
    def fit_community(cls, community: Community, env: Table, terms: Terms, given: Terms | None) -> Self:
        """Run steps 2 to 6 on a community that is already prepared."""
        model = specify_model(community, env, terms, given)
        regression = Regression(community.response, model.design)
        constrained, residual = decompose_fitted_values(regression), decompose_residuals(regression)
        axes = compute_scores(regression, constrained, residual, community.centred_species)
        return cls.assemble(community, model, regression, axes)

    def refit(self, terms: Terms, env: Table | None = None) -> Self:
        """Fit other terms to the same community, with the same conditions and options.

        Parameters
        ----------
        terms : str or list of column names
            The new predictors.
        env : DataFrame, optional
            Another environment. The default is ``self.env``.

        Returns
        -------
        CCA, RDA or DbRDA
            A new result of the same class. The R counterpart is ``update``.

        Examples
        --------
        >>> ol.cca(*ol.datasets.dune(), "A1").refit("A1 + Use").model
        'A1 + Use'
        """
        return self.fit_community(self.community, self.env if env is None else env, terms, self.given)

    def drop_sites(self, sites: Sequence[Hashable]) -> Self:
        """Fit the same model without some sites.

        Parameters
        ----------
        sites : sequence of labels
            The sites to remove from both the community and the environment.

        Returns
        -------
        CCA, RDA or DbRDA
            A new result of the same class, whose ``notes`` name the removed sites.

        Raises
        ------
        DataError
            If a label is unknown.

        Examples
        --------
        >>> len(ol.rda(*ol.datasets.dune(), "A1").drop_sites(["1", "17"]).env)
        18
        """
        labels = self.env.index[require_indices(self.env.index, sites, "site")].tolist()
        return self.fit_community(self._prepare_subset(labels), self.env.drop(labels), self.terms, self.given)

    @property
    def terms(self) -> Terms:
        """The formula or the column names of the predictors."""
        return copy_terms(self._terms)

    @property
    def given(self) -> Terms | None:
        """The formula or the column names of the conditions, or None."""
        return copy_terms(self._given)

    @property
    def method(self) -> str:
        """``"CCA"``, ``"RDA"`` or ``"dbRDA"``."""
        return self.community.method

    @property
    def response(self) -> Response:
        """The species response model. Species scores are directions in both RDA and dbRDA."""
        return "linear"

    @property
    def map_title(self) -> str:
        """The warning that a figure of a saturated model displays."""
        return "A saturated model: nothing is constrained" if self.saturated else ""

    @property
    def design(self) -> Design:
        """The design matrix of the conditions and the terms."""
        return self.regression.design

    @property
    def model(self) -> str:
        """A description of the model, such as ``"elev + slope, given pos"``."""
        terms = " + ".join(term.name for term in self.design.terms) or "no variables"
        given = " + ".join(term.name for term in self.design.given)
        return f"{terms}, given {given}" if given else terms

    @property
    def aliased(self) -> list[str]:
        """The removed predictors: constants, and linear combinations of the preceding predictors."""
        return list(self.design.aliased)

    @property
    def saturated(self) -> bool:
        """Whether the model has no residual degrees of freedom."""
        return self.design.residual_df == 0

    @property
    def inertia(self) -> pd.Series:
        """The total inertia, and the parts explained by the conditions, by the terms, and by neither."""
        regression = self.regression
        imaginary = regression.response.imaginary_inertia
        parts = {
            "total": regression.total_inertia + imaginary,
            "conditional": regression.conditional_inertia,
            "constrained": regression.constrained_inertia,
            "unconstrained": regression.residual_inertia,
        }
        if imaginary:
            parts["imaginary"] = imaginary
        return pd.Series(parts, name="inertia")

    @property
    def inertia_table(self) -> pd.DataFrame:
        """``inertia``, with the proportion and the rank (number of axes) of each part."""
        inertia = self.inertia
        ranks = {
            "conditional": self.design.condition_column_count,
            "constrained": len(self.axes.constrained_eigenvalues),
            "unconstrained": len(self.axes.residual_eigenvalues),
        }
        proportion = inertia / self.total_inertia
        if "imaginary" in inertia:
            proportion = proportion[list(ranks)]
        table = pd.DataFrame({"inertia": inertia, "proportion": proportion}, inertia.index)
        table["rank"] = pd.Series(ranks, dtype="Int64")
        return table if self.design.given else table.drop("conditional")

    @property
    def n_constrained(self) -> int:
        """The number of constrained axes that have scores. They precede the residual axes."""
        return int(np.count_nonzero(self.axes.constrained_eigenvalues > 0))

    @property
    def r2(self) -> float:
        """The proportion of the total inertia that the terms explain beyond the conditions."""
        return self.regression.r2

    @property
    def adjusted_r2(self) -> float:
        """``r2`` adjusted so that random predictors give 0 on average. It is NaN for a saturated model."""
        return self.regression.adjusted_r2

    @property
    def vif(self) -> pd.Series:
        """Variance inflation factors. A value above 10 indicates strong collinearity."""
        return pd.Series(self.regression.variance_inflation, list(self.design.columns), name="vif")

    @property
    def prepared(self) -> pd.DataFrame:
        """The response matrix: chi-square residuals, centred abundances, or Gower's centred matrix."""
        return self._label_matrix(self.regression.response)

    @property
    def fitted(self) -> pd.DataFrame:
        """The part of ``prepared`` that the terms predict. Its principal axes are the constrained axes."""
        return self._label_matrix(self.regression.partial_response.project(self.regression.constraint_basis))

    @property
    def residual(self) -> pd.DataFrame:
        """The part of ``prepared`` that neither the terms nor the conditions predict."""
        return self._label_matrix(self.regression.response.residualize(self.regression.basis))

    @property
    def arrow_values(self) -> pd.DataFrame:
        """The values of the predictors that are drawn as arrows: those of the terms without a factor."""
        design = self.design
        is_numeric = np.array([not term.factors for term in design.terms], dtype=bool)[design.term_indices]
        indices = design.condition_column_count + np.flatnonzero(is_numeric)
        return pd.DataFrame(design.matrix[:, indices], self.env.index, [design.columns[i] for i in indices])

    @property
    def kinds(self) -> tuple[str, ...]:
        """The values of ``kind`` that ``scores`` accepts for this model."""
        if not self.n_constrained:
            return super().kinds
        kinds = (*super().kinds, "lc", "biplot")
        return (*kinds, "centroids") if self.design.factors else kinds

    def species_fit(self, axes: Sequence[str] | None = None) -> pd.Series:
        """Return the proportion of each species' inertia that some axes represent.

        Parameters
        ----------
        axes : sequence of str, optional
            Axis names, such as ``["CCA1", "CCA2"]``. The default is all constrained axes.

        Returns
        -------
        Series
            A value from 0 to 1 for each species. The R counterpart is ``vegan::goodness``.

        Raises
        ------
        DataError
            If an axis is unknown, or the distances of a dbRDA have no species table.

        Examples
        --------
        >>> ol.cca(*ol.datasets.dune(), "A1").species_fit().idxmax()
        'Comapalu'
        """
        names = self.scores("species").columns
        indices = require_indices(names, names[: self.n_constrained] if axes is None else axes, "axis")
        y = self.community.centred_species
        assert y is not None and self.species is not None
        directions = self.axes.lc[:, indices].T * np.sqrt(self.regression.response.site_weights)
        directions /= np.linalg.norm(directions, axis=1, keepdims=True)
        explained, total = np.sum((directions @ y) ** 2, axis=0), np.sum(y**2, axis=0)
        total[total <= 1e-24 * total.max()] = np.inf  # a constant species has a fit of 0
        return pd.Series(explained / total, self.species.columns, name="fit")

    @property
    def coefficients(self) -> pd.DataFrame:
        """The regression coefficients that give the unscaled LC scores from the centred predictors.

        Rows are the conditions' and the terms' columns, with treatment contrasts for every factor. The R
        counterpart is ``coef``.
        """
        weights = self.regression.response.site_weights
        root_weights = np.sqrt(weights)[:, None]
        lengths = np.linalg.norm((self.design.matrix - weights @ self.design.matrix) * root_weights, axis=0)
        lc = self.axes.lc[:, : self.n_constrained] * (root_weights if self.response == "unimodal" else 1)
        values = np.linalg.lstsq(self.regression.predictors, lc)[0] / lengths[:, None]
        if self.response != "unimodal":
            values = values * root_weights[0]
        return pd.DataFrame(values, list(self.design.columns), self.eigenvalues.index[: self.n_constrained])

    @property
    def species_environment_correlation(self) -> pd.Series:
        """The weighted correlation of WA with LC scores on each constrained axis, as vegan's ``spenvcor``.

        It rises toward 1 as variables are added, even random ones, so it does not measure the model's merit.
        """
        weights, count = self.regression.response.site_weights, self.n_constrained
        averages, lc = (
            scores[:, :count] - weights @ scores[:, :count] for scores in (self.axes.sites, self.axes.lc)
        )
        correlations = weights @ (averages * lc) / np.sqrt((weights @ averages**2) * (weights @ lc**2))
        return pd.Series(correlations, self.eigenvalues.index[:count], name="correlation")

    def project(self, new_sites: Table, scaling: Scaling = 2) -> pd.DataFrame:
        """Place other sites on the constrained axes from their species, without changing the fit.

        Parameters
        ----------
        new_sites : DataFrame or array
            Abundances. Columns are matched by name, and species that were not fitted are ignored.
        scaling : {1, 2, 3}, default 2
            The scaling of the scores, as in ``scores``.

        Returns
        -------
        DataFrame
            Site scores. The fitted sites themselves get their own ``scores("sites")``.

        Raises
        ------
        DataError
            If the fit is a dbRDA or has conditions, or a fitted species has no column.

        Notes
        -----
        In R: ``predict(fit, newdata, type = "wa", scaling = 2)``.

        Examples
        --------
        >>> species, env = ol.datasets.dune()
        >>> ol.cca(species.iloc[:18], env.iloc[:18], "A1").project(species.iloc[18:]).index.tolist()
        ['19', '20']
        """
        validate_choice("scaling", scaling, (1, 2, 3))
        if self.design.given:
            raise DataError(
                "The site scores of a partial model depend on the conditions as well as on the species, "
                "so new sites cannot be projected. Use predict(new_env, kind='lc'), or omit given=.",
                Cause.INVALID_ARGUMENT,
            )
        response, count = self._prepare_new_sites(new_sites), self.n_constrained
        # Both methods: the prepared species, times their unit loadings, over the singular value.
        loadings = cast("np.ndarray", self.axes.species)  # None only for db-RDA
        scores = response @ loadings[:, :count] / np.sqrt(self.eigenvalues.to_numpy()[:count])
        site_factors, _ = self._compute_scaling_factors(scaling, len(self.env))
        return (scores * site_factors[:count]).set_axis(self.eigenvalues.index[:count], axis=1)

    def predict(
        self, new_env: Table, kind: Literal["species", "lc"] = "species", scaling: Scaling = 2
    ) -> pd.DataFrame:
        """Predict the community, or its LC scores, in other environments.

        Parameters
        ----------
        new_env : DataFrame
            The model's variables, conditions included, at the new sites.
        kind : {"species", "lc"}, default "species"
            Abundances for an RDA and relative abundances for a CCA, or scores on the constrained axes.
        scaling : {1, 2, 3}, default 2
            The scaling of LC scores.

        Returns
        -------
        DataFrame
            New sites by species, or by axes. The model is linear, so abundances can come out negative.

        Raises
        ------
        DataError
            If a variable is missing, a factor has a new level, or a dbRDA is asked for species.

        Notes
        -----
        The prediction is that of the least-squares regression, weighted by site totals in a CCA. In R:
        ``predict(fit, newdata, type = "response")``, which omits the conditions' part, or ``type = "lc"``.

        Examples
        --------
        >>> fit = ol.rda(*ol.datasets.dune(), "A1")
        >>> fit.predict(pd.DataFrame({"A1": [3, 10]}))["Comapalu"].round(2).tolist()
        [-0.26, 1.47]
        """
        validate_choice(
            "kind", kind, ("lc",) if isinstance(self.community.data, Distances) else ("species", "lc")
        )
        model = [self.terms] if self.given is None else [self.given, self.terms]
        weights = compute_prediction_weights(
            self.design, self.env, model, self.regression.response.site_weights, new_env
        )
        if kind == "lc":
            return weights @ self.scores("lc", scaling).iloc[:, : self.n_constrained]
        assert self.species is not None
        is_relative = self.response == "unimodal"
        return weights @ (self.species.div(self.species.sum(axis=1), axis=0) if is_relative else self.species)

    def _prepare_new_sites(self, new_sites: Table) -> pd.DataFrame:
        """Return new sites in the units in which ``axes.species`` gives their unscaled scores."""
        raise DataError(
            f"{self.method} cannot project new sites from their species. Use predict(new_env, kind='lc').",
            Cause.WRONG_TYPE,
        )

    def summary(self) -> Summary:
        """Return R², the inertia table and the leading eigenvalues, as ``repr`` displays them."""
        adjusted_r2 = "undefined" if self.saturated else format_number(self.adjusted_r2)
        lines = [f"R² {format_number(self.r2)}, adjusted R² {adjusted_r2}", *self._describe_inertia()]
        inertia = self.inertia_table
        tables = {"Inertia": inertia.assign(rank=inertia["rank"].astype(str).fillna(""))}
        split_index = len(self.axes.constrained_eigenvalues)
        for caption, eigenvalues in [
            ("Constrained axes", self.eigenvalues[:split_index]),
            ("Residual axes", self.eigenvalues[split_index:]),
        ]:
            if len(eigenvalues) > _MAX_SUMMARY_AXES:
                caption += f" (the first {_MAX_SUMMARY_AXES} of {len(eigenvalues)})"
            if len(eigenvalues):
                tables[caption] = eigenvalues.head(_MAX_SUMMARY_AXES).to_frame().T
        species = "" if self.species is None else f" and {format_count(self.species.shape[1], 'species')}"
        title = f"{self.method} of {len(self.env)} sites{species} on {self.model}"
        return Summary(title, lines, tables, self.notes)

    def inputs(self) -> dict[str, object]:
        """Return the data under the variable names that ``build_call`` uses."""
        return self.community.get_inputs() | {"env": self.env}

    def build_call(self) -> Call:
        """Return the call that computes this result from ``inputs()``."""
        return self.community.build_call(self.terms, self.given)

    def _compute_scores(self, kind: str, scaling: int) -> pd.DataFrame:
        is_real = self.eigenvalues.to_numpy() > 0
        axes, names, sites = self.axes, self.eigenvalues.index[is_real], self.env.index
        site_factors, species_factors = (
            factors[is_real] for factors in self._compute_scaling_factors(scaling, len(sites))
        )
        match kind:
            case "species":
                assert self.species is not None
                return pd.DataFrame(axes.species * species_factors, self.species.columns, names)
            case "biplot":
                # Arrows are rescaled like the sites, relative to scaling 2 where they are correlations.
                factors = site_factors / self._compute_scaling_factors(2, len(sites))[0][is_real]
                predictors = self.design.columns[self.design.condition_column_count :]
                return pd.DataFrame(axes.correlations * factors, predictors, names)
            case "centroids":
                return self._centroids.set_axis(names, axis=1) * site_factors
            case "lc":
                return pd.DataFrame(axes.lc * site_factors, sites, names)
            case _:
                return pd.DataFrame(axes.sites * site_factors, sites, names)

    @cached_property
    def _centroids(self) -> pd.DataFrame:
        """The weighted mean LC score of the sites at each factor level."""
        labels, indicators = [], []
        for name, factor in self.design.factors.items():
            labels += [f"{name}: {format_level(level)}" for level in factor.categories]
            indicators.append(factor.codes == np.arange(len(factor.categories))[:, None])
        weights = np.vstack(indicators) * self.regression.response.site_weights
        means = weights @ self.axes.lc / weights.sum(axis=1, keepdims=True)
        means[:, self.n_constrained :] = 0
        return pd.DataFrame(means, labels)

    @classmethod
    def _get_constrained_prefix(cls, community: Community) -> str:
        return community.method

    def _prepare_subset(self, dropped_sites: list[Hashable]) -> Community:
        """Repeat step 1 without ``dropped_sites``."""
        raise NotImplementedError

    def _label_matrix(self, response: ResponseMatrix) -> pd.DataFrame:
        assert self.species is not None
        return pd.DataFrame(response.matrix, self.env.index, self.species.columns)

    def _describe_inertia(self) -> list[str]:
        return [f"Inertia is {self.inertia_definition}"]


def _name_axes(prefix: str, eigenvalues: np.ndarray) -> list[str]:
    """Return ``prefix`` with a number for each axis, preceded by "i" (imaginary) for negative eigenvalues."""
    real_count = int(np.count_nonzero(eigenvalues > 0))
    imaginary_names = make_axis_names(f"i{prefix}", len(eigenvalues) - real_count)
    return make_axis_names(prefix, real_count).tolist() + imaginary_names.tolist()
