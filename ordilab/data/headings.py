"""Recognize what a column heading or a row label names: a site, a species, a total and so on."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from enum import Enum, auto
from functools import lru_cache


class Role(Enum):
    """What a heading says about its column."""

    UNKNOWN = auto()
    SITE = auto()
    TAXON = auto()
    IDENTIFIER = auto()
    AMOUNT = auto()
    LAYER = auto()
    TAXONOMY = auto()
    DATE = auto()
    DESIGN = auto()  # a grouping of sites
    MEASUREMENT = auto()  # a property of a site
    SUMMARY = auto()
    VARIABLE = auto()
    DESCRIPTION = auto()


SITE_WORDS = """site plot sample releve quadrat station stand locality location event haul trap aufnahme
    flache standort probe parcela parcelle placette sitio muestra amostra stazione rilievo opname lokalita"""
TAXON_WORDS = """species taxon taxa sp spp otu asv zotu feature scientific latin art arten espece especie
    specie soort druh gatunek laji"""
_IDENTIFIER_WORDS = "id no nr num number code name label"
TOTAL_WORDS = "total totals sum sums summe suma somme totaal totale gesamt celkem"
_OTHER_WORDS = {
    Role.IDENTIFIER: f"{_IDENTIFIER_WORDS} index rowname rownames rowlabels unnamed0",
    Role.TAXON: "taxonomy lineage",
    Role.AMOUNT: """cover percentcover covercode coverclass abundance abundances abund count counts
        biomass density value values reads n individuals individualcount organismquantity presence present
        deckung anzahl abondance recouvrement abundancia cobertura""",
    Role.LAYER: "layer stratum strata schicht strate estrato",
    Role.TAXONOMY: "consensuslineage kingdom phylum class order family genus author authors",
    Role.DATE: "date eventdate sampledate samplingdate surveydate datum fecha",
    Role.DESIGN: """year month day week season visit block rep replicate transect subplot treatment group
        jahr annee""",
    Role.MEASUREMENT: """lat latitude lon long longitude decimallatitude decimallongitude easting northing
        elev elevation altitude depth area ph slope aspect""",
    Role.SUMMARY: """mean average richness speciesrichness frequency constancy numberofspecies noofspecies
        stetigkeit artenzahl""",
    Role.VARIABLE: "variable variables parameter attribute field column columnname",
    Role.DESCRIPTION: "description explanation definition meaning unit units",
}

_IDENTIFIER_SUFFIX = re.compile(r"(?:[\W_](?i:id|code)|[a-z]ID)$")
_UNIT_OR_PUNCTUATION = re.compile(r"(?<=\w) ?[(\[].*|[\W_]")


def _build_role_index() -> dict[str, Role]:
    roles = {word: role for role, words in _OTHER_WORDS.items() for word in words.split()}
    affixes = ["", "s", *_IDENTIFIER_WORDS.split()]
    for role, words in ((Role.SITE, SITE_WORDS), (Role.TAXON, TAXON_WORDS)):
        roles |= {word + affix: role for word in words.split() for affix in affixes}
        roles |= {prefix + word: role for word in words.split() for prefix in ("id", "code", "nr")}
    for word in TOTAL_WORDS.split():
        for prefix in ("", "grand", "row", "column", "col", "site", "species"):
            for suffix in ("", "abundance", "cover", "count", "counts", "individuals", "species", "general"):
                roles[prefix + word + suffix] = Role.SUMMARY
    return roles


_ROLE_BY_WORD = _build_role_index()


@lru_cache(maxsize=50_000)  # every analysis classifies every column name
def classify_heading(heading: str) -> Role:
    """Return the role of a heading, ignoring case, accents, punctuation and a unit in brackets."""
    word = heading.lower()
    if not (word.isascii() and word.isalnum()):
        word = _UNIT_OR_PUNCTUATION.sub("", unicodedata.normalize("NFKD", word))
    if role := _ROLE_BY_WORD.get(word):
        return role
    if word.endswith(("id", "code")) and _IDENTIFIER_SUFFIX.search(heading):
        return Role.IDENTIFIER
    return Role.UNKNOWN


def is_site_heading(heading: str) -> bool:
    """Return whether ``heading`` is a usual name for a column of site identifiers."""
    role = classify_heading(heading)
    # "species_id" has the role of a taxon, but its numbers are identifiers too.
    return role is not Role.UNKNOWN and (
        role in (Role.SITE, Role.IDENTIFIER) or _IDENTIFIER_SUFFIX.search(heading) is not None
    )


def normalize_label(label: str) -> str:
    """Return ``label`` without differences of letter case, spacing, Unicode form or a final full stop."""
    return " ".join(unicodedata.normalize("NFKC", label).casefold().rstrip(".").split())


def number_duplicates(labels: Iterable[str]) -> list[str]:
    """Make labels unique by numbering the repeats: ``a``, ``a (2)``, ``a (3)``."""
    counts: Counter[str] = Counter()
    numbered = []
    for label in labels:
        counts[label] += 1
        numbered.append(label if counts[label] == 1 else f"{label} ({counts[label]})")
    return numbered
