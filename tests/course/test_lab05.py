import pytest

import ordilab as ol
from tests.assertions import assert_marked_wrong

OCCURRENCE, PERFORMANCE = ol.datasets.meadow()
BIOMASS = PERFORMANCE["year1"]
PRODUCTIVE_COUNT = OCCURRENCE[["sp06", "sp11", "sp12"]].sum(axis=1)
BY_MOTIF = BIOMASS.groupby([PRODUCTIVE_COUNT > 0, OCCURRENCE.sum(axis=1) > PRODUCTIVE_COUNT])
GROUPS = ol.fclust(OCCURRENCE, PERFORMANCE).groups().to_dict()


def compute_residual_proportion(grouped):
    return (BIOMASS - grouped.transform("mean")).var() / BIOMASS.var()


@pytest.mark.parametrize(
    ("name", "answer", "expected_text"),
    [
        ("05-fit", compute_residual_proportion(BY_MOTIF), "Subtract it from 1"),
        ("05-fit", 1 - compute_residual_proportion(BIOMASS.groupby(PRODUCTIVE_COUNT > 0)), "three motifs"),
        ("05-leave-out", BY_MOTIF.transform("mean"), "fitted values"),
        ("05-leave-out", (BY_MOTIF.transform("sum") - BIOMASS) / BY_MOTIF.transform("size"), "its count"),
        ("05-leave-out", BY_MOTIF.mean(), "each of the 90 plots"),
        ("05-beat", GROUPS, "tree's own groups"),
        ("05-beat", GROUPS | {"sp01": 5}, "Use 4 groups"),
        ("05-beat", GROUPS | {"sp06": 1}, "the tree's is 0.789"),
        ("05-beat", GROUPS | {"sp01": 3}, "only 67 assemblages"),
        ("05-beat", [1, 2], "each of the 12 species"),
        ("05-design", 0.5, "two mean agreements"),
        ("05-design", [0.9, 0.9], "noise=1"),
    ],
)
def test_known_mistake_gets_specific_message(name, answer, expected_text):
    assert_marked_wrong(name, answer, expected_text)


def test_any_grouping_with_higher_efficiency_is_accepted():
    assert ol.check("05-beat", GROUPS | {"sp07": 1})
