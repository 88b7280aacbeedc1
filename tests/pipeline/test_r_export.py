"""Run the exported R, and compare its numbers with ours."""

import io
import subprocess
import zipfile

import numpy as np
import pandas as pd
import pytest

import ordilab as ol
from ordilab.data.transform import TRANSFORMATIONS
from ordilab.methods.distance import INDICES
from ordilab.pipeline import exports
from ordilab.pipeline.clustering import CLUSTERING_METHODS
from ordilab.pipeline.derived import get_clusters, get_eigenvectors
from ordilab.pipeline.ordination_methods import METHODS
from ordilab.pipeline.runner import run_project
from tests.pipeline.extensions import PROJECTS, add_clusters, load_doubs, set_inference
from tests.pipeline.projects import VIEW, create_project, load_dune_distances, simulate_repeated_measures

pytestmark = [pytest.mark.r, pytest.mark.slow]


def run_in_r(directory, cases):
    """Run each report's script in one R process, and return the values of its R expressions."""
    driver = []
    for index, (report, expressions) in enumerate(cases):
        zipfile.ZipFile(io.BytesIO(exports.create_r_archive(report))).extractall(directory / str(index))
        driver += [f'setwd("{index}")', "pdf(NULL)", 'source("analysis.R")', "dev.off()"]
        driver += [
            f'cat(sprintf("%.17g", as.numeric({code})), "\\n", file = "../values.txt", append = TRUE)'
            for code in expressions
        ]
        driver += ['setwd("..")', "rm(list = ls())"]
    (directory / "driver.R").write_text("\n".join(driver))
    process = subprocess.run(["Rscript", "driver.R"], cwd=directory, capture_output=True, text=True)
    assert process.returncode == 0, process.stderr[-2000:]
    lines = iter((directory / "values.txt").read_text().replace("NA", "nan").splitlines())
    return [{code: np.array(next(lines).split(), float) for code in expressions} for _, expressions in cases]


def assert_r_agrees(directory, cases, tolerance=1e-6):
    """``cases`` pairs each report with the expected value of each R expression."""
    for (report, expected), actual in zip(cases, run_in_r(directory, cases), strict=True):
        for code, values in expected.items():
            title = f"{report.current.analysis.plan.title}: {code}"
            is_p_value = "Pr(>F)" in code  # R draws its own permutations
            margin = {"atol": 0.07} if is_p_value else {"rtol": 1e-3 if "spread" in code else tolerance}
            np.testing.assert_allclose(actual[code], values, err_msg=title, **margin)


def test_every_method_gives_our_eigenvalues_and_tests(tmp_path):
    options = {"pca": [{"scale": True}], "rda": [{"scale": True}], "pcoa": [{"correction": "lingoes"}]}
    options["dbrda"] = [{"correction": "cailliez"}]
    settings = {"view": VIEW, "terms": ["A1", "Use"], "min_sites": 2, "tested": ["Management"]}
    cases = []
    for method in METHODS:
        for chosen in [{}, *options.get(method, [])]:
            report = run_project(
                create_project(*ol.datasets.dune(), method=method, options=chosen, **settings)
            )
            fit, tests = report.current.analysis.fit, report.test_results
            expected = {
                "permanova$F[1]": tests["permanova"].table["F"].iloc[0],
                'permanova[1, "Pr(>F)"]': tests["permanova"].table["p"].iloc[0],
                "spread$tab$F[1]": tests["spread"].table["F"].iloc[0],
            }
            if method == "nmds":
                expected["round(fit$stress, 3)"] = round(fit.stress, 3)
            elif method == "dca":
                expected['round(eigenvals(fit, kind = "axiswise"), 2)'] = fit.eigenvalues.round(2)
            else:
                expected["eigenvals(fit)[1:3] / eigenvals(fit)[1]"] = (
                    fit.eigenvalues[:3] / fit.eigenvalues.iloc[0]
                )
                expected["overlay$vectors$r"] = tests["overlay"].table["r2"]
            if METHODS[method].is_constrained:
                expected |= {
                    "model$F[1]": tests["model"].table["F"][:1],
                    "terms$F[1:2]": tests["terms"].table["F"][:2],
                }
            cases.append((report, expected))
    assert_r_agrees(tmp_path, cases)


