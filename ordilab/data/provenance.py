"""Record what was done to a table in its ``attrs``, so that results can report it."""

from collections.abc import Hashable, Iterable, Sequence
from enum import StrEnum, auto
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from .._utils.formatting import format_labels

_ATTRS_KEY = "ordilab_steps"


class StepKind(StrEnum):
    """The kinds of processing step, with the keys of each one's ``parameters``."""

    READ = auto()  # no parameters
    REPAIR = auto()  # no parameters
    TRANSFORM = auto()  # method, name, pseudocount
    RAREFY = auto()  # depth, seed
    DROP_SITES = auto()  # count
    DROP_COLUMNS = auto()  # count
    DROP_RARE_SPECIES = auto()  # count, min_sites
    MERGE_SITES = auto()  # no parameters


class ProcessingStep(NamedTuple):
    """One operation on a table. Code tests ``kind`` and ``parameters``; ``description`` is for display.

    It is a tuple of plain values because ``DataFrame.to_parquet`` serializes ``attrs`` as JSON.
    """

    kind: StepKind
    parameters: dict[str, str | float | None]
    description: str

    def __deepcopy__(self, memo: object) -> Self:
        return self  # pandas deep-copies attrs in most operations


def get_steps(table: pd.DataFrame) -> tuple[ProcessingStep, ...]:
    """Return the steps that ordilab applied to ``table``, oldest first."""
    return tuple(map(_restore_step, table.attrs.get(_ATTRS_KEY, ())))


def get_notes(table: pd.DataFrame) -> tuple[str, ...]:
    """Return one sentence for each step that ordilab applied to ``table``, oldest first."""
    return tuple(step.description for step in get_steps(table))


def attach_steps(table: pd.DataFrame, *steps: ProcessingStep) -> pd.DataFrame:
    """Return a shallow copy of ``table`` whose provenance is exactly ``steps``."""
    recorded = table.copy(deep=False)
    recorded.attrs[_ATTRS_KEY] = steps
    return recorded


def create_table(values: np.ndarray, source: pd.DataFrame, *steps: ProcessingStep) -> pd.DataFrame:
    """Wrap ``values``, uncopied, in the labels and the provenance of ``source``, and record ``steps``."""
    table = pd.DataFrame(values, source.index, source.columns, copy=False)
    if all_steps := (*get_steps(source), *steps):  # pandas is faster on a table without attrs
        table.attrs[_ATTRS_KEY] = all_steps
    return table


def keep_columns(table: pd.DataFrame, mask: np.ndarray, step: ProcessingStep) -> pd.DataFrame:
    """Return the columns of ``table`` in ``mask``, and record ``step``."""
    kept = table.take(np.flatnonzero(mask), axis=1)
    kept.attrs[_ATTRS_KEY] = (*get_steps(table), step)
    return kept


def create_steps(kind: StepKind, descriptions: Iterable[str]) -> list[ProcessingStep]:
    """Create one step without parameters for each description."""
    return [ProcessingStep(kind, {}, description) for description in descriptions]


def drop_sites(table: pd.DataFrame, sites: Sequence[Hashable]) -> pd.DataFrame:
    """Return ``table`` without ``sites``, and record the removal."""
    description = f"Dropped {format_labels(sites, 'site')}."
    step = ProcessingStep(StepKind.DROP_SITES, {"count": len(sites)}, description)
    return attach_steps(table.drop(sites), *get_steps(table), step)


def _restore_step(stored: ProcessingStep | list | str) -> ProcessingStep:
    """Convert a step that came back from a user's Parquet file: a list, or a sentence from version 0.1."""
    if isinstance(stored, ProcessingStep):
        return stored
    if isinstance(stored, str):
        return ProcessingStep(StepKind.READ, {}, stored)
    kind, parameters, description = stored
    return ProcessingStep(StepKind(kind), parameters, description)
