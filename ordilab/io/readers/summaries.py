"""Find the rows or columns that summarize the others: totals, subtotals, means and frequencies."""

import numpy as np

from ..._utils.formatting import format_labels
from ...data.headings import Role, classify_heading
from .context import ReadContext
from .vocabulary import SUBTOTAL

_EDGE_COUNT = 4  # summaries without a known name are looked for this far from each edge
_RELATIVE_TOLERANCE = 2e-3


def find_summaries(labels: np.ndarray, values: np.ndarray, noun: str, context: ReadContext) -> np.ndarray:
    """Return a mask of the rows to leave out, because both their labels and their values are summaries.

    A row with only one of the two signs leads to a question.
    """
    label_list = labels.tolist()
    is_confirmed = np.array([label in context.options.keep for label in label_list])
    has_name = np.array([classify_heading(label) is Role.SUMMARY for label in label_list]) & ~is_confirmed
    is_given = ~np.isnan(values)
    numbers = values if is_given.all() else np.where(is_given, values, 0.0)
    is_subtotal = np.zeros(len(labels), bool)
    has_total_word = SUBTOTAL.search("\n".join(label_list)) is not None
    for indices in (range(len(labels)), range(len(labels))[::-1]):  # below their groups, or above
        found = _find_subtotals(numbers, indices)
        if len(found) > 1 or (found and has_total_word and SUBTOTAL.search(label_list[found[0]])):
            is_subtotal[found] = True
            break
    is_subtotal &= ~is_confirmed
    is_computed = is_subtotal | _find_statistics(numbers, is_given, has_name, has_name | is_subtotal)
    is_computed &= ~is_confirmed
    for index in np.flatnonzero(is_computed):
        has_name[index] |= SUBTOTAL.search(label_list[index]) is not None
    if (is_doubtful := is_computed & ~has_name).any():
        question = (
            f"the values in {format_labels(labels[is_doubtful], noun)} can be computed from the others."
        )
        context.confirm_data(question, labels[is_doubtful])
    if (is_doubtful := has_name & ~is_computed).any():
        question = f"the name of {format_labels(labels[is_doubtful], noun)} suggests a summary of the others."
        context.confirm_data(question, labels[is_doubtful])
    if has_name.any():
        context.add_warning(f"Left out {format_labels(labels[has_name], noun)}: a summary of the others.")
    return has_name


def _find_subtotals(numbers: np.ndarray, indices: range) -> list[int]:
    """Return the rows that equal the sum of the rows since the previous one."""
    sums = numbers.sum(axis=1)
    ordered = sums[:: indices.step]
    preceding = ordered.cumsum()[:-1]
    if not (np.abs(ordered[1:] - preceding) <= _RELATIVE_TOLERANCE * preceding).any():
        return []  # there is no first subtotal, so the slow loop is not needed
    row_sums = sums.tolist()
    subtotals: list[int] = []
    group: list[int] = []
    group_sum, is_supported = 0.0, False
    for index in indices:
        is_close = group_sum > 0 and abs(row_sums[index] - group_sum) <= _RELATIVE_TOLERANCE * group_sum
        if is_close and _agree(numbers[index], numbers[group].sum(axis=0)):
            # A row that only duplicates the others proves nothing: some cell must be a true sum.
            is_supported |= numbers.shape[1] > 1 and bool(
                (np.count_nonzero(numbers[group], axis=0) > 1).any()
            )
            subtotals.append(index)
            group, group_sum = [], 0.0
        else:
            group.append(index)
            group_sum += row_sums[index]
    return subtotals if is_supported else []


def _find_statistics(
    numbers: np.ndarray, is_given: np.ndarray, has_name: np.ndarray, is_excluded: np.ndarray
) -> np.ndarray:
    """Return a mask of the named rows, and the rows near an edge, that are a statistic of the other rows."""
    is_statistic = np.zeros(len(numbers), bool)
    data = np.flatnonzero(~is_excluded).tolist()
    is_present = numbers != 0
    weights = (~is_excluded).astype(float)
    all_sums, all_frequencies = weights @ numbers, np.count_nonzero(is_present[~is_excluded], axis=0)
    for edge in (data[::-1], data):
        sums, frequencies = all_sums, all_frequencies
        for depth, index in enumerate(edge[:_EDGE_COUNT], 1):  # each is compared with the rows further in
            sums, frequencies = sums - numbers[index], frequencies - is_present[index]
            count, row = len(edge) - depth, numbers[index]
            if count < 3 or not np.array_equal(is_present[index], frequencies > 0):
                continue
            if np.count_nonzero(frequencies > 1) > 1:  # enough cells to exclude a coincidence
                is_long = len(row) > 4 and row.max() > 1
                is_statistic[index] |= _agree(row, sums) or (
                    is_long and _is_statistic(row, sums, frequencies, count)
                )
    for index in np.flatnonzero(has_name).tolist():
        given = is_given[index]
        if given.any() and data:
            is_statistic[index] = _is_statistic(
                numbers[index, given], all_sums[given], all_frequencies[given], len(data)
            )
    return is_statistic


def _is_statistic(row: np.ndarray, sums: np.ndarray, frequencies: np.ndarray, count: int) -> bool:
    """Return whether ``row`` is the sum, the mean, or the absolute or relative frequency."""
    proportions = frequencies / count
    statistics = np.array([sums, sums / count, frequencies, proportions])
    return _agree(row, statistics) or bool(np.abs(row - 100 * proportions).max() <= 0.5)


def _agree(written: np.ndarray, computed: np.ndarray) -> bool:
    """Return whether ``written`` equals ``computed``, or a row of it, but for rounding to two decimals."""
    magnitudes = np.abs(computed)
    tolerances = _RELATIVE_TOLERANCE * magnitudes + 0.006 * np.minimum(
        1, magnitudes.max(axis=-1, keepdims=True)
    )
    return bool((np.abs(written - computed) <= tolerances).all(axis=-1).any())
