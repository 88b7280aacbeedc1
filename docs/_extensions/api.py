"""Generate a page for each public name, and expand the lists in api.md into tables of summaries."""

import inspect
import re
from collections.abc import Iterator
from enum import Enum
from functools import cached_property
from textwrap import indent
from typing import Any

from docutils.nodes import make_id
from numpydoc.docscrape import NumpyDocString
from numpydoc.xref import make_xref
from sphinx.application import Sphinx
from sphinx.util import logging
from sphinx.util.inspect import signature, stringify_signature

from .files import write_generated_files
from .markup import format_directive
from .public_names import get_documented_objects, get_type_aliases

_LOGGER = logging.getLogger(__name__)
_NAME_LIST = re.compile(r"(?:^- `ol\.[\w.]+`\n)+", re.MULTILINE)
_ATTRIBUTES_SECTION = re.compile(r"^Attributes\n-+\n.*?(?=^[\w ]+\n-+\n|\Z)", re.MULTILINE | re.DOTALL)


def parse_topics(text: str) -> dict[str, str]:
    """Return the heading under which ``text``, that of api.md, lists each qualified name."""
    return {
        name: section.partition("\n")[0]
        for section in text.split("\n## ")[1:]
        for name_list in _NAME_LIST.findall(section)
        for name in _parse_names(name_list)
    }


def _parse_names(name_list: str) -> list[str]:
    return [f"ordilab.{name}" for name in re.findall(r"`ol\.(.+)`", name_list)]


def _get_documented_bases(cls: type) -> dict[str, type]:
    names = {value: name for name, value in get_documented_objects().items()}
    return {names[base]: base for base in cls.__mro__[1:] if base in names}


def _iterate_members(cls: type) -> Iterator[tuple[str, str]]:
    """Yield the directive and the name of each member with a docstring, unless a base's page has it."""
    covered = {ancestor for base in _get_documented_bases(cls).values() for ancestor in base.__mro__}
    owners = [base for base in cls.__mro__ if base not in covered and base.__module__.startswith("ordilab")]
    attributes = NumpyDocString(inspect.getdoc(cls) or "")["Attributes"]
    described = {name for entry in attributes for name in re.findall(r"\w+", entry.name)}
    for name in sorted({name for owner in owners for name in vars(owner)} - described):
        member = inspect.getattr_static(cls, name)
        if name.startswith("_") or not any(
            vars(owner)[name].__doc__ for owner in owners if name in vars(owner)
        ):
            continue
        if isinstance(member, property | cached_property):
            yield "autoproperty", name
        elif inspect.isfunction(member) or isinstance(member, classmethod | staticmethod):
            yield "automethod", name


def _format_parameters(cls: type[Any]) -> str:
    """Return the parameters of ``__init__``. For a widget, autodoc would show those of ``__new__``."""
    if not inspect.isfunction(cls.__init__):
        return "()"
    parameters = signature(cls.__init__, bound_method=True)
    return stringify_signature(parameters, show_annotation=False, show_return_annotation=False)


def _format_attributes(cls: type) -> list[str]:
    """Return a directive for each entry of the docstring's "Attributes", so that search finds it."""
    directives = []
    for entry in NumpyDocString(inspect.getdoc(cls) or "")["Attributes"]:
        names = "\n               ".join(re.findall(r"\w+", entry.name))
        kind = make_xref(entry.type, get_type_aliases(), "all")
        description = indent("\n".join([f"{kind} –" if kind else "", *entry.desc]), "   ")
        directives.append(indent(f".. attribute:: {names}\n\n{description}", "   "))
    return directives


def _remove_attributes(
    _app: Sphinx, _what: str, _name: str, _value: object, _options: object, lines: list[str]
) -> None:
    """Hide "Attributes" from numpydoc, which would replace a description with an inherited property's."""
    lines[:] = _ATTRIBUTES_SECTION.sub("", "\n".join(lines)).split("\n")


def format_page(name: str, topic: str) -> str:
    """Return the reStructuredText page of the object with the qualified ``name``."""
    value, (module, _, short_name) = get_documented_objects()[name], name.rpartition(".")
    title = f"ol{name.removeprefix('ordilab')}"
    blocks = [
        ":orphan:",  # so many pages would swamp the sidebar
        f".. rst-class:: breadcrumb\n\n:doc:`/api` / :ref:`api-{make_id(topic)}`",
        f"{title}\n{'=' * len(title)}",
        f".. currentmodule:: {module}",
    ]
    if not inspect.isclass(value):
        return "\n\n".join([*blocks, f".. autofunction:: {short_name}\n"])
    if issubclass(value, Enum):
        return "\n\n".join([*blocks, f".. autoclass:: {short_name}()\n   :members:\n   :undoc-members:\n"])
    # Users never construct a result.
    parameters = "()" if module == "ordilab.results" else _format_parameters(value)
    blocks.append(f".. autoclass:: {short_name}{parameters}")
    if attributes := _format_attributes(value):
        blocks += ["   .. rubric:: Attributes", *attributes]
    if bases := ", ".join(f":class:`~{base}`" for base in _get_documented_bases(value)):
        blocks.append(f"   .. rubric:: Inherited members\n\n   It also has the members of {bases}.")
    if members := [f"   .. {directive}:: {member}" for directive, member in _iterate_members(value)]:
        blocks += ["   .. rubric:: Methods and properties", *members]
    return "\n\n".join(blocks) + "\n"


def _generate_pages(app: Sphinx) -> None:
    topics = parse_topics((app.srcdir / "api.md").read_text(encoding="utf-8"))
    names = get_documented_objects().keys()
    for name in sorted(names - topics.keys()):
        _LOGGER.warning("%s is public, so api.md must list it under a topic.", name, location="api")
    for name in sorted(topics.keys() - names):
        _LOGGER.warning("api.md lists %s, which is not public.", name, location="api")
    pages = {f"{name}.rst": format_page(name, topics[name]) for name in names & topics.keys()}
    write_generated_files(app.srcdir / "api", pages)


def _format_summary_table(name_list: re.Match[str]) -> str:
    entries = "".join(f"   ~{name}\n" for name in _parse_names(name_list[0]))
    return format_directive("eval-rst", body=f".. autosummary::\n   :signatures: none\n\n{entries}") + "\n"


def _expand_lists(_app: Sphinx, docname: str, source: list[str]) -> None:
    if docname == "api":
        text = re.sub(
            r"(?m)^## (.*)", lambda heading: f"(api-{make_id(heading[1])})=\n{heading[0]}", source[0]
        )
        source[0] = _NAME_LIST.sub(_format_summary_table, text)


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("builder-inited", _generate_pages)
    app.connect("autodoc-process-docstring", _remove_attributes, priority=100)
    app.connect("source-read", _expand_lists)
    return {"parallel_read_safe": True}
