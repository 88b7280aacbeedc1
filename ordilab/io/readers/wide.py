"""Read a species table that has one cell for each site and species."""

import numpy as np
import pandas as pd

from ..._utils.formatting import format_labels
from ...data.headings import Role, classify_heading, number_duplicates
from ...exceptions import Cause
from .abundances import MERGE_RULES, Block, convert_to_abundances, merge_rows, resolve_gaps, select_merge_rule
from .context import ReadContext
from .grid import Grid
from .labels import create_index, find_duplicates, split_labels, unify_spellings
from .metadata import confirm_sites, confirm_species
from .orientation import infer_species_orientation
from .summaries import find_summaries
from .tokens import Kind
from .vocabulary import TableKind

_MIN_DESCRIPTION_LENGTH = 4  # shorter words could be classes of abundance


def read_wide_table(table: Grid, context: ReadContext) -> pd.DataFrame:
    """Return sites by species."""
    labelled = split_labels(table, TableKind.SPECIES, context)
    grid, labels = labelled.grid, labelled.labels
    _reject_distance_matrix(grid, labels, context)
    sites = context.options.sites or context.declared_sites or infer_species_orientation(labelled, context)
    context.settings["sites"] = sites
    context.phrases.append(f"sites in {sites}")
    is_transposed = sites == "columns"
    layers = None
    if is_transposed:
        grid, layers = _remove_species_attributes(grid, context)
    _confirm_captions(grid, labels, context)

    values = convert_to_abundances(grid.codes, grid.lexicon, context)
    block = Block(grid.codes, values, labels, grid.headings, grid.lexicon)
    is_summary_row = find_summaries(labels, values, "row", context)
    block = block.remove_rows(is_summary_row).transpose()
    block = block.remove_rows(find_summaries(block.row_labels, block.values, "column", context)).transpose()
    confirm_species(
        block if is_transposed else block.transpose(), "row" if is_transposed else "column", context
    )
    confirm_sites(
        block.transpose() if is_transposed else block, "column" if is_transposed else "row", context
    )
    block = block._replace(values=resolve_gaps(block, context, context.options.blanks))

    by_species = block if is_transposed else block.transpose()
    values, species = _merge_species(by_species, None if layers is None else layers[~is_summary_row], context)
    values, site_labels = _merge_sites(values.T, by_species.column_labels, context)
    index_name = "site" if is_transposed else labelled.label_heading or "site"
    return pd.DataFrame(values, create_index(site_labels, index_name), create_index(species), copy=False)


def _reject_distance_matrix(grid: Grid, labels: np.ndarray, context: ReadContext) -> None:
    if len(labels) > 2 and labels.tolist() == grid.headings.tolist():
        codes = grid.codes
        if not labels[0].isdecimal() or ((codes == codes.T) | (codes == 0) | (codes.T == 0)).all():
            raise context.create_error(
                "its rows and columns have the same labels, so it looks like a distance matrix, not a "
                "species table. Read it with ol.read_distances.",
                Cause.WRONG_TYPE,
            )


def _remove_species_attributes(grid: Grid, context: ReadContext) -> tuple[Grid, np.ndarray | None]:
    """With species in rows, remove columns such as the family. Also return the layers, if there are any."""
    roles = list(map(classify_heading, grid.headings))
    is_attribute = np.array([role in (Role.LAYER, Role.TAXONOMY) for role in roles])
    if not grid.is_text_column.all():
        for index in np.flatnonzero(grid.is_text_column):
            is_long = max(map(len, grid.get_column(index))) >= _MIN_DESCRIPTION_LENGTH
            is_attribute[index] |= is_long and not (grid.kinds[:, index] == Kind.NUMBER).any()
    is_attribute &= [heading not in context.options.keep for heading in grid.headings]
    if not is_attribute.any() or is_attribute.all():
        return grid, None
    attributes = format_labels(grid.headings[is_attribute], "column")
    context.notes.append(f"Took {attributes} to describe the species, not a site.")
    layers = np.array(grid.get_column(roles.index(Role.LAYER)), dtype=object) if Role.LAYER in roles else None
    return grid.select_columns(~is_attribute), layers


def _confirm_captions(grid: Grid, labels: np.ndarray, context: ReadContext) -> None:
    """Ask about rows that have a label and nothing else."""
    if context.options.blanks is None and not (has_cells := grid.codes.any(axis=1)).all():
        captions = labels[~has_cells]
        question = (
            f"there are no values in {format_labels(captions, 'row', max_count=4)}: a caption, or absences?"
        )
        context.confirm_data(question, captions)


def _merge_species(
    by_species: Block, layers: np.ndarray | None, context: ReadContext
) -> tuple[np.ndarray, np.ndarray | list[str]]:
    labels = unify_spellings(by_species.row_labels, "the list of species", context)
    if not (duplicates := find_duplicates(labels)):
        return by_species.values, labels
    names = format_labels(duplicates, "species", max_count=3)
    question = f"more than one entry has the name of {names}, as in layers of vegetation."
    rule = select_merge_rule(
        "repeats", context.options.repeats, question, [*MERGE_RULES, "separate"], duplicates, context
    )
    if rule != "separate":
        context.notes.append(f"Merged the entries of {names}, taking {MERGE_RULES[rule]}.")
        return merge_rows(by_species.values, labels, rule, context), pd.unique(labels)
    if layers is not None:
        labels = np.where(np.isin(labels, duplicates), labels + " [" + layers + "]", labels)
    context.notes.append(f"Kept apart the entries of {names}.")
    return by_species.values, number_duplicates(labels)


def _merge_sites(
    values: np.ndarray, labels: np.ndarray, context: ReadContext
) -> tuple[np.ndarray, np.ndarray | list[str]]:
    if not (duplicates := find_duplicates(labels)):
        return values, labels
    names = format_labels(duplicates, "site label")
    rules = ["separate", "sum", "mean", "max"]
    rule = select_merge_rule(
        "repeated_sites",
        context.options.repeated_sites,
        f"it repeats the {names}.",
        rules,
        duplicates,
        context,
    )
    if rule == "separate":
        context.notes.append(f"Numbered the repeats of {names}.")
        return values, number_duplicates(labels)
    context.notes.append(f"Merged the repeats of {names}, taking {MERGE_RULES[rule]}.")
    return merge_rows(values, labels, rule, context), pd.unique(labels)
