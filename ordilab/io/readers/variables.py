"""Convert one column of an environment table to numbers, dates or a factor."""

import re

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from ..._utils.formatting import format_labels
from ...data.headings import Role, classify_heading
from ...data.variables import VariableType, classify_variable
from .context import ReadContext
from .dates import DATE_ORDERS, has_full_years, is_date, parse_date
from .labels import has_leading_zeros, unify_spellings
from .questions import Choice

_SENTINELS = ("-999", "-9999", "-999.0", "-9999.0")
_COMPACT_DATE = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)")
_SERIAL_DATE_RANGE = (18_264, 73_050)  # the years 1950 to 2099
_MAX_LEVEL_LENGTH = 40  # longer texts are remarks, whose spelling does not matter


def convert_column(
    name: str,
    texts: np.ndarray,
    numbers: np.ndarray,
    is_gap: np.ndarray,
    sites: np.ndarray,
    context: ReadContext,
) -> np.ndarray | ExtensionArray:
    """Return the values of one variable. ``numbers`` is NaN where a text is not a number."""
    options, role = context.options, classify_heading(name)
    if name in options.factors or name in context.declared_factors:
        return _create_factor(name, texts, numbers, is_gap, context)
    is_word = np.isnan(numbers) & ~is_gap
    if role is Role.DATE and _are_serial_dates(numbers[~is_gap]):
        context.notes.append(f"Took '{name}' as a spreadsheet's serial dates.")
        return pd.to_datetime(numbers, unit="D", origin="1899-12-30").to_numpy("datetime64[us]")
    if role is Role.DATE:
        texts = np.array([_expand_compact_date(text) for text in texts], dtype=object)
    word_count = np.count_nonzero(is_word)
    if (word_count or role is Role.DATE) and (
        dates := _convert_to_dates(name, texts, is_gap, context)
    ) is not None:
        return dates
    if word_count and 2 * word_count >= np.count_nonzero(~is_gap):
        words = pd.array(_get_levels(name, texts, is_gap, context), dtype="str")
        if is_word.all() and not any(text[-1].isdigit() for text in set(texts)):
            return words
        # Models would reject text that is largely numbers, so it is declared a factor.
        return words if classify_variable(pd.Series(words)) is VariableType.FACTOR else pd.Categorical(words)
    if word_count:
        raise _create_stray_question(name, "numbers", texts[is_word], sites[is_word], context)
    if name not in options.keep and (
        role in (Role.SITE, Role.IDENTIFIER) or has_leading_zeros(texts.tolist())
    ):
        context.notes.append(f"Took '{name}' as a factor: its numbers are codes, not measurements.")
        return _create_factor(name, texts, numbers, is_gap, context)
    if (numbers <= -999).any() and (
        sentinels := [text for text in _SENTINELS if text not in options.keep and text in texts[~is_gap]]
    ):
        raise context.create_question(
            f"variable '{name}' holds {sentinels[0]}, which often stands for a missing value.",
            context.create_list_choice("read as missing", missing=sentinels),
            context.create_list_choice("it was measured", keep=sentinels),
            labels=sentinels,
        )
    return numbers


def _get_levels(name: str, texts: np.ndarray, is_gap: np.ndarray, context: ReadContext) -> np.ndarray:
    levels = np.where(is_gap, np.nan, texts)
    if max(map(len, texts)) <= _MAX_LEVEL_LENGTH:
        levels[~is_gap] = unify_spellings(texts[~is_gap], f"variable '{name}'", context)
    return levels


def _create_factor(
    name: str, texts: np.ndarray, numbers: np.ndarray, is_gap: np.ndarray, context: ReadContext
) -> pd.Categorical:
    """Return a categorical of text. Numeric levels are in numeric order."""
    if np.isnan(numbers[~is_gap]).any():
        return pd.Categorical(pd.array(_get_levels(name, texts, is_gap, context), dtype="str"))
    levels = np.array([text.removesuffix(".") for text in texts], dtype=object)  # PC-ORD writes 3 as "3."
    categories = pd.unique(levels[~is_gap][np.argsort(numbers[~is_gap], kind="stable")])
    return pd.Categorical(np.where(is_gap, np.nan, levels), pd.Index(categories, dtype="str"))


def _are_serial_dates(numbers: np.ndarray) -> bool:
    first, last = _SERIAL_DATE_RANGE
    return bool(len(numbers) and ((numbers >= first) & (numbers <= last)).all())


def _expand_compact_date(text: str) -> str:
    return "-".join(match.groups()) if (match := _COMPACT_DATE.fullmatch(text)) else text


def _convert_to_dates(
    name: str, texts: np.ndarray, is_gap: np.ndarray, context: ReadContext
) -> np.ndarray | None:
    """Return the dates in a column, or None if it holds something else."""
    distinct = pd.unique(texts[~is_gap]).tolist()
    if not any(map(is_date, distinct[:5])):
        return None
    order = context.options.date_order
    has_years = has_full_years(distinct)
    is_evident = has_years or classify_heading(name) is Role.DATE or order is not None
    if strays := [text for text in distinct if not is_date(text)]:
        if 2 * len(strays) >= len(distinct) or not (
            is_evident or has_full_years(list(set(distinct) - set(strays)))
        ):
            return None
        raise _create_stray_question(name, "dates", np.array(strays, dtype=object), np.array([]), context)
    parsed = {candidate: [parse_date(text, candidate) for text in distinct] for candidate in DATE_ORDERS}
    valid = [candidate for candidate, dates in parsed.items() if all(dates)]
    if order not in valid:
        if len(valid) > 1 and "ymd" in valid and not re.fullmatch(r"\d\d-\d\d-\d\d", distinct[0]):
            valid.remove("ymd")  # a short year comes first only in the ISO pattern
        valid = list({tuple(parsed[candidate]): candidate for candidate in reversed(valid)}.values())[::-1]
        as_factor = context.create_list_choice("the variable is a factor", factors=[name])
        if not valid or (order is not None and len(valid) > 1):
            question = f"the dates in variable '{name}' do not all fit one order of day and month."
            raise context.create_question(question, as_factor, labels=[name])
        if len(valid) > 1 or not is_evident:
            index = next((i for i, date in enumerate(parsed[valid[0]]) if date != parsed[valid[-1]][i]), 0)
            choices = [
                Choice(
                    DATE_ORDERS[candidate], {"date_order": candidate}, f"{parsed[candidate][index]:%d %B %Y}"
                )
                for candidate in valid
            ]
            question = f"variable '{name}' holds '{distinct[index]}', which can be read in more than one way."
            raise context.create_question(question, *choices, as_factor, labels=[name])
        order = valid[0]
    date_by_text = dict(zip(distinct, parsed[order], strict=True))
    context.notes.append(f"Took '{name}' as dates.")
    return np.array([date_by_text.get(text) for text in texts], dtype="datetime64[us]")


def _create_stray_question(
    name: str, kind: str, texts: np.ndarray, sites: np.ndarray, context: ReadContext
) -> Exception:
    strays = pd.unique(texts).tolist()
    location = f" (at {format_labels(sites, 'site', max_count=4)})" if len(sites) else ""
    return context.create_question(
        f"variable '{name}' holds {kind}, but also {format_labels(strays, max_count=4)}{location}. "
        "Correct the file if that is a typing error.",
        context.create_list_choice("read as missing", missing=strays),
        context.create_list_choice("the variable is a factor", factors=[name]),
        labels=strays,
    )
