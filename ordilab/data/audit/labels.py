"""Findings about labels: duplicates, mismatches, and columns that are not species."""

import re
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd

from ..._utils.formatting import format_count, format_labels
from ..headings import Role, classify_heading, is_site_heading, normalize_label, number_duplicates
from ..labels import build_mask, convert_to_text
from .finding import Finding, Fix, Tables, create_column_removal, create_site_removal, remove_sites


def check_duplicate_labels(species: pd.DataFrame, env: pd.DataFrame | None) -> Iterator[Finding]:
    tables = {"The species table": species} | ({} if env is None else {"The environment": env})
    sentences = []
    for description, table in tables.items():
        for noun, labels in (("site label", table.index), ("column name", table.columns)):
            texts = convert_to_text(labels)
            if texts.has_duplicates:
                sentences.append(
                    f"{description} repeats the {format_labels(texts[texts.duplicated()].unique(), noun)}."
                )
    if sentences:
        description = "Numbered the repeated labels in their order."
        fix = Fix("number_repeats", "Keep them apart, numbered in order", description, _number_labels)
        yield Finding("repeated_labels", " ".join(sentences), (fix,))


def _number_labels(species: pd.DataFrame, env: pd.DataFrame | None) -> Tables:
    def number_table(table: pd.DataFrame) -> pd.DataFrame:
        rows = pd.Index(number_duplicates(convert_to_text(table.index)), name=table.index.name)
        return table.set_axis(rows).set_axis(number_duplicates(convert_to_text(table.columns)), axis=1)

    return number_table(species), None if env is None else number_table(env)


def check_text_columns(species: pd.DataFrame) -> Iterator[Finding]:
    columns = species.columns[[dtype.kind not in "biuf" for dtype in species.dtypes]]
    if len(columns):
        fixes = (
            *_offer_as_labels(species, columns),
            create_column_removal("drop_text_columns", columns, "column", "for holding text"),
        )
        yield Finding(
            "text_columns", f"There is text, not abundances, in {format_labels(columns, 'column')}.", fixes
        )


def _offer_as_labels(species: pd.DataFrame, columns: pd.Index) -> Iterator[Fix]:
    """Offer the first of ``columns`` as the site labels, if its values are unique."""
    name = columns[0]
    if species.columns.is_unique and species[name].is_unique and species[name].notna().all():
        description = f"Took the site labels from column '{name}'."
        yield Fix("use_as_labels", f"Use {name} as labels", description, partial(_set_labels, name))


def _set_labels(column: str, species: pd.DataFrame, env: pd.DataFrame | None) -> Tables:
    """Relabel the environment too, from its column of that name or through the old labels."""
    if env is not None and column in env.columns:
        env = env.set_index(column)
    elif env is not None and env.index.isin(species.index).all():
        env = env.rename(index=species[column].to_dict()).rename_axis(column)
    return species.set_index(column), env


def check_non_species_columns(species: pd.DataFrame, env: pd.DataFrame | None) -> Iterator[Finding]:
    """Find numeric columns that are totals, identifiers or environmental variables."""
    names = convert_to_text(species.columns).tolist()
    is_summary = np.array([classify_heading(name) is Role.SUMMARY for name in names])
    is_identifier = np.array([is_site_heading(name) for name in names])
    if len(columns := species.columns[is_summary | is_identifier]):
        fixes = [create_column_removal("drop_stray_columns", columns, "column", "for being no species")]
        if is_identifier.any() and isinstance(species.index, pd.RangeIndex):
            fixes[:0] = _offer_as_labels(species, species.columns[is_identifier])
        message = (
            f"By name, {format_labels(columns, 'column')} may hold totals or identifiers, not a species."
        )
        yield Finding("stray_columns", message, tuple(fixes))
    if env is not None:
        yield from _check_shared_columns(species.columns[~(is_summary | is_identifier)], env.columns)


def _check_shared_columns(species: pd.Index, variables: pd.Index) -> Iterator[Finding]:
    # The default column numbers of two arrays coincide by construction.
    if isinstance(variables, pd.RangeIndex):
        return
    species_keys, variable_keys = (
        list(map(normalize_label, convert_to_text(names))) for names in (species, variables)
    )
    if len(shared := species[build_mask(species_keys, variable_keys)]):
        reason = "for being in both tables"
        shared_variables = variables[build_mask(variable_keys, species_keys)]
        from_species = create_column_removal(
            "drop_from_species", shared, "column", f"from the species table {reason}"
        )
        from_env = create_column_removal(
            "drop_from_env", shared_variables, "column", f"from the environment {reason}", from_env=True
        )
        fixes = (
            from_species._replace(label="Drop from the species table"),
            from_env._replace(label="Drop from the environment"),
        )
        message = (
            f"Both tables hold {format_labels(shared, 'column')}. A variable would be analysed as a species, "
            "and would then seem to explain the composition."
        )
        yield Finding("shared_columns", message, fixes)


