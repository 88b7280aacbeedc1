"""Test the terms of a linear model under ``blocks=`` or ``plots=``, each in its own error stratum.

=========  ======================  ==================  ====================================
argument   the term                is permuted         and F has the denominator
=========  ======================  ==================  ====================================
plots=     varies within plots     within plots        the residual within plots
plots=     is constant in plots    by whole plots      the residual between plots
blocks=    varies within blocks    within blocks       the model's residual, as in vegan
blocks=    is constant in blocks   not at all          (no test)
=========  ======================  ==================  ====================================

The other terms are regressed out of the tested term before and after each permutation, so that their effects
do not enter its null distribution.
"""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..._utils.formatting import format_labels
from ..._utils.parallel import limit_blas_threads
from .._solvers.orders import invert_permutations
from .._solvers.plot_means import CorrectedPlotMeans
from .._solvers.strata import Response, StratumTest
from ..design.terms import Term
from .covariates import describe_covariates, holds_plot_means
from .design import PermutationDesign, Scheme
from .hypotheses import Hypothesis
from .interactions import (
    center_across_plots,
    center_on_complete_plot,
    find_unbalanced_interactions,
    is_unbalanced,
    is_within_plot_factor,
    residualize_later_terms,
)
from .p_values import compute_p_values
from .schemes import SCHEME_COLUMN, describe_untested, select_scheme, stack_null_distributions, varies_within


@dataclass(frozen=True, eq=False)
class RestrictedTests:
    """``table`` has ``F``, ``p``, ``residual_df`` and ``permutations``, and ``null`` the permuted F."""

    table: pd.DataFrame
    null: pd.DataFrame
    notes: tuple[str, ...]

    def update_table(self, table: pd.DataFrame) -> pd.DataFrame:
        """Return ``table`` with these columns, matched by row label. Other rows get no test."""
        labels = table.index.where(~table.index.duplicated())  # a variable may be named "Residual"
        columns = self.table.reindex(labels).fillna({SCHEME_COLUMN: ""})
        return table.assign(**{str(name): column.to_numpy() for name, column in columns.items()})


class _Outcome(NamedTuple):
    scheme: Scheme
    f: float = np.nan
    null: np.ndarray = np.empty(0)
    residual_df: float = np.nan
    notes: tuple[str, ...] = ()


def run_restricted_tests(
    response: Response, hypotheses: Sequence[Hypothesis], design: PermutationDesign
) -> RestrictedTests:
    """Test each hypothesis with the permutations and the error stratum that are valid for it."""
    run_test = _test_within_blocks if design.plots is None else _test_in_plot_strata
    with limit_blas_threads(0):
        outcomes = [run_test(response, hypothesis, design) for hypothesis in hypotheses]
    names = [hypothesis.name for hypothesis in hypotheses]
    columns = {
        "F": [outcome.f for outcome in outcomes],
        "p": [float(compute_p_values(outcome.f, outcome.null)) for outcome in outcomes],
        "residual_df": [outcome.residual_df for outcome in outcomes],
        SCHEME_COLUMN: [outcome.scheme.value for outcome in outcomes],
    }
    table = pd.DataFrame(columns, names).astype({"residual_df": float})
    if design.plots is None:  # every row uses the model's residual
        table = table.drop(columns="residual_df")
    notes = dict.fromkeys(note for outcome in outcomes for note in outcome.notes)
    null = stack_null_distributions([outcome.null for outcome in outcomes], names)
    return RestrictedTests(table, null, tuple(notes))


def _test_within_blocks(response: Response, hypothesis: Hypothesis, design: PermutationDesign) -> _Outcome:
    term_sets = (hypothesis.reduced, hypothesis.tested, hypothesis.later)
    predictors = [_stack_columns(response, terms) for terms in term_sets]
    test = StratumTest(response, design.block_codes, predictors, False, hypothesis.axis_index)
    constant_names = _find_block_constant(hypothesis, design)
    if constant_names and hypothesis.axis_index is not None:
        return _Outcome(Scheme.NONE, notes=(_MIXED_AXES_NOTE, *describe_untested(design, constant_names)))
    if not test.within_df:
        f = test.compute_f(np.arange(design.site_count)[None])[0] if test.df and test.residual_df else np.nan
        return _Outcome(Scheme.NONE, f, notes=describe_untested(design, [hypothesis.name]))
    outcome = _run_strata(hypothesis, Scheme.WITHIN_BLOCKS, [(test, design)])
    return outcome._replace(notes=outcome.notes + describe_untested(design, constant_names))


