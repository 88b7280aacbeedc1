"""Format a test's statistic and its p-value for figures and captions."""

from collections.abc import Hashable

import numpy as np

from ...data.labels import format_level

_SYMBOLS = {"r2": "r²", "R2": "R²"}


def format_statistic_name(name: str) -> str:
    """Return the typeset form of a statistic's column name."""
    return "IndVal" if name == "indval" else _SYMBOLS.get(name, name)


def format_term(term: Hashable) -> str:
    """Return the name of a row of a test's table. SIMPER's rows are two groups and a species."""
    match term:
        case (group, against, species):
            return f"{species} ({format_level(group)} against {format_level(against)})"
        case _:
            return str(term)


def is_proportion(name: str) -> bool:
    """Return whether a statistic is shown as a percentage."""
    return name in _SYMBOLS


def format_statistic(value: float) -> str:
    """Return three significant digits, or an integer from 100 up."""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{round(value, 6):z#.3g}"


def format_p_value(p: float) -> str:
    """Return ``p = 0.012``, or ``not tested`` for NaN."""
    if np.isnan(p):
        return "not tested"
    return f"p = {p:.3f}" if p >= 0.001 else f"p = {p:.1g}"
