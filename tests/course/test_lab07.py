import pytest

import ordilab as ol
from tests.assertions import assert_marked_wrong

species, gradients = ol.datasets.simulate_gradients(turnover=8)
position, d, scores = gradients["gradient1"], ol.distance(species), ol.pca(species).scores("sites")


@pytest.mark.parametrize(
    ("name", "answer", "expected_text"),
    [
        ("07-order", scores["PC1"].corr(position), "rank both"),
        ("07-order", scores["PC2"].corr(position, method="spearman"), "second axis"),
        ("07-order", 1, "Correlate the ranks"),
        ("07-optima", position, "each of the 40 species"),
        ("07-optima", position @ species, "weighted sums"),
        ("07-optima", position @ (species > 0) / (species > 0).sum(), "every occupied site once"),
        ("07-optima", species.mul(position, axis=0).mean(), "number of sites"),
        ("07-second", "CA2", "still the arch"),
        ("07-second", "CA1", "largest correlation"),
        ("07-second", "gradient2", "name of one axis"),
        ("07-straighten", ol.step_across(d), "that ol.pcoa returns"),
        ("07-straighten", ol.pcoa(ol.distance(gradients, "euclidean")), "Start from d"),
        ("07-straighten", ol.pcoa(d, "cailliez"), "saturated pairs"),
        ("07-straighten", ol.pcoa(d), "share no species"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_known_mistake_gets_specific_message(name, answer, expected_text):
    assert_marked_wrong(name, answer, expected_text)


def test_equivalent_answers_are_accepted():
    assert ol.check("07-order", -scores["PC1"].corr(position, method="spearman"))
    assert ol.check("07-second", 3)
    assert ol.check("07-second", " ca3")
    assert ol.check("07-straighten", ol.pcoa(ol.step_across(d, too_long=0.8), k=2))