def test_every_transformation_and_index_gives_our_distances(tmp_path):
    species = ol.datasets.dune()[0].assign(Ghost=0)
    settings = [{"transform": name, "distance": "euclidean"} for name in TRANSFORMATIONS]
    settings += [{"distance": name} for name in INDICES if name != "mahalanobis"] + [{"step_across": True}]
    reports = [run_project(create_project(species, pseudocount=0.5, **chosen)) for chosen in settings]
    measurements = ol.datasets.vare()[1]  # Mahalanobis distances need more sites than columns
    reports.append(run_project(create_project(measurements, distance="mahalanobis")))
    cases = [(report, {"d": report.current.analysis.plan.distances.condensed}) for report in reports]
    assert_r_agrees(tmp_path, cases)


def test_variable_names_cannot_hide_or_break_the_script(tmp_path):
    species, env = ol.datasets.vare()
    names = [
        "table",
        "d",
        "d_",
        "fit",
        "predictors",
        "if",
        "NA",
        "pH (water)",
        "pH water",
        "2",
        'é"\\`',
        "plots",
    ]
    env = env.iloc[:, : len(names)].set_axis(names, axis=1)
    cases = []
    for method in ("cca", "dbrda"):
        project = create_project(
            species, env, method=method, terms=names, tested=names, view={"fitted": names}
        )
        report = run_project(project)
        tests = report.test_results
        expected = {f"{name}$F[1:12]": tests[name].table["F"][:12] for name in ("permanova", "terms")}
        cases.append((report, expected | {"overlay$vectors$r": tests["overlay"].table["r2"]}))
    assert_r_agrees(tmp_path, cases)


def test_dates_distance_matrices_and_comparisons(tmp_path):
    distances, env = load_dune_distances()
    env["day"] = pd.date_range("2024-05-01", periods=20, freq="3D")
    supplied = run_project(
        create_project(distances, env[::-1], method="dbrda", terms=["day"], tested=["day"])
    )
    left = {"method": "rda", "transform": "hellinger", "terms": ["A1"]}
    compared = run_project(create_project(*ol.datasets.dune(), method="ca", pinned=left))
    cases = [
        (supplied, {"permanova$F[1]": supplied.test_results["permanova"].table["F"].iloc[0]}),
        (
            compared,
            {
                "pinned_model$F[1]": compared.test_results["pinned_model"].table["F"].iloc[0],
                "fit$CA$eig": compared.current.analysis.fit.eigenvalues,
            },
        ),
    ]
    assert_r_agrees(tmp_path, cases)


@pytest.mark.parametrize("is_balanced", [True, False])
def test_repeated_measures_use_each_terms_stratum(tmp_path, is_balanced):
    species, env = (
        table.drop([] if is_balanced else ["s2", "s5", "s8"]) for table in simulate_repeated_measures()
    )
    cases = []
    for method, terms, blocks in [
        ("cca", [("treat", "year")], None),
        ("rda", ["year", "treat", "soil"], None),
        *([] if is_balanced else [("rda", [("treat", "year")], "block")]),
        ("dbrda", ["treat", "year"], "block"),
    ]:
        design = {"plots": "plot", "blocks": blocks, "view": {"fitted": ["soil", "year"]}}
        report = run_project(create_project(species, env, method=method, terms=terms, tested=terms, **design))
        expected = {}
        for name in ("permanova", "terms"):
            table = report.test_results[name].table
            within = table[table["permutations"] == "within plots"]
            for column, r_column in (("F", "F"), ("p", "Pr(>F)")):
                expected[f'{name}$treat[["{r_column}"]]'] = table.loc["treat", column]
                expected[f'{name}[["within plots"]][1:{len(within)}, "{r_column}"]'] = within[column]
        for name in ("spread", "spread_2"):
            expected[f'c({name}$tab$F, {name}[["F value"]])[1]'] = (
                report.test_results[name].table["F"].iloc[0]
            )
        if method == "cca":  # vegan permutes weighted residuals, which is another null distribution
            expected = {
                code: value for code, value in expected.items() if not ("terms[[" in code and "Pr" in code)
            }
        cases.append((report, expected))
    assert_r_agrees(tmp_path, cases)


def test_whole_plot_test_of_a_cca_with_few_plots(tmp_path):
    tables = simulate_repeated_measures(4)
    report = run_project(create_project(*tables, method="cca", terms=["treat", "year"], plots="plot"))
    row = report.test_results["terms"].table.loc["treat"]
    assert_r_agrees(tmp_path, [(report, {"terms$treat$F": row["F"], "terms$treat$ResidualDf": 2})])


def test_term_that_is_constant_within_blocks_gets_no_p_value_in_r(tmp_path):
    report = run_project(
        create_project(*simulate_repeated_measures(), tested=["treat", "year"], blocks="plot")
    )
    table = report.test_results["permanova"].table[:2]
    assert_r_agrees(
        tmp_path, [(report, {"permanova$F[1:2]": table["F"], 'permanova[1:2, "Pr(>F)"]': table["p"]})]
    )


