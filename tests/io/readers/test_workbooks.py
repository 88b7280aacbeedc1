import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pytest

import ordilab as ol
from ordilab.exceptions import Cause
from ordilab.io.readers import File, read_file, workbooks
from ordilab.io.readers.xls import count_xls_cells
from tests.assertions import expect_error
from tests.io.readers.answers import get_choices
from tests.io.readers.samples import VALUES, assert_clean

ROWS = [[None, "Poa", "Carex", "Salix"], *([site, *row] for site, row in zip("ABCD", VALUES, strict=True))]


def test_sheet_is_found_among_notes_and_design(write_workbook):
    design = [["plot", "dose"], ["A", 1], ["B", 2], ["C", 1], ["D", 2]]
    offset = [["Title"], [], *([None, *row] for row in ROWS)]
    path = write_workbook(Info=[["About"], ["the survey"]], data=offset, design=design)
    outcome = read_file(File(path.name, path.read_bytes()), "species")
    assert_clean(outcome.table)
    assert (outcome.settings["sheet"], outcome.settings["header_row"]) == ("data", 3)
    assert ol.read_env(path)["dose"].tolist() == [1, 2, 1, 2]


def test_similar_sheets_are_a_question(write_workbook):
    path = write_workbook(y2023=ROWS[:4], y2024=ROWS)
    expected = [{"sheet": "y2023"}, {"sheet": "y2024"}]
    assert get_choices(ol.read_species, path) == get_choices(ol.read_species, path, sheet="y2025") == expected
    assert_clean(ol.read_species(path, sheet="y2024"))
    assert_clean(ol.read_species(path, sheet=1))


def test_dictionary_is_recognized_by_its_entries(write_workbook):
    data = [["plot", "pH", "use"], ["A", 5, "hay"], ["B", 6, "cow"], ["C", 7, "hay"]]
    dictionary = [["kenttä", "selite"], ["plot", "label"], ["pH", "in water"], ["use", "land use"]]
    assert ol.read_env(write_workbook(Metadata=dictionary, Taul1=data)).columns.tolist() == ["pH", "use"]


def test_spreadsheet_error_is_not_a_blank(write_workbook):
    with expect_error(Cause.AMBIGUOUS_FILE, labels=["#DIV/0!"]):
        ol.read_species(write_workbook(data=[*ROWS, ["E", "#DIV/0!", 1, 1]]), blanks="absent")


def test_formula_without_a_value_is_missing_on_request(write_workbook):
    path = write_workbook(data=[*ROWS, ["E", 1, 1, "=1+1"]])
    (choice,) = get_choices(ol.read_species, path, blanks="absent")
    with pytest.warns(ol.DataWarning):
        assert np.isnan(ol.read_species(path, blanks="absent", **choice).loc["E", "Salix"])


def test_distant_xlsx_cell_is_rejected_before_the_sheet_is_loaded(tmp_path, monkeypatch):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["BR1048576"] = 1
    book.save(tmp_path / "book.xlsx")
    opened = workbooks.CalamineWorkbook.from_path(tmp_path / "book.xlsx")

    class MetadataOnly:  # has no method that loads a sheet
        sheets_metadata = opened.sheets_metadata
        from_filelike = classmethod(lambda cls, stream: cls())

    monkeypatch.setattr(workbooks, "CalamineWorkbook", MetadataOnly)
    with expect_error(Cause.SIZE_LIMIT):
        ol.read_species(tmp_path / "book.xlsx")


def write_ods(path, rows):
    namespaces = 'xmlns:office="office" xmlns:table="table" xmlns:text="text"'
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", '<manifest:manifest xmlns:manifest="manifest"/>')
        table = f'<table:table table:name="data">{rows}</table:table>'
        archive.writestr(
            "content.xml", f"<office:document-content {namespaces}>{table}</office:document-content>"
        )
    return path


def format_ods_row(cells):
    template = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    return f"<table:table-row>{''.join(map(template.format, cells))}</table:table-row>"


def test_ods_size_counts_only_cells_up_to_the_last_value(tmp_path, monkeypatch):
    table = "".join(map(format_ods_row, [["site", *ROWS[0][1:]], *ROWS[1:]]))
    padding = '<table:table-row table:number-rows-repeated="1000000"><table:table-cell/></table:table-row>'
    assert_clean(ol.read_species(write_ods(tmp_path / "padded.ods", table + padding)))
    monkeypatch.setattr(workbooks, "CalamineWorkbook", None)  # opening would allocate the sheet
    with expect_error(Cause.SIZE_LIMIT):
        ol.read_species(write_ods(tmp_path / "distant.ods", table + padding + format_ods_row(range(70))))


# Both files were written with xlwt. The second adds two sheets with a cell each at A1 and IV65536.
SMALL_XLS, STRAY_CELLS_XLS = (Path(__file__).with_name(name) for name in ("small.xls", "stray_cells.xls"))


def test_xls_is_measured_before_it_is_opened(monkeypatch):
    assert count_xls_cells(SMALL_XLS.read_bytes()) == 5 * 4
    assert ol.read_species(SMALL_XLS).loc["B"].tolist() == [0, 2, 5]
    monkeypatch.delattr(workbooks, "CalamineWorkbook")
    with expect_error(Cause.SIZE_LIMIT):
        ol.read_species(STRAY_CELLS_XLS, sheet="species")


@pytest.mark.parametrize("length", [4, 100, 600, 3000])
def test_truncated_xls_is_unreadable(length):
    outcome = read_file(File("book.xls", SMALL_XLS.read_bytes()[:length]), "species")
    assert outcome.error.cause is Cause.UNREADABLE_FILE
