"""Measure the sheets of an .xls workbook, all of which calamine allocates in full as it opens the file."""

import io
import struct

import olefile

XLS_SIGNATURE = b"\xd0\xcf\x11\xe0"

# Record types of the BIFF format, from Microsoft's specification [MS-XLS].
_BEGIN_SHEET, _PASSWORD, _NUMBER_RUN = 0x0809, 0x002F, 0x00BD
_CELL_RECORDS = frozenset({0x0006, 0x00D6, 0x00FD, 0x0203, 0x0204, 0x0205, 0x027E, _NUMBER_RUN})
_TWO_INTEGERS = struct.Struct("<HH")


def count_xls_cells(content: bytes) -> int:
    """Return the number of cells in all sheets, each counted from A1, or 0 for any other kind of workbook."""
    if not content.startswith(XLS_SIGNATURE):
        return 0
    with olefile.OleFileIO(io.BytesIO(content)) as container:
        name = next(filter(container.exists, ("Workbook", "Book")), None)
        stream = b"" if name is None else container.openstream(name).read()
    offset = cell_count = row_count = column_count = 0
    while offset + 8 <= len(stream):
        record_type, length = _TWO_INTEGERS.unpack_from(stream, offset)
        if record_type in _CELL_RECORDS:
            row, column = _TWO_INTEGERS.unpack_from(stream, offset + 4)
            width = (length - 6) // 6 if record_type == _NUMBER_RUN else 1
            row_count, column_count = max(row_count, row + 1), max(column_count, column + width)
        elif record_type == _BEGIN_SHEET:
            cell_count, row_count, column_count = cell_count + row_count * column_count, 0, 0
        elif record_type == _PASSWORD:  # the cells are encrypted, and calamine refuses the file
            return 0
        offset += 4 + length
    return cell_count + row_count * column_count
