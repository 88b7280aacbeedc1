import numpy as np
import pytest

import ordilab as ol
from tests.assertions import assert_marked_wrong

BETWEEN, WITHIN, TOTAL = ol.permanova(*ol.datasets.dune(), "Use").table["sum_of_squares"]
SPECIES, ENV = ol.datasets.pyrifos()
IS_BEFORE = ENV["week"].isin([-4, -1])
CURVE, WEIGHT = -0.9151, 2.5746


def run_baseline_test(terms="dose", index="euclidean", **options):
    return ol.permanova(ol.distance(SPECIES[IS_BEFORE], index), ENV[IS_BEFORE], terms, **options)


@pytest.mark.parametrize(
    ("name", "answer", "expected_text"),
    [
        ("10-f", BETWEEN / WITHIN, "degrees of freedom first"),
        ("10-f", BETWEEN / TOTAL, "R²"),
        ("10-f", (BETWEEN / 3) / (WITHIN / 16), "Management"),
        ("10-f", (BETWEEN / 2) / (TOTAL / 17), "not by the total"),
        ("10-tanks", 0.05, "mirror image"),
        ("10-tanks", 0.001, "whole tanks"),
        ("10-tanks", 1 / 720, "720 orders"),
        ("10-factor", CURVE * WEIGHT, "difference of the logarithms"),
        ("10-factor", np.exp(CURVE), "weight of 1"),
        ("10-factor", 10 ** (CURVE * WEIGHT), "natural logarithms"),
        ("10-baseline", 0.69, "ol.permanova returns"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_known_mistake_gets_specific_message(name, answer, expected_text):
    assert_marked_wrong(name, answer, expected_text)


@pytest.mark.parametrize(
    ("options", "expected_text"),
    [
        ({}, "as replicates"),
        ({"blocks": "ditch"}, "cannot test it"),
        ({"blocks": "week"}, "still separates"),
        ({"plots": "dose"}, "12 ditches"),
        ({"plots": "ditch", "index": "bray"}, "Euclidean"),
        ({"plots": "ditch", "terms": "week"}, "term dose"),
    ],
)
def test_invalid_baseline_test_gets_specific_message(options, expected_text):
    verdict = ol.check("10-baseline", run_baseline_test(**options))
    assert verdict.status == "wrong"
    assert expected_text in verdict.message


def test_equivalent_answers_are_accepted():
    assert ol.check("10-f", round((BETWEEN / 2) / (WITHIN / 17), 2))
    assert ol.check("10-baseline", run_baseline_test("week + dose", plots="ditch", permutations=99))
    assert ol.check("10-factor", 0.09)
