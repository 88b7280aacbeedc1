"""Render equations as MathML at build time, so that a page loads no script or font for them."""

import re

from docutils import nodes
from docutils.utils.math import MathError
from docutils.utils.math.latex2mathml import tex2mathml
from sphinx.application import Sphinx
from sphinx.util import logging
from sphinx.writers.html5 import HTML5Translator

_LOGGER = logging.getLogger(__name__)
_SIZED_DELIMITER = re.compile(r"\\[bB]igg?\b")  # docutils knows \bigl, which looks the same, but not \big


def _visit_equation(translator: HTML5Translator, node: nodes.math | nodes.math_block) -> None:
    is_block = isinstance(node, nodes.math_block)
    try:
        mathml = tex2mathml(_SIZED_DELIMITER.sub(r"\g<0>l", node.astext()), as_block=is_block)
    except MathError as error:
        _LOGGER.warning("Cannot convert %r to MathML: %s", node.astext(), error, location=node)
    else:
        translator.body.append(f'<div class="equation">{mathml}</div>' if is_block else mathml)
    raise nodes.SkipNode


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_html_math_renderer("mathml", (_visit_equation, None), (_visit_equation, None))
    return {"parallel_read_safe": True}
