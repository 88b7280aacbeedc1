import numpy as np
import pandas as pd
import pytest

import ordilab as ol
from ordilab.plots.core.colours import ORANGE
from ordilab.plots.core.dispatch import get_scenes
from ordilab.plots.core.scene import Arrows, Bars
from ordilab.plots.permutation.null import build_null_scene

SPECIES, ENV = ol.datasets.dune()
D = ol.distance(SPECIES)
LINE = pd.DataFrame({"x": [0, 1, 3, 7, 8, 20.0]})
TESTS = {
    "anova": (lambda: ol.anova(ol.cca(SPECIES, ENV, "A1 + Use + Management"), "margin"), 3),
    "permanova of groups": (lambda: ol.permanova(D, ENV, "A1 * Use"), 2),
    "permanova of a number": (
        lambda: ol.permanova(D, ENV, "log(A1)", permutations=0),
        3,
    ),  # with a colour bar
    "permanova with an untested term": (lambda: ol.permanova(D, ENV, "Use + A1", blocks="Use"), 2),
    "dispersion without a test": (lambda: ol.dispersion(D, ENV["Use"], blocks=ENV["Use"]), 2),
    "envfit under plots": (lambda: ol.envfit(ol.ca(SPECIES), ENV, ["A1", "Use"], plots="Use"), 2),
    "dispersion": (lambda: ol.dispersion(D, ENV["Use"]), 2),
    "dispersion on one axis": (lambda: ol.dispersion(ol.distance(LINE, "euclidean"), list("aaabbb")), 2),
    "envfit": (lambda: ol.envfit(ol.ca(SPECIES), ENV, axes=(3, 1)), 2),
    "envfit on a table": (lambda: ol.envfit(LINE.to_numpy(), LINE), 2),
    "protest": (lambda: ol.protest(ol.pca(SPECIES), ol.pcoa(D)), 2),
}


@pytest.mark.parametrize("kind", TESTS)
def test_every_test_has_its_figure_and_its_null_distribution(kind):
    create_test, panel_count = TESTS[kind]
    test = create_test()
    assert len(ol.plot(test).axes) == panel_count
    assert len(ol.plot(test, term=test.null.columns[0]).axes) == 1


@pytest.mark.parametrize("gap", [0, 1, 1e3])
@pytest.mark.parametrize("scatter", [1, 0])
def test_orange_bars_count_exactly_the_exceedances(gap, scatter):
    points = pd.DataFrame({"x": np.repeat([0, gap + 0.1], 3) + scatter * np.array([0, 2, 5, 1, 3, 4])})
    test = ol.permanova(ol.distance(points, "euclidean"), list("aaabbb"))
    scene = build_null_scene(test, "group")
    bars = next(layer for layer in scene.layers if isinstance(layer, Bars) and layer.key == "null")
    assert bars.end.sum() == 719
    assert (bars.end[np.array(bars.colour) == ORANGE].sum() + 1) / 720 == pytest.approx(
        test.table["p"].iloc[0]
    )
    assert scene.x.limits[0] < bars.at.min() <= bars.at.max() < scene.x.limits[1] < np.inf


def test_max_p_omits_insignificant_variables():
    species, env = ol.datasets.vare()
    test = ol.envfit(ol.ca(species), env)
    arrows = next(layer for layer in get_scenes(test, max_p=0.05)[0].layers if isinstance(layer, Arrows))
    assert 0 < len(arrows.ids) < 14
    assert arrows.ids == test.table.index[test.table["p"] <= 0.05].tolist()


@pytest.mark.parametrize(
    "run_test",
    [
        lambda: ol.step(ol.rda(SPECIES, ENV, "A1"), ["Use"], permutations=19),
        lambda: ol.varpart(SPECIES, ENV, ["A1", "Use"], permutations=19),
        lambda: ol.mantel(D, ol.distance(ENV[["A1"]], "euclidean"), permutations=19),
        lambda: ol.mrpp(D, ENV["Use"], permutations=19),
    ],
)
def test_term_selects_the_null_distribution_of_any_test(run_test):
    test = run_test()
    term = test.null.columns[0]
    ((scene,),) = get_scenes(test, term=term)
    assert scene.title == build_null_scene(test, term).title
