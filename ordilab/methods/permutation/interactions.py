"""Keep an interaction such as treatment:year out of the tests of its main effects under ``plots=``.

If every plot has the same samples, the interaction is orthogonal to both main effects. Otherwise each main
effect is adjusted for the interaction, centred so that the main effect keeps its meaning: the treatment
effect is the average over the years of a complete plot, and the year effect is the average over the plots.
"""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from .._solvers.strata import RANK_TOLERANCE
from ..design.terms import Term, multiply_columns
from .schemes import varies_within


def is_unbalanced(term: Term, plot_codes: np.ndarray) -> bool:
    """Return whether the plots differ in the values that they have of the within-plot part of ``term``."""
    within = _split_components(term, plot_codes)[1]
    return bool(within and np.ptp(_count_samples(within, plot_codes)[1], axis=0).any())


def is_within_plot_factor(term: Term, plot_codes: np.ndarray) -> bool:
    """Return whether ``term`` varies within plots, and has only factors as its components."""
    return len(term.factors) == len(term.parts) and varies_within(term.values, plot_codes)


def find_unbalanced_interactions(terms: Iterable[Term], plot_codes: np.ndarray) -> list[Term]:
    """Return the unbalanced interactions of plot-level variables with within-plot variables."""
    return [
        term for term in terms if _split_components(term, plot_codes)[0] and is_unbalanced(term, plot_codes)
    ]


def center_on_complete_plot(interaction: Term, plot_codes: np.ndarray) -> Term:
    """Return ``interaction`` with columns that sum to zero in a plot with no missing sample."""
    between, within = _split_components(interaction, plot_codes)
    first_rows, counts = _count_samples(within, plot_codes)
    complete_counts = np.nanmedian(np.where(counts > 0, counts, np.nan), axis=0)
    columns = multiply_columns(list(within.values()))
    centred = columns - np.average(columns[first_rows], axis=0, weights=complete_counts)
    return interaction._replace(values=multiply_columns([*between.values(), centred]))


def center_across_plots(
    interactions: Sequence[Term], tested: Sequence[Term], plot_codes: np.ndarray
) -> list[Term]:
    """Return the interactions centred in their plot-level variables that are not in ``tested``.

    The list is empty unless one of them contains a tested term.
    """
    if not any(term.is_part_of(interaction) for term in tested for interaction in interactions):
        return []
    tested_parts = {part for term in tested for part in term.parts}
    first_rows = np.unique(plot_codes, return_index=True)[1]
    centred = []
    for interaction in interactions:
        between, within = _split_components(interaction, plot_codes)
        if averaged := [between.pop(part) for part in list(between) if part not in tested_parts]:
            columns = multiply_columns(averaged)
            blocks = [*between.values(), *within.values(), columns - columns[first_rows].mean(axis=0)]
            centred.append(interaction._replace(values=multiply_columns(blocks)))
    return centred


def residualize_later_terms(preceding: Sequence[Term], later: Sequence[Term], plot_codes: np.ndarray) -> Term:
    """Return the part of ``later`` that is orthogonal to ``preceding`` within plots, without site weights.

    A CCA's weights unbalance even a balanced design, so a within-plot term needs this as a covariate.
    """
    predictors, columns = (_center_within_plots(terms, plot_codes) for terms in (preceding, later))
    residuals = columns - predictors @ np.linalg.lstsq(predictors, columns, RANK_TOLERANCE)[0]
    residuals = residuals[:, np.linalg.norm(residuals, axis=0) > RANK_TOLERANCE]
    name = "later terms"
    return Term(name, residuals, (name,) * residuals.shape[1], (name,), (), {})


def _center_within_plots(terms: Iterable[Term], plot_codes: np.ndarray) -> np.ndarray:
    """Return the terms' columns minus their plot means, relative to each column's overall spread."""
    columns = np.hstack([term.values for term in terms])
    columns = columns - columns.mean(axis=0)
    lengths = np.linalg.norm(columns, axis=0)
    plot_means = pd.DataFrame(columns).groupby(plot_codes).transform("mean").to_numpy()
    return (columns - plot_means) / np.where(lengths > 0, lengths, 1)


def _split_components(
    term: Term, plot_codes: np.ndarray
) -> tuple[dict[str, np.ndarray], dict[str, np.ndarray]]:
    """Return the components of an interaction that are constant within plots, and those that vary."""
    components = dict(zip(term.parts, term.component_values, strict=False))
    within = {part: values for part, values in components.items() if varies_within(values, plot_codes)}
    return {part: values for part, values in components.items() if part not in within}, within


def _count_samples(within: dict[str, np.ndarray], plot_codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return a row index for each distinct combination of values, and its count in each plot."""
    _, first_rows, codes = np.unique(
        np.hstack(list(within.values())), axis=0, return_index=True, return_inverse=True
    )
    counts = np.zeros((plot_codes.max() + 1, len(first_rows)), np.int32)
    np.add.at(counts, (plot_codes, codes), 1)
    return first_rows, counts