def _test_in_plot_strata(response: Response, hypothesis: Hypothesis, design: PermutationDesign) -> _Outcome:
    interactions = find_unbalanced_interactions(hypothesis.later, design.unit_codes)
    confounded = [
        each.name for each in interactions if any(term.is_part_of(each) for term in hypothesis.tested)
    ]
    within = _build_within_test(response, hypothesis, interactions, design)
    # A term can vary within plots only as the reduced model does, as age does after year.
    between_terms = [
        term
        for term in hypothesis.tested
        if not (within.df or confounded) or not varies_within(term.values, design.unit_codes)
    ]
    between = None
    if between_terms:
        between = _build_between_test(response, hypothesis, between_terms, interactions, design)
    constant_names = _find_block_constant(hypothesis, design)
    if hypothesis.axis_index is not None and _spans_strata(hypothesis, design):
        return _Outcome(Scheme.NONE, notes=(_MIXED_AXES_NOTE,))
    if between is not None and between.df and within.df:
        whole_design, within_design = design.split_levels()
        strata = [(between, whole_design.collapse_units()), (within, within_design)]
        outcome = _run_strata(hypothesis, Scheme.TWO_LEVEL, strata)
    elif between is not None and between.df:
        outcome = _run_strata(hypothesis, Scheme.WHOLE_PLOTS, [(between, design.collapse_units())])
    elif within.df:
        outcome = _run_strata(
            hypothesis, Scheme.WITHIN_PLOTS, [(within, design.restrict_to_scheme(Scheme.WITHIN_PLOTS))]
        )
    elif constant_names:
        outcome = _Outcome(Scheme.NONE)
    elif confounded:
        note = (
            f"No p-value for '{hypothesis.name}': with these samples missing, its effect cannot be separated "
            f"from {format_labels(confounded)}. Keep only the times or levels "
            "that were sampled in every group of plots."
        )
        outcome = _Outcome(Scheme.NONE, notes=(note,))
    else:
        note = f"No p-value for '{hypothesis.name}': its plot means follow from the other terms or blocks."
        outcome = _Outcome(Scheme.NONE, notes=(note,))
    notes = (*outcome.notes, *describe_untested(design, constant_names))
    if outcome.scheme is Scheme.WITHIN_PLOTS:
        terms = (*hypothesis.reduced, *hypothesis.tested, *hypothesis.later)
        numeric: dict[Hashable, np.ndarray] = {
            term.name: term.values
            for term in terms
            if not term.factors and len(term.parts) == term.values.shape[1] == 1
        }
        notes += describe_covariates(design.unit_codes, numeric, [term.name for term in hypothesis.tested])
    return outcome._replace(notes=notes)


def _build_within_test(
    response: Response,
    hypothesis: Hypothesis,
    unbalanced_interactions: Sequence[Term],
    design: PermutationDesign,
) -> StratumTest:
    """Return the test of the deviations from the plot means."""
    tested, later, plot_codes = hypothesis.tested, hypothesis.later, design.unit_codes
    reduced = [*hypothesis.reduced, *center_across_plots(unbalanced_interactions, tested, plot_codes)]
    if response.is_weighted and later and varies_within(tested[0].values, plot_codes):
        reduced.append(residualize_later_terms([*reduced, *tested], later, plot_codes))
    predictors = [_stack_columns(response, terms) for terms in (reduced, tested, later)]
    return StratumTest(response, plot_codes, predictors, True, hypothesis.axis_index)


