"""Build the sidebar from the lists of links under "Contents" in index.md."""

import re

from sphinx.application import Sphinx

from .markup import format_directive


def _append_toctrees(_app: Sphinx, docname: str, source: list[str]) -> None:
    if docname != "index":
        return
    contents = source[0].partition("\n## Contents\n")[2]
    for part in contents.split("\n### ")[1:]:
        links = re.findall(r"^- \[(.+?)\]\((.+?)\.md\)", part, re.MULTILINE)
        entries = "\n".join(f"{title} <{target}>" for title, target in links)
        toctree = format_directive("toctree", body=entries, caption=part.partition("\n")[0], hidden="")
        source[0] += f"\n{toctree}\n"


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("source-read", _append_toctrees)
    return {"parallel_read_safe": True}
