import numpy as np
import pandas as pd
import pytest

import ordilab as ol


@pytest.fixture
def survey():
    rng = np.random.default_rng(0)
    env = pd.DataFrame({"plot": np.repeat(np.arange(12), 3), "year": [2021.0, 2022.0, 2023.0] * 12})
    gradient = rng.uniform(0, 40, 12)[env["plot"]]
    env["moisture"] = gradient + rng.normal(size=36)
    env["rain"] = rng.normal(size=36)
    env["mean_moisture"] = env.groupby("plot")["moisture"].transform("mean")
    points = pd.DataFrame({"x": gradient, "y": 0.0}) + rng.normal(size=(36, 2))
    return points, env


def run_permanova(points, env, variables):
    d = ol.distance(points, "euclidean")
    return ol.permanova(d, env, variables, plots="plot", permutations=199)


def run_envfit(points, env, variables):
    return ol.envfit(points, env, variables, plots="plot", permutations=199)


@pytest.mark.parametrize("run_test", [run_permanova, run_envfit])
def test_between_plot_covariate_gets_note_whose_remedy_detects_it(survey, run_test):
    test = run_test(*survey, ["moisture", "rain"])
    assert test.table.loc["moisture", "p"] > 0.05
    (note,) = [note for note in test.notes if "between plots" in note]
    assert "'moisture'" in note

    test = run_test(*survey, ["mean_moisture", "moisture"])
    assert test.table.loc["mean_moisture", "p"] <= 0.01
    assert not any("between plots" in note for note in test.notes)


@pytest.mark.parametrize("run_test", [run_permanova, run_envfit])
def test_numeric_year_is_reported_as_trend_unless_categorical(survey, run_test):
    points, env = survey
    (note,) = [note for note in run_test(points, env, ["year", "rain"]).notes if "linear trend" in note]
    assert "'year'" in note
    categorical = run_test(points, env.astype({"year": "category"}), ["year", "rain"])
    assert not any("linear trend" in note for note in categorical.notes)


@pytest.mark.parametrize("terms", ["mean_moisture + moisture", "moisture + mean_moisture"])
def test_plot_means_have_f_of_regression_between_plots(survey, terms):
    points, env = survey
    actual = run_permanova(points, env, terms).table.loc["mean_moisture"]
    plot_points, plot_env = points.groupby(env["plot"]).mean(), env.groupby("plot").mean()
    expected = ol.permanova(ol.distance(plot_points, "euclidean"), plot_env, "moisture", permutations=0)
    assert actual["F"] == pytest.approx(expected.table.loc["moisture", "F"])
    assert actual["residual_df"] == 10


@pytest.mark.slow
def test_plot_means_reject_at_nominal_rate_under_null(survey):
    env, rng, p_values = survey[1].drop(index=[1, 14, 30]), np.random.default_rng(1), []
    env["mean_moisture"] = env.groupby("plot")["moisture"].transform("mean")
    for _ in range(300):
        values = 3 * rng.normal(size=(12, 3))[env["plot"]] + rng.normal(size=(len(env), 3))
        test = run_permanova(pd.DataFrame(values, env.index), env, "mean_moisture + moisture")
        p_values.append(test.table.loc["mean_moisture", "p"])
    assert 0.02 <= np.mean(np.array(p_values) <= 0.05) <= 0.085
