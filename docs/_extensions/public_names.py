"""The objects that the API reference documents."""

from functools import cache
from types import ModuleType
from typing import Any

import ordilab as ol
from ordilab.widgets.core.base import Explorer


@cache
def get_documented_objects() -> dict[str, Any]:
    """Return every public function and class, and the widgets' base class, by qualified name."""
    objects = {
        f"{module.__name__}.{name}": getattr(module, name)
        for module in (ol, ol.datasets, ol.results, ol.widgets)
        for name in module.__all__
    }
    objects[f"{Explorer.__module__}.Explorer"] = Explorer
    return {name: value for name, value in objects.items() if not isinstance(value, ModuleType)}


@cache
def get_short_names() -> dict[str, str]:
    """Return the qualified name of each documented object by its last part."""
    return {name.rpartition(".")[2]: name for name in get_documented_objects()}


def get_type_aliases() -> dict[str, str]:
    """Return the reference that replaces each class name in a type, in the form that numpydoc takes."""
    return {short: f":class:`~{name}`" for short, name in get_short_names().items() if short[0].isupper()}
