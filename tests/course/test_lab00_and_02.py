import re

import numpy as np
import pytest

import ordilab as ol
from tests.assertions import assert_marked_wrong

BRYCE = ol.datasets.bryce()[0]


@pytest.mark.parametrize(
    ("name", "answer", "expected_message"),
    [
        ("00-pairs", 870, "counts once"),
        ("00-pairs", 190, "pairs of sites"),
        ("00-pairs", "many", "must be numeric"),
        ("00-gradient", "Manure", "another separates"),
        ("00-methods", {"soil chemistry": "pca", "coral reefs": "nmds", "grazing": "ca"}, "'grazing'"),
        ("00-methods", "PCA", "not the kind of answer"),
        ("02-bray", 0.372, "similarity"),
        ("02-bray", 27, "sum of the differences"),
        ("02-bray", [1, 2], "one number"),
        ("02-effort", "Bray-Curtis", "0.33 apart"),
        ("02-stress", 0.0553**2, "square root"),
        ("02-stress", lambda: 100 * ol.nmds(ol.datasets.ten_sites(), ties="strong").stress, "percent"),
        ("02-map", lambda: ol.nmds(BRYCE), "Bray-Curtis map"),
        ("02-map", np.zeros((3, 2)), "160 sites"),
    ],
)
def test_common_mistake_gets_its_specific_message(name, answer, expected_message):
    assert_marked_wrong(name, answer() if callable(answer) else answer, expected_message)


@pytest.mark.slow
def test_map_check_ignores_scale_rotation_reflection_and_row_order():
    points = ol.nmds(BRYCE, distance="jaccard").scores()
    verdict = ol.check("02-map", (3 * points @ np.array([[0.6, 0.8], [0.8, -0.6]]))[::-1])
    assert verdict.status == "right"
    assert re.findall(r"0\.\d+", verdict.message) == ["0.995", "0.90"]  # cover classes, then percent cover


def test_incomplete_answer_has_open_status():
    assert ol.check("00-methods", {"soil chemistry": "PCA", "grazing": ...}).status == "open"
