"""Dissimilarity indices. Each maps a sites-by-species array to the pairs of sites, in SciPy's order."""

import inspect
from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy.linalg import orth
from scipy.spatial.distance import pdist, squareform

from .._utils.arguments import validate_choice
from .._utils.formatting import format_labels
from .._utils.parallel import limit_blas_threads
from ..data.conversion import LabelledDistanceMatrix, Table
from ..data.distances import Distances
from ..data.limits import MAX_DISTANCE_SITES, validate_size
from ..data.provenance import get_notes
from ..data.transform import (
    add_pseudocount,
    apply_centred_log_ratio,
    apply_chi_square,
    apply_chord,
    apply_hellinger,
    apply_robust_log_ratio,
    divide_by_site_totals,
    scale_to_unit_range,
)
from ..data.validation import (
    reject_distances,
    require_nonnegative,
    require_occupied,
    to_frame,
    to_species_table,
)
from ..exceptions import Cause, DataError
from ._solvers.condensed import decode_pairs
from .gower import compute_mixed_gower

type IndexName = Literal[
    "bray",
    "euclidean",
    "manhattan",
    "sorensen",
    "jaccard",
    "ruzicka",
    "kulczynski",
    "canberra",
    "horn",
    "gower",
    "chord",
    "hellinger",
    "chisq",
    "aitchison",
    "robust_aitchison",
    "ochiai",
    "matching",
    "mahalanobis",
]
type IndexFunction = Callable[[np.ndarray, np.ndarray], float]

_MIN_SITES_FOR_SHARED_TOTALS = 100


def distance(
    species: Table, index: IndexName | IndexFunction = "bray", pseudocount: float | None = None
) -> Distances:
    r"""Compute the dissimilarity of every pair of sites.

    Parameters
    ----------
    species : DataFrame or array
        Abundances or measurements, with sites in rows.
    index : str or function
        For abundances: ``"bray"``, ``"ruzicka"``, ``"kulczynski"``, ``"canberra"``, ``"horn"``, ``"chord"``,
        ``"hellinger"`` or ``"chisq"``. For presence and absence: ``"jaccard"``, ``"sorensen"``, ``"ochiai"``
        or ``"matching"``. For measurements: ``"euclidean"``, ``"manhattan"``, ``"mahalanobis"`` or
        ``"gower"``, which also takes factors and missing values. For compositions: ``"aitchison"`` or
        ``"robust_aitchison"``. A function receives the rows of two sites and returns their dissimilarity.
    pseudocount : float, optional
        For ``"aitchison"`` only: a number to add to every cell. A table with zeros needs one.

    Returns
    -------
    Distances
        The dissimilarities, with the site labels and the table.

    Raises
    ------
    DataError
        If ``index`` is undefined for the table, as it may be for negative values or empty sites, or if there
        are more than 10,000 sites.

    Notes
    -----
    The Bray-Curtis dissimilarity [1]_ of sites :math:`i` and :math:`k` is

    .. math:: d_{ik} = \frac{\sum_j |y_{ij} - y_{kj}|}{\sum_j (y_{ij} + y_{kj})}.

    With :math:`a` shared species and :math:`b + c` species at one site only, Jaccard's is
    :math:`(b + c) / (a + b + c)` and Sørensen's :math:`(b + c) / (2a + b + c)`. The chord, Hellinger,
    chi-square and Aitchison distances are Euclidean distances after the matching ``ol.transform``.

    The R counterpart is ``vegan::vegdist``. Its ``"jaccard"`` uses abundances, and is ``"ruzicka"`` here.
    Gower's dissimilarity of mixed variables is that of ``cluster::daisy``.

    References
    ----------
    .. [1] Bray, J. R. & Curtis, J. T. (1957). An ordination of the upland forest communities of southern
       Wisconsin. Ecological Monographs 27: 325-349.

    Examples
    --------
    >>> d = ol.distance(ol.datasets.five_sites(), "bray")
    >>> print(round(d.to_frame().loc["Site1", "Site2"], 4))
    0.6667
    """
    if callable(index):
        measure = _wrap_function(index)
    else:
        validate_choice("index", index, INDICES)
        measure = INDICES[index]
    if index == "gower" and pseudocount is None and (mixed := _select_mixed_table(species)) is not None:
        return _compute_mixed_distances(mixed)
    table = to_species_table(species)
    task = f"{measure.name} dissimilarity"
    validate_size(len(table), MAX_DISTANCE_SITES, "sites", task, "Analyse a subset, or use PCA or CA.")
    if measure.needs_abundances:
        require_nonnegative(table, task)
    if measure.needs_occupied_sites:
        require_occupied(table, task)
    values = add_pseudocount(table, pseudocount, task, required=index == "aitchison")
    notes = get_notes(table)
    if pseudocount:
        notes += (f"Added a pseudocount of {pseudocount:g}.",)
    condensed = measure.compute(np.ascontiguousarray(values))
    if callable(index):
        _validate_function_output(condensed, table.index)
    return Distances.from_condensed(condensed, table.index, measure.name, measure.upper_bound, table, notes)


