"""Read dissimilarities between sites."""

import re
from typing import Literal

import numpy as np
import pandas as pd

from ..._utils.formatting import format_count, format_labels
from ...data.distances import Distances
from ...exceptions import Cause
from .context import ReadContext
from .formats import load_grid
from .matrices import arrange_matrix, has_similarity_diagonal
from .questions import Choice
from .runner import Reader, read_source
from .source import Source
from .vocabulary import TableKind

_SIMILARITY_WORD = re.compile(r"(?<!dis)(?<!dis-)(?<!di)simil|(?<!un)ähnlich", re.IGNORECASE)
_SAMPLE_SITE_COUNT = 60
_MAX_VIOLATION_RATE = 0.02


def read_distances(
    source: Source,
    *,
    sheet: str | int | None = None,
    index: str = "user-supplied",
    upper_bound: float | None = None,
    values: Literal["distances", "similarities"] | None = None,
    label_column: bool | None = None,
    header_row: int | None = None,
    last_row: int | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: Literal[".", ","] | None = None,
) -> Distances:
    """Read dissimilarities from delimited text or a workbook.

    The file holds a square matrix, its lower or upper triangle, or three columns: site, site and distance.
    PHYLIP's and mothur's distance files are among these.

    Parameters
    ----------
    source : path, open file or ipywidgets.FileUpload
        The file, of at most 100 MB and 10,000 sites.
    sheet : str or int, optional
        The name of a sheet, or its position from 0.
    index : str, default "user-supplied"
        The name of the measure, for captions.
    upper_bound : float, optional
        The dissimilarity of two sites that have nothing in common, if there is one.
    values : {"distances", "similarities"}, optional
        What the numbers are. Similarities are converted.
    label_column : bool, optional
        Whether a first column of integers holds labels.
    header_row : int, optional
        The first row of the matrix, counted from 1.
    last_row : int, optional
        The last row of the matrix, counted from 1.
    encoding : str, optional
        The encoding of a text file, such as "cp1252".
    separator : str, optional
        The character between cells.
    decimal : {".", ","}, optional
        The decimal mark.

    Returns
    -------
    Distances
        The dissimilarity of every pair of sites.

    Raises
    ------
    DataError
        If a pair has no value or two, or the matrix is not symmetric. If the file is ambiguous, the error's
        ``choices`` lists the answers.

    See Also
    --------
    distance, read_species

    Notes
    -----
    A similarity :math:`s` becomes :math:`1 - s`, or :math:`1 - s / 100` if any exceeds 1. The counterpart in
    R is ``as.dist(read.csv(path, row.names = 1))``.

    Examples
    --------
    >>> from io import StringIO
    >>> ol.read_distances(StringIO("A\\nB,0.1\\nC,0.2,0.4")).condensed
    array([0.1, 0.2, 0.4])
    """
    arguments = {name: value for name, value in locals().items() if name != "source"}
    return Distances(read_source(DISTANCE_READER, source, arguments), index=index, upper_bound=upper_bound)


def _parse_distances(context: ReadContext) -> pd.DataFrame:
    square, caption = arrange_matrix(load_grid(context, TableKind.DISTANCES), context)
    values = square.to_numpy()
    values = np.where(np.isnan(values), values.T, values)
    holds_similarities = _holds_similarities(values, caption, context)
    context.settings["values"] = "similarities" if holds_similarities else "distances"
    if holds_similarities:
        values = _convert_similarities(values, context)
    np.fill_diagonal(values, np.nan_to_num(values.diagonal()))
    if (is_missing := np.isnan(values)).any():
        pair = square.index[np.argwhere(is_missing)[0]].tolist()
        problem = f"there is no distance between '{pair[0]}' and '{pair[1]}'. Every pair needs one."
        raise context.create_error(problem, Cause.MISSING_VALUES, pair)
    return pd.DataFrame(values, square.index, square.columns, copy=False)


def _holds_similarities(values: np.ndarray, caption: str, context: ReadContext) -> bool:
    if context.options.values is not None:
        return context.options.values == "similarities"
    if (values.diagonal() == 0).all():
        return False
    if has_similarity_diagonal(values):
        evidence = f"its diagonal is {values[0, 0]:g}"
    elif _SIMILARITY_WORD.search(caption):
        evidence = "its heading says so"
    elif _is_metric_only_as_similarities(values):
        evidence = "as distances, many pairs of sites would be far apart but both close to a third"
    else:
        context.notes.append("Took the numbers as distances, not similarities: there is no diagonal to tell.")
        return False
    raise context.create_question(
        f"it seems to hold similarities, not distances: {evidence}.",
        Choice("similarities: convert them to distances", {"values": "similarities"}),
        Choice("they are distances", {"values": "distances"}),
    )


def _is_metric_only_as_similarities(values: np.ndarray) -> bool:
    """Return whether the values break the triangle inequality, and their complements do not."""
    step = len(values) // _SAMPLE_SITE_COUNT + 1
    sample = values[::step, ::step]
    maximum = np.nanmax(values, initial=0)
    if not 0 < maximum <= 100 or (sample < 0).any():
        return False
    complements = (1 if maximum <= 1 else 100) - sample
    return _compute_violation_rate(sample) > _MAX_VIOLATION_RATE >= _compute_violation_rate(complements)


def _compute_violation_rate(values: np.ndarray) -> float:
    """Return the proportion of pairs of sites that are closer by way of a third site than directly.

    Bray-Curtis and squared distances are not metric, but their square roots are, so those are compared.
    """
    rounding = 0.005 * np.nanmax(values, initial=0)
    roots = np.sqrt(values + rounding)
    return float((roots[:, None, :] > roots[:, :, None] + roots[None]).any(axis=1).mean())


def _convert_similarities(values: np.ndarray, context: ReadContext) -> np.ndarray:
    if (values > 100).any():
        problem = "similarities must be proportions or percentages, and some exceed 100."
        raise context.create_error(problem, Cause.INVALID_VALUES, argument="values")
    is_percentage = (values > 1).any()
    context.notes.append(f"Converted each similarity s to 1 - s{' / 100' if is_percentage else ''}.")
    return (1 - values / (100 if is_percentage else 1)).round(14)


def _describe_distances(square: pd.DataFrame) -> str:
    Distances(square)  # raises DataError, so that a choice that gives no valid distances goes last
    pair = format_labels(square.index[:2])
    return f"{format_count(len(square), 'site')}, with {square.iloc[0, 1]:.4g} between {pair}"


DISTANCE_READER = Reader(_parse_distances, _describe_distances)
