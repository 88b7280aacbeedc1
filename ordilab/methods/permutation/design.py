"""Generate the permutations of a test: free or cyclic, within blocks, of whole plots, or within plots."""

import itertools
import math
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from typing import Final, Literal

import numpy as np
import pandas as pd

from ..._utils.codegen import Call, Variable
from ..._utils.formatting import format_count
from ..._utils.parallel import limit_blas_threads
from ..._utils.progress import track_progress
from ...data.result import Immutable
from ...exceptions import Cause, DataError
from .._solvers.orders import invert_permutations

CYCLIC: Final = "cyclic"
CYCLIC_PERMUTATION_COUNT = 999  # drawn at random if a design allows more cyclic shifts than this
PADDING = -1  # fills the row of ``units`` of a plot that is smaller than the largest
_BATCH_CELLS = 250_000  # 2 MB of floats, so that a batch's arrays stay in the processor's cache

type BatchStatistic = Callable[[np.ndarray], np.ndarray]


class Scheme(StrEnum):
    """What is permuted to test one row of a table. The values appear in its ``permutations`` column."""

    FREE = "free"
    WITHIN_BLOCKS = "within blocks"
    WHOLE_PLOTS = "whole plots"
    WITHIN_PLOTS = "within plots"
    TWO_LEVEL = "whole plots and within plots"
    NONE = "none"


