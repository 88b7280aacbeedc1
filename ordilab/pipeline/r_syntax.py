"""Write values, names and formulas as R source code."""

import re
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Self

from .specs import Term, get_term_variables

_RESERVED_WORDS = {
    *("if", "else", "repeat", "while", "function", "for", "in", "next", "break", "TRUE", "FALSE", "NULL"),
    *("Inf", "NaN", "NA", "NA_integer_", "NA_real_", "NA_character_", "NA_complex_"),
}
# A predictor with one of these names would hide an object that a formula uses, or a row of vegan's tables.
_SCRIPT_NAMES = {
    "table",
    "d",
    "pinned_table",
    "pinned_d",
    "plots",
    "later",
    "centred",
    "Condition",
    "Residual",
    "Total",
    "Model",
}


def format_r_string(value: object) -> str:
    """Return a string literal in ASCII, which R reads identically in every locale."""
    characters = (
        character if " " <= character <= "~" and character not in '"\\' else f"\\U{{{ord(character):x}}}"
        for character in str(value)
    )
    return f'"{"".join(characters)}"'


def format_r_value(value: object) -> str:
    """Return a literal for a Boolean, a number or a string."""
    if isinstance(value, bool):
        return str(value).upper()
    return repr(value) if isinstance(value, int | float) else format_r_string(value)


def format_r_vector(literals: list[str], per_line: int = 6) -> str:
    lines = (", ".join(literals[start : start + per_line]) for start in range(0, len(literals), per_line))
    return "c(" + ",\n  ".join(lines) + ")"


def format_r_strings(values: Iterable[object]) -> str:
    return format_r_vector([format_r_string(value) for value in values])


def format_r_call(function: str, *arguments: str, **options: object) -> str:
    """Return a call. Positional arguments are source code; options are literals, omitted if None."""
    named = [f"{name} = {format_r_value(value)}" for name, value in options.items() if value is not None]
    return f"{function}({', '.join([*arguments, *named])})"


def format_comment(text: str) -> str:
    """Return ``text`` as a one-line comment for R or Python, so that no label in it can become code."""
    return "# " + " ".join("".join(c if c.isprintable() else " " for c in text).split())


@dataclass(frozen=True)
class RPredictors:
    """The data frame ``predictors``, whose column names are safe in any formula of the script."""

    names: dict[Hashable, str]

    @classmethod
    def from_variables(cls, variables: Iterable[Hashable]) -> Self:
        names: dict[Hashable, str] = {}
        for variable in dict.fromkeys(variables):
            name = re.sub(r"[^A-Za-z0-9_.]+", "_", str(variable)).strip("_.")
            if not name[:1].isalpha():
                name = f"X{name}"
            while name in _RESERVED_WORDS or name in _SCRIPT_NAMES or name in names.values():
                name += "_"
            names[variable] = name
        return cls(names)

    def build_definition(self) -> list[str]:
        if not self.names:
            return []
        lines = [f"predictors <- env[{format_r_strings(self.names)}]"]
        if any(str(variable) != name for variable, name in self.names.items()):
            lines.append(f"names(predictors) <- {format_r_strings(self.names.values())}")
        return lines

    def format_column(self, variable: Hashable) -> str:
        return f"predictors${self.names[variable]}"

    def format_term(self, term: Term) -> str:
        return ":".join(self.names[variable] for variable in get_term_variables(term))

    def format_terms(self, terms: Iterable[Term]) -> str:
        """Return the right side of a formula."""
        return " + ".join(map(self.format_term, terms)) or "1"
