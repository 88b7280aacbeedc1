"""Validate a sites-by-species table. Every method uses these checks."""

import math
from collections.abc import Hashable, Sequence
from typing import Protocol, runtime_checkable

import numpy as np
import pandas as pd

from .._utils.codegen import format_literal
from .._utils.formatting import format_labels
from ..exceptions import Cause, DataError
from .conversion import UNLABELLED, LabelledDistanceMatrix, Table, convert_table
from .headings import Role, classify_heading, is_site_heading
from .limits import MAX_CELLS, validate_size
from .provenance import ProcessingStep, StepKind, create_table, keep_columns

_MAX_LISTED_LABELS = 8


@runtime_checkable
class _CondensedDistances(Protocol):
    """The interface of ``Distances``, whose module imports this one."""

    condensed: np.ndarray


def to_frame(table: Table, description: str = "The table") -> pd.DataFrame:
    """Convert ``table`` to a DataFrame with unique row and column labels."""
    frame = convert_table(table, description)
    require_unique(frame.index, "site label", description)
    require_unique(frame.columns, "column name", description)
    return frame


def require_unique(labels: pd.Index, noun: str, description: str) -> None:
    """Reject missing or repeated labels. They are compared as text, as they are when tables are joined."""
    if isinstance(labels, pd.MultiIndex):
        raise DataError(
            f"{description} has {noun}s of several levels. Join the levels into one label each.",
            Cause.WRONG_SHAPE,
        )
    if labels.hasnans:
        positions = (np.flatnonzero(labels.isna()) + 1).tolist()
        raise DataError(
            f"{description} has no {noun} at {format_labels(positions, 'position')}. Label every one.",
            Cause.MISSING_LABELS,
            labels=positions,
        )
    comparable = labels.astype(str) if labels.dtype == object else labels
    if not comparable.is_unique:
        repeated = comparable[comparable.duplicated()].unique()
        raise DataError(
            f"{description} repeats the {format_labels(repeated, noun)}. Rename or merge the repeats.",
            Cause.DUPLICATE_LABELS,
            labels=repeated,
        )


def to_numeric_table(table: Table, description: str = "The table", name: str = "") -> pd.DataFrame:
    """Copy ``table`` to a DataFrame of finite floats. ``name`` is its variable in an error's ``fix_code``."""
    frame = to_frame(table, description)
    if frame.empty:
        raise DataError(
            f"{description} is empty: it has {len(frame)} rows and {frame.shape[1]} columns.",
            Cause.INSUFFICIENT_DATA,
        )
    validate_size(math.prod(frame.shape), MAX_CELLS, "cells", "ordilab")
    if any(dtype.kind not in "biuf" for dtype in set(frame.dtypes.to_numpy())):
        frame = _require_numeric(frame, description, name)
    values = frame.to_numpy(dtype=float, copy=True)
    if not np.isfinite(values).all():
        sites, columns = _locate_cells(frame, ~np.isfinite(values))
        blanks_are_absences = name == "species" and not np.isinf(values).any()
        remedy = "If a blank means that the species is absent, fill it with 0; otherwise drop those sites."
        raise DataError(
            f"{description} has missing or infinite values at {format_labels(sites, 'site')}, in "
            f"{format_labels(columns, 'column')}. "
            + (remedy if blanks_are_absences else "Correct the values, or drop those sites."),
            Cause.MISSING_VALUES,
            sites=sites,
            labels=columns,
            fix_code="species = species.fillna(0)" if blanks_are_absences and not _is_array(frame) else "",
        )
    return create_table(values, frame)


def to_species_table(table: Table, min_sites: int = 2) -> pd.DataFrame:
    """Convert ``table`` to a validated sites-by-species DataFrame of floats."""
    reject_distances(table)
    species = to_numeric_table(table, "The species table", "species")
    if len(species) < min_sites:
        raise DataError(
            f"This method needs at least {min_sites} sites, and the table has {len(species)}.",
            Cause.INSUFFICIENT_DATA,
        )
    reject_distance_matrix(species, "a species table")
    _reject_identifier_columns(species)
    return species


def reject_distances(table: object) -> None:
    """Reject a distances object where a species table is required."""
    if not isinstance(table, pd.DataFrame) and isinstance(
        table, _CondensedDistances | LabelledDistanceMatrix
    ):
        raise DataError(
            "This method needs a table of sites by species, not distances. "
            "PCoA, NMDS, dbRDA and PERMANOVA accept distances.",
            Cause.WRONG_TYPE,
        )


def reject_distance_matrix(table: pd.DataFrame, expected: str) -> None:
    """Reject a square, symmetric table with a zero diagonal where ``expected`` is required."""
    if len(table) != table.shape[1] or len(table) < 3:
        return
    values = table.to_numpy()
    tolerance = 1e-12 * values.max()
    is_hollow = tolerance > 0 and np.abs(values.diagonal()).max() <= tolerance
    if is_hollow and values.min() >= -tolerance and np.allclose(values, values.T):
        raise DataError(
            f"This looks like a distance matrix (symmetric, with a zero diagonal), not {expected}. "
            "Declare it as distances, which PCoA and NMDS accept.",
            Cause.WRONG_TYPE,
            fix_code="d = ol.Distances(matrix)",
        )


