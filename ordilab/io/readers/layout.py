"""Decide whether a species table is wide or has one record a row, and which columns are its keys.

Records have two crossed columns: each site has several species, and each species several sites. That holds in
any language. Headings only rank the candidates, and spare the question when they agree with the structure.
"""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..._utils.formatting import format_count, format_labels
from ...data.headings import Role, classify_heading
from ...exceptions import Cause
from .context import ReadContext
from .grid import Grid
from .labels import find_columns, get_headings, join_columns, join_headings
from .questions import Choice
from .tokens import Kind
from .vocabulary import SCIENTIFIC_NAME, match_most

type Key = tuple[int, ...]  # the indices of the columns that together name a site or a species

_SITE_SCORES = {Role.SITE: 3.0, Role.IDENTIFIER: 1.0, Role.DESIGN: 0.5, Role.DATE: -1.0, Role.TAXON: -5.0}
_SPECIES_SCORES = {
    Role.TAXON: 3.0,
    Role.TAXONOMY: 1.0,
    Role.VARIABLE: 1.0,
    Role.SITE: -5.0,
    Role.DESIGN: -3.0,
    Role.DATE: -3.0,
}
_SITE_PART_ROLES = (Role.SITE, Role.DESIGN, Role.DATE)
_SPECIES_PART_ROLES = (Role.TAXON, Role.TAXONOMY)
_KEY_ROLES = (Role.SITE, Role.TAXON, Role.IDENTIFIER, Role.DESIGN)
_MAX_KEY_COUNT = 20
_MAX_UNNAMED_WIDTH = 12  # in a wider table, a column of integers is a key only if its heading says so
_MAX_VALUE_COLUMNS = 5  # more columns than this that vary within sites and species make a table wide
_MAX_CHOICE_COUNT = 8


class RecordLayout(NamedTuple):
    site: Key
    species: Key


@dataclass
class ColumnProfile:
    """The roles of a table's columns, and the dependencies between them."""

    table: Grid
    roles: list[Role]
    _group_counts: dict[frozenset[int], int] = field(default_factory=dict)

    def count_groups(self, *columns: int) -> int:
        """Return the number of distinct combinations of the cells in these columns."""
        if (key := frozenset(columns)) not in self._group_counts:
            groups = np.zeros(len(self.table), np.intp)
            for column in key:
                groups, distinct = pd.factorize(
                    groups * len(self.table.lexicon.texts) + self.table.codes[:, column]
                )
            self._group_counts[key] = len(distinct)
        return self._group_counts[key]

    def determines(self, key: Key, column: int) -> bool:
        """Return whether ``column`` is constant within each group of ``key``."""
        return self.count_groups(*key, column) == self.count_groups(*key)

    def is_sorted_by(self, key: Key) -> bool:
        """Return whether the rows of each group of ``key`` are consecutive."""
        run_count = np.count_nonzero(np.diff(self.table.codes[:, list(key)], axis=0).any(axis=1)) + 1
        return bool(run_count == self.count_groups(*key))

    def is_attribute(self, layout: RecordLayout, column: int) -> bool:
        """Return whether a column is a property of the site, or of the species."""
        return any(
            self.count_groups(*key) < len(self.table) and self.determines(key, column) for key in layout
        )

    @cached_property
    def numeric_columns(self) -> list[int]:
        """The columns of numbers or classes whose headings do not exclude that they hold amounts."""
        has_data = (self.table.kinds >= Kind.NUMBER).any(axis=0)
        return [
            column
            for column in np.flatnonzero(has_data & ~self.table.is_text_column).tolist()
            if self.roles[column] in (Role.UNKNOWN, Role.AMOUNT) and self.table.headings[column]
        ]

    def find_value_columns(self, layout: RecordLayout) -> list[int]:
        return [column for column in self.numeric_columns if column not in layout.site + layout.species]


