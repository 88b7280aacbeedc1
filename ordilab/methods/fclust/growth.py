"""Grow the primary tree: one partition for each number of groups, each nested in the previous one.

Division splits off the components whose removal from their group lowers the RSS most. Merging joins the pair
of groups that gives the lowest RSS. Groups are numbered from 1 in the order in which they branch off, and
ties go to the first component or pair.
"""

from collections.abc import Iterator

import numpy as np

from ..._utils.progress import track_progress
from .._solvers.motifs import CandidateEvaluator
from .model import Model, compute_group_presence, count_members


def grow_tree(model: Model, initial: np.ndarray) -> Iterator[np.ndarray]:
    """Lazily yield the partitions from one group to singletons that pass through the partition ``initial``.

    A single initial group gives the divisive tree, and singletons give the agglomerative tree.
    """
    merged = [np.unique(initial, return_inverse=True)[1] + 1]
    merges, divisions = range(merged[0].max() - 1), range(merged[0].max(), len(initial))
    for _ in track_progress(merges, "Merging groups"):
        merged.append(merge_best_pair(model, merged[-1]))
    partition = merged.pop()
    yield partition
    for finer in reversed(merged):
        partition = _number_new_group(partition, finer)
        yield partition
    for _ in track_progress(divisions, "Dividing groups"):
        partition = divide_best_group(model, partition)
        yield partition


def divide_best_group(model: Model, partition: np.ndarray) -> np.ndarray:
    """Return the partition with one more group, found by moving components greedily to the new group."""
    evaluator = _create_evaluator(model, partition)
    member_counts = count_members(model.presence, partition).T
    presence = model.presence.T

    def evaluate_moves(candidates: np.ndarray, moved_counts: np.ndarray | int = 0) -> np.ndarray:
        new_counts = moved_counts + presence[candidates].astype(int)
        return evaluator.evaluate_splits(member_counts[partition[candidates]] - new_counts, new_counts)

    sizes = np.bincount(partition)
    movable = np.flatnonzero(sizes[partition] > 1)
    first_move_errors = np.full(len(partition), np.inf)
    first_move_errors[movable] = evaluate_moves(movable)

    # As in functClust, a move must beat the lowest error of all the groups visited so far.
    best_error, best_moved = np.inf, []
    for group in np.flatnonzero(sizes > 1):
        members = np.flatnonzero(partition == group)
        errors, moved = first_move_errors[members], []
        while errors.min() < best_error - model.tolerance:
            index = _find_first_minimum(errors, model.tolerance)
            moved.append(members[index])
            best_error, best_moved = errors[index], moved
            members = members[members != members[index]]
            if len(members) == 1:
                break
            errors = evaluate_moves(members, presence[moved].sum(axis=0))
    divided = partition.copy()
    divided[best_moved] = len(sizes)
    return divided


def merge_best_pair(model: Model, partition: np.ndarray) -> np.ndarray:
    """Return the partition with one group fewer."""
    second, first = np.add(np.tril_indices(partition.max(), -1), 1)
    group_presence = compute_group_presence(model.presence, partition)
    errors = _create_evaluator(model, partition).evaluate_merges(group_presence, first, second)
    # A merge with zero residual joins no motifs, so the data contain no evidence about it.
    informative = errors > model.tolerance
    index = 0
    if informative.any():
        index = _find_first_minimum(np.where(informative, errors, np.inf), model.tolerance)
    merged = np.where(partition == second[index], first[index], partition)
    return merged - (merged > second[index])


def _create_evaluator(model: Model, partition: np.ndarray) -> CandidateEvaluator:
    return CandidateEvaluator(model.find_motifs(partition), model.compute_squares, model.entry_count)


def _find_first_minimum(errors: np.ndarray, tolerance: float) -> int:
    return int(np.argmax(errors <= errors.min() + tolerance))


def _number_new_group(partition: np.ndarray, finer: np.ndarray) -> np.ndarray:
    """Renumber ``finer`` like ``partition``. The part with a group's first member keeps its number."""
    first_member = np.unique(partition, return_index=True)[1][partition - 1]
    return np.where(finer == finer[first_member], partition, partition.max() + 1)
