"""Find the header and the body of the table among the rows of a file."""

from itertools import pairwise

import numpy as np

from ..._utils.formatting import format_labels
from ...data.headings import Role, classify_heading
from ...exceptions import Cause
from .context import ReadContext
from .grid import Grid
from .questions import Choice
from .text import SEPARATORS
from .tokens import Kind

LABEL_ROLES = (Role.SITE, Role.TAXON, Role.IDENTIFIER)

_SEARCH_ROW_COUNT = 200


def extract_table(grid: Grid, context: ReadContext, header_row: int | None = None) -> Grid:
    """Return the body under its headings. ``header_row`` is the row that the file's format prescribes."""
    options = context.options
    if options.last_row is not None:
        grid = grid.select_rows(grid.row_numbers <= options.last_row)
    if grid.width < 2 and options.label_column is not False:
        _reject_single_column(context)
    if options.header_row is not None:
        header_row = options.header_row
    is_inferred = header_row is None
    if header_row is None:
        header_row = int(grid.row_numbers[_find_header(grid)]) if len(grid) else 1
    context.settings["header_row"] = header_row
    if header_row > 1:
        context.phrases.append(f"header on row {header_row}")
    start = int(np.searchsorted(grid.row_numbers, header_row, side="right"))
    body = _remove_footnotes(grid.select_rows(slice(start, None)), context)
    if not len(body):
        problem = "there are no rows of data below the header. Check the file, or set header_row=."
        raise context.create_error(problem, Cause.INSUFFICIENT_DATA)
    if header_row == 0:
        body = body.with_headings([f"column {number}" for number in body.column_numbers])
        return _remove_empty_columns(body, np.zeros(body.width, bool))
    if not start or grid.row_numbers[start - 1] != header_row:
        problem = f"header_row={header_row} is an empty row."
        raise context.create_error(problem, Cause.INVALID_ARGUMENT, argument="header_row")
    headings = _align_headings(grid.get_row(start - 1), int(grid.row_lengths[start - 1]), body, context)
    table = body.with_headings(headings)
    table = _remove_empty_columns(table, table.headings != "")
    table = _remove_annotation_rows(table, context)
    if is_inferred:
        _confirm_header(table, header_row, context)
    return table


def _reject_single_column(context: ReadContext) -> None:
    if "separator" not in context.settings:
        problem = "the sheet has one column only. Choose another sheet, or split its text into columns."
        raise context.create_error(problem, Cause.WRONG_SHAPE)
    choices = [Choice("one column, without site labels", {"label_column": False})]
    choices += [
        Choice(name, {"separator": separator})
        for separator, name in SEPARATORS.items()
        if separator != context.settings["separator"]
    ]
    raise context.create_question("only one column was found, so the separator may be wrong.", *choices)


