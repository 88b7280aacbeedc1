"""Write CSV that spreadsheets cannot execute, and replace files atomically."""

import os
import re
import shutil
import uuid
from pathlib import Path

import pandas as pd

# A spreadsheet takes a cell that starts with one of these as a formula, unless it is a plain number.
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@]")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def to_csv_text(table: pd.DataFrame | pd.Series) -> str:
    """Format ``table`` as CSV at full precision. Text that looks like a formula gets an apostrophe."""
    frame = pd.DataFrame(table).copy()
    for index, dtype in enumerate(frame.dtypes):
        if dtype.kind not in "biufcmM":
            frame.isetitem(index, frame.iloc[:, index].astype(object).map(_escape_formula))
    frame = frame.set_axis(_escape_labels(frame.index)).set_axis(_escape_labels(frame.columns), axis=1)
    return frame.to_csv(lineterminator="\r\n")


def write_csv(path: str | os.PathLike[str], table: pd.DataFrame | pd.Series) -> Path:
    """Write ``to_csv_text(table)`` as UTF-8, with the byte order mark by which Excel recognizes it."""
    return write_atomically(path, to_csv_text(table).encode("utf-8-sig"))


def write_atomically(path: str | os.PathLike[str], content: str | bytes) -> Path:
    """Write a file so that an interruption leaves an existing file intact. Text is UTF-8."""
    path = Path(path).expanduser()
    target = path.resolve()  # so that a symbolic link is not replaced
    if not target.parent.is_dir():
        raise FileNotFoundError(f"Cannot write '{path}': there is no directory '{path.parent}'. Create it.")
    if target.is_dir():
        raise IsADirectoryError(f"Cannot write '{path}': it is a directory. Add a file name.")
    temporary_path = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with temporary_path.open("xb") as file:
            file.write(content.encode("utf-8") if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, temporary_path)
        temporary_path.replace(target)
    except PermissionError as error:  # its own message names the temporary file
        raise PermissionError(
            f"Cannot write '{path}': permission denied. Close it in other programs, or save elsewhere."
        ) from error
    finally:
        temporary_path.unlink(missing_ok=True)
    return path


def _escape_formula(value: object) -> object:
    if isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value):
        return f"'{value}"
    return value


def _escape_labels(labels: pd.Index) -> pd.Index:
    escaped = [
        tuple(map(_escape_formula, label)) if isinstance(label, tuple) else _escape_formula(label)
        for label in labels
    ]
    return (
        pd.Index(escaped).set_names([_escape_formula(name) for name in labels.names])
        if len(labels)
        else labels
    )
