"""Write an anywidget view as one HTML page that needs no kernel and no network."""

import base64
import html
import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

import anywidget
import ipywidgets

from ...io.export import write_atomically
from .page import PAGE_MODULE, STYLE_SHEET

_LOADER = Path(__file__).with_name("standalone.js").read_text(encoding="utf-8")
_POLICY = "default-src 'none'; script-src 'unsafe-inline' data:; style-src 'unsafe-inline'; img-src data:"
_PAGE_STYLE = """
:root {
  --jp-content-font-color1: #1f1f1f; --jp-content-font-color2: #666666; --jp-border-color1: #c9c9c9;
  --jp-layout-color0: #ffffff; --jp-ui-font-family: system-ui, sans-serif;
}
body { margin: 8px 1%; color: #1f1f1f; font: 13.5px/18px var(--jp-ui-font-family); }
.ol-widget { display: flex; flex-direction: column; }
.ol-header { display: flex; justify-content: space-between; }
h1 { margin: 0; font-size: 16px; line-height: 28px; }
main > p { margin: 0; }
.ol-full-screen { height: 28px; border: 0; background: #8882; font: inherit; cursor: pointer; }
"""


def save_standalone_page(
    view: anywidget.AnyWidget, path: str | os.PathLike[str], *, title: str, caption: str = ""
) -> Path:
    """Write ``view`` in its current state to ``path``, below ``title`` and above ``caption``."""
    page_view = {"module": PAGE_MODULE, "state": {"snapshot_class": "ol-snapshot"}, "selector": "#page"}
    scripts = format_view_scripts([page_view, serialize_view(view, "#view")])
    page = f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<meta name="viewport" content="width=device-width">
<title>{html.escape(title)}</title>
<style>{STYLE_SHEET}{view.get_state().get("_css", "")}{_PAGE_STYLE}</style>
<body><div class="ol-presentation"><main class="ol-widget">
<div class="ol-header"><h1>{html.escape(title)}</h1><div id="page"></div></div>
<div id="view" class="{html.escape(" ".join(view._dom_classes))}"></div>
<p>{html.escape(caption)}</p>
</main></div>
{scripts}
</body>
</html>
"""
    return write_atomically(path, page)


def serialize_view(view: anywidget.AnyWidget, selector: str) -> dict[str, object]:
    """Return the module and the current state of ``view``, to render in the element at ``selector``.

    The view's ``model.get``, ``set`` and ``on`` work in the page, and ``model.send`` does nothing.
    ``model.get("is_standalone")`` is true there, so that it can hide what needs a kernel.
    """
    state = view.get_state()
    inherited = set(ipywidgets.DOMWidget.class_trait_names()) | {"_esm", "_css"}
    traits = {name: value for name, value in state.items() if name not in inherited}
    return {"module": state["_esm"], "state": traits | {"is_standalone": True}, "selector": selector}


def format_view_scripts(views: Sequence[Mapping[str, object]]) -> str:
    """Return the script elements that render serialized ``views``. A page can contain them once."""
    # With "<" escaped, no label can end the script element.
    data = json.dumps(views, default=_encode_bytes, allow_nan=False).replace("<", "\\u003c")
    data_element = f'<script id="views" type="application/json">{data}</script>'
    return f'{data_element}\n<script type="module">{_LOADER}</script>'


def _encode_bytes(value: bytes | memoryview) -> dict[str, str]:
    return {"$bytes": base64.b64encode(value).decode()}
