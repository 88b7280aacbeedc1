"""Pairwise comparisons: refit a model to the sites of each pair of groups."""

from collections.abc import Callable
from itertools import combinations
from math import comb

import numpy as np
import pandas as pd
from scipy.spatial.distance import squareform

from ..._utils.formatting import format_labels
from ..._utils.progress import track_progress
from ...data.distances import Distances
from ...data.limits import validate_size
from ...exceptions import Cause, DataError
from ..design.matrix import Design, assemble_design
from ..design.terms import Term
from ..permutation import PermutationDesign, Scheme, add_scheme_column, compute_minimum_p
from ..permutation.p_values import Adjustment, adjust_p_values
from ..permutation.schemes import SCHEME_COLUMN
from .grouping import MAX_PAIRS, require_permutation_count, subset_design

type PartitionResult = tuple[pd.DataFrame, pd.DataFrame, tuple[str, ...]]  # table, null, notes
type Partitioner = Callable[[Distances, Design, PermutationDesign], PartitionResult]


def get_groups(term: Term) -> pd.Categorical | None:
    """Return each site's group if the term is a single factor, and None for a number or an interaction."""
    return next(iter(term.factors.values()), None) if len(term.parts) == 1 else None


def select_pairwise_factor(
    model: Design, pairwise: bool | str, is_marginal: bool, design: PermutationDesign
) -> Term:
    """Return the factor that ``pairwise`` names, or the model's only factor."""
    factors = {name: term for term in model.terms if get_groups(term) is not None for name in term.factors}
    if not factors:
        raise DataError(
            "pairwise= compares groups, and no term is a factor. For numeric codes, write C(name).",
            Cause.INVALID_ARGUMENT,
            argument="pairwise",
        )
    matches = [term for name, term in factors.items() if pairwise is True or pairwise in (name, term.name)]
    if len(matches) != 1:
        raise DataError(
            f"pairwise= must name the factor whose groups to compare: {format_labels(factors)}.",
            Cause.INVALID_ARGUMENT,
            labels=factors,
            argument="pairwise",
        )
    require_permutation_count(design)
    factor = matches[0]
    if is_marginal and any(factor.is_part_of(term) for term in model.terms):
        raise DataError(
            f"'{factor.name}' is part of an interaction, so it has no marginal test. Use by='terms'.",
            Cause.INVALID_ARGUMENT,
            argument="by",
        )
    (groups,) = factor.factors.values()
    pair_count = comb(len(groups.categories), 2)
    validate_size(pair_count, MAX_PAIRS, "pairs of groups", "A pairwise PERMANOVA", "Merge some groups.")
    return factor


def compare_pairs(
    partition: Partitioner,
    d: Distances,
    env: pd.DataFrame,
    model: Design,
    factor: Term,
    design: PermutationDesign,
    adjust: Adjustment,
) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """Return the factor's row of each pair's table, with adjusted p, and notes on the untested pairs."""
    (groups,), square = factor.factors.values(), d.square()
    pairs, rows, schemes, notes = list(combinations(groups.categories, 2)), [], [], []
    for first, second in track_progress(pairs, "Pairs of groups"):
        mask = groups.isin([first, second])
        sites = d.labels[mask]
        subset = Distances.from_condensed(
            squareform(square[np.ix_(mask, mask)], checks=False), sites, d.index
        )
        try:
            submodel = assemble_design(len(sites), [_subset_term(term, mask) for term in model.terms])
            table, null, reasons = partition(subset, submodel, subset_design(design, env.index, mask, env))
            if factor.name not in null.columns:
                raise DataError("The other terms already separate these two groups.", Cause.UNTESTABLE_MODEL)
        except DataError as error:
            rows.append([len(sites), np.nan, np.nan, np.nan, np.nan])
            schemes.append(Scheme.NONE)
            notes.append(f"'{first}' was not compared with '{second}'. {error.message}")
            continue
        row = table.iloc[null.columns.get_loc(factor.name)]
        schemes.append(Scheme(row.get(SCHEME_COLUMN, Scheme.FREE)))
        if schemes[-1] is Scheme.NONE:
            minimum_p = np.nan
            notes.append(f"'{first}' was not compared with '{second}'. {' '.join(reasons)}")
        else:
            permuted = null[factor.name].dropna()
            minimum_p = float(compute_minimum_p(row["F"], permuted)) if len(permuted) else np.nan
        rows.append([len(sites), row["r2"], row["F"], row["p"], minimum_p])
    index = pd.MultiIndex.from_tuples(pairs, names=["group", "against"])
    table = pd.DataFrame(rows, index, ["sites", "r2", "F", "p", "smallest_p"])
    table.insert(4, "adjusted_p", adjust_p_values(table["p"], adjust))
    return add_scheme_column(table, schemes) if design.is_restricted else table, tuple(notes)


def _subset_term(term: Term, mask: np.ndarray) -> Term:
    """The columns of the absent groups become constant, and are then dropped as aliased."""
    factors = {name: groups[mask].remove_unused_categories() for name, groups in term.factors.items()}
    component_values = tuple(values[mask] for values in term.component_values)
    return term._replace(values=term.values[mask], factors=factors, component_values=component_values)
