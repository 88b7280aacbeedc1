"""Load a file as a grid, and apply the layout that PC-ORD, JUICE, QIIME or mothur declares."""

import numpy as np

from ..._utils.formatting import format_count, format_labels
from ...data.headings import Role, classify_heading
from ...exceptions import Cause
from .canoco import is_canoco, parse_canoco
from .context import Format, Orientation, ReadContext
from .grid import Grid
from .header import extract_table
from .questions import Choice
from .text import decode_text, parse_delimited, split_lines
from .vocabulary import TableKind
from .workbooks import WORKBOOK_SIGNATURES, parse_workbook

_JUICE_DIVIDER = "Table head:"
_QIIME_TYPES = "#q2:types"
_QIIME_SAMPLE_HEADINGS = ("#sampleid", "#sample id", "sample-id")
_PREVIEW_SIZE = 12


def load_grid(context: ReadContext, kind: TableKind) -> Grid:
    """Return all cells of the file, or of one sheet."""
    if context.file.content.startswith(WORKBOOK_SIGNATURES):
        grid = parse_workbook(context, kind)
    else:
        lines = split_lines(decode_text(context))
        grid = parse_canoco(lines, context) if is_canoco(lines) else parse_delimited(lines, context)
    if not len(grid):
        raise context.create_error("the file is empty. Save or export it again.", Cause.INSUFFICIENT_DATA)
    first_rows: list[list[str]] = [[] for _ in range(min(_PREVIEW_SIZE, grid.row_numbers[-1]))]
    for number, codes in zip(grid.row_numbers[:_PREVIEW_SIZE].tolist(), grid.codes, strict=False):
        if number <= _PREVIEW_SIZE:
            first_rows[number - 1] = grid.lexicon.texts[codes[:_PREVIEW_SIZE]].tolist()
    context.first_rows = first_rows
    return grid


def load_table(context: ReadContext, kind: TableKind) -> Grid:
    """Return the body of the file's table under its headings."""
    grid = load_grid(context, kind)
    first_cells = grid.get_column(0)
    if context.format is Format.CANOCO:
        return extract_table(grid, context, header_row=1)
    if _is_pcord(grid):
        return _extract_pcord(grid, context)
    if first_cells[0].startswith("Table from") or _JUICE_DIVIDER in first_cells:
        return _extract_juice(grid, kind, context)
    if [cell.lower() for cell in grid.get_row(0)[:3]] == ["label", "group", "numotus"]:
        return _extract_mothur(grid, context)
    for index, cell in enumerate(map(str.lower, first_cells[:20])):
        if cell.replace(" ", "") == "#otuid":
            _declare_format(context, Format.QIIME, "columns", first_cells[index])
            return extract_table(grid, context, int(grid.row_numbers[index]))
        is_typed = first_cells[index + 1 : index + 2] == [_QIIME_TYPES]
        if kind is TableKind.ENV and (cell in _QIIME_SAMPLE_HEADINGS or is_typed):
            return _extract_qiime_metadata(grid, index, context)
    return extract_table(grid, context)


def _declare_format(context: ReadContext, program: Format, sites: Orientation, labels: str | None) -> None:
    context.phrases.append(f"{program}'s layout")
    context.format, context.declared_sites, context.declared_label_column = program, sites, labels


def _is_pcord(grid: Grid) -> bool:
    """PC-ORD has two rows that count the rows and the columns, then one with the type of each column."""
    if len(grid) < 5 or not all(text.isdecimal() for text in grid.lexicon.texts[grid.codes[:2, 0]]):
        return False
    return {cell.upper() for cell in grid.get_row(2)} <= {"Q", "C", "M", ""}


def _extract_pcord(grid: Grid, context: ReadContext) -> Grid:
    table = extract_table(grid, context, int(grid.row_numbers[3]))
    is_transposed = classify_heading(grid.get_row(0)[1]) is Role.TAXON
    _declare_format(context, Format.PCORD, "columns" if is_transposed else "rows", table.headings[0])
    row_count, column_count = map(int, grid.get_column(0)[:2])
    if (row_count, column_count) != (len(table), table.width - 1) and context.options.last_row is None:
        raise context.create_error(
            f"its first rows declare {row_count} rows and {column_count} columns, but it holds {len(table)} "
            f"and {table.width - 1}. Correct those counts, or export it again.",
            Cause.WRONG_SHAPE,
        )
    types = zip(table.headings[1:], filter(None, grid.get_row(2)), strict=False)
    context.declared_factors = [heading for heading, code in types if code.upper() == "C"]
    return table


def _extract_juice(grid: Grid, kind: TableKind, context: ReadContext) -> Grid:
    """JUICE has species in rows, with the layer in the second column. The environment follows a divider."""
    first_cells = grid.get_column(0)
    end = first_cells.index(_JUICE_DIVIDER) if _JUICE_DIVIDER in first_cells else len(grid)
    if kind is TableKind.ENV:
        if end == len(grid):
            problem = (
                f"this JUICE table has no '{_JUICE_DIVIDER}' part. Export it again with its header data."
            )
            raise context.create_error(problem, Cause.INSUFFICIENT_DATA)
        table = extract_table(grid.select_rows(slice(end + 1, None)), context)
        _declare_format(
            context, Format.JUICE, "rows", "Releve number" if "Releve number" in table.headings else None
        )
        return table
    header_row = int(grid.row_numbers[first_cells.index("")]) if "" in first_cells[:end] else None
    table = extract_table(grid.select_rows(slice(end)), context, header_row)
    _declare_format(context, Format.JUICE, "columns", table.headings[0])
    if table.width > 1 and not table.headings[1]:
        return table.with_headings([table.headings[0], "layer", *table.headings[2:]])
    return table


def _extract_mothur(grid: Grid, context: ReadContext) -> Grid:
    """A shared file holds one table for each OTU definition, which its first column names."""
    table = extract_table(grid, context, int(grid.row_numbers[0]))
    _declare_format(context, Format.MOTHUR, "rows", table.headings[1])
    definitions = table.get_column(0)
    context.sheets = names = list(dict.fromkeys(definitions))
    if len(names) > 1:
        if (name := str(context.options.sheet)) not in names:
            choices = (Choice(f"label {name}", {"sheet": name}) for name in names)
            raise context.create_question(
                f"it holds a table for each of {format_labels(names, 'label')}.", *choices
            )
        context.settings["sheet"] = name
        context.phrases.append(f"label {name}")
        table = table.select_rows(np.array(definitions) == name)
    is_kept = table.codes.any(axis=0)  # coarser definitions have fewer OTUs
    is_kept[[0, 2]] = False
    return table.select_columns(is_kept)


def _extract_qiime_metadata(grid: Grid, header_index: int, context: ReadContext) -> Grid:
    """Below the header, one row may declare the types, and the other rows that start with # are comments."""
    first_cells, headings = grid.get_column(0), grid.get_row(header_index)
    _declare_format(context, Format.QIIME, "rows", headings[0])
    if _QIIME_TYPES in first_cells:
        types = zip(headings, grid.get_row(first_cells.index(_QIIME_TYPES)), strict=True)
        context.declared_factors = [heading for heading, name in types if name.lower() == "categorical"]
    is_comment = np.array([cell.startswith("#") for cell in first_cells])
    is_comment[: header_index + 1] = False
    if comment_count := int(is_comment.sum()) - first_cells.count(_QIIME_TYPES):
        context.notes.append(f"Left out {format_count(comment_count, 'comment row')}.")
    return extract_table(grid.select_rows(~is_comment), context, int(grid.row_numbers[header_index]))
