"""Label and summarize the groups that a clustering finds."""

import numpy as np
import pandas as pd

from ...data.clustering_origin import mark_levels
from ...data.distances import Distances
from ...exceptions import Cause, DataError


def create_groups(codes: np.ndarray, data: Distances | pd.DataFrame) -> pd.Series:
    """Return a categorical Series, with groups numbered from 1 in the order of their first sites.

    It is marked as derived from ``data``, so that a test on the same data can report the circularity.
    """
    codes, distinct = pd.factorize(codes)
    levels = mark_levels(pd.Index(np.arange(1, len(distinct) + 1)), data)
    sites = data.labels if isinstance(data, Distances) else data.index
    return pd.Series(pd.Categorical.from_codes(codes, levels), sites, name="cluster")


def count_sites(groups: pd.Series) -> pd.Series:
    """Return the size of each group, in the order of the categories."""
    index = pd.Index(groups.cat.categories, name=groups.name)
    return pd.Series(np.bincount(groups.cat.codes, minlength=len(index)), index, name="sites")


def require_variation(d: Distances) -> None:
    """Reject dissimilarities that are all zero."""
    if not d.condensed.any():
        raise DataError(
            f"Every dissimilarity in d is 0: all {len(d):,} sites are identical, so they form no groups.",
            Cause.ZERO_VARIANCE,
            argument="d",
        )


def require_distinct_sites(k: int, distinct_count: int) -> None:
    """Reject a number of groups that would separate identical sites."""
    if k > distinct_count:
        raise DataError(
            f"k={k} exceeds the number of distinct sites, which is {distinct_count:,}: the others are "
            "identical to one of these. Choose fewer groups.",
            Cause.INSUFFICIENT_DATA,
            argument="k",
        )
