import numpy as np
import pandas as pd
import pytest

import ordilab as ol
from ordilab.exceptions import Cause
from tests.assertions import expect_error
from tests.methods.constrained_cases import (
    BRAY,
    BRYCE,
    BRYCE_ENV,
    DUNE,
    DUNE_ENV,
    VARE,
    VARE_ENV,
    VEGAN,
    recompute,
)
from tests.methods.permutation_checks import assert_nominal_rate, compute_rejection_rate
from tests.reference import assert_close


def test_bryce_gains_match_published_values():
    empty = ol.cca(BRYCE, BRYCE_ENV, [])
    first = ol.step(empty, ["av", "slope", "elev"], permutations=99)
    assert first.table["gain"].round(6).to_dict() == {"elev": 0.505038, "slope": 0.110860, "av": 0.081843}
    assert first.best == "elev"
    second = ol.step(empty.refit(["elev"]), "elev + slope + av", permutations=99)
    assert second.table["gain"].round(6).to_dict() == {"slope": 0.115307, "av": 0.077530}


START_MODELS = {
    "cca": lambda: ol.cca(DUNE, DUNE_ENV, "A1"),
    "cca_partial": lambda: ol.cca(DUNE, DUNE_ENV, "A1", given="Use"),
    "rda": lambda: ol.rda(DUNE, DUNE_ENV, "A1"),
    "dbrda": lambda: ol.dbrda(BRAY, DUNE_ENV, "A1"),
}


@pytest.mark.parametrize("model", START_MODELS)
def test_candidate_tests_match_add1_and_marginal_test(model):
    fit, orders = START_MODELS[model](), np.array(VEGAN["step_orders"])
    step = ol.step(fit, list(VEGAN["added"][model]), permutations=orders)
    for name, expected in VEGAN["added"][model].items():
        row = [expected[column] for column in ("df", "inertia", "F", "p")]
        assert_close(step.table.loc[name, ["df", "gain", "F", "p"]], row)
        assert_close(step.null[name][:9], expected["null"], 1e-7)
        extended = fit.refit(["A1", name])
        marginal = ol.anova(extended, "margin", permutations=orders)
        assert_close(step.null[name], marginal.null[name], 1e-7)
        assert step.table.loc[name, "p"] == marginal.table.loc[name, "p"]
        assert_close(step.table.loc[name, "adjusted_r2"], extended.adjusted_r2)
        assert step.get_design(name).columns == extended.design.columns


def test_each_forward_step_equals_marginal_test():
    selection = ol.step(ol.cca(DUNE, DUNE_ENV, []), forward=True, ceiling=False, alpha=0.2, permutations=99)
    assert len(selection.chosen) > 1
    for index, name in enumerate(selection.chosen):
        fit = selection.start.refit(selection.chosen[: index + 1])
        assert_close(selection.null[name], ol.anova(fit, "margin", permutations=99).null[name], 1e-7)
        assert selection.get_design(name).columns == fit.design.columns


@pytest.mark.parametrize(
    ("name", "species", "env"),
    [("dune", DUNE, DUNE_ENV.drop(columns="Manure")), ("vare", ol.transform(VARE, "hellinger"), VARE_ENV)],
)
def test_forward_selection_matches_ordir2step(name, species, env):
    selection, expected = ol.step(ol.rda(species, env, []), forward=True), VEGAN["forward"][name]
    assert selection.chosen == expected["terms"][:-1] == list(selection.fit.terms)
    assert_close([*selection.table["adjusted_r2"], selection.ceiling], expected["adjusted_r2"])
    assert_close(selection.table["F"], expected["F"][:-1])


def test_ceiling_prevents_selection_from_noise():
    noise = pd.DataFrame(np.random.default_rng(1).normal(size=(160, 40)), BRYCE.index)
    empty = ol.rda(BRYCE, noise, [])
    assert ol.step(empty, forward=True, ceiling=False, permutations=199).chosen
    stopped = ol.step(empty, forward=True, permutations=199)
    assert stopped.chosen == []
    assert "above all candidates'" in repr(stopped)


def test_interaction_requires_its_main_effects():
    empty = ol.cca(DUNE, DUNE_ENV, [])
    assert "A1:Use" not in ol.step(empty, "A1 * Use").table.index
    assert ol.step(empty.refit("A1 + Use"), "A1 * Use").table.index.tolist() == ["A1:Use"]


def test_selection_combines_formula_terms_and_special_names():
    env = DUNE_ENV.rename(columns={"Moisture": "wet (class)"})
    selection = ol.step(ol.cca(DUNE, env, "log(A1 + 1)"), ["wet (class)"], forward=True, alpha=0.5)
    assert selection.fit.model == "log(A1 + 1) + wet (class)"
    assert repr(recompute(selection)) == repr(selection)


def test_incomplete_and_aliased_candidates_are_reported():
    fit = ol.cca(BRYCE, BRYCE_ENV.assign(metres=BRYCE_ENV["elev"] * 0.3048), "elev")
    step = ol.step(fit, permutations=9)
    assert "missing values: 'depth', 'east', 'north'" in repr(step)
    assert "main effects: 'metres'" in repr(step)
    pd.testing.assert_frame_equal(recompute(step).table, step.table)


@pytest.mark.parametrize(
    ("options", "cause", "fields"),
    [
        ({"candidates": ["elev"]}, Cause.UNTESTABLE_MODEL, {"argument": "candidates"}),
        (
            {"candidates": ["depth"]},
            Cause.MISSING_VALUES,
            {"sites": BRYCE.index[BRYCE_ENV["depth"].isna()].tolist()},
        ),
        ({"forward": True, "permutations": 9}, Cause.INVALID_ARGUMENT, {"argument": "alpha"}),
    ],
)
def test_invalid_arguments_raise_data_error(options, cause, fields):
    with expect_error(cause, **fields):
        ol.step(ol.cca(BRYCE, BRYCE_ENV, "elev"), **options)


@pytest.mark.slow
def test_size_is_nominal_for_a_factor_partly_aliased_with_the_conditions():
    env = ol.datasets.dune()[1]  # the sites without manure are those of the management NM
    codes = pd.factorize(env["Management"])[0]

    def compute_p(rng, seed):
        values = pd.DataFrame(rng.normal(size=(20, 4)) + 3 * rng.normal(size=(4, 4))[codes], env.index)
        step = ol.step(ol.rda(values, env, [], given="Management"), ["Manure"], permutations=99, seed=seed)
        assert step.table["df"].item() == 3
        return step.table["p"].item() / np.array([1, 10])

    rate, proportion_below_half = compute_rejection_rate(compute_p)
    assert_nominal_rate(rate)
    assert proportion_below_half == pytest.approx(0.5, abs=0.09)
