"""Transform a species table, or drop its rare species."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from .._utils.arguments import validate_choice, validate_integer, validate_number
from .._utils.formatting import format_count, format_labels
from ..exceptions import Cause, DataError
from .conversion import Table, expose_row_numbers
from .provenance import ProcessingStep, StepKind, create_table, keep_columns
from .validation import drop_constant_columns, require_nonnegative, require_occupied, to_species_table

type TransformationName = Literal[
    "sqrt",
    "log1p",
    "presence",
    "total",
    "max",
    "range",
    "standardize",
    "hellinger",
    "chord",
    "chisq",
    "wisconsin",
    "clr",
    "rclr",
]


def transform(species: Table, method: TransformationName, pseudocount: float | None = None) -> pd.DataFrame:
    r"""Transform a sites-by-species table.

    Parameters
    ----------
    species : DataFrame or array
        Abundances, with sites in rows.
    method : str
        ``"sqrt"``, ``"log1p"`` and ``"presence"`` reduce the weight of abundant species. ``"max"``,
        ``"range"`` and ``"standardize"`` give every species a similar weight. ``"total"``, ``"hellinger"``,
        ``"chord"`` and ``"chisq"`` remove differences in site totals, and ``"wisconsin"`` does both.
        ``"clr"`` is the centred log ratio, for compositional data. ``"rclr"``, its robust form, uses the
        species that are present and leaves zeros at 0.
    pseudocount : float, optional
        For ``"clr"`` only: a number to add to every cell. A table with zeros needs one.

    Returns
    -------
    DataFrame
        A transformed copy. Results computed from it state the transformation.

    Raises
    ------
    DataError
        If ``method`` is undefined for the table, as it may be for negative values or empty sites.

    Notes
    -----
    With abundances :math:`y_{ij}`, site totals :math:`y_{i+}`, species totals :math:`y_{+j}` and grand total
    :math:`y_{++}`, the Hellinger transformation is :math:`\sqrt{y_{ij} / y_{i+}}`, the chord transformation
    :math:`y_{ij} / \sqrt{\sum_j y_{ij}^2}`, and the chi-square transformation
    :math:`(y_{ij} / y_{i+}) / \sqrt{y_{+j} / y_{++}}` [1]_. The Wisconsin double standardization divides by
    species maxima and then by site totals. The centred log ratio is :math:`\log y_{ij}` minus its site mean.

    The R counterparts are ``vegan::decostand`` (whose ``"pa"``, ``"normalize"`` and ``"chi.square"`` are
    ``"presence"``, ``"chord"`` and ``"chisq"`` here) and ``vegan::wisconsin``. ``"rclr"`` is
    vegan's with ``impute = FALSE``, except that vegan turns zeros into NA.

    References
    ----------
    .. [1] Legendre, P. & Gallagher, E. D. (2001). Ecologically meaningful transformations for ordination of
       species data. Oecologia 129: 271-280.

    Examples
    --------
    >>> ol.transform(pd.DataFrame({"a": [9, 1], "b": [16, 0]}), "hellinger")
         a    b
    0  0.6  0.8
    1  1.0  0.0
    """
    validate_choice("method", method, TRANSFORMATIONS)
    transformation = TRANSFORMATIONS[method]
    table = to_species_table(species, min_sites=1)
    task = f"The '{method}' transformation"
    if transformation.needs_abundances:
        require_nonnegative(table, task)
    if transformation.needs_occupied_sites:
        require_occupied(table, task)
    if method == "standardize":
        table = drop_constant_columns(table)
    values = transformation.apply(add_pseudocount(table, pseudocount, task, required=method == "clr"))
    detail = f", with a pseudocount of {pseudocount:g}" if pseudocount else ""
    step = ProcessingStep(
        StepKind.TRANSFORM,
        {"method": method, "name": transformation.name, "pseudocount": float(pseudocount or 0) or None},
        f"Transformed: {transformation.name}{detail}.",
    )
    return expose_row_numbers(create_table(values, table, step))


def drop_rare(species: Table, min_sites: int = 5) -> pd.DataFrame:
    """Drop the species that occur at fewer than ``min_sites`` sites.

    Parameters
    ----------
    species : DataFrame or array
        Abundances, with sites in rows.
    min_sites : int
        The number of sites at which a species must occur to be kept.

    Returns
    -------
    DataFrame
        A copy without the rare species. Results computed from it state how many were dropped.

    Raises
    ------
    DataError
        If no species would remain.

    Notes
    -----
    In R: ``species[, colSums(species != 0) >= min_sites]``.

    Examples
    --------
    >>> ol.drop_rare(ol.datasets.dune()[0], min_sites=10).shape
    (20, 7)
    """
    validate_integer("min_sites", min_sites, minimum=0)
    table = expose_row_numbers(to_species_table(species, min_sites=1))
    frequencies = np.count_nonzero(table.to_numpy(), axis=0)
    kept = frequencies >= min_sites
    if not kept.any():
        raise DataError(
            f"No species occurs at {min_sites} sites or more: the maximum is {frequencies.max()}. "
            "Lower min_sites.",
            Cause.INSUFFICIENT_DATA,
            argument="min_sites",
        )
    if kept.all():
        return table
    dropped_count = int((~kept).sum())
    step = ProcessingStep(
        StepKind.DROP_RARE_SPECIES,
        {"count": dropped_count, "min_sites": int(min_sites)},
        f"Dropped {dropped_count:,} species found at fewer than {format_count(min_sites, 'site')}.",
    )
    return keep_columns(table, kept, step)


def add_pseudocount(table: pd.DataFrame, pseudocount: float | None, task: str, required: bool) -> np.ndarray:
    """Return ``table`` plus ``pseudocount``. ``required`` means that ``task`` takes logarithms."""
    values = table.to_numpy()
    if pseudocount is not None:
        if not required:
            raise DataError(
                f"{task} takes no pseudocount: only 'clr' and 'aitchison' do. Leave it out.",
                argument="pseudocount",
            )
        validate_number("pseudocount", pseudocount, minimum=0)
    if required and not pseudocount and not values.all():
        columns = table.columns[~values.all(axis=0)]
        raise DataError(
            f"{task} takes logarithms, but there are zeros in {format_labels(columns, 'column')}. Choose a "
            "small number to add to every cell, such as pseudocount=1 for counts.",
            Cause.INVALID_VALUES,
            labels=columns,
            argument="pseudocount",
        )
    return values + pseudocount if pseudocount else values


def divide_by_site_totals(y: np.ndarray) -> np.ndarray:
    return y / y.sum(axis=1, keepdims=True)


def divide_by_species_maxima(y: np.ndarray) -> np.ndarray:
    return _divide_columns(y, y.max(axis=0))


def scale_to_unit_range(y: np.ndarray) -> np.ndarray:
    return _divide_columns(y - y.min(axis=0), np.ptp(y, axis=0))


def standardize_columns(y: np.ndarray) -> np.ndarray:
    return (y - y.mean(axis=0)) / y.std(axis=0, ddof=1)


def convert_to_presence(y: np.ndarray) -> np.ndarray:
    return (y > 0).astype(float)


def apply_hellinger(y: np.ndarray) -> np.ndarray:
    return np.sqrt(divide_by_site_totals(y))


def apply_chord(y: np.ndarray) -> np.ndarray:
    return y / np.linalg.norm(y, axis=1, keepdims=True)


def apply_chi_square(y: np.ndarray) -> np.ndarray:
    return _divide_columns(divide_by_site_totals(y), np.sqrt(y.sum(axis=0) / y.sum()))


def apply_wisconsin(y: np.ndarray) -> np.ndarray:
    return divide_by_site_totals(divide_by_species_maxima(y))


def apply_centred_log_ratio(y: np.ndarray) -> np.ndarray:
    logarithms = np.log(y)
    return logarithms - logarithms.mean(axis=1, keepdims=True)


def apply_robust_log_ratio(y: np.ndarray) -> np.ndarray:
    present = y > 0
    logarithms = np.log(np.where(present, y, 1))
    return (logarithms - logarithms.sum(axis=1, keepdims=True) / present.sum(axis=1, keepdims=True)) * present


def _divide_columns(values: np.ndarray, divisors: np.ndarray) -> np.ndarray:
    """Divide each column, leaving unchanged those whose divisor is zero."""
    return values / np.where(divisors == 0, 1, divisors)


class Transformation(NamedTuple):
    name: str
    apply: Callable[[np.ndarray], np.ndarray]
    needs_abundances: bool = True
    needs_occupied_sites: bool = False


TRANSFORMATIONS: dict[str, Transformation] = {
    "sqrt": Transformation("square root", np.sqrt),
    "log1p": Transformation("log(1 + x)", np.log1p),
    "presence": Transformation("presence/absence", convert_to_presence),
    "total": Transformation("division by site totals", divide_by_site_totals, needs_occupied_sites=True),
    "max": Transformation("division by species maxima", divide_by_species_maxima),
    "range": Transformation("species ranged from 0 to 1", scale_to_unit_range, needs_abundances=False),
    "standardize": Transformation(
        "species to mean 0 and variance 1", standardize_columns, needs_abundances=False
    ),
    "hellinger": Transformation("Hellinger", apply_hellinger, needs_occupied_sites=True),
    "chord": Transformation("chord", apply_chord, needs_abundances=False, needs_occupied_sites=True),
    "chisq": Transformation("chi-square", apply_chi_square, needs_occupied_sites=True),
    "wisconsin": Transformation(
        "Wisconsin double standardization", apply_wisconsin, needs_occupied_sites=True
    ),
    "clr": Transformation("centred log ratio", apply_centred_log_ratio),
    "rclr": Transformation("robust centred log ratio", apply_robust_log_ratio, needs_occupied_sites=True),
}