def _build_between_test(
    response: Response,
    hypothesis: Hypothesis,
    tested: Sequence[Term],
    unbalanced_interactions: Sequence[Term],
    design: PermutationDesign,
) -> StratumTest:
    """Return the test of ``tested`` on the plot means, within blocks.

    The effect of a term that varies within plots reaches the plot means if the plots differ in its mean, for
    example where a year is missing. So the means are adjusted for it, wherever it is in the formula.
    """
    plot_codes, plot_blocks = design.unit_codes, design.collapse_units().block_codes
    tested_names = {term.name for term in tested}
    others = [term for term in (*hypothesis.tested, *hypothesis.later) if term.name not in tested_names]
    later = [term for term in others if not varies_within(term.values, plot_codes)]
    # The plot means of an interaction such as treatment:year repeat its plot-level factor, so only their
    # deviation from those of a complete plot is a covariate.
    covariates = [
        term
        for term in others
        if varies_within(term.values, plot_codes)
        and not any(plot_term.is_part_of(term) for plot_term in (*tested, *later))
    ]
    covariates += [center_on_complete_plot(term, plot_codes) for term in unbalanced_interactions]
    # The plot means of a covariate test its effect between plots, so they are not adjusted for it.
    reduced = [
        term
        for term in (*hypothesis.reduced, *covariates)
        if not varies_within(term.values, plot_codes)
        or not any(holds_plot_means(each.values, term.values, plot_codes) for each in tested)
    ]
    indicators = response.build_indicators(plot_codes)
    predictors = [indicators @ _stack_columns(response, terms) for terms in (reduced, tested, later)]
    test = StratumTest(response.aggregate(plot_codes), plot_blocks, predictors, True, hypothesis.axis_index)

    # As a covariate, a factor such as the year costs up to one degree of freedom per level. Where samples are
    # missing, or a CCA's weights would use up the residual, its effects are estimated within plots instead.
    factors = [term for term in reduced if is_within_plot_factor(term, plot_codes)]
    if not factors or (test.residual_df > 0 and not any(is_unbalanced(term, plot_codes) for term in factors)):
        return test
    means = CorrectedPlotMeans(response, plot_codes, plot_blocks, _stack_columns(response, factors))
    predictors = [means.compute_means(_stack_columns(response, terms)) for terms in (reduced, tested, later)]
    return StratumTest(means.response, plot_blocks, predictors, True, hypothesis.axis_index)


def _run_strata(
    hypothesis: Hypothesis, scheme: Scheme, strata: Sequence[tuple[StratumTest, PermutationDesign]]
) -> _Outcome:
    """Return the mean of the strata's F ratios, weighted by their degrees of freedom, and its null."""
    if not all(test.residual_df > 0 and test.has_variance for test, _ in strata):
        note = (
            f"No p-value for '{hypothesis.name}': no residual variation is left to test it against "
            f"(permutations: {scheme}). Use fewer terms or more replicates."
        )
        return _Outcome(Scheme.NONE, notes=(note,))
    weights = np.array([test.df for test, _ in strata]) / sum(test.df for test, _ in strata)
    observed = [test.compute_f(np.arange(design.site_count)[None])[0] for test, design in strata]
    null = [_permute_stratum(test, design) for test, design in strata]
    residual_df = strata[0][0].residual_df if len(strata) == 1 else np.nan
    return _Outcome(scheme, float(weights @ observed), weights @ np.array(null), residual_df)


def _permute_stratum(test: StratumTest, design: PermutationDesign) -> np.ndarray:
    cell_count = test.df * design.site_count
    return design.run(
        lambda orders: test.compute_f(invert_permutations(orders)),
        min(4 * cell_count, 1000 * test.df),
        cell_count * design.site_count,
    )


def _stack_columns(response: Response, terms: Iterable[Term]) -> np.ndarray:
    empty = np.empty((len(response.matrix), 0))
    return response.standardize(np.hstack([empty, *(term.values for term in terms)]))


def _find_block_constant(hypothesis: Hypothesis, design: PermutationDesign) -> list[str]:
    if design.blocks is None:
        return []
    return [term.name for term in hypothesis.tested if select_scheme(design, term.values) is Scheme.NONE]


def _spans_strata(hypothesis: Hypothesis, design: PermutationDesign) -> bool:
    return len({select_scheme(design, term.values) for term in hypothesis.tested}) > 1


_MIXED_AXES_NOTE = (
    "No p-values for the axes: they combine terms that need different permutations. Use by='terms', or move "
    "the terms of one kind to given=."
)
