"""The manual's examples run and give the values that it prints, and its links and names exist."""

import re
import subprocess
from operator import attrgetter
from pathlib import Path
from unittest.mock import patch

import pytest

import ordilab as ol
from ordilab.pipeline.ordination_methods import METHODS
from ordilab.pipeline.runner import run_project
from ordilab.widgets.core.base import Explorer
from tests.pipeline.projects import create_project

ROOT = Path(__file__).parents[1]
PAGES = {
    page: page.read_text(encoding="utf-8") for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
}
# A line such as "fit.stress  # 0.118", in Python or R.
STATED_VALUE = re.compile(
    r"^(?P<expression>\S.*?)  # (?P<value>-?\d+(?:\.(?P<decimals>\d+))?)$", re.MULTILINE
)
ASSERTIONS = {
    "python": "assert abs(({expression}) - {value}) <= {tolerance}, {expression}",
    "r": "stopifnot(isTRUE(abs(({expression}) - {value}) <= {tolerance}))",
}


@pytest.fixture(autouse=True)
def isolate_examples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with patch.dict(METHODS):  # an example registers a method
        yield


def find_blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def parametrize_pages(language):
    pages = [page for page, text in PAGES.items() if find_blocks(text, language)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


def insert_assertions(block, language):
    """Replace each line that states its value with an assertion, to the number of decimals stated."""

    def format_assertion(match):
        tolerance = 0.5 * 10 ** -len(match["decimals"] or "")
        return ASSERTIONS[language].format(tolerance=tolerance, **match.groupdict())

    return STATED_VALUE.sub(format_assertion, block)


def run_python_examples(text):
    namespace = {"__name__": __name__}
    for number, block in enumerate(find_blocks(text, "python"), start=1):
        exec(compile(insert_assertions(block, "python"), f"<block {number}>", "exec"), namespace)
    return namespace


def run_r_examples(text):
    script = Path("examples.R")
    script.write_text(insert_assertions("".join(find_blocks(text, "r")), "r"), encoding="utf-8")
    return subprocess.run(["Rscript", "--vanilla", script], capture_output=True, text=True, timeout=600)


def list_anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::ordilab.DataWarning")
@parametrize_pages("python")
def test_python_examples_run(page):
    values = run_python_examples(PAGES[page]).values()
    assert not [value.error for value in values if isinstance(value, Explorer) and value.error]


@pytest.mark.r
@pytest.mark.slow
@parametrize_pages("r")
def test_r_examples_run(page):
    process = run_r_examples(PAGES[page])
    assert process.returncode == 0, process.stderr


def test_wrong_stated_value_fails_in_python():
    run_python_examples("```python\n2 / 3  # 0.67\n```")
    with pytest.raises(AssertionError):
        run_python_examples("```python\n2 / 3  # 0.66\n```")


@pytest.mark.r
@pytest.mark.parametrize(
    ("line", "return_code"), [("2 / 3  # 0.67", 0), ("2 / 3  # 0.66", 1), ("NULL  # 0.67", 1)]
)
def test_wrong_stated_value_fails_in_r(line, return_code):
    assert run_r_examples(f"```r\n{line}\n```").returncode == return_code


def test_paired_r_and_python_examples_state_the_same_values():
    text = PAGES[ROOT / "docs" / "from-r.md"]
    r_values, python_values = (
        [[match["value"] for match in STATED_VALUE.finditer(block)] for block in find_blocks(text, language)]
        for language in ("r", "python")
    )
    assert any(r_values)
    assert r_values == python_values


def test_example_method_runs_in_the_pipeline():
    namespace = run_python_examples(PAGES[ROOT / "docs" / "adding-a-method.md"])
    report = run_project(create_project(namespace["species"], namespace["env"], method="polar"))
    assert report.current.analysis.fit.scores().equals(namespace["fit"].scores())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[page]):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in list_anchors(target), f"{path}#{anchor}"


def test_manual_names_every_public_name_and_no_unknown_one():
    mentioned = set(re.findall(r"\bol\.((?:datasets\.|widgets\.|results\.)?\w+)", "".join(PAGES.values())))
    for name in mentioned:
        attrgetter(name)(ol)
    modules = {"": ol, "datasets.": ol.datasets, "widgets.": ol.widgets}
    public = {prefix + name for prefix, module in modules.items() for name in module.__all__}
    assert public - {"widgets"} - mentioned == set()
