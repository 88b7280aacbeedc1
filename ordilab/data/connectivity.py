"""Find the connected components of the graph in which sites are joined by shared species."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import squareform

from .._utils.formatting import format_labels
from ..exceptions import emit_warning
from .distances import Distances

_MAX_LISTED_COMPONENTS = 5


def find_disjoint_pairs(d: Distances) -> np.ndarray:
    """Return a mask of the pairs at the index's upper bound, which share no species."""
    if d.upper_bound is None:
        return np.zeros(len(d.condensed), dtype=bool)
    return d.condensed >= d.upper_bound * (1 - 1e-12)


def find_components_by_species(species: pd.DataFrame) -> list[pd.Index]:
    """Return the groups of sites that share no species with one another, largest first."""
    presence = species.to_numpy() > 0
    if presence[:, presence[0]].any(axis=1).all():  # every site shares a species with the first
        return [species.index]
    site_count, species_count = presence.shape
    rows, columns = np.nonzero(presence)
    graph = sparse.coo_array(
        (np.ones(len(rows), bool), (rows, site_count + columns)), (site_count + species_count,) * 2
    )
    return _split_labels(species.index, connected_components(graph, directed=False)[1][:site_count])


def find_components_by_distance(d: Distances, excluded: np.ndarray | None = None) -> list[pd.Index]:
    """Return the components without the ``excluded`` pairs (by default the disjoint ones), largest first."""
    excluded = find_disjoint_pairs(d) if excluded is None else excluded
    if np.count_nonzero(excluded) < len(d) - 1:  # too few to disconnect even one site
        return [d.labels]
    adjacency = squareform(~excluded, checks=False)
    is_within_two_steps = adjacency[0] | adjacency[adjacency[0]].any(axis=0)  # of the first site
    if is_within_two_steps.all():
        return [d.labels]
    return _split_labels(d.labels, connected_components(sparse.csr_array(adjacency), directed=False)[1])


def describe_components(components: list[pd.Index]) -> str:
    """Return a sentence that names the sites outside the largest component."""
    listed = [format_labels(component, "site") for component in components[1 : 1 + _MAX_LISTED_COMPONENTS]]
    if len(components) > 1 + _MAX_LISTED_COMPONENTS:
        listed.append("...")
    return (
        f"The data fall into {len(components)} disconnected groups, with no species in common. "
        f"Outside the largest group: {'; '.join(listed)}."
    )


def warn_if_disconnected(components: list[pd.Index]) -> tuple[str, ...]:
    """Warn if there are several components, and return the warning as a note for the result."""
    if len(components) == 1:
        return ()
    message = (
        f"{describe_components(components)} Distances between the groups are arbitrary: analyse each alone."
    )
    emit_warning(message)
    return (message,)


def _split_labels(labels: pd.Index, membership: np.ndarray) -> list[pd.Index]:
    return sorted((labels[membership == number] for number in np.unique(membership)), key=len, reverse=True)
