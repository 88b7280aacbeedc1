"""Functional clustering (Jaillard et al. 2018)."""

from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..._utils.arguments import validate_choice, validate_integer
from ..._utils.formatting import format_count, format_labels, format_number
from ..._utils.summary import Summary
from ...data.conversion import Table
from ...data.provenance import get_notes
from ...exceptions import DataError
from ..permutation import Grouping, build_permutation_design
from .cross_validation import CrossValidation, cross_validate
from .experiment import ColumnValues, Performance, to_experiment, to_grouping, to_weights
from .growth import grow_tree
from .procedure import (
    OPTION_CHOICES,
    MeanName,
    MethodName,
    ModelName,
    Procedure,
    RepeatsName,
    ValidationName,
    validate_procedure,
)
from .pruned_tree import PrunedTree
from .pruning import prune_tree, select_levels, tabulate_levels
from .schema import RecordType
from .score import Score, format_groups, format_score, score_grouping, tabulate_assemblages
from .significance import TreeTest, run_permutation_test


def fclust(
    occurrence: Table,
    performance: Performance | None = None,
    *,
    model: ModelName = "component",
    mean: MeanName = "arithmetic",
    method: MethodName = "divisive",
    groups: ColumnValues | None = None,
    weights: ColumnValues | None = None,
    repeats: RepeatsName = "merge",
    validation: ValidationName = "leave-one-out",
    n_components: int | None = None,
    seed: int = 0,
) -> FunctionalTree:
    """Find groups of components that have the same effect on the performance of assemblages.

    Parameters
    ----------
    occurrence : DataFrame or array
        Assemblages by components, as 0 and 1. Without ``performance``, it is functClust's single table: an
        identity, the components, then the performances.
    performance : DataFrame, Series or array, optional
        One column for each measured performance, joined to ``occurrence`` by label.
    model : {"component", "motif"}, default "component"
        ``"motif"`` fits an assemblage by the mean of its motif. ``"component"`` takes that mean separately
        over the assemblages that contain each of its components, and averages those means.
    mean : {"arithmetic", "geometric"}, default "arithmetic"
        The mean that the model uses. Residuals are always on the original scale.
    method : {"divisive", "agglomerative"}, default "divisive"
        Whether to split from one group or to merge from singletons.
    groups : Series, dict or sequence, optional
        An a-priori partition, by label or in column order. The tree is merged above it and divided below it.
    weights : Series, dict or sequence, optional
        A positive weight for each performance in the search, by label or in column order.
    repeats : {"merge", "keep"}, default "merge"
        Whether to average the assemblages that have the same composition.
    validation : {"leave-one-out", "jackknife"}, default "leave-one-out"
        ``"jackknife"`` leaves out a random quarter at a time in motifs of more than 12 assemblages.
    n_components : int, optional
        The number of component columns in a single table. By default the components end at the last column
        that is mostly 0 and 1.
    seed : int, default 0
        The seed of the jackknife folds.

    Returns
    -------
    FunctionalTree
        The partition and the statistics of every level, and the selected number of groups.

    Raises
    ------
    DataError
        If an occurrence is not 0 or 1, an assemblage is empty, a component never occurs, a performance is
        missing or constant, or the labels do not match. The limits are 1,000 components and 20,000
        assemblages.

    See Also
    --------
    influence, robustness : Refit the tree to subsets of the data.

    Notes
    -----
    An assemblage's *motif* is the set of groups in it. For each number of groups, a greedy search minimizes
    the weighted residual sum of squares. With y[i, j] as performance j of assemblage i::

        RSS = sum((y[i, j] - modelled[i, j])**2)
        TSS = sum((y[i, j] - mean(y[:, j]))**2)

    R² is 1 - RSS/TSS of the fitted values, and the efficiency E is that of the cross-validated values. With n
    assemblages and m motifs, the number of groups is the last level up to which the median over performances
    of AICc = n ln(RSS/n) + 2m(n + 2)/(n + 1 - m) keeps falling.

    The R counterpart is ``functClust::fclust``, which gives the same partitions and number of groups. It
    takes TSS about the grand mean of all performances; its R² and E are the ``pooled_`` columns of ``stats``.

    References
    ----------
    Jaillard, B. et al. (2018). Methods in Ecology and Evolution 9: 704-715.

    Examples
    --------
    >>> occurrence, performance = ol.datasets.meadow()
    >>> tree = ol.fclust(occurrence, performance["year1"])
    >>> tree.n_groups, round(tree.e, 3)
    (4, 0.838)
    """
    options = {"model": model, "mean": mean, "method": method, "repeats": repeats, "validation": validation}
    for name, value in options.items():
        validate_choice(name, value, OPTION_CHOICES[name])
    validate_integer("seed", seed, minimum=0)
    if groups is not None and method != "divisive":
        raise DataError(
            "With groups=, the tree is merged above that partition and divided below it. Omit method=.",
            argument="method",
        )

    # 1. Validate and align the tables.
    presence, observed = to_experiment(occurrence, performance, n_components, mean == "geometric")
    fields: dict[str, Any] = options | {
        "occurrence": presence,
        "performance": observed,
        "weights": to_weights(weights, observed.columns),
        "given_groups": None if groups is None else to_grouping(groups, presence.columns),
        "seed": int(seed),
        "notes": tuple(dict.fromkeys(get_notes(presence) + get_notes(observed))),
    }
    procedure = Procedure(**fields)
    validate_procedure(procedure)

    # 2. Grow the primary tree: the best partition found for each number of groups.
    partitions = list(grow_tree(procedure.arrays, procedure.initial_partition))

    # 3. Cross-validate and prune each level. The levels are evaluated lazily, to limit memory.
    stats = tabulate_levels(prune_tree(procedure.arrays, partitions, procedure.jackknife_seed))

    # 4. Select the number of groups by AICc.
    selected = select_levels(prune_tree(procedure.arrays, partitions, procedure.jackknife_seed))
    return FunctionalTree(
        **fields,
        partitions=pd.DataFrame(np.array(partitions), stats.index, presence.columns),
        stats=stats,
        n_groups=len(selected),
    )


