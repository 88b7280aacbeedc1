"""Decide whether the sites of a wide table are its rows or its columns."""

import re
from collections.abc import Sequence

import numpy as np

from ..._utils.formatting import format_count, format_labels
from ...data.headings import Role, classify_heading
from .context import Orientation, ReadContext
from .labels import LabelledGrid
from .questions import Choice
from .tokens import Kind
from .vocabulary import NUMBERED_SITE, NUMBERED_TAXON, SCIENTIFIC_NAME, SUBTOTAL, match_most, sample_labels

_NUMBERED_LABEL = re.compile(r"(\D*)\d.*|[A-Z]")
_DEFAULT_COLUMN_NAME = re.compile(r"[VX]?\d+")
_DECISIVE_MARGIN = 2


def infer_species_orientation(table: LabelledGrid, context: ReadContext) -> Orientation:
    """Weigh the evidence of the corner cell and of both sets of labels. Ask unless it is one-sided."""
    grid = table.grid
    row_labels, column_labels = table.labels.tolist(), grid.headings[~grid.is_text_column].tolist()
    column_labels = column_labels or grid.headings.tolist()
    corner = classify_heading(table.label_heading)
    for_rows = _weigh_labels(row_labels, column_labels)
    has_species_rows = match_most(SCIENTIFIC_NAME, row_labels)
    if corner is Role.SITE:  # in a relevé table, it heads the row of plot numbers instead
        for_rows += 1 if has_species_rows or all(map(str.isdecimal, column_labels)) else 3
    for_columns = _weigh_labels(column_labels, row_labels) + 2 * (corner is Role.TAXON)
    for index in np.flatnonzero(grid.is_text_column)[:8]:
        describes_species = classify_heading(grid.headings[index]) in (Role.LAYER, Role.TAXON, Role.TAXONOMY)
        for_columns += describes_species or match_most(SCIENTIFIC_NAME, grid.get_column(index))
    has_default_rows = not table.label_heading and row_labels[:2] in (["0", "1"], ["1", "2"])
    if context.settings["label_column"] is False or (has_default_rows and _has_default_names(column_labels)):
        for_rows += 1  # R and pandas write observations as rows
    if for_rows >= for_columns + _DECISIVE_MARGIN or (for_rows and not for_columns):
        return "rows"
    if for_columns >= for_rows + _DECISIVE_MARGIN:
        return "columns"
    raise _create_question(row_labels, column_labels, "species", for_columns > for_rows, context)


def infer_env_orientation(table: LabelledGrid, context: ReadContext) -> Orientation:
    """Variables are columns, unless the corner, the labels or the types of the cells suggest rows."""
    grid, corner = table.grid, classify_heading(table.label_heading)
    row_labels, column_labels = table.labels.tolist(), grid.headings.tolist()
    is_word, is_number = grid.kinds == Kind.WORD, grid.kinds == Kind.NUMBER
    has_mixed_rows = (is_word.any(axis=1) & is_number.any(axis=1)).any()
    has_typed_rows = (
        grid.width > 1 and (is_word.any(axis=0) & is_number.any(axis=0)).all() and not has_mixed_rows
    )
    has_site_columns = not is_enumerated(row_labels) and (
        match_most(NUMBERED_SITE, column_labels) or (grid.width > 2 and is_enumerated(column_labels))
    )
    if (
        corner is Role.VARIABLE
        or (has_typed_rows and corner is not Role.IDENTIFIER)
        or (has_site_columns and corner is not Role.SITE)
    ):
        raise _create_question(row_labels, column_labels, "variable", True, context)
    return "rows"


def _weigh_labels(sites: Sequence[str], species: Sequence[str]) -> int:
    """Return the evidence that the first labels name sites, and the second species."""
    return (
        2 * match_most(NUMBERED_SITE, sites)
        + 2 * match_most(NUMBERED_TAXON, species)
        + match_most(SCIENTIFIC_NAME, species)
        + (is_enumerated(sites) and not is_enumerated(species) and not match_most(NUMBERED_TAXON, sites))
    )


def is_enumerated(labels: Sequence[str]) -> bool:
    """Return whether labels are numbers or letters after a few prefixes. Sites are; species have names."""
    sample = sample_labels(labels)
    if SUBTOTAL.search(" ".join(sample).lower()):
        sample = [label for label in sample if not SUBTOTAL.search(label)]
    prefixes = [match[1] for match in map(_NUMBERED_LABEL.fullmatch, sample) if match]
    return 3 * len(prefixes) > 2 * len(sample) and len(set(prefixes)) <= max(len(prefixes) / 2, 1)


def _has_default_names(labels: Sequence[str]) -> bool:
    return labels[0] in ("0", "V1", "X1") and match_most(_DEFAULT_COLUMN_NAME, labels)


def _create_question(
    row_labels: list[str], column_labels: list[str], noun: str, prefers_columns: bool, context: ReadContext
) -> Exception:
    def format_preview(sites: list[str], others: list[str]) -> str:
        return (
            f"{format_count(len(sites), 'site')} ({format_labels(sites, max_count=2)}), "
            f"{format_count(len(others), noun)} ({format_labels(others, max_count=2)})"
        )

    choices = [
        Choice("sites are the rows", {"sites": "rows"}, format_preview(row_labels, column_labels)),
        Choice("sites are the columns", {"sites": "columns"}, format_preview(column_labels, row_labels)),
    ]
    question = "the sites could be the rows or the columns."
    return context.create_question(question, *(choices[::-1] if prefers_columns else choices))
