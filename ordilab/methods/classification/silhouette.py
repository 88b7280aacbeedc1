"""Silhouette widths: how much nearer each site is to its own group than to the next nearest."""

import numpy as np
import pandas as pd
from scipy import sparse

from ..._utils.codegen import Call
from ..._utils.formatting import format_count, format_number
from ..._utils.summary import Summary
from ...data.advice import track_subject
from ...data.conversion import LabelledDistanceMatrix, Table
from ...data.distances import Distances
from ...data.result import Result
from ...exceptions import Cause, DataError
from ..distance import to_distances
from ..permutation.groups import Grouping, to_groups
from .partitions import count_sites


@track_subject
def silhouette(d: Distances | LabelledDistanceMatrix | Table, groups: Grouping) -> Silhouette:
    """Measure how well each site fits its group.

    Parameters
    ----------
    d : Distances or table
        Dissimilarities, or a species table for Bray-Curtis.
    groups : Series or array_like
        The group of each site. A Series is joined by label.

    Returns
    -------
    Silhouette
        The width of each site, from -1 to 1, and its neighbouring group.

    Raises
    ------
    DataError
        If the site labels do not match, a group is missing, there is one group, or every site has its own.

    Notes
    -----
    Let a be a site's mean dissimilarity to the other sites of its group, and b the least of its mean
    dissimilarities to each other group. Its width is ``(b - a) / max(a, b)``. A negative width means that
    the site is nearer to another group. A site that is alone in its group has width 0.

    The width describes a partition and is not a test: groups cut from a continuous gradient have positive
    widths too.

    In R: ``cluster::silhouette(groups, d)``.

    References
    ----------
    Rousseeuw, P. J. (1987). Silhouettes: a graphical aid to the interpretation and validation of cluster
    analysis. Journal of Computational and Applied Mathematics 20, 53-65.

    Examples
    --------
    >>> species, env = ol.datasets.dune()
    >>> widths = ol.silhouette(ol.distance(species, "bray"), env["Management"]).widths
    >>> bool(widths.between(-1, 1).all()), len(widths)
    (True, 20)
    """
    d = to_distances(d)
    groups = to_groups(d.labels, groups, "groups")
    levels = groups.cat.categories
    if not 2 <= len(levels) < len(d):
        raise DataError(
            f"Silhouettes need at least 2 groups, and fewer groups than sites. groups has "
            f"{format_count(len(levels), 'group')} for {len(d):,} sites.",
            Cause.INSUFFICIENT_DATA,
            argument="groups",
        )
    widths, neighbour_codes = compute_widths(d.square(), groups.cat.codes.to_numpy())
    return Silhouette(
        widths=pd.Series(widths, d.labels, name="width"),
        neighbours=pd.Series(pd.Categorical.from_codes(neighbour_codes, levels), d.labels, name="neighbour"),
        groups=groups,
        distances=d,
        notes=d.notes,
    )


def compute_widths(matrix: np.ndarray, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each site's silhouette width, and the code of its neighbouring group."""
    sites, sizes = np.arange(len(codes)), np.bincount(codes)
    sums = sum_rows_by_group(matrix, codes)
    within = sums[codes, sites] / np.maximum(sizes[codes] - 1, 1)
    means = sums / sizes[:, None]
    means[codes, sites] = np.inf
    between = means.min(axis=0)
    is_defined = (sizes[codes] > 1) & (within != between)
    widths = np.divide(between - within, np.maximum(within, between), np.zeros(len(codes)), where=is_defined)
    return widths, means.argmin(axis=0)


def sum_rows_by_group(matrix: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Return one row for each group: the sum of the rows of ``matrix`` that have its code."""
    column_starts = np.arange(len(codes) + 1)
    return sparse.csc_array((np.ones(len(codes)), codes, column_starts)) @ matrix


class Silhouette(Result):
    """The result of ``ol.silhouette``.

    Attributes
    ----------
    widths : Series
        The silhouette width of each site, from -1 to 1.
    neighbours : Series
        For each site, the other group with the least mean dissimilarity to it.
    groups : Series
        The group of each site.
    distances : Distances
        The dissimilarities.
    notes : tuple of str
        What was done to the data.

    Examples
    --------
    >>> species, env = ol.datasets.dune()
    >>> ol.silhouette(species, env["Management"]).table["sites"].tolist()
    [3, 5, 6, 6]
    """

    widths: pd.Series
    neighbours: pd.Series
    groups: pd.Series
    distances: Distances
    notes: tuple[str, ...]

    @property
    def mean_width(self) -> float:
        """The mean width of all sites."""
        return float(self.widths.mean())

    @property
    def table(self) -> pd.DataFrame:
        """By group: the number of ``sites``, their ``mean_width``, and how many have a ``negative`` one."""
        sizes, codes, widths = count_sites(self.groups), self.groups.cat.codes, self.widths.to_numpy()
        return sizes.to_frame().assign(
            mean_width=np.bincount(codes, widths) / sizes, negative=np.bincount(codes, widths < 0).astype(int)
        )

    def summary(self) -> Summary:
        """Return the mean width, overall and by group, and the notes."""
        d, table = self.distances, self.table
        title = f"Silhouettes of {len(d):,} sites in {len(table)} groups, on {d.index} dissimilarities"
        negative = format_count(int(table["negative"].sum()), "site")
        lines = [f"Mean width {format_number(self.mean_width)}; {negative} nearer to another group"]
        return Summary(title, lines, {"Groups": table}, self.notes)

    def inputs(self) -> dict[str, object]:
        """Return the dissimilarities and the groups, under the names that ``build_call`` uses."""
        return {"d": self.distances, "groups": self.groups}

    def build_call(self) -> Call:
        """Return the call that recomputes this result from ``inputs()``."""
        return Call("ol.silhouette", "d", "groups")
