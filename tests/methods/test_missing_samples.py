"""With missing samples, an interaction stays out of the tests of its main effects under plots=."""

import numpy as np
import pandas as pd
import pytest

import ordilab as ol
from tests.methods.permutation_checks import (
    assert_nominal_rate,
    build_repeated_measures,
    compute_rejection_rate,
    simulate_response,
)

COMPLETE = build_repeated_measures()
MISSING = COMPLETE.drop([2, 5, 8])  # the last year, in two plots of one treatment and one of the other


def run_test(method, values, env, formula="treat * year", **options):
    if method == "permanova":
        return ol.permanova(ol.distance(values, "euclidean"), env, formula, plots="plot", **options)
    if method == "dbrda":
        fit = ol.dbrda(ol.distance(values, "euclidean"), env, formula)
    elif method == "cca":  # the profiles follow the model, and the site totals vary fourfold
        totals = np.random.default_rng(0).uniform(1, 4, (len(env), 1))
        fit = ol.cca(
            pd.concat([500 + values, 500 - values], axis=1, ignore_index=True) * totals, env, formula
        )
    else:
        fit = ol.rda(values, env, formula)
    return ol.anova(fit, "terms", plots="plot", **options)


@pytest.mark.parametrize("method", ["permanova", "rda", "dbrda", "cca"])
@pytest.mark.parametrize("year_type", ["factor", "number"])
def test_main_effect_tests_do_not_depend_on_the_interaction(method, year_type):
    env = MISSING if year_type == "factor" else MISSING.assign(year=MISSING["year"].str[1].astype(int))
    expected, actual = (
        run_test(method, simulate_response(MISSING, np.random.default_rng(0), interaction=strength), env)
        for strength in (0, 20)
    )
    assert actual.table.loc["treat:year", "F"] > 100
    pd.testing.assert_frame_equal(actual.table[["F", "p"]][:2], expected.table[["F", "p"]][:2])


def test_tests_do_not_depend_on_the_order_of_levels():
    env = build_repeated_measures(24).drop([2, 3, 7, 9, 40])
    env["soil"] = np.where(env["plot"] % 4 < 2, "clay", "sand")
    values = simulate_response(env, np.random.default_rng(0), interaction=3)
    renamed = env.replace({"a": "z", "y1": "y9", "clay": "silt"})
    actual, expected = (
        run_test("rda", values, each, "treat * soil * year", permutations=0).table for each in (renamed, env)
    )
    assert expected["F"].count() == 7
    assert actual["F"].tolist() == pytest.approx(expected["F"].tolist(), nan_ok=True)


def test_complete_plots_need_no_adjustment_in_unequal_groups():
    env = COMPLETE.assign(treat=np.where(COMPLETE["plot"] < 4, "a", "b"))
    values = simulate_response(env, np.random.default_rng(0), interaction=3)
    table = run_test("permanova", values, env, permutations=0).table
    assert table["residual_df"][:3].tolist() == [10, 20, 20]
    squares = table["sum_of_squares"]
    assert table.loc["year", "F"] / table.loc["treat:year", "F"] == pytest.approx(
        squares["year"] / squares["treat:year"]
    )


def test_treatment_gets_no_p_if_one_group_lacks_a_year():
    env = COMPLETE.query("treat == 'a' or year != 'y3'")
    test = run_test("permanova", simulate_response(env, np.random.default_rng(0)), env, permutations=19)
    assert np.isnan(test.table.loc["treat", "p"])
    assert test.table.loc["treat:year", "p"] > 0
    assert any("'treat'" in note and "'treat:year'" in note for note in test.notes)


def simulate_rejection_rates(method, simulation_count, **effects):
    def compute_p(rng, seed):
        values = simulate_response(MISSING, rng, plot_sd=0.5, **effects)
        return run_test(method, values, MISSING, permutations=39, seed=seed).table["p"][:2]

    return compute_rejection_rate(compute_p, simulation_count)


@pytest.mark.slow
@pytest.mark.parametrize("method", ["permanova", "cca"])
def test_size_of_both_main_effects_is_nominal_beside_a_strong_interaction(method):
    assert_nominal_rate(simulate_rejection_rates(method, 200, interaction=5))


@pytest.mark.slow
@pytest.mark.parametrize("method", ["permanova", "cca"])
def test_power_is_high_beside_a_strong_interaction(method):
    assert all(simulate_rejection_rates(method, 40, interaction=5, treat=0.8, year=0.7) >= 0.8)


@pytest.mark.parametrize("method", [ol.rda, ol.cca])
@pytest.mark.parametrize("missing_count", [0, 8])
def test_long_series_keeps_the_residual_between_plots(method, missing_count):
    species, env = ol.datasets.pyrifos()
    rows = np.sort(np.random.default_rng(0).permutation(len(env))[missing_count:])
    fit = method(species.iloc[rows], env.iloc[rows], "dose * week")
    assert ol.anova(fit, "terms", plots="ditch", permutations=0).table.loc["dose", "residual_df"] == 12 - 5


def test_whole_plot_f_equals_that_of_least_squares_with_sum_contrasts():
    values = simulate_response(MISSING, np.random.default_rng(0), interaction=3)
    treat = np.where(MISSING["treat"] == "a", -1, 1)[:, None]
    year = pd.get_dummies(MISSING["year"]).to_numpy() - 1 / 3
    null_model = np.hstack([np.ones_like(treat), year, treat * year])
    without_treat, with_treat, with_plots = (
        np.sum((values.to_numpy() - x @ np.linalg.lstsq(x, values)[0]) ** 2)
        for x in (np.hstack([null_model, *more]) for more in ([], [treat], [pd.get_dummies(MISSING["plot"])]))
    )
    actual = run_test("permanova", values, MISSING, permutations=0).table.loc["treat", "F"]
    assert actual == pytest.approx((without_treat - with_treat) / ((with_treat - with_plots) / 10))
