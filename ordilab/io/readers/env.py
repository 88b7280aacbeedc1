"""Read a table of environmental variables."""

from collections.abc import Iterable, Sequence
from typing import Literal

import numpy as np
import pandas as pd

from ..._utils.arguments import validate_choice
from ..._utils.formatting import format_count, format_labels
from ...data.headings import number_duplicates
from ...data.variables import is_quantitative
from ...exceptions import Cause
from .abundances import Block
from .context import DateOrder, Orientation, ReadContext
from .formats import load_table
from .grid import map_texts
from .labels import create_index, find_duplicates, prepare_table, split_labels
from .numbers import convert_to_numbers, get_missing_marks
from .orientation import infer_env_orientation
from .questions import Choice
from .runner import Reader, read_source
from .source import Source
from .summaries import find_summaries
from .tokens import BLANK_MARKS, Kind
from .variables import convert_column
from .vocabulary import TableKind

_MERGE_RULES = {"separate": "keep apart", "first": "each site's first value", "mean": "the mean of numbers"}


def read_env(
    source: Source,
    *,
    sheet: str | int | None = None,
    sites: Orientation | None = None,
    factors: Iterable[str] = (),
    label_column: str | Sequence[str] | Literal[False] | None = None,
    repeated_sites: Literal["separate", "first", "mean"] | None = None,
    spellings: Literal["merge", "keep"] | None = None,
    date_order: DateOrder | None = None,
    drop: Iterable[str] = (),
    keep: Iterable[str] = (),
    missing: Iterable[str] = (),
    header_row: int | None = None,
    last_row: int | None = None,
    corner: bool | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: Literal[".", ","] | None = None,
) -> pd.DataFrame:
    """Read a table of sites by environmental variables from a file.

    The formats are those of ``read_species``, and QIIME's metadata. Start without options: where the file can
    be read in more than one way, the error lists the options to choose from.

    Parameters
    ----------
    source : path, open file or ipywidgets.FileUpload
        The file, of at most 100 MB.
    sheet : str or int, optional
        The name of a sheet, or its position from 0.
    sites : {"rows", "columns"}, optional
        Where the table has its sites.
    factors : list of str, optional
        Variables whose numbers or dates name classes, such as a block or a dose.
    label_column : str, list of str or False, optional
        The column, or the columns, of row labels. False numbers the rows.
    repeated_sites : {"separate", "first", "mean"}, optional
        How to merge sites that have the same label. "separate" numbers them.
    spellings : {"merge", "keep"}, optional
        Whether levels that differ only in letter case or a final full stop are the same.
    date_order : {"dmy", "mdy", "ymd"}, optional
        The order of day, month and year in dates such as 01/02/2024.
    drop : list of str, optional
        The labels of rows and columns to leave out. "row 7" is the seventh row of the file.
    keep : list of str, optional
        Labels and values to take as they stand. ``keep=["NA"]`` makes NA a level.
    missing : list of str, optional
        Further marks for a missing value, besides a blank, NA, NaN and the like.
    header_row : int, optional
        The row of headings, counted from 1. 0 means that there is none.
    last_row : int, optional
        The last row of the table, counted from 1.
    corner : bool, optional
        False if the labels have no heading, so that the header is one cell short.
    encoding : str, optional
        The encoding of a text file, such as "cp1252".
    separator : str, optional
        The character between cells.
    decimal : {".", ","}, optional
        The decimal mark.

    Returns
    -------
    pandas.DataFrame
        Sites in rows. Numbers are floats, dates are ``datetime64``, and words are text, which every method
        takes as a factor. Numeric codes and the variables in ``factors`` are categorical.

    Raises
    ------
    DataError
        If the file cannot be read. If it is ambiguous, the error's ``choices`` lists the answers.

    See Also
    --------
    read_species, read_distances

    Notes
    -----
    The counterpart in R is ``read.csv(path, row.names = 1, stringsAsFactors = TRUE)``.

    Examples
    --------
    >>> from io import StringIO
    >>> env = ol.read_env(StringIO("plot;pH;dose\\nA;5,5;0\\nB;6;0,9"), factors=["dose"])
    >>> env["pH"].tolist(), env["dose"].dtype.name
    ([5.5, 6.0], 'category')
    """
    arguments = {name: value for name, value in locals().items() if name != "source"}
    return read_source(ENV_READER, source, arguments)