@dataclass(frozen=True, eq=False, repr=False)
class PermutationDesign(Immutable):
    """The permutations of a test, generated in batches and identical on every pass.

    An order pairs row ``order[i]`` of the response with row ``i`` of the predictors, as in vegan. The
    identity is not among the orders: ``compute_p_values`` counts it.

    Attributes
    ----------
    units : ndarray
        The row indices that are permuted together, one row per unit: a site, or a whole plot.
    block_sizes : tuple of int
        The number of units in each block. Units are sorted by block and exchanged only within one.
    permutations : int, "cyclic" or ndarray
        The requested number of permutations, or the supplied orders. ``"cyclic"`` shifts the rows of each
        series (all sites, a block or a plot) and wraps them around. Whole plots are still exchanged freely.
    blocks, plots : str, Series or None
        The arguments of the test: a column name, or a label for each site.
    seed : int
        The seed of the random generator.
    """

    units: np.ndarray
    block_sizes: tuple[int, ...]
    permutations: int | Literal["cyclic"] | np.ndarray
    blocks: str | pd.Series | None
    plots: str | pd.Series | None
    seed: int

    @property
    def scheme(self) -> Scheme:
        """What this design permutes."""
        if self.plots is not None:
            return Scheme.WHOLE_PLOTS
        return Scheme.FREE if self.blocks is None else Scheme.WITHIN_BLOCKS

    @property
    def is_restricted(self) -> bool:
        """Whether ``blocks`` or ``plots`` was given, so that each term needs its own scheme."""
        return self.scheme is not Scheme.FREE

    @property
    def is_cyclic(self) -> bool:
        """Whether sites are shifted along their series instead of being permuted freely."""
        return isinstance(self.permutations, str) and self.scheme is not Scheme.WHOLE_PLOTS

    @cached_property
    def site_count(self) -> int:
        """The number of sites."""
        return int(np.count_nonzero(self.units != PADDING))

    @property
    def has_equal_units(self) -> bool:
        """Whether all units have the same size, so that exchanging them is a permutation of the rows."""
        return self.site_count == self.units.size

    @cached_property
    def unit_codes(self) -> np.ndarray:
        """The index in ``units`` of each site's unit."""
        is_site = self.units != PADDING
        return np.nonzero(is_site)[0][np.argsort(self.units[is_site])]

    @cached_property
    def block_codes(self) -> np.ndarray:
        """The index in ``block_sizes`` of each site's block."""
        return np.repeat(np.arange(len(self.block_sizes)), self.block_sizes)[self.unit_codes]

    @cached_property
    def possible(self) -> int:
        """The number of orders that the design allows, including the identity."""
        return math.prod(self.block_sizes if self.is_cyclic else map(math.factorial, self.block_sizes))

    @property
    def exact(self) -> bool:
        """Whether every possible order is enumerated once."""
        return not isinstance(self.permutations, np.ndarray) and self.possible <= self._requested_count + 1

    def __len__(self) -> int:
        return self.possible - 1 if self.exact else self._requested_count

    def restrict_to_scheme(self, scheme: Scheme) -> PermutationDesign:
        """Return the design that applies ``scheme`` to this design's blocks and plots."""
        arguments = (self.permutations, self.blocks, self.plots, self.seed)
        match scheme:
            case Scheme.WITHIN_PLOTS:
                is_site = self.units != PADDING
                plot_sizes = tuple(is_site.sum(axis=1).tolist())
                return _WithinPlotDesign(self.units[is_site][:, None], plot_sizes, *arguments)
            case Scheme.TWO_LEVEL:
                return _TwoLevelDesign(self.units, self.block_sizes, *arguments)
            case Scheme.NONE:
                return replace(self, permutations=0)
            case _:
                return self

    def split_levels(self) -> tuple[PermutationDesign, PermutationDesign]:
        """Return the whole-plot and within-plot designs of ``Scheme.TWO_LEVEL``, of equal length."""
        within = self.restrict_to_scheme(Scheme.WITHIN_PLOTS)
        arguments = (self.permutations, self.blocks, self.plots)
        return (
            _SampledDesign(self.units, self.block_sizes, *arguments, self.seed),
            _SampledWithinPlotDesign(within.units, within.block_sizes, *arguments, self.seed + 1),
        )

    def collapse_units(self) -> PermutationDesign:
        """Return the same permutations as orders of the units, for data with one row per unit."""
        collapsed = replace(self, units=np.arange(len(self.units))[:, None], blocks=None, plots=None)
        if collapsed.is_cyclic and not self.is_cyclic:  # plots are replicates, not a series
            return replace(collapsed, permutations=CYCLIC_PERMUTATION_COUNT)
        return collapsed

    def iterate_batches(self, size: int) -> Iterator[np.ndarray]:
        """Yield the orders, ``size`` at a time. Their sequence does not depend on ``size``."""
        self._require_equal_units()
        rng = np.random.default_rng(self.seed)
        for start in range(0, len(self), size):
            stop = min(start + size, len(self))
            if isinstance(self.permutations, np.ndarray):
                yield self.permutations[start:stop]
            elif self.exact:
                yield self._expand_to_rows(self._enumerate_orders(start, stop))
            else:
                yield self._expand_to_rows(self._draw_orders(rng, stop - start))

    def orders(self) -> np.ndarray:
        """Return every order, one per row, counted from 0. Add 1 to use them in R.

        Raises
        ------
        DataError
            If whole plots of unequal size are exchanged, which is not a permutation of the rows.

        Examples
        --------
        >>> species, env = ol.datasets.dune()
        >>> ol.permanova(species, env, "A1", permutations=9).shuffles.orders().shape
        (9, 20)
        """
        return np.concatenate([np.empty((0, self.site_count), int), *self.iterate_batches(len(self) or 1)])

    def order(self, number: int) -> np.ndarray:
        """Return one order. ``number`` counts from 1, and 0 gives the identity."""
        if not number:
            return np.arange(self.site_count)
        size = min(number, max(1, _BATCH_CELLS // self.site_count))
        batch_index, row_index = divmod(number - 1, size)
        return next(itertools.islice(self.iterate_batches(size), batch_index, None))[row_index]

    def run(
        self,
        statistic: BatchStatistic,
        cells_per_order: int = 0,
        multiplications_per_order: float = 0,
        description: str = "Permuting",
    ) -> np.ndarray:
        """Return the null distribution, with one row per order.

        ``statistic`` maps a batch of orders to a value, or a row of values, for each. ``cells_per_order``
        is the size of the largest array that it allocates, and ``multiplications_per_order`` its cost.
        """
        size = max(1, _BATCH_CELLS // max(cells_per_order, self.site_count))
        with limit_blas_threads(min(size, len(self)) * multiplications_per_order):
            if not len(self):
                return statistic(np.arange(self.site_count)[None])[:0]
            batches, batch_count = self.iterate_batches(size), math.ceil(len(self) / size)
            # A view would keep its whole batch in memory.
            return np.concatenate(
                [statistic(orders).copy() for orders in track_progress(batches, description, batch_count)]
            )

    def run_on_predictors(self, statistic: BatchStatistic, cells_per_order: int = 0) -> np.ndarray:
        """Return the null distribution of a statistic that takes row indices into the predictors.

        ``x[indices]`` is the permuted predictor. Unlike ``run``, this accepts whole plots of unequal size,
        for a predictor that is constant within plots.
        """
        if self.has_equal_units:
            return self.run(lambda orders: statistic(invert_permutations(orders)), cells_per_order)
        return self.collapse_units().run(
            lambda orders: statistic(self.units[invert_permutations(orders), 0][:, self.unit_codes]),
            max(cells_per_order, self.site_count),
        )

    def describe(self) -> str:
        """Return a sentence for a summary or a methods section."""
        if isinstance(self.permutations, np.ndarray):
            return f"{format_count(len(self), 'permutation')}, as supplied."
        if not self.permutations:
            return "No permutations, so no p-values."
        if self.exact:
            noun = "cyclic shifts" if self.is_cyclic else "orders"
            return f"Exact enumeration: all {self.possible:,} {noun} of {self._describe_units()}."
        count = format_count(len(self), "random cyclic shift" if self.is_cyclic else "random permutation")
        return f"{count} of {self._describe_units()} (seed {self.seed})."

    def get_predictor_columns(self, env: pd.DataFrame) -> list[Hashable]:
        """Return the columns of ``env`` other than those that define the blocks and plots."""
        design_columns = [
            labels if isinstance(labels, str) else labels.name
            for labels in (self.blocks, self.plots)
            if labels is not None
        ]
        return [name for name in env.columns if name not in design_columns]

    def inputs(self) -> dict[str, object]:
        """Return the arguments that are data, for a result's ``inputs``."""
        arguments = self._get_arguments().items()
        return {name: value for name, value in arguments if isinstance(value, pd.Series | np.ndarray)}

    def build_call(self, function: str, *names: str | Call, **options: object) -> Call:
        """Return a test's call, ending with the arguments that reproduce these permutations."""
        variables = {name: Variable(name) for name in self.inputs()}
        literals = {name: value for name, value in self._get_arguments().items() if name not in variables}
        return Call(function, *names, **variables, **options, **literals)

    @property
    def _requested_count(self) -> int:
        if isinstance(self.permutations, np.ndarray):
            return len(self.permutations)
        return CYCLIC_PERMUTATION_COUNT if isinstance(self.permutations, str) else self.permutations

    def _describe_units(self) -> str:
        units = "the sites" if self.plots is None else f"{len(self.units)} whole plots"
        if self.blocks is None:
            return units
        return f"{units} within {format_count(len(self.block_sizes), 'block')}"

    def _get_arguments(self) -> dict[str, object]:
        if isinstance(self.permutations, np.ndarray):
            return {"permutations": self.permutations}
        arguments = {
            "permutations": self.permutations,
            "blocks": self.blocks,
            "plots": self.plots,
            "seed": self.seed,
        }
        return {name: value for name, value in arguments.items() if value is not None}

    def _require_equal_units(self) -> None:
        if not self.has_equal_units:
            sizes = np.bincount(self.unit_codes)
            raise DataError(
                f"The plots have from {sizes.min()} to {sizes.max()} sites, so their rows cannot be "
                "exchanged. Keep the same number of sites from each plot, or analyse the plot means.",
                Cause.INVALID_DESIGN,
                argument="plots",
            )

    def _draw_orders(self, rng: np.random.Generator, order_count: int) -> np.ndarray:
        """Return random orders of the units."""
        if self.is_cyclic:
            return self._shift_units(
                (rng.random((order_count, len(self.block_sizes))) * self.block_sizes).astype(int)
            )
        indices = np.arange(len(self.units))
        if len(self.block_sizes) == 1:
            orders = np.tile(indices, (order_count, 1))
            return rng.permuted(orders, axis=1, out=orders)
        # Sorting by block index plus a random fraction permutes every block at once.
        block_indices = np.repeat(np.arange(len(self.block_sizes)), self.block_sizes)
        return np.argsort(block_indices + rng.random((order_count, len(indices))) / 2, axis=1)

    def _enumerate_orders(self, start: int, stop: int) -> np.ndarray:
        """Return a slice of all orders of the units, as mixed-radix numbers with one digit per block."""
        numbers, offset, parts = np.arange(start, stop) + 1, 0, []
        if self.is_cyclic:
            return self._shift_units(numbers[:, None] // np.cumprod([1, *self.block_sizes[:-1]]))
        for block_orders in self._orders_by_block:
            numbers, digits = np.divmod(numbers, len(block_orders))
            parts.append(offset + block_orders[digits])
            offset += block_orders.shape[1]
        return np.hstack(parts)

    def _shift_units(self, shifts: np.ndarray) -> np.ndarray:
        """Return the orders that rotate each block. ``shifts`` has a row per order and a column per block."""
        sizes = np.array(self.block_sizes)
        block_indices = np.repeat(np.arange(len(sizes)), sizes)
        offsets = (sizes.cumsum() - sizes)[block_indices]
        return (
            offsets + (np.arange(len(self.units)) - offsets + shifts[:, block_indices]) % sizes[block_indices]
        )

    @cached_property
    def _orders_by_block(self) -> list[np.ndarray]:
        return [np.array(list(itertools.permutations(range(size)))) for size in self.block_sizes]

    def _expand_to_rows(self, unit_orders: np.ndarray) -> np.ndarray:
        if self.blocks is None and self.plots is None:
            return unit_orders
        return self.units[unit_orders].reshape(len(unit_orders), -1)[:, np.argsort(self.units.ravel())]


class _WithinPlotDesign(PermutationDesign):
    """Permutes sites within plots: its units are sites, and ``block_sizes`` are the sizes of the plots."""

    @property
    def scheme(self) -> Scheme:
        return Scheme.WITHIN_PLOTS

    def _describe_units(self) -> str:
        return f"the sites within {format_count(len(self.block_sizes), 'plot')}"


class _SampledDesign(PermutationDesign):
    """Draws the requested number of orders even if fewer exist, so that two designs can be paired."""

    @property
    def exact(self) -> bool:
        return False


class _SampledWithinPlotDesign(_SampledDesign, _WithinPlotDesign):
    """The within-plot level of ``Scheme.TWO_LEVEL``."""


class _TwoLevelDesign(_SampledDesign):
    """Permutes whole plots and, independently, the sites within each plot."""

    @property
    def scheme(self) -> Scheme:
        return Scheme.TWO_LEVEL

    def iterate_batches(self, size: int) -> Iterator[np.ndarray]:
        whole, within = self.split_levels()
        for whole_orders, within_orders in zip(
            whole.iterate_batches(size), within.iterate_batches(size), strict=True
        ):
            yield np.take_along_axis(within_orders, whole_orders, axis=1)

    @property
    def is_cyclic(self) -> bool:
        return False  # only its within-plot level can be

    def _describe_units(self) -> str:
        within = "cyclic shifts of" if isinstance(self.permutations, str) else "of"
        return f"{super()._describe_units()}, and {within} the sites within each plot"