def check_summary_rows(species: pd.DataFrame) -> Iterator[Finding]:
    rows = species.index[
        [classify_heading(name) is Role.SUMMARY for name in convert_to_text(species.index).tolist()]
    ]
    if len(rows):
        fix = create_site_removal("drop_totals", rows, "for being a summary")
        yield Finding("totals", f"By name, {format_labels(rows, 'row')} may hold totals, not a site.", (fix,))


def check_site_match(species: pd.DataFrame, env: pd.DataFrame | None) -> Iterator[Finding]:
    if env is None:
        return
    only_species = species.index[~build_mask(species.index, env.index)]
    only_env = env.index[~build_mask(env.index, species.index)]
    if not len(only_species) and not len(only_env):
        return
    fixes = _find_approximate_match(convert_to_text(only_species), convert_to_text(only_env))
    if len(only_species) < len(species):
        sides = {"the species table": only_species, "the environment": only_env}
        message = " ".join(
            f"Only in {name}: {format_labels(sites, 'site', max_count=5)}."
            for name, sites in sides.items()
            if len(sites)
        )
        unmatched = [*only_species, *only_env]
        label = f"Keep the {format_count(len(species) - len(only_species), 'shared site')}"
        description = f"Dropped {format_labels(unmatched, 'site')} for being in one table only."
        fixes.append(Fix("keep_shared_sites", label, description, partial(remove_sites, unmatched)))
        yield Finding("unmatched_labels", message, tuple(fixes), sites=tuple(unmatched))
        return
    if build_mask(env.index, species.columns).mean() > 0.5:
        fix = Fix(
            "transpose_species",
            "Transpose the species table",
            "Transposed the species table.",
            _transpose_species,
        )
        yield Finding("no_label_matches", "The species table has its sites in columns, not in rows.", (fix,))
        return
    if len(species) == len(env):
        description = "Matched the environment to the species table by the order of the rows."
        fixes.append(Fix("match_by_position", "Match by row order", description, _match_by_position))
    fixes.append(Fix("drop_env", "Go on without the environment", "Left out the environment.", _remove_env))
    message = (
        f"No site label of the species table ({format_labels(species.index[:3])}) occurs in the environment "
        f"({format_labels(env.index[:3])}). Match by row order only if you know that it is the same."
    )
    yield Finding("no_label_matches", message, tuple(fixes))


def _extract_numbers(label: str) -> str:
    return " ".join(number.lstrip("0") or "0" for number in re.findall(r"\d+", re.sub(r"\.0+$", "", label)))


def _find_approximate_match(species_labels: pd.Index, env_labels: pd.Index) -> list[Fix]:
    """Return a fix that pairs the labels by spelling or by their numbers, if the pairing is one to one."""
    key_functions: dict[str, Callable[[str], str]] = {"spelling": normalize_label, "number": _extract_numbers}
    for criterion, get_key in key_functions.items():
        species_by_key = {get_key(label): label for label in species_labels}
        env_by_key = {get_key(label): label for label in env_labels}
        pairs = {
            label: species_by_key[key] for key, label in env_by_key.items() if key and key in species_by_key
        }
        if pairs and len(species_by_key) == len(species_labels) and len(env_by_key) == len(env_labels):
            example = "'{1}' is '{0}'".format(*next(iter(pairs.items())))
            description = f"Matched {format_count(len(pairs), 'site label')} by {criterion} ({example})."
            label = f"Match by {criterion}: {example}"
            return [Fix(f"match_by_{criterion}", label, description, partial(_rename_env_sites, pairs))]
    return []


def _rename_env_sites(pairs: dict[str, str], species: pd.DataFrame, env: pd.DataFrame | None) -> Tables:
    return species, None if env is None else env.rename(index=lambda site: pairs.get(str(site), str(site)))


def _transpose_species(species: pd.DataFrame, env: pd.DataFrame | None) -> Tables:
    return species.T, env


def _match_by_position(species: pd.DataFrame, env: pd.DataFrame | None) -> Tables:
    return species, None if env is None else env.set_axis(species.index)


def _remove_env(species: pd.DataFrame, env: pd.DataFrame | None) -> Tables:
    return species, None
