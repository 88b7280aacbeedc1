import numpy as np
import pandas as pd
import pytest

import ordilab as ol
from tests.assertions import assert_marked_wrong

species, env = ol.datasets.bryce()
scores, pastures = ol.ca(species).scores(), ol.dca(ol.datasets.vare()[0])
by_segment = scores["CA2"].groupby(pd.cut(scores["CA1"], 10))
pcoa = ol.pcoa(ol.distance(species), k=2)
surface, plane = (ol.fit_surface(pcoa, env["elev"], edf=edf, permutations=0) for edf in (None, 2))
is_present = species["arcpat"] > 0
is_likely = ol.fit_surface(pcoa, is_present).predict() > 0.5


@pytest.mark.parametrize(
    ("name", "answer", "expected_text"),
    [
        ("11-detrend", by_segment.mean().dropna(), "each of the 160 plots"),
        ("11-detrend", by_segment.transform("mean"), "segment means"),
        ("11-detrend", scores["CA2"] - scores["CA2"].mean(), "overall mean"),
        ("11-detrend", scores["CA2"], "Group the CA2 scores"),
        ("11-length", pastures.eigenvalues["DCA1"], "eigenvalue"),
        ("11-length", np.ptp(pastures.scores("species")["DCA1"]), "range of the species"),
        ("11-length", 6.66, "Bryce"),
        ("11-gain", surface.deviance_explained - plane.deviance_explained, "compares the fits"),
        ("11-gain", surface.cross_validate(), "Subtract the plane's"),
        ("11-presence", is_likely.sum(), "every plot above"),
        ("11-presence", (is_likely != is_present).sum(), "low probability"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_known_mistake_gets_specific_message(name, answer, expected_text):
    assert_marked_wrong(name, answer, expected_text)


def test_equivalent_answers_are_accepted():
    assert ol.check("11-detrend", (scores["CA2"] - by_segment.transform("mean")).iloc[::-1])
    assert ol.check("11-length", 2.8)
    assert ol.check("11-gain", round(surface.cross_validate() - plane.cross_validate(), 2))
