"""Run each example in gallery.md, and put the ``figure`` that it creates above its code."""

import io
import re

from docutils.nodes import make_id
from matplotlib.figure import Figure
from sphinx.application import Sphinx

from .files import note_package_dependency, write_generated_files
from .markup import format_directive, format_image

_CSS_PIXELS_PER_INCH = 96


def run_example(title: str, code: str) -> Figure:
    """Run ``code`` in an empty namespace, as a reader who copies it would, and return its ``figure``."""
    namespace: dict[str, object] = {}
    exec(compile(code, f"gallery.md: {title}", "exec"), namespace)
    figure = namespace.get("figure")
    if not isinstance(figure, Figure):
        raise TypeError(f"The example {title!r} must assign a matplotlib Figure to the name 'figure'.")
    return figure


def _encode_png(figure: Figure) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=2 * _CSS_PIXELS_PER_INCH)  # for dense screens
    return buffer.getvalue()


def _insert_figures(app: Sphinx, docname: str, source: list[str]) -> None:
    if docname != "gallery":
        return
    note_package_dependency(app.env)
    introduction, *sections = re.split(r"^(?=## )", source[0], flags=re.MULTILINE)
    files, thumbnails, illustrated_sections = {}, [], []
    for section in sections:
        title = section.partition("\n")[0].removeprefix("## ")
        description, fence, remainder = section.partition("```python\n")
        figure, name = run_example(title, remainder.partition("```")[0]), make_id(title)
        files[f"{name}.png"] = _encode_png(figure)
        width = f"{figure.get_figwidth() * _CSS_PIXELS_PER_INCH:.0f}px"
        image = format_directive("image", f"gallery/{name}.png", alt=title, width=width)
        picture = format_directive("container", "picture", image)
        illustrated_sections.append(f"{description}{picture}\n\n{fence}{remainder}")
        thumbnails.append(f"- [{format_image(f'gallery/{name}.png', '')} {title}](#{name})")
    write_generated_files(app.srcdir / "gallery", files)
    overview = format_directive("container", "thumbnails", "\n".join(thumbnails))
    source[0] = "\n\n".join([introduction, overview, *illustrated_sections])


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("source-read", _insert_figures)
    return {"parallel_read_safe": True}
