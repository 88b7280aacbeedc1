"""The Sphinx configuration of the manual: ``sphinx-build --fail-on-warning docs build/site``."""

import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT))  # for the extensions, and to document this checkout

project = "ordilab"
release = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["version"]

extensions = [
    "myst_parser",
    "sphinx.ext.autodoc",
    "sphinx.ext.autosummary",
    "sphinx.ext.viewcode",
    "numpydoc",
    "sphinx_copybutton",
    "docs._extensions.api",
    "docs._extensions.api_links",
    "docs._extensions.gallery",
    "docs._extensions.labs",
    "docs._extensions.live_views",
    "docs._extensions.mathml",
    "docs._extensions.navigation",
    "docs._extensions.repository_links",
]
nitpicky = True  # an unresolved reference is a warning

myst_enable_extensions = ["dollarmath"]
myst_dmath_double_inline = True
myst_heading_anchors = 4
smartquotes = False  # it would turn the "--" of an option into a dash

autodoc_typehints = "none"  # the docstrings give the types in words
autosummary_generate = False
numpydoc_show_class_members = False
numpydoc_class_members_toctree = False
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = f"ordilab {release}"
html_favicon = "_static/favicon.svg"
html_static_path = ["_static"]
html_css_files = ["manual.css"]
html_math_renderer = "mathml"
html_copy_source = False
html_show_copyright = False
html_domain_indices = False
html_show_search_summary = False  # it fetches each page, which a browser refuses under file://
html_search_scorer = str(ROOT / "docs/_static/search-scorer.js")
pygments_dark_style = "github-dark"
html_theme_options = {
    "light_css_variables": {
        "color-brand-primary": "#1a659e",
        "color-brand-content": "#1a659e",
        "color-brand-visited": "#1a659e",
    },
    "dark_css_variables": {
        "color-brand-primary": "#6cb6ee",
        "color-brand-content": "#6cb6ee",
        "color-brand-visited": "#6cb6ee",
    },
}
copybutton_selector = "div:not(.output) > div.highlight > pre"
copybutton_exclude = ".linenos, .gp, .go"  # the prompts and outputs of doctests
