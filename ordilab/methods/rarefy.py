"""Rarefaction: subsample every site to the same number of individuals."""

from itertools import pairwise

import numpy as np
import pandas as pd

from .._utils.arguments import validate_integer
from .._utils.formatting import format_labels
from ..data.conversion import Table, expose_row_numbers
from ..data.provenance import ProcessingStep, StepKind, create_table
from ..data.validation import require_nonnegative, to_species_table
from ..exceptions import Cause, DataError

_MAX_SITE_TOTAL = 10**9 - 1  # the limit of NumPy's multivariate hypergeometric sampler


def rarefy(species: Table, depth: int, seed: int = 0) -> pd.DataFrame:
    r"""Draw the same number of individuals or reads from every site, at random and without replacement.

    Parameters
    ----------
    species : DataFrame or array
        Counts, with sites in rows.
    depth : int
        The number of individuals to keep at each site.
    seed : int
        The random seed.

    Returns
    -------
    DataFrame
        The subsampled counts, with all the original columns. Every row sums to ``depth``.

    Raises
    ------
    DataError
        If a value is not a whole number, or a site has fewer than ``depth`` individuals. The error's
        ``sites`` lists those sites.

    Notes
    -----
    Each row is multivariate hypergeometric. A species with :math:`N_j` of a site's :math:`N` individuals is
    kept with probability :math:`1 - \binom{N - N_j}{n} / \binom{N}{n}` at depth :math:`n` [1]_.

    The R counterpart is ``vegan::rrarefy``, which returns sites with too few individuals unchanged.

    References
    ----------
    .. [1] Hurlbert, S. H. (1971). The nonconcept of species diversity: a critique and alternative
       parameters. Ecology 52: 577-586.

    Examples
    --------
    >>> counts = ol.datasets.simulate_gradients(effort=500)[0]
    >>> ol.rarefy(counts, 100).sum(axis=1).unique().tolist()
    [100]
    """
    validate_integer("depth", depth, minimum=1)
    validate_integer("seed", seed, minimum=0)
    table = to_species_table(species, min_sites=1)
    counts = _to_counts(table, depth)
    rng = np.random.default_rng(seed)
    is_present = counts > 0
    present = counts[is_present]  # site after site
    bounds = np.cumulative_sum(is_present.sum(axis=1), include_initial=True).tolist()
    counts[is_present] = np.concatenate(
        [rng.multivariate_hypergeometric(present[start:stop], depth) for start, stop in pairwise(bounds)]
    )
    description = f"Rarefied to {depth:,} individuals per site (seed {seed})."
    step = ProcessingStep(StepKind.RAREFY, {"depth": int(depth), "seed": int(seed)}, description)
    return expose_row_numbers(create_table(counts, table, step))


def _to_counts(table: pd.DataFrame, depth: int) -> np.ndarray:
    require_nonnegative(table, "Rarefaction")
    values = table.to_numpy()
    if len(fractional := table.columns[(values != np.rint(values)).any(axis=0)]):
        raise DataError(
            f"Rarefaction needs counts, but there are fractions in {format_labels(fractional, 'column')}. "
            "Use the raw counts, or for cover or biomass use the Hellinger transformation.",
            Cause.INVALID_VALUES,
            labels=fractional,
        )
    totals = values.sum(axis=1)
    if totals.max() > _MAX_SITE_TOTAL:
        raise DataError(
            f"Rarefaction takes at most {_MAX_SITE_TOTAL:,} individuals per site, and site "
            f"'{table.index[totals.argmax()]}' has {totals.max():,.0f}.",
            Cause.SIZE_LIMIT,
        )
    if len(shallow := table.index[totals < depth]):
        raise DataError(
            f"There are fewer than {depth:,} individuals at {format_labels(shallow, 'site')}; the "
            f"smallest total is {totals.min():,.0f}. Lower the depth, or drop those sites from all tables.",
            Cause.INSUFFICIENT_DATA,
            sites=shallow,
            argument="depth",
            fix_code=f"species = species[species.sum(axis=1) >= {depth}]",
        )
    return np.array(values, dtype=np.int64, order="C")
