"""Turn the relative links that work on a repository host into links within the site.

The labs and the Markdown files in ``EXTERNAL_PAGES`` become pages. MyST makes any other file a download.
"""

import os
import re
from pathlib import Path

from sphinx.application import Sphinx

from .files import ROOT, write_generated_files

EXTERNAL_PAGES = {
    ROOT / "CHANGELOG.md": "changelog.md",
    ROOT / "ordilab/datasets/data/NOTICE.md": "data-licences.md",
}

_LINK_PATH = re.compile(r"(?<=\]\()[\w.][\w./-]*(?=[#)])")


def rewrite_links(text: str, directory: Path) -> str:
    """Rewrite the links of Markdown ``text`` from ``directory`` as paths from the root of the site."""

    def rewrite_path(match: re.Match[str]) -> str:
        target = (directory / match[0]).resolve()
        if not target.is_file():
            return match[0]  # code such as functions[0](x), or a broken link that MyST reports
        if target in EXTERNAL_PAGES:
            return f"/project/{EXTERNAL_PAGES[target]}"
        if target == ROOT / "README.md":
            return "/index.md"
        if target.parent == ROOT / "labs":
            return f"/labs/{target.stem}.md"
        return f"/{Path(os.path.relpath(target, ROOT / 'docs')).as_posix()}"

    return _LINK_PATH.sub(rewrite_path, text)


def _copy_external_pages(app: Sphinx) -> None:
    pages = {
        name: rewrite_links(path.read_text(encoding="utf-8"), path.parent)
        for path, name in EXTERNAL_PAGES.items()
    }
    write_generated_files(app.srcdir / "project", pages)


def _rewrite_page_links(_app: Sphinx, docname: str, source: list[str]) -> None:
    if "/" not in docname:  # the generated pages are in subdirectories
        source[0] = rewrite_links(source[0], ROOT / "docs")


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("builder-inited", _copy_external_pages)
    app.connect("source-read", _rewrite_page_links, priority=100)  # before the other extensions read links
    return {"parallel_read_safe": True}