def _find_header(grid: Grid) -> int:
    """Return the index of the first row that spans the table and is not a caption of the next row."""
    top = grid.select_rows(slice(_SEARCH_ROW_COUNT))
    filled = top.codes != 0
    counts = np.count_nonzero(filled, axis=1)
    ends = top.width - filled[:, ::-1].argmax(axis=1)
    full_end = np.sort(ends[2 * counts > counts.max()])
    full_end = full_end[(len(full_end) - 1) // 2]
    for row, below in pairwise(range(len(top))):
        cells = top.get_row(row)
        if counts[row] <= 2 and cells[filled[row].argmax()].endswith(":"):  # "Exported:", then a value
            continue
        has_corner = _has_corner(cells)
        is_adjacent = top.row_numbers[below] == top.row_numbers[row] + 1
        spans = ends[row] >= max(full_end - 1, 2) and 2 * counts[row] >= counts.max() - 1
        if not spans and not (has_corner and ends[below] >= full_end):
            continue
        names = cells[1 : ends[below]]
        is_partial = len(set(names) - {""}) < len(names) or not is_adjacent
        if not _could_be_header(top, below):
            return row
        if not is_partial and (has_corner or not _has_corner(top.get_row(below))):
            return row
        if has_corner and not is_adjacent and not _holds_names(top, below):
            return row
    return 0


def _has_corner(cells: list[str]) -> bool:
    return any(cells[1:]) and classify_heading(cells[0]) in (Role.SITE, Role.TAXON)


def _could_be_header(grid: Grid, index: int) -> bool:
    """Return whether a row holds distinct names, under a corner cell or above numbers."""
    cells = grid.get_row(index)
    names = [name for name in cells[1:] if name]
    if len(set(names)) < len(names) or 2 * len(names) < grid.width - 1:
        return False
    return _holds_names(grid, index) or _has_corner(cells)


def _holds_names(grid: Grid, index: int) -> bool:
    """Return whether a row has words, and nothing else, in the columns that hold numbers further down."""
    below = grid.kinds[index + 1 : index + 21, 1:]
    is_numeric = np.count_nonzero(below == Kind.NUMBER, axis=0) > np.count_nonzero(
        below > Kind.NUMBER, axis=0
    )
    above = grid.kinds[index, 1:][is_numeric]
    return bool((above == Kind.WORD).any() and not ((above == Kind.NUMBER) | (above == Kind.MISSING)).any())


def _remove_footnotes(body: Grid, context: ReadContext) -> Grid:
    """Remove rows of one cell each that follow the table after a blank row."""
    if not len(body) or np.count_nonzero(body.codes[-1]) > 1:
        return body
    full_rows = np.flatnonzero(np.count_nonzero(body.codes, axis=1) > 1)
    gaps = np.flatnonzero(np.diff(body.row_numbers) > 1)
    if not len(full_rows) or not len(gaps := gaps[gaps >= full_rows[-1]]):
        return body
    footnotes = ["".join(body.get_row(index)) for index in range(gaps[0] + 1, len(body))]
    if set(footnotes) & set(context.options.keep):
        return body
    context.add_warning(f"Left out the text below the table: {format_labels(footnotes, max_count=2)}.")
    return body.select_rows(slice(gaps[0] + 1))


def _align_headings(headings: list[str], field_count: int, body: Grid, context: ReadContext) -> list[str]:
    """Shift the headings right if the labels have none, as in the output of R's ``write.table``."""
    if headings[-1] and context.options.corner is None:
        return headings
    first, last = np.flatnonzero(body.codes.any(axis=0))[[0, -1]]
    shifted = [*headings[:first], "", *headings[first:-1]]
    if context.options.corner is not None:
        return headings if context.options.corner else shifted
    if (
        headings[last]
        or not (headings[first] and headings[last - 1])
        or np.mean(body.codes[:, last] > 0) <= 0.5
    ):
        return headings
    if field_count < body.column_numbers[last] and classify_heading(headings[first]) not in LABEL_ROLES:
        context.phrases.append("no heading above the labels")
        return shifted
    raise context.create_question(
        f"the header is one name short, so '{headings[first]}' could head the first column or the second.",
        Choice("it heads the first: the last column has no name", {"corner": True}),
        Choice("it heads the second: the labels have no heading", {"corner": False}),
    )


def _remove_empty_columns(table: Grid, has_heading: np.ndarray) -> Grid:
    if has_heading.all():
        return table
    is_used = has_heading | table.codes.any(axis=0)
    return table if is_used.all() else table.select_columns(is_used)


def _remove_annotation_rows(table: Grid, context: ReadContext) -> Grid:
    """Remove a row of units below the header, and repeats of the header."""
    first = table.get_row(0)
    is_unit = [text in ("", "-") or text.startswith(("(", "[")) for text in first]
    if (
        (all(is_unit) and first[0] != "-")
        or classify_heading(first[0]) is Role.DESCRIPTION
        or (is_unit[0] and _holds_names(table.select_rows(slice(21)), 0))
    ):
        units = format_labels(filter(None, first), max_count=3)
        context.add_warning(f"Left out row {table.row_numbers[0]}, which holds units or remarks ({units}).")
        table = table.select_rows(slice(1, None))
    candidates = np.flatnonzero(table.lexicon.texts[table.codes[:, 0]] == table.headings[0])
    if repeats := [index for index in candidates if table.get_row(index) == table.headings.tolist()]:
        context.add_warning(f"Left out {format_labels(table.row_numbers[repeats], 'row')}: the header again.")
        table = table.select_rows(np.delete(np.arange(len(table)), repeats))
    if not len(table):
        raise context.create_error("there are headings, but no rows of data.", Cause.INSUFFICIENT_DATA)
    return table


def _confirm_header(table: Grid, header_row: int, context: ReadContext) -> None:
    """Ask if the header resembles the data: it has measurements, or words that recur in their columns."""
    headings = table.headings.tolist()
    if not headings[0] or classify_heading(headings[0]) in LABEL_ROLES:
        return
    kind_by_text = dict(zip(table.lexicon.texts.tolist(), table.lexicon.kinds.tolist(), strict=True))
    values = [name for name in headings[1:] if name and kind_by_text[name] in (Kind.NUMBER, Kind.CODE)]
    # Distinct positive integers can be the names of sites or species.
    could_be_names = len(set(values)) == len(values) and all(
        name.isalnum() and name != "0" for name in values
    )
    has_measurements = 2 * len(values) >= sum(map(bool, headings[1:])) and not could_be_names
    text_columns = np.flatnonzero(table.is_text_column)
    has_word_above_numbers = any(
        kind_by_text[name] == Kind.WORD for name in table.headings[1:][~table.is_text_column[1:]]
    )
    if has_word_above_numbers and not has_measurements:
        return
    if has_measurements or any(
        headings[index] and headings[index] in table.get_column(index) for index in text_columns
    ):
        raise context.create_question(
            f"row {header_row} ({format_labels(headings, max_count=4)}) looks like data, not like a header.",
            Choice("the file has no header", {"header_row": 0}),
            Choice("these are the headings", {"header_row": header_row}),
        )
