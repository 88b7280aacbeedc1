"""Recognize groups that a clustering derived from the very data on which they are being tested.

Such a test is circular: a clustering finds groups that differ even in pure noise, so no p-value is given.
"""

from collections.abc import Hashable, Mapping

import pandas as pd

from .._utils.formatting import format_labels
from .distances import Distances
from .labels import convert_to_text


class _Origin(str):
    """The name of a clustering's categories. Unlike ``attrs``, it survives assignment to a DataFrame."""

    columns: frozenset[str] | None  # of the table that was clustered; None for bare distances


def mark_groups(groups: pd.Series, data: pd.DataFrame | Distances) -> pd.Series:
    """Return ``groups`` as a categorical Series that records that it was derived from ``data``."""
    factor = pd.Categorical(groups)
    marked = pd.Categorical.from_codes(factor.codes, mark_levels(factor.categories, data))
    return pd.Series(marked, groups.index, name=groups.name)


def mark_levels(levels: pd.Index, data: pd.DataFrame | Distances) -> pd.Index:
    """Return ``levels`` as categories that record that they were derived from ``data``."""
    origin = _Origin("cluster")
    origin.columns = _get_columns(data)
    return levels.rename(origin)


def is_derived_from(values: pd.Series | pd.Categorical, data: pd.DataFrame | Distances | None) -> bool:
    """Return whether ``values`` are clusters of a table that shares a column with ``data``, or may do so."""
    origin = values.dtype.categories.name if isinstance(values.dtype, pd.CategoricalDtype) else None
    if not isinstance(origin, _Origin):
        return False
    columns = _get_columns(data)
    return origin.columns is None or columns is None or not origin.columns.isdisjoint(columns)


def describe_circularity(
    variables: Mapping[Hashable, pd.Series | pd.Categorical] | pd.DataFrame,
    data: pd.DataFrame | Distances | None,
) -> tuple[str, ...]:
    """Return a note if any of ``variables`` is derived from ``data``. The caller then gives no p."""
    names = [name for name, values in variables.items() if is_derived_from(values, data)]
    if not names:
        return ()
    return (
        f"No p-value, because the test would be circular: the groups in {format_labels(names)} were found by "
        "clustering these same data, and clusters differ even in random data. The statistic only describes "
        "them. Test the groups on other variables or on new samples.",
    )


def _get_columns(data: pd.DataFrame | Distances | None) -> frozenset[str] | None:
    return None if data is None or data.columns is None else frozenset(convert_to_text(data.columns).tolist())
