import pytest

import ordilab as ol
from tests.assertions import assert_marked_wrong

FISH = ol.datasets.estuary()[0]
LOGGED = ol.transform(ol.drop_rare(FISH, 5), "log1p")


def fit_pcoa(table, index="euclidean"):
    return ol.pcoa(ol.distance(table, index))


@pytest.mark.parametrize(
    ("name", "answer", "expected_message"),
    [
        ("03-share", 2230 / 8251, "fish caught"),
        ("03-share", 0.889, "PC1's proportion"),
        ("03-share", 74, "percentage"),
        ("03-arrows", {"a": "positive", "b": "negative", "c": "negative"}, "pair b"),
        ("03-arrows", {"a": 0.8, "b": "none", "c": "negative"}, "Answer 'positive'"),
        ("03-pcoa", ol.pca(LOGGED, scale=True), "ol.pcoa"),
        ("03-pcoa", fit_pcoa(LOGGED, "bray"), "Euclidean"),
        ("03-pcoa", fit_pcoa(LOGGED), "unscaled"),
        ("03-pcoa", fit_pcoa(FISH / FISH.std()), "Start from `logged`"),
        ("03-axes", 3, "still 0.13"),
        ("03-axes", 10, "smaller number"),
        ("03-axes", 0.095, "not a stress"),
    ],
)
def test_common_mistake_gets_its_specific_message(name, answer, expected_message):
    assert_marked_wrong(name, answer, expected_message)


def test_pcoa_check_accepts_population_standard_deviation():
    assert ol.check("03-pcoa", fit_pcoa(LOGGED / LOGGED.std(ddof=0)))
