"""The paths of the repository, and the files that the build generates in the source directory."""

from collections.abc import Mapping
from pathlib import Path

from sphinx.environment import BuildEnvironment

ROOT = Path(__file__).parents[2]


def write_generated_files(directory: Path, contents: Mapping[str, str | bytes]) -> None:
    """Make ``contents``, by file name, the only files in ``directory``.

    An unchanged file keeps its modification time, so that Sphinx does not read it again.
    """
    directory.mkdir(exist_ok=True)
    for path in directory.iterdir():
        if path.name not in contents:
            path.unlink()
    for name, content in contents.items():
        path, data = directory / name, content.encode() if isinstance(content, str) else content
        if not path.exists() or path.read_bytes() != data:
            path.write_bytes(data)


def note_package_dependency(env: BuildEnvironment) -> None:
    """Read the current page again whenever a file of the package changes."""
    for path in (ROOT / "ordilab").rglob("*.*"):
        if path.suffix in {".py", ".js", ".css", ".csv"}:
            env.note_dependency(path)
