"""Read species data that have one record a row: a site, a species, and usually an amount."""

import numpy as np
import pandas as pd

from ..._utils.formatting import format_count, format_labels
from ...data.headings import Role, classify_heading
from ...data.limits import MAX_CELLS, validate_size
from ...exceptions import Cause
from .abundances import MERGE_RULES, Block, convert_to_abundances, merge_rows, resolve_gaps, select_merge_rule
from .context import ReadContext
from .grid import Grid
from .labels import create_index, find_columns, get_headings, join_columns, join_headings, unify_spellings
from .layout import ColumnProfile, Key, RecordLayout
from .numbers import get_missing_marks
from .questions import Choice
from .tokens import BLANK_MARKS
from .vocabulary import SUBTOTAL

_MAX_CHOICE_COUNT = 12
_UNLABELLED = -1


def read_records(profile: ColumnProfile, layout: RecordLayout, context: ReadContext) -> pd.DataFrame:
    """Return sites by species, each in the order of its first record."""
    table = profile.table
    context.settings["label_column"] = get_headings(table, layout.site)
    context.settings["species_column"] = get_headings(table, layout.species)
    value_column = _select_value_column(profile, layout, context)
    context.settings["value_column"] = False if value_column is None else table.headings[value_column]
    context.phrases += [
        f"one record a row, sites from {join_headings(table, layout.site)}",
        f"species from {join_headings(table, layout.species)}",
        "each counted as 1" if value_column is None else f"amounts from '{table.headings[value_column]}'",
    ]
    site_indices, sites = _index_labels(table, layout.site, frozenset([""]), context)
    species_indices, species = _index_labels(
        table, layout.species, BLANK_MARKS | get_missing_marks(context), context
    )
    site_indices, species_indices = _resolve_unlabelled(table, site_indices, species_indices, context)

    is_kept = site_indices != _UNLABELLED
    if drop := context.options.drop:
        is_kept &= ~np.isin(sites, drop)[site_indices]
    kept_sites = pd.unique(site_indices[is_kept])  # a site without a named species was still sampled
    is_kept &= species_indices != _UNLABELLED
    if drop:
        is_kept &= ~np.isin(species, drop)[species_indices]
    if not is_kept.any():
        raise context.create_error("no record has both a site and a species.", Cause.INSUFFICIENT_DATA)
    table, site_indices, species_indices = (
        table.select_rows(is_kept),
        site_indices[is_kept],
        species_indices[is_kept],
    )
    site_indices, sites = pd.Index(kept_sites).get_indexer(site_indices), sites[kept_sites]
    has_layers = Role.LAYER in profile.roles
    if context.options.repeats == "separate" and has_layers:
        species_indices, species = _separate_layers(
            table, profile.roles.index(Role.LAYER), species_indices, species
        )
    species_indices, kept_species = pd.factorize(species_indices)
    species = species[kept_species]
    summaries = [
        label
        for label in (*sites, *species)
        if classify_heading(label) is Role.SUMMARY or SUBTOTAL.search(label)
    ]
    context.confirm_data(
        f"the name of {format_labels(summaries)} suggests a summary of other records.", summaries
    )

    validate_size(len(sites) * len(species), MAX_CELLS, "cells", "ordilab")
    amounts = _read_amounts(table, value_column, context)
    cells = site_indices * len(species) + species_indices
    if (is_repeat := pd.Index(cells).duplicated()).any():
        first = is_repeat.argmax()
        example = [species[species_indices[first]], sites[site_indices[first]]]
        repeats = (
            f"{format_count(int(is_repeat.sum()), 'record')} of a site and species that an earlier record has"
        )
        question = f"there are {repeats}, such as '{example[0]}' at '{example[1]}'."
        rules = ["sum", "max"] if value_column is None else ["max", "sum"]
        rules += ["mean", "overlap"]
        if has_layers and context.options.repeats != "separate":
            rules.append("separate")
        rule = select_merge_rule("repeats", context.options.repeats, question, rules, example, context)
        amounts, cells = merge_rows(amounts, cells, rule, context), cells[~is_repeat]
        context.notes.append(f"Merged {repeats}, taking {MERGE_RULES[rule]}.")
    values = np.zeros((len(sites), len(species)))
    values.flat[cells] = amounts[:, 0]
    index_name = " ".join(table.headings[list(layout.site)]) or "site"
    return pd.DataFrame(values, create_index(sites, index_name), create_index(species), copy=False)


