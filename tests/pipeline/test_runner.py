import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import ordilab as ol
from ordilab.exceptions import Cause, DataError
from ordilab.pipeline import exports
from ordilab.pipeline.inference import GROUP_TESTS
from ordilab.pipeline.inference.spec import HypothesisTestSpec, Input, PlannedTest
from ordilab.pipeline.ordination_methods import METHODS, MethodSpec
from ordilab.pipeline.recommendations import (
    Topic,
    choose_default_method,
    list_recommendations,
    recommend_design,
)
from ordilab.pipeline.references import Reference
from ordilab.pipeline.remedies import list_remedies
from ordilab.pipeline.runner import run_project
from ordilab.pipeline.specs import normalize_terms
from tests.assertions import expect_error
from tests.pipeline.projects import VIEW, create_project, load_dune_distances, simulate_repeated_measures


@pytest.mark.slow
def test_pipeline_imports_no_plotting_or_widget_library():
    code = (
        "import sys, ordilab.pipeline.exports, ordilab.pipeline.project_file, ordilab.pipeline.remedies\n"
        "print([name for name in ('matplotlib', 'ipywidgets', 'ordilab.plots') if name in sys.modules])"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"


def test_results_equal_those_of_the_functions():
    species, env = ol.datasets.dune()
    tests = run_project(create_project(species, env, view=VIEW, tested=["Management"])).test_results
    d = ol.distance(species)
    pd.testing.assert_frame_equal(tests["permanova"].table, ol.permanova(d, env, ["Management"]).table)
    pd.testing.assert_frame_equal(tests["spread"].table, ol.dispersion(d, env["Management"]).table)
    pd.testing.assert_frame_equal(tests["overlay"].table, ol.envfit(ol.pcoa(d), env, ["A1"]).table)


@pytest.mark.parametrize("method", ["pca", "rda"])
def test_scaled_methods_are_tested_on_scaled_distances(method):
    species, env = ol.datasets.dune()
    project = create_project(
        species, env, method=method, terms=["A1"], options={"scale": True}, tested=["A1"]
    )
    expected = ol.rda(species, env, ["A1"], scale=True).r2
    assert run_project(project).test_results["permanova"].table.loc["A1", "r2"] == pytest.approx(expected)


def test_unchanged_fits_and_tests_are_reused():
    project = create_project(*ol.datasets.dune(), tested=["Use"])
    first = run_project(project)
    recoloured = replace(project, analysis=replace(project.analysis, view=VIEW))
    assert (
        run_project(recoloured, previous=first).test_results["permanova"] is first.test_results["permanova"]
    )
    for changed in (
        project.set_ordination(distance="jaccard"),
        replace(project, inference=replace(project.inference, blocks="Management")),
    ):
        actual, expected = run_project(changed, previous=first), run_project(changed)
        assert actual.test_results["permanova"].null.equals(expected.test_results["permanova"].null)


def test_group_of_one_site_fails_only_the_dispersion_test():
    species, env = ol.datasets.dune()
    env["farm"] = ["lone", *["a"] * 9, *["b"] * 10]
    report = run_project(create_project(species, env, view=VIEW, tested=["farm"]))
    assert set(report.test_results) == {"permanova", "overlay"}
    assert [failed.planned.name for failed in report.current.failed_tests] == ["spread"]
    for write in (exports.write_python_code, exports.write_r_script):
        assert "Not run: Dispersion within the groups of farm" in write(report)
    paragraphs = exports.write_paragraphs(report)
    assert "Dispersion within the groups of farm: not computable for these data." in paragraphs
    assert report.current.failed_tests[0].error.message not in paragraphs


def test_interactions_bring_their_main_effects_and_are_tested_sequentially():
    assert normalize_terms([("b", "a"), "c", ("a", "b"), "a"]) == ("b", "a", "c", ("b", "a"))
    species, env = simulate_repeated_measures()
    terms = [("treat", "year")]
    tests = run_project(create_project(species, env, method="rda", terms=terms, tested=terms)).test_results
    pd.testing.assert_frame_equal(
        tests["permanova"].table, ol.permanova(ol.distance(species, "euclidean"), env, "treat * year").table
    )
    expected = ol.anova(ol.rda(species, env, "treat * year"), by="terms")
    pd.testing.assert_frame_equal(tests["terms"].table, expected.table)


def test_repeated_measures_test_each_term_in_its_stratum():
    species, env = simulate_repeated_measures()
    report = run_project(create_project(species, env, tested=[("treat", "year")], plots="plot"))
    table = report.test_results["permanova"].table.iloc[:3]
    assert table["permutations"].tolist() == ["whole plots", "within plots", "within plots"]
    assert (table["p"] <= 0.05).tolist() == [False, True, False]
    text = exports.write_paragraphs(report)
    assert f"F(1, 10) = {table.loc['treat', 'F']:.2f}" in text
    assert f"F(2, 20) = {table.loc['year', 'F']:.2f}" in text
    assert "P-values for year, treat:year and the dispersion of year come from" in text


def test_term_that_is_constant_within_blocks_gets_no_p_value_and_advice():
    project = create_project(*simulate_repeated_measures(), tested=["treat", "year"], blocks="plot")
    report = run_project(project)
    assert report.test_results["permanova"].table["p"].iloc[:2].isna().tolist() == [True, False]
    assert "PERMANOVA, treat: not testable" in exports.write_paragraphs(report)
    assert "cannot test treat," in recommend_design(project)


def test_date_is_one_numeric_predictor():
    species, env = ol.datasets.dune()
    env["day"] = pd.date_range("2024-05-01", periods=20, freq="3D")
    report = run_project(create_project(species, env, tested=["day"]))
    assert list(report.test_results) == ["permanova"]
    assert report.test_results["permanova"].table.loc["day", "df"] == 1
    assert "Dates (day)" in exports.write_paragraphs(report)


def test_distance_matrix_ignores_table_settings_and_refuses_table_methods():
    distances, env = load_dune_distances()
    project = create_project(distances, env, transform="sqrt", min_sites=3, tested=["Management"])
    report = run_project(project)
    pd.testing.assert_frame_equal(report.current.analysis.fit.scores(), ol.pcoa(distances).scores())
    assert report.test_results["permanova"].table["r2"].iloc[0] == pytest.approx(0.3416, abs=1e-4)
    with expect_error(Cause.WRONG_TYPE, argument="method"):
        run_project(project.set_ordination(method="ca"))


def test_new_method_and_new_test_are_one_spec_each(monkeypatch):
    method = MethodSpec(
        name="PCA2",
        full_name="a second PCA",
        function=ol.pca,
        implicit_distance="euclidean",
        build_r_call=lambda model: f"pca2({model.response})",
        reference=Reference("Author 2000", "Author (2000). Title."),
    )

    def plan(analysis, inference):
        inputs = (Input.DISTANCES, Input.GROUPS)
        yield PlannedTest(
            name="extra", heading="Extra", function=ol.dispersion, inputs=inputs, terms=("Use",)
        )

    test = HypothesisTestSpec(
        label="Extra",
        plan=plan,
        describe=lambda test, bibliography: "We ran an extra test.",
        interpret=lambda test: "",
        name_row=lambda test, row: "Extra",
        build_r_code=lambda test, name, context: [f"{name} <- extra({context.distances})"],
    )
    monkeypatch.setitem(METHODS, "pca2", method)
    monkeypatch.setitem(GROUP_TESTS, "extra", test)
    project = create_project(*ol.datasets.dune(), method="pca2", tested=["Use"])
    report = run_project(replace(project, inference=replace(project.inference, group_tests=["extra"])))
    assert "extra = ol.dispersion(d, env['Use'])" in exports.write_python_code(report)
    assert {"fit <- pca2(table)", "extra <- extra(d)"} <= set(exports.write_r_script(report).splitlines())
    for text in ("a second PCA (PCA2; Author 2000)", "We ran an extra test.", "Author (2000). Title."):
        assert text in exports.write_paragraphs(report)


def test_default_method_follows_sign_and_size():
    species = ol.datasets.dune()[0]
    large = pd.DataFrame(np.random.default_rng(0).poisson(2, (401, 12)))
    datasets = [create_project(table).dataset for table in (species, species - 1, large)]
    assert list(map(choose_default_method, datasets)) == ["nmds", "pca", "pcoa"]


@pytest.mark.parametrize(
    ("load", "ordination", "topic"),
    [
        (lambda: ol.datasets.estuary()[0], {"method": "pca"}, Topic.DOMINANCE),
        (lambda: ol.datasets.dune()[0], {"method": "nmds", "options": {"k": 1}}, Topic.HIGH_STRESS),
        (lambda: ol.datasets.dune()[0], {"method": "nmds"}, Topic.SUMMARY),
        (ol.datasets.ten_sites, {"method": "nmds"}, Topic.DEGENERATE),
        (ol.datasets.ten_sites, {"method": "pcoa"}, Topic.TIED_DISTANCES),
        (lambda: ol.datasets.dune()[0].assign(Total=1), {"method": "pca"}, Topic.AUDIT),
    ],
)
def test_most_urgent_recommendation(load, ordination, topic):
    analysis = run_project(create_project(load(), **ordination)).current.analysis
    assert list_recommendations(analysis)[0].topic is topic


def find_error(project):
    try:
        failed = run_project(project).current.failed_tests
    except DataError as error:
        return error
    return failed[0].error if failed else None


def create_faulty_projects():
    species, env = ol.datasets.dune()
    gaps = env.assign(A1=env["A1"].mask(env.index == "3"))
    text = env.assign(A1=env["A1"].astype(str))
    return {
        "empty site": create_project(*ol.datasets.doubs()),
        "missing term": create_project(species, gaps, method="cca", terms=["A1"]),
        "missing overlay": create_project(species, gaps, view=VIEW),
        "missing tested": create_project(species, gaps, tested=["A1"]),
        "numeric text": create_project(species, text, view=VIEW),
        "negative": create_project(species - 1, method="ca"),
        "standardized": create_project(species, transform="standardize"),
        "pseudocount": create_project(species, method="pca", transform="clr"),
        "no common species": create_project(species, min_sites=21),
        "text column": create_project(species.assign(plot="P" + species.index)),
        "unmatched": create_project(species.rename(index="S{}".format), env, method="cca", terms=["A1"]),
        "distances": create_project(*load_dune_distances(), method="pca"),
    }


@pytest.mark.parametrize("fault", create_faulty_projects())
def test_every_remedy_resolves_its_error(fault):
    project = create_faulty_projects()[fault]
    remedies = list_remedies(find_error(project), project)
    assert remedies
    for remedy in remedies:
        repaired = remedy.apply(project)
        if repaired.dataset.env is not None or project.dataset.env is None:
            assert find_error(repaired) is None, remedy.label


def test_view_omits_labels_that_the_fit_lacks():
    view = {"surface": "Chenalbu", "picked_species": "Chenalbu", "selected": ["2", "99"], "axes": (1, 40)}
    project = create_project(*ol.datasets.dune(), method="ca", min_sites=2, view=view)
    assert run_project(project).current.analysis.view == {"selected": ["2"]}
