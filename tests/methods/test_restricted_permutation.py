"""Under blocks= and plots=, each term gets valid permutations and its own error stratum."""

import numpy as np
import pandas as pd
import pytest

import ordilab as ol
from ordilab.methods.design.matrix import build_design
from ordilab.methods.permutation import (
    Response,
    build_hypotheses,
    build_permutation_design,
    run_restricted_tests,
)
from tests.methods.permutation_checks import (
    assert_nominal_rate,
    assert_reproducible,
    build_repeated_measures,
    compute_rejection_rate,
    simulate_response,
)
from tests.reference import assert_close, load_reference

REFERENCE = load_reference("permutation")["split_plot"]
SPLIT_ENV = build_repeated_measures(8).assign(block=np.repeat(["b1", "b2"], 12))
SPLIT_D = ol.distance(pd.DataFrame(REFERENCE["species"]), "euclidean")
ENV = build_repeated_measures()
TERMS = {"treat": "treat", "year": "year", "interaction": "treat:year"}


def create_p_function(env, formula, term, effects, by="terms", weighted=False, **restrictions):
    """Return a function that simulates a response and tests one term. It calls the engine, for speed."""
    hypotheses = [each for each in build_hypotheses(build_design(env, formula), by) if each.name == term]

    def compute_p(rng, seed):
        values = simulate_response(env, rng, **effects).to_numpy()
        weights = rng.lognormal(0, 0.5 * weighted, len(env))
        weights /= weights.sum()
        response = Response((values - weights @ values) * np.sqrt(weights)[:, None], weights, is_gram=False)
        design = build_permutation_design(env.index, 99, seed=seed, env=env, **restrictions)
        return run_restricted_tests(response, hypotheses, design).table["p"].item()

    return compute_p


@pytest.mark.parametrize(
    ("case", "restrictions", "residual_df"),
    [
        ("plots", {"plots": "plot"}, [6, 12, 12]),
        ("plots_in_blocks", {"plots": "plot", "blocks": "block"}, [5, 12, 12]),
    ],
)
def test_f_under_plots_equals_aov_with_error_strata(case, restrictions, residual_df):
    test = ol.permanova(SPLIT_D, SPLIT_ENV, "treat * year", **restrictions)
    assert_close(test.observed, REFERENCE[case])
    assert test.table["residual_df"].iloc[:3].tolist() == residual_df
    assert test.table["permutations"].tolist() == ["whole plots", "within plots", "within plots", "", ""]
    assert_reproducible(test)


def test_f_under_blocks_equals_adonis2_and_a_constant_term_gets_no_p():
    test = ol.permanova(SPLIT_D, SPLIT_ENV, "treat * year", blocks="plot")
    assert_close(test.observed, REFERENCE["blocks"])
    assert test.table["p"].iloc[:3].isna().tolist() == test.smallest_p.isna().tolist() == [True, False, False]
    assert "plots=" in test.notes[0]
    assert_reproducible(test)


@pytest.mark.parametrize("method", [ol.rda, ol.cca])
@pytest.mark.parametrize("formula", ["A1", "Management", "Use + A1", "A1 + Use"])
def test_one_permuted_term_under_blocks_equals_the_test_with_its_orders(method, formula):
    fit = method(*ol.datasets.dune(), formula)
    actual = ol.anova(fit, "terms", permutations=19, blocks="Use")
    expected = ol.anova(fit, "terms", permutations=actual.shuffles.orders())
    (term,) = actual.null.columns.drop("Use", errors="ignore")
    assert_close(actual.observed, expected.observed)
    assert_close(actual.null[term], expected.null[term])


def test_whole_plot_test_equals_the_test_of_plot_means_in_any_row_order():
    values = simulate_response(SPLIT_ENV, np.random.default_rng(0), year=5).sample(frac=1, random_state=0)
    d = ol.distance(values, "euclidean")
    actual = ol.permanova(d, SPLIT_ENV, "treat * year", plots="plot", permutations=99_999).table.loc["treat"]
    means = ol.distance(values.groupby(SPLIT_ENV["plot"]).mean(), "euclidean")
    expected = ol.permanova(means, ["a", "b"] * 4, permutations=99_999).table.iloc[0]
    assert [actual["F"], actual["p"]] == pytest.approx([expected["F"], expected["p"]])


def test_schemes_with_different_numbers_of_permutations_share_one_table():
    env = build_repeated_measures(6)
    d = ol.distance(simulate_response(env, np.random.default_rng(0), treat=20, year=20), "euclidean")
    test = ol.permanova(d, env, "treat + year", plots="plot")
    assert [len(test.get_null(term)) for term in test.null] == test.null.count().tolist() == [719, 999]
    assert test.observed.index.tolist() == ["treat", "year"]
    assert test.table.loc["treat", "p"] == test.smallest_p["treat"] == pytest.approx(0.1)
    assert test.describe_permutations() == [
        "For 'treat': Exact enumeration: all 720 orders of 6 whole plots.",
        "For 'year': 999 random permutations of the sites within 6 plots (seed 0).",
    ]


