"""Decide the type of an environmental variable. Every model, plot, widget and export uses this decision."""

import datetime
import re
from enum import Enum, auto

import numpy as np
import pandas as pd

from .._utils.formatting import format_labels
from ..exceptions import Cause, DataError

_MAX_INTEGER_CODES = 10  # more distinct integers than this, held as text, may be measurements
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d(\.\d+)?)?)?")


class VariableType(Enum):
    NUMERIC = auto()
    DATE = auto()  # modelled as a number of days
    FACTOR = auto()
    NUMERIC_TEXT = auto()  # ambiguous between measurements and codes, so models reject it


def classify_variable(values: pd.Series) -> VariableType:
    """Return the type of a column. A categorical or Boolean column is a factor, whatever its levels."""
    if isinstance(values.dtype, pd.CategoricalDtype) or values.dtype.kind == "b":
        return VariableType.FACTOR
    if values.dtype.kind in "iuf":
        return VariableType.NUMERIC
    if values.dtype.kind in "mM" or isinstance(values.dtype, pd.PeriodDtype):
        return VariableType.DATE
    distinct = values.array.unique().dropna().tolist()
    if distinct and all(map(_is_date, distinct)):
        return VariableType.DATE
    if pd.api.types.infer_dtype(distinct) in ("integer", "floating", "mixed-integer-float", "decimal"):
        return VariableType.NUMERIC
    if not any(str(value).strip()[-1:].isdigit() for value in distinct):
        return VariableType.FACTOR
    numbers = _parse_numbers(distinct).dropna()
    if len(numbers) > len(distinct) / 2 and (len(numbers) > _MAX_INTEGER_CODES or (numbers % 1).any()):
        return VariableType.NUMERIC_TEXT
    return VariableType.FACTOR


def is_quantitative(values: pd.Series) -> bool:
    """Return whether a column is fitted as one number per site: a numeric column or a date."""
    return classify_variable(values) in (VariableType.NUMERIC, VariableType.DATE)


def convert_variable(values: pd.Series) -> np.ndarray | pd.Categorical:
    """Return floats for numbers and dates, and a categorical for a factor. Missing values stay missing."""
    match classify_variable(values):
        case VariableType.NUMERIC:
            numbers = pd.to_numeric(values) if values.dtype == object else values
            return np.asarray(numbers.array, dtype=float)
        case VariableType.DATE:
            return _convert_to_days(values)
        case VariableType.FACTOR:
            return convert_to_factor(values)
        case VariableType.NUMERIC_TEXT:
            raise _create_numeric_text_error(values)


def convert_to_factor(values: pd.Series) -> pd.Categorical:
    """Return any column as a categorical with the levels that occur, for use as groups."""
    if values.dtype == object:
        values = values.infer_objects()
    if values.dtype == object:
        values = values.map(str, na_action="ignore")
    factor = pd.Categorical(values)
    level_counts = np.bincount(factor.codes[factor.codes >= 0], minlength=len(factor.categories))
    return factor if level_counts.all() else factor.remove_unused_categories()


def _is_date(value: object) -> bool:
    if isinstance(value, str) and _ISO_DATE.fullmatch(value):
        return pd.notna(pd.to_datetime(value, format="ISO8601", errors="coerce"))
    return isinstance(value, datetime.date)


def _convert_to_days(values: pd.Series) -> np.ndarray:
    """Return days since 1970-01-01, as R's ``as.numeric`` gives for a date, or the length of a duration."""
    if isinstance(values.dtype, pd.PeriodDtype):
        values = values.dt.to_timestamp()
    if values.dtype.kind != "m":
        values = pd.to_datetime(values, format="ISO8601", utc=True) - pd.Timestamp(0, unit="s", tz="UTC")
    return (values / pd.Timedelta(days=1)).to_numpy(dtype=float, na_value=np.nan)


def _parse_numbers(distinct: list[object]) -> pd.Series:
    texts = [str(value) for value in distinct]
    return pd.to_numeric(pd.Series([text.replace(",", ".") for text in texts], texts), errors="coerce")


def _create_numeric_text_error(values: pd.Series) -> DataError:
    numbers = _parse_numbers(values.dropna().unique().tolist())
    words = numbers.index[numbers.isna()].tolist()
    column = f"env[{values.name!r}]"
    message = f"The variable '{values.name}' holds numbers as text"
    if words:
        return DataError(
            f"{message}, with {format_labels(words)} among them. Replace those with numbers, or leave the "
            "variable out. If the numbers name classes, declare the variable a factor.",
            Cause.NUMERIC_TEXT,
            columns=[values.name],
            labels=words,
            fix_code=f"{column} = {column}.astype('category')  # only if they name classes",
        )
    decimal_comma = ".astype(str).str.replace(',', '.')" if numbers.index.str.contains(",").any() else ""
    return DataError(
        f"{message}. Convert it to numbers if it is a measurement, or to a factor if they name classes.",
        Cause.NUMERIC_TEXT,
        columns=[values.name],
        fix_code=f"{column} = {column}{decimal_comma}.astype(float)  # or, for classes, .astype('category')",
    )
