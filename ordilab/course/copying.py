"""Copy the labs to a student's directory, and report which existing copies are out of date."""

import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path

import nbformat

from .._utils.formatting import format_count
from ..exceptions import DataError
from .notebooks import format_notebook, is_solution, read_notebook

_PACKAGE_DIRECTORY = Path(__file__).parents[1]
_VERSION_KEY = "ordilab_lab_version"


@dataclass
class CopyReport:
    directory: Path
    copied: list[Path] = field(default_factory=list)
    kept: list[Path] = field(default_factory=list)
    outdated: list[Path] = field(default_factory=list)  # those kept that came from another version of the lab
    with_solutions: list[Path] = field(default_factory=list)  # those kept that hold one, or are unreadable

    def describe(self) -> str:
        text = f"Copied {format_count(len(self.copied), 'lab')} to {self.directory}."
        if self.kept:
            text += f" Kept the {len(self.kept)} already there."
        if self.outdated:
            text += (
                f"\nThis ordilab has a newer version of: {', '.join(path.name for path in self.outdated)}.\n"
                "Your copies were not changed. To get a new version, rename your copy and run this command "
                "again, or copy all the labs to a new directory with: ordilab labs NEW_DIRECTORY"
            )
        return text


def find_labs() -> list[Path]:
    """Return the labs of the installed wheel, or of the checkout from which the package runs."""
    installed = _PACKAGE_DIRECTORY / "labs"
    return sorted((installed if installed.is_dir() else _PACKAGE_DIRECTORY.parent / "labs").glob("*.ipynb"))


def copy_labs(directory: Path, solutions: bool = True) -> CopyReport:
    """Copy the labs that ``directory`` lacks. No file is overwritten."""
    directory.mkdir(parents=True, exist_ok=True)
    report = CopyReport(directory)
    for source in find_labs():
        notebook, target = read_notebook(source), directory / source.name
        version = notebook.metadata[_VERSION_KEY] = _compute_version(notebook)
        notebook.cells = [cell for cell in notebook.cells if solutions or not is_solution(cell)]
        if _create_file(target, format_notebook(notebook)):
            report.copied.append(target)
            continue
        report.kept.append(target)
        try:
            existing = read_notebook(target)
            has_solutions = any(map(is_solution, existing.cells))
        except DataError, OSError, AttributeError, TypeError:  # nbformat lets malformed cells through
            report.with_solutions.append(target)
            continue
        if has_solutions:
            report.with_solutions.append(target)
        if existing.metadata.get(_VERSION_KEY) != version:
            report.outdated.append(target)
    return report


def _compute_version(notebook: nbformat.NotebookNode) -> str:
    """Hash the text and code, but not the outputs, which change without any benefit to a student."""
    return hashlib.sha256(json.dumps([cell.source for cell in notebook.cells]).encode()).hexdigest()[:12]


def _create_file(path: Path, text: str) -> bool:
    """Write a new file, and return False if it exists. A failed write leaves no partial file."""
    try:
        file = path.open("x", encoding="utf-8")
    except FileExistsError:
        return False
    try:
        with file:
            file.write(text)
    except BaseException:
        path.unlink()
        raise
    return True