def to_distances(data: Distances | LabelledDistanceMatrix | Table, index: IndexName = "bray") -> Distances:
    """Return ``data`` as ``Distances``, computing ``index`` if it is a species table."""
    if isinstance(data, Distances):
        return data
    return Distances(data) if isinstance(data, LabelledDistanceMatrix) else distance(data, index)


def _select_mixed_table(table: Table) -> pd.DataFrame | None:
    """Return ``table`` as a DataFrame if it has a factor, a date or a missing value."""
    reject_distances(table)
    frame = to_frame(table)
    is_numeric = all(dtype.kind in "iuf" for dtype in set(frame.infer_objects().dtypes))
    return frame if len(frame) > 1 and (not is_numeric or frame.isna().any(axis=None)) else None


def _compute_mixed_distances(table: pd.DataFrame) -> Distances:
    validate_size(len(table), MAX_DISTANCE_SITES, "sites", "Gower dissimilarity")
    return Distances.from_condensed(
        compute_mixed_gower(table), table.index, "Gower", 1, notes=get_notes(table), columns=table.columns
    )


def _wrap_function(function: IndexFunction) -> DissimilarityIndex:
    name = (
        function.__name__
        if inspect.isfunction(function) and function.__name__.isidentifier()
        else "user-defined"
    )
    return DissimilarityIndex(name, lambda y: pdist(y, function), None, **_NO_REQUIREMENTS)


def _validate_function_output(condensed: np.ndarray, sites: pd.Index) -> None:
    if len(invalid := np.flatnonzero(~np.isfinite(condensed) | (condensed < -1e-12))):
        pair = sites[np.concatenate(decode_pairs(invalid[:1], len(sites)))]
        raise DataError(
            f"The index function returned {condensed[invalid[0]]:g} for {format_labels(pair, 'site')}. "
            "It must return a finite number of 0 or more.",
            Cause.INVALID_DISTANCES,
            labels=pair,
            argument="index",
        )
    np.maximum(condensed, 0, out=condensed)


def _compute_euclidean(y: np.ndarray) -> np.ndarray:
    return pdist(y, "euclidean")


def _compute_manhattan(y: np.ndarray) -> np.ndarray:
    return pdist(y, "cityblock")


def _compute_bray_curtis(y: np.ndarray) -> np.ndarray:
    """The sum of absolute differences, divided by the two sites' total abundance."""
    totals = y.sum(axis=1)
    if len(y) < _MIN_SITES_FOR_SHARED_TOTALS or totals.max() > 2**52 or not np.array_equal(y, np.rint(y)):
        return pdist(y, "braycurtis")
    # Sums of counts are exact in any order, so each site's total need not be recomputed for every pair.
    return _compute_manhattan(y) / np.add(*_expand_to_pairs(totals))


def _compute_ruzicka(y: np.ndarray) -> np.ndarray:
    """One minus the sum of minima over the sum of maxima, which is a function of Bray-Curtis."""
    bray = _compute_bray_curtis(y)
    return 2 * bray / (1 + bray)


def _compute_sorensen(y: np.ndarray) -> np.ndarray:
    """The number of species at only one of the two sites, over the sum of their richnesses."""
    shared, first, second = _count_shared_species(y)
    return (first + second - 2 * shared) / (first + second)


def _compute_jaccard(y: np.ndarray) -> np.ndarray:
    """The number of species at only one of the two sites, over the number at either."""
    shared, first, second = _count_shared_species(y)
    return (first + second - 2 * shared) / (first + second - shared)


def _compute_ochiai(y: np.ndarray) -> np.ndarray:
    """One minus the number of shared species over the geometric mean of the two richnesses."""
    shared, first, second = _count_shared_species(y)
    return 1 - shared / np.sqrt(first * second)


def _compute_simple_matching(y: np.ndarray) -> np.ndarray:
    """The proportion of all species that occur at only one of the two sites. Joint absences count."""
    shared, first, second = _count_shared_species(y)
    return (first + second - 2 * shared) / y.shape[1]


def compute_whitened_scores(y: np.ndarray) -> np.ndarray:
    """Return principal components of unit variance, whose Euclidean distance is Mahalanobis distance."""
    centred = y - y.mean(axis=0)
    lengths = np.linalg.norm(centred, axis=0)
    components = orth(centred / np.where(lengths > 1e-13 * np.abs(y[0]), lengths, np.inf), rcond=1e-7)
    if components.shape[1] >= len(y) - 1:
        raise DataError(
            f"With {y.shape[1]} variables and {len(y)} sites, all Mahalanobis distances are equal. "
            f"Use at most {len(y) - 2} variables, or another index.",
            Cause.INSUFFICIENT_DATA,
            argument="index",
        )
    return components * np.sqrt(len(y) - 1)