def infer_record_layout(profile: ColumnProfile, context: ReadContext) -> RecordLayout | None:
    """Return the keys of a table of records, or None for a wide table."""
    table, options = profile.table, context.options
    is_requested = options.species_column is not None or options.value_column is not None
    if not is_requested and (options.sites or context.declared_sites or options.label_column is False):
        return None
    keys = _find_key_columns(profile)
    sites: list[Key] = [(column,) for column in keys]
    species = sites
    if options.label_column is not None:
        sites = [find_columns(table, "label_column", options.label_column, context)]
    if options.species_column is not None:
        species = [find_columns(table, "species_column", options.species_column, context)]
        if options.label_column is not None:
            return RecordLayout(sites[0], species[0])
    pairs = [RecordLayout(*pair) for pair in product(sites, species) if not set(pair[0]) & set(pair[1])]
    layouts = [layout for layout in pairs if _is_crossed(profile, layout)]
    layouts = layouts or [layout for layout in pairs if is_requested or _is_named(profile, layout)]
    if not layouts and is_requested:
        problem = "no column of site labels was found. Name it with label_column=."
        raise context.create_error(problem, Cause.MISSING_LABELS, argument="label_column")
    if not layouts:
        return None
    scores = {key: _score_species(profile, key) for key in species}
    layouts.sort(key=lambda layout: _score_layout(profile, layout, scores[layout.species]), reverse=True)
    best = layouts[0]

    is_named = _is_named(profile, best, context)
    value_count = _count_free_columns(profile, best)
    is_records = is_requested or (is_named and (_is_crossed(profile, best) or value_count < 2))
    if not is_records and value_count > _MAX_VALUE_COLUMNS and Role.AMOUNT not in profile.roles:
        return None
    likelier, rarer = _find_refinements(profile, best, keys, context)
    is_record_id = profile.count_groups(*best.site) == len(table) and table.width > 3
    if is_records and is_named and not (likelier or rarer or is_record_id):
        return best
    candidates = list(dict.fromkeys([*likelier, best, *rarer[:2], *layouts[1:]]))[:_MAX_CHOICE_COUNT]
    choices = [_create_choice(profile, layout) for layout in candidates]
    if is_records:
        raise context.create_question(
            "it has one record a row. Which columns name the site and the species?", *choices
        )
    wide = [Choice(f"a wide table with sites in {side}", {"sites": side}) for side in ("rows", "columns")]
    has_site_labels = profile.roles[0] is Role.SITE and profile.count_groups(0) == len(table)
    position = 0 if (value_count > 1 or has_site_labels) and Role.AMOUNT not in profile.roles else 3
    choices[position:position] = wide
    raise context.create_question("it could have one record a row, or be a wide table.", *choices)


def _find_key_columns(profile: ColumnProfile) -> list[int]:
    """Return the columns that could name sites or species: those of words or of positive integers."""
    table, roles = profile.table, profile.roles
    is_key = table.is_text_column.copy()
    has_labels = (is_key[0] or roles[0] in (Role.SITE, Role.TAXON)) and table.count_distinct(0) == len(table)
    if table.width <= _MAX_UNNAMED_WIDTH and not has_labels:
        numbers = table.lexicon.numbers[table.codes]
        is_key |= ((numbers >= 1) & (numbers == np.floor(numbers))).all(axis=0)
        is_key |= (table.kinds >= Kind.CODE).all(axis=0)
    named = [column for column, role in enumerate(roles) if role in _KEY_ROLES]
    named.sort(key=lambda column: _KEY_ROLES.index(roles[column]))
    others = [
        column
        for column in np.flatnonzero(is_key).tolist()
        if roles[column] in (Role.UNKNOWN, Role.DATE, Role.TAXONOMY, Role.VARIABLE)
        and 2 * np.count_nonzero(table.codes[:, column]) > len(table)
    ]
    if len(named) + len(others) < 2:
        return named + others
    keys = [
        column for column in named + others if profile.count_groups(column) > 1 or roles[column] is Role.SITE
    ]
    return sorted(keys[:_MAX_KEY_COUNT])


def _is_crossed(profile: ColumnProfile, layout: RecordLayout) -> bool:
    site_count, species_count = (profile.count_groups(*key) for key in layout)
    pair_count, record_count = profile.count_groups(*layout.site, *layout.species), len(profile.table)
    if pair_count <= max(site_count, species_count):
        return False
    if any(
        profile.roles[column] in _KEY_ROLES or (profile.table.kinds[:, column] == Kind.WORD).any()
        for column in layout.site + layout.species
    ):
        return True
    # Any two columns of counts are crossed. Unlike keys, they are unsorted and repeat pairs by chance.
    expected_repeat_count = record_count**2 / (2 * site_count * species_count)
    if pair_count == record_count and expected_repeat_count > 4:
        return True
    is_sorted = any(
        profile.is_sorted_by(key) and 2 * profile.count_groups(*key) <= record_count for key in layout
    )
    return is_sorted and pair_count >= 0.8 * record_count


def _is_named(profile: ColumnProfile, layout: RecordLayout, context: ReadContext | None = None) -> bool:
    """Return whether the headings, or the options in ``context``, name the site and the species."""
    is_site = profile.roles[layout.site[0]] is Role.SITE
    is_species = profile.roles[layout.species[0]] is Role.TAXON
    if context is None:  # without crossing, a column of numbers headed "species" is a count of them
        return is_site and is_species and bool(profile.table.is_text_column[layout.species[0]])
    options = context.options
    return (is_site or options.label_column is not None) and (
        is_species or options.species_column is not None
    )