class FunctionalTree(PrunedTree):
    """A functional clustering, as returned by ``ol.fclust``. Level k has k groups.

    Attributes
    ----------
    partitions : DataFrame
        The primary tree: levels by components, with the group of each component.
    stats : DataFrame
        One row for each level. ``r2``, ``e``, ``aic`` and ``aicc`` describe the pruned tree. ``level_r2`` and
        ``level_e`` are unpruned: they describe that level's partition alone. The four ``pooled_`` columns are
        functClust's values, with TSS about the grand mean of all performances.
    n_groups : int
        The last level up to which ``aicc`` keeps falling.
    r2, e : float
        The pruned R² and E at ``n_groups``.
    occurrence, performance : DataFrame
        The input tables.
    assemblages, observed : DataFrame
        The same tables after repeated compositions are merged.
    assemblage_of : Series
        The assemblage of each input row.
    weights, given_groups, model, mean, method, repeats, validation, seed
        The options of ``ol.fclust``.

    Examples
    --------
    >>> ol.fclust(*ol.datasets.meadow()).partitions.shape
    (12, 12)
    """

    record_type: ClassVar[RecordType] = RecordType.TREE

    def score(self, groups: ColumnValues) -> Score:
        """Evaluate any grouping of the components on this tree's data, without pruning.

        Parameters
        ----------
        groups : Series, dict or sequence
            The group of each component, by label or in column order.

        Returns
        -------
        Score
            The unpruned R² and E, the motifs, and the fitted and predicted values.

        Raises
        ------
        DataError
            If ``groups`` does not give exactly one group for each component.

        Examples
        --------
        >>> tree = ol.fclust(*ol.datasets.meadow())
        >>> tree.score(ol.datasets.meadow_groups()).e > tree.score(tree.groups()).e
        True
        """
        return score_grouping(self, groups)

    def motifs(self, level: int | None = None) -> pd.DataFrame:
        """Summarize the performance of each motif.

        Parameters
        ----------
        level : int, optional
            The number of groups, by default ``n_groups``.

        Returns
        -------
        DataFrame
            For each motif, its number of assemblages and the mean and standard deviation of each performance,
            in ascending order of the mean.

        Examples
        --------
        >>> sorted(ol.fclust(*ol.datasets.meadow()).motifs(2).index)
        ['1', '1+2', '2']
        """
        return self.score(self.groups(level)).motifs

    def cross_validate(
        self, folds: int | None = None, levels: int | None = None, seed: int = 0
    ) -> CrossValidation:
        """Estimate E without selection bias, by growing and pruning a tree without each fold.

        Parameters
        ----------
        folds : int, optional
            The number of folds. By default each assemblage is a fold, up to 100 folds.
        levels : int, optional
            The number of levels in the result's ``table``, by default ``n_groups + 4``.
        seed : int, default 0
            The seed of the assignment to folds.

        Returns
        -------
        CrossValidation
            The predictions and the refitted E.

        Raises
        ------
        DataError
            If ``folds`` or ``levels`` is out of range.

        Notes
        -----
        functClust has no counterpart.

        Examples
        --------
        >>> tree = ol.fclust(*ol.datasets.meadow())
        >>> tree.cross_validate(folds=5).e < tree.e
        True
        """
        return cross_validate(self, folds, levels, seed)

    def permutation_test(
        self,
        permutations: int | ArrayLike = 999,
        blocks: Grouping | None = None,
        plots: Grouping | None = None,
        seed: int = 0,
    ) -> TreeTest:
        """Test the null hypothesis that performance is independent of composition.

        Parameters
        ----------
        permutations : int or array, default 999
            The number of random permutations, or a matrix with one permutation of the input rows in each row.
        blocks : Series or sequence, optional
            The block of each input row. Rows are permuted only within blocks.
        plots : Series or sequence, optional
            The plot of each input row. Whole plots are permuted.
        seed : int, default 0
            The seed of the permutations.

        Returns
        -------
        TreeTest
            The p-value and the null distribution of the pruned E.

        Raises
        ------
        DataError
            If the design allows no permutation.

        Notes
        -----
        A tree is grown and pruned for each permutation. If b of the B permutations reach the observed E, then
        p = (b + 1)/(B + 1). functClust has no counterpart.

        Examples
        --------
        >>> ol.fclust(*ol.datasets.meadow()).permutation_test(9).table["p"].item()
        0.1
        """
        design = build_permutation_design(self.occurrence.index, permutations, blocks, plots, seed)
        return run_permutation_test(self, design)

    def tables(self) -> dict[str, pd.DataFrame]:
        score = self.score(self.groups())
        return {
            "partitions": self.partitions,
            "stats": self.stats,
            "components": self.components(),
            "motifs": score.motifs,
            "assemblages": tabulate_assemblages(score.motif, self.observed, self.fitted(), self.predicted()),
        }

    def summary(self) -> Summary:
        assemblage_count, component_count = self.assemblages.shape
        title = (
            f"Functional clustering of {format_count(component_count, 'component')} in "
            f"{format_count(assemblage_count, 'assemblage')}"
        )
        method = "a-priori" if self.given_groups is not None else self.method
        aicc = self.stats.loc[self.n_groups, "aicc"]
        lines = [
            f"By {format_labels(self.observed.columns, 'performance')}; {method} tree, {self.model} model, "
            f"{self.mean} mean, {self.validation}",
            f"{format_count(self.n_groups, 'functional group')}: pruned R² {format_number(self.r2)}, "
            f"pruned E {format_number(self.e)}, AICc {format_number(aicc, 2)}",
            format_score(self.score(self.groups())),
            *format_groups(self.groups()),
        ]
        notes = list(self.notes)
        if assemblage_count < len(self.occurrence):
            notes.append(
                "Averaged the rows of the same composition: "
                f"{len(self.occurrence)} became {assemblage_count}."
            )
        if (self.weights != 1).any():
            weights = ", ".join(f"{weight:g}" for weight in self.weights)
            notes.append(f"The search weighted the performances {weights}.")
        notes.append(
            "E is optimistic: the groups were chosen with every assemblage. See tree.cross_validate()."
        )
        return Summary(title, lines, {}, notes)
