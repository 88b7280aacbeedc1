"""What labels and sheet names usually mean. The words of headings are in ``data/headings.py``.

A known word is evidence that can spare the user a question. No layout depends on one: an unknown word leads
to a question.
"""

import re
from collections.abc import Sequence
from enum import StrEnum, auto

from ...data.headings import SITE_WORDS, TAXON_WORDS, TOTAL_WORDS


class TableKind(StrEnum):
    SPECIES = auto()
    ENV = auto()
    DISTANCES = auto()


SHEET_NAMES = {
    TableKind.SPECIES: re.compile(r"spe|spp|abund|comm(?!ent)|cover|count(?!r)|otu|taxa", re.IGNORECASE),
    TableKind.ENV: re.compile(r"env|design|header|meta|chem|soil|habitat", re.IGNORECASE),
    TableKind.DISTANCES: re.compile(r"dist|dissim", re.IGNORECASE),
}
SUBTOTAL = re.compile(rf"\b(?:sub)?(?:{'|'.join(TOTAL_WORDS.split())}|ergebnis)\b", re.IGNORECASE)
NUMBERED_SITE = re.compile(rf"(?i:{'|'.join(SITE_WORDS.split())}|rel|relevé)(?:[\W_]*\d.*|[\W_]+[A-Z]\d*)")
NUMBERED_TAXON = re.compile(  # also a hash or a sequence
    rf"(?i:{'|'.join(TAXON_WORDS.split())}|esp|denovo)[\W_]*\d+|[0-9a-f]{{32,}}|[ACGT]{{30,}}"
)
SCIENTIFIC_NAME = re.compile(  # a binomial with a Latin ending, a family or order, or a lineage
    r"[A-Z][a-z]{2,}[ _.](?:[a-z]{2,}(?:a|ae|i|[aeiouy]s|um|[ae]ns|[aei]x|o[nr]|[ln]e)|spp?)(?![a-z]).*"
    r"|[A-Z][a-z]+(?:idae|inae|aceae|ptera|poda)|[a-z]__.*"
)

_SAMPLE_LABEL_COUNT = 40


def sample_labels(labels: Sequence[str]) -> Sequence[str]:
    """Return a few evenly spaced labels."""
    return labels[:: len(labels) // _SAMPLE_LABEL_COUNT + 1]


def match_most(pattern: re.Pattern[str], labels: Sequence[str]) -> bool:
    """Return whether more than two thirds of the labels match ``pattern``."""
    sample = sample_labels(labels)
    return 3 * sum(map(bool, map(pattern.fullmatch, sample))) > 2 * len(sample)