def _compute_kulczynski(y: np.ndarray) -> np.ndarray:
    """One minus the mean proportion of each site's abundance that the other site shares."""
    first, second = _expand_to_pairs(y.sum(axis=1))
    shared = (first + second) * (1 - _compute_bray_curtis(y)) / 2
    return np.maximum(1 - (shared / first + shared / second) / 2, 0)


def _compute_canberra(y: np.ndarray) -> np.ndarray:
    """The mean relative difference of the species that occur at either site."""
    shared, first, second = _count_shared_species(y)
    return pdist(y, "canberra") / (first + second - shared)


def _compute_horn(y: np.ndarray) -> np.ndarray:
    """Horn-Morisita: one minus the overlap of relative abundances."""
    proportions = divide_by_site_totals(y)
    first, second = _expand_to_pairs((proportions**2).sum(axis=1))
    return pdist(proportions, "sqeuclidean") / (first + second)


def _compute_gower(y: np.ndarray) -> np.ndarray:
    """The mean absolute difference after scaling each column to [0, 1]. Constant columns are excluded."""
    return _compute_manhattan(scale_to_unit_range(y)) / max(np.count_nonzero(np.ptp(y, axis=0)), 1)


def _compose_euclidean(transform: Callable[[np.ndarray], np.ndarray]) -> Callable[[np.ndarray], np.ndarray]:
    return lambda y: _compute_euclidean(transform(y))


def _expand_to_pairs(site_values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return, for each pair, the value of its first site and the value of its second."""
    first = np.repeat(site_values, np.arange(len(site_values))[::-1])
    return first, np.concatenate([site_values[row:] for row in range(1, len(site_values))])


def _count_shared_species(y: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return, for each pair, the number of shared species and the richness of each site."""
    presence = (y > 0).astype(np.float32)  # counts this small are exact in single precision
    with limit_blas_threads(len(y) * y.size):
        shared = squareform(presence @ presence.T, checks=False)
    return shared.astype(float), *_expand_to_pairs(presence.sum(axis=1, dtype=float))


class DissimilarityIndex(NamedTuple):
    name: str
    compute: Callable[[np.ndarray], np.ndarray]
    upper_bound: float | None = None
    needs_abundances: bool = True
    needs_occupied_sites: bool = True


_NO_REQUIREMENTS = {"needs_abundances": False, "needs_occupied_sites": False}

INDICES: dict[str, DissimilarityIndex] = {
    "bray": DissimilarityIndex("Bray-Curtis", _compute_bray_curtis, 1),
    "euclidean": DissimilarityIndex("Euclidean", _compute_euclidean, None, **_NO_REQUIREMENTS),
    "manhattan": DissimilarityIndex("Manhattan", _compute_manhattan, None, **_NO_REQUIREMENTS),
    "sorensen": DissimilarityIndex("Sørensen", _compute_sorensen, 1),
    "jaccard": DissimilarityIndex("Jaccard", _compute_jaccard, 1),
    "ruzicka": DissimilarityIndex("Ružička", _compute_ruzicka, 1),
    "kulczynski": DissimilarityIndex("Kulczynski", _compute_kulczynski, 1),
    "canberra": DissimilarityIndex("Canberra", _compute_canberra, 1),
    "horn": DissimilarityIndex("Horn-Morisita", _compute_horn, 1),
    "gower": DissimilarityIndex("Gower", _compute_gower, 1, **_NO_REQUIREMENTS),
    "chord": DissimilarityIndex("Chord", _compose_euclidean(apply_chord), 2**0.5),
    "hellinger": DissimilarityIndex("Hellinger", _compose_euclidean(apply_hellinger), 2**0.5),
    "chisq": DissimilarityIndex("Chi-square", _compose_euclidean(apply_chi_square)),
    "aitchison": DissimilarityIndex(
        "Aitchison", _compose_euclidean(apply_centred_log_ratio), needs_occupied_sites=False
    ),
    "robust_aitchison": DissimilarityIndex("Robust Aitchison", _compose_euclidean(apply_robust_log_ratio)),
    "ochiai": DissimilarityIndex("Ochiai", _compute_ochiai, 1),
    "matching": DissimilarityIndex("Simple matching", _compute_simple_matching, needs_occupied_sites=False),
    "mahalanobis": DissimilarityIndex(
        "Mahalanobis", _compose_euclidean(compute_whitened_scores), None, **_NO_REQUIREMENTS
    ),
}
