import numpy as np
import pytest

import ordilab as ol
from tests.assertions import assert_marked_wrong
from tests.methods.space_cases import load_distances, load_doubs

fish, env, coordinates = load_doubs()
d, _, straight = load_distances()
along_river = ol.distance(env[["dfs"]] / 10, "euclidean")
water = env[["pho", "nit", "amm", "oxy", "bdo"]]
water_distances = ol.distance((water - water.mean()) / water.std(), "euclidean")
correlations = ol.dbmem(env["dfs"] / 10).vectors.corrwith(env["oxy"])


@pytest.mark.parametrize(
    ("name", "answer", "expected_text"),
    [
        ("12-mantel", np.corrcoef(d.square().ravel(), along_river.square().ravel())[0, 1], "diagonal"),
        ("12-mantel", np.corrcoef(d.condensed, straight.condensed)[0, 1], "straight-line"),
        ("12-mantel", 0.618, "Spearman"),
        ("12-mantel", 0.9, "406"),
        ("12-cyclic", 0.034, "ol.mantel returns"),
        ("12-cyclic", ol.mantel(d, water_distances, permutations=28), "Free permutations"),
        ("12-cyclic", ol.mantel(d, water_distances, given=along_river, permutations=9), "Omit given="),
        ("12-cyclic", ol.mantel(d, along_river, permutations="cyclic"), "water_distances"),
        ("12-scale", correlations.abs().max(), "Square it"),
        ("12-scale", correlations["MEM1"] ** 2, "That is MEM1."),
        ("12-scale", (correlations**2).sum(), "all the eigenvectors"),
        ("12-shared", 0.5733 + 0.7285 - 0.8127, "adjusted"),
        ("12-shared", 0.03, "water explains alone"),
        ("12-shared", 0.65, "overlap"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_known_mistake_gets_specific_message(name, answer, expected_text):
    assert_marked_wrong(name, answer, expected_text)


def test_rounded_and_equivalent_answers_are_accepted():
    assert ol.check("12-mantel", 0.60)
    assert ol.check("12-cyclic", ol.mantel(water_distances, d, "spearman", permutations="cyclic"))
    assert ol.check("12-scale", round((correlations**2).max(), 2))
    assert ol.check("12-shared", 0.45)
