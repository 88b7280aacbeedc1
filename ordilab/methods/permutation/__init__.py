"""The engine of every permutation test.

A test of one predictor takes four steps::

    design = build_permutation_design(sites, permutations, blocks, plots, seed)
    scheme = select_scheme(design, predictor)
    null = design.for_scheme(scheme).run_on_predictors(compute_statistic)
    p = compute_p_values(observed, null)

The terms of a linear model under ``blocks=`` or ``plots=`` are tested by ``run_restricted_tests``.
"""

from .._solvers.orders import invert_permutations
from .._solvers.strata import Response
from .arguments import build_permutation_design
from .covariates import describe_covariates
from .design import PermutationDesign, Scheme
from .groups import Grouping, to_groups
from .hypotheses import Hypothesis, build_axis_hypotheses, build_hypotheses
from .p_values import compute_minimum_p, compute_p_values, find_exceedances
from .restricted import RestrictedTests, run_restricted_tests
from .result import PermutationTest
from .schemes import add_scheme_column, describe_untested, select_scheme, stack_null_distributions

__all__ = [
    "Grouping",
    "Hypothesis",
    "PermutationDesign",
    "PermutationTest",
    "Response",
    "RestrictedTests",
    "Scheme",
    "add_scheme_column",
    "build_axis_hypotheses",
    "build_hypotheses",
    "build_permutation_design",
    "compute_minimum_p",
    "compute_p_values",
    "describe_covariates",
    "describe_untested",
    "find_exceedances",
    "invert_permutations",
    "run_restricted_tests",
    "select_scheme",
    "stack_null_distributions",
    "to_groups",
]
