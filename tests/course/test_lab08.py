import pytest

import ordilab as ol
from ordilab.course.exercises.lab08 import _WOODLAND_FILE
from tests.assertions import assert_marked_wrong


def read_woodland(cover_scale, repeats):
    return ol.read_species(_WOODLAND_FILE, cover_scale=cover_scale, repeats=repeats)


@pytest.mark.parametrize(
    ("name", "answer", "expected_text"),
    [
        ("08-totals", 1, "without the total"),
        ("08-totals", 36 / 84, "similarity"),
        ("08-totals", 48 / 42, "in the denominator"),
        ("08-layers", read_woodland("braun-blanquet", "sum"), "125%"),
        ("08-layers", read_woodland("braun-blanquet", "separate"), "two columns"),
        ("08-layers", read_woodland("ordinal", "max"), "ranks"),
        ("08-layers", 92.2, "the table"),
        ("08-margin", 0.34, "Management alone"),
        ("08-margin", 0.9, "Test both"),
        ("08-design", 1 / 70, "two assignments tie"),
        ("08-design", 0.001, "independent"),
    ],
)
def test_known_mistake_gets_specific_message(name, answer, expected_text):
    assert_marked_wrong(name, answer, expected_text)


def test_correct_answers_are_accepted():
    assert "43% similar" in ol.check("08-totals", 48 / 84).message
    assert ol.check("08-layers", read_woodland("braun-blanquet", "overlap"))
    assert ol.check("08-margin", 0.21)
    assert ol.check("08-design", 0.029)
