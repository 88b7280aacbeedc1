"""Analysis of similarities (ANOSIM)."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..._utils.arguments import validate_choice
from ..._utils.codegen import Call
from ..._utils.summary import Summary
from ...data.advice import track_subject
from ...data.conversion import Table
from ...data.distances import Distances
from ...data.labels import format_level
from .._solvers.within_group_sums import WithinGroupSums
from ..distance import to_distances
from ..permutation import Grouping
from ..permutation.p_values import ADJUSTMENTS, Adjustment
from .group_tests import GroupTest, Outcome, compare_group_pairs, require_comparable
from .grouping import GroupDesign, build_group_design, describe_singletons, get_group_codes


@track_subject
def anosim(
    d: Distances | Table,
    groups: Grouping,
    pairwise: bool = False,
    adjust: Adjustment = "holm",
    permutations: int | ArrayLike = 999,
    blocks: Grouping | None = None,
    plots: Grouping | None = None,
    seed: int = 0,
) -> ANOSIM:
    """Test whether dissimilarities between groups rank higher than those within groups.

    A difference in dispersion alone can make R large, even between groups of equal size. ``ol.permanova`` is
    more robust, and ``ol.dispersion`` tests for such a difference.

    Parameters
    ----------
    d : Distances or table
        Dissimilarities, or a species table for Bray-Curtis.
    groups : Series or array_like
        The group of each site. A Series is joined by label. Groups that ordilab found by clustering these
        same data get no p-value, because the test would be circular.
    pairwise : bool, default False
        Also test each pair of groups, permuting only their sites.
    adjust : {"holm", "bonferroni", "fdr"}, default "holm"
        The adjustment of the pairwise p-values.
    permutations : int, "cyclic" or array_like, default 999
        The number of permutations, or a matrix with one order of the sites per row. 0 gives no p-values.
    blocks : Series or array_like, optional
        Sites are exchanged only within their block.
    plots : Series or array_like, optional
        The plot of each site. Groups that are constant within plots are permuted by whole plots, and others
        within them.
    seed : int, default 0
        The seed of the permutations.

    Returns
    -------
    ANOSIM
        R and its p-value.

    Raises
    ------
    DataError
        If there are fewer than 2 or more than 1,000 groups, no group is replicated, or all dissimilarities
        are equal.

    Notes
    -----
    All ``M = n (n - 1) / 2`` dissimilarities are ranked, and ties get their mean rank. Then::

        R = (mean rank between groups - mean rank within groups) / (M / 2)

    R is 1 if every pair between groups is more dissimilar than every pair within one, and near 0 if the
    groups are random. A pairwise test ranks the dissimilarities of its own sites again.

    In R: ``anosim(d, groups)`` in vegan.

    References
    ----------
    Clarke, K. R. (1993). Non-parametric multivariate analyses of changes in community structure. Australian
    Journal of Ecology 18, 117-143.

    Warton, D. I., Wright, S. T. and Wang, Y. (2012). Distance-based multivariate analyses confound location
    and dispersion effects. Methods in Ecology and Evolution 3, 89-101.

    Examples
    --------
    >>> species, env = ol.datasets.dune()
    >>> round(ol.anosim(species, env["Management"]).statistic, 3)
    0.258
    """
    validate_choice("pairwise", pairwise, (True, False))
    validate_choice("adjust", adjust, ADJUSTMENTS)
    d = to_distances(d)
    design = build_group_design(d, groups, permutations, blocks, plots, seed)
    outcome = _test_ranks(d, design)
    pairs, pair_notes = None, tuple[str, ...]()
    if pairwise:
        pairs, pair_notes = compare_group_pairs(
            lambda mask, pair_design: _test_ranks(d.drop(d.labels[~mask]), pair_design), design, adjust
        )
    singletons = describe_singletons(design.groups, "so no pair lies within it")
    return ANOSIM(
        table=outcome.to_table(design.scheme),
        null=pd.DataFrame({"Groups": outcome.null}),
        shuffles=design.design,
        notes=(*d.notes, *design.notes, *singletons, *pair_notes),
        distances=d,
        groups=design.groups,
        pairs=pairs,
        adjust=adjust,
    )


def _test_ranks(d: Distances, design: GroupDesign) -> Outcome:
    """Return R for the observed groups and for each permutation."""
    require_comparable(d, design)

    # 1. Replace the dissimilarities by their ranks.
    ranks = _compute_ranks(d)
    rank_sums, total = WithinGroupSums(ranks, len(design.groups.cat.categories)), ranks.sum()

    # 2. Compare the mean ranks between and within groups.
    def compute_r(groupings: np.ndarray) -> np.ndarray:
        sums, sizes = rank_sums.compute(groupings)
        within_sum, within_count = sums.sum(axis=1), np.sum(sizes * (sizes - 1) / 2, axis=1)
        between_mean = (total - within_sum) / (len(ranks) - within_count)
        return (between_mean - within_sum / within_count) / (len(ranks) / 2)

    observed = compute_r(design.codes[None]).item()

    # 3. Repeat under permutation of the group labels.
    return Outcome({"R": observed}, observed, design.run(compute_r, rank_sums.cell_count))


def _compute_ranks(d: Distances) -> np.ndarray:
    from scipy.stats import rankdata  # scipy.stats is slow to import

    return rankdata(d.condensed)


class ANOSIM(GroupTest):
    """The result of ``ol.anosim``.

    Attributes
    ----------
    statistic : float
        R, from -1 to 1.
    table : DataFrame
        ``R`` and ``p``.
    null : DataFrame
        R under each permutation.
    pairs : DataFrame or None
        ``sites``, ``R``, ``p``, ``adjusted_p`` and ``smallest_p`` for each pair of groups.
    distances, groups, adjust
        The arguments of the call.

    Examples
    --------
    >>> species, env = ol.datasets.dune()
    >>> ol.anosim(species, env["Management"]).rank_summary["pairs"].tolist()
    [147, 3, 10, 15, 15]
    """

    @property
    def title(self) -> str:
        """A one-line description of the test."""
        return f"ANOSIM of {self.distances.index} dissimilarities between {len(self.distances)} sites"

    @property
    def statistic_name(self) -> str:
        """The column of ``table`` that is compared with ``null``."""
        return "R"

    @property
    def rank_summary(self) -> pd.DataFrame:
        """The count, mean and five-number summary of the ranks between groups, then within each group."""
        ranks, codes = _compute_ranks(self.distances), get_group_codes(self.groups)
        classes = np.concatenate(
            [np.where(codes[index + 1 :] == code, code + 1, 0) for index, code in enumerate(codes)]
        )
        table = pd.Series(ranks).groupby(classes).describe().drop(columns="std")
        names = pd.Index(
            ["between", *(f"within {format_level(level)}" for level in self.groups.cat.categories)]
        )
        return table.set_axis(names[table.index]).astype({"count": int}).rename(columns={"count": "pairs"})

    def summary(self) -> Summary:
        """Return the mean ranks, the test, any pairwise tests and the notes."""
        return self._summarize("Ranks of the dissimilarities", self.rank_summary[["pairs", "mean"]])

    def build_call(self) -> Call:
        """Return the call that reproduces this result."""
        return self.shuffles.build_call("ol.anosim", "d", "groups", **self._get_pairwise_options())
