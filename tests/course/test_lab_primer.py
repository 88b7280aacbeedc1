import numpy as np
import pytest

import ordilab as ol
from tests.assertions import assert_marked_wrong

TABLE = ol.datasets.five_sites()
MASSES = np.array([10, 2, 1, 0.5])


@pytest.mark.parametrize(
    ("name", "answer", "expected_message"),
    [
        ("primer-totals", TABLE.sum(), "axis=1"),
        ("primer-totals", TABLE.mean(axis=1), "Those are means"),
        ("primer-centre", TABLE.mean(), "whole table"),
        ("primer-centre", TABLE.sub(TABLE.mean(axis=1), axis=0), "each site's mean"),
        ("primer-centre", (TABLE - TABLE.mean()) / TABLE.std(), "standardized"),
        ("primer-product", TABLE * MASSES, "without summing"),
        ("primer-product", (TABLE * MASSES).sum(), "totals of the species"),
        ("primer-length", 270, "square root"),
        ("primer-length", 28, "Square the differences"),
    ],
)
def test_common_mistake_gets_its_specific_message(name, answer, expected_message):
    assert_marked_wrong(name, answer, expected_message)


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("primer-totals", [7, 35, 162, 173, 8]),
        ("primer-centre", (TABLE - TABLE.mean())[::-1]),
        ("primer-product", [22.5, 156.5, 201.5, 228.5, 10]),
        ("primer-length", 16.43),
    ],
)
def test_correct_answer_is_accepted(name, answer):
    assert ol.check(name, answer).status == "right"
