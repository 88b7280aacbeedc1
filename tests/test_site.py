"""The Sphinx extensions in docs/_extensions. .ci/run builds the whole site."""

import re

import nbformat
import pytest

from docs._extensions.api import format_page, parse_topics
from docs._extensions.api_links import resolve_code
from docs._extensions.files import ROOT, write_generated_files
from docs._extensions.gallery import run_example
from docs._extensions.labs import convert_notebook
from docs._extensions.public_names import get_documented_objects
from docs._extensions.repository_links import rewrite_links
from tests.manual import build_pages, read_page


def test_api_reference_lists_exactly_the_public_names():
    assert parse_topics(read_page("api.md")).keys() == get_documented_objects().keys()


def test_class_page_has_its_own_members_and_links_to_inherited_ones():
    page = format_page("ordilab.widgets.AxisRotation", "Topic")
    assert ".. autoclass:: AxisRotation(table, variables=(), *, stage='raw'" in page
    assert ".. automethod:: glide" in page
    assert ".. attribute:: result" in page
    assert "ordilab.widgets.core.base.Explorer" in page
    assert "add_class" not in page  # from ipywidgets


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("ol.pca", "ordilab.pca"),
        ("ol.datasets.dune()", "ordilab.datasets.dune"),
        ("ol.cca(species, env, 'log(x)')", "ordilab.cca"),
        ("DataError", "ordilab.DataError"),
        ("MapWidgetSettings", "ordilab.widgets.OrdinationMap"),
        ("cca", None),  # may be vegan's
        ("ol.results", None),
    ],
)
def test_inline_code_resolves_to_a_public_name(code, expected):
    assert resolve_code(code) == expected


@pytest.mark.parametrize(
    ("directory", "link", "expected"),
    [
        ("docs", "../labs/04_cca.ipynb#two", "/labs/04_cca.md#two"),
        ("docs", "../CHANGELOG.md", "/project/changelog.md"),
        ("docs", "../LICENSE", "/../LICENSE"),
        ("labs", "glossary.ipynb", "/labs/glossary.md"),
        (".", "docs/api.md#classification", "/api.md#classification"),
        ("docs", "https://example.org/api.md", "https://example.org/api.md"),
        ("docs", "missing.md", "missing.md"),
    ],
)
def test_repository_links_become_site_links(directory, link, expected):
    assert rewrite_links(f"[text]({link})", ROOT / directory) == f"[text]({expected})"


def test_solution_and_its_output_are_collapsed(tmp_path):
    output = nbformat.v4.new_output("stream", text="the answer is 42")
    solution = nbformat.v4.new_code_cell("answer = 6 * 7", outputs=[output], metadata={"tags": ["solution"]})
    cells = [nbformat.v4.new_markdown_cell("# Title"), nbformat.v4.new_code_cell("answer = ..."), solution]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), tmp_path / "lab.ipynb")
    visible, collapsed, rest = re.split("</?details.*?>", convert_notebook(tmp_path / "lab.ipynb")["lab.md"])
    assert "answer = ..." in visible
    assert "6 * 7" in collapsed and "is 42" in collapsed
    assert "6 * 7" not in visible and not rest.strip()


def test_gallery_example_must_create_a_figure():
    with pytest.raises(TypeError, match="Empty"):
        run_example("Empty", "fit = 1")


def test_stale_generated_files_are_removed(tmp_path):
    write_generated_files(tmp_path, {"old.md": "old", "kept.md": "first"})
    write_generated_files(tmp_path, {"kept.md": "second"})
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"kept.md": "second"}


@pytest.mark.slow
def test_each_fault_fails_the_build(tmp_path):
    pictures = "\n\n".join(re.findall(r"^!\[.*", read_page("index.md"), re.MULTILINE))
    pages = {
        "index.md": f"# Front\n\n{pictures}\n\n## Contents\n\n### Part\n\n- [A](a.md)\n- [API](api.md)\n",
        "a.md": "# A\n\n[1](absent-page.md) [2](index.md#absent-heading) [3](index.md#contents) $\\absent$\n",
        "unlisted.md": "# Unlisted\n",
        "api.md": "# API\n",
    }
    process = build_pages(tmp_path, pages)
    assert process.returncode == 1
    for fault in ["absent-page.md", "absent-heading", r"\absent", "unlisted.md", "ordilab.pca is public"]:
        assert fault in process.stderr
    assert "contents" not in process.stderr


def test_note_on_saved_outputs_precedes_the_first_section():
    page = convert_notebook(ROOT / "labs/primer.ipynb")["primer.md"]
    assert page.index("saved outputs") < page.index("\n## 1.")


def test_glossary_defines_each_term_once_and_links_its_labs():
    text = "\n".join(cell.source for cell in nbformat.read(ROOT / "labs/glossary.ipynb", 4).cells)
    rows = re.findall(r"^\| \*\*(.+?)\*\* \|.*\| (.+) \|$", text, re.MULTILINE)
    terms = [term.strip().lower() for heading, _ in rows for term in re.findall(r"[^(),]+", heading)]
    assert len(terms) > 100 and len(terms) == len(set(terms))
    for _, labs in rows:
        for link in labs.split(", "):
            label, name = re.fullmatch(r"\[(\w+)\]\((.+)\)", link).groups()
            assert name.startswith(label) and (ROOT / "labs" / name).is_file()