def _parse_env(context: ReadContext) -> pd.DataFrame:
    options = context.options
    labelled = split_labels(
        prepare_table(load_table(context, TableKind.ENV), context), TableKind.ENV, context
    )
    grid = labelled.grid
    sites = options.sites or context.declared_sites or infer_env_orientation(labelled, context)
    context.settings["sites"] = sites
    numbers = convert_to_numbers(grid.codes, grid.lexicon, context)
    block = Block(grid.codes, numbers, labelled.labels, grid.headings, grid.lexicon)
    if sites == "columns":
        block = block.transpose()
    _validate_variables(block.column_labels.tolist(), context)
    block = block.remove_rows(find_summaries(block.row_labels, block.values, "row", context))
    is_gap = block.lexicon.kinds[block.codes] <= Kind.MISSING
    if options.keep or options.missing:
        gap_marks = BLANK_MARKS.difference(options.keep) | get_missing_marks(context)
        is_gap = map_texts(block.codes, block.lexicon, gap_marks.__contains__, bool)
    texts, numbers = block.lexicon.texts[block.codes], np.where(is_gap, np.nan, block.values)
    columns = {
        name: convert_column(
            name, texts[:, index], numbers[:, index], is_gap[:, index], block.row_labels, context
        )
        for index, name in enumerate(block.column_labels)
    }
    index_name = labelled.label_heading if sites == "rows" else ""
    site_index = create_index(block.row_labels, index_name or "site")
    if all(values.dtype == float for values in columns.values()):  # pandas checks each column of a dict
        env = pd.DataFrame(numbers, site_index, create_index(block.column_labels), copy=False)
    else:
        env = pd.DataFrame(columns, site_index)
    if is_gap.any():
        incomplete = block.column_labels[is_gap.any(axis=0)]
        context.notes.append(f"Values are missing in {format_labels(incomplete, 'variable')}.")
    return _merge_sites(env, context)


def _validate_variables(names: list[str], context: ReadContext) -> None:
    if duplicates := find_duplicates(names):
        problem = f"it repeats the {format_labels(duplicates, 'variable')}. Give each a name of its own."
        raise context.create_error(problem, Cause.DUPLICATE_LABELS, duplicates)
    if unknown := [name for name in context.options.factors if name not in names]:
        problem = f"factors= names {format_labels(unknown)}, but it has {format_labels(names, max_count=20)}."
        raise context.create_error(problem, Cause.UNKNOWN_LABELS, unknown, "factors")


def _merge_sites(env: pd.DataFrame, context: ReadContext) -> pd.DataFrame:
    if not (duplicates := find_duplicates(env.index.tolist())):
        return env
    names, by_site = format_labels(duplicates, "site label", max_count=4), env.groupby(level=0, sort=False)
    differing = env.columns[by_site.nunique().max() > 1]
    detail = f", whose rows differ in {format_labels(differing, 'variable')}" if len(differing) else ""
    rule = context.options.repeated_sites
    if rule is None:
        choices = [Choice(label, {"repeated_sites": name}) for name, label in _MERGE_RULES.items()]
        if differing.empty:
            choices = [choices[1], choices[0]]
        if context.options.label_column is None:
            choices.append(Choice("that column is a variable: number the rows", {"label_column": False}))
        raise context.create_question(f"it repeats the {names}{detail}.", *choices, labels=duplicates)
    validate_choice("repeated_sites", rule, _MERGE_RULES)
    if rule == "separate":
        context.notes.append(f"Numbered the repeats of {names}.")
        return env.set_axis(create_index(number_duplicates(env.index), str(env.index.name)))
    context.notes.append(f"Merged the repeats of {names}{detail}, taking {_MERGE_RULES[rule]}.")
    merged = by_site.first()
    if rule == "mean":
        merged.update(by_site.mean(numeric_only=True))
    return merged


def _describe_env(env: pd.DataFrame) -> str:
    factor_count = sum(not is_quantitative(values) for _, values in env.items())
    return (
        f"{format_count(len(env), 'site')} from {format_labels(env.index[:1])}, "
        f"{format_count(env.shape[1], 'variable')} from {format_labels(env.columns[:1])}, "
        f"{format_count(factor_count, 'factor')}, "
        f"{format_count(int(env.isna().sum().sum()), 'missing value')}"
    )


ENV_READER = Reader(_parse_env, _describe_env)
