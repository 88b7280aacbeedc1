"""The initial configurations of NMDS."""

from typing import Literal

import numpy as np

from ...._utils.arguments import validate_choice
from ....data.alignment import align_sites
from ....data.conversion import Table
from ....data.distances import Distances
from ....data.validation import reject_distance_matrix, to_numeric_table
from ....exceptions import Cause, DataError
from ..._solvers.condensed import decode_pairs, extract_rows
from ..base import Ordination
from ..pcoa import compute_leading_coordinates

type Start = Literal["pcoa", "random"] | Ordination | Table


def create_first_start(d: Distances, k: int, start: Start, rng: np.random.Generator) -> np.ndarray:
    """Return the configuration that ``start`` specifies: principal coordinates, random, or user-supplied."""
    if isinstance(start, str):
        validate_choice("start", start, ("pcoa", "random"))
        return compute_leading_coordinates(d, k) if start == "pcoa" else rng.uniform(-1, 1, (len(d), k))
    if isinstance(start, Ordination):
        table = start.scores("sites", 1).iloc[:, :k]
    else:
        table = to_numeric_table(start, "The start")
    reject_distance_matrix(table, "a start")
    try:
        points = align_sites(d.labels, table, "the start", "the dissimilarities", name="start").to_numpy()
    except DataError as error:
        if error.fix_code and isinstance(start, Ordination):  # the code edits start as a table
            error.fix_code = f"start = start.scores('sites', 1).iloc[:, :{k}]; {error.fix_code}"
        raise
    if points.shape[1] != k:
        raise DataError(
            f"start has {points.shape[1]} axes, but k is {k}. Give start one column for each axis.",
            Cause.WRONG_SHAPE,
            argument="start",
        )
    if not np.ptp(points, axis=0).any():
        raise DataError(
            f"start has zero variance: all {len(points)} sites have identical coordinates. "
            "Give distinct coordinates, or use start='random'.",
            Cause.ZERO_VARIANCE,
            argument="start",
        )
    return points


def find_representative_sites(d: Distances) -> np.ndarray:
    """Return, for each site, the index of the first site with identical dissimilarities: usually its own."""
    representatives = np.arange(len(d))
    firsts, seconds = decode_pairs(np.flatnonzero(d.condensed == 0), len(d))
    seconds, first_occurrences = np.unique(seconds, return_index=True)
    for first, second in zip(firsts[first_occurrences], seconds, strict=True):
        rows = extract_rows(d.condensed, np.array([first, second]), len(d))
        if np.allclose(rows[0], rows[1], rtol=1e-10, atol=0):
            representatives[second] = first
    return representatives
