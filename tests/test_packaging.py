"""pyproject.toml agrees with the imports, with the pins for Binder, and with CITATION.cff."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
DEPENDENCIES = {requirement.name: requirement for requirement in map(Requirement, PROJECT["dependencies"])}
INDIRECT_DEPENDENCIES = {"wrapt"}  # declared only to exclude pre-releases


def find_imported_modules(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


@pytest.mark.slow
def test_declared_dependencies_are_the_imported_ones():
    modules = {module for path in ROOT.glob("ordilab/**/*.py") for module in find_imported_modules(path)}
    distributions = packages_distributions()
    imported = {
        canonicalize_name(distributions[module][0])
        for module in modules - sys.stdlib_module_names - {"ordilab"}
    }
    assert imported == DEPENDENCIES.keys() - INDIRECT_DEPENDENCIES


def test_binder_pins_a_supported_final_release_of_each_dependency():
    lines = (ROOT / "binder" / "requirements.txt").read_text(encoding="utf-8").splitlines()
    pins = dict(pin.split("==") for line in lines if (pin := line.partition("#")[0].strip()))
    for name, requirement in DEPENDENCIES.items():
        assert pins[name] in requirement.specifier, name
        assert not Version(pins[name]).is_prerelease, name


def test_citation_names_the_current_version():
    assert (
        f"version: {PROJECT['version']}" in (ROOT / "CITATION.cff").read_text(encoding="utf-8").splitlines()
    )
