"""Find the rows and columns of a wide table that describe its sites or species, and hold no abundances."""

import numpy as np

from ..._utils.formatting import format_labels
from ...data.headings import Role, classify_heading
from .abundances import Block
from .context import ReadContext
from .grid import map_texts
from .labels import is_row_count
from .orientation import is_enumerated
from .tokens import PRESENCE_WORDS, Kind
from .vocabulary import SCIENTIFIC_NAME, match_most

_NON_SPECIES_ROLES = {Role.SITE, Role.IDENTIFIER, Role.DATE, Role.DESIGN, Role.MEASUREMENT}
_NON_SITE_ROLES = {Role.TAXON, Role.IDENTIFIER, Role.LAYER, Role.TAXONOMY}
_MIN_LARGE_VALUE = 100  # a dominant species can have any cover up to this
_MIN_SERIAL_LENGTH = 8


def find_text_rows(block: Block) -> np.ndarray:
    """Return a mask of the rows that are mostly words, unless the whole table is written in words."""
    if not (is_gap := np.isnan(block.values)).any():
        return np.zeros(len(block.codes), bool)
    kinds = block.lexicon.kinds[block.codes]
    is_word = is_gap & (kinds == Kind.WORD)
    if (block.values > 0).any():  # beside numbers, "yes" and "no" are no abundances
        is_word |= is_gap & map_texts(
            block.codes, block.lexicon, lambda text: text.lower() in PRESENCE_WORDS, bool
        )
    elif all(len(text) == 1 for text in block.lexicon.texts[np.unique(block.codes[is_word])]):
        return np.zeros(len(block.codes), bool)  # letters are classes, such as DAFOR
    word_counts = np.count_nonzero(is_word, axis=1)
    is_text = (2 * word_counts > np.count_nonzero(kinds >= Kind.NUMBER, axis=1)) & (word_counts > 1)
    return is_text & ~is_text.all()


def confirm_species(by_species: Block, noun: str, context: ReadContext) -> None:
    """Ask about the rows that hold properties of the sites, such as coordinates or plot data."""
    labels = by_species.row_labels
    is_text = find_text_rows(by_species)
    is_evident = is_text | _find_roles(labels, _NON_SPECIES_ROLES) | _find_serial_rows(by_species.values)
    is_suspect = is_evident | _find_measurements(by_species)
    is_complete = _find_complete_rows(by_species)
    if match_most(SCIENTIFIC_NAME, labels.tolist()):
        # A block without absences, before the first scientific name or after the last, holds site data.
        for edge in (range(len(labels)), range(len(labels))[::-1]):
            for index in edge:
                if not is_suspect[index] and (
                    SCIENTIFIC_NAME.fullmatch(labels[index]) or not is_complete[index] or is_complete.all()
                ):
                    break
                is_suspect[index] = True
    _confirm_rows(labels, is_suspect, is_evident, is_text, noun, "a species", context)
    # Nothing else can tell a site variable from a species, so the assumption is stated.
    note = f"Took every {noun} from '{labels[0]}' to '{labels[-1]}' as a species"
    if is_complete.any() and not is_complete.all():
        note += f", including {format_labels(labels[is_complete], max_count=4)} (never absent)"
    context.notes.append(f"{note}.")
    context.settings["drop"] = context.options.drop


def confirm_sites(by_site: Block, noun: str, context: ReadContext) -> None:
    """Ask about the rows that hold properties or statistics of the species."""
    labels, values = by_site.row_labels, by_site.values
    is_text = find_text_rows(by_site)
    is_evident = (
        is_text | (_find_roles(labels, _NON_SITE_ROLES) & (noun == "column")) | _find_serial_rows(values)
    )
    is_suspect = is_evident | _find_measurements(by_site)
    if len(labels) > 4 and is_enumerated(labels.tolist()):
        # A statistic stands at an edge, is not numbered like the sites, and has a value for every species.
        is_present = values > 0
        occurs = is_present.any(axis=0)
        for edge in (range(len(labels)), range(len(labels))[::-1]):
            for index in edge:
                if is_enumerated([labels[index]]):
                    break
                is_suspect[index] |= is_present[index, occurs].all() and not is_present.all()
    _confirm_rows(labels, is_suspect, is_evident, is_text, noun, "a site", context)


def _confirm_rows(
    labels: np.ndarray,
    is_suspect: np.ndarray,
    is_evident: np.ndarray,
    is_text: np.ndarray,
    noun: str,
    expected: str,
    context: ReadContext,
) -> None:
    is_suspect[is_suspect] = [label not in context.options.keep for label in labels[is_suspect]]
    if not is_suspect.any():
        return
    choices = [context.create_list_choice("leave out", drop=labels[is_suspect])]
    for is_dropped in (is_suspect & is_evident, is_suspect & is_text):
        dropped, kept = labels[is_dropped].tolist(), labels[is_suspect & ~is_dropped].tolist()
        if dropped and kept:
            label = f"leave out only {format_labels(dropped, max_count=3)}"
            choice = context.create_list_choice(label, drop=dropped, keep=kept)
        else:
            choice = context.create_list_choice("keep as data", keep=kept)
        if kept and choice not in choices:
            choices.append(choice)
    question = f"{format_labels(labels[is_suspect], noun)} may not hold the abundances of {expected}."
    raise context.create_question(question, *choices, labels=labels[is_suspect])


def _find_roles(labels: np.ndarray, roles: set[Role]) -> np.ndarray:
    return np.array(
        [role is not Role.UNKNOWN and role in roles for role in map(classify_heading, labels.tolist())]
    )


def _find_serial_rows(values: np.ndarray) -> np.ndarray:
    is_serial = np.zeros(len(values), bool)
    if values.shape[1] >= _MIN_SERIAL_LENGTH:
        for index in np.flatnonzero(values[:, -1] - values[:, 0] == values.shape[1] - 1):
            is_serial[index] = is_row_count(values[index])
    return is_serial & ~is_serial.all()


def _find_complete_rows(block: Block) -> np.ndarray:
    """Return a mask of the rows without a blank or a zero."""
    return ((block.lexicon.kinds[block.codes] != Kind.BLANK) & (block.values != 0)).all(axis=1)


def _find_measurements(block: Block) -> np.ndarray:
    """Return a mask of the rows that have no absence, and lie off the scale of the rows that have."""
    is_measurement = np.zeros(len(block.codes), bool)
    candidates = np.flatnonzero((np.abs(block.values) > 0).all(axis=1))
    if block.codes.shape[1] < 3 or not 0 < len(candidates) < len(block.codes) - 1:
        return is_measurement
    rows, others = (
        np.abs(block.values[candidates]),
        np.nan_to_num(np.delete(block.values, candidates, axis=0)),
    )
    lows, highs = rows.min(axis=1), rows.max(axis=1)
    is_large = (lows > max(5 * others.max(), _MIN_LARGE_VALUE)) & (highs <= 3 * lows)
    is_fractional = 2 * np.count_nonzero(rows % 1, axis=1) > rows.shape[1]
    is_nearly_constant = (lows < highs) & (highs < 1.02 * lows)  # coordinates and years
    has_only_integers = not (others % 1).any()
    is_measurement[candidates] = is_large | is_nearly_constant | (is_fractional & has_only_integers)
    return is_measurement