def _select_value_column(profile: ColumnProfile, layout: RecordLayout, context: ReadContext) -> int | None:
    """Return the column of amounts, or None if each record is one occurrence."""
    table, requested = profile.table, context.options.value_column
    if requested is not None:
        return None if requested is False else find_columns(table, "value_column", str(requested), context)[0]
    unused = [
        column
        for column in np.flatnonzero(table.codes.any(axis=0)).tolist()
        if column not in layout.site + layout.species and table.headings[column]
    ]
    named = [column for column in unused if profile.roles[column] is Role.AMOUNT]
    if len(named) == 1:
        return named[0]
    numeric = profile.find_value_columns(layout)
    varying = [
        column
        for column in unused
        if profile.roles[column] in (Role.UNKNOWN, Role.MEASUREMENT)
        and not profile.is_attribute(layout, column)
    ]
    if len(unused) == 1 and numeric == varying == unused:
        return unused[0]
    # A few distinct words can be classes, or presence and absence in another language.
    classes = [
        column for column in varying if profile.count_groups(column) <= 10 or not table.is_text_column[column]
    ]
    likely = list(dict.fromkeys([*named, *(column for column in numeric if column in varying)]))
    unlikely = [column for column in dict.fromkeys(classes + numeric) if column not in likely]
    if not likely and not unlikely:
        return None
    choices = [
        Choice(
            f"'{table.headings[column]}' ({format_labels(table.get_column(column)[:3])})",
            {"value_column": table.headings[column]},
        )
        for column in (likely + unlikely)[:_MAX_CHOICE_COUNT]
    ]
    # A file that lists every species at every site lists absences too.
    site_count, species_count = (profile.count_groups(*key) for key in layout)
    is_complete = profile.count_groups(*layout.site, *layout.species) == site_count * species_count
    choices.insert(
        min(max(len(likely), is_complete), 2), Choice("none: count each record as 1", {"value_column": False})
    )
    raise context.create_question("it has one record a row. Which column holds the amounts?", *choices)


def _index_labels(
    table: Grid, key: Key, blank_marks: frozenset[str], context: ReadContext
) -> tuple[np.ndarray, np.ndarray]:
    """Return each record's index into the distinct labels, and those labels."""
    labels = unify_spellings(join_columns(table, key), f"column {join_headings(table, key)}", context)
    indices, distinct = pd.factorize(labels)
    is_blank = np.array([label in blank_marks for label in distinct])
    return np.where(is_blank[indices], _UNLABELLED, indices), distinct


def _resolve_unlabelled(
    table: Grid, site_indices: np.ndarray, species_indices: np.ndarray, context: ReadContext
) -> tuple[np.ndarray, np.ndarray]:
    lacks_site, lacks_species = site_indices == _UNLABELLED, species_indices == _UNLABELLED
    if not (is_unlabelled := lacks_site | lacks_species).any():
        return site_indices, species_indices
    rows = format_labels(table.row_numbers[is_unlabelled], "row", max_count=4)
    match context.options.unlabelled_records:
        case "drop":
            context.notes.append(f"Left out {rows}, without a site or a species.")
            return site_indices, species_indices
        case "fill":
            context.notes.append(f"Filled the blank labels in {rows} from the row above.")
            return _fill_down(site_indices), _fill_down(species_indices)
    choices = [
        Choice("leave out those records", {"unlabelled_records": "drop"}),
        Choice("a blank repeats the label above it", {"unlabelled_records": "fill"}),
    ]
    question = f"the {'site' if lacks_site.any() else 'species'} is blank in {rows}."
    raise context.create_question(question, *(choices[::-1] if lacks_site.mean() > 0.25 else choices))


def _fill_down(indices: np.ndarray) -> np.ndarray:
    source_rows = np.where(indices == _UNLABELLED, 0, np.arange(len(indices)))
    return indices[np.maximum.accumulate(source_rows)]


def _separate_layers(
    table: Grid, layer_column: int, species_indices: np.ndarray, species: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Make each layer of a species that has several a species of its own."""
    layers = join_columns(table, [layer_column])
    is_layered = pd.Series(layers).groupby(species_indices).transform("nunique").to_numpy() > 1
    names = species[species_indices]
    return pd.factorize(np.where(is_layered, names + " [" + layers + "]", names))


def _read_amounts(table: Grid, column: int | None, context: ReadContext) -> np.ndarray:
    if column is None:
        return np.ones((len(table), 1))
    codes = table.codes[:, [column]]
    values = convert_to_abundances(codes, table.lexicon, context)
    block = Block(codes, values, table.row_numbers, table.headings[[column]], table.lexicon)
    return resolve_gaps(block, context, context.options.blanks or "missing")  # a recorded species was present
