"""Prepare distance matrices for correlation: shared by the Mantel test and the Mantel correlogram."""

from typing import Literal

import numpy as np
import pandas as pd
from scipy.spatial.distance import squareform

from ...data.alignment import align_sites
from ...data.conversion import LabelledDistanceMatrix
from ...data.distances import Distances
from ...data.limits import validate_size
from ...exceptions import Cause, DataError
from ..permutation import PermutationDesign, Scheme, select_scheme

type CorrelationMethod = Literal["pearson", "spearman"]

CORRELATION_METHODS: tuple[CorrelationMethod, ...] = ("pearson", "spearman")
MAX_SITES = 5_000  # 12.5 million pairs for each permutation
MIN_SITES = 4
_RELATIVE_TOLERANCE = 1e-12


def require_distances(matrix: Distances | LabelledDistanceMatrix, argument: str) -> Distances:
    """Return ``matrix`` as ``Distances``. A table is rejected: no default index suits all tables."""
    if not isinstance(matrix, Distances | LabelledDistanceMatrix):
        raise DataError(
            f"{argument} must be distances, not {type(matrix).__name__}. Compute them with "
            "ol.distance(table, index): 'bray' suits species, 'euclidean' map coordinates, and 'gower' "
            "variables in different units. Declare a square matrix with ol.Distances(matrix).",
            Cause.WRONG_TYPE,
            argument=argument,
        )
    d = matrix if isinstance(matrix, Distances) else Distances(matrix)
    validate_size(len(d), MAX_SITES, "sites", "A Mantel test")
    if len(d) < MIN_SITES:
        raise DataError(
            f"A Mantel test needs at least {MIN_SITES} sites, and {argument} has {len(d)}.",
            Cause.INSUFFICIENT_DATA,
            argument=argument,
        )
    return d


def align_distances(sites: pd.Index, d: Distances, first: str, second: str) -> Distances:
    """Return ``d`` with its sites in the order of ``sites``. ``first`` and ``second`` name the arguments."""
    if d.labels.equals(sites):
        return d
    try:
        row_numbers = pd.DataFrame({"row": np.arange(len(d))}, d.labels)
        rows = align_sites(sites, row_numbers, second, first, second)["row"].to_numpy()
    except DataError as error:  # its fix_code is for tables
        raise DataError(
            error.message, error.cause, sites=error.sites, labels=error.labels, argument=second
        ) from None
    condensed = squareform(d.square()[np.ix_(rows, rows)], checks=False)
    species = None if d.species is None else d.species.iloc[rows].set_axis(sites)
    return Distances.from_condensed(condensed, sites, d.index, d.upper_bound, species, d.notes, d.columns)


def standardize_pairs(condensed: np.ndarray, method: CorrelationMethod, argument: str) -> np.ndarray:
    """Return the values or their ranks, centred and of unit length: their dot product is a correlation."""
    maximum = condensed.max()
    if maximum - condensed.min() <= _RELATIVE_TOLERANCE * maximum:
        raise DataError(
            f"{argument} has zero variance: every pair of sites has the distance {maximum:g}, so its "
            "correlation is undefined. Check the table and the index.",
            Cause.ZERO_VARIANCE,
            argument=argument,
        )
    values = rank_pairs(condensed) if method == "spearman" else condensed / maximum
    values -= values.mean()
    values /= np.linalg.norm(values)
    return values


def rank_pairs(condensed: np.ndarray) -> np.ndarray:
    """Return ranks from 1. Equal values share their mean rank."""
    _, codes, counts = np.unique(condensed, return_inverse=True, return_counts=True)
    return (counts.cumsum() - (counts - 1) / 2)[codes]


def select_scheme_for_matrices(design: PermutationDesign, matrices: list[Distances]) -> Scheme:
    """Return the coarsest scheme that any matrix needs, taking each site's row as its predictor values."""
    if not design.is_restricted:
        return Scheme.FREE
    schemes = [select_scheme(design, d.square()) for d in matrices]
    return min(
        schemes, key=[Scheme.NONE, Scheme.WHOLE_PLOTS, Scheme.WITHIN_PLOTS, Scheme.WITHIN_BLOCKS].index
    )
