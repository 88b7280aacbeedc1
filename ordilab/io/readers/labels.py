"""Select the column that labels the rows, and apply the ``drop`` option."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..._utils.formatting import format_count, format_labels
from ...data.headings import Role, classify_heading, normalize_label
from ...exceptions import Cause
from .context import ReadContext
from .dates import is_date
from .grid import Grid
from .header import LABEL_ROLES
from .questions import Choice
from .tokens import Kind
from .vocabulary import TableKind

_MIN_SERIAL_LENGTH = 5
_LEADING_ZERO = re.compile(r"\n0\d+\n")


class LabelledGrid(NamedTuple):
    grid: Grid  # without the columns of labels
    labels: np.ndarray
    label_heading: str


def prepare_table(table: Grid, context: ReadContext) -> Grid:
    """Name the columns without a heading, apply ``drop``, and ask about rows that do not fit the header."""
    drop = set(context.options.drop)
    unnamed = (np.flatnonzero(table.headings[1:] == "") + 1).tolist()
    if unnamed:
        headings = table.headings.copy()
        headings[unnamed] = [f"column {number}" for number in table.column_numbers[unnamed]]
        table = table.with_headings(headings.tolist())
    context.columns = list(filter(None, table.headings))
    if drop:
        row_names = np.array([f"row {number}" for number in table.row_numbers], dtype=object)
        is_dropped = np.array([name in drop for name in row_names])
        if unknown := sorted(drop.difference(table.headings, row_names, table.lexicon.texts)):
            _reject_unknown_labels(unknown, context)
        if is_dropped.any():
            context.notes.append(f"Left out {', '.join(row_names[is_dropped])}, as asked.")
            table = table.select_rows(~is_dropped)
    if not len(table):
        raise context.create_error("drop= leaves no data.", Cause.INSUFFICIENT_DATA, argument="drop")
    for index in unnamed:
        name = table.headings[index]
        if name in drop or name == context.options.label_column or _is_trailing_label_column(table, index):
            continue
        row_number = table.row_numbers[(table.codes[:, index] > 0).argmax()]
        question = (
            f"{name} has no heading, but row {row_number} has a value there. Check that row for a shift."
        )
        context.confirm_data(question, [name])
    _confirm_short_rows(table, context)
    if dropped := [heading for heading in table.headings if heading in drop]:
        context.notes.append(f"Left out {format_labels(dropped, 'column')}, as asked.")
        table = table.select_columns(np.array([heading not in drop for heading in table.headings]))
    if not table.codes.size:
        raise context.create_error("drop= leaves no data.", Cause.INSUFFICIENT_DATA, argument="drop")
    return table


def _reject_unknown_labels(labels: list[str], context: ReadContext) -> None:
    problem = f"there is no row or column {format_labels(labels)} to drop. Check the spelling."
    raise context.create_error(problem, Cause.UNKNOWN_LABELS, labels, "drop")


def _confirm_short_rows(table: Grid, context: ReadContext) -> None:
    """Where rows spell out their empty cells, a row with fewer fields has lost some."""
    short_rows = np.flatnonzero(table.row_lengths < table.column_numbers[-1])
    if 0 < len(short_rows) <= max(len(table) // 5, 1):
        first = short_rows[0]
        context.confirm_data(
            f"row {table.row_numbers[first]} ('{table.get_row(first)[0][:40]}') is truncated: it has "
            f"{format_count(int(table.row_lengths[first]), 'cell')}, and the header has "
            f"{table.column_numbers[-1]}. Export the file again if cells were lost.",
            [f"row {number}" for number in table.row_numbers[short_rows]],
        )


def _is_trailing_label_column(table: Grid, index: int) -> bool:
    """A table whose columns are reversed has its labels last."""
    is_last = index == table.width - 1 and bool(table.headings[0])
    return is_last and bool(table.is_text_column[index]) and _is_unique(table, index)


def find_columns(table: Grid, argument: str, headings: object, context: ReadContext) -> tuple[int, ...]:
    """Return the indices of the column, or the list of columns, that an argument names."""
    names = list(map(str, headings)) if isinstance(headings, list | tuple) else [str(headings)]
    available = table.headings.tolist()
    if not names or not set(names) <= set(available):
        problem = (
            f"{argument}={headings!r} is not among its columns: {format_labels(available, max_count=20)}."
        )
        raise context.create_error(problem, Cause.UNKNOWN_LABELS, names, argument)
    return tuple(map(available.index, names))


def get_headings(table: Grid, columns: Sequence[int]) -> str | list[str]:
    """Return the argument that names these columns."""
    return table.headings[columns[0]] if len(columns) == 1 else table.headings[list(columns)].tolist()


def join_headings(table: Grid, columns: Sequence[int]) -> str:
    return " and ".join(
        f"'{heading}'" if heading else "the first column" for heading in table.headings[list(columns)]
    )


def join_columns(table: Grid, columns: Sequence[int]) -> np.ndarray:
    """Return one label for each row, from one or more columns."""
    texts = table.lexicon.texts[table.codes[:, list(columns)]]
    if len(columns) == 1:
        return texts[:, 0]
    return np.array([" ".join(filter(None, parts)) for parts in texts.tolist()], dtype=object)


def split_labels(table: Grid, kind: TableKind, context: ReadContext) -> LabelledGrid:
    """Separate the row labels from the other cells, and leave out the labels in ``drop``."""
    requested = context.options.label_column
    if requested is None:
        requested = context.declared_label_column
    if requested is None:
        columns = _infer_label_columns(table, kind, context)
    else:
        columns = () if requested is False else find_columns(table, "label_column", requested, context)
    context.settings["label_column"] = get_headings(table, columns) if columns else False
    heading = " ".join(table.headings[list(columns)])
    is_data = np.ones(table.width, bool)
    if columns:
        labels = join_columns(table, columns)
        is_data[list(columns)] = False
        is_data[0] &= bool(table.headings[0])  # the row numbers that R and pandas write
        if heading:
            context.phrases.append(f"labels from {join_headings(table, columns)}")
    else:
        context.add_warning("No column holds labels, so the rows are numbered from 1.")
        labels = np.arange(1, len(table) + 1).astype(str).astype(object)
    if not is_data.any():
        problem = "there is nothing but labels. Check the separator, or set label_column=False."
        raise context.create_error(problem, Cause.INSUFFICIENT_DATA)
    if (is_blank := labels == "").any():
        labels[is_blank] = names = [f"row {number}" for number in table.row_numbers[is_blank]]
        context.confirm_data(f"there is no label in {', '.join(names[:8])}: totals, or data?", names)
    table = table.select_columns(slice(1, None) if columns == (0,) else is_data)
    if drop := set(context.options.drop):
        is_dropped = np.array([label in drop for label in labels])
        if is_dropped.all():
            raise context.create_error("drop= leaves no data.", Cause.INSUFFICIENT_DATA, argument="drop")
        if is_dropped.any():
            context.notes.append(
                f"Left out {format_labels(dict.fromkeys(labels[is_dropped]), 'row')}, as asked."
            )
            table, labels = table.select_rows(~is_dropped), labels[~is_dropped]
    return LabelledGrid(table, labels, heading)


def _infer_label_columns(table: Grid, kind: TableKind, context: ReadContext) -> tuple[int, ...]:
    column = _infer_label_column(table, kind, context)
    if column is None:
        return ()
    options = context.options
    if _is_unique(table, column) or options.repeats or options.repeated_sites:
        return (column,)
    # Labels that repeat may be one part of a key, such as a genus, or a plot that was visited each year.
    for other in range(min(table.width, 8)):
        role = classify_heading(table.headings[other])
        is_part = role in (Role.SITE, Role.DESIGN, Role.DATE) or (
            role in (Role.UNKNOWN, Role.TAXON, Role.TAXONOMY)
            and table.is_text_column[other]
            and abs(other - column) == 1
        )
        columns = tuple(sorted({column, other}))
        if is_part and len(set(join_columns(table, columns))) == len(table):
            keys = [columns, (column,)]
            if table.is_text_column[other] and _is_unique(table, other):  # a name, unless it is an epithet
                keys.insert(int(table.get_column(other)[0].islower()), (other,))
            raise context.create_question(
                f"the labels in {join_headings(table, [column])} repeat, but not in combination with "
                f"{join_headings(table, [other])}.",
                *(
                    Choice(
                        f"labels from {join_headings(table, key)}", {"label_column": get_headings(table, key)}
                    )
                    for key in keys
                ),
            )
    return (column,)


def _infer_label_column(table: Grid, kind: TableKind, context: ReadContext) -> int | None:
    """Return the column that identifies the rows: by its heading, or else by being first and distinct."""
    heading, first = table.headings[0], table.get_column(0)
    roles = list(map(classify_heading, table.headings))
    if roles[0] is Role.SITE and _is_unique(table, 0):
        return 0
    preference = LABEL_ROLES if kind is TableKind.SPECIES else (Role.SITE, Role.IDENTIFIER)
    headed = [
        index for role in preference if role in roles for index, found in enumerate(roles) if found is role
    ]
    unique = [index for index in headed if _is_unique(table, index)]
    is_serial = is_row_count(table.lexicon.numbers[table.codes[:, 0]], minimum_length=2)
    if not heading:  # R and pandas number the rows of a table that already has a column of labels
        is_label = table.width > 2 and (
            1 in unique or (is_serial and _is_unique(table, 1) and table.is_text_column[1])
        )
        if is_serial and is_label and (1 in unique or kind is TableKind.SPECIES):
            return 1
        return 0
    is_mostly_distinct = 2 * len(set(first)) > len(first)
    is_text = bool(table.is_text_column[0]) or all(text.isalpha() for text in first)
    if is_serial and 0 in headed and kind is TableKind.SPECIES and Role.TAXON in roles[1:3]:
        taxon_column = roles.index(Role.TAXON, 1)
        if table.is_text_column[taxon_column]:
            return taxon_column
    if 0 in unique or (is_text and _is_unique(table, 0) and not (headed and is_date(first[0]))):
        return 0
    if is_mostly_distinct and roles[0] in (Role.SITE, Role.TAXON):
        return 0
    if unique:
        return unique[0]
    if not is_text and _is_trailing_label_column(table, table.width - 1):
        return table.width - 1
    if 0 in headed or (is_serial and len(first) >= _MIN_SERIAL_LENGTH) or has_leading_zeros(first):
        return 0
    if headed:
        return headed[0]
    if is_text and (is_mostly_distinct or _is_text_key(table, (0, 1))):
        return 0
    if is_text or (all(map(str.isdecimal, first)) and len(set(first)) > 0.8 * len(first)):
        raise context.create_question(
            f"column '{heading}' ({format_labels(first, max_count=3)}) could hold labels or data.",
            Choice("labels", {"label_column": heading}),
            Choice("data: number the rows", {"label_column": False}),
        )
    return None


def _is_unique(table: Grid, column: int) -> bool:
    return table.count_distinct(column) == len(table) and bool((table.kinds[:, column] != Kind.BLANK).any())


def _is_text_key(table: Grid, columns: tuple[int, ...]) -> bool:
    """Return whether these are columns of words that together tell all rows apart."""
    is_text = table.width > max(columns) and table.is_text_column[list(columns)].all()
    return bool(is_text) and len(set(join_columns(table, columns))) == len(table)


def is_row_count(values: np.ndarray, minimum_length: int = _MIN_SERIAL_LENGTH) -> bool:
    """Return whether the values rise by one from each to the next."""
    return len(values) >= minimum_length and bool((np.diff(values) == 1).all())


def has_leading_zeros(texts: Sequence[str]) -> bool:
    return _LEADING_ZERO.search("\n" + "\n".join(texts) + "\n") is not None


def find_duplicates(labels: Sequence[str] | np.ndarray) -> list[str]:
    if len(set(labels)) == len(labels):
        return []
    return [label for label, frequency in Counter(labels).items() if frequency > 1]


def unify_spellings(labels: np.ndarray, location: str, context: ReadContext) -> np.ndarray:
    """Unify labels that differ only in case or a final full stop, if ``spellings`` says so."""
    if context.options.spellings == "keep":
        return labels
    commonest: dict[str, str] = {}
    variants = {}
    for label, _ in Counter(labels.tolist()).most_common():
        if (usual := commonest.setdefault(normalize_label(label), label)) != label:
            variants[label] = usual
    if not variants:
        return labels
    if context.options.spellings is None:
        variant, usual = next(iter(variants.items()))
        raise context.create_question(
            f"{location} has labels that differ only in spelling, such as '{usual}' and '{variant}'.",
            Choice("they are the same", {"spellings": "merge"}),
            Choice("they differ", {"spellings": "keep"}),
            labels=variants,
        )
    context.notes.append(f"In {location}, gave {format_labels(variants)} the commoner spelling.")
    return np.array([variants.get(label, label) for label in labels], dtype=object)


def create_index(labels: Sequence[str] | np.ndarray, name: str | None = None) -> pd.Index:
    return pd.Index(labels, dtype="str", name=name)
