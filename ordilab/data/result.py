"""The base class of every result: immutable, self-describing and reproducible."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any, dataclass_transform

import numpy as np
import pandas as pd

from .._utils.codegen import Call
from .._utils.summary import Summary

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Immutable:
    """Return attributes as read-only views or copies, so that editing them cannot change this object.

    A frozen dataclass only prevents assignment. Private containers, such as caches, are not copied.
    """

    if not TYPE_CHECKING:  # mypy would otherwise accept any attribute name

        def __getattribute__(self, name):
            value = object.__getattribute__(self, name)
            protect = _find_protector(type(value))
            if protect is None or (name[0] == "_" and (name[:2] == "__" or isinstance(value, _CONTAINERS))):
                return value
            return protect(value)


@dataclass_transform(kw_only_default=True, eq_default=False, frozen_default=True)
class Result(Immutable):
    """The result of an analysis. It is immutable, and displays as a summary.

    Subclasses declare their fields, and become frozen dataclasses.
    """

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, eq=False, repr=False, kw_only=True)(cls)

    def summary(self) -> Summary:
        """Return the key statistics, and notes on what was done to the data."""
        raise NotImplementedError(f"{type(self).__name__} must implement summary().")

    def inputs(self) -> dict[str, Any]:
        """Return the input data under the names that ``build_call`` uses, such as ``species`` and ``env``."""
        raise NotImplementedError(f"{type(self).__name__} must implement inputs().")

    def build_call(self) -> Call:
        """Return the Python call that recomputes this result from ``inputs()``."""
        raise NotImplementedError(f"{type(self).__name__} must implement build_call().")

    def plot(self, **options: object) -> Figure:
        """Draw this result, as ``ol.plot(result, **options)`` does."""
        import ordilab  # resolved on use, so that the methods load no plotting library

        return ordilab.plot(self, **options)  # type: ignore[call-overload]  # only subclasses have overloads

    def __repr__(self) -> str:
        return self.summary().to_text()

    def _repr_html_(self) -> str:
        return self.summary().to_html()


def _protect_value(value: Any) -> Any:
    value_type: type = type(value)
    protect = _find_protector(value_type)
    return value if protect is None else protect(value)


@cache  # every attribute access calls it
def _find_protector(value_type: type) -> Callable[[Any], Any] | None:
    """Return the function that makes a safe view or copy of this type, or None if it is immutable."""
    return next((protect for base, protect in _PROTECTORS.items() if issubclass(value_type, base)), None)


def _protect_array(array: np.ndarray) -> np.ndarray:
    view = array.view()
    view.setflags(write=False)
    return view


def _protect_tuple(items: tuple) -> tuple:
    if any(map(_find_protector, map(type, items))):
        return tuple.__new__(type(items), map(_protect_value, items))  # also builds a named tuple
    return items


_CONTAINERS = (tuple, list, dict)
_PROTECTORS: dict[type, Callable[[Any], Any]] = {
    pd.DataFrame: lambda table: table.copy(deep=False),  # copy-on-write
    pd.Series: lambda series: series.copy(deep=False),
    pd.Categorical: lambda factor: factor.copy(),
    np.ndarray: _protect_array,
    tuple: _protect_tuple,
    list: lambda items: [_protect_value(item) for item in items],
    dict: lambda mapping: {key: _protect_value(item) for key, item in mapping.items()},
}