def require_nonnegative(species: pd.DataFrame, method: str) -> None:
    """Reject negative values, such as centred data, where ``method`` needs abundances."""
    if species.to_numpy().min() < 0:
        sites, columns = _locate_cells(species, species.to_numpy() < 0)
        raise DataError(
            f"{method} needs abundances of zero or more, but there are negative values in "
            f"{format_labels(columns, 'column')}, at {format_labels(sites, 'site')}. Use the raw counts, "
            "or for centred or standardized data use PCA, RDA or Euclidean distance.",
            Cause.NEGATIVE_VALUES,
            labels=columns,
        )


def require_occupied(species: pd.DataFrame, method: str) -> None:
    """Reject sites without any species where ``method`` divides by site totals."""
    is_occupied = species.to_numpy().any(axis=1)
    if is_occupied.all():
        return
    empty = species.index[~is_occupied].tolist()
    if len(empty) > _MAX_LISTED_LABELS or _is_array(species):
        fix_code = "species = species[species.any(axis=1)]"
    else:
        fix_code = f"species = species.drop({format_literal(empty)})"
    raise DataError(
        f"{method} is undefined for a site without species, and nothing was found at "
        f"{format_labels(empty, 'site')}. Drop the empty sites from all your tables first.",
        Cause.EMPTY_SITES,
        sites=empty,
        fix_code=fix_code,
    )


def drop_absent_species(species: pd.DataFrame) -> pd.DataFrame:
    """Drop the species that never occur, and record the removal."""
    return _drop_columns(species, ~species.to_numpy().any(axis=0), "species", "never recorded")


def drop_constant_columns(table: pd.DataFrame) -> pd.DataFrame:
    """Drop the columns that have zero variance, and record the removal."""
    values = table.to_numpy()
    is_constant = np.ptp(values, axis=0) <= 1e-13 * np.abs(values[0])
    return _drop_columns(table, is_constant, "column", "the same at every site")


def _drop_columns(table: pd.DataFrame, mask: np.ndarray, noun: str, reason: str) -> pd.DataFrame:
    if mask.all():
        raise DataError(
            f"Nothing is left to analyse: every {noun} is {reason}. Check the table.", Cause.ZERO_VARIANCE
        )
    if not mask.any():
        return table
    description = f"Left out {format_labels(table.columns[mask], noun)}: {reason}."
    step = ProcessingStep(StepKind.DROP_COLUMNS, {"count": int(mask.sum())}, description)
    return keep_columns(table, ~mask, step)


def _require_numeric(frame: pd.DataFrame, description: str, name: str) -> pd.DataFrame:
    frame = frame.infer_objects()
    text_columns = [column for column, dtype in frame.dtypes.items() if dtype.kind not in "biuf"]
    if not text_columns:
        return frame
    # A column of abundances with one typing error is to be corrected, not dropped.
    mistyped = (
        frame[text_columns].select_dtypes(["object", "str"]).apply(pd.to_numeric, errors="coerce").any()
    )
    offers_code = bool(name) and not mistyped.any() and not _is_array(frame)
    raise DataError(
        f"{description} must be numeric, but there is text in {format_labels(text_columns, 'column')}. "
        "If a column holds the site labels, make it the index; otherwise correct or drop it.",
        Cause.NON_NUMERIC_VALUES,
        columns=text_columns,
        fix_code=_format_column_removal(frame, text_columns, name) if offers_code else "",
    )


def _reject_identifier_columns(species: pd.DataFrame) -> None:
    """Reject numeric site identifiers, which would otherwise be analysed as an abundant species."""
    named = [name for name in species.columns.tolist() if isinstance(name, str) and is_site_heading(name)]
    if identifiers := [name for name in named if _holds_identifiers(name, species[name])]:
        raise DataError(
            f"By its name, {format_labels(identifiers, 'column')} identifies sites and is not a species. "
            "Make it the index, or drop it. If it is a species, rename it.",
            Cause.IDENTIFIER_COLUMN,
            columns=identifiers,
            fix_code=_format_column_removal(species, identifiers, "species"),
        )


def _holds_identifiers(name: str, values: pd.Series) -> bool:
    """A short heading such as ``NO`` may name a chemical, so it also needs unique whole numbers."""
    if classify_heading(name) is Role.SITE or name.casefold().endswith(("id", "code")):
        return True
    return values.is_unique and not (values % 1).any()


def _format_column_removal(table: pd.DataFrame, columns: Sequence[Hashable], name: str) -> str:
    first, *others = columns
    if isinstance(table.index, pd.RangeIndex) and table[first].is_unique:
        removal = f".drop(columns={format_literal(others)})" if others else ""
        return f"{name} = {name}.set_index({format_literal(first)}){removal}"
    return f"{name} = {name}.drop(columns={format_literal(columns)})"


def _is_array(table: pd.DataFrame) -> bool:
    return table.index.name == UNLABELLED


def _locate_cells(table: pd.DataFrame, mask: np.ndarray) -> tuple[list[Hashable], list[Hashable]]:
    return table.index[mask.any(axis=1)].tolist(), table.columns[mask.any(axis=0)].tolist()
