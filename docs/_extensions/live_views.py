"""Replace the pictures in index.md with the widgets' own views, which run there without a kernel."""

import re

import anywidget
from sphinx.application import Sphinx

import ordilab as ol
from ordilab.widgets.core.standalone import format_view_scripts, serialize_view

from .files import note_package_dependency
from .markup import format_directive


def create_rotation_widget() -> ol.widgets.AxisRotation:
    return ol.widgets.AxisRotation(ol.datasets.three_species(), stage="axis 1", aim=[1, -0.2, 0.5])


def create_nmds_widget() -> ol.widgets.NMDSAnimation:
    return ol.widgets.NMDSAnimation(ol.datasets.bryce()[0], seed=5)


def _embed_views(app: Sphinx, docname: str, source: list[str]) -> None:
    if docname != "index":
        return
    note_package_dependency(app.env)
    views: dict[str, anywidget.AnyWidget] = {
        "axis-rotation": create_rotation_widget().cloud_view,
        "nmds": create_nmds_widget().player,
    }
    for name in views:
        picture = re.search(rf"^!\[.*\]\(.*pictures/{name}\.png\)$", source[0], re.MULTILINE)
        if picture is None:
            raise ValueError(f"index.md must show pictures/{name}.png on a line of its own.")
        # The picture stays for browsers without JavaScript.
        element = f'<div id="{name}-view" class="live-view"></div><noscript>\n\n{picture[0]}\n\n</noscript>'
        source[0] = source[0].replace(picture[0], element)
    styles = "".join(view.get_state()["_css"] for view in views.values())
    scripts = format_view_scripts([serialize_view(view, f"#{name}-view") for name, view in views.items()])
    source[0] += "\n" + format_directive("raw", "html", f"<style>{styles}</style>{scripts}") + "\n"
    source[0] = f"---\nhide-toc: true\n---\n{source[0]}"  # the views need the width


def _add_assets(app: Sphinx, page_name: str, *_context: object) -> None:
    if page_name == "index":
        app.add_css_file("live-views.css")
        app.add_js_file("live-views.js", loading_method="defer")


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("source-read", _embed_views)
    app.connect("html-page-context", _add_assets)
    return {"parallel_read_safe": True}
