import csv
import io
import os

import pandas as pd
import pytest

from ordilab.io.export import to_csv_text, write_atomically, write_csv


def export_cells(table):
    return list(csv.reader(io.StringIO(to_csv_text(table), newline="")))


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1", "\r=1"])
def test_formulas_are_escaped_in_cells_and_labels(text):
    table = pd.DataFrame({text: [text], "class": pd.Categorical([text])}, pd.Index([text], name=text))
    safe = f"'{text}"
    assert export_cells(table) == [[safe, safe, "class"], [safe, safe, safe]]
    assert table.index[0] == table.iloc[0, 0] == text


def test_multiindex_and_series_are_escaped():
    index = pd.MultiIndex.from_tuples([("=a", 1)], names=["@b", "level"])
    assert export_cells(pd.Series([2], index, name="=c")) == [["'@b", "level", "'=c"], ["'=a", "1", "2"]]


def test_numbers_and_ordinary_text_are_untouched():
    table = pd.DataFrame({"x": [-1 / 3, None], "name": ['a,"b"\nc', "-1.5"]}, ["-2", "Väre"])
    assert export_cells(table)[1:] == [["-2", repr(-1 / 3), 'a,"b"\nc'], ["Väre", "", "-1.5"]]


def test_csv_round_trip(tmp_path):
    table = pd.DataFrame({"é": [0.1, 2.0]}, pd.Index(["a", "b"], name="site"))
    pd.testing.assert_frame_equal(pd.read_csv(write_csv(tmp_path / "t.csv", table), index_col=0), table)


def test_interrupted_write_preserves_the_existing_file(tmp_path, monkeypatch):
    path = write_atomically(tmp_path / "result", "old")

    def raise_interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(os, "fsync", raise_interrupt)
    with pytest.raises(KeyboardInterrupt):
        write_atomically(path, "new")
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def test_locked_file_is_named_and_preserved(tmp_path, monkeypatch):
    path = write_atomically(tmp_path / "scores.csv", "old")

    def deny_access(source, _target):  # as Windows does while a spreadsheet program has the file open
        raise PermissionError(13, "Access is denied", source)

    monkeypatch.setattr(os, "replace", deny_access)
    with pytest.raises(PermissionError, match=r"scores\.csv"):
        write_atomically(path, "new")
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def test_replacing_keeps_permissions_and_links(tmp_path):
    path, link = write_atomically(tmp_path / "result", b"old"), tmp_path / "link"
    path.chmod(0o600)
    link.symlink_to(path)
    write_atomically(link, "new")
    assert (path.read_text(), path.stat().st_mode & 0o777, link.is_symlink()) == ("new", 0o600, True)


def test_invalid_path_is_rejected(tmp_path):
    with pytest.raises(FileNotFoundError):
        write_atomically(tmp_path / "absent" / "result", "")
    with pytest.raises(IsADirectoryError):
        write_atomically(tmp_path, "")
