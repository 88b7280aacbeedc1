"""Link the mentions of public names to the API reference, so that pages and docstrings need no markup."""

import re

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from .public_names import get_documented_objects, get_short_names, get_type_aliases

_CALL = re.compile(r"ol\.([\w.]+)(?:\(.*\))?")
# Docstrings name these TypedDicts, whose keys are documented with a widget.
_WIDGET_BY_SETTINGS = {"ExplorerSettings": "Explorer", "MapWidgetSettings": "OrdinationMap"}


def resolve_code(code: str) -> str | None:
    """Return the qualified name that inline ``code`` mentions: ``ol.pca``, ``ol.pca(table)`` or a class."""
    if call := _CALL.fullmatch(code):
        name = f"ordilab.{call[1]}"
        return name if name in get_documented_objects() else None
    code = _WIDGET_BY_SETTINGS.get(code, code)
    # A lower-case name may be R's, and one in capitals, such as CCA, may be a label.
    return get_short_names().get(code) if re.fullmatch(r"[A-Z]\w*[a-z]\w*", code) else None


def _link_inline_code(app: Sphinx, doctree: nodes.document) -> None:
    for literal in list(doctree.findall(nodes.literal)):
        name = resolve_code(literal.astext())
        if name is None or app.env.docname == f"api/{name}" or _is_in_link_or_title(literal):
            continue
        link = addnodes.pending_xref(refdomain="py", reftype="obj", reftarget=name, refdoc=app.env.docname)
        literal.parent.replace(literal, link)
        link.append(literal)


def _is_in_link_or_title(node: nodes.Element) -> bool:
    excluded = (nodes.reference, nodes.title, addnodes.pending_xref, addnodes.download_reference)
    return node.parent is not None and (
        isinstance(node.parent, excluded) or _is_in_link_or_title(node.parent)
    )


def _resolve_short_name(
    app: Sphinx, env: BuildEnvironment, node: addnodes.pending_xref, content: nodes.Element
) -> nodes.reference | None:
    """Resolve a name under "See Also" that belongs to another public module than the docstring does."""
    head, dot, member = node["reftarget"].partition(".")
    if node.get("refdomain") != "py" or head not in get_short_names():
        return None
    name = f"{get_short_names()[head]}{dot}{member}"
    return env.domains.python_domain.resolve_xref(
        env, node["refdoc"], app.builder, "obj", name, node, content
    )


def _set_type_aliases(app: Sphinx) -> None:
    """Make numpydoc link ordilab's classes, and nothing else, in the types of parameters and results."""
    app.config.numpydoc_xref_param_type = True
    app.config.numpydoc_xref_ignore = "all"
    app.config.numpydoc_xref_aliases_complete = get_type_aliases()


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("builder-inited", _set_type_aliases)
    app.connect("doctree-read", _link_inline_code)
    app.connect("missing-reference", _resolve_short_name)
    return {"parallel_read_safe": True}
