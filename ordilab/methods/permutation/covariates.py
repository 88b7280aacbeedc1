"""Numeric variables that vary both within and between plots."""

from collections.abc import Hashable, Iterable, Mapping

import numpy as np

from .schemes import varies_within

_MIN_BETWEEN_PROPORTION = 0.5


def holds_plot_means(candidate: np.ndarray, values: np.ndarray, plot_codes: np.ndarray) -> bool:
    """Return whether ``candidate`` is the plot means of the single column ``values``."""
    if not candidate.size == values.size == len(plot_codes):
        return False
    means = _compute_plot_means(values.ravel(), plot_codes)
    return bool(np.allclose(candidate.ravel(), means, rtol=0, atol=1e-7 * np.ptp(values)))


def describe_covariates(
    plot_codes: np.ndarray, numeric: Mapping[Hashable, np.ndarray], tested: Iterable[Hashable]
) -> tuple[str, ...]:
    """Return notes for the ``tested`` variables that differ mainly between plots, or that number the visits.

    ``numeric`` holds all numeric variables of the analysis, which may include the plot means of another.
    """
    notes = []
    for name in tested:
        if name not in numeric or not varies_within(values := numeric[name].ravel(), plot_codes):
            continue
        between_proportion = _compute_plot_means(values, plot_codes).var() / values.var()
        if between_proportion > _MIN_BETWEEN_PROPORTION:
            if not any(holds_plot_means(other, values, plot_codes) for other in numeric.values()):
                notes.append(
                    f"{between_proportion:.0%} of the variance of '{name}' lies between plots, but its "
                    "p-value tests only its changes within plots. To test the differences between plots, "
                    "add its plot means as a variable."
                )
        elif 2 < (value_count := len(np.unique(values))) <= np.bincount(plot_codes).max():
            notes.append(
                f"'{name}' is a number, so only a linear trend is tested. "
                f"To compare its {value_count} values, make it categorical."
            )
    return tuple(notes)


def _compute_plot_means(values: np.ndarray, plot_codes: np.ndarray) -> np.ndarray:
    return (np.bincount(plot_codes, values) / np.bincount(plot_codes))[plot_codes]
