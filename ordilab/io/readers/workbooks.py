"""Select a sheet of a workbook, and convert its cells to text."""

import datetime
import io
import struct
import zipfile
import zlib
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError

import numpy as np
from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from ..._utils.formatting import format_labels
from ...data.headings import Role, classify_heading
from ...data.limits import validate_size
from ...exceptions import DataError
from .context import ReadContext
from .grid import Grid, build_grid
from .ods import count_ods_cells
from .questions import Choice
from .text import normalize_text
from .tokens import Kind
from .vocabulary import SHEET_NAMES, TableKind
from .xls import XLS_SIGNATURE, count_xls_cells
from .xlsx import parse_column_letters, scan_sheet

MAX_SHEET_CELLS = 20_000_000
WORKBOOK_SIGNATURES = (b"PK\x03\x04", XLS_SIGNATURE)  # the first is that of .xlsx and .ods
UNCOMPUTED_MARK = "#FORMULA"

# olefile raises OSError, ValueError and struct.error for a damaged container.
_PARSER_ERRORS = (
    CalamineError,
    zipfile.BadZipFile,
    zlib.error,
    ParseError,
    ExpatError,
    KeyError,
    OSError,
    ValueError,
    struct.error,
)
_SAMPLE_ROW_COUNT = 60
_HEADER_ROW_COUNT = 5  # how far down a sheet its header is looked for when sheets are compared


def parse_workbook(context: ReadContext, kind: TableKind) -> Grid:
    """Return the cells of the given or the inferred sheet."""
    try:
        _validate_sheet_size(count_ods_cells(context.file.content))
        _validate_sheet_size(count_xls_cells(context.file.content), "an .xls workbook")
        book = CalamineWorkbook.from_filelike(io.BytesIO(context.file.content))
        name = _select_sheet(book, kind, context)
        context.settings["sheet"] = name
        context.phrases.append(f"sheet '{name}'")
        key = (name, context.options.decimal, UNCOMPUTED_MARK in context.options.missing)
        if key not in context.grid_cache:
            context.grid_cache[key] = _load_sheet(book, name, context)
    except DataError:
        raise
    except _PARSER_ERRORS as error:
        problem = f"the workbook cannot be opened ({error}). Save it again as .xlsx, with no password."
        raise context.create_error(problem) from None
    return context.grid_cache[key]


def _select_sheet(book: CalamineWorkbook, kind: TableKind, context: ReadContext) -> str:
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    context.sheets = names = [sheet.name for sheet in sheets]
    requested = context.options.sheet
    if isinstance(requested, int) and 0 <= requested < len(names):
        return names[requested]
    if requested in names:
        return str(requested)
    visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    if requested is not None:
        question, candidates = f"there is no sheet {requested!r}.", visible or names
    elif len(visible) == 1:
        return visible[0]
    else:
        candidates, is_certain = _rank_sheets(book, visible, kind, context)
        if is_certain:
            return candidates[0]
        candidates = candidates or names
        question = f"the table could be on any of {format_labels(candidates, 'sheet')}."
    raise context.create_question(
        question, *(Choice(f"sheet {name}", {"sheet": name}) for name in candidates)
    )


def _rank_sheets(
    book: CalamineWorkbook, names: list[str], kind: TableKind, context: ReadContext
) -> tuple[list[str], bool]:
    """Return the sheets that hold a table, the likeliest first, and whether the first is certain."""
    samples, oversized = {}, []
    for name in names:
        try:
            sample = _load_sheet(book, name, context, _SAMPLE_ROW_COUNT)
        except DataError:
            oversized.append(name)
            continue
        if np.count_nonzero(np.count_nonzero(sample.codes, axis=1) > 1) > 2:
            samples[name] = sample
    dictionaries = [name for name in samples if _is_dictionary(name, samples)]
    tables = [name for name in samples if name not in dictionaries]
    numeric = {name for name in tables if _holds_abundances(samples[name])}
    is_env = kind is TableKind.ENV
    other_names = SHEET_NAMES[TableKind.SPECIES if is_env else TableKind.ENV]
    named = [name for name in tables if SHEET_NAMES[kind].search(name) and (is_env or name in numeric)]
    eligible = named or [name for name in tables if not other_names.search(name)] or tables
    ranked = sorted(tables, key=lambda name: (name not in eligible, (name in numeric) == is_env))
    # A sheet of factors resembles a dictionary of a species table that has its sites in columns.
    is_doubtful = not named and is_env and bool(dictionaries) and set(eligible) <= numeric
    return ranked + oversized + dictionaries, len(eligible) == 1 and not is_doubtful and not oversized


def _is_dictionary(name: str, samples: dict[str, Grid]) -> bool:
    """Return whether a sheet describes, in words, the columns of another sheet."""
    sheet = samples[name]
    if np.count_nonzero(sheet.kinds == Kind.WORD) < np.count_nonzero(sheet.kinds == Kind.NUMBER):
        return False
    if {Role.VARIABLE, Role.DESCRIPTION} <= set(map(classify_heading, sheet.get_row(0))):
        return True
    entries = set(sheet.get_column(0)[1:]) - {""}
    return any(
        2 * len(entries.intersection(other.get_row(index))) > len(entries)
        for other in samples.values()
        if other is not sheet
        for index in range(min(len(other), _HEADER_ROW_COUNT))
    )


def _holds_abundances(sheet: Grid) -> bool:
    """Return whether a sheet is a block of values, or has the headings of species records."""
    if {Role.SITE, Role.TAXON} <= set(map(classify_heading, sheet.get_row(0))):
        return True
    return bool(np.mean(sheet.kinds[len(sheet) // 2 :, 1:] == Kind.WORD) <= 0.1)


def _load_sheet(
    book: CalamineWorkbook, name: str, context: ReadContext, row_count: int | None = None
) -> Grid:
    scan = scan_sheet(context.file.content, name)
    _validate_sheet_size(scan.cell_count)
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    last_row, last_column = sheet.end or (0, 0)
    _validate_sheet_size((last_row + 1) * (last_column + 1))
    uncomputed = scan.uncomputed_cells if row_count is None else []
    if uncomputed and UNCOMPUTED_MARK not in context.options.missing:
        references = [f"{letters}{number}" for letters, number in uncomputed]
        raise context.create_question(
            f"the formulas in {format_labels(references, 'cell', max_count=4)} have no stored value. "
            "Open the workbook in a spreadsheet program and save it, which computes them.",
            context.create_list_choice("read those cells as missing", missing=[UNCOMPUTED_MARK]),
            labels=references,
        )
    decimal = context.options.decimal or "."
    cells = sheet.to_python(skip_empty_area=False, nrows=row_count, preserve_errors=True)
    rows = [[_format_cell(cell, decimal) for cell in row] for row in cells]
    for letters, number in uncomputed:
        column_number = parse_column_letters(letters)
        rows += [[] for _ in range(number - len(rows))]
        rows[number - 1] += [""] * (column_number - len(rows[number - 1]))
        rows[number - 1][column_number - 1] = "NA"
    return build_grid(rows)


def _validate_sheet_size(cell_count: int, subject: str = "a sheet") -> None:
    hint = "Delete stray cells far from the table, or save it as CSV."
    validate_size(cell_count, MAX_SHEET_CELLS, "cells", f"Reading {subject}", hint)


def _format_cell(cell: object, decimal: str) -> str:
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() else repr(cell).replace(".", decimal)
    if isinstance(cell, CellError):
        return cell.value
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return cell.date().isoformat()
    return normalize_text(str(cell))
