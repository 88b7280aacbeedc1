"""Code variables and their interactions as the columns of a model matrix, by R's rules."""

import itertools
import math
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...data.alignment import require_complete
from ...data.limits import MAX_CELLS, validate_size
from ...data.variables import convert_variable
from ...exceptions import Cause, DataError

MAX_COLUMNS = 1_000


class Component(NamedTuple):
    """A variable or a transformation of variables, evaluated at every site."""

    values: np.ndarray | pd.Categorical  # an array is sites by columns
    variables: tuple[Hashable, ...]  # the columns of the environment that it reads
    label: str  # the name of a factor on a map: "block" for C(block)


class Term(NamedTuple):
    """One variable, transformation or interaction, with its columns of the model matrix."""

    name: str
    values: np.ndarray  # sites by columns
    columns: tuple[str, ...]
    parts: tuple[str, ...]  # the names of its components: a and b for the interaction a:b
    variables: tuple[Hashable, ...]  # the columns of the environment that it reads
    factors: dict[str, pd.Categorical]  # those of its components that are factors
    component_values: tuple[np.ndarray, ...] = ()  # the columns of each part, whose product is ``values``

    def is_part_of(self, other: Term) -> bool:
        """Return whether this term is marginal to ``other``, as ``a`` is to ``a:b``."""
        return set(self.parts) < set(other.parts)


def create_components(env: pd.DataFrame, names: Sequence[Hashable]) -> dict[str, Component]:
    """Create the component for each named column of the environment. The columns must be complete."""
    components = {}
    for name, column in require_complete(env, names).items():
        values = convert_variable(column)
        values = values[:, None] if isinstance(values, np.ndarray) else values
        components[str(name)] = Component(values, (name,), str(name))
    return components


def build_terms(products: Sequence[tuple[str, ...]], components: Mapping[str, Component]) -> list[Term]:
    """Build one term for each product of components. The size is checked before any column is allocated."""
    selections = [
        {part: _select_columns(part, parts, products[:index], components) for part in parts}
        for index, parts in enumerate(products)
    ]
    column_counts = [math.prod(map(len, selection.values())) for selection in selections]
    for parts, column_count in zip(products, column_counts, strict=True):
        require_columns(column_count, f"The term '{':'.join(parts)}'")
    require_columns(sum(column_counts), "The model")
    site_count = max((len(component.values) for component in components.values()), default=0)
    validate_size(
        site_count * sum(column_counts), MAX_CELLS, "cells", "A model matrix", "Use fewer variables."
    )
    return [_build_term(selection, components) for selection in selections]


def multiply_columns(blocks: Sequence[np.ndarray]) -> np.ndarray:
    """Return every product of one column from each block, the first block varying fastest."""
    values = blocks[0]
    for block in blocks[1:]:
        values = (block[:, :, None] * values[:, None, :]).reshape(len(values), -1)
    return values


def require_columns(column_count: int, description: str) -> None:
    validate_size(
        column_count, MAX_COLUMNS, "columns of predictors", description, "Use fewer variables or levels."
    )


def _select_columns(
    part: str, parts: tuple[str, ...], earlier: Sequence[tuple[str, ...]], components: Mapping[str, Component]
) -> range:
    """Return the columns or factor levels of ``part`` that enter the product ``parts``.

    A factor omits its first level if the model already holds the product of the other components.
    """
    values = components[part].values
    if isinstance(values, np.ndarray):
        return range(values.shape[1])
    level_count = len(values.categories)
    margin = set(parts) - {part}
    remainders = [set(term) - margin for term in earlier if margin <= set(term)] if margin else [set()]
    if any(all(isinstance(components[name].values, pd.Categorical) for name in rest) for rest in remainders):
        # A single level keeps its column, which is then reported as aliased.
        return range(min(1, level_count - 1), level_count)
    if remainders:
        margin_name = ":".join(name for name in parts if name != part)
        raise DataError(
            f"The term '{':'.join(parts)}' is ambiguous: '{margin_name}' occurs in an earlier interaction "
            "with a numeric variable, but not as a term. R would fit a model that depends on the coding of "
            f"'{part}'. Add the term '{margin_name}'.",
            Cause.INVALID_FORMULA,
            labels=[":".join(parts)],
        )
    return range(level_count)


def _build_term(selection: Mapping[str, range], components: Mapping[str, Component]) -> Term:
    blocks, names = zip(
        *(_code_component(part, components[part], selection[part]) for part in selection), strict=True
    )
    members = [components[part] for part in selection]
    return Term(
        name=":".join(selection),
        values=multiply_columns(blocks),
        columns=tuple(":".join(reversed(product)) for product in itertools.product(*reversed(names))),
        parts=tuple(selection),
        variables=tuple(dict.fromkeys(name for member in members for name in member.variables)),
        factors={
            member.label: member.values for member in members if isinstance(member.values, pd.Categorical)
        },
        component_values=blocks,
    )


def _code_component(name: str, component: Component, selected: range) -> tuple[np.ndarray, list[str]]:
    values = component.values
    if isinstance(values, np.ndarray):
        return values, [name] if len(selected) == 1 else [f"{name}[{index + 1}]" for index in selected]
    indicators = (values.codes[:, None] == np.array(selected)).astype(float)
    return indicators, [f"{name}[{level}]" for level in values.categories[selected.start :]]
