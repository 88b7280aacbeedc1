"""Build part of the manual, with its real configuration, in a temporary directory."""

import shutil
import subprocess
import sys
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"


def build_pages(directory, pages, *patterns):
    """Build ``pages``, Markdown by file name, and the generated files that match ``patterns``.

    Return the finished process. The site is in ``directory / "site"``.
    """
    source = directory / "docs"
    shutil.copytree(DOCS / "pictures", source / "pictures")
    for name, text in ({"api.md": read_page("api.md")} | pages).items():
        (source / name).write_text(text, encoding="utf-8")
    options = ["--quiet", "--fail-on-warning", "--no-color", f"--conf-dir={DOCS}"]
    included = f"--define=include_patterns={','.join([*pages, *patterns])}"
    command = [sys.executable, "-m", "sphinx", *options, included, source, directory / "site"]
    return subprocess.run(command, capture_output=True, encoding="utf-8")


def read_page(name):
    return (DOCS / name).read_text(encoding="utf-8")