def run_extension(name):
    report = run_project(PROJECTS[name]())
    return report, report.test_results


def test_every_clustering_gives_our_groups(tmp_path):
    cases = []
    for method in CLUSTERING_METHODS:
        project = create_project(*load_doubs(), transform="chord", distance="euclidean")
        report = run_project(add_clusters(project, method))
        clusters = get_clusters(report.project.dataset)
        expected = {
            "match(clusters, unique(clusters))": clusters.groups.astype(int),
            'silhouettes[, "sil_width"]': clusters.silhouette.widths,
            "as.matrix(indicators)": clusters.indicators.indicator_values.to_numpy().ravel("F"),
        }
        cases.append((report, expected))
    assert_r_agrees(tmp_path, cases)


def test_further_tests_of_groups_give_our_statistics(tmp_path):
    cases = []
    for name in ("groups", "groups in blocks"):
        report, tests = run_extension(name)
        species = report.current.analysis.plan.table.columns
        expected = {
            "anosim$statistic": tests["anosim"].statistic,
            "mrpp$delta": tests["mrpp"].statistic,
            "indval$indcls": tests["indval"].table["indval"],
            "simper$BF_HF$average": tests["simper"].get_pair("BF", "HF")["contribution"][species],
            "length(spread_pairs$pairwise$permuted)": len(tests["spread_pairs"].pairs),
            "all(is.na(indval$pval))": name == "groups in blocks",
        }
        cases.append((report, expected))
    report, tests = run_extension("response curves")
    curves = tests["response_curves"]
    expected = {
        "response_curves_test$F[1]": curves.statistic,
        'response_curves_test[1, "Pr(>F)"]': curves.table["p"].iloc[0],
        'abs(coef(summary(response_curves, scaling = "symmetric")))': curves.curves.loc["grazed"].abs(),
    }
    circular = (run_extension("circular")[0], {'exists("permanova") || exists("model")': 0})
    untested = (run_extension("untested response curves")[0], {'exists("response_curves_test")': 0})
    assert_r_agrees(tmp_path, [*cases, (report, expected), circular, untested])


def test_spatial_analyses_give_our_statistics(tmp_path):
    report, tests = run_extension("space")
    class_count = len(tests["correlogram"].table)
    space = {
        "abs(eigenvectors$MEM1)": get_eigenvectors(report.project.dataset).columns["MEM1"].abs(),
        "mantel$statistic": tests["mantel"].statistic,
        "spatial_mantel$statistic": tests["spatial_mantel"].statistic,
        f"correlogram$mantel.res[2:{class_count}, 3]": tests["correlogram"].table["r"][1:],
        "partition$part$indfract$Adj.R.squared": tests["partition"].fractions,
        "partition_space$F[1]": tests["partition"].table.loc["space alone", "F"],
        "RsquareAdj(selection)$r.squared": tests["selection"].fit.r2,
    }
    cyclic, tests = run_extension("cyclic")
    shifted = {"permanova[1, 5]": tests["permanova"].table["p"].iloc[0]}  # both enumerate every shift
    shifted["mantel$signif"] = tests["mantel"].table["p"].iloc[0]
    mixed, tests = run_extension("mixed mantel")
    selected = {"mantel$statistic": tests["mantel"].statistic}
    assert_r_agrees(tmp_path, [(report, space), (cyclic, shifted), (mixed, selected)])


def test_two_way_selection_ends_with_our_model(tmp_path):
    species, env = load_doubs()
    project = create_project(
        species, env[["alt", "oxy", "pH"]], method="rda", transform="hellinger", terms=["pH"]
    )
    report = run_project(set_inference(project, selection="two-way"))
    selection = report.test_results["selection"]
    assert set(selection.chosen) == {"alt", "oxy"}
    assert_r_agrees(tmp_path, [(report, {"RsquareAdj(selection)$r.squared": selection.fit.r2})])


def test_rarefaction_diversity_and_surfaces_give_our_values(tmp_path):
    report, _ = run_extension("rarefied")
    plan = report.current.analysis.plan
    diversity = ol.compute_diversity(plan.abundances).to_numpy().ravel("F")
    assert_r_agrees(
        tmp_path / "a", [(report, {"d": plan.distances.condensed, "as.matrix(indices)": diversity})]
    )
    cases = []
    for name in ("dca", "presence surface"):
        report, tests = run_extension(name)
        cases.append((report, {"summary(surface)$dev.expl": tests["surface"].deviance_explained}))
    assert_r_agrees(tmp_path / "b", cases, tolerance=0.02)
