"""Look up sites, species and variables by label. Labels are compared as text, so 8 matches '8'."""

from collections.abc import Hashable, Iterable

import numpy as np
import pandas as pd

from .._utils.formatting import format_count, format_labels
from ..exceptions import Cause, DataError


def convert_to_text(labels: Iterable[Hashable]) -> pd.Index:
    """Return ``labels`` as an index of strings, the form in which they are shown and compared."""
    if isinstance(labels, pd.Index) and isinstance(labels.dtype, pd.StringDtype):
        return labels
    return pd.Index([str(label).removesuffix(_get_midnight(label)) for label in labels], dtype=str)


def format_level(level: Hashable) -> str:
    """Return the display text of a factor level. A whole-number float has no decimals: 2021.0 is '2021'."""
    suffix = ".0" if isinstance(level, float | np.floating) else _get_midnight(level)
    return str(level).removesuffix(suffix)


def find_indices(labels: Iterable[Hashable], requested: Iterable[Hashable]) -> np.ndarray:
    """Return the index in ``labels``, which must be unique, of each requested label, or -1 if absent."""
    return convert_to_text(labels).get_indexer(convert_to_text(requested))


def require_indices(labels: Iterable[Hashable], requested: Iterable[Hashable], noun: str) -> np.ndarray:
    """Return the index in ``labels`` of each requested label. Raise ``DataError`` if any is absent."""
    labels, requested = list(labels), list(requested)
    indices = find_indices(labels, requested)
    if (indices < 0).any():  # a figure shows the level 2021.0 as 2021, so that text must also select it
        displayed = {format_level(label): index for index, label in enumerate(labels)}
        indices = np.where(indices < 0, [displayed.get(str(label), -1) for label in requested], indices)
    if unknown := [label for label, index in zip(requested, indices, strict=True) if index < 0]:
        raise DataError(
            f"The data have no {format_labels(unknown, noun)}. "
            f"They have {format_count(len(labels), noun)}: {format_labels(labels)}.",
            Cause.UNKNOWN_LABELS,
            labels=unknown,
        )
    return indices


def build_mask(labels: Iterable[Hashable], requested: Iterable[Hashable]) -> np.ndarray:
    """Return, for each of ``labels``, whether it is among ``requested``."""
    return convert_to_text(labels).isin(convert_to_text(requested))


def filter_known[Label: Hashable](labels: Iterable[Hashable], requested: Iterable[Label]) -> list[Label]:
    """Return the requested labels that occur in ``labels``, in the order requested."""
    requested = list(requested)
    return [label for label, known in zip(requested, build_mask(requested, labels), strict=True) if known]


def _get_midnight(label: Hashable) -> str:
    """Return the suffix to remove, so that a timestamp at midnight matches the text of its date."""
    return " 00:00:00" if isinstance(label, pd.Timestamp) else ""