def _score_species(profile: ColumnProfile, key: Key) -> float:
    column = key[0]
    has_names = match_most(SCIENTIFIC_NAME, profile.table.get_column(column))
    return (
        _SPECIES_SCORES.get(profile.roles[column], 0) + has_names + 0.5 * profile.table.is_text_column[column]
    )


def _score_layout(profile: ColumnProfile, layout: RecordLayout, species_score: float) -> tuple[float, int]:
    """Score the headings, and the proportion of records that the pair tells apart. Ties go to finer keys."""
    if profile.roles[layout.species[0]] is Role.TAXON:
        species_score = _SPECIES_SCORES[Role.TAXON] + 1.5  # a code is as good as a name
    distinct_proportion = profile.count_groups(*layout.site, *layout.species) / len(profile.table)
    score = _SITE_SCORES.get(profile.roles[layout.site[0]], 0) + species_score + 2 * distinct_proportion
    if profile.roles[layout.site[0]] is not Role.SITE:
        # The last column of numbers is usually the amounts. Keys come first, and sites are sorted.
        last_column = max(layout.site + layout.species)
        takes_amounts = bool(set(profile.numeric_columns[-1:]) & {*layout.site, *layout.species})
        score += 0.25 * (layout.site < layout.species) + 0.25 * profile.is_sorted_by(layout.site)
        score -= 1.5 * takes_amounts + 0.2 * last_column / profile.table.width
    return score, sum(profile.count_groups(*key) for key in layout)


def _count_free_columns(profile: ColumnProfile, layout: RecordLayout) -> int:
    """Count the value columns that are no attribute of the site or the species, up to just past the limit."""
    count = 0
    for column in profile.find_value_columns(layout):
        count += not profile.is_attribute(layout, column)
        if count > _MAX_VALUE_COLUMNS:
            break
    return count


def _find_refinements(
    profile: ColumnProfile, layout: RecordLayout, keys: list[int], context: ReadContext
) -> tuple[list[RecordLayout], list[RecordLayout]]:
    """Return the layouts that add a column to a key: those likelier than ``layout``, and the others.

    Plot 1 of transect A is not plot 1 of transect B, and Carex nigra is not Pinus nigra.
    """
    likelier: list[RecordLayout] = []
    rarer: list[RecordLayout] = []
    used, value_columns = layout.site + layout.species, profile.find_value_columns(layout)
    for column in keys:
        role = profile.roles[column]
        if column in used or (
            profile.count_groups(column) == len(profile.table) and role is not Role.TAXONOMY
        ):
            continue
        if value_columns == [column]:
            continue  # the amounts
        is_leading = column < max(used)
        resolved_count = profile.count_groups(*used, column) - profile.count_groups(*used)
        splits_pairs = 2 * resolved_count > len(profile.table) - profile.count_groups(*used)  # most repeats
        is_part = role in _SITE_PART_ROLES + _SPECIES_PART_ROLES
        if not is_part and (
            profile.is_attribute(layout, column)
            or not (is_leading or (splits_pairs and profile.table.is_text_column[column]))
        ):
            continue
        refined = []
        if role not in _SPECIES_PART_ROLES and context.options.label_column is None:
            refined.append(layout._replace(site=_extend_key(profile, layout.site, column)))
        if role not in _SITE_PART_ROLES and context.options.species_column is None:
            refined.append(layout._replace(species=_extend_key(profile, layout.species, column)))
        if abs(column - layout.species[0]) < abs(column - layout.site[0]):
            refined.reverse()  # the parts of a key are adjacent
        is_likelier = (is_part or is_leading) and (splits_pairs or (is_part and is_leading))
        (likelier if is_likelier else rarer).extend(other for other in refined if other != layout)
    return likelier, rarer


def _extend_key(profile: ColumnProfile, key: Key, column: int) -> Key:
    if profile.determines(key, column):
        return key
    is_finer = profile.count_groups(*key, column) == profile.count_groups(column)
    if is_finer and profile.roles[column] is not Role.TAXONOMY:
        return (column,)
    return tuple(sorted([*key, column]))


def _create_choice(profile: ColumnProfile, layout: RecordLayout) -> Choice:
    table = profile.table
    site_names, species_names = (pd.unique(join_columns(table, key)) for key in layout)
    site_names, species_names = site_names[site_names != ""], species_names[species_names != ""]
    return Choice(
        f"sites by {join_headings(table, layout.site)}, species by {join_headings(table, layout.species)}",
        {
            "label_column": get_headings(table, layout.site),
            "species_column": get_headings(table, layout.species),
        },
        f"{format_count(len(site_names), 'site')} ({format_labels(site_names[:2])}), "
        f"{format_count(len(species_names), 'species')} ({format_labels(species_names[:2])})",
    )


def build_profile(table: Grid) -> ColumnProfile:
    return ColumnProfile(table, list(map(classify_heading, table.headings)))
