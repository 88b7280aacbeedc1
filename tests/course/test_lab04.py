import numpy as np
import pytest

import ordilab as ol
from tests.assertions import assert_marked_wrong

species, env = ol.datasets.bryce()
fit = ol.cca(species, env, "elev + slope + av")
weight, slope = fit.site_weights, env["slope"].to_numpy()


def compute_inertia(predictor):
    column = predictor[:, None]
    return ((column @ np.linalg.lstsq(column, fit.chi_square)[0]) ** 2).sum()


@pytest.mark.parametrize(
    ("name", "answer", "expected_text"),
    [
        ("04-slope", compute_inertia((slope - slope.mean()) * np.sqrt(weight)), "not the unweighted mean"),
        ("04-slope", compute_inertia(slope * np.sqrt(weight)), "before you weight"),
        ("04-slope", compute_inertia((slope - weight @ slope) * weight), "square root of each weight"),
        ("04-slope", compute_inertia(slope - weight @ slope), "each site's row"),
        ("04-slope", 0.0102, "proportion of the total"),
        ("04-slope", 0.6975, "as in step 2"),
        ("04-share", 0.9, "report's figure"),
        ("04-share", 0.6304, "Divide it by the total"),
        ("04-share", 0.0642, "all three"),
        ("04-share", 0.062, "not by the residual"),
        ("04-share", 5.8, "percentage"),
        ("04-lowland", "arttri", "all 14 sites"),
        ("04-lowland", "saltbush", "as the panel writes it"),
        ("04-given", ol.rda(species, env, "elev", given="quad"), "ol.cca returns"),
        ("04-given", fit.refit("elev + quad"), "move it to given="),
        ("04-given", ol.cca(species, env, "quad", given="elev"), "removes elevation"),
        ("04-given", ol.cca(species, env, "elev + av", given="quad"), "Leave out 'av'"),
        ("04-given", ol.cca(species[:99], env[:99], "elev", given="quad"), "all rows"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_known_mistake_gets_specific_message(name, answer, expected_text):
    assert_marked_wrong(name, answer, expected_text)
