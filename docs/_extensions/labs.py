"""Convert each lab to a page, with its saved outputs and with its solutions collapsed."""

import base64
from pathlib import Path

from nbformat import NotebookNode
from sphinx.application import Sphinx

from ordilab.course.exercises.checking import SOLUTION_HEADING
from ordilab.course.notebooks import is_solution, read_notebook

from .files import ROOT, write_generated_files
from .markup import format_directive, format_fence, format_image
from .repository_links import rewrite_links

_NOTE = (
    "This page shows the notebook's saved outputs, with a picture in place of each widget. To use the "
    "widgets and check your answers, [install ordilab](/install.md), which includes the labs, or "
    "[download this notebook](path:/../labs/{name})."
)


def convert_notebook(path: Path) -> dict[str, str | bytes]:
    """Return the page of the notebook at ``path`` and its pictures, by file name."""
    cells = read_notebook(path).cells
    files: dict[str, str | bytes] = {}
    blocks = []
    for cell_index, cell in enumerate(cells):
        if cell.cell_type == "markdown":
            blocks.append(rewrite_links(cell.source, path.parent))
            continue
        if cell.cell_type != "code":
            continue
        cell_blocks = [format_fence("python", cell.source.removeprefix(f"{SOLUTION_HEADING}\n"))]
        for output_index, output in enumerate(cell.outputs):
            if png := output.get("data", {}).get("image/png"):
                name = f"{path.stem}-{cell_index}-{output_index}.png"
                files[name] = base64.b64decode(png)
                image = format_image(name, output.data.get("text/plain", ""))
                cell_blocks.append(format_directive("container", "picture", image))
            else:
                cell_blocks.append(_format_output(output))
        if is_solution(cell):
            cell_blocks = [
                '<details class="solution"><summary>Solution</summary>',
                *cell_blocks,
                "</details>",
            ]
        blocks += cell_blocks
    if any(cell.cell_type == "code" for cell in cells):
        # The note ends the introduction, even if the first cell continues into a section.
        introduction, heading, section = blocks[0].partition("\n## ")
        note = format_directive("note", body=_NOTE.format(name=path.name))
        blocks[0] = f"{introduction}\n\n{note}\n{heading}{section}"
    return files | {f"{path.stem}.md": "\n\n".join(blocks) + "\n"}


def _format_output(output: NotebookNode) -> str:
    if html := output.get("data", {}).get("text/html"):
        return format_directive("raw", "html", f'<div class="output">{html}</div>')
    text = output.text if output.output_type == "stream" else output.data["text/plain"]
    return format_directive("code-block", "text", text, class_="output")


def _generate_pages(app: Sphinx) -> None:
    files: dict[str, str | bytes] = {}
    for path in ROOT.glob("labs/*.ipynb"):
        files |= convert_notebook(path)
    write_generated_files(app.srcdir / "labs", files)


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("builder-inited", _generate_pages)
    return {"parallel_read_safe": True}
