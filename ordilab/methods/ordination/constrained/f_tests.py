"""Permutation tests of a regression under the reduced model.

F = (inertia of the effect / its df) / (residual inertia / residual df). As in vegan 2.7, the conditions are
removed from the response once and stay fixed with it, and the rows of the predictors are permuted.
Under ``blocks=`` or ``plots=``, F and p come from ``permutation/restricted.py`` instead.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from ...._utils.arguments import validate_choice
from ...._utils.formatting import format_labels
from ....exceptions import Cause, DataError
from ..._solvers.permuted_regression import PermutedRegression, orthonormalize_predictors
from ...permutation import (
    Hypothesis,
    PermutationDesign,
    Response,
    RestrictedTests,
    Scheme,
    compute_p_values,
    run_restricted_tests,
)
from .axes import decompose_fitted_values
from .hypotheses import build_restricted_hypotheses
from .regression import RELATIVE_TOLERANCE, Regression

type TestedBy = Literal["terms", "margin", "axis"] | None


class FTests(NamedTuple):
    """The table of df, inertia, F and p, the permuted F values, and the reasons for missing p-values."""

    table: pd.DataFrame
    null: pd.DataFrame
    notes: tuple[str, ...] = ()


class Effects(NamedTuple):
    """The effects to test.

    ``compute_inertia`` maps a batch of permutations to the inertia of each effect and the residual inertia.
    """

    names: list[str]
    df: np.ndarray
    residual_df: np.ndarray | int
    solver: PermutedRegression
    compute_inertia: Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]

    def test(self, design: PermutationDesign) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Return the table of df, inertia, F and p, and the table of permuted F values."""
        inertia, residual = self.compute_inertia(np.arange(self.solver.predictor_basis.shape[1])[None])
        observed = compute_f(inertia, self.df, residual, self.residual_df)[0]
        null = self.solver.run(design, self.compute_statistics)
        columns = {"df": self.df, "inertia": inertia[0], "F": observed, "p": compute_p_values(observed, null)}
        return pd.DataFrame(columns, self.names), pd.DataFrame(null, columns=self.names, copy=False)

    def compute_statistics(self, orders: np.ndarray) -> np.ndarray:
        """Return F for each permutation and effect."""
        inertia, residual = self.compute_inertia(orders)
        return compute_f(inertia, self.df, residual, self.residual_df)


def run_f_tests(regression: Regression, by: TestedBy, design: PermutationDesign) -> FTests:
    """Test the whole model, its terms or its axes. The table ends with the residual."""
    validate_choice("by", by, _EFFECT_BUILDERS)
    require_testable(regression)
    effects = _EFFECT_BUILDERS[by](regression)
    table, null = effects.test(design.restrict_to_scheme(Scheme.NONE) if design.is_restricted else design)
    residual = {"df": regression.design.residual_df, "inertia": regression.residual_inertia}
    tests = FTests(pd.concat([table, pd.DataFrame(residual, ["Residual"])]), null)
    if design.is_restricted:
        hypotheses = build_restricted_hypotheses(regression, by, effects.names)
        restricted = run_stratified_tests(regression, hypotheses, design)
        tests = FTests(restricted.update_table(tests.table), restricted.null, restricted.notes)
    if by == "axis":
        tests.table["p"] = tests.table["p"].cummax()  # an axis is significant only if the preceding axes are
    return tests


def run_candidate_tests(
    regression: Regression, extended_models: Mapping[str, Regression], design: PermutationDesign
) -> FTests:
    """Test the last term of each of ``extended_models``, which add one term to ``regression``."""
    effects = _build_candidate_effects(regression, extended_models)
    if not design.is_restricted:
        return FTests(*effects.test(design))
    current_terms = (*regression.design.given, *regression.design.terms)
    hypotheses = [
        Hypothesis(name, model.design.terms[-1:], current_terms) for name, model in extended_models.items()
    ]
    restricted = run_stratified_tests(regression, hypotheses, design)
    table, _ = effects.test(design.restrict_to_scheme(Scheme.NONE))
    return FTests(restricted.update_table(table), restricted.null, restricted.notes)


def run_stratified_tests(
    regression: Regression, hypotheses: Sequence[Hypothesis], design: PermutationDesign
) -> RestrictedTests:
    """Test ``hypotheses`` about the response of ``regression`` under ``blocks=`` or ``plots=``."""
    response = regression.response
    stratified = Response(response.matrix, response.site_weights, response.is_cross_product)
    return run_restricted_tests(stratified, hypotheses, design)


def compute_f(
    inertia: np.ndarray, df: np.ndarray | int, residual: np.ndarray, residual_df: np.ndarray | int
) -> np.ndarray:
    """Return the pseudo-F ratio, which is infinite for a perfect fit."""
    residual = np.where(np.abs(residual) > RELATIVE_TOLERANCE * np.abs(inertia), residual, 0)
    with np.errstate(divide="ignore", invalid="ignore"):
        return (inertia / df) / (residual / residual_df)


def require_testable(regression: Regression) -> None:
    """Raise ``DataError`` unless the model has both an effect and a residual."""
    design, total = regression.design, regression.total_inertia
    if not design.terms:
        raise DataError("The model has no variables to test. Name at least one.", Cause.UNTESTABLE_MODEL)
    if not design.df:
        names = [term.name for term in design.terms]
        raise DataError(
            "The model cannot be tested, because every term is constant or aliased with the conditions: "
            f"{format_labels(names)}. Choose other variables.",
            Cause.UNTESTABLE_MODEL,
            labels=names,
        )
    if not design.residual_df:
        raise DataError(
            f"The model is saturated: {len(design.columns)} predictors fit any {len(design.matrix)} sites "
            "exactly, and leave no residual degrees of freedom. Use fewer variables.",
            Cause.UNTESTABLE_MODEL,
        )
    if abs(total - regression.conditional_inertia) <= RELATIVE_TOLERANCE * total:
        raise DataError(
            "The conditions explain all of the inertia, so the terms cannot be tested. Use fewer conditions.",
            Cause.UNTESTABLE_MODEL,
            argument="given",
        )