@pytest.mark.parametrize(
    ("formula", "restrictions", "schemes"),
    [
        ("block + treat", {"plots": "plot", "blocks": "block"}, ["none", "whole plots"]),
        ("C(plot) + year", {"plots": "plot"}, ["none", "within plots"]),
        ("year + age", {"plots": "plot"}, ["within plots", "whole plots"]),
        ("year + age", {"blocks": "plot"}, ["within blocks", "none"]),
    ],
)
def test_scheme_depends_on_what_a_term_adds(formula, restrictions, schemes):
    env = SPLIT_ENV.assign(age=SPLIT_ENV["plot"] ** 2 + np.tile(range(3), 8))
    test = ol.permanova(SPLIT_D, env, formula, permutations=19, **restrictions)
    assert list(test.schemes.values()) == schemes
    assert test.table["p"].iloc[:2].isna().tolist() == [scheme == "none" for scheme in schemes]
    assert len(test.notes) == schemes.count("none")


def test_pairs_use_the_scheme_of_their_factor():
    years = ol.permanova(SPLIT_D, SPLIT_ENV, "treat * year", pairwise="year", plots="plot").pairs
    assert years["permutations"].tolist() == ["within plots"] * 3
    assert_close(years["smallest_p"], [2 / 2**8] * 3)
    untested = ol.permanova(SPLIT_D, SPLIT_ENV, "treat + year", pairwise="treat", blocks="plot").pairs
    assert untested[["p", "adjusted_p"]].isna().all(axis=None)


@pytest.mark.slow
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("effect", TERMS)
def test_size_is_nominal_while_other_effects_are_strong(effect, weighted):
    strong = {name: 5 for name in TERMS if name != effect}
    compute_p = create_p_function(ENV, "treat * year", TERMS[effect], strong, "terms", weighted, plots="plot")
    assert_nominal_rate(compute_rejection_rate(compute_p))


@pytest.mark.parametrize(("effect", "strength"), [("treat", 1.5), ("year", 0.5), ("interaction", 0.5)])
def test_power_is_high_while_other_effects_are_strong(effect, strength):
    effects = dict.fromkeys(TERMS, 5) | {effect: strength}
    compute_p = create_p_function(ENV, "treat * year", TERMS[effect], effects, plots="plot")
    assert compute_rejection_rate(compute_p, 40) >= 0.8


MISSING = ENV.drop([0, 6, 14, 19])
COVARIATE = ENV.assign(moisture=np.random.default_rng(0).normal(size=36) + 2 * (ENV["treat"] == "a"))
BLOCKED = ENV.assign(block=ENV["plot"] // 4, block_effect=1.0 * (ENV["plot"] // 4))
SCENARIOS = {
    "between term, missing years": (MISSING, "treat * year", "treat", {"year": 5}, {}),
    "within term, missing years": (MISSING, "treat * year", "year", {"treat": 5}, {}),
    "interaction, missing years": (MISSING, "treat * year", "treat:year", {"treat": 5, "year": 5}, {}),
    "between term, confounded covariate": (COVARIATE, "treat + moisture", "treat", {"moisture": 5}, {}),
    "covariate at both levels": (COVARIATE, "year + moisture", "moisture", {"treat": 5, "year": 5}, {}),
    "whole model": (ENV, "treat * year", "Model", {}, {"by": None}),
    "plots within blocks": (
        BLOCKED,
        "treat * year",
        "treat",
        {"block_effect": 9, "year": 5},
        {"blocks": "block"},
    ),
    "interaction under blocks": (
        ENV,
        "treat * year",
        "treat:year",
        {"treat": 5, "year": 5},
        {"plots": None, "blocks": "plot"},
    ),
    "covariate under blocks": (
        COVARIATE,
        "year + moisture",
        "moisture",
        {"treat": 5, "year": 5},
        {"plots": None, "blocks": "plot"},
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("scenario", SCENARIOS)
def test_size_is_nominal_in_other_designs(scenario):
    *arguments, options = SCENARIOS[scenario]
    assert_nominal_rate(compute_rejection_rate(create_p_function(*arguments, **{"plots": "plot"} | options)))


@pytest.mark.parametrize("effects", [{"treat": 2.5}, {"year": 0.7}])
def test_whole_model_has_power_in_either_stratum(effects):
    compute_p = create_p_function(ENV, "treat * year", "Model", effects, by=None, plots="plot")
    assert compute_rejection_rate(compute_p, 40) >= 0.8