def build_model_effect(regression: Regression) -> Effects:
    """Return all terms together as one effect."""
    return _build_grouped_effects(regression, ["Model"], np.ones((regression.design.df, 1)))


def build_sequential_effects(regression: Regression) -> Effects:
    """Return the effect that each term adds to the preceding terms."""
    design = regression.design
    term_indices = np.unique(design.term_indices)
    names = [design.terms[index].name for index in term_indices]
    return _build_grouped_effects(regression, names, design.term_indices[:, None] == term_indices)


def build_marginal_effects(regression: Regression) -> Effects:
    """Return the effect that each term adds to all the others, except for terms inside an interaction."""
    design = regression.design
    directions_by_term = {
        term.name: directions
        for index, term in enumerate(design.terms)
        if not any(term.is_part_of(other) for other in design.terms)
        and (directions := _find_unique_directions(regression, index)).size
    }
    if not directions_by_term:
        raise DataError(
            "No term has a marginal effect, because each is aliased with the others. "
            f"Remove the aliased predictors: {format_labels(design.aliased)}.",
            Cause.UNTESTABLE_MODEL,
            labels=design.aliased,
        )
    solver, total = regression.create_solver(), regression.partial_response.inertia
    coordinates = regression.compute_coordinates(solver.predictor_basis.T)
    contrasts = [coordinates.T @ directions for directions in directions_by_term.values()]

    def compute_inertia(orders: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        marginal, explained = solver.compute_marginal_inertia(orders, contrasts)
        return marginal, total - explained

    df = np.array([contrast.shape[1] for contrast in contrasts])
    return Effects(list(directions_by_term), df, design.residual_df, solver, compute_inertia)


def build_axis_effects(regression: Regression) -> Effects:
    """Return each axis as the first eigenvalue after the preceding axes are removed from both X and Y."""
    response = regression.partial_response
    eigenvalues, axes = decompose_fitted_values(regression)
    axis_count = axes.shape[1]
    if not axis_count:
        raise DataError(
            "The variables explain no inertia, so there is no constrained axis to test.",
            Cause.UNTESTABLE_MODEL,
        )
    eigenvalues = eigenvalues[:axis_count]
    # Rotate the predictors so that they end with the axes in reverse order, as the solver requires.
    rotation = np.linalg.qr(regression.constraint_basis.T @ axes, "complete").Q[:, ::-1]
    predictors = orthonormalize_predictors(regression.term_matrix).T
    coefficients = np.linalg.solve(regression.compute_coordinates(predictors), rotation)
    solver = regression.create_solver(predictors @ coefficients)
    axes_and_products = np.hstack([axes, response.multiply_cross_product(axes)])
    totals = response.inertia - np.cumulative_sum(eigenvalues[:-1], include_initial=True)

    def compute_inertia(orders: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        first_eigenvalues, explained = solver.compute_axis_inertia(orders, axes_and_products, eigenvalues)
        return first_eigenvalues, totals - explained

    names = [f"axis {index + 1}" for index in range(axis_count)]
    residual_df = regression.design.residual_df + np.arange(axis_count)
    return Effects(names, np.ones(axis_count, int), residual_df, solver, compute_inertia)


def _build_candidate_effects(regression: Regression, extended_models: Mapping[str, Regression]) -> Effects:
    """Return the effect that each of ``extended_models`` adds to ``regression``.

    The current terms are permuted together with the candidate, so each test equals the marginal test of the
    candidate in its extended model.
    """
    shared_count, total = regression.design.df, regression.partial_response.inertia
    bases = [
        orthonormalize_predictors(model.term_matrix)[shared_count:] for model in extended_models.values()
    ]
    largest_model = max(extended_models.values(), key=lambda model: model.design.df)
    solver = regression.create_solver(largest_model.term_matrix)  # its size determines the batch size

    def compute_inertia(orders: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        added, shared = solver.compute_added_inertia(orders, shared_count, bases)
        return added, total - shared - added

    df = np.array([len(basis) for basis in bases])
    return Effects(list(extended_models), df, regression.design.residual_df - df, solver, compute_inertia)


def _build_grouped_effects(regression: Regression, names: list[str], membership: np.ndarray) -> Effects:
    """Return sequential effects. ``membership`` assigns each predictor (row) to one effect (column)."""
    solver, total = regression.create_solver(), regression.partial_response.inertia

    def compute_inertia(orders: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        explained = solver.compute_explained_inertia(orders)
        return explained @ membership, total - explained.sum(axis=1, keepdims=True)

    df = membership.sum(axis=0, dtype=int)
    return Effects(names, df, regression.design.residual_df, solver, compute_inertia)


def _find_unique_directions(regression: Regression, term_index: int) -> np.ndarray:
    """Return the combinations of ``constraint_basis`` that are orthogonal to all the other terms."""
    design = regression.design
    other_terms = [term for index, term in enumerate(design.terms) if index != term_index]
    # The reduced design is assembled again, because an aliased term can replace the removed one.
    reduced = Regression(regression.response, design.with_terms(other_terms))
    retained = regression.constraint_basis.T @ reduced.constraint_basis
    return np.linalg.qr(retained, mode="complete").Q[:, retained.shape[1] :]


_EFFECT_BUILDERS: dict[TestedBy, Callable[[Regression], Effects]] = {
    None: build_model_effect,
    "terms": build_sequential_effects,
    "margin": build_marginal_effects,
    "axis": build_axis_effects,
}
